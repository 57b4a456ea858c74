"""The prior studio: choose a partition, drag any prior, and watch the whole posterior follow."""

from typing import Any

import numpy as np

from cssnb import CSSFit, Reports, charts, datasets
from cssnb.charts import theme
from cssnb.css.model import COMPETENCES

from . import controls, fitting, pictures, studio_model
from .panel import Changes, Panel, Values
from .source import given, script
from .stage import Frame

SMALL: dict[str, Any] = {"width": 172, "height": 62}


def prior_studio(reports: Reports | None = None, preset: str = "default") -> Panel:
    """Drag the priors of any partition, from a ``preset``: "default", or "M1" to "M6".

    The network, the informants' competences, the number of ties, the entropy and the evidence
    follow. Pin a state to compare others with it.
    """
    data, source = given(reports, "reports", datasets.firm)
    studio = studio_model.StudioModel(data)
    consensus = data.consensus()
    positions = pictures.places(data.truth or consensus)
    references = {"nothing": None, "truth": data.truth, "pinned": None, "consensus": consensus}
    references |= {f"{rule} LAS": data.las(rule) for rule in ("union", "intersection")}
    if data.truth is None:
        del references["truth"]
    fits = fitting.Remembered(lambda model, quick: fitting.patient_refit(data, model, quick))

    def draw(v: Values, quick: bool) -> Frame:
        fit, quick = fits(studio.model(v), quick)
        reference = references[v.reference]
        if v.reference == "pinned" and v.pinned:
            reference = v.pinned.network
        places = positions if v.view == "graph" else None
        figures = {
            "network": pictures.network(
                fit.network, places, "Posterior ties", 350, 305, reference=reference
            ),
            "informants": _informants(fit, v),
            **{competence: _priors(v, competence) for competence in COMPETENCES},
            "ties": pictures.tie_counts(fit, v.pinned, width=262, height=46),
        }
        facts = _facts(fit, quick)
        for name, old in _facts(v.pinned, False).items() if v.pinned else ():
            facts[name] = f"{facts[name].splitlines()[0]}\npinned: {old.splitlines()[0]}"
        model = str(fit.model)
        if v.partition in studio.presets:
            rule = f'cssnb.koskinen_models(reports)["{v.partition}"].partition'
            model = model.replace(repr(fit.model.partition), rule)
        told = fitting.described(fit, quick)
        told["key"] = _key(v, reference is not None, places)
        return Frame(figures, facts, script(source, f"model = {model}", fitting.call(fit)), **told)

    def link(v: Values, name: str) -> Changes:
        if name == "preset":
            return {} if v.preset == "custom" else studio.settings(v.preset)
        return {"preset": "custom"} if name in of_model else {}

    def pin(v: Values) -> Changes:
        return {"pinned": fits(studio.model(v), False)[0], "reference": "pinned"}

    of_model = studio.controls(preset)
    views = ["graph", "matrix"] if positions is not None else ["matrix"]
    of_picture = {
        "view": controls.Choice("Show as", views, views[0]),
        "reference": controls.Choice("Compare with", list(references), "nothing"),
        "pin": controls.Button("Pin this state", pin),
        "unpin": controls.Button("Unpin", lambda v: {"pinned": None, "reference": "nothing"}),
        "pinned": controls.State(None),
    }
    return Panel(
        "Prior studio",
        of_model | of_picture,
        draw,
        study=data.name,
        refine=True,
        link=link,
        hide=studio_model.unused,
        rows=(2, 3),
    )


def _facts(fit: CSSFit, quick: bool) -> dict[str, str]:
    entropy = evidence = "…\nwhen you stop"
    if not quick or len(fit.reports) <= fitting.SMALL:
        error = max(fit.log_evidence_se, 0.01)
        doubt = f"± {error:.2g}" if np.isfinite(error) else "too hard to estimate"
        evidence = f"{fitting.number(fit.log_evidence, quick, 1 if error < 0.5 else 0)}\n{doubt}"
        entropy = f"{fitting.number(fit.entropy, quick)}\nnats"
    return {
        **fitting.tie_count(fit, quick),
        "Entropy": entropy,
        "Log evidence": evidence,
        **fitting.scored(fit.tie_probability, fit.reports, quick),
    }


def _informants(fit: CSSFit, v: Values) -> charts.Figure:
    colors = {group: studio_model.color(group) for group in studio_model.GROUPS}
    figure = charts.roc_plane.figure(
        fit, pinned=v.pinned, colors=colors, title="Informants", width=242, height=265
    )
    return pictures.without(figure, "color")


def _key(v: Values, compared: bool, places: np.ndarray | None) -> dict[str, str]:
    groups = studio_model.PARTITIONS[v.partition][1]
    key = pictures.key(v.reference, places) if compared else {}
    key |= {f"● {group}": studio_model.color(group) for group in groups if group != "all"}
    return key | ({"● pinned": theme.GREY} if v.pinned else {})


def _priors(v: Values, competence: str) -> charts.Figure:
    priors = studio_model.betas(v, competence)
    colors = {group: studio_model.color(group) for group in priors}
    title = f"Prior {competence}"
    return pictures.belief(priors, colors=colors, x_title=None, title=title, **SMALL)
