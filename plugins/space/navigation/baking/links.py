"""Links as pairs of nodes that lie within cells."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
import shapely

from outwit.plugins.space.geometry import boxes
from outwit.plugins.space.geometry.layout import Layout
from outwit.plugins.space.geometry.points import Bools, Floats, Ints
from outwit.plugins.space.geometry.shapes import Rows
from outwit.plugins.space.geometry.tolerances import FLUSH, WELD
from outwit.plugins.space.navigation.baking.mesh import NONE
from outwit.plugins.space.navigation.baking.seams import between, within
from outwit.plugins.space.navigation.baking.surfaces import Body


class Links(NamedTuple):
    """Ends 2 * i and 2 * i + 1 belong to link i. End e is the node `first_node + e`.

    Attributes:
        first_node: The number of the mesh's own nodes.
        points: (ends, 3), as the level gives them.
        landings: (ends, 3), the nearest walkable point to each.
        cells: The cell of each landing.
        lengths: From each landing through the link to the other; infinity the wrong way, and
            both ways while the link is closed.
        first_in_cell: For each cell, an end that lands in it, or NONE.
        next_in_cell: For each end, the next in its cell, or NONE.
    """

    first_node: int
    points: Floats
    landings: Floats
    cells: Ints
    lengths: Floats
    first_in_cell: Ints
    next_in_cell: Ints


def build_links(
    points: Floats, landings: Floats, cells: Ints, one_way: Bools, sizes: tuple[int, int]
) -> Links:
    """The links with these ends, for a mesh of `sizes` nodes and cells."""
    steps = np.linalg.norm(points - landings, axis=1)
    spans = np.linalg.norm(points[0::2] - points[1::2], axis=1)
    lengths = np.repeat(spans + steps[0::2] + steps[1::2], 2)
    lengths[1::2][one_way] = np.inf
    first_in_cell = np.full(sizes[1], NONE, dtype=np.int32)
    next_in_cell = np.empty(len(cells), dtype=np.int32)
    for end, cell in enumerate(cells):
        next_in_cell[end], first_in_cell[cell] = first_in_cell[cell], end
    return Links(sizes[0], points, landings, cells, lengths, first_in_cell, next_in_cell)


def links_across(links: Links, layout: Layout, body: Body) -> dict[int, Rows]:
    """By its row, the links on which a body would touch each obstacle that can close one."""
    rows = np.flatnonzero(layout.closes_links & (layout.solid | layout.is_door))
    if not (len(rows) and len(links.cells)):
        return {}
    ways = (links.landings[0::2], links.points[0::2], links.points[1::2], links.landings[1::2])
    legs = np.stack((np.stack(ways[:-1], axis=1), np.stack(ways[1:], axis=1)), axis=2)
    leg, row = legs_across(legs.reshape(-1, 2, 3), layout, rows, body.radius, body.height)
    return {each: np.unique(leg[row == each] // 3) for each in set(row.tolist())}


def legs_across(
    legs: Floats, layout: Layout, rows: Rows, radius: float, height: float
) -> tuple[Rows, Rows]:
    """Each pair of one of (n, 2, 3) legs and one of some obstacles that a body on it touches."""
    if not (len(legs) and len(rows)):
        return rows[:0], rows[:0]
    reach = max(radius - WELD, 0.0)
    near = boxes.grown(boxes.around_edges(legs), reach + WELD, 0.0)[..., :2].reshape(-1, 4)
    leg, row = shapely.STRtree(layout.footprints[rows]).query(shapely.box(*near.T))
    row = rows[row]
    # The part of each leg along which the body is level with the obstacle.
    low, high = layout.bases[row] - height + FLUSH, layout.tops[row] - FLUSH
    above = legs[leg, :, 2] - (low + high)[:, None] / 2
    first, last = within(above[:, 0], above[:, 1], (high - low) / 2)
    level = shapely.convex_hull(shapely.multipoints(between(legs[leg], first, last)[..., :2]))
    touches = (first < last) & (shapely.distance(level, layout.footprints[row]) <= reach)
    return leg[touches], row[touches]
