"""The panels in a real JupyterLab, with every other address blocked."""

import json

import pandas as pd
import pytest
from PIL import Image
from playwright.sync_api import expect

import cssnb
from tests.widgets.catalogue import PANELS
from tests.widgets.lab import CENTRE, jupyter_lab

CELLS = [
    "import cssnb\nfrom cssnb import charts, widgets",
    "widgets.prior_slider()",
    *(f"widgets.{name}()" for name in PANELS if name not in ("prior_slider", "prior_studio")),
    "charts.sociomatrix(cssnb.datasets.team().truth)",
]


@pytest.fixture(scope="module")
def session(chromium, tmp_path_factory):
    with jupyter_lab(tmp_path_factory.mktemp("lab"), chromium) as lab:
        lab.open("panels.ipynb", CELLS)
        lab.run_all()
        yield lab


@pytest.fixture
def lab(session):
    yield session
    assert not session.errors and not session.blocked


def picture(panel):
    return panel.locator("canvas").first.evaluate("canvas => canvas.toDataURL()")


def centre(box):
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def test_every_panel_is_drawn_and_fits_the_screen(lab):
    titles = lab.page.locator(".cssnb-title")
    expect(titles).to_have_count(len(PANELS))  # the upload panel brings a prior studio
    for title in titles.all_text_contents():
        panel = lab.panel(title)
        expect(panel.locator(".cssnb-stage")).to_have_attribute("data-state", "done")
        assert panel.locator("canvas").count(), title
        assert panel.bounding_box()["height"] <= 640, title
        figures = panel.locator(".cssnb-figures")
        assert figures.evaluate("node => node.scrollWidth <= node.clientWidth"), title


def test_the_picture_changes_in_place_while_a_slider_is_held(lab):
    panel, mouse = lab.panel("Move a prior"), lab.page.mouse
    canvas, before = panel.locator("canvas").first.element_handle(), picture(panel)
    x, y = centre(panel.get_by_role("slider", name="Trust in own claims").bounding_box())
    mouse.move(x, y)
    mouse.down()
    mouse.move(x + 260, y, steps=12)
    panel.locator(".cssnb-facts", has_text="Beta(1000, 1)").wait_for()
    assert picture(panel) != before
    mouse.up()
    expect(panel.get_by_role("status")).to_contain_text("4 chains")
    assert canvas.evaluate("canvas => canvas.isConnected")


def test_the_keyboard_moves_a_slider_and_resets_it(lab):
    panel = lab.panel("Move a prior")
    panel.get_by_role("button", name="Reset").press("Enter")
    panel.locator(".cssnb-facts", has_text="Beta(1, 1)").wait_for()
    expect(panel.get_by_role("slider")).to_have_attribute("aria-valuetext", "1")
    panel.get_by_role("slider").press("ArrowRight")
    panel.locator(".cssnb-facts", has_text="Beta(2, 1)").wait_for()
    panel.get_by_text("Code", exact=True).press("Enter")
    expect(panel.locator("pre")).to_contain_text("'own': Beta(2, 1)")


def test_a_click_switches_a_tie(lab):
    panel = lab.panel("The likelihood")
    before = panel.get_by_role("status").inner_text()
    box = panel.locator("canvas").first.bounding_box()
    lab.page.mouse.click(box["x"] + 60, box["y"] + box["height"] - 25)  # the cell 4 → 1
    panel.get_by_role("status").filter(has_not_text=before).filter(has_text="hits").wait_for()
    expect(panel.get_by_label("Sender")).to_have_value("4")
    expect(panel.get_by_label("Receiver")).to_have_value("1")


