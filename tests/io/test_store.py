"""A saved fit reopens whole, or says why it cannot."""

import datetime
import io
import json
import re
import zipfile
from functools import cache

import networkx as nx
import numpy as np
import pandas as pd
import pytest

from cssnb import Network, Reports, load_fit
from tests.io.forms import CUBE, upload
from tests.io.saved import FITS, FOLDER, accuracy, results

fitted = cache(lambda name: FITS[name]())


def saved(fit):
    fit.save(stream := upload("", "a.cssnb"))
    return stream


def assert_same(a, b):
    assert type(a) is type(b) or np.isscalar(a)
    if isinstance(a, pd.DataFrame):
        pd.testing.assert_frame_equal(a, b, check_exact=True)
    elif isinstance(a, pd.Series):
        pd.testing.assert_series_equal(a, b, check_exact=True)
    elif isinstance(a, Network | Reports):
        assert_same(vars(a), vars(b))
    elif isinstance(a, dict):
        assert list(a) == list(b)
        for key in a:
            assert_same(a[key], b[key])
    else:
        np.testing.assert_array_equal(a, b, strict=True)


@pytest.mark.parametrize("name", FITS)
def test_a_fit_reopens_whole(name):
    fit = fitted(name)
    back = load_fit(saved(fit))
    assert (type(back), back.seed, repr(back)) == (type(fit), fit.seed, repr(fit))
    assert back.model == fit.model or name == "priors"  # a function is stored as its table
    for part in ("draws", "tie_probability", "reports" if hasattr(fit, "reports") else "network"):
        assert_same(getattr(fit, part, None), getattr(back, part, None))
    assert back.summary().equals(fit.summary())


@pytest.mark.parametrize("name", FITS)
def test_stored_files_keep_opening(name):
    expected = json.loads((FOLDER / "results.json").read_text("utf-8"))[name]
    fit = load_fit(FOLDER / f"{name}.cssnb")
    found = results(fit)
    assert {key: found[key] for key in expected} == pytest.approx(expected)


def layout(file):
    """A file's tags, keywords, labels and arrays' shapes: all but its numbers."""
    with zipfile.ZipFile(file) as archive:

        def shape(entry):
            if "array" not in entry:
                return entry
            return np.load(io.BytesIO(archive.read(f"{entry['array'][0]}.npy"))).shape

        content = json.loads(archive.read("fit.json"), object_hook=shape, parse_float=type)
    return re.sub(r"('(?:divergences|stuck)'), \w+", r"\1", repr(content))


@pytest.mark.parametrize("name", FITS)
def test_what_is_stored_changes_only_with_the_format_number(name):
    assert layout(saved(fitted(name))) == layout(FOLDER / f"{name}.cssnb")


@pytest.mark.parametrize(
    "labels", [["007", "7", "NA", "=1", "é", ""], [1, "1", 2.5, (1, "a"), -3, 2**70], range(6)]
)
def test_labels_and_attributes_keep_their_types(labels):
    columns = {
        "small": np.arange(6, dtype=np.int8),
        "gaps": pd.array([1, None, 3, 4, 5, 6], "Int64"),
        "flag": [True, False] * 3,
        "real": [0.1, np.nan, np.inf, 0, 1, 2],
        "word": ["a", None, "NA", "b", "c", "d"],
        "rank": pd.Categorical(list("babbca"), list("cba"), ordered=True),
        "band": pd.cut(range(6), 2),
        "joined": pd.date_range("2020-01-01", periods=6, tz="Europe/Oslo"),
        "day": pd.date_range("2020-01-01", periods=6),
        7: [1, "a", None, datetime.date(2020, 1, 2), (1, 2), 2.5],
    }
    actors = pd.DataFrame(columns, pd.Index(list(labels), tupleize_cols=False))
    known = {"density": np.float64(0.2), ("a", 1): actors.real, "table": actors, "z": CUBE}
    truth = Network(CUBE[0], actors=actors, name="truth")
    reports = Reports(CUBE, actors=actors, name="ünï", truth=truth, known=known)
    back = load_fit(saved(accuracy(reports, "pooled"))).reports
    assert_same(reports, back)
    assert [type(label) for label in back.labels] == [type(label) for label in labels]


def test_what_cannot_be_saved_leaves_the_old_file(tmp_path):
    fitted("default").save(path := tmp_path / "a.cssnb")
    with pytest.raises(TypeError, match="Cannot save.*object"):
        accuracy(Reports(CUBE, known={"x": object()}), "pooled").save(path)
    assert list(tmp_path.iterdir()) == [path]
    assert load_fit(path).reports.n == 4


def rewritten(member, change):
    with (
        zipfile.ZipFile(FOLDER / "priors.cssnb") as old,
        zipfile.ZipFile(out := upload(""), "w") as new,
    ):
        for name in old.namelist():
            new.writestr(name, change(old.read(name)) if name == member else old.read(name))
    return out


def test_a_newer_format_is_named():
    with pytest.raises(ValueError, match="format 2.*Upgrade cssnb"):
        load_fit(rewritten("fit.json", lambda text: text.replace(b'"format": 1', b'"format": 2')))


def test_pickles_and_false_sizes_are_refused():
    np.save(pickled := io.BytesIO(), np.array([{}], object))
    header = {"descr": "<f8", "fortran_order": False, "shape": (10**12,)}
    np.lib.format.write_array_header_1_0(huge := io.BytesIO(), header)
    for content in (pickled, huge):
        with pytest.raises(ValueError, match="damaged"):
            load_fit(rewritten("0.npy", lambda _, content=content: content.getvalue()))


def test_damage_is_found_or_harmless():
    whole = (FOLDER / "priors.cssnb").read_bytes()
    expected, refused = load_fit(upload(whole)).to_arrays(), 0
    for content in (b"", b"a,b\n1,2\n", whole[: len(whole) // 2]):
        with pytest.raises(ValueError, match="not a saved fit, or is damaged"):
            load_fit(upload(content))
    for at in range(0, len(whole), len(whole) // 60):
        try:
            fit = load_fit(upload(whole[:at] + bytes([whole[at] ^ 0x55]) + whole[at + 1 :]))
        except ValueError:
            refused += 1
        else:
            np.testing.assert_equal(fit.to_arrays(), expected)
    assert refused > 20


@pytest.mark.parametrize("name", FITS)
def test_the_datatree_has_the_form_that_arviz_reads(name):
    fit = fitted(name)
    posterior = fit.to_datatree()["posterior"]
    assert list(posterior.data_vars) == [*fit.draws, *(effects := getattr(fit, "effect_draws", {}))]
    for key, draws in (fit.draws | effects).items():
        assert posterior[key].dims[:2] == ("chain", "draw")
        np.testing.assert_array_equal(posterior[key], draws)
        if key in fit.draw_labels:
            assert list(posterior[posterior[key].dims[-1]].values) == list(fit.draw_labels[key])


@pytest.mark.parametrize("name", ["default", "latent", "joint"])
def test_probabilities_go_to_graphml(name, tmp_path):
    fit = fitted(name)
    nx.write_graphml(fit.to_networkx(), tmp_path / "a.graphml")
    graph = nx.read_graphml(tmp_path / "a.graphml")
    found = nx.to_numpy_array(graph, weight="probability")
    np.testing.assert_allclose(found, np.nan_to_num(fit.tie_probability), atol=0.01)
