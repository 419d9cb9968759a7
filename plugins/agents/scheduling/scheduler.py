"""The system that gives searches their turns, within each frame's budget."""

from __future__ import annotations

import math
import os
from collections import deque
from collections.abc import Sized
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

# The default budget for 1/60 s of game time: about one query. It grows by as much again for each
# 200 agents, up to a limit, so that an army does not wait for seconds.
_FRAME_WORK, _AGENTS_PER_SHARE, _MOST_SHARES = 12_000, 200, 4
# Searches take more than the first share only while they queue: one for so many agents waiting.
_WAITING_PER_SHARE = 8
# A longer `dt` gets more in proportion, up to this many frames' worth.
_MOST_FRAMES = 15
# An agent's turn is one search, or this much work of a huge one. So most searches run to their end
# in the order that they came, which makes the mean wait shortest.
_TURN = 100_000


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

    A search is delivered in the frame in which the budget has paid for its last step. A worker
    thread only takes those steps early, so it changes how long frames take and nothing else.

    Attributes:
        spent_ms: How long the last frame spent on searches and on replanning.
    """

    name = "searches"

    def __init__(self, agents: Sized, threaded: bool) -> None:
        self.is_threaded = threaded
        self.spent_ms = 0.0
        self._agents = agents
        self._is_budgeted = False
        self._limits = (math.inf, float(_FRAME_WORK))
        self._budget: Budget | None = None
        self._reserved = 0.0
        self._share = math.inf
        self._pool: futures.ThreadPoolExecutor | None = None
        self._pool_process = 0
        self._turns = _RoundRobin()

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "_pool": None}

    def wait(self) -> None:
        """Block until the worker has finished. Nothing is delivered."""
        if self._pool is not None and self._pool_process == os.getpid():
            self._pool.submit(int).result()

    def submit(self, job: Job) -> None:
        """Queue a job. It gets the worker too, unless the game gave the last frame a budget."""
        self._turns.add(job)
        if self._is_budgeted or not self.is_threaded or job.steps is None:
            return
        if self._pool is None or self._pool_process != os.getpid():
            # One keeps ahead of any frame's budget. More would only take the GIL from the game.
            self._pool = futures.ThreadPoolExecutor(1, thread_name_prefix="outwit")
            self._pool_process = os.getpid()
        job.steps.run_on(self._pool)

    def set_limits(self, dt: float, seconds: float | None, work: float | None) -> None:
        """Set the real seconds and the work that a frame may spend. With neither, the default."""
        self._is_budgeted = (seconds, work) != (None, None)
        self._share = math.inf
        if not self._is_budgeted:
            self._share = _FRAME_WORK * min(max(60 * dt, 1), _MOST_FRAMES)
            shares = min(1 + len(self._agents) / _AGENTS_PER_SHARE, _MOST_SHARES)
            work = round(self._share * shares)
        self._limits = (
            math.inf if seconds is None else seconds,
            math.inf if work is None else work,
        )

    def start_budget(self) -> Budget:
        """Start the frame's budget. Work that the last frame overspent comes out of it.

        If searches are waiting, half is kept for them, so that replanning cannot starve them.
        """
        seconds, work = self._limits[0], self._limits[1] - self._turns.overdraft
        self._reserved = work / 2 if self._turns.queues and 0 < work < math.inf else 0.0
        self._budget = Budget(seconds, work - self._reserved)
        return self._budget

    def step(self, dt: float) -> None:
        """Spend what is left of the budget on the jobs."""
        budget, self._budget = self._budget or self.start_budget(), None
        needed = self._share * max(len(self._turns.queues) / _WAITING_PER_SHARE, 1)
        budget.work = min(budget.work + self._reserved, needed)
        with Attempts() as attempt:
            self._turns.run(budget, attempt)
            self.spent_ms = 1e3 * budget.elapsed

    def kinds(self) -> list[Kind]:
        return search_kinds(self)

    def save(self) -> _Section:
        turns = self._turns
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
            while queue and queue[0].done:
                queue.popleft()
            if queue and self.turn_left > 0 and queue[0] in due:
                job = queue[0]
                work = attempt(job.step) or 1
                budget.spend(work)
                self.turn_left, skipped = 0 if job.done else self.turn_left - work, 0
                continue
            skipped += bool(queue) and self.turn_left > 0
            self.turn_left = _TURN
            if queue := self.queues.pop(owner):
                self.queues[owner] = queue
        self.overdraft = max(-budget.work, 0.0)
