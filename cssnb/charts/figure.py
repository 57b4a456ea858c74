"""A chart as plain data: a Vega-Lite specification, and apart from it the rows that it draws."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import update_wrapper
from typing import TYPE_CHECKING, Any, Generic, ParamSpec

import numpy as np
from numpy.typing import ArrayLike

from ..limits import check_size
from . import display
from .theme import CONFIG, SLATE

if TYPE_CHECKING:
    from .objects import Themed

Spec = dict[str, Any]
Rows = list[dict[str, Any]]
P = ParamSpec("P")

MAX_MARKS = 100_000
#: Vega fails on a label that every JavaScript object inherits as a property.
_INHERITED = re.compile(
    r"constructor|to(Locale)?String|valueOf|hasOwnProperty|isPrototypeOf"
    r"|propertyIsEnumerable|__\w+__"
)
INDEPENDENT = dict.fromkeys(
    ("color", "fill", "opacity", "shape", "size", "strokeDash", "xOffset", "yOffset"), "independent"
)


@dataclass(frozen=True, repr=False)
class Figure:
    """A Vega-Lite ``view`` whose layers name their data, and the rows under each name.

    Two figures with equal views differ only in their rows, so a running chart can be updated by
    swapping its datasets. Making a figure does not import Altair.
    """

    view: Spec
    datasets: dict[str, Rows]

    @property
    def spec(self) -> Spec:
        """The themed specification, without its rows."""
        return {**self.view, "config": CONFIG}

    def to_dict(self) -> Spec:
        """The complete Vega-Lite specification."""
        return {**self.spec, "datasets": self.datasets}

    def to_altair(self) -> "Themed":
        """The figure as an Altair chart."""
        from .objects import build

        return build(_with_data(self.view, lambda name: {"values": self.datasets[name]}))

    def _repr_mimebundle_(self, *args: Any, **kwargs: Any) -> display.Bundle:
        return display.bundle(self.to_dict())

    def __repr__(self) -> str:
        return display.plain(self.view)


class chart(Generic[P]):
    """Decorator: calling gives an Altair chart, and ``.figure(...)`` the Figure behind it."""

    def __init__(self, figure: Callable[P, Figure]) -> None:
        self.figure = figure
        update_wrapper(self, figure)

    def __call__(self, *args: P.args, **kwargs: P.kwargs) -> "Themed":
        return self.figure(*args, **kwargs).to_altair()


def rows(**columns: ArrayLike) -> Rows:
    """Columns, or single values to repeat, as JSON-ready rows; NaN and infinities become None."""
    arrays = np.broadcast_arrays(*(np.atleast_1d(column) for column in columns.values()))
    check_size("marks for one chart", arrays[0].size, MAX_MARKS)
    lists = []
    for array in arrays:
        if array.dtype.kind == "f" and not np.isfinite(array).all():
            array = np.where(np.isfinite(array), array.astype(object), np.array(None))
        lists.append(array.ravel().tolist())
    return [dict(zip(columns, row, strict=True)) for row in zip(*lists, strict=True)]


def as_text(value: Any) -> str:
    """A label as a string. One with several parts, as in a MultiIndex, is joined by commas."""
    if isinstance(value, tuple):
        return ", ".join(map(as_text, value))
    label = f"{value:.12g}" if isinstance(value, float) else str(value)
    return label + "\N{ZERO WIDTH SPACE}" if _INHERITED.fullmatch(label) else label


def heading(title: str | None, kind: str, note: str = "") -> Spec:
    """The title of a view, and its description for readers who cannot see it."""
    view: Spec = {"description": f"{kind}: {title}" if title else kind}
    if title:
        view["title"] = {"text": as_text(title), "subtitle": note} if note else as_text(title)
    elif note:
        view["title"] = {"text": note, "fontSize": 13, "fontWeight": "normal", "color": SLATE}
    return view


def combine(figures: Iterable[Figure], columns: int = 2, title: str | None = None) -> Figure:
    """Several figures as one, in a grid. Each keeps its own scales and legends."""
    views, datasets = [], {}
    for number, figure in enumerate(figures):
        names = {name: f"{number}_{name}" for name in figure.datasets}
        views.append(_with_data(figure.view, {k: {"name": v} for k, v in names.items()}.get))
        datasets.update({names[name]: data for name, data in figure.datasets.items()})
    if not views:
        raise ValueError("There is nothing to draw.")
    grid = {"concat": views, "columns": columns, "resolve": {"scale": INDEPENDENT}}
    return Figure({**grid, **heading(title, "Charts")}, datasets)


def _with_data(view: Spec, source: Callable[[str], Any]) -> Spec:
    """A view in which each named dataset is replaced by ``source(name)``."""
    view = dict(view)
    if "data" in view:
        view["data"] = source(view["data"]["name"])
    for key in view.keys() & {"layer", "concat"}:
        view[key] = [_with_data(part, source) for part in view[key]]
    return view
