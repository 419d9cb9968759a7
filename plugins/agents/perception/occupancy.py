"""An occupancy map: where a threat may have gone since it was lost.

Each node of a lattice holds the cost of the likeliest way for the threat to get there unseen. The
node's probability is proportional to exp(-cost). Running costs a little, starting again after a
stop costs more, and being in view costs most. So the map spreads at the threat's speed, thins with
distance, and seeps back into places that were searched a while ago.
"""

from __future__ import annotations

import math
from collections.abc import Callable

import attrs
import numpy as np

from outwit.plugins.space.geometry.points import Bools, Floats
from outwit.plugins.space.kernels import kernel
from outwit.plugins.space.navigation import MeshNavigation, Navigation
from outwit.plugins.space.navigation.baking.mesh import NONE
from outwit.plugins.space.navigation.lattice import SIDE, Lattice, lattice_around
from outwit.plugins.space.navigation.mesh_navigation import are_alike

# A map starts with a small lattice around the last known position, and grows to the maximum size
# once it has spread over this share of the nodes.
_INITIAL_NODES, MAX_NODES, _GROW_AT = 1000, 8000, 0.75
# The costs of running a metre, of starting again after a stop, and of one step in view.
_METRE_COST, _RESTART_COST, _SEEN_COST = 1 / 25, 1.5, 3.0
# The seconds in which a place that was searched regains most of its chance.
_RECOVERY_TIME = 30.0
# Points ahead of the threat are likelier by this share, and points behind it less likely.
_HEADING_BIAS = 0.5
# How many metres off the walkable area a threat may be lost, as on a ladder or a crate.
_MAX_SNAP_DISTANCE = 5.0


@attrs.frozen(eq=False)
class Whereabouts:
    """Where a threat may be. Both arrays are empty for a threat that is not known.

    Attributes:
        points: (n, 3) places on the floor, about a metre apart.
        chances: (n,) the chance of each, which add up to 1.
    """

    points: Floats
    chances: Floats

    def sample(self, count: int, offset: float = 0.5) -> Floats:
        """(count, 3) points, each of which stands for an equal share of the chance.

        A likely point may come several times. `offset`, from 0 to 1, picks among equal samples.
        """
        if not len(self.points):
            return self.points
        shares = (np.arange(count) + offset) / count
        return self.points[np.searchsorted(self.chances.cumsum()[:-1], shares)]


NOWHERE = Whereabouts(np.empty((0, 3)), np.empty(0))


@attrs.frozen(eq=False)
class Origin:
    """The start of a map: the threat's last known motion, and the size and speed of its body."""

    time: float
    position: Floats
    velocity: Floats
    error: float
    speed: float
    radius: float
    height: float | None = None


