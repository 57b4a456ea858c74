"""UCINET's files."""

import re
from pathlib import Path

import numpy as np
import pandas as pd


def read_ucinet(path: str | Path) -> dict[str, pd.DataFrame]:
    """Each matrix of a DL file by its label, with the values as in the file."""
    head, body = re.split(r"(?i)\bdata:", Path(path).read_text("utf-8-sig"), maxsplit=1)
    size = {k.upper(): int(v) for k, v in re.findall(r"(?i)\b(n[rcm]?)\s*=\s*(\d+)", head)}
    parts = re.split(r"(?i)\b(row|column|level) labels:", head)
    labels = {
        k.lower(): [word.strip('"') for word in v.split()]
        for k, v in zip(parts[1::2], parts[2::2], strict=True)
    }
    shape = size.get("NM", 1), size.get("NR") or size["N"], size.get("NC") or size["N"]
    cube = np.array(body.split(), float).reshape(shape)
    rows = labels.get("row", range(1, shape[1] + 1))
    columns = labels.get("column", range(1, shape[2] + 1))
    names = labels.get("level", [str(k + 1) for k in range(shape[0])])
    return {name: pd.DataFrame(m, rows, columns) for name, m in zip(names, cube, strict=True)}
