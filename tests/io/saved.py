"""Small fits of a simulated study. ``python -m tests.io.saved`` stores them in format1/.

Once a format is released, its stored files stay as they are: they stand for users' files.
"""

import json
from pathlib import Path

import numpy as np
import pandas as pd

import cssnb
from cssnb import Beta, CSSModel, LatentSpaceModel, PointMass, Population, Reports, partitions
from cssnb.lsm.priors import InverseGamma, Normal

FOLDER = Path(__file__).with_name("format1")
QUICK = {"seed": 1, "chains": 2, "draws": 8, "warmup": 20, "warn": False, "progress": False}
ACTORS = pd.DataFrame({"unit": list("abab"), "age": [30, 52, 41, 33]}, ["Di", "Al", "Cy", "Bo"])


def team():
    """The team under other labels, with a pair that nobody reported on."""
    cube = cssnb.datasets.team().to_numpy()
    cube[:, 1, 2] = np.nan
    return Reports(cube, actors=ACTORS)


def accuracy(reports, *partition, **priors):
    return cssnb.fit_css(reports, CSSModel(*partition, **priors), **QUICK)


def structure(net):
    return LatentSpaceModel(
        "inner",
        dim=1,
        covariates={"same unit": pd.DataFrame(net.same("unit"), net.labels, net.labels)},
        priors={"same unit": Normal(1, 2), "sender_var": InverseGamma(3, 2)},
    )


def latent():
    net = team().consensus()
    fit = cssnb.fit_lsm(net, structure(net), **QUICK)
    return fit.align_to(np.arange(4))


def joint():
    return accuracy(team(), tie_prior=structure(team().consensus())).align_to(np.arange(4))


def relations():
    networks = {"likes": team().slice("Di"), "avoids": team().slice("Al")}
    return cssnb.fit_states(networks, cssnb.StateModel.relations("likes", "avoids"), **QUICK)


FITS = {
    "default": lambda: accuracy(team()),
    "priors": lambda: accuracy(
        team(),
        lambda i, j, k: "own" if i in (j, k) else "other",
        sensitivity={"own": Beta(8, 2), "other": Beta(3, 2)},
        specificity=PointMass(0.9),
        tie_prior=np.linspace(0.1, 0.5, 16).reshape(4, 4),
    ),
    "partitions": lambda: accuracy(
        team(),
        partitions.where(
            "sender",
            partitions.by_attribute("unit", {"first": ["a"], "second": ["b"]}),
            (partitions.by_similarity("age", within=5), "own"),
        ),
        sensitivity={"sender": Population(Beta(8, 2), 0.3), "all": Population(Beta(4, 2))},
        tie_prior=0.3,
    ),
    "latent": latent,
    "joint": joint,
    "dyads": lambda: cssnb.fit_states(team(), cssnb.StateModel.dyads("own"), **QUICK),
    "relations": relations,
}


def results(fit):
    """Posterior means by label. They hold only if each part of a fit is put back in its place."""
    # The ties that nobody reported on are drawn afresh, and NumPy's streams may change.
    found = fit.summary()["mean"].drop(["arcs", "density"], errors="ignore").to_dict()
    if hasattr(fit, "positions"):
        for name, draws in (fit.effect_draws | {"position": fit.position_draws[..., 0]}).items():
            means = zip(fit.network.labels, draws.mean(axis=(0, 1)), strict=True)
            found |= {f"{name} of {actor}": mean for actor, mean in means}
    ties = fit.to_frame().set_index(["sender", "receiver"]).select_dtypes("number").stack()
    return found | {" ".join(labels): float(x) for labels, x in ties.dropna().items()}


if __name__ == "__main__":
    for old in FOLDER.glob("*.cssnb"):
        old.unlink()
    fits = {name: make() for name, make in FITS.items()}
    for name, fit in fits.items():
        fit.save(FOLDER / f"{name}.cssnb")
    lines = [f'"{name}": {json.dumps(results(fit))}' for name, fit in fits.items()]
    (FOLDER / "results.json").write_text("{\n" + ",\n".join(lines) + "\n}\n", "utf-8")