def test_an_actor_can_be_dragged(lab):
    panel, mouse = lab.panel("playground"), lab.page.mouse
    x, y, unit = panel.locator(".cssnb-figure").first.evaluate(
        """node => {
            const { view } = node, box = node.querySelector("canvas").getBoundingClientRect();
            const actor = view.data("actors")[6], [x, y] = view.origin(), pad = view.padding();
            const [across, up] = [view.scale("x"), view.scale("y")];
            const at = [pad.left + x + across(actor.x), pad.top + y + up(actor.y)];
            return [box.x + at[0], box.y + at[1], across(1) - across(0)];
        }"""
    )
    mouse.move(x, y)
    mouse.down()
    mouse.move(x - 2 * unit, y, steps=5)
    mouse.up()
    expect(panel.get_by_label("Actor")).to_have_value("7")
    expect(panel.get_by_role("slider", name="Dimension 1")).to_have_attribute(
        "aria-valuetext", "0.45"
    )


def test_play_steps_the_samplers(lab):
    panel = lab.panel("Two samplers")
    panel.get_by_role("button", name="Play or pause").click()
    panel.locator(".cssnb-value").first.filter(has_not_text="40").wait_for()
    panel.get_by_role("button", name="Stop").click()
    panel.locator(".cssnb-value", has_text="0\n0 flips").wait_for()


def test_upload_and_download(lab):
    table = cssnb.datasets.team().to_frame().astype(str)
    people = ["perceiver", "sender", "receiver"]
    table[people] = table[people].replace("1", "<b>x</b>")
    table.assign(note="." * 30_000).to_csv(lab.folder / "survey.csv", index=False)  # two pieces
    panel = lab.panel("Your own data")
    panel.get_by_label("The survey").set_input_files(lab.folder / "survey.csv")
    panel.locator(".cssnb-value", has_text="48").wait_for()
    assert "<b>x</b>" in panel.inner_text() and not panel.locator("b").count()
    lab.panel("Prior studio")
    with lab.page.expect_download() as ties:
        panel.get_by_role("button", name="Ties").click()
    assert len(pd.read_csv(ties.value.path())) == 12
    with lab.page.expect_download() as figure:
        panel.get_by_role("button", name="Save SVG").click()
    assert figure.value.path().read_text().startswith("<svg")


def test_a_panel_is_saved_as_one_large_picture(lab):
    panel = lab.panel("Who says what")
    with lab.page.expect_download() as saved:
        panel.get_by_role("button", name="Save PNG").click()
    image = Image.open(saved.value.path()).convert("RGB")
    assert image.width > 1800
    assert "#08306b" in {f"#{bytes(c).hex()}" for _, c in sorted(image.getcolors(1 << 24))[-4:]}


def test_a_plain_chart_is_drawn(lab):
    cell = lab.page.locator(".jp-CodeCell").nth(len(CELLS) - 1)
    cell.evaluate(CENTRE)
    canvas = cell.locator(".vega-embed canvas")
    expect(canvas).to_be_visible()
    lab.page.wait_for_function(
        """canvas => {
            const { data } = canvas.getContext("2d").getImageData(0, 0, 500, 500);
            return new Uint32Array(data.buffer).filter((abgr) => abgr === 0xff6b3008).length > 9999;
        }""",
        arg=canvas.element_handle(),
    )  # the ties, in navy


def test_a_notebook_reopened_without_its_kernel_says_what_to_do(session):
    lab, page = session, session.page
    lab.panel("Move a prior")
    still = page.locator(".cssnb-still").first
    still.locator("img").wait_for(state="attached")
    expect(still).to_be_hidden()
    lab.command("docmanager:save")
    saved = (lab.folder / "panels.ipynb").read_text()
    assert "widgets" not in json.loads(saved)["metadata"]
    assert len(saved) < 150_000 * len(PANELS)  # a picture for each panel, and no script
    page.evaluate("jupyterapp.serviceManager.sessions.shutdownAll()")
    lab.open("panels.ipynb")
    expect(still.get_by_text("Run All Cells")).to_be_visible()
    expect(still.locator("img")).to_be_visible()
    error = page.get_by_text("model not found").first
    error.wait_for(state="attached")
    expect(error).to_be_hidden()
