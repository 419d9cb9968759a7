"""From layers of places to the polygons that a body's centre can be in. x and y are in columns."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

import numpy as np
import shapely

from outwit.plugins.space.geometry.points import Bools
from outwit.plugins.space.geometry.shapes import Rows, polygons_in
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
    across = layers_beside(footing, numbers)
    areas = np.bincount(numbers[numbers != CLOSED])
    rim = np.flatnonzero((across != numbers[:, None]).any(axis=1) & (numbers != CLOSED))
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

    def edges(marked: Bools) -> Any:
        places, ways = np.nonzero(marked)
        corners = np.column_stack((columns[places], rows[places]))[:, None] + _SIDES[ways]
        return shapely.linestrings(corners.astype(np.float64))

    walls = shapely.get_parts(shapely.line_merge(shapely.multilinestrings(edges(is_wall))))
    portals = edges(is_portal)
    if len(portals):
        # A wall must end wherever a portal does, even at a point where two corners touch.
        walls = shapely.get_parts(
            shapely.line_merge(shapely.multilinestrings([*edges(is_wall), *portals, *portals]))
        )
        all_portals = shapely.multilinestrings(portals)
        shapely.prepare(all_portals)
        walls = walls[~shapely.covers(all_portals, walls)]
    lines = shapely.multilinestrings([*walls, *portals])
    area = shapely.build_area(shapely.simplify(lines, _STRAY, preserve_topology=True))
    if not area.is_valid or abs(area.area - places) > _STRAY * lines.length:
        area = shapely.build_area(lines)
    return shapely.simplify(shapely.make_valid(area, method="structure", keep_collapsed=False), 0)
