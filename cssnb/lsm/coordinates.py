"""The sampler's coordinates θ: their units, priors and moves, and the way back to named draws."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from .. import hmc
from .design import LOADING_PRIOR, NOISE_PRIOR, Design
from .layout import Layout
from .model import LATENT_TERMS
from .priors import InverseGamma, Normal
from .terms import Terms


class Coordinates:
    """θ for a design, in the order that terms.py describes.

    A normal family's ties are sampled less their ``level`` and over their ``unit``; ``reach`` is
    their whole spread in that unit. ``priors`` are in the sampler's units.
    """

    def __init__(
        self, design: Design, level: float = 0.0, unit: float = 1.0, reach: float = 1.0
    ) -> None:
        model, n = design.model, design.net.n
        self.design, self.level, self.unit = design, level, unit
        self.layout = Layout(n, design.net.directed)
        self.first, self.size = len(design.coefficients + design.own), design.size
        starts = [self.first + n * row for row in range(len(design.effects) + 1)]
        spans = map(slice, starts, [*starts[1:], self.size])
        self.blocks = dict(zip(design.variances, spans, strict=False))

        # A parameter in the data's units is its factor times the sampler's.
        slopes = np.tile(unit / np.append(1, design.spread), len(design.outcomes)).tolist()
        self.factors = dict.fromkeys(design.scalars, unit**2)
        self.factors |= dict(zip(design.coefficients, slopes, strict=True))
        self.factors |= {"latent_var": unit} if model.latent == "inner" else {}
        defaults: dict[str, Any] = {"noise_var": NOISE_PRIOR, "negative_loading": LOADING_PRIOR}
        defaults |= dict.fromkeys(design.coefficients, model.coefficient_prior.rescaled(reach))
        defaults |= dict.fromkeys(design.variances, model.variance_prior)
        self.priors = {name: defaults[name] for name in design.scalars}
        for name, prior in model.priors.items():
            if name == "intercept" and isinstance(prior, Normal):
                prior = prior.rescaled(1, -level)
            self.priors[name] = prior.rescaled(1 / self.factors[name])

        self.x = np.empty(
            (len(self.layout.pairs), len(design.x), *self.layout.pairs.shape[1:]), "f"
        )
        for k, x in enumerate(design.x):
            self.x[:, k] = self.layout.pack(x)

    def terms(self) -> Terms:
        """The kernels' view of the model, with scratch space for one chain."""
        design, width, cells = self.design, self.layout.width, self.x.shape[3]
        row = {name: r for r, name in enumerate(design.effects)}
        ends = [
            [row.get(name, -1) for name in design.ends(outcome)[::way]]
            for outcome in design.outcomes
            for way in (1, -1)[: self.x.shape[2]]
        ]
        normal = [p for p in self.priors.values() if isinstance(p, Normal)]
        blocks = [(b, self.priors[name]) for name, b in self.blocks.items()]
        rows, diagonals = len(design.effects) + design.dim, self.layout.diagonals
        shapes = [(rows, 2 * width), (rows, width), (len(ends), cells), (2, cells)]
        return Terms(
            design.net.n,
            width,
            LATENT_TERMS.index(design.model.latent),
            design.dim,
            self.x,
            np.array(ends),
            np.array([(p.mean, p.sd**-2.0) for p in normal], float),
            np.array([(b.start, b.stop, p.shape, p.scale) for b, p in blocks], float).reshape(
                -1, 4
            ),
            self.first,
            *(_scratch(*shape) for shape in [*shapes, (diagonals, 2 * width)]),
        )

    def moves(
        self, size: int = 0, stretches: Sequence[slice] = (), shifts: Sequence[Any] = ()
    ) -> hmc.Moves:
        """The moves along this model's ridges, and those given for a longer θ of ``size``.

        Each variance's block stretches, and so does the intercept, along with distances. Effects
        shift against the intercept and against covariates that belong to the actor. Positions shift
        together, which changes no distance, and adds to an inner product only a multiple of each
        end's position, which a shear takes out of its effect.
        """
        design, n = self.design, self.design.net.n
        shifts = [*shifts, *((slice(i, i + 1), 1.0) for i in range(self.first))]
        for name in design.effects:
            x = design.x.swapaxes(1, 2) if name.endswith("receiver") else design.x
            possible = design.possible.T if name.endswith("receiver") else design.possible
            shifts += [(self.blocks[f"{name}_var"], p) for p in _actor_patterns(x, possible)]
        stretches, shears = [*stretches, *self.blocks.values()], []
        axes = [slice(self.size - (d + 1) * n, self.size - d * n) for d in range(design.dim)]
        if design.model.latent == "distance":
            stretches.append(slice(0, 1))
        else:
            shears = [(self.blocks[f"{name}_var"], z) for name in design.effects for z in axes]
        shifts += [(z, 1.0) for z in axes]
        return hmc.moves(size or self.size, stretches, shifts, shears, axes)

    def named(self, theta: np.ndarray, rng: np.random.Generator) -> dict[str, np.ndarray]:
        """Draws (..., parameter) of θ by name, in the data's units.

        The variances, which the sampler integrates out, are drawn here given their effects.
        """
        design, n = self.design, self.design.net.n
        names = design.coefficients + design.own
        draws = {name: theta[..., i] for i, name in enumerate(names)}
        if "noise_var" in draws:
            draws["noise_var"] = np.exp(draws["noise_var"])
        for name, block in self.blocks.items():
            values, prior = theta[..., block], self.priors[name]
            scale = prior.scale + np.einsum("...i,...i", values, values) / 2
            draws[name] = scale / rng.gamma(prior.shape + values.shape[-1] / 2, size=scale.shape)
        draws = {name: values * self.factors[name] for name, values in draws.items()}
        for outcome in design.outcomes:
            slopes = (draws[outcome + name] for name in design.model.covariates)
            shift = sum(b * centre for b, centre in zip(slopes, design.centre, strict=True))
            draws[outcome + "intercept"] += self.level - shift
        for name, block in self.blocks.items():
            values = theta[..., block] * np.sqrt(self.factors[name])
            if name == "latent_var":
                draws["positions"] = values.reshape(*values.shape[:-1], -1, n).swapaxes(-1, -2)
            else:
                draws[name.removesuffix("_var")] = values
        return draws

    def data_priors(self) -> dict[str, Normal | InverseGamma]:
        """The priors in the data's units; an intercept's holds at the covariates' centres."""
        priors = {name: p.rescaled(self.factors[name]) for name, p in self.priors.items()}
        return priors | {"intercept": priors["intercept"].rescaled(1, self.level)}


def _scratch(rows: int, length: int) -> np.ndarray:
    """Zeros that start at a cache line, so that few lanes straddle two."""
    space = np.zeros(rows * length + 16, np.float32)
    start = -space.ctypes.data % 64 // 4
    return space[start : start + rows * length].reshape(rows, length)


def _actor_patterns(x: np.ndarray, possible: np.ndarray) -> np.ndarray:
    """An orthonormal basis of a constant, and the covariates that vary mostly between rows."""
    patterns = [np.ones(len(possible))]
    for matrix in x:
        means = matrix.sum(axis=1) / np.maximum(possible.sum(axis=1), 1)
        if means.var() > 0.25 * matrix[possible].var():
            patterns.append(means)
    _, sizes, basis = np.linalg.svd(patterns, full_matrices=False)
    return basis[sizes > 1e-6 * sizes[0]]
