"""Labels, tables, data and models as JSON plus arrays, with their types kept.

JSON's own values stand for themselves. Anything else is an object with one key, its tag. Tags and
keywords are part of the saved format: when a class changes, keep them and adapt what they call.
"""

import datetime
import math
from collections.abc import Callable, Mapping
from dataclasses import fields
from decimal import Decimal
from typing import Any

import numpy as np
import pandas as pd

from ..css import partitions
from ..css.model import CSSModel
from ..css.priors import Beta, PointMass, Population
from ..lsm.model import LatentSpaceModel
from ..lsm.priors import InverseGamma, Normal
from ..network import Network
from ..reports import Reports
from ..states.model import StateModel

#: Dataclasses, which are stored as their constructor's keywords.
_MODELS: dict[str, Any] = {
    "CSSModel": CSSModel,
    "StateModel": StateModel,
    "LatentSpaceModel": LatentSpaceModel,
    "Beta": Beta,
    "PointMass": PointMass,
    "Population": Population,
    "Normal": Normal,
    "InverseGamma": InverseGamma,
    "named": partitions.Named,
    "crossed": partitions.Crossed,
    "listed": partitions.Listed,
    "by_attribute": partitions.by_attribute,
    "by_similarity": partitions.by_similarity,
    "where": partitions.where,
}
_SHARED = "actors directed self_ties name known"
_DATA: dict[str, tuple[type, Any, str]] = {
    "Network": (Network, lambda values, **rest: Network(values, **rest), f"values {_SHARED}"),
    "Reports": (
        Reports,
        Reports.from_indices,
        f"perceiver sender receiver tie informants truth {_SHARED}",
    ),
}
_COLLECTIONS: dict[str, Any] = {"tuple": tuple, "set": set, "frozenset": frozenset}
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

    def keywords(tag: str, names: list[str]) -> dict[str, dict[str, Any]]:
        return {tag: {name: encode(getattr(value, name), arrays) for name in names}}

    value = value.item() if isinstance(value, np.generic) else value
    match value:
        case None | str() | int():
            return value
        case float() if math.isfinite(value):
            return value
        case list():
            return [encode(item, arrays) for item in value]
        case np.ndarray() if value.dtype == object:
            return tagged("objects", value.ravel().tolist(), value.shape)
        case np.ndarray():
            arrays.append(value)
            return tagged("array", len(arrays) - 1)
        case Mapping():
            return tagged("dict", *map(list, value.items()))
        case pd.DataFrame():
            return tagged("frame", value.index, value.columns, *(c.array for _, c in value.items()))
        case pd.Series():
            return tagged("series", value.array, value.index, value.name)
        case pd.MultiIndex():
            levels = map(value.get_level_values, range(value.nlevels))
            return tagged("levels", list(value.names), *levels)
        case pd.Index():
            return tagged("index", value.array, value.name)
        case pd.Categorical():
            return tagged("categorical", value.codes, value.categories, value.ordered)
        case pd.arrays.IntervalArray():
            return tagged("intervals", value.left, value.right, value.closed)
        case _ if type(value) is pd.arrays.NumpyExtensionArray:
            return encode(value.to_numpy(), arrays)
        case pd.api.extensions.ExtensionArray():
            return tagged("column", list(value), str(value.dtype))
    for tag, model in _MODELS.items():
        if isinstance(value, model):
            return keywords(tag, [field.name for field in fields(model)])
    for tag, (kind, _, names) in _DATA.items():
        if isinstance(value, kind):
            return keywords(tag, names.split())
    for tag, collection in _COLLECTIONS.items():
        if isinstance(value, collection):
            return tagged(tag, *value)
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
    if isinstance(content, dict):
        make = _MODELS.get(tag) or _DATA[tag][1]
        return make(**{name: decode(part, array) for name, part in content.items()})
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
        case _, items if tag in _COLLECTIONS:
            return _COLLECTIONS[tag](items)
        case _, [text] if tag in _TEXTS:
            return _TEXTS[tag][1](text)
    raise ValueError(f"unknown entry {tag!r}")
