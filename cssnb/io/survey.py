"""Blocks into one survey, whose ids are positions and whose answers are numbers."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from ..limits import check_size
from . import people
from .answers import decode, meanings
from .blocks import NAMED, Block, Options, constant, listed
from .cells import NA_WORDS, Column, Place, narrow, some, text
from .roster import read_people
from .titles import whose

LISTS = ("list", "roll")


@dataclass
class Survey:
    """Entry r says that, for informant ``i[r]``, the tie ``j[r]`` → ``k[r]`` is ``levels[x[r]]``.

    The levels are sorted, include 0 and end with NaN. A network has the one informant 0, and its
    ``informants`` are those whose rows were observed.
    """

    actors: pd.DataFrame
    informants: pd.DataFrame
    i: np.ndarray
    j: np.ndarray
    k: np.ndarray
    x: np.ndarray
    levels: np.ndarray
    place: Place

    def __getitem__(self, keep: np.ndarray) -> "Survey":
        if keep.all():
            return self
        i, j, k, x = (column[keep] for column in (self.i, self.j, self.k, self.x))
        return replace(self, i=i, j=j, k=k, x=x, place=_among(self.place, keep))

    @property
    def zero(self) -> int:
        return int(np.searchsorted(self.levels, 0))

    @property
    def tied(self) -> np.ndarray:
        return (self.x != self.zero) & self.answered

    @property
    def answered(self) -> np.ndarray:
        return self.x != len(self.levels) - 1


def _among(place: Place, keep: np.ndarray) -> Place:
    return lambda entry: place(np.flatnonzero(keep)[entry])


def _is(argument: Any, word: str) -> bool:
    return isinstance(argument, str) and argument == word


def assemble(blocks: list[Block], roster: Any, options: Options) -> Survey:
    """Join the blocks, find out who is who, and read the answers."""
    given = roster is not None and not _is(roster, "listed")
    actors = _actors(blocks, roster if given else None, options)
    ids = people.ids_of(actors)
    chosen = _chosen_informants(blocks, ids, options)
    if not options.network:
        _name_matrices(blocks, ids, chosen, options)
    starts = np.cumsum([0] + [len(block.value.codes) for block in blocks])
    places = [block.place for block in blocks]

    def everywhere(entry: int) -> str:
        block = np.searchsorted(starts, entry, "right") - 1
        return places[block](entry - starts[block])

    sender, receiver, value = (
        Column.join([getattr(block, side) for block in blocks])
        for side in ("sender", "receiver", "value")
    )
    perceiver = sender if options.network else Column.join([b.perceiver for b in blocks])  # type: ignore
    j, k = people.positions(sender, ids), people.positions(receiver, ids)
    nobody = _nobody(blocks, (perceiver, sender, receiver, value), (j, k), ids, everywhere, options)
    keep = ~nobody & ((j != k) | bool(options.self_ties))
    if not given and blocks[0].kind in LISTS + ("grid",):
        even = roster is None and options.asked is None and blocks[0].kind != "grid"
        even &= bool((np.nan_to_num(meanings(value, options)[0], nan=1) == 0).any())
        real = ~nobody
        people.check_strays(
            [sender[real], receiver[real]], _among(everywhere, real), even, "actors"
        )
    if options.self_ties is None:
        claimed = np.nan_to_num(meanings(value[~keep], options)[0])[value[~keep].codes] != 0
        if len(lost := np.flatnonzero(~keep)[claimed & ~nobody[~keep]]):
            people.warn(
                f"Self-ties were left out: {len(lost):,}, the first at {everywhere(lost[0])}. "
                "Pass self_ties=True to keep them, or self_ties=False to silence this."
            )
    place, value = _among(everywhere, keep), value[keep]
    values = decode(value, place, options)
    _check_question(blocks, roster, values, value, (perceiver.codes, j, k), keep, len(ids), options)
    levels, x = _levels(blocks, values, value, options)
    informants = _informants(blocks, perceiver, everywhere, actors, chosen, options)

    i = people.positions(perceiver, people.ids_of(informants))[keep]
    survey = Survey(actors, informants, i, j[keep], k[keep], x, levels, place)
    stray = (i < 0) & (survey.tied | (people.positions(perceiver, ids)[keep] < 0))
    if stray.any():
        entry = int(np.argmax(stray))
        label = perceiver[keep].at(entry)
        raise ValueError(
            f"{place(entry)}: {label!r} gives an answer but is not among the informants."
            f"{people.suggestion(label, people.ids_of(informants))} Correct the id, or add it to "
            "informants=."
        )
    survey = survey[i >= 0]
    return replace(survey, i=np.zeros(len(survey.i), np.int8)) if options.network else survey


def _actors(blocks: list[Block], roster: Any, options: Options) -> pd.DataFrame:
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


def _chosen_informants(blocks: list[Block], ids: list[str], options: Options) -> Any:
    if options.informants is None or any(_is(options.informants, w) for w in ("all", "listed")):
        return None
    named = {cell for block in blocks if block.perceiver for cell in block.perceiver.cells}
    return read_people(options.informants, {*ids, *named}, options, "informants")


def _name_matrices(blocks: list[Block], ids: list[str], chosen: Any, options: Options) -> None:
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
        names = whose(bare, ids, given, _is(options.informants, "listed"))
        for block, name in zip(bare, names, strict=True):
            block.perceiver = constant(name, len(block.value.codes))


def _nobody(
    blocks: list[Block],
    columns: tuple[Column, ...],
    found: tuple[np.ndarray, np.ndarray],
    ids: list[str],
    place: Place,
    options: Options,
) -> np.ndarray:
    """A mask of the rows that only say "named nobody". Any other unknown id is refused."""
    perceiver, sender, receiver, value = columns
    left_out = {code.casefold() for code in listed(options.missing)}
    empty = np.zeros(len(value.codes), bool)
    if min(found[0].min(), found[1].min()) < 0:
        numbers = meanings(value, options)[0]
        if options.asked is not None or 0 not in numbers:
            empty = ((np.nan_to_num(numbers) == 0) | (value.cells == NAMED))[value.codes]
    blank = [
        (at < 0)
        & (
            column.where(lambda cell: cell.casefold() in left_out)
            | (empty & column.where(lambda cell: cell.casefold() in NA_WORDS))
        )
        for column, at in zip((sender, receiver), found, strict=True)
    ]
    sides = [("sender", sender, (found[0] < 0) & ~blank[0])]
    sides += [("receiver", receiver, (found[1] < 0) & ~blank[1])]
    sides += [("respondent", perceiver, ~perceiver.where(bool))]
    for role, column, bad in sides:
        if bad.any():
            label = column.at(entry := int(np.argmax(bad)))
            if not label:
                raise ValueError(
                    f"{place(entry)}: the {role} is blank. Write it in each row (merged cells hold "
                    "it only once), or delete the row if it is a total or a note."
                )
            raise ValueError(
                f"{place(entry)}: unknown actor {label!r}.{people.suggestion(label, ids)} Correct "
                f"it or add it to actors= ({some(ids, 4)}), or pass missing=[{label!r}] to leave "
                "out its nominations."
            )
    return blank[0] | blank[1]


def _levels(
    blocks: list[Block], values: np.ndarray, value: Column, options: Options
) -> tuple[np.ndarray, np.ndarray]:
    """The distinct answers after the threshold, and each entry's position among them."""
    ticks = set(values[~np.isnan(values)]) <= {1}
    if options.threshold is not None:
        if (values < options.threshold).any() and not (values >= options.threshold).any():
            people.warn(f"No answer reaches the threshold: the highest is {np.nanmax(values):g}.")
        values = np.where(np.isnan(values), np.nan, values >= options.threshold)
    if options.asked not in (None, "listed") and (
        blocks[0].kind == "grid" or (ticks and blocks[0].kind in LISTS)
    ):
        values = np.where(_blank(value), 0, values)
    levels, codes = np.unique(np.append(values, [0, np.nan]), return_inverse=True)
    return levels, narrow(codes, len(levels))[value.codes]


