"""The summed-out posterior under a learnt density, and the moves that sample it.

θ[0] is the density's log odds. A network and its mirror image explain the reports equally well, so
the target adds their two priors, and each draw is afterwards given to one of them by its share.
"""

import math
from typing import NamedTuple

import numpy as np

from ...fastmath import exp32, f32, log32
from ...hmc import Work, transitions
from ...jit import VECTORISE, copy, helper, kernel
from ..special import softplus
from .accuracy import Accuracy, place, settle, weigh

CHUNK = 1024  # patterns at a time, which stay in the fastest cache
STRIDE = 32  # rows of `noes` start and end at multiples of this, so that they vectorise whole


class Target(NamedTuple):
    """A survey and a model, packed for the sampler."""

    accuracy: Accuracy
    halves: np.ndarray  # (2, pattern): the two nodes whose sum is its weight of evidence
    size: np.ndarray  # per pattern: how many ties have it
    noes: np.ndarray  # (category, category), above the diagonal: ties with just these two noes
    ties: float  # how many have a report
    precise: bool  # whether some pattern is too common for single precision
    shapes: tuple[float, float]  # of the density's prior
    slides: int  # moves along the ridge before each trajectory
    # Scratch space:
    chunk: np.ndarray
    by_no: np.ndarray  # (2, category): the odds that a no brings, and its slope
    proposal: np.ndarray  # (2, parameter): θ and its gradient


@helper(fastmath=VECTORISE)
def _patterns(t: Target, density: float, value: bool) -> float:
    """Σ log(1 + odds) over the listed patterns."""
    sums, slopes, chunk, result = t.accuracy.sums, t.accuracy.slopes, t.chunk, 0.0
    for first in range(0, len(t.size), CHUNK):
        left, right, size = t.halves[0][first:], t.halves[1][first:], t.size[first : first + CHUNK]
        for p in range(len(size)):
            chunk[p] = sums[left[p]] + sums[right[p]] + density
        if value and t.precise:
            for p in range(len(size)):
                result += size[p] * softplus(sums[left[p]] + sums[right[p]] + density)
        elif value:
            for p in range(len(size)):
                x = chunk[p]
                result += size[p] * (max(x, f32(0)) + log32(f32(1) + exp32(-abs(x))))
        present = f32(0)
        for p in range(len(size)):
            chunk[p] = size[p] / (f32(1) + exp32(-chunk[p]))
            present += chunk[p]
        for p in range(len(size)):
            slopes[left[p]] += chunk[p]
            slopes[right[p]] += chunk[p]
        t.proposal[1, 0] += present
    return result


@helper(fastmath=VECTORISE)
def _noes(t: Target, density: float, value: bool) -> float:
    """The same over ties with two noes, whose odds are a product and need no exponential."""
    odds, slopes, result = t.by_no[0], t.by_no[1], 0.0
    for c in range(len(t.noes)):
        odds[c], slopes[c] = exp32(f32(t.accuracy.sums[c] + density / 2)), 0
    for c in range(len(t.noes)):
        first, own, whole = c - c % STRIDE, odds[c], f32(0)
        sizes, others, into = t.noes[c][first:], odds[first:], slopes[first:]
        for j in range(len(sizes)):
            present = f32(sizes[j]) * (own * others[j]) / (f32(1) + own * others[j])
            whole += present
            into[j] += present
        t.accuracy.slopes[c] += whole
        t.proposal[1, 0] += whole
        if value:
            part = f32(0)
            for j in range(len(sizes)):
                part += f32(sizes[j]) * log32(f32(1) + own * others[j])
            result += float(part)
    for c in range(len(t.noes)):
        t.accuracy.slopes[c] += slopes[c]
    return result


@helper(fastmath=VECTORISE)
def log_density(t: Target, theta: np.ndarray, grad: np.ndarray, value: bool) -> float:
    """This target's :data:`cssnb.hmc.Density`."""
    density, (a, b) = theta[0], t.shapes
    weigh(t.accuracy, theta, value)
    t.proposal[1, 0] = 0
    result = _patterns(t, density, value) + _noes(t, density, value)
    result += settle(t.accuracy, theta, grad, (b - a) * density, value)
    result += a * density - (t.ties + a + b) * softplus(density)
    shape = a + t.accuracy.mirrored[0] * (b - a)
    grad[0] = t.proposal[1, 0] + shape - (t.ties + a + b) / (1 + math.exp(-density))
    return result


@helper(fastmath=VECTORISE)
def _slide(acc: Accuracy, theta: np.ndarray, new: np.ndarray, shift: float) -> float:
    """Shift the density's log odds along the ridge, into ``new``. Returns the log Jacobian.

    Each category keeps its share of yeses and its covariance with every other, which is all that
    two reports per tie can see. Populations follow their members. NaN if that cannot be done.
    """
    size = acc.said.shape[1]
    place(acc, theta)
    copy(theta, new)
    new[0] += shift
    before, after = 1 / (1 + math.exp(-theta[0])), 1 / (1 + math.exp(-new[0]))
    factor = math.sqrt(before * (1 - before) / (after * (1 - after)))
    log_jacobian = size * math.log(factor)
    for c in range(size):
        hit, alarm = 1 / (1 + math.exp(-acc.log_odds[0, c])), 1 / (1 + math.exp(acc.log_odds[1, c]))
        low = alarm + (before - after * factor) * (hit - alarm)
        high = low + factor * (hit - alarm)
        if not (0 < low < 1 and 0 < high < 1):
            return np.nan
        log_jacobian += math.log(
            hit * (1 - hit) * alarm * (1 - alarm) / (high * (1 - high) * low * (1 - low))
        )
        new[acc.first + c] += math.log(high / (1 - high)) - acc.log_odds[0, c]
        new[acc.first + size + c] += math.log((1 - low) / low) - acc.log_odds[1, c]
    for g in range(len(acc.means)):
        for s in range(2):
            if acc.means[g, s] >= 0:
                first, last, at = int(acc.edges[g]), int(acc.edges[g + 1]), acc.first + s * size
                members, change = range(at + first, at + last), 0.0
                for i in members:
                    change += (new[i] - theta[i]) / (last - first)
                for i in members:
                    new[i] -= change
                new[acc.means[g, s]] += change
    return log_jacobian


@kernel(_nrt=False, fastmath=VECTORISE)
def advance(t: Target, work: Work, noise: np.ndarray) -> float:
    """:func:`cssnb.hmc.transitions`, with Metropolis slides along the ridge between them.

    ``noise`` is (iteration, slide, 2): the shift, and the log of a uniform.
    """
    thetas, records, count = work.thetas, work.records, len(work.momenta)
    step, new, stride = work.tuning.step, t.proposal[0], 1 if t.slides else count
    for i in range(0, count, stride):
        j = i + stride
        step = transitions(log_density, t, work, step, i, j)
        for k in range(t.slides):
            log_jacobian = _slide(t.accuracy, thetas[j], new, noise[i, k, 0])
            if abs(log_jacobian) < np.inf:
                density = log_density(t, new, work.velocity, work.gain >= 0)
                if density + log_jacobian - records[i, 0] > noise[i, k, 1]:
                    records[i, 0] = density
                    copy(new, thetas[j])
    return step


@kernel(_nrt=False, fastmath=VECTORISE)
def evaluate(t: Target, thetas: np.ndarray, out: np.ndarray) -> None:
    """For each θ: its mirror image's share, and the expected number of ties."""
    for d in range(len(thetas)):
        log_density(t, thetas[d], t.proposal[0], False)
        out[d, 0], out[d, 1] = t.accuracy.mirrored[0], t.proposal[1, 0]
