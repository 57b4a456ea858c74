"""Matrices in sheets and files, arrays and graphs, and attribute tables joined by id."""

import networkx as nx
import numpy as np
import pandas as pd
import pytest

from cssnb import Network, ReadWarning, read_network, read_reports
from tests.io.forms import CUBE, LONG, NAMES, SURVEY, answers, matrix, ties, upload, workbook

pytestmark = pytest.mark.filterwarnings("error::cssnb.ReadWarning")
SHUFFLED = {NAMES[i]: matrix(i, seed=i) for i in (3, 0, 5, 1, 4, 2)}
ANN = ties(SURVEY.slice("Ann"))
ONE = matrix(0).to_csv()
PEOPLE = pd.DataFrame({"id": NAMES, "age": [31, 45, 28, 52, 39, 60], "team": list("aabbcc")})

FORMS = {
    "sheets": lambda: workbook(SHUFFLED),
    "indented sheets": lambda: workbook(SHUFFLED, startrow=2, startcol=2),
    "files": lambda: [upload(m.to_csv(), f"{who}.csv") for who, m in SHUFFLED.items()],
    "prefixed files": lambda: [upload(m.to_csv(), f"w1_{who}.csv") for who, m in SHUFFLED.items()],
    "titles": lambda: upload("".join(f"{who}\n{m.to_csv()}\n" for who, m in SHUFFLED.items())),
    "longer titles": lambda: upload(
        "".join(f"Perceiver: {who}\n{m.to_csv(sep=';')}" for who, m in SHUFFLED.items())
    ),
    "corners": lambda: upload("".join(m.to_csv(index_label=who) for who, m in SHUFFLED.items())),
    "two label columns": lambda: upload(
        pd.concat(SHUFFLED, names=["perceiver", "sender"]).to_csv()
    ),
    "merged label cells": lambda: workbook({"all": pd.concat(SHUFFLED)}),
    "in the actors' order": lambda: upload(pd.concat(map(matrix, range(6))).to_csv()),
    "frames": lambda: SHUFFLED,
    "stacked frame": lambda: pd.concat(SHUFFLED),
    "graphs": lambda: {who: nx.from_pandas_adjacency(m, nx.DiGraph) for who, m in SHUFFLED.items()},
}


@pytest.mark.parametrize("form", FORMS)
def test_rows_columns_and_informants_are_matched_by_label(form):
    reports = read_reports(FORMS[form]())
    assert answers(reports) == answers(SURVEY)
    assert reports.actor_of.tolist() == list(range(6))


@pytest.mark.parametrize(
    "text",
    [
        ONE,
        matrix(0, seed=1).to_csv(index_label="id", sep=";"),
        "Who asks whom, 2020\n\n" + ONE.replace("\n", ",\n\n"),
        matrix(0).to_csv(index_label=False),
        matrix(0).astype(object).mask(np.eye(6, dtype=bool), "X").to_csv(),
    ],
)
def test_one_matrix(text):
    assert ties(read_network(upload(text))) == ANN


@pytest.mark.parametrize("labels", [list("GHIJKL"), [1, 2, 3, 4, 5, 6], [0, 1, 2, 3, 4, 5]])
def test_labels_that_look_like_column_names_or_values(labels):
    frame = pd.DataFrame(CUBE[0] * np.arange(6), labels, labels)
    for source in (frame, upload(frame.to_csv()), upload(frame.to_csv(index_label="id"))):
        network = read_network(source)
        assert network.labels == labels
        np.testing.assert_array_equal(network.values, frame)


