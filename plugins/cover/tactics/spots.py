"""The spots that agents hold: reaching one, leaving it, and losing it when the level changes."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from typing import Any

import attrs
import numpy as np

from outwit import convert
from outwit.plugins.agents.bodies import Body
from outwit.plugins.agents.bodies.records import arrival_distance, ground_distance, is_still_near
from outwit.plugins.agents.events import Attempts, Events
from outwit.plugins.agents.sections import Columns, as_columns, as_xyz, from_columns
from outwit.plugins.agents.system import System
from outwit.plugins.agents.systems import Systems
from outwit.plugins.cover.query.candidates import Candidate
from outwit.plugins.cover.query.settings import Stance
from outwit.plugins.cover.query.spot import HidingSpot
from outwit.plugins.space.geometry.parts import Obstacle
from outwit.plugins.space.geometry.points import Bools, Floats
from outwit.plugins.space.geometry.tolerances import FLUSH
from outwit.plugins.space.level.level import Level
from outwit.saving import Kind, Record

_HISTORY_LENGTH = 5
# Held spots are tested for exposure in this many groups by turns, each four times a second.
_GROUPS = 4
_GROUP_INTERVAL = 0.25 / _GROUPS
# Within these metres of its spot, an actor that the game moves has arrived even if it is in view.
_EXACT_ARRIVAL = 0.01


@attrs.frozen
class _SavedHolder(Record):
    spot: HidingSpot | None = None
    arrived_at: float | None = None
    history: list[Any] | None = None
    was_flanked: bool = False


class SpotHolder:
    """The spot that one agent is in, or is on its way to.

    Attributes:
        history: The positions of the last few spots that the agent reached.
        was_flanked: Whether the spot was exposed when it was last tested for `on_exposed`.
        on_lost: Stops the agent when a change of the level has blocked or exposed its spot.
    """

    on_lost: Callable[[], Events]

    def __init__(self, systems: Systems, spots: Spots, agent: Any) -> None:
        self.walker = systems.locomotion.walkers[agent]
        self.watcher = systems.perception.watchers[agent]
        self.spot: HidingSpot | None = None
        self.history: tuple[Floats, ...] = ()
        self.was_flanked = False
        self._systems, self._spots = systems, spots
        self._arrived_at: float | None = None

    @property
    def has_arrived(self) -> bool:
        """Whether the agent has reached its spot, and has not been seen to leave."""
        return self._arrived_at is not None

    @property
    def is_in_cover(self) -> bool:
        """Whether the agent has reached its spot and is still there."""
        if self.spot is None or self._arrived_at is None:
            return False
        body = self.walker.body
        dx, dy, dz = (body.feet() - self.spot.position).tolist()
        return is_still_near(dx, dy, dz, body.actor.radius)

    @property
    def is_at_spot(self) -> bool:
        """Whether the agent is near enough to its spot to have reached it."""
        body = self.walker.body
        return self._distance_from(body.feet()) <= arrival_distance(body.actor.radius)

    @property
    def time_in_cover(self) -> float:
        """The seconds since the agent reached its spot; 0 if it is not in cover."""
        return self._systems.scene.time - (self._arrived_at or 0.0) if self.is_in_cover else 0.0

    @property
    def is_flanked(self) -> bool:
        """Whether a threat that matters has a line to the spot that the agent holds."""
        return bool(self.spot and self._spots.are_flanked([self])[0])

    @property
    def stance(self) -> Stance:
        """The spot's stance while the agent is there, and otherwise standing."""
        return self.spot.stance if self.spot and self.is_in_cover else "standing"

    def hold(self, spot: HidingSpot | None) -> None:
        """Take a spot, or give one up. Taking the same spot again keeps the time in cover."""
        if spot is None and self.spot is None:
            return
        old = self.spot if self.is_in_cover else None
        stays = old and spot and math.dist(old.position, spot.position) <= FLUSH
        self.spot = spot
        if not stays:
            self.was_flanked = spot is not None and not spot.hidden
        self._set_arrival(self._arrived_at if stays else None)
        self.walker.set_destination(spot.position if spot else None)
        self._spots.update(self)

    def arrive(self) -> bool:
        """Note the end of a route. Return False if the agent had reached this spot already."""
        if self.spot is None:
            return True
        if self.has_arrived:
            return False
        self._set_arrival(self._systems.scene.time)
        self.remember([self.spot.position])
        return True

    def remember(self, positions: Sequence[Any]) -> None:
        """Add to the history."""
        self.history = (*self.history, *map(as_xyz, positions))[-_HISTORY_LENGTH:]

    def leave(self) -> None:
        """Note that the agent is out of its spot, although it still holds the spot."""
        self._set_arrival(None)

    def is_short_of_spot(self, feet: Floats) -> bool:
        """Whether the agent is in view here, and would be hidden at its spot."""
        if self.spot is None or self._distance_from(feet) <= _EXACT_ARRIVAL:
            return False
        here, there = self._systems.perception.exposure.are_seen_at(
            [self.watcher] * 2, [feet, self.spot.position], [self.spot.stance] * 2
        )
        return bool(here and not there)

    def is_outdated(self, spot: HidingSpot, before: Level) -> bool:
        """Whether a change of the level since a search's snapshot spoils its spot or its route."""
        scene, walker = self._systems.scene, self.walker
        if before is scene.level:
            return False
        known = set(map(id, before.obstacles))
        added = [each for each in scene.level.obstacles if id(each) not in known and each.is_solid]
        doors, points = scene.services_for(walker.may_open).doors, spot.path.points
        in_the_way = [each for each in added if each.name not in doors]
        starts, ends = points[: max(len(points) - 1, 1)], points[min(len(points) - 1, 1) :]
        bodies = [walker.body] * len(starts)
        is_cut = self._systems.locomotion.would_touch(bodies, starts, ends, in_the_way).any()
        return bool(is_cut or self._spots.are_spoilt([self], [spot], before, added)[0])

    def save(self) -> _SavedHolder:
        """The spot, and those before it."""
        return _SavedHolder(
            self.spot, self._arrived_at, list(self.history) or None, self.was_flanked
        )

    def load(self, saved: _SavedHolder) -> None:
        """Take back what `save` gave."""
        if saved.history:
            self.remember(saved.history)
        if saved.spot is not None:
            self.spot, self.was_flanked = saved.spot, saved.was_flanked
            self._set_arrival(saved.arrived_at)
            self._spots.update(self)

    def _distance_from(self, feet: Floats) -> float:
        spot = self.spot
        return math.inf if spot is None else ground_distance(*(feet - spot.position).tolist())

    def _set_arrival(self, time: float | None) -> None:
        self._arrived_at, spot = time, None if time is None else self.spot
        crouches = spot is not None and spot.stance == "crouching"
        self.walker.body.set_post(spot.position if spot else None, crouches=crouches)


