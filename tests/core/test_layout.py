"""Imports point one way: notebooks → widgets → charts → models → containers."""

import ast
from importlib.util import resolve_name
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
ABOVE_WIDGETS = {"cssnb.course"}
ABOVE_CHARTS = ABOVE_WIDGETS | {"cssnb.widgets", "ipywidgets", "anywidget"}
ABOVE_MODELS = ABOVE_CHARTS | {"cssnb.charts", "altair"}
ABOVE_CONTAINERS = ABOVE_MODELS | {"cssnb.css", "cssnb.lsm", "cssnb.states", "cssnb.io"}
#: The modules that these files may not import.
FORBIDDEN = {
    "cssnb/network.py": ABOVE_CONTAINERS,
    "cssnb/reports.py": ABOVE_CONTAINERS,
    "cssnb/lsm/**/*.py": ABOVE_MODELS | {"cssnb.css", "cssnb.states"},
    "cssnb/css/**/*.py": ABOVE_MODELS | {"cssnb.states"},
    "cssnb/states/*.py": ABOVE_MODELS,
    "cssnb/io/*.py": ABOVE_MODELS,
    "cssnb/*.py": ABOVE_MODELS,
    "cssnb/charts/*.py": ABOVE_CHARTS,
    "widgets/*.py": ABOVE_WIDGETS,
}


def imported(path):
    """The first two parts of every name that a file imports, even inside a function."""
    package = ".".join(path.relative_to(ROOT).parent.parts).replace("widgets", "cssnb.widgets")
    names = []
    for node in ast.walk(ast.parse(path.read_bytes())):
        if isinstance(node, ast.Import):
            names += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            module = resolve_name("." * node.level + (node.module or ""), package)
            names += [f"{module}.{alias.name}" for alias in node.names]
    return {".".join(name.split(".")[:depth]) for name in names for depth in (1, 2)}


@pytest.mark.parametrize("files", FORBIDDEN)
def test_nothing_imports_from_above(files):
    found = {path: imported(path) for path in ROOT.glob(files)}
    assert any(name.startswith("cssnb.") for names in found.values() for name in names)
    assert not {name: wrong for name in found if (wrong := found[name] & FORBIDDEN[files])}
