from collections import Counter
from itertools import combinations, permutations, product

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from scipy import optimize, special, stats

from cssnb import Network, datasets, dependence
from cssnb.dependence import balance, describe, logistic_regression, permutation_test


def test_hoffs_descriptive_figures(real_data):
    found = describe(datasets.hansell())
    assert found[["out_degree_min", "out_degree_max"]].tolist() == [0, 19]
    spread = found[["out_degree_mean", "out_degree_sd", "in_degree_sd"]]
    assert spread.round(1).tolist() == [5.8, 4.7, 3.2]
    assert found[["ties", "mutual_dyads", "transitive_triples"]].tolist() == [157, 24, 400]


def test_hoffs_permutation_results(real_data):
    check = permutation_test(datasets.hansell(), permutations=20_000, seed=1)
    mutual, triples = check.simulated["mutual_dyads"], check.simulated["transitive_triples"]
    assert mutual.mean() == pytest.approx(17.2, abs=0.15)
    assert (mutual > 24).mean() == pytest.approx(0.013, abs=0.004)
    assert check.summary().loc["mutual_dyads", "p_value"] == pytest.approx(0.027, abs=0.005)
    assert triples.mean() == pytest.approx(284, abs=1)
    assert triples.max() < 400


def test_hoffs_plain_regression(real_data):
    net = datasets.hansell()
    row = logistic_regression(net, {"same_sex": net.same("sex")}).loc["same_sex"]
    assert row[["estimate", "se"]].round(3).tolist() == [1.295, 0.198]
    assert row[["lower", "upper"]].round(1).tolist() == [0.9, 1.7]


def test_an_undirected_network_is_described_by_its_degrees():
    found, graph = describe(datasets.karate()), nx.karate_club_graph()
    assert found["degree_max"] == graph.degree[33]
    assert found["transitivity"] == pytest.approx(nx.transitivity(graph))
    assert "reciprocity" not in found


def uniformity(net):
    """The chi-square p-value of permuted networks against all that share the out-degrees."""
    free = net.pairs & ~np.isnan(net.values)
    possible = []
    for ties in product([0, 1], repeat=free.sum()):
        z = np.zeros((net.n, net.n), np.int8)
        z[free] = ties
        z = z if net.directed else z + z.T
        if (z.sum(axis=1) == np.nansum(net.values, axis=1)).all():
            possible.append(z.tobytes())
    batches = dependence._permuted(net, 3000, np.random.default_rng(0))
    counts = Counter(z.tobytes() for batch in batches for z in batch)
    assert len(possible) > 3 and set(counts) <= set(possible)
    return stats.chisquare([counts[z] for z in possible]).pvalue


@pytest.mark.parametrize("dense", [False, True])
@pytest.mark.parametrize("directed", [True, False])
def test_permutations_are_uniform_given_the_degrees(directed, dense):
    if directed:
        z = np.array([[0, 1, 0, 0], [1, 0, np.nan, 0], [1, 1, 0, 0], [0, 0, 0, 0]])
    else:
        z = nx.to_numpy_array(nx.path_graph(6))
        z[0, 3] = z[3, 0] = z[1, 4] = z[4, 1] = np.nan
    assert uniformity(Network(1 - z if dense else z, directed)) > 0.001


def test_too_few_swaps_would_be_noticed(monkeypatch):
    monkeypatch.setattr(dependence, "SWAPS_PER_TIE", 1)
    monkeypatch.setattr(dependence, "_swap_ends", lambda *a, f=dependence._swap_ends: f.py_func(*a))
    assert uniformity(Network.from_networkx(nx.path_graph(5))) < 1e-6


def test_a_seed_repeats_a_test_and_callables_agree_with_names():
    net = datasets.classroom()
    named = permutation_test(net, "reciprocity", 20, seed=3)
    called = permutation_test(net, nx.reciprocity, 20, seed=3)
    pd.testing.assert_frame_equal(named.simulated, called.simulated)
    assert not named.simulated.equals(permutation_test(net, "reciprocity", 20, seed=4).simulated)


@pytest.mark.parametrize("directed", [True, False])
@pytest.mark.parametrize("value", [0, 2, np.nan])
def test_a_network_with_no_freedom_is_its_own_permutation(value, directed):
    table = permutation_test(Network(np.full((4, 4), value), directed), permutations=5).summary()
    assert (table["mean"] == table["observed"]).all() and (table["p_value"] == 1).all()


def count_triangles(z):
    signs = [[z[pair] for pair in combinations(t, 2)] for t in combinations(range(len(z)), 3)]
    return np.bincount([s.count(-1) for s in signs if abs(np.prod(s)) == 1], minlength=4)


