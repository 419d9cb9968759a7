"""The facts of a cover context, which `when` tests and `value` rates."""

from __future__ import annotations

import functools
import math
from collections import ChainMap
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any, TypeVar

import numpy as np

from outwit import PerCandidate
from outwit.plugins.agents.subjects import Subject
from outwit.plugins.cover.query.candidates import Candidates
from outwit.plugins.space.geometry.points import Floats
from outwit.plugins.space.geometry.tolerances import APART

_T = TypeVar("_T")
# Always a `CoverContext`, which is built on this file.
_Context = Any


class LazyMapping(Mapping[str, _T]):
    """A mapping whose values are worked out when they are asked for."""

    def __init__(self, names: Iterable[str], find: Callable[[str], _T]) -> None:
        self._names, self._find = dict.fromkeys(names), find

    def __getitem__(self, name: str) -> _T:
        if name not in self._names:
            raise KeyError(name)
        return self._find(name)

    def __contains__(self, name: object) -> bool:
        return name in self._names

    def __iter__(self) -> Iterator[str]:
        return iter(self._names)

    def __len__(self) -> int:
        return len(self._names)


def facts_of(context: _Context) -> Mapping[str, Any]:
    """The agent's `data`, and behind it the facts that always exist."""
    built_in = LazyMapping((*_OF_THE_AGENT, *_OF_EACH), functools.partial(_fact, context))
    return ChainMap(context.agent.data, built_in)  # type: ignore[arg-type]


def _fact(context: _Context, name: str) -> Any:
    if name in _OF_THE_AGENT:
        return _OF_THE_AGENT[name](context)
    return PerCandidate(functools.partial(_OF_EACH[name], context))


def _subjects(context: _Context) -> Mapping[str, Any]:
    """Each subject, by its member that is nearest to the agent."""
    subjects = context.known_subjects()
    return LazyMapping(subjects, lambda name: _members_near(subjects[name], context.start[None])[0])


def _nearest(context: _Context, batch: Candidates) -> Sequence[Mapping[str, Any]]:
    """For each candidate, each subject, by its member that is nearest to that candidate."""
    subjects = context.known_subjects()
    members = functools.cache(lambda name: _members_near(subjects[name], batch.positions))

    def member(row: int, name: str) -> dict[str, Any]:
        return members(name)[row]

    return [LazyMapping(subjects, functools.partial(member, row)) for row in range(len(batch))]


def _members_near(subject: Subject, points: Floats) -> list[dict[str, Any]]:
    if not subject:
        return [{"count": 0, "distance": None, "data": None}] * len(points)
    members = (subject[row] for row in subject.nearest(points).tolist())
    return [
        {"count": len(subject), "distance": math.dist(point, each.position), "data": each.data}
        for point, each in zip(points.tolist(), members, strict=True)
    ]


def _is_held(context: _Context, batch: Candidates) -> Any:
    held = [] if context.held_spot is None else context.held_spot
    return context.distances(batch, held) <= APART


_OF_THE_AGENT: dict[str, Callable[[_Context], Any]] = {
    "data": lambda context: context.agent.data,
    "time": lambda context: context.time,
    "time_in_cover": lambda context: context.time_in_cover,
    "has_spot": lambda context: context.held_spot is not None,
    "is_threatened": lambda context: bool(context.in_view(context.start)[0]),
    "subjects": _subjects,
}
_OF_EACH: dict[str, Callable[[_Context, Candidates], Any]] = {
    "x": lambda _, batch: batch.positions[:, 0],
    "y": lambda _, batch: batch.positions[:, 1],
    "z": lambda _, batch: batch.positions[:, 2],
    "distance": lambda context, batch: context.distances(batch, context.start[None]),
    "route_length": lambda context, batch: np.array(context.routes(batch).lengths),
    "is_hidden": lambda context, batch: ~context.in_view(batch.positions),
    "is_held": _is_held,
    "nearest": _nearest,
}
