"""Drawing networks and scoring them, in batches that keep memory small."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from . import kernels
from .jumps import Mixture, mixture
from .problem import Problem, log_ordered
from .state import empty_state


class Scores(NamedTuple):
    """Networks drawn by :meth:`Scorer.draw`, one a row."""

    joint: np.ndarray  # log p(reports, network) by block, then the density's share; no constants
    proposal: np.ndarray  # log probability under the mixture, in the same columns
    ties: np.ndarray
    on_ties: np.ndarray


class Scorer:
    """Python's side of the scoring kernels, with a state of its own."""

    def __init__(self, problem: Problem, rng: np.random.Generator) -> None:
        self.data, self.prior, self.rng = problem.patterns, problem.prior, rng
        self.state = empty_state(problem)
        self.blocks = len(self.data.edges) - 1
        self.block_of = np.repeat(np.arange(self.blocks), np.diff(self.data.edges))
        self.flat = mixture(self.data, np.zeros((1, len(self.block_of))), np.ones((1, self.blocks)))

    def batches(self, count: int) -> Iterator[slice]:
        """Slices of ``count`` draws, each with about 100,000 numbers."""
        step = max(1, 2**17 // (len(self.block_of) + len(self.data.total)))
        return (slice(i, min(i + step, count)) for i in range(0, count, step))

    def log_odds(self, competence: np.ndarray, density: np.ndarray | float = 0.0) -> np.ndarray:
        """(draw, pattern) log odds of a tie, from the log odds of competences and density."""
        competence = np.ascontiguousarray(competence, float)
        out = np.empty((len(competence), len(self.block_of)), np.float32)
        log_wrong, density = -np.log1p(np.exp(competence)), np.full(len(out), density, float)
        kernels.tie_log_odds(self.data, self.prior, self.state, competence, log_wrong, density, out)
        return out

    def pick(self, modes: Mixture, count: int) -> np.ndarray:
        """(draw, pattern) log odds, with each block in a component drawn by its weight."""
        below = self.rng.random((count, 1, self.blocks)) > modes.weight.cumsum(axis=0)[:-1]
        return np.take_along_axis(modes.log_odds, below.sum(axis=1)[:, self.block_of], axis=0)

    def draw(
        self,
        log_odds: np.ndarray,
        modes: Mixture | None = None,
        population: np.ndarray | None = None,
    ) -> Scores:
        """One network from each row of ``log_odds``. The state is left at the last of them."""
        count, state = len(log_odds), self.state
        populations = np.empty((count, *state.population.shape))
        populations[:] = state.population if population is None else population
        out = np.empty((count, 2, self.blocks + 1))
        ties = np.empty(log_odds.shape, np.int32)
        on_ties = np.empty((count, len(state.on_ties)), np.int64)
        arrays = np.ascontiguousarray(log_odds, np.float32), populations, out, ties, on_ties
        kernels.score(self.data, self.prior, modes or self.flat, state, *arrays, self.rng)
        return Scores(out[:, 0], out[:, 1], ties, on_ties)


def log_constant(problem: Problem) -> float:
    """What the kernels leave out of log p(reports, network), as it is the same for all."""
    prior = problem.prior
    constant = 0.0 if problem.learnt else -problem.patterns.size @ np.logaddexp(0, prior.log_odds)
    return float(constant - log_ordered(problem.model, prior.shapes).sum())


def expit(log_odds: np.ndarray) -> np.ndarray:
    """Probabilities from log odds."""
    p = np.asarray(np.negative(log_odds, dtype=float))
    with np.errstate(over="ignore"):  # in place, as draws are large
        np.exp(p, out=p)
    p += 1
    return np.reciprocal(p, out=p)


def logit(probability: np.ndarray) -> np.ndarray:
    """Log odds from probabilities, kept finite."""
    return np.log(np.maximum(probability, 1e-18) / np.maximum(1 - probability, 1e-18))


def log_mean_exp(values: np.ndarray) -> np.ndarray:
    """log(mean(exp(values))) along the first axis, without overflow."""
    return np.logaddexp.reduce(values, axis=0) - np.log(len(values))
