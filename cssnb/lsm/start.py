"""Starting values: a rough regression, and positions from what it leaves unexplained."""

import numpy as np

from .coordinates import Coordinates
from .design import latent_term


def geodesics(tied: np.ndarray) -> np.ndarray:
    """Path lengths in a symmetric 0/1 matrix, with other components one step beyond the longest."""
    from scipy.sparse import csgraph, csr_array

    lengths = csgraph.shortest_path(csr_array(tied), unweighted=True)
    return np.minimum(lengths, lengths[np.isfinite(lengths)].max() + 1)


def _leading(matrix: np.ndarray, dim: int) -> np.ndarray:
    """Positions whose inner products best match a symmetric matrix."""
    sizes, vectors = np.linalg.eigh(matrix)
    return vectors[:, : -dim - 1 : -1] * np.sqrt(np.maximum(sizes[: -dim - 1 : -1], 1e-6))


def _centred(matrix: np.ndarray) -> np.ndarray:
    return matrix - matrix.mean(axis=0) - matrix.mean(axis=1, keepdims=True) + matrix.mean()


def starting_point(coordinates: Coordinates, linked: np.ndarray, seen: np.ndarray) -> np.ndarray:
    """θ from ``linked``, a rough (n, n) guess at η that counts where ``seen``."""
    design, theta = coordinates.design, np.zeros(coordinates.size)
    level = linked[seen].mean() if seen.any() else 0.0
    residual = np.where(seen, linked - level, 0)
    for name, axis in zip(design.ends(""), (1, 0), strict=True):
        if name in design.effects:
            effect = residual.sum(axis) / np.maximum(seen.sum(axis), 1)
            theta[coordinates.blocks[f"{name}_var"]] += effect
            residual = residual - seen * np.expand_dims(effect, axis)
    if design.dim:
        residual = (residual + residual.T) / 2
        if design.model.latent == "inner":
            z = _leading(residual, design.dim)
        else:
            tied = seen & (linked > level)
            z = _leading(-_centred(geodesics(tied | tied.T) ** 2) / 2, design.dim)
        theta[coordinates.blocks["latent_var"]] = z.T.ravel()
        level -= latent_term(design.model.latent, z).mean()
    theta[0] = level
    return theta
