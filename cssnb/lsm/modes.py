"""Rival arrangements of the actors: noticing them, and carrying a chain between them.

In few dimensions one group cannot pass another without making the ties between them improbable. A
chain can then stay with one arrangement while its coefficients and variances look converged.
"""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from .. import hmc
from ..chains import Chain
from ..diagnostics import rough_rhat
from .coordinates import Coordinates

FULL_RUN = 4000  # draws in all: fewer are a sketch, and are not held to the same standard
SPLIT = 1.2  # a position R-hat that chains in one mode do not reach


def position_rhat(z: np.ndarray) -> float:
    """The largest R-hat among distances from each actor to a few others, which need no alignment.

    ``z`` is (chain, draw, actor, dim). The result is 1 if there are too few draws to compare.
    """
    if len(z) < 2 or z.shape[1] < 8:
        return 1.0
    z, n = z[:, :: max(1, z.shape[1] // 100)], z.shape[2]
    gaps = (z - np.roll(z, seats, axis=2) for seats in {1, 1 + n // 5, n // 2})
    d = np.concatenate([np.sqrt(np.einsum("...i,...i", gap, gap)) for gap in gaps], axis=2)
    return rough_rhat(d)


def stuck_chains(runs: list[hmc.Run], coordinates: Coordinates) -> np.ndarray:
    """Which chains sit in a mode whose density is too far below the best chain's to matter."""
    heights = np.array([run.log_density for run in runs])
    for height, run in zip(heights, runs, strict=True):
        for block in coordinates.blocks.values():  # a wider configuration has more room
            values = run.draws[:, block]
            height += values.shape[1] / 2 * np.log(np.einsum("ti,ti->t", values, values))
    means, spread = heights.mean(axis=1), max(heights.std(axis=1).max(), coordinates.size**0.5 / 2)
    return means < means.max() - 3 * spread


def ladder(size: int) -> list[float]:
    """Powers of the likelihood from 1 towards ¼, close enough to swap ``size`` parameters."""
    gap = 2 / math.sqrt(size)
    return [math.exp(-gap * rung) for rung in range(min(1 + math.ceil(math.log(4) / gap), 10))]


def sample_tempered(
    advance: hmc.Advance,
    targets: Sequence[Any],
    start: np.ndarray,
    moves: hmc.Moves,
    rng: np.random.Generator,
    warmup: int,
    draws: int,
    cost: int,
    thin: int,
) -> Chain[hmc.Run]:
    """:func:`cssnb.hmc.sample` for the first of ever flatter targets, by parallel tempering.

    Each target has a walker. After ``thin`` iterations, neighbours may swap their positions: the
    even pairs and the odd ones in turn, so that a position keeps travelling the same way.
    """
    walkers = [hmc.Walker(advance, start, moves, rng, cost) for _ in targets]
    for walker, target in zip(walkers, targets, strict=True):
        for _ in walker.warm_up(target, warmup):
            yield 0
    still = hmc.Walker(advance, start, moves, rng, cost)
    still.tune(still.tuning._replace(step=1e-300, duration=0.0))
    probe = still.leap(targets[0], 1)

    def density(target: Any, theta: np.ndarray) -> float:
        """From a trajectory of no length, which saves compiling a second kernel."""
        probe.thetas[0] = theta
        advance(target, probe)
        return probe.records[0, 0]

    thetas, records = np.empty((draws, len(start))), np.empty((draws, 4))
    for t in range(-warmup, draws):
        last = [
            w.leap(target, thin).records[-1] for w, target in zip(walkers, targets, strict=True)
        ]
        if t >= 0:
            thetas[t], records[t] = walkers[0].theta, last[0]
        for k in range(t % 2, len(targets) - 1, 2):
            sharp, flat = walkers[k : k + 2]
            swapped = density(targets[k], flat.theta) + density(targets[k + 1], sharp.theta)
            if swapped - last[k][0] - last[k + 1][0] > -rng.standard_exponential():
                sharp.theta, flat.theta = flat.theta, sharp.theta
        yield 1
    return hmc.Run.of(thetas, records, thin * len(targets))
