"""A world's systems, and the order in which they take a frame and a change of the level."""

from __future__ import annotations

import time
from collections.abc import Callable, Sequence
from typing import Any, TypeVar, cast

import attrs

from outwit import InputError, unknown
from outwit.core.saving.forms import saved_part
from outwit.plugins.agents.actor import Actor
from outwit.plugins.agents.avoidance import Crowd
from outwit.plugins.agents.bodies import Bodies, Body
from outwit.plugins.agents.events import Attempts, Events
from outwit.plugins.agents.locomotion import Locomotion, Walker
from outwit.plugins.agents.perception import Perception, Watcher
from outwit.plugins.agents.scene import Scene
from outwit.plugins.agents.scheduling import Budget, Scheduler
from outwit.plugins.space.geometry.parts import Obstacle
from outwit.plugins.space.level.level import Level
from outwit.plugins.space.level.markers import Marker

_T = TypeVar("_T")


@saved_part("number")
@attrs.frozen
class Member:
    """An agent's part in each system, a number that no other has had, and how it leaves."""

    number: int
    walker: Walker
    watcher: Watcher
    leave: Callable[[], object]


@saved_part(
    "scene", "bodies", "locomotion", "crowd", "perception", "scheduler", "_members_made", "_actors"
)
class Systems:
    """Everything behind a `World`.

    Attributes:
        members: By agent, oldest first.
        search_ms: How long the last frame spent on searches and on replanning.
        after_moving: The steps that a domain's systems take in each frame.
        after_level_change: Their answers to a change, given the old level and the new solids.
        after_marking: Their answers to markers that the game has added or changed.
    """

    def __init__(
        self, scene: Scene, *, threads: bool, avoidance: bool = False, is_stepped: bool = True
    ) -> None:
        """Systems that are not stepped only answer questions, and leave actors to their worlds."""
        self.scene = scene
        self.bodies = Bodies(scene, adopts=is_stepped)
        self.locomotion = Locomotion(self.bodies)
        self.crowd = Crowd(self.locomotion.tables) if avoidance else None
        self.perception = Perception(self.bodies)
        self.scheduler = Scheduler(threads and scene.services.sight.thread_safe)
        self.members: dict[Any, Member] = {}
        self.search_ms = 0.0
        self.after_moving: list[Callable[[Attempts], None]] = []
        self.after_level_change: list[Callable[[Level, Sequence[Obstacle]], Events]] = []
        self.after_marking: list[Callable[[Sequence[Marker]], Events]] = []
        self._shared: dict[object, object] = {}
        self._members_made = 0
        self._actors: dict[Actor, Body] = {}

    def shared(self, kind: Callable[[Systems], _T]) -> _T:
        """The world's one object of a kind, such as a domain's system. The first call makes it."""
        if kind not in self._shared:
            self._shared[kind] = kind(self)
        return cast("_T", self._shared[kind])

    def enrol(self, agent: Any, actor: Actor, leave: Callable[[], object]) -> Member:
        """Take in an agent, which has the callbacks that a walker calls."""
        body = self.bodies.hold(actor)
        self._members_made += 1
        walker, watcher = self.locomotion.add(body, agent), self.perception.add(body, agent)
        member = self.members[agent] = Member(self._members_made, walker, watcher, leave)
        if self.crowd is not None:
            self.crowd.add_walker(walker)
        return member

    def add_actor(self, actor: Actor) -> None:
        """Track an actor that the game moves, and have any crowd avoid it."""
        if actor not in self._actors:
            self._actors[actor] = self.bodies.hold(actor)
        if self.crowd is not None:
            self.crowd.add_actor(actor)

    def remove_actor(self, actor: Actor) -> None:
        """Undo `add_actor`, if it was called."""
        if self.crowd is not None:
            self.crowd.remove_actor(actor)
        if actor in self._actors:
            self.bodies.release(self._actors.pop(actor))

    def embody(self, member: Member, actor: Actor) -> None:
        """Give an agent another actor."""
        old, new = member.walker.body, self.bodies.hold(actor)
        member.walker.embody(new)
        member.watcher.embody(new)
        self.bodies.release(old)
        self.bodies.resized += 1

    def dismiss(self, agent: Any) -> None:
        """Take an agent out, if it is still here."""
        if (member := self.members.pop(agent, None)) is not None:
            try:
                member.leave()
            finally:
                if self.crowd is not None:
                    self.crowd.remove_walker(member.walker)
                self.locomotion.remove(member.walker)
                self.perception.remove(member.watcher)
                self.bodies.release(member.walker.body)

    def update(self, dt: float, seconds: float, work: float, *, is_budgeted: bool) -> None:
        """Take one frame. Callbacks may move actors, so those are read again after each part."""
        self.scene.advance(dt)
        with Attempts() as attempt:
            attempt(self.bodies.read)
            attempt(self.locomotion.notice, attempt)
            self._think(self.scheduler.budget(seconds, work, is_given=is_budgeted), attempt)
            attempt(self.bodies.read)
            for door in attempt(self.locomotion.step, dt, self.crowd, attempt) or ():
                attempt(self.swing, door, True)
            for step in self.after_moving:
                step(attempt)
            attempt(self.perception.read_lists)
            attempt(self.bodies.read)
            self.bodies.measure_velocities(dt)
            attempt(self.perception.step, dt, attempt)

    def marked(self, markers: Sequence[Marker]) -> None:
        """Let the agents answer to markers that have just been put in the scene."""
        with Attempts() as attempt:
            for answer in self.after_marking:
                for each in attempt(answer, markers) or ():
                    attempt(each)

    def swing(self, name: str, is_open: bool) -> None:
        """Open or shut a door, unless it is so already."""
        doors = self.scene.level.doors
        if (door := doors.get(name)) is None:
            raise InputError(unknown("door", name, doors))
        if door.is_open != is_open:
            self.change_level([attrs.evolve(door, is_open=is_open)], [name])

    def change_level(self, added: Sequence[Obstacle], removed: Sequence[str]) -> None:
        """Add and remove obstacles, and let the agents answer."""
        before, events = self.scene.level, Events()
        self.scene.change_level(added, removed)
        is_on_floors = self.scene.services.waypoints is None
        solids = [each for each in added if each.is_solid and is_on_floors]
        with Attempts() as attempt:
            attempt(self.bodies.read)
            for answer in self.after_level_change:
                events += attempt(answer, before, solids) or []
            for each in self.locomotion.level_changed(before, solids, attempt) + events:
                attempt(each)

    def _think(self, budget: Budget, attempt: Attempts) -> None:
        started = time.perf_counter()
        self.locomotion.replan(budget, attempt)
        self.scheduler.step(budget, attempt)
        self.search_ms = 1e3 * (time.perf_counter() - started)
