"""Shared bias: what it does to the posterior, and whether the checks notice."""

from typing import Any

import numpy as np

from cssnb import CSSModel, Reports, charts, datasets, plant_bias
from cssnb.charts import Figure, theme
from cssnb.css.bias import BIASES
from cssnb.css.checks import ReportCheck

from . import controls, fitting, pictures
from .panel import Panel, Values
from .source import given, given_model, script
from .stage import Frame

SHARED: dict[str, Any] = {"title": "Errors in common", "label": "sd", "domain": (-3, 3)}
SHARED |= {"fmt": ".1f", "width": 215, "height": 215}


def shared_bias(reports: Reports | None = None, model: CSSModel | None = None) -> Panel:
    """Give some informants a bias, and watch the posterior and its predictive checks.

    A survey with no known truth opens as it is, with the bias at zero.
    """
    data, source = given(reports, "reports", datasets.firm)
    chosen, named = given_model(model)

    def draw(v: Values, quick: bool) -> Frame:
        holders = data.informants.index[: v.holders]
        survey = plant_bias(data, v.bias, v.strength, holders, v.seed)
        survey = survey.without(holders) if v.drop else survey
        if not len(survey):
            raise ValueError("No report is left. Give the bias to fewer informants, or keep them.")
        fit = fitting.refit(survey, chosen, quick)
        check = fit.check(100 if quick else 200)
        figures = {"network": pictures.matrix(fit.network, "Posterior ties", 215, data.truth)}
        if len(check.pairs) > 1:
            figures["pairs"] = charts.heat_table.figure(check.pairs, **SHARED)
        figures["checks"] = _histograms(check)
        failed, expected = check.failed(), fit.network.expected_distance()
        facts = {
            **fitting.tie_count(fit, quick),
            "Expected errors": f"{fitting.number(expected, quick, 0)}\nif ties above ½ are kept",
            **fitting.scored(fit.tie_probability, data, quick),
            "Checks failed": f"{len(failed)} of {len(check.observed)}\n{', '.join(failed)}",
        }
        code = script(
            source,
            named,
            f"holders = reports.informants.index[:{v.holders}]",
            f'survey = cssnb.plant_bias(reports, "{v.bias}", {v.strength}, holders, seed={v.seed})',
            "survey = survey.without(holders)" * v.drop,
            fitting.call(fit, "survey"),
            "fit.check()",
        )
        key = pictures.key("the truth", None) if data.truth else {}
        return Frame(figures, facts, code, key=key, extra=check, **fitting.described(fit, quick))

    biases = [bias for bias in BIASES if data.directed or bias != "reciprocity"]
    return Panel(
        "Shared bias",
        {
            "bias": controls.Choice("Bias", biases, "rumour"),
            "holders": controls.slider("Informants who share it", -(-data.m // 3), 1, data.m),
            "strength": controls.slider("Strength", 0.8 if data.truth else 0, 0, 1, 0.05),
            "drop": controls.switch("Leave them out", False),
            "again": controls.Button("Simulate again", lambda v: {"seed": v.seed + 1}),
            "seed": controls.State(1),
        },
        draw,
        hint="The first informants share a simulated bias. A check fails when its line lies far "
        "to the right of the replicates.",
        study=data.name,
        refine=True,
        rows=(2, 1),
    )


def _histograms(check: ReportCheck) -> Figure:
    """The statistics in one row, on round axes that seldom move."""
    figures = []
    for name, observed in check.observed.items():
        values = np.append(check.simulated[name].dropna(), observed)
        step = {"closest pair": 4, "faction": 15}.get(name, 0.1)
        ends = np.floor(values.min() / step) * step, (np.floor(values.max() / step) + 1) * step
        figure = charts.histogram.figure(
            values[:-1],
            mark={"observed": observed},
            colors={"values": theme.SKY},
            x_domain=(round(ends[0], 1), round(ends[1], 1)),
            x_title=name,
            width=104,
            height=70,
        )
        figures.append(pictures.without(figure, "y"))
    return charts.combine(figures, len(figures))
