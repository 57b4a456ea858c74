"""Survey design: what can still be known with fewer informants or fewer questions."""

from typing import Any

import numpy as np
import pandas as pd

from cssnb import CSSFit, CSSModel, Reports, charts, datasets
from cssnb.charts import theme

from . import controls, fitting, pictures
from .panel import Panel, Values
from .source import given, given_model, script
from .stage import Frame

ERRORS = "Expected errors"
FEWER, LESS, HERE = "fewer informants", "everyone asked less", "this design"
COLORS = {FEWER: theme.GREY, LESS: theme.BLUE, HERE: theme.VERMILION}


def survey_design(reports: Reports | None = None, model: CSSModel | None = None) -> Panel:
    """Drop informants, or a share of their reports on own and on others' ties, at random."""
    data, source = given(reports, "reports", datasets.firm)
    chosen, named = given_model(model)
    most = max(int(data.tally()[1].max()), 1)

    def thin(informants: int, own: float, others: float, seed: int) -> Reports:
        rng = np.random.default_rng(seed)
        answered = rng.permutation(data.m)[data.perceiver] < informants
        return data.select(answered & (rng.random(len(data)) < np.where(data.own, own, others)))

    def point(series: str, fit: CSSFit) -> dict[str, Any]:
        errors = fit.network.expected_distance()
        return {"design": series, "Reports": len(fit.reports), ERRORS: errors}

    designs = [(FEWER, max(round(share * data.m), 1), 1.0) for share in (0.15, 0.3, 0.5, 0.75, 1)]
    designs += [(LESS, data.m, share) for share in (0, 0.1, 0.25, 0.45, 0.7, 1)]
    surveys = ((name, thin(count, 1, share, 0)) for name, count, share in dict.fromkeys(designs))
    curves = [point(name, fitting.refit(x, chosen, True)) for name, x in surveys if len(x)]
    worst = max(row[ERRORS] for row in curves)

    def draw(v: Values, quick: bool) -> Frame:
        kept = thin(v.informants, v.own, v.others, v.seed)
        if not len(kept):
            raise ValueError("No report is left. Keep more informants or more reports.")
        fit, asked = fitting.patient_refit(kept, chosen, quick), kept.tally()[1]
        expected = fit.network.expected_distance()
        coverage = kept.network(np.where(asked, asked, np.nan))
        figures = {
            "asked": pictures.small_matrix(
                coverage, "Reports on each pair", domain=(0, most), label="reports"
            ),
            "network": pictures.small_matrix(fit.network, "Posterior ties"),
            "reference": pictures.small_matrix(
                data.truth or data.share(),
                "The truth" if data.truth else "Share in the full survey",
            ),
            "curve": charts.lines.figure(
                pd.DataFrame([*curves, point(HERE, fit)]),
                "Reports",
                ERRORS,
                "design",
                points=True,
                colors=COLORS,
                x_domain=(0, 1.03 * len(data)),
                y_domain=(0, pictures.ceiling(1.4 * worst + 1, expected)),
                title="What each report buys, in short fits",
                width=575,
                height=150,
            ),
        }
        dots = pictures.without(figures["curve"], "color", "strokeDash").view["layer"][1]["mark"]
        dots["size"] = {"expr": f"datum.series == '{HERE}' ? 220 : 35"}
        facts = {
            "Reports kept": f"{len(kept):,}\n{np.count_nonzero(asked == 0):,} pairs have none",
            **fitting.tie_count(fit, quick),
            "Expected errors": f"{fitting.number(expected, quick)}\nif ties above ½ are kept",
            **fitting.scored(fit.tie_probability, data, quick),
        }
        code = script(
            source,
            named,
            f"rng = np.random.default_rng({v.seed})",
            f"answered = rng.permutation(reports.m)[reports.perceiver] < {v.informants}",
            f"asked = rng.random(len(reports)) < np.where(reports.own, {v.own}, {v.others})",
            fitting.call(fit, "reports.select(answered & asked)"),
        )
        key = {f"● {name}": color for name, color in COLORS.items()}
        return Frame(figures, facts, code, key=key, **fitting.described(fit, quick))

    return Panel(
        "Survey design",
        {
            "informants": controls.slider("Informants", data.m, 1, data.m, 1, theme.VERMILION),
            "own": controls.slider("Share of own ties asked", 1, 0, 1, 0.05, theme.VERMILION),
            "others": controls.slider(
                "Share of others' ties asked", 1, 0, 1, 0.01, theme.VERMILION
            ),
            "again": controls.Button("Drop others at random", lambda v: {"seed": v.seed + 1}),
            "seed": controls.State(0),
        },
        draw,
        hint="Ask fewer people, or ask each of them less. Sand marks a pair with no report.",
        study=data.name,
        refine=True,
        rows=(3, 1),
    )
