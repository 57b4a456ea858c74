"""PyMC models, sampled by nutpie.

Options: ``noncentred`` effects, a ``low_rank`` mass matrix, and ``jax`` to compile the distance
model with JAX, on whole matrices in single precision, in place of numba on a list of pairs.
"""

from typing import Any

import numpy as np
import nutpie
import pymc as pm
import pytensor.tensor as pt
from job import CHAINS, Job, scaled_positions


def reports(job: Job) -> None:
    """The network is summed out, which leaves one matrix-vector product in single precision."""
    y = job.matrix("y")
    (m, ties), yes = y.shape, y.sum(axis=1)
    hit, reject = (pm.Beta(name, 6, 2, shape=m) for name in job.scalars)
    for_no = pt.log1p(-hit) - pt.log(reject)
    for_yes = pt.log(hit) - pt.log1p(-reject)
    if_empty = (yes * pt.log1p(-reject) + (ties - yes) * pt.log(reject)).sum()
    weights, base = (for_yes - for_no).astype("float32"), for_no.sum().astype("float32")
    odds = pt.dot(np.ascontiguousarray(y.T, "float32"), weights) + base
    pm.Potential("y", if_empty + pt.softplus(odds).sum(dtype="float64"))


def effect(job: Job, name: str, shape: tuple[int, ...]) -> Any:
    sd = pt.sqrt(pm.InverseGamma(f"{name}_var", 2, 1))
    if "noncentred" in job.options:
        return sd * pm.Normal(name, shape=shape)
    return pm.Normal(name, 0, sd, shape=shape)


def inner(job: Job) -> None:
    y, same = job.matrix("y"), job.matrix("x")
    n = len(y)
    a, b, z = (effect(job, name, (n,)) for name in ("sender", "receiver", "latent"))
    eta = pm.Normal("intercept", 0, 10) + pm.Normal("same_sex", 0, 10) * same
    eta += a[:, None] + b + z[:, None] * z
    pm.Potential("y", (y * eta - (1 - np.eye(n)) * pt.log(1 + pt.exp(eta))).sum())


def distance(job: Job) -> None:
    y = job.matrix("y")
    z = effect(job, "latent", (2, len(y)))
    intercept = pm.Normal("intercept", 0, 10)
    if "jax" in job.options:
        z, intercept, y, off = (a.astype("float32") for a in (z, intercept, y, 1 - np.eye(len(y))))
        eta = intercept - pt.sqrt(sum((z[c][:, None] - z[c]) ** 2 for c in (0, 1)) + (1 - off))
        pm.Potential(
            "y", (y * eta - off * pt.softplus(eta)).sum(dtype="float32", acc_dtype="float32") / 2
        )
        return
    j, k = np.triu_indices(len(y), 1)
    eta = intercept - pt.sqrt(sum((z[c][j] - z[c][k]) ** 2 for c in (0, 1)))
    pm.Potential("y", (y[j, k] * eta - pt.softplus(eta)).sum())


def main() -> None:
    job = Job()
    with pm.Model() as model:
        {"reports": reports, "inner": inner, "distance": distance}[job.model](job)
    backend = {"backend": "jax", "gradient_backend": "jax"} if "jax" in job.options else {}
    start = {"latent": scaled_positions(job.matrix("y")).T} if job.model == "distance" else None
    compiled = nutpie.compile_pymc_model(
        model, var_names=job.scalars, initial_points=start, **backend
    )

    def sample(seed: int, warmup: int = job.warmup, draws: int = job.draws) -> Any:
        return nutpie.sample(
            compiled,
            tune=warmup,
            draws=draws,
            chains=CHAINS,
            cores=1,
            seed=seed,
            save_warmup=False,
            progress_bar=False,
            low_rank_modified_mass_matrix="low_rank" in job.options,
        ).posterior

    sample(0, 5, 5)  # the first call compiles what is left
    job.run(sample)


if __name__ == "__main__":
    main()
