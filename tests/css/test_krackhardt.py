"""Koskinen's results on Krackhardt's managers, and the posteriors that trap a plain sampler."""

from dataclasses import replace

import numpy as np
import pytest

import cssnb
from cssnb import Beta, CSSModel, PointMass, teaching
from cssnb.course import printed
from tests.css import oracle

FLAT = Beta(1, 1)
RIGHT = {  # log evidence, entropy, expected arcs
    "M1": (-4165.25, 28.2, 138.7),
    "M2": (-4138.88, 29.3, 142.2),
    "M3": (-4718.4, 33.2, 150.2),
    "M4": (-4232.40, 28.3, 148.6),
    "M5": (-4662.78, 36.4, 154.8),
    "M6": (-4218.78, 27.9, 144.1),
}


@pytest.fixture(scope="module")
def advice(real_data):
    return cssnb.datasets.krackhardt("advice")


@pytest.fixture(scope="module")
def fits(advice):
    return {k: cssnb.fit_css(advice, m, seed=1) for k, m in cssnb.koskinen_models(advice).items()}


def own(sensitivity=FLAT, specificity=FLAT):
    return CSSModel(
        "own", {"own": sensitivity, "all": FLAT}, {"own": specificity, "all": FLAT}, 0.5
    )


def quietly(reports, model, seed=1, **options):
    return cssnb.fit_css(reports, model, seed=seed, warn=False, **options)


@pytest.mark.parametrize("seed", [1, 2])
def test_table_2(advice, seed):
    networks = {k: quietly(advice, m, seed).mode for k, m in cssnb.koskinen_models(advice).items()}
    networks |= {
        "CS": advice.consensus(),
        "I": advice.las("intersection"),
        "U": advice.las("union"),
    }
    table = cssnb.distance_table(networks).to_numpy()
    lower = np.tril_indices(8)
    assert table[1:, :-1][lower].tolist() == printed.TABLE_2.to_numpy()[lower].tolist()


def test_table_c1(fits):
    # Two printed means are 0.010 off, which a default run's error of 0.002 can take past 0.015.
    draws = cssnb.fit_css(fits["M2"].reports, fits["M2"].model, seed=1, draws=10_000).draws
    means = [draws[c].mean(axis=(0, 1)).reshape(21, 3) for c in ("sensitivity", "specificity")]
    gap = np.hstack(means) - printed.TABLE_C1["mean"].to_numpy().reshape(21, 6)
    assert np.argwhere(np.abs(gap) > 0.015).tolist() == [[1, 0]]
    assert means[0][1, 0] == pytest.approx(0.33, abs=0.015)


@pytest.mark.parametrize("name", RIGHT)
def test_evidence_and_entropy(fits, name):
    fit, (evidence, entropy, arcs) = fits[name], RIGHT[name]
    assert fit.log_evidence == pytest.approx(evidence, abs=0.3)
    assert fit.entropy == pytest.approx(entropy, abs=1)
    assert fit.tie_probability.sum() == pytest.approx(arcs, abs=0.8)
    assert fit.notes == []


def test_m2_wins_and_is_the_average(fits):
    assert cssnb.compare(fits)["probability"]["M2"] == pytest.approx(1)
    assert cssnb.average_network(fits).values == pytest.approx(fits["M2"].tie_probability, abs=1e-9)


@pytest.mark.parametrize("partition, evidence", [("perceiver", -4224.70), ("pooled", -4731.55)])
def test_reference_evidences(advice, partition, evidence):
    fit = quietly(advice, CSSModel(partition, Beta(6, 2), Beta(6, 2), 0.5))
    assert fit.log_evidence == pytest.approx(evidence, abs=0.15)


def test_equation_11_is_the_harmonic_mean_and_far_too_high(fits):
    assert teaching.equation_11(fits["M2"]) == pytest.approx(teaching.harmonic_mean(fits["M2"]))
    assert teaching.harmonic_mean(fits["M2"]) > fits["M2"].log_evidence + 200


@pytest.mark.parametrize("certain", [Beta(1e30, 1), PointMass(1)])
def test_the_papers_limits_only_bound_the_network(advice, certain):
    union, both = advice.las("union").values, advice.las("intersection").values
    above = quietly(advice, own(specificity=certain)).tie_probability
    assert above[union == 1].min() > 1 - 1e-9
    assert above.sum() - union.sum() == pytest.approx(27, abs=1)
    below = quietly(advice, own(sensitivity=certain)).tie_probability
    assert below[both == 0].max() < 1e-9
    assert both.sum() - below.sum() == pytest.approx(46, abs=1)


