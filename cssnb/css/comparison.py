"""Comparing models of one survey by their evidence, and averaging over them."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from ..network import Network
from .joint.result import JointFit
from .result import CSSFit

Weights = Mapping[str, float] | Sequence[float] | None


def compare(fits: Mapping[str, CSSFit], prior: Weights = None) -> pd.DataFrame:
    """Each model's log evidence, log Bayes factor against the best, and posterior probability.

    ``prior`` weighs the models, equally by default; the weights need not sum to 1.
    """
    _check_comparable(fits)
    table = pd.DataFrame(
        [(fit.log_evidence, fit.log_evidence_se) for fit in fits.values()],
        index=pd.Index(list(fits), name="model"),
        columns=["log_evidence", "se"],
    )
    for name in table.index[table["log_evidence"].isna()]:
        raise ValueError(
            f"The evidence for {name!r} cannot be estimated from its draws. Refit it with more "
            "draws or fewer categories, or use compare_held_out(reports, models)."
        )
    table["log_bayes_factor"] = table["log_evidence"] - table["log_evidence"].max()
    table["prior"] = _weights(list(fits), prior)
    with np.errstate(divide="ignore"):
        log_posterior = table["log_bayes_factor"] + np.log(table["prior"])
    table["probability"] = np.exp(log_posterior - np.logaddexp.reduce(log_posterior.to_numpy()))
    table["entropy"] = [fit.entropy for fit in fits.values()]
    return table


def average_network(fits: Mapping[str, CSSFit], prior: Weights = None) -> Network:
    """Tie probabilities averaged over the models, each weighted by its posterior probability."""
    weights = compare(fits, prior)["probability"]
    average = sum(weights[name] * fit.tie_probability for name, fit in fits.items())
    return next(iter(fits.values())).reports.network(np.clip(average, 0, 1), "Model average")


def _check_comparable(fits: Mapping[str, CSSFit]) -> None:
    if not isinstance(fits, Mapping) or not fits:
        raise ValueError('Pass the fits by name, as in compare({"M1": fit1, "M2": fit2}).')
    first = next(iter(fits))
    for name, fit in fits.items():
        if not isinstance(fit, CSSFit):
            raise ValueError(
                f"{name!r} is a {type(fit).__name__}; compare takes fits from fit_css."
            )
        if isinstance(fit, JointFit):
            raise ValueError(
                f"{name!r} has a latent space prior, whose evidence cannot be estimated reliably. "
                "Use compare_held_out(reports, models), which scores held-out reports."
            )
        a, b = fit.reports, fits[first].reports
        columns = ("perceiver", "sender", "receiver", "tie", "pairs")
        if not all(np.array_equal(getattr(a, c), getattr(b, c)) for c in columns):
            raise ValueError(
                f"{name!r} and {first!r} were fitted to different reports, so their evidence "
                "cannot be compared."
            )


def _weights(names: list[str], prior: Weights) -> np.ndarray:
    if isinstance(prior, Mapping | pd.Series):
        if set(prior.keys()) != set(names):
            raise ValueError(f"`prior` must weigh exactly {names}, not {list(prior.keys())}.")
        prior = [prior[name] for name in names]
    weights = np.ones(len(names)) if prior is None else np.asarray(prior, float)
    if weights.shape != (len(names),) or (weights < 0).any() or not 0 < weights.sum() < np.inf:
        raise ValueError(f"`prior` needs {len(names)} weights, none negative and not all zero.")
    return weights / weights.sum()
