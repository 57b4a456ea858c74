"""Long tables: the same survey however it is saved, and refusals that name the row."""

import io
import re
import unicodedata

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cssnb import ReadWarning, Reports, read_network, read_reports
from cssnb.io import sheets
from cssnb.limits import LIMITS
from tests.io.forms import HEADER, LONG, NAMES, SURVEY, answers, ties, upload, workbook

pytestmark = pytest.mark.filterwarnings("error::cssnb.ReadWarning")
CLEAN = LONG.to_csv(index=False)
LINES = CLEAN.splitlines()


def words(yes, no):
    return LONG.assign(tie=np.where(LONG.tie, yes, no)).to_csv(index=False, sep=";")


SAME = {
    "clean": CLEAN,
    "semicolons": CLEAN.replace(",", ";"),
    "tabs": CLEAN.replace(",", "\t"),
    "mark and CRLF": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "CR": CLEAN.replace("\n", "\r"),
    "title": "Advice, wave 1, by sender\n\n" + CLEAN,
    "sep line": "sep=;\n" + CLEAN.replace(",", ";"),
    "blank rows": CLEAN.replace("\nBo,", "\n\n,,,\n  \nBo,") + ",,,\n",
    "spaces": CLEAN.replace(",", " , ").replace("Dev", "Dev\xa0"),
    "accents apart": "\n".join(LINES[:90])
    + unicodedata.normalize("NFD", "\n".join(["", *LINES[90:]])),
    "other names": "Informant ID,From,To,Value\n" + CLEAN.removeprefix(HEADER),
    "row names": LONG.to_csv(quoting=1),
    "extra column": LONG.assign(note="a, b")[["tie", "note", *LONG.columns[:3]]].to_csv(
        index=False
    ),
    "trailing separators": CLEAN.replace("\n", ",\n"),
    "yes and no": words("Yes", "no"),
    "true and false": words("TRUE", "False"),
    "decimal commas": words("1,0", "0,0"),
    "shuffled": LONG.sample(frac=1, random_state=1).to_csv(index=False),
}


@pytest.mark.parametrize("form", SAME)
def test_the_same_survey_however_it_is_saved(form):
    reports = read_reports(upload(SAME[form]))
    assert reports.labels == NAMES
    assert answers(reports) == answers(SURVEY)


def test_paths_frames_workbooks_and_several_files(tmp_path, monkeypatch):
    monkeypatch.setattr(sheets, "CHUNK", 50)
    (tmp_path / "a b.CSV").write_text(CLEAN, "utf-8")
    for source in (
        tmp_path / "a b.CSV",
        str(tmp_path / "a b.CSV"),
        io.StringIO(CLEAN),
        LONG,
        LONG.astype("category"),
        LONG.set_index(["perceiver", "sender"]),
        LONG.assign(tie=LONG.tie == 1),
        workbook({"data": LONG}, index=False, startrow=2, startcol=1),
        [upload(LONG[:50]), LONG[50:]],
        {who: rows.drop(columns="perceiver") for who, rows in LONG.groupby("perceiver")},
    ):
        assert answers(read_reports(source)) == answers(SURVEY)


def test_columns_by_argument():
    text = "who,a,b,advice,friend\n" + LONG.assign(friend=1).to_csv(index=False, header=False)
    names = {"perceiver": "who", "sender": "a", "receiver": "B"}
    assert answers(read_reports(upload(text), tie="advice", **names)) == answers(SURVEY)
    with pytest.raises(ValueError, match="tie='advice'"):
        read_reports(upload(text), **names)
    with pytest.raises(ValueError, match="one column named 'help'.*'friend'"):
        read_reports(upload(text), tie="help", **names)
    with pytest.raises(ValueError, match="row 1 holds 'who'.*perceiver="):
        read_reports(upload(text))
    numbered = LONG.set_axis(range(4), axis=1)
    assert len(read_reports(numbered, perceiver=0, sender=1, receiver=2, tie=3)) == len(SURVEY)


@pytest.mark.parametrize(
    "written, labels",
    [
        (["2", "10", "31", "47", "50", "800"], [2, 10, 31, 47, 50, 800]),
        (["007", "008", "010", "011", "100", "101"], None),
        (["1.1", "1.2", "1.10", "1.20", "11.1", "11.10"], None),
        (["NA", "nan", "None", "null", "TRUE", "x"], ["NA", "nan", "None", "null", "TRUE", "x"]),
        (["P1", "P2", "P10", "राम", "रमा", "李"], None),
    ],
)
def test_ids_stay_as_written(written, labels):
    reports = read_reports(upload(LONG.replace(dict(zip(NAMES, written, strict=True)))))
    assert set(reports.labels) == set(labels or written)
    assert labels is None or reports.labels == labels


