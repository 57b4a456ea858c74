"""Lists that hold only the named ties, and so cannot say by themselves what was asked."""

import numpy as np
import pytest

from cssnb import read_network, read_reports
from tests.io.forms import LONG, NAMES, SURVEY, answers, ties, upload

pytestmark = pytest.mark.filterwarnings("error::cssnb.ReadWarning")
NAMED = LONG[LONG.tie == 1]
CLASS = ["Ann", "Bo", "Cy", "Di", "Lee, Ed"]
FRIENDS = {("Ann", "Bo"), ("Ann", "Lee, Ed"), ("Bo", "Ann"), ("Di", "Cy")}


def rows(table):
    return set(table.itertuples(index=False, name=None))


@pytest.mark.parametrize(
    "table", [NAMED, NAMED.drop(columns="tie"), LONG.replace({"tie": {0: None}})]
)
def test_only_ones_cannot_tell_no_from_not_asked(table):
    with pytest.raises(ValueError, match="'no' from 'not asked'.*asked='all'.*actors="):
        read_reports(upload(table))
    with pytest.raises(ValueError, match="roster as actors="):
        read_reports(upload(table), asked="all")
    assert answers(read_reports(upload(table), asked="all", actors=NAMES)) == answers(SURVEY)
    assert answers(read_reports(upload(table), asked="listed")) == rows(NAMED)


def test_rated_nominations_cannot_tell_either():
    rated = NAMED.assign(tie=1 + NAMED.index % 3)
    with pytest.raises(ValueError, match="asked="):
        read_reports(rated, threshold=2)
    reports = read_reports(rated, threshold=2, asked="all", actors="listed")
    assert (len(reports), reports.tie.sum()) == (len(SURVEY), (rated.tie >= 2).sum())


@pytest.mark.parametrize("asked", ["own", "sent", "received"])
def test_own_ties(asked):
    sent, received = LONG.perceiver == LONG.sender, LONG.perceiver == LONG.receiver
    full = LONG[{"own": sent | received, "sent": sent, "received": received}[asked]]
    known = {"actors": NAMES, "informants": "all"}
    assert answers(read_reports(full[full.tie == 1], asked=asked, **known)) == rows(full)
    assert answers(read_reports(full, directed=True)) == rows(full)
    with pytest.raises(ValueError, match=rf"row \d+: this tie is not one that asked='{asked}'"):
        read_reports(NAMED, asked=asked, **known)
    if asked != "own":
        with pytest.raises(ValueError, match=f"Pass asked='{asked}'"):
            read_reports(full[full.tie == 1], asked="own", **known)


def test_undirected_own_ties():
    reports = read_reports(
        upload("respondent,alter\na,b\nb,a\nc,a\n"), actors="listed", asked="own", directed=False
    )
    yes = {("a", "a", "b", 1), ("b", "a", "b", 1), ("c", "a", "c", 1)}
    assert answers(reports) == yes | {("a", "a", "c", 0), ("b", "b", "c", 0), ("c", "b", "c", 0)}


def test_naming_nobody_is_not_the_same_as_not_answering():
    table, known = NAMED[NAMED.perceiver != "Dev"], {"actors": NAMES, "asked": "all"}
    with pytest.raises(ValueError, match="no row from 'Dev'.*informants='all'"):
        read_reports(table, **known)
    assert read_reports(table, informants="all", **known).slice("Dev").density == 0
    marked = upload(table.to_csv(index=False) + "Dev,,,\n")
    assert read_reports(marked, **known).slice("Dev").density == 0
    for informants in ("listed", [name for name in NAMES if name != "Dev"]):
        reports = read_reports(table, informants=informants, **known)
        assert answers(reports) == rows(LONG[LONG.perceiver != "Dev"])
    with pytest.raises(ValueError, match=r"row \d+: 'Bo' gives an answer but is not among"):
        read_reports(table, informants=["Ann"], **known)


RAGGED = {
    "numbered": ('name,age,friend 1,friend 2\nAnn,9,Bo,"Lee, Ed"\nBo,9,,Ann\nCy,8\nDi,9,Cy,\n', {}),
    "short header": ('respondent,nominee\nAnn,Bo,"Lee, Ed"\nBo,Ann\nCy\nDi,Cy\n', {}),
    "padded by R": ('id,f1,f2\nAnn,Bo,"Lee, Ed"\nBo,Ann,NA\nCy,NA,NA\nDi,Cy,NA\n', {}),
    "padded with 0": ('id,f1,f2\nAnn,Bo,"Lee, Ed"\nBo,Ann,0\nCy,0,0\nDi,Cy,0\n', {"missing": 0}),
    "long": ('ego,alter\nAnn,Bo\nAnn,"Lee, Ed"\nBo,Ann\nCy,\nDi,Cy\n', {}),
    "no header": ('Ann,Bo,"Lee, Ed"\nBo,Ann\nCy\nDi,Cy\n', {"layout": "ragged"}),
    "one cell": ('student,friends\nAnn,"Bo; Lee, Ed"\nBo,Ann\nCy,\nDi,Cy\n', {}),
    "by argument": (
        "kid;best;next;foe\nAnn;Bo;Lee, Ed;Cy\nBo;Ann\nCy;;;Di\nDi;Cy\n",
        {"sender": "kid", "receiver": ["best", "next"]},
    ),
}


