"""The blocked Gibbs sampler's two steps: all ties given competences, and the reverse."""

import math
from typing import NamedTuple

import numpy as np

from ..fastmath import exp32, f32, log32
from ..jit import VECTORISE, helper
from .patterns import Patterns
from .problem import PriorArrays, Problem
from .special import HALF, draw_above, draw_log_odds, softplus

#: How far an over-relaxed competence swings to the other side of its conditional mean.
SWING = 0.8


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
    sums: np.ndarray  # scratch, per node
    log_odds: np.ndarray  # scratch, per pattern
    rare: np.ndarray  # scratch, per pattern: the probability of the less likely value
    hazard: np.ndarray  # scratch, per pattern: −log(1 − rare)


def empty_state(problem: Problem) -> State:
    """The empty network, with each population at the centre of its prior."""
    data, prior = problem.patterns, problem.prior
    count, size = len(prior.shapes), len(data.size)
    with np.errstate(divide="ignore"):
        means = np.clip(np.log(prior.population[..., 0] / prior.population[..., 1]), -300, 300)
    means += np.maximum(0, 0.1 - means.sum(axis=1))[:, None] * (prior.population[..., 3] > 0)
    return State(
        np.zeros(size, np.int32),
        np.zeros(2 * count, np.int64),
        *np.zeros((2, count, 2)),
        np.zeros(1),
        np.stack([means, prior.population[..., 2]], axis=-1),
        prior.shapes.copy(),
        np.zeros(size, np.int32),
        np.zeros(2 * count + len(data.left) + 1),
        *np.zeros((3, size), np.float32),
    )


@helper(_nrt=False, forceinline=True)
def set_ties(data: Patterns, state: State, p: int, count: int) -> None:
    """Make ``count`` of pattern p's ties present. The counts change only when a tie flips."""
    change = count - state.ties[p]
    if change:
        state.ties[p] = count
        for r in range(data.start[p], data.stop[p]):
            state.on_ties[data.codes[r]] += change


@helper(_nrt=False, forceinline=True)
def tally(data: Patterns, state: State, c: int) -> tuple[float, float, float, float]:
    """Category c's hits, misses, correct rejections and false alarms."""
    hits, misses = state.on_ties[2 * c + 1], state.on_ties[2 * c]
    rejections, alarms = data.total[2 * c] - misses, data.total[2 * c + 1] - hits
    return float(hits), float(misses), float(rejections), float(alarms)


@helper(_nrt=False)
def weigh_reports(data: Patterns, prior: PriorArrays, state: State) -> None:
    """Each pattern's log odds: its prior's, plus the weight of evidence of each report."""
    sums, leaves = state.sums, 2 * len(state.competence)
    for c in range(len(state.competence)):
        log_miss, log_alarm = state.log_wrong[c, 0], state.log_wrong[c, 1]
        sums[2 * c] = log_miss - (state.competence[c, 1] + log_alarm)  # the weight of a no
        sums[2 * c + 1] = state.competence[c, 0] + log_miss - log_alarm  # and of a yes
    nodes = sums[leaves:]
    for i in range(len(data.left)):  # shared partial sums: see patterns.py
        nodes[i] = sums[data.left[i]] + sums[data.right[i]]
    density = state.density[0]
    for p in range(len(data.root)):
        state.log_odds[p] = sums[data.root[p]] + prior.offset[p] + density


@helper(_nrt=False, fastmath=VECTORISE)
def _hazards(log_odds: np.ndarray, rare: np.ndarray, hazard: np.ndarray) -> None:
    for p in range(len(log_odds)):  # single precision, eight at a time
        odds = exp32(-min(abs(log_odds[p]), f32(40)))
        rare[p] = odds / (f32(1) + odds)
        series = odds * (f32(1) - odds * (f32(0.5) - odds * f32(1 / 3)))
        hazard[p] = series if odds < f32(0.01) else log32(f32(1) + odds)


