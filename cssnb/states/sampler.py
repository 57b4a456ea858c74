"""The state model's sampler: all states given the probabilities, and the reverse.

Renaming the states leaves the likelihood as it is, so the posterior has a mode for each labelling.
A Gibbs chain stays in one of them. A Metropolis move therefore renames the states, and is accepted
by the ratio of the priors, which weighs the labellings rightly.
"""

import math
from typing import NamedTuple

import numpy as np

from ..chains import Chain
from ..jit import copy, helper, kernel
from .data import Packed

STARTS, SETTLE = 8, 30  # short chains that search for the heaviest mode, and their draws
MAX_THIN = 4  # sweeps per draw in small surveys, where sweeps are cheap and mix slowly


class State(NamedTuple):
    """Where a chain is."""

    confusion: np.ndarray  # (category, state, answer): P(answer | state)
    share: np.ndarray  # per state
    z: np.ndarray  # per unit: its state
    tally: np.ndarray  # (code, state): how many reports fall on units in that state
    weight: np.ndarray  # scratch, (code, state): log P(code | state)
    counts: np.ndarray  # scratch, like confusion
    row: np.ndarray  # scratch, (2, state)
    order: np.ndarray  # scratch, per state


class Trace(NamedTuple):
    """A chain's draws."""

    confusion: np.ndarray  # (draw, category, state, answer)
    share: np.ndarray  # (draw, state)
    log_likelihood: np.ndarray  # (draw,), with the states summed out
    probability: np.ndarray  # (unit, state): the mean over sweeps of P(state | parameters)


@helper
def draw_states(data: Packed, state: State, sums: np.ndarray, rng: np.random.Generator) -> float:
    """Draw each unit's state, add its probabilities to ``sums``, and return the log likelihood."""
    categories, states, _ = data.prior.shape
    theta, weight, p, log_share = state.confusion, state.weight, state.row[0], state.row[1]
    for k in range(states):
        log_share[k] = math.log(state.share[k])
        for c in range(categories):
            for x in range(len(data.allowed)):
                a, b = data.allowed[x, 0], data.allowed[x, 1]
                chance = theta[c, k, a] + (theta[c, k, b] if a != b else 0.0)
                weight[c * len(data.allowed) + x, k] = math.log(chance)
    log_likelihood = 0.0
    for u in range(len(state.z)):
        top, total = -np.inf, 0.0
        for k in range(states):
            value = log_share[k]
            for r in range(data.edges[u], data.edges[u + 1]):
                value += weight[data.codes[r], k]
            p[k], top = value, max(top, value)
        for k in range(states):
            p[k] = math.exp(p[k] - top)
            total += p[k]
        log_likelihood += top + math.log(total)
        left, new = rng.random() * total, 0
        for k in range(states):
            sums[u, k] += p[k] / total
            new = k if left >= 0 else new
            left -= p[k]
        if new != state.z[u]:
            for r in range(data.edges[u], data.edges[u + 1]):
                state.tally[data.codes[r], state.z[u]] -= 1
                state.tally[data.codes[r], new] += 1
            state.z[u] = new
    return log_likelihood


@helper
def _normalise(gammas: np.ndarray, twins: np.ndarray, reverse: np.ndarray, out: np.ndarray) -> None:
    """Gamma draws as a Dirichlet draw. Adding each to its twin ties a dyad's two directions."""
    total = 0.0
    for x in range(len(out)):
        out[x] = gammas[x] + twins[reverse[x]] + 1e-300
        total += out[x]
    for x in range(len(out)):
        out[x] /= total


@helper
def draw_parameters(data: Packed, state: State, rng: np.random.Generator) -> None:
    """Draw each row of probabilities from its Dirichlet, given the states."""
    categories, states, answers = data.prior.shape
    theta, counts, sizes = state.confusion, state.counts, state.row[0]
    for c in range(categories):
        for k in range(states):
            for x in range(answers):
                counts[c, k, x] = data.prior[c, k, x] + state.tally[c * len(data.allowed) + x, k]
            for x in range(answers, len(data.allowed)):  # half an answer: draw the other half
                a, b = data.allowed[x, 0], data.allowed[x, 1]
                for _ in range(state.tally[c * len(data.allowed) + x, k]):
                    first = rng.random() * (theta[c, k, a] + theta[c, k, b]) < theta[c, k, a]
                    counts[c, k, a if first else b] += 1
            for x in range(answers):
                counts[c, k, x] = rng.standard_gamma(counts[c, k, x])
        for k in range(states):
            twins = counts[c, data.reverse_state[k]]
            _normalise(counts[c, k], twins, data.reverse_answer, theta[c, k])
    for k in range(states):
        sizes[k] = data.state_prior[k]
    for k in state.z:
        sizes[k] += 1
    for k in range(states):
        sizes[k] = rng.standard_gamma(sizes[k])
    _normalise(sizes, sizes, data.reverse_state, state.share)


