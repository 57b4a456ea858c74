"""A design together with the observed ties: checked, put in working units and packed."""

import numpy as np

from .coordinates import Coordinates
from .design import NOISE_PRIOR, Design
from .model import FAMILY_NAMES
from .start import starting_point
from .target import Target

MAX_COUNT = 2**24  # single precision holds every whole number up to here


class Posterior:
    """What the sampler needs to fit a design to its network. ``seen`` masks the observed pairs."""

    def __init__(self, design: Design) -> None:
        net, family = design.net, design.model.family
        self.design, self.seen = design, design.possible & ~np.isnan(net.values)
        y = np.nan_to_num(net.values)
        np.fill_diagonal(y, 0)
        if (y * ~design.possible).any():
            pair = net.name_pair(y * ~design.possible)
            raise ValueError(f"The pair {pair} is tied, but `possible` or `trials` rules that out.")
        odd = self.seen & ~design.family.allows(y, design.trials)
        if odd.any():
            raise ValueError(
                f"The tie {net.name_pair(odd)} is {y[odd][0]:g}, but family={family!r} needs "
                f"{design.family.values}. Recode the ties, or choose from {list(FAMILY_NAMES)}."
            )
        if family != "normal" and max(y.max(), np.max(design.trials)) > MAX_COUNT:
            raise ValueError(f"Counts go up to {MAX_COUNT:,}. Fit larger ones' logs as normal.")
        if not self.seen.any():
            raise ValueError("Every tie is missing, so there is nothing to fit.")
        x = design.x[:, self.seen]
        x -= x.mean(axis=1, keepdims=True)
        _check_collinearity(x, list(design.model.covariates))
        units = _units(x, y[self.seen]) if family == "normal" else ()
        self.coordinates = Coordinates(design, *units)
        self.y = self.seen * (y - self.coordinates.level) / self.coordinates.unit
        layout = self.coordinates.layout
        matrices = self.y, self.seen * design.trials
        self.packed = [layout.pack(matrix).reshape(layout.chunks, -1) for matrix in matrices]

    def target(self, power: float = 1.0, least_noise: float = 0.0) -> Target:
        """The density with its likelihood raised to ``power``, and scratch space for one chain.

        ``least_noise`` keeps the normal family's noise variance above about that value.
        """
        terms, (y, weight) = self.coordinates.terms(), self.packed
        family = self.design.model.family
        prior = self.coordinates.priors.get("noise_var", NOISE_PRIOR)
        half = power * np.count_nonzero(weight) / 2
        noise = (float(prior.shape + half), float(prior.scale + half * least_noise))
        if power < 1:
            y, weight = y if family == "normal" else y * power, weight * power
        eta = terms.eta.reshape(-1, y.shape[1])
        return Target(terms, FAMILY_NAMES.index(family), y, weight, eta, noise)

    def lead_in(self) -> list[Target]:
        """Flattened targets, from one where a tie says as little as a 0/1 tie does.

        Precise ties wall an actor in on whichever side of the others it starts.
        """
        family = self.design.model.family
        if not self.design.dim or family in ("bernoulli", "multinomial"):
            return []
        if family == "normal":
            return [self.target(least_noise=2.0**-stage) for stage in range(8)]
        stages = int(np.log2(max(4 * self.y[self.seen].mean(), 1)))
        return [self.target(2.0**-stage) for stage in range(stages, 0, -1)]

    def start(self) -> np.ndarray:
        """A θ near the bulk of the posterior."""
        linked = self.design.family.linked(self.y, self.design.trials)
        return starting_point(self.coordinates, linked, self.seen)


def _check_collinearity(x: np.ndarray, names: list[str]) -> None:
    """Refuse centred covariates (covariate, pair) whose effects no ties could tell apart."""
    sizes, mixtures = np.linalg.eigh(x @ x.T)
    if len(x) and sizes[0] <= 1e-10 * x.shape[1]:
        guilty = [
            name for name, part in zip(names, mixtures[:, 0], strict=True) if abs(part) > 1e-4
        ]
        if len(guilty) == 1:
            raise ValueError(f"The covariate {guilty[0]!r} is the same for every observed pair.")
        raise ValueError(f"The covariates {guilty} are collinear. Leave one of them out.")


def _units(x: np.ndarray, y: np.ndarray) -> tuple[float, float, float]:
    """The mean of measured ties, their sd around a regression, and their whole sd in that unit."""
    if y.min() == y.max():
        raise ValueError(f"Every tie is {y[0]:g}, so the normal family has no variance to fit.")
    centred = y - y.mean()
    residual = centred - np.linalg.solve(x @ x.T, x @ centred) @ x
    unit = max(residual.std(), 1e-4 * y.std())
    return float(y.mean()), float(unit), float(y.std() / unit)
