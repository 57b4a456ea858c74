"""Pieces of Vega-Lite that the charts share.

Field names are always ours. Users' text appears only as values, domains and titles, so that dots,
brackets and quotes in it mean nothing to Vega.
"""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from . import theme
from .figure import Figure, Rows, Spec, as_text, rows

Domain = Sequence[float] | None
Colors = Mapping[Any, str] | None
Columns = dict[str, np.ndarray]
Marks = float | Mapping[str, float] | None

FAR_CORNER = {"x2": {"field": "x2"}, "y2": {"field": "y2"}}
DASHED = ("prior", "pinned")
MAX_CAPTIONS = 200
CROSS = "M-1,-1L1,1M-1,1L1,-1"
GUIDE = {"color": theme.GREY, "strokeWidth": 1.6, "strokeDash": [5, 3]}
NUMBER = ",.4~r"
_UNQUOTED = str.maketrans({'"': "″", "\\": "⧵", "\n": " ", "\r": " "})


def text(values: Iterable[Any]) -> np.ndarray:
    """Labels as an array of strings."""
    return np.array([as_text(value) for value in values], object)


def distinct(labels: Iterable[str]) -> list[str]:
    """Each label once, in order of appearance."""
    return list(dict.fromkeys(labels))


def numbers(values: Any, what: str) -> np.ndarray:
    """Values as an array of floats, or an error that names them."""
    try:
        if isinstance(values, pd.Series | pd.DataFrame):
            return values.to_numpy(float, na_value=np.nan)
        return np.asarray(values, float)
    except (TypeError, ValueError) as error:
        raise ValueError(f"{what} must be numbers: {error}") from None


def column(table: pd.DataFrame, name: Any) -> pd.Series:
    """A column or index level of a table, or an error that lists the columns."""
    if name in table.columns:
        return table[name]
    if name in table.index.names:
        return pd.Series(table.index.get_level_values(name), table.index)
    raise ValueError(f"Unknown column {name!r}. The columns are {list(table.columns)}.")


def layer(data: str | None, mark: Spec, **encoding: Any) -> Spec:
    """Marks of one kind, from a named dataset or, with None, that of the enclosing view."""
    return {**({"data": {"name": data}} if data else {}), "mark": mark, "encoding": encoding}


def layered(layers: list[Spec], width: float, height: float, head: Spec, **data: Rows) -> Figure:
    """A figure of one view."""
    return Figure({"layer": layers, "width": width, "height": height, **head}, data)


def field(name: str, kind: str = "quantitative") -> Spec:
    """A channel that follows the scale and axis that another layer defines."""
    return {"field": name, "type": kind}


def axis(
    name: str, title: Any, domain: Domain = None, log: bool = False, zero: bool = False, **look: Any
) -> Spec:
    """A numeric position channel. ``look`` holds properties of the axis."""
    scale: Spec = {"type": "log"} if log else {"zero": zero}
    if domain is not None:
        scale |= {"domain": [float(end) for end in domain], "nice": False}
    look = {"title": None if title is None else as_text(title), "tickCount": 5, **look}
    if log:
        decade = "abs(log(datum.value) / LN10 - round(log(datum.value) / LN10)) < 1e-9"
        look = {"format": ",~g", "labelOverlap": True, "labelSeparation": 8, **look}
        look["gridOpacity"] = {"condition": {"test": decade, "value": 1}, "value": 0}
    return {**field(name), "scale": scale, "axis": look}


def categories(name: str, labels: Iterable[str], /, title: Any = None, **look: Any) -> Spec:
    """A position channel of labels, in the order given."""
    look = {
        "title": None if title is None else as_text(title),
        "ticks": False,
        "domain": False,
        **look,
    }
    return {**field(name, "nominal"), "scale": {"domain": distinct(labels)}, "axis": look}


def slant(labels: Sequence[str] | np.ndarray, step: float) -> int:
    """The angle at which labels ``step`` pixels apart fit along a horizontal axis."""
    longest = max(map(len, labels), default=0)
    return 0 if longest <= 3 or longest * 7 <= step else -45 if step >= 18 else -90


