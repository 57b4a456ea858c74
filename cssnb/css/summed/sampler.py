"""When to sum the network out, and one chain that does."""

import numpy as np

from ... import hmc
from ...chains import Chain
from ...jit import kernel
from ..gibbs import draw_ties, weigh_reports
from ..kernels import Trace, record_ties
from ..patterns import Patterns
from ..problem import PriorArrays, Problem
from ..result import CSSFit
from ..sampler import Sample
from ..state import State, empty_state, put
from .coordinates import Competences, block_sizes, gentle, smooth
from .target import CHUNK, STRIDE, Target, advance, evaluate

FEW = 16  # categories: with no more, the ridge is narrow and curved, and steps are cheap
MANY = 300  # categories: with more, a slide along the ridge always takes one of them out of range


def suits(problem: Problem) -> bool:
    """Whether summing out beats Gibbs: few reports on each of many ties, and a learnt density.

    The blocks of a survey in several parts have a mirror each, which only Gibbs's jumps weigh.
    That is harmless if a population holds each upright, or a block is one category alone.
    """
    ties, reports, blocks = problem.patterns.size.sum(), len(problem.reports), block_sizes(problem)
    if ties < 100 or not 8 * blocks.sum() <= reports <= 6 * ties:
        return False
    held = (problem.prior.group >= 0).all() and (blocks.min() >= 10 or reports == ties)
    return bool(len(blocks) == 1 or held) and gentle(problem.prior.density) and smooth(problem)


class Summed:
    """A problem packed for :mod:`.target`."""

    warmup = 300

    def __init__(self, problem: Problem) -> None:
        self.problem, self.competences = problem, Competences(problem, 1)
        data, count = problem.patterns, self.competences.count
        halves, self.shared = self.competences.halves()
        self.precise = bool(data.size.max() > 64)
        dense = (halves < count).all(axis=0)
        dense &= not self.precise and 16 * dense.sum() > count**2 > 256
        self.noes = np.zeros((count * dense.any(), -(-count // STRIDE) * STRIDE), np.uint8)
        low, high = np.sort(halves[:, dense], axis=0)
        self.noes[low, high] = data.size[dense]
        halves, size = halves[:, ~dense], data.size[~dense]
        apart = np.argsort(halves[1] - halves[0], kind="stable")  # neighbours then share no node
        self.halves, self.size = np.ascontiguousarray(halves[:, apart]), size[apart].astype("f")
        stretches, shifts = self.competences.moves()
        self.moves = hmc.moves(self.competences.size, stretches, [(slice(0, 1), 1.0), *shifts])
        self.duration = 12.0 if self.competences.pooled.any() and FEW < count <= MANY else 6.0
        self.cost = 200 + 20 * count + 3 * (len(size) + len(self.shared[0])) + self.noes.size // 10

    def target(self) -> Target:
        """The density, with scratch space for one chain."""
        problem, count = self.problem, self.competences.count
        return Target(
            self.competences.accuracy(self.shared, upright=False),
            self.halves,
            self.size,
            self.noes,
            float(problem.patterns.size.sum()),
            self.precise,
            tuple(problem.prior.density.tolist()),
            4 if count <= FEW else int(count <= MANY),
            np.zeros(CHUNK, np.float32),
            np.zeros((2, self.noes.shape[1]), np.float32),
            np.zeros((2, self.competences.size)),
        )

    def walk(
        self, start: np.ndarray, warmup: int, draws: int, thin: int, rng: np.random.Generator
    ) -> Chain[hmc.Run]:
        """Draws of θ."""

        def step(target: Target, work: hmc.Work) -> float:
            shape = len(work.momenta), target.slides
            shifts = rng.standard_normal(shape) * 2 ** rng.uniform(-4, 1.5, shape)
            return advance(target, work, np.stack([shifts, -rng.standard_exponential(shape)], -1))

        thin *= 4 if self.competences.count <= FEW and self.cost < 2000 else 1
        settings = self.moves, rng, warmup, draws, self.cost
        return hmc.sample(step, self.target(), start, *settings, duration=self.duration, thin=thin)

    def chain(
        self, start: np.ndarray, warmup: int, thin: int, trace: Trace, rng: np.random.Generator
    ) -> Chain[hmc.Run]:
        """One chain, recorded as the Gibbs sampler's would be."""
        data, draws = self.problem.patterns, len(trace.arcs)
        run = yield from self.walk(start, warmup, draws, thin, rng)
        self.competences.unpack(run.draws, trace, rng)
        share, mean = yield from self._measure(run.draws)
        mirrored, order = rng.random(draws) < share, self.competences.order
        rows = np.flatnonzero(mirrored)[:, None]
        trace.competence[rows, order] = -trace.competence[rows, order, ::-1]
        trace.density[:] = np.where(mirrored, -1, 1) * run.draws[:, 0]

        exact = np.arange(draws)
        if len(data.size) > 50_000:  # given θ, the count of so many independent ties is normal
            run.draws[:, 0] += 0.02  # its variance is its mean's slope in the density's log odds
            variance = ((yield from self._measure(run.draws))[1] - mean) / 0.02
            if variance.min() > 25:
                arcs = np.round(mean + np.sqrt(variance) * rng.standard_normal(draws))
                trace.arcs[:] = np.where(mirrored, data.size.sum() - arcs, arcs)
                exact = np.arange(0, draws, max(1, min(draws * len(data.size) >> 26, draws // 50)))
        state, trace.probability[:] = empty_state(self.problem), 0
        for rows in np.array_split(exact, 1 + len(exact) * len(data.size) // 2**24):
            record(data, self.problem.prior, state, trace, rows, rng)
            yield 0
        trace.probability[:] *= draws / len(exact)
        return run._replace(draws=run.draws[-1:].copy())

    def _measure(self, theta: np.ndarray) -> Chain[np.ndarray]:
        """:func:`.target.evaluate` as a (2, draw) array."""
        out, target = np.empty((len(theta), 2)), self.target()
        for first in range(0, len(theta), 250):
            evaluate(target, theta[first : first + 250], out[first : first + 250])
            yield 0
        return out.T

    def result(self, seed: int, sample: Sample, runs: list[hmc.Run]) -> tuple[CSSFit, np.ndarray]:
        """The fit, and where a longer run should start."""
        return CSSFit(self.problem, seed, sample), np.array([run.draws[-1] for run in runs])


@kernel
def record(
    data: Patterns,
    prior: PriorArrays,
    state: State,
    trace: Trace,
    rows: np.ndarray,
    rng: np.random.Generator,
) -> None:
    """Draw a network for these rows of a trace, and fill in its arcs and probabilities."""
    for t in rows:
        for c in range(len(state.competence)):
            for s in range(2):
                put(state, c, s, np.float64(trace.competence[t, c, s]))
        state.density[0] = trace.density[t]
        weigh_reports(data, prior, state)
        draw_ties(data, state, 0, len(data.size), False, rng)
        record_ties(data, state, trace, t)
