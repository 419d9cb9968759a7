"""A world's crowd: who is in it, which mesh each walks on, and the order of a frame."""

from __future__ import annotations

import math
import zlib
from collections.abc import Sequence
from typing import Any

import numpy as np

from outwit.core.saving.forms import saved, saved_part
from outwit.plugins.agents.actor import Actor
from outwit.plugins.agents.avoidance import frames
from outwit.plugins.agents.avoidance.neighbours import (
    MOST_NEIGHBOURS,
    Neighbourhood,
    sort_into_grid,
)
from outwit.plugins.agents.avoidance.records import Ground, MemberRecord
from outwit.plugins.agents.avoidance.steering import HORIZON
from outwit.plugins.agents.avoidance.stepping import step_members
from outwit.plugins.agents.bodies import Body
from outwit.plugins.agents.locomotion import Walker
from outwit.plugins.agents.locomotion.itinerary import RouteTables
from outwit.plugins.agents.tables import NO_ROW, Table
from outwit.plugins.space.geometry.points import Ints
from outwit.plugins.space.level.level import Level
from outwit.plugins.space.level.markers import NavigationArea
from outwit.plugins.space.navigation import MeshNavigation
from outwit.plugins.space.navigation.baking.mesh import NONE

# A longer frame is taken in steps of at most these seconds, but in no more than so many.
_LONGEST_STEP, _MOST_STEPS = 1 / 29, 2000
_CELLS_ABOUT_A_STEP = 64


@saved("actor", "closed", "rows")
class _MeshGroup:
    """Walkers of one size, kept out of the same areas, who so share a mesh."""

    def __init__(self, actor: Actor, closed: Sequence[NavigationArea], rows: Ints) -> None:
        self.actor, self.closed, self.rows = actor, closed, rows
        self.navigation: MeshNavigation
        self.ground: Ground

    def walk_on(self, navigation: MeshNavigation) -> None:
        mesh, turns, _ = navigation.network.arrays
        visited = np.empty(_CELLS_ABOUT_A_STEP, np.int32)
        self.navigation, self.ground = navigation, Ground(mesh, turns, self.rows, visited)


@saved_part("_members", "_walkers", "_actors", "_groups", "_grouped_for", "_level", "_meshes")
class Crowd:
    """The walkers, and the actors that the game moves and they avoid."""

    def __init__(self, routes: RouteTables) -> None:
        self._routes, self._bodies, self._scene = routes, routes.bodies, routes.bodies.scene
        self._members = Table(MemberRecord)
        self._walkers: dict[Walker, int] = {}
        self._actors: dict[Actor, tuple[Body, int]] = {}
        self._groups: list[_MeshGroup] = []
        self._grouped_for: tuple[object, ...] = ()
        self._level: Level | None = None
        # A digest of the meshes that the members' cells are in, once a save has needed it.
        self._meshes: int | None = None

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "_meshes": self._digest()}

    def _on_load(self) -> None:
        if self._level is not None:
            self._make_room()
            self._walk_on(self._level)
        # Another version of outwit, or of its libraries, may number the cells differently.
        if self._meshes != self._digest():
            self._members.column("cell")[:] = NONE

    def add_walker(self, walker: Walker) -> None:
        """Take in a walker."""
        self._walkers[walker] = self._enter(walker.body, walker.row)

    def remove_walker(self, walker: Walker) -> None:
        """Let a walker go."""
        self._leave(self._walkers.pop(walker))

    def add_actor(self, actor: Actor) -> None:
        """Have the walkers avoid an actor."""
        if actor not in self._actors:
            body = self._bodies.hold(actor)
            self._actors[actor] = body, self._enter(body, NO_ROW)

    def remove_actor(self, actor: Actor) -> None:
        """Undo `add_actor`, if it was called."""
        if actor in self._actors:
            body, row = self._actors.pop(actor)
            self._leave(row)
            self._bodies.release(body)

    def step(self, dt: float) -> None:
        """Take the walkers through a frame."""
        if not dt or not self._walkers:
            return
        self._keep_groups()
        members, tables = self._members.records, self._routes.tables
        for group in self._groups:
            self._read(group)
        frames.read_actors(members, self._actor_rows, tables, dt)
        awake, widest, speed = frames.survey(members, self._rows, tables)
        near = Neighbourhood(2 * widest + speed * HORIZON, widest, *self._room)
        steps = min(math.ceil(dt / _LONGEST_STEP), _MOST_STEPS)
        for step in range(steps):
            if not awake:
                break
            sort_into_grid(members, self._rows, near)
            if not step:
                frames.announce_actors(members, self._actor_rows, near)
            awake = sum(
                step_members(members, self._rows, group.ground, tables, near, dt / steps)
                for group in self._groups
            )
        frames.write_walkers(members, self._rows, tables, dt)

    def _read(self, group: _MeshGroup) -> None:
        members, tables = self._members.records, self._routes.tables
        unplaced, points = np.empty(len(group.rows), np.int32), np.empty((len(group.rows), 3))
        if count := frames.read_walkers(members, group.rows, tables, (unplaced, points)):
            frames.place(members, unplaced[:count], tables, group.navigation.locate(points[:count]))

    def _enter(self, body: Body, walker: int) -> int:
        row = self._members.allocate()
        self._members.write(row, body=body.row, walker=walker, cell=NONE, blocker=NO_ROW)
        self._members.write(row, is_awake=True, left_x=math.nan, goal_x=math.nan)
        self._grouped_for = ()
        return row

    def _leave(self, row: int) -> None:
        self._members.free(row)
        self._grouped_for = ()

    def _keep_groups(self) -> None:
        """Sort the walkers again if their sizes or masks have changed, and follow the level."""
        scene = self._scene
        areas = scene.surroundings.areas
        now = (self._bodies.resized, self._routes.remasked if areas else 0, areas)
        if is_regrouped := now != self._grouped_for:
            self._regroup()
            self._grouped_for = now
        if is_regrouped or scene.level is not self._level:
            self._walk_on(scene.level)
            self._members.column("cell")[:] = NONE

    def _walk_on(self, level: Level) -> None:
        # Shut doors are walls here, even to those whose routes lead through them.
        for group in self._groups:
            navigation = self._scene.services.navigation(group.actor, level, group.closed)
            assert isinstance(navigation, MeshNavigation)
            group.walk_on(navigation)
        self._level = level

    def _digest(self) -> int:
        meshes = [group.ground.mesh for group in self._groups]
        return zlib.crc32(b"".join(m.points.tobytes() + m.corners.tobytes() for m in meshes))

    def _regroup(self) -> None:
        areas, by_kind = self._scene.surroundings.areas, dict[object, list[Walker]]()
        for walker in self._walkers:
            actor = walker.body.actor
            by_kind.setdefault((actor.radius, actor.height, walker.area_mask), []).append(walker)
        self._groups = [
            _MeshGroup(
                first.body.actor,
                [a for a in areas if first.area_mask is not None and a.name not in first.area_mask],
                np.array([self._walkers[walker] for walker in (first, *rest)], np.int32),
            )
            for first, *rest in by_kind.values()
        ]
        self._make_room()

    def _make_room(self) -> None:
        self._actor_rows = np.array([row for _, row in self._actors.values()], np.int32)
        self._rows = np.concatenate([self._actor_rows, *(group.rows for group in self._groups)])
        buckets = np.empty(4 << len(self._rows).bit_length(), np.int32)
        self._room = (buckets, np.empty(MOST_NEIGHBOURS, np.int32), np.empty(MOST_NEIGHBOURS))
