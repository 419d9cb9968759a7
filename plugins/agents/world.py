"""The world: a level, what is in it, and the clock."""

from __future__ import annotations

import math
import numbers
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any, Self, SupportsIndex, TypeVar

import attrs
import shapely
from numpy.typing import ArrayLike
from shapely import affinity

from outwit import InputError, Toolkit, quote, reading
from outwit.plugins.agents.actor import Actor
from outwit.plugins.agents.bullets import BulletHits, Ignored, cast_bullets
from outwit.plugins.agents.cover_levels import cover_levels
from outwit.plugins.agents.markers import Surroundings
from outwit.plugins.agents.pipelines import Pipelines
from outwit.plugins.agents.saving import load_world, read_envelope, save_world
from outwit.plugins.agents.scene import Scene, Services
from outwit.plugins.agents.system import System
from outwit.plugins.agents.systems import Systems
from outwit.plugins.agents.teams import Relation
from outwit.plugins.space.geometry.parts import Obstacle
from outwit.plugins.space.geometry.points import Floats, Ints, as_number, as_point
from outwit.plugins.space.level.level import Level, all_of, cleared, tiles_of
from outwit.plugins.space.level.markers import Marker, Sound, Sun
from outwit.plugins.space.sight import Sight

if TYPE_CHECKING:
    import networkx as nx

_M = TypeVar("_M", bound=Marker)


