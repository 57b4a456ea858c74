"""A model applied to a survey: everything as arrays, ready for the kernels."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..lsm.model import LatentSpaceModel
from ..reports import Reports
from .model import COMPETENCES, CSSModel
from .partitions import Category, as_partition
from .patterns import Patterns, pack
from .priors import SPREAD_SD, Beta, Population, Prior
from .special import HALF, log_above

#: The prior log odds of a tie that is certain, which no weight of evidence can outweigh.
FORCED = 1e9


class PriorArrays(NamedTuple):
    """The priors as the kernels see them. Axes of length 2 are (sensitivity, specificity)."""

    shapes: np.ndarray  # (category, 2, [a, b])
    group: np.ndarray  # per category: its population, or −1
    population: np.ndarray  # (population, 2, [a, b of the mean, mean and sd of log σ]); sd 0: fixed
    density: np.ndarray  # [a, b] of a learnt density, or zeros
    log_odds: np.ndarray  # per pattern: the fixed prior log odds of a tie
    offset: np.ndarray  # the same, or ±FORCED where the priors leave no doubt
    ordered: bool
    tied: bool


@dataclass(frozen=True)
class Problem:
    """One survey under one model."""

    reports: Reports
    model: CSSModel
    categories: list[Category]
    patterns: Patterns
    prior: PriorArrays
    pattern_of: np.ndarray  # per cell of reports.pairs; −1 where nobody reported
    tie_prior: np.ndarray  # per cell: the prior probability of a tie

    @property
    def learnt(self) -> bool:
        """Whether the density is learnt."""
        return bool(self.prior.density[0])

    def to_cells(self, per_pattern: np.ndarray, density: np.ndarray | float) -> np.ndarray:
        """Probabilities (..., pattern) as (..., cell), with the prior where nobody reported."""
        unseen = np.expand_dims(density, -1) if self.learnt else self.tie_prior
        padded = np.concatenate([per_pattern, np.zeros((*per_pattern.shape[:-1], 1))], axis=-1)
        return np.where(self.pattern_of < 0, unseen, padded[..., self.pattern_of])

    def to_patterns(self, per_cell: np.ndarray) -> np.ndarray:
        """The sum of a value per cell over each pattern's ties."""
        return np.bincount(self.pattern_of + 1, per_cell, len(self.patterns.size) + 1)[1:]


def prepare(reports: Reports, model: CSSModel, merge: bool = True) -> Problem:
    """Check a model against a survey, and pack both.

    Unless ``merge``, every tie is a pattern of its own, even one with no report.
    """
    if not isinstance(reports, Reports):
        raise TypeError(
            f"Expected Reports, not {type(reports).__name__}: try cssnb.Reports(array)."
        )
    if not isinstance(model, CSSModel):
        raise TypeError(f"Expected a CSSModel, not {model!r}.")
    category, categories = as_partition(model.partition).assign(reports)
    tie_prior = tie_probabilities(reports, model)
    varies = isinstance(model.tie_prior, np.ndarray)
    tie_class = np.unique(tie_prior, return_inverse=True)[1] if varies else None
    patterns, pattern_of = pack(reports, category, len(categories), tie_class, merge)

    learnt = isinstance(model.tie_prior, Beta)
    p = np.full(len(patterns.size) + 1, 0.5 if learnt else tie_prior[0])
    if varies:
        p[pattern_of] = tie_prior
    with np.errstate(divide="ignore"):
        log_odds = np.clip(np.log(p[:-1]) - np.log1p(-p[:-1]), -800, 800)
    shapes, group, population = competence_priors(model, categories)
    offset = _force(log_odds, patterns, shapes, reports, pattern_of)
    density = np.array(model.tie_prior.shapes if learnt else (0.0, 0.0))
    flags = bool(model.ordered), bool(model.tied)
    prior = PriorArrays(shapes, group, population, density, log_odds, offset, *flags)
    return Problem(reports, model, categories, patterns, prior, pattern_of, tie_prior)


