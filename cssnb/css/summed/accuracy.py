"""The competences' part of a summed-out density: weights of evidence, priors and the gradient.

A tie with prior log odds η and weight of evidence w multiplies the probability that its reports
have in an empty network by (1 + e^(η + w)) / (1 + e^η). A density uses this module like so::

    weigh(acc, theta, value)     # acc.sums now holds w for each node
    ...                          # add up those factors' logs, and their slopes into acc.slopes
    rest = settle(acc, theta, grad, log_mirror)

θ holds each category's two log odds, less its population's mean if it has one. Arrays with an axis
of four follow the outcomes: hit, miss, rejection, false alarm. The mirror image reverses that axis.
"""

import math
from typing import NamedTuple

import numpy as np

from ...fastmath import exp32, f32, log32
from ...jit import VECTORISE, helper
from ..population import population_shapes
from ..special import log_beta, softplus


class Accuracy(NamedTuple):
    """What the competences need. Categories that share their priors form a segment."""

    first: int  # where the sensitivities start in θ; the specificities follow
    edges: np.ndarray  # segment g holds categories edges[g] to edges[g + 1] − 1
    priors: np.ndarray  # (segment, 2, 4): as PriorArrays.population
    means: np.ndarray  # (segment, 2): where in θ a population's mean and log spread are, or −1
    said: np.ndarray  # (2, category): how many reports say no, and yes
    left: np.ndarray  # nodes are the noes, the yeses, these shared sums, and last a 0
    right: np.ndarray
    upright: bool  # whether informants who are on the whole worse than chance are ruled out
    # Scratch space, which makes an Accuracy one chain's own:
    log_odds: np.ndarray  # (2, category)
    logs: np.ndarray  # (4, category): each outcome's log probability
    chances: np.ndarray  # (2, category): of a miss, and of a false alarm
    segments: np.ndarray  # (segment, 2, 4): the priors' shapes, and the sums of `logs`
    sums: np.ndarray  # per node
    slopes: np.ndarray  # per node: the expected number of present ties that include it
    mirrored: np.ndarray  # one number: the probability that θ stands for its mirror image


@helper(fastmath=VECTORISE)
def _logs(x: np.ndarray, right: np.ndarray, wrong: np.ndarray, chance: np.ndarray) -> None:
    for c in range(len(x)):  # single precision, for the gradient
        odds = exp32(-f32(x[c]))
        series = odds * (f32(1) - odds * (f32(0.5) - odds * f32(1 / 3)))
        value = -series if odds < f32(0.01) else -log32(f32(1) + odds)
        right[c], wrong[c], chance[c] = value, value - x[c], odds / (f32(1) + odds)


@helper(fastmath=VECTORISE)
def place(acc: Accuracy, theta: np.ndarray) -> None:
    """Fill ``acc.log_odds`` from θ."""
    for s in range(2):
        x, given = acc.log_odds[s], theta[acc.first + s * acc.said.shape[1] :]
        for g in range(len(acc.means)):
            mean = theta[acc.means[g, s]] if acc.means[g, s] >= 0 else 0.0
            for c in range(acc.edges[g], acc.edges[g + 1]):
                x[c] = given[c] + mean


@helper(fastmath=VECTORISE)
def weigh(acc: Accuracy, theta: np.ndarray, value: bool) -> None:
    """Fill ``acc.sums`` with each node's weight of evidence, and clear ``acc.slopes``."""
    size, logs, sums = acc.said.shape[1], acc.logs, acc.sums
    place(acc, theta)
    for s in range(2):
        x = acc.log_odds[s]
        _logs(x, logs[2 * s], logs[2 * s + 1], acc.chances[s])
        for c in range(size if value else 0):
            logs[2 * s, c] = -softplus(-x[c])
            logs[2 * s + 1, c] = logs[2 * s, c] - x[c]
    yeses, nodes = sums[size:], sums[2 * size :]
    for c in range(size):
        sums[c], yeses[c] = logs[1, c] - logs[2, c], logs[0, c] - logs[3, c]
    for i in range(len(acc.left)):
        nodes[i] = sums[acc.left[i]] + sums[acc.right[i]]
    for i in range(len(sums)):
        acc.slopes[i] = 0


@helper(fastmath=VECTORISE)
def _digamma(x: float) -> float:
    steps = 1 / x + 1 / (x + 1) + 1 / (x + 2) + 1 / (x + 3)
    return math.log(x + 4) - (0.5 + 1 / (12 * (x + 4))) / (x + 4) - steps


