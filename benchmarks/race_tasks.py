"""The race's five tasks: their data, and how long and in what form each sampler runs."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy.spatial.distance import pdist, squareform
from scipy.special import expit

from cssnb import Network, Reports, datasets


def survey() -> Reports:
    """Simulated: 100 perceivers on all ties among 100 actors, at density 0.1."""
    rng = np.random.default_rng(100)
    truth = rng.random((100, 100)) < 0.1
    hit, false_alarm = rng.beta(4, 3, (100, 1, 1)), rng.beta(2, 12, (100, 1, 1))
    return Reports(rng.random((100, 100, 100)) < np.where(truth, hit, false_alarm))


def plane() -> Network:
    """Simulated: 200 actors in two dimensions, undirected, with intercept 1 and variance 4."""
    rng = np.random.default_rng(200)
    p = expit(1 - pdist(rng.normal(0, 2, (200, 2))))
    return Network(squareform(rng.random(len(p)) < p), directed=False)


class Entry(NamedTuple):
    """A sampler, its iterations per chain, and the options of its script in ``peers/``."""

    sampler: str
    warmup: int
    draws: int
    options: str = "default"


class Task(NamedTuple):
    model: str
    load: Callable[[], Reports | Network]
    entries: list[Entry]


# Each entry is the fastest form found, and long enough that warm-up is a small part of its time.
# The exceptions are peers so far behind that they get a short run, and may not converge in it.
# cssnb sets its own warm-up.
TASKS = {
    "krackhardt": Task(
        "reports",
        datasets.krackhardt,
        [
            Entry("cssnb", 0, 25_000),
            Entry("numpyro", 300, 25_000, "steps=6,vectorised"),
            Entry("nutpie", 300, 8_000),
            Entry("sna", 20, 600),
        ],
    ),
    "survey": Task(
        "reports",
        survey,
        [
            Entry("cssnb", 0, 5_000),
            Entry("numpyro", 150, 1_500, "steps=8,vectorised"),
            Entry("numpyro", 150, 1_200, "vectorised"),
            Entry("nutpie", 150, 1_200),
            Entry("sna", 4, 10),
        ],
    ),
    "hansell": Task(
        "inner",
        datasets.hansell,
        [
            Entry("cssnb", 0, 10_000),
            Entry("numpyro", 400, 8_000, "steps=16,vectorised"),
            Entry("nutpie", 400, 4_000),
        ],
    ),
    "tribes": Task(
        "distance",
        datasets.tribes,
        [
            Entry("cssnb", 0, 20_000),
            Entry("numpyro", 400, 20_000, "steps=22,vectorised,noncentred"),
            Entry("nutpie", 400, 5_000, "noncentred,low_rank"),
        ],
    ),
    "plane": Task(
        "distance",
        plane,
        [
            Entry("cssnb", 0, 2_000),
            Entry("numpyro", 200, 2_500, "steps=25"),
            Entry("numpyro", 150, 600),
            Entry("nutpie", 150, 400, "jax"),
        ],
    ),
}
