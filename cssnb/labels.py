"""Labels and attributes of actors and informants."""

from collections.abc import Hashable, Iterable
from typing import TypeAlias

import pandas as pd

from .limits import check_size

People: TypeAlias = pd.DataFrame | Iterable[Hashable] | None


def people_table(people: People, count: int | None, what: str) -> pd.DataFrame:
    """A table of attributes indexed by unique labels, from a table, labels, or 0 to count − 1."""
    if isinstance(people, pd.DataFrame):
        table = people.copy()
    else:
        labels = range(count or 0) if people is None else list(people)
        table = pd.DataFrame(index=pd.Index(labels, tupleize_cols=False))
    check_size(what, len(table))
    if count is not None and len(table) != count:
        raise ValueError(f"The array has {count} {what}, but `{what}` lists {len(table)}.")
    if table.index.has_duplicates:
        twice = table.index[table.index.duplicated()].tolist()[0]
        raise ValueError(f"`{what}` lists {twice!r} twice; labels must be unique.")
    return table.rename_axis("id")


def attribute(table: pd.DataFrame, name: str) -> pd.Series:
    """One attribute column, or an error that lists those there are."""
    if name not in table.columns:
        raise ValueError(f"Unknown attribute {name!r}. The attributes are {list(table.columns)}.")
    return table[name]


def position(table: pd.DataFrame, label: Hashable, what: str) -> int:
    """The row of ``label`` in a table of people."""
    if label not in table.index:
        raise ValueError(f"Unknown {what} {label!r}. The labels start {table.index[:5].tolist()}.")
    return int(table.index.get_loc(label))
