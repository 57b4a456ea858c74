"""What every committed notebook must hold. Running them is the job of ``plugin.py``."""

import json
import re
from statistics import median

import nbformat
import pytest

from cssnb import course
from tests.course.plugin import CHECK, ROOT, SWITCH
from tests.course.prose import unpinned

PATHS = sorted((ROOT / "notebooks").glob("*.ipynb"))
LESSONS = [path for path in PATHS if path.name[0].isdigit()]
PREFIXES = {"case_krackhardt": "K", "case_hansell_and_read": "H", "your_own_data": "Y"}
RUN_ME = (
    "> **To begin, choose Run ▸ Run All Cells from the menu.** Until you do, the pictures are "
    "stills and the exercises cannot answer. Do it again whenever you reopen the notebook."
)


def each(paths):
    return pytest.mark.parametrize("path", paths, ids=lambda path: path.stem)


def cells(path, kind=None):
    return [c for c in nbformat.read(path, 4).cells if kind in (None, c.cell_type)]


def prose(path):
    return "\n\n".join(cell.source for cell in cells(path, "markdown"))


def exercises(path):
    return course.exercises_of(PREFIXES.get(path.stem) or str(int(path.name[:2])))


@each(PATHS)
def test_it_has_aims_minutes_a_summary_and_sources(path):
    opening = cells(path)[0].source
    assert opening.startswith("# ")
    assert "**Aims.**" in opening and re.search(r"\*\*Time\.\*\* About \d+ minutes", opening)
    assert RUN_ME in opening
    assert re.search(r"^## Summary$.*^## Sources$", prose(path), re.DOTALL | re.MULTILINE)


@each(PATHS)
def test_code_cells_are_short(path):
    lengths = [len(cell.source.splitlines()) for cell in cells(path, "code")]
    assert median(lengths) <= 5 and max(lengths) <= 20


@each(PATHS)
def test_it_is_small_fully_run_and_clean(path):
    text = path.read_text(encoding="utf-8")
    assert len(text.encode()) < 1_000_000
    nbformat.validate(json.loads(text))
    assert "vnd.jupyter.widget" not in text and "vnd.vegalite" not in text, "refresh it"
    code = cells(path, "code")
    assert [cell.execution_count for cell in code] == list(range(1, len(code) + 1))
    outputs = [output for cell in code for output in cell.outputs]
    assert any("image/png" in output.get("data", {}) for output in outputs)
    assert not [o for o in outputs if o.output_type == "error" or o.get("name") == "stderr"]
    words = re.sub(r'"image/png": ".*"', "", text)
    assert not re.findall(r"(?<![\w.])/(?:home|work|tmp|root|Users|usr|opt)/|site-packages", words)


@each(PATHS)
def test_every_number_in_the_prose_is_pinned(path):
    texts = [cell.source for cell in cells(path, "markdown")]
    for exercise in exercises(path).values():
        texts += [exercise.solution, exercise.hint]
    assert not [(unpinned(text), text[:50]) for text in texts if unpinned(text)]


@each(PATHS)
def test_links_to_other_files_lead_somewhere(path):
    targets = re.findall(r"\]\((?!https?:)([\w./-]+\.(?:ipynb|md|py))[^)]*\)", prose(path))
    assert not [target for target in targets if not (path.parent / target).exists()]


@each(PATHS)
def test_each_exercise_is_set_once_and_in_order(path):
    checks = [CHECK.search(cell.source) for cell in cells(path, "code")]
    assert [call[1] for call in checks if call] == list(exercises(path))
    assert re.findall(r"^### Exercise (\w+\.\d+)", prose(path), re.M) == list(exercises(path))
    assert not [c for c in cells(path, "code") if re.search(r"^(solution|hint)\(", c.source, re.M)]


@each(PATHS)
def test_each_typical_mistake_gets_its_own_hint(path, request):
    if path.name.startswith("case_"):
        request.getfixturevalue("real_data")
    for number, exercise in exercises(path).items():
        mistakes = list(exercise.typical_mistakes())
        assert mistakes, number
        for answer, hint in mistakes:
            feedback = course.check(number, answer)
            assert (feedback.kind, feedback.text) == ("wrong", f"**Not yet.** {hint}"), number
            assert not unpinned(hint)


@each(LESSONS)
def test_a_lesson_has_exercises_and_ends_with_a_choice_of_real_data(path):
    assert len(exercises(path)) >= (0 if path.name.startswith("00") else 5)
    code = cells(path, "code")
    assert [cell for cell in code if SWITCH in cell.source] == code[-1:]


@each(LESSONS)
def test_each_panel_stands_between_a_prediction_and_what_to_notice(path):
    every = cells(path)
    at = [i for i, c in enumerate(every) if c.cell_type == "code" and "widgets." in c.source]
    at = [i for i in at if SWITCH not in every[i].source]
    assert at
    for i in at:
        assert "**Predict.**" in every[i - 1].source
        assert "**What to notice.**" in every[i + 1].source
