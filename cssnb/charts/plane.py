"""Actors as points and ties as arrows, on a plane with equal units along both axes."""

from collections.abc import Hashable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from ..labels import attribute
from ..network import Network
from . import parts, theme
from .figure import Rows, Spec, rows
from .parts import Domain, field, layer, text, tips
from .placement import spread
from .ties import changes, value_range

MAX_TIES = 5_000
ARROWHEAD = "M0,-2L0.75,0L-0.75,0Z"  # its base is at the point, and it is √size pixels long
STYLES = {
    "tie": (theme.SLATE, theme.SOLID),
    "positive": (theme.BLUE, theme.SOLID),
    "negative": (theme.VERMILION, theme.DASH),
    "one-way": (theme.GREY, theme.SOLID),
    "mutual": (theme.NAVY, theme.SOLID),
    "in both": ("#98a2ad", theme.SOLID),
    "added": (theme.ADDED, [7, 3]),
    "missing": (theme.MISSING, [2, 3]),
}
XY = {"x": field("x"), "y": field("y")}


@dataclass(frozen=True)
class Plane:
    """A frame of ``width`` × ``height`` pixels around ``centre``, with ``unit`` pixels per unit."""

    centre: np.ndarray
    unit: float
    width: float
    height: float
    radius: float  # of an actor, in pixels

    @classmethod
    def around(
        cls, xy: np.ndarray, domain: Domain, width: float, height: float, radius: float
    ) -> "Plane":
        """The frame whose shorter side spans ``domain``, or else that just holds the points."""
        if domain is not None:
            unit = min(width, height) / (domain[1] - domain[0])
            return cls(np.full(2, np.mean(domain)), unit, width, height, radius)
        room = np.array([width, height]) - 2 * radius - (12 if radius >= 9 else 40)
        unit = 1 / (float(np.max(np.ptp(xy, axis=0) / room)) or 1)
        return cls((xy.min(0) + xy.max(0)) / 2, unit, width, height, radius)

    def channels(self, axes: bool) -> Spec:
        """The x and y channels, with or without axes."""
        half = np.array([self.width, self.height]) / self.unit / 2
        ends = np.column_stack([self.centre - half, self.centre + half]).tolist()
        return {
            name: parts.axis(name, f"Dimension {i + 1}", ends[i], grid=False)
            | ({} if axes else {"axis": None})
            for i, name in enumerate("xy")
        }


def names(net: Network, labels: str | None) -> np.ndarray:
    """What to print for each actor: their label, or the attribute ``labels``."""
    return text(net.labels if labels is None else attribute(net.actors, labels))


def unlisted(color: Spec) -> Spec:
    """A colour channel with no legend."""
    return {**color, "legend": None} if "field" in color else color


def node_radius(names: np.ndarray, width: float, height: float) -> float:
    """A radius that holds a short label, or that of a dot if labels go outside or are left out."""
    room = np.sqrt(width * height / len(names))
    inside = room >= 45 and max(map(len, names)) <= 3
    return float(np.clip(room / 7.5, 9, 16) if inside else np.clip(room / 8, 3, 8))


def actor_colors(net: Network, color: Any, width: float) -> tuple[np.ndarray, Spec]:
    """Each actor's ``series`` and its colour channel, from an attribute or one value per actor."""
    if color is None:
        return np.full(net.n, "actor", object), {"value": theme.BLUE}
    if isinstance(color, str):
        color = attribute(net.actors, color)
    if np.shape(color) != (net.n,):
        raise ValueError(f"`color` needs an attribute's name or {net.n} values, one per actor.")
    if isinstance(color, pd.Series) and net.actors.index.isin(color.index).all():
        color = color.reindex(net.actors.index)
    values = pd.Series(color)
    name = None if values.name is None else str(values.name)
    fractions = values.dtype.kind == "f" and (values.dropna() % 1).any()
    if fractions or (values.dtype.kind in "iuf" and values.nunique() > len(theme.COLORS)):
        shade = {"scale": {"scheme": "viridis"}, "legend": {"title": name}}
        unknown = {"condition": {"test": "datum.series === null", "value": theme.GREY}}
        return parts.numbers(values, "`color`").round(4), field("series") | shade | unknown
    codes, levels = pd.factorize(values, sort=True)
    names = text([*levels, *["unknown"] * bool((codes < 0).any())])
    return names[codes], parts.series(names, {"unknown": theme.GREY}, name, width)


