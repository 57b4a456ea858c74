"""Who says what: one informant's slice beside the classical aggregates."""

from typing import Any

import numpy as np
import pandas as pd

from cssnb import Network, Reports, charts, datasets
from cssnb.charts import theme

from . import controls
from .panel import Panel, Values
from .pictures import errors, key, small_matrix
from .source import given, script
from .stage import Frame


def reports(reports: Reports | None = None) -> Panel:
    """Flip through the informants, and compare both LAS with the consensus at any threshold.

    Where the truth is known, each is scored against it. ``panel.fit`` is a dict of the networks.
    """
    data, source = given(reports, "reports", datasets.firm)
    truth, share = data.truth, data.share()
    las = {f"{rule.capitalize()} LAS": data.las(rule) for rule in ("union", "intersection")}
    grid = pd.Index(np.linspace(0, 1, 51), name="Threshold")
    if truth is None:
        curve = pd.DataFrame({"ties": [data.consensus(t).n_ties for t in grid]}, grid)
    else:
        counts = [errors(data.consensus(t), truth) for t in grid]
        curve = pd.DataFrame(counts, grid, ["added", "missed"])

    def score(net: Network) -> str:
        if truth is None:
            return f"{net.n_ties:,} ties\ndensity {net.density:.2f}"
        added, missed = errors(net, truth)
        return f"{added + missed:,} errors\n{added:,} added, {missed:,} missed"

    def draw(v: Values, quick: bool) -> Frame:
        nets = {"Slice": data.slice(v.informant), **las, "Consensus": data.consensus(v.threshold)}
        marks: dict[str, Any] = {"reference": truth if v.errors else None}
        figures = {
            "slice": small_matrix(
                nets["Slice"], "The informant's slice", highlight=v.informant, **marks
            ),
            **{name: small_matrix(net, name, **marks) for name, net in las.items()},
            "truth": small_matrix(truth or share, "The truth" if truth else "Share who say yes"),
            "consensus": small_matrix(nets["Consensus"], "Consensus", **marks),
            "curve": charts.lines.figure(
                curve,
                mark_x=v.threshold,
                colors={"added": theme.ADDED, "missed": theme.MISSING},
                y_title="Ties",
                title="Consensus errors" if truth else "Consensus ties",
                width=160,
                height=135,
            ),
        }
        code = script(
            source,
            "fit = {",
            f'    "Slice": reports.slice({v.informant!r}),',
            '    "Union LAS": reports.las("union"),',
            '    "Intersection LAS": reports.las("intersection"),',
            f'    "Consensus": reports.consensus({v.threshold!r}),',
            "}",
        )
        status = "Senders are in rows, and receivers in columns." * data.directed
        legend = {"■ a tie": theme.NAVY} | (key("the truth", None) if marks["reference"] else {})
        facts = {name: score(net) for name, net in nets.items()}
        return Frame(
            figures, facts, code, fit=nets, status=status or "Ties are undirected.", key=legend
        )

    return Panel(
        "Who says what",
        {
            "informant": controls.stepper("Informant", data.informants.index.tolist(), theme.NAVY),
            "threshold": controls.slider("Threshold", 0.5, 0, 1, 0.01),
            "errors": controls.switch("Mark the errors", truth is not None),
        },
        draw,
        hint="A consensus tie is one that more than the threshold's share of the reports affirm.",
        study=data.name,
        hide=lambda v: ["errors"] * (truth is None),
        rows=(3, 3),
    )
