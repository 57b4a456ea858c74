"""Ids: their order, their positions, and those that look misspelt."""

import difflib
import re
import unicodedata
import warnings
from collections.abc import Iterable

import numpy as np
import pandas as pd

from .answers import numbers, off_scale
from .blocks import Block
from .cells import NA_WORDS, Column, Place, narrow, text, typed

NOT_PEOPLE = ("total", "totals", "sum", "mean", "average")
NOBODY = {"none", "nobody", "no one", "no-one", "-", "--", "–", "—", "?"}


class ReadWarning(UserWarning):
    """Something in a file was left out, counted once or kept as text."""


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


def names_in(cell: str, people: set[str]) -> list[str]:
    """The names in a cell such as "Bo; Cy". "Lee, Ann" is one, unless Lee or Ann is a person."""
    parts = [part.strip() for part in cell.split(";" if ";" in cell else ",")]
    several = cell not in people and (";" in cell or people.intersection(filter(None, parts)))
    return [part for part in parts if part] if several else [cell] * bool(cell)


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
    senders, receivers = set(columns[0].cells), set(columns[-1].cells)
    unnamed = in_order(senders - receivers)
    far = dict(zip(counts.index, off_scale(numbers(counts.index)), strict=True))
    for label, count in counts.items():
        coded = far[label] or label.casefold() in NA_WORDS | NOBODY or re.fullmatch("-9+", label)
        coded = coded or (label == "0" and label not in senders and count == counts.max())
        if label.casefold() in NOT_PEOPLE:
            fault = "does not look like a person. Delete it"
        elif coded and (label in senders) != (label in receivers):
            fault = f"does not look like a person. If it means nobody, pass missing=[{label!r}]"
        elif len(names_in(label, senders)) > 1:
            fault = "holds several names. Pass layout='ragged'"
        elif even and 8 * count <= usually:
            fault = (
                f"appears {count} time{'s' * (count > 1)}, and most ids {usually:.0f} times."
                f"{suggestion(label, counts.index)} Correct it"
            )
        elif even and label not in senders and len(unnamed) == 1 and 4 * count <= 3 * usually:
            fault = f"is only a receiver, and {unnamed[0]!r} only a sender. Use one spelling"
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
