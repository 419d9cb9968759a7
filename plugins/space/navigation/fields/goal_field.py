"""One search that spreads backwards from a goal.

It serves as a flow field does, but on the mesh itself: so its routes are exact, and respect all
that a single route does.
"""

from __future__ import annotations

import copy
import math

import numpy as np

from outwit.plugins.space.geometry.points import Floats, Ints
from outwit.plugins.space.kernels import brief
from outwit.plugins.space.navigation.costs import CheapestRouter, CostMap
from outwit.plugins.space.navigation.mesh_navigation import MeshNavigation
from outwit.plugins.space.navigation.routes import Path, Routes, Traced, arrays_of

# A batch costs about as much as this many single routes, and this share of its own number.
_MIN_ASKED, _ASKED_SHARE = 16, 1 / 16


class GoalField:
    """The cheapest routes to a goal. An answer does not depend on what was asked before.

    It raises `InputError` if the goal is in a wall or off the floor.
    """

    def __init__(self, navigation: MeshNavigation, goal: Floats, cost_map: CostMap | None) -> None:
        backwards, start = _with_links_reversed(navigation), navigation.place(goal, "the goal")
        self._router, self._cost_map = backwards.router(start), cost_map
        self._asked = 0
        self._prefetched: dict[bytes, tuple[Routes, int]] = {}
        if cost_map is not None:
            everywhere = math.inf, math.inf
            self._router = CheapestRouter(backwards, cost_map, self._router, start, *everywhere)

    def routes_from(self, starts: Floats) -> Routes:
        """The route from each of (n, 3) points. One that does not snap has none."""
        outward = self._router.to(starts)
        points, offsets = arrays_of(outward)
        _reverse_each(points := points.copy(), offsets)
        routes = Routes(outward.lengths, lambda: Traced(points, offsets))
        return self._cost_map.priced(routes) if self._cost_map else routes

    def path_from(self, start: Floats, likely_next: Floats) -> Path | None:
        """The route from one (x, y, z).

        After many such calls, it reads the routes from all of (n, 3) `likely_next` in one batch.
        """
        if (found := self._prefetched.get(start.tobytes())) is not None:
            return found[0].path(found[1])
        self._asked += 1
        if self._asked > _MIN_ASKED + len(likely_next) * _ASKED_SHARE and self._cost_map is None:
            self._asked, routes = 0, self.routes_from(starts := np.array(likely_next))
            self._prefetched = {each.tobytes(): (routes, row) for row, each in enumerate(starts)}
        outward = self._router.to(start[None])
        if (length := outward.lengths.item(0)) == math.inf:
            return None
        cost = outward.costs.item(0) if self._cost_map else length
        return Path(arrays_of(outward).points[::-1].copy(), length, cost)


def _with_links_reversed(navigation: MeshNavigation) -> MeshNavigation:
    """The same mesh, on which each one-way link leads the other way."""
    network = navigation.network
    mesh, turns, links = network.arrays
    lengths = links.lengths.reshape(-1, 2)[:, ::-1].flatten()
    backwards = copy.copy(navigation)
    arrays = mesh, turns, links._replace(lengths=lengths)
    backwards.network = network.with_doors(arrays, network.islands) if len(lengths) else network
    return backwards


@brief
def _reverse_each(points: Floats, offsets: Ints) -> None:
    for route in range(len(offsets) - 1):
        first, last = offsets[route], offsets[route + 1] - 1
        for step in range(np.int64(last - first + 1) // 2):
            for axis in range(3):
                one, other = points[first + step, axis], points[last - step, axis]
                points[first + step, axis], points[last - step, axis] = other, one
