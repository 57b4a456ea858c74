"""Your own data: upload a survey, see what was understood, fit it and take the results away."""

import ast
import io
import re
import warnings
from collections.abc import Callable
from itertools import islice
from typing import Any

import ipywidgets as ipw
import numpy as np
import pandas as pd

from cssnb import CSSFit, Reports, charts, datasets, read_reports, write_table

from . import controls, fitting, pictures
from .panel import Changes, Panel, Values
from .panel_studio import prior_studio
from .source import script
from .stage import Frame, Refusal
from .upload import File, Upload

#: The reader's arguments that have a few values, and what each value means.
MENUS: dict[str, dict[Any, str]] = {
    "asked": {
        "all": "all: every pair",
        "own": "own: their own ties",
        "sent": "sent: the ties they send",
        "received": "received: the ties to them",
        "listed": "listed: only the rows given",
    },
    "actors": {"listed": "listed: the ids in the file"},
    "layout": {name: name for name in ("long", "ragged", "matrix")},
    "directed": {True: "True", False: "False"},
    "self_ties": {True: "True", False: "False"},
}
#: Those that are typed, each with an example.
TYPED = {
    "informants": "all, listed, or the ids",
    "perceiver": "a column's name",
    "sender": "a column's name",
    "receiver": "a column, or a list",
    "tie": "a column's name, or False",
    "threshold": "such as 3",
    "missing": "such as 9, -99",
    "codes": '{"often": 1, "rarely": 0}',
    "where": '{"relation": "advice"}',
    "sheet": "a sheet's name",
    "encoding": "such as cp1252",
}
ARGUMENTS = [*MENUS, *TYPED]
EXAMPLE = """firm = cssnb.datasets.firm()
reports = cssnb.read_reports(firm.to_frame(), actors=firm.actors, name=firm.name)"""


def _write_graphml(fit: CSSFit, stream: io.BytesIO) -> None:
    import networkx as nx

    nx.write_graphml(fit.to_networkx(), stream)


DOWNLOADS: dict[str, tuple[str, str, Callable[[Any, Any], None]]] = {
    "ties": ("Ties", "ties.csv", lambda fit, to: write_table(fit.to_frame(), to, "csv")),
    "competences": (
        "Competences",
        "competences.csv",
        lambda fit, to: write_table(fit.competences(), to, "csv"),
    ),
    "summary": ("Summary", "summary.csv", lambda fit, to: write_table(fit.summary(), to, "csv")),
    "graphml": ("GraphML", "network.graphml", _write_graphml),
    "saved": ("Saved fit", "fit.cssnb", lambda fit, to: fit.save(to)),
}


class YourData(Panel):
    """The upload panel, above a prior studio on the same data.

    ``reports`` is the survey, ``fit`` its default fit, and ``studio`` the second panel.
    """

    def __init__(self) -> None:
        self._wanted: set[str] = set()
        self._last: tuple[object, Frame] | None = None
        self._studio: Panel | None = None
        self._below = ipw.VBox()

        def refuse(message: str) -> None:
            self.stage.say("error", message)

        made = {
            "files": Upload("The survey: CSV, Excel or UCINET", True, refuse),
            "roster": Upload("Roster and attributes (optional)", False, refuse),
            "options": controls.switch("Show every option of the reader"),
        }
        made |= {k: controls.Choice(k, {None: ""} | menu, None) for k, menu in MENUS.items()}
        for name, example in TYPED.items():
            made[name] = ipw.Text(description=name, placeholder=example, continuous_update=False)
        made["example"] = controls.Button("Download an example file", self._template)
        made["heading"] = controls.text("Download, with the studio's priors")
        for name, (label, *_) in DOWNLOADS.items():
            made[name] = controls.Button(label, lambda v, name=name: self._download(name))  # type: ignore[misc]
        hint = "Until you choose a file, this shows a simulated firm."
        super().__init__("Your own data", made, self._read_and_fit, hint=hint, hide=self._unasked)
        self.widget = ipw.VBox([self.widget, self._below])

    @property
    def reports(self) -> Reports:
        """The survey as it was understood."""
        return self.fit.reports

    @property
    def studio(self) -> Panel:
        """The prior studio on the survey."""
        return self.frame.extra

    def _unasked(self, v: Values) -> list[str]:
        shown = {*self._wanted, *_arguments(v)}
        return [k for k in ARGUMENTS if not (v.options or k in shown)] + ["example"] * bool(v.files)

    def still(self) -> charts.Figure:
        """The preview and the chains, above the studio."""
        return charts.combine([super().still(), self.studio.still()], columns=1)

    def _template(self, v: Values) -> Changes:
        write_table(datasets.firm(), stream := io.BytesIO(), "csv")
        self.stage.download("simulated_firm.csv", stream.getvalue())
        return {}

    def _download(self, name: str) -> Changes:
        (_, file, write), stream = DOWNLOADS[name], io.BytesIO()
        write(self.studio.fit, stream)
        self.stage.download(file, stream.getvalue())
        return {}

    def _read_and_fit(self, v: Values, quick: bool) -> Frame:
        asked = v.files, v.roster, _arguments(v)
        if self._last and self._last[0] == asked:
            return self._last[1]
        self._wanted = set()
        try:
            with warnings.catch_warnings(record=True) as caught:
                warnings.simplefilter("always", UserWarning)
                reports, source = _read(v)
        except ValueError as error:
            self._wanted = {k for k in ARGUMENTS if re.search(rf"\b{k}=|`{k}`", str(error))}
            raise Refusal(str(error), _excerpt(v.files + v.roster, str(error))) from error
        frame = _describe(prior_studio(reports), source, [str(w.message) for w in caught])
        self._last = asked, frame
        return frame

    def _show(self, result: Frame | Exception, final: bool) -> None:
        super()._show(result, final)
        self._below.layout.display = "none" if self._error else None
        if not self._error and self._studio is not self.stage.frame.extra:
            old, self._studio = self._studio, self.stage.frame.extra
            self._below.children = [self.stage.frame.extra.widget]
            if old:
                old.close()


