"""One search in progress: running it, delivering its answer, and saving it."""

from __future__ import annotations

import contextlib
import os
import threading
from abc import ABC, abstractmethod
from concurrent import futures
from typing import Any, Literal, Protocol

import attrs

from outwit import Context, Decision, InputError, Pipeline, Steps
from outwit.saving import Record

# About what it takes to finish a spot and set off, in a pipeline's units of work.
_DELIVERY_WORK = 2000

SEARCH_AGAIN: Any = object()
"""What `Request.deliver` returns when the world has changed so that the answer is of no use."""


@attrs.frozen
class Query:
    """A pipeline's best `count` choices on one snapshot."""

    pipeline: Pipeline
    context: Context
    count: int | None = 1

    def steps(self) -> Steps[Decision]:
        """The work of answering the query."""
        return self.pipeline.steps(self.context, self.count)

    def uncached(self) -> Query:
        """The same query, sharing nothing that an unfinished run has worked out."""
        return attrs.evolve(self, context=self.context.with_settings(self.context.settings))


class Answer:
    """What a request needs of a decision. Unlike the decision's snapshot, it can be saved."""


class Request(ABC):
    """What an agent has asked for. Only `answer` may be called on a worker thread."""

    @abstractmethod
    def query(self) -> Query:
        """The query, on a snapshot that is taken now."""

    @abstractmethod
    def answer(self, decision: Decision) -> Answer:
        """What `deliver` needs of the query's decision."""

    @abstractmethod
    def deliver(self, answer: Any) -> Any:
        """Act on the answer, and return the search's result or `SEARCH_AGAIN`."""


class JobQueue(Protocol):
    """Gives a job a worker, or a turn on the game's thread."""

    def submit(self, job: Job) -> None: ...


@attrs.frozen
class SavedJob(Record):
    """A job in a save or a copy.

    A search cannot be saved halfway, so saving runs it to its end on the side. The loaded job then
    only spends the `work` of each step that was left, and delivers the `answer` in the same frame
    as the original does. With no answer, it starts again on a new snapshot.
    """

    owner: int
    state: Literal["running", "done", "cancelled"] = "running"
    result: Any = None
    request: Request | None = None
    answer: Answer | None = None
    work: list[int] = attrs.field(factory=list)


class Job:
    """A request that is being answered. `owner` is the id of the agent whose turn it uses."""

    def __init__(self, queue: JobQueue, owner: int, request: Request) -> None:
        self.owner, self.queue = owner, queue
        self.done = self.cancelled = False
        self.result: Any = None
        self.error: Exception | None = None
        self._request = request
        self._query: Query | None = None
        self._precomputed: tuple[list[int], Answer] | None = None
        self._steps_taken, self._process = 0, os.getpid()
        self._stop = threading.Event()
        self._future: futures.Future[Answer | None] | None = None
        self._steps = self._remaining_steps()

    def __getstate__(self) -> tuple[JobQueue, SavedJob, Exception | None]:
        return self.queue, self.save(), self.error

    def __setstate__(self, state: tuple[JobQueue, SavedJob, Exception | None]) -> None:
        self.load(*state[:2])
        self.error = state[2]

    @property
    def has_worker(self) -> bool:
        """Whether a worker thread was given the current query."""
        return self._future is not None

    def start(self, query: Query | None = None) -> None:
        """Start on a query, and join the queue. With none, the first step takes the snapshot."""
        self._query, self._precomputed, self._steps_taken = query, None, 0
        self._steps, self._future = self._remaining_steps(), None
        self._process, self.done = os.getpid(), False
        self.queue.submit(self)

    def run_on(self, pool: futures.Executor) -> None:
        """Give the job to a worker."""
        self._future = pool.submit(_run, self._steps, self._stop)

    def cancel(self) -> None:
        """Drop the job, unless it is done."""
        if not self.done:
            self.done = self.cancelled = True
            self._stop.set()

    def wait(self) -> None:
        """Block until the job's worker, if it has one, has finished."""
        if self._future is not None and self._process == os.getpid():
            futures.wait([self._future])

    def poll(self) -> None:
        """Deliver if the worker has finished; or, with no worker, do the search here."""
        if self.done:
            return
        if (future := self._future) is not None and self._process != os.getpid():
            # A fork copies no thread, so the worker is gone, perhaps in the middle of a step.
            self._stop = threading.Event()
            self.start(self._query and self._query.uncached())
            return
        if future is not None and not future.done():
            return
        self.done = True
        try:
            answer = future.result() if future else _run(self._steps, self._stop)
        except Exception as error:
            self.error = error
            raise
        if answer is not None:
            self._deliver(answer)

    def step(self) -> int:
        """Do one step here, or deliver. Return the work done."""
        self._steps_taken += 1
        try:
            return next(self._steps)
        except StopIteration as end:
            answer: Answer = end.value
        except Exception as error:
            self.done, self.error = True, error
            raise
        self.done = True
        self._deliver(answer)
        return _DELIVERY_WORK

    def save(self) -> SavedJob:
        """The job as it is now. It never waits for a worker."""
        if self.done:
            return SavedJob(self.owner, "cancelled" if self.cancelled else "done", self.result)
        work, answer = self._precomputed or ([], None)
        # A query that fails is saved with no answer, so that it fails again after loading.
        with contextlib.suppress(Exception):
            if self._future is not None:
                answer = self._future.result(timeout=0)
            elif self._query is not None:
                steps = self._query.uncached().steps()
                answer = self._request.answer(_recording(steps, work))
        return SavedJob(
            self.owner, "running", None, self._request, answer, work[self._steps_taken :]
        )

    def load(self, queue: JobQueue, saved: SavedJob) -> None:
        """Make an empty instance the job that `save` described. It joins no queue."""
        if saved.state == "running" and saved.request is None:
            raise InputError("a search that is running needs its request")
        Job.__init__(self, queue, saved.owner, saved.request)  # type: ignore[arg-type]
        self.done, self.cancelled = saved.state != "running", saved.state == "cancelled"
        self.result = saved.result
        self._precomputed = None if saved.answer is None else (saved.work, saved.answer)

    def _remaining_steps(self) -> Steps[Answer]:
        if self._precomputed is not None:
            yield from self._precomputed[0]
            return self._precomputed[1]
        self._query = self._query or self._request.query()
        return self._request.answer((yield from self._query.steps()))

    def _deliver(self, answer: Answer) -> None:
        if (result := self._request.deliver(answer)) is SEARCH_AGAIN:
            self.start(self._request.query())
        else:
            self.result = result


def _run(steps: Steps[Answer], stop: threading.Event) -> Answer | None:
    with contextlib.closing(steps):
        try:
            while not stop.is_set():
                next(steps)
        except StopIteration as end:
            answer: Answer = end.value
            return answer
    return None


def _recording(steps: Steps[Decision], work: list[int]) -> Decision:
    """Run the steps to their end, and append the work of each."""
    try:
        while True:
            work.append(int(next(steps)))
    except StopIteration as end:
        decision: Decision = end.value
        return decision
