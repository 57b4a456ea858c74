"""The blocked Gibbs sampler's two steps: all ties given competences, and the reverse."""

import math
from typing import Any, NamedTuple

import numpy as np

from ..fastmath import exp32, exp64, f32, log32, log64
from ..jit import VECTORISE, copy, helper
from .patterns import Patterns
from .problem import PriorArrays, Problem
from .special import CERTAIN, HALF, draw_above, draw_log_odds, exponential, softplus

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
    drawn: np.ndarray  # scratch, per pattern: the ties after a sweep
    waiting: np.ndarray  # scratch, per pattern: how many ties may take the less likely value
    sums: np.ndarray  # scratch, per node
    log_odds: np.ndarray  # scratch, per pattern
    rare: np.ndarray  # scratch, per pattern: the probability of the less likely value
    hazard: np.ndarray  # scratch, per pattern: −log P(the less likely value is not drawn)
    mass: np.ndarray  # scratch, per pattern: waiting × hazard
    swings: np.ndarray  # scratch: (9, competence), padded to whole vectors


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


@helper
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
    left, right, density = data.halves[0], data.halves[1], state.density[0]
    for p in range(len(left)):
        state.log_odds[p] = sums[left[p]] + sums[right[p]] + (prior.offset[p] + density)


@helper(forceinline=True)
def _run_down(mass: np.ndarray, i: Any, stop: Any, clock: float) -> tuple[Any, float]:
    """Where an exponential clock runs out, and what it then shows: event i has hazard mass[i]."""
    while i < stop and clock >= mass[i]:
        clock -= mass[i]
        i += np.uint64(1)
    return i, clock


@helper(fastmath=VECTORISE, forceinline=True)
def _hazards(data: Patterns, state: State, span: range, above: np.float32) -> None:
    """Give every tie its likelier value in ``drawn``, and work out the chances of the other."""
    log_odds, rare, hazard = state.log_odds, state.rare, state.hazard
    for p in span:  # single precision, many at a time
        hazard[p] = exp32(-min(abs(log_odds[p]), f32(40)))
    for p in span:
        odds = hazard[p]
        rare[p] = odds / (f32(1) + odds)
        chance = odds if abs(log_odds[p]) > above else rare[p]
        series = chance * (f32(1) + chance * (f32(0.5) + chance * f32(1 / 3)))
        hazard[p] = series if chance < f32(0.01) else -log32(f32(1) - chance)
    for p in span:
        size, ties, likely = data.size[p], state.ties[p], log_odds[p] > 0
        settled = ties if likely else np.int32(size - ties)
        state.waiting[p] = settled if abs(log_odds[p]) > above else size
        state.drawn[p] = size if likely else np.int32(0)
        state.mass[p] = state.waiting[p] * np.float64(hazard[p])


@helper(fastmath=VECTORISE)
def draw_ties(
    data: Patterns, state: State, first: int, last: int, relax: bool, rng: np.random.Generator
) -> None:
    """Draw the ties of patterns first to last − 1 from ``state.log_odds``.

    Most ties take their likelier value, so one exponential clock skips to the next that does not.
    To ``relax`` is to offer every tie a Metropolis flip instead, which moves more often than a
    fresh draw. Ties at nearly even odds are always drawn afresh, or they would just alternate.
    """
    start, stop = np.uint64(first), np.uint64(last)
    span = range(start, stop)
    _hazards(data, state, span, f32(0.1 if relax else np.inf))
    p, clock = _run_down(state.mass, start, stop, exponential(rng))
    while p < stop:
        waiting = state.waiting[p]
        waiting -= min(int(clock / state.hazard[p]) + 1, waiting) if waiting > 1 else 1
        state.drawn[p] += -1 if state.log_odds[p] > 0 else 1
        state.waiting[p], state.mass[p] = waiting, waiting * np.float64(state.hazard[p])
        p, clock = _run_down(state.mass, p, stop, exponential(rng))
    changes = np.uint64(0)
    for p in span:
        state.waiting[changes] = p  # lists the patterns that change, with no branch to mispredict
        changes += np.uint64(state.drawn[p] != state.ties[p])
    for i in range(changes):
        changed = np.uint64(state.waiting[i])
        set_ties(data, state, changed, state.drawn[changed])


@helper(forceinline=True)
def put(state: State, c: int, s: int, log_odds: float) -> None:
    """Set category c's sensitivity (s = 0) or specificity."""
    state.competence[c, s], state.log_wrong[c, s] = log_odds, -softplus(log_odds)


