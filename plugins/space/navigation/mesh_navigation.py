"""Navigation on a mesh that is baked from a level."""

from __future__ import annotations

import logging
import math
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from outwit import InputError
from outwit.plugins.space.geometry.caching import cached_property
from outwit.plugins.space.geometry.distinct import new_table
from outwit.plugins.space.geometry.grid import firsts_of
from outwit.plugins.space.geometry.layout import Layout
from outwit.plugins.space.geometry.parts import LevelLike
from outwit.plugins.space.geometry.points import (
    Bools,
    Floats,
    Ints,
    as_number,
    as_point,
    as_points,
    in_words,
)
from outwit.plugins.space.geometry.shapes import Rows
from outwit.plugins.space.geometry.tolerances import FLUSH, MAX_SAMPLES
from outwit.plugins.space.kernels import FEW
from outwit.plugins.space.navigation.baking.bakers import Baker, FloorBaker
from outwit.plugins.space.navigation.baking.doors import Doorways
from outwit.plugins.space.navigation.baking.doorways import Doors
from outwit.plugins.space.navigation.baking.links import Links, build_links, links_across
from outwit.plugins.space.navigation.baking.mesh import (
    NONE,
    Mesh,
    Walls,
    build_mesh,
    open_cells,
)
from outwit.plugins.space.navigation.baking.surfaces import Body
from outwit.plugins.space.navigation.baking.tiling import Tiling
from outwit.plugins.space.navigation.router import MeshRouter, Network
from outwit.plugins.space.navigation.routes import Path, Routes
from outwit.plugins.space.navigation.searching.borders import (
    CELLS_PER_WORD,
    border_points,
    straight_runs,
)
from outwit.plugins.space.navigation.searching.locate import (
    Leeway,
    distinct_nearest,
    few_nearest_points,
    nearest_points,
)
from outwit.plugins.space.navigation.service import Navigation, Router

if TYPE_CHECKING:
    import networkx as nx

_log = logging.getLogger("outwit")

# A point snaps from this far beyond where the body would touch a wall, and this deep within one.
_SNAP_REACH = 0.5
_SNAP_DEPTH = 0.25
# Height is only a tie-break between storeys, so that a point over a slope drops straight down.
_Z_WEIGHT = 1e-6


class Baked(NamedTuple):
    """All that was baked for one body, which a later version of the level can reuse.

    Attributes:
        links: As they are with every door open.
        links_behind: Those that each door closes.
        shut: The doors that are shut in `walls` and `network`.
    """

    layout: Layout
    tiling: Tiling
    doorways: Doorways
    links: Links
    links_behind: dict[str, Rows]
    shut: Doors
    walls: Walls
    network: Network

    def shutting(self, shut: Doors) -> Baked:
        """The same with these doors shut, and the others open."""
        if shut == self.shut:
            return self
        arrays, walls, islands = self.doorways.shutting(shut, self.links, self.links_behind)
        network = self.network.with_doors(arrays, islands)
        return self._replace(shut=shut, walls=walls, network=network)


