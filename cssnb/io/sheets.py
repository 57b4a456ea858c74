"""Text files, workbooks and DataFrames as rows of tidy text."""

import csv
import re
from collections.abc import Iterator, Sequence
from functools import cache, cached_property
from itertools import islice
from typing import Any

import numpy as np
import pandas as pd

from ..limits import LIMITS, check_size
from .cells import Column, text
from .files import File

WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
NOTES = re.compile("read ?me|notes?|info|about|codebook|key|legend|instructions", re.IGNORECASE)
HEAD = 60  # rows in which to look for a header
CHUNK = 1_000_000  # cells parsed at a time


class Sheet:
    """Rows of cells. ``name`` is for messages; ``label`` is the sheet's name or the file's stem."""

    def __init__(self, name: str, label: str) -> None:
        self.name, self.label = name, label

    def _cells(self) -> Iterator[Sequence[Any]]:
        raise NotImplementedError

    def rows(self) -> Iterator[list[str]]:
        """Each row, without the blank cells at its end."""
        tidy, count = cache(text), 0
        for cells in self._cells():
            row = list(map(tidy, cells))
            while row and not row[-1]:
                row.pop()
            count += len(row)
            check_size("cells", count, LIMITS["reports"])
            yield row

    @cached_property
    def head(self) -> list[list[str]]:
        return list(islice(self.rows(), HEAD))

    def place(self, row: int) -> str:
        return f"{self.name}, row {row + 1}"

    def columns(self, header: int, wanted: Sequence[int]) -> list[Column]:
        """Some columns of the rows below the header."""
        body = list(islice(self.rows(), header + 1, None))
        return [Column.of([row[c] if c < len(row) else "" for row in body]) for c in wanted]


class FrameSheet(Sheet):
    """A DataFrame. An index that holds labels is its first column."""

    def __init__(self, frame: pd.DataFrame, label: str = "") -> None:
        super().__init__(f"the table {label}".strip(), label)
        self.index = frame.index
        numbered = frame.index.names == [None] and frame.index.dtype.kind == "i"
        names = [name or "" for name in frame.index.names]
        self.frame = frame if numbered else frame.reset_index(names=names, allow_duplicates=True)

    def _cells(self) -> Iterator[Sequence[Any]]:
        yield list(self.frame.columns)
        for start in range(0, len(self.frame), HEAD):
            rows = self.frame.iloc[start : start + HEAD].to_numpy(object).tolist()
            yield from ([text(cell) for cell in row] for row in rows)

    def place(self, row: int) -> str:
        return f"{self.name}, " + (f"row {self.index[row - 1]}" if row else "header")

    def columns(self, header: int, wanted: Sequence[int]) -> list[Column]:
        check_size("reports", len(self.frame))
        return [Column.of(self.frame.iloc[header:, c]) for c in wanted]


class TextSheet(Sheet):
    """A CSV file, whose separator is a comma, semicolon, tab or bar, or spaces as R writes them."""

    def __init__(self, file: File) -> None:
        super().__init__(file.name, file.stem)
        self.file = file
        with file.text() as stream:
            lines = [line[:50_000] for line in islice(stream, HEAD)]

        def splits(separator: str) -> tuple[int, int]:
            widths = [len(next(csv.reader([line], delimiter=separator), ())) for line in lines]
            return sum(width > 1 for width in widths), sum(widths)

        self.separator = max(("\t", ";", ",", "|"), key=splits)
        words = (start := "".join(lines)).split()
        numbers = sum(bool(re.fullmatch(r"[-.\d]+", word)) for word in words)
        if not splits(self.separator)[0] and (2 * numbers > len(words) or '" "' in start):
            self.separator = " "

    def _cells(self) -> Iterator[Sequence[Any]]:
        with self.file.text() as stream:
            reader, row = csv.reader(stream, delimiter=self.separator, skipinitialspace=True), 0
            try:
                for cells in reader:
                    yield cells
                    row += 1
            except csv.Error:
                raise ValueError(f"{self.place(row)} has an unclosed quote. Remove it.") from None

    def columns(self, header: int, wanted: Sequence[int]) -> list[Column]:
        """As for any sheet, but parsed by pandas a chunk at a time."""
        with self.file.open() as raw:
            pieces = iter(lambda: raw.read(CHUNK), b"")
            check_size("reports", sum(piece.count(b"\n") for piece in pieces) - header - 1)
        width, row = len(self.head[header]), header + 1
        parts: list[list[Column]] = [[Column.of([])] for _ in wanted]
        advice = "Put quotes around a cell that holds the separator, and give each column a name."
        with self.file.text() as stream:
            padded = max(map(len, islice(self._cells(), HEAD)))
            list(islice(csv.reader(stream, delimiter=self.separator), header + 1))
            try:
                for chunk in pd.read_csv(
                    stream,
                    sep=self.separator,
                    names=range(padded + 1),
                    dtype={c: object if c in wanted else "S1" for c in range(padded + 1)},
                    chunksize=CHUNK // padded + 1,
                    index_col=False,
                    na_filter=False,
                    skipinitialspace=True,
                    skip_blank_lines=False,
                    low_memory=False,
                ):
                    for c in range(width, padded + 1):
                        spilt = np.flatnonzero(np.asarray(chunk[c], "S1") != b"")
                        if len(spilt):
                            where = self.place(row + spilt[0])
                            raise ValueError(f"{where} has more cells than the header. {advice}")
                    for part, c in zip(parts, wanted, strict=True):
                        part.append(Column.of(chunk[c].to_numpy()))
                    row += len(chunk)
            except pd.errors.ParserError as error:
                found = re.search(r"(line|row) (\d+)", str(error))
                where = self.place(header + int(found[2]) + (found[1] == "row")) if found else ""
                fault = "an unclosed quote" if "EOF" in str(error) else "more cells than the header"
                raise ValueError(f"{where or self.name} has {fault}. {advice}") from None
        return [Column.join(part) for part in parts]


def workbook(file: File) -> dict[str, Sheet]:
    """The sheets of a workbook by name. Each is read when its rows are asked for."""
    import python_calamine as calamine

    def attempt(action: Any, *arguments: Any, **options: Any) -> Any:
        try:
            return action(*arguments, **options)
        except calamine.CalamineError as error:
            raise ValueError(
                f"{file.name} cannot be read as a workbook ({error}). Save it again, or as CSV."
            ) from None

    class Worksheet(Sheet):
        cells: Sequence[list[str]] = ()

        def _cells(self) -> Iterator[Sequence[Any]]:
            if not self.cells:
                found = attempt(book.get_sheet_by_name, self.label, load_merged_cells=False)
                size = (found.total_height + 1) * (found.total_width + 1)
                check_size(f"cells in {self.name}", size, LIMITS["reports"])
                number = cache(text)  # apart from other cells, as True == 1.0
                self.cells = [
                    [number(c) if type(c) is float else str(getattr(c, "value", c)) for c in row]
                    for row in found.to_python(skip_empty_area=False, preserve_errors=True)
                ]
            return iter(self.cells)

    with file.open() as stream:
        book = attempt(calamine.CalamineWorkbook.from_filelike, stream)
    return {name: Worksheet(f"{file.name}, sheet {name!r}", name) for name in book.sheet_names}
