"""UCINET's DL language and binary pairs."""

import contextlib
import struct

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from cssnb import Network, read_network, read_reports, read_ucinet, write_dl
from tests.io.forms import CUBE, NAMES, SURVEY, answers, upload

seeded = settings(derandomize=True, max_examples=60, deadline=None)
FORMS = ["fullmatrix", "upperhalf", "lowerhalf", "edgelist1", "nodelist1"]


def dl(text):
    return read_ucinet(upload(text, "a.dl"))


def spell(cube, names, form, embedded, diagonal, wrap):
    """A DL file, written without the library."""
    m, n, _ = cube.shape
    ids = names if embedded else [str(j + 1) for j in range(n)]
    lines = []
    for matrix in cube:
        if form == "edgelist1":
            lines += [f"{ids[j]} {ids[k]} {matrix[j, k]}" for j, k in np.argwhere(matrix)] + ["!"]
        elif form == "nodelist1":
            lines += [" ".join([ids[j], *np.array(ids)[matrix[j] != 0]]) for j in range(n)] + ["!"]
        else:
            words = names * embedded
            for j in range(n):
                span = {"upperhalf": range(j, n), "lowerhalf": range(j + 1)}.get(form, range(n))
                words += [names[j]] * embedded
                words += [str(matrix[j, k]) for k in span if diagonal or j != k]
            lines += [" ".join(words[at : at + wrap]) for at in range(0, len(words), wrap)]
    header = f"dl n={n}, nm={m} format={form}" + " diagonal absent" * (not diagonal)
    if not embedded or form.endswith("1"):
        header += "\nlabels:\n" + ",".join(names)
    return "\n".join([header + "\nlabels embedded" * embedded, "data:", *lines])


@seeded
@given(st.data(), st.sampled_from(FORMS), st.booleans(), st.booleans(), st.integers(1, 9))
def test_every_form_gives_its_matrices(data, form, embedded, diagonal, wrap):
    m, n = data.draw(st.integers(1, 3)), data.draw(st.integers(2, 5))
    cube = data.draw(arrays(float, (m, n, n), elements=st.sampled_from([0, 1, -2, 0.25])))
    cube = cube + cube.transpose(0, 2, 1) if "half" in form else cube
    cube = (cube != 0) * 1.0 if form == "nodelist1" else cube
    diagonal |= form.endswith("1")
    found = dl(
        spell(cube, ['"a b"', "data", "N#1", "7", '"x,y"'][:n], form, embedded, diagonal, wrap)
    )
    cube[:, np.eye(n, dtype=bool) & (not diagonal)] = np.nan
    np.testing.assert_array_equal(list(found.values()), cube)
    assert list(found["1"].index) == list(found["1"]) == ["a b", "data", "N#1", "7", "x,y"][:n]


@seeded
@given(
    st.data(),
    st.lists(
        st.text("ab \"',:=é#!", max_size=6) | st.just("data:"), min_size=1, max_size=4, unique=True
    ),
)
def test_write_dl_round_trip(data, labels):
    values = st.floats(-1e30, 1e30) | st.just(np.nan)
    matrix = data.draw(arrays(float, (len(labels),) * 2, elements=values))
    write_dl(
        Network(matrix, actors=labels, self_ties=True, name=labels[0] + "x"),
        out := upload("", "a.dl"),
    )
    pd.testing.assert_frame_equal(
        read_ucinet(out)[labels[0] + "x"], pd.DataFrame(matrix, labels, labels), check_exact=True
    )


def test_reports_round_trip(tmp_path):
    partial = SURVEY.select(SURVEY.own).without(["Bo"])
    write_dl(partial, tmp_path / "a.txt")
    assert answers(read_reports(tmp_path / "a.txt")) == answers(partial)


def test_the_header_that_sna_writes():
    text = 'DL n = 3, nm = 3, format = edgelist1\nlabels:\n"a","b","c"\nmatrix labels:\n1,2,3\n'
    reports = read_reports(upload(text + "data:\n1 2 1 \n!\n2 3 1 \n3 1 1 \n!\n"))
    assert len(reports) == 18
    assert {r[:3] for r in answers(reports) if r[3]} == {
        ("a", "a", "b"),
        ("b", "b", "c"),
        ("b", "c", "a"),
    }


def test_other_spellings():
    two_mode = dl(
        "DL nr 2 nc 3 format=el2\nrow labels embedded\ncol labels:\nx y z\ndata:\nq 3\np 1 4"
    )
    assert two_mode["1"].to_dict("index") == {
        "q": {"x": 0, "y": 0, "z": 1},
        "p": {"x": 4, "y": 0, "z": 0},
    }
    spaced = dl("dl n=2\nlabels:\nAnn Lee\nBo\nformat = fm\ndata:\n0 1e38\nNA 2\n\x1a")["1"]
    assert list(spaced) == ["Ann Lee", "Bo"] and spaced.isna().sum().sum() == 2
    turned = dl("dl n=2 nm=2 labels embedded data:\na b\na 0 1\nb 2 0\nb a\nb 0 2\na 1 0")
    pd.testing.assert_frame_equal(turned["1"], turned["2"])
    assert list(dl("dl n=3 format=el1 labels embedded data:\na b")["1"]) == ["a", "b", "#3"]