@helper
def _permute(values: np.ndarray, order: np.ndarray, spare: np.ndarray) -> None:
    for k in range(len(order)):
        spare[k] = values[order[k]]
    for k in range(len(order)):
        values[k] = spare[k]


@helper
def relabel(data: Packed, state: State, rng: np.random.Generator) -> None:
    """Offer the parameters with two states' names swapped, or with several swaps at once."""
    categories, states, answers = data.prior.shape
    order, theta, gain = state.order, state.confusion, 0.0
    for k in range(states):
        order[k] = k
    for _ in range(1 if rng.random() < 0.5 else states):
        a, b = int(rng.random() * states), int(rng.random() * states)
        order[a], order[b] = order[b], order[a]
    for k in range(states):
        if order[data.reverse_state[k]] != data.reverse_state[order[k]]:
            return  # a dyad's "out" can swap only with its "in"
    for k in range(states):
        if order[k] != k:
            gain += data.state_prior[k] * math.log(state.share[order[k]] / state.share[k])
            for c, x in np.ndindex(categories, answers):
                gain += data.prior[c, k, x] * math.log(theta[c, order[k], x] / theta[c, k, x])
    if rng.standard_exponential() > -gain:
        _permute(state.share, order, state.row[0])
        for c, x in np.ndindex(categories, answers):
            _permute(theta[c, :, x], order, state.row[0])


@kernel
def run(
    data: Packed,
    state: State,
    trace: Trace,
    first: int,
    last: int,
    thin: int,
    relabelling: bool,
    rng: np.random.Generator,
) -> None:
    """Record draws first to last − 1. A short trace is overwritten from its start."""
    for sweep in range(first * thin, last * thin):
        t = sweep // thin % len(trace.share)
        trace.log_likelihood[t] = draw_states(data, state, trace.probability, rng)
        copy(state.share, trace.share[t])
        copy(state.confusion, trace.confusion[t])
        draw_parameters(data, state, rng)
        if relabelling:
            relabel(data, state, rng)


def start(data: Packed, confusion: np.ndarray) -> State:
    """A chain that starts from these (category, state, answer) weights, and equal shares."""
    categories, states, _ = data.prior.shape
    tally = np.zeros((categories * len(data.allowed), states), np.int64)
    tally[:, 0] = np.bincount(data.codes, minlength=len(tally))
    return State(
        np.ascontiguousarray(confusion / confusion.sum(axis=2, keepdims=True)),
        np.full(states, 1 / states),
        np.zeros(len(data.edges) - 1, np.int8),
        tally,
        np.zeros(tally.shape),
        np.zeros(data.prior.shape),
        np.zeros((2, states)),
        np.arange(states),
    )


def empty_trace(data: Packed, draws: int, *chains: int) -> Trace:
    """Room for ``draws`` draws, of one chain or of each of several."""
    states = len(data.state_prior)
    shapes = (draws, *data.prior.shape), (draws, states), (draws,), (len(data.edges) - 1, states)
    return Trace(*(np.zeros((*chains, *shape)) for shape in shapes))


def chain(data: Packed, warmup: int, out: Trace, rng: np.random.Generator) -> Chain[None]:
    """Search from several starts, go on from the best, and fill ``out`` with draws.

    Each chain makes its own search, so R-hat shows it if they end in different modes.
    """
    work = (len(data.codes) + 20 * len(data.edges)) * len(data.state_prior) + 20 * data.prior.size
    thin = int(np.clip(2**18 // work, 1, MAX_THIN))
    step = max(1, 2**24 // (work * thin))

    def advance(state: State, count: int, trace: Trace) -> Chain[None]:
        for t in range(0, count, step):
            run(data, state, trace, t, min(t + step, count), thin, True, rng)
            yield min(step, count - t)

    best, heaviest, trace = None, -np.inf, empty_trace(data, SETTLE // 3)
    for attempt in range(STARTS):  # from the prior's mean, and then ever further from it
        noise = rng.standard_normal(data.prior.shape[1:]) * attempt / 4
        state = start(data, data.prior * np.exp(noise))
        yield from advance(state, SETTLE, trace)
        height = trace.log_likelihood.mean() + np.log(trace.share).mean(axis=0) @ data.state_prior
        height += (np.log(trace.confusion).mean(axis=0) * data.prior).sum()
        if height > heaviest:
            best, heaviest = state, height
    assert best is not None
    yield from advance(best, warmup, trace)
    yield from advance(best, len(out.share), out)
    out.probability[:] /= len(out.share) * thin
