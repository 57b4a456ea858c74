"""Slow, plain or flawed methods that the lessons set beside :func:`fit_css`."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from ..chains import resolve_seed, stream
from ..limits import check_count, check_option, check_size
from ..network import Network
from ..reports import Reports
from . import kernels
from .densities import add_counts
from .flips import try_flips
from .model import COMPETENCES, CSSModel
from .partitions import PartitionLike, as_partition
from .problem import prepare
from .result import CSSFit
from .scoring import Scorer, expit, log_constant, log_mean_exp

Start = str | Network | ArrayLike


def weight_of_evidence(sensitivity: ArrayLike, specificity: ArrayLike) -> tuple[Any, Any]:
    """What a yes, and what a no, add to a tie's log odds."""
    hit, rejection = np.asarray(sensitivity, float), np.asarray(specificity, float)
    with np.errstate(divide="ignore", invalid="ignore"):
        return np.log(hit / (1 - rejection)), np.log((1 - hit) / rejection)


def counts(reports: Reports, network: Start, partition: PartitionLike = "pooled") -> pd.DataFrame:
    """Each category's hits, misses, false alarms and correct rejections, were ``network`` true."""
    category, labels = as_partition(partition).assign(reports)
    z = reports.network(_cells(reports, network)).values[reports.sender, reports.receiver]
    outcome = np.where(z == 1, 1, 3) - reports.tie
    table = np.bincount(4 * category + outcome, minlength=4 * len(labels)).reshape(-1, 4)
    columns = ["hits", "misses", "false_alarms", "correct_rejections"]
    return pd.DataFrame(table, pd.Index(map(str, labels), name="category"), columns)


def _cells(reports: Reports, start: Start, rng: np.random.Generator | None = None) -> np.ndarray:
    """A network as one true or false per cell of ``reports.pairs``."""
    if isinstance(start, str):
        check_option("start", start, ("consensus", "mirror", "empty", "complete", "random"))
        z = reports.consensus().values[reports.pairs] == 1
        if start == "random":
            return (rng or np.random.default_rng()).random(len(z)) < 0.5
        return {"consensus": z, "mirror": ~z, "empty": z & False, "complete": z | True}[start]
    like = reports.network(np.zeros(reports.pairs.shape))
    values = like.aligned(start if isinstance(start, Network) else like.with_values(start))
    if not np.isin(values, (0, 1)).all():
        raise ValueError("The network must hold only 0 and 1, with no missing ties.")
    return values[reports.pairs] == 1


class _Joint:
    """log p(reports, network) for whole networks, under priors that are fixed Betas."""

    def __init__(self, reports: Reports, model: CSSModel, rng: np.random.Generator) -> None:
        self.problem = prepare(reports, model, merge=False)
        if len(self.problem.prior.population):
            raise ValueError(
                "This method needs a Beta or PointMass for both competences, as in "
                "CSSModel('pooled', Beta(6, 2), Beta(6, 2), 0.5). Use fit_css for a Population."
            )
        self.scorer, self.constant = Scorer(self.problem, rng), log_constant(self.problem)
        self.cell_of = np.argsort(self.problem.pattern_of)

    def __call__(self, cells: np.ndarray) -> np.ndarray:
        """Score (network, cell) values, and leave the scorer's state at the last network."""
        rows = (cells[part][:, self.cell_of] for part in self.scorer.batches(len(cells)))
        scores = [self.scorer.draw(np.where(z, np.inf, -np.inf)).joint.sum(axis=1) for z in rows]
        return np.concatenate(scores) + self.constant


def log_posterior(reports: Reports, model: CSSModel, network: Start) -> float:
    """log p(reports, network): the log posterior of a network, but for the log evidence."""
    return float(_Joint(reports, model, stream(0))(_cells(reports, network)[None])[0])


@dataclass(frozen=True)
class Exact:
    """The posterior of a tiny network, summed over every possible network."""

    tie_probability: np.ndarray
    log_evidence: float
    entropy: float
    mode: Network
    mode_probability: float
    arcs: pd.Series  #: the probability of each number of arcs

    def __repr__(self) -> str:
        return (
            f"Exact posterior over {2 ** (len(self.arcs) - 1):,} networks: log evidence "
            f"{self.log_evidence:.2f}, entropy {self.entropy:.2f} nats"
        )


