"""Results for other programs: UCINET, spreadsheets and ArviZ."""

import csv
import re
from collections.abc import Mapping
from functools import cache
from numbers import Real
from pathlib import PurePath
from typing import IO, TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from ..limits import LIMITS, check_option, check_size
from ..network import Network
from ..reports import Reports
from .files import Source, replacing

if TYPE_CHECKING:
    import xarray as xr

_FORMULA = re.compile(r"(?!-\d+(\.\d+)?\Z)(\s*[=+@-]|[\t\r])")
_AXES = {"sensitivity": "category", "specificity": "category", "share": "state"}


def write_dl(data: Network | Reports | Mapping[Any, Network], path: Source) -> None:
    """Write a network, several by name, or one matrix per informant, as a UCINET DL full matrix.

    Missing ties are written as NA. DL has no place for attributes.
    """
    if isinstance(data, Reports):
        check_size("cells", data.m * data.n**2, LIMITS["reports"])
        labels, names, matrices = data.labels, data.informants.index.tolist(), data.to_numpy()
    else:
        networks = {data.name or "ties": data} if isinstance(data, Network) else data
        if not isinstance(networks, Mapping) or {type(n) for n in networks.values()} != {Network}:
            raise TypeError("write_dl takes a Network, Reports, or a dict of Networks by name.")
        labels, names = next(iter(networks.values())).labels, list(networks)
        if any(network.labels != labels for network in networks.values()):
            raise ValueError("The networks of one DL file must have the same actors, in order.")
        matrices = np.array([network.values for network in networks.values()])

    def quoted(items: list[Any]) -> list[str]:
        return ['"' + re.sub("[\r\n]", " ", str(item)).replace('"', '""') + '"' for item in items]

    header = ["DL", f"N={len(labels)} NM={len(names)}", "FORMAT = FULLMATRIX DIAGONAL PRESENT"]
    header += ["ROW LABELS:", *quoted(labels), "COLUMN LABELS:", *quoted(labels)]
    header += ["LEVEL LABELS:", *quoted(names), "DATA:", ""]
    word = cache(lambda value: "NA" if value == np.inf else repr(value).removesuffix(".0"))
    with replacing(path) as stream:
        stream.write("\n".join(header).encode())
        for matrix in matrices:
            rows = np.where(np.isnan(matrix), np.inf, matrix).tolist()  # NaN is no good as a key
            stream.write("".join(" ".join(map(word, r)) + "\n" for r in rows).encode())


def write_table(table: Any, path: Source, format: str | None = None) -> None:
    """Write a DataFrame, or anything with ``to_frame``, as "csv" or "xlsx" (by the suffix).

    A spreadsheet will not run a name such as ``=SUM(A1)``: a workbook stores it as text, and CSV
    puts an apostrophe before it. An index that holds labels is written as the first columns.
    """
    name = PurePath(str(getattr(path, "name", path)))
    format = format or name.suffix.lower().lstrip(".")
    check_option("table format", format, ("csv", "xlsx"))
    frame = table if isinstance(table, pd.DataFrame) else table.to_frame()
    if frame.columns.nlevels > 1:
        frame = frame.set_axis([" ".join(map(str, names)) for names in frame.columns], axis=1)
    labelled = frame.index.names != [None] or frame.index.dtype.kind != "i"
    if labelled or frame.index.equals(frame.columns):
        names = ["" if name is None else name for name in frame.index.names]
        frame = frame.reset_index(names=names, allow_duplicates=True)
    with replacing(path) as stream:
        (_write_csv if format == "csv" else _write_xlsx)(frame, stream)


def _inert(cell: Any) -> Any:
    """A cell that no spreadsheet takes for a formula when it opens a CSV file."""
    return f"'{cell}" if not isinstance(cell, Real) and _FORMULA.match(str(cell)) else cell


def _write_csv(frame: pd.DataFrame, stream: IO[bytes]) -> None:
    frame = frame.set_axis([_inert(name) for name in frame.columns], axis=1)
    for c, dtype in enumerate(frame.dtypes):
        cells = frame.iloc[:, c]
        if dtype.kind == "O" and any(map(_FORMULA.match, map(str, cells.astype(str).unique()))):
            frame.isetitem(c, np.frompyfunc(_inert, 1, 1)(cells.to_numpy(object)))
    # Quotes keep "a;=b" in one cell where the separator is a semicolon; the mark is for Excel.
    frame.to_csv(stream, index=False, quoting=csv.QUOTE_NONNUMERIC, encoding="utf-8-sig")


def _write_xlsx(frame: pd.DataFrame, stream: IO[bytes]) -> None:
    from openpyxl import Workbook
    from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE, Cell

    check_size("rows for a workbook (write CSV instead)", len(frame), 2**20 - 1)
    check_size("columns for a workbook (write CSV instead)", frame.shape[1], 2**14)
    book = Workbook(write_only=True)
    sheet = book.create_sheet("table")

    def cell(value: Any) -> Any:
        value = value.item() if isinstance(value, np.number | np.bool_) else value
        if pd.isna(value) is True:
            return None
        # Excel keeps 15 digits, so a longer id goes as text.
        if isinstance(value, float | int) and abs(value) < (1e15 if type(value) is int else np.inf):
            return value
        text = Cell(sheet, 1, 1, ILLEGAL_CHARACTERS_RE.sub("\ufffd", str(value)))
        text.data_type = "s"
        return text

    sheet.append([cell(name) for name in frame.columns])
    for row in frame.itertuples(index=False, name=None):
        sheet.append([cell(value) for value in row])
    book.save(stream)


def to_datatree(fit: Any) -> "xr.DataTree":
    """A fit's draws as the ``posterior`` group of a DataTree, in (chain, draw, ...) order."""
    import xarray as xr

    effects, variables = getattr(fit, "effect_draws", {}), {}
    for name, draws in (fit.draws | effects).items():
        dims = ["chain", "draw", *(f"{name}_dim_{axis}" for axis in range(draws.ndim - 2))]
        coords: list[Any] = [np.arange(size) for size in draws.shape]
        if labels := fit.network.labels if name in effects else fit.draw_labels.get(name):
            coords[-1] = labels if {*map(type, labels)} == {int} else list(map(str, labels))
            dims[-1] = "actor" if name in effects else _AXES.get(name, dims[-1])
        key = name.replace("/", "_") + "_" * (name in ("chain", "draw", "actor"))
        variables[key] = xr.DataArray(draws.copy(), coords, dims)
    posterior = xr.Dataset(variables, attrs={"inference_library": "cssnb"})
    return xr.DataTree.from_dict({"posterior": posterior})
