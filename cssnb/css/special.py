"""Beta integrals and draws that stay exact for shapes from 0.001 to 1e40."""

import math

import numpy as np

from ..fastmath import log64
from ..jit import helper

#: Log odds are clipped here, which is as good as certain and keeps every sum finite.
CERTAIN = 345.0
#: The shapes of a point mass at ½, which a tied and ordered competence must exceed.
HALF = 1e40


@helper
def softplus(y: float) -> float:
    """log(1 + e^y). With y the log odds of η, log η = y − softplus(y) = −softplus(−y)."""
    return math.log1p(math.exp(y)) if y < 700 else y


@helper(fastmath={"contract"}, forceinline=True)
def log_rising(a: float, n: float) -> float:
    """log(a (a + 1) ... (a + n − 1)), by Stirling's series: lgamma differences fail for large a.

    An a below 10 is first raised by 10. No step branches, so a loop over n vectorises.
    """
    small, skipped, added = min(a, 10.0), 1.0, 1.0
    for k in range(10):
        skipped, added = skipped * (small + k), added * (small + n + k)
    factor, b = (skipped / added, a + 10) if a < 10 else (1.0, a)
    u, v = 1 / b, 1 / (b + n)
    tail = v * (1 / 12 - v * v * (1 / 360 - v * v / 1260))
    tail -= u * (1 / 12 - u * u * (1 / 360 - u * u / 1260))
    rounded = 1 + n * u
    growth = log64(rounded) + (n * u - (rounded - 1)) * (b * v)  # log1p(n / b)
    main = (b + n - 0.5) * growth + n * (log64(b) - 1) + tail + log64(factor)
    return 0.0 if n == 0 else main if a > 0 else -np.inf


@helper(fastmath={"reassoc"})
def sum_log_rising(a: float, counts: np.ndarray) -> float:
    """The sum of :func:`log_rising` over several n."""
    total = 0.0
    for i in range(len(counts)):
        total += log_rising(a, counts[i])
    return total


@helper
def log_beta_ratio(a: float, b: float, right: float, wrong: float) -> float:
    """log B(a + right, b + wrong) / B(a, b): the chance of a sequence of answers under a Beta."""
    return log_rising(a, right) + log_rising(b, wrong) - log_rising(a + b, right + wrong)


@helper
def log_beta(a: float, b: float) -> float:
    """log B(a, b)."""
    return math.lgamma(min(a, b)) - log_rising(max(a, b), min(a, b))


@helper
def log_above(a: float, b: float, c: float, d: float) -> float:
    """log P(X ≥ Y), for independent X ~ Beta(a, b) and Y ~ Beta(c, d).

    With g = B(a + c, b + d) / (B(a, b) B(c, d)), adding 1 to b takes g / b off the probability,
    and adding 1 to c takes off g / c. Repeating both takes it to 0, so it is the sum of the steps.
    """
    if b == 0 or c == 0 or a == 0 or d == 0:
        return 0.0 if b == 0 or c == 0 else -np.inf
    if min(a + b, c + d) > 1e9:  # both are all but points
        z = math.log(a * d / (b * c)) / math.sqrt(1 / a + 1 / b + 1 / c + 1 / d + 1e-24)
        return math.log(0.5 * math.erfc(-z / math.sqrt(2)))
    likely = a * d > b * c
    if likely:  # sum the smaller tail
        a, b, c, d = c, d, a, b
    if a + b > c + d:
        log_g = log_beta_ratio(a, b, c, d) - log_beta(c, d)
    else:
        log_g = log_beta_ratio(c, d, a, b) - log_beta(a, b)
    if likely and log_g < -40:
        return 0.0
    g, total = 1.0, 0.0
    for _ in range(1_000_000):
        step = g / b
        g *= (b + d) * (a + b) / ((a + b + c + d) * b)
        b += 1
        step += g / c
        g *= (a + c) * (c + d) / ((a + b + c + d) * c)
        c += 1
        total += step
        if step < 1e-12 * total:
            break
    tail = log_g + math.log(total)
    return math.log1p(-math.exp(tail)) if likely else tail


@helper
def exponential(rng: np.random.Generator) -> float:
    """−log of a uniform draw. numba would compile the method again for each kind of caller."""
    return rng.standard_exponential()


@helper(forceinline=True)
def run_down(
    mass: np.ndarray, i: np.uint64, stop: np.uint64, clock: float
) -> tuple[np.uint64, float]:
    """Where an exponential clock runs out, and what it then shows: event i has hazard mass[i]."""
    while i < stop and clock >= mass[i]:
        clock -= mass[i]
        i += np.uint64(1)
    return i, clock


@helper
def _log_gamma_draw(a: float, rng: np.random.Generator) -> float:
    log_draw = math.log(rng.standard_gamma(a if a >= 1 else a + 1))
    return log_draw if a >= 1 else log_draw - exponential(rng) / a  # cannot underflow


@helper
def draw_log_odds(a: float, b: float, rng: np.random.Generator) -> float:
    """The log odds of a Beta(a, b) draw, which keep their precision where η rounds to 1."""
    return min(max(_log_gamma_draw(a, rng) - _log_gamma_draw(b, rng), -CERTAIN), CERTAIN)


@helper
def draw_above(
    a: float, b: float, c: float, d: float, rng: np.random.Generator
) -> tuple[float, float]:
    """The log odds of X ~ Beta(a, b) and Y ~ Beta(c, d), given X ≥ Y.

    Rejection sampling, after tilting the two towards each other so that it stays quick.
    """
    h = min(0.5, a / 2, b / 2, c / 2, d / 2)
    tilt = max(0.0, ((b - h) * (c - h) - (a - h) * (d - h)) / (a + b + c + d - 4 * h))
    while True:
        x, y = draw_log_odds(a + tilt, b - tilt, rng), draw_log_odds(c - tilt, d + tilt, rng)
        if min(a + b, c + d) > 1e20:  # two points
            return x, y
        if x >= y and (tilt == 0 or exponential(rng) > tilt * (x - y)):
            return x, y
