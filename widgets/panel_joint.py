"""Structure and error: the plain and the joint model side by side, on two reports per tie."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

import cssnb
from cssnb import Beta, CSSFit, CSSModel, LatentSpaceModel, Reports, charts
from cssnb.charts import theme

from . import controls, fitting, pictures
from .panel import Panel, Values
from .source import given, script
from .stage import Frame

ACTORS = 30
SPACE = LatentSpaceModel("distance", sender=False, receiver=False)
QUICK: dict[str, Any] = {"chains": 1, "draws": 200, "warmup": 100, "threads": 1}
TERMS = {"distance": "distance", "inner": "inner product"}
KINDS = {"a tie": theme.BLUE, "no tie": theme.ORANGE, "disputed pair": theme.INK}


def _simulated(v: Values) -> tuple[Reports, list[str]]:
    """A double-sampled survey, and its code. The intercept keeps the density near 0.15."""
    intercept = round(float(np.interp(v.variance**0.5, [0, 1, 6], [-1.7, -0.15, 4.7])), 2)
    truth = cssnb.simulate_network(
        SPACE, ACTORS, seed=v.seed, intercept=intercept, latent_var=v.variance
    )
    hits = round(9 * v.sensitivity, 2)
    people = CSSModel("perceiver", Beta(hits, round(9 - hits, 2)), Beta(30, 1))
    everyone = Reports(np.zeros((ACTORS,) * 3), actors=truth.actors)
    return cssnb.simulate_reports(everyone.select(everyone.own), people, v.seed, truth), [
        f"truth = cssnb.simulate_network({SPACE}, {ACTORS}, seed={v.seed},",
        f"                               intercept={intercept}, latent_var={v.variance})",
        f"people = CSSModel('perceiver', {people.sensitivity}, {people.specificity})",
        f"everyone = cssnb.Reports(np.zeros({(ACTORS,) * 3}), actors=truth.actors)",
        f"reports = cssnb.simulate_reports(everyone.select(everyone.own), people, {v.seed}, truth)",
    ]


def _disputed(plain: CSSFit, joint: CSSFit) -> charts.Figure:
    """The pairs whose reports disagree, by their probability under each model."""
    reports, table = joint.reports, joint.to_frame()
    table["plain"], table["truth"] = plain.tie_probability[reports.pairs], "disputed pair"
    if reports.truth is not None:
        table["truth"] = np.where(reports.aligned(reports.truth)[reports.pairs], "a tie", "no tie")
    table = table.query("0 < yes < reports").head(2000).round(3).reset_index(drop=True)
    figure = charts.scatter.figure(
        pd.DataFrame(table[["plain", "probability", "truth"]]),
        "plain",
        "probability",
        "truth",
        labels=False,
        diagonal=True,
        colors=KINDS,
        x_domain=(0, 1),
        y_domain=(0, 1),
        x_title="Plain model's probability",
        y_title="Joint model's probability",
        title="Pairs whose reports disagree",
        width=220,
        height=285,
    )
    return pictures.without(figure, "color", "shape")


def structure_and_error(reports: Reports | None = None) -> Panel:
    """Compare the plain model with the joint one, on ``reports`` or on simulated surveys."""
    data, source = (None, "") if reports is None else given(reports, "reports")
    frames: dict[tuple[str, int], np.ndarray] = {}

    def draw(v: Values, quick: bool) -> Frame:
        survey, lines = _simulated(v) if data is None else (data, [source])
        if getattr(v, "own", False):
            survey, lines = (
                survey.select(survey.own),
                [*lines, "reports = reports.select(reports.own)"],
            )
        model = CSSModel(tie_prior=replace(SPACE, latent=v.latent))
        settings = fitting.QUIET | (QUICK if quick else {})
        plain, joint = (cssnb.fit_css(survey, m, **settings) for m in (CSSModel(), model))
        assert isinstance(joint, cssnb.JointFit)
        # Each map is turned to match the first of its kind, so that the picture holds still.
        joint = joint.align_to(
            frames.setdefault((v.latent, getattr(v, "seed", 0)), joint.positions)
        )
        reach = pictures.ceiling(7, 1.1 * np.abs(joint.positions).max())
        figures = {
            "map": charts.latent_positions.figure(
                joint, domain=(-reach, reach), title="The joint model's map", width=285, height=285
            ),
            "disputed": _disputed(plain, joint),
        }
        facts = fitting.tie_count(joint, quick)
        if survey.truth is not None:
            before, after = plain.squared_error(), joint.squared_error()
            change = f"{after / before - 1:+z.0%}".replace("-", "−")
            facts["True ties"] = f"{survey.truth.n_ties:,}"
            facts["Plain squared error"] = fitting.number(before, quick)
            facts["Joint squared error"] = f"{fitting.number(after, quick)}\n{change}"
        else:
            facts["Under the plain model"] = fitting.tie_count(plain, quick)["Expected ties"]
        shown = list(KINDS)[:2] if survey.truth is not None else []
        code = script(*lines, f"model = CSSModel(tie_prior={model.tie_prior})", fitting.call(joint))
        key = {f"● {kind}, in truth": KINDS[kind] for kind in shown}
        return Frame(figures, facts, code, **fitting.described(joint, quick), key=key)

    survey_controls: dict[str, Any] = {
        "variance": controls.Ladder("True latent variance", 18, [0, 1, 2, 4, 9, 18]),
        "sensitivity": controls.slider("Mean sensitivity", 0.65, 0.4, 0.9, 0.05),
        "again": controls.Button("Simulate another survey", lambda v: {"seed": v.seed + 1}),
        "seed": controls.State(2),
    }
    if data is not None:
        thinner = data.own.any() and not data.own.all()
        survey_controls = {"own": controls.switch("Own ties only", True)} if thinner else {}
    return Panel(
        "Structure and error",
        survey_controls | {"latent": controls.Choice("Latent term", TERMS, "distance")},
        draw,
        study=f"Simulated surveys of {ACTORS} people" if data is None else data.name,
        refine=True,
    )
