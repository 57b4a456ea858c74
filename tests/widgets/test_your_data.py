"""From an upload to downloads."""

import io

import networkx as nx
import numpy as np
import pandas as pd
import pytest

import cssnb
from cssnb import widgets
from cssnb.widgets.upload import File
from tests.widgets.catalogue import Page, ends, handles

NAMES = ["=SUM(A1)", "<b>x</b>", "Zoë", "Dee"]


def survey():
    table = cssnb.datasets.team().to_frame()
    people = ["perceiver", "sender", "receiver"]
    return table.assign(**{c: table[c].map(dict(enumerate(NAMES, 1))) for c in people})


def upload(panel, control, name, content):
    """Send a file in two pieces, as upload.js would."""
    widget = panel.controls[control]
    for piece in (content[:7], content[7:]):
        widget._handle_custom_msg({"number": 0}, [memoryview(piece)])
    widget._handle_custom_msg({"names": [name], "size": len(content)}, [])


@pytest.fixture
def page(short_fits):
    return Page(widgets.your_data())


def shown(panel):
    return {k for k, control in panel.controls.items() if control.layout.display != "none"}


def test_a_doubt_shows_the_file_and_the_control_that_ends_it(page):
    panel, table = page.panel, survey()
    table.loc[30, "tie"] = -99
    assert "missing" not in shown(panel)
    upload(panel, "files", "s.csv", table.to_csv(index=False).encode())
    page.settle()
    assert page.status["state"] == "refused" and "-99" in page.status["text"]
    assert page.figures["lines"]["table"][1] == ["1", "perceiver,sender,receiver,tie"]
    assert page.figures["lines"]["table"][-1] == ["32", ",".join(map(str, table.loc[30]))]
    assert "missing" in shown(panel) and "sheet" not in shown(panel)
    panel.controls["ties"].click()
    assert not page.files  # the example's results are not offered as the user's
    panel.controls["missing"].value = "9, -99"
    assert len(panel.reports) == 47 and set(panel.reports.labels) == set(NAMES)
    assert "read_reports('s.csv', missing=[9, -99])" in panel.code
    assert panel.studio.fit.reports is panel.reports


def test_downloads_hold_the_studios_fit_and_names_stay_text(page, tmp_path):
    panel = page.panel
    survey().to_csv(tmp_path / "s.csv", index=False)
    pd.DataFrame({"id": NAMES, "age": [30, 40, 50, 60]}).to_csv(tmp_path / "r.csv", index=False)
    fit = (
        panel.set(files=[tmp_path / "s.csv"], roster=tmp_path / "r.csv").studio.set(preset="M1").fit
    )
    for button in ("ties", "competences", "summary", "graphml", "saved"):
        panel.controls[button].click()
    files = {name: io.BytesIO(content) for name, content in page.files.items()}
    ties = pd.read_csv(files["ties.csv"])
    assert "'=SUM(A1)" in set(ties["sender"])
    assert ties["probability"].sum() == pytest.approx(fit.tie_probability.sum())
    assert len(pd.read_csv(files["competences.csv"])) == 16
    assert "rhat" in pd.read_csv(files["summary.csv"])
    assert nx.read_graphml(files["network.graphml"]).nodes["<b>x</b>"]["age"] == 40
    saved = cssnb.load_fit(files["fit.cssnb"])
    assert saved.model == fit.model
    np.testing.assert_equal(saved.draws, fit.draws)


def test_what_the_reader_leaves_out_is_said(page):
    table = survey()
    table.loc[len(table)] = ["Dee", "Dee", "Dee", 1]
    upload(page.panel, "files", "s.csv", table.to_csv(index=False).encode())
    page.settle()
    assert "self" in page.status["notes"][0]


def test_too_large_an_upload_is_refused_and_nothing_is_lost(page):
    before = page.panel.fit
    page.panel.controls["files"]._handle_custom_msg({"names": ["big.csv"], "size": 10**9}, [])
    assert "The limit is 200 MB" in page.status["text"]
    assert page.panel.fit is before


def test_every_option_reaches_the_reader(page, monkeypatch):
    from cssnb.widgets import panel_upload

    def refuse(source, name, **arguments):
        raise ValueError(repr(arguments))

    panel = page.panel
    panel.controls["options"].value = True
    assert shown(panel) == set(panel.controls)
    page.settle()
    monkeypatch.setattr(panel_upload, "read_reports", refuse)
    upload(panel, "files", "s.csv", b"a,b\n1,2\n")
    for name in panel_upload.ARGUMENTS:
        (handle,) = handles(panel.controls[name])
        trait, values = ("value", ["", "listed"]) if name in panel_upload.TYPED else ends(handle)
        for value in values[::-1]:
            handle.set_state({trait: value})
            page.settle()
            assert page.status["text"] == repr({name: getattr(panel.values, name)} if value else {})


def test_the_template_reads_back_and_respondents_can_be_typed(page):
    panel = page.panel
    panel.controls["example"].click()
    template = cssnb.read_reports(io.BytesIO(page.files["simulated_firm.csv"]))
    assert template.to_frame().equals(panel.reports.to_frame())
    named = File("s.csv", b"id,f1,f2\nAl,Bo,none\nBo,Al,Cy\n")
    panel.set(
        asked="sent", actors="listed", missing="none, -", informants="Al, Bo, Cy", files=named
    )
    assert (len(panel.reports), panel.reports.tie.sum()) == (6, 3)
