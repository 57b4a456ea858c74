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

from ..hmc import BARE
from ..jit import helper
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


@helper(**BARE)
def _latent_term(t: Terms, seats: int) -> None:
    """f(z[i], z[j]) for a chunk whose first diagonal is ``seats`` apart; once for both directions."""
    z, cell = len(t.rows) - t.dim, 0
    while cell < t.eta.shape[1]:
        for i in range(0, t.width, LANES):
            if t.latent == DISTANCE:
                f = spread(1e-20)  # so that the gradient never divides by zero
                for d in range(z, z + t.dim):
                    gap = load(t.rows, (d, i)) - load(t.rows, (d, i + seats))
                    f = f + gap * gap
                f = spread(0) - sqrt(f)
            else:
                f = spread(0)
                for d in range(z, z + t.dim):
                    f = f + load(t.rows, (d, i)) * load(t.rows, (d, i + seats))
            store(t.shared, (0, cell + i), f)
        cell, seats = cell + t.width, seats + 1


@helper(**BARE)
def _pull_latent(t: Terms, start: int) -> None:
    """Pass the slope with respect to f on to the positions at both ends."""
    cells = t.eta.shape[1]
    if t.latent == DISTANCE:
        for c in range(0, cells, LANES):
            store(t.shared, (1, c), load(t.shared, (1, c)) / load(t.shared, (0, c)))
    for d in range(len(t.rows) - t.dim, len(t.rows)):
        cell, seats = 0, start
        while cell < cells:
            for i in range(0, t.width, LANES):
                slope = load(t.shared, (1, cell + i))
                near, far = load(t.rows, (d, i)), load(t.rows, (d, i + seats))
                if t.latent == DISTANCE:
                    near, far = far - near, near - far
                add(t.slopes, (d, i), slope * far)
                add(t.slopes, (d, i + seats), slope * near)
            cell, seats = cell + t.width, seats + 1


@helper(**BARE)
def begin(t: Terms, theta: np.ndarray, grad: np.ndarray) -> None:
    """Copy θ's rows to single precision, and clear the gradient."""
    for i in range(t.first):
        grad[i] = 0
    for row in range(len(t.rows)):
        values, into = theta[t.first + row * t.n :], t.rows[row]
        again = into[t.n :]
        for i in range(t.n):
            into[i] = again[i] = values[i]
        for i in range(0, t.slopes.shape[1], LANES):
            store(t.slopes, (row, i), 0)


@helper(**BARE)
def predict(t: Terms, theta: np.ndarray, chunk: int) -> None:
    """Fill ``t.eta`` with the linear predictor of one chunk of pairs."""
    _, covariates, directions, cells = t.x.shape
    start = 1 + chunk * (cells // t.width)
    if t.latent != NONE:
        _latent_term(t, start)
    for layer in range(len(t.eta)):
        outcome = int(layer >= directions)
        at, direction = outcome * (1 + covariates), layer - outcome * directions
        intercept, loading = spread(theta[at]), spread(theta[t.first - 1] if outcome else 1.0)
        for c in range(0, cells, LANES):
            store(t.eta, (layer, c), intercept + loading * load(t.shared, (0, c)))
        for k in range(covariates):
            coefficient = spread(theta[at + 1 + k])
            for c in range(0, cells, LANES):
                add(t.eta, (layer, c), coefficient * load(t.x, (chunk, k, direction, c)))
        for far in range(2):
            row, cell, seats = t.ends[layer, far], 0, far * start
            while row >= 0 and cell < cells:
                for i in range(0, t.width, LANES):
                    add(t.eta, (layer, cell + i), load(t.rows, (row, i + seats)))
                cell, seats = cell + t.width, seats + far


@helper(**BARE)
def pull_back(t: Terms, theta: np.ndarray, chunk: int, grad: np.ndarray) -> None:
    """Add one chunk's part of the gradient, from the slopes that have replaced ``t.eta``."""
    _, covariates, directions, cells = t.x.shape
    start = 1 + chunk * (cells // t.width)
    for layer in range(len(t.eta)):
        outcome = int(layer >= directions)
        at, direction = outcome * (1 + covariates), layer - outcome * directions
        sums, loading = spread(0), spread(theta[t.first - 1] if outcome else 1.0)
        for c in range(0, cells, LANES):
            slope = load(t.eta, (layer, c))
            sums = sums + slope
            store(t.shared, (1, c), load(t.shared, (1, c)) + loading * slope if layer else slope)
        grad[at] += total(sums)
        if outcome and t.latent != NONE:
            grad[t.first - 1] += dot(t.eta, layer, t.shared, 0)
        for k in range(covariates):
            grad[at + 1 + k] += dot(t.eta, layer, t.x[chunk, k], direction)
        for far in range(2):
            row, cell, seats = t.ends[layer, far], 0, far * start
            while row >= 0 and cell < cells:
                for i in range(0, t.width, LANES):
                    add(t.slopes, (row, i + seats), load(t.eta, (layer, cell + i)))
                cell, seats = cell + t.width, seats + far
    if t.latent != NONE:
        _pull_latent(t, start)


@helper(**BARE)
def finish(t: Terms, theta: np.ndarray, grad: np.ndarray, value: bool) -> float:
    """Complete the gradient with the rows' slopes and the priors, and return the log prior.

    Each inverse-gamma variance is integrated out, which leaves a multivariate t and no funnel.
    """
    for row in range(len(t.rows)):
        into, slopes = grad[t.first + row * t.n :], t.slopes[row]
        again = slopes[t.n :]
        for i in range(t.n):
            into[i] = slopes[i] + again[i]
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
