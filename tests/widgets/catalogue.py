"""Every panel, and a stand-in for the browser that keeps what a panel sends it."""

import json
from copy import deepcopy

import ipywidgets as ipw

from cssnb import widgets
from cssnb.widgets import controls

PANELS = [
    name for name in widgets.__all__ if name not in ("controls", "vega_bundle", "Frame", "Panel")
]


class Page:
    """Replays a panel's messages as stage.js does."""

    def __init__(self, panel):
        self.panel, self.messages, self.figures, self.files = panel, [], {}, {}
        panel.stage.send = self.receive
        self.tell(type="hello")

    def tell(self, **message):
        self.panel.stage._handle_custom_msg(message, [])

    def receive(self, message, buffers=()):
        message = json.loads(json.dumps(message, allow_nan=False))
        self.messages.append(deepcopy(message))
        self.status = message.get("status") or self.status
        if message["type"] == "download":
            self.files[message["name"]] = buffers[0]
        if message["type"] == "frame":
            self.facts, self.code, old = dict(message["facts"]), message["code"], self.figures
            self.figures = {}
            for name, change in message["figures"]:
                if "spec" not in change and "table" not in change:
                    change = old[name] | {"datasets": old[name]["datasets"] | change["datasets"]}
                self.figures[name] = change

    def settle(self):
        """All that is on show, once the panel has answered."""
        self.panel._scheduler.wait()
        return deepcopy((self.figures, self.facts, self.code, self.status))


def handles(control):
    """The ipywidgets inside a control that a hand can move."""
    if isinstance(control, ipw.Box):
        return [handle for child in control.children for handle in handles(child)]
    plain = isinstance(control, ipw.ValueWidget) and not isinstance(control, ipw.Label | ipw.Play)
    return [control] if plain and not isinstance(control, controls.State) else []


def ends(handle):
    """The trait that the browser sets, and its extreme values. A short menu gives them all."""
    if isinstance(handle, ipw.Checkbox):
        return "value", [False, True]
    if isinstance(handle, ipw.FloatRangeSlider):
        return "value", [(0, 0.01), (0.01, 1), (0.99, 1)]
    if hasattr(handle, "options"):
        count = len(handle.options)
        few = isinstance(handle, ipw.Dropdown) and count <= 12
        return "index", list(range(count)) if few else [0, count - 1]
    return "value", [handle.min, handle.max]
