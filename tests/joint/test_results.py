"""What a user does with a joint fit: results, charts, files, comparisons and refusals."""

from dataclasses import replace

import networkx as nx
import numpy as np
import pandas as pd
import pytest
import vl_convert

import cssnb
from benchmarks.joint import PLAIN, SPACE, survey
from cssnb import Beta, CSSModel, LatentSpaceModel, PointMass, Reports, charts, teaching
from tests.joint.surveys import own_ties

QUIET = {"warn": False, "progress": False}


@pytest.fixture(scope="module")
def fit():
    reports = cssnb.datasets.firm()
    space = LatentSpaceModel(covariates={"same_level": reports.consensus().same("level")})
    return cssnb.fit_css(reports, CSSModel(tie_prior=space), seed=1, chains=2, draws=200, **QUIET)


def test_one_fit_gives_both_halves(fit):
    rows = fit.summary().index
    assert {"intercept", "same_level", "latent_var", "density", "sensitivity_mean"} <= set(rows)
    assert len(fit.competences()) == 42 and fit.effect_draws["sender"].shape == (2, 200, 21)
    assert fit.positions.shape == (21, 2) and len(fit.regions()) == 21
    assert "same_level" in repr(fit)
    assert fit.draws["arcs"].mean() == pytest.approx(fit.tie_probability.sum(), abs=1)
    assert np.abs(fit.mode.to_numpy() - fit.tie_probability).max() < 0.9
    assert fit.squared_error() < fit.reports.consensus().squared_error(fit.reports.truth)
    assert np.diag(fit.tie_covariance()).max() <= 0.25
    assert np.isfinite(fit.check(20).simulated).all(axis=None)
    prior, posterior = (fit.statistic("density", 100, prior=p) for p in (True, False))
    assert prior.std() > 10 * posterior.std()


def test_positions_are_aligned_and_can_be_turned(fit):
    chains = fit.position_draws.mean(axis=1)
    assert np.abs(chains[0] - chains[1]).mean() < 0.25 * fit.positions.std()
    turned = fit.align_to(fit.positions[:, ::-1])
    assert turned.positions == pytest.approx(fit.positions[:, ::-1])
    assert turned.align_to(fit).positions == pytest.approx(fit.positions)


def test_positions_are_less_certain_with_fewer_reports():
    reports = survey(SPACE, 0, n=25, intercept=3, latent_var=9)
    known = cssnb.fit_lsm(reports.truth, SPACE, seed=1, draws=300, **QUIET)
    joint = cssnb.fit_css(reports, replace(PLAIN, tie_prior=SPACE), seed=1, draws=300, **QUIET)
    blur = [f.regions()["minor"].median() / f.positions.std() for f in (known, joint)]
    assert blur[1] > 1.1 * blur[0]


CHARTS = ["latent_positions", "sociogram", "sociomatrix", "traces", "marginals"]
CHARTS += ["competence_intervals", "competence_densities", "roc_plane"]


@pytest.mark.parametrize("chart", CHARTS)
def test_charts_take_it(fit, chart):
    assert "<svg" in vl_convert.vegalite_to_svg(getattr(charts, chart)(fit).to_dict())


def test_it_is_saved_and_exported_whole(fit, tmp_path):
    fit.save(tmp_path / "fit.zip")
    again = cssnb.load_fit(tmp_path / "fit.zip")
    assert again.model == fit.model
    pd.testing.assert_frame_equal(again.summary(), fit.summary())
    assert np.array_equal(again.tie_probability, fit.tie_probability)
    assert again.positions == pytest.approx(fit.positions, abs=1e-12)  # aligned afresh
    assert np.array_equal(again.sample_networks(5), fit.sample_networks(5))
    assert {"same_level", "sensitivity"} <= set(fit.to_datatree()["posterior"].data_vars)
    nx.write_graphml(fit.to_networkx(), tmp_path / "fit.graphml")
    first = next(iter(nx.read_graphml(tmp_path / "fit.graphml").nodes.values()))
    assert [first["z1"], first["z2"]] == pytest.approx(fit.positions[0])


def test_evidence_is_refused(fit):
    plain = cssnb.fit_css(fit.reports, seed=1, draws=100, **QUIET)
    assert np.isnan(fit.log_evidence)
    for ask in (cssnb.compare, cssnb.average_network):
        with pytest.raises(ValueError, match="'joint' has a latent space prior.*compare_held_out"):
            ask({"plain": plain, "joint": fit})
    with pytest.raises(ValueError, match="independent ties"):
        teaching.harmonic_mean(fit)


