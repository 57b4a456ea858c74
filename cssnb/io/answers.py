"""What a cell means: a number, yes or no, or a code for a missing answer."""

import re
from collections.abc import Sequence

import numpy as np

from .blocks import Options, listed
from .cells import NA_WORDS, Column, Place, text

WORDS = {"yes": 1, "y": 1, "true": 1, "t": 1, "no": 0, "n": 0, "false": 0, "f": 0}
_NUMBER = re.compile(r"[+-]?(\d+([.,]\d*)?|[.,]\d+)([eE][+-]?\d+)?")
_THOUSANDS = re.compile(r"[+-]?[1-9]\d{0,2}[.,]\d{3}")
_CODE = re.compile(r"9+|9+[678]|8+|77+")


def decimal_commas(cells: Sequence[str]) -> bool:
    """Whether some cell can only be a number with a decimal comma, such as 2,5."""
    return any("," in c and _NUMBER.fullmatch(c) and not _THOUSANDS.fullmatch(c) for c in cells)


def numbers(cells: Sequence[str], commas: bool = False) -> np.ndarray:
    """Each cell's number, with a decimal point or comma; NaN if it has none, or two readings.

    1,234 is a decimal only among decimal commas, here or elsewhere in the table (``commas``).
    Then 1.234 is in doubt.
    """
    cells = [cell.replace("−", "-") for cell in cells]
    valid = [cell if _NUMBER.fullmatch(cell) else "nan" for cell in cells]
    doubt = "." if commas or decimal_commas(cells) else ","
    values = np.array(
        [np.nan if doubt in c and _THOUSANDS.fullmatch(c) else c.replace(",", ".") for c in valid],
        float,
    )
    return np.where(np.isinf(values), np.nan, values)


def off_scale(values: np.ndarray) -> np.ndarray:
    """A mask of the values that look like codes for "no answer", such as 9 on a scale of 1 to 5."""
    size = np.abs(values)
    codes = [v for v in np.unique(size[size % 1 == 0]) if _CODE.fullmatch(f"{v:.0f}")]
    code = np.isin(size, [v for v in codes if v != 8 or 9 in codes]) | (values == -1)
    rest = values[~code & ~np.isnan(values)]
    if not len(rest):
        return np.zeros(len(values), bool)
    top, fractions = max(np.abs(rest).max(), 1), (rest % 0.5).any()
    far = (size > 1.25 * top) & ((size > 9) | (values < 0) | ~fractions)
    return code & (far | ((values < 0) & (rest.min() >= 0) & (top > 1)))


def meanings(column: Column, options: Options) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """For each distinct cell: its number, whether the caller explained it, whether it is bad."""
    cells = column.cells
    if cells.dtype == float:
        folded, values, bad = [], cells.copy(), np.isinf(cells)
    else:
        folded = [cell.casefold() for cell in cells]
        values = numbers([str(WORDS.get(cell, cell)) for cell in folded])
        bad = ~np.isfinite(values) & np.array([cell not in NA_WORDS for cell in folded], bool)
    values[bad] = np.nan
    written, explained = values.copy(), np.zeros(len(cells), bool)
    codes = {**dict.fromkeys(listed(options.missing)), **(options.codes or {})}
    for code, meaning in codes.items():
        match = written == numbers([text(code)])[0]
        if folded:
            match |= np.array(folded, object) == text(code).casefold()
        values[match] = np.nan if meaning is None else meaning
        explained |= match
    return values, explained, bad & ~explained


def decode(column: Column, place: Place, options: Options) -> np.ndarray:
    """Each distinct cell's number before any threshold, or NaN. Refuses what is in doubt."""
    values, explained, bad = meanings(column, options)

    def refuse(mask: np.ndarray, fault: str) -> None:
        if mask.any():
            entry = int(np.argmax(mask[column.codes]))
            cell = text(column.at(entry))
            shown = cell if re.fullmatch(r"-?(0|[1-9]\d*)(\.\d+)?", cell) else repr(cell[:60])
            raise ValueError(f"{place(entry)}: {fault.format(shown)}")

    doubtful = [bool(b and _THOUSANDS.fullmatch(text(c))) for b, c in zip(bad, column.cells)]  # noqa: B905
    refuse(np.array(doubtful, bool), "{0} may be a decimal or thousands. Use decimal points only.")
    absent = "If it means no answer, pass missing=[{0}]"
    refuse(
        bad, f"{{0}} is not a number, yes/no or true/false. {absent}; else codes={{{{{{0}}: 1}}}}."
    )
    if not options.network and options.threshold is None:
        refuse(
            (values != 0) & (values != 1) & ~np.isnan(values),
            f"{{0}} is neither 0 nor 1. {absent}. If the answers are ratings, pass threshold=, the "
            "lowest that counts as a tie. For other codes pass, say, codes={{1: 1, 2: 0}}.",
        )
    refuse(
        off_scale(values) & ~explained,
        f"{{0}} lies far from the other values, like a code. {absent}; if it is a real value, "
        "pass codes={{{0}: {0}}}.",
    )
    return values
