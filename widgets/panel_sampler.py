"""Two samplers side by side, step by step, against the right answer."""

from functools import lru_cache
from typing import Any

import numpy as np
import pandas as pd

from cssnb import Beta, CSSModel, Reports, charts, datasets, teaching
from cssnb.charts import theme

from . import controls, fitting, pictures
from .panel import Panel, Values
from .source import given, script
from .stage import Frame

STEPS = 200
ENUMERATED = 15  # with more possible ties than this, a full fit stands in for the exact answer
COLORS = {"Metropolis": theme.VERMILION, "Blocked": theme.BLUE}
STARTS = {"consensus": "the consensus", "mirror": "its mirror image", "empty": "no ties"}


def sampler(reports: Reports | None = None) -> Panel:
    """Step or play single-flip Metropolis beside the blocked sampler, from a start you choose.

    Neither has a move that jumps between modes. ``panel.fit`` is a dict of the two whole walks.
    """
    data, source = given(reports, "reports", datasets.team)
    size = int(data.pairs.sum())
    right = "Exact" if size <= ENUMERATED else "Full fit"

    @lru_cache(4)
    def answer(model: CSSModel) -> np.ndarray:
        if size <= ENUMERATED:
            return teaching.enumerate_posterior(data, model).tie_probability
        return fitting.refit(data, model, False).tie_probability

    @lru_cache(2)
    def walk(model: CSSModel, flips: int, **start: Any) -> tuple[dict[str, Any], pd.DataFrame]:
        """Both walks, and how far the running average of each is from the answer."""
        walks = {
            "Metropolis": teaching.metropolis(data, model, STEPS * flips, thin=flips, **start),
            "Blocked": teaching.gibbs(data, model, STEPS, **start),
        }
        gaps, steps = {}, np.arange(1, STEPS + 2)[:, None]
        for name, one in walks.items():
            running = one.networks[:, data.pairs].cumsum(axis=0, dtype=np.float32) / steps
            gaps[name] = np.abs(running - answer(model)[data.pairs]).mean(axis=1)
        return walks, pd.DataFrame(gaps)

    def draw(v: Values, quick: bool) -> Frame:
        model = CSSModel("pooled", Beta(v.trust, 2), Beta(v.trust, 2), 0.5)
        flips, seen = int(v.flips), v.step + 1
        walks, gaps = walk(model, flips, start=v.start, seed=v.seed)
        figures = {}
        for name, one in walks.items():
            now, average = one.networks[v.step], one.networks[:seen].mean(axis=0)
            figures[f"{name} now"] = _matrix(data, now, f"{name}: now")
            figures[f"{name} average"] = _matrix(data, average, "Its average")
            for part in (figures[f"{name} now"].view, figures[f"{name} average"].view):
                part["title"] = {"text": part["title"], "color": COLORS[name]}
        figures["answer"] = _matrix(data, answer(model), right)
        shared: dict[str, Any] = {"colors": COLORS, "x_domain": (0, STEPS), "points": False}
        expected = answer(model)[data.pairs].sum()
        scores = pd.DataFrame({name: one.log_posterior for name, one in walks.items()})
        low, high = scores.min(axis=None), scores.max(axis=None)
        figures["trace"] = charts.lines.figure(
            scores[:seen],
            y_domain=(5 * (low // 5), 5 * (high // 5 + 1)),
            y_title="log p(x, z)",
            title="How probable each chain's network is",
            width=585,
            height=105,
            **shared,
        )
        figures["error"] = charts.lines.figure(
            gaps[:seen],
            y_domain=(0, min(pictures.ceiling(0.125, gaps.max(axis=None)), 1)),
            x_title="Step",
            y_title="Error per tie",
            title="How far its average is from the answer",
            width=585,
            height=95,
            **shared,
        )
        for name in ("trace", "error"):
            pictures.aligned(pictures.without(figures[name], "color", "strokeDash"), 44)
        facts = {"Step": f"{v.step}\n{v.step * flips:,} flips offered"}
        for name, one in walks.items():
            facts[f"{name}: error per tie"] = (
                f"{gaps[name][v.step]:.3f}\nnow {one.arcs[v.step]:,} ties"
            )
        facts[f"{right}: expected ties"] = f"{expected:,.1f}\nof {size:,} possible"
        start = f'start="{v.start}", seed={v.seed}'
        code = script(
            source,
            f"model = {model}",
            "fit = {",
            f'    "Metropolis": cssnb.teaching.metropolis(reports, model, {STEPS * flips}, '
            f"thin={flips}, {start}),",
            f'    "Blocked": cssnb.teaching.gibbs(reports, model, {STEPS}, {start}),',
            "}",
        )
        status = (
            "In a step, Metropolis is offered single flips; the blocked sampler redraws every tie."
        )
        key = {f"— {name}": color for name, color in COLORS.items()}
        return Frame(figures, facts, code, model, walks, status, key=key)

    usual = 1 if size <= ENUMERATED else 10
    return Panel(
        "Two samplers",
        {
            "step": controls.Player("Step", 40, STEPS),
            "forward": controls.Button("One step", lambda v: {"step": min(v.step + 1, STEPS)}),
            "again": controls.Button("Other chains", lambda v: {"seed": v.seed + 1}),
            "start": controls.Choice("Start from", STARTS, "consensus"),
            "trust": controls.Ladder("Trust: a in Beta(a, 2)", 4, [2, 2.2, 2.5, 3, 4, 6, 10, 20]),
            "flips": controls.Ladder(
                "Flips in a step",
                usual,
                [1, 2, 5, 10, 20, 50, 100, 200, 500, 1000],
                theme.VERMILION,
            ),
            "seed": controls.State(1),
        },
        draw,
        hint="Start from the mirror image, and see whether either chain finds its way out.",
        study=data.name,
        rows=(5, 1, 1),
    )


def _matrix(data: Reports, values: np.ndarray, title: str) -> charts.Figure:
    return pictures.small_matrix(data.network(values), title, 116)
