"""The blocked Gibbs sampler's two steps: all ties given competences, and the reverse."""

import numpy as np

from ..fastmath import exp32, f32, log32
from ..jit import VECTORISE, helper
from .patterns import Patterns
from .problem import PriorArrays
from .relax import hold, offer, relax
from .special import HALF, draw_above, draw_log_odds, exponential, run_down
from .state import State, put, set_ties, tally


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
    data: Patterns, state: State, first: int, last: int, flip: bool, rng: np.random.Generator
) -> None:
    """Draw the ties of patterns first to last − 1 from ``state.log_odds``.

    Most ties take their likelier value, so one exponential clock skips to the next that does not.
    To ``flip`` is to offer every tie a Metropolis flip instead, which moves more often than a
    fresh draw. Ties at nearly even odds are always drawn afresh, or they would just alternate.
    """
    start, stop = np.uint64(first), np.uint64(last)
    span = range(start, stop)
    _hazards(data, state, span, f32(0.1 if flip else np.inf))
    p, clock = run_down(state.mass, start, stop, exponential(rng))
    while p < stop:
        waiting = state.waiting[p]
        waiting -= min(int(clock / state.hazard[p]) + 1, waiting) if waiting > 1 else 1
        state.drawn[p] += -1 if state.log_odds[p] > 0 else 1
        state.waiting[p], state.mass[p] = waiting, waiting * np.float64(state.hazard[p])
        p, clock = run_down(state.mass, p, stop, exponential(rng))
    changes = np.uint64(0)
    for p in span:
        state.waiting[changes] = p  # lists the patterns that change, with no branch to mispredict
        changes += np.uint64(state.drawn[p] != state.ties[p])
    for i in range(changes):
        changed = np.uint64(state.waiting[i])
        set_ties(data, state, changed, state.drawn[changed])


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
    fresh = fresh or prior.ordered or prior.tied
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
                    hold(state, 2 * c + s)
                else:
                    offer(state, 2 * c + s, a, b, rng.standard_normal())
        if prior.tied:
            put(state, c, 1, state.competence[c, 0])
    if not fresh:
        relax(state, rng)
