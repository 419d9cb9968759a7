"""Calling the game's callbacks safely.

A change of state returns the events that it calls for, and they run once all the state is set. So
a callback that raises, or that gives a further command, finds the agent whole.
"""

from __future__ import annotations

import functools
from collections.abc import Callable
from types import TracebackType
from typing import Any, TypeVar

from outwit import emit

_T = TypeVar("_T")

Events = list[Callable[[], object]]


def event(callbacks: Any, *arguments: object) -> Events:
    """The event that calls a list of the game's callbacks."""
    return [functools.partial(emit, callbacks, *arguments)]


def run_events(events: Events) -> None:
    """Run them all, even if one raises."""
    if events:
        try:
            events[0]()
        finally:
            run_events(events[1:])


class Attempts:
    """Carries on past a call that raises, and raises the first exception on leaving the `with`."""

    def __init__(self) -> None:
        self._errors: list[Exception] = []

    def __call__(self, step: Callable[..., _T], *arguments: object) -> _T | None:
        try:
            return step(*arguments)
        except Exception as error:
            self._errors.append(error)
            return None

    def run(self, change: Callable[..., Events], *arguments: object) -> None:
        """Make a change of state, and run its events."""
        if events := self(change, *arguments):
            self(run_events, events)

    def __enter__(self) -> Attempts:
        return self

    def __exit__(self, kind: object, raised: object, trace: TracebackType | None) -> None:
        if raised is None and self._errors:
            first, *others = self._errors
            for note in dict.fromkeys(f"{type(each).__name__}: {each}" for each in others):
                first.add_note(f"In the same frame: {note}")
            raise first
