from collections import Counter
from itertools import permutations

import networkx as nx
import numpy as np
import pandas as pd
import pytest

from cssnb import Network, datasets
from cssnb import graphstats as gs


def random_batch(seed, size, n, p, directed=True):
    z = (np.random.default_rng(seed).random((size, n, n)) < p).astype(np.int8)
    return z * (1 - np.eye(n, dtype=np.int8)) if directed else np.triu(z, 1) + np.triu(z, 1).mT


@pytest.mark.parametrize("directed", [True, False])
@pytest.mark.parametrize("n, p", [(7, 0.5), (64, 0.1), (65, 0.03), (130, 0.015)])
def test_statistics_equal_those_of_networkx(n, p, directed):
    batch = random_batch(n, 2, n, p, directed)
    results = {name: f(batch, directed) for name, f in gs.STATISTICS.items()}
    for b, z in enumerate(batch):
        graph = nx.from_numpy_array(z, create_using=nx.DiGraph if directed else nx.Graph)
        arrows = graph.to_directed()
        sent, received = ([d for _, d in view] for view in (arrows.out_degree, arrows.in_degree))
        paths = [(i, k) for i, j in arrows.edges for k in arrows[j] if k != i]
        closed = sum(arrows.has_edge(*path) for path in paths)
        lengths = Counter(
            min(d, 5) for _, to in nx.shortest_path_length(graph) for d in to.values()
        )
        geodesics = [lengths[d] for d in range(1, 6)] + [n * n - lengths.total()]
        expected = {
            "arcs": graph.number_of_edges(),
            "density": nx.density(graph),
            "out_degree": sent,
            "in_degree": received,
            "degree_spread": pd.Series(sent).std(),
            "in_degree_spread": pd.Series(received).std(),
            "mutual_dyads": arrows.to_undirected(reciprocal=True).number_of_edges(),
            "reciprocity": nx.reciprocity(arrows),
            "transitive_triples": closed if directed else sum(nx.triangles(graph).values()) / 3,
            "transitivity": closed / len(paths) if directed else nx.transitivity(graph),
            "geodesic_counts": np.divide(geodesics, 1 if directed else 2),
        }
        for name, values in results.items():
            np.testing.assert_allclose(values[b], expected[name], err_msg=name)


@pytest.mark.parametrize("seed", range(5))
def test_shares_leave_out_what_a_missing_tie_would_decide(seed):
    z = random_batch(seed, 1, 8, 0.5)[0] * 3.0
    z[random_batch(seed + 10, 1, 8, 0.25)[0] == 1] = np.nan
    pairs, triples = list(permutations(range(8), 2)), list(permutations(range(8), 3))
    returns = [z[k, j] for j, k in pairs if z[j, k] > 0]
    closers = [z[i, k] for i, j, k in triples if z[i, j] > 0 and z[j, k] > 0]
    assert gs.density(z) == pytest.approx(np.nanmean([z[pair] for pair in pairs]) / 3)
    assert gs.reciprocity(z) == pytest.approx(np.nanmean(returns) / 3)
    assert gs.transitivity(z) == pytest.approx(np.nanmean(closers) / 3)
    assert gs.transitive_triples(z) == np.nansum(closers) / 3
    assert gs.arcs(z) == gs.out_degree(z).sum() == gs.geodesic_counts(z)[0] == np.nansum(z) / 3


@pytest.mark.parametrize("name", gs.STATISTICS)
def test_leading_axes_and_layout_do_not_matter(name):
    f, z = gs.STATISTICS[name], random_batch(0, 6, 9, 0.3)
    flat = f(z)
    np.testing.assert_array_equal(f(z.reshape(2, 3, 9, 9)).reshape(flat.shape), flat)
    np.testing.assert_array_equal(f(np.asfortranarray(z[4], dtype=float)), flat[4])
    assert f(z[:0]).shape == (0, *flat.shape[1:])


@pytest.mark.filterwarnings("error")
def test_a_share_of_nothing_is_nan():
    assert np.isnan([gs.reciprocity(np.zeros((3, 3))), gs.transitivity(np.eye(3))]).all()
    assert np.isnan(gs.density(np.full((3, 3), np.nan)))


@pytest.mark.parametrize("directed", [True, False])
def test_self_ties_count_as_the_network_counts_them(directed):
    net = Network([[1, 1, 0], [1, np.nan, 0], [0, 0, 1]], directed, self_ties=True)
    row = gs.tabulate(["arcs", "density", "transitive_triples"], net.values[None], net).iloc[0]
    assert row.tolist() == [net.n_ties, net.density, 0]


@pytest.mark.parametrize("net", [datasets.classroom(), datasets.alliances()])
def test_callables_see_labels_and_attributes(net):
    z = random_batch(1, 4, net.n, 0.2, net.directed)
    degrees = gs.evaluate(lambda g: g.in_degree if net.directed else g.degree, z, net)
    assert list(degrees) == net.labels
    pd.testing.assert_frame_equal(degrees, gs.evaluate("in_degree", z, net), check_names=False)
    np.testing.assert_allclose(gs.evaluate(nx.density, z, net), gs.evaluate("density", z, net))
    assert gs.evaluate(lambda g: len(g.nodes[1]), z, net).tolist() == [1] * 4


def test_bad_statistics_are_named():
    net = datasets.classroom()
    z = net.values[None]
    with pytest.raises(ValueError, match="Unknown statistic 'stars'"):
        gs.evaluate("stars", z, net)
    with pytest.raises(ValueError, match="a number or a dict, not a list"):
        gs.evaluate(list, z, net)
    with pytest.raises(ValueError, match=r"shape \(k, 28, 28\)"):
        gs.evaluate("arcs", net.values, net)
    with pytest.raises(ValueError, match="distinct names"):
        gs.tabulate([lambda g: 1, lambda g: 2], z, net)
    with pytest.raises(ValueError, match=r"shape \(2, 3\)"):
        gs.arcs(np.ones((2, 3)))


def test_a_check_hides_the_same_ties_in_its_replicates():
    net = Network([[0, 1, np.nan], [1, 0, 1], [1, 1, 0]], actors="abc")
    full = 1 - np.eye(3, dtype=np.int8)[None]
    check = gs.PredictiveCheck.of(net, [full, full], ["arcs", "out_degree", "geodesic_counts"])
    assert (check.simulated == check.observed).all(axis=None)
    assert check.observed[["arcs", "out_degree[a]", "distance 2"]].tolist() == [5, 1, 1]


def test_summary_gives_the_upper_tail():
    simulated = pd.DataFrame({"a": np.arange(99.0), "b": np.nan, "c": 1.0})
    check = gs.PredictiveCheck(pd.Series({"a": 90, "b": 1, "c": np.nan}), simulated)
    table = check.summary(0.5)
    assert table.loc["a"].tolist() == [90, 49, 24.5, 73.5, 0.1]
    assert table["p_value"].isna().tolist() == [False, True, True]
    assert "99 replicates" in repr(check)
