"""What the scheduler is asked to do."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Any

import attrs

from outwit import Context, Decision, InputError, Pipeline, Steps

SEARCH_AGAIN: Any = object()
"""What `Request.deliver` returns when the world has changed so that the answer is of no use."""


@attrs.frozen
class Query:
    """A pipeline's best `count` choices on one snapshot.

    Attributes:
        prepare: Does a short part of what the query would otherwise do in one long step, on the
            game's thread. It returns the work done, and 0 if the query is ready.
    """

    pipeline: Pipeline
    context: Context
    count: int | None = 1
    prepare: Callable[[], int] = int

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

    @abstractmethod
    def give_up(self, error: InputError) -> Any:
        """The search's result, now that `query` has raised for a later snapshot; or raise that."""
