"""Files as their sources distribute them, read in place."""

import numpy as np
import pandas as pd
import pytest

from cssnb import ReadWarning, read_network, read_reports, read_ucinet
from tests.io.forms import answers

EIES = "Freeman_EIES_network_48actors_"
#: Matrices, rows, columns and the sum of all values.
EXPECTED = {
    "KRACKAD.DAT": (21, 21, 21, 2735),
    "KRACKFR.DAT": (21, 21, 21, 790),
    "GAMA.DAT": (2, 16, 16, 116),
    "SAMPSON.DAT": (10, 18, 18, 1009),
    "BKFRAT.DAT": (2, 58, 58, 16138),
    "BKOFF.DAT": (2, 40, 40, 32538),
    "DAVIS.DAT": (1, 18, 14, 93),
    "KAPMINE.DAT": (2, 15, 15, 88),
    "PADGETT.DAT": (2, 16, 16, 70),
    "PADGW.DAT": (1, 16, 3, 1318),
    "PRISON.DAT": (1, 67, 67, 182),
    "SZCID.DAT": (1, 16, 16, 166),
    "TARO.DAT": (1, 22, 22, 78),
    "WIRING.DAT": (6, 14, 14, 231),
    "Zachary.DAT": (2, 34, 34, 618),
    "krack.dat": (21, 21, 21, 2735),
    "Bernard_Killworth_Fraternity.dl": (2, 58, 58, 16138),
    f"{EIES}Acquaintanceship_at_time_1.dl": (1, 48, 48, 1438),
    f"{EIES}Messages.dl": (1, 32, 32, 15514),
    **{f"campnet{v}.##{half}": (1, 18, 18, 54) for v in ("-6404", "2") for half in "hd"},
    **{f"ZACKAR-ZACHE-6404.##{half}": (1, 34, 34, 156) for half in "hd"},
    **{f"fullmatrix{number}.dl": (1, 5, 5, 12) for number in "123"},
    **{f"{stem}.dl": (1, 5, 5, 5) for stem in ("edgelist1", "edgelist2", "nodelist1")},
    "edgelist4.dl": (1, 5, 5, 1),
    "edgelist5.dl": (1, 5, 5, 3.6),
    "edgelist7.dl": (1, 4, 4, 3),
}


@pytest.fixture
def raw(shared_data):
    return {path.name: path for path in (shared_data / "raw").glob("*/*")}


def test_no_file_is_left_out(raw):
    assert raw.keys() == {*EXPECTED, "KnokBur.DAT", "vil10_edges.csv"}


@pytest.mark.parametrize("name", EXPECTED)
def test_shape_and_sum(raw, name):
    found = read_ucinet(raw[name])
    cube = np.array(list(found.values()))
    assert (*cube.shape, cube.sum()) == pytest.approx(EXPECTED[name])
    if cube.shape[1] == cube.shape[2] and len(cube) < 21:
        for label, matrix in found.items():
            network = read_network(raw[name], sheet=label, self_ties=True, directed=True)
            np.testing.assert_array_equal(network.values, matrix.loc[:, matrix.index])


@pytest.mark.parametrize("read", [read_ucinet, read_network, read_reports])
def test_a_file_that_is_not_dl(raw, read):
    with pytest.raises(ValueError, match="KnokBur.DAT: This is not a DL file"):
        read(raw["KnokBur.DAT"])


@pytest.mark.parametrize("name, tidy", [("KRACKAD.DAT", "advice"), ("KRACKFR.DAT", "friendship")])
def test_krackhardt(raw, shared_data, name, tidy):
    reports = read_reports(raw[name], actors=shared_data / "originals" / "attr.txt")
    table = pd.read_csv(shared_data / "krackhardt" / f"{tidy}.csv")
    assert answers(reports) == set(table.itertuples(index=False, name=None))
    assert reports.actors.loc[7].tolist() == [55, 30, 1, 0]


def test_attributes_in_another_order(raw):
    network = read_network(raw["PADGETT.DAT"], sheet="PADGM", actors=raw["PADGW.DAT"])
    medici = network.labels.index("MEDICI")
    assert (network.values[medici].sum(), network.actors.WEALTH["MEDICI"]) == (6, 103)


def test_binary_rows_are_senders(raw):
    assert set(read_network(raw["campnet2.##h"]).values.sum(axis=1)) == {3}  # each named three


def test_village_nominations(raw, shared_data):
    path, village = raw["vil10_edges.csv"], shared_data / "karnataka_village10"
    edges = pd.read_csv(path)
    with pytest.warns(ReadWarning, match=r"counted once \(1\)"):
        lengths = [
            len(read_reports(path, asked="listed", where={"type": kind}, directed=True))
            for kind in edges.type.unique()
        ]
    assert sum(lengths) == 1456
    surveyed = pd.read_csv(village / "actors.csv").source_id.tolist()
    reports = read_reports(
        path,
        where={"type": ["borrowmoney", "receivemoney"]},
        asked="own",
        actors=surveyed,
        informants="all",
        missing={*edges.i, *edges.j} - set(surveyed),
    )
    np.testing.assert_array_equal(
        reports.to_numpy(), read_reports(village / "money.csv").to_numpy()
    )
