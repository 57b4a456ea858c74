"""The log evidence, by bridge sampling over networks, and the entropy that follows from it.

With the competences integrated out, p(reports, network) is known exactly, and the evidence is its
sum over networks. The bridge links the posterior to a mixture of independent ties that is fitted
to it. Blocks that are independent are bridged apart, so that their errors add and do not multiply.
"""

from typing import NamedTuple

import numpy as np

from . import kernels
from .jumps import Mixture, mixture
from .modes import Modes
from .population import log_population_prior
from .problem import FORCED, Problem
from .sampler import Sample
from .scoring import Scorer, expit, log_constant, logit
from .special import log_beta_ratio

#: Fewer draws than this where the two distributions overlap, and there is no estimate.
MIN_OVERLAP = 5


class Evidence(NamedTuple):
    log_evidence: float
    se: float
    entropy: float


def bridge(posterior: np.ndarray, proposal: np.ndarray, chains: int) -> tuple[float, float]:
    """Meng and Wong's estimate of a log normalising constant, and its standard error.

    Both arrays are (draw, factor) values of log p − log q, at draws from p and from q. The
    factors are independent, and the result is their sum. NaN if p and q hardly overlap.
    """
    level = np.median(posterior, axis=0)
    for _ in range(200):
        from_p, from_q = expit(level - posterior), expit(proposal - level)
        with np.errstate(divide="ignore"):
            step = np.clip(np.log(from_q.mean(axis=0) / from_p.mean(axis=0)), -5, 5)
        level = level + step
        if np.abs(step).max() < 1e-4:
            break
    if min(from_p.sum(axis=0).min(), from_q.sum(axis=0).min()) < MIN_OVERLAP:
        return np.nan, np.inf
    from_p, from_q = ((a / a.mean(axis=0)).sum(axis=1) for a in (from_p, from_q))
    batches = [b.mean() for b in np.array_split(from_p, min(max(20, chains), len(from_p)))]
    variance = from_q.var() / len(from_q) + np.var(batches, ddof=1) / len(batches)
    return float(level.sum()), float(np.sqrt(variance))


