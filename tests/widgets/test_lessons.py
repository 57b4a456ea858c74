"""Each panel shows what it is there to teach."""

import numpy as np
import pytest

from cssnb import Beta, CSSModel, Network, datasets, koskinen_models, widgets
from cssnb.widgets import fitting
from tests.widgets.catalogue import Page


def fact(panel, label):
    text = panel.frame.facts[label].splitlines()[0]
    return float(text.split()[0].replace(",", "").replace("−", "-"))


def test_reports_are_scored_against_the_truth():
    firm = datasets.firm()
    panel = widgets.reports().set(informant=5, threshold=0.3)
    assert fact(panel, "Slice") == firm.slice(5).distance(firm.truth)
    assert fact(panel, "Consensus") == firm.consensus(0.3).distance(firm.truth)


def test_the_likelihood_follows_a_click_and_is_the_same_in_the_mirror():
    panel = widgets.likelihood().set(sensitivity=0.9, specificity=0.6)
    before = panel.values.ties
    Page(panel).tell(type="pointer", figure="guess", action="click", j=2, k=0)
    hits, misses, alarms, rejections = panel.fit.iloc[0]
    assert panel.values.ties ^ before == {(3, 1)}
    by_hand = np.log([0.9, 0.1, 0.4, 0.6]) @ [hits, misses, alarms, rejections]
    assert fact(panel, "Log likelihood") == pytest.approx(by_hand, abs=0.005)
    assert fact(panel.press("mirror"), "Log likelihood") == pytest.approx(by_hand, abs=0.005)


def test_a_belief_as_an_interval_and_reports_in_any_steps():
    panel = widgets.conjugate_prior().set(interval=(0.6, 0.9))
    assert np.diff(panel.model.cdf([0.6, 0.9]))[0] == pytest.approx(0.95, abs=0.001)
    at_once = panel.press("ten").fit
    panel.press("clear")
    for _ in range(10):
        panel.press("one")
    assert panel.fit == at_once
    assert at_once.strength == pytest.approx(panel.model.strength + 10)


def test_answers_are_scored_against_a_truth_in_any_order():
    firm = datasets.firm()
    backwards = Network(firm.truth.values[::-1, ::-1], actors=firm.labels[::-1])
    surveys = firm, firm.with_ties(firm.tie, backwards)
    first, second = (widgets.conjugate_prior(survey).press("ten") for survey in surveys)
    assert (first.fit, first.frame.status) == (second.fit, second.frame.status)


def test_disputed_pairs_are_marked_by_a_truth_in_any_order():
    team = datasets.team()
    backwards = Network(team.truth.values[::-1, ::-1], actors=team.labels[::-1])
    surveys = team, team.with_ties(team.tie, backwards)
    first, second = (widgets.structure_and_error(s).frame.figures["disputed"] for s in surveys)
    assert first.datasets == second.datasets


def test_chains_that_fail_their_diagnostics_are_run_longer(monkeypatch):
    monkeypatch.setattr(fitting, "QUIET", fitting.QUIET | {"draws": 20})
    panel = widgets.prior_slider(datasets.team())
    assert panel.frame.status.startswith("4 chains of 5,000 draws")
    assert panel.code.endswith("seed=1, draws=5000)")


def test_the_studios_presets_are_the_models(short_fits):
    panel = widgets.prior_studio()
    assert panel.model == CSSModel()
    for name, model in koskinen_models(datasets.firm()).items():
        assert panel.set(preset=name).model == model
    assert panel.set(tie_prior=0.3).values.preset == "custom"


def test_on_a_large_survey_the_evidence_waits_for_the_full_fit(short_fits, monkeypatch):
    monkeypatch.setattr(fitting, "SMALL", 10)
    page = Page(widgets.prior_studio(datasets.team(), "M1"))
    page.panel.controls["tie_prior"].value = 0.3
    page.settle()
    quick, full = (dict(message["facts"])["Log evidence"] for message in page.messages[-2:])
    assert quick.endswith("when you stop") and "±" in full


def test_a_pinned_state_stays_while_the_prior_moves(short_fits):
    panel = widgets.prior_studio(preset="M1").press("pin")
    pinned = panel.frame.facts["Expected ties"].splitlines()[0]
    frame = panel.set(own_specificity=Beta(1000, 1)).frame
    assert frame.facts["Expected ties"].endswith(f"pinned: {pinned}")
    assert "added" in {tie["series"] for tie in frame.figures["network"].datasets["ties"]}


def test_a_slider_changes_rows_and_never_the_layout(short_fits):
    panel = widgets.prior_studio(preset="M2")
    page = Page(panel)
    panel.set(other_specificity=Beta(1e6, 1), tie_prior=0.1)
    assert all(set(change) == {"datasets"} for _, change in page.messages[-1]["figures"])


def test_both_samplers_fall_into_the_mirror():
    panel = widgets.sampler(datasets.firm()).set(step=200, trust=20)
    assert fact(panel, "Blocked: error per tie") < 0.05
    panel.set(start="mirror")
    assert fact(panel, "Blocked: error per tie") > 0.5
    assert fact(panel, "Metropolis: error per tie") > 0.5


@pytest.mark.parametrize("target", ["union", "intersection", "consensus"])
def test_only_one_path_arrives(target, limits_panel):
    label = next(k for k in limits_panel.frame.facts if target in k.lower())
    assert fact(limits_panel.set(target=target, path="paper", strength=1e10), label) > 1
    assert fact(limits_panel.set(path="arrives"), label) < 0.05


@pytest.fixture(scope="module")
def limits_panel():
    return widgets.limits()


def test_a_prior_weight_can_overturn_the_evidence(short_fits):
    panel = widgets.model_comparison()
    fits = panel.fit
    assert panel.set(weight_M3=1e300).frame.facts["Likeliest model"].startswith("M3")
    assert panel.fit is fits
    with pytest.raises(ValueError, match="at least one model"):
        panel.set(**{f"weight_M{i}": 0 for i in range(1, 7)})


def test_a_thinner_survey_knows_less(short_fits):
    panel = widgets.survey_design()
    full = fact(panel, "Expected errors")
    assert fact(panel.set(others=0), "Expected errors") > 2 * full
    assert panel.fit.reports.own.all()
    with pytest.raises(ValueError, match="No report is left"):
        panel.set(own=0)


def test_a_dragged_actor_loses_its_ties():
    panel = widgets.latent_playground()
    before = panel.fit.known["tie_probability"][2].sum()
    Page(panel).tell(type="pointer", figure="network", action="drag", i=2, x=-9, y=2.91)
    assert panel.fit.known["positions"][2].tolist() == [-3, 2.9]
    assert (panel.values.actor, panel.values.x) == (3, -3)
    assert panel.fit.known["tie_probability"][2].sum() < before / 2


def test_a_hidden_tie_is_not_in_the_fit_and_the_picture_keeps_its_orientation():
    panel = widgets.latent_fit(datasets.alliances())
    before = panel.fit
    assert panel.set(show="raw", draw=7).fit is before
    Page(panel).tell(type="pointer", figure="side", action="click", j=3, k=1)
    assert np.argwhere(np.isnan(panel.fit.network.values)).tolist() == [[1, 3], [3, 1]]
    assert np.corrcoef(panel.fit.positions.ravel(), before.positions.ravel())[0, 1] > 0.95