def enumerate_posterior(reports: Reports, model: CSSModel) -> Exact:
    """The exact posterior, for up to 20 possible ties: 5 actors directed, or 6 undirected."""
    size = np.count_nonzero(reports.pairs)
    check_size("ties to enumerate", size, 20)
    index = np.arange(2**size)
    cells = np.stack([(index >> t) & 1 == 1 for t in range(size)], axis=1)
    joint = _Joint(reports, model, stream(0))(cells)
    log_evidence = np.logaddexp.reduce(joint)
    p = np.exp(joint - log_evidence)
    return Exact(
        reports.network([p[tie].sum() for tie in cells.T]).to_numpy(),
        float(log_evidence),
        float(-p[p > 0] @ np.log(p[p > 0])),
        reports.network(cells[p.argmax()], "Posterior mode"),
        float(p.max()),
        pd.Series(np.bincount(cells.sum(axis=1), p), name="probability").rename_axis("arcs"),
    )


@dataclass(frozen=True)
class Walk:
    """The networks that one chain visits, with its start first."""

    networks: np.ndarray  #: (step, n, n)
    arcs: np.ndarray
    log_posterior: np.ndarray

    @property
    def tie_probability(self) -> np.ndarray:
        """The share of steps at which each tie is present."""
        return self.networks.mean(axis=0)

    def __repr__(self) -> str:
        return (
            f"A walk over {len(self.arcs):,} networks, from {self.arcs[0]} arcs to {self.arcs[-1]}"
        )


