"""One chain of the blocked sampler, and the draws that all chains give together."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..chains import Chain
from . import kernels
from .modes import Modes
from .problem import Problem
from .scoring import Scorer

RARELY = 50  # sweeps between jumps, where they are only a safeguard


class Sample(NamedTuple):
    """All that a fit keeps of its chains. See :class:`kernels.Trace`."""

    competence: np.ndarray  # these four are (chain, draw, ...)
    density: np.ndarray
    population: np.ndarray
    arcs: np.ndarray
    probability: np.ndarray  # per pattern


def gather(traces: Sequence[kernels.Trace]) -> Sample:
    """Stack the chains' traces."""
    *draws, sums = zip(*traces, strict=True)
    count = len(traces) * len(traces[0].arcs)
    return Sample(*map(np.stack, draws), np.clip(sum(sums) / count, 0, 1))  # type: ignore[call-arg]


def chain(
    problem: Problem, modes: Modes, warmup: int, draws: int, rng: np.random.Generator
) -> Chain[kernels.Trace]:
    """Start in a mode drawn by its mass, warm up, and record ``draws`` sweeps."""
    data, scorer = problem.patterns, Scorer(problem, rng)
    scorer.draw(scorer.pick(modes.by_mass, 1))
    trace = kernels.empty_trace(problem, draws)
    work = len(data.left) + 10 * len(data.size) + 200 * len(problem.categories)
    step, every = max(1, 2**25 // work), 1 if modes.several else RARELY
    for first, last in ((-warmup, 0), (0, draws)):
        accepted = 0
        for t in range(first, last, step):
            stop = min(t + step, last)
            accepted += kernels.run(
                data, problem.prior, modes.proposal, scorer.state, trace, t, stop, every, rng
            )
            yield stop - t
        if accepted < 0.01 * warmup:  # jumps that never land are not worth their time
            every = RARELY
    return trace
