"""One search in progress: running it, delivering its answer, and saving it."""

from __future__ import annotations

import contextlib
from typing import Any, Literal, Protocol

import attrs

from outwit import InputError, Steps
from outwit.plugins.agents.scheduling.meter import counting, metered
from outwit.plugins.agents.scheduling.prefetch import Prefetched
from outwit.plugins.agents.scheduling.request import SEARCH_AGAIN, Answer, Query, Request
from outwit.saving import Record

# About what it takes to take a snapshot, and to finish a spot and set off, in units of work.
_SNAPSHOT_WORK, _DELIVERY_WORK = 1200, 2000


class JobQueue(Protocol):
    """Gives jobs their turns."""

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
    """A request that is being answered.

    Attributes:
        owner: The id of the agent whose turn it uses.
        steps: The steps of its query; None until it has a snapshot.
    """

    def __init__(self, queue: JobQueue, owner: int, request: Request) -> None:
        self.owner, self.queue = owner, queue
        self.done = self.cancelled = False
        self.result: Any = None
        self.error: Exception | None = None
        self.steps: Prefetched[Answer] | None = None
        self._request = request
        self._query: Query | None = None
        self._precomputed: tuple[list[int], Answer] | None = None
        self._steps_taken = 0

    def __getstate__(self) -> tuple[JobQueue, SavedJob, Exception | None]:
        return self.queue, self.save(), self.error

    def __setstate__(self, state: tuple[JobQueue, SavedJob, Exception | None]) -> None:
        self.load(*state[:2])
        self.error = state[2]

    def start(self, query: Query | None) -> None:
        """Join the queue. With no query, or one that is not ready, it asks for one in its turn."""
        self.done = False
        self._begin(query)
        self.queue.submit(self)

    def cancel(self) -> None:
        """Drop the job, unless it is done."""
        if not self.done:
            self.done = self.cancelled = True
            if self.steps is not None:
                self.steps.close()

    def step(self) -> int:
        """Do one step, or deliver. Return the work done."""
        try:
            if self.steps is None:
                with counting(_SNAPSHOT_WORK) as charges:
                    query = self._new_query()
                return sum(charges) + self._begin(query)
            if self.steps.is_lost:
                self.steps = Prefetched(_replayed(*self._remainder()))
            self._steps_taken += 1
            return next(self.steps)
        except StopIteration as end:
            answer: Answer = end.value
        except Exception as error:
            self.done, self.error = True, error
            raise
        self.done = True
        with counting(_DELIVERY_WORK) as charges:
            result = self._request.deliver(answer)
        if result is SEARCH_AGAIN:
            self.start(None)
        else:
            self.result = result
        return sum(charges)

    def save(self) -> SavedJob:
        """The job as it is now. It never waits for a worker."""
        if self.done:
            return SavedJob(self.owner, "cancelled" if self.cancelled else "done", self.result)
        # A query that fails is saved with no answer, so that it fails again after loading.
        with contextlib.suppress(Exception):
            if self.steps is not None:
                work, answer = self._remainder()
                return SavedJob(self.owner, "running", None, self._request, answer, work)
        return SavedJob(self.owner, "running", None, self._request)

    def load(self, queue: JobQueue, saved: SavedJob) -> None:
        """Make an empty instance the job that `save` described. It joins no queue."""
        if saved.state == "running" and saved.request is None:
            raise InputError("a search that is running needs its request")
        Job.__init__(self, queue, saved.owner, saved.request)  # type: ignore[arg-type]
        self.done, self.cancelled = saved.state != "running", saved.state == "cancelled"
        self.result = saved.result
        if saved.answer is not None:
            self._precomputed = saved.work, saved.answer
            self.steps = Prefetched(_replayed(*self._precomputed))

    def _new_query(self) -> Query | None:
        """The query on a new snapshot. If none can be taken any more, the job ends."""
        try:
            return self._request.query()
        except InputError as error:
            self.done = True
            self.result = self._request.give_up(error)
            return None

    def _begin(self, query: Query | None) -> int:
        """Take up a query if it is ready, and return the work that went into preparing it."""
        self.steps, self._precomputed, self._steps_taken = None, None, 0
        work = query.prepare() if query else 0
        if query and not work:
            self._query, self.steps = query, Prefetched(_answering(self._request, query))
        return work

    def _remainder(self) -> tuple[list[int], Answer]:
        """The work of each step that is left, and the answer, from a run on the side."""
        if self._precomputed is None:
            assert self._query is not None
            self._precomputed = _recorded(_answering(self._request, self._query.uncached()))
        return self._precomputed[0][self._steps_taken :], self._precomputed[1]


def _answering(request: Request, query: Query) -> Steps[Answer]:
    return request.answer((yield from metered(query.steps())))


def _recorded(steps: Steps[Answer]) -> tuple[list[int], Answer]:
    work = []
    try:
        while True:
            work.append(next(steps))
    except StopIteration as end:
        return work, end.value


def _replayed(work: list[int], answer: Answer) -> Steps[Answer]:
    yield from work
    return answer
