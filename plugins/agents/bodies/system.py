"""Synchronises the table of bodies with the game's actors, in both directions."""

from __future__ import annotations

import math
import operator
from collections.abc import Callable, Sequence
from typing import Any

import attrs
import numpy as np

from outwit import InputError, convert
from outwit.plugins.agents.actor import (
    CENTRE,
    VECTORS,
    Actor,
    body_heights,
    can_be_owned,
    given,
    invalidate,
    owner_of,
    peek,
    peek_checked,
    set_owner,
    set_tracker,
    snapshot,
    tracker_of,
)
from outwit.plugins.agents.bodies import records
from outwit.plugins.agents.bodies.records import BodyRecord
from outwit.plugins.agents.bodies.watched_arrays import WatchedArrays
from outwit.plugins.agents.scene import Scene
from outwit.plugins.agents.sections import ExactRows
from outwit.plugins.agents.system import System
from outwit.plugins.agents.tables import Table
from outwit.plugins.space.geometry.parts import Obstacle
from outwit.plugins.space.geometry.points import Floats, read_only
from outwit.plugins.space.level.level import Level, ground_point
from outwit.saving import Record

# These follow `radius` and `height` in a body's record, and `weapon_range` follows them.
_TRAITS = (
    *("eye_height", "crouch_height", "view_range", "fov", "footsteps"),
    *("speed", "turn_rate", "acceleration"),
)
_traits_of = operator.attrgetter(*_TRAITS)
# The flag that a kernel sets when it changes each vector.
_DIRTY_FLAGS = {"position": "position_dirty", "forward": "forward_dirty"}
_MOTION = [f"{vector}_{axis}" for vector in ("forward", "velocity", "previous") for axis in "xyz"]


