"""Convergence diagnostics and posterior summaries, for every model."""

import html
from collections.abc import Iterable, Mapping

import numpy as np
import pandas as pd

MAX_RHAT = 1.01
MIN_ESS_PER_CHAIN = 100


class FitWarning(UserWarning):
    """A fit should not be taken at face value."""


def _varying(draws: np.ndarray) -> np.ndarray:
    """Which parameters of (chain, draw, parameter) draws move by more than rounding error."""
    low, high = draws.min(axis=(0, 1)), draws.max(axis=(0, 1))
    return high - low > 1e-12 * np.maximum(np.abs(low), np.abs(high))


def rhat_ess(draws: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Rank-normalised split R-hat and bulk ESS of (chain, draw, ...) draws, by ArviZ.

    Both are NaN for a constant. A single chain is compared with itself, half against half.
    """
    from arviz_stats.base import array_stats

    flat = draws.reshape(*draws.shape[:2], -1)
    rhat, ess = np.full((2, flat.shape[2]), np.nan)
    moving = _varying(flat)
    if moving.any() and flat.shape[1] >= 8:
        x = np.ascontiguousarray(np.moveaxis(flat[:, :, moving], 2, 0), dtype=float)
        half = x.shape[2] // 2
        with np.errstate(invalid="ignore", divide="ignore"):
            ess[moving] = array_stats.ess(x, method="bulk")
            if x.shape[1] == 1:
                x = x[:, :, : 2 * half].reshape(len(x), 2, half)
            rhat[moving] = array_stats.rhat(x)
    return rhat.reshape(draws.shape[2:]), ess.reshape(draws.shape[2:])


def rough_rhat(draws: np.ndarray) -> float:
    """The largest R-hat of (chain, draw, ...) draws, from variances alone: for gross faults."""
    between, within = draws.mean(axis=1).var(axis=0, ddof=1), draws.var(axis=1).mean(axis=0)
    return float(np.sqrt(1 + np.max(between / (within + 1e-24))))


def _suspects(draws: np.ndarray) -> np.ndarray:
    """The few parameters that mix worst by batch means, unless all are clearly fine.

    Ranks and autocorrelations of every parameter would cost more than the sampling.
    """
    chains, length, size = draws.shape
    batches = min(10, length - length % 2)
    means = draws[:, : length - length % batches].reshape(chains * batches, -1, size).mean(axis=1)
    thinned = draws[:, :: max(1, length // 250)]
    with np.errstate(invalid="ignore", divide="ignore"):
        variance = thinned.var(axis=(0, 1))
        ess = len(means) * variance / means.var(axis=0)
        halves = means.reshape(2 * chains, -1, size).mean(axis=1)  # what split R-hat compares
        ess[halves.var(axis=0) > 0.015 * variance] *= 0.01
        widths = thinned.std(axis=1)  # chains of unlike widths fail the folded R-hat
        ess[widths.max(axis=0) > 1.5 * widths.min(axis=0)] *= 0.01
    ess[~_varying(thinned)] = np.inf
    worst = np.argsort(ess)[:4]
    return worst[ess[worst] < 2 * MIN_ESS_PER_CHAIN * chains]


def convergence_note(draws: Mapping[str, np.ndarray]) -> str | None:
    """A plain-words warning if R-hat or ESS fails on any of these (chain, draw, ...) draws."""
    rhats, sizes = [(0.0, "")], [(np.inf, "")]
    for name, values in draws.items():
        flat = values.reshape(*values.shape[:2], -1)
        chains, length = flat.shape[:2]
        if length < 8:
            return f"{length} draws a chain are too few to check convergence. Raise `draws`."
        suspects = _suspects(flat)
        if len(suspects):
            rhat, ess = rhat_ess(flat[:, :, suspects])
            rhats += [(r, name) for r in rhat if not np.isnan(r)]
            sizes += [(e, name) for e in ess if not np.isnan(e)]
    faults = []
    if max(rhats)[0] > MAX_RHAT:
        faults.append("R-hat is {:.3f} for {}".format(*max(rhats)) + f" (above {MAX_RHAT})")
    if min(sizes)[0] < MIN_ESS_PER_CHAIN * chains:
        faults.append(
            "the effective sample size is {:.0f} for {}".format(*min(sizes))
            + f" (below {MIN_ESS_PER_CHAIN * chains})"
        )
    if not faults:
        return None
    return f"The chains may not have converged: {' and '.join(faults)}. Raise `draws`."


def interval(draws: np.ndarray, prob: float = 0.95, shortest: bool = False) -> np.ndarray:
    """The (lower, upper) ends of a credible interval along the first axis.

    It has equal tails, or is the shortest that holds ``prob`` of the draws.
    """
    if not 0 < prob < 1:
        raise ValueError(f"`prob` is a probability such as 0.95, not {prob!r}.")
    if not shortest:
        return np.quantile(draws, [(1 - prob) / 2, (1 + prob) / 2], axis=0)
    x = np.sort(draws, axis=0)
    span = min(int(prob * len(x)), len(x) - 1)
    start = np.argmin(x[span:] - x[: len(x) - span], axis=0)
    return np.take_along_axis(x, np.stack([start, start + span]), axis=0)


def summarise(
    draws: Mapping[str, np.ndarray],
    labels: Mapping[str, Iterable[object]] | None = None,
    prob: float = 0.95,
    shortest: bool = False,
) -> pd.DataFrame:
    """One row per scalar: mean, sd, median, lower, upper, rhat and ess.

    Draws are (chain, draw), or (chain, draw, k) with ``labels[name]`` naming the k elements.
    """
    tables = []
    for name, values in draws.items():
        flat = values.reshape(*values.shape[:2], -1)
        pooled = flat.reshape(-1, flat.shape[2])
        elements = (labels or {}).get(name, range(flat.shape[2]))
        rows = [name] if values.ndim == 2 else [f"{name}[{e}]" for e in elements]
        columns = [
            pooled.mean(axis=0),
            pooled.std(axis=0),
            np.median(pooled, axis=0),
            *interval(pooled, prob, shortest),
            *rhat_ess(flat),
        ]
        names = ["mean", "sd", "median", "lower", "upper", "rhat", "ess"]
        tables.append(pd.DataFrame(dict(zip(names, columns, strict=True)), index=rows))
    return pd.concat(tables).rename_axis("parameter")


class Summary(pd.DataFrame):
    """A DataFrame that shows the fit's notes, kept in ``attrs["notes"]``, above itself."""

    def __repr__(self) -> str:
        return "".join(f"{note}\n\n" for note in self.attrs.get("notes", [])) + super().__repr__()

    def _repr_html_(self) -> str:
        notes = (f"<p><b>Note.</b> {html.escape(n)}</p>" for n in self.attrs.get("notes", []))
        return "".join(notes) + (super()._repr_html_() or "")


def with_notes(table: pd.DataFrame, notes: Iterable[str]) -> Summary:
    """A table that shows these notes whenever it is displayed."""
    summary = Summary(table)
    summary.attrs["notes"] = list(notes)
    return summary
