"""Searches that run while the game goes on."""

from __future__ import annotations

import contextlib
import os
import threading
import time
from collections.abc import Callable, Generator
from concurrent import futures
from typing import Any, Generic, TypeVar

from outwit.core.decision import Decision, Steps

_T = TypeVar("_T")
_MOST_WORKERS = 4
_POLL_SECONDS = 0.001


class Search(Generic[_T]):
    """A search in flight, over a snapshot. It delivers on the game's thread, and only once.

    `World.update` delivers it when it is ready; so do `wait()` and `await`, which return its
    result. A cancelled one delivers nothing, and its result is None.

    Attributes:
        done: Whether it has delivered, failed or been cancelled.
        cancelled: Whether it was cancelled, or another took its place.
        result: What it delivered.
    """

    def __init__(
        self,
        searches: Searches,
        steps: Steps[Decision],
        deliver: Callable[[Search[_T], Decision], None],
    ) -> None:
        self.done = self.cancelled = False
        self.result: _T | None = None
        self._searches, self._deliver = searches, deliver
        self._stop = threading.Event()
        self._error: Exception | None = None
        self._start(steps)

    def cancel(self) -> None:
        """Drop it, unless it is done."""
        if not self.done:
            self.done = self.cancelled = True
            self._stop.set()

    def wait(self) -> _T | None:
        """Block until it is done. An exception of one of its components is raised here."""
        while not self.done:
            if self._future is not None:
                futures.wait([self._future])
            self._advance()
        if self._error is not None:
            raise self._error
        return self.result

    def __await__(self) -> Generator[Any, None, _T | None]:
        import asyncio

        try:
            while not self.done:
                self._advance()
                yield from asyncio.sleep(0 if self.done else _POLL_SECONDS).__await__()
        finally:
            self.cancel()
        return self.wait()

    def _start(self, steps: Steps[Decision]) -> None:
        """Run these steps. `deliver` calls it again to search anew."""
        self.done, self._steps = False, steps
        self._future = self._searches.submit(self, steps)

    def _advance(self) -> None:
        """Deliver if the worker is done; or, with no worker, do the search here."""
        if self.done or (self._future is not None and not self._future.done()):
            return
        self.done = True
        try:
            decision = self._future.result() if self._future else _run(self._steps, self._stop)
        except Exception as error:
            self._error = error
            raise
        if decision is not None:
            self._deliver(self, decision)


class Searches:
    """A world's searches in flight, and the threads that run them."""

    def __init__(self, threaded: bool) -> None:
        self._threaded = threaded
        self._pool: futures.ThreadPoolExecutor | None = None
        self._pending: dict[Search[Any], None] = {}

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "_pool": None, "_pending": {}}

    def submit(
        self, search: Search[Any], steps: Steps[Decision]
    ) -> futures.Future[Decision | None] | None:
        """Start a search on a worker, unless the game's sight service must not be called there."""
        self._pending = {each: None for each in (*self._pending, search) if not each.done}
        if not self._threaded:
            return None
        if self._pool is None:
            workers = min(os.cpu_count() or 1, _MOST_WORKERS)
            self._pool = futures.ThreadPoolExecutor(workers, thread_name_prefix="outwit")
        return self._pool.submit(_run, steps, search._stop)

    def pending(self) -> list[Search[Any]]:
        """Those that are not done, oldest first."""
        self._pending = {search: None for search in self._pending if not search.done}
        if self._pending and self._threaded:
            # A game loop that never sleeps would starve the workers of the interpreter's lock.
            time.sleep(0)
        return list(self._pending)


def _run(steps: Steps[Decision], stop: threading.Event) -> Decision | None:
    with contextlib.closing(steps):
        try:
            while not stop.is_set():
                next(steps)
        except StopIteration as end:
            decision: Decision = end.value
            return decision
    return None
