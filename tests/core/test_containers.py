"""Reports and Network."""

import tracemalloc

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from numpy.testing import assert_array_equal

from cssnb import Network, Reports

nan = np.nan
ANSWER = st.sampled_from([0.0, 1.0, nan])
OFF = ~np.eye(4, dtype=bool)
quick = settings(max_examples=40, derandomize=True, deadline=None)


@quick
@given(arrays(float, (4, 4, 4), elements=ANSWER), st.floats(0, 0.99))
def test_aggregates_use_only_the_reports_that_exist(cube, threshold):
    reports = Reports(cube)
    assert_array_equal(reports.to_numpy()[:, OFF], cube[:, OFF])
    assert_array_equal(Reports(cube.transpose(1, 2, 0), perceiver_axis=2).tie, reports.tie)
    assert_array_equal(reports.slice(2).values[OFF], cube[2][OFF])
    j, k = np.nonzero(OFF)
    assert_array_equal(reports.las("union").values[OFF], np.fmax(cube[j, j, k], cube[k, j, k]))
    assert_array_equal(
        reports.las("intersection").values[OFF], np.fmin(cube[j, j, k], cube[k, j, k])
    )
    share = pd.DataFrame(cube[:, OFF]).mean().to_numpy()
    expected = np.where(np.isnan(share), nan, share > threshold)
    assert_array_equal(reports.consensus(threshold).values[OFF], expected)


@quick
@given(arrays(float, (4, 4), elements=st.sampled_from([0, 1, 2.5, nan])), st.booleans())
def test_networkx_round_trip_keeps_missing_ties_and_attributes(values, directed):
    values = values if directed else np.triu(values) + np.triu(values, 1).T
    net = Network(values, directed, actors=pd.DataFrame({"age": [1, 2, 3, 4]}, list("dcba")))
    back = Network.from_networkx(net.to_networkx(), "weight")
    assert_array_equal(back.values, net.values)
    assert back.directed == directed and back.actors.equals(net.actors)


def test_informants_may_be_some_actors_or_outsiders():
    cube = np.ones((2, 3, 3))
    reports = Reports(cube, actors=list("abc"), informants=["c", "teacher"])
    assert reports.actor_of.tolist() == [2, -1]
    assert reports.las().n_missing == 2
    assert Reports(cube).las().n_missing == 6
    assert "1 of them outsiders" in repr(reports)


def test_undirected_reports_count_once_and_self_ties_are_optional():
    assert len(Reports(np.ones((1, 3, 3)), directed=False)) == 3
    assert len(Reports(np.ones((1, 3, 3)), directed=False, self_ties=True)) == 6


def test_a_labelled_matrix_is_matched_by_label():
    frame = pd.DataFrame([[1, 0], [0, 0]], index=["a", "b"], columns=["b", "a"])
    assert list(Network(frame).to_networkx().edges) == [("a", "b")]


def test_covariates_keep_a_missing_attribute_missing():
    net = Network(
        np.zeros((3, 3)), actors=pd.DataFrame({"sex": ["f", "f", None], "age": [9, 12, nan]})
    )
    assert_array_equal(net.same("sex")[0], [1, 1, nan])
    assert_array_equal(net.difference("age")[0], [0, 3, nan])
    assert net.sender("age")[0, 1] == 9 and net.receiver("age")[0, 1] == 12


def test_a_double_sampled_survey_costs_memory_by_its_reports():
    n = 500
    j, k = np.nonzero(~np.eye(n, dtype=bool))
    columns = np.r_[j, k], np.r_[j, j], np.r_[k, k], np.zeros(2 * len(j), int)
    tracemalloc.start()
    reports = Reports.from_indices(*columns, actors=range(n))
    reports.las(), reports.consensus()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 100 * len(reports) < n**3 / 2


@pytest.mark.parametrize(
    "attempt, message",
    [
        (lambda: Reports(np.full((2, 2, 2), 9)), "not 9 .informant 0 on 0 → 1"),
        (lambda: Reports(np.full((2, 2, 2), "yes")), "not 'yes'"),
        (lambda: Reports(np.zeros((3, 3))), r"\(3, 3\)"),
        (lambda: Reports(np.zeros((3, 3, 2))), "perceiver_axis=2"),
        (lambda: Reports(np.zeros((2, 2, 2)), actors=["a", "a"]), "'a' twice"),
        (lambda: Reports(np.triu(np.ones((2, 2, 2))), directed=False), "Contradictory"),
        (lambda: Reports(np.zeros((2, 2, 2))).las("both"), "'both'"),
        (lambda: Reports(np.zeros((2, 2, 2))).slice("Zoe"), "'Zoe'"),
        (lambda: Reports(np.zeros((2, 2, 2))).consensus(11), "share"),
        (lambda: Reports(np.broadcast_to(0, (1, 10**5, 10**5))), "Too many actors"),
        (lambda: Network(np.zeros((2, 3))), r"\(2, 3\)"),
        (lambda: Network([[0, 1], [0, 0]], directed=False), "asymmetric: 0 → 1"),
        (lambda: Network.from_networkx(nx.path_graph(2), "weight"), "no attribute 'weight'"),
    ],
)
def test_bad_input_is_named(attempt, message):
    with pytest.raises(ValueError, match=message):
        attempt()


def test_expected_distance_sums_the_chances_of_differing():
    chances = Network([[0, 0.9, 0.2], [0.6, 0, 0], [1, 0.5, 0]], actors=list("abc"))
    assert chances.expected_distance() == pytest.approx(0.1 + 0.2 + 0.4 + 0.5)
    only_ac = Network([[0, np.nan, 0], [0, 0, 0], [1, 0, 0]], actors=list("cba"))
    assert chances.expected_distance(only_ac) == pytest.approx(0.9 + 0.8 + 0.6 + 1)
