import base64
import io
import subprocess
import sys

import altair as alt
import nbformat
import pytest
from IPython.core.formatters import DisplayFormatter
from PIL import Image

from cssnb import charts
from cssnb.charts import display, theme
from tests.charts.fields import check_fields
from tests.charts.gallery import net, table


def output(chart):
    """A chart as a validated notebook output."""
    data, metadata = DisplayFormatter().format(chart)
    return nbformat.v4.new_output("display_data", data=data, metadata=metadata)


def test_a_live_output_is_vega_lite_5_with_its_rows(monkeypatch):
    monkeypatch.delenv("CSSNB_STILLS", raising=False)
    shown = output(charts.sociomatrix(net(), title="Ties")).data
    assert shown.keys() == {display.MIME, "text/plain"}
    assert shown["text/plain"] == "<Sociomatrix: Ties>"
    assert shown[display.MIME]["$schema"].endswith("v5.json")
    assert check_fields(shown[display.MIME])


def test_a_still_is_a_small_png_in_true_colours(monkeypatch):
    monkeypatch.setenv("CSSNB_STILLS", "1")
    shown = output(charts.sociomatrix(net(), title="Ties"))
    assert shown.data.keys() == {"image/png", "text/plain"}
    assert shown.metadata["image/png"]["alt"] == "Sociomatrix: Ties"
    assert len(shown.data["image/png"]) < 30_000
    image = Image.open(io.BytesIO(base64.b64decode(shown.data["image/png"])))
    commonest = sorted(image.convert("RGB").getcolors())[-4:]
    assert {"#ffffff", theme.PAPER, theme.NAVY} <= {f"#{bytes(c).hex()}" for _, c in commonest}


def test_a_live_kernel_loads_no_more_than_it_needs(monkeypatch):
    monkeypatch.delenv("CSSNB_STILLS", raising=False)
    script = """
import sys
from cssnb import charts
figure = charts.bars.figure({"a": 1})
assert "altair" not in sys.modules
figure.to_altair()._repr_mimebundle_()
assert not {"vl_convert", "rfc3987_syntax"} & sys.modules.keys()
"""
    subprocess.run([sys.executable, "-c", script], check=True)


@pytest.mark.parametrize(
    "join",
    [
        lambda a, b: (a | b) & a,
        lambda a, b: a.properties(title="Mine").configure_axis(grid=False),
        lambda a, b: a + alt.Chart({"values": [{}]}).mark_rule().encode(y=alt.datum(0.5)),
    ],
)
def test_joined_and_changed_charts_keep_the_theme(join):
    joined = join(charts.lines(table()), charts.bars(table()))
    assert joined.to_dict()["config"]["axis"]["labelFontSize"] == 13
    assert "text/html" not in output(joined).data


def test_other_altair_charts_are_left_alone():
    output(charts.bars({"a": 1}).configure_axis(labelFontSize=30))
    assert (alt.theme.active, alt.renderers.active) == ("default", "default")
    assert "axis" not in alt.Chart().mark_point().to_dict()["config"]
    assert theme.CONFIG["axis"]["labelFontSize"] == 13
    with pytest.raises(alt.utils.schemapi.SchemaValidationError):
        alt.Scale(type="none such")
