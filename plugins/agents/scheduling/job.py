"""One search in flight, and the ways to take it further."""

from __future__ import annotations

import contextlib
import os
import threading
from collections.abc import Callable, Hashable
from concurrent import futures
from typing import Any, Protocol

import attrs

from outwit import Context, Decision, Pipeline, Steps
from outwit.core.saving.forms import saved

# About what it takes to finish a spot and set off, in a pipeline's units of work.
_DELIVERY = 2000


@saved()
@attrs.frozen
class Query:
    """A question that can be asked again: the best `count` choices on a snapshot."""

    pipeline: Pipeline
    context: Context
    count: int | None = 1

    def steps(self) -> Steps[Decision]:
        """The work of answering it."""
        return self.pipeline.steps(self.context, self.count)

    def afresh(self) -> Query:
        """The same question, sharing nothing that an unfinished answer has worked out."""
        return attrs.evolve(self, context=self.context.with_settings(self.context.settings))


@attrs.frozen
class Again:
    """What a delivery returns when its decision is out of date, and this is to be asked instead."""

    query: Query


class Submitting(Protocol):
    """Gives a job a worker, or queues it."""

    def submit(self, job: Job) -> None: ...


@saved("owner", "done", "cancelled", "result", "_query", "_steps_taken", "_deliver", "_scheduler")
class Job:
    """A query, and the function that its decision is delivered to, on the game's thread.

    The scheduler is given the job for its first query and for each that replaces it.

    A copy of a job has no generator and no worker. It keeps the query and the number of steps that
    were taken, and takes those again, at no cost to any budget, before it goes on.
    """

    def __init__(
        self,
        owner: Hashable,
        query: Query,
        deliver: Callable[[Decision], Any],
        scheduler: Submitting,
    ) -> None:
        self.owner = owner
        self.done = self.cancelled = False
        self.result: Any = None
        self.error: Exception | None = None
        self._deliver, self._scheduler = deliver, scheduler
        self._steps_taken = 0
        self._stop = threading.Event()
        self._future: futures.Future[Decision | None] | None = None
        self._start(query)

    def __getstate__(self) -> dict[str, Any]:
        state = {**vars(self), "_steps": None, "_stop": None, "_future": None}
        return state | {"_query": None, "_deliver": None} if self.done else state

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, _stop=threading.Event())
        self._steps = self._resumed(self._steps_taken)

    def _on_load(self) -> None:
        self.__setstate__({"error": None, "_future": None, "_process": os.getpid()})

    @property
    def has_worker(self) -> bool:
        """Whether a worker thread was given its present query."""
        return self._future is not None

    def run_on(self, pool: futures.Executor) -> None:
        """Give it to a worker."""
        self._future = pool.submit(_run, self._steps, self._stop)

    def cancel(self) -> None:
        """Drop it, unless it is done."""
        if not self.done:
            self.done = self.cancelled = True
            self._stop.set()

    def wait(self) -> None:
        """Block until its worker, if it has one, has finished."""
        if self._future is not None and self._process == os.getpid():
            futures.wait([self._future])

    def poll(self) -> None:
        """Deliver if the worker has finished; or, with no worker, do the search here."""
        if self.done:
            return
        if (future := self._future) is not None and self._process != os.getpid():
            # A fork copies no thread, so the worker is gone, perhaps in the middle of a step.
            self._stop = threading.Event()
            self._start(self._query.afresh())
            return
        if future is not None and not future.done():
            return
        self.done = True
        try:
            decision = future.result() if future else _run(self._steps, self._stop)
        except Exception as error:
            self.error = error
            raise
        if decision is not None:
            self._conclude(decision)

    def step(self) -> int:
        """Do one step here, or deliver; and return the work done."""
        self._steps_taken += 1
        try:
            return next(self._steps)
        except StopIteration as end:
            decision: Decision = end.value
        except Exception as error:
            self.done, self.error = True, error
            raise
        self.done = True
        self._conclude(decision)
        return _DELIVERY

    def _start(self, query: Query) -> None:
        self._query, self._steps, self._steps_taken = query, query.steps(), 0
        self._future = None
        self._process, self.done = os.getpid(), False
        self._scheduler.submit(self)

    def _resumed(self, steps_taken: int) -> Steps[Decision]:
        steps = self._query.afresh().steps()
        try:
            for _ in range(steps_taken):
                next(steps)
        except StopIteration as end:  # Another version of a component may take fewer steps.
            decision: Decision = end.value
            return decision
        return (yield from steps)

    def _conclude(self, decision: Decision) -> None:
        if isinstance(result := self._deliver(decision), Again):
            self._start(result.query)
        else:
            self.result = result


def _run(steps: Steps[Decision], stop: threading.Event) -> Decision | None:
    with contextlib.closing(steps):
        try:
            while not stop.is_set():
                next(steps)
        except StopIteration as end:
            decision: Decision = end.value
            return decision
    return None