@pytest.mark.parametrize("rule, order", [("union", 1), ("intersection", -1)])
@pytest.mark.parametrize("a", [1e6, 1e10])
def test_the_limits_that_reach_each_las(advice, rule, order, a):
    fit = quietly(advice, own(*[Beta(a, 1), Beta(a**3, 1)][::order]))
    assert np.abs(fit.tie_probability - advice.las(rule).values).sum() < 0.01  # so P > 0.99


def test_the_consensus_is_the_mode_and_not_a_point_mass(advice):
    model = CSSModel("pooled", FLAT, tie_prior=0.5, tied=True, ordered=True)
    fit, consensus = quietly(advice, model), advice.consensus()
    assert fit.mode.distance(consensus) == 0
    mass = np.exp(teaching.log_posterior(advice, model, consensus) - fit.log_evidence)
    assert mass == pytest.approx(5.8e-5, rel=0.05)
    assert np.abs(fit.tie_probability - consensus.values).sum() == pytest.approx(8.8, abs=0.1)
    assert fit.draws["sensitivity"].mean() == pytest.approx(0.788, abs=0.001)
    assert fit.log_evidence == pytest.approx(-4831.23, abs=0.05)
    sure = quietly(advice, replace(model, sensitivity=Beta(1e30, 1)))
    assert np.abs(sure.tie_probability - consensus.values).sum() < 1e-6


def twenty(reports, model, **options):
    return [quietly(reports, model, seed, **{"chains": 1} | options) for seed in range(20)]


def test_the_trap_beyond_the_mirror(advice):
    model = own(specificity=Beta(1e6, 1))
    for fit in twenty(advice, model):
        assert fit.draws["arcs"].mean() == pytest.approx(303, abs=2)
    stuck = teaching.gibbs(advice, model, 300, start="mirror", seed=0)  # the control
    assert stuck.arcs[100:].min() > 380


def test_the_trap_in_m1(advice):
    m1 = cssnb.koskinen_models(advice)["M1"]
    for fit in twenty(advice, replace(m1, specificity=m1.specificity | {"own": Beta(1000, 1)})):
        assert fit.draws["arcs"].mean() == pytest.approx(230, abs=3)


@pytest.mark.parametrize("prior, mirror", [(FLAT, 0.5), (Beta(1.1, 1), 1 / (1 + np.exp(5.9)))])
def test_the_mirror_gets_its_weight(advice, prior, mirror):
    shares = [f.worse_than_chance for f in twenty(advice, CSSModel("perceiver", prior, prior, 0.5))]
    assert shares == pytest.approx([mirror] * 20, abs=0.08)
    assert np.mean(shares) == pytest.approx(mirror, rel=0.05, abs=0.0015)


def test_the_mirror_wins_on_friendship_and_the_fit_says_so(real_data):
    reports = cssnb.datasets.krackhardt("friendship")
    m2 = cssnb.koskinen_models(reports)["M2"]
    for fit in twenty(reports, m2):
        assert fit.draws["arcs"].mean() == pytest.approx(331, abs=3)
    with pytest.warns(cssnb.FitWarning, match="worse than chance.*ordered=True"):
        assert cssnb.fit_css(reports, m2, seed=1).log_evidence == pytest.approx(-2193, abs=1)
    for remedy in (replace(m2, ordered=True), None):
        fit = quietly(reports, remedy)
        assert fit.draws["arcs"].mean() < 130 and fit.worse_than_chance == 0


@pytest.mark.parametrize("partition, axis", [("out_degree", 1), ("in_degree", 2)])
def test_degree_homogeneity_against_enumeration_of_every_row(advice, partition, axis):
    sensitivity, specificity = Beta(1.2, 1), Beta(1.2, 1)
    rows = np.moveaxis(advice.to_numpy(), axis, 0)
    exact = [
        oracle.exact_row(np.delete(rows[j], j, 1), sensitivity, specificity) for j in range(21)
    ]
    truth = np.concatenate([row["probability"] for row in exact])
    model = CSSModel(partition, sensitivity, specificity, 0.5)
    fits = twenty(advice, model)
    found = np.array(
        [(f.tie_probability if axis == 1 else f.tie_probability.T)[advice.pairs] for f in fits]
    )
    assert np.abs(found - truth).max() < 0.15  # one chain each
    assert np.abs(found.mean(axis=0) - truth).max() < 0.02
    evidence = sum(row["log_evidence"] for row in exact)
    assert quietly(advice, model).log_evidence == pytest.approx(evidence, abs=0.3)
