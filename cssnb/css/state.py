"""Where a Gibbs chain is, and the counts that follow its ties."""

from typing import NamedTuple

import numpy as np

from ..jit import helper
from .patterns import Patterns
from .problem import Problem
from .special import softplus


class State(NamedTuple):
    """Where a chain is. Competences and the density are carried as log odds."""

    ties: np.ndarray  # per pattern: how many of its ties are present
    on_ties: np.ndarray  # per code: how many of its reports fall on present ties
    competence: np.ndarray  # (category, 2)
    log_wrong: np.ndarray  # (category, 2): log(1 − η)
    density: np.ndarray  # one number; 0 unless it is learnt
    population: np.ndarray  # (population, 2, [log odds of the mean, log σ])
    shapes: np.ndarray  # the priors' shapes, given the populations
    kept: np.ndarray  # scratch, per pattern: the ties before a jump
    drawn: np.ndarray  # scratch, per pattern: the ties after a sweep
    waiting: np.ndarray  # scratch, per pattern: how many ties may take the less likely value
    sums: np.ndarray  # scratch, per node
    log_odds: np.ndarray  # scratch, per pattern
    rare: np.ndarray  # scratch, per pattern: the probability of the less likely value
    hazard: np.ndarray  # scratch, per pattern: −log P(the less likely value is not drawn)
    mass: np.ndarray  # scratch, per pattern: waiting × hazard
    swings: np.ndarray  # scratch: nine rows with room for each competence, in whole vectors


def empty_state(problem: Problem) -> State:
    """The empty network, with each population at the centre of its prior."""
    data, prior = problem.patterns, problem.prior
    count, size = len(prior.shapes), len(data.size)
    with np.errstate(divide="ignore"):
        means = np.clip(np.log(prior.population[..., 0] / prior.population[..., 1]), -300, 300)
    means += np.maximum(0, 0.1 - means.sum(axis=1))[:, None] * (prior.population[..., 3] > 0)
    ties, kept, drawn, waiting = np.zeros((4, size), np.int32)
    log_odds, rare, hazard = np.zeros((3, size), np.float32)
    return State(
        ties=ties,
        on_ties=np.zeros(2 * count, np.int64),
        competence=np.zeros((count, 2)),
        log_wrong=np.zeros((count, 2)),
        density=np.zeros(1),
        population=np.stack([means, prior.population[..., 2]], axis=-1),
        shapes=prior.shapes.copy(),
        kept=kept,
        drawn=drawn,
        waiting=waiting,
        sums=np.zeros(2 * count + len(data.left) + 1),
        log_odds=log_odds,
        rare=rare,
        hazard=hazard,
        mass=np.zeros(size),
        swings=np.ones((9, -(-count // 4) * 8)),
    )


@helper(forceinline=True)
def set_ties(data: Patterns, state: State, p: int, count: int) -> None:
    """Make ``count`` of pattern p's ties present. The counts change only when a tie flips."""
    change = count - state.ties[p]
    if change:
        state.ties[p] = count
        for r in range(data.start[p], data.stop[p]):
            state.on_ties[data.codes[r]] += change


@helper(forceinline=True)
def tally(data: Patterns, state: State, c: int) -> tuple[float, float, float, float]:
    """Category c's hits, misses, correct rejections and false alarms."""
    hits, misses = state.on_ties[2 * c + 1], state.on_ties[2 * c]
    rejections, alarms = data.total[2 * c] - misses, data.total[2 * c + 1] - hits
    return float(hits), float(misses), float(rejections), float(alarms)


@helper(forceinline=True)
def put(state: State, c: int, s: int, log_odds: float) -> None:
    """Set category c's sensitivity (s = 0) or specificity."""
    state.competence[c, s], state.log_wrong[c, s] = log_odds, -softplus(log_odds)


@helper
def count_ties(data: Patterns, state: State, first: int, last: int) -> tuple[float, float]:
    """How many ties of patterns first to last − 1 are present, and how many absent."""
    present, size = 0, 0
    for p in range(np.uint64(first), np.uint64(last)):
        present += state.ties[p]
        size += data.size[p]
    return float(present), float(size - present)
