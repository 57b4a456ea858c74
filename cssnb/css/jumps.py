"""Metropolis jumps between modes, one block at a time, with the competences integrated out."""

import math
from typing import NamedTuple

import numpy as np

from ..jit import helper
from .collapsed import block_term, density_term, dot
from .gibbs import draw_ties
from .patterns import Patterns
from .problem import PriorArrays
from .special import exponential
from .state import State, count_ties, set_ties


class Mixture(NamedTuple):
    """A distribution on networks: each block picks a component, in which ties are independent."""

    log_odds: np.ndarray  # (component, pattern)
    weight: np.ndarray  # (component, block)
    log_empty: np.ndarray  # (component, block): log weight + log P(no tie in the block)


def mixture(data: Patterns, log_odds: np.ndarray, weight: np.ndarray) -> Mixture:
    """A mixture with these components, weighted in each block in proportion to ``weight``."""
    log_odds = np.ascontiguousarray(np.clip(log_odds, -40, 40), np.float32)
    weight = np.ascontiguousarray(weight / weight.sum(axis=0))
    empty = block_sums(data, np.log1p(np.exp(log_odds, dtype=float)) * data.size)
    with np.errstate(divide="ignore"):
        return Mixture(log_odds, weight, np.ascontiguousarray(np.log(weight) - empty))


def block_sums(data: Patterns, values: np.ndarray) -> np.ndarray:
    """Values (row, pattern), summed over each block."""
    sums = np.add.reduceat(np.pad(values, [(0, 0), (0, 1)]), data.edges[:-1], axis=1)
    return np.where(np.diff(data.edges) > 0, sums, 0)


@helper
def log_mixture(data: Patterns, modes: Mixture, state: State, b: int) -> float:
    """The log probability of block b's present ties under the mixture."""
    first, last = data.edges[b], data.edges[b + 1]
    top, total = -np.inf, 0.0
    for m in range(len(modes.weight)):
        if modes.weight[m, b] > 0:
            value = modes.log_empty[m, b] + dot(
                state.ties[first:last], modes.log_odds[m][first:last]
            )
            if value > top:
                top, total = value, total * math.exp(top - value) + 1
            else:
                total += math.exp(value - top)
    return top + math.log(total)


@helper
def draw_block(
    data: Patterns, modes: Mixture, state: State, b: int, rng: np.random.Generator
) -> None:
    """Draw block b's ties from the mixture."""
    m, u = 0, rng.random()
    while m + 1 < len(modes.weight) and u >= modes.weight[m, b]:
        u -= modes.weight[m, b]
        m += 1
    for p in range(data.edges[b], data.edges[b + 1]):
        state.log_odds[p] = modes.log_odds[m, p]
    draw_ties(data, state, data.edges[b], data.edges[b + 1], False, rng)


@helper
def jump(
    data: Patterns, prior: PriorArrays, modes: Mixture, state: State, rng: np.random.Generator
) -> int:
    """Offer each block a draw from the modes or, one time in four, its own complement.

    Returns how many blocks accepted.
    """
    accepted = 0
    present, absent = count_ties(data, state, 0, len(data.size))
    for b in range(len(data.edges) - 1):
        first, last = data.edges[b], data.edges[b + 1]
        gain = -block_term(data, prior, state, b) - density_term(prior, present, absent)
        before = count_ties(data, state, first, last)[0]
        for p in range(first, last):
            state.kept[p] = state.ties[p]
        if rng.random() < 0.25:
            for p in range(first, last):
                set_ties(data, state, p, data.size[p] - state.ties[p])
        else:
            gain += log_mixture(data, modes, state, b)
            draw_block(data, modes, state, b, rng)
            gain -= log_mixture(data, modes, state, b)
        added = count_ties(data, state, first, last)[0] - before
        gain += block_term(data, prior, state, b)
        gain += density_term(prior, present + added, absent - added)
        if exponential(rng) > -gain:
            present, absent = present + added, absent - added
            accepted += 1
        else:
            for p in range(first, last):
                set_ties(data, state, p, state.kept[p])
    return accepted