def _begin(
    reports: Reports, model: CSSModel, steps: int, thin: int, start: Start, seed: int | None
) -> tuple[_Joint, np.ndarray]:
    check_count("steps", steps)
    check_count("thin", thin)
    check_size("steps", steps, 20_000_000)
    check_size("cells of kept networks (raise `thin`)", steps // thin * reports.n**2, 250_000_000)
    rng = stream(resolve_seed(seed))
    joint, cells = _Joint(reports, model, rng), _cells(reports, start, rng)
    joint(cells[None])
    return joint, cells


def _walk(reports: Reports, cells: np.ndarray, scores: np.ndarray) -> Walk:
    networks = np.zeros((len(cells), reports.n, reports.n), np.int8)
    networks[:, reports.pairs] = cells
    if not reports.directed:
        networks |= networks.transpose(0, 2, 1)
    return Walk(networks, cells.sum(axis=1), scores)


def metropolis(
    reports: Reports,
    model: CSSModel,
    steps: int = 10_000,
    *,
    start: Start = "consensus",
    seed: int | None = None,
    thin: int = 1,
) -> Walk:
    """The paper's sampler: offer to flip one random tie, with the competences integrated out.

    ``start`` is a network, or "consensus", "mirror" (its complement), "empty", "complete" or
    "random". The chain stays in the mode where it starts. Every ``thin``-th network is kept.
    """
    joint, first = _begin(reports, model, steps, thin, start, seed)
    problem, rng, level = joint.problem, joint.scorer.rng, joint(first[None])[0]
    cell, gains = rng.integers(len(first), size=steps), np.empty(steps)
    flips = problem.pattern_of[cell].astype(np.int64), cell, np.ones(steps, np.int64), first.copy()
    thresholds = -rng.standard_exponential(steps)
    try_flips(problem.patterns, problem.prior, joint.scorer.state, *flips, thresholds, gains)
    taken = np.flatnonzero(~np.isnan(gains))
    changes = np.zeros((steps // thin + 2, len(first)), bool)
    np.logical_xor.at(changes, (taken // thin + 1, cell[taken]), True)
    cells = np.logical_xor.accumulate(changes[:-1]) ^ first
    scores = level + np.append(0, np.nancumsum(gains))[::thin]
    return _walk(reports, cells, scores if np.isfinite(level) else joint(cells))


def gibbs(
    reports: Reports,
    model: CSSModel,
    steps: int = 1000,
    *,
    start: Start = "consensus",
    seed: int | None = None,
    thin: int = 1,
) -> Walk:
    """The blocked sampler without jumps: competences given the network, then every tie anew.

    The arguments are those of :func:`metropolis`. This chain too stays in its first mode.
    """
    joint, first = _begin(reports, model, steps, thin, start, seed)
    problem, scorer, cells = joint.problem, joint.scorer, [first]
    arrays = (
        problem.patterns,
        problem.prior,
        scorer.flat,
        scorer.state,
        kernels.empty_trace(problem, 0),
    )
    for _ in range(steps // thin):
        kernels.run(*arrays, -thin, 0, 0, scorer.rng)
        cells.append(scorer.state.ties[problem.pattern_of] == 1)
    return _walk(reports, np.array(cells), joint(np.array(cells)))


def _posterior_cells(fit: CSSFit) -> np.ndarray:
    size = min(fit.sample.arcs.size, 4000, max(100, 2**23 // fit.reports.n**2))
    return fit.sample_networks(size)[:, fit.reports.pairs] == 1


def harmonic_mean(fit: CSSFit) -> float:
    """A cautionary example: the log harmonic mean of r(x | z) over posterior networks.

    It converges to the log evidence only after visiting networks that the posterior all but
    never visits, so it comes out far too high. Use ``fit.log_evidence``.
    """
    from scipy.special import betaln

    joint, cells = _Joint(fit.reports, fit.model, stream(fit.seed)), _posterior_cells(fit)
    p, (a, b), present = joint.problem.tie_prior, joint.problem.prior.density, cells.sum(axis=1)
    if joint.problem.learnt:
        prior = betaln(a + present, b + len(p) - present) - betaln(a, b)
    else:
        prior = np.array([np.log(np.where(z, p, 1 - p)).sum() for z in cells])
    return float(-log_mean_exp(prior - joint(cells)))


def equation_11(fit: CSSFit) -> float:
    """A cautionary example: the paper's estimate, from Bayes' rule at η = (½, ..., ½).

    Algebraically it is :func:`harmonic_mean`, and just as wrong.
    """
    from scipy.special import betaln

    if fit.model.ordered or fit.model.tied:
        raise ValueError("Equation 11 needs independent Beta priors, neither ordered nor tied.")
    joint = _Joint(fit.reports, fit.model, stream(fit.seed))
    cells = _posterior_cells(fit)[:, joint.cell_of]
    networks = (np.where(cells[part], np.inf, -np.inf) for part in joint.scorer.batches(len(cells)))

    def at_half(shapes: np.ndarray) -> np.ndarray:
        a, b = np.moveaxis(shapes, -1, 0)
        return (-(a + b - 2) * np.log(2) - betaln(a, b)).sum(axis=(-2, -1))

    prior = joint.problem.prior.shapes
    updated = (add_counts(joint.problem, prior, joint.scorer.draw(z).on_ties) for z in networks)
    posterior = log_mean_exp(np.concatenate([at_half(shapes) for shapes in updated]))
    return float(-len(fit.reports) * np.log(2) + at_half(prior) - posterior)


@dataclass(frozen=True)
class MaximumLikelihood:
    """Competences that maximise the likelihood with the network summed out."""

    competences: pd.DataFrame  #: sensitivity and specificity by category; NaN where undefined
    problems: pd.DataFrame  #: each estimate that is undefined or on the boundary, and why
    tie_probability: np.ndarray
    network: Network  #: the ties that are more likely than not
    log_likelihood: float

    def __repr__(self) -> str:
        found = self.problems["problem"].value_counts()
        return (
            f"Maximum likelihood: log likelihood {self.log_likelihood:.1f}, "
            f"{self.network.n_ties} ties; of {self.competences.size} competences, "
            f"{found.get('undefined', 0)} undefined and {found.get('boundary', 0)} at 0 or 1"
        )


def maximum_likelihood(
    reports: Reports,
    partition: PartitionLike = "perceiver",
    *,
    start: Start = "consensus",
    tie_prior: float = 0.5,
) -> MaximumLikelihood:
    """A local maximum of the likelihood, by EM from ``start``; its mirror image is as high.

    A sensitivity is undefined (0/0) where no tie falls in its category, and a specificity where
    no absent tie does. An estimate of 0 or 1 lets a single report overrule all the others.
    """
    category, labels = as_partition(partition).assign(reports)
    cell = reports.cell
    code, p = 2 * category + reports.tie, _cells(reports, start).astype(float)
    log_prior, previous = np.log([[tie_prior], [1 - tie_prior]]), -np.inf
    for _ in range(2000):
        # M step: (tie, no tie) × category × (no, yes) expected counts. E step: Bayes' rule.
        expected = np.array([np.bincount(code, w[cell], 2 * len(labels)) for w in (p, 1 - p)])
        expected = expected.reshape(2, -1, 2)
        rates = (expected + 1e-100) / (expected + 1e-100).sum(axis=2, keepdims=True)
        logs = log_prior + [np.bincount(cell, np.log(r.ravel())[code], len(p)) for r in rates]
        p, likelihood = expit(logs[0] - logs[1]), np.logaddexp(*logs).sum()
        if likelihood - previous < 1e-9:
            break
        previous = likelihood
    tied = p > 0.5 + 1e-9
    seen = [np.bincount(category, side[cell], len(labels)) > 0 for side in (tied, ~tied)]
    estimates = np.where(np.logical_not(seen), np.nan, [rates[0, :, 1], rates[1, :, 0]])
    table = pd.DataFrame(estimates.T, pd.Index(map(str, labels), name="category"), COMPETENCES)
    tidy = table.reset_index().melt("category", var_name="competence", value_name="estimate")
    tidy["problem"] = np.where(tidy["estimate"].isna(), "undefined", "boundary")
    problems = tidy[~tidy["estimate"].between(1e-6, 1 - 1e-6)].reset_index(drop=True)
    network = reports.network(tied, "Maximum likelihood")
    return MaximumLikelihood(table, problems, reports.network(p).to_numpy(), network, likelihood)
