"""The system that gives each search a worker thread, or a turn on the game's thread."""

from __future__ import annotations

import copy
import math
import os
import time
from collections import deque
from concurrent import futures
from typing import Any

import attrs

from outwit import convert
from outwit.plugins.agents.events import Attempts
from outwit.plugins.agents.scheduling.budget import Budget
from outwit.plugins.agents.scheduling.job import Job
from outwit.plugins.agents.scheduling.search import search_kinds
from outwit.plugins.agents.system import System
from outwit.saving import Kind, Record

_MOST_WORKERS = 4
# An agent's turn, in a pipeline's units of work: about three standard queries. So most searches run
# to their end in the order that they came, which is the quickest, and a huge one holds no one up.
_TURN = 20_000


@attrs.frozen
class _Exact(Record):
    overdraft: float
    turn_left: int


@attrs.frozen
class _Section(Record):
    """`jobs` are in the order of their turns."""

    is_budgeted: bool = False
    jobs: list[Job] = attrs.field(factory=list)
    exact: _Exact | None = None


class Scheduler(System):
    """A world's searches in progress, and the budget that they share with replanning.

    Attributes:
        spent_ms: How long the last frame spent on searches and on replanning.
    """

    name = "searches"

    def __init__(self, threaded: bool) -> None:
        self.is_threaded = threaded
        self.spent_ms = 0.0
        self._is_budgeted = False
        self._limits = (math.inf, math.inf)
        self._budget: Budget | None = None
        self._pool: futures.ThreadPoolExecutor | None = None
        self._pool_process = 0
        self._on_workers: dict[Job, None] = {}
        self._turns = _RoundRobin()

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "_pool": None, "_on_workers": {}, "_turns": self._all_turns()}

    def wait(self) -> None:
        """Block until the workers have finished. Nothing is delivered."""
        for job in self._on_workers:
            job.wait()

    def submit(self, job: Job) -> None:
        """Start a job on a worker, unless there are none or the last frame had a budget."""
        if self._is_budgeted or not self.is_threaded:
            self._turns.add(job)
            return
        self._on_workers = {each: None for each in (*self._on_workers, job) if not each.done}
        if self._pool is None or self._pool_process != os.getpid():
            workers = min(os.cpu_count() or 1, _MOST_WORKERS)
            self._pool = futures.ThreadPoolExecutor(workers, thread_name_prefix="outwit")
            self._pool_process = os.getpid()
        job.run_on(self._pool)

    def set_limits(self, seconds: float | None, work: float | None) -> None:
        """Set the real seconds and the units of work that a frame may spend; None for no limit."""
        self._is_budgeted = (seconds, work) != (None, None)
        self._limits = (
            math.inf if seconds is None else seconds,
            math.inf if work is None else work,
        )

    def start_budget(self) -> Budget:
        """Start the frame's budget. Work that the last frame overspent comes out of it."""
        self._budget = Budget(self._limits[0], self._limits[1] - self._turns.overdraft)
        return self._budget

    def step(self, dt: float) -> None:
        """Deliver what the workers have finished, and spend the budget on the other jobs."""
        budget, self._budget = self._budget or self.start_budget(), None
        with Attempts() as attempt:
            if self._on_workers:
                self._on_workers = dict.fromkeys(self._jobs_on_workers())
                # A game loop that never sleeps would starve the workers of the interpreter's lock.
                time.sleep(0)
                for job in list(self._on_workers):
                    attempt(job.poll)
            self._turns.run(budget, attempt)
            self.spent_ms = 1e3 * budget.elapsed

    def kinds(self) -> list[Kind]:
        return search_kinds(self)

    def save(self) -> _Section:
        turns = self._all_turns()
        exact = _Exact(turns.overdraft, int(turns.turn_left))
        return _Section(
            self._is_budgeted, [job for jobs in turns.queues.values() for job in jobs], exact
        )

    def load(self, data: Any, version: int) -> None:
        section, turns = convert(data, _Section), self._turns
        self._is_budgeted = section.is_budgeted
        for job in section.jobs:
            turns.queues.setdefault(job.owner, deque()).append(job)
        if section.exact is not None:
            turns.overdraft, turns.turn_left = section.exact.overdraft, section.exact.turn_left

    def _jobs_on_workers(self) -> list[Job]:
        return [job for job in self._on_workers if job.has_worker and not job.done]

    def _all_turns(self) -> _RoundRobin:
        """The queue for a copy or a save, in which the workers' jobs go on on the game's thread."""
        turns = copy.copy(self._turns)
        turns.queues = dict(turns.queues)
        for job in self._jobs_on_workers():
            turns.add(job)
        return turns


class _RoundRobin:
    """The queued jobs of each agent. The agents take turns."""

    def __init__(self) -> None:
        self.overdraft = 0.0
        self.queues: dict[int, deque[Job]] = {}
        self.turn_left = _TURN

    def add(self, job: Job) -> None:
        """Queue a job behind its owner's others."""
        others = (e for e in self.queues.get(job.owner, ()) if not e.done and e is not job)
        self.queues[job.owner] = deque([*others, job])

    def run(self, budget: Budget, attempt: Attempts) -> None:
        """Step the jobs that are waiting now, until they are done or the budget is spent."""
        # A callback that starts a search as each ends must not keep one frame going for ever.
        due = {job for queue in self.queues.values() for job in queue}
        skipped = 0
        while skipped < len(self.queues) and not budget.is_spent:
            owner, queue = next(iter(self.queues.items()))
            while queue and (queue[0].done or queue[0].has_worker):
                queue.popleft()
            if queue and self.turn_left > 0 and queue[0] in due:
                work = attempt(queue[0].step) or 1
                budget.spend(work)
                self.turn_left, skipped = self.turn_left - work, 0
                continue
            skipped += bool(queue) and self.turn_left > 0
            self.turn_left = _TURN
            if queue := self.queues.pop(owner):
                self.queues[owner] = queue
        self.overdraft = max(-budget.work, 0.0)