def test_held_out_reports_favour_structure_only_where_there_is_some():
    models = {"plain": PLAIN, "joint": replace(PLAIN, tie_prior=SPACE)}
    strong, none = (
        cssnb.compare_held_out(survey(SPACE, 0, n=30, **truth), models, 3, seed=1, progress=False)
        for truth in ({"intercept": 3, "latent_var": 18}, {"intercept": -1.7, "latent_var": 0})
    )
    assert strong.loc["plain", "difference"] < -3 * strong.loc["plain", "se"] < 0
    assert none.loc["plain", "difference"] >= -2 * none.loc["plain", "se"]


def test_held_out_score_matches_a_closed_form():
    """With everything known, each of a tie's two reports is predicted from the other alone."""
    model = CSSModel("pooled", PointMass(0.8), PointMass(0.9), 0.3)
    reports = cssnb.simulate_reports(own_ties(8), model, 0)
    yeses = reports.tally()[0]
    both = 0.3 * 0.8**yeses * 0.2 ** (2 - yeses) + 0.7 * 0.1**yeses * 0.9 ** (2 - yeses)
    expected = 2 * np.log(both).sum() - np.log(np.where(reports.tie, 0.31, 0.69)).sum()
    table = cssnb.compare_held_out(reports, {"known": model}, seed=1, draws=20)
    assert table.loc["known", "log_score"] == pytest.approx(expected, abs=1e-3)


def test_impossible_pairs_stay_empty_and_unasked_ones_follow_the_structure():
    reports = survey(SPACE, 0, n=20, intercept=3, latent_var=9)
    reports = reports.select(reports.sender != 0)
    possible = np.ones((20, 20), bool)
    possible[1] = False
    model = replace(PLAIN, tie_prior=replace(SPACE, possible=possible))
    fit = cssnb.fit_css(reports, model, seed=1, draws=100, **QUIET)
    assert not fit.tie_probability[1].any() and not fit.sample_networks(20)[:, 1].any()
    assert fit.tie_probability[0] == pytest.approx(fit.structure_probability[0], abs=1e-3)


@pytest.mark.parametrize("answer", [0, 1])
@pytest.mark.parametrize("directed", [True, False])
def test_unanimous_answers_fit(answer, directed):
    reports, model = own_ties(8, directed).with_ties(answer), CSSModel(tie_prior=SPACE)
    fit = cssnb.fit_css(reports, model, seed=1, chains=1, draws=200, **QUIET)
    assert abs(fit.draws["density"].mean() - answer) < 0.5


def test_threads_do_not_change_the_draws():
    reports, model = survey(SPACE, 0, n=12), CSSModel(tie_prior=SPACE)
    one, two = (cssnb.fit_css(reports, model, seed=3, draws=30, threads=t, **QUIET) for t in (1, 2))
    assert all(np.array_equal(one.draws[name], two.draws[name]) for name in one.draws)


@pytest.mark.parametrize(
    "options, message",
    [
        ({"ordered": True}, "no PointMass, `ordered` or `tied`"),
        ({"sensitivity": PointMass(1)}, "no PointMass"),
        (
            {"partition": "out_degree", "sensitivity": Beta(2, 1), "specificity": Beta(2, 1)},
            "share no tie",
        ),
        ({"tie_prior": LatentSpaceModel(family="poisson")}, "family='poisson'"),
        ({"tie_prior": LatentSpaceModel(covariates={"density": np.eye(5)})}, "named 'density'"),
        ({"tie_prior": LatentSpaceModel(covariates={"x": np.eye(4)})}, "4 rows"),
    ],
)
def test_models_that_it_cannot_fit_are_refused(options, message):
    with pytest.raises(ValueError, match=message):
        cssnb.fit_css(own_ties(5), CSSModel(**{"tie_prior": SPACE, **options}))


def test_surveys_that_it_cannot_fit_are_refused():
    model = CSSModel(tie_prior=SPACE)
    with pytest.raises(ValueError, match="self-ties"):
        cssnb.fit_css(Reports(np.zeros((4, 4, 4)), self_ties=True), model)
    with pytest.raises(ValueError, match="Too many actors for a joint model"):
        cssnb.fit_css(Reports.from_indices([0], [0], [1], [1], actors=range(1001)), model)
    with pytest.raises(ValueError, match="models, not fits"):
        cssnb.compare_held_out(own_ties(5), [model])
