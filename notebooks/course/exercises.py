"""The four kinds of exercise, and what a student is told."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from copy import deepcopy
from dataclasses import dataclass
from inspect import cleandoc
from types import EllipsisType
from typing import Any, NamedTuple

import numpy as np

from cssnb import Network

#: A hint; or None for a right answer; or ``...`` for a function that still returns a blank.
Fault = str | None | EllipsisType
BOXES = {
    "right": 'class="alert alert-success"',
    "wrong": 'class="alert alert-warning" style="color: #222"',  # its own orange is too faint
    "blank": 'class="alert alert-info"',
    "hint": 'class="alert alert-info"',
    "solution": 'style="border-left: 4px solid #888; padding-left: 1em"',
}


@dataclass(frozen=True)
class Feedback:
    """Markdown that shows itself, in a box whose colour repeats what its first words say."""

    kind: str
    text: str

    def __repr__(self) -> str:
        return re.sub(r"<!--.*?-->", "", self.text, flags=re.DOTALL)

    def _repr_markdown_(self) -> str:
        return f"<div {BOXES[self.kind]}>\n\n{self!r}\n\n</div>"


@dataclass(kw_only=True)
class Exercise:
    """``solution`` is Markdown. Its Python block, run in the notebook, gives the right answer."""

    hint: str
    solution: str

    todo = "Replace each `...` and run the cell again."

    def __post_init__(self) -> None:
        self.solution = cleandoc(self.solution)

    def fault(self, answer: Any) -> Fault:
        """What is wrong with an answer."""
        raise NotImplementedError

    def typical_mistakes(self) -> Iterator[tuple[Any, str]]:
        """Wrong answers that students give, each with the hint that it should get."""
        raise NotImplementedError


@dataclass(kw_only=True)
class Choice(Exercise):
    """Pick a letter. ``mistakes`` has a hint for each wrong one."""

    right: str
    mistakes: Mapping[str, str]

    todo = "Replace `...` with a letter in quotes and run the cell again."

    def fault(self, answer: Any) -> Fault:
        letter = str(answer).strip(" ().").lower()
        letters = ", ".join(f'`"{key}"`' for key in sorted([self.right, *self.mistakes]))
        if letter == self.right:
            return None
        return self.mistakes.get(letter, f"Answer with one of {letters}.")

    def typical_mistakes(self) -> Iterator[tuple[Any, str]]:
        yield from self.mistakes.items()


@dataclass(kw_only=True)
class Value(Exercise):
    """Give a number, an array, a network or a tuple of numbers, to within ``tolerance``.

    ``right`` and each mistaken answer is a value, or a function of no arguments that computes it.
    """

    right: Any
    mistakes: Sequence[tuple[Any, str]]
    tolerance: float = 1e-6

    def fault(self, answer: Any) -> Fault:
        right = _computed(self.right)
        if _close(answer, right, self.tolerance):
            return None
        fitting = (
            h for wrong, h in self.typical_mistakes() if _close(answer, wrong, self.tolerance)
        )
        return next(fitting, f"{_form(answer, right, 'Your answer')} {self.hint}".strip())

    def typical_mistakes(self) -> Iterator[tuple[Any, str]]:
        return ((_computed(wrong), hint) for wrong, hint in self.mistakes)


@dataclass(kw_only=True)
class Function(Exercise):
    """Write a function. It is tried on each tuple of arguments that ``cases()`` gives.

    ``right`` and each mistaken answer is a function of the same arguments.
    """

    right: Callable[..., Any]
    cases: Callable[[], Sequence[tuple[Any, ...]]]
    mistakes: Sequence[tuple[Any, str]]
    tolerance: float = 1e-6

    def fault(self, answer: Any) -> Fault:
        if not callable(answer):
            return "Pass the function itself: its name, with no brackets after it."
        cases = self.cases()

        def results(function: Callable[..., Any]) -> list[Any]:
            with np.errstate(all="ignore"):
                return [function(*deepcopy(case)) for case in cases]

        def agrees(others: list[Any]) -> bool:
            return all(_close(a, b, self.tolerance) for a, b in zip(given, others, strict=True))

        given, right = results(answer), results(self.right)
        if given[0] is None:
            return "Your function returns nothing. End it with `return`."
        if is_blank(given[0]):
            return ...
        if agrees(right):
            return None
        fitting = (hint for wrong, hint in self.mistakes if agrees(results(wrong)))
        return next(fitting, f"{_form(given[0], right[0], 'Its result')} {self.hint}".strip())

    def typical_mistakes(self) -> Iterator[tuple[Any, str]]:
        yield from self.mistakes


class Rule(NamedTuple):
    """A test that an answer must pass, the hint if it does not, and an answer that does not."""

    test: Callable[[Any], Any]
    hint: str
    broken_by: Any  #: a value, or a function of no arguments that computes it


@dataclass(kw_only=True)
class Challenge(Exercise):
    """Build anything that passes every rule. The first one that it breaks gives the hint."""

    rules: Sequence[Rule]

    def fault(self, answer: Any) -> Fault:
        return next((rule.hint for rule in self.rules if not rule.test(answer)), None)

    def typical_mistakes(self) -> Iterator[tuple[Any, str]]:
        return ((_computed(rule.broken_by), rule.hint) for rule in self.rules)


def is_blank(answer: Any) -> bool:
    """Whether an answer is, or still holds, a ``...``."""
    if isinstance(answer, Mapping):
        answer = list(answer.values())
    if isinstance(answer, list | tuple):
        return any(map(is_blank, answer))
    return answer is ... or answer is None


def _computed(value: Any) -> Any:
    return value() if callable(value) else value


def _numbers(value: Any) -> np.ndarray | None:
    try:
        return np.asarray(value.values if isinstance(value, Network) else value, float)
    except (TypeError, ValueError):
        return None


def _close(answer: Any, target: Any, tolerance: float) -> bool:
    a, b = _numbers(answer), _numbers(target)
    if a is None or b is None or a.shape != b.shape:
        return False
    return np.allclose(a, b, rtol=1e-9, atol=tolerance, equal_nan=True)


def _form(answer: Any, right: Any, subject: str) -> str:
    """A sentence on an answer of the wrong kind or shape, or an empty string."""
    given, wanted = _numbers(answer), np.asarray(_numbers(right)).shape
    if given is not None and given.shape == wanted:
        return ""
    found = f"a `{type(answer).__name__}`" if given is None else _describe(given.shape)
    return f"{subject} should be {_describe(wanted)}, and it is {found}."


def _describe(shape: tuple[int, ...]) -> str:
    if len(shape) > 1:
        return f"an array of shape {shape}"
    return f"a sequence of length {shape[0]}" if shape else "one number"
