"""The joint model's sampler, against plain NumPy, importance sampling and calibration."""

from dataclasses import replace

import numpy as np
import pytest
from scipy import stats
from scipy.special import expit, logsumexp

import cssnb
from benchmarks import joint as experiments
from cssnb import Beta, CSSModel, LatentSpaceModel, Reports
from cssnb.css.joint.sampler import Joint
from cssnb.css.joint.target import log_density
from cssnb.lsm.priors import InverseGamma, Normal
from tests.joint.surveys import given, own_ties, rank, slopes, smallest_p_value, worst

QUIET = {"warn": False, "progress": False}
FIRM_PRIORS = {"coefficient_prior": Normal(0, 1), "variance_prior": InverseGamma(4, 3)}


def same(n):
    return np.add.outer(np.arange(n), np.arange(n)) % 2 == 0


def patchy(n, directed, rng):
    """Random reports from three outsiders, with some pairs that nobody was asked about."""
    cube = np.where(rng.random((3, n, n)) < 0.4, np.nan, rng.random((3, n, n)) < 0.4)
    return Reports(cube if directed else np.where(np.tri(n), np.nan, cube), directed)


@pytest.mark.parametrize("latent", ["distance", "inner", None])
@pytest.mark.parametrize("directed", [True, False])
@pytest.mark.parametrize("n", [7, 50])
def test_density_and_gradient(latent, directed, n):
    rng = np.random.default_rng(0)
    reports, possible = patchy(n, directed, rng), np.add.outer(np.arange(n), np.arange(n)) != 5
    space = LatentSpaceModel(latent, sender=True, covariates={"same": same(n)}, possible=possible)
    model = CSSModel("perceiver", Beta(3, 2), Beta(5, 1), space)
    sampler = Joint(reports, model)
    target, structure, size = sampler.target(), sampler.structure, sampler.competences.size

    def compiled(theta, grad=None):
        return log_density(target, theta, np.empty(size) if grad is None else grad, True)

    def plain(theta):
        named = structure.named(theta[None, : structure.size], rng)
        chance = expit(structure.design.predictor(named)[0, 0]) * possible
        eta = expit(sampler.competences.log_odds(theta[None]))
        value = given(reports, model, eta, chance[reports.pairs])[0][0]
        value += (stats.beta.logpdf(eta, [3, 5], [2, 1]) + np.log(eta * (1 - eta))).sum()
        value += stats.norm.logpdf(theta[:2], 0, 10).sum()
        for block in structure.blocks.values():  # normal values with an inverse-gamma variance
            value -= (2 + len(theta[block]) / 2) * np.log(1 + theta[block] @ theta[block] / 2)
        return value

    (here, there), grad = rng.normal(0.6, 0.5, (2, size)), np.empty(size)
    assert compiled(here, grad) - compiled(there) == pytest.approx(
        plain(here) - plain(there), abs=0.005
    )
    assert grad == pytest.approx(slopes(plain, here, 1e-5), rel=0.002, abs=0.01)


@pytest.mark.parametrize("latent", ["distance", "inner"])
def test_tiny_survey_matches_importance_sampling_from_the_prior(latent):
    rng, size = np.random.default_rng(0), 200_000
    reports = patchy(4, True, rng)
    space = LatentSpaceModel(latent, dim=1, receiver=False, **FIRM_PRIORS)
    model = CSSModel("perceiver", Beta(3, 2), Beta(2, 2), space)

    variances = 3 / rng.gamma(4, size=(2, size, 1, 1))
    sender, z = rng.normal(0, np.sqrt(variances), (2, size, 4, 1))
    intercept, other = rng.normal(size=(size, 1, 1)), z.swapaxes(1, 2)
    eta = intercept + sender + (z * other if latent == "inner" else -np.abs(z - other))
    competence = rng.beta([3, 2], [2, 2], (size, 3, 2))
    logs, ties = given(reports, model, competence, expit(eta[:, reports.pairs]))
    logs[
        np.log(competence / (1 - competence)).sum(2) @ np.bincount(reports.perceiver) < 0
    ] = -np.inf
    weight = np.exp(logs - logsumexp(logs))

    fit = cssnb.fit_css(reports, model, seed=1, draws=4000, **QUIET)
    assert fit.tie_probability[reports.pairs] == pytest.approx(weight @ ties, abs=0.02)
    assert fit.sample_networks(8000)[:, reports.pairs].mean(0) == pytest.approx(
        weight @ ties, abs=0.035
    )
    assert fit.draws["intercept"].mean() == pytest.approx(weight @ intercept.ravel(), abs=0.05)
    assert fit.draws["specificity"].mean((0, 1)) == pytest.approx(
        weight @ competence[..., 1], abs=0.015
    )


def calibration(simulated, fitted, runs):
    rng, ranks = np.random.default_rng(0), []
    for seed in range(runs):
        reports = cssnb.simulate_reports(own_ties(12), simulated, seed)
        fit = cssnb.fit_css(reports, fitted, seed=seed, chains=1, draws=200, warmup=120, **QUIET)
        truth = reports.truth.known
        pairs = [(fit.draws[name], truth[name]) for name in fit.priors]
        pairs += [(fit.draws["arcs"], reports.truth.n_ties)]
        pairs += [(fit.draws[name][..., 0], known[0]) for name, known in reports.known.items()]
        z = fit.position_draws[0], truth["positions"]
        pairs += [[np.linalg.norm(x[..., 0, :] - x[..., 1, :], axis=-1) for x in z]]
        ranks.append([rank(*pair, rng) for pair in pairs])
    return smallest_p_value(ranks)


CALIBRATED = CSSModel(
    tie_prior=LatentSpaceModel(receiver=False, covariates={"same": same(12)}, **FIRM_PRIORS)
)


def test_ranks_are_uniform():
    assert calibration(CALIBRATED, CALIBRATED, 150) > 0.0005


def test_control_taking_the_reports_as_nearly_true_fails():
    trusting = replace(CALIBRATED, sensitivity=Beta(50, 1), specificity=Beta(50, 1))
    assert calibration(CALIBRATED, trusting, 30) < 0.0005


def test_structure_lowers_the_error_and_its_absence_costs_little():
    strong, none = experiments.errors(18, range(5)), experiments.errors(0, range(5))
    assert strong["joint"] <= 0.75 * strong["plain"]
    assert none["joint"] <= 1.05 * none["plain"]


def test_a_covariate_is_covered_where_the_union_attenuates_it():
    table = experiments.coverage(range(10))
    assert table.loc["joint", "covered"] >= 6
    assert table.loc["joint", "estimate"] == pytest.approx(experiments.EFFECT, abs=0.25)
    assert table.loc["union LAS", "estimate"] < experiments.EFFECT - 0.35


def test_it_mixes_with_two_reports_per_tie():
    reports = cssnb.datasets.village()
    rhat, ess = worst(
        cssnb.fit_css(reports, CSSModel(tie_prior=experiments.SPACE), seed=1, **QUIET)
    )
    assert rhat <= 1.01 and ess >= 400


@pytest.mark.parametrize("relation", ["advice", "friendship"])
def test_krackhardt_converges_the_right_way_up(real_data, relation):
    reports = cssnb.datasets.krackhardt(relation)
    model = replace(cssnb.koskinen_models(reports)["M2"], tie_prior=LatentSpaceModel())
    fit = cssnb.fit_css(reports, model, seed=1, **QUIET)
    assert fit.convergence_note is None
    assert np.corrcoef(fit.to_frame()[["probability", "yes"]].T)[0, 1] > 0.7