def actors(
    net: Network,
    names: np.ndarray,
    xy: np.ndarray,
    plane: Plane,
    groups: np.ndarray,
    color: Spec,
    highlight: Hashable,
    explain: bool,
) -> tuple[list[Spec], dict[str, Rows]]:
    """Layers and datasets of labelled actors. With ``explain``, tooltips give their groups."""
    r = plane.radius
    who = text(net.actors["name"]) if "name" in net.actors else names
    data = rows(i=np.arange(net.n), x=xy[:, 0], y=xy[:, 1], actor=names, name=who, series=groups)
    tip = tips(name="actor", **({"series": "value"} if explain else {}))

    def disc(radius: float, source: str = "actors", paint: Spec = color, **look: Any) -> Spec:
        mark = {"type": "circle", "size": 4 * radius**2, "opacity": 1, "clip": True, **look}
        return layer(source, mark, **XY, color=paint, tooltip=tip)

    def label(source: str, **look: Any) -> Spec:
        small = plane.width < 500  # its names must not widen it
        mark = {"type": "text", "limit": 70 if small else 110, "clip": small, **look}
        return layer(source, mark, **XY, text=field("actor", "nominal"), tooltip=tip)

    layers = [
        disc(r + 5, "highlight", {"value": theme.YELLOW}, stroke=theme.INK, strokeWidth=1),
        disc(r, stroke="white" if r >= 9 else theme.INK, strokeWidth=0.8),
    ]
    found = {"actors": data}
    if r >= 9:
        layers.append(disc(r - 2.5, paint={"value": "white"}, opacity=0.72))
        layers.append(
            label("actors", fontSize=max(10, r * 0.92), fontWeight="bold", dy=0.5, clip=True)
        )
    elif plane.width * plane.height >= 2_000 * net.n:
        found["names"] = _callouts(names, who, groups, xy, plane)
        leader = {"type": "rule", "color": theme.INK, "strokeWidth": 0.5, "clip": True}
        layers.insert(0, layer("names", leader, **XY, **parts.FAR_CORNER))
        layers.append(label("names", stroke="white", strokeWidth=4, strokeJoin="round"))
        layers.append(label("names"))
    chosen = [row for row, actor in zip(data, net.labels, strict=True) if actor == highlight]
    return layers, found | {"highlight": chosen}


def _callouts(
    names: np.ndarray, who: np.ndarray, groups: np.ndarray, xy: np.ndarray, plane: Plane
) -> Rows:
    """Labels near their actors but clear of each other, and the lines that lead to them."""
    stretch = float(np.clip(np.mean([len(name) for name in names]) * 0.6, 1.1, 5))
    scale, size = np.array([1 / stretch, 1]), np.array([plane.width, plane.height])
    dots = ((xy - plane.centre) * plane.unit + size / 2 - [7 * stretch, 7]) * scale @ [1, 1j]
    corner = (size * scale - 14) @ [1, 1j]
    moved = spread(dots + (plane.radius + 8) * 1j, plane.radius + 10, dots, corner) - dots
    at = xy + np.column_stack([moved.real, moved.imag]) / scale / plane.unit
    end = np.where(np.abs(moved)[:, None] > plane.radius + 12, xy, at)
    place = dict(zip(("x", "y", "x2", "y2"), (*at.T, *end.T), strict=True))
    return rows(**place, actor=names, name=who, series=groups)