@pytest.mark.parametrize("form", RAGGED)
def test_one_row_per_respondent(form):
    text, options = RAGGED[form]
    options = {"actors": CLASS, **options}
    with pytest.raises(ValueError, match="asked="):
        read_reports(upload(text), **options)
    with pytest.raises(ValueError, match="no row from 'Lee, Ed'"):
        read_network(upload(text), asked="all", **options)
    reports = read_reports(upload(text), asked="sent", informants="listed", **options)
    assert answers(reports) == {
        (j, j, k, int((j, k) in FRIENDS)) for j in CLASS[:4] for k in CLASS if j != k
    }
    network = read_network(upload(text), asked="all", informants="listed", **options)
    np.testing.assert_array_equal(network.values, reports.las().values)


def test_ragged_double_sampling():
    text = "id,to1,to2,from1,from2\n1,2,3,,\n2,,,1,3\n3,,,,\n"
    with pytest.raises(ValueError, match="receiver= is a list of columns"):
        read_reports(upload(text), actors=[1, 2, 3], asked="own")
    reports = read_reports(
        upload(text),
        actors=[1, 2, 3],
        asked="own",
        receiver=["to1", "to2"],
        sender=["from1", "from2"],
    )
    assert len(reports) == 12
    assert {row[:3] for row in answers(reports) if row[3]} == {
        (1, 1, 2),
        (1, 1, 3),
        (2, 1, 2),
        (2, 3, 2),
    }


def test_ragged_rows_about_everyone():
    lists = NAMED.groupby(["perceiver", "sender"]).receiver.agg(",".join)
    text = "perceiver,sender,r1,r2\n" + "".join(f"{i},{j},{k}\n" for (i, j), k in lists.items())
    assert answers(read_reports(upload(text), actors=NAMES, asked="all")) == answers(SURVEY)


@pytest.mark.parametrize(
    "text, asked, message",
    [
        ("id,f1,f2\nAnn,Bo\nBo,Anne\n", "sent", "row 3: unknown actor 'Anne'. Is it 'Ann'"),
        ("id,f1,f2\nAnn,Bo\nAnn,Cy\n", "sent", "row 3: 'Ann' already has a row"),
        ("id,f1,f2\nAnn,Bo\nBo,Cy\n", "all", "asked='sent'"),
        ("id,f1,f2\nAnn,Bo\n,Cy\n", "sent", "row 3: the respondent is blank"),
    ],
)
def test_bad_nominations(text, asked, message):
    with pytest.raises(ValueError, match=message):
        read_reports(upload(text), actors=CLASS, informants="all", asked=asked)


def test_edge_lists():
    text = "source,target,weight\na,b,2\na,c,1\nb,c,4\nb,d,1\nc,d,3\n"
    with pytest.raises(ValueError, match="asked='all'.*actors="):
        read_network(upload(text))
    known = {"asked": "all", "actors": list("abcde")}
    with pytest.raises(ValueError, match="directed=False"):
        read_network(upload(text), **known)
    network = read_network(upload(text), directed=False, **known)
    assert (network.n, network.n_missing, network.values.sum()) == (5, 0, 22)
    assert read_network(upload(text), asked="listed", directed=True).n_missing == 7
    partial = read_network(upload(text), directed=True, informants=list("abc"), **known)
    assert np.isnan(partial.values).sum(axis=1).tolist() == [0, 0, 0, 4, 4]
    assert len(ties(read_network(upload(text), directed=True, threshold=2, **known))) == 3
    fewer = read_network(upload(text), asked="all", actors=list("abc"), missing="d", directed=True)
    assert ties(fewer) == {("a", "b"): 2, ("a", "c"): 1, ("b", "c"): 4}


def test_a_small_list_cannot_ask_for_too_many_zeros():
    with pytest.raises(ValueError, match="Too many reports"):
        text = "perceiver,sender,receiver\n1,1,2\n"
        read_reports(upload(text), actors=range(1000), informants="all", asked="all")
