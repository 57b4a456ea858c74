"""Simulating a survey from a model."""

import numpy as np

from ..chains import resolve_seed, stream
from ..lsm.coordinates import Coordinates
from ..lsm.model import LatentSpaceModel
from ..network import Network
from ..reports import Reports
from .densities import pooled_shapes
from .joint.design import edge, structure_design
from .model import COMPETENCES, CSSModel
from .partitions import Category, as_partition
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


def draw_structures(
    reports: Reports, model: LatentSpaceModel, count: int, rng: np.random.Generator
) -> tuple[np.ndarray, dict[str, np.ndarray]]:
    """(draw, n, n) networks from a latent space model's priors, and their parameters by name."""
    coordinates = Coordinates(structure_design(reports, model))
    theta = rng.standard_normal((count, coordinates.size))
    for i, name in enumerate(coordinates.design.coefficients):
        theta[:, i] = [coordinates.priors[name].sample(rng) for _ in theta]
    for name, block in coordinates.blocks.items():
        theta[:, block] *= np.sqrt([[coordinates.priors[name].sample(rng)] for _ in theta])
    named = coordinates.named(theta, rng)
    return coordinates.design.sample(named, rng), named


def draw_networks(
    reports: Reports, model: CSSModel, count: int, rng: np.random.Generator
) -> np.ndarray:
    """(draw, cell) networks from the prior on Z."""
    prior = model.tie_prior
    if isinstance(prior, LatentSpaceModel):
        return draw_structures(reports, prior, count, rng)[0][:, reports.pairs] == 1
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


def _draw_competences(
    model: CSSModel, categories: list[Category], rng: np.random.Generator
) -> np.ndarray:
    """(category, 2) log odds from the priors."""
    shapes, group, population = competence_priors(model, categories)
    shapes = pooled_shapes(shapes, group, population, draw_populations(population, 1, rng))[0]
    competence = np.empty((len(categories), 2))
    for c, ((a, b), (d, e)) in enumerate(shapes):
        if model.ordered:
            hit, alarm = draw_above(a, b, *((HALF, HALF) if model.tied else (e, d)), rng)
            competence[c] = hit, -alarm
        else:
            competence[c] = draw_log_odds(a, b, rng), draw_log_odds(d, e, rng)
    return competence[:, [0, 0]] if model.tied else competence


def simulate_reports(
    like: Reports, model: CSSModel, seed: int | None = None, truth: Network | None = None
) -> Reports:
    """A simulated survey that asks the same people the same questions as ``like``.

    Competences, and the network unless ``truth`` is given, are drawn from the model's priors.
    The result holds the network in ``truth``, and each category's competences in ``known``.
    A network from a latent space prior has its parameters in ``truth.known``.
    """
    rng, prior = stream(resolve_seed(seed), 2**16), model.tie_prior
    category, categories = as_partition(model.partition).assign(like)
    joint, asked = isinstance(prior, LatentSpaceModel), np.bincount(category, None, len(categories))
    draws = (_draw_competences(model, categories, rng) for _ in range(1000))
    drawn = next((x for x in draws if not joint or edge(x, asked) >= 0), None)
    if drawn is None:
        raise ValueError("A joint model needs priors under which the informants can beat chance.")
    competence = expit(drawn)
    if truth is None and joint:
        ties, named = draw_structures(like, prior, 1, rng)
        truth = like.network(ties[0], "Simulated truth")
        truth.known = {name: values[0] for name, values in named.items()}
    elif truth is None:
        truth = like.network(draw_networks(like, model, 1, rng)[0], "Simulated truth")
    z = like.aligned(truth)
    if not np.isin(z, (0, 1)).all():
        raise ValueError("`truth` must hold only 0 and 1, with no missing ties.")
    survey = like.with_ties(answer(like, category, competence, z, rng), truth)
    survey.name = "Simulated survey"
    survey.known = dict(zip(COMPETENCES, competence.T, strict=True))
    return survey
