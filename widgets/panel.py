"""A panel: controls, a function that draws them, and all that lies between."""

import html
import threading
from collections.abc import Callable, Collection, Mapping, Sequence
from itertools import groupby, islice
from types import SimpleNamespace
from typing import Any

import ipywidgets as ipw
import traitlets
from IPython.display import DisplayHandle, display

from cssnb import charts
from cssnb.jit import notice
from cssnb.limits import check_option

from .controls import Button, State, row, text
from .pictures import drawn_key
from .schedule import Scheduler
from .stage import Frame, Refusal, Stage, compact

#: The controls' values, as attributes.
Values = SimpleNamespace
Changes = Mapping[str, Any]

RUN_ME = "This is a still. For the live panel, choose Run All Cells in the Run menu."
# A reopened notebook has lost its widgets. This shows in their place; a live panel hides it.
_STILL = """<div class="cssnb-still cssnb-still-{id}"><style>
.jp-OutputArea:has(.cssnb-still) .jp-OutputArea-output.jupyter-widgets:not(:has(*)) {{display:none}}
</style><p><b>{title}.</b> {run}</p>{picture}</div>"""

_working: list[Stage] = []  # on show and computing; their chains compile in threads of their own
_default_notice = notice.show


def _notice() -> None:
    for stage in list(_working):
        stage.say("working", "Compiling, this once…")
    if not _working:
        _default_notice()


notice.show = _notice