class Spots(System):
    """All the spots that are held in a world.

    Attributes:
        holders: Each agent's holder, oldest first.
    """

    name = "spots"
    # An agent whose spot is spoilt stops before its route to that spot would be planned again.
    before = "routes"

    def __init__(self, systems: Systems) -> None:
        self.holders: dict[Any, SpotHolder] = {}
        self._systems = systems
        self._held: dict[SpotHolder, HidingSpot] = {}
        self._by_body: dict[Body, SpotHolder] | None = None

    def agent_added(self, agent: Any) -> None:
        self.holders[agent] = SpotHolder(self._systems, self, agent)

    def agent_removed(self, agent: Any) -> None:
        del self.holders[agent]

    def update(self, holder: SpotHolder) -> None:
        """Note that an agent has taken or given up a spot, or has another body."""
        self._by_body = None
        if holder.spot is None:
            self._held.pop(holder, None)
        else:
            self._held[holder] = holder.spot

    def holder_of(self, body: Body) -> SpotHolder | None:
        """The holder of the agent with this body, if that agent holds a spot."""
        if self._by_body is None:
            self._by_body = {holder.walker.body: holder for holder in self._held}
        return self._by_body.get(body)

    def step(self, dt: float) -> None:
        """Tell the agents whose turn it is if their spots have become exposed."""
        scene, ids = self._systems.scene, self._systems.roster.ids
        first, last = (int(time / _GROUP_INTERVAL) for time in (scene.time - dt, scene.time))
        if first == last or not self._held:
            return
        due = [
            holder
            for holder in self._held
            if (last - ids[holder.walker.agent]) % _GROUPS < last - first
            and holder.walker.agent.on_exposed
        ]
        if not due:
            return
        due.sort(key=lambda holder: ids[holder.walker.agent])
        events = Events()
        for holder, is_flanked in zip(due, self.are_flanked(due).tolist(), strict=True):
            if is_flanked and not holder.was_flanked:
                events += scene.events.post(holder.walker.agent, "exposed")
            holder.was_flanked = is_flanked
        with Attempts() as attempt:
            for event in events:
                attempt(event)

    def are_flanked(self, holders: Sequence[SpotHolder]) -> Bools:
        """Whether each one's spot is in view of a threat that is in reach and was sensed lately."""
        spots = [self._held[holder] for holder in holders]
        return self._systems.perception.exposure.are_seen_at(
            [holder.watcher for holder in holders],
            [spot.position for spot in spots],
            [spot.stance for spot in spots],
            only_pressing=True,
        )

    def level_changed(self, before: Level, added: Sequence[Obstacle]) -> None:
        """Take from each agent a spot that is now blocked or in view."""
        scene, ids = self._systems.scene, self._systems.roster.ids
        holders = sorted(self._held, key=lambda holder: ids[holder.walker.agent])
        spots = [self._held[holder] for holder in holders]
        spoilt = self.are_spoilt(holders, spots, before, scene.solids_among(added))
        for index in np.flatnonzero(spoilt).tolist():
            scene.events.defer(holders[index].on_lost())

    def are_spoilt(
        self,
        holders: Sequence[SpotHolder],
        spots: Sequence[HidingSpot],
        before: Level,
        added: Sequence[Obstacle],
    ) -> Bools:
        """Whether new obstacles leave no room at each spot, or the change has put it in view."""
        systems, places = self._systems, np.reshape([spot.position for spot in spots], (-1, 3))
        bodies = [holder.walker.body for holder in holders]
        spoilt = systems.locomotion.would_touch(bodies, places, places, added)
        if systems.scene.has_game_sight:
            return spoilt

        def seen(rows: list[int], level: Level | None) -> Bools:
            watchers, stances = [holders[r].watcher for r in rows], [spots[r].stance for r in rows]
            return systems.perception.exposure.are_seen_at(
                watchers, list(places[rows]), stances, level
            )

        hidden = [row for row, spot in enumerate(spots) if spot.hidden]
        if hidden and (exposed := np.compress(seen(hidden, None), hidden).tolist()):
            spoilt[exposed] |= ~seen(exposed, before)
        return spoilt

    def kinds(self) -> list[Kind]:
        return [
            Kind.of_attrs("spot", HidingSpot, lambda spot: convert(spot.candidate, Candidate)),
            Kind.of_attrs("candidate", Candidate, lambda each: as_xyz(each.position)),
        ]

    def save(self) -> Columns:
        return as_columns([holder.save() for holder in self.holders.values()])

    def load(self, data: Any, version: int) -> None:
        saved = from_columns(data, _SavedHolder, len(self.holders))
        for holder, each in zip(self.holders.values(), saved, strict=True):
            holder.load(each)
