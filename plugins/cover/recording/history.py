"""Values and things that change now and then, kept for as long as a window needs them."""

from __future__ import annotations

import math
from collections import deque
from collections.abc import Iterable
from typing import Any, Generic, NamedTuple, TypeVar

_T = TypeVar("_T")


class History(Generic[_T]):
    """Each value that something has had, with the time at which it took that value."""

    def __init__(self) -> None:
        self.changes: deque[tuple[float, _T]] = deque()

    def set(self, time: float, value: _T, start: float) -> None:
        """Note a new value, and drop those that were over when the window starts."""
        self.changes.append((time, value))
        self.trim(start)

    def trim(self, start: float) -> None:
        """Drop the values that were over at a time."""
        while len(self.changes) > 1 and self.changes[1][0] <= start:
            self.changes.popleft()


class Lifetime(NamedTuple):
    """When a thing came into the world, and when it left."""

    thing: Any
    start: float
    end: float = math.inf


class Lifetimes:
    """The members of a collection, and those that have lately left it."""

    def __init__(self, things: Iterable[object]) -> None:
        self._present = {id(each): Lifetime(each, -math.inf) for each in things}
        self._gone: deque[Lifetime] = deque()

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self._present = {id(each.thing): each for each in self._present.values()}

    @property
    def all(self) -> list[Lifetime]:
        """Those that are gone, and then those that are present."""
        return [*self._gone, *self._present.values()]

    def update(self, things: Iterable[object], time: float) -> tuple[list[Any], list[Any]]:
        """Note what the collection has now. Return the things that have come, and have gone."""
        now, present = {id(each): each for each in things}, self._present
        come = [each for key, each in now.items() if key not in present]
        gone = [present.pop(key) for key in [key for key in present if key not in now]]
        self._gone.extend(each._replace(end=time) for each in gone if each.start < time)
        present.update((id(each), Lifetime(each, time)) for each in come)
        return come, [each.thing for each in gone]

    def trim(self, start: float) -> None:
        """Forget the things that had gone by a time."""
        while self._gone and self._gone[0].end <= start:
            self._gone.popleft()
