"""A world's systems, and the order in which they take a frame and hear of a change."""

from __future__ import annotations

import functools
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any, TypeVar, cast

import attrs

from outwit import InputError, quote, unknown
from outwit.plugins.agents.actor import Actor
from outwit.plugins.agents.avoidance import Crowd
from outwit.plugins.agents.bodies import Bodies
from outwit.plugins.agents.events import Attempts
from outwit.plugins.agents.locomotion import Locomotion, Movement
from outwit.plugins.agents.perception import Perception
from outwit.plugins.agents.pipelines import Pipelines
from outwit.plugins.agents.roster import Roster
from outwit.plugins.agents.scene import Scene
from outwit.plugins.agents.scheduling import Scheduler
from outwit.plugins.agents.system import System
from outwit.plugins.agents.teams import Teams
from outwit.plugins.space.geometry.parts import Obstacle
from outwit.plugins.space.level.level import Level
from outwit.plugins.space.level.markers import Marker

_S = TypeVar("_S", bound=System)
_MEMBERSHIP = ("agent_added", "agent_removed", "actor_added", "actor_removed")


class Systems:
    """Everything behind a `World`.

    Systems hear of a new agent, and are loaded, in the order that they were installed: the built-in
    ones first. They hear of a removal in the opposite order. All else follows the frame's order.

    Attributes:
        installed: The systems by name, in the order that they were installed.
        in_frame_order: The same, with each moved to where its `before` says.
        games_own: The systems that are not built in.
        stepping: While a frame is under way, the system that is in the middle of its step.
        remaining: The systems that have yet to step in that frame.
        dt: The length of that frame.
        limits: The real seconds and the work that the game has allowed it, or None for each.
        on_rewound: Callbacks that take the seconds by which the game has set the clock back.
        tracer: What `trace` calls, while the world is being recorded.
    """

    def __init__(
        self,
        scene: Scene,
        pipelines: Pipelines,
        domain_systems: Callable[[Systems], Iterable[System]],
        threads: bool = False,
        avoidance: bool = False,
        *,
        owns_actors: bool = True,
    ) -> None:
        self.scene, self.pipelines, self._domain_systems = scene, pipelines, domain_systems
        self.bodies = Bodies(scene, owns_actors=owns_actors)
        self.roster = Roster(self.bodies, self._tell_built_ins)
        self.scheduler = Scheduler(self.roster.ids, threads and scene.services.sight.thread_safe)
        self.locomotion = Locomotion(self.bodies, self.roster)
        is_on_floors = scene.services.is_on_floors
        self.crowd = Crowd(self.locomotion, self.roster, avoidance) if is_on_floors else None
        movement = Movement(
            self.locomotion, self.crowd, functools.partial(self.swing, is_open=True)
        )
        self.perception = Perception(self.bodies, self.roster)
        self.teams = Teams(self.bodies, self.roster, self.perception)
        self.installed: dict[str, System] = {}
        self.in_frame_order: tuple[System, ...] = ()
        self.stepping: System | None = None
        self.remaining: deque[System] = deque()
        self.dt = 0.0
        self.limits: tuple[float | None, float | None] = (None, None)
        self.on_rewound: list[Callable[[float], None]] = []
        self.tracer: Callable[..., None] | None = None
        self._overriding: dict[str, list[System]] = {}
        self._known_to: dict[str, set[Any]] = {}
        self._methods: dict[str, list[Callable[[Any], None]]] = {}
        built_in = (scene, self.bodies, self.roster, self.locomotion, self.scheduler, self.crowd)
        self._install(filter(None, (*built_in, movement, self.perception, self.teams)))
        self._install(domain_systems(self))
        self._install([scene.events] if owns_actors else [])
        self._built_in_count = len(self.installed)
        self.games_own: list[System] = []

    def install(self, world: Any, systems: Iterable[System | str]) -> None:
        """Add the game's own systems, and give all systems their world."""
        if isinstance(systems, str) or not isinstance(systems, Iterable):
            raise InputError(f"systems: expected a list, got {quote(systems)}")
        self._install(map(self._checked, systems))
        for system in self.installed.values():
            system.world = world
        self._note_games_own()

    def uninstall(self, system: System) -> None:
        """Take out a system that was added by `install`, even in the middle of a frame."""
        del self.installed[system.name]
        self._known_to.pop(system.name, None)
        if system in self.remaining:
            self.remaining.remove(system)
        self._install(())
        self._note_games_own()

    def trace(self, agent: Any, name: str, *arguments: object) -> None:
        """Tell any recording of a step in an agent's work. No system or callback hears of it."""
        if self.tracer is not None:
            self.tracer(agent, name, *arguments)

    def aside(self) -> Systems:
        """Systems in the same scene that never step, where a removed agent answers questions."""
        return Systems(self.scene, self.pipelines, self._domain_systems, owns_actors=False)

    def named(self, name: str) -> System:
        """The system of this name."""
        if name not in self.installed:
            raise InputError(unknown("system", name, self.installed))
        return self.installed[name]

    def find(self, cls: type[_S]) -> _S:
        """The built-in system of this class."""
        return cast("_S", self.installed[cls.name])

    def introduce_to_game(self, agent: Any) -> None:
        """Tell the game's own systems of an agent that is in the roster, and has been set up."""
        if self.games_own:
            with Attempts() as attempt:
                for system in self.games_own:
                    attempt(self.introduce, system, agent)
                attempt.run(self.scene.events.take_deferred)

    def introduce(self, system: System, agent: Any) -> None:
        """Tell one of the game's systems of an agent. From then on it is asked for its facts."""
        system.agent_added(agent)
        self._known_to.setdefault(system.name, set()).add(agent)

    def remove_agent(self, agent: Any) -> None:
        """Take an agent out, if it is still here."""
        if self.roster.begin_removal(agent):
            with Attempts() as attempt:
                for system in reversed(self.games_own):
                    attempt(system.agent_removed, agent)
                    self._known_to.get(system.name, set()).discard(agent)
                for forget in reversed(self._built_in_methods("agent_removed")):
                    attempt(forget, agent)
                attempt.run(self.scene.events.take_deferred)

    def add_actor(self, actor: Actor) -> None:
        """Track an actor that the game moves, unless it is tracked already."""
        if actor not in self.roster.actors:
            self._tell(self._listening("actor_added"), "actor_added", actor)

    def remove_actor(self, actor: Actor) -> None:
        """Undo `add_actor`; or else take out the actor's agent; or else just retire the actor."""
        if actor in self.roster.actors:
            self._tell(self._listening("actor_removed")[::-1], "actor_removed", actor)
        elif agents := self.roster.agents_of(actor):
            for agent in agents:
                self.remove_agent(agent)
        else:
            self.roster.retire(actor)

    def markers_added(self, markers: Sequence[Marker]) -> None:
        """Let the systems answer to markers that have just been put in the scene."""
        if markers:
            self._tell(self._listening("markers_added"), "markers_added", markers)

    def swing(self, name: str, is_open: bool) -> None:
        """Open or shut a door, unless it is so already."""
        doors = self.scene.level.doors
        if (door := doors.get(name)) is None:
            raise InputError(unknown("door", name, doors))
        if door.is_open != is_open:
            self.change_level([attrs.evolve(door, is_open=is_open)], [name])

    def change_level(self, added: Sequence[Obstacle], removed: Sequence[str]) -> None:
        """Add and remove obstacles, and let the systems answer."""
        self.use_level(self.scene.level.changed(added, removed), added)

    def use_level(self, level: Level, added: Sequence[Obstacle]) -> None:
        """Go on to another version of the level, in which only `added` can block more."""
        before = self.scene.level
        self.scene.use_level(level)
        self._tell(self._listening("level_changed"), "level_changed", before, added)

    def facts(self, agent: Any) -> dict[str, Any]:
        """All the facts about an agent from the systems that know of it."""
        facts: dict[str, Any] = {}
        for system in self._listening("facts"):
            if agent not in self._known_to.get(system.name, ()):
                continue
            if not isinstance(own := system.facts(agent), Mapping):
                raise InputError(f"{system.name}: facts: expected a mapping, got {quote(own)}")
            facts.update(own)
        return facts

    def update(self, dt: float, seconds: float | None, work: float | None) -> None:
        """Take one frame. A world that was saved in a callback first finishes that frame."""
        with Attempts() as attempt:
            attempt(self.scene.events.flush)
            if self.stepping is not None:
                attempt(self.stepping.resume, self.dt)
            self._finish_frame(attempt)
            self.dt, self.limits = dt, (seconds, work)
            self.remaining = deque(self._listening("step"))
            self._finish_frame(attempt)

    def _finish_frame(self, attempt: Attempts) -> None:
        while self.remaining:
            system = self.stepping = self.remaining.popleft()
            attempt(self._spend_budget if system is self.scheduler else system.step, self.dt)
        self.stepping = None

    def _spend_budget(self, dt: float) -> None:
        """Replan, and then search. Callbacks wait, so that none can save a half-spent budget."""
        self.scheduler.set_limits(dt, *self.limits)
        with Attempts() as attempt, self.scene.events.held(deliver=attempt.each):
            self.locomotion.replan(dt, self.scheduler.start_budget(), attempt)
            self.scheduler.step(dt)

    def _tell(self, systems: Iterable[System], method: str, *arguments: object) -> None:
        """Call a method of each system, and then run the events that they have deferred."""
        with Attempts() as attempt:
            for system in systems:
                attempt(getattr(system, method), *arguments)
            attempt.run(self.scene.events.take_deferred)

    def _tell_built_ins(self, method: str, argument: object) -> None:
        for tell in self._built_in_methods(method):
            tell(argument)

    def _built_in_methods(self, method: str) -> list[Callable[[Any], None]]:
        """The bound method of each built-in system that overrides it."""
        if (methods := self._methods.get(method)) is None:
            own = {each.name for each in self.games_own}
            systems = (each for each in self._listening(method) if each.name not in own)
            methods = self._methods[method] = [getattr(each, method) for each in systems]
        return methods

    def _note_games_own(self) -> None:
        self.games_own = list(self.installed.values())[self._built_in_count :]
        self.scene.events.listeners = self._listening("agent_event")

    def _listening(self, method: str) -> list[System]:
        """The systems that override a method, in the order in which it is called."""
        if (systems := self._overriding.get(method)) is None:
            default, is_membership = getattr(System, method), method in _MEMBERSHIP
            systems = self._overriding[method] = [
                system
                for system in (self.installed.values() if is_membership else self.in_frame_order)
                if getattr(getattr(system, method), "__func__", None) is not default
            ]
        return systems

    def _checked(self, system: System | str) -> System:
        if isinstance(system, str):
            offered = self.pipelines.toolkit.find("systems", system)
            system = offered() if isinstance(offered, type) else offered
        if not isinstance(system, System):
            raise InputError(f"systems: expected a System() or its name, got {quote(system)}")
        if not isinstance(getattr(system, "name", None), str) or type(system.version) is not int:
            raise InputError(f'{type(system).__name__} needs name = "...", and a whole version')
        if getattr(system, "world", None) is not None:
            raise InputError(f"the system {system.name!r} is in another world; make a new one")
        return system

    def _install(self, systems: Iterable[System]) -> None:
        for system in systems:
            if self.installed.setdefault(system.name, system) is not system:
                raise InputError(f"systems: two are called {system.name!r}")
        self.in_frame_order, self._overriding = tuple(self._ordered(None)), {}
        placed = {system.name for system in self.in_frame_order}
        for system in (each for each in self.installed.values() if each.name not in placed):
            fault = unknown("system", system.before, self.installed)
            is_known = system.before in self.installed
            raise InputError(f"{system.name}: before: {'it is a cycle' if is_known else fault}")

    def _ordered(self, before: str | None) -> Iterator[System]:
        """The systems that step just before one, or last; each after those that precede it."""
        for system in self.installed.values():
            if system.before == before:
                yield from self._ordered(system.name)
                yield system
