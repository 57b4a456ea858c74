"""The lessons' exercises: ``check("1.2", answer)``, ``hint("1.2")`` and ``solution("1.2")``."""

from importlib import import_module
from importlib.util import find_spec
from typing import Any

from .exercises import Exercise, Feedback, is_blank

__all__ = ["check", "hint", "solution"]

#: The module for each prefix of an exercise's number that is not a lesson's number.
CASES = {"K": "krackhardt", "H": "hansell", "Y": "own_data"}


def check(number: str, answer: Any) -> Feedback:
    """Mark an answer, with a hint that fits the mistake. No answer makes it raise an error."""
    exercise = find(number)
    ask = f'`hint("{number}")` gives a nudge, and `solution("{number}")` the worked answer.'
    if is_blank(answer):
        return Feedback("blank", f"**Exercise {number} is yours to try.** {exercise.todo} {ask}")
    try:
        fault = exercise.fault(answer)
    except Exception as error:  # the student's own code runs here
        fault = f"Checking your answer raised `{type(error).__name__}: {error}`."
    if fault is None:
        return Feedback("right", f'**Right.** `solution("{number}")` says why it matters.')
    if fault is ...:
        return check(number, ...)
    return Feedback("wrong", f"**Not yet.** {fault}")


def hint(number: str) -> Feedback:
    """A nudge that does not give the answer away."""
    return Feedback("hint", f"**Hint.** {find(number).hint}")


def solution(number: str) -> Feedback:
    """The worked solution."""
    return Feedback("solution", f"**Solution {number}.**\n\n{find(number).solution}")


def exercises_of(lesson: str) -> dict[str, Exercise]:
    """The exercises whose numbers start with ``lesson``, such as "1" or "K"."""
    module = f"{__name__}.{CASES.get(lesson) or f'lesson{lesson:0>2}'}"
    return import_module(module).EXERCISES if lesson.isalnum() and find_spec(module) else {}


def find(number: str) -> Exercise:
    """The exercise of this number."""
    known = exercises_of(str(number).partition(".")[0])
    if str(number) not in known:
        others = f" This lesson has {', '.join(known)}." if known else ""
        raise ValueError(f'There is no exercise {number!r}. Numbers look like "1.2".{others}')
    return known[str(number)]
