"""Navigation along a game's own waypoint graph."""

from __future__ import annotations

import copy
import math
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, Protocol

import numpy as np
import shapely
from numpy.typing import ArrayLike

from outwit import InputError, quote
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
    read_only,
)
from outwit.plugins.space.geometry.shapes import Rows
from outwit.plugins.space.geometry.tolerances import FLUSH
from outwit.plugins.space.navigation.baking.links import legs_across
from outwit.plugins.space.navigation.routes import Routes
from outwit.plugins.space.navigation.searching.dijkstra import NO_NODE, Edges, Tree
from outwit.plugins.space.navigation.service import Navigation, Router
from outwit.plugins.space.sight import Sight

if TYPE_CHECKING:
    import networkx as nx

_NO_EDGE = -1
_SNAP_REACH = 1.0
# An agent that is off the graph walks straight to it from this far.
_JOIN_REACH = 50.0
# The closed edges are remembered for this many sizes of body and sets of doors.
_MOST_VARIANTS = 64
_KNEE = np.array([0.0, 0.0, 0.5])


class _LevelWithSight(LevelLike, Protocol):
    @property
    def sight(self) -> Sight: ...


class WaypointNavigation(Navigation):
    """Bodies keep to the edges of a networkx graph, which is copied when the world is made.

    A node's place is its `position` or `pos` attribute, or else the node itself. An edge is as
    long as its `weight`, or else as the straight line. A directed edge leads one way.

    Attributes:
        edges: (m, 2): the rows in `points` of each edge's ends, in the order of `ways`.
        reverses: The edge that leads the other way, or _NO_EDGE.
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
        # Each waypoint has an edge to itself, so that one with no others can still be stood on.
        weights = {(row, row): 0.0 for row in number.values()}
        for one, other, data in graph.to_directed(as_view=True).edges(data=True):
            ends = number[one], number[other]
            weight = data.get("weight", math.dist(self.points[ends[0]], self.points[ends[1]]))
            weight = as_number(weight, f"the weight of {quote((one, other))}", 0)
            weights[ends] = min(weight, weights.get(ends, math.inf))
        rows = {ends: row for row, ends in enumerate(sorted(weights))}
        self.edges = np.array(list(rows), dtype=np.intp)
        self.reverses = np.array([rows.get((other, one), _NO_EDGE) for one, other in rows])
        firsts, heads = firsts_of(np.bincount(self.edges[:, 0])), self.edges[:, 1].astype(np.int32)
        self.ways = Edges(firsts, heads, np.array([weights[ends] for ends in rows]))
        self._loops = np.flatnonzero(self.edges[:, 0] == self.edges[:, 1])
        self._rows_by_place = {tuple(at): row for row, at in enumerate(self.points.tolist())}
        lines = np.asarray(shapely.multipoints(self.points[self.edges]))
        self._edge_tree = shapely.STRtree(shapely.envelope(lines))
        self._point_tree = shapely.STRtree(np.asarray(shapely.points(self.points)))
        self._has_room = np.ones(len(self.points), np.bool_)
        self._variants: dict[tuple[object, ...], WaypointNavigation] = {}

    def in_level(
        self,
        level: _LevelWithSight,
        layout: Layout,
        radius: float,
        height: float | None,
        doors: frozenset[str],
    ) -> WaypointNavigation:
        """The graph in a version of the level, for a body that may open these doors.

        An edge is closed if the body would touch a shut door on it, or an obstacle that was added.
        The level's own obstacles close none, since the game laid its graph out among them.
        """
        key = (level, radius, height, doors)
        if (variant := self._variants.get(key)) is not None:
            return variant
        rows = np.flatnonzero(layout.closes_links & layout.blocking[:, 0])
        rows = rows[[name not in doors for name in layout.door_names[rows]]]
        near = np.unique(self._edge_tree.query(layout.footprints[rows], "dwithin", radius)[1])
        size = radius, level.headroom if height is None else height
        closed = near[legs_across(self.points[self.edges[near]], layout, rows, *size)[0]]
        variant, lengths = copy.copy(self), self.ways.lengths.copy()
        lengths[closed] = math.inf
        variant.ways, variant._has_room = (
            self.ways._replace(lengths=lengths),
            lengths[self._loops] == 0,
        )
        variant._level, variant._variants = level, {}
        current = [each for each in self._variants.copy().items() if each[0][0] is level]
        self._variants = dict([*current[-_MOST_VARIANTS:], (key, variant)])
        return variant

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
        is_level = np.abs(self.points[nearest, 2] - grounded[:, 2]) <= rise + FLUSH
        return self.points[nearest], is_level & self._has_room[nearest]

    def place(self, point: ArrayLike, what: str = "the point") -> Floats:
        grounded: Floats = self._level.ground(as_point(point, what))[0]
        self.entry(grounded, what)
        return grounded

    def border(self, centre: ArrayLike, radius: float, spacing: float) -> tuple[Floats, Floats]:
        """The waypoints within the circle, since a graph has no other edge."""
        middle, radius = as_point(centre, "centre"), as_number(radius, "radius", 0)
        near = self._point_tree.query(shapely.Point(middle), "dwithin", radius)
        near = near[self._has_room[near]]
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
        # Most points that are asked about are waypoints, which need no search.
        nodes = np.array([self._rows_by_place.get(tuple(at), -1) for at in points.tolist()], int)
        known = np.flatnonzero(is_known := (nodes >= 0) & self._has_room[nodes])
        found = (known, self._loops[nodes[known]], np.zeros(len(known)), points[known])
        if len(others := np.flatnonzero(~is_known)):
            rows, edges, shares, places = self._nearest_on_edges(points[others], reach)
            return (
                np.concatenate((known, others[rows])),
                np.concatenate((found[1], edges)),
                np.concatenate((found[2], shares)),
                np.concatenate((found[3], places)),
            )
        return found

    def _nearest_on_edges(self, points: Floats, reach: float) -> tuple[Rows, Rows, Floats, Floats]:
        rows, edges = self._edge_tree.query(shapely.points(points), "dwithin", reach)
        is_open = self.ways.lengths[edges] < math.inf
        rows, edges = rows[is_open], edges[is_open]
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
        shortest = _WaypointRouter(self, self._level, start, max_length)
        rows = np.flatnonzero(shortest.uses_edge() & (self.ways.lengths < math.inf))
        ends, costs = self.points[self.edges[rows]], np.full(len(self.edges), math.inf)
        lengths = np.linalg.norm(ends[:, 1] - ends[:, 0], axis=1)
        edges = Routes(lengths, lambda: (ends.reshape(-1, 3), firsts_of([2] * len(ends))))
        costs[rows] = self.ways.lengths[rows] * (price(edges) + FLUSH) / (lengths + FLUSH)
        return _WaypointRouter(self, self._level, start, max_length, costs)


class _WaypointRouter(Router):
    """`costs` stand for the edges' lengths in choosing a route."""

    def __init__(
        self,
        navigation: WaypointNavigation,
        level: LevelLike,
        start: Floats,
        max_length: float,
        costs: Floats | None = None,
    ) -> None:
        self._navigation, self._level, self._start = navigation, level, start
        self._max_length, lengths = max_length, navigation.ways.lengths
        self._costs = lengths if costs is None else costs
        edge, share, self._entry = navigation.entry(start, "the start")
        # The edge that the start is on, both ways if it leads both, and how far along each it is.
        self._own = {edge: share, navigation.reverses.item(edge): 1 - share}
        self._own.pop(_NO_EDGE, None)
        roots = [
            (navigation.edges.item(way, 1), (1 - at) * lengths[way], (1 - at) * self._costs[way])
            for way, at in self._own.items()
        ]
        limit = max_length + FLUSH if costs is None else math.inf
        self._tree = Tree.of(navigation.ways, self._costs, roots, limit)

    def uses_edge(self) -> Bools:
        """Whether each edge may be part of a route."""
        uses: Bools = self._tree.costs[self._navigation.edges[:, 0]] < math.inf
        uses[list(self._own)] = True
        return uses

    def to(self, targets: ArrayLike) -> Routes:
        points, navigation = self._level.ground(targets), self._navigation
        rows, edges, shares, places = navigation.onto_edges(points, _SNAP_REACH)
        lengths, lasts = np.full(len(points), math.inf), np.full(len(points), NO_NODE)
        lengths[rows], lasts[rows] = self._best(edges, shares)
        lengths += math.dist(self._start, self._entry)
        lengths[lengths > self._max_length + FLUSH] = math.inf
        ends, is_here = points.copy(), np.abs(points - self._start).max(axis=1, initial=0) <= FLUSH
        lengths[is_here], ends[rows] = 0.0, places

        def traced() -> tuple[Floats, Ints]:
            ways = [np.empty((0, 3))] * len(lengths)
            for row in np.flatnonzero(lengths < math.inf).tolist():
                between = navigation.points[self._tree.nodes_to(lasts.item(row))]
                way = np.concatenate(([self._start, self._entry], between, [ends[row]]))
                moves = np.append(True, np.abs(way[1:] - way[:-1]).max(axis=1) > FLUSH)
                ways[row] = way[:1] if is_here[row] else way[moves]
            return np.concatenate([np.empty((0, 3)), *ways]), firsts_of([len(way) for way in ways])

        return Routes(lengths, traced)

    def _best(self, edges: Rows, shares: Floats) -> tuple[Floats, Rows]:
        """The length of the cheapest route to each place on an edge, and its last waypoint."""
        navigation, tree = self._navigation, self._tree
        least, lengths = np.full((2, len(edges)), math.inf)
        lasts = np.full(len(edges), NO_NODE)

        def offer(ways: Rows, part: Floats, is_valid: Bools, nodes: Rows | None) -> None:
            """Take a part of each edge, from these waypoints or else from the start, if cheaper."""
            rows = np.flatnonzero(is_valid & (self._costs[ways] < math.inf))
            cost = part[rows] * self._costs[ways[rows]]
            length = part[rows] * navigation.ways.lengths[ways[rows]]
            if nodes is not None:
                cost, length = cost + tree.costs[nodes[rows]], length + tree.lengths[nodes[rows]]
            rows, cost, length = (each[cost < least[rows]] for each in (rows, cost, length))
            least[rows], lengths[rows] = cost, length
            lasts[rows] = NO_NODE if nodes is None else nodes[rows]

        for ways, along in ((edges, shares), (navigation.reverses[edges], 1 - shares)):
            for own, at in self._own.items():
                offer(ways, along - at, (ways == own) & (along >= at), None)
            offer(ways, along, ways != _NO_EDGE, navigation.edges[ways, 0])
        return lengths, lasts
