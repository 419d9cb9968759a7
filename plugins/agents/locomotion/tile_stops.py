"""Where walkers stop when they move tile by tile: in the middle of a tile, and one to a tile."""

from __future__ import annotations

import math
from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from outwit.plugins.agents.locomotion.planning import Planner
from outwit.plugins.agents.locomotion.route import RouteTables
from outwit.plugins.agents.roster import Roster
from outwit.plugins.space.geometry.points import Bools, Floats, Ints
from outwit.plugins.space.navigation import Path


class TakenTiles(NamedTuple):
    """The tiles on which others stand, or are going to stop, as sorted `keys`."""

    size: float
    keys: NDArray[np.complex128]

    @classmethod
    def of(cls, size: float, points: Floats) -> TakenTiles:
        """The tiles that these points are in."""
        return cls(size, np.sort(np.append(_keys_of(points, size), math.inf)))

    def is_free(self, points: Floats) -> Bools:
        """Whether each of (n, 3) points is in none of them."""
        keys = _keys_of(points, self.size)
        is_free: Bools = self.keys[self.keys.searchsorted(keys)] != keys
        return is_free


class _Walkers(Protocol):
    tables: RouteTables

    @property
    def rows(self) -> Ints: ...


class TileStops:
    """Keeps walkers from stopping on one tile. They pass through one another on the way.

    A walker has the tile at its route's end, or else the one that it stands on; and that of its
    destination, even while it is away from it. An actor that the game has added has its own.
    """

    def __init__(self, walkers: _Walkers, roster: Roster, size: float) -> None:
        self._destinations: dict[int, Floats] = {}
        self._walkers, self._roster, self._size = walkers, roster, size

    def hold(self, row: int, destination: Floats | None) -> None:
        """Note the destination of the walker in this row."""
        if destination is None:
            self._destinations.pop(row, None)
        else:
            self._destinations[row] = destination

    def taken(self, row: int, leader: Floats | None = None) -> TakenTiles:
        """The tiles that are not for the walker in this row, such as that of one it follows."""
        tables, rows = self._walkers.tables, self._walkers.rows
        tables.bodies.read()
        feet, bodies = tables.bodies.table.vector("x"), tables.walkers.column("body")
        rows = rows[rows != row]
        points, ends = feet[bodies[rows]], tables.walkers.column("end")[rows]
        points[ends > 0] = tables.waypoints.vector("x")[ends[ends > 0] - 1]
        added = {body.row for body in self._roster.actors.values()}
        more = [point for other, point in self._destinations.items() if other != row]
        more += [feet[body] for body in added and added.difference(bodies[self._walkers.rows])]
        more += [] if leader is None else [leader]
        return TakenTiles.of(self._size, np.concatenate((points, np.reshape(more, (-1, 3)))))


def path_to_vacant(planner: Planner, taken: TakenTiles, end: Floats, side: Floats) -> Path | None:
    """The path to the vacant tile that is the shortest walk from `end`, if there is one.

    Of several, it is the nearest to the point `side`.
    """
    navigation, reached, rings = planner.navigation, 0, 2
    [end], [can_stand] = navigation.snap(end)
    while can_stand:
        offsets = np.mgrid[-rings : rings + 1, -rings : rings + 1, :1].reshape(3, -1).T
        tiles = end + offsets * taken.size
        lengths = navigation.router(end, rings * taken.size).to(tiles).lengths
        tiles, lengths = tiles[lengths < math.inf], lengths[lengths < math.inf]
        if (is_free := taken.is_free(tiles)).any():
            gaps = np.linalg.norm(tiles[is_free] - side, axis=1)
            return planner.path_to(tiles[is_free][np.lexsort((gaps, lengths[is_free]))[0]])
        if len(tiles) == reached:
            break
        reached, rings = len(tiles), 2 * rings
    return None


def _keys_of(points: Floats, size: float) -> NDArray[np.complex128]:
    """Each point's tile as the number x + iy."""
    return np.floor(points[:, :2] / size).view(np.complex128)[:, 0]
