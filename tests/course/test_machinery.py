"""The checks and the pins, with the wrong answers and wrong prose that they must refuse."""

import nbformat
import numpy as np
import pytest
from nbformat.v4 import new_code_cell, new_notebook, new_output

from cssnb import course, datasets
from cssnb.course import check, hint, refresh, solution
from tests.course import in_kernel
from tests.course.prose import broken_pins, unpinned


@pytest.mark.parametrize("answer", [..., None, (1, ...), {"a": ...}])
@pytest.mark.parametrize("number", ["1.1", "1.2", "1.5", "1.6"])
def test_a_blank_is_an_invitation(number, answer):
    assert check(number, answer).kind == "blank"


@pytest.mark.parametrize("answer", ["seven", [[1], [1, 2]], object(), np.ones(3), 1e9, len, {}])
@pytest.mark.parametrize("number", ["1.1", "1.2", "1.5", "1.6"])
def test_nonsense_is_marked_wrong_and_never_raises(number, answer):
    assert check(number, answer).kind == "wrong"


@pytest.mark.parametrize(
    ("number", "answer", "words"),
    [
        ("1.1", [1, 2], "should be one number, and it is a sequence of length 2"),
        ("1.2", lambda x: x, "should be an array of shape (4, 4)"),
        ("1.2", lambda x: None, "returns nothing"),
        ("1.2", lambda x: 1 / 0, "ZeroDivisionError"),
        ("1.2", np.ones((4, 4)), "the function itself"),
        ("1.2", lambda x: ..., "yours to try"),
        ("1.5", "e", '`"a"`, `"b"`, `"c"`, `"d"`'),
        ("1.5", " (C) ", "Right"),
    ],
)
def test_feedback_names_the_slip(number, answer, words):
    assert words in check(number, answer).text


def test_a_function_cannot_spoil_the_cases_it_is_tried_on():
    def wipe(x):
        x[:] = 0
        return x[0]

    assert check("1.2", wipe).kind == "wrong"


def test_the_solution_is_shown_only_when_asked_for():
    assert "np.minimum(X[j, j, k]" in repr(solution("1.2"))
    assert "<!--" not in solution("1.2")._repr_markdown_()
    for feedback in (hint("1.2"), check("1.2", ...), check("1.2", len)):
        assert "np.minimum" not in feedback._repr_markdown_()


@pytest.mark.parametrize("number", ["1.99", "77.1", "", "x y"])
def test_an_unknown_number_is_named(number):
    with pytest.raises(ValueError, match="There is no exercise"):
        course.find(number)


@pytest.mark.parametrize(
    ("text", "good", "bad"),
    [
        ("has 1,234<!--= x --> ties", 1234, 1235),
        ("is −0.25<!--= x -->", -0.254, 0.25),
        ("just 22%<!--= x -->", 0.2249, 0.226),
        ("$w = 1.50$<!--= x -->", 1.5, 1.51),
        ("3<!--= 3 --> or about 90<!--= x ± 5 -->", 94, 96),
        ("7<!--= x -->", 7, float("nan")),
        ("more<!--? x > 2 -->", 3, 2),
    ],
)
def test_a_pin_holds_only_for_its_number(text, good, bad):
    assert not broken_pins(text, {"x": good})
    assert len(broken_pins(text, {"x": bad})) == 1


def test_results_need_a_pin_and_references_do_not():
    assert unpinned("It has 234 ties, 12.5% of 8,820<!--= n -->.") == ["234", "12.5%"]
    assert not unpinned("In lesson 02, managers 5 and 8 give M1 a 95% interval (1987) of $0.8$.")


def test_a_wrong_solution_fails():
    names = {"np": np, "X": datasets.firm().to_numpy(), "colleagues": ...}
    in_kernel.exercise("1.1", "colleagues", names)
    with pytest.raises(AssertionError, match="Not yet"):
        in_kernel.exercise("1.1", "colleagues", names | {"X": 1 - names["X"]})


def test_only_passing_notices_are_dropped_from_stderr():
    def stderr(text):
        return refresh.lasting([new_output("stream", name="stderr", text=text)])

    assert not stderr("cssnb is compiling. Wait.\n\rSampling:  40%|####\r      \r")
    assert stderr("cssnb is compiling.\nFitWarning: upside down")[0].text.startswith("FitWarning")


def test_a_notebook_that_fails_is_left_as_it_was(tmp_path):
    path = tmp_path / "broken.ipynb"
    nbformat.write(new_notebook(cells=[new_code_cell("print(1)"), new_code_cell("1 / 0")]), path)
    before = path.read_bytes()
    with pytest.raises(SystemExit, match="Not refreshed"):
        refresh.main([str(path)])
    assert path.read_bytes() == before
