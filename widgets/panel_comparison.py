"""Model comparison: prior weights, evidence, the averaged network, and the harmonic mean."""

from collections.abc import Mapping

import pandas as pd

from cssnb import CSSFit, CSSModel, Reports, average_network, charts, compare, datasets, teaching
from cssnb import koskinen_models as paper_models
from cssnb.charts import theme

from . import controls, fitting, pictures
from .panel import Panel, Values
from .source import given, script, variable
from .stage import Frame

WEIGHTS = [0, 1, 2, 5, 10, 100, 1e3, 1e4, 1e6, 1e9, 1e12, 1e20, 1e30, 1e50, 1e100, 1e200, 1e300]
TITLES = ("The evidence", "Before and after the reports")
KEY = {"■ prior": theme.PRIOR, "■ posterior": theme.POSTERIOR}


def model_comparison(
    reports: Reports | None = None, models: Mapping[str, CSSModel] | None = None
) -> Panel:
    """Weigh ``models``, by default Koskinen's, and take informants away to weaken the evidence."""
    data, source = given(reports, "reports", datasets.firm)
    chosen = dict(paper_models(data) if models is None else models)
    if not chosen or not all(isinstance(model, CSSModel) for model in chosen.values()):
        raise ValueError('`models` is a dict of models by name, such as {"pooled": CSSModel(...)}.')
    listed = "models = cssnb.koskinen_models(reports)" if models is None else None
    listed = listed or variable(models, "models")

    def fit_all(count: int, quick: bool) -> tuple[dict[str, CSSFit], pd.Series]:
        kept = data.select(data.perceiver < count)
        fits = {name: fitting.refit(kept, model, quick) for name, model in chosen.items()}
        excess = {name: teaching.harmonic_mean(f) - f.log_evidence for name, f in fits.items()}
        return fits, pd.Series(excess)

    remembered = fitting.Remembered(fit_all)

    def draw(v: Values, quick: bool) -> Frame:
        prior = {name: getattr(v, f"weight_{name}") for name in chosen}
        if not any(prior.values()):
            raise ValueError("Give at least one model a weight above 0.")
        (fits, excess), quick = remembered(v.informants, quick)
        table, average = compare(fits, prior), average_network(fits, prior)
        reach = pictures.ceiling(6, -1.15 * table["log_bayes_factor"].min())
        evidence = charts.evidence.figure(table, domain=(-reach, 0), width=540, height=160)
        for part, title in zip(evidence.view["concat"], TITLES, strict=True):
            pictures.without(charts.Figure(part, {}), "color").view["title"] = title
        figures = {
            "evidence": evidence,
            "network": pictures.small_matrix(average, "The averaged network", 200),
            "harmonic": charts.bars.figure(
                excess,
                horizontal=True,
                fmt=",.0f",
                domain=(
                    min(excess.min(), 0),
                    pictures.ceiling(data.pairs.sum() * 0.7, excess.max()),
                ),
                colors={"value": theme.VERMILION},
                y_title="Its log evidence − the right one, in nats",
                title="The harmonic mean's error",
                width=385,
                height=165,
            ),
        }
        best, logs = table["probability"].idxmax(), table["log_evidence"]
        facts = {
            "Likeliest model": f"{best}\nprobability "
            + fitting.number(table["probability"].max(), quick, 3),
            "Highest evidence": f"{logs.idxmax()}\nlog {fitting.number(logs.max(), quick)}",
            "The harmonic mean picks": f"{(logs + excess).idxmax()}\n"
            f"log {fitting.number((logs + excess).max(), True)}",
            **fitting.scored(average.values, data, quick),
        }
        code = script(
            source,
            listed,
            f"kept = reports.select(reports.perceiver < {v.informants})",
            f"fit = {{name: cssnb.fit_css(kept, m, seed={fitting.SEED}) "
            "for name, m in models.items()}",
            f"prior = {prior}",
            "table, average = cssnb.compare(fit, prior), cssnb.average_network(fit, prior)",
        )
        told = {name: fitting.described(fit, quick) for name, fit in fits.items()}
        notes = [f"{name}: {note}" for name, about in told.items() for note in about["notes"]]
        status = max(told.values(), key=lambda about: len(about["notes"]))["status"]
        return Frame(figures, facts, code, chosen, fits, f"Each model: {status}", notes, key=KEY)

    weights = {
        f"weight_{name}": controls.Ladder(f"{name}", 1, WEIGHTS, theme.PRIOR) for name in chosen
    }
    return Panel(
        "Model comparison",
        {
            "informants": controls.slider("Informants who answered", data.m, 1, data.m),
            "heading": controls.text("Prior weight of each model"),
            **weights,
        },
        draw,
        hint="How much prior weight does it take to overturn the evidence?",
        study=data.name,
        refine=True,
        rows=(1, 2),
    )
