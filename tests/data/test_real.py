import numpy as np
import pandas as pd
import pytest

from cssnb import datasets

pytestmark = pytest.mark.usefixtures("real_data")


def assert_ties(net, path, column):
    table = pd.read_csv(path)
    assert net.labels == list(range(1, net.n + 1)) and len(table) == net.n * (net.n - 1)
    np.testing.assert_array_equal(net.values[table.sender - 1, table.receiver - 1], table[column])


def actors(folder):
    return pd.read_csv(folder / "actors.csv", index_col="id")


@pytest.mark.parametrize("relation", ["advice", "friendship"])
def test_krackhardt(relation, shared_data):
    folder, reports = shared_data / "krackhardt", datasets.krackhardt(relation)
    pd.testing.assert_frame_equal(reports.to_frame(), pd.read_csv(folder / f"{relation}.csv"))
    pd.testing.assert_frame_equal(reports.actors, actors(folder))
    assert_ties(datasets.reporting_line(reports), folder / "reports_to.csv", "reports_to")


def test_hansell(shared_data):
    net = datasets.hansell()
    assert_ties(net, shared_data / "hansell/ties.csv", "friendship")
    pd.testing.assert_frame_equal(net.actors, actors(shared_data / "hansell"))


@pytest.mark.parametrize("relation, sign", [("alliance", 1), ("conflict", -1)])
def test_tribes(relation, sign, shared_data):
    net = datasets.tribes(relation)
    assert_ties(net, shared_data / "tribes/ties.csv", relation)
    assert not net.directed
    assert (net.actors["name"].str.upper() == actors(shared_data / "tribes")["ucinet_label"]).all()
    np.testing.assert_array_equal(datasets.tribes("signed").values == sign, net.values)


@pytest.mark.parametrize("relation", datasets.SAMPSON_RELATIONS)
def test_sampson(relation, shared_data):
    net, monks = datasets.sampson(relation, ranked=True), actors(shared_data / "sampson")
    assert_ties(net, shared_data / "sampson/ties.csv", relation)
    np.testing.assert_array_equal(datasets.sampson(relation).values, net.values > 0)
    assert (net.actors["faction"] == monks["group4"]).all()
    assert [f"{name.upper()}_{i}" for i, name in net.actors["name"].items()] == list(
        monks["ucinet_label"]
    )


@pytest.mark.parametrize("relation", ["observed", "recalled"])
@pytest.mark.parametrize("group", ["office", "fraternity"])
def test_bernard_killworth(group, relation, shared_data):
    net = datasets.bernard_killworth(group, relation)
    assert_ties(net, shared_data / f"bks_{group}/ties.csv", relation)
    assert net.directed == (relation == "recalled")


def test_the_registry_lists_the_reference_files(shared_data):
    listed = [[f, s.folder + f, s.sha256] for f, s in datasets.registry.FILES.items()]
    assert sorted(listed) == sorted(pd.read_csv(shared_data / "originals.csv").values.tolist())
    assert [path.name for path in datasets.fetch_all()] == list(datasets.registry.FILES)
