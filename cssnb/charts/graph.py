"""Sociograms and the organisation chart."""

from collections.abc import Hashable
from typing import Any

import numpy as np
import pandas as pd

from ..labels import attribute
from ..network import Network
from . import parts, plane
from .figure import Figure, chart, heading
from .parts import Domain
from .placement import layout
from .plane import Plane
from .ties import as_network


@chart
def sociogram(
    net: Any,
    *,
    positions: Any = None,
    color: Any = None,
    labels: str | None = None,
    reference: Any = None,
    mutual: bool = False,
    highlight: Hashable = None,
    threshold: float = 0.05,
    domain: Domain = None,
    legend: bool = True,
    title: str | None = None,
    width: float = 560,
    height: float = 420,
) -> Figure:
    """A network, or a fit's tie probabilities, as a graph in which stronger ties are more opaque.

    Ties weaker than ``threshold`` are left out. Ties added to or missing from ``reference`` are
    dashed and dotted, and ``mutual`` darkens reciprocated ones. ``color`` is an attribute's name or
    one value per actor, and ``labels`` names an attribute to print in place of the labels.
    ``positions`` is (n, 2), by default from :func:`layout`; with ``domain``,
    the range of the shorter axis, they are drawn on fixed axes.
    """
    net = as_network(net)
    if positions is None:
        positions = layout(net if reference is None else reference)
        if isinstance(reference, Network):
            positions = pd.DataFrame(positions, reference.actors.index)
    if isinstance(positions, pd.DataFrame):
        positions = positions.reindex(net.actors.index)
    xy = parts.numbers(positions, "`positions`")
    if xy.shape != (net.n, 2) or not np.isfinite(xy).all():
        raise ValueError(f"`positions` needs an x and a y for each of the {net.n} actors.")
    names = plane.names(net, labels)
    frame = Plane.around(xy, domain, width, height, plane.node_radius(names, width, height))
    weight = min(1, 12 / np.sqrt(net.n + 100))
    lines, ties, note = plane.ties(
        net,
        xy,
        frame,
        reference=reference,
        mutual=mutual,
        threshold=threshold,
        weight=weight,
        legend=legend,
    )
    groups, paint = plane.actor_colors(net, color, width)
    paint = paint if legend else plane.unlisted(paint)
    nodes, data = plane.actors(net, names, xy, frame, groups, paint, highlight, color is not None)
    view = plane.framed(lines + nodes, frame, domain is not None) | heading(
        title, "Sociogram", note
    )
    return Figure(view, {"ties": ties, **data})


@chart
def organisation(
    people: Any,
    *,
    level: str = "level",
    department: str = "department",
    title: str | None = None,
    width: float = 780,
    height: float = 250,
) -> Figure:
    """The formal hierarchy, from the attributes of reports, a network or a table of actors.

    The lowest ``level`` is the top. Each actor hangs from those on the nearest level above in the
    same ``department``, or from the top where there is none.
    """
    table = people if isinstance(people, pd.DataFrame) else people.actors
    rank, unit = (
        pd.factorize(attribute(table, name), sort=True)[0] for name in (level, department)
    )
    if (rank < 0).any():
        raise ValueError(f"The actor {table.index[rank < 0].tolist()[0]!r} has no {level!r}.")
    above = np.where((rank < rank[:, None]) & (unit == unit[:, None]), rank, -1)
    nearest = above.max(1, keepdims=True)
    boss = np.where(nearest >= 0, above == nearest, (rank == 0) & (rank[:, None] > 0))
    x, left = np.zeros(len(table)), 0.0
    for members in (np.flatnonzero((unit == u) & (rank > 0)) for u in np.unique(unit[rank > 0])):
        span = np.bincount(rank[members]).max()
        for tier in np.unique(rank[members]):
            row = members[rank[members] == tier]
            x[row] = left + (np.arange(len(row)) + 0.5) * span / len(row)
        left += span + 0.6
    top = np.flatnonzero(rank == 0)
    x[top] = (np.arange(len(top)) + 0.5) / len(top) * max(left - 0.6, 1)
    xy = np.column_stack(
        [x / (np.ptp(x) or 1) * (width - 44), -rank / max(rank.max(), 1) * (height - 44)]
    )
    net = Network(boss | boss.T, directed=False, actors=table)
    figure = sociogram.figure(net, positions=xy, color=department, width=width, height=height)
    return Figure(figure.view | heading(title, "Organisation chart"), figure.datasets)
