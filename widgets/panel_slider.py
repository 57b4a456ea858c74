"""The smallest panel: one slider on a prior, and the posterior network."""

from typing import Any

from cssnb import Beta, CSSModel, Reports, charts, datasets
from cssnb.charts import theme

from . import controls, fitting, pictures
from .panel import Panel, Values
from .source import given, script
from .stage import Frame

TRUST = [1, 2, 3, 5, 7, 10, 15, 20, 30, 40, 50, 60, 70, 85, 100, 120, 150, 200, 300, 500, 1000]
SIDE: dict[str, Any] = {"width": 180, "height": 130}


def prior_slider(reports: Reports | None = None) -> Panel:
    """Trust people more and more when they claim a tie of their own, and watch the network."""
    data, source = given(reports, "reports", datasets.firm)
    positions = pictures.places(data.truth or data.consensus())

    def draw(v: Values, quick: bool) -> Frame:
        prior = Beta(v.trust, 1)
        specificity = {"own": prior, "other": Beta(3, 2)}
        model = CSSModel(("perceiver", "own"), Beta(3, 2), specificity, Beta(1, 2))
        fit = fitting.patient_refit(data, model, quick)
        belief = pictures.belief(
            {"specificity": prior}, x_title="Specificity on own ties", title="Your prior", **SIDE
        )
        side = [belief, pictures.tie_counts(fit, **SIDE)]
        figures = {
            "network": pictures.network(
                fit.network, positions, "The posterior network", 450, 380, reference=data.truth
            ),
            "side": charts.combine(side, columns=1),
        }
        facts = {"Your prior": f"{prior}\nmean {prior.mean:.3f}", **fitting.tie_count(fit, quick)}
        facts |= fitting.scored(fit.tie_probability, data, quick)
        code = script(source, f"model = {model}", fitting.call(fit))
        key = pictures.key("the truth", positions) if data.truth else {}
        return Frame(figures, facts, code, key=key, **fitting.described(fit, quick))

    trust = controls.Ladder("Trust in own claims", 1, TRUST, theme.SPECIFICITY)
    hint = "How sure are you that people never invent a tie of their own? Darker ties are likelier."
    return Panel("Move a prior", {"trust": trust}, draw, hint=hint, study=data.name, refine=True)
