"""Reports packed for the kernels: ties with the same reports merge, and partial sums are shared.

A report's *code* is 2 × category + answer. A tie's log odds is a sum of one weight per code. The
sum is taken in pairs, and a pair that occurs in many ties is added once, as a *node*. Ties that
end in the same node, with the same prior, form a *pattern*; only how many of them are present
matters. A *block* is a set of patterns that shares no category with any other.
"""

from typing import NamedTuple

import numpy as np
import pandas as pd

from ..reports import Reports


class Patterns(NamedTuple):
    """The reports as the kernels see them. Patterns are sorted by block."""

    left: np.ndarray  # node (codes + i) is the sum of nodes left[i] and right[i]
    right: np.ndarray
    halves: np.ndarray  # (2, pattern): the nodes that add up to it; after the last node comes a 0
    size: np.ndarray  # per pattern: how many ties have it,
    start: np.ndarray  # and where its codes lie in `codes`
    stop: np.ndarray
    codes: np.ndarray
    total: np.ndarray  # per code: how many reports have it
    edges: np.ndarray  # block b holds patterns edges[b] to edges[b + 1] − 1
    block: np.ndarray  # per category
    members: np.ndarray  # the categories, sorted by block,
    member_edges: np.ndarray  # and where each block's begin


def pack(
    reports: Reports,
    category: np.ndarray,
    categories: int,
    tie_class: np.ndarray | None,
    merge: bool,
) -> tuple[Patterns, np.ndarray]:
    """The patterns, and the pattern of each cell of ``reports.pairs`` (−1 if it has no reports).

    Ties merge only within a ``tie_class``. Unless ``merge``, every cell is a pattern of its own.
    """
    leaves = 2 * categories
    cell = reports.sender * reports.n + reports.receiver
    first = np.diff(cell, prepend=np.int32(-1)) != 0
    codes = (2 * category + reports.tie).astype(np.int32)
    if ((codes[1:] < codes[:-1]) & ~first[1:]).any():  # in order, more ties look alike
        codes = (np.sort(cell.astype(np.int64) * leaves + codes) % leaves).astype(np.int32)
    bounds = np.append(np.flatnonzero(first), len(codes)).astype(np.int32)
    tie = (np.cumsum(reports.pairs, dtype=np.int32) - 1)[cell[first]]
    del cell, first
    left, right, root, owner = _share_sums(codes, np.diff(bounds), leaves)
    block = _blocks(owner[left], owner[right], categories)

    key = root if tie_class is None else root.astype(np.int64) * len(tie_class) + tie_class[tie]
    start, stop, home = bounds[:-1], bounds[1:], block[owner[root]]
    if not merge:  # a cell with no report has no codes, and the last node, which stays 0
        size = np.count_nonzero(reports.pairs)
        filled = np.zeros((4, size), np.int32)
        filled[0] = len(owner)
        filled[:, tie] = root, start, stop, home
        root, start, stop, home = filled
        key = tie = np.arange(size)
    pattern, distinct = pd.factorize(key)
    example = np.empty(len(distinct), np.int32)
    example[pattern] = np.arange(len(pattern), dtype=np.int32)
    order = np.argsort(home[example], kind="stable")
    example, pattern = example[order], np.argsort(order).astype(np.int32)[pattern]
    pattern_of = np.full(np.count_nonzero(reports.pairs), -1, np.int32)
    pattern_of[tie] = pattern
    patterns = Patterns(
        *_split_roots(left, right, root[example], leaves),
        size=np.bincount(pattern).astype(np.int32),
        start=start[example].view(np.uint32),
        stop=stop[example].view(np.uint32),
        codes=codes.view(np.uint32),
        total=np.bincount(codes, minlength=leaves),
        edges=np.searchsorted(home[example], np.arange(block.max() + 2)),
        block=block,
        members=np.argsort(block, kind="stable"),
        member_edges=np.append(0, np.cumsum(np.bincount(block))),
    )
    return patterns, pattern_of


def _share_sums(items: np.ndarray, lengths: np.ndarray, leaves: int) -> tuple[np.ndarray, ...]:
    """Halve each tie's list of nodes by joining neighbours, until one node is left.

    Returns the nodes' two halves, each tie's last node, and one category under each node.
    """
    halves = [np.empty((2, 0), np.int32)]
    owner = np.arange(leaves, dtype=np.int32) // 2
    while len(items) > len(lengths):
        spare = np.cumsum(lengths, dtype=np.int32)[lengths % 2 == 1] - 1  # odd ones out wait
        paired = np.delete(items, spare)
        node, keys = pd.factorize(paired.view(np.int64))
        halves.append(keys.view(np.int32).reshape(-1, 2).T)
        places = (spare - np.arange(len(spare))) // 2
        items = np.insert(node.astype(np.int32) + len(owner), places, items[spare])
        owner = np.append(owner, owner[halves[-1][0]])
        lengths = (lengths + 1) // 2
    left, right = np.ascontiguousarray(np.concatenate(halves, axis=1))
    return left, right, items, owner


def _split_roots(
    left: np.ndarray, right: np.ndarray, root: np.ndarray, leaves: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The first three fields of :class:`Patterns`. A sum that no other needs is not stored."""
    nothing = leaves + len(left)
    needed = np.zeros(nothing + 1, bool)
    needed[:leaves] = needed[left] = needed[right] = needed[nothing] = True
    number = np.cumsum(needed, dtype=np.uint32) - np.uint32(1)  # unsigned: no check for a negative
    halves = np.stack([root, np.full_like(root, nothing)])
    split = (leaves <= root) & (root < nothing)
    halves[:, split] = left[root[split] - leaves], right[root[split] - leaves]
    kept = needed[leaves:nothing]
    return number[left[kept]], number[right[kept]], number[halves]


def _blocks(a: np.ndarray, b: np.ndarray, categories: int) -> np.ndarray:
    """The connected components of the categories, given pairs that share a tie."""
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    links = coo_array((np.ones(len(a), bool), (a, b)), shape=(categories, categories))
    return connected_components(links, directed=False)[1].astype(np.int64)