def test_balance_counts_triangles_and_averages_over_deals_of_the_signs():
    net = datasets.alliances("signed")
    assert balance(net)["observed"].tolist() == count_triangles(net.values).tolist()

    def deal(signs):
        z = np.zeros((4, 4))
        z[np.triu_indices(4, 1)] = [np.nan, *signs]
        return z + z.T

    signs = [1, 1, 1, -1, -1]
    table = balance(Network(deal(signs), directed=False))
    deals = [count_triangles(deal(order)) for order in set(permutations(signs))]
    np.testing.assert_allclose(table["expected"], np.mean(deals, axis=0))
    assert table["balanced"].tolist() == [True, False, True, False]


@pytest.mark.parametrize("directed", [True, False])
def test_regression_maximises_the_likelihood_in_any_units(directed):
    rng = np.random.default_rng(0)
    u, v, chance, gaps = (np.triu(a) + np.triu(a, 1).T for a in rng.random((4, 20, 20)))
    ties = np.where(gaps < 0.1, np.nan, chance < special.expit(3 * u - 2 * v))
    net = Network(ties, directed)
    seen = net.pairs & ~np.isnan(ties)
    x, y = np.column_stack([np.ones(seen.sum()), u[seen], v[seen]]), ties[seen]
    beta = optimize.root(lambda b: (y - special.expit(x @ b)) @ x, np.zeros(3)).x
    p = special.expit(x @ beta)
    se = np.sqrt(np.diag(np.linalg.inv(x.T * p * (1 - p) @ x)))
    shuffled = pd.DataFrame(v * 1e-9).iloc[::-1, ::-1]
    table = logistic_regression(net, {"u": u * 1e9, "v": shuffled})
    np.testing.assert_allclose(table["estimate"] * [1, 1e9, 1e-9], beta, rtol=1e-6)
    np.testing.assert_allclose(table["se"] * [1, 1e9, 1e-9], se, rtol=1e-5)


def least_curvature(x):
    """How flat the log likelihood is at its top: near 0 if the data are all but separated."""
    top = optimize.minimize(lambda b: np.logaddexp(0, -b @ x).sum(), np.zeros(len(x)), tol=1e-9).x
    return np.linalg.eigvalsh(x * stats.logistic.pdf(top @ x) @ x.T)[0]


def test_separation_is_refused_as_a_linear_programme_finds_it():
    rng, verdicts = np.random.default_rng(0), []
    for _ in range(150):
        a, b = rng.standard_t(3, (2, 6, 6))
        rare = np.eye(6, k=rng.integers(1, 6))
        net = Network(rng.random((6, 6)) < special.expit(rng.choice([1, 5]) * a))
        x = np.array([np.ones((6, 6)), a, b, rare])[:, net.pairs] * (2 * net.values[net.pairs] - 1)
        best = optimize.linprog(-x.sum(axis=1), -x.T, np.zeros(30), bounds=(-1, 1))
        verdicts.append(best.fun < -1e-7)
        try:
            table = logistic_regression(net, {"a": a, "b": b, "rare": rare})
        except ValueError as error:
            assert "Separation" in str(error)
            assert verdicts[-1] or least_curvature(x) < 1e-6
        else:
            assert not verdicts[-1]
            np.testing.assert_allclose(
                x @ special.expit(-table["estimate"].values @ x), 0, atol=1e-8
            )
    assert 30 < sum(verdicts) < 120


def test_bad_input_is_named():
    net = datasets.classroom()
    same = net.same("sex")
    gap = same.copy()
    gap[0, 2] = np.nan
    for covariates, message in [
        ({"same": same, "other": 1 - same}, "'same', 'other'. are collinear"),
        ({"flat": np.full_like(same, 0.1)}, "'flat' is the same for every"),
        ({"same": same, "leak": np.triu(net.values)}, r"Separation: \['leak'\]"),
        ({"same": gap}, "'same' is missing .* 1 → 3"),
        ({"same": same[1:]}, r"'same'.*\(27, 28\)"),
        (same, "is a dict"),
    ]:
        with pytest.raises(ValueError, match=message):
            logistic_regression(net, covariates)
    with pytest.raises(ValueError, match="needs 0/1 ties"):
        logistic_regression(net.with_values(2 * net.values))
    with pytest.raises(ValueError, match="both tied and untied"):
        logistic_regression(net.with_values(0 * same))
    with pytest.raises(ValueError, match="is negative"):
        describe(datasets.alliances("signed"))
    with pytest.raises(ValueError, match="undirected"):
        balance(net)
    with pytest.raises(ValueError, match="`permutations`"):
        permutation_test(net, permutations=0)
    with pytest.raises(TypeError, match="not Reports"):
        describe(datasets.firm())
