"""The classical aggregates as limits of priors: the paper's path, and the one that arrives."""

from functools import cache

import numpy as np
import pandas as pd

from cssnb import Beta, CSSModel, Reports, charts, datasets
from cssnb.charts import theme

from . import controls, fitting, pictures
from .panel import Panel, Values
from .source import given, script
from .stage import Frame

TARGETS = {"union": "Union LAS", "intersection": "Intersection LAS", "consensus": "Consensus"}
PATHS = {"paper": "the paper's", "arrives": "one that arrives"}
COLORS = {PATHS["paper"]: theme.VERMILION, PATHS["arrives"]: theme.BLUE}
RUNGS = [step * 10**power for power in range(10) for step in (1, 2, 5)] + [10**10]


def limit_model(target: str, path: str, a: float) -> CSSModel:
    """The model at strength ``a`` along a path towards a target. All else is uniform."""
    flat = Beta(1, 1)
    if target == "consensus":
        accuracy = Beta(a if path == "arrives" else 1, 1)
        return CSSModel("pooled", accuracy, tie_prior=0.5, ordered=True, tied=True)
    weak, strong = (Beta(a, 1), Beta(a**3, 1)) if path == "arrives" else (flat, Beta(a, 1))
    own = (weak, strong) if target == "union" else (strong, weak)
    sensitivity, specificity = ({"own": prior, "other": flat} for prior in own)
    return CSSModel("own", sensitivity, specificity, 0.5, ordered=True)


def limits(reports: Reports | None = None) -> Panel:
    """Strengthen a prior without bound, and see whether the posterior reaches an aggregate."""
    data, source = given(reports, "reports", datasets.firm)
    nets = {"union": data.las("union"), "intersection": data.las("intersection")}
    nets["consensus"] = data.consensus()

    @cache
    def journey(target: str) -> pd.DataFrame:
        def gap(path: str, a: float) -> float:
            fit = fitting.refit(data, limit_model(target, path, a), True)
            return fit.network.expected_distance(nets[target])

        strengths = [1, 10, 30, 100, 300, 10**3, 10**4, 10**5, 10**7, 10**10]
        gaps = {name: [gap(path, a) for a in strengths] for path, name in PATHS.items()}
        return pd.DataFrame(gaps, pd.Index(np.log10(strengths), name="Strength, as a power of 10"))

    def draw(v: Values, quick: bool) -> Frame:
        model = limit_model(v.target, v.path, v.strength)
        fit = fitting.patient_refit(data, model, quick)
        figures = {
            "network": pictures.matrix(fit.network, "Posterior ties", 320, nets[v.target]),
            "journey": charts.lines.figure(
                journey(v.target),
                mark_x=float(np.log10(v.strength)),
                colors=COLORS,
                y_title="Expected ties that differ",
                title=f"Distance to the {TARGETS[v.target].replace('Consensus', 'consensus')}",
                width=235,
                height=275,
            ),
        }
        facts = fitting.tie_count(fit, quick)
        for target, net in nets.items():
            digits = 2 if target == v.target else 1
            gap = fitting.number(fit.network.expected_distance(net), quick, digits)
            facts[f"From {TARGETS[target]}"] = f"{gap}\nties differ; it has {net.n_ties:,}"
        told = fitting.described(fit, quick)
        told["key"] = pictures.key("the target", None)
        if (v.target, v.path) == ("consensus", "paper"):
            told["status"] += " This is the paper's limit itself, so strength plays no part."
        return Frame(figures, facts, script(source, f"model = {model}", fitting.call(fit)), **told)

    return Panel(
        "Aggregates as limits",
        {
            "target": controls.Choice("Target", TARGETS, "union"),
            "path": controls.Choice("Path", PATHS, "paper"),
            "strength": controls.Ladder("Strength a", 1, RUNGS),
        },
        draw,
        hint="Towards a LAS, the paper gives one competence on own ties the prior Beta(a,\xa01). "
        "The path that arrives gives it Beta(a³,\xa01), and the other Beta(a,\xa01).",
        study=data.name,
        refine=True,
    )
