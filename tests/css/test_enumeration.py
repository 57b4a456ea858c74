"""Tiny random surveys, against brute force."""

from dataclasses import replace

import numpy as np
import pytest

import cssnb
from cssnb import Beta, CSSModel, PointMass, Population, teaching
from tests.css import oracle

FLAT, GOOD = Beta(1, 1), Beta(6, 2)
MODELS = {
    "flat": CSSModel("perceiver", FLAT, FLAT, 0.5),
    "lopsided": CSSModel("own", {"own": Beta(50, 1), "other": Beta(1, 4)}, Beta(2, 9), 0.2),
    "mirror wins": CSSModel("pooled", Beta(2, 6), Beta(2, 5), 0.5),
    "two far modes": CSSModel("perceiver", Beta(0.2, 0.15), Beta(0.2, 0.2), 0.4),
    "learnt density": CSSModel("perceiver", GOOD, Beta(3, 2), Beta(1, 3)),
    "extreme": CSSModel("own", FLAT, {"own": Beta(1e30, 1), "other": FLAT}, 0.5),
    "both extreme": CSSModel(
        "own", {"own": Beta(1e6, 1), "other": FLAT}, {"own": Beta(1e18, 1), "other": FLAT}, 0.5
    ),
    "point masses": CSSModel(
        "own", {"own": PointMass(1), "other": PointMass(0.7)}, Beta(3, 2), Beta(2, 2)
    ),
    "ordered": CSSModel("perceiver", FLAT, FLAT, 0.5, ordered=True),
    "ordered against the prior": CSSModel("pooled", Beta(2, 9), Beta(3, 7), 0.3, ordered=True),
    "tied": CSSModel("perceiver", Beta(3, 2), tie_prior=0.5, tied=True),
    "tied and ordered": CSSModel("pooled", FLAT, tie_prior=Beta(1, 1), tied=True, ordered=True),
    "by sender": CSSModel(lambda i, j, k: j, Beta(2, 1.5), FLAT, Beta(2, 2)),
    "per tie": CSSModel("pooled", GOOD, GOOD, np.full((2, 2), 0.5)),
}


def tiny(seed):
    """Directed, undirected or with self-ties, with outsiders and missing reports."""
    rng = np.random.default_rng(seed)
    n, directed, self_ties = [(3, True, False), (4, False, False), (3, False, True)][seed % 3]
    m = rng.integers(2, 7)
    cube = ((rng.random((n, n)) < 0.5) ^ (rng.random((m, n, n)) < 0.2)).astype(float)
    cube[rng.random(cube.shape) < 0.25] = np.nan
    cube[:, 0, 1] = np.nan if seed % 2 else cube[:, 0, 1]
    if not directed:
        cube[:, ~np.triu(np.ones((n, n), bool))] = np.nan
    return cssnb.Reports(cube, directed, informants=range(m), self_ties=self_ties)


def case(name, seed):
    reports, model = tiny(seed), MODELS[name]
    if name == "per tie":
        p = np.random.default_rng(seed).choice([0, 0.1, 0.5, 0.8, 1], (reports.n, reports.n))
        model = replace(model, tie_prior=np.triu(p) + np.triu(p, 1).T)
    return reports, model


def fit(reports, model, seed):
    return cssnb.fit_css(reports, model, seed=seed, draws=10_000, warn=False)


def assert_agrees(fit, truth):
    probability = fit.tie_probability[fit.reports.pairs]
    assert np.abs(probability - truth["probability"]).max() < 0.02
    assert fit.log_evidence == pytest.approx(truth["log_evidence"], abs=0.1)
    assert fit.entropy == pytest.approx(truth["entropy"], abs=0.15)
    assert fit.draws["arcs"].mean() == pytest.approx(truth["probability"].sum(), abs=0.08)


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("name", MODELS)
def test_the_sampler_agrees_with_brute_force(name, seed):
    reports, model = case(name, seed)
    truth, result = oracle.exact(reports, model), fit(reports, model, seed)
    assert_agrees(result, truth)
    mode = (truth["cells"] == result.mode.values[reports.pairs]).all(axis=1)
    assert truth["p"][mode][0] == pytest.approx(truth["p"].max())
    covariance = np.cov(truth["cells"].T, aweights=truth["p"], ddof=0)
    assert np.abs(result.tie_covariance().to_numpy() - covariance).max() < 0.02


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("model", [CSSModel(), CSSModel("perceiver", *[Population(FLAT)] * 2, 0.5)])
def test_partial_pooling_agrees_with_brute_force(model, seed):
    assert_agrees(fit(tiny(seed), model, seed), oracle.exact_pooled(tiny(seed), model))


def test_control_a_slightly_wrong_prior_is_caught():
    reports, model = case("learnt density", 0)
    with pytest.raises(AssertionError):
        assert_agrees(
            fit(reports, model, 0), oracle.exact(reports, replace(model, specificity=GOOD))
        )


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("name", MODELS)
def test_enumerate_posterior_is_exact(name, seed):
    reports, model = case(name, seed)
    truth, found = oracle.exact(reports, model), teaching.enumerate_posterior(reports, model)
    assert found.tie_probability[reports.pairs] == pytest.approx(truth["probability"], abs=1e-6)
    assert found.log_evidence == pytest.approx(truth["log_evidence"], abs=1e-6)
    assert found.entropy == pytest.approx(truth["entropy"], abs=1e-6)
    assert found.mode_probability == pytest.approx(truth["p"].max(), abs=1e-6)


@pytest.mark.parametrize(
    "sampler, steps", [(teaching.metropolis, 200_000), (teaching.gibbs, 15_000)]
)
@pytest.mark.parametrize("name", ["learnt density", "ordered", "per tie"])
def test_the_teaching_samplers_agree_with_brute_force(sampler, steps, name):
    reports, model = case(name, 1)
    walk = sampler(reports, model, steps, seed=1, thin=5)
    truth = oracle.exact(reports, model)["probability"]
    assert np.abs(walk.tie_probability[reports.pairs] - truth).max() < 0.03
    last = teaching.log_posterior(reports, model, walk.networks[-1])
    assert walk.log_posterior[-1] == pytest.approx(last)


def test_the_standard_error_of_the_evidence_is_honest():
    reports, model = case("flat", 0)
    truth = oracle.exact(reports, model)["log_evidence"]
    fits = [cssnb.fit_css(reports, model, seed=s, draws=200, warn=False) for s in range(40)]
    z = np.array([(f.log_evidence - truth) / f.log_evidence_se for f in fits])
    assert 0.6 < np.sqrt(np.mean(z**2)) < 1.5


@pytest.mark.parametrize("name", ["learnt density", "ordered", "tied and ordered"])
def test_the_densities_agree_with_the_draws(name):
    result = fit(*case(name, 0), seed=0)
    table = result.competence_density()
    means = (table["x"] * table["posterior"]).to_numpy().reshape(-1, 200).mean(axis=1)
    assert means == pytest.approx(result.competences()["mean"].to_numpy(), abs=0.02)
    assert table["prior"].to_numpy().reshape(-1, 200).mean(axis=1) == pytest.approx(1)
