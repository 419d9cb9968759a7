"""Navigation along a game's own waypoint graph."""

from __future__ import annotations

import itertools
import math
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, Protocol

import numpy as np
import shapely
from numpy.typing import ArrayLike

from outwit import InputError, quote
from outwit.plugins.space.geometry.grid import firsts_of
from outwit.plugins.space.geometry.parts import LevelLike
from outwit.plugins.space.geometry.points import (
    Bools,
    Floats,
    Ints,
    as_number,
    as_point,
    as_points,
    in_words,
    read_only,
)
from outwit.plugins.space.geometry.shapes import Rows
from outwit.plugins.space.geometry.tolerances import FLUSH
from outwit.plugins.space.navigation.routes import Routes
from outwit.plugins.space.navigation.service import Navigation, Router
from outwit.plugins.space.sight import Sight

if TYPE_CHECKING:
    import networkx as nx

_SNAP_REACH = 1.0
# An agent that is off the graph walks straight to it from this far.
_JOIN_REACH = 50.0
_KNEE = np.array([0.0, 0.0, 0.5])


class _LevelWithSight(LevelLike, Protocol):
    @property
    def sight(self) -> Sight: ...


class WaypointNavigation(Navigation):
    """Bodies keep to the edges of a networkx graph, which is copied when the world is made.

    A node's place is its `position` or `pos` attribute, or else the node itself. An edge is as
    long as its `weight`, or else as the straight line. A directed edge leads one way.
    """

    def __init__(self, graph: nx.Graph[Any], level: _LevelWithSight) -> None:
        import networkx as nx

        if not isinstance(graph, nx.Graph) or not len(graph):
            raise InputError(
                f"navigation: expected a networkx graph of waypoints, got {quote(graph)}"
            )
        self._given, self._level = graph, level
        places = [
            as_point(data.get("position", data.get("pos", node)), f"the position of {quote(node)}")
            for node, data in graph.nodes(data=True)
        ]
        self.points = read_only(level.ground(places))
        number = {node: row for row, node in enumerate(graph)}
        self.ways: nx.DiGraph[int] = nx.DiGraph()
        # Each waypoint has an edge to itself, so that one with no others can still be stood on.
        self.ways.add_weighted_edges_from((row, row, 0.0) for row in number.values())
        for one, other, data in graph.to_directed(as_view=True).edges(data=True):
            ends = number[one], number[other]
            weight = data.get("weight", math.dist(self.points[ends[0]], self.points[ends[1]]))
            weight = as_number(weight, f"the weight of {quote((one, other))}", 0)
            if weight < self.ways.get_edge_data(*ends, {"weight": math.inf})["weight"]:
                self.ways.add_edge(*ends, weight=weight)
        self.edges = np.array(self.ways.edges, dtype=np.intp)
        lines = np.asarray(shapely.multipoints(self.points[self.edges]))
        self._edge_tree = shapely.STRtree(shapely.envelope(lines))
        self._point_tree = shapely.STRtree(np.asarray(shapely.points(self.points)))

    @property
    def graph(self) -> nx.Graph[Any]:
        """The game's graph."""
        return self._given

    def snap(self, points: ArrayLike) -> tuple[Floats, Bools]:
        snapped = np.array(self._level.ground(points))
        rows, _, _, nearest = self.onto_edges(snapped, _SNAP_REACH)
        snapped[rows] = nearest
        return snapped, np.isin(np.arange(len(snapped)), rows)

    def nearest(
        self, points: ArrayLike, reach: float, rise: float = math.inf
    ) -> tuple[Floats, Bools]:
        """The nearest waypoints however far off, since there is nowhere else to stand."""
        grounded = self._level.ground(points)
        nearest = self._point_tree.nearest(shapely.points(grounded))
        gaps = np.linalg.norm(self.points[nearest] - grounded, axis=1)
        # One that is nearer in 3D, on another storey, is no farther than that in the ground plane.
        rows, others = self._point_tree.query(shapely.points(grounded), "dwithin", gaps + FLUSH)
        order = np.lexsort((np.linalg.norm(self.points[others] - grounded[rows], axis=1), rows))
        nearest = others[order][np.unique(rows[order], return_index=True)[1]]
        return self.points[nearest], np.abs(
            self.points[nearest, 2] - grounded[:, 2]
        ) <= rise + FLUSH

    def place(self, point: ArrayLike, what: str = "the point") -> Floats:
        grounded: Floats = self._level.ground(as_point(point, what))[0]
        self.entry(grounded, what)
        return grounded

    def border(self, centre: ArrayLike, radius: float, spacing: float) -> tuple[Floats, Floats]:
        """The waypoints within the circle, since a graph has no other edge."""
        middle, radius = as_point(centre, "centre"), as_number(radius, "radius", 0)
        near = self._point_tree.query(shapely.Point(middle), "dwithin", radius)
        return self.points[np.sort(near)], np.zeros((len(near), 3))

    def run(self, starts: ArrayLike, steps: ArrayLike) -> Floats:
        origins, moves = self._level.ground(starts) + _KNEE, as_points(steps, "steps")
        if len(moves) not in (1, len(origins)) and len(origins) != 1:
            raise InputError(f"{len(origins)} starts do not pair with {len(moves)} steps")
        hits = self._level.sight.cast(origins, origins + moves, blocks="movement")
        runs: Floats = np.minimum(hits.distance, np.linalg.norm(moves, axis=1))
        return runs

    def router(self, start: ArrayLike, max_length: float = math.inf) -> Router:
        max_length = as_number(max_length, "max_length", 0, math.inf)
        return _WaypointRouter(self, self._level, self.place(start, "the start"), max_length)

    def onto_edges(self, points: Floats, reach: float) -> tuple[Rows, Rows, Floats, Floats]:
        """The nearest place on an edge with no wall in the way, for the points that have one.

        Returns their rows, the edges, the fractions along them, and the places.
        """
        rows, edges = self._edge_tree.query(shapely.points(points), "dwithin", reach)
        starts, ends = self.points[self.edges[edges, 0]], self.points[self.edges[edges, 1]]
        steps = ends - starts
        squares = np.maximum((steps * steps).sum(axis=1), 1e-300)
        shares = np.clip(((points[rows] - starts) * steps).sum(axis=1) / squares, 0, 1)
        places = starts + shares[:, None] * steps
        gaps = np.linalg.norm(places - points[rows], axis=1)
        open_way = self._level.sight.clear(points[rows] + _KNEE, places + _KNEE, blocks="movement")
        order = np.lexsort((squares, gaps.round(9), rows))
        order = order[((gaps <= FLUSH) | (open_way & (gaps <= reach)))[order]]
        best = order[np.unique(rows[order], return_index=True)[1]]
        return rows[best], edges[best], shares[best], places[best]

    def entry(self, point: Floats, what: str) -> tuple[int, float, Floats]:
        """The edge, the fraction and the place at which a body at this point joins the graph."""
        for reach in (_SNAP_REACH, _JOIN_REACH):
            rows, edges, shares, places = self.onto_edges(point[None], reach)
            if len(rows):
                return int(edges[0]), float(shares[0]), places[0]
        raise InputError(
            f"{what} {in_words(point)} has no straight way to the waypoint graph; "
            f"the nearest valid point is {in_words(self.nearest(point, 0.0)[0][0])}"
        )

    def priced_router(
        self, start: Floats, max_length: float, price: Callable[[Routes], Floats]
    ) -> Router:
        """A search for the cheapest routes, given what each of a batch of routes costs."""
        ends = self.points[self.edges]
        lengths = np.linalg.norm(ends[:, 1] - ends[:, 0], axis=1)
        edges = Routes(lengths, lambda: (ends.reshape(-1, 3), firsts_of([2] * len(ends))))
        rates = (price(edges) + FLUSH) / (lengths + FLUSH)
        by_edge = dict(zip(map(tuple, self.edges.tolist()), rates.tolist(), strict=True))
        return _WaypointRouter(self, self._level, start, max_length, by_edge)


