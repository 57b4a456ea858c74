"""The posterior density of a latent space model: each family's kernel, joined to the terms."""

import math
from typing import NamedTuple

import numpy as np

from ..fastmath import exp32, f32, log32
from ..hmc import Work, transitions
from ..jit import VECTORISE, helper, kernel
from .terms import Terms, begin, finish, predict, pull_back

BERNOULLI, BINOMIAL, POISSON, NORMAL, MULTINOMIAL = range(5)


class Target(NamedTuple):
    """A network and a model, packed for the sampler."""

    terms: Terms
    family: int
    y: np.ndarray  # (chunk, direction × cell)
    weight: np.ndarray  # the same shape: the number of trials, and 0 for a pair that is left out
    eta: np.ndarray  # terms.eta, seen as (outcome, direction × cell)
    noise_prior: tuple[float, float]  # shape, with half the number of pairs added, and scale


# Each family replaces η by d log likelihood / dη, and returns the log likelihood if `value`.
# Slopes are single precision. So are the values for single ties, which are small; those for counts
# are differences of large numbers, and take double precision.


@helper(fastmath=VECTORISE)
def _bernoulli(y: np.ndarray, w: np.ndarray, eta: np.ndarray, value: bool) -> float:
    """The slope's logistic is Lambert's continued fraction for tanh, within 5e-5. The value is
    exact, and so the chain is."""
    result = f32(0)
    if value:
        for c in range(len(y)):
            size = abs(eta[c])
            softplus = f32(0.5) * (eta[c] + size) + log32(f32(1) + exp32(-size))
            result += y[c] * eta[c] - w[c] * softplus
    for c in range(len(y)):
        x = eta[c] if eta[c] < f32(9.9436) else f32(9.9436)  # where the fraction reaches 1
        x = x if x > f32(-9.9436) else f32(-9.9436)
        s = x * x
        above = x * (f32(8648640) + s * (f32(277200) + s * (f32(1512) + s)))
        below = f32(34594560) + s * (f32(3991680) + s * (f32(50400) + s * f32(112)))
        eta[c] = y[c] - w[c] * (f32(0.5) + above / below)
    return np.float64(result)


@helper(fastmath=VECTORISE)
def _binomial(y: np.ndarray, w: np.ndarray, eta: np.ndarray, value: bool) -> float:
    result = 0.0
    if value:
        for c in range(len(y)):
            x = np.float64(eta[c])
            result += y[c] * x - w[c] * (max(x, 0.0) + math.log1p(math.exp(-abs(x))))
    for c in range(len(y)):
        eta[c] = y[c] - w[c] / (f32(1) + exp32(-eta[c]))
    return result


@helper(fastmath=VECTORISE)
def _poisson(y: np.ndarray, w: np.ndarray, eta: np.ndarray, value: bool) -> float:
    result = 0.0
    if value:
        for c in range(len(y)):
            if w[c]:
                result += y[c] * np.float64(eta[c]) - w[c] * math.exp(np.float64(eta[c]))
    for c in range(len(y)):
        eta[c] = y[c] - w[c] * exp32(eta[c])
    return result


@helper(fastmath=VECTORISE)
def _normal(y: np.ndarray, w: np.ndarray, eta: np.ndarray, precision: float) -> float:
    result = 0.0
    for c in range(len(y)):
        residual = w[c] * (y[c] - eta[c])
        result += residual * (y[c] - eta[c])
        eta[c] = f32(precision) * residual
    return -precision * result / 2


@helper(fastmath=VECTORISE)
def _multinomial(y: np.ndarray, w: np.ndarray, up: np.ndarray, down: np.ndarray) -> float:
    result = f32(0)
    for c in range(len(y)):
        top = up[c] if up[c] > down[c] else down[c]
        top = top if top > 0 else f32(0)
        positive, negative = exp32(up[c] - top), exp32(down[c] - top)
        whole = exp32(-top) + positive + negative
        is_up, is_down = f32(0.5) * (abs(y[c]) + y[c]), f32(0.5) * (abs(y[c]) - y[c])
        result += is_up * up[c] + is_down * down[c] - w[c] * (top + log32(whole))
        up[c], down[c] = is_up - w[c] * positive / whole, is_down - w[c] * negative / whole
    return np.float64(result)


@helper(fastmath=VECTORISE)
def log_density(target: Target, theta: np.ndarray, grad: np.ndarray, value: bool) -> float:
    """This target's :data:`cssnb.hmc.Density`."""
    terms, family, eta, result = target.terms, target.family, target.eta[0], 0.0
    noise = terms.first - 1  # the normal family's own parameter is the log of its variance
    precision = math.exp(-theta[noise]) if family == NORMAL else 0.0
    begin(terms, theta, grad)
    for chunk in range(len(target.y)):
        y, w = target.y[chunk], target.weight[chunk]
        predict(terms, theta, chunk)
        if family == BERNOULLI:
            result += _bernoulli(y, w, eta, value)
        elif family == BINOMIAL:
            result += _binomial(y, w, eta, value)
        elif family == POISSON:
            result += _poisson(y, w, eta, value)
        elif family == NORMAL:
            result += _normal(y, w, eta, precision)
        else:
            result += _multinomial(y, w, eta, target.eta[1])
        pull_back(terms, theta, chunk, grad)
    if family == NORMAL:
        shape, scale = target.noise_prior
        grad[noise] = scale * precision - result - shape
        result -= shape * theta[noise] + scale * precision
    return result + finish(terms, theta, grad, value)


@kernel(_nrt=False, fastmath=VECTORISE)
def advance(target: Target, work: Work) -> float:
    """:func:`cssnb.hmc.transitions` for this target."""
    return transitions(log_density, target, work, work.tuning.step, 0, len(work.momenta))