@pytest.mark.parametrize(
    "text, message",
    [
        (ONE.replace("\nDev", "\nDave"), "row 5: the row label 'Dave' is not among the columns"),
        (ONE.replace("\nDev", "\nBo"), "row 5: 'Bo' has a second row"),
        (ONE.replace(",Dev", ",Bo"), "row 1: a column label 'Bo' appears twice"),
        (
            ONE.replace("Dev,0", "Dev,0,5").replace("Dev,1", "Dev,1,5"),
            "row 5: 'Dev' has more cells",
        ),
        (ONE.upper()[: ONE.index("\n")] + ONE[ONE.index("\n") :], "row 2: the row label 'Ann'"),
        (ONE + "Total,1,2,3,4,5,6\n", "row 8: the row label 'Total'"),
        (matrix(0).assign(notes=1).to_csv(), "no row for 'notes'"),
        (
            pd.crosstab(LONG.sender, LONG.receiver, margins=True, margins_name="Total").to_csv(),
            "Total",
        ),
        (ONE.replace("\nBo,0", "\nBo,?").replace("\nBo,1", "\nBo,?"), "row 3, column 'Ann': '\\?'"),
        (matrix(0).to_csv(header=False, index=False), "same labels above its columns"),
        ("1,2,3\n2,1,3\n3,1,2\n", "layout='ragged'"),
    ],
)
def test_bad_matrices(text, message):
    with pytest.raises(ValueError, match=message):
        read_network(upload(text))


def test_blank_cells():
    ticks = {who: m.where(m == 1) for who, m in SHUFFLED.items()}
    with pytest.raises(ValueError, match="sheet 'Bo' has blank cells and no zeros.*asked='all'"):
        read_reports(workbook({**SHUFFLED, "Bo": ticks["Bo"]}))
    assert answers(read_reports(workbook(ticks), asked="all")) == answers(SURVEY)
    absent = matrix(0).astype(float)
    absent.loc["Bo"] = np.nan
    assert read_network(upload(absent.to_csv())).n_missing == 5
    assert read_network(upload(matrix(0).drop("Bo").to_csv()), actors=NAMES).n_missing == 5
    assert read_network(matrix(0) * 0, informants=NAMES[1:]).n_missing == 5


def test_whose_matrix_it_is_is_never_guessed():
    numbered = {f"Sheet{i + 1}": matrix(i) for i in range(6)}
    with pytest.raises(ValueError, match="whose reports.*'Sheet1'.*informants="):
        read_reports(workbook(numbered))
    assert answers(read_reports(workbook(numbered), informants=NAMES)) == answers(SURVEY)
    assert (read_reports(workbook(numbered), informants="listed").actor_of == -1).all()
    typo = {who.replace("Dev", "Devv"): m for who, m in SHUFFLED.items()}
    for informants in (None, NAMES):
        with pytest.raises(ValueError, match="'Devv'.*Is it 'Dev'"):
            read_reports(workbook(typo), informants=informants)


def test_choosing_sheets():
    book = workbook({"roster": PEOPLE.set_index("id"), "advice": matrix(0), "trust": matrix(1)})
    with pytest.raises(ValueError, match="several networks.*sheet='advice'"):
        read_network(book)
    network = read_network(book, sheet="advice")
    assert ties(network) == ANN
    assert network.actors.age.tolist() == PEOPLE.age.tolist()
    with pytest.raises(ValueError, match="no sheet or matrix 'help'"):
        read_network(book, sheet="help")


def test_direction_of_a_matrix():
    mutual = matrix(1) | matrix(1).T
    upper = np.triu(np.ones((6, 6), bool))
    assert not read_network(mutual).directed
    assert read_network(mutual, directed=True).directed
    for half in (mutual.where(upper), mutual * upper):
        with pytest.raises(ValueError, match="directed=False"):
            read_network(half)
        np.testing.assert_array_equal(read_network(half, directed=False).values, mutual)


def test_one_matrix_of_own_reports():
    reports = read_reports(upload(ONE), asked="sent")
    assert reports.own.all() and len(reports) == 30
    assert ties(reports.las()) == ANN


