"""The simulated studies are reproducible, match their stated truth, and show what they should."""

from pathlib import Path

import networkx as nx
import numpy as np
import pytest
from scipy import special, stats
from scipy.cluster.hierarchy import fcluster, linkage

from cssnb import datasets, dependence
from cssnb.data import simulate


def test_the_files_are_what_the_script_makes(tmp_path):
    simulate.write(tmp_path)
    kept = {p.name: p.read_text() for p in Path(simulate.__file__).parent.glob("*.json")}
    assert kept == {p.name: p.read_text() for p in tmp_path.iterdir()}


@pytest.mark.parametrize("make", simulate.SEEDS)
def test_a_simulated_study_says_so_and_is_fresh_each_time(make):
    load = getattr(datasets, make.__name__)
    study = load()
    assert repr(study).startswith("Simulated") and study.labels == list(range(1, study.n + 1))
    study.known.clear()
    assert load().known


def misfit(reports, shift=0):
    """The p-value of the informants' counts of yes, given the known competences."""
    category = (reports.perceiver + shift) % reports.m, (~reports.own).astype(int)
    tied = reports.truth.values[reports.sender, reports.receiver].astype(int)
    hit, reject = (reports.known[c].to_numpy()[category] for c in ("sensitivity", "specificity"))
    p, cell = np.where(tied, hit, 1 - reject), 4 * category[0] + 2 * category[1] + tied
    excess, variance = np.bincount(cell, reports.tie - p), np.bincount(cell, p * (1 - p))
    z = excess[variance > 0] / np.sqrt(variance[variance > 0])
    return stats.chi2.sf((z**2).sum(), len(z))


@pytest.mark.parametrize("load", [datasets.firm, datasets.village])
def test_reports_follow_the_known_competences(load):
    assert misfit(load()) > 0.01
    assert misfit(load(), shift=1) < 1e-4


def test_the_firm_has_structure_and_flattery():
    firm = datasets.firm()
    truth, known = firm.truth, firm.known
    within = truth.same("department") == 1
    assert truth.values[within & truth.pairs].mean() > 3 * truth.values[~within].mean()
    steps = truth.sender("level") - truth.receiver("level")
    assert truth.values[steps > 0].sum() > 3 * truth.values[steps < 0].sum()
    assert nx.is_arborescence(datasets.reporting_line(firm).to_networkx().reverse())
    assert known["sensitivity"]["own"].mean() > known["sensitivity"]["other"].mean() + 0.2
    assert known["specificity"]["own"].mean() < known["specificity"]["other"].mean() - 0.1
    assert np.ptp(known["sensitivity"]["other"]) > 0.4
    age, tenure = firm.actors["age"], firm.actors["tenure"]
    assert (age != 45).all()
    assert np.bincount(np.where(tenure > 15, 2, age > 45)).min() >= 4


def test_the_firm_defeats_the_classical_rules_and_leaves_room_for_doubt():
    firm = datasets.firm()
    rules = firm.las("union"), firm.las("intersection"), firm.consensus()
    category = firm.perceiver, (~firm.own).astype(int)
    hit, reject = (firm.known[c].to_numpy()[category] for c in ("sensitivity", "specificity"))
    weight = np.log(np.where(firm.tie, hit / (1 - reject), (1 - hit) / reject))
    p = special.expit(weight.reshape(-1, firm.m).sum(axis=1))
    errors = firm.network(p > 0.5).distance(firm.truth)
    assert min(rule.distance(firm.truth) for rule in rules) > max(30, 3 * errors)
    assert 20 <= ((p > 0.1) & (p < 0.9)).sum() <= 50


def test_the_designs_of_the_village_and_the_team():
    village = datasets.village()
    assert village.own.all() and (village.tally()[1] == 2).all() and village.truth.density < 0.1
    assert len(datasets.team()) == 4 * 12


def test_the_classroom_shows_dependence_and_misleads_plain_regression():
    net = datasets.classroom()
    assert (dependence.permutation_test(net, seed=1).summary()["p_value"] < 0.01).all()
    row = dependence.logistic_regression(net, {"same_sex": net.same("sex")}).loc["same_sex"]
    assert 0 < row["lower"] < row["upper"] < net.known["same_sex"]


def test_the_alliances_form_three_blocs():
    net, signed = datasets.alliances(), datasets.alliances("signed")
    np.testing.assert_array_equal(signed.values, net.values - datasets.alliances("conflict").values)
    blocs = fcluster(linkage(net.values + np.eye(net.n), "ward"), 3, "maxclust")
    np.testing.assert_array_equal(blocs[:, None] == blocs, net.same("bloc"))
    balanced = dependence.balance(signed).query("balanced").sum()
    assert balanced["observed"] > 1.5 * balanced["expected"]


def test_the_networks_from_networkx():
    families, club = datasets.florentine(), datasets.karate()
    assert (families.n, families.n_ties, club.n, club.n_ties) == (15, 20, 34, 78)
    assert families.actors["name"].iloc[families.values.sum(axis=0).argmax()] == "Medici"
    assert club.values.max() == 1 and club.actors.loc[34, "club"] == "Officer"
