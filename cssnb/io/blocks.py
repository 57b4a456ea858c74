"""What the readers are told, and the one form into which every layout is parsed."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
import pandas as pd

from .cells import Column, Place, text

Names = Hashable | Sequence[Hashable] | None
#: The value of an entry in a table that has no column of answers: a 1 that nobody typed.
NAMED = "+1"
#: The kinds of block that have no entry for some pairs.
LISTS = ("list", "roll")


@dataclass(frozen=True)
class Options:
    """The arguments of ``read_reports``, or of ``read_network`` if ``network``."""

    network: bool
    actors: Any
    informants: Any
    asked: str | None
    sender: Names
    receiver: Names
    tie: Hashable | None
    threshold: float | None
    missing: Any
    codes: Mapping[Any, float | None] | None
    where: Mapping[Hashable, Any] | None
    sheet: Names
    layout: str | None
    directed: bool | None
    self_ties: bool | None
    encoding: str
    perceiver: Hashable | None = None
    perceiver_axis: int | None = None

    @property
    def incoming(self) -> bool:
        """Whether ``sender`` lists columns in which respondents name those who come to them."""
        return pd.api.types.is_list_like(self.sender)


@dataclass
class Block:
    """The entries of one table or matrix, as they are written.

    ``kind`` tells what an absent entry may mean. A "list" has a row per entry, and in a "roll"
    each respondent names their own partners. A "grid" is a matrix that may have blanks. An "array"
    has none, and a "numbered" array has no labels either.
    """

    kind: Literal["list", "roll", "grid", "array", "numbered"]
    name: str
    place: Place
    sender: Column
    receiver: Column
    value: Column
    perceiver: Column | None = None
    #: Labels that may say whose reports these are, the most telling first.
    titles: tuple[str, ...] = ()
    #: The actors, where the source has its own list of them.
    actors: pd.DataFrame | None = None
    directed: bool | None = None


def constant(cell: str, count: int) -> Column:
    return Column(np.zeros(count, np.int8), np.array([cell], object))


def listed(values: Any) -> list[str]:
    """An argument that is nothing, one value or several, as a list of text."""
    several = pd.api.types.is_list_like(values)
    return [] if values is None else [text(value) for value in (values if several else [values])]
