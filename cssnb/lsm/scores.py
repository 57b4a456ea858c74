"""Choosing terms and dimension by how well a model predicts ties that it has not seen."""

import warnings
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from ..chains import resolve_seed, stream
from ..diagnostics import FitWarning
from ..limits import check_count
from ..network import Network
from .design import Design
from .fit import fit_lsm
from .model import LatentSpaceModel


def auc(scores: np.ndarray, tied: np.ndarray) -> float:
    """The chance that a tie scores above a non-tie; NaN unless there are both."""
    ties, others = int(tied.sum()), int((~tied).sum())
    if not ties or not others:
        return float("nan")
    ranks = pd.Series(scores).rank().to_numpy()
    return float((ranks[tied].sum() - ties * (ties + 1) / 2) / (ties * others))


def score_table(names: list[str], by_dyad: list[np.ndarray]) -> pd.DataFrame:
    """Each model's total log score, its difference from the best, and that one's standard error."""
    scores = np.array(by_dyad)
    gaps = scores - scores[scores.sum(axis=1).argmax()]
    columns = {
        "log_score": scores.sum(axis=1),
        "difference": gaps.sum(axis=1),
        "se": gaps.std(axis=1) * np.sqrt(gaps.shape[1]),
    }
    return pd.DataFrame(columns, pd.Index(names, name="model"))


def warn_rough(name: str) -> None:
    """Warn whoever asked for scores that the chains of one model disagree."""
    note = f"The chains of {name!r} disagree, so its score is rough. Raise `draws`."
    warnings.warn(note, FitWarning, stacklevel=3)


def cross_validate(
    net: Network,
    models: Mapping[str, LatentSpaceModel],
    folds: int = 5,
    *,
    seed: int | None = None,
    chains: int = 2,
    draws: int = 500,
    **options: Any,
) -> pd.DataFrame:
    """Score each model on pairs that were hidden from its fit, one of ``folds`` at a time.

    A pair is hidden in both directions, and all models get the same folds. ``log_score`` sums the
    ties' log predictive probabilities, and higher is better; ``difference`` is from the best model,
    with its standard error ``se``. ``auc`` ranks ties above 0 against the rest, and
    ``squared_error`` is the mean squared error of the expected tie. ``options`` go to ``fit_lsm``.
    """
    if not isinstance(models, Mapping) or not models:
        raise ValueError('`models` is a dict, such as {"2-d": LatentSpaceModel(dim=2)}.')
    if len({model.family == "normal" for model in models.values()}) > 1:
        raise ValueError("The normal family's densities cannot be compared with probabilities.")
    masks = [Design(net, model).possible for model in models.values()]
    scored = np.logical_and.reduce([*masks, net.pairs, ~np.isnan(net.values)])
    dyads = np.triu(scored | scored.T)
    check_count("folds", folds, 2)
    if folds > dyads.sum():
        raise ValueError(f"{dyads.sum()} observed pairs cannot fill {folds} folds.")
    seed, fold = resolve_seed(seed), np.zeros(dyads.shape, int)
    fold[dyads] = 1 + stream(seed).permutation(dyads.sum()) % folds
    fold += fold.T

    rows, by_dyad = [], []
    for name, model in models.items():
        logs, chance, mean = np.zeros((3, net.n, net.n))
        for k in range(1, folds + 1):
            hidden = fold == k
            rest = net.with_values(np.where(hidden, np.nan, net.values))
            fit = fit_lsm(rest, model, seed=seed, chains=chains, draws=draws, warn=False, **options)
            if fit.convergence_note and fit.summary()["rhat"].max() > 1.2:
                warn_rough(name)
            hidden &= scored
            logs[hidden] = fit.log_predictive(net)[hidden]
            chance[hidden], mean[hidden] = fit.tie_probability[hidden], fit.expected_ties[hidden]
        y = net.values[scored]
        rows.append((auc(chance[scored], y > 0), np.mean((mean[scored] - y) ** 2)))
        by_dyad.append((logs + logs.T)[dyads])
    table = score_table(list(models), by_dyad)
    table[["auc", "squared_error"]] = rows
    return table
