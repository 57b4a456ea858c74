"""A belief about one competence, and how reports update it."""

import numpy as np
import pandas as pd

from cssnb import Beta, Reports, charts, datasets
from cssnb.charts import theme
from cssnb.css.model import COMPETENCES

from . import controls, pictures
from .panel import Changes, Panel, Values
from .source import given, script
from .stage import Frame

AHEAD = 20  # reports that the prior and the posterior predict
MOST = 200  # right answers, and wrong ones


def conjugate_prior(reports: Reports | None = None) -> Panel:
    """State a belief as shapes or as an interval, then score an informant's reports against it.

    Reports are scored against the truth, or the consensus where the truth is unknown.
    ``panel.model`` is the prior and ``panel.fit`` the posterior.
    """
    data, _ = given(reports, "reports", datasets.firm)
    standard = data.aligned(data.truth or data.consensus())[data.sender, data.receiver]
    against = "the truth" if data.truth else "the consensus"

    def answers(v: Values) -> np.ndarray:
        """Whether each of the informant's reports that bear on the competence is right."""
        mine = data.perceiver == data.informants.index.get_loc(v.informant)
        bearing = mine & (standard == (v.competence == "sensitivity"))
        return np.random.default_rng(0).permutation((data.tie == standard)[bearing])[:MOST]

    def add(v: Values, count: int) -> Changes:
        new = answers(v)[v.right + v.wrong :][:count]
        return {"right": v.right + int(new.sum()), "wrong": v.wrong + int((~new).sum())}

    def link(v: Values, name: str) -> Changes:
        if name == "interval":
            shapes = np.round(Beta.from_interval(*v.interval).shapes, 2).clip(controls.SHAPES[0])
            return dict(zip("ab", shapes.tolist(), strict=True))
        if name in ("a", "b"):
            return {"interval": _rounded(Beta(v.a, v.b))}
        return {"right": 0, "wrong": 0} if name in ("informant", "competence") else {}

    def draw(v: Values, quick: bool) -> Frame:
        prior = Beta(v.a, v.b)
        both = {"prior": prior, "posterior": prior.update(v.right, v.wrong)}
        seen, name = v.right + v.wrong, v.competence.capitalize()
        implied = pd.DataFrame({key: belief.predictive(AHEAD) for key, belief in both.items()})
        peak = max(float(belief.pdf(belief.mean)) for belief in both.values()) * 1.1
        figures = {
            "belief": charts.beta_densities.figure(
                both,
                interval=0.95,
                mark={"share right": v.right / seen} if seen else {"prior mean": prior.mean},
                y_domain=(0, pictures.ceiling(6, peak)),
                x_title=name,
                title="Belief, with its 95% interval shaded",
                width=590,
                height=185,
            ),
            "implied": charts.bars.figure(
                implied,
                horizontal=False,
                fmt=None,
                domain=(0, min(pictures.ceiling(0.25, implied.max(axis=None)), 1)),
                x_title=f"Right answers among the next {AHEAD} reports",
                y_title="Probability",
                title="The reports that each belief implies",
                width=590,
                height=100,
            ),
        }
        for figure in figures.values():
            pictures.aligned(pictures.without(figure, "color", "strokeDash"))
        facts = {key.capitalize(): _describe(belief) for key, belief in both.items()}
        facts["Reports"] = f"{v.right} right, {v.wrong} wrong\n"
        facts["Reports"] += f"they carry {seen / (seen + prior.strength):.0%} of the weight"
        left = max(len(answers(v)) - seen, 0)
        status = (
            f"Reports are scored against {against}. Informant {v.informant} has {left} more to add."
        )
        code = script(f"model = {prior}", f"fit = model.update({v.right}, {v.wrong})")
        legend = {"-- prior": theme.PRIOR, "— posterior": theme.POSTERIOR}
        return Frame(figures, facts, code, prior, both["posterior"], status, key=legend)

    start = Beta(6, 2)
    informants = data.informants.index.tolist()
    return Panel(
        "From a belief to a Beta",
        {
            "belief": controls.text("Your belief"),
            "a": controls.Ladder("Shape a", start.a, controls.SHAPES, theme.PRIOR),
            "b": controls.Ladder("Shape b", start.b, controls.SHAPES, theme.PRIOR),
            "interval": controls.span("95% between", _rounded(start), theme.PRIOR),
            "reports": controls.text("The reports"),
            "informant": controls.Choice("Informant", informants, informants[0]),
            "competence": controls.Choice("Competence", COMPETENCES, "sensitivity"),
            "one": controls.Button("Add one", lambda v: add(v, 1)),
            "ten": controls.Button("Add ten", lambda v: add(v, 10)),
            "clear": controls.Button("Clear", lambda v: {"right": 0, "wrong": 0}),
            "right": controls.slider("Right", 0, 0, MOST, 1, theme.POSTERIOR),
            "wrong": controls.slider("Wrong", 0, 0, MOST, 1, theme.POSTERIOR),
        },
        draw,
        study=data.name,
        link=link,
        rows=(1, 1),
    )


def _rounded(belief: Beta) -> tuple[float, float]:
    """The 95% interval, widened to the slider's steps."""
    low, high = np.multiply(belief.interval(0.95), 100)
    return min(np.floor(low), 99) / 100, max(np.ceil(high), 1) / 100


def _describe(belief: Beta) -> str:
    low, high = belief.interval(0.95)
    return f"Beta({belief.a:g}, {belief.b:g})\nmean {belief.mean:.2f}; 95%: {low:.2f} to {high:.2f}"
