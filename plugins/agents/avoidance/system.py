"""A world's crowd: its members, the mesh that each walks on, and the phases of a frame."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any

import attrs
import numpy as np

from outwit import InputError, convert
from outwit.plugins.agents.actor import Actor
from outwit.plugins.agents.avoidance import body_sync
from outwit.plugins.agents.avoidance.collision_avoidance import HORIZON
from outwit.plugins.agents.avoidance.hazards import index_hazards
from outwit.plugins.agents.avoidance.links import LinkTraffic
from outwit.plugins.agents.avoidance.neighbours import MAX_NEIGHBOURS, NeighbourGrid, sort_into_grid
from outwit.plugins.agents.avoidance.records import (
    CROSSING,
    NO_LINK,
    GroupNav,
    Hazards,
    MemberRecord,
)
from outwit.plugins.agents.avoidance.substep import step_members
from outwit.plugins.agents.avoidance.unblocking import CrowdView, is_tick, unblock
from outwit.plugins.agents.bodies import Body
from outwit.plugins.agents.events import Attempts
from outwit.plugins.agents.hazards import spheres_of
from outwit.plugins.agents.locomotion import Locomotion, Walker
from outwit.plugins.agents.locomotion.records import BARRED
from outwit.plugins.agents.roster import Roster
from outwit.plugins.agents.scheduling import Budget
from outwit.plugins.agents.sections import ExactRows, checked_array
from outwit.plugins.agents.system import System
from outwit.plugins.agents.tables import NO_ROW, Table
from outwit.plugins.space.geometry.points import Bools, Floats, Ints
from outwit.plugins.space.geometry.tolerances import SEAM
from outwit.plugins.space.level.level import Level
from outwit.plugins.space.level.markers import NavigationArea
from outwit.plugins.space.navigation import MeshNavigation
from outwit.plugins.space.navigation.baking.mesh import NONE, Mesh
from outwit.saving import Record

# A frame is split into substeps of at most this many seconds, up to this many substeps.
_MAX_SUBSTEP, _MAX_SUBSTEPS = 1 / 29, 2000
_MAX_VISITED_CELLS = 64
# The fields of a member that a save leaves out, and those that may be infinite or NaN.
_REBUILT: tuple[str, ...] = ("body", "walker", "column", "row", "next_in_bucket", "circles")
_REBUILT += ("claim_x", "claim_y", "claim_radius", "claim_gap", "is_in_line")
_UNBOUNDED = ("last_x", "goal_x", "corner_x", "rank", "best_distance")
_NEW_MEMBER = {
    **dict.fromkeys(("blocker", "host", "leader"), NO_ROW),
    **dict.fromkeys(("last_x", "goal_x"), math.nan),
    "cell": NONE,
    "gate_width": -1.0,
    "is_awake": True,
}


class _MeshGroup:
    """Walkers that share a navigation mesh, because they have the same size and area mask."""

    def __init__(self, actor: Actor, closed: Sequence[NavigationArea], rows: Ints) -> None:
        self.actor, self.closed, self.rows = actor, closed, rows
        self.navigation: MeshNavigation
        self.nav: GroupNav

    def bind_mesh(self, navigation: MeshNavigation, hazards: Hazards) -> None:
        mesh, turns, _ = navigation.network.arrays
        visited = np.empty(_MAX_VISITED_CELLS, np.int32)
        self.navigation, self.nav = navigation, GroupNav(mesh, turns, self.rows, visited, hazards)


@attrs.frozen
class _Exact(Record):
    """`rows` has the row of each walker, then of each actor, and then the free rows."""

    rows: list[int]
    members: ExactRows


@attrs.frozen
class _Section(Record):
    exact: _Exact | None = None


class Crowd(System):
    """The walkers, and the game-driven actors that the walkers avoid.

    Attributes:
        avoids: Whether bodies notice one another. If not, each walks as if it were alone.
    """

    name = "avoidance"

    def __init__(self, locomotion: Locomotion, roster: Roster, avoids: bool) -> None:
        self.avoids = avoids
        self._locomotion, self._roster, routes = locomotion, roster, locomotion.tables
        self._routes, self._bodies, self._scene = routes, routes.bodies, routes.bodies.scene
        self._members = Table(MemberRecord, **_NEW_MEMBER)
        self._links = LinkTraffic(self._members, routes)
        self._walkers: dict[Walker, int] = {}
        self._actors: dict[Actor, int] = {}
        self._groups: list[_MeshGroup] = []
        self._group_key: tuple[object, ...] = ()
        self._level: Level | None = None
        self._by_row: dict[int, Walker] = {}
        self._rows, self._hazards_seen = np.empty(0, np.int32), self._scene.surroundings.hazards
        self._hazards = index_hazards(spheres_of(self._hazards_seen))
        self._may_have_requests, locomotion.unblock = True, self._unblock

    def agent_added(self, agent: Any) -> None:
        walker = self._locomotion.walkers[agent]
        if self.avoids:
            self._routes.walkers.write(walker.row, link_access=BARRED)
        self._walkers[walker] = self._add_member(walker.body, walker.row)

    def agent_removed(self, agent: Any) -> None:
        self._remove_member(self._walkers.pop(self._locomotion.walkers[agent]))

    def actor_added(self, actor: Actor) -> None:
        self._actors[actor] = self._add_member(self._roster.actors[actor], NO_ROW)

    def actor_removed(self, actor: Actor) -> None:
        self._remove_member(self._actors.pop(actor))

    def save(self) -> _Section:
        rows = self._members.allocation([*self._walkers.values(), *self._actors.values()])
        members = ExactRows.of(self._members, slice(len(rows)), self._exact_fields)
        if self._group_key != self._current_key or self._level is not self._scene.level:
            members.values[self._exact_fields.index("cell")] = NONE
        return _Section(_Exact(rows, members))

    def load(self, data: Any, version: int) -> None:
        if (exact := convert(data, _Section).exact) is None:
            return
        members, count = self._members, len(exact.rows)
        if (columns := exact.members.read(self._exact_fields, count, _UNBOUNDED)) is None:
            return
        if count < len(self._walkers) + len(self._actors):
            raise InputError("exact: it has fewer rows than there are bodies")
        for name in ("blocker", "host"):
            checked_array(columns[name], "exact", [None], NO_ROW, count - 1)
        checked_array(columns["tries"], "exact", [None], 0, 100)
        for name in ("yields_to", "yield_origin", "cornered"):
            checked_array(columns[name], "exact", [None], 0, count - 1)
        checked_array(columns["link_phase"], "exact", [None], NO_LINK, CROSSING * self.avoids)
        members.restore_allocation(exact.rows)
        self._links.loaded()
        for walker in self._walkers:
            self._walkers[walker] = self._add_member(walker.body, walker.row)
        for actor in self._actors:
            self.actor_added(actor)
        self._update_groups()
        for name, column in columns.items():
            members.column(name)[:count] = column
        for group in self._groups:
            # A save may have been edited, and another release may number the cells differently.
            cells, feet = members.column("cell"), members.vector("x")[group.rows]
            cells[group.rows[~_are_in_cells(group.nav.mesh, feet, cells[group.rows])]] = NONE

    @property
    def _exact_fields(self) -> list[str]:
        return [name for name in self._members.fields if name not in _REBUILT]

    @property
    def _current_key(self) -> tuple[object, ...]:
        """All that the grouping depends on."""
        areas = self._scene.surroundings.areas
        return self._bodies.size_revision, self._routes.mask_revision if areas else 0, areas

    def move(self, dt: float) -> None:
        """Advance the walkers by one frame."""
        if not dt or not self._walkers:
            return
        self._update_groups()
        self._update_hazards()
        members, tables = self._members.records, self._routes.arrays
        for group in self._groups:
            self._read_group(group)
        body_sync.read_actors(members, self._actor_rows, tables, dt)
        awake, max_radius, speed = body_sync.statistics(members, self._rows, tables)
        grid = NeighbourGrid(2 * max_radius + speed * HORIZON, max_radius, *self._buffers)
        steps = min(math.ceil(dt / _MAX_SUBSTEP), _MAX_SUBSTEPS)
        for step in range(steps):
            if not awake:
                break
            sort_into_grid(members, self._rows if self.avoids else self._rows[:0], grid)
            if not step:
                body_sync.wake_near_actors(members, self._actor_rows, grid)
            if self.avoids and self._links.is_needed:
                self._links.step(self._rows, (each.nav for each in self._groups), grid, dt / steps)
            awake = sum(
                step_members(members, self._rows, group.nav, tables, grid, dt / steps)
                for group in self._groups
            )
        self._may_have_requests = body_sync.write_walkers(members, self._rows, tables, dt)

    def _unblock(self, dt: float, budget: Budget, attempt: Attempts) -> None:
        if not (dt and self._walkers and (self._may_have_requests or is_tick(self._scene, dt))):
            return
        self._update_groups()
        parts = self._members, self._rows, self._by_row, self._routes, self._scene
        unblock(CrowdView(*parts, self.avoids), dt, budget, attempt)
        attempt.run(self._scene.events.take_deferred)

    def _update_hazards(self) -> None:
        if (hazards := self._scene.surroundings.hazards) is not self._hazards_seen:
            self._hazards_seen, self._hazards = hazards, index_hazards(spheres_of(hazards))
            for group in self._groups:
                group.nav = group.nav._replace(hazards=self._hazards)

    def _read_group(self, group: _MeshGroup) -> None:
        members, tables = self._members.records, self._routes.arrays
        unplaced, points = np.empty(len(group.rows), np.int32), np.empty((len(group.rows), 3))
        if count := body_sync.read_walkers(members, group.rows, tables, (unplaced, points)):
            body_sync.place_on_mesh(
                members, unplaced[:count], tables, group.navigation.locate(points[:count])
            )

    def _add_member(self, body: Body, walker: int) -> int:
        row = self._members.allocate()
        self._members.write(row, body=body.row, walker=walker)
        self._group_key = ()
        return row

    def _remove_member(self, row: int) -> None:
        self._members.free(row)
        self._group_key = ()

    def _update_groups(self) -> None:
        """Regroup the walkers if a size or mask has changed, and rebind meshes if needed."""
        scene = self._scene
        key = self._current_key
        if is_regrouped := key != self._group_key:
            self._regroup()
            self._group_key = key
        if is_regrouped or scene.level is not self._level:
            self._bind_meshes(scene.level)
            self._members.column("cell")[:] = NONE

    def _bind_meshes(self, level: Level) -> None:
        # Shut doors count as walls here, even for walkers whose routes pass through them.
        for group in self._groups:
            navigation = self._scene.services.navigation(group.actor, level, group.closed)
            assert isinstance(navigation, MeshNavigation)
            group.bind_mesh(navigation, self._hazards)
        self._level = level

    def _regroup(self) -> None:
        areas, by_kind = self._scene.surroundings.areas, dict[object, list[Walker]]()
        for walker in self._walkers:
            actor, mask = walker.body.actor, walker.area_mask if areas else None
            by_kind.setdefault((actor.radius, actor.height, mask), []).append(walker)
        self._groups = [
            _MeshGroup(
                first.body.actor,
                [a for a in areas if first.area_mask is not None and a.name not in first.area_mask],
                np.array([self._walkers[walker] for walker in (first, *rest)], np.int32),
            )
            for first, *rest in by_kind.values()
        ]
        self._allocate_buffers()

    def _allocate_buffers(self) -> None:
        self._by_row = {row: walker for walker, row in self._walkers.items()}
        self._actor_rows = np.array(list(self._actors.values()), np.int32)
        self._rows = np.concatenate([self._actor_rows, *(group.rows for group in self._groups)])
        buckets = np.empty(4 << len(self._rows).bit_length(), np.int32)
        self._buffers = (buckets, np.empty(MAX_NEIGHBOURS, np.int32), np.empty(MAX_NEIGHBOURS))


def _are_in_cells(mesh: Mesh, feet: Floats, cells: Ints) -> Bools:
    """Whether each cell is one of the mesh's, and the (x, y) of the same row lies in it.

    A walker that waits at a shut door is up to `WELD` outside its cell, which must still count.
    """
    triangles = mesh.corners.reshape(-1, 3)
    is_valid = (cells >= 0) & (cells < len(triangles))
    corners = mesh.points[triangles[cells[is_valid]]]
    edges, offsets = np.roll(corners, -1, axis=1) - corners, feet[is_valid, None, :2] - corners
    inward = edges[..., 0] * offsets[..., 1] - edges[..., 1] * offsets[..., 0]
    is_valid[is_valid] = (inward >= -SEAM * np.linalg.norm(edges, axis=2)).all(axis=1)
    return np.asarray(is_valid)
