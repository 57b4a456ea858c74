"""Aligning positions, which the ties fix only up to rotation and reflection.

Distances do not fix translation either. Inner products do, so those positions are never moved.
"""

import numpy as np
import pandas as pd


def procrustes(z: np.ndarray, reference: np.ndarray, translate: bool) -> np.ndarray:
    """Positions (..., n, dim), turned and perhaps moved to lie closest to ``reference``."""
    turn, shift = rigid_motion(z, reference, translate)
    return z @ turn + shift


def rigid_motion(
    z: np.ndarray, reference: np.ndarray, translate: bool
) -> tuple[np.ndarray, np.ndarray]:
    """The orthogonal ``turn`` and the ``shift`` that bring ``z @ turn + shift`` closest."""
    centre = reference.mean(axis=0) * translate
    left, _, right = np.linalg.svd(z.swapaxes(-1, -2) @ (reference - centre))
    turn = left @ right
    return turn, centre - translate * z.mean(axis=-2, keepdims=True) @ turn


def consensus(z: np.ndarray, translate: bool) -> np.ndarray:
    """The mean of draws (draw, n, dim) once each is aligned to that mean, on its principal axes."""
    z = z[:: max(1, len(z) // 200)]
    mean = z[0] - translate * z[0].mean(axis=0)
    for _ in range(5):
        mean = procrustes(z, mean, translate).mean(axis=0)
    mean = mean @ np.linalg.svd(mean, full_matrices=False)[2].T
    return mean * np.where((mean**3).sum(axis=0) < 0, -1, 1)  # the long tail points up and right


def ellipses(z: np.ndarray, prob: float) -> pd.DataFrame:
    """For each actor, the ellipse that holds ``prob`` of aligned draws (draw, n, 1 or 2).

    Its shape is the draws' covariance and its size their quantile, so it assumes no normality.
    """
    if not 0 < prob < 1:
        raise ValueError(f"`prob` is a probability such as 0.95, not {prob!r}.")
    z = np.pad(z, [(0, 0), (0, 0), (0, 2 - z.shape[2])]).swapaxes(0, 1)
    centre = z.mean(axis=1)
    z = z - centre[:, None]
    variances, axes = np.linalg.eigh(z.swapaxes(1, 2) @ z / z.shape[1])
    variances = np.maximum(variances, 0)
    squares = ((z @ axes) ** 2 / np.maximum(variances, 1e-300)[:, None]).sum(axis=2)
    minor, major = np.sqrt(variances.T * np.quantile(squares, prob, axis=1))
    angle = np.arctan2(axes[:, 1, 1], axes[:, 0, 1]) % np.pi
    x, y = centre.T
    return pd.DataFrame({"x": x, "y": y, "major": major, "minor": minor, "angle": angle})
