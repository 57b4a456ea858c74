"""Charts at the size of a panel."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from cssnb import Beta, CSSFit, Network, charts
from cssnb.charts import Figure, parts, theme
from cssnb.charts.figure import rows
from cssnb.charts.ties import changes

#: Above this many actors a graph is a hairball, and slow to lay out, so a matrix is drawn.
MAX_GRAPH = 80
#: With more actors than this, a matrix's cells are specks.
MAX_MATRIX = 100


def without(figure: Figure, *channels: str) -> Figure:
    """A layered figure, less the axes or legends of these channels."""
    for layer in figure.view["layer"]:
        for name in layer["encoding"].keys() & channels:
            guide = "axis" if name in ("x", "y") else "legend"
            layer["encoding"][name] = {**layer["encoding"][name], guide: None}
    return figure


def aligned(figure: Figure, margin: float = 34) -> Figure:
    """A layered figure whose vertical axis has a set width, so that stacked ones line up."""
    for layer in figure.view["layer"]:
        if axis := layer["encoding"].get("y", {}).get("axis"):
            axis |= {"minExtent": margin, "maxExtent": margin}
    return figure


def key(reference: str, positions: np.ndarray | None) -> dict[str, str]:
    """The key to a network drawn against a reference, as a graph or else as a matrix."""
    added, missing = "+●" if positions is None else ("--", "····")
    return {f"{added} added": theme.ADDED, f"{missing} missing, against {reference}": theme.MISSING}


def drawn_key(key: Mapping[str, str]) -> Figure:
    """A frame's key as one line of a still."""
    starts = np.cumsum([0, *(7 * len(words) + 24 for words in key)])
    plain = {name: {"field": name, "type": "nominal", "scale": None} for name in ("x", "color")}
    mark = {"type": "text", "align": "left", "y": 6}
    line = parts.layer("key", mark, text={"field": "words"}, **plain)
    entries = rows(x=starts[:-1], words=list(key), color=list(key.values()))
    return parts.layered([line], int(starts[-1]), 12, {}, key=entries)


def matrix(net: Network, title: str, size: float, reference: Any = None, **options: Any) -> Figure:
    """A sociomatrix without a legend. Long labels are cut short, and take their room from it."""
    room = float(np.clip(6 * max(map(len, parts.text(net.labels))), 14, 50))
    figure = _cells(net, title, size + 14 - room, reference, **options)
    for name in "xy":
        figure.view["layer"][0]["encoding"][name]["axis"]["labelLimit"] = room + 4
    return figure


def _cells(net: Network, title: str, size: float, reference: Any = None, **options: Any) -> Figure:
    """Of a large network it shows a corner, and says so."""
    if net.n > MAX_MATRIX:
        title = f"{title} (first {MAX_MATRIX})"
        net, reference = _corner(net), reference and _corner(reference)
    return charts.sociomatrix.figure(
        net, reference=reference, title=title, size=size, legend=False, **options
    )


def _corner(net: Network) -> Network:
    values, actors = net.values[:MAX_MATRIX, :MAX_MATRIX], net.actors.iloc[:MAX_MATRIX]
    return Network(values, net.directed, actors=actors, self_ties=net.self_ties)


def small_matrix(net: Network, title: str, size: float = 200, **options: Any) -> Figure:
    """A matrix without axes. Its tooltips name the actors."""
    return without(_cells(net, title, size, **options), "x", "y")


def belief(priors: Mapping[str, Beta], **options: Any) -> Figure:
    """Beta densities with no vertical axis. One that is too tall is scaled down to fit."""
    figure = charts.beta_densities.figure(priors, y_domain=(0, 5), **options)
    for name in priors:
        curve = [row for row in figure.datasets["curves"] if row["series"] == name]
        excess = max(max(row["y"] for row in curve) / 4.8, 1)
        for row in curve:
            row["y"] = row["shade"] = round(row["y"] / excess, 3)
    return without(figure, "y", "color", "strokeDash")


def places(net: Network) -> np.ndarray | None:
    """Fixed positions for :func:`network`, or None for a network too large to draw as a graph."""
    return charts.layout(net) if net.n <= MAX_GRAPH else None


def network(
    net: Network,
    positions: np.ndarray | None,
    title: str,
    width: float,
    height: float,
    **options: Any,
) -> Figure:
    """A sociogram at these positions, or a sociomatrix if there are none."""
    if positions is None:
        return matrix(net, title, min(width, height) - 35, **options)
    filling = positions / np.ptp(positions, axis=0).clip(1e-9) * [width - 36, height - 36]
    return charts.sociogram.figure(
        net, positions=filling, title=title, width=width, height=height, legend=False, **options
    )


def tie_counts(fit: CSSFit, pinned: CSSFit | None = None, **size: Any) -> Figure:
    """The posterior of the number of ties, on an axis that changes only if the count leaves it."""
    earlier = pinned.draws["arcs"] if pinned else np.empty(0)
    counts = {"pinned": earlier, "posterior": fit.draws["arcs"]}
    data = fit.reports
    usual, possible = 2 * int(np.count_nonzero(data.tally()[0])) + 1, int(data.pairs.sum())
    most = max(np.max(x, initial=0) for x in counts.values())
    figure = charts.histogram.figure(
        counts,
        mark={"truth": data.truth.n_ties} if data.truth else None,
        bins=70,
        x_domain=(0, min(ceiling(usual, most), possible)),
        title="Number of ties",
        **size,
    )
    figure.view["layer"][0]["mark"] |= {"opacity": 0.9, "strokeWidth": 0}
    return without(figure, "y", "color")


def errors(net: Network, truth: Network) -> tuple[int, int]:
    """How many ties a network adds to the truth, and how many it misses."""
    added, missing = (int(mask[net.pairs].sum()) for mask in changes(net, truth))
    return added, missing


def ceiling(usual: float, value: float) -> float:
    """The top of an axis: the usual one, doubled until it holds the value."""
    return float(usual * 2 ** np.ceil(np.log2(max(value / usual, 1))))