def _blank(value: Column) -> np.ndarray:
    return np.isnan(value.cells) if value.cells.dtype == float else value.cells == ""


def _check_question(
    blocks: list[Block],
    roster: Any,
    values: np.ndarray,
    value: Column,
    entries: tuple[np.ndarray, ...],
    keep: np.ndarray,
    n: int,
    options: Options,
) -> None:
    """Refuse a file that cannot tell "no" from "not asked", until the caller says which."""
    name, kind = blocks[0].name, blocks[0].kind
    remedy = (
        "Pass asked='all' if every other pair has no tie (with informants=, the respondents, if "
        "some did not answer), or asked='listed' if the other pairs were not observed."
        if options.network
        else "Say what each informant was asked about: asked='all' (every pair), 'own' (ties that "
        "they send or receive), 'sent', 'received', or 'listed' (only what is written)."
    )
    need_roster = (
        "Pass the roster as actors= (a list, a table or a file), since those whom nobody named "
        "are not in the file; actors='listed' takes only the names that are."
    )
    if options.asked is not None:
        if options.asked != "listed" and kind in LISTS and roster is None:
            raise ValueError(f"{name} lists only some pairs. {need_roster}")
        return
    if kind in LISTS:
        # A table speaks for itself if it has a row for every pair, or for reports any "no".
        i, j, k = (column[keep] for column in entries)
        rated = not set(values[~np.isnan(values)]) <= {1}
        if options.network:
            seen = np.eye(n, dtype=bool)
            seen[j, k] = seen[k, j] = True
            clear = seen.all() and (
                len(j) >= n * (n - 1) or 0 in values or options.directed is False
            )
            clear &= 0 in values or rated or not _blank(value).any()
        else:
            whole = {n - 1, 2 * (n - 1), n * (n - 1) // 2, n * (n - 1)}
            clear = 0 in values or (rated and len(c := {*np.bincount(i)}) == 1 and c <= whole)
        if not clear:
            raise ValueError(
                f"{name} lists ties, and so cannot tell 'no' from 'not asked'. {remedy}"
                + f" {need_roster}" * (roster is None)
            )
    for block in blocks:
        if block.kind == "grid":
            rows = people.positions(block.receiver, list(block.sender.cells))
            inner = block.value[block.sender.codes != rows]
            numbers = meanings(inner, options)[0]
            if _blank(inner).any() and np.nan_to_num(numbers).any() and 0 not in numbers:
                raise ValueError(
                    f"{block.name} has blank cells and no zeros, and so cannot tell 'no' from "
                    f"'not asked'. {remedy}"
                )


def _informants(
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
    if _is(options.informants, "all") or (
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
