"""Rosters: tables of people and their attributes."""

import re
from collections.abc import Collection, Sequence
from itertools import islice
from typing import Any

import numpy as np
import pandas as pd

from ..labels import people_table
from ..limits import check_size
from . import ucinet
from .answers import decimal_commas, numbers, off_scale
from .blocks import Options, listed
from .cells import NA_WORDS, Place, text
from .files import File, is_source
from .people import NOT_PEOPLE, ids_of, spelling, table_of, warn
from .sheets import NOTES, WORKBOOKS, Sheet, TextSheet, workbook
from .tables import usual

ROSTER_SHEETS = ("actors", "roster", "attributes", "nodes")
_AMOUNT = re.compile(r"(?!\d+\.\d+\.\d{4})[$€£]? ?-?\d[\d., ']*[%$€£]?")  # not a date


def read_people(source: Any, ids: Collection[str], options: Options, what: str) -> pd.DataFrame:
    """A roster, indexed by the column that holds most of the survey's ``ids``."""
    if is_source(source):
        file = File(source, options.encoding)
        if file.suffix in WORKBOOKS:
            sheets = workbook(file)
            named = [name for name in sheets if text(name).casefold() in (what, *ROSTER_SHEETS)]
            source = sheets[(named or sorted(sheets, key=lambda n: bool(NOTES.fullmatch(n))))[0]]
        elif ucinet.is_ucinet(file):
            source = next(iter(ucinet.matrices(file).values()))
        else:
            source = TextSheet(file)
    if isinstance(source, Sheet):
        return _sheet_people(source, ids, options, what)
    if isinstance(source, pd.DataFrame):
        heads = [text(name) for name in source.columns]
        keys = _id_columns(heads) or [0] * bool(heads and isinstance(source.index, pd.RangeIndex))
        found = {c: len({*map(text, source.iloc[:, c])}.intersection(ids)) for c in keys}
        best, own = max(found.values(), default=-1), len({*ids_of(source)}.intersection(ids))
        if best > own or (best == own and _id_columns(heads) and source.index.name is None):
            source = source.set_index(source.columns[max(found, key=found.__getitem__)])
    table = people_table(source, None, what)
    if not len(table):
        raise ValueError(f"`{what}` lists nobody.")
    _check_unique(ids_of(table), lambda row: f"`{what}`, entry {row + 1}")
    return table


def _id_columns(row: Sequence[str]) -> list[int]:
    found = [c for c in usual(row, "id", "perceiver", "sender") if len(row[c]) > 1]
    return sorted(found, key=lambda c: row[c].casefold() != "id")


def _check_unique(ids: list[str], place: Place) -> None:
    bad = np.flatnonzero(pd.Index(ids).duplicated() | (np.array(ids, object) == ""))
    if len(bad):
        fault = f"{ids[bad[0]]!r} is listed twice" if ids[bad[0]] else "the id is blank"
        raise ValueError(f"{place(bad[0])}: {fault}. Give each person one row and their own id.")


def _sheet_people(sheet: Sheet, ids: Collection[str], options: Options, what: str) -> pd.DataFrame:
    head = sheet.head
    if not any(head):
        raise ValueError(f"{sheet.name} is empty, but should list the {what}.")
    width = max(map(len, head))
    data = next((r for r, row in enumerate(head) if any(c in ids for c in row)), len(head))
    above = range(data if data < len(head) else 3)
    headers = [r for r in above if r < len(head) and _id_columns(head[r])]
    headers = sorted(headers, key=lambda r: -len(head[r])) or [
        r
        for r in above
        if r < len(head) and 1 < len(head[r]) == width and _is_names(head[r], head[r + 1 :])
    ]
    if not headers and (width > 1 or any(head[:data])):
        raise ValueError(f"{sheet.name} needs a header row, with 'id' above the {what}' ids.")
    header = headers[0] if headers else -1
    heads = head[header] if headers else ["id"]
    rows = {r: row for r, row in islice(enumerate(sheet.rows()), header + 1, None) if row}
    check_size(what, len(rows))
    for r, row in rows.items():
        if len(row) > len(heads):
            raise ValueError(f"{sheet.place(r)} has more cells than the header. Name each column.")
    columns = [[row[c] if c < len(row) else "" for row in rows.values()] for c in range(len(heads))]
    first = next((c for c, column in enumerate(columns) if any(column)), 0)
    key = max([*_id_columns(heads), first], key=lambda c: len({*columns[c]}.intersection(ids)))

    def place(person: int) -> str:
        return sheet.place(list(rows)[person])

    _check_unique(columns[key], place)
    for person, label in enumerate(columns[key]):
        if label not in ids and (label.casefold() in NOT_PEOPLE or not re.search(r"\w", label)):
            raise ValueError(f"{place(person)}: {label!r} is not a person. Delete the row.")
    table, commas = table_of(columns[key]), any(map(decimal_commas, columns))
    for c, name in enumerate(heads):
        if name in table.columns:
            raise ValueError(f"{sheet.place(header)}: two columns are named {name!r}. Rename one.")
        if name and c != key:
            table[name] = _attribute(columns[c], name, place, options, commas)
    return table


def _is_names(row: list[str], below: list[list[str]]) -> bool:
    """Whether a row can be a header: it has no numbers, and nothing that recurs below it."""
    again = any(a and a == b for cells in below for a, b in zip(row, cells, strict=False))
    return not again and bool(np.isnan(numbers(row)).all())


def _attribute(cells: list[str], name: str, place: Place, options: Options, commas: bool) -> Any:
    """A column as numbers if all of it is numbers, and otherwise as text."""
    values, codes = numbers(cells, commas), listed(options.missing)
    blank = np.array([c.casefold() in NA_WORDS for c in cells], bool)
    blank |= np.isnan(values) & np.isin(cells, codes)
    if (np.isnan(values) != blank).any() or any(re.match(r"0\d", cell) for cell in cells):
        words = np.flatnonzero(np.isnan(values) & ~blank)
        if len(words) and 2 * sum(bool(_AMOUNT.fullmatch(c)) for c in cells) > (~blank).sum():
            warn(
                f"{place(words[0])}: {cells[words[0]]!r} is no plain number, so {name!r} stays "
                "text. Write numbers with no units, words or thousands separators."
            )
        labels = [None if empty else cell for cell, empty in zip(cells, blank, strict=True)]
        _check_categories(labels, name, place)
        return labels
    odd = off_scale(values)
    values[odd & np.isin(values, numbers(codes))] = np.nan
    for person in np.flatnonzero(odd & (np.abs(values) > 9))[:1]:
        code = cells[person]
        warn(f"{place(person)}: {name} {code} looks like a code. If it is, pass missing=[{code}].")
    return values.astype(int) if (values % 1 == 0).all() and (abs(values) < 2**53).all() else values


def _check_categories(labels: list[str | None], name: str, place: Place) -> None:
    """Refuse "Sales" beside "sales", which would be two groups. Free text and grades may differ."""
    distinct = [label for label in dict.fromkeys(labels) if label]
    seen: dict[str, str] = {}
    twins = [(x, seen.setdefault(spelling(x.replace("-", "~")), x)) for x in distinct]
    for label, twin in twins:
        if label != twin and 2 * len(seen) <= len(labels):
            raise ValueError(
                f"{place(labels.index(label))}: {name} {label!r} looks like {twin!r}. Use one "
                "spelling, or pass the table as a DataFrame if they are two groups."
            )
