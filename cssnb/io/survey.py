"""Blocks into one survey, whose ids are positions and whose answers are numbers."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from . import people
from .answers import decode, meanings
from .blocks import LISTS, NAMED, Block, Options, listed
from .cast import chosen_informants, find_actors, find_informants, is_word, name_matrices
from .cells import NA_WORDS, Column, Place, narrow, some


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


def assemble(blocks: list[Block], roster: Any, options: Options) -> Survey:
    """Join the blocks, find out who is who, and read the answers."""
    given = roster is not None and not is_word(roster, "listed")
    actors = find_actors(blocks, roster if given else None, options)
    ids = people.ids_of(actors)
    chosen = chosen_informants(blocks, ids, options)
    if not options.network:
        name_matrices(blocks, ids, chosen, options)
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
    informants = find_informants(blocks, perceiver, everywhere, actors, chosen, options)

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
