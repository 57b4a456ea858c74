"""The positions of a latent space fit."""

from collections.abc import Hashable
from typing import Any

import numpy as np
import pandas as pd

from . import parts, plane, theme
from .figure import Figure, chart, heading, rows
from .parts import Domain, field, layer
from .plane import XY, Plane
from .ties import as_network

CLOUD_POINTS = 3_000
WHEEL = [theme.BLUE, theme.SKY, theme.GREEN, theme.ORANGE, theme.VERMILION, theme.PINK, theme.BLUE]


@chart
def latent_positions(
    fit: Any,
    *,
    color: Any = None,
    labels: str | None = None,
    clouds: bool = True,
    regions: float | None = None,
    ties: bool = True,
    highlight: Hashable = None,
    domain: Domain = None,
    title: str | None = None,
    width: float = 560,
    height: float = 420,
) -> Figure:
    """Each actor's mean position in the first two dimensions, with the observed ``ties``.

    ``clouds`` scatters aligned posterior draws, and ``regions`` outlines the ellipses that hold
    that probability. Actors are coloured by their direction from the centre unless ``color`` is
    given; that and the other options are as in :func:`sociogram`. A fit in one dimension is drawn
    as intervals, by default of 90%, in order of position.
    """
    net, draws = as_network(fit.network), np.concatenate(fit.position_draws[..., :2])
    names = plane.names(net, labels)
    groups, paint = plane.actor_colors(net, color, width)
    if draws.shape[2] == 1:
        prob = regions or 0.9
        figure = _on_a_line(fit.regions(prob), names, groups, paint, domain, width, height)
        figure.view.update(heading(title, "Latent positions", f"Means and {prob:.0%} intervals"))
        return figure
    xy = draws.mean(0)
    if color is None:
        groups = np.angle((xy - xy.mean(0)) @ [1, 1j]).round(3)
        wheel = {"domain": np.linspace(-np.pi, np.pi, len(WHEEL)).tolist(), "range": WHEEL}
        paint = field("series") | {"scale": wheel, "legend": None}
    count = min(len(draws), CLOUD_POINTS // net.n) * clouds
    cloud = draws[np.linspace(0, len(draws) - 1, count).astype(int)].round(3)
    rings = _rings(fit.regions(regions)) if regions else np.empty((0, net.n), complex)
    reach = [xy, *np.stack([rings.real, rings.imag], -1)]
    reach += list(np.quantile(cloud, [0.05, 0.95], axis=0)) if clouds else []
    radius = 5.5 if net.n <= 60 else 3.5
    frame = Plane.around(np.concatenate(reach), domain, width, height, radius)

    shown = net if ties else net.with_values(np.zeros_like(net.values))
    lines, edges, note = plane.ties(shown, xy, frame, weight=0.7, legend=False)
    nodes, data = plane.actors(net, names, xy, frame, groups, paint, highlight, color is not None)
    quiet = plane.unlisted(paint)
    speck = {"type": "circle", "size": 14, "opacity": 0.3, "clip": True}
    ring = {
        "type": "line",
        "strokeWidth": 1.3 if net.n <= 60 else 0.6,
        "opacity": 0.7,
        "clip": True,
    }
    path = {"detail": field("i", "nominal"), "order": field("step")}
    behind = [
        layer("clouds", speck, **XY, color=quiet),
        layer("regions", ring, **XY, color=quiet, **path),
    ]
    step = np.arange(len(rings))[:, None]
    data |= {
        "ties": edges,
        "clouds": rows(x=cloud[..., 0], y=cloud[..., 1], series=groups),
        "regions": rows(x=rings.real, y=rings.imag, series=groups, i=np.arange(net.n), step=step),
    }
    legend = ["Dots are posterior draws"] * clouds + [f"Ellipses hold {regions or 0:.0%}"] * bool(
        regions
    )
    head = heading(title, "Latent positions", ". ".join(legend + [note] * bool(note)))
    return Figure(plane.framed(behind + lines + nodes, frame, axes=True) | head, data)


def _rings(regions: pd.DataFrame) -> np.ndarray:
    """(step, actor) points around each ellipse, as complex numbers."""
    x, y, major, minor, angle = regions[["x", "y", "major", "minor", "angle"]].to_numpy(float).T
    turn = np.linspace(0, 2 * np.pi, 41)[:, None]
    ring = (major * np.cos(turn) + 1j * minor * np.sin(turn)) * np.exp(1j * angle)
    return (x + 1j * y + ring).round(3)


def _on_a_line(
    regions: pd.DataFrame,
    names: np.ndarray,
    groups: np.ndarray,
    paint: dict[str, Any],
    domain: Domain,
    width: float,
    height: float,
) -> Figure:
    """Intervals in order of position. The order is in the rows, so that a refit keeps the view."""
    mean, half = regions["x"].to_numpy(), regions["major"].to_numpy()
    step = width / len(mean)
    order = {"field": "mean", "op": "min"}
    across = {**field("i", "nominal"), "sort": order, "axis": None}
    up = parts.axis("mean", "Latent position", domain)
    layers = parts.ranges(
        "actors", up, "y", step, {"x": across, "color": paint}, domain is not None
    )
    if domain is None:
        up["scale"]["padding"] = 18
    if step >= 12:
        upright = {"angle": 270, "align": "right", "dx": -5, "limit": 90}
        look = {"dy": 11} if max(map(len, names)) <= 3 else upright
        below = {"y": {**up, "field": "lower"}, "text": field("label", "nominal")}
        layers.append(
            layer(
                "actors",
                {"type": "text", "fontSize": min(12, 0.8 * step), **look},
                x=across,
                **below,
            )
        )
    ends = {"lower": mean - half, "upper": mean + half}
    data = rows(i=np.arange(len(mean)), label=names, series=groups, mean=mean, **ends)
    return parts.layered(layers, width, height * 0.75, {}, actors=data)
