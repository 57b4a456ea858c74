"""Simulation-based calibration: the truth's rank among posterior draws must be uniform."""

from dataclasses import replace

import numpy as np
import pytest
from scipy import stats

import cssnb
from cssnb import Beta, CSSModel

MODELS = {
    "default": CSSModel(),
    "independent": CSSModel(("perceiver", "own"), Beta(6, 2), Beta(4, 2), Beta(2, 4)),
    "flat, with its mirror": CSSModel("pooled", Beta(1, 1), Beta(1, 1), 0.3),
    "ordered": CSSModel("perceiver", Beta(2, 2), Beta(2, 1), 0.4, ordered=True),
}


def smallest_p_value(simulated, fitted, runs=150):
    rng = np.random.default_rng(0)
    design = cssnb.Reports(np.where(rng.random((7, 7, 7)) < 0.15, np.nan, 0))
    ranks = []
    for seed in range(runs):
        survey = cssnb.simulate_reports(design, simulated, seed)
        draws = cssnb.fit_css(survey, fitted, seed=seed, chains=1, draws=400, warn=False).draws
        pairs = [(draws["arcs"][0], survey.truth.n_ties)]
        for name in ("sensitivity", "specificity"):
            pairs += [(draws[name][0, :, 0], survey.known[name][0])]
            pairs += [(draws[name][0].mean(axis=1), survey.known[name].mean())]
        ranks.append([np.mean(x < true) + rng.random() * np.mean(x == true) for x, true in pairs])
    ranks = np.array(ranks)
    folded = 2 * np.abs(ranks - 0.5)  # sees posteriors that are too wide or too narrow
    return stats.kstest(np.hstack([ranks, folded]), "uniform").pvalue.min()


@pytest.mark.parametrize("name", MODELS)
def test_ranks_are_uniform(name):
    assert smallest_p_value(MODELS[name], MODELS[name]) > 0.001


def test_control_a_wrong_prior_fails():
    model = MODELS["independent"]
    assert smallest_p_value(model, replace(model, sensitivity=Beta(4, 2))) < 0.001
