"""Tables with named columns: one row per report, or one row of nominations per respondent."""

import re
from collections.abc import Sequence
from functools import cache
from itertools import islice
from typing import Any

import numpy as np
import pandas as pd

from .blocks import NAMED, Block, Options, constant, listed
from .cells import Column, some
from .people import names_in
from .sheets import Sheet

USUAL = {
    "perceiver": "perceiver informant respondent reporter observer judge rater",
    "sender": "sender source from ego i nominator",
    "receiver": "receiver target to alter j nominee recipient",
    "tie": "tie value weight rating response answer report strength count",
    "id": "id actor name label node vertex person student pupil participant subject member",
    "relation": "type relation relationship network layer question wave time",
}


def usual(row: Sequence[str], *roles: str) -> list[int]:
    """The columns with a usual name for these roles, such as "Sender", "sender_id" or "from"."""
    names = [name for role in roles for name in USUAL[role].split()]
    words = [re.sub(r"[\W_]+", "", cell.casefold()) for cell in row]
    return [c for c, w in enumerate(words) if re.sub("(?<=.)(id|name)$", "", w) in names]


def _named(row: Sequence[str], names: object) -> list[int]:
    folded = [name.casefold() for name in listed(names)]
    return [c for c, cell in enumerate(row) if cell.casefold() in folded]


def _given(options: Options) -> dict[str, list[str]]:
    roles = ("perceiver", "sender", "receiver", "tie")
    names = {role: getattr(options, role) for role in roles}
    return {
        role: listed(name) for role, name in names.items() if not (name is None or name is False)
    }


def is_header(row: Sequence[str], options: Options) -> bool:
    """Whether a row names the columns of a long table."""
    given = _given(options)
    found = [_named(row, given[r]) if r in given else usual(row, r) for r in list(USUAL)[:3]]
    return len({c for columns in found for c in columns}) > 1


def find_header(sheet: Sheet, options: Options) -> int | None:
    """The row that best names a table's columns."""
    asked_for = [name for names in _given(options).values() for name in names]
    scores = [
        (is_header(row, options), len(_named(row, asked_for)), len(row) > 1 and _keyed(row))
        for row in sheet.head
    ]
    return scores.index(max(scores)) if any(map(any, scores)) else None


def _keyed(row: Sequence[str]) -> bool:
    return any(len(row[c]) > 1 for c in usual(row, "perceiver", "sender", "id"))


def table_block(sheet: Sheet, header: int, options: Options) -> Block:
    """The entries of a long or ragged table."""
    row = sheet.head[header]

    def refusal(fault: str) -> ValueError:
        return ValueError(f"{sheet.place(header)}: {fault} The columns are {some(row, 12)}.")

    given, filters = _given(options), dict(options.where or {})
    for name in [*listed(filters), *(name for names in given.values() for name in names)]:
        if len(_named(row, name)) != 1:
            raise refusal(f"there must be one column named {name!r}.")
    roles = {role: _named(row, names) for role, names in given.items()}
    wanted = {_named(row, name)[0]: listed(values) for name, values in filters.items()}
    taken = {c for columns in roles.values() for c in columns}
    for role in list(USUAL)[:4]:
        if role not in roles:
            roles[role] = [c for c in usual(row, role) if c not in taken]
            if role == "tie" and options.tie is False:
                roles[role] = []
            if len(roles[role]) > 1:
                raise refusal(f"several columns could be the {role}. Pass {role}=its name.")
    perceiver, sender, receiver, tie = (roles[role] for role in list(USUAL)[:4])
    used = {*perceiver, *sender, *receiver, *tie, *wanted}
    others = [c for c, cell in enumerate(row) if cell and c not in used]
    relations = [c for c in usual(row, "relation") if c in others]

    incoming, sender = (sender, []) if options.incoming else ([], sender)
    ragged = options.layout == "ragged" or options.incoming
    ragged |= pd.api.types.is_list_like(options.receiver)
    if options.layout is None and not tie:
        ragged |= not receiver or _overflows(sheet.head[header:], perceiver + sender, receiver[0])
    if ragged and not perceiver and not sender:
        perceiver = usual(row, "id")[:1]
        others = [c for c in others if c not in perceiver]
    if ragged and not receiver and not incoming:
        receiver = _nominee_columns(row, [c for c in others if c not in relations])
    if not (perceiver or sender) or not (receiver or incoming):
        raise refusal(
            "say which columns hold the ids, with sender= and receiver="
            f"{'' if options.network else ' and perceiver='}. For one row of nominations per "
            "respondent, receiver= is a list of columns."
        )
    if ragged and tie:
        raise refusal("a row of nominations has no tie column. Pass tie=False to ignore it.")
    if not ragged and not tie and options.tie is None and (rest := set(others) - set(relations)):
        raise refusal(
            f"which column holds the answers? Pass tie={row[min(rest)]!r} or another name, or "
            "tie=False if every row is a tie."
        )
    if options.network and perceiver and sender and perceiver[0] not in wanted:
        relations = [*relations, *perceiver]

    who, about, keys = (perceiver or sender)[0], (sender or perceiver)[0], [*wanted, *relations]
    if ragged:
        rows, columns = _nominations(sheet, header, (who, about), receiver, incoming, keys)
        keep = np.ones(len(rows), bool)
        if len(receiver) > 2 and {"0", "1"} == {*columns[2].cells} - {""}:
            raise refusal("the cells hold 0 and 1, not names. Head a matrix's columns with ids.")
    else:
        picks = [who, about, *receiver, *tie, *keys]
        columns = sheet.columns(header, picks)
        keep = np.logical_or.reduce([column.where(bool) for column in columns])
        if row[about] in columns[1].cells:  # tables pasted end to end repeat their header
            keep &= ~(columns[1].where(row[about].__eq__) & columns[2].where(row[picks[2]].__eq__))
        if not tie:
            columns.insert(3, constant(NAMED, len(keep)))
        elif keep.any() and not any(columns[3].cells):
            raise refusal(f"the column {row[tie[0]]!r} is empty. Fill it, or pass tie=False.")
    for (c, values), column in zip(wanted.items(), columns[4:], strict=False):
        if absent := set(values) - set(column.cells):
            raise refusal(f"no row has {row[c]} {absent.pop()!r}, only {some(column.cells)}.")
        keep &= column.where(values.__contains__)
    if not keep.any():
        raise ValueError(f"{sheet.name} has no rows of data.")
    columns = [column[keep] for column in columns]
    for c, column in zip(relations, columns[4 + len(wanted) :], strict=True):
        kinds = [cell for cell in column.cells if cell]
        own = c in perceiver and np.array_equal(*(k.cells[k.codes] for k in columns[:2]))
        if len(kinds) > 1 and not own:
            raise refusal(
                f"the column {row[c]!r} holds {some(kinds, 8)}. Choose with "
                f"where={{{row[c]!r}: {kinds[0]!r}}}, or a list to combine several"
                f"{', or use read_reports' * (c in perceiver)}."
            )

    def place(entry: int) -> str:
        at = np.flatnonzero(keep)[entry]
        return sheet.place(rows[at] if ragged else header + 1 + at)

    own_rows = not sender or (not perceiver and (ragged or row[sender[0]].casefold() == "ego"))
    whose = columns[0] if perceiver or own_rows else None
    kind: Any = "roll" if own_rows and not incoming else "list"
    senders, receivers, answers = columns[1:4]
    return Block(kind, sheet.name, place, senders, receivers, answers, whose, (sheet.label,))


