"""The kernel that begins a search: it puts a node wherever a cheapest route may bend in a cell."""

from __future__ import annotations

import math

from outwit.plugins.space.geometry.grid import column_at, row_at, square_at
from outwit.plugins.space.geometry.points import Floats
from outwit.plugins.space.kernels import inlined, kernel
from outwit.plugins.space.navigation.baking.links import Links
from outwit.plugins.space.navigation.baking.mesh import NONE, Mesh, edge_from, height_in, holds
from outwit.plugins.space.navigation.baking.seams import NO_TWIN
from outwit.plugins.space.navigation.searching.frontier import push
from outwit.plugins.space.navigation.searching.graph import (
    BOUND,
    COST,
    GOAL_X,
    GOAL_Y,
    GOAL_Z,
    KIND,
    LIMIT,
    METRES,
    OUTWARD_X,
    OUTWARD_Y,
    RIM,
    Graph,
    add_site,
)
from outwit.plugins.space.navigation.weights import view
from outwit.plugins.space.navigation.weights.field import (
    RADIUS,
    SPHERE_WEIGHT,
    STRETCH,
    Field,
    ground_length,
    is_buried,
    point_of,
    spheres_between,
    toll_at,
)
from outwit.plugins.space.navigation.weights.view import Point

_FIXED = (0.0, 0.0)
# The corners of the polygon that a route follows round a sphere.
_RING = 16
# A site is this many metres to the cheaper side of a boundary.
_ASIDE = 1e-3
# Along an area's boundary, sites are this share of their distance from the nearer end of the route
# apart, and at least so many metres.
_SPACING_SHARE, _LEAST_SPACING = 0.08, 0.5


@kernel
def begin(
    network: tuple[Mesh, Links],
    field: Field,
    graph: Graph,
    boundaries: Floats,
    cell: int,
    start: Point,
) -> None:
    """Add the sites and queue the start. `boundaries` are those of `Areas`."""
    mesh, links = network
    for end in range(len(links.cells)):
        add_site(graph, links.cells[end], point_of(links.landings, end), _FIXED)
    node = add_site(graph, cell, start, _FIXED)
    graph.nodes[node, COST], graph.nodes[node, METRES] = 0.0, 0.0
    push(graph, -toll_at(field, start), node)
    for row in range(len(field.spheres)):
        _round_sphere(mesh, field, graph, row, start)
    for row in range(len(boundaries)):
        _along_boundary(mesh, field, graph, boundaries[row], start)
    _along_shadows(field, graph)


@inlined
def _round_sphere(mesh: Mesh, field: Field, graph: Graph, row: int, start: Point) -> None:
    """Sites round it, and at the nearest way out for a start or a goal that is within it."""
    centre, radius = point_of(field.spheres, row), field.spheres[row, RADIUS]
    if _least_length(graph, start, centre) - 2 * radius > _longest(field, graph):
        return
    rise, is_dear = radius / field.spheres[row, STRETCH], field.spheres[row, SPHERE_WEIGHT] > 1
    heights = (centre[2] - rise, centre[2] + rise)
    reach = radius / math.cos(math.pi / _RING) + _ASIDE if is_dear else radius - _ASIDE
    for index in range(_RING):
        angle = math.tau * index / _RING
        x, y = centre[0] + reach * math.cos(angle), centre[1] + reach * math.sin(angle)
        if is_dear:
            _on_rim(mesh, field, graph, row, (x, y), heights)
        else:
            _on_floors(mesh, graph, (x, y), heights, _FIXED)
    if is_dear:
        _in_notches(mesh, field, graph, row, heights)
        _on_walls(mesh, field, graph, row, reach, heights)
    for end in (start, (graph.aims[GOAL_X], graph.aims[GOAL_Y], graph.aims[GOAL_Z])):
        gap = ground_length(centre, end)
        if 0 < gap < radius:
            x = centre[0] + (end[0] - centre[0]) * reach / gap
            y = centre[1] + (end[1] - centre[1]) * reach / gap
            _on_floors(mesh, graph, (x, y), heights, _FIXED)


@inlined
def _in_notches(
    mesh: Mesh, field: Field, graph: Graph, row: int, heights: tuple[float, float]
) -> None:
    """Sites where a sphere's edge meets those of earlier ones, since a field is thinnest there."""
    spheres = field.spheres
    x, y, radius = spheres[row, 0], spheres[row, 1], spheres[row, RADIUS] + _ASIDE
    for other in spheres_between(field, x - radius, x):
        dx, dy = spheres[other, 0] - x, spheres[other, 1] - y
        squared, theirs = dx * dx + dy * dy, spheres[other, RADIUS] + _ASIDE
        if other < row and (radius - theirs) ** 2 < squared < (radius + theirs) ** 2:
            along = (squared + radius**2 - theirs**2) / (2 * squared)
            aside = math.sqrt(max(radius**2 / squared - along**2, 0.0))
            for side in (aside, -aside):
                place = (x + along * dx - side * dy, y + along * dy + side * dx)
                _on_rim(mesh, field, graph, row, place, heights)


