"""Scheduling, errors, controls and the documented example."""

import re
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient
from nbclient.exceptions import CellExecutionError

import cssnb
from cssnb import Beta, charts, widgets
from cssnb.chains import run_chains
from cssnb.jit import notice
from cssnb.widgets import Frame, Panel, bundle, controls
from tests.widgets.catalogue import Page


class Gated:
    """A panel whose computations wait until the test lets each one through."""

    def __init__(self):
        self.calls, self.gates, self.started = [], {}, threading.Semaphore(0)
        self.panel = Panel("Test", {"x": controls.slider("x", 0, 0, 9)}, self.draw, refine=True)
        self.page, self.slider = Page(self.panel), self.panel.controls["x"]

    def draw(self, v, quick):
        self.calls.append((v.x, quick))
        if gate := self.gates.get((v.x, quick)):
            self.started.release()
            assert gate.wait(30)
        if v.x == 9:
            raise ValueError("<b>nine</b> is too many")
        return Frame({"bars": charts.bars.figure({"x": v.x})}, {"x": f"{v.x} {quick}"}, fit=v.x)

    def hold(self, x, quick):
        """Move to x, and return once that computation is under way."""
        gate = self.gates[x, quick] = threading.Event()
        self.slider.value = x
        assert self.started.acquire(timeout=30)
        return gate

    def shown(self):
        self.page.settle()
        return [m["facts"][0][1] for m in self.page.messages[1:] if m["type"] == "frame"]


def test_values_that_pile_up_are_dropped_for_the_newest():
    test = Gated()
    gate = test.hold(1, quick=True)
    for x in (2, 3, 4):
        test.slider.value = x
    assert test.page.status["state"] == "working"
    gate.set()
    assert test.shown() == ["1 True", "4 True", "4 False"]
    assert test.calls[1:] == [(1, True), (4, True), (4, False)]
    states = [m["status"]["state"] for m in test.page.messages[-3:]]
    assert states == ["quick", "quick", "done"]


def test_a_slider_does_not_wait_for_a_refinement_and_the_stale_one_never_shows():
    test = Gated()
    slow = test.hold(1, quick=False)
    test.hold(2, quick=True).set()
    slow.set()
    assert test.shown() == ["1 True", "2 True", "2 False"]


def test_a_move_stops_a_full_fit_that_is_under_way():
    started = threading.Event()

    def endless():
        started.set()
        while True:
            yield 1

    def draw(v, quick):
        if v.x == 1 and not quick:
            run_chains([endless()], 1, progress=False)
        return Frame({}, fit=v.x)

    panel = Panel("Test", {"x": controls.slider("x", 0, 0, 9)}, draw, refine=True)
    panel.controls["x"].value = 1
    assert started.wait(60)
    panel.controls["x"].value = 2
    assert panel.fit == 2


def test_a_quick_answer_never_replaces_a_later_one_set_by_code():
    test = Gated()
    gate = test.hold(1, quick=True)
    assert test.panel.set(x=5).fit == 5
    gate.set()
    test.panel._scheduler._quick.shutdown()
    assert test.shown() == ["5 False"]


def test_an_error_reaches_the_status_line_and_the_next_move_clears_it():
    test = Gated()
    test.slider.value = 9
    test.page.settle()
    assert test.page.status == {"state": "error", "text": "<b>nine</b> is too many", "notes": []}
    with pytest.raises(ValueError, match="nine"):
        _ = test.panel.fit
    test.slider.value = 3
    assert test.panel.fit == 3 and test.page.status["state"] == "done"


def test_compilation_under_a_slider_shows_in_the_status_line(capsys):
    def draw(v, quick):
        if v.x:
            with ThreadPoolExecutor() as chains:
                chains.submit(notice.show)
        return Frame({})

    page = Page(Panel("Test", {"x": controls.switch("x")}, draw))
    page.panel.controls["x"].value = True
    page.settle()
    assert "Compiling" in page.messages[-2]["status"]["text"]
    assert not capsys.readouterr().err


def test_a_move_sends_only_the_rows_that_changed():
    page = Page(widgets.reports())
    page.panel.set(informant=2)
    changes = dict(page.messages[-1]["figures"])
    assert set(changes.pop("slice")) == {"datasets"}
    assert all(change == {"datasets": {}} for change in changes.values())


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"nonsense": 1}, "Unknown control 'nonsense'"),
        ({"tie_prior": 2}, "the nearest is 0.99"),
        ({"tie_prior": "half"}, "cannot be 'half'"),
        ({"partition": "rows"}, "Unknown partition 'rows'"),
        ({"all_sensitivity": Beta(2, 1e9)}, "runs from 0.5 to 1e"),
        ({"all_sensitivity": 0.5}, "cannot be 0.5"),
    ],
)
def test_a_refused_value_moves_nothing(change, message, short_fits):
    panel = widgets.prior_studio(cssnb.datasets.team())
    before = panel.values
    with pytest.raises(ValueError, match=message):
        panel.set(preset="M1", **change)
    assert panel.values == before
    assert panel.controls["all_sensitivity"].a.slider.value == before.all_sensitivity.a


def test_the_bundle_is_made_once_and_by_another_process(tmp_path, monkeypatch):
    script = widgets.vega_bundle()
    made = subprocess.CompletedProcess([], 0, script)
    calls = []
    monkeypatch.setattr(bundle, "user_cache_path", lambda name: tmp_path / name)
    monkeypatch.setattr(subprocess, "run", lambda command, **_: calls.append(command) or made)
    assert bundle.vega_bundle.__wrapped__() == bundle.vega_bundle.__wrapped__() == script
    assert [command[0] for command in calls] == [sys.executable]
    assert b"vegaEmbed" in script


def test_in_a_notebook_a_first_error_fails_the_cell_and_vl_convert_stays_out(monkeypatch):
    monkeypatch.delenv("CSSNB_STILLS", raising=False)
    cells = [
        "import sys, cssnb\nfrom cssnb import widgets\nsurvey = cssnb.datasets.team()",
        "panel = widgets.reports(survey)\npanel",
        "assert 'reports = survey' in panel.code and 'vl_convert' not in sys.modules",
        "widgets.Panel('Broken', {}, lambda values, quick: 1 / 0)",
    ]
    notebook = nbformat.v4.new_notebook(cells=list(map(nbformat.v4.new_code_cell, cells)))
    with pytest.raises(CellExecutionError, match="ZeroDivisionError"):
        NotebookClient(notebook, kernel_name="python3").execute()
    live, fallback = (output.data for output in notebook.cells[1].outputs)
    assert "application/vnd.jupyter.widget-view+json" in live
    assert "Run this cell" in live["text/plain"] and "Run All Cells" in fallback["text/html"]


def test_the_documented_example_works():
    page = (Path(__file__).parents[2] / "docs" / "panels.md").read_text()
    (example,) = [b for b in re.findall(r"```python\n(.*?)```", page, re.S) if "def draw" in b]
    assert len(example.splitlines()) <= 30
    variables = {}
    exec(example, variables)
    panel = variables["panel"]
    sparse, dense = (panel.set(chance=p).fit.tie_probability.sum() for p in (0.05, 0.95))
    assert sparse < dense - 10
