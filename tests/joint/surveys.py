"""Simulated surveys, and the posterior's density in plain NumPy with the network summed out."""

import numpy as np
from scipy.special import expit

from cssnb import Reports
from cssnb.css.partitions import as_partition
from cssnb.diagnostics import rhat_ess


def own_ties(n, directed=True):
    """A double-sampled design: everyone is asked about their own ties."""
    j, k = np.nonzero(~np.eye(n, dtype=bool))
    i, j, k = np.r_[j, k], np.r_[j, j], np.r_[k, k]
    return Reports.from_indices(i, j, k, 0 * i, actors=range(1, n + 1), directed=directed)


def worst(fit):
    """The largest R-hat and the smallest effective sample size, over all of a fit's draws."""
    found = [rhat_ess(values) for values in fit.draws.values()]
    return max(np.nanmax(rhat) for rhat, _ in found), min(np.nanmin(ess) for _, ess in found)


def given(reports, model, competence, chance):
    """log p(reports | parameters), and each tie's probability given both, for each draw.

    ``competence`` is (draw, category, 2) and ``chance`` broadcasts to (draw, cell).
    """
    category = as_partition(model.partition).assign(reports)[0]
    cell = np.cumsum(reports.pairs)[reports.sender * reports.n + reports.receiver] - 1
    counts = np.zeros((2, competence.shape[1], reports.pairs.sum()))
    np.add.at(counts, (reports.tie, category, cell), 1)
    hit, rejection = np.moveaxis(np.clip(competence, 1e-15, 1 - 1e-15), 2, 0)
    with np.errstate(divide="ignore"):
        on = np.log(hit) @ counts[1] + np.log1p(-hit) @ counts[0] + np.log(chance)
        off = np.log1p(-rejection) @ counts[1] + np.log(rejection) @ counts[0] + np.log1p(-chance)
    return np.logaddexp(on, off).sum(axis=1), expit(on - off)


def slopes(density, theta, step=3e-3):
    """Central differences."""
    shifts = step * np.eye(len(theta))
    return np.array([density(theta + s) - density(theta - s) for s in shifts]) / (2 * step)


def smallest_p_value(ranks):
    """Whether any column of ranks departs from uniform, in location or in width."""
    from scipy.stats import kstest

    ranks = np.array(ranks)
    return kstest(np.hstack([ranks, 2 * np.abs(ranks - 0.5)]), "uniform").pvalue.min()


def rank(draws, truth, rng):
    return np.mean(draws < truth) + rng.random() * np.mean(draws == truth)
