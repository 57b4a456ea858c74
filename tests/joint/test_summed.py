"""The sampler for thin surveys, against quadrature, Gibbs, calibration and finite differences."""

from dataclasses import replace

import numpy as np
import pytest
from scipy import stats
from scipy.special import logsumexp

import cssnb
from cssnb import Beta, CSSModel, Population, Reports
from cssnb.css import fit as fitting
from cssnb.css.problem import prepare
from cssnb.css.summed.sampler import Summed, suits
from cssnb.css.summed.start import find_starts
from cssnb.css.summed.target import log_density
from tests.joint.surveys import given, own_ties, rank, slopes, smallest_p_value, worst

QUIET = {"warn": False, "progress": False}
PEOPLE = CSSModel("perceiver", Beta(6, 3), Beta(100, 1))


def survey(n, density, seed=0, model=PEOPLE):
    return cssnb.simulate_reports(own_ties(n), replace(model, tie_prior=density), seed)


@pytest.fixture
def by_gibbs(monkeypatch):
    def fit(reports, model, **options):
        with monkeypatch.context() as patch:
            patch.setattr(fitting, "suits", lambda problem: False)
            return cssnb.fit_css(reports, model, seed=1, **options, **QUIET)

    return fit


def density_at(target, theta, grad):
    return log_density(target, theta, grad, True)


@pytest.mark.parametrize(
    "model",
    [
        CSSModel(),
        CSSModel("role", Beta(2, 1), Beta(1, 1), Beta(2, 3)),
        CSSModel("perceiver", Beta(3, 2), Population(Beta(5, 1))),
        CSSModel(("perceiver", "own")),
    ],
    ids=["default", "mirror matters", "half pooled", "with third parties"],
)
def test_gradient_matches_finite_differences(model):
    rng, firm = np.random.default_rng(0), cssnb.datasets.firm()
    reports = firm.select(firm.own | (rng.random(len(firm)) < 0.02))
    target = (sampler := Summed(prepare(reports, model))).target()
    theta = rng.normal(0.5, 0.3, sampler.competences.size)
    grad, spare = np.empty((2, len(theta)))
    density_at(target, theta, grad)
    expected = slopes(lambda x: density_at(target, x, spare), theta)
    assert grad == pytest.approx(expected, rel=0.003, abs=0.03)


def test_the_density_stays_low_far_out_in_the_mirror_image():
    sampler = Summed(prepare(survey(14, 0.25), CSSModel()))
    target, (near, far, grad) = sampler.target(), np.zeros((3, sampler.competences.size))
    near[:5] = -1, 1, -0.3, 3, -0.3
    for mean in (30, 60, 120):  # the populations are very good, and their members very bad
        far[:5], far[5:] = (1, mean, -0.3, mean, -0.3), -2 * mean
        assert density_at(target, far, grad) < density_at(target, near, grad) - 20


@pytest.mark.parametrize(
    "priors",
    [
        (Beta(6, 2), Beta(9, 1), Beta(1, 2)),
        (Beta(1, 1), Beta(1, 1), Beta(1, 1)),
        (Beta(1, 1), Beta(1, 1), Beta(1, 2)),
        (Beta(1, 3), Beta(2, 2), Beta(3, 2)),
    ],
    ids=["upright", "even mirror", "lopsided", "mirror wins"],
)
def test_pooled_model_matches_quadrature(priors):
    reports, model = survey(12, 0.3), CSSModel("pooled", *priors)
    assert suits(prepare(reports, model))
    grid = (np.arange(120) + 0.5) / 120
    hit, rejection, p = np.meshgrid(*(stats.beta.ppf(grid, *b.shapes) for b in priors))
    yeses, log_weight, ties = reports.tally()[0], 0, []
    for k in range(3):
        on = p * hit**k * (1 - hit) ** (2 - k)
        either = on + (1 - p) * (1 - rejection) ** k * rejection ** (2 - k)
        log_weight = log_weight + (yeses == k).sum() * np.log(either)
        ties.append(on / either)
    weight = np.exp(log_weight - logsumexp(log_weight))
    probability = np.array([(weight * tie).sum() for tie in ties])[yeses]

    fit = cssnb.fit_css(reports, model, seed=1, draws=3000, **QUIET)
    assert fit.tie_probability[reports.pairs] == pytest.approx(probability, abs=0.02)
    assert fit.draws["arcs"].mean() == pytest.approx(probability.sum(), abs=2)
    assert fit.worse_than_chance == pytest.approx(weight[hit + rejection < 1].sum(), abs=0.03)
    evidence = logsumexp(log_weight) - np.log(p.size)
    assert fit.log_evidence == pytest.approx(evidence, abs=0.02 + 4 * fit.log_evidence_se)


def test_evidence_per_perceiver_matches_an_average_over_the_prior():
    model = CSSModel("perceiver", Beta(24, 12), Beta(60, 4), Beta(6, 18))
    reports, rng, size = survey(11, 0.25, model=model), np.random.default_rng(0), 40_000
    competence = rng.beta([24, 60], [12, 4], (size, 11, 2))
    logs, ties = given(reports, model, competence, rng.beta(6, 18, (size, 1)))
    assert suits(prepare(reports, model))
    fit = cssnb.fit_css(reports, model, seed=1, **QUIET)
    assert fit.log_evidence == pytest.approx(logsumexp(logs) - np.log(size), abs=0.1)
    expected = np.exp(logs - logsumexp(logs)) @ ties
    assert fit.tie_probability[reports.pairs] == pytest.approx(expected, abs=0.02)


