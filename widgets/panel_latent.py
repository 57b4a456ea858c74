"""A latent space fit: switch its terms, play its draws, and hide a tie to predict it."""

from typing import Any

import numpy as np
import pandas as pd

from cssnb import LatentSpaceModel, LSMFit, Network, charts, datasets, fit_lsm

from . import controls, fitting, pictures
from .panel import Changes, Panel, Values
from .source import given, script
from .stage import Frame

QUICK: dict[str, Any] = {"chains": 1, "draws": 300, "warmup": 150, "threads": 1}
TERMS = {"distance": "distance", "inner": "inner product", None: "none"}
SHOWS = {"mean": "the posterior", "aligned": "draws, aligned", "raw": "draws, as sampled"}
FRAMES = 100
SIZE: dict[str, Any] = {"width": 365, "height": 345}


def latent_fit(net: Network | None = None) -> Panel:
    """Fit Hoff's model to a network of 0/1 ties, or of −1, 0 and 1, with the terms you choose."""
    data, source = given(net, "net", datasets.classroom)
    family = "multinomial" if (data.values < 0).any() else "bernoulli"
    labels, attributes = data.labels, data.actors.columns.tolist()
    groups = [name for name in attributes if 1 < data.actors[name].nunique() <= data.n // 2]
    frames: dict[tuple[str, int], tuple[np.ndarray, dict[str, float]]] = {}

    def fit_model(key: tuple[Any, ...], quick: bool) -> LSMFit:
        latent, dim, sender, receiver, same, hidden = key
        covariates = {} if same is None else {f"same_{same}": data.same(same)}
        model = LatentSpaceModel(latent, dim, sender, receiver, covariates, family)
        seen = data.to_numpy()
        for j, k in hidden:
            seen[j, k] = np.nan
        fit = fit_lsm(data.with_values(seen), model, **fitting.QUIET | (QUICK if quick else {}))
        if latent is None:
            return fit
        # Every later fit is turned to match the first of its kind, and drawn on the same axes.
        far = np.abs(fit.position_draws)
        whole = np.quantile(far.max(axis=(2, 3)), 0.75)  # holds every actor, in most draws
        bulk = max(np.quantile(far, 0.97), 1.15 * np.abs(fit.positions).max())
        reach = {"mean": bulk if dim == 2 else 1.2 * whole, "aligned": whole, "raw": whole}
        return fit.align_to(frames.setdefault((latent, dim), (fit.positions, reach))[0])

    fits = fitting.Remembered(fit_model)

    def draw(v: Values, quick: bool) -> Frame:
        j, k = labels.index(v.hide_from), labels.index(v.hide_to)
        if v.hide and j == k:
            raise ValueError("To hide a tie, choose two different actors.")
        hidden = ([(j, k)] + [(k, j)] * (not data.directed)) * v.hide
        receiver = v.receiver if data.directed else v.sender
        fit, quick = fits((v.latent, v.dim, v.sender, receiver, v.same, tuple(hidden)), quick)
        ends = [np.quantile(x, [0.5, 0.025, 0.975]) for x in fit.draws.values()]
        table = pd.DataFrame(ends, list(fit.draws), ["mean", "lower", "upper"])
        axis = [
            -pictures.ceiling(4, -table["lower"].min()),
            pictures.ceiling(4, table["upper"].max()),
        ]
        side = [
            pictures.small_matrix(
                data.with_values(fit.tie_probability.round(4)), "Tie probabilities", 215
            ),
            charts.intervals.figure(
                table.rename(_spelt),
                mark=0,
                domain=axis,
                x_title=None,
                title="Medians and 95% intervals",
                width=135,
                height=125,
            ),
        ]
        side[1].view["layer"][0]["encoding"]["y"]["axis"]["orient"] = "right"
        figures = {"space": space(fit, v), "side": charts.combine(side, columns=1)}
        facts = {
            name.replace("_", " ").capitalize(): f"{fitting.number(row['mean'], quick, 2)}\n"
            f"95%: {row['lower']:.1f} to {row['upper']:.1f}".replace("-", "−")
            for name, row in table.iterrows()
            if name in ("intercept", f"same_{v.same}", "latent_var")
        }
        chance = fitting.number(fit.tie_probability[j, k], quick, 2)
        facts[f"{'Predicted' if v.hide else 'Fitted'} {v.hide_from} → {v.hide_to}"] = (
            f"{chance}\n{'hidden' if v.hide else 'observed'} value: {data.values[j, k]:g}"
        )
        terms = f"{v.latent!r}, dim={v.dim}, sender={v.sender}, receiver={receiver}"
        if v.same is not None:
            terms += f", covariates={{{f'same_{v.same}'!r}: net.same({v.same!r})}}"
        code = script(
            source,
            f"model = LatentSpaceModel({terms}, family={family!r})",
            *["ties = net.to_numpy()"] * v.hide,
            *(f"ties[{a}, {b}] = np.nan" for a, b in hidden),
            f"fit = cssnb.fit_lsm({'net.with_values(ties)' if v.hide else 'net'}, model, "
            f"seed={fitting.SEED})",
        )
        return Frame(figures, facts, code, **fitting.described(fit, quick))

    def space(fit: LSMFit, v: Values) -> charts.Figure:
        look = {"color": v.color, "highlight": v.hide_from if v.hide else None, **SIZE}
        if v.latent is None:
            return charts.sociogram.figure(fit.network, title="No latent term: the ties", **look)
        reach = float(frames[v.latent, v.dim][1][v.show])
        while reach < 1.03 * np.abs(fit.positions).max():
            reach *= 1.25
        look["domain"] = (-reach, reach)
        if v.show == "mean":
            look["height"] /= 0.75 if v.dim == 1 else 1  # a line of intervals is drawn lower
            return charts.latent_positions.figure(fit, title="Latent positions", **look)
        draws = np.concatenate(fit.raw_position_draws if v.show == "raw" else fit.position_draws)
        xy = draws[v.draw * len(draws) // FRAMES]
        if v.dim == 1:
            xy = np.column_stack([xy, np.linspace(-0.9, 0.9, data.n) * reach])
        title = f"One of the {SHOWS[v.show]}"
        return charts.sociogram.figure(fit.network, positions=xy, title=title, **look)

    def pointer(v: Values, event: Values) -> Changes:
        if event.j is None or event.j == event.k:
            return {}
        return {"hide_from": labels[event.j], "hide_to": labels[event.k], "hide": True}

    def hide(v: Values) -> list[str]:
        unused = ["dim", "show", "draw"] if v.latent is None else ["draw"] * (v.show == "mean")
        return unused + ["receiver"] * (not data.directed)

    first = (np.argwhere(data.pairs & (data.values > 0)).tolist() or [[0, 1]])[0]
    effect = "Sender effects" if data.directed else "Sociality effects"
    return Panel(
        "Latent space fit",
        {
            "latent": controls.Choice(
                "Latent term", TERMS, "inner" if data.directed else "distance"
            ),
            "dim": controls.Choice("Dimensions", [1, 2], 2),
            "same": controls.Choice(
                "Covariate", {None: "none"} | {g: f"same {g}" for g in groups}, None
            ),
            "sender": controls.switch(effect, data.directed),
            "receiver": controls.switch("Receiver effects", data.directed),
            "picture": controls.text("The picture"),
            "color": controls.Choice(
                "Colour by", {None: "nothing"} | {a: a for a in attributes}, [*groups, None][0]
            ),
            "show": controls.Choice("Show", SHOWS, "mean"),
            "draw": controls.Player("Draw", 0, FRAMES - 1, interval=200),
            "predict": controls.text("Click a tie or a cell to hide it"),
            "hide_from": controls.Choice("From", labels, labels[first[0]]),
            "hide_to": controls.Choice("To", labels, labels[first[1]]),
            "hide": controls.switch("Hide this tie, and predict it"),
        },
        draw,
        study=data.name,
        refine=True,
        pointer=pointer,
        hide=hide,
    )


def _spelt(parameter: str) -> str:
    return parameter.replace("_", " ")