def your_data() -> YourData:
    """Upload a survey, check how it was read, fit it, explore its priors and download results."""
    return YourData()


def _arguments(v: Values) -> dict[str, Any]:
    """The reader's arguments that are set. A typed one is a Python literal, or else plain text."""
    given = {name: getattr(v, name) for name in MENUS if getattr(v, name) is not None}
    for name in TYPED:
        if typed := getattr(v, name).strip().removeprefix(f"{name}="):
            try:
                value = ast.literal_eval(typed)
            except (ValueError, SyntaxError):
                several = name in ("informants", "missing") and "," in typed
                value = [part.strip() for part in typed.split(",")] if several else typed
            if name == "informants" and value not in ("all", "listed") and np.isscalar(value):
                value = [value]  # one id, which the reader would take for a file's name
            given[name] = list(value) if isinstance(value, tuple) else value
    return given


def _read(v: Values) -> tuple[Reports, str]:
    """The survey, and the code that reads it from files of the same names."""
    if not v.files:
        firm = datasets.firm()
        return read_reports(firm.to_frame(), actors=firm.actors, name=firm.name), EXAMPLE

    def call(use: Callable[[File], Any]) -> tuple[Any, dict[str, Any]]:
        files = [use(file) for file in v.files]
        roster = {"actors": use(v.roster[0])} if v.roster else {}
        return files if len(files) > 1 else files[0], _arguments(v) | roster

    source, arguments = call(File.open)
    names, shown = call(lambda file: file.name)
    written = "".join(f", {name}={value!r}" for name, value in shown.items())
    title = v.files[0].name + f" and {len(v.files) - 1} more" * (len(v.files) > 1)
    reports = read_reports(source, **arguments, name=title)
    return reports, f"reports = cssnb.read_reports({names!r}{written})"


def _excerpt(files: tuple[File, ...], message: str) -> Frame:
    """The start of a file that could not be read, and the row that the message names."""
    name, content = next((file for file in files if message.startswith(file.name)), files[0])
    named = re.match(rf"{re.escape(name)}(?:, row|: Line) (\d+)", message)
    wanted = {*range(1, 8), int(named[1]) if named else 1}
    stream = io.TextIOWrapper(io.BytesIO(content), "utf-8-sig", "replace")
    numbered = enumerate(islice(stream, 0 if b"\0" in content[:2000] else max(wanted)), 1)
    lines = pd.Series({n: line.rstrip()[:90] for n, line in numbered if n in wanted}, name=name)
    table = lines.rename_axis("line").to_frame()
    return Frame({"lines": table} if len(lines) else {}, {"Not read yet": name})


def _describe(studio: Panel, source: str, warned: list[str]) -> Frame:
    fit = studio.fit
    reports, told = fit.reports, fitting.described(fit, False)
    answered = np.bincount(reports.perceiver, minlength=reports.m) > 0
    inside = np.count_nonzero(reports.actor_of[answered] >= 0)
    facts = {
        "Actors": f"{reports.n:,}\n{'directed' if reports.directed else 'undirected'} ties",
        "Informants": f"{answered.sum():,}\n{inside:,} of the {reports.n:,} actors",
        "Reports": f"{len(reports):,}\n{reports.tie.mean():.1%} say yes",
        **fitting.tie_count(fit, False),
    }
    summary = fit.summary()
    worst = dict.fromkeys(["arcs", *summary["ess"].nsmallest(4).index])
    columns = {"mean": "{:,.3g}", "rhat": "{:.3f}", "ess": "{:,.0f}"}
    rows = pd.DataFrame({c: summary.loc[list(worst), c].map(f.format) for c, f in columns.items()})
    first = reports.select(reports.perceiver == reports.perceiver.min()).to_frame()
    figures = {
        "first": first.sort_values("tie", ascending=False, kind="stable")[:5].set_index(
            "perceiver"
        ),
        "diagnostics": rows.rename_axis("slowest to mix").set_axis(
            ["mean", "R-hat", "ESS"], axis=1
        ),
        "share": pictures.network(reports.share(), None, "Share who say yes", 200, 200),
        "traces": charts.traces.figure({"Ties": fit.draws["arcs"]}, width=250, height=170),
    }
    told["status"] = f"{reports}\n{told['status']}"
    told["notes"] = [*warned, *told["notes"]]
    code = script(source, f"model = {fit.model}", fitting.call(fit))
    return Frame(figures, facts, code, **told, extra=studio)
