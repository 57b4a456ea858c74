"""The order in which the kernels visit pairs.

Seat the actors round a table. Diagonal k pairs each actor i with the one k + 1 seats on, so n // 2
diagonals hold every pair, each is as long as the next, and both ends of its pairs are contiguous in
memory. Diagonals are padded to whole lanes, and grouped into chunks that fit the fastest cache.
"""

import numpy as np

from .lanes import LANES

CHUNK = 1024  # pairs


class Layout:
    """Packs (n, n) matrices as (chunk, direction, cell) arrays, with zeros in the padding.

    Direction 0 is from i to the actor further on, and direction 1, if directed, is back.
    ``pairs`` holds each cell's flat index in the matrix, or −1 for padding.
    """

    def __init__(self, n: int, directed: bool) -> None:
        self.width = -(-n // LANES) * LANES
        self.chunks = -(-(n // 2) // max(1, CHUNK // self.width))
        self.diagonals = -(-(n // 2) // self.chunks)
        seats = np.arange(1, self.chunks * self.diagonals + 1, dtype=np.int32)[:, None]
        i = np.arange(self.width, dtype=np.int32)
        j = (i + seats) % n
        real = (i < n) & ((2 * seats < n) | ((2 * seats == n) & (i < j)))
        ways = [i * n + j, j * n + i][: 1 + directed]
        self.pairs = np.stack([np.where(real, w, -1).reshape(self.chunks, -1) for w in ways], 1)

    def pack(self, matrix: np.ndarray) -> np.ndarray:
        """An (n, n) matrix, symmetric if undirected, in the kernels' order and precision."""
        return np.where(self.pairs < 0, 0, matrix.ravel()[self.pairs]).astype(np.float32)
