"""Cutting the walkable area along the edge of all that each door would close.

A mesh is baked as if its doors were open. Each cell is then wholly inside or outside each doorway,
so shutting a door only takes cells away.
"""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import shapely

from outwit.plugins.space.geometry.layout import Layout
from outwit.plugins.space.geometry.points import Floats
from outwit.plugins.space.geometry.shapes import (
    Rows,
    as_shapes,
    convex_pieces,
    edges_of,
    polygonal,
    polygons_in,
)
from outwit.plugins.space.geometry.tolerances import WELD
from outwit.plugins.space.navigation.baking.clearance import strips_along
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
        box = walkable.envelope.buffer(2 * body.radius + WELD, join_style="mitre")
        doors = doors[shapely.intersects(layout.footprints[doors], box)]
        cutters = in_the_way(plane, box.bounds, (doors, layout.footprints[doors]), layout, body)
        leaves = {layout.door_names[row]: leaf for row, leaf in cutters.items()}
    return cut_at_leaves(walkable, leaves, body)


def cut_at_leaves(
    walkable: Any, leaves: Mapping[str, Any], body: Body
) -> list[tuple[shapely.Polygon, Doors]]:
    """As `cut_at_doors`, given by name the part of each door that is in the body's way."""
    parts = [(walkable, Doors())]
    for name in sorted(leaves):
        doorway, uncut, parts = _grown(leaves[name], body), parts, []
        for shape, names in uncut:
            if doorway.disjoint(shape) or (inside := _cleaned(shape & doorway)).is_empty:
                parts.append((shape, names))
            else:
                parts += [(_cleaned(shape - doorway), names), (inside, names | {name})]
    return [(polygon, names) for shape, names in parts for polygon in polygons_in(shape)[0]]


def _cleaned(shape: Any) -> Any:
    return shape if shape.is_empty else thick_parts(without_slivers(polygonal(shape)))


def _grown(leaf: Any, body: Body) -> Any:
    """A shape and the strips round it. Convex pieces overlap once grown, and leave no hairs."""
    if body.radius < WELD or leaf.is_empty:
        return leaf
    corners, counts, _ = convex_pieces(as_shapes([leaf]))
    hulls = []
    for end, count in zip(counts.cumsum().tolist(), counts.tolist(), strict=True):
        walls = edges_of(shapely.Polygon(corners[end - count : end]))[::-1, ::-1]
        hulls.append(shapely.GeometryCollection(list(strips_along(walls, body))).convex_hull)
    return shapely.union_all(hulls)
