"""Charts at the size of a panel."""

from typing import Any

import numpy as np

from cssnb import Network, charts
from cssnb.charts import Figure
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


def key(reference: str, positions: np.ndarray | None) -> str:
    """A sentence in place of the legend of a network drawn against a reference."""
    added, missing = ("crosses", "dots") if positions is None else ("dashes", "dots")
    return f" Against “{reference}”, red {added} are ties added and green {missing} ties missing."


def matrix(net: Network, title: str, size: float, reference: Any = None, **options: Any) -> Figure:
    """A sociomatrix without a legend. Of a large network it shows a corner, and says so."""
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
    return without(matrix(net, title, size, **options), "x", "y")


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
    return charts.sociogram.figure(
        net, positions=positions, title=title, width=width, height=height, legend=False, **options
    )


def errors(net: Network, truth: Network) -> tuple[int, int]:
    """How many ties a network adds to the truth, and how many it misses."""
    added, missing = (int(mask[net.pairs].sum()) for mask in changes(net, truth))
    return added, missing


def ceiling(usual: float, value: float) -> float:
    """The top of an axis: the usual one, doubled until it holds the value."""
    return float(usual * 2 ** np.ceil(np.log2(max(value / usual, 1))))
