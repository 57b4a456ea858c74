"""The informants' competences: intervals, the ROC plane, and priors beside posteriors."""

from collections.abc import Hashable, Iterable
from typing import Any

import numpy as np
import pandas as pd

from ..css.model import COMPETENCES
from ..limits import check_option, check_size
from . import parts, theme
from .figure import MAX_MARKS, Figure, Rows, Spec, chart, combine, heading, rows
from .parts import Colors, Columns, axis, field, layer, layered, text, tips

GROUP_COLORS = ("#8856a7", theme.GREEN, theme.VERMILION, theme.PINK, theme.SKY)
MAX_CATEGORIES = 2_000
PANELS = 28


def _columns(source: Any, prob: float) -> list[Columns]:
    """The intervals of each competence, with a ``label`` (the informant) and ``series`` (group).

    A category that belongs to no one informant is its own label, and has no series.
    """
    table = source if isinstance(source, pd.DataFrame) else source.competences(prob)
    check_size("categories for one chart", len(table) // 2, MAX_CATEGORIES)
    names = ("category", "informant", "group", "competence", "mean", "lower", "upper")
    found = {name: parts.column(table, name).to_numpy() for name in names}
    competence, shared = found.pop("competence"), pd.isna(found["informant"])
    found["category"] = text(found["category"])
    found["label"] = np.where(shared, found["category"], text(found.pop("informant")))
    found["series"] = np.where(shared, "", text(found.pop("group")))
    return [{name: a[competence == c] for name, a in found.items()} for c in COMPETENCES]


def _known(truth: Any, competence: str, of: Columns) -> np.ndarray:
    """Each category's true value, NaN where it has none."""
    if truth is None:
        return np.full(len(of["label"]), np.nan)
    values = _look_up(getattr(truth, "known", truth).get(competence, {}), of)
    if np.isnan(values).all():
        raise ValueError(
            f"`truth` has no {competence} for the fit's categories, such as {of['category'][0]!r}. "
            "Fit the partition that the reports were simulated from, or leave `truth` out."
        )
    return values


def _look_up(values: Any, of: Columns) -> np.ndarray:
    """A value per category, from an array, a mapping, or a table of informants by groups."""
    if isinstance(values, pd.DataFrame):
        table = values.to_numpy(float)
        by_pair = {
            (who, group): table[j, k]
            for j, who in enumerate(text(values.index))
            for k, group in enumerate(text(values.columns))
        }
        return np.array(
            [by_pair.get(key, np.nan) for key in zip(of["label"], of["series"], strict=True)]
        )
    if isinstance(values, np.ndarray | list | float):
        fits = np.size(values) in (1, len(of["label"]))
        return np.broadcast_to(values if fits else np.nan, len(of["label"]))
    by_name = dict(zip(text(values.keys()), (v for _, v in values.items()), strict=True))
    keys = zip(of["category"], of["label"], strict=True)
    return np.array([by_name.get(name, by_name.get(who, np.nan)) for name, who in keys], float)


def _matched(other: Columns, name: str, of: Columns) -> np.ndarray:
    """A column of another fit, for each of this one's categories; NaN where it has none."""
    values = dict(zip(other["category"], other[name], strict=True))
    return np.array([values.get(category, np.nan) for category in of["category"]])


def _paint(of: Columns, alone: str, colors: Colors, width: float) -> Spec:
    """Colours by group, unlike those of the two competences; ``alone`` if there is one group."""
    groups = parts.distinct(of["series"][of["series"] != ""])
    if len(groups) < 2:
        return {"value": (colors or {}).get(groups[0] if groups else "all", alone)}
    chosen = dict(zip(groups, GROUP_COLORS, strict=False)) | dict(colors or {})
    paint = parts.series(groups, chosen, "Ties", width)
    return paint | {"condition": {"test": "datum.series == ''", "value": theme.SLATE}}


def _present(data: Rows, name: str) -> Rows:
    return [row for row in data if row[name] is not None]


@chart
def competence_intervals(
    fit: Any,
    *,
    prob: float = 0.95,
    truth: Any = None,
    pinned: Any = None,
    colors: Colors = None,
    title: str | None = None,
    width: float | None = None,
    height: float = 280,
) -> Figure:
    """Each informant's sensitivity and specificity, from a fit or its ``competences()`` table.

    ``truth`` is a simulated study or its ``known``; it is marked for the categories that it has.
    ``pinned`` is another fit, whose intervals lie behind in grey. ``colors`` is by group.
    """
    both, figures = _columns(fit, prob), []
    earlier = None if pinned is None else _columns(pinned, prob)
    labels = parts.distinct(both[0]["label"])
    groups = parts.distinct(both[0]["series"][both[0]["series"] != ""])
    width = width or float(np.clip(len(labels) * 110, 260, 780))
    step = width / len(labels)
    lane = min(step * 0.72 / max(len(groups), 1), 18)
    shifts = {group: lane * (i - (len(groups) - 1) / 2) for i, group in enumerate(groups)}
    look = {
        "labelAngle": parts.slant(labels, step),
        "labelOverlap": step < 18,
        "labelSeparation": 3,
    }
    for c, (competence, of) in enumerate(zip(COMPETENCES, both, strict=True)):
        name = "Informant" if c and groups else None
        across = parts.categories(
            "label", labels, name, **look, labels=bool(c) or not look["labelAngle"]
        )
        up = axis("mean", competence.capitalize(), (0, 1), values=[0, 0.5, 1], format="~f")
        paint = _paint(of, theme.NAMED[competence], colors, width)
        paint |= {"legend": None} if not c and "field" in paint else {}
        grey = {"type": "rule", "color": "#cfd4da", "strokeWidth": float(np.clip(lane, 2, 10))}
        layers = [
            layer("pinned", grey, x=across, y={**up, "field": "lower"}, y2={"field": "upper"}),
            *parts.ranges("intervals", up, "y", lane * 1.5, {"x": across, "color": paint}),
        ]
        if truth is not None:
            layers.append(parts.truths(min(70, lane * 5), legend=bool(c), x=across, y=up))
        for part in layers:
            part["mark"] = {**part["mark"], "xOffset": {"expr": "datum.shift"}}
        shift = [shifts.get(group, 0) for group in of["series"]]
        at: dict[str, Any] = {"label": of["label"], "shift": shift}
        ends = {end: _matched(earlier[c], end, of) for end in ("lower", "upper") if earlier}
        data = {
            "intervals": rows(**of, shift=shift),
            "pinned": _present(rows(**at, **ends), "lower") if earlier else [],
            "truth": _present(rows(**at, mean=_known(truth, competence, of)), "mean"),
        }
        figures.append(layered(layers, width, height / 2, {}, **data))
    figure = combine(figures, columns=1)
    figure.view.update(heading(title, "Competence intervals"), spacing=14)
    return figure


@chart
def roc_plane(
    fit: Any,
    *,
    prob: float = 0.95,
    truth: Any = None,
    pinned: Any = None,
    colors: Colors = None,
    title: str | None = None,
    width: float = 380,
    height: float = 380,
) -> Figure:
    """Each informant's hit rate against their false alarm rate, with intervals along both.

    The top left corner is a perfect informant, and the diagonal one who guesses. ``truth`` and
    ``pinned`` are as in :func:`competence_intervals`, and are joined to the estimates by lines.
    Informants are named where there is room.
    """
    hit, reject = _columns(fit, prob)
    at: dict[str, Any] = {"x": 1 - reject["mean"], "y": hit["mean"]}
    ends = {
        "left": 1 - reject["upper"],
        "right": 1 - reject["lower"],
        "low": hit["lower"],
        "high": hit["upper"],
    }

    def beside(sensitivity: np.ndarray, specificity: np.ndarray) -> Rows:
        pairs = rows(x=1 - specificity, y=sensitivity, x2=at["x"], y2=at["y"])
        return _present(_present(pairs, "x"), "y")

    points = at | ends | {name: hit[name] for name in ("label", "series", "category")}
    data = {
        "chance": rows(x=[0, 1], y=[0, 1]),
        "note": rows(x=0.97, y=0.04),
        "truth": beside(*(_known(truth, competence, hit) for competence in COMPETENCES)),
        "pinned": []
        if pinned is None
        else beside(*(_matched(of, "mean", hit) for of in _columns(pinned, prob))),
    }
    x = axis("x", "False alarm rate (1 − specificity)", (0, 1), grid=False)
    y = axis("y", "Hit rate (sensitivity)", (0, 1), grid=False)
    paint, crowd = _paint(hit, theme.POSTERIOR, colors, width), max(len(hit["label"]), 21) / 21
    whisker = {"type": "rule", "opacity": 0.35 / crowd**0.6, "strokeWidth": 1.5}
    link = {"type": "rule", "color": theme.GREY, "strokeWidth": 0.8}
    dot = {
        "type": "circle",
        "size": 90 / crowd**0.4,
        "opacity": 1,
        "stroke": "white",
        "strokeWidth": 0.7,
    }
    tip = tips(category="category", y=("hit rate", ".3f"), x=("false alarm rate", ".3f"))
    note = {"type": "text", "text": "worse than chance", "align": "right", "color": theme.SLATE}
    layers = [
        layer("chance", {"type": "area", "color": theme.PAPER}, x=x, y={**y, "stack": None}),
        layer("chance", {**parts.GUIDE, "type": "line"}, x=x, y=y),
        layer("note", note, x=x, y=y),
        layer("points", whisker, x={**x, "field": "left"}, x2={"field": "right"}, y=y, color=paint),
        layer("points", whisker, y={**y, "field": "low"}, y2={"field": "high"}, x=x, color=paint),
        layer("pinned", link, x=x, y=y, **parts.FAR_CORNER),
        layer("pinned", {**dot, "color": "#b8bfc7"}, x=x, y=y),
    ]
    if truth is not None:
        layers += [layer("truth", link, x=x, y=y, **parts.FAR_CORNER), parts.truths(36, x=x, y=y)]
    layers.append(layer("points", dot, x=x, y=y, color=paint, tooltip=tip))
    if len(hit["label"]) * 2000 <= width * height:
        pixels = np.array([at["x"] * width, at["y"] * height])
        names, captions = parts.captions(pixels, hit["label"], (width, height), x=x, y=y)
        layers.append(names)
        points |= captions
    data["points"] = rows(**points)
    return layered(layers, width, height, heading(title, "ROC plane"), **data)


@chart
def competence_densities(
    fit: Any,
    informants: Iterable[Hashable] | None = None,
    *,
    columns: int | None = None,
    title: str | None = None,
    width: float | None = None,
    height: float | None = None,
) -> Figure:
    """Priors (dashed) and posteriors (solid), from a fit or its ``competence_density()`` table.

    Each informant has a panel of ``width`` × ``height``, with a lane for each group of ties. Each
    posterior, with its prior, is scaled to fill its lane.
    Without ``informants``, the first 28 panels are shown.
    """
    table = fit if isinstance(fit, pd.DataFrame) else fit.competence_density()
    lanes = table.drop_duplicates("category")
    shared = lanes["informant"].isna().to_numpy()
    panel_of = np.where(shared, text(lanes["category"]), text(lanes["informant"]))
    everyone = parts.distinct(panel_of)
    panels = everyone[:PANELS] if informants is None else parts.distinct(text(informants))
    for panel in panels:
        check_option("informant", panel, everyone)
    check_size("informants for one chart", len(panels), 100)
    depth = max((int(np.sum(panel_of == panel)) for panel in panels), default=1)
    columns = columns or (len(panels) if len(panels) <= 4 else 3 if len(panels) <= 6 else 7)
    width = width or min(340, 840 // columns - 14)
    named = ~shared & (depth > 1)
    members = table.groupby("category", sort=False).indices
    x, prior, posterior = (table[name].to_numpy(float) for name in ("x", "prior", "posterior"))
    competence, data = table["competence"].to_numpy(), []
    for place, panel in enumerate(panels):
        own = np.flatnonzero(panel_of == panel)
        for floor, lane in enumerate(own[::-1]):
            r = members[lanes["category"].iloc[lane]]
            curves = np.nan_to_num([prior[r], posterior[r]], posinf=0)
            for side in (competence[r] == c for c in COMPETENCES):
                curves[:, side] /= curves[1, side].max(initial=1e-9)
            curves = curves.clip(0, 1)
            bend = np.abs(np.diff(curves, 2, prepend=2, append=2)).max(0)
            keep = (bend > 0.5 / width) | (np.arange(len(r)) % max(1, len(r) // 70) == 0)
            keep |= np.isin(x[r], [x[r].min(), x[r].max()])
            r, (low, high) = r[keep], floor + (0.74 if depth > 1 else 0.97) * curves[:, keep]
            data += rows(
                x=x[r].round(4),
                prior=(low / len(own)).round(3),
                posterior=(high / len(own)).round(3),
                floor=floor / len(own),
                series=competence[r],
                lane=np.where((r == r[0]) & named[lane], text(lanes["group"].iloc[[lane]]), ""),
                panel=panel,
                place=place,
            )
    check_size("marks for one chart", len(data), MAX_MARKS)
    height = height or max(width * 0.7, min(48 * depth, 300))
    paint = parts.series(
        COMPETENCES, title="Prior dashed, posterior solid:", width=900, symbolType="stroke"
    )
    across = axis("x", None, (0, 1), values=[0, 0.5, 1], format="~f", grid=False, labelFontSize=12)
    up = {**field("posterior"), "scale": {"domain": [0, 1]}, "axis": None, "stack": None}
    curve = {"x": across, "y": up, "color": paint, "detail": field("floor", "nominal")}
    tip = tips(panel="informant", series="competence", x=("value", ".2f"))
    faint = {"type": "line", "strokeWidth": 1.1, "strokeDash": [3, 3]}
    faint["strokeDashOffset"] = {
        "expr": "datum.series == 'specificity' ? 3 : 0"
    }  # equal priors both show
    name = {"type": "text", "x": 1, "dy": -0.84 * height / depth, "align": "left", "fontSize": 11}
    lane_name = layer(
        None,
        name | {"color": theme.SLATE},
        y={**up, "field": "floor"},
        text=field("lane", "nominal"),
    )
    layers = [
        layer(None, {"type": "area", "opacity": 0.25}, **curve, y2={"field": "floor"}),
        layer(None, faint, **curve | {"y": {**up, "field": "prior"}}),
        layer(None, {"type": "line", "strokeWidth": 1.7}, **curve, tooltip=tip),
        lane_name | {"transform": [{"filter": "datum.lane != ''"}]},
    ]
    note = f"The first {PANELS} of {len(everyone)} panels" * (
        informants is None and len(everyone) > PANELS
    )
    inner = {"layer": layers, "width": width, "height": height}
    return parts.facets(
        inner, data, columns, heading(title, "Priors and posteriors of competences", note)
    )
