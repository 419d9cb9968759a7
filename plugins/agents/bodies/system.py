"""Keeping the table of bodies and the game's actors in step, in both directions."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from outwit import InputError
from outwit.core.saving.forms import saved, saved_part
from outwit.plugins.agents.actor import (
    CENTRE,
    VECTORS,
    Actor,
    body_heights,
    can_have_home,
    home_of,
    peek,
    recall,
    set_home,
    snapshot,
)
from outwit.plugins.agents.bodies import records
from outwit.plugins.agents.bodies.loans import Loans
from outwit.plugins.agents.bodies.records import BodyRecord
from outwit.plugins.agents.scene import Scene
from outwit.plugins.agents.tables import Table
from outwit.plugins.space.geometry.points import Floats, as_point
from outwit.plugins.space.level.level import ground_point

_TRAITS = (
    *("radius", "height", "eye_height", "crouch_height", "view_range"),
    *("speed", "turn_rate", "acceleration", "fov", "is_crouching", "footsteps"),
)
# The flag by which a kernel says that it has changed each vector.
_FLAGS = {"position": "moved", "forward": "turned"}


@saved("actor", "row", "users", "is_home", "forward_read", "_bodies")
class Body:
    """One actor's row.

    An actor tells one row of its changes: its home, in the world that it was last put in. Any
    other world has to read the whole actor each time.

    Attributes:
        forward_read: In a copy of a body, the actor's forward that its row has taken in already. To
            take that in again would scale it again, and might change its last digit.
    """

    def __init__(self, bodies: Bodies, actor: Actor) -> None:
        self.actor = actor
        self.row = bodies.table.allocate()
        self.users = 0
        self.is_home = False
        self.forward_read: list[float] | None = None
        self._bodies = bodies

    def __getstate__(self) -> dict[str, Any]:
        is_read = self.is_home and not self._bodies.forwards.is_edited(self.row)
        forward = peek(self.actor, "forward").tolist() if is_read else self.forward_read
        return {**vars(self), "is_home": False, "forward_read": forward}

    def refresh(self) -> None:
        """Take in anything that the game has done to the actor."""
        bodies, row = self._bodies, self.row
        if not self.is_home:
            bodies.read_whole(self)
            return
        if row in bodies.positions.arrays and bodies.positions.is_edited(row):
            bodies.read_positions([self])
        if row in bodies.forwards.arrays and bodies.forwards.is_edited(row):
            bodies.read_forward(self)

    def feet(self) -> Floats:
        """Its (x, y, z) now."""
        self.refresh()
        feet: Floats = self._bodies.table.vector("x")[self.row].copy()
        return feet

    def read_speed(self) -> float:
        """Its metres a second. A velocity that the game gives replaces the one that was tracked."""
        velocities = self._bodies.table.vector("velocity_x")
        if self.actor.velocity is not None:
            velocities[self.row] = self.actor.velocity
        return math.hypot(*velocities[self.row].tolist())

    def pose(self) -> tuple[records.Point, records.Point, records.Point]:
        """Its feet, forward and eye now."""
        self.refresh()
        return records.read_pose(self._bodies.table.records, self.row)

    def take_post(self, post: Floats | None, *, crouches: bool = False) -> None:
        """Say that it has reached a place that it means to keep, or has none."""
        table = self._bodies.table
        table.write(self.row, has_post=post is not None, crouches_at_post=crouches)
        table.vector("post_x")[self.row] = 0.0 if post is None else post
        self._bodies.scene.revision += 1

    def lean(self, eye: Floats | None) -> None:
        """Look, and be seen, from a point as well; or no longer."""
        table = self._bodies.table
        table.vector("lean_x")[self.row] = 0.0 if eye is None else eye
        table.write(self.row, leans=eye is not None)
        self._bodies.scene.revision += 1

    # What the actor calls, while this is its home.

    def newer(self, name: str) -> Floats | None:
        table = self._bodies.table
        if not table.column(_FLAGS[name])[self.row]:
            return None
        array: Floats = (
            table.vector("x")[self.row]
            if name == "position"
            else table.vector("forward_x")[self.row, :2]
        )
        return array.copy()

    def lend(self, name: str, array: Floats) -> None:
        self._bodies.loans[name].lend(self.row, array)
        self._bodies.table.column(_FLAGS[name])[self.row] = False

    def change(self, name: str, value: Any) -> None:
        if name in VECTORS:
            self._bodies.loans[name].lend(self.row, value, is_new=True)
            self._bodies.table.column(_FLAGS[name])[self.row] = False
        else:
            self._bodies.write_trait(self, name, value)

    def evict(self) -> None:
        self.is_home = False
        self._bodies.table.write(self.row, moved=False, turned=False)
        self._bodies.positions.end(self.row)
        self._bodies.forwards.end(self.row)
        self._bodies.strangers[self] = None


@saved_part("table", "resized", "_by_actor", "_by_row")
class Bodies:
    """The table of a world's agents, their threats and allies, and the actors that it was given.

    Attributes:
        strangers: The bodies that are not their actors' homes.
        resized: Counts the changes of any radius or height.
    """

    def __init__(self, scene: Scene, *, adopts: bool = True) -> None:
        """Unless it `adopts` them, its actors keep the homes that they have."""
        self.scene = scene
        self.table = Table(BodyRecord)
        self.strangers: dict[Body, None] = {}
        self.resized = 0
        self._adopts = adopts
        self._by_actor: dict[Actor, Body] = {}
        self._by_row: dict[int, Body] = {}
        self._start_loans()

    def __setstate__(self, state: dict[str, Any]) -> None:
        # A copy of an actor has no home, until its body is next read.
        vars(self).update(state, strangers=dict.fromkeys(state["_by_row"].values()))
        self._start_loans()

    def _on_load(self) -> None:
        self.__setstate__(vars(self))
        self.read()

    def hold(self, actor: Actor) -> Body:
        """The actor's body, which stays in the table until each holder has released it."""
        if (body := self._by_actor.get(actor)) is None:
            feet = self.scene.level.ground(_checked_position(actor))[0]
            body = self._by_actor[actor] = Body(self, actor)
            self._by_row[body.row], self.strangers[body] = body, None
            self.table.vector("previous_x")[body.row] = feet
            if self._adopts and home_of(actor) is not None:
                set_home(actor, None)
            self.read_whole(body)
        body.users += 1
        return body

    def release(self, body: Body) -> None:
        """Undo one `hold`."""
        body.users -= 1
        if not body.users:
            if body.is_home:
                set_home(body.actor, None)
            del self._by_actor[body.actor], self._by_row[body.row], self.strangers[body]
            self.table.write(body.row, footsteps=0.0)
            self.table.free(body.row)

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
        """The head and the centre of any actor, in the stance that it has now."""
        if (body := self._by_actor.get(actor)) is None:
            x, y, z = ground_point(self.scene.level, peek(actor, "position"))
            stance = "crouching" if actor.is_crouching else "standing"
            head = x, y, z + body_heights(actor, stance)[0]
        else:
            (x, y, z), _, head = body.pose()
        return head, (x, y, z + CENTRE * (head[2] - z))

    def poses(self, bodies: Sequence[Body]) -> Floats:
        """(n, 4, 3): the feet, forward, velocity and eye of each, as they are now."""
        for body in bodies:
            body.refresh()
        poses = np.empty((len(bodies), 4, 3))
        rows = np.array([body.row for body in bodies], np.int32)
        records.read_poses(self.table.records, rows, poses)
        return poses

    def snapshots(self, bodies: Sequence[Body]) -> tuple[list[Actor], Floats]:
        """Copies of the actors for a context, and the (n, 3) points that they look from."""
        poses = self.poses(bodies)
        vectors = list(poses.reshape(-1, 3))
        copies = [
            snapshot(body.actor, *vectors[4 * index : 4 * index + 4])
            for index, body in enumerate(bodies)
        ]
        return copies, poses[:, records.EYE]

    def copy_of(self, actor: Actor) -> Actor:
        """A copy of any actor for a context, whether or not it has a body here."""
        if (body := self._by_actor.get(actor)) is not None:
            return self.snapshots([body])[0][0]
        feet = ground_point(self.scene.level, peek(actor, "position"))
        vectors = np.array((feet, _facing(actor), (0.0, 0.0, 0.0), self.points_of(actor)[0]))
        return snapshot(actor, *vectors)

    # Each frame.

    def read(self) -> None:
        """Take in all that the game has done to its actors."""
        if rows := self.positions.edited():
            self.read_positions([self._by_row[row] for row in rows])
        for row in self.forwards.edited():
            self.read_forward(self._by_row[row])
        for body in list(self.strangers):
            self.read_whole(body)

    def publish(self) -> None:
        """Let the actors show what kernels have just done to their rows."""
        self.scene.revision += 1
        for name, loans in self.loans.items():
            if loans.arrays:
                rows = np.fromiter(loans.arrays, np.intp, len(loans.arrays))
                for row in rows[self.table.column(_FLAGS[name])[rows]].tolist():
                    recall(self._by_row[row].actor, name)
                    loans.end(row)
        for body in self.strangers:
            for name in VECTORS:
                if (array := body.newer(name)) is not None:
                    setattr(body.actor, name, array)
                    self.table.column(_FLAGS[name])[body.row] = False

    def measure_velocities(self, dt: float) -> None:
        """Track each body's velocity over the frame that has just passed."""
        if dt:
            records.measure_velocities(self.table.records, dt)

    # From an actor to its row.

    def read_positions(self, bodies: Sequence[Body]) -> None:
        """Put these bodies where their actors are."""
        given = [peek(body.actor, "position") for body in bodies]
        for width in set(map(len, given)):
            some = [index for index, point in enumerate(given) if len(point) == width]
            try:
                feet = self.scene.level.ground(np.array([given[index] for index in some]))
            except InputError:
                for body in bodies:
                    _checked_position(body.actor)
                raise
            self.table.vector("x")[[bodies[index].row for index in some]] = feet
        for body in bodies:
            self.positions.mark_read(body.row)
        self.scene.revision += 1

    def read_forward(self, body: Body) -> None:
        """Turn a body as its actor is turned."""
        self.table.vector("forward_x")[body.row] = _facing(body.actor)
        self.forwards.mark_read(body.row)

    def read_whole(self, body: Body) -> None:
        """Read every field of a stranger's actor, and adopt that if it has no home."""
        actor = body.actor
        self.table.write(body.row, moved=False, turned=False)
        self.read_positions([body])
        if body.forward_read is None or body.forward_read != peek(actor, "forward").tolist():
            self.read_forward(body)
        body.forward_read = None
        for name in _TRAITS:
            self.write_trait(body, name, getattr(actor, name))
        if self._adopts and home_of(actor) is None and can_have_home(actor):
            set_home(actor, body)
            body.is_home = True
            del self.strangers[body]

    def write_trait(self, body: Body, name: str, value: float | None) -> None:
        """Set a field that is a plain number."""
        column = self.table.column(name)
        value = self.scene.level.headroom if value is None else value
        if column[body.row] != value:
            column[body.row] = value
            self.resized += name in ("radius", "height")
            self.scene.revision += 1

    def _start_loans(self) -> None:
        self.positions, self.forwards = Loans(), Loans()
        self.loans = {"position": self.positions, "forward": self.forwards}


def _facing(actor: Actor) -> tuple[float, float, float]:
    given = peek(actor, "forward").tolist()
    x, y, z = [*given, 0.0][:3]
    if not 0 < (length := math.hypot(x, y, z)) < math.inf:
        raise InputError(f"forward: expected a direction, got {tuple(given)}")
    return x / length, y / length, z / length


def _checked_position(actor: Actor) -> Floats:
    return as_point(peek(actor, "position"), "position")
