"""The latent space playground: place actors, and see the networks that the model makes."""

import numpy as np

from cssnb import LatentSpaceModel, Network, charts, graphstats, simulate_network
from cssnb.charts import theme

from . import controls, pictures
from .panel import Changes, Panel, Values
from .source import given, script
from .stage import Frame

EDGE = 3.0  # actors stay within this distance of the centre, along each axis
MAX_CELLS = 300_000  # of all the replicate networks together
LATENT = {"distance": "distance", "inner": "inner product"}
STATISTICS = {"reciprocity": graphstats.reciprocity, "transitivity": graphstats.transitivity}


def latent_playground(net: Network | None = None) -> Panel:
    """Drag actors and move the intercept and the variances; a simulated network follows.

    With ``net``, the actors are that network's, and its own statistics are marked.
    ``panel.fit`` is the simulated network.
    """
    if net is None:
        turn = np.exp(2j * np.pi * np.arange(12) / 6 + 0.3j) + np.repeat([-1.5 - 1j, 1.5 + 1j], 6)
        like = Network(np.zeros((12, 12)), actors=range(1, 13))
        source = "net = cssnb.Network(np.zeros((12, 12)), actors=range(1, 13))"
        start = np.column_stack([turn.real, turn.imag])
    else:
        like, source = given(net, "net")
        start = charts.layout(like)
        start = (start - start.mean(0)) / np.ptp(start, axis=0).max() * 1.6 * EDGE
    labels = like.labels
    names = [name for name in STATISTICS if like.directed or name != "reciprocity"]
    ties = np.where(np.isnan(like.values), np.nan, like.values > 0)
    marks = {name: {"observed": float(STATISTICS[name](ties))} if net else {} for name in names}
    size = int(np.clip(MAX_CELLS // like.n**2, 20, 1000))

    def draw(v: Values, quick: bool) -> Frame:
        model = LatentSpaceModel(v.latent, sender=True, receiver=True)
        effects = {"sender_var": v.sender_var, "receiver_var": v.receiver_var}
        effects = effects if like.directed else {"sociality_var": v.sender_var}
        settings, xy = {"intercept": v.intercept, **effects, "seed": v.seed}, np.array(v.positions)
        simulated = simulate_network(model, like, positions=v.spread * xy, **settings)
        chance = simulated.known["tie_probability"]
        many = np.random.default_rng(0).random((size, like.n, like.n)) < chance
        many = many if like.directed else np.triu(many) | np.triu(many).transpose(0, 2, 1)
        figures = {
            "network": charts.sociogram.figure(
                simulated,
                positions=xy,
                domain=(-EDGE - 0.3, EDGE + 0.3),
                mutual=True,
                highlight=v.actor,
                legend=False,
                title="One simulated network",
                width=380,
                height=380,
            )
        }
        side = [pictures.small_matrix(like.with_values(chance.round(4)), "Tie probabilities", 140)]
        facts = {"Ties": f"{simulated.n_ties:,}\nexpected {chance[like.pairs].sum():,.1f}"}
        for name in names:
            values = STATISTICS[name](many)
            found = values[np.isfinite(values)]
            mean = f"{found.mean():.2f}" if len(found) else "undefined"
            one = f"{STATISTICS[name](simulated.values):.2f}".replace("nan", "undefined")
            facts[name.capitalize()] = f"{one}\nin {size:,} such networks: {mean}"
            spread = charts.histogram.figure(
                found.round(6) * 0.999 + 0.0005,  # no bin is ever treated as a whole number
                bins=20,
                mark={"chance": chance[like.pairs].mean(), **marks[name]},
                x_domain=(0, 1),
                y_domain=(0, 10),
                title=name.capitalize(),
                width=205,
                height=45 if net else 55,
            )
            side.append(pictures.without(spread, "y"))
        figures["side"] = charts.combine(side, columns=1)
        arguments = ", ".join(f"{name}={value}" for name, value in settings.items())
        code = script(
            source,
            f'model = LatentSpaceModel("{v.latent}", sender=True, receiver=True)',
            f"z = {v.spread} * np.array({xy.tolist()})",
            f"fit = cssnb.simulate_network(model, net, positions=z, {arguments})",
        )
        status = "Every setting uses the same random numbers. “Chance” is the expected density."
        key = {"— one-way": theme.GREY, "— mutual": theme.NAVY} if like.directed else {}
        return Frame(figures, facts, code, model, simulated, status, key=key)

    def link(v: Values, name: str) -> Changes:
        i = labels.index(v.actor)
        if name in ("x", "y"):
            return {"positions": (*v.positions[:i], (v.x, v.y), *v.positions[i + 1 :])}
        return (
            dict(zip("xy", v.positions[i], strict=True)) if name in ("actor", "positions") else {}
        )

    def pointer(v: Values, event: Values) -> Changes:
        if event.i is None:
            return {}
        place = _on_grid([event.x, event.y]) if event.action == "drag" else []
        return {"actor": labels[event.i], **dict(zip("xy", place, strict=False))}

    positions = tuple(tuple(_on_grid(point)) for point in start)
    return Panel(
        "Latent space playground",
        {
            "latent": controls.Choice("Ties follow", LATENT, "distance"),
            "intercept": controls.slider("Intercept", 1.5, -6, 8, 0.1),
            "spread": controls.slider("Scale of the positions", 1, 0, 4, 0.05),
            "sender_var": controls.slider(
                "Sender variance" if like.directed else "Sociality variance", 0, 0, 9, 0.1
            ),
            "receiver_var": controls.slider("Receiver variance", 0, 0, 9, 0.1),
            "again": controls.Button("Simulate again", lambda v: {"seed": v.seed + 1}),
            "heading": controls.text("Drag an actor, or move one here"),
            "actor": controls.Choice("Actor", labels, labels[0]),
            "x": controls.slider("Dimension 1", positions[0][0], -EDGE, EDGE, 0.05, theme.YELLOW),
            "y": controls.slider("Dimension 2", positions[0][1], -EDGE, EDGE, 0.05, theme.YELLOW),
            "positions": controls.State(positions),
            "seed": controls.State(1),
        },
        draw,
        study=like.name,
        hint="The scale stretches the whole map, without redrawing it.",
        link=link,
        pointer=pointer,
        hide=lambda v: ["receiver_var"] * (not like.directed),
    )


def _on_grid(point: object) -> list[float]:
    """A point at the sliders' steps, and within their range."""
    return ((np.clip(np.array(point, float), -EDGE, EDGE) * 20).round() / 20).tolist()
