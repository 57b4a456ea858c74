"""The linear predictor and its gradient, term by term, and the priors.

A likelihood for pairs uses them like this (see target.py)::

    begin(terms, theta, grad)
    for chunk in range(len(terms.x)):
        predict(terms, theta, chunk)     # terms.eta now holds η for a chunk of pairs
        ...                              # overwrite it with d log likelihood / dη
        pull_back(terms, theta, chunk, grad)
    log_prior = finish(terms, theta, grad, value)

θ holds each outcome's coefficients, the family's own parameter if it has one, and then one row of
n values for each random effect and latent dimension. Anything after that is left alone.
"""

import math
from typing import NamedTuple

import numpy as np

from ..jit import VECTORISE, helper
from .lanes import LANES, add, dot, load, spread, sqrt, store, total

NONE, DISTANCE, INNER = range(3)


class Terms(NamedTuple):
    """What the predictor and priors need. A layer is one direction of one outcome."""

    n: int
    width: int  # n, padded to whole lanes
    latent: int
    dim: int
    x: np.ndarray  # (chunk, covariate, direction, cell)
    ends: np.ndarray  # (layer, 2): the row of the effect at a pair's near and far end, or −1
    normal_priors: np.ndarray  # (coefficient, 2): mean, precision
    variance_priors: np.ndarray  # (block, 4): start, stop, shape, scale
    first: int  # where the rows start in θ
    # Scratch space, which makes a Terms one chain's own:
    rows: np.ndarray  # (row, seat): θ's rows, going on round the table
    slopes: np.ndarray  # (row, seat): their gradients
    eta: np.ndarray  # (layer, cell)
    shared: np.ndarray  # (2, cell): the latent term, and the slope with respect to it
    twice: np.ndarray  # (diagonal, seat): slopes, going on round the table


@helper(fastmath=VECTORISE, forceinline=True)
def begin(t: Terms, theta: np.ndarray, grad: np.ndarray) -> None:
    """Copy θ's rows to single precision, twice round the table, and clear the gradient."""
    for i in range(t.first):
        grad[i] = 0
    for row in range(len(t.rows)):
        values, into = theta[t.first + row * t.n :], t.rows[row]
        for i in range(t.n):
            into[i] = values[i]
        again = into[t.n :]
        for i in range(t.n):
            again[i] = values[i]
        for i in range(0, t.width, LANES):
            store(t.slopes, (row, i), 0)


@helper(fastmath=VECTORISE, forceinline=True)
def _latent_term(t: Terms, start: int) -> None:
    """f(z[i], z[j]), once for both directions, from the diagonal that is ``start`` seats apart."""
    last = len(t.rows) - 1
    for k in range(len(t.twice)):
        for i in range(0, t.width, LANES):
            f, d = spread(1e-20), last  # not 0, by which the gradient would divide
            while d > last - t.dim:
                near, far = load(t.rows, (d, i)), load(t.rows, (d, i + start + k))
                f = f + (near - far) * (near - far) if t.latent == DISTANCE else f + near * far
                d -= 1
            f = spread(0) - sqrt(f) if t.latent == DISTANCE else f
            store(t.shared, (0, k * t.width + i), f)


@helper(fastmath=VECTORISE, forceinline=True)
def predict(t: Terms, theta: np.ndarray, chunk: int) -> None:
    """Fill ``t.eta`` with the linear predictor of one chunk of pairs."""
    _, covariates, directions, cells = t.x.shape
    start = 1 + chunk * len(t.twice)
    if t.latent != NONE:
        _latent_term(t, start)
    for layer in range(len(t.eta)):
        outcome = int(layer >= directions)
        at, direction = outcome * (1 + covariates), layer - outcome * directions
        intercept, loading = spread(theta[at]), spread(theta[t.first - 1] if outcome else 1.0)
        near, far = t.ends[layer, 0], t.ends[layer, 1]
        for i in range(0, t.width, LANES):
            base = intercept + load(t.rows, (near, i)) if near >= 0 else intercept
            for k in range(len(t.twice)):
                eta = base + loading * load(t.shared, (0, k * t.width + i))
                eta = eta + load(t.rows, (far, i + start + k)) if far >= 0 else eta
                store(t.eta, (layer, k * t.width + i), eta)
        for x in range(covariates):
            coefficient = spread(theta[at + 1 + x])
            for c in range(0, cells, LANES):
                add(t.eta, (layer, c), coefficient * load(t.x, (chunk, x, direction, c)))


