"""When a panel computes: the newest value wins, and a quick answer is refined after a pause."""

import threading
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any

from cssnb.chains import cancel

PAUSE = 0.3  # seconds that the hand must rest before an answer is refined


class Scheduler:
    """Runs ``work(values, quick)`` and hands each result, or its error, to ``show``.

    Results are shown in the order of their requests. Requests that pile up behind a running one
    are dropped for the newest, and a refinement is stopped as soon as any control moves.
    Refinements have a thread of their own, so a slider never waits for one.
    """

    def __init__(
        self, work: Callable[[Any, bool], Any], show: Callable[[Any, bool], None], refine: bool
    ) -> None:
        self._work, self._show, self._refine = work, show, refine
        self._quick, self._slow = ThreadPoolExecutor(1), ThreadPoolExecutor(1)
        self._lock = threading.RLock()
        self._asked = self._shown = 0
        self._outdated = threading.Event()
        self._last: Future[None] | None = None

    def request(self, values: Any) -> None:
        """Compute in the background."""
        with self._lock:
            ticket = self._next()
            self._last = first = self._quick.submit(self._run, values, self._refine, *ticket)
            if self._refine:
                self._last = self._slow.submit(self._run_later, first, values, *ticket)

    def run(self, values: Any) -> None:
        """Compute the full answer here and now."""
        with self._lock:
            ticket, self._last = self._next(), None
        self._run(values, False, *ticket)

    def wait(self) -> None:
        """Return once the newest request has its full answer."""
        last = None
        while self._last is not None and self._last is not last:
            last = self._last
            last.result()

    def _next(self) -> tuple[int, threading.Event]:
        self._outdated.set()
        self._asked, self._outdated = self._asked + 1, threading.Event()
        return self._asked, self._outdated

    def _run_later(
        self, first: Future[None], values: Any, number: int, outdated: threading.Event
    ) -> None:
        first.result()
        outdated.wait(PAUSE)
        cancel.set(outdated)
        self._run(values, False, number, outdated)

    def _run(self, values: Any, quick: bool, number: int, outdated: threading.Event) -> None:
        if outdated.is_set():
            return
        try:
            result = self._work(values, quick)
        except Exception as error:
            result = error
        with self._lock:
            late = self._refine and not quick and outdated.is_set()
            if number >= self._shown and not late:
                self._shown = number
                self._show(result, not quick and not outdated.is_set())