class Body:
    """One actor's row in the table.

    An actor reports its changes to one row only: its owner, in the world that the actor was last
    added to. Any other world has to poll all of the actor's fields.

    Attributes:
        synced_forward: In a copied body, the actor's forward that the row already holds. Reading
            that vector again would normalise it again, which could change its last digit.
    """

    def __init__(self, bodies: Bodies, actor: Actor) -> None:
        self.actor = actor
        self.row = bodies.table.allocate()
        self.users = 0
        self.is_owner = False
        self.synced_forward: list[float] | None = None
        self.forward_length = 2
        self._bodies, self._is_moved_by_world = bodies, False
        # A position given as (x, y), with its z. It loses that if the game takes over there.
        self._widened: list[float] | None = None

    def __getstate__(self) -> dict[str, Any]:
        is_read = self.is_owner and not self._bodies.forwards.is_edited(self.row)
        forward = peek(self.actor, "forward").tolist() if is_read else self.synced_forward
        return {**vars(self), "is_owner": False, "synced_forward": forward}

    def refresh(self) -> None:
        """Copy into the row any changes that the game has made to the actor."""
        bodies, row = self._bodies, self.row
        if not self.is_owner:
            bodies.poll(self)
            return
        if row in bodies.positions.arrays and bodies.positions.is_edited(row):
            bodies.read_positions([self])
        if row in bodies.forwards.arrays and bodies.forwards.is_edited(row):
            bodies.read_forward(self)

    def feet(self) -> Floats:
        """The current (x, y, z) of the body's feet."""
        self.refresh()
        feet: Floats = self._bodies.table.vector("x")[self.row].copy()
        return feet

    def read_speed(self) -> float:
        """The speed in m/s. A velocity that the game has set replaces the measured velocity."""
        velocities = self._bodies.table.vector("velocity_x")
        if (velocity := given(self.actor, "velocity")) is not None:
            velocities[self.row] = velocity
        return math.hypot(*velocities[self.row].tolist())

    def pose(self) -> tuple[records.Point, records.Point, records.Point]:
        """The body's current feet, forward and eye."""
        self.refresh()
        return records.read_pose(self._bodies.table.records, self.row)

    def set_post(self, post: Floats | None, *, crouches: bool = False) -> None:
        """Set the place that the body has reached and is holding. None clears the post."""
        table = self._bodies.table
        table.write(self.row, has_post=post is not None, crouches_at_post=crouches)
        table.vector("post_x")[self.row] = 0.0 if post is None else post
        self._bodies.scene.revision += 1

    def lean(self, eye: Floats | None) -> None:
        """Lean out, so that the body sees from `eye` and can be seen there. None ends the lean."""
        table = self._bodies.table
        table.vector("lean_x")[self.row] = 0.0 if eye is None else eye
        table.write(self.row, leans=eye is not None)
        self._bodies.scene.revision += 1

    @property
    def is_kneeling(self) -> bool:
        """Whether the body kneels to fire."""
        return bool(self._bodies.table.column("is_kneeling").item(self.row))

    def kneel(self, is_kneeling: bool) -> None:
        """Go down to the crouch height to fire, or get up again."""
        self._bodies.scene.revision += is_kneeling != self.is_kneeling
        self._bodies.table.write(self.row, is_kneeling=is_kneeling)

    def set_moved_by_world(self, is_moved: bool) -> None:
        """The world writes (x, y, z), so an actor that it moves has three numbers throughout."""
        self._is_moved_by_world, position = is_moved, peek(self.actor, "position").tolist()
        if not is_moved and position == self._widened:
            self.actor.position, self._widened = np.array(position[:2]), None
        elif is_moved and self.is_owner and len(position) == 2:
            if self.row in self._bodies.positions.arrays:
                self.refresh()
                invalidate(self.actor, "position")
                self._bodies.positions.unwatch(self.row)
            self._widened = self._bodies.table.vector("x")[self.row].tolist()
            self._bodies.table.column("position_dirty")[self.row] = True

    # The `TrackingRow` protocol.

    def measured_velocity(self) -> Floats:
        velocity: Floats = self._bodies.table.vector("velocity_x")[self.row].copy()
        return read_only(velocity)

    def is_crouched(self) -> bool:
        table = self._bodies.table
        if self.is_kneeling:
            return True
        if not table.column("crouches_at_post")[self.row]:
            return False
        dx, dy, dz = (self.feet() - table.vector("post_x")[self.row]).tolist()
        return records.is_still_near(dx, dy, dz, self.actor.radius)

    # The `OwningRow` protocol, which the actor calls while this body is its owner.

    def newer_value(self, name: str) -> Floats | None:
        table = self._bodies.table
        if not table.column(_DIRTY_FLAGS[name])[self.row]:
            return None
        array: Floats = (
            table.vector("x")[self.row]
            if name == "position"
            else table.vector("forward_x")[self.row, : self.forward_length]
        )
        return array.copy()

    def watch(self, name: str, array: Floats) -> None:
        self._bodies.watched[name].watch(self.row, array)
        self._bodies.table.column(_DIRTY_FLAGS[name])[self.row] = False

    def set_field(self, name: str, value: Any) -> Any:
        if name == "position" and self._is_moved_by_world and len(value) == 2:
            self._widened = list(ground_point(self._bodies.scene.level, value))
            value = np.array(self._widened)
        if name in VECTORS:
            self._bodies.watched[name].watch(self.row, value, is_new=True)
            self._bodies.table.column(_DIRTY_FLAGS[name])[self.row] = False
        elif name == "team":
            self._bodies.on_team(self.actor, value)
        elif name == "weapon":
            self._bodies.write_scalar(self, "weapon_range", value.range if value else -1.0)
        else:
            self._bodies.write_scalar(self, name, value)
        return value

    def disown(self) -> None:
        self.is_owner = False
        self._bodies.table.write(self.row, position_dirty=False, forward_dirty=False)
        self._bodies.positions.unwatch(self.row)
        self._bodies.forwards.unwatch(self.row)
        self._bodies.polled_bodies[self] = None


@attrs.frozen
class _Exact(Record):
    """`rows` has the row of each actor, and then the free rows. Rows time the footsteps."""

    actors: list[Actor]
    rows: list[int]
    motion: ExactRows


@attrs.frozen
class _Section(Record):
    """The actors themselves say where the bodies are."""

    exact: _Exact | None = None


