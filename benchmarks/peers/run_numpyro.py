"""NumPyro in single precision, with warm-up and sampling compiled ahead as one program.

Options: ``steps=N`` for plain HMC with N leapfrog steps in place of NUTS, ``vectorised`` chains,
and ``noncentred`` effects.
"""

from collections.abc import Callable
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
import numpyro
import numpyro.distributions as dist
from jax.flatten_util import ravel_pytree
from job import CHAINS, Job, scaled_positions
from numpyro.infer import init_to_value
from numpyro.infer.hmc import hmc
from numpyro.infer.util import initialize_model

Model = tuple[Callable[[], None], dict[str, Any]]  # and where it starts


def reports(job: Job) -> Model:
    """The network is summed out, which leaves one matrix-vector product."""
    y = job.matrix("y")
    (m, ties), yes, x = y.shape, y.sum(axis=1), jnp.array(y.T, jnp.float32)

    def model() -> None:
        hit = numpyro.sample("sensitivity", dist.Beta(6, 2).expand([m]))
        reject = numpyro.sample("specificity", dist.Beta(6, 2).expand([m]))
        for_no = jnp.log1p(-hit) - jnp.log(reject)
        for_yes = jnp.log(hit) - jnp.log1p(-reject)
        if_empty = yes @ jnp.log1p(-reject) + (ties - yes) @ jnp.log(reject)
        numpyro.factor("y", if_empty + jax.nn.softplus(x @ (for_yes - for_no) + for_no.sum()).sum())

    return model, {"sensitivity": np.full(m, 0.75), "specificity": np.full(m, 0.75)}


def effect(job: Job, name: str, shape: tuple[int, ...]) -> jax.Array:
    sd = jnp.sqrt(numpyro.sample(f"{name}_var", dist.InverseGamma(2, 1)))
    if "noncentred" in job.options:
        return sd * numpyro.sample(name, dist.Normal().expand(shape))
    return numpyro.sample(name, dist.Normal(0, sd).expand(shape))


def inner(job: Job) -> Model:
    y, same = job.matrix("y"), job.matrix("x")
    n = len(y)

    def model() -> None:
        a, b, z = (effect(job, name, (n,)) for name in ("sender", "receiver", "latent"))
        intercept = numpyro.sample("intercept", dist.Normal(0, 10))
        slope = numpyro.sample("same_sex", dist.Normal(0, 10))
        eta = intercept + slope * same + a[:, None] + b + jnp.outer(z, z)
        numpyro.factor("y", (y * eta - (1 - np.eye(n)) * jax.nn.softplus(eta)).sum())

    return model, {}


def distance(job: Job) -> Model:
    """Whole (n, n) matrices vectorise better than lists of pairs; the gradient is given by hand."""
    y = job.matrix("y")
    off = 1 - np.eye(len(y))

    def with_gradient(intercept: jax.Array, z: jax.Array) -> tuple[jax.Array, tuple]:
        d = jnp.sqrt(sum((c[:, None] - c) ** 2 for c in z) + 1e-12)
        eta = intercept - d
        odds = jnp.exp(eta)
        residual = y - off * odds / (1 + odds)
        pull = residual / d
        return (y * eta - off * jnp.log(1 + odds)).sum() / 2, (
            residual.sum() / 2,
            z @ pull - z * pull.sum(axis=1),
        )

    likelihood = jax.custom_vjp(lambda intercept, z: with_gradient(intercept, z)[0])
    likelihood.defvjp(with_gradient, lambda slopes, g: (g * slopes[0], g * slopes[1]))

    def model() -> None:
        z = effect(job, "latent", (2, len(y)))
        numpyro.factor("y", likelihood(numpyro.sample("intercept", dist.Normal(0, 10)), z))

    return model, {"latent": scaled_positions(y).T, "latent_var": 1.0, "intercept": 0.0}


def main() -> None:
    job = Job()
    model, values = {"reports": reports, "inner": inner, "distance": distance}[job.model](job)
    start, potential, constrain, _ = initialize_model(
        jax.random.key(0), model, init_strategy=init_to_value(values=values)
    )
    flat, unflatten = ravel_pytree(start.z)
    steps = job.options.get("steps")
    begin, step = hmc(lambda x: potential(unflatten(x)), algo="HMC" if steps else "NUTS")
    length = {"num_steps": int(steps), "trajectory_length": None} if steps else {}

    def advance(state: Any, _: None) -> tuple[Any, jax.Array]:
        state = step(state)
        return state, state.z

    def chain(key: jax.Array) -> dict[str, jax.Array]:
        jitter, key = jax.random.split(key)
        x = flat + jax.random.uniform(jitter, flat.shape, minval=-0.3, maxval=0.3)
        state = begin(x, job.warmup, rng_key=key, **length)
        path = jax.lax.scan(advance, state, length=job.warmup + job.draws)[1][job.warmup :]
        draws = jax.vmap(lambda x: constrain(unflatten(x)))(path)
        return {name: draws[name] for name in job.scalars}

    def chains(seed: int) -> dict[str, jax.Array]:
        keys = jax.random.split(jax.random.key(seed), CHAINS)
        return jax.vmap(chain)(keys) if "vectorised" in job.options else jax.lax.map(chain, keys)

    job.run(jax.jit(chains).lower(0).compile())


if __name__ == "__main__":
    main()