def series(
    names: Iterable[str], colors: Colors = None, title: Any = None, width: float = 560, **look: Any
) -> Spec:
    """The colour channel of the field ``series``, with a legend if there are several."""
    domain = distinct(names)
    chosen = {name: theme.NAMED[name] for name in domain if name in theme.NAMED}
    chosen |= {as_text(name): color for name, color in (colors or {}).items()}
    free = [color for color in theme.COLORS if color not in chosen.values()]
    scale: Spec = {"domain": domain, "scheme": "viridis"}
    if sum(name not in chosen for name in domain) <= len(free):
        scale = {"domain": domain, "range": [chosen.get(name) or free.pop(0) for name in domain]}
    room = width - 7 * len(str(title or ""))
    legend: Spec = {"title": None if title is None else as_text(title), **look}
    if sum(6.5 * len(name) + 36 for name in domain) > room:
        legend["columns"] = max(1, int(room // (6.5 * max(map(len, domain), default=0) + 36)))
    shown = legend if len(domain) > 1 else None
    return {**field("series", "nominal"), "scale": scale, "legend": shown}


def dashes(color: Spec, dashed: Iterable[str] = DASHED) -> Spec:
    """The dash channel that goes with a colour channel from :func:`series`."""
    domain, broken = color["scale"]["domain"], set(dashed)
    pattern = [theme.DASH if name in broken else theme.SOLID for name in domain]
    return {**color, "scale": {"domain": domain, "range": pattern}}


def tips(**titles: Any) -> list[Spec]:
    """A tooltip of fields and their titles. A pair of title and format marks a number."""
    lines = []
    for name, title in titles.items():
        title, fmt = title if isinstance(title, tuple) else (title, None)
        kind = {"type": "quantitative", "format": fmt} if fmt else {"type": "nominal"}
        # Vega-Lite pastes this title into an expression without escaping it.
        lines.append({"field": name, "title": str(title).translate(_UNQUOTED), **kind})
    return lines


def within(values: np.ndarray, domain: Domain) -> np.ndarray:
    """Which values are finite and, if there is a ``domain``, inside it."""
    low, high = (-np.inf, np.inf) if domain is None else sorted(domain)
    return np.isfinite(values) & (low <= values) & (values <= high)


def marked(figure: Figure, x: Marks = None, y: Marks = None) -> Figure:
    """A layered figure with reference lines at a number, or at ``{label: number}``."""
    places = {
        "x": {"y": -3, "baseline": "bottom", "dy": {"expr": "-15 * datum.tier"}},
        "y": {"x": "width", "align": "left", "dx": 5},
    }
    for along, marks in (("x", x), ("y", y)):
        if marks is None:
            continue
        named = dict(marks) if isinstance(marks, Mapping | pd.Series) else {"": marks}
        values = numbers(list(named.values()), "Marked values")
        tier = np.argsort(np.argsort(values)) % 2
        data, at = f"marks_{along}", {along: field("at")}
        line = {**GUIDE, "type": "rule", "color": theme.INK}
        figure.view["layer"] += [
            layer(data, line, **at, tooltip=tips(at=("value", NUMBER))),
            layer(data, {"type": "text", **places[along]}, **at, text=field("label", "nominal")),
        ]
        keep = within(values, figure.view["layer"][0]["encoding"][along]["scale"].get("domain"))
        figure.datasets[data] = rows(at=values[keep], label=text(named)[keep], tier=tier[keep])
    return figure


def ranges(
    data: str | None, value: Spec, along: str, step: float, place: Spec, clip: bool = False
) -> list[Spec]:
    """Layers of a dot at ``mean`` on a bar from ``lower`` to ``upper``, ``step`` pixels apart."""
    ends = {name: (name, NUMBER) for name in ("mean", "lower", "upper")}
    place = {**place, "tooltip": tips(label="of", series="series", **ends)}
    thick = float(np.clip(step / 5, 1, 3))
    bar = {
        "type": "rule",
        "strokeWidth": thick,
        "strokeCap": "round",
        "opacity": 0.65,
        "clip": True,
    }
    span = {along: {**value, "field": "lower"}, f"{along}2": {"field": "upper"}}
    dot = {"type": "circle", "size": 9 * thick**2, "opacity": 1, "clip": clip}
    return [layer(data, bar, **span, **place), layer(data, dot, **{along: value}, **place)]


def captions(
    pixels: np.ndarray, labels: np.ndarray, within: Sequence[float] | None = None, **place: Spec
) -> tuple[Spec, Columns]:
    """The layer that names the ``points``, and the columns that it needs.

    ``pixels`` is (2, n), with y upwards. Each name takes the first corner of its point where it
    covers no other name or point. It is left to the tooltip if there is none. ``within`` is the
    plot's size: names then stay inside it and, if it is crowded, leave out points that touch.
    """
    n = len(labels)
    taken = np.column_stack([np.tile(pixels, 2).T, np.full((2 * n, 2), 3.0)])  # centre, half size
    shift, shown = np.zeros((n, 2)), np.full(n, "", object)
    alone = 11 if within and n * 4000 > np.prod(within) else 0
    for i, label in enumerate(labels[:MAX_CAPTIONS]):
        if np.count_nonzero(np.hypot(*(pixels - pixels[:, [i]])) < alone) > 1:
            continue
        half = np.array([min(3.4 * len(label), 60), 5])
        corners = np.array([[1, 1], [-1, 1], [1, -1], [-1, -1]]) * (half + 4)
        if within:
            across = pixels[0, i] + corners[:, 0]
            corners = corners[(half[0] <= across) & (across <= within[0] - half[0])]
        apart = np.abs((pixels[:, i] + corners)[:, None] - taken[:, :2]) >= taken[:, 2:] + half
        for corner in corners[apart.any(2).all(1)][:1]:
            shift[i], shown[i] = corner, label
            taken[n + i] = *(pixels[:, i] + corner), *half
    mark = {"type": "text", "fontSize": 12, "limit": 120}
    mark |= {"dx": {"expr": "datum.dx"}, "dy": {"expr": "-datum.dy"}}
    names = layer("points", mark, **place, text=field("caption", "nominal"))
    return names, {"dx": shift[:, 0], "dy": shift[:, 1], "caption": shown}


def truths(size: float = 70, legend: bool = True, **place: Any) -> Spec:
    """The layer of the dataset ``truth``: black crosses, with a legend of their own."""
    cross = {"type": "point", "color": theme.TRUTH, "size": size, "strokeWidth": 1.5, "opacity": 1}
    key = {"title": None, "symbolSize": 70} if legend else None
    shape = {
        **field("known", "nominal"),
        "scale": {"domain": ["true value"], "range": [CROSS]},
        "legend": key,
    }
    named = {"transform": [{"calculate": "'true value'", "as": "known"}]}
    return layer("truth", cross, **place, shape=shape) | named


def facets(inner: Spec, data: Rows, columns: int, head: Spec) -> Figure:
    """Small multiples of one view: rows name their ``panel`` and give its ``place`` in order."""
    header = {"title": None, "labelPadding": 3, "labelLimit": inner["width"]}
    by = {**field("panel", "nominal"), "sort": {"field": "place", "op": "min"}, "header": header}
    grid = {"facet": by, "spec": inner, "columns": columns, "spacing": 14}
    return Figure({"data": {"name": "panels"}, **grid, **head}, {"panels": data})
