"""Lines, bars, points and intervals from any table."""

from collections.abc import Hashable, Iterable, Mapping
from typing import Any

import numpy as np
import pandas as pd

from ..limits import check_size
from . import parts
from .figure import Figure, Rows, Spec, as_text, chart, heading, rows
from .parts import NUMBER, Colors, Domain, Marks, axis, column, field, layer, layered, text, tips

MAX_SERIES = 60
MAX_BARS = 500


def outline(y: np.ndarray, most: int) -> np.ndarray:
    """Positions of about ``most`` points that keep a long series' ends, peaks and troughs."""
    if len(y) <= most:
        return np.arange(len(y))
    run = -(-2 * len(y) // most)
    blocks = np.pad(np.nan_to_num(y), (0, -len(y) % run), "edge").reshape(-1, run)
    picks = np.array([blocks.argmin(1), blocks.argmax(1)]) + run * np.arange(len(blocks))
    return np.unique(np.append(picks, [0, len(y) - 1]).clip(max=len(y) - 1))


def _wide(data: Any) -> pd.DataFrame:
    """One column per series, from a table, a Series, an array or a mapping of these."""
    if isinstance(data, Mapping):
        if all(pd.api.types.is_scalar(value) for value in data.values()):
            data = pd.Series(data)
        else:
            data = pd.DataFrame({name: pd.Series(value) for name, value in data.items()})
    if not isinstance(data, pd.DataFrame):
        named = getattr(data, "name", None) is not None
        data = pd.DataFrame(data, columns=None if named or np.ndim(data) > 1 else ["value"])
    if not len(data.columns):
        raise ValueError("There is nothing to draw.")
    return data


@chart
def lines(
    data: Any,
    x: Hashable = None,
    y: Hashable | list[Hashable] = None,
    color: Hashable = None,
    *,
    band: tuple[Hashable, Hashable] | None = None,
    points: bool | None = None,
    dashed: Iterable[str] = parts.DASHED,
    colors: Colors = None,
    log_x: bool = False,
    log_y: bool = False,
    mark_x: Marks = None,
    mark_y: Marks = None,
    x_domain: Domain = None,
    y_domain: Domain = None,
    x_title: str | None = None,
    y_title: str | None = None,
    title: str | None = None,
    width: float = 560,
    height: float = 280,
) -> Figure:
    """Curves: each column of a wide table against its index, or ``y`` against ``x`` by ``color``.

    ``band`` names the columns of a shaded range. ``mark_x`` and ``mark_y`` draw reference lines at
    a number or at ``{label: number}``. A log axis leaves out values that are not positive.
    """
    table = _wide(data)
    across = table.index.to_series() if x is None else column(table, x)
    if y is None:
        y = [name for name in table.columns if name not in (x, color, *(band or ()))]
    ys = y if isinstance(y, list) else [y]
    groups = np.full(len(table), "", object) if color is None else text(column(table, color))
    levels = parts.distinct(groups) or [""]
    check_size("curves for one chart", len(levels) * len(ys), MAX_SERIES)
    numeric = across.dtype.kind in "iuf" or across.empty
    at = parts.numbers(across, "`x`") if numeric else text(across)
    ends = [parts.numbers(column(table, end), "`band`") for end in band or ()]
    names, curves = [], []
    for name, label in zip(ys, text(ys), strict=True):
        values = parts.numbers(column(table, name), f"The column {name!r}")
        usable = ~np.isnan(values) & (values > 0 if log_y else True) & (at > 0 if log_x else True)
        for level in levels:
            names.append(label if color is None else level if len(ys) == 1 else f"{level}, {label}")
            keep = np.flatnonzero(usable & (groups == level))
            if numeric:
                keep = keep[np.argsort(at[keep], kind="stable")]
            keep = keep[outline(values[keep], 1200)]
            shade = {key: end[keep] for key, end in zip(("y1", "y2"), ends, strict=False)}
            curves += rows(x=at[keep], y=values[keep], series=names[-1], **shade)

    x_title = x_title or across.name
    y_title = y_title or (text(ys)[0] if len(ys) == 1 else None)
    horizontal = axis("x", x_title, x_domain, log_x, grid=False)
    if numeric:
        horizontal["scale"]["nice"] = False
        horizontal["axis"] |= {"tickMinStep": 1} if across.dtype.kind in "iu" else {}
    else:
        angle = parts.slant(at, width / len(set(at)))
        horizontal = parts.categories("x", at, x_title, labelAngle=angle, labelOverlap=True)
    paint = parts.series(names, colors, color or table.columns.name, width, symbolType="stroke")
    tip = tips(series="curve", x=(x_title or "x", NUMBER) if numeric else x_title or "x")
    place = {"x": horizontal, "y": axis("y", y_title, y_domain, log_y)}
    common = {"clip": x_domain is not None or y_domain is not None}
    line = {
        "type": "line",
        "strokeWidth": 2.5 if len(table) <= 400 * len(levels) else 1.4,
        **common,
    }
    dotted = len(table) <= 15 * len(levels) if points is None else points
    dot = {"type": "circle", "size": 55, "opacity": int(dotted), **common}
    layers = [
        layer("curves", line, **place, color=paint, strokeDash=parts.dashes(paint, dashed)),
        layer("curves", dot, **place, color=paint, tooltip=tip + tips(y=(y_title or "y", NUMBER))),
    ]
    if band:
        span = {"x": horizontal, "y": {**place["y"], "field": "y1"}, "y2": {"field": "y2"}}
        layers.insert(
            0, layer("curves", {"type": "area", "opacity": 0.18, **common}, **span, color=paint)
        )
    head = heading(title, "Line chart")
    return parts.marked(layered(layers, width, height, head, curves=curves), mark_x, mark_y)


@chart
def bars(
    data: Any,
    *,
    horizontal: bool | None = None,
    fmt: str | None = ",.3~r",
    mark: Marks = None,
    domain: Domain = None,
    colors: Colors = None,
    x_title: str | None = None,
    y_title: str | None = None,
    title: str | None = None,
    width: float | None = None,
    height: float | None = None,
) -> Figure:
    """A bar for each value of a Series or mapping, or a group for each row of a wide table.

    ``x_title`` names the labels and ``y_title`` the values, whichever way the bars lie. Values are
    printed in the d3 format ``fmt`` where there is room, and ``mark`` draws reference lines.
    """
    table = _wide(data)
    check_size("bars for one chart", table.size, MAX_BARS)
    if table.index.has_duplicates:
        raise ValueError("Each bar needs a label of its own, but the index repeats one.")
    values = parts.numbers(table, "The bars' heights")
    labels, names = text(table.index), text(table.columns)
    if horizontal is None:
        horizontal = max(map(len, labels), default=0) > 4 and table.size <= 30
    if horizontal:
        width, height = width or 460, height or min(table.size * 26 + len(labels) * 6, 480)
    else:
        width, height = width or float(np.clip(table.size * 64, 240, 680)), height or 260
    step = (height if horizontal else width) / max(len(labels), 1)
    along, up = "yx" if horizontal else "xy"
    x_title = x_title or table.index.name
    y_title = y_title or (names[0] if len(names) == 1 else None)
    look = {"labelOverlap": step < 18, "labelAngle": 0 if horizontal else parts.slant(labels, step)}
    place = {
        along: parts.categories("label", labels, x_title, **look),
        up: axis("value", y_title, domain, zero=True) | {"stack": None},
    }
    place[along]["scale"]["paddingInner"] = 0.2
    if len(names) > 1:
        place[f"{along}Offset"] = {**field("series", "nominal"), "scale": {"domain": list(names)}}
    paint = parts.series(names, colors, table.columns.name, width)
    tip = tips(label=x_title or "label", series="series", value=(y_title or "value", NUMBER))
    layers = [layer("bars", {"type": "bar", "clip": True}, **place, color=paint, tooltip=tip)]
    if fmt and step / len(names) >= (14 if horizontal else 38):
        side = {"align": "left", "dx": 4} if horizontal else {"baseline": "bottom", "dy": -3}
        figures = {
            **place,
            up: {**place[up], "field": "end"},
            "text": {**field("value"), "format": fmt},
        }
        layers.append(layer("bars", {"type": "text", **side}, **figures))
    end = values.clip(0, None if domain is None else domain[1])
    cells = rows(label=labels[:, None], series=names, value=values, end=end)
    figure = layered(layers, width, height, heading(title, "Bar chart"), bars=cells)
    return parts.marked(figure, **{up: mark})


def _pixels(values: np.ndarray, domain: Domain) -> np.ndarray:
    """Roughly how far along its axis each value lies, from 0 to 1."""
    return values / (np.ptp(np.append(values, domain or [])) or 1) if len(values) else values


@chart
def scatter(
    table: Any,
    x: Hashable,
    y: Hashable,
    color: Hashable = None,
    *,
    labels: bool | Hashable = None,
    diagonal: bool = False,
    colors: Colors = None,
    mark_x: Marks = None,
    mark_y: Marks = None,
    x_domain: Domain = None,
    y_domain: Domain = None,
    x_title: str | None = None,
    y_title: str | None = None,
    title: str | None = None,
    width: float = 380,
    height: float = 340,
) -> Figure:
    """The column ``y`` against ``x``, with points named by the column ``labels`` or the index.

    The index is printed if ``labels`` is true or, by default, up to 30 points whose index is no
    mere row count. ``diagonal`` draws the line of equality and gives both axes the same range.
    """
    table = _wide(table)
    xy = np.array([parts.numbers(column(table, c), f"The column {c!r}") for c in (x, y)])
    if labels is None:
        labels = len(table) <= 30 and not table.index.equals(pd.RangeIndex(len(table)))
    names = text(table.index if isinstance(labels, bool) else column(table, labels))
    groups = np.full(len(table), "", object) if color is None else text(column(table, color))
    check_size("colours for one chart", len(set(groups)), MAX_SERIES)
    keep = parts.within(xy[0], x_domain) & parts.within(xy[1], y_domain)
    points = {"x": xy[0, keep], "y": xy[1, keep], "label": names[keep], "series": groups[keep]}
    data = {}
    x_title, y_title = x_title or str(x), y_title or str(y)
    if diagonal:
        x_domain, y_domain = x_domain or y_domain, y_domain or x_domain
    place = {"x": axis("x", x_title, x_domain), "y": axis("y", y_title, y_domain)}
    tip = tips(label="point", x=(x_title, NUMBER), y=(y_title, NUMBER))
    crowd = max(len(table), 30) / 30
    dot = {"type": "circle", "size": max(14, 95 / crowd**0.4), "opacity": 0.85 / crowd**0.2}
    order = (
        groups
        if color is None
        else groups[pd.factorize(column(table, color), sort=True)[0].argsort()]
    )
    paint = parts.series(order, colors, color, width)
    layers = [layer("points", dot, **place, color=paint, tooltip=tip)]
    span = x_domain or (np.quantile(xy[:, keep], [0, 1]).tolist() if keep.any() else [])
    span = span if diagonal else []
    if labels is not False:
        pixels = [
            _pixels(points["x"], x_domain or span) * width,
            _pixels(points["y"], y_domain or span) * height,
        ]
        named, captions = parts.captions(np.array(pixels), points["label"], None, **place)
        layers.append(named)
        points |= captions
    data["points"] = rows(**points)
    if diagonal:
        data["diagonal"] = rows(x=span, y=span)
        layers.insert(0, layer("diagonal", {**parts.GUIDE, "type": "line", "clip": True}, **place))
    figure = layered(layers, width, height, heading(title, "Scatter plot"), **data)
    return parts.marked(figure, mark_x, mark_y)


@chart
def intervals(
    table: pd.DataFrame | Mapping[str, pd.DataFrame],
    *,
    truth: Mapping[Any, float] | pd.Series | None = None,
    columns: tuple[str, str, str] = ("mean", "lower", "upper"),
    mark: Marks = None,
    domain: Domain = None,
    colors: Colors = None,
    x_title: str | None = "Estimate and interval",
    title: str | None = None,
    width: float = 460,
    height: float | None = None,
) -> Figure:
    """A point and an interval for each row of a summary, or of several summaries by name.

    ``columns`` names the centre and the two ends. ``truth`` gives true values by row label.
    """
    tables = table if isinstance(table, Mapping) else {"estimate": table}
    data: Rows = []
    for name, part in zip(text(tables), tables.values(), strict=True):
        mean, lower, upper = (parts.numbers(column(part, c), f"The column {c!r}") for c in columns)
        data += rows(label=text(part.index), series=name, mean=mean, lower=lower, upper=upper)
    check_size("intervals for one chart", len(data), MAX_BARS)
    labels = parts.distinct(row["label"] for row in data)
    height = height or min(len(labels) * (16 + 14 * len(tables)), 480)
    step = height / max(len(labels), 1)
    down = parts.categories("label", labels, labelOverlap=step < 13)
    paint = parts.series(text(tables), colors, width=width)
    place: Spec = {"y": down, "color": paint}
    if len(tables) > 1:
        down["scale"]["paddingInner"] = 0.35
        place["yOffset"] = {**field("series", "nominal"), "scale": {"domain": list(text(tables))}}
    across = axis("mean", x_title, domain, tickCount=5 if width >= 200 else 3)
    layers = parts.ranges("intervals", across, "x", step, place, domain is not None)
    given = {} if truth is None else {as_text(name): value for name, value in truth.items()}
    known = pd.Series({name: given[name] for name in labels if name in given}, dtype=float)
    if truth is not None:
        layers.append(parts.truths(x=field("mean"), y=down))
    figure = layered(layers, width, height, heading(title, "Interval plot"), intervals=data)
    figure.datasets["truth"] = rows(label=text(known.index), mean=known.to_numpy())
    return parts.marked(figure, x=mark)
