"""What was asked: whether ties have a direction, repeated answers, and the unwritten "no"."""

from typing import Any

import numpy as np

from ..limits import check_size
from .blocks import LISTS, Block, Options
from .cells import narrow
from .people import ids_of, warn
from .survey import Survey

EVIDENCE = 5  # pairs that must be written one way only before that looks deliberate


def settle(survey: Survey, blocks: list[Block], options: Options) -> tuple[Survey, bool]:
    """The survey with one sorted entry for each question asked, and whether it is directed."""
    kind, name = blocks[0].kind, blocks[0].name
    n = len(survey.actors)
    directed = blocks[0].directed if options.directed is None else options.directed
    if not options.network and options.asked in ("own", "sent", "received"):
        survey = _within_design(survey, directed, options)
    tied, written = np.zeros((n, n), bool), np.zeros((n, n), bool)
    for seen, mask in ((tied, survey.tied), (written, survey.answered)):
        seen[survey.j[mask], survey.k[mask]] = True
        np.fill_diagonal(seen, False)
    one_way = not (tied & tied.T).any()
    by_role = kind == "roll" or options.incoming
    if directed is None and (by_role or options.asked in ("sent", "received")):
        directed = True
    if directed is None and one_way and n > 2:
        half = not (written & written.T).any() and written.sum() >= min(EVIDENCE, n * (n - 1) // 2)
        triangle = tied.sum() >= EVIDENCE and not (np.triu(tied).any() and np.tril(tied).any())
        if half or triangle:
            raise ValueError(
                f"{name} gives each tie in one direction only. Pass directed=False if the ties "
                "are mutual, or directed=True if the other direction really differs."
            )
    if kind == "roll" and options.asked == "all" and not options.network:
        raise ValueError(f"In {name} people name only their own partners. Pass asked='sent'.")
    if directed is None:
        directed = not (n > 2 and tied.any() and (tied == tied.T).all() and _symmetric(survey))

    keys = _keys(survey, True)
    repeats = len(keys)
    keys = _distinct(keys, survey, True)
    if repeats > len(keys) and kind in LISTS:
        warn(
            f"{name}: rows that repeat an earlier one were counted once ({repeats - len(keys):,})."
        )
    if not directed:
        if one_way and kind not in LISTS:  # each tie is written once, and its mirror is filler
            cell = _keys(survey, False) // len(survey.levels)
            survey = survey[survey.tied | ~np.isin(cell, cell[survey.tied])]
        keys = _distinct(_keys(survey, False), survey, False)
    if options.asked not in (None, "listed") and kind in LISTS:
        keys = _with_zeros(keys, survey, directed, options)
    return _unpack(keys, survey), directed


def _pack(survey: Survey, i: np.ndarray, ends: tuple[np.ndarray, ...], x: Any) -> np.ndarray:
    """One integer per entry, which sorts by sender, receiver, informant and answer."""
    j, k = ends
    key = j.astype(np.int64)
    for size, digit in (
        (len(survey.actors), k),
        (len(survey.informants), i),
        (len(survey.levels), x),
    ):
        key *= size
        key += digit
    return key


def _keys(survey: Survey, directed: bool) -> np.ndarray:
    j, k = survey.j, survey.k
    ends = (j, k) if directed else (np.minimum(j, k), np.maximum(j, k))
    return _pack(survey, survey.i, ends, survey.x)


def _unpack(keys: np.ndarray, survey: Survey) -> Survey:
    digits = []
    for size in (len(survey.levels), len(survey.informants), *[len(survey.actors)] * 2):
        digits.append(narrow(keys % size, size))
        keys //= size
    x, i, k, j = digits
    return Survey(survey.actors, survey.informants, i, j, k, x, survey.levels, survey.place)


def _symmetric(survey: Survey) -> bool:
    ties = survey[survey.tied]
    mirrored = _pack(ties, ties.i, (ties.k, ties.j), ties.x)
    return np.array_equal(np.unique(_keys(ties, True)), np.unique(mirrored))


def _distinct(keys: np.ndarray, survey: Survey, directed: bool) -> np.ndarray:
    """Sorted keys, one for each question. An answer wins over a blank; two answers must agree."""
    size = len(survey.levels)
    keys.sort()
    question = keys // size
    again = np.flatnonzero(question[1:] == question[:-1]) + 1
    del question
    clash = again[(keys[again] != keys[again - 1]) & (keys[again] % size != size - 1)]
    if len(clash):
        unsorted = _keys(survey, directed)
        first, second = sorted(int(np.argmax(unsorted == keys[clash[0] - step])) for step in (0, 1))
        sender, receiver = (ids_of(survey.actors)[end[first]] for end in (survey.j, survey.k))
        remedy = "Keep one" if directed else "Make both directions agree, or pass directed=True"
        raise ValueError(
            f"{survey.place(second)} contradicts {survey.place(first)} on the tie {sender!r} → "
            f"{receiver!r}. {remedy}."
        )
    return np.delete(keys, again) if len(again) else keys


def _actor_of(survey: Survey) -> np.ndarray:
    return narrow(survey.actors.index.get_indexer(survey.informants.index), len(survey.actors))


def _within_design(survey: Survey, directed: bool | None, options: Options) -> Survey:
    """Only the entries that ``asked`` allows. A tie outside them is refused."""
    actor_of, asked = _actor_of(survey), options.asked
    if (actor_of < 0).any():
        outsider = survey.informants.index[actor_of < 0].tolist()[0]
        raise ValueError(f"asked={asked!r} is about own ties, but {outsider!r} is not an actor.")
    sent, received = actor_of[survey.i] == survey.j, actor_of[survey.i] == survey.k
    both = asked == "own" or directed is False
    inside = sent | received if both else sent if asked == "sent" else received
    if (outside := ~inside & survey.tied).any():
        raise ValueError(
            f"{survey.place(int(np.argmax(outside)))}: this tie is not one that asked={asked!r} "
            "covers. Correct the row, or pass asked='own' or asked='all'."
        )
    if asked == "own" and directed is not False and survey.tied.any():
        for word, side in (("sent", sent), ("received", received)):
            if side.all():
                raise ValueError(
                    f"Every row is about a tie that its informant {word}, but asked='own' would "
                    f"also count a 'no' for each tie the other way. Pass asked={word!r}, or add a "
                    "row with tie 0 for one such tie if they were asked."
                )
    return survey[inside]


def _with_zeros(keys: np.ndarray, survey: Survey, directed: bool, options: Options) -> np.ndarray:
    """The keys, and a "no" for every other question that was asked."""
    n, actor_of, loops = len(survey.actors), _actor_of(survey), bool(options.self_ties)
    everyone, none = np.arange(n), np.zeros(1, np.int8)
    if options.network or options.asked == "all":
        asked = np.ones((n, n), bool)
        if options.network:
            asked[np.isin(everyone, actor_of, invert=True)] = False
        asked = asked if directed else np.triu(asked | asked.T)
        asked[everyone, everyone] &= loops
        informants = none if options.network else np.arange(len(actor_of))
        check_size("reports", int(asked.sum()) * len(informants))
        pairs = _pack(survey, none, np.nonzero(asked), survey.zero)
        full = (pairs[:, None] + informants * len(survey.levels)).ravel()
    else:
        sides = ["sent", "received"] if options.asked == "own" and directed else [options.asked]
        check_size("reports", len(actor_of) * (n - 1) * len(sides))
        parts = []
        for informant, actor in enumerate(actor_of):
            for side in sides:
                others = everyone if loops and side == sides[0] else np.delete(everyone, actor)
                j, k = np.full(len(others), actor), others
                j, k = (k, j) if side == "received" else (j, k)
                ends = (j, k) if directed else (np.minimum(j, k), np.maximum(j, k))
                parts.append(_pack(survey, none + np.int32(informant), ends, survey.zero))
        full = np.concatenate(parts)
        full.sort()
    full[np.searchsorted(full, keys - keys % len(survey.levels))] = keys
    return full
