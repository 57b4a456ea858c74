"""Finding the posterior's modes, and weighing each by its mass.

A Gibbs chain stays in the mode where it starts. So short chains start from many networks and from
their complements, and where each settles becomes one component of a mixture. The main chains
start from that mixture and propose jumps from it, with a Metropolis correction: a poor mixture
costs speed, never correctness.
"""

from typing import NamedTuple

import numpy as np

from . import kernels
from .jumps import Mixture, block_sums, mixture
from .problem import Problem
from .scoring import Scorer, expit, log_mean_exp, logit

SETTLE, AVERAGE, WEIGH = 20, 20, 6  # sweeps, sweeps and draws for each start
LIGHT, NEGLIGIBLE = 10, 25  # nats below the best: a mode is offered rarely, or never


class Modes(NamedTuple):
    """The modes that were found."""

    by_mass: Mixture
    proposal: Mixture  # the same with the weights evened out, so that light modes are offered too
    several: bool  # whether the components that matter differ by more than networks within one


def find_modes(problem: Problem, rng: np.random.Generator) -> Modes:
    """Search from scratch, as every fit does: a change of prior can move the mass anywhere."""
    data, scorer = problem.patterns, Scorer(problem, rng)
    trace = kernels.empty_trace(problem, AVERAGE)

    def settle(log_odds: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        scorer.draw(log_odds[None])
        trace.probability[:] = 0
        kernels.run(data, problem.prior, scorer.flat, scorer.state, trace, -SETTLE, AVERAGE, 0, rng)
        return logit(trace.probability / AVERAGE).astype(np.float32), trace.population.mean(axis=0)

    starts = _starts(problem, scorer)
    found = [settle(start) for start in starts]
    if not problem.prior.ordered and (problem.prior.group < 0).any():  # a mirror is possible
        found += [settle(-start) for start in starts[:4] + [odds for odds, _ in found]]
    log_odds = np.array([odds for odds, _ in found])

    # Importance sampling against the whole mixture: components that coincide share their mass.
    even = mixture(data, log_odds, np.ones((len(found), scorer.blocks)))
    mass = np.empty((len(found), scorer.blocks))
    for m, (odds, population) in enumerate(found):
        scores = scorer.draw(np.broadcast_to(odds, (WEIGH, len(odds))), even, population)
        ratio = scores.joint - scores.proposal
        if problem.learnt and scorer.blocks > 1:  # the blocks' shares of it, were they apart
            ratio[:, :-1] += _density_shares(problem, scores.ties)
        else:
            ratio[:, :-1] += ratio[:, -1:]
        mass[m] = log_mean_exp(ratio[:, :-1])
    mass -= mass.max(axis=0)
    live = mass > -NEGLIGIBLE
    keep = live.any(axis=1)
    log_odds, mass, live = log_odds[keep], mass[keep], live[keep]
    p = expit(log_odds)
    best = np.take_along_axis(p, mass.argmax(axis=0)[None, scorer.block_of], axis=0)
    apart = block_sums(data, (p - best) ** 2 * data.size)
    noise = block_sums(data, best * (1 - best) * data.size)
    return Modes(
        mixture(data, log_odds, np.exp(mass) * live),
        mixture(data, log_odds, (np.exp(mass) + 0.2 * np.exp(mass / 4)) * live),
        bool((apart > 0.5 + noise)[mass > -LIGHT].any()),
    )


def _density_shares(problem: Problem, ties: np.ndarray) -> np.ndarray:
    from scipy.special import betaln

    data, (a, b) = problem.patterns, problem.prior.density
    return betaln(a + block_sums(data, ties), b + block_sums(data, data.size - ties))


def _starts(problem: Problem, scorer: Scorer) -> list[np.ndarray]:
    """Log odds of the networks to start from."""
    data, reports, shapes = problem.patterns, problem.reports, problem.prior.shapes
    yes = np.clip(data.total[1::2].sum() / max(len(reports), 1), 1e-4, 1 - 1e-4)
    # (hit rate, false-alarm rate) that give the majority, any yes, no dissent, above-average yes
    rules = np.array([(0.9, 0.1), (0.5, 1e-9), (1 - 1e-9, 0.5), (yes**0.5, yes**1.5)])
    by_rule = np.broadcast_to((logit(rules) * [1, -1])[:, None], (len(rules), len(shapes), 2))
    gammas = np.concatenate([shapes[None], scorer.rng.standard_gamma(shapes, (2, *shapes.shape))])
    logs = np.log(np.maximum(gammas, 1e-100))  # the prior's mean, and two draws from it
    starts = list(scorer.log_odds(np.concatenate([by_rule, logs[..., 0] - logs[..., 1]])))
    if len(data.size) and (reports.actor_of >= 0).any():
        said, asked = reports.tally(reports.own)
        for las in (said > 0, (said == asked) & (asked > 0)):
            starts.append(logit(problem.to_patterns(las) / data.size))
    return starts