def tie_probabilities(reports: Reports, model: CSSModel) -> np.ndarray:
    """The prior probability of each cell of ``reports.pairs``."""
    given, pairs = model.tie_prior, reports.pairs
    if isinstance(given, LatentSpaceModel):
        raise ValueError("This needs independent ties, which a LatentSpaceModel does not give.")
    if not isinstance(given, np.ndarray):
        return np.broadcast_to(getattr(given, "mean", given), int(pairs.sum()))
    if given.shape != pairs.shape:
        raise ValueError(f"`tie_prior` has shape {given.shape}, but the actors need {pairs.shape}.")
    bad = pairs & ~((given >= 0) & (given <= 1))
    if not reports.directed:
        bad |= pairs & ~np.isclose(given, given.T)
    if bad.any():
        pair = reports.name_pair(bad)
        raise ValueError(
            f"`tie_prior` is {given[bad][0]} for {pair}. It must be a probability"
            + ("." if reports.directed else ", the same in both directions.")
        )
    return given[pairs]


def competence_priors(model: CSSModel, categories: list[Category]) -> tuple[np.ndarray, ...]:
    """The ``shapes``, ``group`` and ``population`` of :class:`PriorArrays`."""
    keys = list(zip(*(model.prior_keys(name, categories) for name in COMPETENCES), strict=True))
    shapes, group = {}, {}
    population: list[list[tuple[float, ...]]] = []
    for key in dict.fromkeys(keys):
        pair = [model.priors(name)[k] for name, k in zip(COMPETENCES, key, strict=True)]
        shapes[key] = [prior.shapes for prior in pair]
        group[key] = -1
        if any(isinstance(prior, Population) for prior in pair):
            group[key] = len(population)
            population.append([_population_row(prior) for prior in pair])
        rows = np.array([_population_row(prior) for prior in pair])[None]
        if group[key] >= 0:
            kept = 0.0 if rows[0, :, 0].prod() >= rows[0, :, 1].prod() else log_upright(rows)
        else:
            kept = log_ordered(model, np.array([shapes[key]]))[0]
        if kept < np.log(1e-6):
            raise ValueError(
                "The model needs sensitivity + specificity ≥ 1, which the priors "
                f"{pair[0]} and {pair[1]} all but rule out. Raise one of them."
            )
    return (
        np.array([shapes[key] for key in keys]),
        np.array([group[key] for key in keys]),
        np.array(population, float).reshape(-1, 2, 4),
    )


def log_ordered(model: CSSModel, shapes: np.ndarray) -> np.ndarray:
    """Per category, the log of the prior probability that ``ordered`` keeps; else zeros."""
    if not model.ordered:
        return np.zeros(len(shapes))
    distinct, same = np.unique(shapes.reshape(-1, 4), axis=0, return_inverse=True)
    if model.tied:
        distinct[:, 2:] = HALF
    return np.array([log_above(a, b, d, c) for a, b, c, d in distinct])[same.ravel()]


def log_upright(population: np.ndarray) -> float:
    """The log prior probability that every population is better than chance."""
    shapes = population[..., :2] * np.where(population[..., 3:] > 0, 1, 1e20)  # fixed: a point
    return sum(log_above(a, b, d, c) for (a, b), (c, d) in shapes)


def _population_row(prior: Prior) -> tuple[float, ...]:
    if isinstance(prior, Population):
        return (*prior.mean.shapes, np.log(prior.spread), SPREAD_SD)
    return (*prior.shapes, 0, 0)


def _force(
    log_odds: np.ndarray,
    patterns: Patterns,
    shapes: np.ndarray,
    reports: Reports,
    pattern_of: np.ndarray,
) -> np.ndarray:
    """Settle the ties that point masses at 0 or 1 leave no choice about."""
    absent, present = log_odds <= -800, log_odds >= 800
    if (shapes == 0).any():
        # A shape of 0 rules out an answer: (miss, hit) on a tie, (rejection, false alarm) off it.
        for ruled, impossible in ((absent, shapes[:, 0, ::-1]), (present, shapes[:, 1])):
            seen = np.append(0, np.cumsum(impossible.ravel()[patterns.codes] == 0))
            ruled |= seen[patterns.stop] > seen[patterns.start]
    if (absent & present).any():
        clash = np.zeros(reports.pairs.shape, bool)
        clash[reports.pairs] = np.append(absent & present, False)[pattern_of]
        raise ValueError(
            f"The reports on {reports.name_pair(clash)} are impossible under "
            "these point masses, whether or not the tie exists. Use a Beta in place of one."
        )
    return np.where(absent, -FORCED, np.where(present, FORCED, log_odds))