def test_evidence_is_refused_when_the_draws_cannot_give_it():
    fit = cssnb.fit_css(survey(200, 0.2), seed=1, chains=1, draws=150, warmup=100, **QUIET)
    with pytest.raises(ValueError, match="cannot be estimated.*compare_held_out"):
        cssnb.compare({"default": fit})


def test_default_model_agrees_with_a_long_gibbs_run(by_gibbs):
    reports = survey(14, 0.25).without([3])
    assert suits(prepare(reports, CSSModel()))
    fit, slow = cssnb.fit_css(reports, seed=1, **QUIET), by_gibbs(reports, None, draws=25_000)
    assert fit.tie_probability == pytest.approx(slow.tie_probability, abs=0.03)
    for name, draws in fit.draws.items():
        gap = (draws.mean(axis=(0, 1)) - slow.draws[name].mean(axis=(0, 1))) / draws.std((0, 1))
        assert np.abs(gap).max() < 0.2, name


def two_camps(seed):
    """Two camps of two informants, each of which reports a network of its own."""
    rng = np.random.default_rng(seed)
    first = (rng.random((16, 16)) < 0.3) ^ (rng.random((2, 16, 16)) < 0.03)
    order = rng.permutation(240)  # the same answers on other pairs, so that the camps are even
    second, pairs = first.copy(), ~np.eye(16, dtype=bool)
    second[:, pairs] = first[:, pairs][:, order]
    return Reports(np.concatenate([first, second]).astype(float))


@pytest.mark.parametrize("seed", range(4))
def test_two_camps_are_both_weighed(seed):
    reports, model = two_camps(seed), CSSModel("perceiver", Beta(2, 1), Beta(2, 1))
    problem = prepare(reports, model)
    assert suits(problem)
    assert find_starts(Summed(problem), np.random.default_rng(seed)) is None
    sensitivity = cssnb.fit_css(reports, model, seed=seed, chains=1, **QUIET).draws["sensitivity"]
    assert 0.15 < np.mean(sensitivity[..., 0] > sensitivity[..., 2]) < 0.85


def calibration(simulated, fitted, runs):
    rng, ranks = np.random.default_rng(0), []
    for seed in range(runs):
        reports = cssnb.simulate_reports(own_ties(12), simulated, seed)
        draws = cssnb.fit_css(reports, fitted, seed=seed, chains=1, draws=150, warmup=100, **QUIET)
        pairs = [(draws.draws["arcs"], reports.truth.n_ties)]
        for name, truth in reports.known.items():
            pairs += [(draws.draws[name][..., 0], truth[0])]
            pairs += [(draws.draws[name].mean(axis=2), truth.mean())]
        ranks.append([rank(*pair, rng) for pair in pairs])
    return smallest_p_value(ranks)


def test_ranks_are_uniform():
    assert calibration(CSSModel(), CSSModel(), 150) > 0.0005


def test_control_a_wrong_prior_fails():
    assert calibration(CSSModel(), CSSModel(sensitivity=Population(Beta(9, 1))), 60) < 0.0005


@pytest.mark.parametrize("case", ["village", 0.02, 0.1, 0.3])
def test_default_fit_converges(case):
    reports = cssnb.datasets.village() if case == "village" else survey(60, case)
    rhat, ess = worst(cssnb.fit_css(reports, seed=1, **QUIET))
    assert rhat <= 1.01 and ess >= 400


def test_the_colombian_transfers_converge_under_the_default_model(shared_data):
    """A weaker prior on sensitivity leaves a second mode: many ties, hardly any reported."""
    reports = cssnb.read_reports(shared_data / "colombia_sharing" / "transfers.csv")
    fit = cssnb.fit_css(reports, seed=1, **QUIET)
    rhat, ess = worst(fit)
    assert rhat <= 1.01 and ess >= 400
    assert any("barely identify the density" in note for note in fit.notes)


def test_a_large_survey_counts_its_ties_as_its_networks_do():
    fit = cssnb.fit_css(survey(330, 0.02), seed=1, chains=1, draws=200, warmup=100, **QUIET)
    assert len(fit.problem.patterns.size) > 50_000
    counted = fit.sample_networks(200).sum(axis=(1, 2))
    # Both counts are drawn given the same competences, so they differ by their noise alone.
    gap = fit.draws["arcs"][0] - counted
    noise = np.mean([(p * (1 - p)).sum(axis=1).mean() for p in fit._given_draws(20)])
    assert gap.mean() == pytest.approx(0, abs=4 * np.sqrt(2 * noise / 200))
    assert gap.var() == pytest.approx(2 * noise, rel=0.4)


def test_threads_do_not_change_the_draws():
    one, two = (
        cssnb.fit_css(survey(15, 0.2), seed=3, draws=50, threads=t, **QUIET) for t in (1, 2)
    )
    assert np.array_equal(one.draws["sensitivity"], two.draws["sensitivity"])
    assert np.array_equal(one.tie_probability, two.tie_probability)


@pytest.mark.parametrize("answer", [0, 1])
def test_unanimous_answers_fit(answer):
    fit = cssnb.fit_css(own_ties(15).with_ties(answer), seed=1, draws=200, **QUIET)
    assert np.isfinite(fit.tie_probability).all()
    assert abs(fit.draws["density"].mean() - answer) < 0.5


def test_too_many_draws_are_refused_before_sampling():
    with pytest.raises(ValueError, match="Too many stored draws"):
        cssnb.fit_css(survey(15, 0.2), draws=10**7)
