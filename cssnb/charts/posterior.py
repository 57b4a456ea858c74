"""Charts of draws and of models: marginals, traces, evidence and predictive checks."""

from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from ..limits import check_option, check_size
from . import parts, theme
from .distributions import curves, finite, histogram
from .figure import Figure, Rows, chart, combine, heading, rows
from .general import bars, outline
from .parts import NUMBER, Domain, axis, field, layer, layered, text, tips

if TYPE_CHECKING:
    from ..graphstats import PredictiveCheck

MAX_PANELS = 24


def _chains(source: Any, names: Iterable[str] | None) -> dict[str, np.ndarray]:
    """Draws as (chain, draw) by name: by default, those of the single-valued parameters.

    One element of a vector of parameters is named as in ``"sensitivity[3]"``, by its label.
    """
    draws = getattr(source, "draws", source)
    draws = draws if isinstance(draws, Mapping | pd.DataFrame) else {"value": draws}
    found = {name: np.atleast_2d(parts.numbers(a, "Draws")) for name, a in draws.items()}
    singles = {name: a for name, a in found.items() if a.ndim == 2}
    chosen = list(singles if names is None else [names] if isinstance(names, str) else names)
    check_size("parameters for one chart", len(chosen), MAX_PANELS)
    for name, a in found.items():
        if a.ndim == 3 and names is not None:
            labels = getattr(source, "draw_labels", {}).get(name, range(a.shape[2]))
            singles |= {f"{name}[{label}]": a[..., i] for i, label in enumerate(labels)}
    for name in chosen:
        if name not in singles:
            raise ValueError(f"Unknown parameter {name!r}. The names start {list(singles)[:8]}.")
    return {str(name): singles[name] for name in chosen}


def _grid(figures: list[Figure], columns: int, title: str | None, kind: str) -> Figure:
    """Panels that share their colours, and so one legend."""
    figure = combine(figures, columns)
    del figure.view["resolve"]
    figure.view.update(heading(title, kind), spacing=22)
    return figure


def _columns(panels: int) -> int:
    return 2 if panels == 4 else max(1, min(panels, 3))


@chart
def statistic(fit: Any, name: Any = "arcs", *, size: int = 2000, **options: Any) -> Figure:
    """The prior and posterior of a statistic of the true network, from ``size`` networks each.

    ``name`` is as in ``fit.statistic``, and the options are those of :func:`histogram`.
    """
    draws = {
        "prior": fit.statistic(name, size=size, prior=True),
        "posterior": fit.statistic(name, size=size),
    }
    if np.ndim(draws["prior"]) > 1:
        raise ValueError(
            "This statistic has a value for each actor. Draw its summary with intervals()."
        )
    label = getattr(name, "__name__", str(name)).replace("_", " ").capitalize()
    options.setdefault("x_title", label)
    return histogram.figure(draws, **options)


def _smooth(sample: np.ndarray, low: float, high: float) -> tuple[np.ndarray, np.ndarray]:
    """A histogram blurred into a curve. It is reflected at the ends, so a bound keeps its mass."""
    from scipy.ndimage import gaussian_filter1d

    counts, edges = np.histogram(sample, 160, (low, high))
    step = edges[1] - edges[0]
    spread = np.subtract(*np.quantile(sample, [0.75, 0.25])) / 1.34
    blur = np.clip(1.2 * spread * len(sample) ** -0.2 / step, 1, 40)
    return edges[:-1] + step / 2, gaussian_filter1d(counts / (len(sample) * step), blur)


@chart
def marginals(
    fit: Any,
    names: Iterable[str] | None = None,
    *,
    priors: Mapping[str, Any] | None = None,
    truth: Mapping[str, Any] | None = None,
    title: str | None = None,
    width: float = 250,
    height: float = 130,
) -> Figure:
    """The posterior density and median of each parameter of a fit, or of ``{name: draws}``.

    ``priors`` gives, by name, anything with a ``pdf``; a latent space fit supplies its own.
    ``truth`` gives true values by name, as a simulated network's ``known`` does.
    """
    samples = {name: finite(a) for name, a in _chains(fit, names).items()}
    priors = getattr(fit, "priors", {}) if priors is None else priors
    shown = ["prior"] * any(name in priors for name in samples) + ["posterior"]
    paint, figures = parts.series(shown, symbolType="stroke"), []
    for name, sample in samples.items():
        if not len(sample):
            raise ValueError(f"{name!r} has no finite draws.")
        marks = {"median": float(np.median(sample))}
        if truth is not None and name in truth:
            marks["truth"] = truth[name]
        low, high = np.quantile(sample, [0.002, 0.998])
        pad = 0.15 * (high - low) or 0.5
        floor = -np.inf if sample.min() < 0 else 0
        ceiling = 1 if sample.min() >= 0 and sample.max() <= 1 else np.inf
        low = 0 if name.endswith("_var") else low
        x, y = _smooth(sample, max(low - pad, floor), min(high + pad, ceiling))
        data = rows(x=x, y=y, shade=y, series="posterior")
        if name in priors:
            density = priors[name].pdf(x)
            density = np.where(density > 2.5 * y.max(), np.nan, density)
            data += rows(x=x, y=density, shade=0, series="prior")
        across = axis("x", name, grid=False, tickCount=4, titleLimit=width)
        across["scale"] |= {"nice": False}
        up = axis("y", None, zero=True) | {"axis": None}
        figures.append(parts.marked(curves(data, paint, across, up, {}, (width, height)), marks))
    return _grid(figures, _columns(len(figures)), title, "Marginal posteriors")