@helper(fastmath=VECTORISE, forceinline=True)
def _repeat(t: Terms, slopes: np.ndarray, row: int) -> None:
    """Write each diagonal twice round the table, so that far ends can read their slopes as lanes.

    Adding to the far ends instead would stall on each overlapping write.
    """
    for i in range(t.width - LANES, -1, -LANES):
        for k in range(len(t.twice)):
            slope = load(slopes, (row, k * t.width + i))
            store(t.twice, (k, i), slope)
            store(t.twice, (k, i + t.n), slope)


@helper(fastmath=VECTORISE, forceinline=True)
def _pull_latent(t: Terms, start: int) -> None:
    """Pass the slope with respect to f on to the positions at both ends."""
    if t.latent == DISTANCE:
        for c in range(0, t.shared.shape[1], LANES):
            store(t.shared, (1, c), load(t.shared, (1, c)) / load(t.shared, (0, c)))
    _repeat(t, t.shared, 1)
    for d in range(len(t.rows) - t.dim, len(t.rows)):
        for i in range(0, t.width, LANES):
            own = load(t.rows, (d, i)) if t.latent == DISTANCE else spread(0)
            ahead, behind, back = spread(0), spread(0), i + t.n - start
            for k in range(len(t.twice)):
                partner = load(t.rows, (d, i + start + k)) - own
                ahead = ahead + load(t.shared, (1, k * t.width + i)) * partner
                behind = behind + load(t.twice, (k, back - k)) * (load(t.rows, (d, back - k)) - own)
            add(t.slopes, (d, i), spread(-1 if t.latent == DISTANCE else 1) * (ahead + behind))


@helper(fastmath=VECTORISE, forceinline=True)
def pull_back(t: Terms, theta: np.ndarray, chunk: int, grad: np.ndarray) -> None:
    """Add one chunk's part of the gradient, from the slopes that have replaced ``t.eta``."""
    _, covariates, directions, _ = t.x.shape
    start = 1 + chunk * len(t.twice)
    for layer in range(len(t.eta)):
        outcome = int(layer >= directions)
        at, direction = outcome * (1 + covariates), layer - outcome * directions
        whole, loading = spread(0), spread(theta[t.first - 1] if outcome else 1.0)
        near, far = t.ends[layer, 0], t.ends[layer, 1]
        if far >= 0:
            _repeat(t, t.eta, layer)
        for i in range(0, t.width, LANES):
            sums = far_sums = spread(0)
            for k in range(len(t.twice)):
                cell = k * t.width + i
                slope = load(t.eta, (layer, cell))
                sums = sums + slope
                if far >= 0:
                    far_sums = far_sums + load(t.twice, (k, i + t.n - start - k))
                slope = load(t.shared, (1, cell)) + loading * slope if layer else slope
                store(t.shared, (1, cell), slope)
            whole = whole + sums
            if near >= 0:
                add(t.slopes, (near, i), sums)
            if far >= 0:
                add(t.slopes, (far, i), far_sums)
        grad[at] += total(whole)
        if outcome and t.latent != NONE:
            grad[t.first - 1] += dot(t.eta[layer], t.shared[0])
        for x in range(covariates):
            grad[at + 1 + x] += dot(t.eta[layer], t.x[chunk, x, direction])
    if t.latent != NONE:
        _pull_latent(t, start)


@helper(fastmath=VECTORISE, forceinline=True)
def finish(t: Terms, theta: np.ndarray, grad: np.ndarray, value: bool) -> float:
    """Complete the gradient with the rows' slopes and the priors, and return the log prior.

    Each inverse-gamma variance is integrated out, which leaves a multivariate t and no funnel.
    """
    for row in range(len(t.rows)):
        into = grad[t.first + row * t.n :]
        for i in range(t.n):
            into[i] = t.slopes[row, i]
    log_prior = 0.0
    for i in range(len(t.normal_priors)):
        gap, precision = theta[i] - t.normal_priors[i, 0], t.normal_priors[i, 1]
        grad[i] -= precision * gap
        log_prior -= precision * gap * gap / 2
    for block in range(len(t.variance_priors)):
        start, stop = np.uint64(t.variance_priors[block, 0]), np.uint64(t.variance_priors[block, 1])
        shape, scale = t.variance_priors[block, 2] + (stop - start) / 2, t.variance_priors[block, 3]
        for i in range(start, stop):
            scale += theta[i] * theta[i] / 2
        for i in range(start, stop):
            grad[i] -= shape / scale * theta[i]
        if value:
            log_prior -= shape * math.log(scale)
    return log_prior
