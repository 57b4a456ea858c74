"""Simulated surveys with a known network, for the benchmarks and for tests of the default model."""

import numpy as np

from cssnb import Network, Reports


def _answer(
    asked: np.ndarray, density: float, hit: np.ndarray, alarm: np.ndarray, rng: np.random.Generator
) -> Reports:
    i, j, k = asked
    n = j.max() + 1
    truth = rng.random((n, n)) < density
    says = rng.random(len(i)) < np.where(truth[j, k], hit[i], alarm[i])
    return Reports.from_indices(
        i, j, k, says, actors=range(n), truth=Network(truth, actors=range(n))
    )


def full(n: int, density: float, seed: int) -> Reports:
    """All report on every tie. Sensitivities are Beta(4, 3), false-alarm rates Beta(2, 12)."""
    rng = np.random.default_rng(seed)
    asked = np.indices((n, n, n), np.int32).reshape(3, -1)
    return _answer(asked, density, rng.beta(4, 3, n), rng.beta(2, 12, n), rng)


def double_sampled(n: int, density: float, seed: int) -> Reports:
    """Each tie's two ends report. Sensitivities are Beta(6, 3), false-alarm rates Beta(1, 100)."""
    rng = np.random.default_rng(seed)
    j, k = np.indices((n, n), np.int32).reshape(2, -1)
    asked = np.hstack([[j, j, k], [k, j, k]])
    return _answer(asked, density, rng.beta(6, 3, n), rng.beta(1, 100, n), rng)
