"""The families in plain NumPy: what a tie may be, and its distribution given the predictor.

``eta`` has the outcomes on its first axis: one, or for the multinomial the log odds of a positive
and of a negative tie against none. ``extra`` is the number of trials or the noise variance.
"""

from typing import Any

import numpy as np


def _logistic(x: np.ndarray) -> np.ndarray:
    with np.errstate(over="ignore"):
        return 1 / (1 + np.exp(-x))


class Binomial:
    """Successes in a number of trials, with log odds η. Bernoulli ties have one trial."""

    values = "whole numbers from 0 to `trials`"

    def allows(self, y: np.ndarray, extra: Any) -> np.ndarray:
        """Which values can occur."""
        return (y >= 0) & (y <= extra) & (y == np.round(y))

    def linked(self, y: np.ndarray, extra: Any) -> np.ndarray:
        """A rough η from each tie alone, for starting values."""
        return np.log((y + 0.5) / (extra - y + 0.5))

    def mean(self, eta: np.ndarray, extra: Any) -> np.ndarray:
        """The expected value of a tie."""
        return extra * _logistic(eta[0])

    def tie_probability(self, eta: np.ndarray, extra: Any) -> np.ndarray:
        """The probability of a value above zero."""
        return -np.expm1(-extra * np.logaddexp(0, eta[0]))

    def log_probability(self, y: np.ndarray, eta: np.ndarray, extra: Any) -> np.ndarray:
        """The log probability, or density, of ``y``."""
        from scipy.special import betaln

        ways = -np.log1p(extra) - betaln(y + 1, extra - y + 1)
        return ways + y * eta[0] - extra * np.logaddexp(0, eta[0])

    def sample(self, eta: np.ndarray, extra: Any, rng: np.random.Generator) -> np.ndarray:
        """Random ties."""
        return rng.binomial(np.asarray(extra, int), _logistic(eta[0]))


class Bernoulli(Binomial):
    """A tie or none, with log odds η."""

    values = "0 or 1"

    def tie_probability(self, eta: np.ndarray, extra: Any) -> np.ndarray:
        return _logistic(eta[0])

    def sample(self, eta: np.ndarray, extra: Any, rng: np.random.Generator) -> np.ndarray:
        return rng.random(eta[0].shape) < _logistic(eta[0])


class Poisson:
    """A count with mean exp(η)."""

    values = "whole numbers from 0"

    def allows(self, y: np.ndarray, extra: Any) -> np.ndarray:
        return (y >= 0) & (y == np.round(y))

    def linked(self, y: np.ndarray, extra: Any) -> np.ndarray:
        return np.log(y + 0.5)

    def mean(self, eta: np.ndarray, extra: Any) -> np.ndarray:
        return np.exp(np.minimum(eta[0], 40))  # the largest mean that NumPy can draw from

    def tie_probability(self, eta: np.ndarray, extra: Any) -> np.ndarray:
        return -np.expm1(-self.mean(eta, extra))

    def log_probability(self, y: np.ndarray, eta: np.ndarray, extra: Any) -> np.ndarray:
        from scipy.special import gammaln

        return y * eta[0] - self.mean(eta, extra) - gammaln(y + 1)

    def sample(self, eta: np.ndarray, extra: Any, rng: np.random.Generator) -> np.ndarray:
        return rng.poisson(self.mean(eta, extra))


class Gaussian:
    """A measurement with mean η."""

    values = "any numbers"

    def allows(self, y: np.ndarray, extra: Any) -> np.ndarray:
        return np.isfinite(y)

    def linked(self, y: np.ndarray, extra: Any) -> np.ndarray:
        return y

    def mean(self, eta: np.ndarray, extra: Any) -> np.ndarray:
        return eta[0]

    def tie_probability(self, eta: np.ndarray, extra: Any) -> np.ndarray:
        from scipy.special import ndtr

        return ndtr(eta[0] / np.sqrt(extra))

    def log_probability(self, y: np.ndarray, eta: np.ndarray, extra: Any) -> np.ndarray:
        return -((y - eta[0]) ** 2 / extra + np.log(2 * np.pi * extra)) / 2

    def sample(self, eta: np.ndarray, extra: Any, rng: np.random.Generator) -> np.ndarray:
        return rng.normal(eta[0], np.sqrt(extra))


class Multinomial:
    """A positive tie, a negative tie or none."""

    values = "-1, 0 or 1"

    def _log_whole(self, eta: np.ndarray) -> np.ndarray:
        return np.logaddexp(0, np.logaddexp(eta[0], eta[1]))

    def allows(self, y: np.ndarray, extra: Any) -> np.ndarray:
        return np.isin(y, (-1, 0, 1))

    def linked(self, y: np.ndarray, extra: Any) -> np.ndarray:
        return y

    def mean(self, eta: np.ndarray, extra: Any) -> np.ndarray:
        return np.subtract(*np.exp(eta - self._log_whole(eta)))

    def tie_probability(self, eta: np.ndarray, extra: Any) -> np.ndarray:
        return np.exp(eta[0] - self._log_whole(eta))

    def log_probability(self, y: np.ndarray, eta: np.ndarray, extra: Any) -> np.ndarray:
        return (y > 0) * eta[0] + (y < 0) * eta[1] - self._log_whole(eta)

    def sample(self, eta: np.ndarray, extra: Any, rng: np.random.Generator) -> np.ndarray:
        positive, negative = np.exp(eta - self._log_whole(eta))
        u = rng.random(positive.shape)
        return (u < positive) * 1.0 - (1 - u < negative)


#: In the order in which target.py numbers them.
FAMILIES: dict[str, Binomial | Poisson | Gaussian | Multinomial] = {
    "bernoulli": Bernoulli(),
    "binomial": Binomial(),
    "poisson": Poisson(),
    "normal": Gaussian(),
    "multinomial": Multinomial(),
}