@helper(fastmath=VECTORISE)
def _propose(swings: np.ndarray) -> None:
    """Over-relaxation: propose the far side of each Beta, on a scale where it is nearly normal.

    That scale is a power of the odds. Rows 0 to 2 of ``swings`` hold a − ⅓, b − ⅓ and a standard
    normal; rows 2 to 4 get the proposal's log odds, its log(1 − η) and the log Metropolis ratio.
    Several short loops keep the processor busier than one long one.
    """
    a, b, new, wrong, gain = swings[0], swings[1], swings[2], swings[3], swings[4]
    centre, power, old, old_wrong = swings[5], swings[6], swings[7], swings[8]
    for i in range(len(a)):
        centre[i] = log64(a[i] / b[i])
        skew = (b[i] - a[i]) / (3 * (a[i] + b[i]))
        power[i] = math.copysign(max(abs(skew), 0.01), skew)  # removes the skew
    for i in range(len(a)):
        here = exp64(power[i] * (old[i] - centre[i])) - 1
        variance = power[i] ** 2 * (a[i] + b[i]) / (a[i] * b[i])
        there = math.sqrt((1 - SWING**2) * variance) * new[i] - SWING * here
        inside = min(here, there) > 1e-3 - 1
        gain[i] = 0.5 * (there * there - here * here) / variance if inside else -np.inf
        new[i] = max(1 + there, 1e-3)
    for i in range(len(a)):
        new[i] = centre[i] + log64(new[i]) / power[i]
    for i in range(len(a)):
        wrong[i] = 1 + exp64(min(max(new[i], -CERTAIN), CERTAIN))
    for i in range(len(a)):
        wrong[i] = -log64(wrong[i])
    for i in range(len(a)):
        ratio = gain[i] + (a[i] + 1 / 3 - power[i]) * (new[i] - old[i])
        ratio += (a[i] + b[i] + 2 / 3) * (wrong[i] - old_wrong[i])
        gain[i] = -min(ratio, 0.0) if a[i] > 0.5 else np.inf


@helper(forceinline=True)
def posterior_shapes(
    data: Patterns, prior: PriorArrays, state: State, c: int
) -> tuple[float, float, float, float]:
    """The shapes of category c's sensitivity and specificity, given the ties."""
    hits, misses, rejections, alarms = tally(data, state, c)
    a, b = state.shapes[c, 0, 0], state.shapes[c, 0, 1]
    if prior.tied:
        return a + hits + rejections, b + misses + alarms, HALF, HALF
    return a + hits, b + misses, state.shapes[c, 1, 0] + rejections, state.shapes[c, 1, 1] + alarms


@helper
def draw_competences(
    data: Patterns, prior: PriorArrays, state: State, fresh: bool, rng: np.random.Generator
) -> None:
    """Draw every competence from its Beta given the ties; ``fresh`` forgets the present values."""
    swings, fresh = state.swings, fresh or prior.ordered or prior.tied
    for c in range(len(state.competence)):
        shapes = posterior_shapes(data, prior, state, c)
        if prior.ordered:
            hit, alarm = draw_above(shapes[0], shapes[1], shapes[3], shapes[2], rng)
            put(state, c, 0, hit)
            put(state, c, 1, -alarm)
        else:
            for s in range(1 if prior.tied else 2):
                a, b = (shapes[0], shapes[1]) if s == 0 else (shapes[2], shapes[3])
                if fresh or min(a, b) < 1 or not 12 < a + b < 1e8:
                    put(state, c, s, draw_log_odds(a, b, rng))
                    swings[0, 2 * c + s] = swings[1, 2 * c + s] = 0.5  # marks it as done
                else:
                    swings[0, 2 * c + s], swings[1, 2 * c + s] = a - 1 / 3, b - 1 / 3
                    swings[2, 2 * c + s] = rng.standard_normal()
        if prior.tied:
            put(state, c, 1, state.competence[c, 0])
    if fresh:
        return
    log_odds, log_wrong = state.competence.reshape(-1), state.log_wrong.reshape(-1)
    copy(log_odds, swings[7])
    copy(log_wrong, swings[8])
    _propose(swings)
    i, count = np.uint64(0), np.uint64(len(log_odds))
    while i < count:
        rejected = _run_down(swings[4], i, count, exponential(rng))[0]
        if rejected < count:
            swings[2, rejected], swings[3, rejected] = log_odds[rejected], log_wrong[rejected]
        i = rejected + np.uint64(1)
    copy(swings[2, :count], log_odds)
    copy(swings[3, :count], log_wrong)


@helper
def count_ties(data: Patterns, state: State, first: int, last: int) -> tuple[float, float]:
    """How many ties of patterns first to last − 1 are present, and how many absent."""
    present, size = 0, 0
    for p in range(np.uint64(first), np.uint64(last)):
        present += state.ties[p]
        size += data.size[p]
    return float(present), float(size - present)
