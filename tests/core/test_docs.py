"""The manual names everything, its links lead somewhere, and its first examples run."""

import re
from pathlib import Path

import pytest

import cssnb

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def text(page):
    return page.read_text(encoding="utf-8")


def test_every_public_name_is_on_one_page():
    listed = re.findall(r"`(\w+)", text(ROOT / "docs" / "api.md"))
    assert not set(cssnb.__all__) - set(listed)


def test_every_name_on_that_page_is_public():
    table = text(ROOT / "docs" / "api.md").partition("\n## ")[0]
    cells = [row.split("|")[2] for row in table.splitlines() if row.startswith("|")]
    listed = re.findall(r"`(\w+)", " ".join(cell.partition("each fit's")[0] for cell in cells))
    assert listed and not set(listed) - set(cssnb.__all__)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", text(page)):
        target = page.parent / (file or page.name)
        assert target.exists(), file
        if anchor:
            headings = re.findall(r"^#+ (.*)", text(target), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings]


@pytest.mark.parametrize(
    ("page", "made"),
    [
        ("README.md", "model"),
        ("docs/koskinen.md", "model"),
        ("docs/hoff.md", "model"),
        ("docs/charts.md", "both"),
        ("docs/panels.md", "panel"),
    ],
)
def test_the_examples_run(page, made, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = {}
    for block in re.findall(r"```python\n(.*?)```", text(ROOT / page), re.DOTALL):
        exec(block, names)
    assert made in names
