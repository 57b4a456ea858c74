"""Labelled controls. Any ipywidget with a ``value`` is a control too."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from numbers import Real
from typing import Any

import ipywidgets as ipw
import traitlets

from cssnb import Beta
from cssnb.charts import theme
from cssnb.limits import check_option

#: Shapes of a Beta: close together where a belief is vague, and on to a near point mass.
SHAPES = [0.5, 0.7, 1, 1.1, 1.3, 1.5, 2, 2.5, 3, 3.5, 4, 5, 6, 7, 8, 9, 10, 12, 15, 20, 25, 30]
SHAPES += [40, 50, 70, 100, 150, 200, 300, 500, 1000, 3000, 10_000, 100_000, 1_000_000]


def slider(
    label: str, value: float, low: float, high: float, step: float = 1, color: str = theme.INK
) -> ipw.ValueWidget:
    """A slider, of whole numbers if ``step`` is one. Give it the colour of what it moves."""
    shared = {"description": label, "style": {"handle_color": color}, "step": step}
    if isinstance(step, int):
        return ipw.IntSlider(value, min=low, max=high, **shared)
    digits = len(f"{step:g}".partition(".")[2])
    return ipw.FloatSlider(value, min=low, max=high, readout_format=f".{digits}f", **shared)


def span(label: str, value: tuple[float, float], color: str = theme.INK) -> ipw.FloatRangeSlider:
    """A slider with two handles, for an interval of probabilities."""
    return ipw.FloatRangeSlider(
        value=value, min=0, max=1, step=0.01, description=label, style={"handle_color": color}
    )


def _readout(x: float) -> str:
    """A number in few characters: 2.5, 3000, 10⁶ or 2×10⁶."""
    digits, _, power = f"{x:.4g}".partition("e")
    if not power:
        return digits
    raised = str(int(power)).translate(str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹"))
    return f"{digits}×10{raised}".removeprefix("1×")


class Ladder(ipw.HBox):
    """A slider over uneven ``rungs``, such as powers of ten. Code may set any value between."""

    value = traitlets.Any()

    def __init__(
        self, label: str, value: float, rungs: Sequence[float], color: str = theme.INK
    ) -> None:
        self.rungs, self.label = list(rungs), label
        self.slider = ipw.SelectionSlider(
            options=self._options(), description=label, style={"handle_color": color}
        )
        super().__init__([self.slider])
        self.value = value
        self.slider.observe(lambda change: setattr(self, "value", change.new), "value")

    def _options(self, *extra: float) -> list[tuple[str, float]]:
        values = sorted({*self.rungs, *extra})
        return [(_readout(x), x) for x in values]

    @traitlets.validate("value")
    def _check(self, proposal: Any) -> float:
        value, low, high = proposal.value, self.rungs[0], self.rungs[-1]
        if not isinstance(value, Real) or not low <= float(value) <= high:
            raise ValueError(f"“{self.label}” runs from {low:g} to {high:g}, not {value!r}.")
        return float(value) if value % 1 or float(value) >= 1e15 else int(float(value))

    @traitlets.observe("value")
    def _move_handle(self, change: Any) -> None:
        if self.slider.value != change.new:
            with self.slider.hold_sync():
                if change.new not in self.slider._options_values:
                    self.slider.options = self._options(change.new, self.slider.value)
                self.slider.value = self.value = change.new


class BetaSliders(ipw.VBox):
    """Two sliders, for the shapes a and b. Its value is a ``Beta``."""

    value = traitlets.Instance(Beta)

    def __init__(self, label: str, value: Beta, color: str = theme.INK, of: str = "") -> None:
        self.a, self.b = (Ladder(f"{label} {s}", getattr(value, s), SHAPES, color) for s in "ab")
        super().__init__([self.a, self.b], value=value)
        self.add_class("cssnb-beta")
        for shape in self.children:
            shape.slider.tooltip = f"{of} {shape.label}".strip()
            shape.observe(self._read_shapes, "value")

    def _read_shapes(self, _: object) -> None:
        self.value = Beta(self.a.value, self.b.value)

    @traitlets.validate("value")
    def _move_shapes(self, proposal: Any) -> Beta:
        self.a.value, self.b.value = proposal.value.a, proposal.value.b
        return proposal.value


class Player(ipw.VBox):
    """A slider of whole numbers with buttons that play and stop it."""

    value = traitlets.Int()

    def __init__(self, label: str, value: int, last: int, interval: int = 120) -> None:
        self.slider = slider(label, value, 0, last)
        self.play = ipw.Play(value=value, max=last, interval=interval, show_repeat=False)
        super().__init__([self.slider, row(self.play)], value=value)
        self._links = [
            ipw.jslink((self.play, "value"), (self.slider, "value")),
            traitlets.link((self.slider, "value"), (self, "value")),
        ]

    @traitlets.validate("value")
    def _clamp(self, proposal: Any) -> int:
        return min(max(proposal.value, 0), self.slider.max)


class Choice(ipw.HBox):
    """A menu of values, or of a mapping from values to their labels. None may be one of them."""

    value = traitlets.Any()

    def __init__(self, label: str, options: Iterable[Any] | Mapping[Any, str], value: Any) -> None:
        names = options if isinstance(options, Mapping) else {option: option for option in options}
        self.label, self.options = label, list(names)
        numbered = [(str(name), number) for number, name in enumerate(names.values())]
        self.menu = ipw.Dropdown(options=numbered, description=label)
        super().__init__([self.menu])
        self.value = value
        self.menu.observe(lambda change: setattr(self, "value", self.options[change.new]), "value")

    @traitlets.validate("value")
    def _select(self, proposal: Any) -> Any:
        check_option(self.label.lower(), proposal.value, self.options)
        self.menu.value = self.options.index(proposal.value)
        return self.options[self.menu.value]


def stepper(label: str, options: Sequence[Any], color: str = theme.INK) -> ipw.SelectionSlider:
    """A slider through labels, such as those of the informants."""
    pairs = [(str(option), option) for option in options]
    return ipw.SelectionSlider(options=pairs, description=label, style={"handle_color": color})


def switch(label: str, value: bool = False) -> ipw.Checkbox:
    """A box to tick."""
    return ipw.Checkbox(value, description=label, indent=False)


class Button(ipw.Button):
    """A button. ``action(values)`` returns the controls to change, by name."""

    def __init__(self, label: str, action: Callable[[Any], Mapping[str, Any]]) -> None:
        super().__init__(description=label)
        self.action = action


class State(traitlets.HasTraits):
    """A value with no control of its own, which buttons and clicks change. Keep it immutable."""

    value = traitlets.Any()

    def __init__(self, value: Any) -> None:
        super().__init__(value=value)


def text(words: str, kind: str = "heading") -> ipw.Label:
    """Words among the controls: a "heading", a "hint", the "study" or the "title"."""
    return ipw.Label(words).add_class(f"cssnb-{kind}")


def row(*widgets: ipw.Widget) -> ipw.HBox:
    """Buttons side by side."""
    return ipw.HBox(widgets).add_class("cssnb-row")
