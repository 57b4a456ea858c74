"""Quick and full fits for the panels, and the headline numbers that describe them."""

import threading
from collections.abc import Callable, Hashable
from typing import Any

import numpy as np

from cssnb import CSSFit, CSSModel, Reports, fit_css

from .pictures import errors

SEED = 1
QUIET: dict[str, Any] = {"seed": SEED, "progress": False, "warn": False}
QUICK: dict[str, Any] = {"chains": 1, "draws": 600, "warmup": 20, "threads": 1}
LONGER = 5000  # draws in a second try
SMALL = 30_000  # reports; a larger survey is spared the work that can wait


def refit(reports: Reports, model: CSSModel, quick: bool) -> CSSFit:
    """The default fit, or one short chain. Either looks for the posterior's modes afresh."""
    return fit_css(reports, model, **QUIET | (QUICK if quick else {}))


def patient_refit(reports: Reports, model: CSSModel, quick: bool) -> CSSFit:
    """As :func:`refit`, but a small survey whose chains mix slowly gets longer ones, once."""
    fit = refit(reports, model, quick)
    if quick or len(reports) > SMALL or not any("converged" in note for note in fit.notes):
        return fit
    options: dict[str, Any] = QUIET | {"draws": LONGER}
    return fit_css(reports, model, **options)


def call(fit: CSSFit, reports: str = "reports") -> str:
    """The line of code that repeats a full fit."""
    longer = f", draws={LONGER}" * (fit.draws["arcs"].shape[1] == LONGER)
    return f"fit = cssnb.fit_css({reports}, model, seed={SEED}{longer})"


class Remembered:
    """Calls ``fit(key, quick)``, unless the last call or the last full fit had the same key.

    So a control that changes only the picture costs no fit, and never coarsens a full one.
    """

    def __init__(self, fit: Callable[[Any, bool], Any]) -> None:
        self._fit, self._lock = fit, threading.Lock()
        self._last: dict[bool, tuple[Hashable, Any]] = {}

    def __call__(self, key: Hashable, quick: bool) -> tuple[Any, bool]:
        """The fit, and whether it is a quick one."""
        with self._lock:
            for rough in dict.fromkeys([False, quick]):
                if rough in self._last and self._last[rough][0] == key:
                    return self._last[rough][1], rough
        fit = self._fit(key, quick)
        with self._lock:
            self._last[quick] = key, fit
        return fit, quick


def described(fit: Any, quick: bool) -> dict[str, Any]:
    """A frame's model, fit, status and notes. A quick fit is too short to diagnose."""
    chains, draws = next(iter(fit.draws.values())).shape[:2]
    if quick:
        status, notes = f"A quick answer from {draws} draws. It is refined when you stop.", []
    else:
        notes = list(fit.notes)
        status = f"{chains} chains of {draws:,} draws." + " The diagnostics pass." * (not notes)
    return {"model": fit.model, "fit": fit, "status": status, "notes": notes}


def number(value: float, quick: bool, digits: int = 1) -> str:
    """A number as text. A quick one is marked, and has a digit fewer."""
    if np.isnan(value):
        return "unknown"
    text = f"≈ {value:z,.{max(digits - 1, 0)}f}" if quick else f"{value:z,.{digits}f}"
    return text.replace("-", "−")


def tie_count(fit: CSSFit, quick: bool) -> dict[str, str]:
    """The fact of how many ties there are."""
    low, high = np.quantile(fit.draws["arcs"], [0.025, 0.975])
    mean = number(fit.tie_probability[fit.reports.pairs].sum(), quick)
    return {"Expected ties": f"{mean}\n95%: {low:,.0f} to {high:,.0f}"}


def scored(probability: Any, reports: Reports, quick: bool) -> dict[str, str]:
    """The fact of how many ties are on the wrong side of ½, if the truth is known."""
    if reports.truth is None:
        return {}
    added, missed = errors(reports.network(probability), reports.truth)
    total = number(added + missed, quick, 0)
    return {"Errors against the truth": f"{total}\n{added:,} added, {missed:,} missed"}
