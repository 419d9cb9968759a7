"""From layers of places to the polygons that a body's centre can be in. x and y are in columns."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

import numpy as np
import shapely

from outwit.plugins.space.geometry.points import Bools
from outwit.plugins.space.geometry.shapes import Rows, Shapes, as_shapes, polygons_in
from outwit.plugins.space.meshes.layers import CLOSED, SMALLEST_ISLAND, Layers, layers_beside

# How far an outline may stray, in columns.
_STRAY = 1.0
# The corners of the side of a column that faces each way.
_SIDES = np.array([[(1, 0), (1, 1)], [(0, 1), (1, 1)], [(0, 0), (0, 1)], [(0, 0), (1, 0)]])


def sheets_of(layers: Layers, radius: float) -> Iterator[tuple[Any, int]]:
    """Each polygon that is a radius from all edges, and its layer.

    The polygons' edges coincide wherever a body can step from one layer to another.
    """
    footing = layers.footing
    numbers = np.where(layers.clearance >= radius - 1e-6, layers.numbers, CLOSED)
    across, areas = layers_beside(footing, numbers), np.bincount(numbers - CLOSED)[-CLOSED:]
    east, north, west, south = (each != numbers for each in across.T)
    rim = np.flatnonzero((east | north | west | south) & (numbers != CLOSED))
    rim = rim[np.argsort(numbers[rim], kind="stable")]
    for places in np.split(rim, np.flatnonzero(np.diff(numbers[rim])) + 1) if len(rim) else ():
        layer, is_wall = int(numbers[places[0]]), across[places] == CLOSED
        is_portal = (across[places] != layer) & ~is_wall
        rows, columns = np.divmod(footing.columns[places], footing.width)
        parts = polygons_in(_outline(columns, rows, is_wall, is_portal, areas[layer]))[0]
        by_portal = np.column_stack((columns, rows))[is_portal.any(axis=1)] + 0.5
        is_kept = shapely.area(parts) >= SMALLEST_ISLAND
        is_kept[~is_kept] = shapely.dwithin(parts[~is_kept], shapely.MultiPoint(by_portal), 0.75)
        yield from ((part, layer) for part in parts[is_kept])


def _outline(columns: Rows, rows: Rows, is_wall: Bools, is_portal: Bools, places: int) -> Any:
    """A layer's area, with its walls straightened and its portals to other layers left exact."""
    walls, portals = (_straight_runs(columns, rows, each) for each in (is_wall, is_portal))
    # A wall must end wherever a portal does, even at a point where two corners touch. Merging stops
    # where three lines meet, so the portals go in twice.
    merged = shapely.multilinestrings(np.concatenate((walls, portals, portals)))
    walls = shapely.get_parts(shapely.line_merge(merged))
    is_portal = np.isin(_middles(walls), _middles(portals)) & (shapely.get_num_points(walls) == 2)
    lines: Any = shapely.multilinestrings(np.concatenate((walls[~is_portal], portals)))
    area = shapely.build_area(shapely.simplify(lines, _STRAY, preserve_topology=True))
    if not area.is_valid or abs(area.area - places) > _STRAY * lines.length:
        area = shapely.build_area(lines)
    return shapely.simplify(shapely.make_valid(area, method="structure", keep_collapsed=False), 0)


def _straight_runs(columns: Rows, rows: Rows, marked: Bools) -> Shapes:
    """Lines along the marked sides of some places. Sides that follow each other make one line."""
    places, ways = np.nonzero(marked)
    if not len(places):
        return as_shapes([])
    corners = np.column_stack((columns[places], rows[places]))[:, None] + _SIDES[ways]
    x, y = corners[:, 0].T
    line, along = np.where(ways % 2, (y, x), (x, y))
    # Each line has a range of keys to itself, with a gap before the next.
    keys = (4 * line + ways) * (along.max() + 2) + along
    order = keys.argsort()
    ends = np.flatnonzero(np.diff(keys[order]) != 1)
    firsts, lasts = order[np.append(0, ends + 1)], order[np.append(ends, -1)]
    runs = np.stack((corners[firsts, 0], corners[lasts, 1]), axis=1)
    return np.asarray(shapely.linestrings(runs.astype(np.float64)))


def _middles(lines: Shapes) -> Any:
    """Twice the middle of each line's box, as a complex number."""
    left, bottom, right, top = shapely.bounds(lines).T
    return left + right + 1j * (bottom + top)
