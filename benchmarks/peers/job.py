"""What the race asks of a sampler, and how the sampler answers.

Each is run as ``script FOLDER MODEL WARMUP DRAWS OPTIONS SEED...``. FOLDER holds ``y.txt``, a
matrix of ties or a (perceiver, tie) matrix of reports, and ``x.txt`` if there is a covariate. For
each seed the script writes FOLDER/SEED.bin, doubles in (chain, draw, scalar) order, and prints
``done SEED CPU_SECONDS``.
"""

import sys
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np

CHAINS = 4
SCALARS = {
    "reports": ["sensitivity", "specificity"],
    "inner": ["intercept", "same_sex", "sender_var", "receiver_var", "latent_var"],
    "distance": ["intercept", "latent_var"],
}


class Job:
    def __init__(self) -> None:
        folder, self.model, warmup, draws, options, *seeds = sys.argv[1:]
        self.folder, self.warmup, self.draws = Path(folder), int(warmup), int(draws)
        self.options = dict(option.partition("=")[::2] for option in options.split(","))
        self.seeds = [int(seed) for seed in seeds]
        self.scalars = SCALARS[self.model]

    def matrix(self, name: str) -> np.ndarray:
        return np.loadtxt(self.folder / f"{name}.txt")

    def run(self, sample: Callable[[int], dict[str, np.ndarray]]) -> None:
        """Time ``sample(seed)``, which is compiled already and gives (chain, draw, ...) draws."""
        for seed in self.seeds:
            started = time.process_time()
            draws = sample(seed)
            columns = [np.asarray(draws[name]) for name in self.scalars]  # waits for JAX
            seconds = time.process_time() - started
            np.dstack(columns).astype(float).tofile(self.folder / f"{seed}.bin")
            print("done", seed, seconds, flush=True)


def scaled_positions(y: np.ndarray) -> np.ndarray:
    """A start for the distance model: classical scaling of the path lengths, with variance 1."""
    from scipy.sparse.csgraph import shortest_path

    paths = shortest_path(y, unweighted=True)
    squares = np.minimum(paths, paths[np.isfinite(paths)].max() + 1) ** 2
    centre = np.eye(len(y)) - 1 / len(y)
    return np.linalg.eigh(-centre @ squares @ centre)[1][:, -2:] * np.sqrt(len(y))
