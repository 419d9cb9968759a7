"""Plain, slow twins of the kernels. They share no code with what they check."""

import itertools

import networkx as nx
import numpy as np
import shapely


def is_clear(level, origin, target):
    """Cut the segment down to each obstacle's heights, and ask shapely about what is left."""
    origin, target = np.asarray(origin, dtype=float), np.asarray(target, dtype=float)
    step = target - origin
    for obstacle in level.obstacles:
        if "sight" not in obstacle.blocks:
            continue
        low, high = obstacle.base - origin[2], obstacle.base + obstacle.height - origin[2]
        if step[2]:
            first, last = sorted((low / step[2], high / step[2]))
        else:
            first, last = (0, 1) if low <= 0 <= high else (1, 0)
        ends = [(origin + share * step)[:2] for share in (max(first, 0), min(last, 1))]
        if max(first, 0) < min(last, 1) and shapely.LineString(ends).intersects(obstacle.shape):
            return False
    for floor in level.floors:
        corners = np.nan_to_num(shapely.get_coordinates(floor.shape, include_z=True))
        corners[:, 2] += floor.height
        normal = np.cross(corners[1] - corners[0], corners[2] - corners[0])
        before, after = (origin - corners[0]) @ normal, (target - corners[0]) @ normal
        if before * after < 0:
            crossing = origin + step * before / (before - after)
            if floor.shape.intersects(shapely.Point(crossing[:2])):
                return False
    return True


def walls_of(level):
    """All that a body must keep away from, on a level with one floor."""
    outline = level.floors[0].shape
    solid = [each.shape for each in level.obstacles if "movement" in each.blocks]
    return shapely.union_all([*solid, outline.envelope.buffer(9) - outline])


def free_area(level, radius=0.0):
    """Where a body's centre may be. Round corners are drawn with chords, just inside the circle."""
    walls = walls_of(level)
    return level.floors[0].shape - (walls.buffer(radius, quad_segs=4) if radius else walls)


def shortest_lengths(area, start, goals):
    """Dijkstra on the visibility graph of an area whose parts do not touch."""
    rings = shapely.get_rings(shapely.get_parts(area))
    corners = np.unique(shapely.get_coordinates(rings), axis=0)
    points = np.concatenate(([start[:2]], np.asarray(goals)[:, :2], corners))
    pairs = np.array(list(itertools.combinations(range(len(points)), 2)))
    lines = shapely.linestrings(points[pairs])
    roomy = area.buffer(1e-9, join_style="mitre")
    shapely.prepare(roomy)
    open_lines = shapely.covers(roomy, lines)
    graph = nx.Graph()
    graph.add_node(0)
    for (one, other), length in zip(
        pairs[open_lines], shapely.length(lines[open_lines]), strict=True
    ):
        graph.add_edge(int(one), int(other), weight=length)
    lengths = nx.single_source_dijkstra_path_length(graph, 0)
    return np.array([lengths.get(goal + 1, np.inf) for goal in range(len(goals))])


class GridOracle:
    """Sight and reach on a grid of tall walls, for a body narrower than a cell."""

    def __init__(self, blocked):
        self.blocked = blocked
        rows, columns = np.nonzero(blocked)
        # Only walls beside an open cell can be the first that a line from one meets.
        padded = np.pad(blocked, 1, constant_values=True)
        around = [padded[rows + 1 + dr, columns + 1 + dc] for dr in (-1, 0, 1) for dc in (-1, 0, 1)]
        rim = ~np.all(around, axis=0)
        self.boxes = shapely.box(columns[rim], rows[rim], columns[rim] + 1, rows[rim] + 1)
        self.tree = shapely.STRtree(self.boxes)
        self.islands = np.full(blocked.shape, -1)
        for number, cell in enumerate(map(tuple, np.argwhere(~blocked))):
            stack = [cell] if self.islands[cell] < 0 else []
            while stack:
                row, column = stack.pop()
                if not padded[row + 1, column + 1] and self.islands[row, column] < 0:
                    self.islands[row, column] = number
                    stack += [
                        (row + 1, column),
                        (row - 1, column),
                        (row, column + 1),
                        (row, column - 1),
                    ]

    def seen_by(self, threat, points):
        lines = shapely.linestrings(np.stack(np.broadcast_arrays(threat, points), axis=1))
        seen = np.ones(len(points), dtype=bool)
        seen[self.tree.query(lines, predicate="intersects")[0]] = False
        return seen

    def hidden(self, threats, points):
        hidden = np.ones(len(points), dtype=bool)
        for threat in threats:
            hidden[hidden] = ~self.seen_by(threat, points[hidden])
        return hidden

    def reachable(self, start, points, radius):
        height, width = self.blocked.shape
        margin = radius - 1e-6
        fine = ((points >= margin) & (points <= (width - margin, height - margin))).all(axis=1)
        columns, rows = points[fine].astype(int).T
        fine[fine] = self.islands[rows, columns] == self.islands[int(start[1]), int(start[0])]
        close = self.tree.query(shapely.points(points[fine]), "dwithin", distance=margin)[0]
        fine[np.flatnonzero(fine)[close]] = False
        return fine


def cheapest_on_grid(area, weigh, start, goals, pitch=0.25):
    """Dijkstra over the points of a fine grid in an area, in 16 directions.

    `weigh` gives the cost of a metre at each of some (x, y). The start and goals are on the grid.
    """
    left, bottom, right, top = (np.array(area.bounds) / pitch).astype(int)
    places = np.mgrid[left : right + 1, bottom : top + 1].reshape(2, -1).T
    graph = nx.Graph()
    for step in ((1, 0), (0, 1), (1, 1), (1, -1), (2, 1), (2, -1), (1, 2), (1, -2)):
        samples = [(places + np.multiply(step, share)) * pitch for share in (0, 0.25, 0.75, 1)]
        is_open = np.all([shapely.contains_xy(area, each) for each in samples], axis=0)
        costs = (weigh(samples[1]) + weigh(samples[2])) / 2 * pitch * np.hypot(*step)
        ends = [map(tuple, each[is_open].tolist()) for each in (places, places + step)]
        graph.add_weighted_edges_from(zip(*ends, costs[is_open].tolist(), strict=True))
    source, *targets = map(tuple, np.rint(np.divide([start, *goals], pitch)).astype(int).tolist())
    found = nx.single_source_dijkstra_path_length(graph, source)
    return np.array([found.get(target, np.inf) for target in targets])


# Whole numbers whose ratio is the root of 2, to 1 part in 3 billion.
TCOD_STEP, TCOD_DIAGONAL = 33461, 47321


def tcod_graph(is_free, way):
    """python-tcod's graph of the free cells, in which no step cuts a corner."""
    import tcod.path

    graph, cost = tcod.path.CustomGraph(is_free.shape), is_free.astype(np.int8)
    padded, (rows, columns) = np.pad(cost, 1), is_free.shape
    graph.add_edges(edge_map=np.array([[0, 1, 0], [1, 0, 1], [0, 1, 0]]) * TCOD_STEP, cost=cost)
    for dy, dx in [(1, 1), (1, -1), (-1, 1), (-1, -1)] if way == "8-way" else []:
        sides = padded[1 + dy :, 1:][:rows, :columns] & padded[1:, 1 + dx :][:rows, :columns]
        graph.add_edge((dy, dx), TCOD_DIAGONAL, cost=cost, condition=sides)
    return graph
