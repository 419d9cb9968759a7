"""The system that keeps the squads of a world in formation."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import attrs

from outwit import InputError, convert
from outwit.plugins.agents.events import Attempts
from outwit.plugins.agents.locomotion import Walker
from outwit.plugins.agents.system import System
from outwit.plugins.agents.systems import Systems
from outwit.plugins.cover.tactics.formations.march import March, SavedMarch
from outwit.plugins.space.geometry.parts import Obstacle
from outwit.plugins.space.geometry.points import number
from outwit.plugins.space.level.level import Level
from outwit.plugins.space.level.markers import Hazard, Marker, NavigationArea
from outwit.saving import Record

# The seconds between two adjustments of the members' speeds.
_INTERVAL = 0.09
# A change of the level may make routes change for this many seconds, if replanning has a budget.
_CHANGE_TIME = 0.3


@attrs.frozen
class _Section(Record):
    marches: list[SavedMarch] = attrs.field(factory=list)
    waited: float = attrs.field(default=0.0, validator=number(0))
    watches_for: float = attrs.field(default=0.0, validator=number(0))


class Formations(System):
    """The marches of a world. One lasts for as long as any member has a slot in it."""

    name = "formations"
    before = "perception"
    is_optional_in_saves = True

    def __init__(self, systems: Systems) -> None:
        self._systems = systems
        self._marches: dict[March, None] = {}
        self._by_walker: dict[Walker, March] = {}
        self._waited = self._watches_for = 0.0

    def march_of(self, walker: Walker) -> March | None:
        """The march in which a walker has a slot."""
        return self._by_walker.get(walker)

    def add(self, march: March) -> None:
        """Take in a march. Its members lose their slots in any other."""
        for walker in march.slots:
            self.forget(walker)
            self._by_walker[walker], self._marches[march] = march, None

    def leave(self, walker: Walker) -> None:
        """Take a walker out of step, because it has other orders. It keeps its slot."""
        if (march := self._by_walker.get(walker)) is not None:
            march.leave(walker)

    def forget(self, walker: Walker) -> None:
        """Take away a walker's slot."""
        if (march := self._by_walker.pop(walker, None)) is not None:
            march.leave(walker)
            del march.slots[walker]
            if not march.slots:
                del self._marches[march]

    def level_changed(self, before: Level, added: Sequence[Obstacle]) -> None:
        self._watches_for = _CHANGE_TIME

    def markers_added(self, markers: Sequence[Marker]) -> None:
        if any(isinstance(each, Hazard | NavigationArea) for each in markers):
            self._watches_for = _CHANGE_TIME

    def step(self, dt: float) -> None:
        self._waited += dt
        if self._waited < _INTERVAL:
            return
        waited, self._waited, events = self._waited, 0.0, None
        if self._watches_for > 0:
            # New lanes take a search for each member, so the marches get them one at a time.
            replans = (march.replan_if_cut() for march in self._marches)
            if (events := next((each for each in replans if each is not None), None)) is None:
                self._watches_for = max(self._watches_for - waited, 0.0)
        for march in self._marches:
            march.keep_in_step(self._systems.bodies, waited)
        with Attempts() as attempt:
            for event in events or ():
                attempt(event)

    def save(self) -> _Section:
        marches = [march.save(self._systems.roster.ids) for march in self._marches]
        return _Section(marches, self._waited, self._watches_for)

    def load(self, data: Any, version: int) -> None:
        section, systems = convert(data, _Section), self._systems
        self._waited, self._watches_for = section.waited, section.watches_for
        for saved in section.marches:
            agents = [None if each is None else systems.roster.agent(each) for each in saved.agents]
            if any(agent is not None and agent.squad is None for agent in agents):
                raise InputError("an agent of a march is in no squad")
            self.add(March.load(saved, list(map(systems.locomotion.walkers.get, agents))))
