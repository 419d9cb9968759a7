"""The subjects of one snapshot: the named groups of actors and places that components aim at."""

from __future__ import annotations

import itertools
from collections.abc import Mapping
from typing import Any, Protocol

from outwit import GameDataError, unknown
from outwit.plugins.agents.markers import Surroundings
from outwit.plugins.agents.subjects import BUILT_IN, Subject
from outwit.plugins.cover.query.knowledge import SquadView
from outwit.plugins.space.geometry.points import Bools, Floats, read_only
from outwit.plugins.space.navigation import Navigation

# How far the agent may stand from a subject that cannot be stood on, such as a crate, in metres.
_STAND_OFF = 2.0


class _Context(Protocol):
    """A `CoverContext`, which also has an attribute for each built-in subject but the leader."""

    @property
    def squad(self) -> SquadView | None: ...


class SubjectLookup:
    """Finds subjects by name among the agent's own, the world's and the built-in ones."""

    def __init__(self, agents_own: Mapping[str, Subject], world: Surroundings) -> None:
        self._agents_own, self._world = agents_own, world
        self._by_name: dict[str, Subject] = {}
        self._places: dict[Subject, tuple[Floats, Bools]] = {}

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_by_name": {}, "_places": {}}

    @property
    def names(self) -> tuple[str, ...]:
        """Every name that `find` accepts."""
        return (*BUILT_IN, *self._agents_own, *self._world.subject_names)

    def find(self, context: _Context, name: str) -> Subject:
        """The subject of this name. An unknown name raises `GameDataError`."""
        if (subject := self._by_name.get(name)) is None:
            subject = self._by_name[name] = self._collect(context, name)
        return subject

    def places(self, subject: Subject, navigation: Navigation) -> tuple[Floats, Bools]:
        """A walkable place at or beside each member, and which members have one."""
        if (cached := self._places.get(subject)) is None:
            places, found = navigation.snap(subject.positions)
            if False in found.tolist():
                beside = navigation.nearest(places[~found], _STAND_OFF, self._world.level.headroom)
                places[~found], found[~found] = beside
            cached = self._places[subject] = read_only(places), read_only(found)
        return cached

    def _collect(self, context: _Context, name: str) -> Subject:
        world, own = self._world, self._agents_own.get(name)
        if name == "leader":
            return own or Subject([context.squad.leader] if context.squad else [])
        if name in BUILT_IN:
            members = getattr(context, name)
            return Subject(members if isinstance(members, tuple) else filter(None, [members]))
        if name in world.subject_names:
            groups = (world.landmarks, world.zones, world.areas)
            parts = list(filter(None, (own, *(each.subjects.get(name) for each in groups))))
            return parts[0] if len(parts) == 1 else Subject(itertools.chain(*parts))
        if own is None:
            raise GameDataError(unknown("subject", name, dict.fromkeys(self.names)))
        return own
