"""Small fits of the simulated studies. ``python -m tests.io.saved`` stores them in format1/.

Once a version is released, its stored files stay as they are: they stand for users' files.
"""

import json
from pathlib import Path

import numpy as np

import cssnb
from cssnb import Beta, CSSModel, LatentSpaceModel, datasets

FOLDER = Path(__file__).with_name("format1")
QUICK = {"seed": 1, "chains": 2, "draws": 20, "warmup": 20, "warn": False, "progress": False}


def latent():
    net = datasets.classroom()
    model = LatentSpaceModel("inner", dim=1, sender=True, covariates={"same sex": net.same("sex")})
    return cssnb.fit_lsm(net, model, **QUICK)


def accuracy(reports, *partition, **priors):
    return cssnb.fit_css(reports, CSSModel(*partition, **priors), **QUICK)


FITS = {
    "default": lambda: accuracy(datasets.firm()),
    "priors": lambda: accuracy(
        datasets.team(),
        lambda i, j, k: "own" if i in (j, k) else "other",
        sensitivity={"own": Beta(8, 2), "other": Beta(3, 2)},
        specificity=cssnb.PointMass(0.9),
        tie_prior=np.full((4, 4), 0.3),
    ),
    # "joint": lambda: accuracy(datasets.team(), tie_prior=LatentSpaceModel("distance", dim=1)),
    "latent": latent,
    "states": lambda: cssnb.fit_states(datasets.team(), **QUICK),
}


def means(fit):
    """A few numbers that depend on every part of a fit being put back in its place."""
    found = {name: np.mean(draws, axis=(0, 1)).flat[0] for name, draws in fit.draws.items()}
    if hasattr(fit, "tie_probability"):
        found["tie"] = np.asarray(fit.tie_probability)[0, 1]
    return found


if __name__ == "__main__":
    FOLDER.mkdir(exist_ok=True)
    fits = {name: make() for name, make in FITS.items()}
    for name, fit in fits.items():
        fit.save(FOLDER / f"{name}.fit")
    expected = {name: means(fit) for name, fit in fits.items()}
    (FOLDER / "means.json").write_text(json.dumps(expected, indent=1) + "\n", "utf-8")