@chart
def traces(
    fit: Any,
    names: Iterable[str] | None = None,
    *,
    x_domain: Domain = None,
    y_domain: Domain = None,
    title: str | None = None,
    width: float | None = None,
    height: float | None = None,
) -> Figure:
    """Each chain's path, for the parameters of a fit or for ``{name: (chain, draw)}``.

    A long chain is reduced to the highest and lowest draws of short stretches.
    """
    draws = _chains(fit, names)
    columns = 1 if len(draws) <= 2 else 2
    width, height = width or 720 / columns - 10, height or (200 if len(draws) == 1 else 110)
    count = max(map(len, draws.values()), default=0)
    check_size("chains for one chart", count, 32)
    paint = parts.series(
        text(range(1, count + 1)), None, "Chain", width * columns, symbolType="stroke"
    )
    figures = []
    for number, (name, chains) in enumerate(draws.items()):
        data: Rows = []
        for c, path in enumerate(chains):
            keep = outline(path, int(width * 1.2 / max(1, count / 4)))
            data += rows(x=keep + 1, y=path[keep], series=str(c + 1))
        across = axis("x", "Draw" if number >= len(draws) - columns else None, x_domain, grid=False)
        across["scale"] |= {"nice": False, "zero": True}
        path_layer = layer(
            "paths",
            {"type": "line", "strokeWidth": 1, "opacity": 0.7 if count > 1 else 1, "clip": True},
            x=across,
            y=axis("y", name, y_domain, tickCount=3, minExtent=32, titleLimit=height + 20),
            color=paint,
            tooltip=tips(series="chain", x=("draw", "d"), y=(name, NUMBER)),
        )
        figures.append(layered([path_layer], width, height, {}, paths=data))
    return _grid(figures, columns, title, "Traces")


@chart
def evidence(
    table: pd.DataFrame,
    *,
    domain: Domain = None,
    title: str | None = None,
    width: float = 620,
    height: float | None = None,
) -> Figure:
    """The table from ``compare``: each model's log evidence relative to the best, with two
    standard errors either way, beside its prior and posterior probability."""
    log, error = (parts.numbers(parts.column(table, c), c) for c in ("log_evidence", "se"))
    gap, labels = log - max(finite(log), default=0), text(table.index)
    height = height or min(38 * len(table), 440)
    x = axis("mean", "Log evidence − the best model's", domain, zero=True)
    y = parts.categories("label", labels)
    figure = {"type": "text", "dy": -11, "fontSize": 12}
    layers = [
        layer(
            "models", {"type": "rule", "color": "#b3d3ea", "clip": True}, x=x, x2={"datum": 0}, y=y
        ),
        *parts.ranges("models", x, "x", 18, {"y": y, "color": {"value": theme.POSTERIOR}}),
        layer("models", figure, x=x, y=y, text={**field("gap"), "format": ",.1f"}),
    ]
    if domain is not None:
        x["scale"]["clamp"] = True  # the printed number says how far off the scale a model is
    ends = {"lower": gap - 2 * error, "upper": gap + 2 * error}
    data = rows(label=labels, series="log evidence", mean=gap, gap=gap, **ends)
    odds = {"prior": parts.column(table, "prior"), "posterior": parts.column(table, "probability")}
    right = bars.figure(
        pd.DataFrame(odds).rename_axis(None),
        horizontal=True,
        fmt=".0%",
        domain=(0, 1),
        y_title="Probability of the model",
        width=width * 0.4,
        height=height,
    )
    both = combine([layered(layers, width * 0.6, height, {}, models=data), right])
    both.view.update(heading(title, "Evidence"))
    return both


@chart
def predictive_check(
    check: "PredictiveCheck",
    names: Iterable[str] | None = None,
    *,
    title: str | None = None,
    width: float | None = None,
    height: float = 130,
) -> Figure:
    """Each statistic as observed, against its replicates under a model or under permutation."""
    chosen = list(
        check.observed.index if names is None else [names] if isinstance(names, str) else names
    )
    check_size("statistics for one chart", len(chosen), MAX_PANELS)
    columns, figures = _columns(len(chosen)), []
    for name in chosen:
        check_option("statistic", name, check.observed.index)
        panel = histogram.figure(
            check.simulated[name],
            mark={"observed": check.observed[name]},
            colors={"values": theme.SKY},
            x_title=str(name).replace("_", " "),
            width=width or min(440, 780 / columns - 20),
            height=height,
        )
        panel.view["layer"][0]["encoding"]["y"]["axis"] = None
        figures.append(panel)
    return _grid(figures, columns, title, "Observed statistics against replicates")
