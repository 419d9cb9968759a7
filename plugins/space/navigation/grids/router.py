"""Routes from one tile: the shortest, or the cheapest under a cost map."""

from __future__ import annotations

import functools
from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

from outwit.plugins.space.geometry.caching import cached_property
from outwit.plugins.space.geometry.grid import firsts_of
from outwit.plugins.space.geometry.points import Floats, Ints
from outwit.plugins.space.geometry.shapes import Box
from outwit.plugins.space.geometry.tolerances import FLUSH
from outwit.plugins.space.navigation.costs import NO_AREAS, CostMap
from outwit.plugins.space.navigation.grids import search
from outwit.plugins.space.navigation.grids.raster import DX, DY, Bytes, Raster, middles_of
from outwit.plugins.space.navigation.routes import Routes, Traced, arrays_of, replaced
from outwit.plugins.space.navigation.service import Router
from outwit.plugins.space.navigation.weights.field import Field, route_surcharges
from outwit.plugins.space.navigation.weights.view import NO_VIEW, View

Locate = Callable[[ArrayLike], tuple[Floats, Ints]]

_NO_COSTS = CostMap(NO_AREAS, np.empty((0, 6))).field()
# By a step's x and y, its bit in `Raster.moves`.
_STEP_BITS = np.zeros((3, 3), np.uint8)
_STEP_BITS[DX, DY] = 1 << np.arange(8)


class GridRouter(Router):
    """A search from a tile. Each route has a point at the middle of every tile on it.

    It needs no lock: a call takes the search, and one that finds it taken starts another.
    """

    def __init__(self, raster: Raster, locate: Locate, aim: search.Aim) -> None:
        self._raster, self._locate, self._aim = raster, locate, aim
        self._idle: list[search.Search] = []

    def to(self, targets: ArrayLike) -> Routes:
        return self.to_tiles(self._locate(targets)[1])

    def to_tiles(self, tiles: Ints, field: Field = _NO_COSTS) -> Routes:
        """As `to`. A priced search must be given the same weights each time."""
        raster, aim = self._raster, self._aim
        try:
            current = self._idle.pop()
        except IndexError:
            current = search.Search.starting(raster, aim.start)
        while not search.resolve(raster, field, aim, current, tiles):
            current = current.enlarged()
        routes = routes_in(raster, current.states, aim.limit, tiles)
        self._idle.append(current)
        return routes


class CheapestSearch:
    """Improves on the shortest routes. It works out which tiles are in view within `box`."""

    def __init__(
        self, raster: Raster, locate: Locate, aim: search.Aim, cost_map: CostMap, box: Box
    ) -> None:
        self._raster, self._locate, self._cost_map, self._box = raster, locate, cost_map, box
        self._router = GridRouter(raster, locate, aim._replace(is_priced=True))

    def improve(self, shortest: Routes, targets: ArrayLike) -> Routes:
        """The cheapest routes to the targets, given the shortest."""
        field, extras = self._cost_map.field(self._view), np.empty(len(shortest))
        route_surcharges(field, *arrays_of(shortest), extras)
        lengths = np.where(shortest.reachable, shortest.lengths, 0.0)
        if len(dear := np.flatnonzero(extras > (field.least - 1) * lengths + FLUSH)):
            cheapest = self._router.to_tiles(self._locate(targets)[1][dear], field)
            shortest = replaced(shortest, dear, cheapest, np.arange(len(dear)))
        return self._cost_map.priced(shortest)

    @cached_property
    def _view(self) -> View:
        """A lattice whose squares are the tiles."""
        if (watch := self._cost_map.watch) is None:
            return NO_VIEW
        raster, origin = self._raster, (self._raster.left, self._raster.top)
        corners = np.reshape(self._box, (2, 2)) // raster.size - origin
        (x0, y0), (x1, y1) = corners.clip(0, (raster.columns - 1, raster.rows - 1)).astype(int)
        tiles = np.arange(y0, y1 + 1)[:, None] * raster.columns + np.arange(x0, x1 + 1)
        tiles = tiles.ravel().astype(np.int32)
        shares, is_free = np.ones(len(tiles), np.float32), raster.free[tiles]
        shares[is_free] = watch.sees(middles_of(raster, tiles[is_free]))
        return NO_VIEW._replace(
            left=float((raster.left + x0) * raster.size),
            bottom=float((raster.top + y0) * raster.size),
            per_metre=1 / raster.size,
            columns=int(x1 - x0 + 1),
            rows=int(y1 - y0 + 1),
            flat_shares=shares,
        )


def routes_in(raster: Raster, states: Bytes, limit: float, tiles: Ints) -> Routes:
    """The routes of at most `limit` tiles that a search has found to these tiles."""
    lengths, offsets = np.empty(len(tiles)), np.empty(len(tiles) + 1, np.int32)
    search.measure(raster, states, limit, tiles, (lengths, offsets))
    return Routes(lengths, functools.partial(_traced, raster, states, tiles, offsets))


def direct_legs(raster: Raster, steps: int, tiles: Ints) -> Routes:
    """From each free tile to the next, the route over open ground; none if a step of it is closed.

    As in `jumps`, the diagonal steps come first; or with four steps, those in y.
    """
    rows, columns = np.divmod(tiles, raster.columns)
    dx, dy = np.diff(columns), np.diff(rows)
    wide, deep = np.abs(dx), np.abs(dy)
    counts = 1 + (np.maximum(wide, deep) if steps == 8 else wide + deep)
    offsets, legs = firsts_of(counts), np.arange(len(counts)).repeat(counts)
    taken = np.arange(len(legs)) - offsets[legs]
    x = np.sign(dx)[legs] * (taken if steps == 8 else taken - deep[legs]).clip(0, wide[legs])
    y = np.sign(dy)[legs] * np.minimum(taken, deep[legs])
    visited = (tiles[legs] + y * raster.columns + x).astype(np.int32)
    # From the end of one leg to the start of the next is no step.
    bits = _STEP_BITS[np.diff(x).clip(-1, 1), np.diff(y).clip(-1, 1)] * (taken[1:] > 0)
    diagonals = np.minimum(wide, deep) * (steps == 8)
    lengths = (counts - 1 - diagonals + diagonals * search.ROOT_2) * raster.size
    lengths[legs[1:][raster.moves[visited[:-1]] & bits != bits]] = np.inf
    is_open = lengths < np.inf
    points = middles_of(raster, visited[is_open[legs]])
    return Routes(lengths, lambda: Traced(points, firsts_of(counts * is_open)))


def _traced(raster: Raster, states: Bytes, tiles: Ints, offsets: Ints) -> Traced:
    """The state of a settled tile never changes, so this may run while the search goes on."""
    points = np.empty((offsets[-1], 3))
    search.trace(raster, states, tiles, offsets, points)
    return Traced(points, offsets)