class World:
    """A facade over systems. Its subclass in `outwit.plugins.cover` documents the arguments."""

    def __init__(
        self,
        level: Level,
        *,
        seed: int = 0,
        navigation: nx.Graph[Any] | str | None = None,
        sight: Sight | None = None,
        threads: bool = True,
        avoidance: bool | None = None,
        systems: Iterable[System | str] = (),
        toolkit: Toolkit | None = None,
    ) -> None:
        if not isinstance(level, Level):
            raise InputError(f"level: expected a Level, as load_level gives, got {quote(level)}")
        if not isinstance(seed, numbers.Integral):
            raise InputError(f"seed: expected a whole number, got {quote(seed)}")
        if avoidance is None:
            avoidance = navigation is None
        elif avoidance and navigation is not None:
            raise InputError(
                "avoidance: agents need the level's floors to step aside on, so it cannot be used "
                "with tiles or a graph of waypoints as `navigation`"
            )
        self.data: dict[str, Any] = {}
        self._scene: Scene = Scene(level, Services.of(level, navigation, sight), int(seed))
        self._systems: Systems = Systems(
            self._scene, Pipelines(toolkit), self._domain_systems, threads, bool(avoidance)
        )
        self._systems.install(self, systems)
        self.add(*level.markers)

    def __reduce_ex__(self, protocol: SupportsIndex) -> Any:
        # A worker would change the level's caches while they are being copied.
        self._systems.scheduler.wait()
        return super().__reduce_ex__(protocol)

    @property
    def seed(self) -> int:
        """The source of all the agents' randomness."""
        return self._scene.seed

    @seed.setter
    def seed(self, seed: int) -> None:
        self._scene.seed = seed

    @property
    def systems(self) -> tuple[System, ...]:
        """The world's systems, built-in ones included, in the order in which they step."""
        return self._systems.in_frame_order

    def system(self, name: str) -> Any:
        """The system of this name."""
        return self._systems.named(name)

    @property
    def level(self) -> Level:
        """The level as it is now. Each change of an obstacle or a door makes a new one."""
        return self._scene.level

    @property
    def time(self) -> float:
        """The game's clock, in seconds."""
        return self._scene.time

    @time.setter
    def time(self, seconds: float) -> None:
        before, self._scene.time = self._scene.time, as_number(seconds, "time")
        if self._scene.time < before:
            for rewind in self._systems.on_rewound:
                rewind(before - self._scene.time)

    @property
    def ambient_light(self) -> float:
        """The brightness everywhere, from 0 for pitch dark to 1 for daylight."""
        return self.surroundings.ambient_light

    @ambient_light.setter
    def ambient_light(self, brightness: float) -> None:
        self._scene.light(as_number(brightness, "ambient_light", 0), self.sun)

    @property
    def sun(self) -> Sun | None:
        """The sun, if there is one."""
        return self.surroundings.sun

    @sun.setter
    def sun(self, sun: Sun | None) -> None:
        if not isinstance(sun, Sun | None):
            raise InputError(f"sun: expected a Sun or None, got {quote(sun)}")
        self._scene.light(self.ambient_light, sun)

    @property
    def search_ms(self) -> float:
        """How long the last `update` spent on searches and on planning routes again."""
        return self._systems.scheduler.spent_ms

    @property
    def agents(self) -> tuple[Any, ...]:
        """The world's `TacticalAgent`s, oldest first."""
        return tuple(self._systems.roster.ids)

    @property
    def positions(self) -> Floats:
        """(n, 3), read-only: where the agents' feet are now, in the order of `agents`."""
        return self._of_agents("x")

    @property
    def forwards(self) -> Floats:
        """(n, 3), read-only: the ways that the agents face now, each of length 1."""
        return self._of_agents("forward_x")

    @property
    def surroundings(self) -> Surroundings:
        """The world's present markers, by kind: `hazards`, `smoke`, `sounds` and so on."""
        return self._scene.surroundings

    def add(self, *markers: Marker | Actor) -> None:
        """Put in hazards, smoke, sounds and so on, each for its `duration`.

        Or put in actors that the game moves, such as the player, for agents to avoid and hear.
        """
        for index, thing in enumerate(markers):
            if not isinstance(thing, Marker | Actor):
                raise InputError(f"markers[{index}]: expected Marker or Actor, got {quote(thing)}")
        for thing in markers:
            if isinstance(thing, Marker):
                self._scene.add(thing)
            else:
                self._systems.add_actor(thing)
        self._systems.markers_added([thing for thing in markers if isinstance(thing, Marker)])

    def remove(self, *things: Any) -> None:
        """Take out markers, actors or agents, if they are still here.

        An agent's spot is freed. Its actor is no longer anyone's threat, ally, target or subject.
        """
        for thing in things:
            if isinstance(thing, Marker):
                self._scene.remove(thing)
            elif isinstance(thing, Actor):
                self._systems.remove_actor(thing)
            elif getattr(thing, "world", None) is self:
                self._systems.remove_agent(thing)
            else:
                raise InputError(
                    f"expected a marker, an actor, or an agent of this world, got {quote(thing)}"
                )

    def replace(self, marker: _M, **changes: Any) -> _M:
        """Replace a marker by a copy with some fields changed, and return the copy."""
        changed = self._scene.replace(marker, changes)
        self._systems.markers_added([changed])
        return changed

    def set_relation(self, team: str, other: str, relation: Relation) -> None:
        """Make two teams "friendly", "neutral" or "hostile" to each other."""
        self._systems.teams.set_relation(team, other, relation)

    def relation(self, team: str | None, other: str | None) -> Relation:
        """How two teams stand. By default a team is "friendly" to itself, "hostile" to others."""
        return self._systems.teams.relation(team, other)

    def cast(self, origins: ArrayLike, targets: ArrayLike, *, ignore: Ignored = None) -> BulletHits:
        """What bullets strike first: the level, or a body as it stands, crouches or leans.

        Args:
            origins: (n, 3) points, or one that serves for all.
            targets: Where each bullet's way ends, likewise.
            ignore: An actor that they pass through, such as the shooter; or one for each bullet.
        """
        return cast_bullets(self._systems.bodies, origins, targets, ignore)

    def add_obstacle(self, *obstacles: Obstacle) -> None:
        """Put obstacles or doors in the level. Give one a name, to move or remove it later."""
        self._systems.change_level(all_of(Obstacle, obstacles, "obstacles"), ())

    def remove_obstacle(self, *names: str) -> None:
        """Take the obstacles or doors of these names out of the level."""
        self._systems.change_level((), names)

    def move_obstacle(self, name: str, by: ArrayLike = (0.0, 0.0), turn: float = 0.0) -> None:
        """Turn the obstacles of a name about their middle, from +x towards +y, and shift them."""
        parts, (x, y, z) = self.level.named(name), [*as_point(by, "by").tolist(), 0.0][:3]
        middle = shapely.GeometryCollection([part.shape for part in parts]).centroid
        turned = [affinity.rotate(part.shape, as_number(turn, "turn"), middle) for part in parts]
        moved = [
            attrs.evolve(part, shape=affinity.translate(shape, x, y), base=part.base + z)
            for part, shape in zip(parts, turned, strict=True)
        ]
        self._systems.change_level(moved, [name])

    def clear_area(self, shape: Any) -> None:
        """Take an area, a shapely polygon or its corners, out of all obstacles and doors."""
        if (level := cleared(self.level, shape)) is not self.level:
            self._systems.use_level(level, ())

    def set_tile(self, x: int, y: int, value: Any) -> None:
        """Dig or build: clear one tile of a grid, and put there what a cell of this value has.

        The value may also be the keywords of an `Obstacle`, such as `{"height": 3}`.
        """
        tiles = tiles_of(self.level, "set_tile")
        square, kind = tiles.square(x, y), tiles.kind(value)
        added = [] if kind is None else [attrs.evolve(kind, shape=square)]
        if (level := cleared(self.level, square, added)) is not self.level:
            self._systems.use_level(level, added)

    def cover_at(
        self, points: ArrayLike, threats: Iterable[Actor] | ArrayLike, actor: Actor | None = None
    ) -> Ints:
        """For each point: 0 in view, 1 hidden if crouching, or 2 hidden standing.

        Smoke hides too, and the way that a threat faces makes no difference.

        Args:
            points: Where the body's feet would be.
            threats: Actors, or the places where actors of the default height stand.
            actor: The one who would hide; by default, one of the default heights.
        """
        return cover_levels(self.level, self._scene.sight(), points, threats, actor)

    def open_door(self, name: str) -> None:
        """Open a door, if it is shut."""
        self._systems.swing(name, True)

    def shut_door(self, name: str) -> None:
        """Shut a door, if it is open. An agent in its way steps clear."""
        self._systems.swing(name, False)

    def noise(
        self,
        position: ArrayLike,
        loudness: float = 15.0,
        source: Actor | None = None,
        *,
        tag: str = "",
    ) -> None:
        """Add a `Sound`, which agents with senses hear at once.

        Args:
            position: Where the noise is made.
            loudness: How many metres the noise carries, round walls and through doors.
            source: Who made it. A listener that counts this actor a threat learns roughly where.
            tag: The kind of noise, such as "shot", for listeners to tell noises apart.
        """
        if not isinstance(source, Actor | None):
            raise InputError(f"source: expected an Actor or None, got {quote(source)}")
        loudness = as_number(loudness, "loudness", 0)
        sound = Sound(as_point(position, "the noise"), loudness=loudness, tag=tag)
        if sound.loudness:
            self._scene.add(sound)
        self._systems.perception.sources[sound] = source
        self._systems.markers_added([sound])

    def update(
        self, dt: float, *, budget_ms: float | None = None, budget_work: float | None = None
    ) -> None:
        """Advance by `dt` seconds: markers expire, searches deliver, agents walk, actions step.

        If a scorer, an action or a callback raises, the other agents still have their frame, and
        then the first exception reaches the caller.

        Args:
            dt: The seconds of game time.
            budget_ms: How long asynchronous searches and replanning may run in this frame, on this
                thread. They go on in the next. After such a frame, new searches get no worker.
            budget_work: The same in units of work, so that a game repeats. With neither, a frame
                of 1/60 s gets enough for about one search, and more if there are many agents.
        """
        seconds, dt = _limit(budget_ms, "budget_ms"), as_number(dt, "dt", 0)
        self._systems.update(dt, seconds and seconds / 1e3, _limit(budget_work, "budget_work"))

    def save(self) -> dict[str, Any]:
        """The world and its agents as they are now, as plain JSON data. Saving changes nothing.

        Callbacks are left out. Anything else that cannot be saved is named in an `InputError`.
        """
        return save_world(self, self._systems)

    @classmethod
    def load(
        cls,
        data: Mapping[str, Any],
        level: Level,
        *,
        toolkit: Toolkit | None = None,
        navigation: nx.Graph[Any] | str | None = None,
        sight: Sight | None = None,
        systems: Iterable[System | str] = (),
    ) -> Self:
        """A new world that goes on from a save. The game attaches its callbacks again.

        Args:
            data: What `save` returned.
            level: The level that the saved world started with. Any other is refused.
            toolkit: Where presets and components are found; by default, among all plugins.
            navigation: The game's graph of waypoints, if the saved world had one. A save
                knows whether its world was "4-way" or "8-way".
            sight: The game's own `Sight`, if the saved world had one.
            systems: New instances, or the names, of the systems that the saved world had.
        """
        world = cls.__new__(cls)
        with reading("the save"):
            save = read_envelope(cls._migrated(data, level))
        options: Any = attrs.asdict(save.options) | {"sight": sight, "toolkit": toolkit}
        options |= {} if navigation is None else {"navigation": navigation}
        World.__init__(world, level, systems=systems, **options)
        with reading("the save"):
            load_world(save, world, world._systems)
        return world

    @staticmethod
    def _domain_systems(systems: Systems) -> Iterable[System]:
        """The built-in systems that a domain adds."""
        return ()

    @staticmethod
    def _migrated(data: Any, level: Level) -> Any:
        """A save of an earlier format in today's."""
        return data

    def _of_agents(self, vector: str) -> Floats:
        systems = self._systems
        systems.bodies.read()
        rows: Floats = systems.bodies.table.vector(vector)[systems.locomotion.body_rows]
        rows.flags.writeable = False
        return rows


def _limit(budget: float | None, name: str) -> float | None:
    return None if budget is None else as_number(budget, name, 0, math.inf)


def systems_of(world: World) -> Systems:
    """What is behind a world, for a domain's agents to take part in."""
    if not isinstance(world, World):
        raise InputError(f"world: expected a World, got {quote(world)}")
    return world._systems
