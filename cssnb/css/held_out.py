"""Comparing models of one survey by how well they predict reports that they have not seen."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from ..chains import resolve_seed, stream
from ..diagnostics import rough_rhat
from ..limits import check_count
from ..lsm.scores import score_table, warn_rough
from ..reports import Reports
from .fit import fit_css
from .model import CSSModel
from .partitions import Listed, as_partition
from .result import CSSFit
from .scoring import expit


def compare_held_out(
    reports: Reports,
    models: Mapping[str, CSSModel],
    folds: int = 5,
    *,
    seed: int | None = None,
    chains: int = 2,
    draws: int = 300,
    **options: Any,
) -> pd.DataFrame:
    """Score each model on reports that were hidden from its fit, one of ``folds`` at a time.

    All models get the same folds, and a tie's reports are spread over them. ``log_score`` sums the
    reports' log predictive probabilities, and higher is better. ``difference`` is from the best
    model, with its standard error ``se`` over pairs of actors. ``options`` go to ``fit_css``.
    """
    if not isinstance(reports, Reports):
        raise TypeError(f"Expected Reports, not {type(reports).__name__}.")
    if not isinstance(models, Mapping) or {type(m) for m in models.values()} != {CSSModel}:
        raise ValueError('`models` is a dict of models, not fits, such as {"plain": CSSModel()}.')
    check_count("folds", folds, 2)
    if folds > len(reports):
        raise ValueError(f"{len(reports)} reports cannot fill {folds} folds.")
    seed, j, k = resolve_seed(seed), reports.sender, reports.receiver
    rng, cell = stream(seed), reports.cell
    order = np.argsort(rng.permutation(cell.max() + 1)[cell] + rng.random(len(cell)))
    fold = np.argsort(order) % folds
    dyad = np.unique(np.minimum(j, k) * reports.n + np.maximum(j, k), return_inverse=True)[1]

    by_dyad = []
    for name, model in models.items():
        category, categories = as_partition(model.partition).assign(reports)
        yes = np.empty(len(reports))
        for hidden in fold == np.arange(folds)[:, None]:
            kept = replace(model, partition=Listed(name, category[~hidden], tuple(categories)))
            settings = {"seed": seed, "chains": chains, "draws": draws, **options, "warn": False}
            fit = fit_css(reports.select(~hidden), kept, **settings)
            if draws < 4 or max(rough_rhat(_halves(x)) for x in fit.draws.values()) > 1.2:
                warn_rough(name)
            yes[hidden] = _chance_of_yes(fit, cell[hidden], category[hidden])
        with np.errstate(divide="ignore"):
            by_dyad.append(np.bincount(dyad, np.log(np.where(reports.tie, yes, 1 - yes))))
    return score_table(list(models), by_dyad)


def _halves(draws: np.ndarray) -> np.ndarray:
    """Each chain as two, so that even one has something to disagree with."""
    half = draws.shape[1] // 2
    return np.concatenate([draws[:, :half], draws[:, -half:]])


def _chance_of_yes(fit: CSSFit, cell: np.ndarray, category: np.ndarray) -> np.ndarray:
    """The predictive probability of a yes, from each of these categories on each of these cells."""
    size = min(fit.sample.arcs.size, 1000)
    competences = expit(fit.sample.competence[fit._pick(size)])
    ties = (p for batch in fit._given_draws(size) for p in batch)
    total = np.zeros(len(cell))
    for tie, (sensitivity, specificity) in zip(ties, competences.swapaxes(1, 2), strict=True):
        total += tie[cell] * sensitivity[category] + (1 - tie[cell]) * (1 - specificity[category])
    return total / size
