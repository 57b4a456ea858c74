"""Counts of triples and paths. Each row of a network is held as bits, 64 actors to a word."""

import numpy as np

from .jit import helper, kernel


def _pack(mask: np.ndarray) -> np.ndarray:
    """An (..., n, n) mask as (network, actor, word) bits."""
    n = mask.shape[-1]
    rows = np.zeros((mask.size // n**2, n, -(-n // 64) * 8), np.uint8)
    rows[:, :, : -(-n // 8)] = np.packbits(mask.reshape(-1, n, n), axis=-1, bitorder="little")
    return rows.view("<u8")


@helper
def _ones(word: np.uint64) -> np.int64:
    """The number of set bits. The compiler turns this loop into one instruction."""
    count = np.int64(0)
    while word:
        word &= word - np.uint64(1)
        count += 1
    return count


@helper
def _has(row: np.ndarray, actor: int) -> np.int64:
    return np.int64((row[actor >> 6] >> np.uint64(actor & 63)) & np.uint64(1))


@helper
def _members(row: np.ndarray, out: np.ndarray) -> int:
    """Write a row's actors at the start of ``out``, and return how many they are."""
    count = 0
    for w in range(len(row)):
        word = row[w]
        while word:
            rest = word & (word - np.uint64(1))
            out[count] = 64 * w + _ones((word ^ rest) - np.uint64(1))
            word, count = rest, count + 1
    return count


@kernel
def _census(ties: np.ndarray, missing: np.ndarray, out: np.ndarray) -> None:
    size, n, words = ties.shape
    receivers = np.empty(n, np.int64)
    for b in range(size):
        returned = returnable = closed = closable = np.int64(0)
        for i in range(n):
            for r in range(_members(ties[b, i], receivers)):
                j = receivers[r]
                back = _has(ties[b, j], i)
                returned += back
                returnable += 1 - _has(missing[b, j], i)
                closable -= back  # i → j → i is no path
                for w in range(words):
                    closed += _ones(ties[b, j, w] & ties[b, i, w])
                    closable += _ones(ties[b, j, w] & ~missing[b, i, w])
        out[0, b], out[1, b], out[2, b], out[3, b] = returned, returnable, closed, closable


def census(ties: np.ndarray, missing: np.ndarray | None) -> np.ndarray:
    """Four counts for each network, along the first axis, from masks with empty diagonals.

    They are the ties that are returned, the ties whose return is observed, the two-step paths that
    are closed, and the two-step paths whose closing tie is observed.
    """
    rows = _pack(ties)
    out = np.empty((4, len(rows)), np.int64)
    _census(rows, np.zeros_like(rows) if missing is None else _pack(missing), out)
    return out.reshape(4, *ties.shape[:-2])


@kernel
def _distance_counts(ties: np.ndarray, start: np.ndarray, out: np.ndarray) -> None:
    size, n, words = ties.shape
    longest = out.shape[1] - 1
    receivers, within, further = np.empty(n, np.int64), np.empty_like(start), np.empty_like(start)
    for b in range(size):
        # Breadth-first search from everyone at once: i reaches in d steps whomever its receivers
        # reach in d − 1.
        for i, w in np.ndindex(n, words):
            within[i, w] = further[i, w] = start[i, w]
        out[b, longest] = n * (n - 1)
        for distance in range(1, n):
            found = 0
            for i in range(n):
                for r in range(_members(ties[b, i], receivers)):
                    j = receivers[r]
                    for w in range(words):
                        further[i, w] |= within[j, w]
                for w in range(words):
                    found += _ones(further[i, w] & ~within[i, w])
            if not found:
                break
            out[b, min(distance, longest) - 1] += found
            out[b, longest] -= found
            for i, w in np.ndindex(n, words):
                within[i, w] = further[i, w]


def distance_counts(ties: np.ndarray, longest: int) -> np.ndarray:
    """Ordered pairs at distance 1, 2, ..., ``longest`` or more, and then those with no path."""
    rows = _pack(ties)
    out = np.zeros((len(rows), longest + 1), np.int64)
    _distance_counts(rows, _pack(np.eye(ties.shape[-1], dtype=bool))[0], out)
    return out.reshape(*ties.shape[:-2], longest + 1)
