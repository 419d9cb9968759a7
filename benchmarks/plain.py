"""The standard query as one would write it with shapely and networkx alone.

It is given every ordinary advantage: a spatial index, batched calls, a visibility graph that is
built beforehand, and one Dijkstra for all candidates.
"""

import networkx as nx
import numpy as np
import shapely

RADIUS, SEARCH, LEASH, SPACING, EYE = 0.4, 30.0, 60.0, 3.0, 1.7


class PlainQuery:
    def __init__(self, level):
        shapes = np.array([obstacle.shape for obstacle in level.obstacles])
        self.shapes, self.sight = shapes, shapely.STRtree(shapes)
        self.heights = np.array([obstacle.height for obstacle in level.obstacles])
        grown = shapely.union_all(shapely.buffer(shapes, RADIUS, join_style="mitre"))
        self.free = level.floors[0].shape.buffer(-RADIUS) - grown
        shapely.prepare(self.free)
        self.walls = shapely.STRtree(shapely.get_parts(grown.buffer(-1e-6, join_style="mitre")))
        corners = shapely.points(np.unique(shapely.get_coordinates(self.free), axis=0))
        self.corners, self.corner_tree = shapely.get_coordinates(corners), shapely.STRtree(corners)
        one, other = self.corner_tree.query(corners, "dwithin", distance=SEARCH / 2)
        one, other = one[one < other], other[one < other]
        self.graph = nx.Graph()
        self.graph.add_weighted_edges_from(self._edges(self.corners[one], one, other))

    def best_score(self, agent, threats):
        angles = np.arange(64) * (2 * np.pi / 64)
        circle = np.column_stack((np.cos(angles), np.sin(angles)))
        points = np.concatenate([agent + circle * SEARCH * ring / 4 for ring in (1, 2, 3, 4)])
        inside = shapely.contains_xy(self.free, *points.T)
        nearest = shapely.shortest_line(self.free, shapely.points(points[~inside]))
        points = np.concatenate((points[inside], shapely.get_coordinates(nearest)[::2]))
        routes = self._routes(np.asarray(agent), points)
        points = np.array([route.coords[-1] for route in routes])
        lengths = shapely.length(routes)

        counts = np.ceil(lengths / SPACING).astype(int)
        shares = np.concatenate([(np.arange(count) + 0.5) / count for count in counts])
        samples = shapely.line_interpolate_point(np.repeat(routes, counts), shares, normalized=True)
        in_view = self._seen(threats, shapely.get_coordinates(samples))
        exposure = np.add.reduceat(in_view.astype(float), np.cumsum(counts) - counts) / counts
        gaps = np.linalg.norm(points[:, None] - np.asarray(threats), axis=2).min(axis=1)
        totals = 2.0 * ~self._seen(threats, points) + 1.5 * (1 - exposure)
        return (totals + np.minimum(gaps / SEARCH, 1) + 0.5 * (1 - lengths / LEASH)).max()

    def _walkable(self, starts, ends):
        lines = shapely.linestrings(np.stack(np.broadcast_arrays(starts, ends), axis=1))
        walkable = np.ones(len(lines), dtype=bool)
        walkable[self.walls.query(lines, "intersects")[0]] = False
        return walkable

    def _edges(self, starts, names, corners):
        keep = self._walkable(starts, self.corners[corners])
        lengths = np.linalg.norm(starts - self.corners[corners], axis=1)
        return zip(
            names[keep].tolist(), corners[keep].tolist(), lengths[keep].tolist(), strict=True
        )

    def _routes(self, agent, points):
        near = self.corner_tree.query(shapely.Point(agent), "dwithin", distance=SEARCH)
        self.graph.add_node(-1)
        self.graph.add_weighted_edges_from(self._edges(agent, np.full(len(near), -1), near))
        lengths, paths = nx.single_source_dijkstra(self.graph, -1, cutoff=LEASH)
        self.graph.remove_node(-1)
        direct = self._walkable(agent, points)
        routes = [shapely.LineString([agent, point]) for point in points[direct]]
        for point in points[~direct]:
            near = self.corner_tree.query(shapely.Point(point), "dwithin", distance=SEARCH / 2)
            totals = np.array([lengths.get(corner, np.inf) for corner in near.tolist()])
            totals += np.linalg.norm(self.corners[near] - point, axis=1)
            near = near[np.argsort(totals)][: np.count_nonzero(totals <= LEASH)]
            for some in (near[:16], near[16:]):
                if len(last := some[self._walkable(point, self.corners[some])]):
                    way = self.corners[paths[last[0]][1:]]
                    routes.append(shapely.LineString([agent, *way, point]))
                    break
        return np.array(routes)

    def _seen(self, threats, points):
        """Head and threat are at one height, so an obstacle above it hides the whole body."""
        seen = np.zeros(len(points), dtype=bool)
        for threat in threats:
            rows = np.flatnonzero(~seen)
            lines = shapely.linestrings(np.stack(np.broadcast_arrays(threat, points[rows]), axis=1))
            line, obstacle = self.sight.query(lines, "intersects")
            seen[np.delete(rows, line[self.heights[obstacle] >= EYE])] = True
        return seen
