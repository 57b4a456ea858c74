"""Where the competences and populations lie in θ, and the way back to a fit's draws."""

from typing import Any

import numpy as np

from ..densities import pooled_shapes
from ..gibbs import empty_state
from ..problem import Problem
from ..scoring import logit
from ..special import CERTAIN
from .accuracy import Accuracy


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

    def nodes(self, wanted: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The patterns' ``wanted`` nodes in an :class:`Accuracy`'s numbering, and its shared sums.

        Only the sums that these nodes need are kept.
        """
        data, leaves = self.problem.patterns, len(self.problem.patterns.total)
        needed = np.zeros(leaves + len(data.left) + 1, bool)
        fresh = wanted.ravel()
        while len(fresh := fresh[~needed[fresh]]):
            needed[fresh] = True
            inner = fresh[(fresh >= leaves) & (fresh < len(needed) - 1)] - leaves
            fresh = np.unique([data.left[inner], data.right[inner]])
        needed[:leaves], needed[-1] = False, True
        number = np.cumsum(needed, dtype=np.uint32) + np.uint32(2 * self.count) - np.uint32(1)
        number[np.append(2 * self.order, 2 * self.order + 1)] = np.arange(2 * self.count)
        kept = needed[leaves:-1]
        return number[wanted], number[np.stack([data.left[kept], data.right[kept]])]

    def accuracy(self, shared: np.ndarray, upright: bool) -> Accuracy:
        """The kernels' view, with scratch space for one chain."""
        nodes, segments = 2 * self.count + shared.shape[1] + 1, (len(self.priors), 2, 4)
        shapes = [(2, self.count), (4, self.count), (2, self.count), segments, nodes, nodes, 1]
        given = self.first, self.edges.astype(np.uint64), self.priors, self.means, self.said
        return Accuracy(*given, *shared, upright, *map(np.zeros, shapes))

    def moves(self) -> tuple[list[slice], list[tuple[slice, Any]]]:
        """Each population stretches and shifts; so does each kind of category, such as "own"."""
        stretches, shifts = [], [(slice(i, i + 1), 1.0) for i in range(self.start, self.first)]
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

    def guess(self) -> tuple[np.ndarray, float]:
        """Rough (category, 2) log odds with the informants better than chance, and a density."""
        said = self.problem.patterns.total.reshape(-1, 2)
        share = (said[:, 1].sum() + 1) / (said.sum() + 2)
        own = (said[:, 1] + 2) / (said.sum(axis=1) + 2 / share)
        return np.stack([logit(own) / 2 - logit(share) / 2 + 0.5, 1.5 - logit(own)], 1), share

    def pack(self, competence: np.ndarray, population: np.ndarray | None = None) -> np.ndarray:
        """θ, with zeros before ``start``, from (..., category, 2) log odds and the populations.

        Without ``population``, each has its members' mean and its prior's spread.
        """
        if population is None:
            group, population = self.problem.prior.group, empty_state(self.problem).population
            for g in np.unique(group[group >= 0]):
                means = np.where(
                    self.pooled[g], competence[group == g].mean(axis=0), population[g, :, 0]
                )
                population[g, :, 0] = means + self.pooled[g] * max(0, 0.5 - means.sum())
        theta = np.zeros((*competence.shape[:-2], self.size))
        values = population[..., self.pooled[: population.shape[-3]], :]
        theta[..., self.start : self.first] = values.reshape(*theta.shape[:-1], -1)
        centred = competence[..., self.order, :] - self._centres(theta)
        theta[..., self.first :] = centred.swapaxes(-1, -2).reshape(*theta.shape[:-1], -1)
        return theta

    def _centres(self, theta: np.ndarray) -> np.ndarray:
        return np.where(self.pooled, theta[..., self.means], 0)[..., self.segment, :]

    def unpack(self, theta: np.ndarray, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
        """The competence and population of a :class:`Trace`, from (draw, parameter) values of θ."""
        prior, draws = self.problem.prior, len(theta)
        population = np.repeat(empty_state(self.problem).population[None], draws, axis=0)
        values = theta[:, self.start : self.first].reshape(draws, -1, 2)
        population[:, self.pooled[: len(prior.population)]] = values
        competence = np.empty((draws, len(prior.group), 2))
        centred = theta[:, self.first :].reshape(draws, 2, -1).swapaxes(1, 2)
        competence[:, self.order] = centred + self._centres(theta)
        idle = np.setdiff1d(np.arange(len(prior.group)), self.order)
        shapes = pooled_shapes(prior.shapes[idle], prior.group[idle], prior.population, population)
        logs = np.log(np.maximum(rng.standard_gamma(shapes), 1e-300))
        competence[:, idle] = logs[..., 0] - logs[..., 1]
        return np.clip(competence, -CERTAIN, CERTAIN, out=competence), population
