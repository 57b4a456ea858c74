"""Simulating a survey from a model."""

import numpy as np

from ..chains import resolve_seed, stream
from ..network import Network
from ..reports import Reports
from .densities import pooled_shapes
from .model import COMPETENCES, CSSModel
from .partitions import as_partition
from .priors import Beta
from .problem import competence_priors, tie_probabilities
from .scoring import expit, logit
from .special import HALF, draw_above, draw_log_odds


def draw_populations(population: np.ndarray, count: int, rng: np.random.Generator) -> np.ndarray:
    """(draw, population, 2, 2) draws from the populations' prior."""
    a, b, centre, sd = np.moveaxis(population, -1, 0)
    means = np.full((count, *a.shape), -np.inf)
    while (wrong := means.sum(axis=2) < 0).any():
        drawn = rng.beta(np.maximum(a, 1e-300), np.maximum(b, 1e-300), means.shape)
        means[wrong] = logit(np.where(sd > 0, drawn, a / (a + b)))[wrong]
    return np.stack([means, rng.normal(centre, sd, means.shape)], axis=-1)


def draw_networks(
    reports: Reports, model: CSSModel, count: int, rng: np.random.Generator
) -> np.ndarray:
    """(draw, cell) networks from the prior on Z."""
    prior = model.tie_prior
    learnt = isinstance(prior, Beta)
    p = rng.beta(prior.a, prior.b, (count, 1)) if learnt else tie_probabilities(reports, model)
    return rng.random((count, np.count_nonzero(reports.pairs))) < p


def answer(
    like: Reports,
    category: np.ndarray,
    competence: np.ndarray,
    z: np.ndarray,
    rng: np.random.Generator,
) -> np.ndarray:
    """One answer per report, from an (n, n) network and (category, 2) competences."""
    tie = z[like.sender, like.receiver] == 1
    return tie == (rng.random(len(like)) < competence[category, 1 - tie])


def simulate_reports(
    like: Reports, model: CSSModel, seed: int | None = None, truth: Network | None = None
) -> Reports:
    """A simulated survey that asks the same people the same questions as ``like``.

    Competences, and the network unless ``truth`` is given, are drawn from the model's priors.
    The result holds the network in ``truth``, and each category's competences in ``known``.
    """
    rng = stream(resolve_seed(seed), 2**16)
    category, categories = as_partition(model.partition).assign(like)
    shapes, group, population = competence_priors(model, categories)
    shapes = pooled_shapes(shapes, group, population, draw_populations(population, 1, rng))[0]
    competence = np.empty((len(categories), 2))
    for c, ((a, b), (d, e)) in enumerate(shapes):
        if model.ordered:
            hit, alarm = draw_above(a, b, *((HALF, HALF) if model.tied else (e, d)), rng)
            competence[c] = hit, -alarm
        else:
            competence[c] = draw_log_odds(a, b, rng), draw_log_odds(d, e, rng)
    competence = expit(competence[:, [0, 0]] if model.tied else competence)
    if truth is None:
        truth = like.network(draw_networks(like, model, 1, rng)[0], "Simulated truth")
    z = like.network(np.zeros(like.pairs.shape)).aligned(truth)
    if not np.isin(z, (0, 1)).all():
        raise ValueError("`truth` must hold only 0 and 1, with no missing ties.")
    survey = like.with_ties(answer(like, category, competence, z, rng), truth)
    survey.name = "Simulated survey"
    survey.known = dict(zip(COMPETENCES, competence.T, strict=True))
    return survey
