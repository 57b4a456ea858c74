"""The joint posterior with the network summed out: Hoff's predictor meets Koskinen's weights.

A pair with prior log odds η, whose reports have weight of evidence w, has posterior log odds η + w.
It adds log(1 + e^(η + w)) − log(1 + e^η) to the log density. The slope of that in w is the tie's
posterior probability, and in η it is the posterior less the prior probability.
"""

from typing import NamedTuple

import numpy as np

from ...fastmath import exp32, f32, log32
from ...hmc import Work, transitions
from ...jit import VECTORISE, helper, kernel
from ...lsm.terms import Terms, begin, finish, predict, pull_back
from ..summed.accuracy import Accuracy, settle, weigh


class Target(NamedTuple):
    """A survey and a joint model. θ holds the structure's parameters, and then the competences."""

    terms: Terms
    accuracy: Accuracy
    halves: np.ndarray  # (2, chunk, cell): the nodes whose sum is a pair's weight of evidence
    # Scratch space:
    eta: np.ndarray  # terms.eta as one row
    present: np.ndarray  # (chunk, cell): each tie's posterior probability


@helper(fastmath=VECTORISE)
def _pairs(t: Target, chunk: int, value: bool) -> float:
    """Replace η by its slope, and pass the weights' slopes on to their nodes."""
    left, right, eta, present = t.halves[0, chunk], t.halves[1, chunk], t.eta, t.present[chunk]
    sums, slopes, result = t.accuracy.sums, t.accuracy.slopes, 0.0
    for c in range(len(eta)):
        present[c] = eta[c] + f32(sums[left[c]] + sums[right[c]])
    if value:
        for c in range(len(eta)):
            ratio = (f32(1) + exp32(-abs(present[c]))) / (f32(1) + exp32(-abs(eta[c])))
            result += max(present[c], f32(0)) - max(eta[c], f32(0)) + log32(ratio)
    for c in range(len(eta)):
        present[c] = f32(1) / (f32(1) + exp32(-present[c]))
        eta[c] = present[c] - f32(1) / (f32(1) + exp32(-eta[c]))
    for c in range(len(eta)):
        slopes[left[c]] += present[c]
        slopes[right[c]] += present[c]
    return result


@helper(fastmath=VECTORISE)
def log_density(t: Target, theta: np.ndarray, grad: np.ndarray, value: bool) -> float:
    """This target's :data:`cssnb.hmc.Density`."""
    result = 0.0
    weigh(t.accuracy, theta, value)
    begin(t.terms, theta, grad)
    for chunk in range(len(t.present)):
        predict(t.terms, theta, chunk)
        result += _pairs(t, chunk, value)
        pull_back(t.terms, theta, chunk, grad)
    result += finish(t.terms, theta, grad, value)
    return result + settle(t.accuracy, theta, grad, -np.inf, value)


@kernel(_nrt=False, fastmath=VECTORISE)
def advance(t: Target, work: Work) -> float:
    """:func:`cssnb.hmc.transitions` for this target."""
    return transitions(log_density, t, work, work.tuning.step, 0, len(work.momenta))


@kernel(_nrt=False, fastmath=VECTORISE)
def record(
    t: Target, thetas: np.ndarray, grad: np.ndarray, cells: np.ndarray, out: np.ndarray
) -> None:
    """Write these cells' posterior probabilities, a row for each θ."""
    for d in range(len(thetas)):
        weigh(t.accuracy, thetas[d], False)
        begin(t.terms, thetas[d], grad)
        for chunk in range(len(t.present)):
            predict(t.terms, thetas[d], chunk)
            _pairs(t, chunk, False)
        for p in range(len(cells)):
            out[d, p] = t.present.flat[cells[p]]
