"""Who is who in a survey: its actors, and the informants who answered."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from ..limits import check_size
from . import people
from .blocks import LISTS, Block, Options, constant, listed
from .cells import Column, Place, some, text
from .roster import read_people
from .titles import whose


def is_word(argument: Any, word: str) -> bool:
    return isinstance(argument, str) and argument == word


def find_actors(blocks: list[Block], roster: Any, options: Options) -> pd.DataFrame:
    """The roster if there is one, else the source's own actors, else the ids that appear."""
    sides = [column for block in blocks for column in (block.sender, block.receiver)]
    ids = dict.fromkeys(cell for column in sides for cell in column.cells if cell)
    check_size("actors", len(ids))
    first = blocks[0]
    if first.kind == "numbered" and len({len(block.sender.cells) for block in blocks}) > 1:
        raise ValueError("The matrices have no labels, and differ in size. Label their rows.")
    if roster is not None:
        table = read_people(roster, ids, options, "actors")
        labels = people.ids_of(table)
        from_array = first.kind == "numbered" and "0" in ids
        if first.kind == "numbered" and (from_array or not ids.keys() <= set(labels)):
            for block in blocks:
                if len(block.sender.cells) != len(labels):
                    raise ValueError(
                        f"{block.name} has {len(block.sender.cells)} unlabelled actors, but "
                        f"`actors` lists {len(labels)}. List one for each row, in order."
                    )
                block.sender = replace(block.sender, cells=np.array(labels, object))
                block.receiver = replace(block.receiver, cells=block.sender.cells)
        if first.actors is not None and len(first.actors.columns):
            own = first.actors.set_axis(people.ids_of(first.actors)).reindex(labels)
            own = own.drop(columns=table.columns, errors="ignore").set_axis(table.index)
            table = pd.concat([table, own], axis=1)
        return table
    if first.kind in LISTS:
        absent = set(listed(options.missing)) - {c for b in blocks for c in b.sender.cells}
        ids = dict.fromkeys(people.in_order(ids.keys() - absent))
    people.check_spelling(ids, () if first.actors is None else people.ids_of(first.actors), blocks)
    if first.actors is not None:
        graphs = [b.actors for b in blocks if b.directed is not None and b.actors is not None]
        table = pd.concat(graphs) if len(graphs) > 1 else first.actors
        return table[~table.index.duplicated()]
    if first.kind not in LISTS:
        ids = dict.fromkeys([*first.sender.cells, *first.receiver.cells])
    return people.table_of(ids)


def chosen_informants(blocks: list[Block], ids: list[str], options: Options) -> Any:
    """The table of informants that the caller gave, if any."""
    if options.informants is None or any(is_word(options.informants, w) for w in ("all", "listed")):
        return None
    named = {cell for block in blocks if block.perceiver for cell in block.perceiver.cells}
    return read_people(options.informants, {*ids, *named}, options, "informants")


def name_matrices(blocks: list[Block], ids: list[str], chosen: Any, options: Options) -> None:
    """Give a perceiver to each block that has no such column."""
    bare = [block for block in blocks if block.perceiver is None]
    if len(blocks) == len(bare) == 1 and options.asked == "sent":
        blocks[0].perceiver = blocks[0].sender
    elif len(blocks) == len(bare) == 1 and options.informants is None:
        raise ValueError(
            f"{blocks[0].name} does not say who gave each report. Pass perceiver= with that "
            "column's name, asked='sent' if each sender reported their own ties, or informants=[id]"
            " if one person gave them all. For a single network, use read_network."
        )
    elif bare:
        given = None if chosen is None else people.ids_of(chosen)
        names = whose(bare, ids, given, is_word(options.informants, "listed"))
        for block, name in zip(bare, names, strict=True):
            block.perceiver = constant(name, len(block.value.codes))


def find_informants(
    blocks: list[Block],
    perceiver: Column,
    place: Place,
    actors: pd.DataFrame,
    chosen: pd.DataFrame | None,
    options: Options,
) -> pd.DataFrame:
    """Those who answered: the actors among them in the actors' order, then any outsiders."""
    ids, kind = people.ids_of(actors), blocks[0].kind
    label_of = dict(zip(ids, actors.index, strict=True))
    if chosen is not None:
        names = people.ids_of(chosen)
        people.check_spelling(names, ids, blocks)
        labels = [label_of.get(name, own) for name, own in zip(names, chosen.index, strict=True)]
        return chosen.set_axis(pd.Index(labels, tupleize_cols=False))
    by_row = kind == "roll" or options.asked == "sent"
    if is_word(options.informants, "all") or (
        options.network and options.informants is None and not by_row
    ):
        return actors[[]]
    named = set(perceiver.cells) - {""}
    check_size("informants", len(named))
    outsiders = [cell for cell in perceiver.cells if cell and cell not in label_of]
    outsiders = people.in_order(outsiders) if kind in LISTS else outsiders
    people.check_spelling(outsiders, ids, blocks)
    if options.informants is None and kind in LISTS:
        if outsiders and (len(outsiders) < len(named) or len(named) == len(ids)):
            raise ValueError(
                f"{people.first_place(outsiders[0], [(perceiver, place)])}: the informant "
                f"{outsiders[0]!r} is not an actor.{people.suggestion(outsiders[0], ids)} Correct "
                "the id, or pass informants='listed' if some informants are outsiders."
            )
        if outsiders:
            people.check_strays([perceiver], place, options.asked is None, "informants")
        silent = [text(label) for label in ids if label not in named]
        if silent and not outsiders and options.asked not in (None, "listed"):
            raise ValueError(
                f"{blocks[0].name} has no row from {some(silent)}. Did they name nobody, or not "
                "answer? Pass informants='all' if everyone answered, informants='listed' if only "
                "those with a row did, or the list of respondents."
            )
    labels = [label_of[label] for label in ids if label in named]
    labels += people.table_of(outsiders).index.tolist()
    return pd.DataFrame(index=pd.Index(labels, tupleize_cols=False))
