"""A slider's jump ends on the posterior of a fresh fit, even where a chain would be trapped."""

import numpy as np
import pytest

from cssnb import Beta, datasets, fit_css, teaching, widgets
from cssnb.widgets import fitting

FLAT = Beta(1, 1)
OWN_AND_OTHER = {"preset": "M1", "partition": "own"} | {
    f"{group}_{competence}": FLAT
    for group in ("own", "other")
    for competence in ("sensitivity", "specificity")
}
EVEN = {"preset": "M1", "all_sensitivity": Beta(3, 2), "all_specificity": Beta(3, 2)}


def jump(panel, control, shape, value):
    """Move one handle as the browser does. Returns the quick fit and the full one."""
    frames, show = [], panel.stage.show
    panel.stage.show = lambda frame, state: (frames.append(frame), show(frame, state))
    handle = getattr(panel.controls[control], shape).slider
    handle.set_state({"index": [rung for _, rung in handle.options].index(value)})
    full = panel.fit
    assert frames[0].status.startswith("A quick answer")
    assert frames[0].facts["Expected ties"].startswith("≈")
    return frames[0].fit, full


@pytest.mark.parametrize(
    ("relation", "start", "control", "a", "arcs"),
    [
        ("advice", OWN_AND_OTHER, "own_specificity", 1e6, 303),
        ("advice", {"preset": "M1", "own_specificity": FLAT}, "own_specificity", 1000, 230),
        (
            "friendship",
            {"preset": "M2", "other_specificity": Beta(1e6, 2)},
            "other_specificity",
            3,
            331,
        ),
        ("advice", EVEN | {"partition": "out_degree"}, "all_specificity", 20, None),
        ("advice", EVEN | {"partition": "perceiver"}, "all_sensitivity", 0.5, None),
    ],
    ids=["pooled trap", "M1 trap", "the mirror wins", "a mirror in each row", "into the mirror"],
)
def test_a_jump_on_krackhardt(real_data, relation, start, control, a, arcs):
    reports = datasets.krackhardt(relation)
    panel = widgets.prior_studio(reports, "M3")
    panel._assign(start)
    quick, full = jump(panel, control, "a", a)
    fresh = fit_css(reports, panel.model, seed=2, draws=500, warn=False).tie_probability
    if arcs:
        assert fresh.sum() == pytest.approx(arcs, abs=3)
    assert np.abs(full.tie_probability - fresh).mean() < 0.005
    assert np.abs(quick.tie_probability - fresh).mean() < 0.02


def test_a_jump_into_the_mirror_matches_enumeration():
    team = datasets.team()
    panel = widgets.prior_studio(team, "M1")
    before = panel.set(partition="pooled", all_sensitivity=Beta(20, 0.5)).fit.mode
    quick, full = jump(panel, "all_sensitivity", "b", 100)
    exact = teaching.enumerate_posterior(team, panel.model)
    assert exact.mode.distance(before) > 3
    assert np.abs(full.tie_probability - exact.tie_probability).max() < 0.02
    assert np.abs(quick.tie_probability - exact.tie_probability).max() < 0.06


def test_a_warm_started_chain_would_fail_this():
    firm = datasets.firm()
    panel = widgets.prior_studio(firm, "M3")
    before = panel.set(**EVEN, partition="perceiver").fit.mode
    quick, full = jump(panel, "all_sensitivity", "a", 0.5)
    warm = teaching.gibbs(firm, panel.model, 500, start=before, seed=fitting.SEED)
    assert np.abs(quick.tie_probability - full.tie_probability).mean() < 0.02
    assert np.abs(warm.tie_probability - full.tie_probability).mean() > 0.5
