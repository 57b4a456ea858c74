"""When to sum the network out, and one chain that does."""

import numpy as np

from ... import hmc
from ...chains import Chain
from ...jit import kernel
from ...lsm.lanes import LANES
from ..gibbs import State, count_ties, draw_ties, empty_state, weigh_reports
from ..kernels import Trace
from ..patterns import Patterns
from ..problem import PriorArrays, Problem
from ..scoring import logit
from .coordinates import Competences
from .target import CHUNK, Target, advance, evaluate

WARMUP = 300
FEW = 16  # categories: with no more, the ridge is narrow and curved, and steps are cheap


def smooth(problem: Problem) -> bool:
    """Whether the priors are gentle enough for gradients, with no edge or spike."""
    prior = problem.prior
    fixed = prior.shapes[prior.group < 0]
    shapes = np.concatenate([a.ravel() for a in (fixed, prior.population[..., :2])])
    return not (prior.ordered or prior.tied) and bool(((shapes >= 0.2) & (shapes <= 1e8)).all())


def suits(problem: Problem) -> bool:
    """Whether summing out beats Gibbs: few reports on each of many ties, and a learnt density.

    The blocks of a survey in several parts have a mirror each, which only Gibbs's jumps weigh,
    unless each holds enough of a population to be upright.
    """
    data, prior, reports = problem.patterns, problem.prior, len(problem.reports)
    blocks, ties = np.diff(data.member_edges)[np.diff(data.edges) > 0], data.size.sum()
    if ties < 100 or not 8 * blocks.sum() <= reports <= 4 * ties:
        return False
    one_mirror = len(blocks) == 1 or ((prior.group >= 0).all() and blocks.min() >= 10)
    gentle = 0.2 <= prior.density.min() <= prior.density.max() <= 1e8
    return bool(one_mirror and gentle and smooth(problem))


class Summed:
    """A problem packed for :mod:`.target`."""

    def __init__(self, problem: Problem) -> None:
        self.problem, self.competences = problem, Competences(problem, 1)
        data, count = problem.patterns, self.competences.count
        leaves = len(data.total)
        halves = np.stack([data.root, np.full_like(data.root, leaves + len(data.left))])
        inner = data.root >= leaves
        halves[:, inner] = [side[data.root[inner] - leaves] for side in (data.left, data.right)]
        halves, self.shared = self.competences.nodes(halves)
        self.precise = bool(data.size.max() > 64)
        dense = (halves < count).all(axis=0)
        dense &= not self.precise and 16 * dense.sum() > count**2 > 256
        self.noes = np.zeros((count * dense.any(), -(-count // LANES) * LANES), np.float32)
        low, high = np.sort(halves[:, dense], axis=0)
        self.noes[low, high] = data.size[dense]
        halves, size = halves[:, ~dense], data.size[~dense]
        apart = np.argsort(halves[1] - halves[0], kind="stable")  # neighbours then share no node
        self.halves, self.size = np.ascontiguousarray(halves[:, apart]), size[apart].astype("f")
        stretches, shifts = self.competences.moves()
        self.moves = hmc.moves(self.competences.size, stretches, [(slice(0, 1), 1.0), *shifts])
        self.duration = 12.0 if self.competences.pooled.any() and FEW < count <= 300 else 6.0
        self.cost = 200 + 20 * count + 3 * (len(size) + len(self.shared[0])) + self.noes.size // 10

    def target(self, power: float = 1.0, reference: np.ndarray | None = None) -> Target:
        """The density, with scratch space for one chain. Only half is kept given a ``reference``."""
        problem, size = self.problem, self.competences.size
        return Target(
            self.competences.accuracy(self.shared, reference is not None),
            self.halves,
            self.size,
            self.noes,
            float(problem.patterns.size.sum()),
            self.precise,
            tuple(problem.prior.density.tolist()),
            4 if self.competences.count <= FEW else int(self.competences.count <= 300),
            power,
            np.zeros((2, size)) if reference is None else reference,
            np.zeros(CHUNK, np.float32),
            np.zeros((2, self.noes.shape[1]), np.float32),
            np.zeros((2, size)),
        )

    def walk(
        self, target: Target, start: np.ndarray, warmup: int, draws: int, rng: np.random.Generator
    ) -> Chain[hmc.Run]:
        """Draws of θ."""

        def step(target: Target, work: hmc.Work) -> float:
            shape = len(work.momenta), target.slides
            shifts = rng.standard_normal(shape) * 2 ** rng.uniform(-4, 1.5, shape)
            return advance(target, work, np.stack([shifts, -rng.standard_exponential(shape)], -1))

        thin = 4 if self.competences.count <= FEW and self.cost < 2000 else 1
        settings = self.moves, rng, warmup, draws, self.cost
        return hmc.sample(step, target, start, *settings, duration=self.duration, thin=thin)

    def chain(self, warmup: int, draws: int, rng: np.random.Generator) -> Chain[Trace]:
        """One chain, recorded as the Gibbs sampler's would be."""
        competence, share = self.competences.guess()
        start, target = self.competences.pack(competence), self.target()
        start[0] = logit(share)
        start += 0.1 * rng.standard_normal(len(start))
        run = yield from self.walk(target, start, warmup, draws, rng)
        theta = run.draws
        competence, population = self.competences.unpack(theta, rng)
        _, share, mean = measure(target, theta).T
        mirrored, order = rng.random(draws) < share, self.competences.order
        rows = np.flatnonzero(mirrored)[:, None]
        competence[rows, order] = -competence[rows, order, ::-1]
        density = np.where(mirrored, -theta[:, 0], theta[:, 0])

        data, arcs, exact = self.problem.patterns, np.empty(draws), np.arange(draws)
        if len(data.size) > 50_000:  # the count of so many ties is normal, given θ
            theta[:, 0] += 0.02
            variance = (measure(target, theta)[:, 2] - mean) / 0.02
            if variance.min() > 400:
                arcs = np.round(mean + np.sqrt(variance) * rng.standard_normal(draws))
                arcs = np.where(mirrored, target.ties - arcs, arcs)
                exact = exact[:: max(1, min(draws * len(data.size) // 2**26, draws // 100))]
        trace = Trace(competence, density, population, arcs, np.zeros(len(data.size)))
        state = empty_state(self.problem)
        for rows in np.array_split(exact, 1 + len(exact) * len(data.size) // 2**24):
            record(data, self.problem.prior, state, trace, rows, rng)
            yield 0
        return trace._replace(probability=trace.probability * (draws / len(exact)))


def measure(target: Target, theta: np.ndarray, value: bool = False) -> np.ndarray:
    """:func:`.target.evaluate` as a (draw, 3) array."""
    out = np.empty((len(theta), 3))
    evaluate(target, theta, value, out)
    return out


@kernel(_nrt=False)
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
                x = state.competence[c, s] = trace.competence[t, c, s]
                state.log_wrong[c, s] = -np.log(1 + np.exp(x))
        state.density[0] = trace.density[t]
        weigh_reports(data, prior, state)
        draw_ties(data, state, 0, len(data.size), False, rng)
        trace.arcs[t] = count_ties(data, state, 0, len(data.size))[0]
        for p in range(len(data.size)):
            rare = float(state.rare[p])
            trace.probability[p] += 1 - rare if state.log_odds[p] > 0 else rare
