"""Matrices: labelled in a sheet, alone or stacked, or in a DataFrame, array or graph."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import chain, islice
from typing import Any

import numpy as np
import pandas as pd

from ..limits import check_size
from ..network import Network
from .blocks import Block
from .cells import Column, Place, narrow, some, text
from .people import suggestion
from .sheets import Sheet


def label_column(head: Sequence[list[str]], header: int) -> int | None:
    """The column of row labels, if ``head[header]`` is a matrix's row of column labels.

    It is −1 where the header has no corner cell, as R writes it.
    """
    row, below = head[header], [cells for cells in head[header + 1 :] if cells]
    filled = [cell for cell in row if cell]
    if not below or any(sum(map(bool, cells)) >= len(filled) for cells in head[:header]):
        return None
    indent = min(
        next(c for c, cell in enumerate(cells) if cell) for cells in [row, *below] if cells
    )
    cornerless = len(below[0]) == len(row) + 1 and all(row)
    for c in (-1,) if cornerless else (indent, indent + 1):
        labels = row[c + 1 :]
        found = [cells[max(c, 0)] for cells in below[: len(labels)] if len(cells) > max(c, 0)]
        corner = row[c] if 0 <= c < len(row) else ""
        if (
            2 * len({*map(str.casefold, found)} & {*map(str.casefold, labels)} - {""})
            > max(len(found), 2)
            and 2 * len(set(labels)) > len(labels) + 1
            and (corner in labels or not re.fullmatch(r"[-.\d]+", corner))
        ):
            return c
    return None


@dataclass
class _Grid:
    """One matrix of a sheet, while its rows are gathered."""

    columns: list[str]
    titles: tuple[str, ...]
    numbers: dict[str, int] = field(default_factory=dict)  # each row's label and place
    cells: list[list[str]] = field(default_factory=list)


def grid_blocks(sheet: Sheet, header: int, c: int, roster: bool) -> list[Block]:
    """The matrices of a sheet, whose row labels are in column ``c``.

    A matrix ends at a new header, at a new informant in the column before the labels, or where
    the row labels start again. With a ``roster``, a matrix may lack some rows.
    """
    shift, c = [""] * (c < 0), max(c, 0)
    top = shift + sheet.head[header]
    columns = top[c + 1 :]
    _check_labels(columns, sheet.place(header), "column")
    actors = set(columns)
    above = [cells for cells in sheet.head[:header] if cells]
    grids = [_Grid(columns, (top[c], " ".join(above[-1]).strip() if above else ""))]
    title = ""
    for number, row in islice(enumerate(sheet.rows()), header + 1, None):
        if not row:
            continue
        grid, row = grids[-1], row + [""] * (c + 1 - len(row))
        label, cells = row[c], row[c + 1 :]
        heading = (shift + row)[c + 1 :]
        if len(heading) == len(actors) and heading[0] in actors and set(heading) == actors:
            grids.append(_Grid(heading, ((shift + row)[c], title)))
            title = ""
            continue
        if not cells and not title and (label in grid.numbers or label not in actors):
            title, title_row = " ".join(row).strip(), number
            continue
        whose = row[c - 1] if c and row[c - 1] else title
        if not grid.cells:
            grid.titles = (whose, "") if whose else grid.titles
        elif (whose and whose != grid.titles[0]) or (
            label in grid.numbers and len(grid.numbers) == len(actors)
        ):
            grids.append(grid := _Grid(grid.columns, (whose, "")))
        title = ""
        if label not in actors:
            raise ValueError(
                f"{sheet.place(number)}: the row label {label!r} is not among the columns "
                f"({some(columns)}).{suggestion(label, columns)} Rows and columns must name the "
                "same actors; delete totals and notes."
            )
        if label in grid.numbers or len(cells) > len(actors):
            fault = (
                "has a second row" if label in grid.numbers else "has more cells than the header"
            )
            raise ValueError(f"{sheet.place(number)}: {label!r} {fault}. Remove the extra one.")
        grid.numbers[label] = number
        grid.cells.append(cells + [""] * (len(actors) - len(cells)))
    if title and title in actors:
        raise ValueError(f"{sheet.place(title_row)}: no matrix follows {title!r}. Delete the row.")

    def block(grid: _Grid) -> Block:
        rows, numbers = list(grid.numbers), list(grid.numbers.values())
        if not rows or (len(rows) < len(actors) and not roster):
            raise ValueError(
                f"{sheet.place(numbers[0] if rows else header)}: the matrix has no row for "
                f"{some(label for label in columns if label not in grid.numbers)}. Add the row, "
                "blank if there was no answer, or delete the column if it is no actor."
            )
        values = Column.of(list(chain.from_iterable(grid.cells)))
        found = _block(sheet.name, rows, grid.columns, values, lambda r: sheet.place(numbers[r]))
        found.titles = (*grid.titles, sheet.label)
        return found

    return [block(grid) for grid in grids]


def _check_labels(labels: list[str], place: str, side: str) -> None:
    check_size("actors", len(labels))
    twice = pd.Index(labels)[pd.Index(labels).duplicated()]
    if len(twice) or "" in labels:
        fault = "is blank" if "" in labels else f"{twice[0]!r} appears twice"
        raise ValueError(f"{place}: a {side} label {fault}. Give each actor one {side}.")


def _block(name: str, rows: list[str], columns: list[str], values: Column, row: Place) -> Block:
    height, width = len(rows), len(columns)
    return Block(
        "grid",
        name,
        lambda entry: f"{row(entry // width)}, column {columns[entry % width]!r}",
        Column(np.repeat(narrow(range(height), height), width), np.array(rows, object)),
        Column(np.tile(narrow(range(width), width), height), np.array(columns, object)),
        values,
    )


def is_matrix(frame: pd.DataFrame) -> bool:
    """Whether a DataFrame's index and columns name mostly the same actors."""
    if len(frame) > 2 * frame.shape[1] or not frame.size:
        return False
    return 2 * len({*map(text, frame.index)} & {*map(text, frame.columns)}) > len(frame)


def frame_block(frame: pd.DataFrame, name: str, title: str, kind: Any = "grid") -> Block:
    """A labelled matrix. In a "grid", NaN is a blank cell; otherwise it is a missing value."""
    rows, columns = ([text(label) for label in side] for side in (frame.index, frame.columns))
    _check_labels(rows, name, "row")
    _check_labels(columns, name, "column")
    if odd := sorted(set(rows) ^ set(columns)):
        raise ValueError(
            f"{name}: rows and columns must name the same actors, but {odd[0]!r} is only on one "
            f"side ({len(rows)} rows, {len(columns)} columns). Two-mode data cannot be fitted."
        )
    cells = frame.to_numpy().ravel()
    values = Column.of_numbers(cells) if cells.dtype.kind in "biuf" else Column.of(cells)
    block = _block(name, rows, columns, values, lambda r: f"{name}, row {rows[r]!r}")
    block.kind, block.titles, block.actors = kind, ("", "", title), frame.iloc[:, :0]
    return block


def graph_block(graph: Any, title: str, weight: Any) -> Block:
    """A networkx graph or a Network. Edges count 1, or their attribute ``weight``."""
    if not isinstance(graph, Network):
        graph = Network.from_networkx(graph, weight or None)
    frame = pd.DataFrame(graph.values, graph.actors.index, graph.actors.index)
    block = frame_block(frame, f"the graph {title}".strip(), title or graph.name, "array")
    block.actors, block.directed = graph.actors, graph.directed
    return block
