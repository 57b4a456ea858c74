"""Who the ids are: rosters and their attributes, informants, and names that are misspelt."""

import difflib
import re
import unicodedata
import warnings
from collections.abc import Collection, Iterable, Sequence
from itertools import islice
from typing import Any

import numpy as np
import pandas as pd

from ..labels import people_table
from ..limits import check_size
from . import ucinet
from .answers import numbers, off_scale
from .blocks import Block, Options, listed
from .cells import NA_WORDS, Column, Place, narrow, some, text, typed
from .files import File, is_source
from .sheets import WORKBOOKS, Sheet, TextSheet, workbook
from .tables import usual

ROSTER_SHEETS = ("actors", "roster", "attributes", "nodes")


class ReadWarning(UserWarning):
    """Something in a file was left out or counted once."""


def warn(message: str) -> None:
    warnings.warn(message, ReadWarning, stacklevel=5)


def ids_of(table: pd.DataFrame) -> list[str]:
    return [text(label) for label in table.index]


def table_of(ids: Iterable[str]) -> pd.DataFrame:
    """People with no attributes."""
    return pd.DataFrame(index=pd.Index(typed(list(ids))))


def in_order(ids: Iterable[str]) -> list[str]:
    """Sorted as people expect: P2 before P10."""

    def key(label: str) -> tuple[str, str]:
        return re.sub(r"\d+", lambda digits: digits[0].zfill(20), label.casefold()), label

    return sorted(ids, key=key)


def read_people(source: Any, ids: Collection[str], options: Options, what: str) -> pd.DataFrame:
    """A roster, indexed by the column that holds most of the survey's ``ids``."""
    if is_source(source):
        file = File(source, options.encoding)
        if file.suffix in WORKBOOKS:
            sheets = workbook(file)
            named = [name for name in sheets if text(name).casefold() in (what, *ROSTER_SHEETS)]
            source = sheets[(named or list(sheets))[0]]
        elif ucinet.is_ucinet(file):
            source = next(iter(ucinet.matrices(file).values()))
        else:
            source = TextSheet(file)
    if isinstance(source, Sheet):
        return _sheet_people(source, ids, options, what)
    if isinstance(source, pd.DataFrame):
        heads = [text(name) for name in source.columns]
        keys = _id_columns(heads) or [0] * bool(heads and source.index.equals(_counted(source)))
        found = {c: len({*map(text, source.iloc[:, c])}.intersection(ids)) for c in keys}
        best, own = max(found.values(), default=-1), len({*ids_of(source)}.intersection(ids))
        if best > own or (best == own and _id_columns(heads) and source.index.name is None):
            source = source.set_index(source.columns[max(found, key=found.__getitem__)])
    table = people_table(source, None, what)
    if not len(table):
        raise ValueError(f"`{what}` lists nobody.")
    _check_unique(ids_of(table), lambda row: f"`{what}`, entry {row + 1}")
    return table


def _counted(frame: pd.DataFrame) -> pd.Index:
    return pd.RangeIndex(len(frame))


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
    _check_unique(columns[key], lambda row: sheet.place(list(rows)[row]))
    table = table_of(columns[key])
    for c, name in enumerate(heads):
        if name in table.columns:
            raise ValueError(f"{sheet.place(header)}: two columns are named {name!r}. Rename one.")
        if name and c != key:
            table[name] = _attribute(columns[c], f"{sheet.name}, column {name!r}", options)
    return table


def _is_names(row: list[str], below: list[list[str]]) -> bool:
    """Whether a row can be a header: it has no numbers, and nothing that recurs below it."""
    again = any(a and a == b for cells in below for a, b in zip(row, cells, strict=False))
    return not again and bool(np.isnan(numbers(row)).all())


def _attribute(cells: list[str], place: str, options: Options) -> Any:
    """A column as numbers if all of it is numbers, and otherwise as text."""
    values, codes = numbers(cells), listed(options.missing)
    blank = np.array([c.casefold() in NA_WORDS for c in cells], bool)
    blank |= np.isnan(values) & np.isin(cells, codes)
    if (np.isnan(values) != blank).any() or any(re.match(r"0\d", cell) for cell in cells):
        return [None if empty else cell for cell, empty in zip(cells, blank, strict=True)]
    odd = off_scale(values)
    values[odd & np.isin(values, numbers(codes))] = np.nan
    if len(left := values[odd & (np.abs(values) > 9)]):
        warn(f"{place}: {left[0]:g} looks like a code. If it is, pass missing=[{left[0]:g}].")
    return values.astype(int) if (values % 1 == 0).all() and (abs(values) < 2**53).all() else values


def spelling(label: str) -> str:
    """A name without case, accents, spaces, punctuation or leading zeros."""
    label = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", label.casefold()))
    label = re.sub(r"(?<![\d.])0+(?=\d)", "", label)
    gaps = r"(?<=\d)\W+(?=\d)|^-(?=\d)|([\s_.,;:'’\"*()-])"
    return re.sub(gaps, lambda gap: "" if gap[1] else gap[0], label)


