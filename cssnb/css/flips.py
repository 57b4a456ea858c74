"""One tie or pattern at a time: the paper's Metropolis sampler, and simulated annealing."""

import numpy as np

from ..jit import helper, kernel
from .collapsed import category_term, density_term
from .patterns import Patterns
from .problem import PriorArrays, Problem
from .scoring import Scorer
from .state import State, count_ties, set_ties


@helper
def _touched(data: Patterns, prior: PriorArrays, state: State, p: int) -> float:
    """The terms of the log joint that pattern p's ties enter, but for a learnt density."""
    value, previous = state.ties[p] * prior.log_odds[p], -1
    for r in range(data.start[p], data.stop[p]):
        c = data.codes[r] // 2
        if c != previous:
            value += category_term(data, prior, state, c)
        previous = c
    return value


@kernel(_nrt=False)
def try_flips(
    data: Patterns,
    prior: PriorArrays,
    state: State,
    pattern: np.ndarray,
    member: np.ndarray,
    width: np.ndarray,
    present: np.ndarray,
    threshold: np.ndarray,
    gains: np.ndarray,
) -> None:
    """Offer to flip ``member[i]``, which is ``width[i]`` ties of ``pattern[i]``, for each i.

    A flip is kept if the log joint gains more than ``threshold[i]``; ``gains[i]`` is NaN otherwise.
    """
    on, off = count_ties(data, state, 0, len(data.size))
    for i in range(len(pattern)):
        p, change = pattern[i], -width[i] if present[member[i]] else width[i]
        gain = -_touched(data, prior, state, p) - density_term(prior, on, off)
        set_ties(data, state, p, state.ties[p] + change)
        gain += _touched(data, prior, state, p) + density_term(prior, on + change, off - change)
        if gain > threshold[i]:
            present[member[i]] = not present[member[i]]
            on, off, gains[i] = on + change, off - change, gain
        else:
            set_ties(data, state, p, state.ties[p] - change)
            gains[i] = np.nan


def modal_network(
    problem: Problem,
    candidates: np.ndarray,
    density: float,
    population: np.ndarray,
    rng: np.random.Generator,
) -> np.ndarray:
    """The most probable network, per cell, by annealing from each row of log odds.

    The log joint is convex in a pattern's count, so whole patterns flip. Populations are held at
    the given values. Of the results, each block keeps its best.
    """
    data, prior = problem.patterns, problem.prior
    unseen = np.count_nonzero(problem.pattern_of < 0)
    if problem.learnt:  # unreported ties all follow the majority
        prior = prior._replace(
            density=prior.density + unseen * np.array([density > 0.5, density <= 0.5])
        )
    scorer = Scorer(problem, rng)
    scorer.prior = prior

    def score(present: np.ndarray) -> np.ndarray:
        return scorer.draw(np.where(present, np.inf, -np.inf)[None], population=population).joint[0]

    results = []
    for log_odds in candidates:
        present = log_odds > 0
        doubtful = np.flatnonzero(np.abs(log_odds) < 5)
        work = np.sum(data.stop[doubtful] - data.start[doubtful], dtype=float)
        heats = np.append(np.geomspace(0.7, 0.05, int(min(60, 2e6 // (work + 1)))), [0, 0])
        results.append((score(present), present.copy()))
        for heat in heats:
            threshold = 1e-9 - heat * rng.standard_exponential(len(doubtful))
            flips = doubtful, doubtful, data.size[doubtful].astype(np.int64), present, threshold
            try_flips(data, prior, scorer.state, *flips, np.empty(len(doubtful)))
        results.append((score(present), present))
    joints, networks = map(np.array, zip(*results, strict=True))
    mixed = networks[joints[:, :-1].argmax(axis=0)[scorer.block_of], np.arange(len(data.size))]
    totals = joints.sum(axis=1)
    best = mixed if score(mixed).sum() >= totals.max() else networks[totals.argmax()]
    return problem.to_cells(best.astype(float), density) > 0.5