def test_arrays():
    with pytest.raises(ValueError, match="perceiver_axis=0.*perceiver_axis=2"):
        read_reports(CUBE)
    last = np.moveaxis(CUBE, 0, 2)
    for array, axis in ((CUBE, 0), (last, 2), (CUBE.tolist(), 0), (list(CUBE == 1), None)):
        assert answers(read_reports(array, perceiver_axis=axis, actors=NAMES)) == answers(SURVEY)
    for array in (CUBE[:2], last[..., :2]):
        reports = read_reports(array)
        assert reports.actor_of.tolist() == [-1, -1]
        np.testing.assert_array_equal(np.nan_to_num(reports.to_numpy()), CUBE[:2])
    assert read_reports(CUBE[:2], actors=NAMES, informants=["Dev", "Bo"]).actor_of.tolist() == [
        3,
        1,
    ]
    assert read_network(np.ma.masked_equal(CUBE[0], 1)).n_missing == len(ANN)
    with pytest.raises(ValueError, match="6 unlabelled actors, but `actors` lists 5"):
        read_network(CUBE[0], actors=NAMES[:5])
    with pytest.raises(ValueError, match="Too many"):
        read_reports(np.broadcast_to(0, (2000, 2000, 2000)), perceiver_axis=0)


def test_graphs():
    graph = nx.Graph([((0, 1), "b", {"weight": 2.5}), ("b", 3, {"weight": 1})])
    graph.add_node("alone", age=40)
    network = read_network(graph)
    assert network.labels == list(graph) and not network.directed
    assert network.values.sum() == 7 and network.actors.age["alone"] == 40
    assert read_network(graph, tie=False).values.sum() == 4
    assert read_network(Network(CUBE[0] * 3), threshold=2).n_ties == len(ANN)


ROSTERS = {
    "frame": PEOPLE,
    "indexed": PEOPLE.set_index("id"),
    "file": upload("Staff, 2020\n\n" + PEOPLE.to_csv(index=False, sep=";")),
    "id last": upload(PEOPLE[["age", "team", "id"]]),
    "id and name": upload(PEOPLE.rename(columns={"id": "Name"}).assign(id=range(6))),
    "unusual heading": upload(PEOPLE.rename(columns={"id": "employee"})),
    "workbook": workbook({"notes": LONG[:1], "Actors": PEOPLE}, index=False),
}


@pytest.mark.parametrize("form", ROSTERS)
def test_attributes_are_joined_by_id(form):
    network = read_network(matrix(0, seed=3), actors=ROSTERS[form])
    assert network.labels == NAMES and ties(network) == ANN
    pd.testing.assert_frame_equal(network.actors[["age", "team"]], PEOPLE.set_index("id"))


def test_attribute_types():
    text = "id;years;room;age\na;1,5;007;31\nb;NA;012;-99\nc;12;;40\n"
    array = np.eye(3)[[1, 2, 0]]
    with pytest.warns(ReadWarning, match=r"row 3: age -99.*missing=\[-99\]"):
        read_network(array, actors=upload(text))
    actors = read_network(array, actors=upload(text), missing=-99).actors
    np.testing.assert_array_equal(actors[["years", "age"]], [[1.5, 31], [np.nan] * 2, [12, 40]])
    assert actors.room.dropna().tolist() == ["007", "012"]


def test_attribute_tables_as_people_type_them():
    text = PEOPLE.to_csv(index=False)
    with pytest.raises(ValueError, match="row 3: team 'A' looks like 'a'"):
        read_reports(LONG, actors=upload(text.replace("45,a", "45,A")))
    with pytest.raises(ValueError, match="row 8: 'Total' is not a person"):
        read_reports(LONG, actors=upload(text + "Total,255,"))
    with pytest.warns(ReadWarning, match="row 3: 'about 45' is no plain number"):
        read_reports(LONG, actors=upload(text.replace("45", "about 45")))


def test_a_sheet_of_notes_is_skipped_aloud():
    with pytest.warns(ReadWarning, match="sheet 'Read me'"):
        assert read_reports(workbook({"Read me": PEOPLE, **SHUFFLED})).m == 6


def test_rosters_of_names_only():
    for text in ("\n".join(NAMES), "Name\n" + "\n".join(NAMES)):
        assert read_reports(LONG, actors=upload(text)).labels == NAMES
    with pytest.raises(ValueError, match="needs a header row"):  # is Zed a heading or an isolate?
        read_reports(LONG, actors=upload("Zed\n" + "\n".join(NAMES)))
    with pytest.raises(ValueError, match="row 8: 'Ann' is listed twice"):
        read_reports(LONG, actors=upload(pd.concat([PEOPLE, PEOPLE])))
