"""Awkward surveys, seeds, and the results that a fit offers."""

import gc
import sys

import networkx as nx
import numpy as np
import pytest

import cssnb
from cssnb import Beta, CSSModel, teaching
from cssnb.css.modes import find_modes

FIRM = cssnb.datasets.firm()
FIXED = CSSModel("perceiver", Beta(6, 2), Beta(6, 2), 0.5)


@pytest.fixture(scope="module")
def fit():
    return cssnb.fit_css(FIRM, cssnb.koskinen_models(FIRM)["M1"], seed=1)


def awkward():
    cube = FIRM.to_numpy()[:8, :8, :8]
    return {
        "one informant": cssnb.Reports(cube[:1]),
        "a silent informant": cssnb.Reports(cube).without([0]),
        "an informant with only zeros": cssnb.Reports(np.r_[cube[:7], 0 * cube[:1]]),
        "empty": cssnb.Reports(0 * cube),
        "complete": cssnb.Reports(0 * cube + 1),
        "no reports": cssnb.Reports(np.nan * cube),
        "two actors": cssnb.Reports(cube[:, :2, :2]),
    }


@pytest.mark.parametrize("model", [None, FIXED])
@pytest.mark.parametrize("name", awkward())
def test_awkward_surveys_fit(name, model):
    reports = awkward()[name]
    fit = cssnb.fit_css(reports, model, seed=1, chains=1, warn=False)
    p = fit.tie_probability[reports.pairs]
    assert ((p >= 0) & (p <= 1)).all()
    assert np.isfinite([fit.log_evidence, fit.entropy, *fit.summary()["mean"]]).all()
    assert fit.mode.n == reports.n and "ties expected" in repr(fit)
    if name in ("empty", "complete"):
        assert p == pytest.approx(float(name == "complete"), abs=0.1)
    if name == "one informant":
        said = reports.consensus().values[reports.pairs] == 1
        assert p[said].min() > p[~said].max()


def test_a_silent_informant_keeps_the_prior():
    draws = cssnb.fit_css(FIRM.without([3]), FIXED, seed=1).draws["sensitivity"][..., 2]
    assert (draws.mean(), draws.std()) == pytest.approx((0.75, Beta(6, 2).sd), abs=0.01)


@pytest.mark.parametrize("model", [None, FIXED])
def test_a_seed_gives_the_same_draws_on_any_number_of_threads(model):
    a, b, c = (
        cssnb.fit_css(FIRM, model, seed=seed, draws=100, threads=threads, warn=False)
        for seed, threads in [(1, 1), (1, 3), (2, 1)]
    )
    assert all(np.array_equal(a.draws[name], b.draws[name]) for name in a.draws)
    assert a.log_evidence == b.log_evidence != c.log_evidence


def test_a_short_run_warns():
    with pytest.warns(cssnb.FitWarning, match="effective sample size"):
        cssnb.fit_css(FIRM, FIXED, seed=1, draws=20)


def test_the_default_beats_the_classical_rules_on_the_firm():
    rules = FIRM.las("union"), FIRM.las("intersection"), FIRM.consensus()
    assert cssnb.fit_css(FIRM, seed=1).squared_error() < min(r.distance(FIRM.truth) for r in rules)


def test_sampled_networks_follow_the_tie_probabilities(fit):
    assert np.abs(fit.sample_networks(4000).mean(axis=0) - fit.tie_probability).max() < 0.04
    assert fit.statistic("arcs", 4000).std() == pytest.approx(fit.draws["arcs"].std(), rel=0.06)
    assert fit.statistic("arcs", prior=True).mean() == pytest.approx(210, abs=1.5)


def test_a_networkx_function_sees_the_same_networks_as_a_built_in(fit):
    assert fit.statistic(nx.reciprocity, 20).tolist() == pytest.approx(
        fit.statistic("reciprocity", 20).tolist()
    )
    assert fit.statistic(nx.betweenness_centrality, 3).columns.tolist() == FIRM.labels


def test_compare_weighs_models_and_refuses_other_data():
    team = cssnb.datasets.team()
    models = {"a": FIXED, "b": CSSModel("pooled", Beta(3, 2), Beta(9, 1), 0.3)}
    fits = {name: cssnb.fit_css(team, model, seed=1, warn=False) for name, model in models.items()}
    exact = [teaching.enumerate_posterior(team, model) for model in models.values()]
    weights = np.array([1, 3]) * np.exp([e.log_evidence for e in exact])
    weights /= weights.sum()
    assert cssnb.compare(fits, {"b": 3, "a": 1})["probability"].tolist() == pytest.approx(
        weights, abs=0.02
    )
    average = np.average([e.tie_probability for e in exact], axis=0, weights=weights)
    assert cssnb.average_network(fits, [1, 3]).values == pytest.approx(average, abs=0.03)
    other = cssnb.fit_css(team.without(team.labels[:1]), FIXED, seed=1, warn=False)
    with pytest.raises(ValueError, match="different reports"):
        cssnb.compare({**fits, "c": other})
    with pytest.raises(ValueError, match="cannot be estimated"):
        cssnb.compare({"short": cssnb.fit_css(team, FIXED, draws=3, warn=False)})


def test_maximum_likelihood_has_a_mirror_and_says_where_it_is_undefined():
    upright = teaching.maximum_likelihood(FIRM)
    mirror = teaching.maximum_likelihood(FIRM, start="mirror")
    assert mirror.log_likelihood == pytest.approx(upright.log_likelihood)
    assert mirror.network.distance(upright.network) == 420
    assert upright.network.distance(FIRM.truth) < FIRM.consensus().distance(FIRM.truth)
    cube = FIRM.to_numpy()
    cube[:, 0] = 0  # nobody sees a tie from manager 1, so hits on that row are 0 of 0
    problems = teaching.maximum_likelihood(cssnb.Reports(cube), "out_degree").problems
    undefined = problems.query("problem == 'undefined' and competence == 'sensitivity'")
    assert {f"{i}, from 0" for i in range(21)} <= set(undefined["category"])


def test_simulated_reports_have_the_competences_that_they_record():
    survey = cssnb.simulate_reports(FIRM, CSSModel("own", Beta(6, 2), Beta(6, 2)), 1, FIRM.truth)
    hits, misses, alarms, rejections = teaching.counts(survey, FIRM.truth, "own").to_numpy().T
    assert hits / (hits + misses) == pytest.approx(survey.known["sensitivity"], abs=0.07)
    assert rejections / (rejections + alarms) == pytest.approx(
        survey.known["specificity"], abs=0.05
    )


def test_a_fit_lets_go_of_its_random_stream():
    fit, rng = cssnb.fit_css(cssnb.datasets.team(), seed=1), np.random.default_rng(0)
    before = sys.getrefcount(rng)
    find_modes(fit.problem, rng)
    gc.collect()
    assert sys.getrefcount(rng) == before