class Bodies(System):
    """The bodies of a world's agents, their threats and allies, and any actors added to the world.

    Attributes:
        polled_bodies: The bodies that do not own their actors, and so get no notice of changes.
        size_revision: Goes up whenever a body's radius or height changes.
        on_team: Called with an actor and its team, whenever that may have changed.
    """

    name = "bodies"

    def __init__(self, scene: Scene, *, owns_actors: bool = True) -> None:
        """If `owns_actors` is false, every actor keeps its present owner and is polled."""
        self.scene = scene
        self.table = Table(BodyRecord, is_solid=True)
        self.polled_bodies: dict[Body, None] = {}
        self.size_revision = 0
        self.on_team: Callable[[Actor, str | None], None] = lambda *_: None
        self._owns_actors = owns_actors
        self._by_actor: dict[Actor, Body] = {}
        self._by_row: dict[int, Body] = {}
        self._reset_watched()

    def __setstate__(self, state: dict[str, Any]) -> None:
        # A copied actor has no owner until its body is next polled.
        vars(self).update(state, polled_bodies=dict.fromkeys(state["_by_row"].values()))
        self._reset_watched()

    def step(self, dt: float) -> None:
        self.read()

    def level_changed(self, before: Level, added: Sequence[Obstacle]) -> None:
        self.read()

    def save(self) -> _Section:
        self.read()
        rows = list(self._by_row)
        motion = ExactRows.of(self.table, rows, _MOTION)
        return _Section(_Exact(list(self._by_actor), self.table.allocation(rows), motion))

    def load(self, data: Any, version: int) -> None:
        if (exact := convert(data, _Section).exact) is None:
            return
        self.table.restore_allocation(exact.rows)
        bodies = [self.hold(actor) for actor in exact.actors]
        for body in bodies:
            body.users -= 1  # The systems that load next hold the body.
        if (motion := exact.motion.read(_MOTION, len(bodies))) is not None:
            rows, forwards = [body.row for body in bodies], self.table.vector("forward_x")
            normalised = forwards[rows]
            for name, column in motion.items():
                self.table.column(name)[rows] = column
            # Normalising a forward again may change its last digit, but no more than that.
            if np.abs(forwards[rows] - normalised).max(initial=0.0) > 1e-12:
                forwards[rows] = normalised

    def hold(self, actor: Actor) -> Body:
        """Get or create the actor's body, which stays until every holder has released it."""
        if (body := self._by_actor.get(actor)) is None:
            feet = ground_point(self.scene.level, peek_checked(actor, "position"))
            body = self._by_actor[actor] = Body(self, actor)
            self._by_row[body.row], self.polled_bodies[body] = body, None
            self.table.vector("previous_x")[body.row] = feet
            if self._owns_actors and owner_of(actor) is not None:
                set_owner(actor, None)
            self._read_actor(body, feet)
        body.users += 1
        return body

    def release(self, body: Body) -> None:
        """Undo one `hold`."""
        body.users -= 1
        if not body.users:
            if body.is_owner:
                set_owner(body.actor, None)
            if tracker_of(body.actor) is body:
                set_tracker(body.actor, None)
            del self._by_actor[body.actor], self._by_row[body.row], self.polled_bodies[body]
            self.table.write(body.row, footsteps=0.0, is_solid=False)
            self.table.free(body.row)

    def actors(self) -> list[Actor]:
        """The actors of all the bodies."""
        return list(self._by_actor)

    def find(self, actor: Actor) -> Body | None:
        """The actor's body, if it has one here."""
        return self._by_actor.get(actor)

    def at(self, row: int) -> Body:
        """The body in a row."""
        return self._by_row[row]

    def feet_of(self, actor: Actor) -> Floats:
        """The (x, y, z) of any actor, whether or not it has a body here."""
        if (body := self._by_actor.get(actor)) is not None:
            return body.feet()
        feet: Floats = self.scene.level.ground(peek(actor, "position"))[0]
        return feet

    def points_of(self, actor: Actor) -> tuple[tuple[float, ...], tuple[float, ...]]:
        """The head and the centre of any actor, in the actor's current stance."""
        if (body := self._by_actor.get(actor)) is None:
            x, y, z = ground_point(self.scene.level, peek(actor, "position"))
            stance = "crouching" if actor.is_crouching else "standing"
            head = x, y, z + body_heights(actor, stance)[0]
        else:
            (x, y, z), _, head = body.pose()
        return head, (x, y, z + CENTRE * (head[2] - z))

    def poses(self, bodies: Sequence[Body]) -> Floats:
        """The current feet, forward, velocity and eye of each body, as an (n, 4, 3) array."""
        for body in bodies:
            body.refresh()
        poses = np.empty((len(bodies), 4, 3))
        rows = np.array([body.row for body in bodies], np.int32)
        records.read_poses(self.table.records, rows, poses)
        return poses

    def snapshots(self, bodies: Sequence[Body]) -> tuple[list[Actor], Floats]:
        """Snapshots of the actors for a query's context, and their (n, 3) eye positions."""
        poses = self.poses(bodies)
        vectors = list(poses.reshape(-1, 3))
        copies = [
            snapshot(body.actor, *vectors[4 * index : 4 * index + 4])
            for index, body in enumerate(bodies)
        ]
        return copies, poses[:, records.EYE]

    def copy_of(self, actor: Actor) -> Actor:
        """A snapshot of any actor for a query's context, whether or not it has a body here."""
        if (body := self._by_actor.get(actor)) is not None:
            return self.snapshots([body])[0][0]
        feet = ground_point(self.scene.level, peek(actor, "position"))
        forward = _unit(peek(actor, "forward"))
        vectors = np.array((feet, forward, (0.0, 0.0, 0.0), self.points_of(actor)[0]))
        return snapshot(actor, *vectors)

    # Called in each frame.

    def read(self) -> None:
        """Copy into the table all changes that the game has made to its actors."""
        if rows := self.positions.edited():
            self.read_positions([self._by_row[row] for row in rows])
        for row in self.forwards.edited():
            self.read_forward(self._by_row[row])
        for body in list(self.polled_bodies):
            self.poll(body)

    def write_back(self) -> None:
        """Make the actors show the positions and forwards that kernels have just written."""
        self.scene.revision += 1
        for name, watched in self.watched.items():
            if watched.arrays:
                rows = np.fromiter(watched.arrays, np.intp, len(watched.arrays))
                for row in rows[self.table.column(_DIRTY_FLAGS[name])[rows]].tolist():
                    invalidate(self._by_row[row].actor, name)
                    watched.unwatch(row)
        for body in self.polled_bodies:
            for name in VECTORS:
                if (array := body.newer_value(name)) is not None:
                    setattr(body.actor, name, array)
                    self.table.column(_DIRTY_FLAGS[name])[body.row] = False

    def measure_velocities(self, dt: float) -> None:
        """Measure each body's velocity over the frame that has just passed."""
        if dt:
            records.measure_velocities(self.table.records, dt)

    # Copying from an actor to its row.

    def read_positions(self, bodies: Sequence[Body]) -> None:
        """Copy the actors' positions into these bodies, snapped to the floor."""
        points = [peek(body.actor, "position") for body in bodies]
        for width in set(map(len, points)):
            indices = [index for index, point in enumerate(points) if len(point) == width]
            try:
                feet = self.scene.level.ground(np.array([points[index] for index in indices]))
            except InputError:
                for body in bodies:
                    peek_checked(body.actor, "position")
                raise
            self.table.vector("x")[[bodies[index].row for index in indices]] = feet
        for body in bodies:
            self.positions.mark_read(body.row)
        self.scene.revision += 1

    def read_forward(self, body: Body) -> None:
        """Copy the actor's forward into its body, normalised."""
        forward = peek(body.actor, "forward")
        self.table.vector("forward_x")[body.row], body.forward_length = _unit(forward), len(forward)
        self.forwards.mark_read(body.row)

    def poll(self, body: Body) -> None:
        """Read every field of the body's actor, and take ownership if the actor has no owner."""
        self.table.write(body.row, position_dirty=False, forward_dirty=False)
        self._read_actor(body, ground_point(self.scene.level, peek_checked(body.actor, "position")))
        self.positions.mark_read(body.row)

    def write_scalar(self, body: Body, name: str, value: float | None) -> None:
        """Set one scalar field of a body. A height of None means the level's headroom."""
        column = self.table.column(name)
        value = self.scene.level.headroom if value is None else value
        if column[body.row] != value:
            column[body.row] = value
            self.size_revision += name in ("radius", "height")
            self.scene.revision += 1

    def _read_actor(self, body: Body, feet: Sequence[float]) -> None:
        actor, row, table = body.actor, body.row, self.table
        table.vector("x")[row] = feet
        self.scene.revision += 1
        if body.synced_forward is None or body.synced_forward != peek(actor, "forward").tolist():
            self.read_forward(body)
        body.synced_forward = None
        size = actor.radius, self.scene.level.headroom if actor.height is None else actor.height
        scalars = table.vector("radius", len(_TRAITS) + 3)
        self.size_revision += size != (scalars.item(row, 0), scalars.item(row, 1))
        scalars[row] = *size, *_traits_of(actor), actor.weapon.range if actor.weapon else -1.0
        table.column("is_crouching")[row] = given(actor, "is_crouching")
        if self._owns_actors and owner_of(actor) is None:
            set_tracker(actor, body)
            if can_be_owned(actor):
                set_owner(actor, body)
                body.is_owner = True
                del self.polled_bodies[body]
        self.on_team(actor, actor.team)

    def _reset_watched(self) -> None:
        self.positions, self.forwards = WatchedArrays(), WatchedArrays()
        self.watched = {"position": self.positions, "forward": self.forwards}


def _unit(vector: Floats) -> tuple[float, float, float]:
    forward = vector.tolist()
    x, y, z = [*forward, 0.0][:3]
    if not 0 < (length := math.hypot(x, y, z)) < math.inf:
        raise InputError(f"forward: expected a direction, got {tuple(forward)}")
    return x / length, y / length, z / length
