"""The nodes of one search for cheapest routes. Those of a cell are made when it gets there.

A cell is convex, so a body can walk straight between any two of its nodes. They are its corners,
*probes* along its portals, and *sites* within it: the ends of links, the start, and points at which
the cost changes.
"""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from outwit.plugins.space.geometry.points import Floats, Ints
from outwit.plugins.space.kernels import inlined
from outwit.plugins.space.navigation.baking.mesh import NONE, Mesh, edge_from, height_in, is_uneven
from outwit.plugins.space.navigation.baking.seams import NO_TWIN
from outwit.plugins.space.navigation.searching.frontier import OVERFLOWED
from outwit.plugins.space.navigation.weights.field import (
    HIGH_WEIGHT,
    Field,
    ground_length,
    is_buried,
    point_of,
    surcharge,
)
from outwit.plugins.space.navigation.weights.view import Point

# Columns of `nodes`, after x, y and z. SLIDE is a step by which a bend there may be moved to
# improve a route. AHEAD is what the queue adds to its COST, and FRONT how far the search had come
# when it was settled. The last four bound what its parent sees beyond it, for a probe.
SLIDE_X, SLIDE_Y, COST, METRES, AHEAD, FRONT, RIGHT_X, RIGHT_Y, LEFT_X, LEFT_Y = range(3, 13)
# Columns of `ties`. PLACE is a corner's number, a probe's edge or a site's cell; once a probe is
# settled, it is the edge of the cell beyond. PARENT is the last bend of the way to it, and
# FIRST_CELL the cell in which the step from there begins, or NONE for a link. It was offered that
# way by VIA, in CELL. RANK counts the nodes as they are settled, from 1.
KIND, PLACE, PARENT, FIRST_CELL, VIA, CELL, RANK, NEXT_SITE = range(8)
# A RIM is a site on the polygon round a costly sphere. Its OUTWARD leads away from the centre.
CORNER, PROBE, SITE, RIM = range(4)
OUTWARD_X, OUTWARD_Y = RIGHT_X, RIGHT_Y
# Columns of `cells`: its latest site plus 1, and its rows of `members`.
LATEST_SITE, FIRST_MEMBER, END_OF_MEMBERS = range(3)
# Items of `counts`, besides those of a queue. Link end e is node e, and the start is next.
NODES, MEMBERS, SETTLED = 0, 2, 3
# Items of `aims`. The goal is NaN if there is none. No route is longer than LIMIT, and none is of
# use that costs more than BOUND. Probes are SPACING apart, and NOW is the highest key so far.
GOAL_X, GOAL_Y, GOAL_Z, LIMIT, BOUND, SPACING, NOW = range(7)

# The metres between probes where the weight changes along a portal, and the most on one portal.
_FINE_SPACING, _MOST_PROBES = 1.0, 48
# On an uneven floor, a step touches the ground at least every so many metres.
_STRIDE = 2.0
# A step between rims is short up to this many radii, and a tangent within an angle of this sine.
_SHORT_STEP, _TANGENT_SINE = 4.0, 0.25
# It is not clear if any of up to so many points on it is in a sphere of a high weight.
_MOST_CHECKS = 64


class Graph(NamedTuple):
    """`corner_nodes` and `first_probes` hold a node plus 1, so that they can start as zeros."""

    nodes: Floats
    ties: Ints
    cells: Ints
    members: Ints
    corner_nodes: Ints
    first_probes: Ints
    keys: Floats
    queue: Ints
    counts: Ints
    aims: Floats


def new_graph(mesh: Mesh, capacity: int, aims: tuple[float, ...]) -> Graph:
    """A graph with room for `capacity` nodes."""
    return Graph(
        nodes=np.empty((capacity, 13)),
        ties=np.empty((capacity, 8), np.int32),
        cells=np.zeros((len(mesh.planes), 3), np.int32),
        members=np.empty(4 * capacity, np.int32),
        corner_nodes=np.zeros(len(mesh.points), np.int32),
        first_probes=np.zeros(len(mesh.twins), np.int32),
        keys=np.empty(2 * capacity),
        queue=np.empty(2 * capacity, np.int32),
        counts=np.zeros(5, np.int32),
        aims=np.array((*aims, -math.inf)),
    )


@inlined
def add_site(graph: Graph, cell: int, point: Point, slide: tuple[float, float]) -> int:
    """A node within a cell. All sites must be added before the search starts."""
    node = _add_node(graph, SITE, cell, point, slide)
    if not graph.counts[OVERFLOWED]:
        graph.ties[node, NEXT_SITE] = graph.cells[cell, LATEST_SITE] - 1
        graph.cells[cell, LATEST_SITE] = node + 1
    return node


