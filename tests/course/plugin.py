"""Runs each notebook once under nbval, with hidden cells that test its prose and its solutions.

Printed results must equal the committed ones, except in cells tagged ``nbval-ignore-output``.
The kernel draws live charts and panels, as a student's does.
"""

import os
import re
from pathlib import Path

import pytest
from nbformat.v4 import new_code_cell
from nbval.plugin import IPyNbCell, IPyNbFile

from .prose import PIN

ROOT = Path(__file__).parents[2]
CHECK = re.compile(r'^check\(\s*"([\w.]+)",\s*(.*?),?\s*\)\Z', re.DOTALL | re.MULTILINE)
SWITCH = "real_data = False"
PICTURES = ("application/vnd.vegalite.v5+json", "text/html")


def pytest_addoption(parser):
    parser.addoption(
        "--reseed", type=int, default=0, help="add this to the seeds of the notebooks' fits"
    )


@pytest.hookimpl(wrapper=True)
def pytest_collect_file(file_path, parent):
    found = yield
    return [Notebook.from_parent(parent, path=file_path)] if file_path.suffix == ".ipynb" else found


def hidden(function, *arguments):
    """Source that calls a function of ``in_kernel`` and leaves no name behind."""
    return (
        f"__import__('sys').path.append({str(ROOT)!r})\n"
        f"__import__('tests.course.in_kernel').course.in_kernel.{function}"
        f"(*{arguments!r}, globals())"
    )


class Notebook(IPyNbFile):
    def collect(self):
        from tests.conftest import REAL_DATA

        printed = super().collect()
        items = iter(list(printed))
        for position, cell in enumerate(self.nb.cells):
            if cell.cell_type == "markdown" and PIN.search(cell.source):
                yield self.extra(f"Prose {position}", hidden("prose", cell.source))
            if cell.cell_type != "code":
                continue
            item = next(items)
            source = re.sub(r"(?<=seed=)\d+", self.reseed, cell.source)
            item.cell.source = source
            yield Cell.from_parent(
                self, name=item.name, cell_num=item.cell_num, cell=item.cell, options=item.options
            )
            if call := CHECK.search(source):
                yield self.extra(f"Solution {call[1]}", hidden("exercise", *call.groups()))
            if SWITCH in source and (REAL_DATA or os.environ.get("CI")):
                yield self.extra("Real data", source.replace(SWITCH, "real_data = True"))

    def reseed(self, seed):
        return str(int(seed[0]) + self.config.option.reseed)

    def extra(self, name, source):
        options = dict.fromkeys(["check", "check_exception", "skip"], False)
        cell = new_code_cell(source)
        return Cell.from_parent(self, name=name, cell_num=-1, cell=cell, options=options)

    def setup(self):
        from tests.conftest import REAL_DATA, need

        if self.path.name.startswith("case_") or os.environ.get("CI"):
            need(REAL_DATA, "the real datasets in the folder CSSNB_DATA")
        self.config.option.nbval_current_env = True
        self.skip_compare += PICTURES
        super().setup()


class Cell(IPyNbCell):
    def __init__(self, **arguments):
        super().__init__(**arguments)
        self.output_timeout = 60
        self.add_marker(pytest.mark.xdist_group(self.path.name))  # for --dist loadgroup

    def compare_outputs(self, test, ref, skip_compare=None):
        from cssnb.course.refresh import lasting

        return super().compare_outputs(lasting(test), ref, skip_compare)

    def reportinfo(self):
        return self.path, 0, f"{self.path.name}::{self.name}"
