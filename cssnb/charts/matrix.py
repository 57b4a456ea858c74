"""Charts made of coloured cells: sociomatrices and tables."""

from collections.abc import Hashable, Iterable, Mapping
from typing import Any

import numpy as np
import pandas as pd

from ..labels import attribute, position
from ..limits import check_size
from ..network import Network, distance_table
from ..reports import Reports
from . import parts, theme
from .figure import MAX_MARKS, Figure, Spec, chart, heading, rows
from .parts import Domain, categories, field, layer, layered, text, tips
from .ties import as_network, changes, value_range

EVERY_CELL = 60  # up to this many actors, even an empty cell is a mark that can be clicked
NO_DATA, UNDER_CROSS = "#f6dfb2", "#fde9dc"


def _shade(domain: Iterable[float], legend: Spec | None) -> Spec:
    low, high = map(float, domain)
    colors = theme.DIVERGING if low < 0 and low == -high else theme.SEQUENTIAL
    stops = np.linspace(low, high, len(colors)).tolist()
    scale = {"domain": stops, "range": colors, "clamp": True, "interpolate": "rgb"}
    return {**field("value"), "scale": scale, "legend": legend}


def _figures(domain: Iterable[float], fmt: str, size: float, **at: Any) -> Spec:
    """Each cell's value in ink, or in white where the cell is dark."""
    low, high = map(float, domain)
    dark = f"abs(datum.value) > {0.75 * high}"
    if low != -high:
        dark = f"datum.value > {low + 0.6 * (high - low)}"
    color = {"condition": {"test": dark, "value": "white"}, "value": theme.INK}
    label = {**field("value"), "format": fmt}
    return layer("cells", {"type": "text", "fontSize": size}, **at, text=label, color=color)