@helper(_nrt=False)
def draw_ties(
    data: Patterns, state: State, first: int, last: int, rng: np.random.Generator
) -> None:
    """Draw the ties of patterns first to last − 1 from ``state.log_odds``.

    Most ties take their likelier value, so one exponential clock skips to the next that does not.
    """
    _hazards(state.log_odds[first:last], state.rare[first:last], state.hazard[first:last])
    clock = rng.standard_exponential()
    for p in range(np.uint64(first), np.uint64(last)):
        waiting, surprises, hazard = float(data.size[p]), 0, state.hazard[p]
        while clock < waiting * hazard:
            waiting -= np.floor(clock / hazard) + 1
            surprises += 1
            clock = rng.standard_exponential()
        clock -= waiting * hazard
        set_ties(data, state, p, data.size[p] - surprises if state.log_odds[p] > 0 else surprises)


@helper(_nrt=False, forceinline=True)
def _put(state: State, c: int, s: int, log_odds: float) -> None:
    state.competence[c, s], state.log_wrong[c, s] = log_odds, -softplus(log_odds)


@helper(_nrt=False, forceinline=True)
def _swing(state: State, c: int, s: int, a: float, b: float, rng: np.random.Generator) -> None:
    """Over-relaxation: propose the far side of Beta(a, b)'s normal approximation, and correct."""
    centre, variance = math.log((a - 0.5) / (b - 0.5)), 1 / (a - 0.5) + 1 / (b - 0.5)
    old = state.competence[c, s] - centre
    new = math.sqrt((1 - SWING**2) * variance) * rng.standard_normal() - SWING * old
    log_wrong = -math.log(1 + math.exp(centre + new))
    gain = a * (new - old) + (a + b) * (log_wrong - state.log_wrong[c, s])
    gain += (new * new - old * old) / (2 * variance)
    if gain > 0 or rng.standard_exponential() > -gain:
        state.competence[c, s], state.log_wrong[c, s] = centre + new, log_wrong


@helper(_nrt=False, forceinline=True)
def posterior_shapes(
    data: Patterns, prior: PriorArrays, state: State, c: int
) -> tuple[float, float, float, float]:
    """The shapes of category c's sensitivity and specificity, given the ties."""
    hits, misses, rejections, alarms = tally(data, state, c)
    a, b = state.shapes[c, 0, 0], state.shapes[c, 0, 1]
    if prior.tied:
        return a + hits + rejections, b + misses + alarms, HALF, HALF
    return a + hits, b + misses, state.shapes[c, 1, 0] + rejections, state.shapes[c, 1, 1] + alarms


@helper(_nrt=False)
def draw_competences(
    data: Patterns, prior: PriorArrays, state: State, fresh: bool, rng: np.random.Generator
) -> None:
    """Draw every competence from its Beta given the ties; ``fresh`` forgets the present values."""
    for c in range(len(state.competence)):
        shapes = posterior_shapes(data, prior, state, c)
        if prior.ordered:
            hit, alarm = draw_above(shapes[0], shapes[1], shapes[3], shapes[2], rng)
            _put(state, c, 0, hit)
            _put(state, c, 1, -alarm)
        else:
            for s in range(1 if prior.tied else 2):
                a, b = (shapes[0], shapes[1]) if s == 0 else (shapes[2], shapes[3])
                if fresh or min(a, b) < 3 or a + b > 1e8:
                    _put(state, c, s, draw_log_odds(a, b, rng))
                else:
                    _swing(state, c, s, a, b, rng)
        if prior.tied:
            _put(state, c, 1, state.competence[c, 0])


@helper(_nrt=False)
def count_ties(data: Patterns, state: State, first: int, last: int) -> tuple[float, float]:
    """How many ties of patterns first to last − 1 are present, and how many absent."""
    present, size = 0, 0
    for p in range(np.uint64(first), np.uint64(last)):
        present += state.ties[p]
        size += data.size[p]
    return float(present), float(size - present)
