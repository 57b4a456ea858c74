"""Fitting a latent space model to a network."""

import numpy as np

from .. import hmc
from ..chains import resolve_seed, run_chains, stream
from ..fits import check_run, raise_warnings
from ..limits import check_count, check_option, check_size
from ..network import Network
from .design import Design
from .model import LatentSpaceModel
from .modes import FULL_RUN, SPLIT, ladder, sample_tempered, stuck_chains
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
    temper: bool | None = None,
    threads: int | None = None,
    progress: bool = True,
    warn: bool = True,
) -> LSMFit:
    """Sample the posterior of Hoff's model, by default the distance model in two dimensions.

    Each of ``chains`` keeps ``draws`` after ``warmup`` iterations, one in every ``thin``.
    ``temper`` carries the chains between rival arrangements of the actors, at ten times the cost
    or more. Unless ``thin`` is given, a run of 4,000 draws or more that has not converged is
    repeated with tempering or thinning, if that takes only some seconds. A ``seed`` gives the same
    draws whatever the number of ``threads``.

    Doubts are in ``fit.notes``, and are raised as warnings if ``warn``.
    """
    model = LatentSpaceModel() if model is None else model
    if not isinstance(net, Network):
        raise TypeError(f"fit_lsm needs a cssnb.Network, not {type(net).__name__}.")
    if not isinstance(model, LatentSpaceModel):
        raise TypeError(f"`model` must be a LatentSpaceModel, not {model!r}.")
    check_option("`temper`", temper, (None, True, False))
    check_run(chains, draws, warmup, 20)
    check_count("thin", 1 if thin is None else thin)
    seed, design = resolve_seed(seed), Design(net, model)
    check_size("stored draws", chains * max(draws, warmup or 0) * design.size)
    posterior = Posterior(design)
    coordinates = posterior.coordinates
    moves = coordinates.moves()
    if warmup is None:  # a larger network takes longer to settle from its start
        warmup = 200 + 10 * len(moves.spans) + 25 * (net.n // 100)

    rngs, cost = [stream(seed, c) for c in range(chains)], posterior.packed[0].size
    starts = posterior.start() + np.array([rng.normal(0, 0.1, design.size) for rng in rngs])
    patient, thin = thin is None and chains * draws >= FULL_RUN, thin or 1
    powers, tempered = ladder(design.size), bool(temper)
    for attempt in range(ATTEMPTS):
        samplers = []
        for start, rng in zip(starts, rngs, strict=True):
            settings = start, moves, rng, warmup, draws, cost
            if tempered:
                targets = [posterior.target(power) for power in powers]
                samplers.append(sample_tempered(advance, targets, *settings, thin=thin))
            else:
                lead_in, target = () if attempt else posterior.lead_in(), posterior.target()
                samplers.append(hmc.sample(advance, target, *settings, thin=thin, lead_in=lead_in))
        runs = run_chains(samplers, chains * (warmup + draws), threads, progress)
        named = coordinates.named(np.stack([run.draws for run in runs]), stream(seed, 0, 1))
        stuck, divergences = stuck_chains(runs, coordinates), sum(run.divergences for run in runs)
        fit = LSMFit(posterior, seed, named, divergences, bool(stuck.any()))

        starts = np.array([run.draws[-1] for run in runs])
        starts[stuck] = starts[~stuck][0]
        # How many times longer the next run may be.
        room = patient * PATIENCE / (sum(run.steps for run in runs) * (cost + 500))
        split = room > 4 and (stuck.any() or fit.position_rhat > SPLIT)
        if split and not tempered and temper is None and room > len(powers):
            tempered, thin = True, 2 if room > 4 * len(powers) else 1
        elif room > 4 and (split or fit.convergence_note):
            thin *= 4
        elif not stuck.any():
            break
    raise_warnings(fit.notes if warn else ())
    return fit
