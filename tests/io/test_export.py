"""Tables for spreadsheets, and networks for Gephi and UCINET."""

import csv
import io

import networkx as nx
import numpy as np
import openpyxl
import pandas as pd
import pytest

from cssnb import Network, Reports, read_network, read_reports, read_ucinet, write_dl, write_table
from cssnb.io import export
from tests.io.forms import CUBE, answers, upload

RISKY = ["=SUM(A1)", "+cmd", "-2+3", "@x", "<b>x</b>", "a;=1"]
TABLE = pd.DataFrame(
    {
        "=name": RISKY,
        "value": [-1.5, -2, 0, 1, np.nan, 3],
        "mixed": [-4, "=1", None, 2, "-5", "007"],
    },
    index=pd.CategoricalIndex(RISKY, name="id"),
)


def test_csv_holds_no_formula_and_keeps_numbers(tmp_path):
    write_table(TABLE, tmp_path / "t.csv")
    text = (tmp_path / "t.csv").read_text("utf-8-sig")
    header, *rows = csv.reader(io.StringIO(text), quoting=csv.QUOTE_NONNUMERIC)
    assert header == ["id", "'=name", "value", "mixed"]
    assert [row[0] for row in rows] == ["'=SUM(A1)", "'+cmd", "'-2+3", "'@x", "<b>x</b>", "a;=1"]
    assert [row[1:] for row in rows[:2]] == [["'=SUM(A1)", -1.5, -4], ["'+cmd", -2, "'=1"]]
    assert TABLE["=name"].tolist() == RISKY


def test_a_workbook_holds_names_as_text(tmp_path):
    write_table(TABLE, tmp_path / "t.XLSX")
    sheet = openpyxl.load_workbook(io.BytesIO((tmp_path / "t.XLSX").read_bytes())).active
    assert {cell.data_type for row in sheet.rows for cell in row} == {"s", "n"}
    assert [cell.value for cell in sheet["B"]] == ["=name", *RISKY]
    assert [cell.value for cell in sheet["C"]] == ["value", -1.5, -2, 0, 1, None, 3]
    assert [cell.value for cell in sheet["D"]] == ["mixed", -4, "=1", None, 2, "-5", "007"]


@pytest.mark.parametrize("name", ["t.csv", "t.xlsx"])
def test_tables_read_back(name):
    reports = Reports(CUBE, actors=RISKY)
    write_table(reports, out := upload("", name))
    assert answers(read_reports(out)) == answers(reports)
    for labels in (RISKY, range(1, 7)):
        write_table(pd.DataFrame(CUBE[1], labels, labels), out := upload("", name))
        np.testing.assert_array_equal(read_network(out).values, CUBE[1])


def test_a_failed_write_keeps_the_old_file(tmp_path, monkeypatch):
    def full_disk(frame, stream):
        stream.write(b"half")
        raise OSError("No space left")

    (path := tmp_path / "t.csv").write_text("old")
    path.chmod(0o600)
    with monkeypatch.context() as patch, pytest.raises(OSError):
        patch.setattr(export, "_write_csv", full_disk)
        write_table(TABLE, path)
    assert list(tmp_path.iterdir()) == [path] and path.read_text() == "old"
    write_table(TABLE, path)
    assert path.stat().st_mode & 0o777 == 0o600
    with pytest.raises(ValueError, match="csv.*xlsx"):
        write_table(TABLE, tmp_path / "t.ods")
    with pytest.raises(FileNotFoundError, match="no folder"):
        write_table(TABLE, tmp_path / "absent" / "t.csv")


def test_several_networks_in_one_dl_file():
    networks = {"advice": Network(CUBE[0]), "trust": Network(CUBE[1])}
    write_dl(networks, out := upload("", "a.dl"))
    np.testing.assert_array_equal(read_ucinet(out)["trust"], CUBE[1])
    with pytest.raises(ValueError, match="same actors"):
        write_dl({**networks, "other": Network(CUBE[0], actors=RISKY)}, out)


def test_graphml_keeps_names_attributes_and_missing_ties(tmp_path):
    actors = pd.DataFrame(
        {
            "age": pd.array([30, None, 41, 25, 33, 50], "Int64"),
            "team": pd.Categorical(list("aabbcc")),
            "boss": [True] + [False] * 5,
            "joined": pd.date_range("2020-01-01", periods=6),
        },
        RISKY,
    )
    values = CUBE[1] * 0.25
    values[0, 1] = np.nan
    nx.write_graphml(Network(values, actors=actors).to_networkx(), tmp_path / "a.graphml")
    back = read_network(nx.read_graphml(tmp_path / "a.graphml"))
    assert back.labels == RISKY
    assert back.actors.loc["=SUM(A1)", ["age", "team", "boss"]].tolist() == [30, "a", True]
    np.testing.assert_array_equal(back.values, values)