@attrs.frozen(eq=False)
class OccupancyMap:
    """A map at one time. It is immutable, so searches on other threads can share it.

    Attributes:
        capacity: The maximum number of nodes in the lattice.
        costs: Each node's cost, or infinity if the threat cannot have set out for the node.
        arrivals: When the threat reaches each node at that cost, which may be after `time`.
        last_seen_times: When each node was last in view.
    """

    origin: Origin
    time: float
    navigation: Navigation
    capacity: int
    lattice: Lattice
    costs: Floats
    arrivals: Floats
    last_seen_times: Floats

    @classmethod
    def start(cls, origin: Origin, navigation: Navigation) -> OccupancyMap:
        """Return the map at the origin's time, spread over the origin's position error."""
        [start], [is_walkable] = navigation.snap(origin.position)
        if not is_walkable:
            [start], _ = navigation.nearest(origin.position, _MAX_SNAP_DISTANCE)
        time = origin.time - (origin.error + SIDE) / origin.speed
        seed = (start[None], np.zeros(1), np.array([time]), np.array([-math.inf]))
        return _build_map(origin, time, navigation, _INITIAL_NODES, *seed).spread(origin.time, None)

    def on_navigation(self, navigation: Navigation) -> OccupancyMap:
        """Return the map moved to another version of the level, as after a door has opened."""
        if navigation is self.navigation:
            return self
        if are_alike(navigation, self.navigation):
            return attrs.evolve(self, navigation=navigation)
        return self._rebuild(navigation, self.capacity)

    def spread(self, time: float, visible_points: Callable[[Floats], Bools] | None) -> OccupancyMap:
        """Return the map at a later time. `visible_points` tells which points are then in view."""
        points = self.lattice.points
        is_visible = visible_points(points) if visible_points else np.zeros(len(points), np.bool_)
        costs, arrivals = self.costs + _SEEN_COST * is_visible, self.arrivals.copy()
        state = (costs, arrivals, is_visible, np.ones(len(points), np.bool_))
        _spread(self.lattice, state, (float(self.time), float(time)), float(self.origin.speed))
        if self.capacity < MAX_NODES and (costs[int(_GROW_AT * self.capacity) :] < math.inf).any():
            return self._rebuild(self.navigation, MAX_NODES).spread(time, visible_points)
        last_seen_times = np.where(is_visible, time, self.last_seen_times)
        return attrs.evolve(
            self, time=time, costs=costs, arrivals=arrivals, last_seen_times=last_seen_times
        )

    def whereabouts(self) -> Whereabouts:
        """Return the probabilities. If no node is possible, use the last known position."""
        origin = self.origin
        nodes = np.flatnonzero((self.arrivals <= self.time) & (self.last_seen_times < self.time))
        if not len(nodes):
            return Whereabouts(origin.position[None].copy(), np.ones(1))
        points, costs = self.lattice.points[nodes], self.costs[nodes]
        chances = np.exp(costs.min() - costs)
        chances *= -np.expm1((self.last_seen_times[nodes] - self.time) / _RECOVERY_TIME)
        offsets = points[:, :2] - origin.position[:2]
        heading = origin.velocity[:2] / max(math.hypot(*origin.velocity[:2]), origin.speed / 2)
        chances *= 1 + _HEADING_BIAS * (offsets @ heading) / np.maximum(np.hypot(*offsets.T), SIDE)
        return Whereabouts(points, chances / chances.sum())

    def _rebuild(self, navigation: Navigation, capacity: int) -> OccupancyMap:
        # Node 0 is the origin. It stays first, because the new lattice is centred on it.
        kept = np.argsort(self.costs, kind="stable")[:capacity]
        kept = np.append(0, kept[self.costs[kept] < math.inf]) if len(kept) else kept
        fields = (self.lattice.points, self.costs, self.arrivals, self.last_seen_times)
        return _build_map(
            self.origin, self.time, navigation, capacity, *(each[kept] for each in fields)
        )


def _build_map(
    origin: Origin,
    time: float,
    navigation: Navigation,
    capacity: int,
    points: Floats,
    *fields: Floats,
) -> OccupancyMap:
    """Build a map on a new lattice from the costs, arrivals and last-seen times at some points."""
    assert isinstance(navigation, MeshNavigation)
    lattice, nodes = lattice_around(navigation, points, capacity)
    found = np.flatnonzero(nodes != NONE)
    cheapest = found[np.argsort(fields[0][found], kind="stable")]
    nodes, firsts = np.unique(nodes[cheapest], return_index=True)
    arrays = [np.full(len(lattice.points), default) for default in (math.inf, math.inf, -math.inf)]
    for array, field in zip(arrays, fields, strict=True):
        array[nodes] = field[cheapest[firsts]]
    return OccupancyMap(origin, time, navigation, capacity, lattice, *arrays)


@kernel
def _spread(
    lattice: Lattice,
    state: tuple[Floats, Floats, Bools, Bools],
    span: tuple[float, float],
    speed: float,
) -> None:
    """Relax every edge that the threat can start along within `span`. Open nodes need a visit."""
    (costs, arrivals, is_visible, is_open), (since, now) = state, span
    is_done = False
    while not is_done:
        is_done = True
        for node in range(len(costs)):
            if not is_open[node] or arrivals[node] > now:
                continue
            is_open[node], departure = False, max(arrivals[node], since)
            cost = costs[node] + (_RESTART_COST if arrivals[node] < since else 0.0)
            for edge in range(lattice.firsts[node], lattice.firsts[node + 1]):
                other, length = lattice.targets[edge], lattice.lengths[edge]
                new_cost = cost + _METRE_COST * length + _SEEN_COST * is_visible[other]
                if new_cost < costs[other] - 1e-9:
                    costs[other], arrivals[other] = new_cost, departure + length / speed
                    is_open[other] = True
                    is_done = is_done and (other > node or arrivals[other] > now)
