"""Cutting the walkable area along the edge of all that each door would close.

A mesh is baked as if its doors were open. Each cell is then wholly inside or outside each doorway,
so shutting a door only takes cells away.
"""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import numpy as np
import shapely

from outwit.plugins.space.geometry.layout import Layout
from outwit.plugins.space.geometry.points import Floats
from outwit.plugins.space.geometry.shapes import Rows, as_shapes, polygonal, polygons_in
from outwit.plugins.space.geometry.tolerances import WELD
from outwit.plugins.space.navigation.baking.clearance import with_strips
from outwit.plugins.space.navigation.baking.slivers import thick_parts, without_slivers
from outwit.plugins.space.navigation.baking.surfaces import Body, in_the_way

Doors = frozenset[str]


def cut_at_doors(
    walkable: Any, plane: Floats, doors: Rows, layout: Layout, body: Body
) -> list[tuple[shapely.Polygon, Doors]]:
    """The polygons of an area on a plane, each with the names of the doors that can close it.

    `doors` are the rows of those that may be near.
    """
    leaves = {}
    if len(doors) and not walkable.is_empty:
        box = tuple(np.add(walkable.bounds, np.repeat((-1, 1), 2) * (2 * body.radius + WELD)))
        doors = doors[shapely.intersects(layout.footprints[doors], shapely.box(*box))]
        cutters = in_the_way(plane, box, (doors, layout.footprints[doors]), layout, body)
        leaves = {layout.door_names[row]: leaf for row, leaf in cutters.items()}
    return cut_at_leaves(walkable, leaves, body)


def cut_at_leaves(
    walkable: Any, leaves: Mapping[str, Any], body: Body
) -> list[tuple[shapely.Polygon, Doors]]:
    """As `cut_at_doors`, given by name the part of each door that is in the body's way."""
    names = np.array([name for name in sorted(leaves) if not leaves[name].is_empty], object)
    if not len(names):
        return [(polygon, Doors()) for polygon in polygons_in(walkable)[0]]
    doorways = with_strips(as_shapes([leaves[name] for name in names]), body)
    every = shapely.union_all(doorways)
    inner = polygons_in(_cleaned(walkable & every))[0]
    parts = [(_cleaned(walkable - every) if len(inner) else walkable, Doors())]
    for polygon, meets in zip(inner, shapely.intersects(inner[:, None], doorways), strict=True):
        parts += _shared_out(polygon, dict(zip(names[meets], doorways[meets], strict=True)))
    polygons, owners = polygons_in(as_shapes([shape for shape, _ in parts]))
    return [(polygon, parts[row][1]) for polygon, row in zip(polygons, owners, strict=True)]


def _shared_out(polygon: Any, doorways: Mapping[str, Any]) -> list[tuple[Any, Doors]]:
    """A polygon that some doorways cover between them, cut wherever one of them ends."""
    if len(doorways) == 1:
        return [(polygon, Doors(doorways))]
    parts = [(polygon, Doors())]
    for name, doorway in doorways.items():
        uncut, parts = parts, []
        for shape, names in uncut:
            if doorway.disjoint(shape) or (inside := _cleaned(shape & doorway)).is_empty:
                parts.append((shape, names))
            else:
                parts += [(_cleaned(shape - doorway), names), (inside, names | {name})]
    return parts


def _cleaned(shape: Any) -> Any:
    return shape if shape.is_empty else thick_parts(without_slivers(polygonal(shape)))
