"""Running several chains: seeds, threads, a progress bar and a clean interrupt."""

import os
import threading
import time
from collections.abc import Generator, Sequence
from concurrent.futures import FIRST_EXCEPTION, CancelledError, ThreadPoolExecutor, wait
from contextvars import ContextVar
from typing import Any, TypeVar

import numpy as np

from .limits import check_count

T = TypeVar("T")
#: One chain. It yields how many iterations it has just done, every 0.1 s or so of work, in
#: batches that depend on the problem and never on the clock, and returns its result.
Chain = Generator[int, None, T]

PROGRESS_AFTER = 2.0  # seconds
#: A thread that cannot be interrupted, such as a panel's, puts an event here to stop its fits.
cancel: ContextVar[threading.Event | None] = ContextVar("cancel", default=None)


def resolve_seed(seed: int | None) -> int:
    """The seed as given, or a fresh one that a fit can record."""
    if seed is None:
        return int(np.random.default_rng().integers(2**32))
    check_count("seed", seed, 0)
    return int(seed)


def stream(seed: int, *key: int) -> np.random.Generator:
    """An independent random stream for each ``key``: chain c uses ``stream(seed, c)``."""
    return np.random.Generator(np.random.SFC64(np.random.SeedSequence(seed, spawn_key=key)))


def run_chains(
    chains: Sequence[Chain[T]], total: int, threads: int | None = None, progress: bool = True
) -> list[T]:
    """Run chains to their ends and return their results, in order.

    ``total`` is the sum of all that they will yield. An interrupt or an error stops every chain
    at its next yield, so no thread outlives the call.
    """
    if threads is None:
        affinity = getattr(os, "sched_getaffinity", None)
        threads = len(affinity(0)) if affinity else os.cpu_count() or 1
    check_count("threads", threads)
    done, stop, bar = [0] * len(chains), threading.Event(), None
    cancelled = cancel.get()

    def finish(c: int) -> Any:
        try:
            while not stop.is_set():
                if cancelled and cancelled.is_set():
                    raise CancelledError
                done[c] += next(chains[c])
        except StopIteration as end:
            return end.value

    started = time.monotonic()
    with ThreadPoolExecutor(min(threads, len(chains))) as pool:
        try:
            futures = [pool.submit(finish, c) for c in range(len(chains))]
            while True:
                ended, running = wait(futures, 0.1, FIRST_EXCEPTION)
                for future in ended:
                    future.result()
                if bar is not None:
                    bar.update(sum(done) - bar.n)
                if not running:
                    return [future.result() for future in futures]
                if bar is None and progress and sum(done) == 0:
                    started = time.monotonic()  # still compiling
                elif bar is None and progress and time.monotonic() - started > PROGRESS_AFTER:
                    from tqdm import tqdm

                    bar = tqdm(total=total, initial=sum(done), desc="Sampling")
        finally:
            stop.set()
            if bar is not None:
                bar.close()
