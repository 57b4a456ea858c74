"""Over-relaxation: each competence is offered the far side of its Beta, with a Metropolis test.

The reflection is made on a power of the odds, on which a Beta is nearly normal. Competences are
numbered 2 × category + (0 for a sensitivity, 1 for a specificity).
"""

import math

import numpy as np

from ..fastmath import exp64, log64
from ..jit import VECTORISE, copy, helper
from .special import CERTAIN, exponential, run_down
from .state import State

#: How far an over-relaxed competence swings to the other side of its conditional mean.
SWING = 0.8
#: The rows of ``state.swings``.
A, B, NEW, WRONG, HAZARD, CENTRE, POWER, OLD, OLD_WRONG = range(9)


@helper(forceinline=True)
def offer(state: State, i: int, a: float, b: float, noise: float) -> None:
    """Have :func:`relax` move competence i within Beta(a, b), by a standard normal ``noise``."""
    state.swings[A, i], state.swings[B, i], state.swings[NEW, i] = a - 1 / 3, b - 1 / 3, noise


@helper(forceinline=True)
def hold(state: State, i: int) -> None:
    """Have it leave competence i alone. No offer has shapes this low."""
    state.swings[A, i] = state.swings[B, i] = 0.5


@helper(fastmath=VECTORISE)
def _propose(swings: np.ndarray) -> None:
    """Fill in each proposal's log odds, its log(1 − η) and the hazard of its rejection.

    Several short loops keep the processor busier than one long one.
    """
    a, b, new, wrong, gain = swings[A], swings[B], swings[NEW], swings[WRONG], swings[HAZARD]
    centre, power, old, old_wrong = swings[CENTRE], swings[POWER], swings[OLD], swings[OLD_WRONG]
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


@helper
def relax(state: State, rng: np.random.Generator) -> None:
    """Make every offer. Nearly all are accepted, so a clock skips to the next that is not."""
    swings = state.swings
    copy(state.competence, swings[OLD])
    copy(state.log_wrong, swings[OLD_WRONG])
    _propose(swings)
    i, count = np.uint64(0), np.uint64(state.competence.size)
    while i < count:
        i = run_down(swings[HAZARD], i, count, exponential(rng))[0]
        if i < count:
            swings[NEW, i], swings[WRONG, i] = swings[OLD, i], swings[OLD_WRONG, i]
        i += np.uint64(1)
    copy(swings[NEW, :count], state.competence)
    copy(swings[WRONG, :count], state.log_wrong)
