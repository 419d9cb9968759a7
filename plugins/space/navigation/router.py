"""One search over a mesh, and the pool of memory that searches borrow from."""

from __future__ import annotations

import functools
import math
from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

from outwit import OutwitError
from outwit.plugins.space.geometry.points import Floats, Ints
from outwit.plugins.space.navigation.baking.links import Links
from outwit.plugins.space.navigation.baking.mesh import Mesh, Turns
from outwit.plugins.space.navigation.routes import Routes, Traced
from outwit.plugins.space.navigation.searching import search, trace
from outwit.plugins.space.navigation.searching.frontier import Frontier, new_frontier, reset
from outwit.plugins.space.navigation.service import Router

_FIRST_CAPACITY = 1 << 14
_MOST_CAPACITY = 1 << 26
_MOST_SPARES = 8
_POINTS_PER_ROUTE, _POINTS_PER_UNEVEN_ROUTE = 16, 64


class Network:
    """A mesh with its links, and spare frontiers, so that a search allocates nothing."""

    def __init__(self, arrays: tuple[Mesh, Turns, Links], islands: Ints) -> None:
        self.arrays, self.islands, mesh = arrays, islands, arrays[0]
        self.is_planar = not len(mesh.relief.boxes) and bool((mesh.planes == mesh.planes[:1]).all())
        some = mesh.corners.reshape(-1, 3)[:: len(mesh.planes) // 4096 + 1]
        sides = mesh.points[some[:, 0]] - mesh.points[some[:, 1]]
        # Windows within this many metres of the front of a search are opened out of turn.
        self.slack = 2 * float(np.hypot(*sides.T).mean()) if len(sides) else 0.0
        self._capacity = _FIRST_CAPACITY
        self._spares: list[Frontier] = []

    def __getstate__(self) -> dict[str, object]:
        return {**vars(self), "_spares": []}

    def with_doors(self, arrays: tuple[Mesh, Turns, Links], islands: Ints) -> Network:
        """The same mesh with other doors shut. The two share their spare frontiers."""
        network = object.__new__(Network)
        vars(network).update(vars(self), arrays=arrays, islands=islands)
        return network

    def borrow(self, larger_than: int = 0) -> Frontier:
        """A frontier with room for more than this many windows."""
        self._capacity = max(self._capacity, 2 * larger_than)
        if self._capacity > _MOST_CAPACITY:
            self._capacity = _FIRST_CAPACITY
            raise OutwitError("the path search outgrew its memory limit; give it a shorter limit")
        try:
            while len((spare := self._spares.pop()).windows) <= larger_than:
                pass
        except IndexError:
            mesh, _, links = self.arrays
            points = np.concatenate((mesh.points, links.landings[:, :2]))
            return new_frontier(points, len(mesh.planes), self._capacity)
        return spare

    def give_back(self, frontier: Frontier) -> None:
        """Keep a frontier that nothing reads any more."""
        if len(self._spares) < _MOST_SPARES:
            self._spares.append(frontier)

    def drop_spares(self) -> None:
        """Free the spare frontiers, which can be larger than the mesh itself."""
        self._spares.clear()


class Search:
    """A frontier on loan from a network. It goes back when no router or route refers to it."""

    def __init__(self, network: Network, frontier: Frontier) -> None:
        self.network, self.frontier = network, frontier
        # False while a kernel is at work on it, and for good if that work never ends.
        self.is_sound = True

    def __del__(self) -> None:
        if self.is_sound:
            self.network.give_back(self.frontier)

    def resolve(self, targets: tuple[Floats, Ints], results: tuple[Floats, Ints]) -> bool:
        """Carry the search on as far as the targets need. False if it ran out of room."""
        network, self.is_sound = self.network, False
        self.is_sound = search.resolve(
            network.arrays, self.frontier, network.islands, targets, results
        )
        return self.is_sound

    def trace(self, ends: Floats, windows: Ints) -> Traced:
        """The points of routes that it found. What they are read from never changes afterwards."""
        (mesh, _, links), is_planar = self.network.arrays, self.network.is_planar
        each = _POINTS_PER_UNEVEN_ROUTE if len(mesh.relief.boxes) else _POINTS_PER_ROUTE
        offsets, room = np.empty(len(ends) + 1, dtype=np.int32), each * (len(ends) + 4)
        while True:
            out = (np.empty((room, 3)), offsets)
            if trace.trace_routes(mesh, links, self.frontier, (ends, windows), is_planar, out):
                return Traced(out[0][: offsets[-1]], offsets)
            room *= 4


class MeshRouter(Router):
    """A search from a point in a cell.

    Given a `goal`, it heads for that and answers for no other target. Given `circle`, the distance
    within which most targets lie, it is quicker for those.

    It needs no lock. A call takes the search for itself, and a call that finds it taken starts
    another; the answers do not depend on what a search was asked before.
    """

    def __init__(
        self,
        network: Network,
        locate: Callable[[ArrayLike], tuple[Floats, Ints]],
        start: tuple[Floats, int],
        max_length: float,
        circle: float = math.inf,
        goal: Floats | None = None,
    ) -> None:
        self._network, self._locate = network, locate
        point, cell = start
        aim = (math.nan, math.nan) if goal is None else (float(goal[0]), float(goal[1]))
        slack = network.slack if goal is None else network.slack / 64
        self._start = (cell, (float(point[0]), float(point[1])), (*aim, max_length, slack, circle))
        self._idle: list[Search] = []

    def to(self, targets: ArrayLike) -> Routes:
        return self.to_cells(*self._locate(targets))

    def to_cells(self, points: Floats, cells: Ints) -> Routes:
        """As `to`, for points that are known to lie in these cells of the mesh."""
        lengths, windows = np.empty(len(cells)), np.empty(len(cells), dtype=np.int32)
        try:
            current = self._idle.pop()
        except IndexError:
            current = self._new_search()
        while not current.resolve((points, cells), (lengths, windows)):
            current = self._new_search(larger_than=len(current.frontier.windows))
        self._idle.append(current)
        return Routes(lengths, functools.partial(current.trace, points, windows))

    def _new_search(self, larger_than: int = 0) -> Search:
        frontier = self._network.borrow(larger_than)
        reset(frontier, *self._start)
        return Search(self._network, frontier)
