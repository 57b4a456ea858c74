"""The placebo panel: dependent ties make plain regression find effects in tossed coins."""

from statistics import NormalDist

import numpy as np

from cssnb import LatentSpaceModel, Network, charts, simulate_network
from cssnb.charts import theme
from cssnb.placebo import COINS, coins_for, placebo_test

from . import controls, pictures
from .panel import Panel, Values
from .source import given, script
from .stage import Frame

TOSSES, SHOWN = 2000, 40
INTERCEPT = -1.4
PROMISED = np.array([NormalDist().inv_cdf(p) for p in (np.arange(TOSSES) + 0.5) / TOSSES])
MENU = {
    "sender": "sender's coin",
    "receiver": "receiver's coin",
    "both": "both heads",
    "same": "coins match",
    "pair": "pair's own coin",
}
VARIANCES = {
    "sender_var": "Sender variance",
    "receiver_var": "Receiver variance",
    "latent_var": "Hidden cliques",
}


def placebo(net: Network | None = None) -> Panel:
    """Regress ties on tossed coins, and count the effects that plain regression finds.

    Without ``net``, the network is simulated with as much dependence as you choose.
    ``panel.fit`` is the table of :func:`cssnb.placebo_test`.
    """
    source = "" if net is None else given(net, "net")[1]

    def draw(v: Values, quick: bool) -> Frame:
        data, lines = net, [source]
        if data is None:
            known = {name: getattr(v, name) for name in VARIANCES}
            known["intercept"] = INTERCEPT
            data = simulate_network(LatentSpaceModel("inner", 1), v.actors, seed=v.seed, **known)
            arguments = "".join(f", {name}={value}" for name, value in known.items())
            call = f'LatentSpaceModel("inner", 1), {v.actors}, seed={v.seed}{arguments}'
            lines = [f"net = cssnb.simulate_network({call})"]
        # The coins get a seed of their own, so that they owe nothing to the ties.
        table = placebo_test(data, v.coin, TOSSES, seed=v.seed + 1000)
        if table.empty:
            raise ValueError("The regression needs several tied pairs, and several untied ones.")
        lines += [f"fit = cssnb.placebo_test(net, {v.coin!r}, {TOSSES}, seed={v.seed + 1000})"]
        first = table.head(SHOWN)
        studies = charts.intervals.figure(
            {"holds 0": first[~first.significant], "misses 0": first[first.significant]},
            columns=("estimate", "lower", "upper"),
            colors={"holds 0": theme.GREY, "misses 0": theme.VERMILION},
            mark=0,
            domain=(-2, 2),
            title=f"The first {SHOWN} tosses",
            x_title="Effect of the coin, with its 95% interval",
            width=290,
            height=350,
        )
        for layer in studies.view["layer"]:  # one row for each toss, in the order of tossing
            layer["encoding"].pop("yOffset", None)
            if "y" in layer["encoding"]:
                layer["encoding"]["y"]["scale"]["domain"] = [str(toss) for toss in first.index]
        scores = charts.histogram.figure(
            {"promised": PROMISED, "found": table.estimate / table.se},
            colors={"promised": theme.GREY, "found": theme.VERMILION},
            bins=48,
            x_domain=(-9, 9),
            y_domain=(0, 0.5),
            x_title="Estimate ÷ standard error",
            width=260,
            height=110,
        )
        side = [pictures.small_matrix(data, "The ties", 180), pictures.without(scores, "y")]
        figures = {"studies": pictures.without(studies, "y"), "side": charts.combine(side, 1)}
        facts = {
            "False discoveries": f"{table.significant.mean():.0%}\npromised: 5%",
            "Standard error claimed": f"{table.se.mean():.2f}",
            "Real spread of estimates": f"{table.estimate.std(ddof=0):.2f}",
        }
        kind = "a simulated network" if net is None else "the network"
        status = f"{len(table):,} tosses, on {kind}. The covariate is 1 if {COINS[v.coin]}."
        return Frame(figures, facts, script(*lines), None, table, status)

    coins = list(COINS) if net is None else coins_for(net)
    knobs = {
        "heading": controls.text("The simulated network"),
        "actors": controls.slider("Actors", 28, 12, 100, 4),
        **{name: controls.slider(label, 0, 0, 4, 0.1) for name, label in VARIANCES.items()},
    }
    again = "Simulate again" if net is None else "Toss again"
    return Panel(
        "Placebo test",
        {
            "coin": controls.Choice("Covariate", {coin: MENU[coin] for coin in coins}, coins[0]),
            **(knobs if net is None else {}),
            "again": controls.Button(again, lambda v: {"seed": v.seed + 1}),
            "seed": controls.State(2),
        },
        draw,
        hint="Ties are regressed on tossed coins, so every discovery is false.",
        study="" if net is None else net.name,
    )
