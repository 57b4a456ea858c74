"""One chain of the blocked sampler, and the draws that all chains give together."""

from typing import NamedTuple

import numpy as np

from ..chains import Chain
from ..limits import check_size
from . import kernels
from .modes import Modes
from .problem import Problem
from .scoring import Scorer

RARELY = 50  # sweeps between jumps, where they are only a safeguard
ENOUGH = 100  # such jumps in a chain, however long


class Sample(NamedTuple):
    """All that a fit keeps of its chains. See :class:`kernels.Trace`."""

    competence: np.ndarray  # these four are (chain, draw, ...)
    density: np.ndarray
    population: np.ndarray
    arcs: np.ndarray
    probability: np.ndarray  # per pattern


class Room:
    """Space for every chain's draws, which the chains fill in place."""

    def __init__(self, problem: Problem, chains: int, draws: int) -> None:
        check_size("stored draws", chains * draws * 2 * len(problem.categories))
        one = kernels.empty_trace(problem, draws)
        self._all = [np.zeros((chains, *a.shape), a.dtype) for a in one]
        self.traces = [kernels.Trace(*arrays) for arrays in zip(*self._all, strict=True)]

    def sample(self) -> Sample:
        """The draws, once the chains have ended."""
        competence, density, population, arcs, sums = self._all
        probability = np.clip(sums.sum(axis=0) / arcs.size, 0, 1)
        return Sample(competence, density, population, arcs, probability)


def chain(
    problem: Problem, modes: Modes, warmup: int, trace: kernels.Trace, rng: np.random.Generator
) -> Chain[None]:
    """Start in a mode drawn by its mass, warm up, and fill the trace."""
    data, scorer = problem.patterns, Scorer(problem, rng)
    scorer.draw(scorer.pick(modes.by_mass, 1))
    work = len(data.left) + 10 * len(data.size) + 200 * len(problem.categories)
    step = max(1, 2**25 // work)
    every = 1 if modes.several else max(RARELY, len(trace.arcs) // ENOUGH)
    for first, last in ((-warmup, 0), (0, len(trace.arcs))):
        accepted = 0
        for t in range(first, last, step):
            stop = min(t + step, last)
            accepted += kernels.run(
                data, problem.prior, modes.proposal, scorer.state, trace, t, stop, every, rng
            )
            yield stop - t
        if accepted < 0.01 * warmup:  # jumps that never land are not worth their time
            every = max(every, RARELY)
