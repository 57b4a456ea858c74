"""Prior and posterior densities of competences, as mixtures of Betas."""

import numpy as np

from .problem import Problem
from .scoring import expit


def pooled_shapes(
    shapes: np.ndarray, group: np.ndarray, population: np.ndarray, draws: np.ndarray
) -> np.ndarray:
    """(draw, category, 2, 2) prior shapes, given draws of the populations."""
    shapes = np.repeat(shapes[None], len(draws), axis=0)
    if len(population):
        mean = expit(np.stack([-draws[..., 0], draws[..., 0]], axis=-1))
        learnt = (np.exp(-2 * draws[..., 1:]) / mean)[:, group]
        pooled = (group >= 0)[:, None] & (population[group, :, 3] > 0)
        shapes[:, pooled] = learnt[:, pooled]
    return shapes


def add_counts(problem: Problem, shapes: np.ndarray, on_ties: np.ndarray) -> np.ndarray:
    """Posterior shapes, given how many reports of each code fall on present ties."""
    on = on_ties.reshape(len(on_ties), -1, 2)
    counts = np.stack([on[..., ::-1], problem.patterns.total.reshape(-1, 2) - on], axis=2)
    return shapes + (counts.sum(axis=2, keepdims=True) if problem.prior.tied else counts)


def mixture_density(problem: Problem, shapes: np.ndarray, points: int) -> np.ndarray:
    """The mean over draws of (draw, category, 2, 2) Betas, in ``points`` equal bins of [0, 1].

    Each is normalised on the bins, so a spike narrower than a bin fills that bin.
    """
    x = (np.arange(points) + 0.5) / points
    logs = np.log([x, 1 - x])
    total = np.zeros((*shapes.shape[1:3], points))
    for part in np.array_split(shapes, min(len(shapes), 1 + shapes.size * points // 2**18)):
        density = (part - 1) @ logs
        if problem.prior.ordered:
            if problem.prior.tied:
                density = np.where(x > 0.5, density, -np.inf)
            else:  # times the chance that the other competence exceeds 1 − x
                other = np.exp(density - density.max(axis=-1, keepdims=True))[:, :, ::-1, ::-1]
                density = density + np.log(other.cumsum(axis=-1) - other / 2 + 1e-300)
        density = np.exp(np.maximum(density - density.max(axis=-1, keepdims=True), -60))
        total += (density / density.mean(axis=-1, keepdims=True)).sum(axis=0)
    return total / len(shapes)