@pytest.mark.parametrize(
    "text, message",
    [
        ("some notes\n0 1", "not a DL file"),
        ("dl n=2\n0 1\n1 0", "DATA:"),
        ("dl data: 0", "must give the size"),
        ("dl n=two data: 0", "whole number"),
        ("dl n=0 data:", "at least one"),
        ("dl n=2 format=blockmatrix data:", "unknown word 'blockmatrix'"),
        ("dl n=4 data:\n0 1 0 0\n1 0 0\n0 0 0 0\n0 0 0 0", "16 entries.*15. Line 3"),
        ("dl n=2 data:\n0 1\n1 x", "Line 3: 'x' is not a number"),
        ("dl n=2 labels: a b c data: 0 1 1 0", "3 row labels"),
        ("dl n=2 format=el1 data:\n1 2\n0 1", "Line 3: '0' is not an actor from 1 to 2"),
        ("dl n=2 format=el1 data:\n1 2 1\n1 2 5", "Line 3: An earlier line"),
        ("dl n=2 format=el1 data:\n1 2 0,5", "Line 2: .*decimal point"),
        ("dl n=2 format=el1 labels embedded data:\na b\nA b", "Line 3: 'A' is one label too many"),
        ("dl n=2 nm=2 format=el1 data:\n1 2", "only 1 found"),
        ("dl n=2 format=el1 data:\n1 2\n!\n2 1", "Line 4: .*Raise NM"),
        ("dl n=999999999 format=el1 data:", "Too many actors"),
        ("dl n=5000 nm=5000 format=el1 data:", "Too many cells"),
    ],
)
def test_malformed_dl(text, message):
    with pytest.raises(ValueError, match=f"^a.dl: .*{message}"):
        dl(text)


def pair(cube, rows, columns, levels=None, old=False):
    """The header and data of a binary dataset."""
    sides = [columns, rows] + [levels] * (levels is not None)
    header = (b"\5DATE:" if old else b"\5V6404") + struct.pack(
        "<5HBH", 20, 1, 2, 3, 3 - old, 7, len(sides)
    )
    header += struct.pack(f"<{len(sides)}{'H' if old else 'I'}", *map(len, sides))
    header += b"\5title" + b"\1" * len(sides)
    for label in (label for side in sides for label in side):
        encoded = label.encode("cp1252" if old else "utf-16-le")
        header += struct.pack("<H", len(encoded)) + encoded
    return header, np.asarray(cube, "<f4").tobytes()


def uploads(header, data):
    return [upload(header, "a.##h"), upload(data, "a.##d")]


def test_binary_pairs(tmp_path):
    header, data = pair(CUBE, NAMES, NAMES, NAMES)
    (tmp_path / "a.##H").write_bytes(header)
    with pytest.raises(ValueError, match="Put a.##d with this one"):
        read_ucinet(tmp_path / "a.##H")
    (tmp_path / "a.##D").write_bytes(data)
    for source in (
        tmp_path / "a.##H",
        tmp_path / "a.##D",
        tmp_path.iterdir(),
        uploads(header, data),
    ):
        assert answers(read_reports(source)) == answers(SURVEY)
    old = uploads(*pair([[1, 2, 3], [4, 1e38, 6]], ["é", "b"], list("xyz"), old=True))
    expected = pd.DataFrame([[1.0, 2, 3.0], [4, np.nan, 6]], ["é", "b"], list("xyz"))
    pd.testing.assert_frame_equal(read_ucinet(old, encoding="cp1252")["1"], expected)
    with pytest.raises(ValueError, match="encoding='cp1252'"):
        read_ucinet(old)
    with pytest.raises(ValueError, match="Two-mode"):
        read_network(old, encoding="cp1252")


@pytest.mark.parametrize(
    "damage, message",
    [
        (lambda h, d: (h[:40], d), "cut short"),
        (lambda h, d: (h, d[:-4]), "promises 864 bytes"),
        (lambda h, d: (b"\5V9999" + h[6:], d), "Export the data as DL"),
        (lambda h, d: (h[:19] + b"\xff" * 4 + h[23:], d), "Too many actors"),
    ],
)
def test_malformed_pairs(damage, message):
    with pytest.raises(ValueError, match=message):
        read_ucinet(uploads(*damage(*pair(CUBE, NAMES, NAMES, NAMES))))


@seeded
@given(
    st.sampled_from(FORMS),
    st.integers(0, 120),
    st.integers(0, 9),
    st.text('019 \n!",=:nx-', max_size=3),
)
def test_a_damaged_file_is_read_or_refused(form, at, cut, noise):
    text = spell(CUBE[:2, :3, :3], list("abc"), form, at % 2, True, 3)
    with contextlib.suppress(ValueError):
        assert all(m.size for m in dl(text[:at] + noise + text[at + cut :]).values())
