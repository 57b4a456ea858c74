"""Fitting a latent space model to a network."""

import warnings

import numpy as np

from .. import hmc
from ..chains import check_count, resolve_seed, run_chains, stream
from ..diagnostics import FitWarning
from ..limits import check_size
from ..network import Network
from .design import Design
from .model import LatentSpaceModel
from .posterior import Posterior
from .result import LSMFit
from .target import advance


def fit_lsm(
    net: Network,
    model: LatentSpaceModel | None = None,
    *,
    seed: int | None = None,
    chains: int = 4,
    draws: int = 1000,
    warmup: int | None = None,
    threads: int | None = None,
    progress: bool = True,
    warn: bool = True,
) -> LSMFit:
    """Sample the posterior of Hoff's model, by default the distance model in two dimensions.

    Each of ``chains`` keeps ``draws`` after ``warmup`` iterations. A ``seed`` gives the same draws
    whatever the number of ``threads``. Doubts about the fit are in ``fit.notes``, and are raised as
    warnings if ``warn``.
    """
    model = LatentSpaceModel() if model is None else model
    if not isinstance(net, Network):
        raise TypeError(f"fit_lsm needs a cssnb.Network, not {type(net).__name__}.")
    if not isinstance(model, LatentSpaceModel):
        raise TypeError(f"`model` must be a LatentSpaceModel, not {model!r}.")
    check_count("chains", chains)
    check_count("draws", draws)
    seed = resolve_seed(seed)
    posterior = Posterior(Design(net, model))
    coordinates = posterior.coordinates
    moves = coordinates.moves()
    warmup = 200 + 10 * len(moves.spans) if warmup is None else warmup
    check_count("warmup", warmup, 20)
    check_size("stored draws", chains * (draws + warmup) * coordinates.size)

    start, samplers = posterior.start(), []
    for c in range(chains):
        rng, target = stream(seed, c), posterior.target()
        jittered = start + 0.1 * rng.standard_normal(len(start))
        samplers.append(
            hmc.sample(advance, target, jittered, moves, rng, warmup, draws, target.y.size)
        )
    runs = run_chains(samplers, chains * (warmup + draws), threads, progress)
    named = coordinates.named(np.stack([run.draws for run in runs]), stream(seed, 0, 1))
    fit = LSMFit(posterior, seed, named, sum(run.divergences for run in runs))
    for note in fit.notes if warn else ():
        warnings.warn(note, FitWarning, stacklevel=2)
    return fit
