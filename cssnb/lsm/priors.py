"""Priors for the latent space model's coefficients and variances."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike


@dataclass(frozen=True)
class Normal:
    """A normal prior for a coefficient. Hoff's variance of 100 is ``sd=10``."""

    mean: float = 0.0
    sd: float = 10.0

    def __post_init__(self) -> None:
        if not (math.isfinite(self.mean) and 0 < self.sd < math.inf):
            raise ValueError(f"{self} needs a finite mean and a positive, finite sd.")

    def pdf(self, x: ArrayLike) -> np.ndarray:
        """The density at ``x``."""
        from scipy.stats import norm

        return norm.pdf(x, self.mean, self.sd)

    def sample(self, rng: np.random.Generator) -> float:
        """One draw."""
        return rng.normal(self.mean, self.sd)

    def rescaled(self, factor: float, shift: float = 0.0) -> "Normal":
        """The prior of ``factor * x + shift``."""
        return Normal(self.mean * factor + shift, self.sd * factor)


@dataclass(frozen=True)
class InverseGamma:
    """An inverse-gamma prior for a variance. Its mean is ``scale / (shape - 1)``."""

    shape: float = 2.0
    scale: float = 1.0

    def __post_init__(self) -> None:
        if not (0 < self.shape < math.inf and 0 < self.scale < math.inf):
            raise ValueError(f"{self} needs a positive, finite shape and scale.")

    def pdf(self, x: ArrayLike) -> np.ndarray:
        """The density at ``x``."""
        from scipy.stats import invgamma

        return invgamma.pdf(x, self.shape, scale=self.scale)

    def sample(self, rng: np.random.Generator) -> float:
        """One draw."""
        return self.scale / rng.gamma(self.shape)

    def rescaled(self, factor: float) -> "InverseGamma":
        """The prior of ``factor * x``."""
        return InverseGamma(self.shape, self.scale * factor)
