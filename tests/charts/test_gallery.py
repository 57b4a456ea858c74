import io
import json
from xml.etree import ElementTree

import numpy as np
import pytest
import vl_convert
from PIL import Image

from cssnb import charts
from cssnb.charts.figure import chart
from tests.charts import gallery
from tests.charts.fields import check_fields

every_chart = pytest.mark.parametrize("name", gallery.CASES)


def test_the_gallery_has_every_chart():
    public = {name for name, value in vars(charts).items() if isinstance(value, chart)}
    assert public == {name.split()[0] for name in gallery.CASES}


@every_chart
def test_valid_with_every_field_present(name):
    figure = gallery.figure(name)
    spec = figure.to_altair().to_dict(validate=True)
    json.dumps(spec, allow_nan=False)
    assert check_fields(spec) == check_fields(figure.to_dict()) > 0
    assert vl_convert.vegalite_to_vega(spec, vl_version="5.8")["marks"]


@every_chart
def test_exports_fit_a_cell_and_keep_text_as_text(name):
    drawn, svg, png = gallery.figure(name).to_altair(), io.StringIO(), io.BytesIO()
    drawn.save(svg, format="svg")
    shown = list(ElementTree.fromstring(svg.getvalue()).itertext())
    assert {gallery.TEXT, *gallery.CASES[name][2]} <= set(shown)
    drawn.save(png, format="png")
    image = Image.open(png)
    assert image.width <= 900 and image.height <= 620
    assert (np.ptp(np.array(image.convert("RGB")), axis=2) > 60).sum() > 100  # only marks are vivid


@every_chart
def test_new_values_change_the_rows_alone(name):
    first, second = gallery.figure(name, seed=0), gallery.figure(name, seed=1)
    assert first.spec == second.spec
    assert repr(first) == repr(second)
    assert (first.datasets != second.datasets) == (name != "organisation")


@pytest.mark.parametrize(
    "use", [{"encoding": {"x": {"field": "b"}}}, {"mark": {"dx": {"expr": "datum.b"}}}]
)
def test_the_field_check_can_fail(use):
    spec = {"data": {"name": "d"}, "layer": [use], "datasets": {"d": [{"a": 1}]}}
    with pytest.raises(AssertionError, match="'b'"):
        check_fields(spec)


def test_a_label_may_be_a_word_that_javascript_reserves():
    drawn = charts.bars.figure(
        {"constructor": {"toString": 1}, "b": {"toString": 2}},
        title="valueOf",
        x_title="constructor",
    )
    svg = vl_convert.vegalite_to_svg(drawn.to_dict())
    assert all(f">{word}" in svg for word in ("constructor", "toString", "valueOf"))


def test_joined_charts_keep_their_own_groups():
    both = charts.combine([gallery.figure("bars"), gallery.figure("intervals")])
    scales = vl_convert.vegalite_to_vega(both.to_dict())["scales"]
    assert not {"color", "yOffset"} & {scale["name"] for scale in scales}