class _WaypointRouter(Router):
    """`rates` are what each edge's weight is multiplied by, in choosing a route."""

    def __init__(
        self,
        navigation: WaypointNavigation,
        level: LevelLike,
        start: Floats,
        max_length: float,
        rates: dict[tuple[int, ...], float] | None = None,
    ) -> None:
        import networkx as nx

        self._navigation, self._start, self._max_length = navigation, start, max_length
        self._level, self._rates = level, rates or {}
        self._edge, self._share, self._entry = navigation.entry(start, "the start")
        self._approach = math.dist(start, self._entry)
        options: dict[str, Any] = {"weight": self._cost} if rates else {"cutoff": max_length}
        self._searches: list[tuple[Any, ...]] = [
            (length, cost, *nx.single_source_dijkstra(navigation.ways, node, **options))
            for node, length, cost in self._exits(self._edge, self._share, leaving=True)
        ]

    def to(self, targets: ArrayLike) -> Routes:
        points = self._level.ground(targets)
        lengths, ways = np.full(len(points), np.inf), [np.empty((0, 3))] * len(points)
        for row, edge, share, place in zip(
            *self._navigation.onto_edges(points, _SNAP_REACH), strict=True
        ):
            length, nodes = self._best(int(edge), float(share))
            if (length := length + self._approach) <= self._max_length and length < math.inf:
                way = np.array([self._start, self._entry, *self._navigation.points[nodes], place])
                moves = np.abs(np.diff(way, axis=0, prepend=np.inf)).max(axis=1) > FLUSH
                lengths[row], ways[row] = length, way[moves]
        for row in np.flatnonzero(np.abs(points - self._start).max(axis=1, initial=0) <= FLUSH):
            lengths[row], ways[row] = 0.0, self._start[None]

        def traced() -> tuple[Floats, Ints]:
            return np.concatenate([np.empty((0, 3)), *ways]), firsts_of([len(way) for way in ways])

        return Routes(lengths, traced)

    def _cost(self, one: int, other: int, edge: dict[str, float]) -> float:
        return edge["weight"] * self._rates.get((one, other), 1.0)

    def _exits(self, edge: int, share: float, leaving: bool) -> list[tuple[int, float, float]]:
        """Each waypoint that a place on an edge leads to or is reached from: how far, how dear."""
        one, other = self._navigation.edges[edge].tolist()
        ways, exits = self._navigation.ways, []
        for a, b, along in ((one, other, share), (other, one, 1 - share)):
            if ways.has_edge(a, b):
                node, part = (b, 1 - along) if leaving else (a, along)
                exits.append(
                    (node, part * ways[a][b]["weight"], part * self._cost(a, b, ways[a][b]))
                )
        return exits

    def _best(self, edge: int, share: float) -> tuple[float, list[int]]:
        """The length of the cheapest route to a place on an edge, and its waypoints."""
        ways, least = self._navigation.ways, math.inf
        best: tuple[float, list[int]] = (math.inf, [])
        here, there = (self._navigation.edges[each].tolist() for each in (self._edge, edge))
        if sorted(here) == sorted(there):
            onward = (share if here == there else 1 - share) - self._share
            a, b = here if onward >= 0 else here[::-1]
            if ways.has_edge(a, b):
                least = abs(onward) * self._cost(a, b, ways[a][b])
                best = (abs(onward) * ways[a][b]["weight"], [])
        for node, last_length, last_cost in self._exits(edge, share, leaving=False):
            for first_length, first_cost, costs, paths in self._searches:
                if (cost := first_cost + costs.get(node, math.inf) + last_cost) < least:
                    between = sum(ways[a][b]["weight"] for a, b in itertools.pairwise(paths[node]))
                    least, best = cost, (first_length + between + last_length, paths[node])
        return best
