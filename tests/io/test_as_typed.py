"""Files as survey tools export them and as people paste them together."""

import csv

import pandas as pd
import pytest

from cssnb import ReadWarning, read_network, read_reports
from tests.io.forms import LONG, NAMES, SURVEY, answers, ties, upload, workbook

pytestmark = pytest.mark.filterwarnings("error::cssnb.ReadWarning")
SENT = {"asked": "sent", "actors": "listed"}


def test_a_form_with_tick_boxes_has_several_names_in_a_cell():
    form = 'Timestamp,Me,Advice\n1,Ann,"Bo, Cy"\n2,Bo,Ann\n3,Cy,\n'
    net = read_network(upload(form), sender="Me", receiver="Advice", **SENT)
    assert set(ties(net)) == {("Ann", "Bo"), ("Ann", "Cy"), ("Bo", "Ann")} and net.n == 3
    late = "sender,receiver\n" + "".join(f"p{i},p{i + 1}\n" for i in range(70)) + 'p70,"p1, p2"\n'
    with pytest.raises(ValueError, match="row 72: 'p1, p2' holds several names.*'ragged'"):
        read_network(upload(late), **SENT)
    assert read_network(upload(late), layout="ragged", **SENT).n_ties == 72


def test_one_column_for_each_direction():
    form = upload("id,gives,gets\n1,2;3,2\n2,1,\n3,,1\n")
    reports = read_reports(form, receiver=["gives"], sender=["gets"], asked="own", actors="listed")
    yes = {row[:3] for row in answers(reports) if row[3]}
    assert yes == {(1, 1, 2), (1, 1, 3), (1, 2, 1), (2, 2, 1), (3, 1, 3)} and len(reports) == 12


@pytest.mark.parametrize("filler", ["0", "99", "none", "-"])
def test_a_filler_is_no_actor(filler):
    form = "id,f1,f2\n1,2,#\n2,1,3\n3,#,#\n".replace("#", filler)
    with pytest.raises(ValueError, match=rf"row 2: '{filler}' .* missing=\['{filler}'\]"):
        read_reports(upload(form), informants="listed", **SENT)
    reports = read_reports(upload(form), missing=[filler], **SENT)
    assert (reports.labels, len(reports), reports.tie.sum()) == ([1, 2, 3], 6, 3)


def test_pasted_tables_and_those_of_r():
    pasted = LONG[:50].to_csv(index=False) + LONG[50:].to_csv(index=False)
    spaced = LONG.to_csv(index=False, sep=" ", quoting=csv.QUOTE_NONNUMERIC)
    for text in (pasted, spaced):
        assert answers(read_reports(upload(text))) == answers(SURVEY)


@pytest.mark.parametrize(
    ("table", "options", "message"),
    [
        (LONG.replace({"receiver": {"Bo": "Bob"}}), {}, "'Bob' is only a receiver, and 'Bo' only"),
        (LONG.assign(tie=None), {"asked": "all", "actors": NAMES}, "'tie' is empty"),
        ("id,q1,q2,q3\n1,0,1,0\n2,1,0,1\n3,0,1,0\n", {**SENT, "missing": 0}, "0 and 1, not names"),
        (LONG, {"codes": {"x": "yes"}}, "`codes` maps answers to numbers"),
        (LONG, {"where": "advice"}, "`where` is a dict"),
        (LONG, {"encoding": "ansi1"}, "Unknown `encoding`"),
    ],
)
def test_the_cause_is_named(table, options, message):
    with pytest.raises(ValueError, match=message):
        read_reports(upload(table), **options)


def test_a_threshold_that_nothing_reaches_is_pointed_out():
    with pytest.warns(ReadWarning, match="the highest is 4"):
        read_reports(LONG.assign(tie=1 + 3 * LONG.tie), threshold=7)


@pytest.mark.parametrize("pay", ["1.200", "1 200", "€1200"])
def test_thousands_are_not_taken_for_decimals(pay):
    roster = upload("id;hours;pay;since\n" + "".join(f"{n};7,5;{pay};1.2.2020\n" for n in NAMES))
    with pytest.warns(ReadWarning, match="row 2: .* 'pay' stays text"):
        actors = read_reports(LONG, actors=roster).actors
    assert actors.iloc[0].tolist() == [7.5, pay, "1.2.2020"]


def test_a_roster_behind_a_sheet_of_notes():
    sheets = {
        "Read me": pd.DataFrame({"Staff list": ["May"]}),
        "Staff": pd.DataFrame({"id": NAMES}),
    }
    assert read_reports(LONG, actors=workbook(sheets, index=False)).labels == NAMES
