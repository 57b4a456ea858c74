"""The compiled entry points: run a chain, score networks, and turn draws into tie log odds."""

from typing import NamedTuple

import numpy as np

from ..jit import copy, helper, kernel
from .collapsed import block_term, density_term
from .gibbs import draw_competences, draw_ties, weigh_reports
from .jumps import Mixture, jump, log_mixture
from .patterns import Patterns
from .population import draw_populations, set_shapes
from .problem import PriorArrays, Problem
from .special import draw_log_odds
from .state import State, count_ties


class Trace(NamedTuple):
    """A chain's draws. Networks are not kept: they are drawn again from these when needed."""

    competence: np.ndarray  # (draw, category, 2), as log odds in single precision
    density: np.ndarray  # (draw,), as log odds
    population: np.ndarray  # (draw, population, 2, 2)
    arcs: np.ndarray  # (draw,): present ties among those with a report
    probability: np.ndarray  # per pattern: the sum over draws of P(tie | competences)


def empty_trace(problem: Problem, draws: int) -> Trace:
    """Room for ``draws`` draws."""
    return Trace(
        np.empty((draws, len(problem.categories), 2), np.float32),
        np.empty(draws),
        np.empty((draws, len(problem.prior.population), 2, 2)),
        np.empty(draws),
        np.zeros(len(problem.patterns.size)),
    )


@helper
def sweep(
    data: Patterns, prior: PriorArrays, state: State, plain: bool, rng: np.random.Generator
) -> None:
    """Draw each part given the rest, with over-relaxation unless ``plain``."""
    size, pooled, rounds = len(data.size), len(prior.population) > 0, 1
    if pooled:
        draw_populations(data, prior, state, rng)
        if not plain:  # in a small survey that step is the dear one, so repeat the cheap ones
            rounds += min(2, 300 * len(state.competence) // (len(data.left) + size + 1))
    for turn in range(rounds):
        draw_competences(data, prior, state, plain or (pooled and turn == 0), rng)
        if prior.density[0] > 0:
            present, absent = count_ties(data, state, 0, size)
            a, b = prior.density[0] + present, prior.density[1] + absent
            state.density[0] = draw_log_odds(a, b, rng)
        weigh_reports(data, prior, state)
        draw_ties(data, state, 0, size, not plain, rng)


@helper(forceinline=True)
def record_ties(data: Patterns, state: State, trace: Trace, t: int) -> None:
    """Keep the number of ties as draw t, and add up their probabilities."""
    size = len(data.size)
    trace.arcs[t] = count_ties(data, state, 0, size)[0]
    for p in range(size):  # averaging P(tie | competences) is less noisy than counting
        rare = float(state.rare[p])
        trace.probability[p] += 1 - rare if state.log_odds[p] > 0 else rare


@helper
def _iterate(
    data: Patterns,
    prior: PriorArrays,
    modes: Mixture,
    state: State,
    trace: Trace,
    first: int,
    last: int,
    every: int,
    rng: np.random.Generator,
) -> int:
    accepted = 0
    for t in range(first, last):
        jumping = every > 0 and t % every == 0
        if jumping:
            accepted += jump(data, prior, modes, state, rng)
        sweep(data, prior, state, jumping or every == 0 or t == first, rng)
        if t >= 0:
            into = trace.competence[t]
            for i in range(into.size):
                into.flat[i] = state.competence.flat[i]
            copy(state.population, trace.population[t])
            trace.density[t] = state.density[0]
            record_ties(data, state, trace, t)
    return accepted


@kernel
def run(
    data: Patterns,
    prior: PriorArrays,
    modes: Mixture,
    state: State,
    trace: Trace,
    first: int,
    last: int,
    every: int,
    rng: np.random.Generator,
) -> int:
    """Sweeps first to last − 1, with jumps on one in ``every`` (0: never, and no over-relaxation).

    Sweeps with a negative number are warm-up, and are not recorded. Returns the jumps accepted.
    """
    # A loop here would count references to the arrays, at a sixth of a small survey's time.
    return _iterate(data, prior, modes, state, trace, first, last, every, rng)


@kernel
def score(
    data: Patterns,
    prior: PriorArrays,
    modes: Mixture,
    state: State,
    log_odds: np.ndarray,
    population: np.ndarray,
    out: np.ndarray,
    ties: np.ndarray,
    on_ties: np.ndarray,
    rng: np.random.Generator,
) -> None:
    """Draw a network from each row of ``log_odds``, and note its ``ties`` and ``on_ties``.

    ``out[d, 0]`` gets each block's log joint and, last, the density's; ``out[d, 1]`` gets each
    block's log probability under the mixture.
    """
    size, blocks = len(data.size), len(data.edges) - 1
    for d in range(len(log_odds)):
        copy(log_odds[d], state.log_odds)
        copy(population[d], state.population)
        set_shapes(prior, state)
        draw_ties(data, state, 0, size, False, rng)
        copy(state.ties, ties[d])
        copy(state.on_ties, on_ties[d])
        for b in range(blocks):
            out[d, 0, b] = block_term(data, prior, state, b)
            out[d, 1, b] = log_mixture(data, modes, state, b)
        present, absent = count_ties(data, state, 0, size)
        out[d, 0, blocks], out[d, 1, blocks] = density_term(prior, present, absent), 0


@kernel(_nrt=False)
def tie_log_odds(
    data: Patterns,
    prior: PriorArrays,
    state: State,
    competence: np.ndarray,
    log_wrong: np.ndarray,
    density: np.ndarray,
    out: np.ndarray,
) -> None:
    """Each pattern's log odds under each draw of the competences and the density."""
    for d in range(len(out)):
        copy(competence[d], state.competence)
        copy(log_wrong[d], state.log_wrong)
        state.density[0] = density[d]
        weigh_reports(data, prior, state)
        copy(state.log_odds, out[d])
