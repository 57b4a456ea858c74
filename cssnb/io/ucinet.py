"""UCINET's files: DL text, and binary pairs of a header (``##h``) and its data (``##d``)."""

import io
import struct
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from .cells import typed
from .dl import Labels, check_shape, is_dl, parse_dl
from .files import File, Source, is_source

BINARY = (".##h", ".##d")
MISSING = 1e37  # UCINET stores a missing value as 1e38
SINGLE = 7  # its code for 32-bit floats


def read_ucinet(
    path: Source | Sequence[Source], encoding: str = "utf-8-sig"
) -> dict[str, pd.DataFrame]:
    """Each matrix of a DL file or a binary pair by its label, with the values as in the file.

    Rows, columns and matrices without labels are numbered from 1. Half matrices are mirrored, and
    an absent diagonal is NaN. A binary pair is read from either file's path, or from a list of
    the two open files.
    """
    sources: Any = [path] if is_source(path) else path
    files = [File(source, encoding) for source in sources]
    if len(files) != 1 and sorted(file.suffix for file in files) != sorted(BINARY):
        raise ValueError("read_ucinet takes one file, or the two files of a binary pair.")
    return matrices(files[0], files)


def is_ucinet(file: File) -> bool:
    if file.suffix in (*BINARY, ".dl"):
        return True
    with file.text() as stream:
        start = stream.read(200)
    # A .dat file is DL unless its first line looks like a table's.
    return is_dl(start) or (file.suffix == ".dat" and not {*start.split("\n")[0]} & {*",;\t"})


def matrices(file: File, beside: Sequence[File] = ()) -> dict[str, pd.DataFrame]:
    """The matrices of one file. ``beside`` may hold the other half of a binary pair."""
    try:
        if file.suffix in BINARY:
            cube, labels = _parse_pair(*(_half(file, beside, suffix) for suffix in BINARY))
        else:
            with file.text() as stream:
                cube, labels = parse_dl(stream.read())
    except ValueError as error:
        raise ValueError(f"{file.name}: {str(error).removeprefix(file.name + ' is ')}") from None
    cube[cube >= MISSING] = np.nan
    count, height, width = cube.shape
    if height == width and len({"row", "column"} & labels.keys()) == 1:
        labels["row"] = labels["column"] = labels.get("row") or labels["column"]
    rows, columns = (
        pd.Index(typed(labels[side])) if side in labels else pd.RangeIndex(1, size + 1)
        for side, size in (("row", height), ("column", width))
    )
    found: dict[str, pd.DataFrame] = {}
    for level, name in enumerate(labels.get("matrix") or map(str, range(1, count + 1))):
        while name in found:
            name += f" ({level + 1})"
        found[name] = pd.DataFrame(cube[level], rows, columns, copy=False)
    return found


def _half(file: File, beside: Sequence[File], suffix: str) -> File:
    paths = [file.path.with_suffix(s) for s in (suffix, suffix.upper()) if file.path]
    for other in (file, *beside):
        near = other.path is None or other.path.with_suffix(suffix) in paths
        if near and (other.stem, other.suffix) == (file.stem, suffix):
            return other
    for path in paths:
        if path.exists():
            return File(path, file.encoding)
    raise ValueError(f"A UCINET dataset is two files. Put {file.stem}{suffix} with this one.")


def _parse_pair(header: File, data: File) -> tuple[np.ndarray, Labels]:
    with header.open() as stream:
        head = io.BytesIO(stream.read())

    def take(layout: str) -> tuple[Any, ...]:
        content = head.read(struct.calcsize(f"<{layout}"))
        if len(content) < struct.calcsize(f"<{layout}"):
            raise ValueError("The header is cut short. Save the dataset from UCINET again.")
        return struct.unpack(f"<{layout}", content)

    version, label_type, value_type, axes = take("6s8xHBH")  # the skipped bytes are a date
    size = {b"\5DATE:": "H", b"\5V6404": "I"}.get(version)
    if not size or label_type not in (2, 3) or value_type != SINGLE or axes not in (2, 3):
        raise ValueError("This kind of UCINET header is unknown or damaged. Export the data as DL.")
    sizes = dict(zip(("column", "row", "matrix"), take(f"{axes}{size}"), strict=False))
    shape = sizes.get("matrix", 1), sizes["row"], sizes["column"]
    check_shape(*shape)
    take(f"{take('B')[0]}s")  # the title
    labelled = [side for side, flag in zip(sizes, take(f"{axes}?"), strict=True) if flag]
    encoding = "utf-16-le" if label_type == 3 else header.encoding
    try:
        labels = {
            side: [take(f"{take('H')[0]}s")[0].decode(encoding) for _ in range(sizes[side])]
            for side in labelled
        }
    except UnicodeError:
        raise ValueError(f"Its labels are not in {encoding}. Try encoding='cp1252'.") from None
    with data.open() as stream:
        found, expected = stream.seek(0, io.SEEK_END), 4 * int(np.prod(shape))
        if found != expected:
            raise ValueError(
                f"The header promises {expected:,} bytes, but {data.name} holds {found:,}. "
                "Use the two files that UCINET saved together."
            )
        stream.seek(0)
        with np.errstate(invalid="ignore"):
            return np.frombuffer(stream.read(), "<f4").astype(float).reshape(shape), labels
