"""``fit_css(reports)`` against the classical rules: a small version of the benchmark."""

import numpy as np
import pytest

import cssnb
from benchmarks import surveys
from benchmarks.default_model import DENSITIES, DESIGNS, score


@pytest.mark.parametrize("design", DESIGNS)
def test_it_beats_the_best_rule_and_covers_the_number_of_ties(design):
    cells = [score(design, density, range(100, 104)) for density in DENSITIES]
    assert all(cell.model <= cell.allowed for cell in cells)
    assert np.mean([cell.covered for cell in cells]) >= 8 / 12  # fails 0.4% of true 90% intervals


def test_the_papers_prior_fails_the_same_score():
    reports, flat = surveys.double_sampled(80, 0.02, 100), cssnb.Beta(3, 2)
    model = cssnb.CSSModel(sensitivity=flat, specificity=flat, tie_prior=0.5)
    fit = cssnb.fit_css(reports, model, seed=1, draws=200, warn=False)
    assert fit.squared_error() > 5 * reports.las("union").squared_error(reports.truth)


def test_the_summary_says_when_the_density_is_barely_identified(shared_data):
    reports = cssnb.read_reports(shared_data / "colombia_sharing" / "transfers.csv")
    fit = cssnb.fit_css(reports, seed=1)
    assert "barely identify the density" in repr(fit.summary())
    assert 15 < fit.draws["arcs"].mean() < 430
    assert not cssnb.fit_css(surveys.full(20, 0.1, 100), seed=1).notes
