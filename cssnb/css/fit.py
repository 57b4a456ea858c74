"""Fitting Koskinen's model."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ..chains import resolve_seed, run_chains, stream
from ..fits import check_run, raise_warnings
from ..lsm.model import LatentSpaceModel
from ..reports import Reports
from .joint.sampler import Joint
from .model import DENSITY, CSSModel
from .modes import find_modes
from .problem import Problem, prepare
from .result import CSSFit, Stream
from .sampler import Room, chain
from .summed.sampler import Summed, suits
from .summed.start import find_starts

CHEAP, PATIENCE = 50_000, 2e10  # roughly the nanoseconds of a gradient, and of a repeated run


class _Plan(NamedTuple):
    seed: int
    chains: int
    draws: int
    warmup: int | None
    threads: int | None
    progress: bool


def fit_css(
    reports: Reports,
    model: CSSModel | None = None,
    *,
    seed: int | None = None,
    chains: int = 4,
    draws: int = 1000,
    warmup: int | None = None,
    threads: int | None = None,
    progress: bool = True,
    warn: bool = True,
) -> CSSFit:
    """The posterior of the true network and of the informants' competences.

    Without a ``model``, each informant has a sensitivity and a specificity, partially pooled, and
    the density is learnt. A ``seed`` gives the same draws whatever the number of ``threads``.
    A ``tie_prior`` that is a ``LatentSpaceModel`` gives a :class:`JointFit`.
    ``warn`` raises a :class:`FitWarning` for chains that have not converged and for informants
    who come out worse than chance; ``fit.notes`` holds the same messages either way.
    """
    check_run(chains, draws, warmup)
    model = CSSModel() if model is None else model
    plan = _Plan(resolve_seed(seed), chains, draws, warmup, threads, progress)
    if isinstance(getattr(model, "tie_prior", None), LatentSpaceModel):
        joint = Joint(reports, model)
        room = Room(joint.problem, chains, draws)
        brief = plan._replace(draws=400, warmup=100, progress=False)
        plain = prepare(reports, replace(model, tie_prior=DENSITY))
        rough = _gibbs(plain, Room(plain, chains, brief.draws), brief)
        fit = _hamiltonian(joint, joint.starts(rough), room, plan)
    else:
        fit = _independent(reports, model, plan)
    raise_warnings(fit.warnings if warn else ())
    return fit


def _independent(reports: Reports, model: CSSModel, plan: _Plan) -> CSSFit:
    """Gibbs sampling, unless the ties have too few reports each for it and there is one mode."""
    problem = prepare(reports, model)
    room = Room(problem, plan.chains, plan.draws)
    if suits(problem):
        summed = Summed(problem)
        starts = find_starts(summed, stream(plan.seed, Stream.MODES, 1))
        if starts is not None:
            return _hamiltonian(summed, starts[np.arange(plan.chains) % len(starts)], room, plan)
    return _gibbs(problem, room, plan)


def _gibbs(problem: Problem, room: Room, plan: _Plan) -> CSSFit:
    seed, chains, draws, warmup, threads, progress = plan
    warmup = 200 if warmup is None else warmup
    modes = find_modes(problem, stream(seed, Stream.MODES, 0))
    runs = [chain(problem, modes, warmup, t, stream(seed, c)) for c, t in enumerate(room.traces)]
    run_chains(runs, chains * (warmup + draws), threads, progress)
    fit = CSSFit(problem, seed, room.sample())
    fit._modes, fit._threads = modes, threads
    return fit


def _hamiltonian(sampler: Summed | Joint, starts: np.ndarray, room: Room, plan: _Plan) -> CSSFit:
    """A full run, of 4,000 draws or more, is thinned if cheap, and more if it falls short."""
    seed, chains, draws, warmup, threads, progress = plan
    warmup = sampler.warmup if warmup is None else max(warmup, 60)  # it must tune its steps
    rngs, full = [stream(seed, c) for c in range(chains)], chains * draws >= 4000
    for thin in (2, 6, 18) if full and sampler.cost < CHEAP else (1, 3, 9):
        each = zip(starts, room.traces, rngs, strict=True)
        samplers = [sampler.chain(start, warmup, thin, trace, rng) for start, trace, rng in each]
        runs = run_chains(samplers, chains * (warmup + draws), threads, progress)
        fit, starts = sampler.result(seed, room.sample(), runs)
        costly = 3 * sampler.cost * sum(run.steps for run in runs) > PATIENCE
        if not full or costly or not fit.convergence_note:
            break
    return fit