def test_one_and_one_point_zero_are_one_actor():
    table = LONG.replace({name: i + 1 for i, name in enumerate(NAMES)}).astype(int)
    table = table.astype({"receiver": float})
    for source in (table, upload(table), workbook({"a": table.assign(tie=table.tie > 0)})):
        assert read_reports(source).labels == [1, 2, 3, 4, 5, 6]


@pytest.mark.parametrize(
    "row, message",
    [
        ("Ann,Ann,Bo,9", r"9 is neither 0 nor 1.*missing=\[9\]"),
        ("Ann,Ann,Bo,-99", r"missing=\[-99\]"),
        ("Ann,Ann,Bo,maybe", r"'maybe' is not a number.*codes=\{'maybe': 1\}"),
        ("Ann,Ann,Bo,inf", "'inf' is not a number"),
        (f"Ann,Ann,Bo,{1 - LONG.tie[0]}", "contradicts survey.csv, row 2 on the tie 'Ann' → 'Bo'"),
        ("Ann,Ann,bo.,1", "'bo.' looks like 'Bo'"),
        ("Ann,Ann,Chloe,1", "'Chlo[eé]' looks like 'Chlo[eé]'"),
        ("Ann,Ann,Devv,1", "'Devv' appears 1 time.*Is it 'Dev'"),
        ("Anne,Ann,Bo,1", "'Anne' is not an actor. Is it 'Ann'"),
        ("Ann,Ann,,1", "the receiver is blank"),
        ("Total,,,57", "the sender is blank"),
        (",Ann,Bo,1", "the respondent is blank"),
        ("Ann,Ann,Bo,0,5", "more cells than the header"),
        ("Ann,Ann,Bo,0,5,5,5", "more cells than the header"),
        ('Ann,"Ann,Bo,1', "unclosed quote"),
    ],
)
def test_a_bad_row_is_named(row, message):
    with pytest.raises(ValueError, match=message) as error:
        read_reports(upload(CLEAN + "\n" + row + "\n"))
    assert f"row {len(LINES) + 2}" in str(error.value)


def test_an_actor_who_is_not_on_the_roster():
    with pytest.raises(ValueError, match="row 7: unknown actor 'Bo'. Is it 'Bob'.*actors="):
        read_reports(upload(CLEAN), actors=[n if n != "Bo" else "Bob" for n in NAMES])


def test_a_roster_vouches_for_similar_names():
    table = LONG.replace({"Bo": "ann"})
    assert read_reports(table, actors=["ann", "Ann", *NAMES[2:]]).labels[:2] == ["ann", "Ann"]


def test_missing_answers_are_not_zeros():
    table = LONG.astype({"tie": object})
    table.loc[:3, "tie"] = ["", "NA", 9, "don't know"]
    reports = read_reports(upload(table), missing=[9, "Don't know"])
    assert answers(reports) == set(LONG[4:].itertuples(index=False, name=None))


def test_ratings_need_a_threshold():
    rated = LONG.assign(tie=np.where(LONG.tie, 3.5, 1 + LONG.index % 3))
    text = rated.to_csv(index=False, sep=";", decimal=",")
    with pytest.raises(ValueError, match="threshold="):
        read_reports(upload(text))
    assert answers(read_reports(upload(text), threshold=3.5)) == answers(SURVEY)
    coded = LONG.assign(tie=2 - LONG.tie)
    assert answers(read_reports(coded, codes={2: 0})) == answers(SURVEY)


@pytest.mark.parametrize("code", [9, 99, -9, -99, -1, 998])
def test_a_code_does_not_pass_a_threshold(code):
    rated = LONG.assign(tie=1 + LONG.index % 7)
    rated.loc[10, "tie"] = code
    with pytest.raises(ValueError, match=rf"row 12: {code} lies far.*missing=\[{code}\]"):
        read_reports(upload(rated), threshold=4)
    assert len(read_reports(rated, threshold=4, missing=code)) == len(LONG) - 1
    assert len(read_reports(rated, threshold=4, codes={code: code})) == len(LONG)


def test_a_comma_before_three_digits_is_in_doubt():
    text = "from;to;weight\na;b;1,250\nb;a;{}\n"
    with pytest.raises(ValueError, match="row 2: '1,250' may be a decimal or thousands"):
        read_network(upload(text.format("3")))
    assert ties(read_network(upload(text.format("0,5")))) == {("a", "b"): 1.25, ("b", "a"): 0.5}