@inlined
def _on_walls(
    mesh: Mesh, field: Field, graph: Graph, row: int, radius: float, heights: tuple[float, float]
) -> None:
    """Sites where walls cut the ring round a sphere, which stand in for its missing corners."""
    grid, (x, y, _) = mesh.grid, point_of(field.spheres, row)
    weight = field.spheres[row, SPHERE_WEIGHT]
    for line in range(row_at(grid, y - radius), row_at(grid, y + radius) + 1):
        for column in range(column_at(grid, x - radius), column_at(grid, x + radius) + 1):
            square = line * grid.columns + column
            for item in range(3 * grid.starts[square], 3 * grid.starts[square + 1]):
                cell = grid.items[item // 3]
                if mesh.twins[3 * cell + item % 3] != NO_TWIN:
                    continue
                x0, y0, dx, dy = edge_from(mesh, 3 * cell + item % 3, x, y)
                squared, along = dx * dx + dy * dy, -(x0 * dx + y0 * dy)
                room = along * along - squared * (x0 * x0 + y0 * y0 - radius * radius)
                for side in range(2 if room > 0 else 0):
                    share = (along + (2 * side - 1) * math.sqrt(room)) / squared
                    at_x, at_y = x + x0 + share * dx, y + y0 + share * dy
                    # A cell is listed in several squares, and only one holds the place.
                    if 0 < share < 1 and square_at(grid, at_x, at_y) == square:
                        point = (at_x, at_y, height_in(mesh, cell, at_x, at_y))
                        is_there = heights[0] <= point[2] <= heights[1]
                        if is_there and not is_buried(field, point, weight):
                            add_site(graph, cell, point, _FIXED)


@inlined
def _on_rim(
    mesh: Mesh,
    field: Field,
    graph: Graph,
    row: int,
    place: tuple[float, float],
    heights: tuple[float, float],
) -> None:
    """Sites beside a costly sphere, unless another covers the place: a field has only its rim."""
    (x, y), centre = place, point_of(field.spheres, row)
    square, reach = square_at(mesh.grid, x, y), ground_length(centre, (x, y, 0.0))
    for item in range(mesh.grid.starts[square], mesh.grid.starts[square + 1]):
        cell = mesh.grid.items[item]
        if not holds(mesh, cell, x, y):
            continue
        point = (x, y, height_in(mesh, cell, x, y))
        is_there = heights[0] <= point[2] <= heights[1]
        if is_there and not is_buried(field, point, field.spheres[row, SPHERE_WEIGHT]):
            node = add_site(graph, cell, point, _FIXED)
            graph.ties[node, KIND] = RIM
            graph.nodes[node, OUTWARD_X] = (x - centre[0]) / reach
            graph.nodes[node, OUTWARD_Y] = (y - centre[1]) / reach


@inlined
def _along_boundary(mesh: Mesh, field: Field, graph: Graph, boundary: Floats, start: Point) -> None:
    x0, y0, x1, y1 = boundary[0], boundary[1], boundary[2], boundary[3]
    length = math.sqrt((x1 - x0) ** 2 + (y1 - y0) ** 2)
    dx, dy, along = (x1 - x0) / length, (y1 - y0) / length, -_ASIDE
    goal = (graph.aims[GOAL_X], graph.aims[GOAL_Y], 0.0)
    while True:
        point = (x0 + along * dx - _ASIDE * dy, y0 + along * dy + _ASIDE * dx, 0.0)
        gap = ground_length(start, point)
        gap = ground_length(goal, point) if ground_length(goal, point) < gap else gap
        step = max(_SPACING_SHARE * gap, _LEAST_SPACING)
        if _least_length(graph, start, point) <= _longest(field, graph):
            slide = (dx * step / 2, dy * step / 2)
            _on_floors(mesh, graph, (point[0], point[1]), (boundary[4], boundary[5]), slide)
        if along >= length:
            return
        along = min(along + step, length + _ASIDE)


@inlined
def _along_shadows(field: Field, graph: Graph) -> None:
    """Sites at every other one of the hidden samples that have more exposed ones beside them."""
    lattice = field.lattice
    for row in range(lattice.rows):
        for column in range(row % 2, lattice.columns, 2):
            sample = lattice.firsts[row * lattice.columns + column]
            while sample != NONE:
                share = lattice.shares[sample, view.SHARE]
                if share < 0.5 and share < lattice.shares[sample, view.MOST_BESIDE]:
                    point = point_of(lattice.points, sample)
                    add_site(graph, lattice.links[sample, view.CELL], point, _FIXED)
                sample = lattice.links[sample, view.NEXT]


@inlined
def _on_floors(
    mesh: Mesh,
    graph: Graph,
    place: tuple[float, float],
    heights: tuple[float, float],
    slide: tuple[float, float],
) -> None:
    """A site on each floor at an (x, y) that is between two heights."""
    x, y = place
    square = square_at(mesh.grid, x, y)
    for item in range(mesh.grid.starts[square], mesh.grid.starts[square + 1]):
        cell = mesh.grid.items[item]
        if holds(mesh, cell, x, y) and heights[0] <= height_in(mesh, cell, x, y) <= heights[1]:
            add_site(graph, cell, (x, y, height_in(mesh, cell, x, y)), slide)


@inlined
def _least_length(graph: Graph, start: Point, point: Point) -> float:
    """No route by way of a point is shorter than this."""
    onward = ground_length(point, (graph.aims[GOAL_X], graph.aims[GOAL_Y], 0.0))
    return ground_length(start, point) + (0.0 if math.isnan(onward) else onward)


@inlined
def _longest(field: Field, graph: Graph) -> float:
    """No route that is longer than this is of use."""
    return float(min(graph.aims[LIMIT], graph.aims[BOUND] / field.least))