# A save holds only one that `Level.navigation` gave.
class MeshNavigation(Navigation):
    """Exact shortest paths in the ground plane, on the walkable area shrunk by a body's radius.

    Users see only the `Navigation` interface. The other members are for outwit's own code.
    """

    def __init__(
        self,
        level: LevelLike,
        layout: Layout,
        size: tuple[float, float],
        body: Body,
        shut: Doors,
        earlier: Baked | None,
    ) -> None:
        """Bake a layout of the level, reusing all that it shares with an earlier one.

        `size` is the radius and the height that were asked for, which `body` stands in for.
        `earlier` is for a body of the same height.
        """
        self.radius, self.body = size[0], body
        self._level, self._size = level, size
        self._snapping = Leeway(
            reach=_SNAP_REACH + 1.5 * body.radius,
            down=level.headroom - 2 * FLUSH,
            up=level.step_height + FLUSH,
            z_weight=_Z_WEIGHT,
            depth=max(_SNAP_DEPTH, body.radius / 2),
            storey=body.storey,
        )
        if earlier is None or earlier.tiling.baker.body != body:
            tiling = Tiling.of(
                layout, self._baker(layout, body), earlier.tiling if earlier else None
            )
            earlier = self._join(tiling, warns=True)
        elif len(unlike := layout.solids_unlike(earlier.layout)):
            earlier = self._join(earlier.tiling.following(layout, unlike), warns=False)
        self.baked = earlier._replace(layout=layout).shutting(shut)
        self._walls, self.network = self.baked.walls, self.baked.network
        self._mesh: Mesh = self.network.arrays[0]

    @cached_property
    def graph(self) -> nx.DiGraph[int]:
        """The mesh's cells and the ways between them, directed because a link may be one-way.

        A node has a `position` and three `corners`. An edge has a `kind` ("portal" or "link"),
        the two `ends` of that, and a `weight`, the metres from one cell's middle to the next's.
        """
        from outwit.plugins.space.navigation.graph import graph_of

        return graph_of(self._mesh, self.network.arrays[2])

    def snap(self, points: ArrayLike) -> tuple[Floats, Bools]:
        snapped, cells = self.locate(points)
        return snapped, cells != NONE

    def nearest(
        self, points: ArrayLike, reach: float, rise: float = math.inf
    ) -> tuple[Floats, Bools]:
        reach, rise = as_number(reach, "reach", 0), as_number(rise, "rise", 0, math.inf)
        nearest, cells = self.locate(points, _ignoring_walls(reach, rise))
        return nearest, cells != NONE

    def place(self, point: ArrayLike, what: str = "the point") -> Floats:
        return self.place_in_cell(point, what)[0]

    def border(self, centre: ArrayLike, radius: float, spacing: float) -> tuple[Floats, Floats]:
        mesh, (x, y) = self._mesh, as_point(centre, "centre")[:2].tolist()
        radius, spacing = as_number(radius, "radius", 0), as_number(spacing, "spacing", 0.01)
        marks = np.zeros(len(mesh.planes) // CELLS_PER_WORD + 1, np.uint32)
        out = np.empty((2, 2048, 3))
        while (count := border_points(mesh, (x, y, radius), spacing, marks, out)) > out.shape[1]:
            if count > MAX_SAMPLES:
                raise InputError(f"a spacing of {spacing:g} needs more than {MAX_SAMPLES:,} points")
            out = np.empty((2, count, 3))
        return out[0, :count], out[1, :count]

    def run(self, starts: ArrayLike, steps: ArrayLike) -> Floats:
        origins, cells = self.locate(starts)
        moves = as_points(steps, "steps")
        if len(moves) != len(cells):
            raise InputError(f"{len(cells)} starts do not pair with {len(moves)} steps")
        lengths = np.zeros(len(cells))
        straight_runs(self._mesh, origins, cells, moves, lengths)
        return lengths

    def router(self, start: ArrayLike, max_length: float = math.inf) -> Router:
        max_length = as_number(max_length, "max_length", 0, math.inf)
        return MeshRouter(
            self.network, self.locate, self.place_in_cell(start, "the start"), max_length
        )

    def path(self, start: ArrayLike, goal: ArrayLike) -> Path | None:
        origin = self.place_in_cell(start, "the start")
        end, cell = self.place_in_cell(goal, "the goal")
        router = MeshRouter(self.network, self.locate, origin, math.inf, goal=end)
        return router.to_cells(end[None], np.array([cell], np.int32)).path(0)

    def direct_legs(self, points: Floats) -> Routes:
        """The route from each walkable point to the next, where that is a line on one plane."""
        steps, planes = np.diff(points, axis=0), self._mesh.planes
        lengths = np.hypot(steps[:, 0], steps[:, 1])
        is_level = not len(self._mesh.relief.boxes) and (planes == planes[:1]).all()
        is_open = is_level & (self.run(points[:-1], steps) >= lengths * (1 - 1e-12)) & (lengths > 0)
        ends = np.stack((points[:-1], points[1:]), axis=1)[is_open].reshape(-1, 3)
        return Routes(np.where(is_open, lengths, np.inf), lambda: (ends, firsts_of(2 * is_open)))

    def _join(self, tiling: Tiling, *, warns: bool) -> Baked:
        """Make one mesh of the tiles, with its doors and links."""
        layout, body = tiling.layout, self.body
        doorways = Doorways(build_mesh(tiling), tiling.doorways(), layout)
        # The links' ends are located with every door open.
        self._mesh, self._walls = doorways.mesh, doorways.walls
        links, behind = self._links(warns=warns), {}
        for row, closed in links_across(links, layout, body).items():
            if (name := layout.door_names[row]) is None:
                links.lengths.reshape(-1, 2)[closed] = np.inf
            else:
                behind[name] = closed
        arrays, walls, islands = doorways.shutting(Doors(), links, behind)
        network = Network(arrays, islands)
        return Baked(layout, tiling, doorways, links, behind, Doors(), walls, network)

    def _baker(self, layout: Layout, body: Body) -> Baker:
        return FloorBaker(body, layout.planes)

    def locate(self, points: ArrayLike, leeway: Leeway | None = None) -> tuple[Floats, Ints]:
        """As `snap`, but with the cell of each point, or NONE."""
        grounded = self._level.ground(points)
        located, cells = np.empty(grounded.shape), np.empty(len(grounded), np.int32)
        find = nearest_points if len(cells) > FEW else few_nearest_points
        find(self._mesh, self._walls, grounded, leeway or self._snapping, located, cells)
        return located, cells

    def locate_distinct(
        self, points: Floats, reach: float, circle: tuple[float, float, float]
    ) -> tuple[Floats, Ints]:
        """What `nearest` finds for (n, 3) points in a circle, each place once, and the cells."""
        leeway = _ignoring_walls(as_number(reach, "reach", 0), math.inf)
        found, cells = np.empty(points.shape), np.empty(len(points), np.int32)
        out = (found, cells, new_table(len(points)))
        count = distinct_nearest(self._mesh, self._walls, points, leeway, circle, out)
        return found[:count], cells[:count]

    def place_in_cell(self, point: ArrayLike, what: str) -> tuple[Floats, int]:
        """As `place`, but with the point's cell."""
        given = as_point(point, what)
        located, cells = self.locate(given[None])
        if cells[0] != NONE:
            return located[0], int(cells[0])
        body = f"a body of radius {self.radius:g}"
        if not len(open_cells(self._mesh)):
            raise InputError(f"{what} {in_words(given)}: the level has no room for {body}")
        reach = 4 * self._snapping.reach
        while True:
            nearest, cells = self.locate(
                given, Leeway(reach, math.inf, math.inf, 1.0, math.inf, 0.0)
            )
            if cells[0] != NONE and math.dist(nearest[0], located[0]) <= reach:
                raise InputError(
                    f"{what} {in_words(given)} is inside a wall or off the floor for {body}; "
                    f"the nearest valid point is {in_words(nearest[0])}"
                )
            reach *= 4

    def _links(self, *, warns: bool) -> Links:
        """A link that a change of the level has covered is nothing to warn of."""
        links = self._level.links
        points = self._level.ground([end for link in links for end in (link.start, link.end)])
        landings, cells = self.locate(points)
        usable = (cells != NONE).reshape(-1, 2).all(axis=1)
        for end in np.flatnonzero((cells == NONE) & warns):
            _log.warning(
                "links[%d] is left out for radius %g: there is no room to stand at %s",
                *(end // 2, self.radius, in_words(points[end])),
            )
        ends = np.repeat(usable, 2)
        one_way = np.array([link.one_way for link in links], dtype=np.bool_)[usable]
        sizes = (len(self._mesh.points), len(self._mesh.planes))
        return build_links(points[ends], landings[ends], cells[ends], one_way, sizes)


def _ignoring_walls(reach: float, rise: float) -> Leeway:
    return Leeway(reach + FLUSH, rise + FLUSH, rise + FLUSH, _Z_WEIGHT, math.inf, 0.0)


def mesh_of(navigation: Navigation) -> Mesh:
    """The mesh of a navigation that a level gave."""
    assert isinstance(navigation, MeshNavigation)
    return navigation.network.arrays[0]


def are_alike(one: Navigation, other: Navigation) -> bool:
    """Whether two navigations that levels gave have the same cells and the same open links."""
    assert isinstance(one, MeshNavigation)
    assert isinstance(other, MeshNavigation)
    (mesh, _, links), (theirs, _, their_links) = one.network.arrays, other.network.arrays
    return (
        np.array_equal(mesh.points, theirs.points)
        and np.array_equal(mesh.corners, theirs.corners)
        and np.array_equal(links.lengths, their_links.lengths)
    )
