"""From whatever the readers are given to blocks of entries."""

from collections.abc import Callable, Iterator, Mapping
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from ..limits import LIMITS, check_option, check_size
from ..network import Network
from . import matrices, tables, ucinet
from .blocks import Block, Options, listed
from .cells import some, text
from .files import File, is_source
from .people import warn
from .roster import ROSTER_SHEETS
from .sheets import NOTES, WORKBOOKS, FrameSheet, Sheet, TextSheet, workbook

#: A sheet, matrix or table: its label, and how to parse it once it is chosen.
Part = tuple[str, Callable[[], list[Block]]]
_WHOLE = TextSheet, FrameSheet


def gather(source: Any, options: Options) -> tuple[list[Block], Any]:
    """The blocks of a source, and its roster: the ``actors`` argument, or a sheet so named."""
    items = _items(source, options)
    files = {
        i: File(item, options.encoding) for i, (_, item) in enumerate(items) if is_source(item)
    }
    parts: list[Part] = []
    roster, pairs = options.actors, set()

    def from_sheet(sheet: Sheet) -> list[Block]:
        if NOTES.fullmatch(sheet.label) and len(parts) > 1 and options.sheet is None:
            warn(f"{sheet.name} was taken for notes and not read. To read it, pass sheet=.")
            return []
        return sheet_blocks(sheet, options, roster is not None)

    for i, (title, item) in enumerate(items):
        file = files.get(i)
        found: dict[str, Any] = {}
        if file is None:
            parts.append((title, partial(_object_blocks, item, title, options, from_sheet)))
        elif file.suffix in WORKBOOKS:
            found = workbook(file)
            for name in [name for name in found if text(name).casefold() in ROSTER_SHEETS]:
                roster = found[name] if roster is None else roster
                del found[name]
        elif not ucinet.is_ucinet(file):
            found = {file.stem: TextSheet(file)}
        elif (pair := (file.path and file.path.parent, file.stem)) not in pairs:
            if file.suffix in ucinet.BINARY:
                pairs.add(pair)
            found = ucinet.matrices(file, list(files.values()))
        for name, part in found.items():
            assert file
            label = (title or file.stem) if len(found) == 1 and len(items) > 1 else name
            if isinstance(part, Sheet):
                part.label = label
                parts.append((name, partial(from_sheet, part)))
            else:
                parts.append((name, partial(_ucinet_blocks, part, file.name, name, label)))

    names, wanted = [text(name) for name, _ in parts], listed(options.sheet)
    if absent := [name for name in wanted if name not in names]:
        raise ValueError(f"There is no sheet or matrix {absent[0]!r}. Choose from {some(names)}.")
    blocks: list[Block] = []
    for name, (_, parse) in zip(names, parts, strict=True):
        if name in wanted or not wanted:
            blocks += parse()
            check_size("reports", sum(len(block.value.codes) for block in blocks))
    if not blocks:
        raise ValueError(f"There is nothing to read in {some(names) or 'the source'}: it is empty.")
    return blocks, roster


def _items(source: Any, options: Options) -> list[tuple[str, Any]]:
    """The things to read, each with the label that the caller gave it."""
    if isinstance(source, Mapping):
        return [(text(title), item) for title, item in source.items()]
    if isinstance(source, list | tuple | Iterator) and not is_source(source):
        items = list(source)
        if not items or not isinstance(items[0], list | tuple):
            return [("", item) for item in items]
        source = np.array(items)
    if not isinstance(source, np.ndarray) or source.ndim != 3:
        return [("", source)]
    check_size("cells", source.size, LIMITS["reports"])
    axis, (first, middle, last) = options.perceiver_axis, source.shape
    if axis is None and first == middle == last:
        raise ValueError(
            "Which axis of the array is the perceiver? Pass perceiver_axis=0 for (perceiver, "
            "sender, receiver), as in sna, or perceiver_axis=2 for the last, as in cssTools."
        )
    check_option("perceiver_axis", axis, (None, 0, 2, -1))
    axis = (0 if middle == last else 2) if axis is None else axis
    return [("", matrix) for matrix in np.moveaxis(source, axis, 0)]


def _ucinet_blocks(frame: pd.DataFrame, file: str, name: str, label: str) -> list[Block]:
    kind = "numbered" if isinstance(frame.index, pd.RangeIndex) else "array"
    return [matrices.frame_block(frame, f"{file}, matrix {name!r}", label, kind)]


def _object_blocks(
    item: Any, title: str, options: Options, from_sheet: Callable[[Sheet], list[Block]]
) -> list[Block]:
    if isinstance(item, pd.DataFrame):
        if options.layout in (None, "matrix") and matrices.is_matrix(item):
            return [matrices.frame_block(item, f"the matrix {title}".strip(), title)]
        return from_sheet(FrameSheet(item, title))
    if isinstance(item, Network) or hasattr(item, "is_directed"):
        weight = options.tie
        if weight is None and not isinstance(item, Network):
            weight = "weight" if any(w is not None for *_, w in item.edges(data="weight")) else None
        return [matrices.graph_block(item, title, weight)]
    if not isinstance(item, np.ndarray):
        raise TypeError(
            f"Cannot read a {type(item).__name__}. Give a path, an open file, a DataFrame, an "
            "array, a networkx graph, or a list or dict of these."
        )
    if item.ndim != 2 or item.shape[0] != item.shape[1]:
        raise ValueError(f"Each matrix must be square, not of shape {item.shape}.")
    check_size("actors", len(item))
    frame = pd.DataFrame(item.astype(float) if np.ma.is_masked(item) else item)
    return [matrices.frame_block(frame, f"the array {title}".strip(), title, "numbered")]


def sheet_blocks(sheet: Sheet, options: Options, roster: bool) -> list[Block]:
    """The blocks of a sheet, by its layout. An empty sheet has none."""
    if not any(sheet.head):
        return []
    named = any(name is not None for name in (options.perceiver, options.sender, options.receiver))
    if options.layout == "matrix" or (options.layout is None and not named):
        for header, row in enumerate(sheet.head):
            column = matrices.label_column(sheet.head, header)
            if column is not None:
                return matrices.grid_blocks(sheet, header, column, roster)
            if tables.is_header(row, options):
                break
    found = None if options.layout == "matrix" else tables.find_header(sheet, options)
    if found is not None:
        return [tables.table_block(sheet, found, options)]
    if options.layout == "ragged" and not named:
        return [tables.headerless_block(sheet)]
    widths = [len(row) for row in sheet.head]
    first = next(r for r, width in enumerate(widths) if 2 * width > max(widths))
    raise ValueError(
        f"{sheet.place(first)} holds {some(sheet.head[first], 8)}, which is not understood as a "
        "header. For a long table, name its columns with perceiver=, sender=, receiver= and tie=. "
        "A matrix needs the same labels above its columns and to the left of its rows. For rows of "
        "nominations with no header, pass layout='ragged'."
        + " To leave out this sheet, name the others with sheet=."
        * (not isinstance(sheet, _WHOLE))
    )
