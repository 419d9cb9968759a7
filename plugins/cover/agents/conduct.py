"""What an agent's commands are made of: holding a spot, following a route, stepping an action.

Each change of state returns the events that it calls for. They run once all the state is set, so
a callback that raises, or that gives a further command, finds the agent whole.
"""

from __future__ import annotations

import functools
import math
from collections.abc import Callable, Generator
from typing import TYPE_CHECKING, Any, cast

from outwit.core.errors import InputError
from outwit.plugins.cover.agents.commands import Lean, Performance, Walk
from outwit.plugins.cover.agents.senses import AgentSenses
from outwit.plugins.cover.agents.walking import Journey, arrival_distance, rejoined
from outwit.plugins.cover.navigation import Path
from outwit.plugins.cover.spot import HidingSpot
from outwit.plugins.cover.tolerances import FLUSH

if TYPE_CHECKING:
    from outwit.plugins.cover.agents.agent import TacticalAgent

Events = list[Callable[[], object]]


class AgentConduct(AgentSenses):
    """The inner workings of a `TacticalAgent`."""

    @property
    def _whole(self) -> TacticalAgent:
        return cast("TacticalAgent", self)

    def _set_off(self, path: Path | None, spot: HidingSpot | None) -> None:
        self._run(self._interrupt() + self._take(spot) + self._follow(path))

    def _take(self, spot: HidingSpot | None) -> Events:
        """Hold a spot. Holding the same one again keeps its time in cover."""
        old = self._spot if self.is_in_cover else None
        if not (old and spot and math.dist(old.position, spot.position) <= FLUSH):
            self._arrived_at = None
        self._spot = spot
        return []

    def _follow(self, path: Path | None) -> Events:
        was_moving, self._journey = self.is_moving, Journey(path, self.actor) if path else None
        if self._journey is not None and self._journey.waypoint is None:
            self._journey = None
            return self._route_event(was_moving) + self._arrive()
        return self._route_event(was_moving or path is not None)

    def _route_event(self, changed: bool) -> Events:
        return [functools.partial(self._emit, self.on_route_changed, self.route)] * changed

    def _arrive(self) -> Events:
        if self._spot is not None:
            if self._arrived_at is not None:
                return []
            self._arrived_at = self.world.time
            self._history.append(self._spot.position.copy())
        return [functools.partial(self._emit, self.on_arrived)]

    def _interrupt(self) -> Events:
        performance, self._performance = self._performance, None
        events = [] if self._lean.side is None else self._obey(Lean())
        return [performance.interrupt, *events] if performance else events

    def _start_action(self, action: object, command: object) -> Events:
        if not isinstance(command, Generator):
            return self._obey(command)
        self._performance = Performance(action, command)
        return [functools.partial(self._step_action, self._performance)]

    def _obey(self, command: object) -> Events:
        events = []
        if isinstance(command, Lean):
            self._lean = command
        elif isinstance(command, Walk):
            free = self._squad is None or self._squad.is_free(command.spot, self._whole)
            if (path := self._from_here(command.spot.path) if free else None) is None:
                return self._interrupt() + self._take(None) + self._follow(None)
            events = self._take(command.spot) + self._follow(path)
        told = [functools.partial(self._emit, self.on_command, command)]
        return [*told * (command is not None), *events]

    # Each frame.

    def _advance(self, dt: float) -> None:
        self._run(self._travel(dt) if self._journey else [])
        if self._performance is not None and self._performance.is_due(self._whole):
            self._step_action(self._performance)

    def _travel(self, dt: float) -> Events:
        journey, events = self._journey, []
        assert journey is not None
        if not self.moves:
            journey.notice(self.actor, arrival_distance(self.actor))
        if journey.waypoint is not None and journey.is_lost(self.actor, self.moves):
            if (path := self._way_to(journey.path)) is None:
                return self._interrupt() + self._take(None) + self._follow(None)
            events = self._follow(path)
        if (journey := self._journey) is not None:
            if self.moves:
                journey.walk(self.actor, self._feet(), self.actor.speed * dt)
            if journey.waypoint is None:
                self._journey = None
                events += self._arrive()
        return events

    def _step_action(self, performance: Performance) -> None:
        if performance is not self._performance:
            return
        try:
            command = performance.next_command(self._whole)
        finally:
            if performance.is_over and performance is self._performance:
                self._run(self._interrupt())
        if performance is self._performance:
            self._run(self._obey(command))

    # Plumbing.

    def _from_here(self, path: Path) -> Path | None:
        if math.dist(self._feet(), path.points[0]) <= FLUSH:
            return path
        context = self.context()
        return rejoined(path, context.navigation, context.start)

    def _way_to(self, path: Path) -> Path | None:
        """A new path to where this one ends; None if the actor has been put somewhere with none."""
        try:
            context = self.context()
            return context.navigation.path(context.start, path.points[-1])
        except InputError:
            return None

    @staticmethod
    def _emit(callbacks: Any, *arguments: object) -> None:
        for callback in [callbacks] if callable(callbacks) else tuple(callbacks):
            callback(*arguments)

    @staticmethod
    def _run(events: Events) -> None:
        """Run them all, even if one raises."""
        if events:
            try:
                events[0]()
            finally:
                AgentConduct._run(events[1:])
