"""The likelihood: guess a network, and see how well it explains the reports."""

import numpy as np
import pandas as pd

from cssnb import CSSModel, Network, PointMass, Reports, charts, datasets, teaching
from cssnb.charts import theme

from . import controls, fitting, pictures
from .panel import Changes, Panel, Values
from .source import given, script
from .stage import Frame

MAX_BARS = 12  # reports on one tie that are drawn one by one


def likelihood(reports: Reports | None = None) -> Panel:
    """Click ties on and off and move the competences; the counts and the likelihood follow.

    ``panel.fit`` is the table of hits, misses, false alarms and correct rejections.
    """
    data, source = given(reports, "reports", datasets.team)
    labels, size = data.labels, int(data.pairs.sum())

    slices = _slices(data)

    def ties_of(mask: np.ndarray) -> frozenset[tuple[object, object]]:
        return frozenset((labels[j], labels[k]) for j, k in np.argwhere(mask & data.pairs))

    def guess(v: Values) -> Network:
        row, z = {label: j for j, label in enumerate(labels)}, np.zeros(data.pairs.shape)
        for sender, receiver in v.ties:
            z[row[sender], row[receiver]] = 1
        return data.network(z if data.directed else np.maximum(z, z.T))

    def pair(v: Values) -> tuple[int, int]:
        j, k = labels.index(v.sender), labels.index(v.receiver)
        return (j, k) if data.directed or j < k else (k, j)

    def toggle(v: Values) -> Changes:
        z = guess(v).values == 1
        z[pair(v)] ^= True
        return {"ties": ties_of(z)}

    def pointer(v: Values, event: Values) -> Changes:
        if event.j is None:
            return {}
        ends = {"sender": labels[event.j], "receiver": labels[event.k]}
        return {**ends, **toggle(Values(**vars(v) | ends))}

    def mirror(v: Values) -> Changes:
        swapped = {"sensitivity": 1 - v.specificity, "specificity": 1 - v.sensitivity}
        return {"ties": ties_of(guess(v).values == 0), **_on_sliders(swapped)}

    def best(v: Values) -> Changes:
        return _on_sliders(_shares(teaching.counts(data, guess(v))).dropna().to_dict())

    def draw(v: Values, quick: bool) -> Frame:
        z, (j, k) = guess(v), pair(v)
        model = CSSModel("pooled", PointMass(v.sensitivity), PointMass(v.specificity), 0.5)
        counts, (yes, no) = teaching.counts(data, z), _weights(v)
        on_pair = (data.sender == j) & (data.receiver == k)
        said, who = data.tie[on_pair], data.informants.index[data.perceiver[on_pair]]
        bars = {
            f"{name} says {['no', 'yes'][x]}": [no, yes][x]
            for name, x in zip(who, said, strict=True)
        }
        if len(said) > MAX_BARS:
            bars = {f"{said.sum()} say yes": said.sum() * yes}
            bars[f"{(1 - said).sum()} say no"] = (1 - said).sum() * no
        bars["in all"] = sum(bars.values())
        affirmed, asked = data.tally()
        total = data.network(affirmed * yes + (asked - affirmed) * no)
        reach, small = float(3 * max(asked.max(), 1) ** 0.8), data.n <= 8
        hits, misses, alarms, rejections = counts.iloc[0]
        figures = {
            "guess": pictures.matrix(z, "Your network: click a cell", 185),
            "evidence": pictures.matrix(
                total.with_values(total.values.round(1)),
                "Weight of evidence for each tie",
                185,
                numbers=small,
                domain=(-reach, reach),
                label="log odds",
            ),
            "slices": slices,
            "counts": _counts(counts),
            "weights": _bars(bars, reach, f"Each report on {labels[j]} → {labels[k]}"),
        }
        log = teaching.log_posterior(data, model, z) + size * np.log(2)
        shares = " and ".join(f"{share:.2f}" for share in _shares(counts)).replace("nan", "0/0")
        facts = {
            "Log likelihood": f"{fitting.number(log, False, 2)}\nof {len(data):,} reports",
            "A yes weighs": f"{fitting.number(yes, False, 2)}\nlog(hit / false alarm)",
            "A no weighs": f"{fitting.number(no, False, 2)}\nlog(miss / rejection)",
            "Likeliest competences": f"{shares}\nfor your network",
        }
        code = script(
            source,
            f"model = {model}",
            "z = np.zeros((reports.n, reports.n))",
            f"z[{', '.join(str(at.tolist()) for at in np.nonzero(z.values))}] = 1",
            "fit = cssnb.teaching.counts(reports, z)",
        )
        status = f"{hits:,} hits, {misses:,} misses, {alarms:,} false alarms and "
        return Frame(
            figures, facts, code, model, counts, f"{status}{rejections:,} correct rejections."
        )

    agreed = ties_of(data.consensus().values == 1)
    return Panel(
        "The likelihood",
        {
            "sensitivity": controls.slider("Sensitivity", 0.8, 0.01, 0.99, 0.01, theme.SENSITIVITY),
            "specificity": controls.slider("Specificity", 0.8, 0.01, 0.99, 0.01, theme.SPECIFICITY),
            "best": controls.Button("Use the likeliest competences", best),
            "heading": controls.text("Your network"),
            "sender": controls.Choice("Sender", labels, labels[0]),
            "receiver": controls.Choice("Receiver", labels, labels[-1]),
            "toggle": controls.Button("Switch this tie on or off", toggle),
            "empty": controls.Button("Empty", lambda v: {"ties": frozenset()}),
            "consensus": controls.Button("Consensus", lambda v: {"ties": agreed}),
            "mirror": controls.Button("Mirror", mirror),
            "ties": controls.State(agreed),
        },
        draw,
        hint="Which network, and which competences, make the reports likeliest?",
        study=data.name,
        pointer=pointer,
        rows=(3, 2),
    )


