"""Navigation from tile to tile."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from outwit import InputError
from outwit.plugins.space.geometry.caching import cached_property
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
from outwit.plugins.space.geometry.shapes import Box
from outwit.plugins.space.geometry.tolerances import FLUSH
from outwit.plugins.space.navigation.costs import CostMap
from outwit.plugins.space.navigation.grids.jumps import jump_to_goal
from outwit.plugins.space.navigation.grids.locate import (
    nearest_tiles,
    straight_runs,
    tiles_by_walls,
)
from outwit.plugins.space.navigation.grids.raster import DX, DY, NO_TILE, Raster
from outwit.plugins.space.navigation.grids.router import (
    CheapestSearch,
    GridRouter,
    direct_legs,
    routes_in,
)
from outwit.plugins.space.navigation.grids.search import Aim
from outwit.plugins.space.navigation.routes import Path, Routes
from outwit.plugins.space.navigation.service import Navigation, Router

if TYPE_CHECKING:
    import networkx as nx

# A point snaps to a free tile from this many tiles outside it. The middle of a wall's does not.
_SNAP_REACH = 0.45
_STEP_OF = {offset: step for step, offset in enumerate(zip(DX, DY, strict=True))}


class GridNavigation(Navigation):
    """Bodies stand in the middles of tiles, and step to 4 or 8 neighbours.

    The walkable area is the free tiles, and a point in one is moved to its middle. Users see only
    the `Navigation` interface.
    """

    def __init__(self, level: LevelLike, raster: Raster, steps: int, radius: float) -> None:
        self.radius, self.tile_size = radius, raster.size
        self._level, self._raster, self._steps = level, raster, steps
        self._snapping = (_SNAP_REACH * raster.size, level.step_height + FLUSH, level.headroom)

    @cached_property
    def graph(self) -> nx.Graph[Any]:
        """A node (x, y) with a `position` for each free tile, and a `weight` for each step."""
        import networkx as nx

        raster = self._raster
        graph: nx.Graph[Any] = nx.Graph()
        for tile in np.flatnonzero(raster.free).tolist():
            x, y = raster.left + tile % raster.columns, raster.top + tile // raster.columns
            position = ((x + 0.5) * raster.size, (y + 0.5) * raster.size, raster.z)
            graph.add_node((x, y), position=position)
            for (dx, dy), step in _STEP_OF.items():
                if self._is_open(tile, step):
                    weight = math.hypot(dx, dy) * raster.size
                    graph.add_edge((x, y), (x + dx, y + dy), weight=weight)
        return graph

    def snap(self, points: ArrayLike) -> tuple[Floats, Bools]:
        snapped, tiles = self._locate(points)
        return snapped, tiles != NO_TILE

    def nearest(
        self, points: ArrayLike, reach: float, rise: float = math.inf
    ) -> tuple[Floats, Bools]:
        reach, rise = as_number(reach, "reach", 0), as_number(rise, "rise", 0, math.inf) + FLUSH
        nearest, tiles = self._locate(points, (reach, rise, rise))
        return nearest, tiles != NO_TILE

    def place(self, point: ArrayLike, what: str = "the point") -> Floats:
        return self._place(point, what)[0]

    def border(self, centre: ArrayLike, radius: float, spacing: float) -> tuple[Floats, Floats]:
        """The free tiles beside walls, each once."""
        as_number(spacing, "spacing", 0.01)
        x, y = as_point(centre, "centre")[:2].tolist()
        circle, out = (x, y, as_number(radius, "radius", 0)), np.empty((2, 1024, 3))
        while (count := tiles_by_walls(self._raster, circle, out)) > out.shape[1]:
            out = np.empty((2, count, 3))
        return out[0, :count], out[1, :count]

    def run(self, starts: ArrayLike, steps: ArrayLike) -> Floats:
        tiles, moves = self._locate(starts)[1], as_points(steps, "steps")
        if len(moves) != len(tiles):
            raise InputError(f"{len(tiles)} starts do not pair with {len(moves)} steps")
        lengths = np.empty(len(tiles))
        straight_runs(self._raster, tiles, moves, lengths)
        return lengths

    def router(self, start: ArrayLike, max_length: float = math.inf) -> Router:
        max_length = as_number(max_length, "max_length", 0, math.inf)
        return GridRouter(self._raster, self._locate, self._aim(start, None, max_length))

    def path(self, start: ArrayLike, goal: ArrayLike) -> Path | None:
        aim = self._aim(start, goal, math.inf)
        states = jump_to_goal(self._raster, aim)
        return routes_in(self._raster, states, math.inf, np.array([aim.goal], np.int32)).path(0)

    def direct_legs(self, points: Floats) -> Routes:
        """The route from each tile's middle to the next, where nothing is in its way."""
        return direct_legs(self._raster, self._steps, self._locate(points)[1])

    def cheapest_search(
        self, cost_map: CostMap, start: Floats, max_length: float, box: Box, goal: Floats | None
    ) -> Callable[[Routes, ArrayLike], Routes]:
        """A function from the shortest routes, and their targets, to the cheapest."""
        aim = self._aim(start, goal, max_length)
        return CheapestSearch(self._raster, self._locate, aim, cost_map, box).improve

    def end_of_step(self, feet: Floats, waypoint: Floats) -> Floats | None:
        """The middle at which a body on its way to a waypoint can next stop or turn.

        If the step that it is on has been closed, that is the one of the tile that it is in.
        """
        [middle], [tile] = self._locate(feet)
        if tile == NO_TILE:
            return None
        way = np.rint((waypoint - middle)[:2] / self.tile_size)
        step = _STEP_OF.get(tuple(way.astype(int).tolist()))
        goes_on = step is not None and self._is_open(tile, step)
        end: Floats = waypoint if goes_on and (feet - middle)[:2] @ way > FLUSH else middle
        return end

    def _is_open(self, tile: int, step: int) -> bool:
        return step < self._steps and bool(self._raster.moves[tile] >> step & 1)

    def _aim(self, start: ArrayLike, goal: ArrayLike | None, max_length: float) -> Aim:
        first = self._place(start, "the start")[1]
        last = NO_TILE if goal is None else self._place(goal, "the goal")[1]
        return Aim(self._steps, first, last, max_length / self.tile_size, is_priced=False)

    def _locate(
        self, points: ArrayLike, leeway: tuple[float, float, float] | None = None
    ) -> tuple[Floats, Ints]:
        located = self._level.ground(points).copy()
        tiles = np.empty(len(located), np.int32)
        nearest_tiles(self._raster, leeway or self._snapping, located, tiles)
        return located, tiles

    def _place(self, point: ArrayLike, what: str) -> tuple[Floats, int]:
        given = as_point(point, what)
        located, tiles = self._locate(given[None])
        if tiles[0] != NO_TILE:
            return located[0], int(tiles[0])
        body = f"a body of radius {self.radius:g}"
        located, tiles = self._locate(given[None], (math.inf, math.inf, math.inf))
        if tiles[0] == NO_TILE:
            raise InputError(f"{what} {in_words(given)}: no tile has room for {body}")
        raise InputError(
            f"{what} {in_words(given)} is on no tile that has room for {body}; "
            f"the nearest valid point is {in_words(located[0])}"
        )
