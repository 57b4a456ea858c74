"""Each compiled step against the plain NumPy step that the lessons teach."""

import math

import numpy as np
import pytest
from scipy import stats

import cssnb
from cssnb import Beta, CSSModel
from cssnb.css import kernels, special
from cssnb.css.partitions import as_partition
from cssnb.css.problem import FORCED, prepare
from cssnb.css.scoring import Scorer, expit, logit


@pytest.fixture(params=["pooled", "perceiver", ("perceiver", "role"), "out_degree"])
def problem(request):
    rng = np.random.default_rng(0)
    cube = np.where(rng.random((9, 9, 9)) < 0.3, np.nan, rng.random((9, 9, 9)) < 0.3)
    return prepare(cssnb.Reports(cube), CSSModel(request.param, Beta(6, 2), Beta(4, 3), 0.3))


def plain_probability(problem, eta):
    reports = problem.reports
    hit, rejection = eta[as_partition(problem.model.partition).assign(reports)[0]].T
    weight = np.where(reports.tie, np.log(hit / (1 - rejection)), np.log((1 - hit) / rejection))
    log_odds = np.full((reports.n, reports.n), np.log(0.3 / 0.7))
    np.add.at(log_odds, (reports.sender, reports.receiver), weight)
    return 1 / (1 + np.exp(-log_odds[reports.pairs]))


def test_shared_sums_and_the_clock_draw_each_tie_with_its_probability(problem):
    rng = np.random.default_rng(1)
    eta, scorer = rng.uniform(0.4, 0.8, (len(problem.categories), 2)), Scorer(problem, rng)
    log_odds, expected = scorer.log_odds(logit(eta)[None]), plain_probability(problem, eta)
    assert problem.to_cells(expit(log_odds[0]), 0.0) == pytest.approx(expected, rel=1e-5)
    ties = scorer.draw(np.repeat(log_odds, 20_000, axis=0)).ties
    mean, variance = problem.to_patterns(expected), problem.to_patterns(expected * (1 - expected))
    assert np.abs((ties.mean(axis=0) - mean) / np.sqrt(variance / 20_000)).max() < 4.5
    assert ties.sum(axis=1).var() == pytest.approx(variance.sum(), rel=0.05)


def test_over_relaxed_competences_follow_their_betas(problem):
    rng = np.random.default_rng(2)
    scorer, trace = Scorer(problem, rng), kernels.empty_trace(problem, 20_000)
    present = rng.random(len(problem.patterns.size)) < 0.4
    held = problem.prior._replace(offset=np.where(present, FORCED, -FORCED))
    kernels.run(problem.patterns, held, scorer.flat, scorer.state, trace, -2, 20_000, 10**9, rng)
    z = problem.reports.network(problem.to_cells(present * 1.0, 0.0) == 1)
    counts = cssnb.teaching.counts(problem.reports, z, problem.model.partition).to_numpy()
    eta = expit(trace.competence[1::5])
    for s, (right, wrong) in enumerate(
        [(6 + counts[:, 0], 2 + counts[:, 1]), (4 + counts[:, 3], 3 + counts[:, 2])]
    ):
        uniform = stats.beta.cdf(eta[..., s], right, wrong).ravel()
        assert stats.kstest(uniform, "uniform").statistic < 2 / np.sqrt(len(uniform))


def rising(x, n):
    return math.fsum(math.log(x + k) for k in range(n))


@pytest.mark.parametrize("a", [1e-3, 0.5, 9.5, 10.0, 1e3, 1e15, 1e30])
def test_beta_ratios_hold_at_any_shape(a):
    expected = rising(a, 300) + rising(2, 7) - rising(a + 2, 307)
    assert special.log_beta_ratio(a, 2.0, 300.0, 7.0) == pytest.approx(expected, abs=1e-8)
    counts = [0, 1, 2, 9, 10, 11, 300, 5000] * 3  # enough for the vector loop
    expected = sum(rising(a, n) for n in counts)
    assert special.sum_log_rising(a, np.array(counts, float)) == pytest.approx(expected, rel=1e-12)


def test_a_point_mass_rules_out_the_other_answer():
    assert special.log_beta_ratio(0.0, 1e30, 1.0, 3.0) == -np.inf
    assert special.log_beta_ratio(0.0, 1e30, 0.0, 3.0) == 0


@pytest.mark.parametrize(
    "shapes", [(1, 1, 1, 1), (2, 9, 7, 3), (30, 70, 60, 40), (500, 300, 6, 4), (0.5, 2, 3, 0.5)]
)
def test_the_ordered_priors_mass_and_draws(shapes):
    a, b, c, d = map(float, shapes)
    angle = (np.arange(20_000) + 0.5) / 20_000 * np.pi / 2  # y = sin² tames the ends
    y = np.sin(angle) ** 2
    weight = stats.beta.pdf(y, c, d) * stats.beta.sf(y, a, b) * np.sin(2 * angle) * np.pi / 2
    assert special.log_above(a, b, c, d) == pytest.approx(np.log(weight.mean()), abs=1e-6)
    rng = np.random.default_rng(0)
    drawn = expit(np.array([special.draw_above(a, b, c, d, rng) for _ in range(4000)]))
    assert (drawn[:, 0] >= drawn[:, 1]).all()
    assert drawn[:, 1].mean() == pytest.approx(np.average(y, weights=weight), abs=0.015)
