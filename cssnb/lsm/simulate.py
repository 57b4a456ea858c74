"""Simulating a network from a latent space model with known parameters."""

from typing import Any

import numpy as np

from ..chains import resolve_seed, stream
from ..limits import check_count, check_option, check_size
from ..network import Network
from .design import Design
from .model import LatentSpaceModel


def simulate_network(
    model: LatentSpaceModel,
    like: Network | int,
    *,
    directed: bool = True,
    seed: int | None = None,
    **parameters: Any,
) -> Network:
    """A simulated network with the actors and kind of ``like``, or with ``like`` actors.

    ``parameters`` are named as in a fit: ``intercept``, a covariate's name, ``latent_var``,
    ``sender_var``, ``positions``, ``sender`` and so on. A coefficient that is not given is 0, a
    variance is 1, ``negative_loading`` is −1, and effects and positions are drawn. The result's
    ``known`` holds them all, and ``tie_probability``.
    """
    if not isinstance(like, Network):
        check_count("like", like, 2)
        check_size("actors", like)
        like = Network(np.zeros((like, like)), directed)
    design, rng = Design(like, model), stream(resolve_seed(seed))
    known: dict[str, Any] = dict.fromkeys(design.coefficients, 0.0)
    known |= {
        name: 1.0 if name.endswith("_var") else -1.0 for name in design.own + design.variances
    }
    shapes: dict[str, tuple[int, ...]] = dict.fromkeys(design.effects, (like.n,))
    shapes |= {"positions": (like.n, design.dim)} if design.dim else {}
    for name, value in parameters.items():
        check_option("parameter", name, [*known, *shapes])
        shape, value = shapes.get(name, ()), np.array(value, float)
        value = value[:, None] if name == "positions" and value.ndim == 1 else value
        if value.shape != shape or not np.isfinite(value).all():
            raise ValueError(f"`{name}` must be finite and have shape {shape}, not {value.shape}.")
        if name in (*design.variances, "noise_var") and value < 0:
            raise ValueError(f"`{name}` is a variance, and cannot be negative.")
        known[name] = value if shape else float(value)
    for (name, shape), variance in zip(shapes.items(), design.variances, strict=True):
        known.setdefault(name, rng.normal(0, np.sqrt(known[variance]), shape))
    draw = {name: np.asarray(value)[None] for name, value in known.items()}
    chance = design.family.tie_probability(design.predictor(draw), design.extra(draw))[0]
    known["tie_probability"] = np.where(design.possible, chance, 0)
    ties = design.sample(draw, rng)[0]
    return Network(ties, like.directed, actors=like.actors, name="Simulated network", known=known)
