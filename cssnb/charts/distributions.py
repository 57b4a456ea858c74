"""Histograms and density curves."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from ..limits import check_size
from . import parts
from .figure import Figure, Rows, chart, heading, rows
from .parts import NUMBER, Colors, Domain, Marks, axis, layer, layered, text, tips

MAX_OVERLAID = 12


def _named(values: Any) -> dict[str, Any]:
    """One or several things to overlay, by name."""
    if not isinstance(values, Mapping | pd.DataFrame):
        return {"values": values}
    check_size("distributions for one chart", len(values.keys()), MAX_OVERLAID)
    if not len(values.keys()):
        raise ValueError("There is nothing to draw.")
    return dict(zip(text(values.keys()), (v for _, v in values.items()), strict=True))


def finite(values: Any) -> np.ndarray:
    """The finite numbers among some values, in one flat array."""
    flat = parts.numbers(values, "The values").ravel()
    return flat[np.isfinite(flat)]


def _edges(low: float, high: float, whole: bool, bins: int) -> np.ndarray:
    """Equal bins. For whole numbers, each holds equally many of them."""
    if whole:
        step = np.ceil((np.ceil(high) - np.floor(low) + 1) / bins)
        return np.arange(np.floor(low) - 0.5, np.ceil(high) + step, step)
    pad = (low == high) * max(abs(low) * 0.01, 0.005)
    return np.linspace(low - pad, high + pad, bins + 1)


@chart
def histogram(
    values: Any,
    *,
    mark: Marks = None,
    bins: int | None = None,
    colors: Colors = None,
    x_domain: Domain = None,
    y_domain: Domain = None,
    x_title: str | None = None,
    title: str | None = None,
    width: float = 560,
    height: float = 240,
) -> Figure:
    """The distribution of some values, or of ``{name: values}`` overlaid, each with area 1.

    Whole numbers get a bar each where they fit. ``mark`` draws reference lines at a number or at
    ``{label: number}``. Missing values are left out.
    """
    samples = {name: finite(sample) for name, sample in _named(values).items()}
    whole = not any((sample % 1).any() for sample in samples.values())
    data: Rows = []
    for name, sample in samples.items():
        if not len(sample):
            continue
        low, high = (sample.min(), sample.max()) if x_domain is None else x_domain
        usual = 36 if x_domain is not None else int(np.clip(len(sample) ** 0.5, 8, 36))
        usual = round(width / 5) if whole else usual
        edges = _edges(low, high, whole, bins or usual)
        # A share such as k/420 takes few values: bins that held unequally many would look combed.
        levels = np.unique(sample)
        gap = np.diff(levels).min() if len(levels) > 2 else 0
        steps = (levels - levels[0]) / (gap or 1)
        if not whole and gap > (high - low) / 400 and np.allclose(steps, steps.round(), 0, 1e-6):
            first, last = np.round((np.array([low, high]) - levels[0]) / gap, 6)
            edges = levels[0] + gap * _edges(first, last, True, bins or usual + 12)
        share = np.histogram(sample, edges)[0] / len(sample)
        at = np.flatnonzero(share)
        start, end = edges[at], edges[at + 1]
        data += rows(x=start, x2=end, y=share[at] / (end - start), share=share[at], series=name)
    x_title = x_title or getattr(values, "name", None)
    paint = parts.series(samples, colors, width=width)
    across = axis("x", x_title, x_domain, grid=False, tickCount=max(3, round(width / 80)))
    box = {"type": "rect", "opacity": 0.8 if len(samples) == 1 else 0.62, "clip": True}
    bar = layer(
        "bins",
        box | {"stroke": "white", "strokeWidth": 0.3},
        x=across,
        x2={"field": "x2"},
        y=axis("y", "Density", y_domain, zero=True, tickCount=3),
        y2={"datum": 0},
        color=paint,
        tooltip=tips(x=("from", NUMBER), x2=("to", NUMBER), share=("share", ".1%")),
    )
    return parts.marked(layered([bar], width, height, heading(title, "Histogram"), bins=data), mark)


def curves(
    data: Rows,
    paint: dict[str, Any],
    across: dict[str, Any],
    up: dict[str, Any],
    head: dict[str, Any],
    size: tuple[float, float],
) -> Figure:
    """Density curves ``y`` by ``series``, filled up to ``shade``."""
    place = {"x": across, "y": up, "color": paint}
    fill = {**place, "y": {**up, "field": "shade", "stack": None}}
    tip = tips(series="curve", x=("value", NUMBER), y=("density", NUMBER))
    layers = [
        layer("curves", {"type": "area", "opacity": 0.18, "clip": True}, **fill),
        layer(
            "curves",
            {"type": "line", "clip": True},
            **place,
            strokeDash=parts.dashes(paint),
            tooltip=tip,
        ),
    ]
    return layered(layers, *size, head, curves=data)


@chart
def beta_densities(
    priors: Any,
    *,
    interval: float | None = None,
    mark: Marks = None,
    colors: Colors = None,
    y_domain: Domain = None,
    x_title: str | None = "Probability",
    title: str | None = None,
    width: float = 560,
    height: float = 240,
) -> Figure:
    """The density of a Beta, or of several in a list or as ``{name: Beta}``.

    With ``interval``, only the central interval of that probability is shaded. A density that
    rises without bound at 0 or 1 is drawn to within 0.005 of there.
    """
    if isinstance(priors, list | tuple):
        priors = {repr(prior): prior for prior in priors}
    named = _named(priors)
    data: Rows = []
    for name, prior in named.items():
        if not hasattr(prior, "pdf"):
            raise ValueError(f"Only a Beta has a density to draw, not {prior!r}.")
        low, high = prior.interval(interval) if interval else (0, 1)
        peak = prior.mean + prior.sd * np.linspace(-4, 4, 61)
        x = np.concatenate([np.linspace(0, 1, 101), peak, [low, high, low - 1e-6, high + 1e-6]])
        x = np.unique(x.clip(0.005 * (prior.a < 1), 1 - 0.005 * (prior.b < 1)))
        y = prior.pdf(x).round(4)
        data += rows(x=x.round(7), y=y, shade=y * ((low <= x) & (x <= high)), series=name)
    figure = curves(
        data,
        parts.series(named, colors, width=width, symbolType="stroke"),
        axis("x", x_title, (0, 1), grid=False),
        axis("y", "Density", y_domain, zero=True, tickCount=3),
        heading(title, "Beta densities"),
        (width, height),
    )
    return parts.marked(figure, mark)