def headerless_block(sheet: Sheet) -> Block:
    """Rows of nominations with no header: the respondent, then those named."""
    rows, (who, senders, receivers, values) = _nominations(sheet, -1, (0, 0), [1], [], [])
    return Block(
        "roll", sheet.name, lambda e: sheet.place(rows[e]), senders, receivers, values, who
    )


def _overflows(rows: list[list[str]], ids: list[int], c: int) -> bool:
    """Whether column ``c`` of these rows runs past the header, or has several names in a cell."""
    people = {row[i] for row in rows for i in ids if i < len(row)}
    past = c == len(rows[0]) - 1 and any(len(row) > c + 1 for row in rows)
    return past or any(len(names_in(row[c], people)) > 1 for row in rows[1:] if c < len(row))


def _nominee_columns(row: Sequence[str], others: list[int]) -> list[int]:
    """The one numbered family of columns, such as friend1 and friend2, or the only column left."""
    stems = {c: re.sub(r"\d+(?=\D*$)", "#", row[c].casefold()) for c in others}
    family = [c for c in others if stems[c] != row[c].casefold()]
    if len(others) == 1:
        return others
    return family if len(family) > 1 and len({stems[c] for c in family}) == 1 else []


def _nominations(
    sheet: Sheet,
    header: int,
    ids: tuple[int, int],
    receiver: list[int],
    incoming: list[int],
    keys: list[int],
) -> tuple[list[int], list[Column]]:
    """Each nomination's row, and its perceiver, sender, receiver, value and keys.

    ``ids`` are the columns of the respondent and of the sender whom the row is about. A respondent
    who names nobody keeps one entry, with a blank receiver.
    """
    (who, about), width = ids, len(sheet.head[header]) if header >= 0 else 2
    body = [
        (number, row + [""] * (width - len(row)))
        for number, row in islice(enumerate(sheet.rows()), header + 1, None)
        if row
    ]
    people = {row[c] for _, row in body for c in ids}
    split = cache(lambda cell: names_in(cell, people))
    entries: list[tuple] = []
    seen: dict[tuple[str, ...], int] = {}
    for number, row in body:
        key = tuple(row[c] for c in (who, about, *keys))
        if seen.setdefault(key, number) != number and len(receiver) > 1 and row[who]:
            raise ValueError(
                f"{sheet.place(number)}: {row[who]!r} already has a row of nominations (row "
                f"{seen[key] + 1}). Keep one. If each row is one tie, pass sender= and receiver=."
            )
        if len(row) > width and width - 1 not in receiver:
            raise ValueError(f"{sheet.place(number)} has more cells than the header. Name them.")
        cells = [row[c] for c in receiver] + row[width:]
        pairs = [(row[about], name) for cell in cells for name in split(cell)]
        pairs += [(name, row[who]) for c in incoming for name in split(row[c])]
        entries += [(number, row[who], *p, NAMED, *key[2:]) for p in pairs or [(row[about], "")]]
    if not entries:
        raise ValueError(f"{sheet.name} has no rows of data.")
    rows, *columns = map(list, zip(*entries, strict=True))
    return rows, [Column.of(column) for column in columns]
