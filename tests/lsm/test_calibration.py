"""The whole sampler, against simulation-based calibration and importance sampling."""

from dataclasses import replace

import numpy as np
import pytest
from scipy import special, stats

from cssnb.lsm.priors import InverseGamma, Normal

from . import oracle


def quantities(model, draws, net):
    """(draw, quantity): the scalars, two pairs' predictors, and last the log likelihood."""
    pairs = oracle.predictors(model, draws, np.array([0, 1]), np.array([1, 2]))
    fit = oracle.log_chances(model, draws, net).sum(axis=1)
    return np.column_stack([*(draws[name] for name in model.priors), *pairs, fit])


def smallest_p_value(family, latent, wrong=None, runs=100, n=7):
    """Of the tests that the truth's ranks are uniform, times the number of tests."""
    rng, directed = np.random.default_rng(0), oracle.KINDS.index((family, latent)) % 2 == 0
    model = oracle.example(family, latent, n, directed, rng)
    fitted = replace(model, priors={**model.priors, **(wrong or {})})
    truths, ranks = oracle.from_prior(model, n, directed, runs, rng), []
    for run in range(runs):
        truth = {name: values[run : run + 1] for name, values in truths.items()}
        net = oracle.network(model, truth, n, directed, rng)
        draws = oracle.from_fit(oracle.fit(net, fitted, run, chains=1, draws=200, warmup=100))
        values = quantities(model, {k: np.concatenate([truth[k], draws[k]]) for k in draws}, net)
        ranks.append(((values < values[0]).sum(axis=0) + rng.random()) / len(values))
    folded = 2 * np.abs(np.array(ranks) - 0.5)  # sees posteriors that are too wide or too narrow
    p_values = stats.kstest(np.hstack([ranks, folded]), "uniform").pvalue
    return p_values.min() * len(p_values)


@pytest.mark.parametrize("family, latent", oracle.KINDS)
def test_ranks_are_uniform(family, latent):
    assert smallest_p_value(family, latent) > 1e-4


@pytest.mark.parametrize(
    "wrong", [{"latent_var": InverseGamma(6, 3)}, {"intercept": Normal(1.8, 0.8)}], ids=str
)
def test_control_ranks_under_a_wrong_prior_are_not(wrong):
    assert smallest_p_value("bernoulli", "distance", wrong) < 1e-4


def largest_gap(family, latent, wrong=None, size=100_000, draws=10_000, **options):
    """Between the sampler and prior draws weighted by their likelihood, in standard errors.

    It compares the shares below each quantity's quartiles, and sees errors of about 0.02.
    """
    rng, directed = np.random.default_rng(1), oracle.KINDS.index((family, latent)) % 2 == 1
    n = 3 if directed else 4
    model = oracle.example(family, latent, n, directed, rng)
    prior = oracle.from_prior(model, n, directed, size, rng)
    net = oracle.network(model, {k: v[:1] for k, v in prior.items()}, n, directed, rng)
    fitted = replace(model, priors={**model.priors, **(wrong or {})})
    draws = oracle.from_fit(oracle.fit(net, fitted, draws=draws, thin=1, **options))
    sampled, exact = quantities(model, draws, net), quantities(model, prior, net)
    weights, gaps = special.softmax(exact[:, -1]), []
    for cut in np.quantile(sampled, [0.25, 0.5, 0.75], axis=0):
        share = weights @ (exact < cut)
        batches = (sampled < cut).reshape(80, -1, len(cut)).mean(axis=1)
        variance = weights**2 @ ((exact < cut) - share) ** 2 + batches.var(axis=0) / 79
        gaps.append(np.abs(batches.mean(axis=0) - share) / np.sqrt(variance))
    return np.max(gaps)


@pytest.mark.parametrize("family, latent", oracle.KINDS)
def test_tiny_posteriors_match_importance_sampling(family, latent):
    assert largest_gap(family, latent) < 5


@pytest.mark.parametrize("family, latent", [("poisson", "distance"), ("normal", "inner")])
def test_tempering_keeps_the_posterior(family, latent):
    assert largest_gap(family, latent, draws=2500, temper=True) < 5


def test_control_swapping_without_the_test_does_not(monkeypatch):
    class Careless(np.random.Generator):
        def standard_exponential(self):
            return np.inf

    monkeypatch.setattr("cssnb.lsm.fit.stream", lambda *key: Careless(np.random.SFC64(key)))
    assert largest_gap("poisson", "distance", draws=2500, temper=True) > 5


def test_control_a_slightly_wrong_prior_does_not():
    assert largest_gap("bernoulli", "distance", {"latent_var": InverseGamma(6, 1.6)}) > 5
