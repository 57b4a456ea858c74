"""Cells as tidy text, and columns that hold each distinct cell once."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

#: Where an entry came from, such as "survey.csv, row 12".
Place = Callable[[int], str]
#: What statistics programs and spreadsheets write for a missing value, in lower case.
NA_WORDS = {"", "na", "n/a", "#n/a", "nan", "<na>", "null", "."}

_CONTROLS = [*range(9), *range(14, 28), 127]  # these are not spaces, and XML cannot hold them
_INVISIBLE = dict.fromkeys([*_CONTROLS, 0xAD, 0x200B, 0x200E, 0x200F, 0x2060, 0xFEFF])
_WHOLE = re.compile(r"0|-?[1-9][0-9]{0,17}")
_DECORATED = re.compile(rf"({_WHOLE.pattern})\.0+|'([=+@-].*)")


def text(cell: Any) -> str:
    """A cell without stray spaces. 1.0 is "1", and write_table's ``'=A1`` is "=A1" again."""
    if not isinstance(cell, str):
        cell = "" if pd.isna(cell) is True else str(cell)
    cell = " ".join(unicodedata.normalize("NFC", cell).translate(_INVISIBLE).split())
    plain = _DECORATED.fullmatch(cell)
    return plain[1] or plain[2] if plain else cell


def typed(ids: Sequence[str]) -> list[Any]:
    """Ids as integers if that loses nothing, and as text otherwise: 007 is not 7."""
    return [int(i) for i in ids] if all(map(_WHOLE.fullmatch, ids)) else list(ids)


def some(items: Iterable[Any], most: int = 6) -> str:
    """The first few items, for a message."""
    items = list(items)
    more = f" and {len(items) - most:,} more" * (len(items) > most)
    return ", ".join(repr(item)[:60] for item in items[:most]) + more


def narrow(codes: Any, count: int) -> np.ndarray:
    """Positions below ``count`` in the smallest signed type that holds them."""
    return np.asarray(codes, np.min_scalar_type(-count - 1))


@dataclass(frozen=True)
class Column:
    """Entry r is ``cells[codes[r]]``. The cells are distinct: all text, or all floats."""

    codes: np.ndarray
    cells: np.ndarray

    @classmethod
    def of(cls, values: Any) -> "Column":
        """A column of text."""
        if isinstance(values, list):
            values = np.fromiter(values, object, len(values))
        codes, distinct = pd.factorize(values, use_na_sentinel=False)
        merged, cells = pd.factorize(np.array([text(cell) for cell in distinct], object))
        return cls(narrow(merged, len(cells))[codes], cells)

    @classmethod
    def of_numbers(cls, values: np.ndarray) -> "Column":
        """A column of floats."""
        codes, cells = pd.factorize(np.asarray(values, float), use_na_sentinel=False)
        return cls(narrow(codes, len(cells)), cells)

    @classmethod
    def join(cls, columns: Sequence["Column"]) -> "Column":
        """Columns end to end."""
        if len(columns) == 1:
            return columns[0]
        parts = [column.cells for column in columns]
        if len({part.dtype for part in parts}) > 1:
            parts = [np.array([text(str(cell)) for cell in part], object) for part in parts]
        merged, cells = pd.factorize(np.concatenate(parts), use_na_sentinel=False)
        maps = np.split(narrow(merged, len(cells)), np.cumsum([len(part) for part in parts]))
        return cls(np.concatenate([m[c.codes] for m, c in zip(maps, columns, strict=False)]), cells)

    def __getitem__(self, keep: np.ndarray) -> "Column":
        """Some of the entries, and only the cells that they use."""
        codes = self.codes[keep]
        used = np.zeros(len(self.cells), bool)
        used[codes] = True
        return Column(narrow(np.cumsum(used) - 1, len(used))[codes], self.cells[used])

    def where(self, test: Callable[[Any], bool]) -> np.ndarray:
        """A mask of the entries whose cell passes ``test``."""
        return np.array([test(cell) for cell in self.cells], bool)[self.codes]

    def at(self, entry: int) -> Any:
        return self.cells[self.codes[entry]]
