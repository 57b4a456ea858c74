"""Where a visitor starts: lesson 00 on the real managers, and Binder's way to it."""

import json
import subprocess
import sys

import nbformat

from cssnb.course.refresh import client, lasting
from tests.course.plugin import ROOT

START = "notebooks/00_start_here.ipynb"


def test_one_line_switches_the_demonstration_to_krackhardt(real_data):
    notebook = nbformat.read(ROOT / START, 4)
    code = [cell for cell in notebook.cells if cell.cell_type == "code"]
    code[0].source = code[0].source.replace("firm()", 'krackhardt("advice")')
    client(notebook, ROOT / "notebooks").execute()
    outputs = [output for cell in code for output in lasting(cell.outputs)]
    assert not [output for output in outputs if output.get("name") == "stderr"]
    printed = "\n".join(output.get("data", {}).get("text/plain", "") for output in outputs)
    assert "Posterior for Krackhardt's managers" in printed
    assert "Simulated" not in printed and "Note:" not in printed


def test_binder_opens_the_demonstration():
    layout = json.loads((ROOT / ".binder/workspace.json").read_text())["data"]
    current = layout["layout-restorer:data"]["main"]["current"]
    assert layout[current]["data"]["path"] == START


def test_binder_gives_numba_a_cache_key_that_owes_nothing_to_the_machine():
    key = "from numba.core.registry import cpu_target as t; c = t.target_context.codegen()"
    command = ["bash", ROOT / ".binder/start", sys.executable, "-c"]
    shown = subprocess.check_output([*command, f"{key}; print(c.magic_tuple()[1:])"], text=True)
    assert shown.strip() == "('x86-64-v3', '')"
