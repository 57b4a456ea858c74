"""cssnb, through the public call with its default warm-up and its convergence check."""

import warnings
from collections.abc import Callable
from functools import partial

import numpy as np
from job import Job

import cssnb


def public_call(job: Job) -> Callable:
    y = job.matrix("y")
    if job.model == "reports":
        n = int(np.sqrt(y.shape[1])) + 1
        cube = np.zeros((len(y), n, n))
        cube[:, ~np.eye(n, dtype=bool)] = y
        prior = cssnb.Beta(6, 2)
        model = cssnb.CSSModel("perceiver", sensitivity=prior, specificity=prior, tie_prior=0.5)
        return partial(cssnb.fit_css, cssnb.Reports(cube), model)
    if job.model == "inner":
        same = {"same_sex": job.matrix("x")}
        inner = cssnb.LatentSpaceModel("inner", dim=1, sender=True, receiver=True, covariates=same)
        return partial(cssnb.fit_lsm, cssnb.Network(y), inner)
    return partial(cssnb.fit_lsm, cssnb.Network(y, False), cssnb.LatentSpaceModel("distance"))


def main() -> None:
    job = Job()
    fit = public_call(job)
    with warnings.catch_warnings(action="ignore"):
        fit(seed=0, draws=20)  # compiles, and imports the diagnostics
    job.run(lambda seed: fit(seed=seed, draws=job.draws).draws)


if __name__ == "__main__":
    main()
