"""The built-in facts of a cover query, which a `when` condition or the `value` scorer reads."""

from __future__ import annotations

import functools
import math
from collections import ChainMap
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any, TypeVar

import numpy as np

from outwit import PerCandidate
from outwit.plugins.agents.actor import exposed_points
from outwit.plugins.agents.perception.exposure import PRESSING_TIME
from outwit.plugins.agents.subjects import Subject
from outwit.plugins.cover.query.candidates import Candidates
from outwit.plugins.cover.query.danger import reach_of
from outwit.plugins.cover.query.firing import weapon_range
from outwit.plugins.space.geometry.points import Floats
from outwit.plugins.space.geometry.tolerances import APART

_T = TypeVar("_T")
# This is always a `CoverContext`, but importing that class here would make a cycle.
_Context = Any


class LazyMapping(Mapping[str, _T]):
    """A mapping with fixed keys, whose values are computed each time that they are read."""

    def __init__(self, names: Iterable[str], compute: Callable[[str], _T]) -> None:
        self._names, self._compute = dict.fromkeys(names), compute

    def __getitem__(self, name: str) -> _T:
        if name not in self._names:
            raise KeyError(name)
        return self._compute(name)

    def __contains__(self, name: object) -> bool:
        return name in self._names

    def __iter__(self) -> Iterator[str]:
        return iter(self._names)

    def __len__(self) -> int:
        return len(self._names)


def facts_of(context: _Context, perceived: Mapping[str, Any]) -> Mapping[str, Any]:
    """The agent's `data` and the built-in facts. A key of `data` hides a fact of that name.

    `perceived` has the facts of the agent's senses and squad, as they were at the snapshot.
    """
    built_in = LazyMapping((*_AGENT_FACTS, *_CANDIDATE_FACTS), functools.partial(_fact, context))
    return ChainMap(context.agent.data, built_in, perceived)  # type: ignore[arg-type]


def _fact(context: _Context, name: str) -> Any:
    if name in _AGENT_FACTS:
        return _AGENT_FACTS[name](context)
    return PerCandidate(functools.partial(_CANDIDATE_FACTS[name], context))


def _subjects(context: _Context) -> Mapping[str, Any]:
    """The fact `subjects`: for each subject, the facts of its member nearest the agent."""
    subjects = context.known_subjects()
    return LazyMapping(subjects, lambda name: _member_facts(subjects[name], context.start[None])[0])


def _nearest(context: _Context, batch: Candidates) -> Sequence[Mapping[str, Any]]:
    """The fact `nearest`: for each candidate and subject, the facts of the nearest member."""
    subjects = context.known_subjects()
    members = functools.cache(lambda name: _member_facts(subjects[name], batch.positions))

    def member(row: int, name: str) -> dict[str, Any]:
        return members(name)[row]

    return [LazyMapping(subjects, functools.partial(member, row)) for row in range(len(batch))]


def _member_facts(subject: Subject, points: Floats) -> list[dict[str, Any]]:
    """For each point, the facts of the subject's nearest member."""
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


def _eye(context: _Context) -> Floats:
    return np.array(exposed_points(context.agent)[0])


def _is_target_in_range(context: _Context) -> bool:
    head = context.target and exposed_points(context.target)[0]
    return head is not None and math.dist(_eye(context), head) <= weapon_range(context.agent)


def _can_fire(context: _Context) -> bool:
    points = context.sees_target and exposed_points(context.target)
    return bool(points and context.can_hit(_eye(context), points).any())


def _target_age(context: _Context) -> float:
    if (target := context.target) is None:
        return math.inf
    # A target that is only remembered is a copy, turned to face the agent.
    ages = zip(context.threats, context.threat_ages, strict=True)
    return next((float(age) for each, age in ages if (each.position == target.position).all()), 0.0)


def _is_flanked(context: _Context) -> bool:
    if (spot := context.held_spot) is None:
        return False
    is_pressing = [
        age <= PRESSING_TIME and math.dist(threat.position[:2], spot[:2]) <= reach_of(threat)
        for threat, age in zip(context.threats, context.threat_ages, strict=True)
    ]
    eyes = context.threat_eyes[np.array(is_pressing, np.bool_)]
    heights = context.heights(context.fact("spot_stance"))
    return bool(context.sight_through_smoke.seen(eyes, spot, heights)[0])


_AGENT_FACTS: dict[str, Callable[[_Context], Any]] = {
    "data": lambda context: context.agent.data,
    "time": lambda context: context.time,
    "time_in_cover": lambda context: context.time_in_cover,
    "has_spot": lambda context: context.held_spot is not None,
    "is_threatened": lambda context: bool(
        context.sight_through_smoke.seen(context.threat_eyes, context.start, context.heights())[0]
    ),
    "has_target": lambda context: context.target is not None,
    "sees_target": lambda context: context.sees_target,
    "target_distance": lambda context: (
        context.target and math.dist(context.target.position, context.agent.position)
    ),
    "is_target_in_range": _is_target_in_range,
    "can_fire": _can_fire,
    "target_age": _target_age,
    "target_speed": lambda context: context.target and math.hypot(*context.target.velocity),
    "is_flanked": _is_flanked,
    "subjects": _subjects,
}
_CANDIDATE_FACTS: dict[str, Callable[[_Context, Candidates], Any]] = {
    "x": lambda _, batch: batch.positions[:, 0],
    "y": lambda _, batch: batch.positions[:, 1],
    "z": lambda _, batch: batch.positions[:, 2],
    "distance": lambda context, batch: context.distances(batch, context.start[None]),
    "route_length": lambda context, batch: np.array(context.routes(batch).lengths),
    "is_hidden": lambda context, batch: ~context.in_view(batch.positions),
    "is_held": _is_held,
    "nearest": _nearest,
}
