"""Fitting a latent space model to a network."""

import warnings

import numpy as np

from .. import hmc
from ..chains import check_count, resolve_seed, run_chains, stream
from ..diagnostics import FitWarning
from ..limits import check_size
from ..network import Network
from .coordinates import Coordinates
from .design import Design
from .model import LatentSpaceModel
from .posterior import Posterior
from .result import LSMFit
from .target import advance

ATTEMPTS = 3
PATIENCE = 1e10  # roughly the nanoseconds that a repeated run may take


def fit_lsm(
    net: Network,
    model: LatentSpaceModel | None = None,
    *,
    seed: int | None = None,
    chains: int = 4,
    draws: int = 1000,
    warmup: int | None = None,
    thin: int | None = None,
    threads: int | None = None,
    progress: bool = True,
    warn: bool = True,
) -> LSMFit:
    """Sample the posterior of Hoff's model, by default the distance model in two dimensions.

    Each of ``chains`` keeps ``draws`` after ``warmup`` iterations, one in every ``thin``. Unless
    ``thin`` is given, a run of 4,000 draws or more that has not converged is repeated with more
    thinning, for some seconds at most. A ``seed`` gives the same draws whatever the number of
    ``threads``. Doubts are in ``fit.notes``, and are raised as warnings if ``warn``.
    """
    model = LatentSpaceModel() if model is None else model
    if not isinstance(net, Network):
        raise TypeError(f"fit_lsm needs a cssnb.Network, not {type(net).__name__}.")
    if not isinstance(model, LatentSpaceModel):
        raise TypeError(f"`model` must be a LatentSpaceModel, not {model!r}.")
    check_count("chains", chains)
    check_count("draws", draws)
    check_count("thin", 1 if thin is None else thin)
    check_count("warmup", 20 if warmup is None else warmup, 20)
    seed, design = resolve_seed(seed), Design(net, model)
    check_size("stored draws", chains * max(draws, warmup or 0) * design.size)
    posterior = Posterior(design)
    coordinates = posterior.coordinates
    moves = coordinates.moves()
    warmup = 200 + 10 * len(moves.spans) if warmup is None else warmup

    rngs, cost = [stream(seed, c) for c in range(chains)], posterior.packed[0].size
    starts = posterior.start() + np.array([rng.normal(0, 0.1, coordinates.size) for rng in rngs])
    patient, thin = thin is None and chains * draws >= 4000, thin or 1
    for attempt in range(ATTEMPTS):
        samplers = [
            hmc.sample(
                *(advance, posterior.target(), start, moves, rng, warmup, draws, cost),
                thin=thin,
                lead_in=() if attempt else posterior.lead_in(),
            )
            for start, rng in zip(starts, rngs, strict=True)
        ]
        runs = run_chains(samplers, chains * (warmup + draws), threads, progress)
        named = coordinates.named(np.stack([run.draws for run in runs]), stream(seed, 0, 1))
        stuck = _stuck(runs, coordinates)
        divergences = sum(run.divergences for run in runs)
        fit = LSMFit(posterior, seed, named, divergences, bool(stuck.any()))
        starts = np.array([run.draws[-1] for run in runs])
        affordable = 4 * sum(run.steps for run in runs) * (cost + 500) < PATIENCE
        if stuck.any():
            starts[stuck] = starts[~stuck][0]
        elif patient and affordable and fit.convergence_note:
            thin *= 4
        else:
            break
    for note in fit.notes if warn else ():
        warnings.warn(note, FitWarning, stacklevel=2)
    return fit


def _stuck(runs: list[hmc.Run], coordinates: Coordinates) -> np.ndarray:
    """Which chains sit in a mode whose density is too far below the best chain's to matter."""
    heights = np.array([run.log_density for run in runs])
    for height, run in zip(heights, runs, strict=True):
        for block in coordinates.blocks.values():  # a wider configuration has more room
            values = run.draws[:, block]
            height += values.shape[1] / 2 * np.log(np.einsum("ti,ti->t", values, values))
    means, spread = heights.mean(axis=1), max(heights.std(axis=1).max(), coordinates.size**0.5 / 2)
    return means < means.max() - 3 * spread
