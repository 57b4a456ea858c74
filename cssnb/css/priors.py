"""Priors for a probability: a Beta, a point mass, or a population whose Beta is learnt."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from ..limits import check_range

MIN_SHAPE, MAX_SHAPE = 1e-3, 1e30
#: A Beta this strong is a point mass to double precision, so the kernels need no special case.
POINT_STRENGTH = 1e40
#: The prior sd of the log of a population's spread.
SPREAD_SD = 0.35


def _short(x: float) -> str:
    return repr(x).removesuffix(".0")


@dataclass(frozen=True, repr=False)
class Beta:
    """A belief about a probability, worth ``a`` right answers and ``b`` wrong ones.

    The density is proportional to x^(a − 1) (1 − x)^(b − 1). Shapes run from 0.001 to 1e30.
    """

    a: float
    b: float

    def __post_init__(self) -> None:
        for name in "ab":
            shape = check_range(f"Beta's shape {name}", getattr(self, name), MIN_SHAPE, MAX_SHAPE)
            object.__setattr__(self, name, shape)

    @classmethod
    def from_mean(cls, mean: float, strength: float) -> "Beta":
        """The Beta with this mean that is worth ``strength`` reports: a + b = strength."""
        if not 0 < mean < 1:
            raise ValueError(f"A Beta's mean lies strictly between 0 and 1, not at {mean!r}.")
        return cls(mean * strength, (1 - mean) * strength)

    @classmethod
    def from_interval(cls, low: float, high: float, prob: float = 0.95) -> "Beta":
        """The Beta for a belief such as "95% between .5 and 1".

        It has exactly ``prob`` inside the interval, and its mean at the midpoint. A weak belief in
        an interval that reaches 0 or 1 would need a spike there, and gets Beta(1, b) or Beta(a, 1).
        """
        from scipy.optimize import brentq
        from scipy.special import betainc

        if not (0 <= low < high <= 1 and high - low < 1 and 0 < prob < 1):
            raise ValueError(
                f"A belief needs 0 ≤ low < high ≤ 1, narrower than 0 to 1, and 0 < prob < 1; "
                f"got {prob!r} between {low!r} and {high!r}."
            )
        mean = (low + high) / 2

        def excess(log_strength: float) -> float:
            a, b = np.exp(log_strength) * np.array([mean, 1 - mean])
            return float(betainc(a, b, high) - betainc(a, b, low) - prob)

        nearest = min(mean, 1 - mean)
        weakest = np.log((1 if low == 0 or high == 1 else 1.001 * MIN_SHAPE) / nearest)
        if excess(weakest) > 0 and (low == 0 or high == 1):
            shape = float(np.log1p(-prob) / np.log1p(-2 * nearest))
            return cls(shape, 1) if high == 1 else cls(1, shape)
        if excess(weakest) > 0:
            raise ValueError(f"prob={prob:g} is too small to state as a Beta. Raise it.")
        return cls.from_mean(mean, float(np.exp(brentq(excess, weakest, 60))))

    @property
    def shapes(self) -> tuple[float, float]:
        """(a, b)."""
        return self.a, self.b

    @property
    def strength(self) -> float:
        """a + b: how many reports the belief is worth."""
        return self.a + self.b

    @property
    def mean(self) -> float:
        """a / (a + b)."""
        return self.a / self.strength

    @property
    def sd(self) -> float:
        """The standard deviation."""
        return float(np.sqrt(self.mean * self.b / self.strength / (self.strength + 1)))

    def pdf(self, x: ArrayLike) -> np.ndarray:
        """The density at ``x``."""
        from scipy.stats import beta

        return beta.pdf(x, self.a, self.b)

    def cdf(self, x: ArrayLike) -> np.ndarray:
        """The probability of a value below ``x``."""
        from scipy.special import betainc

        return betainc(self.a, self.b, x)

    def interval(self, prob: float = 0.95) -> tuple[float, float]:
        """The shortest interval that holds ``prob``."""
        from scipy.special import betaincinv

        below = np.linspace(0, 1 - check_range("prob", prob, 0, 1), 501)
        low, high = betaincinv(self.a, self.b, [below, np.minimum(below + prob, 1)])
        best = np.argmin(high - low)
        return float(low[best]), float(high[best])

    def update(self, right: float, wrong: float) -> "Beta":
        """The posterior after so many right and wrong reports."""
        return Beta(self.a + right, self.b + wrong)

    def predictive(self, n: int) -> np.ndarray:
        """The probabilities of 0, 1, ..., n right answers in ``n`` reports."""
        k = np.arange(n)
        steps = np.log((n - k) * (self.a + k)) - np.log((k + 1) * (self.b + (n - 1 - k)))
        logs = np.append(0, np.cumsum(steps))
        return np.exp(logs - np.logaddexp.reduce(logs))

    def __repr__(self) -> str:
        return f"Beta({_short(self.a)}, {_short(self.b)})"


@dataclass(frozen=True, repr=False)
class PointMass:
    """Certainty that a probability equals ``value``, which may be 0 or 1."""

    value: float

    def __post_init__(self) -> None:
        object.__setattr__(self, "value", check_range("A point mass", self.value, 0, 1))

    @property
    def shapes(self) -> tuple[float, float]:
        """The shapes of a Beta too strong to tell from the point mass."""
        return self.value * POINT_STRENGTH, (1 - self.value) * POINT_STRENGTH

    def __repr__(self) -> str:
        return f"PointMass({_short(self.value)})"


@dataclass(frozen=True)
class Population:
    """Partial pooling: competences drawn from one Beta, whose mean and spread are learnt.

    ``mean`` is the prior for the population's mean μ. ``spread`` is the prior median of σ, roughly
    the sd of the competences' log odds; σ is log-normal, and within a factor of 2 of ``spread``
    with probability 0.95. A competence is Beta(1 / (σ² (1 − μ)), 1 / (σ² μ)).

    A population is better than chance: its mean sensitivity and specificity sum to at least 1.
    """

    mean: Beta
    spread: float = 0.7

    def __post_init__(self) -> None:
        if not isinstance(self.mean, Beta):
            raise ValueError(f"A Population's `mean` takes a Beta, not {self.mean!r}.")
        object.__setattr__(self, "spread", check_range("`spread`", self.spread, 0.01, 5))

    @property
    def shapes(self) -> tuple[float, float]:
        """The shapes of the population's Beta at the centre of its prior."""
        total = self.mean.strength / self.spread**2
        return total / self.mean.b, total / self.mean.a


Prior = Beta | PointMass | Population