def test_repeats_and_self_ties_are_announced():
    with pytest.warns(ReadWarning, match=r"counted once \(1\)"):
        assert answers(read_reports(upload(CLEAN + LINES[5]))) == answers(SURVEY)
    looped = CLEAN + "Ann,Bo,Bo,1\nAnn,Dev,Dev,0\n"
    with pytest.warns(ReadWarning, match=f"left out: 1, the first at .*row {len(LINES) + 1}"):
        assert answers(read_reports(upload(looped))) == answers(SURVEY)
    assert len(read_reports(upload(looped), self_ties=False)) == len(SURVEY)
    assert len(read_reports(upload(looped), self_ties=True)) == len(SURVEY) + 2


def test_relations_are_not_merged_unasked():
    both = pd.concat([LONG.assign(relation="advice"), LONG.assign(relation="trust", tie=1)])
    with pytest.raises(ValueError, match=re.escape("where={'relation': 'advice'}")):
        read_reports(upload(both))
    assert answers(read_reports(both, where={"relation": "advice"})) == answers(SURVEY)
    with pytest.raises(ValueError, match="no row has relation 'help'"):
        read_reports(both, where={"relation": "help"})
    with pytest.raises(ValueError, match="read_reports"):
        read_network(LONG)
    assert ties(read_network(LONG, where={"perceiver": "Bo"})) == ties(SURVEY.slice("Bo"))


def test_outsiders():
    panel = LONG[LONG.perceiver < "C"].replace({"perceiver": {"Ann": "coach", "Bo": "nurse"}})
    assert read_reports(panel).actor_of.tolist() == [-1, -1]
    mixed = LONG.replace({"perceiver": {"Ann": "coach"}})
    assert read_reports(mixed, informants="listed").actor_of.tolist() == [1, 2, 3, 4, 5, -1]


def test_direction():
    half = LONG[LONG.sender < LONG.receiver]
    with pytest.raises(ValueError, match="one direction only.*directed=False"):
        read_reports(half)
    both = pd.concat([half, half.rename(columns={"sender": "receiver", "receiver": "sender"})])
    for reports in (read_reports(half, directed=False), read_reports(both)):
        assert not reports.directed
        assert answers(reports) == set(half.itertuples(index=False, name=None))
    assert len(read_reports(both, directed=True)) == 2 * len(half)
    with pytest.raises(ValueError, match=r"row \d+ contradicts .*row \d+.*directed=True"):
        read_reports(LONG, directed=False)


def test_encodings():
    with pytest.raises(ValueError, match="survey.csv is not text in the encoding utf-8.*cp1252"):
        read_reports(upload(CLEAN.encode("cp1252")))
    for encoding in ("cp1252", "utf-16"):
        assert read_reports(upload(CLEAN.encode(encoding)), encoding=encoding).labels == NAMES


@pytest.mark.parametrize(
    "source, message",
    [
        (upload(""), "empty"),
        (upload(HEADER), "no rows"),
        (upload(b"PK\3\4 cut short", "a.xlsx"), "cannot be read as a workbook"),
        (LONG.drop(columns="perceiver")[:30], "who gave each report"),
        ([], "empty"),
    ],
)
def test_nothing_to_read(source, message):
    with pytest.raises(ValueError, match=message):
        read_reports(source)


@pytest.mark.parametrize("what", ["reports", "actors", "informants"])
def test_limits(what, monkeypatch):
    monkeypatch.setitem(LIMITS, what, 5 if what != "reports" else 170)
    with pytest.raises(ValueError, match="Too many"):
        read_reports(upload(CLEAN))


@settings(derandomize=True, max_examples=25, deadline=None)
@given(st.integers(0, 99), st.integers(3, 6), st.booleans(), st.sampled_from(",;\t"))
def test_any_survey_survives_a_round_trip(seed, n, directed, separator):
    rng = np.random.default_rng(seed)
    cube = rng.choice([0, 1, np.nan], (n, n, n))
    cube[:, *np.tril_indices(n * (not directed))] = np.nan
    actors = list(rng.permutation(['a "b"', "c, d", "e;f", "007", "NA", "=1+1"])[:n])
    survey = Reports(cube, directed, actors=actors)
    text = survey.to_frame().to_csv(index=False, sep=separator)
    known = {"actors": actors, "informants": "all", "asked": "listed", "directed": directed}
    np.testing.assert_array_equal(read_reports(upload(text), **known).to_numpy(), survey.to_numpy())
