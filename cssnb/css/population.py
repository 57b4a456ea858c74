"""Partial pooling: each population's mean and spread, with its competences integrated out."""

import math

import numpy as np

from ..jit import helper
from .patterns import Patterns
from .problem import PriorArrays, log_upright
from .special import exponential, softplus, sum_log_rising
from .state import State, tally


@helper
def population_shapes(mean: float, log_spread: float) -> tuple[float, float]:
    """A population's Beta, from the log odds of its mean and the log of its spread."""
    precision = math.exp(-2 * log_spread)
    return precision * (1 + math.exp(mean)), precision * (1 + math.exp(-mean))


@helper
def set_shapes(prior: PriorArrays, state: State) -> None:
    """Give each pooled competence its population's present Beta."""
    for c in range(len(prior.group)):
        g = prior.group[c]
        for s in range(2):
            if g >= 0 and prior.population[g, s, 3] > 0:
                a, b = population_shapes(state.population[g, s, 0], state.population[g, s, 1])
                state.shapes[c, s, 0], state.shapes[c, s, 1] = a, b


@helper
def _gather(data: Patterns, prior: PriorArrays, state: State, g: int, s: int) -> int:
    """List each member's right, wrong and all answers in ``state.swings``, padded with zeros."""
    rows, size = state.swings, 0
    for c in range(len(prior.group)):
        if prior.group[c] == g:
            counts = tally(data, state, c)
            right, wrong = counts[2 * s], counts[2 * s + 1]
            rows[0, size], rows[1, size], rows[2, size] = right, wrong, right + wrong
            size += 1
    while size % 8:
        rows[0, size] = rows[1, size] = rows[2, size] = 0
        size += 1
    return size


@helper
def _log_density(prior: PriorArrays, state: State, g: int, s: int, size: int) -> float:
    mean, log_spread = state.population[g, s, 0], state.population[g, s, 1]
    if mean + state.population[g, 1 - s, 0] < 0 or abs(mean) > 300:  # worse than chance
        return -np.inf
    row = prior.population[g, s]
    value = -row[0] * softplus(-mean) - row[1] * softplus(mean)
    value -= 0.5 * ((log_spread - row[2]) / row[3]) ** 2
    a, b = population_shapes(mean, log_spread)
    for k, (shape, sign) in enumerate(((a, 1), (b, 1), (a + b, -1))):  # the members' Beta integrals
        value += sign * sum_log_rising(shape, state.swings[k][:size])
    return value


@helper
def draw_populations(
    data: Patterns, prior: PriorArrays, state: State, rng: np.random.Generator
) -> None:
    """Slice-sample each mean and spread given the ties, in a window of random width."""
    for g in range(len(prior.population)):
        for s in range(2):
            if prior.population[g, s, 3] == 0:
                continue
            size = _gather(data, prior, state, g, s)
            height = _log_density(prior, state, g, s, size)
            for i in range(2):
                level, old = height - exponential(rng), state.population[g, s, i]
                width = (3.0 if i == 0 else 1.5) * (1 + exponential(rng))
                low = old - width * rng.random()
                high = low + width
                while True:
                    new = state.population[g, s, i] = low + (high - low) * rng.random()
                    height = _log_density(prior, state, g, s, size)
                    if height >= level:
                        break
                    low, high = (new, high) if new < old else (low, new)
    set_shapes(prior, state)


def log_population_prior(prior: PriorArrays, draws: np.ndarray) -> np.ndarray:
    """The normalised log prior density of (draw, population, 2, 2) values."""
    from scipy.special import betaln

    free = prior.population[..., 3] > 0
    a, b, centre, sd = prior.population[free].T
    mean, log_spread = np.moveaxis(draws[:, free], -1, 0)
    terms = -a * np.logaddexp(0, -mean) - b * np.logaddexp(0, mean) - betaln(a, b)
    terms -= 0.5 * ((log_spread - centre) / sd) ** 2 + np.log(sd * np.sqrt(2 * np.pi))
    upright = (draws[..., 0].sum(axis=2) >= 0).all(axis=1)
    return np.where(upright, terms.sum(axis=1) - log_upright(prior.population), -np.inf)