def _slices(data: Reports) -> charts.Figure:
    """What the first four informants say."""
    figures = []
    for name in data.informants.index[:4]:
        figure = pictures.small_matrix(data.slice(name), "", 76)
        words = {"text": f"{name} says", "fontSize": 12, "fontWeight": "normal", "limit": 76}
        figure.view["title"] = words | {"offset": 2}
        figures.append(figure)
    grid = charts.combine(figures, title="The reports" if data.m <= 4 else "Four informants")
    grid.view["spacing"] = 8
    return grid


def _counts(counts: pd.DataFrame) -> charts.Figure:
    """The two-by-two table, with each count's name under it."""
    figure = charts.heat_table.figure(
        pd.DataFrame(counts.to_numpy().reshape(2, 2), ["your ties", "other pairs"], ["yes", "no"]),
        fmt=",d",
        domain=(0, 1.6 * counts.to_numpy().sum()),
        label="reports",
        title="Reports that say",
        width=220,
        height=130,
    )
    for cell, name in zip(figure.datasets["cells"], counts.columns, strict=True):
        cell["name"] = name.replace("_", " ")
    number = figure.view["layer"][-1]
    number["mark"] |= {"dy": -8, "fontSize": 18, "fontWeight": "bold"}
    named = number["encoding"] | {"text": {"field": "name"}}
    mark = {"type": "text", "dy": 11, "fontSize": 12}
    figure.view["layer"].append({**number, "mark": mark, "encoding": named})
    return figure


def _bars(weights: dict[str, float], reach: float, title: str) -> charts.Figure:
    """Weights for a tie in blue and against it in orange, as in the matrix of their sums."""
    reach = pictures.ceiling(reach, 1.2 * max(map(abs, weights.values())))
    figure = charts.bars.figure(
        weights,
        horizontal=True,
        fmt="+.2f",
        domain=(-reach, reach),
        y_title="Added to the log odds of a tie",
        title=title,
        width=270,
        height=130,
    )
    figure.view["title"] = {"text": figure.view["title"], "limit": 300}
    figure.view["layer"][0]["encoding"]["y"]["axis"]["labelLimit"] = 66
    against = {"test": "datum.value < 0", "value": theme.VERMILION}
    figure.view["layer"][0]["encoding"]["color"] = {"condition": against, "value": theme.BLUE}
    return figure


def _weights(v: Values) -> tuple[float, float]:
    yes, no = teaching.weight_of_evidence(v.sensitivity, v.specificity)
    return float(yes), float(no)


def _shares(counts: pd.DataFrame) -> pd.Series:
    """The shares of right reports on ties and on other pairs; NaN where there is no report."""
    right, wrong = counts[["hits", "correct_rejections"]], counts[["misses", "false_alarms"]]
    return (right / (right + wrong.to_numpy())).iloc[0].set_axis(["sensitivity", "specificity"])


def _on_sliders(values: Changes) -> Changes:
    return {name: float(np.clip(round(value, 2), 0.01, 0.99)) for name, value in values.items()}
