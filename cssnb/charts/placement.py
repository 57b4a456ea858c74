"""Where to draw the actors of a network."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from .ties import as_network

ASPECT = 1.35


def layout(net: Any) -> np.ndarray:
    """Positions, (n, 2), that keep tied actors close and no two on top of each other.

    The same network always gets the same positions. They suit a landscape frame, and unlike latent
    positions they estimate nothing. Pass them to several sociograms to make these comparable.
    """
    import networkx as nx
    from scipy.sparse.csgraph import shortest_path

    net = as_network(net)
    if net.n < 3:
        return np.column_stack([np.arange(net.n), np.zeros(net.n)])
    strength = np.nan_to_num(net.values).clip(0)
    strength = (strength + strength.T) / (2 * strength.max() or 1)
    steps = shortest_path(np.where(strength > 0.1, 2 - strength, 0), directed=False)
    steps[np.isinf(steps)] = max(2.5, np.quantile(steps[np.isfinite(steps)], 0.9))
    lengths = {j: dict(enumerate(row)) for j, row in enumerate(steps.tolist())}
    found = nx.kamada_kawai_layout(nx.empty_graph(net.n), dist=lengths)
    xy = np.array(list(found.values()))
    xy = xy @ np.linalg.svd(xy, full_matrices=False)[2].T
    xy *= np.where(xy[0] > 0, -1, 1)
    z = (xy - xy.min(0)) / np.ptp(xy, axis=0).clip(1e-9) @ [ASPECT, 1j]
    z = spread(z, 0.7 * np.sqrt(ASPECT / net.n), corner=ASPECT + 1j)
    return np.column_stack([z.real, z.imag])


def spread(
    z: np.ndarray, room: float, avoid: ArrayLike = (), corner: complex | None = None
) -> np.ndarray:
    """Points, as complex numbers, pushed about ``room`` from each other and from ``avoid``.

    With ``corner``, they stay in the box between it and 0.
    """
    z = z + 0.01 * room * np.exp(2.4j * np.arange(len(z)))
    for _ in range(30):
        apart = z[:, None] - np.append(z, avoid)
        z = z + 0.35 * (apart * (room / np.abs(apart).clip(1e-9) - 1).clip(0)).sum(1)
        if corner is not None:
            z = z.real.clip(0, corner.real) + 1j * z.imag.clip(0, corner.imag)
    return z