def ties(
    net: Network,
    xy: np.ndarray,
    plane: Plane,
    *,
    reference: Any = None,
    mutual: bool = False,
    threshold: float = 0.05,
    weight: float = 1,
    legend: bool = True,
) -> tuple[list[Spec], Rows, str]:
    """Layers and rows of the ties, and a note if some are left out. ``weight`` scales the ink."""
    low, top = value_range(net.values)
    strength = np.abs(np.nan_to_num(net.values)) / top
    kinds, kind = ["tie"], np.zeros((net.n, net.n), int)
    if reference is not None:
        added, missing = changes(net, reference)
        kinds, kind = ["in both", "added", "missing"], added + 2 * missing
        strength = np.where(missing, 1, strength)
    elif low < 0:
        kinds, kind = ["positive", "negative"], (net.values < 0).astype(int)
    elif mutual and net.directed:
        kinds, kind = ["one-way", "mutual"], (np.minimum(strength, strength.T) > 0.5).astype(int)
    shown = net.pairs & (strength > threshold)
    j, k = np.nonzero(shown)
    note = f"Showing {MAX_TIES:,} of the ties: the strongest" if len(j) > MAX_TIES else ""
    # Equal ties are thinned evenly over the actors; the most telling are drawn last, on top.
    scatter = np.random.default_rng(0).random(len(j)) if note else np.zeros(len(j))
    keep = np.lexsort((scatter, strength[j, k], kind[j, k] * (reference is not None)))[-MAX_TIES:]
    j, k = j[keep], k[keep]

    head = float(np.clip(plane.radius * 0.75, 4.5, 11)) * net.directed
    z = xy[:, 0] + 1j * xy[:, 1]
    span = z[k] - z[j]
    along = np.exp(1j * np.angle(span)) / plane.unit
    aside = -1j * along * 0.3 * head * shown[k, j]
    gap = np.minimum(plane.radius + 1.5 + head, np.abs(span) * plane.unit)
    start, end = z[j] + aside, z[k] + aside - along * gap * net.directed
    digits = int(np.ceil(np.log10(plane.unit))) + 1  # to a tenth of a pixel
    start, end = start.round(digits), end.round(digits)
    ids = text(net.labels)
    data = rows(
        j=j,
        k=k,
        sender=ids[j],
        receiver=ids[k],
        x=start.real,
        y=start.imag,
        x2=end.real,
        y2=end.imag,
        angle=((90 - np.angle(span, deg=True)) % 360).round(1),
        value=net.values[j, k].round(4),
        ink=(strength[j, k] * weight * 0.85).round(3),
        series=np.array(kinds)[kind[j, k]],
    )
    color = parts.series(kinds, {name: STYLES[name][0] for name in kinds}, symbolType="stroke")
    color["legend"] = color["legend"] if legend else None
    dash = {**color, "scale": {"domain": kinds, "range": [STYLES[name][1] for name in kinds]}}
    common = {
        "opacity": {**field("ink"), "scale": None},
        "tooltip": tips(sender="from", receiver="to", value=("tie", ".3~f")),
    }
    thin = float(np.clip(plane.radius / 9, 0.6, 1.8))
    bold = "datum.series == 'added' || datum.series == 'missing'"
    line = {"type": "rule", "strokeWidth": {"expr": f"{thin} * ({bold} ? 1.25 : 1)"}, "clip": True}
    layers = [layer("ties", line, **XY, **parts.FAR_CORNER, color=color, strokeDash=dash, **common)]
    if net.directed:
        arrow = {"type": "point", "shape": ARROWHEAD, "filled": True, "size": head**2, "clip": True}
        tip = {"x": field("x2"), "y": field("y2"), "angle": {**field("angle"), "scale": None}}
        layers.append(layer("ties", arrow, **tip, color=unlisted(color), **common))
    loops = {"type": "point", "size": 2 * plane.radius**2, "yOffset": -plane.radius}
    if net.self_ties:
        layers = [{**part, "transform": [{"filter": "datum.j != datum.k"}]} for part in layers]
        loop = layer("ties", loops, **XY, color=unlisted(color), **common)
        layers.append({**loop, "transform": [{"filter": "datum.j == datum.k"}]})
    return layers, data, note


def framed(layers: list[Spec], plane: Plane, axes: bool) -> Spec:
    """The view of these layers in which each has its own colours and all share the plane."""
    frame = plane.channels(axes)
    for part in layers:
        for name in "xy":
            part["encoding"][name] = {**frame[name], "field": part["encoding"][name]["field"]}
    resolve = {"scale": {"color": "independent", "strokeDash": "independent"}}
    return {"layer": layers, "width": plane.width, "height": plane.height, "resolve": resolve}
