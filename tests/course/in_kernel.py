"""Checks that run inside a notebook's kernel, on a copy of its variables."""

import re

import numpy as np

import cssnb
from cssnb import course

from .prose import broken_pins


def prose(text, variables):
    broken = broken_pins(text, {"np": np, "cssnb": cssnb} | variables)
    assert not broken, "\n".join(broken)


def exercise(number, answer, variables):
    """The cell leaves its ``answer`` blank, and the solution, typed into that cell, is right."""
    variables, worked = dict(variables), course.find(number).solution
    assert course.check(number, eval(answer, variables)).kind == "blank"
    exec("\n".join(re.findall(r"```python\n(.*?)```", worked, re.DOTALL)), variables)
    feedback = course.check(number, eval(answer, variables))
    assert feedback.kind == "right", feedback
    prose(worked, variables)