@chart
def sociomatrix(
    net: Any,
    *,
    reference: Any = None,
    order: str | None = None,
    highlight: Hashable = None,
    numbers: bool = False,
    domain: Domain = None,
    label: str = "tie",
    legend: bool | None = None,
    title: str | None = None,
    size: float = 380,
) -> Figure:
    """A network, or a fit's tie probabilities, as a matrix with senders in rows.

    Ties added to or missing from ``reference`` are marked. ``order`` groups the actors by an
    attribute, ``highlight`` frames one actor's row and column, and ``numbers`` prints the values,
    which ``label`` names. Pairs with no data are sand-coloured. A 0/1 network has no colour bar
    unless ``legend`` is true.
    """
    net = as_network(net)
    names, values, step = text(net.labels), net.values, size / net.n
    ranked, cuts = np.arange(net.n), np.array([])
    if order is not None:
        groups = pd.factorize(attribute(net.actors, order), sort=True)[0]
        ranked = np.argsort(groups, kind="stable")
        cuts = np.flatnonzero(np.diff(groups[ranked])) + 1
    domain = value_range(values) if domain is None else domain

    def cells(mask: np.ndarray, **more: Any) -> list[Spec]:
        j, k = np.nonzero(mask)
        value = values[j, k].round(4)
        return rows(j=j, k=k, sender=names[j], receiver=names[k], value=value, **more)

    possible = net.pairs | net.pairs.T
    visible = np.abs(values) > (0.01 * domain[-1] if net.n > EVERY_CELL else -1)
    data = {
        "cells": cells(possible & visible),
        "gaps": cells(possible & np.isnan(values), series="no data"),
        "diagonal": cells(~possible),
    }
    ends = ("Sender", "Receiver") if net.directed else ("Actor", "Actor")
    look = {
        "labelFontSize": float(np.clip(step * 0.63, 10, 14)),
        "values": names[ranked][:: int(np.ceil(12 / step))].tolist(),
        "labelLimit": 90,
    }
    across = {"orient": "top", "labelAngle": parts.slant(names, step), **look}
    if step < 20 and max(map(len, names)) > 2:
        across["labelAngle"] = -90
    at = {
        "x": categories("receiver", names[ranked], ends[1], **across),
        "y": categories("sender", names[ranked], ends[0], **look),
    }
    box = {"type": "rect", "stroke": "white", "strokeWidth": 1 if step > 7 else 0}
    shades = not np.isin(np.nan_to_num(values), (0, 1)).all() if legend is None else legend
    key = {"title": label, "gradientLength": min(150, size / 2.5), "tickCount": 2}
    pair = tips(sender="from", receiver="to")
    tip = pair + tips(value=(label, ".3~f"))
    layers = [
        layer("cells", box, **at, fill=_shade(domain, key if shades else None), tooltip=tip),
        layer("gaps", {**box, "color": NO_DATA}, **at, tooltip=pair + tips(series=label)),
        layer("diagonal", {**box, "color": "#d3d8de"}, **at),
    ]
    if numbers:
        layers.append(_figures(domain, ".2~f", min(16, step / 2.6), **at))
    if reference is not None:
        added, missing = changes(net, reference)
        data["changes"] = cells(added, series="added") + cells(missing, series="missing")
        colors = {"added": theme.ADDED, "missing": theme.MISSING}
        color = parts.series(colors, colors, symbolStrokeWidth=0)
        color["legend"] = None if legend is False else color["legend"]
        shape = {**color, "scale": {"domain": list(colors), "range": ["cross", "circle"]}}
        dot = {"type": "point", "filled": True, "opacity": 1, "size": min(0.55 * step**2, 200)}
        dot |= {"stroke": "white", "strokeWidth": step / 20}
        if step < 12:  # a small cross is lost on a dark cell
            only = {"transform": [{"filter": "datum.series == 'added'"}]}
            layers.append(layer("changes", {**box, "color": UNDER_CROSS}, **at) | only)
            dot["strokeWidth"] = 0
        layers.append(layer("changes", dot, **at, color=color, shape=shape, tooltip=tip))
    edges = cuts * step
    if highlight in net.actors.index:
        start = np.flatnonzero(ranked == position(net.actors, highlight, "actor"))[0] * step
        edges = np.append(edges, [start, start + step])
    data["lines"] = rows(x=edges, x2=edges, y=0, y2=size) + rows(y=edges, y2=edges, x=0, x2=size)
    pixels = {name: {**field(name), "scale": None} for name in "xy"} | parts.FAR_CORNER
    layers.append(
        layer("lines", {"type": "rule", "color": theme.INK, "strokeWidth": 1.2}, **pixels)
    )
    head = heading(title, "Sociomatrix") | {"view": {"fill": theme.PAPER}}
    return layered(layers, size, size, head, **data)