def estimate(problem: Problem, sample: Sample, found: Modes, rng: np.random.Generator) -> Evidence:
    """The log evidence, its standard error and the network's entropy, in nats."""
    scorer, data = Scorer(problem, rng), problem.patterns
    chains, draws = sample.arcs.shape
    competence, density, population = (a.reshape(chains * draws, *a.shape[2:]) for a in sample[:3])
    # The start of each chain shapes the proposal, and the rest is weighed against it.
    early = np.tile(np.arange(draws) < max(1, draws // 5), chains)
    affordable = max(100, 2**27 // (len(data.size) + 50 * len(problem.categories)))
    used = _spread(np.flatnonzero(~early), min(affordable, chains * draws // 2))
    if len(used) < 20:
        return Evidence(np.nan, np.inf, np.nan)
    shaping = _spread(np.flatnonzero(early), min(24, max(1, 2**22 // (len(data.size) + 1))))
    given_draws = scorer.log_odds(competence[shaping], density[shaping])
    modes = _proposal(problem, sample, given_draws, found.proposal)
    normal = _Normal(problem, population)

    def weigh(log_odds: np.ndarray, populations: np.ndarray) -> tuple[np.ndarray, ...]:
        scores = scorer.draw(log_odds, modes, populations)
        ratio, prior = (
            scores.joint - scores.proposal,
            log_population_prior(problem.prior, populations),
        )
        if problem.learnt or normal.size:  # these couple the blocks
            ratio = (ratio.sum(axis=1) + prior - normal.log_density(populations))[:, None]
        return (
            ratio,
            scores.joint.sum(axis=1) + prior,
            scores.ties @ modes.log_odds[0],
            scores.ties.sum(axis=1),
        )

    at_p, at_q = [], []
    for part in scorer.batches(len(used)):
        rows = used[part]
        at_p.append(weigh(scorer.log_odds(competence[rows], density[rows]), population[rows]))
        at_q.append(weigh(scorer.pick(modes, len(rows)), normal.draw(len(rows), rng))[0])
    ratio, joint, control, present = map(np.concatenate, zip(*at_p, strict=True))
    level, se = bridge(ratio, np.concatenate(at_q), chains)

    # H = log p(reports) − E log p(reports, network). A sum of ties whose mean is known from the
    # tie probabilities takes most of the noise out of that expectation.
    joint = joint + _log_unreported(problem, present, density[used], rng)
    control = control - (sample.probability * data.size) @ modes.log_odds[0]
    slope = np.cov(joint, control)[0, 1] / max(control.var(ddof=1), 1e-12)
    entropy = level - (joint.mean() - slope * control.mean())
    if normal.size:
        given = _spread(
            used, int(np.clip(affordable // 7000, 2, 64 if len(density) >= 1000 else 2))
        )
        entropy -= _population_entropy(
            problem, scorer, scorer.log_odds(competence[given], density[given])
        )
    return Evidence(level + log_constant(problem), se, float(np.maximum(entropy, 0)))


def _spread(rows: np.ndarray, count: int) -> np.ndarray:
    """At most ``count`` of the rows, evenly spaced."""
    return rows[np.linspace(0, len(rows) - 1, min(count, len(rows))).astype(int)]


def _proposal(problem: Problem, sample: Sample, given_draws: np.ndarray, modes: Mixture) -> Mixture:
    """A third each: the tie probabilities, the modes, and the ties given some of the draws."""
    log_odds = np.concatenate([logit(sample.probability)[None], given_draws, modes.log_odds])
    shares = np.append(1, np.full(len(given_draws), 1 / len(given_draws)))
    weight = np.concatenate([np.tile(shares[:, None], modes.weight.shape[1]), modes.weight])
    return mixture(problem.patterns, log_odds, weight)


def _log_unreported(
    problem: Problem, present: np.ndarray, density: np.ndarray, rng: np.random.Generator
) -> np.ndarray | float:
    """E log p(ties with no report | the others), which the kernels never see."""
    from scipy.special import entr

    p = problem.tie_prior[problem.pattern_of < 0]
    if not problem.learnt or not len(p):
        return -float((entr(p) + entr(1 - p)).sum())
    (a, b), absent = problem.prior.density, problem.patterns.size.sum() - present
    drawn = rng.binomial(len(p), expit(density))
    given = zip(a + present, b + absent, drawn.astype(float), strict=True)
    return np.array([log_beta_ratio(a, b, k, len(p) - k) for a, b, k in given])


class _Normal:
    """A normal approximation to draws of the populations' free parameters."""

    def __init__(self, problem: Problem, draws: np.ndarray) -> None:
        self.free, self.template = problem.prior.population[..., 3] > 0, draws[0]
        values = self._flat(draws)
        self.size, self.mean = values.shape[1], values.mean(axis=0)
        deviations = values - self.mean
        covariance = deviations.T @ deviations / len(values) + 1e-12 * np.eye(self.size)
        self.root = np.linalg.cholesky(covariance)
        self.entropy = (np.log(np.diag(self.root) * np.sqrt(2 * np.pi)) + 0.5).sum()

    def _flat(self, draws: np.ndarray) -> np.ndarray:
        return draws[:, self.free].reshape(len(draws), 2 * self.free.sum())

    def draw(self, count: int, rng: np.random.Generator) -> np.ndarray:
        draws = np.repeat(self.template[None], count, axis=0)
        values = self.mean + rng.standard_normal((count, self.size)) @ self.root.T
        draws[:, self.free] = values.reshape(count, self.size // 2, 2)
        return draws

    def whiten(self, draws: np.ndarray) -> np.ndarray:
        return np.linalg.solve(self.root, (self._flat(draws) - self.mean).T)

    def log_density(self, draws: np.ndarray) -> np.ndarray:
        return (self.size - (self.whiten(draws) ** 2).sum(axis=0)) / 2 - self.entropy


def _population_entropy(problem: Problem, scorer: Scorer, log_odds: np.ndarray) -> float:
    """The entropy of the populations given the network, from chains whose network is held still."""
    from scipy.stats import differential_entropy

    trace, entropies = kernels.empty_trace(problem, 300), []
    for p in expit(log_odds):
        held = problem.prior._replace(
            offset=np.where(scorer.rng.random(len(p)) < p, FORCED, -FORCED)
        )
        kernels.run(
            problem.patterns, held, scorer.flat, scorer.state, trace, -20, 300, 0, scorer.rng
        )
        normal = _Normal(problem, trace.population)
        skew = differential_entropy(normal.whiten(trace.population), axis=1, method="ebrahimi")
        entropies.append(skew.sum() + np.log(np.diag(normal.root)).sum())
    return float(np.mean(entropies))