class Panel:
    """Controls beside the charts that they move. As a cell's last line it shows itself.

    ``draw(values, quick)`` returns a :class:`Frame`. It runs in background threads, so it must
    not change anything. With ``refine`` it is called with ``quick=True`` while a control moves,
    and again with ``quick=False`` when the hand rests.

    ``link(values, name)`` returns the other controls to change when the control ``name`` has
    changed, ``pointer(values, event)`` those to change on a click or a drag in a chart, and
    ``hide(values)`` the names of the controls that do not apply. ``rows`` says how many
    charts stand in each row of a still; by default they are all in one. ``study`` names the data.
    """

    def __init__(
        self,
        title: str,
        controls: Mapping[str, Any],
        draw: Callable[[Values, bool], Frame],
        *,
        hint: str = "",
        study: str | None = None,
        refine: bool = False,
        link: Callable[[Values, str], Changes] = lambda values, name: {},
        pointer: Callable[[Values, Any], Changes] = lambda values, event: {},
        hide: Callable[[Values], Collection[str]] = lambda values: (),
        rows: Sequence[int] = (),
    ) -> None:
        self.title, self.controls, self._study, self._rows = title, dict(controls), study, rows
        self._draw, self._link, self._pointer, self._hide = draw, link, pointer, hide
        self._inputs = {
            name: control
            for name, control in controls.items()
            if control.has_trait("value") and not isinstance(control, ipw.Label)
        }
        self._initial = vars(self.values)
        self._lock, self._assigning = threading.RLock(), False
        self._error: Exception | None = None
        self._stills: list[DisplayHandle] = []
        self._scheduler = Scheduler(self._work, self._show, refine)
        self.stage = Stage(self._hear)
        self.widget = ipw.HBox([self._column(hint), self.stage]).add_class("cssnb-panel")
        for name, control in self.controls.items():
            if isinstance(control, Button):
                control.on_click(lambda button: self._react(button.action))
            elif name in self._inputs:
                control.observe(lambda _, name=name: self._moved(name), "value")
        self.set()

    @property
    def values(self) -> Values:
        """The controls' current values, as attributes."""
        return Values(**{name: control.value for name, control in self._inputs.items()})

    @property
    def frame(self) -> Frame:
        """The full answer for the current controls, once it is ready; or its error, raised."""
        self._scheduler.wait()
        if self._error:
            raise self._error
        return self.stage.frame

    @property
    def model(self) -> Any:
        """The model that the controls describe."""
        return self.frame.model

    @property
    def fit(self) -> Any:
        """The fit on show."""
        return self.frame.fit

    @property
    def code(self) -> str:
        """The lines that reproduce the model and the fit."""
        return self.frame.code

    def set(self, **controls: Any) -> "Panel":
        """Move controls, in the order given, and wait for the full answer. Returns the panel."""
        self._assign(controls)
        return self._settle()

    def press(self, button: str) -> "Panel":
        """Press the button of this name, and wait for the full answer."""
        buttons = {k: c for k, c in self.controls.items() if isinstance(c, Button)}
        check_option("button", button, buttons)
        return self.set(**buttons[button].action(self.values))

    def reset(self) -> "Panel":
        """Put every control back where it started."""
        self._assign(self._initial, linked=False)
        return self._settle()

    def still(self) -> charts.Figure:
        """The charts as one figure, under the headline numbers."""
        frame = self.frame
        figures = [f for f in frame.figures.values() if isinstance(f, charts.Figure)]
        left = iter(figures)
        lines = [charts.combine(islice(left, k), k) for k in self._rows or [len(figures)]]
        still = charts.combine(lines + ([drawn_key(frame.key)] if frame.key else []), columns=1)
        still.view["align"] = "none"
        facts = "   ·   ".join(f"{k}: {v.splitlines()[0]}" for k, v in frame.facts.items())
        subtitle = list(filter(None, [facts, RUN_ME]))
        name = "  ·  ".join(filter(None, [self.title, self._study]))
        title = {"text": name, "subtitle": subtitle, "fontSize": 17, "offset": 14}
        return charts.Figure({**still.view, "title": title}, still.datasets)

    def close(self) -> None:
        """Remove the panel from the page, and free its widgets."""
        widgets = [self.widget]
        for widget in widgets:
            widgets += getattr(widget, "children", ())
            for part in (widget, widget.layout, getattr(widget, "style", widget)):
                part.close()

    def __repr__(self) -> str:
        how = "in the menu: Run, then Run All Cells"
        return f"{self.title}. Run this cell for the live panel ({how})."

    def _ipython_display_(self) -> None:
        plain = {"text/plain": repr(self)}
        if charts.display.stills():
            still = self.still()
            data, metadata = charts.display.bundle({**compact(still), "datasets": still.datasets})
            display(data | plain, metadata=metadata, raw=True)
        else:
            display(self.widget._repr_mimebundle_() | plain, raw=True)
            self._stills.append(display(self._fallback(""), raw=True, display_id=True))

    def _fallback(self, picture: str) -> dict[str, str]:
        words = {"id": self.stage.model_id, "title": html.escape(self.title), "run": RUN_ME}
        return {"text/html": _STILL.format(picture=picture, **words)}

    def _column(self, hint: str) -> ipw.VBox:
        reset = ipw.Button(description="Reset").add_class("cssnb-reset")
        reset.on_click(lambda _: self._react(lambda values: self._initial, linked=False))
        children = [row(text(self.title, "title"), reset)]
        children += [text(x, kind) for kind, x in (("study", self._study), ("hint", hint)) if x]
        visible = (c for c in self.controls.values() if not isinstance(c, State))
        for buttons, group in groupby(visible, lambda control: isinstance(control, Button)):
            run = list(group)
            children += [row(*run)] if buttons else run
        return ipw.VBox(children).add_class("cssnb-controls")

    def _assign(self, changes: Changes, linked: bool = True) -> None:
        """Move controls without computing. If one refuses its value, none moves."""
        with self._lock:
            before, self._assigning = vars(self.values), True
            try:
                for name, value in changes.items():
                    self._put(name, value)
                    for other in self._link(self.values, name).items() if linked else ():
                        self._put(*other)
            except Exception:
                for other in before.items():
                    self._put(*other)
                raise
            finally:
                self._assigning = False
            self._show_controls()

    def _show_controls(self) -> None:
        hidden = self._hide(self.values)
        for name, control in self.controls.items():
            if not isinstance(control, State):
                control.layout.display = "none" if name in hidden else None

    def _put(self, name: str, value: Any) -> None:
        check_option("control", name, self._inputs)
        control = self._inputs[name]
        try:
            control.value = value
        except traitlets.TraitError as error:
            raise ValueError(f"`{name}` cannot be {value!r}.") from error
        if isinstance(value, int | float) and control.value != value:
            raise ValueError(f"`{name}` cannot be {value!r}; the nearest is {control.value!r}.")

    def _settle(self) -> "Panel":
        self._scheduler.run(self.values)
        if self._error:
            raise self._error
        return self

    def _moved(self, name: str) -> None:
        with self._lock:
            if not self._assigning:
                self._react(lambda values: self._link(values, name), linked=False, moved=True)

    def _react(
        self, action: Callable[[Values], Changes], linked: bool = True, moved: bool = False
    ) -> None:
        """Answer an event in the browser, where an exception would show nowhere."""
        try:
            with self._lock:
                changes = action(self.values)
                if changes or moved:
                    self._assign(changes, linked)
                    if self.stage.status["state"] not in ("working", "quick"):
                        self.stage.say("working", "Working…")
                    self._scheduler.request(self.values)
        except Exception as error:
            self.stage.say("error", _message(error))

    def _hear(self, message: dict[str, Any]) -> None:
        if message["type"] == "pointer":
            event = SimpleNamespace(**dict.fromkeys("ijkxy") | message)
            self._react(lambda values: self._pointer(values, event))
        elif message["type"] == "still":
            source = html.escape(f"data:image/png;base64,{message['png']}")
            picture = f'<img alt="The panel as it was left" src="{source}">'
            for handle in self._stills:
                handle.update(self._fallback(picture), raw=True)

    def _work(self, values: Values, quick: bool) -> Frame:
        if not self.stage.watched:
            return self._draw(values, quick)
        notice.shown = False
        _working.append(self.stage)
        try:
            return self._draw(values, quick)
        finally:
            _working.remove(self.stage)

    def _show(self, result: Frame | Exception, final: bool) -> None:
        try:
            if isinstance(result, Exception):
                raise result
            self.stage.show(result, "done" if final else "quick")
            self._error = None
        except Exception as error:
            self._error = error
            if isinstance(error, Refusal):
                self.stage.show(error.frame, "done")
            self.stage.say("refused" if isinstance(error, Refusal) else "error", _message(error))
        self._show_controls()


def _message(error: Exception) -> str:
    return str(error) if isinstance(error, ValueError) else f"{type(error).__name__}: {error}"
