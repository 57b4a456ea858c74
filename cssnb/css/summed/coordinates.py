"""Where the competences and populations lie in θ, and the way back to a fit's draws."""

from typing import Any

import numpy as np

from ..densities import pooled_shapes
from ..kernels import Trace
from ..problem import Problem
from ..special import CERTAIN
from ..state import empty_state
from .accuracy import Accuracy

SHAPES = 0.2, 1e8


class Competences:
    """The part of θ from ``start`` on: populations, sensitivities and specificities.

    Categories with no reports are left out, and drawn from their priors afterwards.
    """

    def __init__(self, problem: Problem, start: int) -> None:
        prior, said = problem.prior, problem.patterns.total.reshape(-1, 2)
        self.problem, groups = problem, len(prior.population)
        fixed = prior.group < 0
        shapes, which = np.unique(prior.shapes[fixed].reshape(-1, 4), axis=0, return_inverse=True)
        segment = prior.group.copy()
        segment[fixed] = groups + which.ravel()
        rows = np.pad(shapes.reshape(-1, 2, 2), [(0, 0), (0, 0), (0, 2)])
        self.priors = np.concatenate([prior.population, rows])
        asked = np.flatnonzero(said.any(axis=1))
        self.order = asked[np.argsort(segment[asked], kind="stable")]
        self.segment, self.count = segment[self.order], len(asked)
        self.edges = np.searchsorted(self.segment, np.arange(len(self.priors) + 1))
        self.said = np.ascontiguousarray(said[self.order].T, float)
        self.pooled = self.priors[..., 3] > 0
        self.means = np.full(self.pooled.shape, -1)
        self.means[self.pooled] = start + 2 * np.arange(self.pooled.sum())
        self.start, self.first = start, start + 2 * int(self.pooled.sum())
        self.size = self.first + 2 * self.count

    def halves(self) -> tuple[np.ndarray, np.ndarray]:
        """The (2, pattern) nodes that add up to each weight, and the (2, node) shared sums.

        Both are in an :class:`Accuracy`'s numbering.
        """
        data, leaves = self.problem.patterns, len(self.problem.patterns.total)
        number = np.empty(leaves + len(data.left) + 1, np.uint32)
        number[np.append(2 * self.order, 2 * self.order + 1)] = np.arange(2 * self.count)
        number[leaves:] = 2 * self.count + np.arange(len(data.left) + 1)
        return number[data.halves], number[np.stack([data.left, data.right])]

    def accuracy(self, shared: np.ndarray, upright: bool) -> Accuracy:
        """The kernels' view, with scratch space for one chain."""
        nodes, segments = 2 * self.count + shared.shape[1] + 1, (len(self.priors), 2, 4)
        shapes = [(2, self.count), (4, self.count), (2, self.count), segments, nodes, nodes, 1]
        given = self.first, self.edges.astype(np.uint64), self.priors, self.means, self.said
        return Accuracy._make([*given, *shared, upright, *map(np.zeros, shapes)])

    def moves(self) -> tuple[list[slice], list[tuple[slice, Any]]]:
        """Each population stretches and shifts; so does each kind of category, such as "own"."""
        stretches: list[slice] = []
        shifts: list[Any] = [(slice(i, i + 1), 1.0) for i in range(self.start, self.first)]
        kinds = [self.problem.categories[c].group for c in self.order]
        sets = [np.array([k == kind for k in kinds]) for kind in list(dict.fromkeys(kinds))[:8]]
        sets += [self.segment == g for g in range(min(len(self.priors), 8))]
        basis: list[np.ndarray] = []
        for members in sets:
            if np.linalg.matrix_rank(np.array([*basis, members], float)) > len(basis):
                basis.append(members)
        for s in range(2):
            at = self.first + s * self.count
            for members in basis:
                low, high = np.flatnonzero(members)[[0, -1]] + [0, 1]
                shifts.append((slice(at + low, at + high), members[low:high]))
            wide = self.pooled[:, s] & (np.diff(self.edges) > 2 * len(basis) + 2)
            stretches += [slice(*(at + self.edges[g : g + 2])) for g in np.flatnonzero(wide)]
        return stretches, shifts

    def pack(self, competence: np.ndarray, population: np.ndarray) -> np.ndarray:
        """θ, with zeros before ``start``, from one draw of a :class:`Trace`."""
        theta = np.zeros(self.size)
        theta[self.start : self.first] = population[self.pooled[: len(population)]].ravel()
        theta[self.first :] = (competence[self.order] - self._centres(theta)).T.ravel()
        return theta

    def _centres(self, theta: np.ndarray) -> np.ndarray:
        return np.where(self.pooled, theta[..., self.means], 0)[..., self.segment, :]

    def log_odds(self, theta: np.ndarray) -> np.ndarray:
        """The (draw, category, 2) competences in θ, for the categories in ``order``."""
        return theta[:, self.first :].reshape(len(theta), 2, -1).swapaxes(1, 2) + self._centres(
            theta
        )

    def unpack(self, theta: np.ndarray, trace: Trace, rng: np.random.Generator) -> None:
        """Fill a trace's competences and populations from (draw, parameter) values of θ."""
        prior, competence, population = self.problem.prior, trace.competence, trace.population
        population[:] = empty_state(self.problem).population
        values = theta[:, self.start : self.first].reshape(len(theta), -1, 2)
        population[:, self.pooled[: len(prior.population)]] = values
        for first in range(0, len(theta), 50):  # in slices, to spare a large survey's memory
            competence[first : first + 50, self.order] = self.log_odds(theta[first : first + 50])
        idle = np.setdiff1d(np.arange(len(prior.group)), self.order)
        shapes = pooled_shapes(prior.shapes[idle], prior.group[idle], prior.population, population)
        logs = np.log(np.maximum(rng.standard_gamma(shapes), 1e-300))
        competence[:, idle] = logs[..., 0] - logs[..., 1]
        np.clip(competence, -CERTAIN, CERTAIN, out=competence)


def smooth(problem: Problem) -> bool:
    """Whether the competences' priors are gentle enough for gradients, with no edge or spike."""
    prior = problem.prior
    shapes = np.append(prior.shapes[prior.group < 0], prior.population[..., :2])
    return not (prior.ordered or prior.tied) and gentle(shapes)


def gentle(shapes: np.ndarray) -> bool:
    """Whether these Betas' shapes all lie within ``SHAPES``."""
    return bool(((shapes >= SHAPES[0]) & (shapes <= SHAPES[1])).all())


def block_sizes(problem: Problem) -> np.ndarray:
    """How many categories each block holds, for the blocks that have reports."""
    data = problem.patterns
    return np.unique(data.block[data.total.reshape(-1, 2).any(axis=1)], return_counts=True)[1]
