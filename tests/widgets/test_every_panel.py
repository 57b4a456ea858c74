"""What all panels promise: working controls, valid charts, code that reproduces, and a still."""

import base64
import io
from inspect import signature

import numpy as np
import pandas as pd
import pytest
from IPython.core.interactiveshell import InteractiveShell
from IPython.utils.capture import capture_output
from PIL import Image

import cssnb
from cssnb import Beta, datasets, widgets
from cssnb.widgets import controls
from tests.charts.fields import check_fields
from tests.widgets.catalogue import PANELS, Page, ends, handles

pytestmark = pytest.mark.filterwarnings("ignore::cssnb.FitWarning")

#: The settings under which a control applies, by the start of its name.
NEEDS = {
    "prior_studio": {
        "all_": {"partition": "pooled", "priors": "plain"},
        **dict.fromkeys(["own_", "other_"], {"partition": "own", "priors": "plain"}),
        **dict.fromkeys(["sender_", "receiver_"], {"partition": "role", "priors": "plain"}),
        **dict.fromkeys(["top_", "rest_"], {"preset": "M3"}),
        **dict.fromkeys(["similar_", "dissimilar_"], {"preset": "M5"}),
        "tie_prior": {"preset": "M3"},
    },
    "limits": {"path": {"strength": 100}},
    "latent_fit": {"draw": {"show": "aligned"}},
}


def check_page(page):
    """The browser holds exactly the panel's frame, and every encoded field is in the rows."""
    frame = page.panel.frame
    assert page.status["state"] == "done"
    assert (page.facts, page.code) == (dict(frame.facts), frame.code)
    assert not [text for text in page.facts.values() if "nan" in text or "inf" in text]
    assert list(page.figures) == list(frame.figures)
    for name, figure in frame.figures.items():
        if not isinstance(figure, pd.DataFrame):
            assert page.figures[name]["datasets"] == figure.datasets
            check_fields({**page.figures[name]["spec"], "datasets": figure.datasets})


@pytest.mark.parametrize("name", [name for name in PANELS if name != "your_data"])
def test_every_control_at_both_ends(name, short_fits):
    panel = getattr(widgets, name)()
    panel._scheduler._refine = False  # the quick answers have tests of their own
    page = Page(panel)
    start = page.settle()
    for key, control in panel.controls.items():
        for handle in handles(control):
            needs = [v for k, v in NEEDS.get(name, {}).items() if key.startswith(k)]
            panel._assign(panel._initial, linked=False)
            panel._assign(needs[0] if needs else {})
            assert control.layout.display != "none", key
            assert handle.description, key
            (trait, values), seen = ends(handle), []
            # Begin with an end that is a move.
            for value in values[::-1] if getattr(handle, trait) == values[0] else values:
                handle.set_state({trait: value})
                seen.append(page.settle())
                check_page(page)
            assert any(shown != seen[0] for shown in seen), f"{key} changes nothing"
    panel.widget.children[0].children[0].children[1].click()  # Reset
    assert page.settle() == start


@pytest.mark.parametrize("name", PANELS)
def test_every_button(name, short_fits):
    panel = getattr(widgets, name)()
    page = Page(panel)
    for key, button in panel.controls.items():
        if isinstance(button, controls.Button):
            before = page.settle(), len(page.files)
            button.click()
            assert (page.settle(), len(page.files)) != before, key
            check_page(page)


CHANGES = {
    "reports": {"informant": 7, "threshold": 0.33},
    "likelihood": {"sensitivity": 0.61, "ties": frozenset({(1, 2), (4, 3)})},
    "conjugate_prior": {"interval": (0.5, 0.9), "right": 7, "wrong": 3},
    "prior_slider": {"trust": 37},
    "prior_studio": {"preset": "M5", "similar_specificity": Beta(1 / 1.5, 7.25)},
    "sampler": {"start": "mirror", "trust": 2.3, "flips": 5, "seed": 4},
    "limits": {"target": "intersection", "path": "arrives", "strength": 1e10},
    "model_comparison": {"informants": 20, "weight_M3": 1e20},
    "survey_design": {"informants": 12, "others": 0.3, "seed": 2},
    "latent_playground": {"actor": 4, "x": 2.05, "sender_var": 2.1, "spread": 1.35},
    "latent_fit": {"same": "sex", "dim": 1, "hide": True},
}


def numbers(fit):
    """What identifies a panel's fit, whatever its kind."""
    if isinstance(fit, dict):
        return {name: numbers(part) for name, part in fit.items()}
    for name in ("draws", "networks", "values", "shapes"):
        if hasattr(fit, name):
            return getattr(fit, name)


@pytest.mark.parametrize("name", PANELS)
def test_the_code_reproduces_the_fit(name):
    panel = getattr(widgets, name)().set(**CHANGES.get(name, {}))
    variables = {}
    exec(panel.code, variables)
    assert numbers(panel.fit) is not None
    np.testing.assert_equal(numbers(variables["fit"]), numbers(panel.fit))
    assert variables.get("model", variables.get("models")) == panel.model


@pytest.mark.parametrize("name", PANELS)
def test_a_still_is_one_small_picture_and_no_widget(name, short_fits, monkeypatch):
    panel = getattr(widgets, name)()
    monkeypatch.setenv("CSSNB_STILLS", "1")
    InteractiveShell.instance()
    with capture_output() as captured:
        panel._ipython_display_()
    (output,) = captured.outputs
    assert set(output.data) == {"image/png", "text/plain"}
    assert output.data["text/plain"].startswith(f"{panel.title}. Run this cell")
    assert len(output.data["image/png"]) < 200_000
    picture = Image.open(io.BytesIO(base64.b64decode(output.data["image/png"])))
    assert np.asarray(picture.convert("L")).std() > 15


def awkward(directed):
    """A small survey with outsiders, gaps, no truth, and names that mean something elsewhere."""
    names = ["=SUM(A1)", "<b>x</b>", 'O"Neil\\', "a.b[0]", "$x$", "Zoë"]
    rng = np.random.default_rng(0)
    cube = (rng.random((4, 6, 6)) < 0.2 + 0.6 * (rng.random((6, 6)) < 0.4)).astype(float)
    cube[rng.random(cube.shape) < 0.1] = cube[:, 0, 5] = np.nan
    cube = cube if directed else np.where(np.tri(6), np.nan, cube)
    actors = pd.DataFrame({"it's <i>": list("aabbcc")}, index=names)
    return cssnb.Reports(cube, directed, actors=actors, informants=[*names[:3], "outsider"])


@pytest.mark.parametrize("directed", [True, False])
@pytest.mark.parametrize("name", [name for name in PANELS if name != "your_data"])
def test_a_panel_takes_the_users_own_data(name, directed, short_fits):
    reports = awkward(directed)
    net = reports.consensus()
    make = getattr(widgets, name)
    panel = make(net if "net" in signature(make).parameters else reports)
    if name == "latent_fit":
        panel.set(same="it's <i>", color="it's <i>", hide=True)
    check_page(Page(panel))
    exec(panel.code, {"reports": reports, "net": net})


@pytest.mark.parametrize("name", ["prior_studio", "latent_fit"])
def test_the_wrong_kind_of_data_is_named(name):
    wrong = datasets.firm() if name == "latent_fit" else datasets.classroom()
    with pytest.raises(TypeError, match=f"not {type(wrong).__name__}"):
        getattr(widgets, name)(wrong)