@inlined
def populate(mesh: Mesh, field: Field, graph: Graph, cell: int) -> None:
    """List a cell's nodes, unless that is done."""
    if graph.cells[cell, END_OF_MEMBERS]:
        return
    graph.cells[cell, FIRST_MEMBER] = graph.counts[MEMBERS]
    for edge in range(3 * cell, 3 * cell + 3):
        corner, twin = mesh.corners[edge], mesh.twins[edge]
        if not graph.corner_nodes[corner]:
            x, y = mesh.points[corner, 0], mesh.points[corner, 1]
            point = (x, y, height_in(mesh, cell, x, y))
            graph.corner_nodes[corner] = _add_node(graph, CORNER, corner, point, (0.0, 0.0)) + 1
        _add_member(graph, graph.corner_nodes[corner] - 1)
        if twin == NO_TWIN:
            continue
        portal = min(edge, twin)
        if not graph.first_probes[portal]:
            graph.first_probes[portal] = graph.counts[NODES] + 1
            _add_probes(mesh, field, graph, cell, edge)
        probe = graph.first_probes[portal] - 1
        while probe < graph.counts[NODES] and _is_on_portal(graph, probe, edge, twin):
            _add_member(graph, probe)
            probe += 1
    site = graph.cells[cell, LATEST_SITE] - 1
    while site != NONE:
        _add_member(graph, site)
        site = graph.ties[site, NEXT_SITE]
    graph.cells[cell, END_OF_MEMBERS] = graph.counts[MEMBERS]


@inlined
def surcharge_in(
    mesh: Mesh, field: Field, cell: int, start: Point, end: Point, length: float
) -> float:
    """The surcharge of a step on a cell's floor. It goes over a hill there, and not through."""
    if not is_uneven(mesh, cell):
        return surcharge(field, start, end, length)
    count, total, here = max(math.ceil(length / _STRIDE), 1), 0.0, start
    dx, dy = (end[0] - start[0]) / count, (end[1] - start[1]) / count
    for step in range(1, count):
        x, y = start[0] + step * dx, start[1] + step * dy
        there = (x, y, height_in(mesh, cell, x, y))
        total, here = total + surcharge(field, here, there, length / count), there
    return total + surcharge(field, here, end, length / count)


@inlined
def is_wasteful(field: Field, graph: Graph, one: int, other: int) -> bool:
    """Whether a step between two rims is long, and yet is not a clear tangent of their spheres.

    A taut route takes no such step, and one that must cross a sphere can do that in short steps.
    """
    nodes = graph.nodes
    dx, dy = nodes[other, 0] - nodes[one, 0], nodes[other, 1] - nodes[one, 1]
    squared = dx * dx + dy * dy
    if squared <= (_SHORT_STEP * field.widest) ** 2:
        return False
    leaving = dx * nodes[one, OUTWARD_X] + dy * nodes[one, OUTWARD_Y]
    meeting = dx * nodes[other, OUTWARD_X] + dy * nodes[other, OUTWARD_Y]
    if max(leaving * leaving, meeting * meeting) > _TANGENT_SINE**2 * squared:
        return True
    (x, y, z), dz = point_of(nodes, one), nodes[other, 2] - nodes[one, 2]
    stride = share = field.widest / math.sqrt(squared)
    while share < 1:
        if is_buried(field, (x + share * dx, y + share * dy, z + share * dz), HIGH_WEIGHT):
            return True
        share += max(stride, 1 / _MOST_CHECKS)
    return False


@inlined
def _is_on_portal(graph: Graph, node: int, edge: int, twin: int) -> bool:
    place = graph.ties[node, PLACE]
    return bool(graph.ties[node, KIND] == PROBE and (place == edge) | (place == twin))


@inlined
def _add_probes(mesh: Mesh, field: Field, graph: Graph, cell: int, edge: int) -> None:
    x, y, dx, dy = edge_from(mesh, edge, 0.0, 0.0)
    start = (x, y, height_in(mesh, cell, x, y))
    end = (x + dx, y + dy, height_in(mesh, cell, x + dx, y + dy))
    length, spacing = ground_length(start, end), graph.aims[SPACING]
    if (
        length > _FINE_SPACING
        and not field.lattice.columns
        and surcharge_in(mesh, field, cell, start, end, length)
    ):
        spacing = _FINE_SPACING
    count = int(min(length / spacing + 1, _MOST_PROBES))
    for index in range(count):
        share = (index + 0.5) / count
        at_x, at_y = x + share * dx, y + share * dy
        point = (at_x, at_y, height_in(mesh, cell, at_x, at_y))
        _add_node(graph, PROBE, edge, point, (dx / count / 2, dy / count / 2))


@inlined
def _add_node(graph: Graph, kind: int, place: int, point: Point, slide: tuple[float, float]) -> int:
    """When the graph is full, this sets OVERFLOWED and returns any valid node."""
    node = int(graph.counts[NODES])
    if node == len(graph.nodes):
        graph.counts[OVERFLOWED] = 1
        return 0
    graph.counts[NODES] += 1
    graph.nodes[node, 0], graph.nodes[node, 1], graph.nodes[node, 2] = point
    graph.nodes[node, SLIDE_X], graph.nodes[node, SLIDE_Y] = slide
    graph.nodes[node, COST], graph.nodes[node, AHEAD] = math.inf, math.nan
    graph.ties[node, KIND], graph.ties[node, PLACE] = kind, place
    graph.ties[node, PARENT], graph.ties[node, RANK] = NONE, 0
    return node


@inlined
def _add_member(graph: Graph, node: int) -> None:
    if graph.counts[MEMBERS] == len(graph.members):
        graph.counts[OVERFLOWED] = 1
    else:
        graph.members[graph.counts[MEMBERS]] = node
        graph.counts[MEMBERS] += 1