def suggestion(label: str, ids: Iterable[str]) -> str:
    known = {spelling(other): other for other in ids if other != label}
    close = difflib.get_close_matches(spelling(label)[:100], known, 1, 0.7)
    return f" Is it {known[close[0]]!r}?" if close else ""


def first_place(label: str, columns: Iterable[tuple[Column | None, Place]]) -> str:
    """Where an id first appears."""
    return next(
        (p(int(np.argmax(c.where(label.__eq__)))) for c, p in columns if c and label in c.cells),
        "`informants`",
    )


def check_spelling(ids: Iterable[str], trusted: Iterable[str], blocks: list[Block]) -> None:
    """Refuse two ids that differ only in how they are typed, unless both are ``trusted``."""
    sides = [(c, b.place) for b in blocks for c in (b.sender, b.receiver, b.perceiver)]
    trusted = set(trusted)
    seen = {spelling(label): label for label in trusted}
    for label in ids:
        twin = seen.setdefault(spelling(label), label)
        if label not in trusted and twin != label:
            raise ValueError(
                f"{first_place(label, sides)}: {label!r} looks like {twin!r} "
                f"({first_place(twin, sides)}). Use one spelling, or list both in actors= if "
                "they are two people."
            )


def check_strays(columns: list[Column], place: Place, even: bool, argument: str) -> None:
    """With no roster, refuse ids that are no names, or are rare where all should be ``even``."""
    counts = pd.concat([_counts(column) for column in columns]).groupby(level=0).sum()
    usually = counts.repeat(np.minimum(counts, 8)).median()
    everywhere = set.intersection(*(set(column.cells) for column in columns))
    for label, count in counts.items():
        coded = label.casefold() in NA_WORDS or re.fullmatch(r"-9+", label)
        if label.casefold() in ("total", "sum") or (coded and label not in everywhere):
            fault = "does not look like a person. Delete it"
        elif even and 8 * count <= usually:
            fault = (
                f"appears {count} time{'s' * (count > 1)}, and most ids {usually:.0f} times."
                f"{suggestion(label, counts.index)} Correct it"
            )
        else:
            continue
        where = first_place(label, [(column, place) for column in columns])
        raise ValueError(f"{where}: {label!r} {fault}, or pass the roster as {argument}=.")


def _counts(column: Column) -> pd.Series:
    counts = pd.Series(column.codes).value_counts()
    return pd.Series(counts.to_numpy(), column.cells[counts.index])


def positions(column: Column, ids: list[str]) -> np.ndarray:
    """Each entry's position among ``ids``, or −1."""
    return narrow(pd.Index(ids, object).get_indexer(column.cells), len(ids))[column.codes]


def whose(blocks: list[Block], actors: list[str], given: list[str] | None, take: bool) -> list[str]:
    """The informant of each matrix, from its labels: "Ann", "survey_Ann" or, for 7, "ACTOR#7".

    Failing that, ``given`` names them in order, or the labels are outsiders if ``take``.
    """
    titles = [(*("",) * 3, *block.titles)[-3:] for block in blocks]
    people = actors if given is None else given
    options = [list(kind) for kind in zip(*titles, strict=True) if all(kind)]
    options = [kind for kind in options if len(set(kind)) == len(kind)]
    counted = [str(number + 1) for number in range(len(blocks))]
    if len(blocks) != len(people) and not take:  # 1, 2, 3 may only count the matrices
        options = [kind for kind in options if kind != counted or given is not None]
    words = {_words(person): person for person in people}

    def inside(title: str) -> str | None:
        parts = _words(title)
        runs = [parts[a:b] for b in range(len(parts) + 1) for a in range(max(b - 6, 0), b)]
        hits = sorted({run for run in runs if run in words}, key=len, reverse=True)
        if not hits or (len(hits) > 1 and len(hits[0]) == len(hits[1])):
            return None
        bare_number = "".join(hits[0]).isdigit() and hits[0] != parts
        return None if bare_number and len(blocks) != len(people) else words[hits[0]]

    for kind in options:
        if set(people).issuperset(kind):
            return kind
    for kind in options:
        found = [inside(title) for title in kind]
        if all(found) and len(set(found)) == len(found):
            return [str(person) for person in found]
    named = next((k for k in options if k != counted and set(k) & set(people)), None)
    plain = not options or options == [counted]
    if named is None and len(blocks) == len(people) and (given is not None or plain):
        return people
    if take and options:
        return named or options[0]
    if given is None and not any(map(any, titles)):
        return [f"informant {number}" for number in counted]
    odd = next((b for b, t in zip(blocks, named or (), strict=False) if t not in people), blocks[0])
    label = named[blocks.index(odd)] if named else next(filter(None, odd.titles), "")
    raise ValueError(
        f"{odd.name}: whose reports are these? Its label {label!r} does not name an actor of its "
        f"own.{suggestion(label, people)} Label each matrix with its informant, or pass "
        f"informants=[…] with one id for each of the {len(blocks)}, in order, or "
        f"informants='listed' if they are outsiders. The actors are {some(actors)}."
    )


def _words(label: str) -> tuple[str, ...]:
    return tuple(spelling(word) for word in re.findall(r"\d+|[^\W\d_]+", label))
