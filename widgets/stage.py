"""The part of a panel that shows results: numbers, charts, tables, the status line and the code."""

import threading
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import anywidget
import pandas as pd

from cssnb.charts import Figure

from .bundle import vega_bundle


@dataclass(frozen=True)
class Frame:
    """All that a panel shows for one setting of its controls.

    ``figures`` holds charts (from ``charts.<name>.figure``) and small tables by name, in reading
    order. ``facts`` are the headline numbers, by label. ``status`` says how the answer was found
    and ``notes`` warn about it. ``code`` reproduces ``model`` and ``fit``. All text is plain text.
    ``key`` is a legend for all the charts: the colour of each entry, such as "● own ties", whose
    first word is its symbol. ``extra`` is anything else to keep with the answer.
    """

    figures: Mapping[str, Figure | pd.DataFrame]
    facts: Mapping[str, str] = field(default_factory=dict)
    code: str = ""
    model: Any = None
    fit: Any = None
    status: str = ""
    notes: Sequence[str] = ()
    extra: Any = None
    key: Mapping[str, str] = field(default_factory=dict)


class Refusal(ValueError):
    """An error that comes with a frame, to show in place of the last answer."""

    def __init__(self, message: str, frame: Frame) -> None:
        super().__init__(message)
        self.frame = frame


def compact(figure: Figure) -> dict[str, Any]:
    """A figure's specification with smaller type and margins, as several share one screen."""
    config, guide = figure.spec["config"], {"labelFontSize": 12, "titleFontSize": 12}
    smaller = {
        "title": {"fontSize": 13.5, "offset": 5, "subtitleFontSize": 12},
        "axis": {**guide, "titlePadding": 4, "labelPadding": 2, "tickSize": 4},
        "legend": {**guide, "offset": 4, "symbolSize": 110, "columnPadding": 9},
        "concat": {"spacing": 14},
    }
    merged = {part: config[part] | look for part, look in smaller.items()}
    return {**figure.view, "config": {**config, **merged, "padding": 4}}


def _changes(new: Figure | pd.DataFrame, old: Figure | pd.DataFrame | None) -> dict[str, Any]:
    """What the browser lacks to turn ``old`` into ``new``: often just the rows of one dataset."""
    if isinstance(new, pd.DataFrame):
        cells = new.rename_axis(new.index.name or "").reset_index()
        return {"table": [list(map(str, row)) for row in [cells.columns, *cells.to_numpy()]]}
    if not isinstance(old, Figure) or old.view != new.view:
        return {"spec": compact(new), "datasets": new.datasets}
    return {"datasets": {k: rows for k, rows in new.datasets.items() if rows != old.datasets[k]}}


class Stage(anywidget.AnyWidget):
    """Sends frames to ``stage.js``. They travel as messages, so no widget state holds any rows.

    ``listener`` hears the browser's events: "pointer" and "still".
    """

    _esm = Path(__file__).with_name("stage.js")
    _css = Path(__file__).with_name("panel.css")

    def __init__(self, listener: Callable[[dict[str, Any]], None]) -> None:
        super().__init__()
        self.add_class("cssnb-stage")
        self.frame = Frame({})
        self.status: dict[str, Any] = {"state": "working", "text": "", "notes": []}
        self._listener, self._lock, self.watched = listener, threading.RLock(), False
        self.on_msg(self._receive)

    def show(self, frame: Frame, state: str) -> None:
        """Show a frame, in the ``state`` "quick" or "done"."""
        with self._lock:
            old, self.frame = self.frame, frame
            self.status = {"state": state, "text": frame.status, "notes": list(frame.notes)}
            self._send_frame(old)

    def say(self, state: str, text: str) -> None:
        """Change the status line alone. ``state`` is "working", "error" or "refused"."""
        with self._lock:
            self.status = {"state": state, "text": text, "notes": []}
            if self.watched:
                self.send({"type": "status", "status": self.status})

    def download(self, name: str, content: bytes) -> None:
        """Have the browser save a file."""
        self.send({"type": "download", "name": name}, [content])

    def _send_frame(self, old: Frame) -> None:
        if self.watched:
            frame = self.frame
            figures = [[k, _changes(f, old.figures.get(k))] for k, f in frame.figures.items()]
            message = {"figures": figures, "facts": list(frame.facts.items()), "code": frame.code}
            message["key"] = list(frame.key.items())
            self.send({"type": "frame", "status": self.status, "id": self.model_id, **message})

    def _send_vega(self) -> None:
        try:
            self.send({"type": "vega"}, [vega_bundle()])
        except Exception as error:
            self.say("error", f"The charts' script could not be made: {error}")

    def _receive(self, _: object, message: dict[str, Any], buffers: object) -> None:
        if message["type"] == "hello":
            with self._lock:
                self.watched = True
                self._send_frame(Frame({}))
        elif message["type"] == "vega":
            threading.Thread(target=self._send_vega, daemon=True).start()
        else:
            self._listener(message)
