"""The game's handle on a search in flight."""

from __future__ import annotations

from collections.abc import Generator
from typing import Any, Generic, TypeVar

from outwit import convert
from outwit.plugins.agents.scheduling.job import Job, JobQueue, SavedJob
from outwit.plugins.agents.scheduling.request import Query, Request
from outwit.saving import Kind, attributes_of, set_attributes

_T = TypeVar("_T")
_POLL_SECONDS = 0.001


class Search(Generic[_T]):
    """A search in flight, over a snapshot. It delivers on the game's thread, and only once.

    An agent's `_async` methods make one. `World.update` delivers it when it is ready; so do
    `wait()` and `await`, which return its result. A cancelled one delivers nothing.
    """

    def __init__(
        self, searches: JobQueue, owner: int, steps: Query | None, deliver: Request
    ) -> None:
        self._job = Job(searches, owner, deliver)
        self._job.start(steps)

    @property
    def done(self) -> bool:
        """Whether it has delivered, failed or been cancelled."""
        return self._job.done

    @property
    def cancelled(self) -> bool:
        """Whether it was cancelled, or another took its place."""
        return self._job.cancelled

    @property
    def result(self) -> _T | None:
        """What it delivered; None until then, and if it was cancelled."""
        result: _T | None = self._job.result
        return result

    def cancel(self) -> None:
        """Drop it, unless it is done."""
        self._job.cancel()

    def wait(self) -> _T | None:
        """Block until it is done. An exception of one of its components is raised here."""
        while not self.done:
            self._job.step()
        if self._job.error is not None:
            raise self._job.error
        return self.result

    def __await__(self) -> Generator[Any, None, _T | None]:
        import asyncio

        try:
            while not self.done:
                if not (is_on_worker := self._job.steps and self._job.steps.is_on_worker):
                    self._job.step()
                yield from asyncio.sleep(_POLL_SECONDS if is_on_worker else 0).__await__()
        finally:
            self.cancel()
        return self.wait()


def search_kinds(scheduler: JobQueue) -> list[Kind]:
    """How a save holds searches, and the jobs behind them."""

    def make_search(cls: Any, fields: dict[str, Any]) -> Search[Any]:
        search: Search[Any] = cls.__new__(cls)
        search._job = convert(fields["job"], Job)
        return search

    def fill_job(job: Job, contents: Any) -> None:
        job.load(scheduler, convert(contents, SavedJob))

    def attributes(search: Search[Any]) -> Any:
        return attributes_of(search, ["_job", "__orig_class__"]) or None

    return [
        Kind("search", Search, lambda s: {"job": s._job}, make_search, attributes, set_attributes),
        Kind("job", Job, contents=Job.save, fill=fill_job),
    ]
