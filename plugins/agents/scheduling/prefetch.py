"""Steps that a worker thread may take before the game asks for them."""

from __future__ import annotations

import os
import queue
from concurrent import futures
from typing import Generic, TypeVar

from outwit import Steps

_T = TypeVar("_T")


class Prefetched(Generic[_T]):
    """An iterator over some steps. It gives the same, whichever thread has taken them."""

    def __init__(self, steps: Steps[_T]) -> None:
        self._steps = steps
        self._taken = queue.SimpleQueue[int | BaseException]()
        self._future: futures.Future[None] | None = None
        self._process = os.getpid()
        self._is_closed = False

    def __next__(self) -> int:
        """The next step's work. If a worker is in the middle of that step, it waits."""
        if self._future is None or self._future.cancel():
            return next(self._steps)
        if not isinstance(step := self._taken.get(), BaseException):
            return step
        try:
            raise step
        finally:
            # Its traceback holds this frame. A cycle would leave the whole search to the collector.
            del step

    @property
    def is_lost(self) -> bool:
        """Whether its worker is gone, perhaps in the middle of a step: a fork copies no thread."""
        return self._future is not None and self._process != os.getpid()

    @property
    def is_on_worker(self) -> bool:
        """Whether a worker has steps left to take."""
        return self._future is not None and not self.is_lost and not self._future.done()

    def run_on(self, pool: futures.Executor) -> None:
        """Offer the steps to a worker. If they are asked for before it starts, it never does."""
        self._future = pool.submit(self._take_all)

    def close(self) -> None:
        """Have the worker stop after the step that it is in."""
        self._is_closed = True

    def _take_all(self) -> None:
        try:
            while not self._is_closed:
                self._taken.put(next(self._steps))
        except StopIteration as end:
            self._taken.put(StopIteration(end.value))
        except BaseException as error:
            self._taken.put(error)