@chart
def slices(
    reports: Reports,
    informants: Iterable[Hashable] | None = None,
    *,
    columns: int = 7,
    title: str | None = None,
    size: float | None = None,
) -> Figure:
    """Each informant's reports as a small sociomatrix, with their own ties in orange.

    Without ``informants``, as many of the first are shown as stay legible.
    """
    everyone = reports.informants.index.tolist()
    chosen = everyone[: 28 if reports.n <= 60 else 4] if informants is None else list(informants)
    check_size("informants for one chart", len(chosen), 100)
    columns = max(1, min(columns, len(chosen)))
    size = size or min(260, 840 // columns - 14)
    names, data = text(reports.labels), []
    for place, (informant, panel) in enumerate(zip(chosen, text(chosen), strict=True)):
        made = reports.perceiver == position(reports.informants, informant, "informant")
        yes = made & (reports.tie == 1)
        j, k, own = reports.sender[yes], reports.receiver[yes], reports.own[yes]
        if not reports.directed:
            j, k, own = np.append(j, k), np.append(k, j), np.tile(own, 2)
        kind = np.where(own, "own tie", "others' tie")
        # A row with no cell keeps the panel of an informant who reports no tie.
        data += rows(
            j=np.nan, k=np.nan, sender="", receiver="", series="own tie", panel=panel, place=place
        )
        data += rows(
            j=j, k=k, sender=names[j], receiver=names[k], series=kind, panel=panel, place=place
        )
    check_size("marks for one chart", len(data), MAX_MARKS)
    scale = {"domain": [0, reports.n], "nice": False}
    inner = layer(
        None,
        {"type": "rect"},
        x={**field("k"), "scale": scale, "axis": None},
        y={**field("j"), "scale": {**scale, "reverse": True}, "axis": None},
        x2={"field": "k2"},
        y2={"field": "j2"},
        color=parts.series(["others' tie", "own tie"], title="Reported (senders in rows):"),
        tooltip=tips(panel="informant", sender="from", receiver="to"),
    )
    least = max(1, 2 * reports.n / size)  # no tie is smaller than two pixels
    inner["transform"] = [{"calculate": f"datum.{a} + {least}", "as": f"{a}2"} for a in "jk"]
    inner |= {"width": size, "height": size, "view": {"fill": theme.PAPER}}
    cut = informants is None and len(chosen) < reports.m
    note = f"The first {len(chosen)} of {reports.m} informants" * cut
    return parts.facets(inner, data, columns, heading(title, "Informants' slices", note))


@chart
def heat_table(
    table: pd.DataFrame,
    *,
    fmt: str = ",.3~r",
    domain: Domain = None,
    label: str = "value",
    x_title: str | None = None,
    y_title: str | None = None,
    title: str | None = None,
    width: float | None = None,
    height: float | None = None,
) -> Figure:
    """A table of numbers with each cell shaded by its value. ``fmt`` is a d3 format, as ".0%"."""
    table = pd.DataFrame(table)
    values = parts.numbers(table, "The table's cells")
    if not values.size:
        raise ValueError("The table is empty.")
    if table.index.has_duplicates or table.columns.has_duplicates:
        raise ValueError("The table's rows, and its columns, need distinct labels.")
    down, across = text(table.index), text(table.columns)
    cell = int(np.clip(7 * max(map(len, across)), 68, 115))
    width, height = width or min(cell * len(across), 700), height or min(42 * len(down), 440)
    if domain is None:
        finite = values[np.isfinite(values)]
        low, high = (finite.min(), finite.max()) if finite.any() else (0, 1)
        top = max(-low, high)
        domain = (
            (-top, top)
            if low < 0 < high
            else (0, high)
            if low >= 0
            else (low, high + (low == high))
        )
    j, k = np.nonzero(np.isfinite(values))
    x_title, y_title = x_title or table.columns.name, y_title or table.index.name
    step, rise = width / len(across), height / len(down)
    angle = parts.slant(across, step)
    at = {
        "x": categories(
            "column", across, x_title, orient="top", labelAngle=angle, labelOverlap=step < 14
        ),
        "y": categories("row", down, y_title, labelOverlap=rise < 14),
    }
    roomy = step >= 30 and rise >= 14
    box = {"type": "rect", "stroke": "white", "strokeWidth": 2 * roomy}
    tip = tips(row="row", column="column", value=(label, fmt))
    color = _shade(domain, None if roomy else {"title": label})
    layers = [layer("cells", box, **at, color=color, tooltip=tip)]
    if roomy:
        layers.append(_figures(domain, fmt, min(15, step / 3.2, rise * 0.7), **at, tooltip=tip))
    cells = rows(j=j, k=k, row=down[j], column=across[k], value=values[j, k])
    return layered(layers, width, height, heading(title, "Table"), cells=cells)


@chart
def distances(networks: Mapping[str, Network], **options: Any) -> Figure:
    """The number of ties on which each two estimates differ. Options are as in ``heat_table``."""
    defaults: dict[str, Any] = {
        "fmt": ",d",
        "label": "ties that differ",
        "title": "Ties on which estimates differ",
    }
    return heat_table.figure(distance_table(networks), **(defaults | options))