@helper(fastmath=VECTORISE)
def _priors(acc: Accuracy, theta: np.ndarray) -> tuple[float, float]:
    """Fill ``acc.segments``. Returns the competences' unnormalised log prior, and its mirror's."""
    plain = mirror = 0.0
    for g in range(len(acc.means)):
        shapes, totals = acc.segments[g, 0], acc.segments[g, 1]
        for s in range(2):
            at, a, b = acc.means[g, s], acc.priors[g, s, 0], acc.priors[g, s, 1]
            if at >= 0:
                a, b = population_shapes(theta[at], theta[at + 1])
            shapes[2 * s], shapes[2 * s + 1] = a, b
        for k in range(4):
            total = 0.0
            for c in range(acc.edges[g], acc.edges[g + 1]):
                total += acc.logs[k, c]
            totals[k] = total
            plain, mirror = plain + shapes[k] * total, mirror + shapes[3 - k] * total
    return plain, mirror


@helper(fastmath=VECTORISE)
def _population(
    acc: Accuracy, theta: np.ndarray, grad: np.ndarray, g: int, s: int, value: bool
) -> float:
    """The Beta's constant and, for a population, its own log prior and the slopes of both."""
    at, row, w = acc.means[g, s], acc.priors[g, s], acc.mirrored[0]
    a, b, totals = acc.segments[g, 0, 2 * s], acc.segments[g, 0, 2 * s + 1], acc.segments[g, 1]
    count = float(acc.edges[g + 1] - acc.edges[g])
    result = -count * log_beta(a, b) if value else 0.0
    if at < 0:
        return result
    both, mean = _digamma(a + b), a / (a + b)
    by_a = a * ((1 - w) * totals[2 * s] + w * totals[3 - 2 * s] + count * (both - _digamma(a)))
    by_b = b * ((1 - w) * totals[2 * s + 1] + w * totals[2 - 2 * s] + count * (both - _digamma(b)))
    gap = (theta[at + 1] - row[2]) / row[3]
    grad[at] += (by_a - row[1]) * mean + (row[0] - by_b) * (b / (a + b))
    grad[at + 1] = -2 * (by_a + by_b) - gap / row[3]
    if not value:
        return 0.0
    other = acc.means[g, 1 - s]
    partner = (
        theta[other] if other >= 0 else math.log(acc.priors[g, 1 - s, 0] / acc.priors[g, 1 - s, 1])
    )
    if theta[at] + partner < 0:  # a population is better than chance
        return -np.inf
    if abs(gap) > 10:  # the prior has no mass here, and the Beta's terms cancel to rounding error
        return -np.inf
    result -= row[0] * softplus(-theta[at]) + row[1] * softplus(theta[at])
    return result - gap * gap / 2


@helper(fastmath=VECTORISE)
def settle(
    acc: Accuracy, theta: np.ndarray, grad: np.ndarray, log_mirror: float, value: bool
) -> float:
    """Write the competences' and populations' gradient, and return their part of the log density.

    The priors of θ and of its mirror image are added, the second times e^``log_mirror``.
    """
    size, slopes = acc.said.shape[1], acc.slopes
    nodes, hits = slopes[2 * size :], slopes[size:]
    for i in range(len(acc.left) - 1, -1, -1):
        slopes[acc.left[i]] += nodes[i]
        slopes[acc.right[i]] += nodes[i]
    plain, mirror = _priors(acc, theta)
    gain = mirror + log_mirror - plain
    result = max(plain, mirror + log_mirror) + softplus(-abs(gain))  # the lesser may be −1e100
    w = acc.mirrored[0] = 1 / (1 + math.exp(-gain)) if gain > -40 else 0.0
    for g in range(len(acc.means)):
        shapes = acc.segments[g, 0]
        for s in range(2):
            a = (1 - w) * shapes[2 * s] + w * shapes[3 - 2 * s]
            b = (1 - w) * shapes[2 * s + 1] + w * shapes[2 - 2 * s]
            into, total = grad[acc.first + s * size :], 0.0
            for c in range(acc.edges[g], acc.edges[g + 1]):
                right = a + (acc.said[0, c] - slopes[c] if s else hits[c])
                wrong = b + (acc.said[1, c] - hits[c] if s else slopes[c])
                into[c] = (right + wrong) * acc.chances[s, c] - wrong
                total += into[c]
            if acc.means[g, s] >= 0:
                grad[acc.means[g, s]] = total
            result += _population(acc, theta, grad, g, s, value)
    if not value:
        return 0.0
    edge = 0.0
    for c in range(size):
        result += acc.said[0, c] * acc.logs[2, c] + acc.said[1, c] * acc.logs[3, c]
        edge += (acc.said[0, c] + acc.said[1, c]) * (acc.log_odds[0, c] + acc.log_odds[1, c])
    return -np.inf if acc.upright and edge < 0 else result
