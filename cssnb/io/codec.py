"""Labels, tables, networks and reports as JSON plus arrays, with their types kept.

JSON's own values stand for themselves. Anything else is an object with one key, its tag.
"""

import datetime
import math
from collections.abc import Callable, Mapping
from decimal import Decimal
from typing import Any

import numpy as np
import pandas as pd

from ..network import Network
from ..reports import Reports

_CONTAINERS = {
    "network": (Network, Network, "directed actors self_ties name known", "values"),
    "reports": (
        Reports,
        Reports.from_indices,
        "actors informants directed self_ties name truth known",
        "perceiver sender receiver tie",
    ),
}
_COLLECTIONS = {"tuple": tuple, "set": set, "frozenset": frozenset}
#: Types that are stored as their text, the most specific first.
_TEXTS: dict[str, tuple[type, Callable[[str], Any]]] = {
    "float": (float, float),
    "decimal": (Decimal, Decimal),
    "na": (type(pd.NA), lambda _: pd.NA),
    "nat": (type(pd.NaT), lambda _: pd.NaT),
    "timestamp": (pd.Timestamp, pd.Timestamp),
    "timedelta": (datetime.timedelta, pd.Timedelta),
    "period": (pd.Period, pd.Period),
    "datetime": (datetime.datetime, datetime.datetime.fromisoformat),
    "date": (datetime.date, datetime.date.fromisoformat),
    "time": (datetime.time, datetime.time.fromisoformat),
}


def encode(value: Any, arrays: list[np.ndarray]) -> Any:
    """The JSON form of ``value``. Its arrays are appended to ``arrays`` and stand as numbers."""

    def tagged(tag: str, *parts: Any) -> dict[str, list[Any]]:
        return {tag: [encode(part, arrays) for part in parts]}

    value = value.item() if isinstance(value, np.generic) else value
    if (
        value is None
        or isinstance(value, str | int)
        or isinstance(value, float)
        and math.isfinite(value)
    ):
        return value
    if isinstance(value, list):
        return [encode(item, arrays) for item in value]
    if isinstance(value, np.ndarray):
        if value.dtype == object:
            return tagged("objects", value.ravel().tolist(), value.shape)
        arrays.append(value)
        return tagged("array", len(arrays) - 1)
    if isinstance(value, Mapping):
        return tagged("dict", *map(list, value.items()))
    if isinstance(value, pd.DataFrame):
        return tagged("frame", value.index, value.columns, *(c.array for _, c in value.items()))
    if isinstance(value, pd.Series):
        return tagged("series", value.array, value.index, value.name)
    if isinstance(value, pd.MultiIndex):
        return tagged(
            "levels", list(value.names), *map(value.get_level_values, range(value.nlevels))
        )
    if isinstance(value, pd.Index):
        return tagged("index", value.array, value.name)
    if isinstance(value, pd.Categorical):
        return tagged("categorical", value.codes, value.categories, value.ordered)
    if isinstance(value, pd.api.extensions.ExtensionArray):
        if isinstance(value, pd.arrays.IntervalArray):
            return tagged("intervals", value.left, value.right, value.closed)
        if type(value) is pd.arrays.NumpyExtensionArray:
            return encode(value.to_numpy(), arrays)
        return tagged("column", list(value), str(value.dtype))
    for tag, (kind, _, keywords, positions) in _CONTAINERS.items():
        if isinstance(value, kind):
            named = {name: getattr(value, name) for name in keywords.split()}
            return tagged(tag, named, *(getattr(value, name) for name in positions.split()))
    for tag, collection in _COLLECTIONS.items():
        if isinstance(value, collection):
            return tagged(tag, *value)  # type: ignore[misc]
    for tag, (scalar, _) in _TEXTS.items():
        if isinstance(value, scalar):
            return tagged(tag, str(value))
    raise TypeError(
        f"Cannot save {value!r:.60}, a {type(value).__name__}. Labels, attributes and `known` may "
        "hold numbers, text, dates, tuples, arrays and tables; turn this into one of them."
    )


def decode(form: Any, array: Callable[[int], np.ndarray]) -> Any:
    """The value that :func:`encode` described. ``array`` fetches an array by its number."""
    if isinstance(form, list):
        return [decode(item, array) for item in form]
    if not isinstance(form, dict):
        return form
    ((tag, content),) = form.items()
    match tag, decode(content, array):
        case "array", [number]:
            return array(number)
        case "objects", [items, shape]:
            return np.fromiter(items, object, len(items)).reshape(shape)
        case "dict", items:
            return dict(items)
        case "frame", [index, names, *columns]:
            series = {c: pd.Series(column, dtype=column.dtype) for c, column in enumerate(columns)}
            return pd.DataFrame(series, range(len(index))).set_axis(index).set_axis(names, axis=1)
        case "series", [values, index, name]:
            return pd.Series(values, index, values.dtype, name)
        case "levels", [names, *levels]:
            return pd.MultiIndex.from_arrays(levels, names=names)
        case "index", [values, name]:
            return pd.Index(values, values.dtype, name=name, tupleize_cols=False)
        case "categorical", [codes, categories, ordered]:
            return pd.Categorical.from_codes(codes, categories, ordered)
        case "intervals", [left, right, closed]:
            return pd.arrays.IntervalArray.from_arrays(left, right, closed)
        case "column", [items, dtype]:
            return pd.array(items, dtype)
        case _, [named, *positions] if tag in _CONTAINERS:
            return _CONTAINERS[tag][1](*positions, **named)  # type: ignore[operator]
        case _, items if tag in _COLLECTIONS:
            return _COLLECTIONS[tag](items)
        case _, [text] if tag in _TEXTS:
            return _TEXTS[tag][1](text)
    raise ValueError(f"unknown entry {tag!r}")
