"""Baking a level tile by tile, which keeps the cost in proportion to its size.

Tiles are halved until each holds few corners, so an empty plain is one tile.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

import attrs
import numpy as np
import shapely

from outwit.plugins.space.geometry import boxes
from outwit.plugins.space.geometry.layout import Layout, height_on
from outwit.plugins.space.geometry.points import Bools, Floats
from outwit.plugins.space.geometry.shapes import (
    Box,
    Rows,
    as_shapes,
    halves,
    polygonal,
    triangles_of,
    without,
)
from outwit.plugins.space.geometry.tolerances import ON, WELD
from outwit.plugins.space.navigation.baking import seams
from outwit.plugins.space.navigation.baking.clearance import MOST_REACH, shrunk_blocks, strips_along
from outwit.plugins.space.navigation.baking.doorways import Doors, cut_at_doors
from outwit.plugins.space.navigation.baking.slivers import simplified, thick_parts, without_slivers
from outwit.plugins.space.navigation.baking.surfaces import (
    SMALL_SHAPE,
    Body,
    Nearby,
    Parts,
    Surfaces,
    surfaces_in,
    walls_of,
)

_MOST_CORNERS = 250
# Storeys are baked one by one, so only the corners of the busiest few count towards that limit.
_BUSIEST_STOREYS = 3
# A large tile looks this many metres beyond its box even for a thin body, so that bodies of most
# sizes have the same surfaces.
_USUAL_MARGIN = 0.6137


@attrs.frozen(eq=False)
class Tile:
    """The walkable part of one box.

    Attributes:
        box: Its bounds.
        triangles: (n, 3, 3), anticlockwise.
        floors: The layout's floor that each lies on.
        pieces: The number of triangles in each connected piece, in order.
        doors: For each of those pieces, the doors that can close it.
        seams: (n, 3): the edges that may run along an edge with other corners.
        walls: (m, 2, 3): the walls and ledges as they are before the radius is taken off.
        surfaces: What it was shrunk from, and the box around it that they fill, if that is known.
    """

    box: Box
    triangles: Floats
    floors: Rows
    pieces: tuple[int, ...]
    doors: tuple[Doors, ...]
    seams: Bools
    walls: Floats
    surfaces: tuple[Box, Surfaces] | None = None


EMPTY_TILE = Tile(
    (0.0, 0.0, 0.0, 0.0),
    np.empty((0, 3, 3)),
    np.empty(0, np.intp),
    (),
    (),
    np.empty((0, 3), np.bool_),
    np.empty((0, 2, 3)),
)


def bake_tiles(
    layout: Layout,
    body: Body,
    unchanged: Callable[[Box], Sequence[Tile]] = lambda _: (),
    similar: Sequence[Tile] = (),
) -> Iterator[Tile]:
    """Every tile of the level. `unchanged` gives any that are baked already and fill a box.

    `similar` are any tiles of this layout for a body that differs only in its radius.
    """
    known = dict(tile.surfaces for tile in similar if tile.surfaces)
    solid, margin = np.flatnonzero(layout.solid | layout.is_door), margin_of(body)

    def divide(box: Box, nearby: Nearby, corners: Floats) -> Iterator[Tile]:
        if kept := unchanged(box):
            yield from kept
        elif len((nearby := nearby.near(grown_box(box, 2 * _margin_at(box, body)))).floors.rows):
            (left, bottom, right, top), x, y = box, corners[0], corners[1]
            corners = corners.compress((x >= left) & (x < right) & (y >= bottom) & (y < top), 1)
            if _is_simple(box, nearby, corners, margin):
                yield _bake(box, nearby, layout, body, known)
            else:
                for half in halves(box):
                    yield from divide(half, nearby, corners)

    nearby = Nearby(
        Parts.of(layout.floors, np.arange(len(layout.floors))), Parts.of(layout.footprints, solid)
    )
    box = grown_box(tuple(shapely.total_bounds(layout.floors).tolist()), 0.1173)
    nearby = nearby.near(grown_box(box, 2 * _margin_at(box, body)))
    return divide(box, nearby, _corners_of(nearby, layout, body.headroom))


def _corners_of(nearby: Nearby, layout: Layout, headroom: float) -> Floats:
    """(3, n): the x and y of each corner of the shapes, and the number of its storey."""
    floors, obstacles = nearby
    on_floors, floor = shapely.get_coordinates(floors.shapes, return_index=True)
    on_obstacles, obstacle = shapely.get_coordinates(obstacles.shapes, return_index=True)
    floor_z = height_on(layout.planes[floors.rows[floor]], on_floors)
    levels = np.floor(np.concatenate((floor_z, layout.bases[obstacles.rows])) / headroom)
    storeys = np.unique(levels).searchsorted(levels)
    storeys = np.concatenate((storeys[: len(floor)], storeys[len(floor) + obstacle]))
    return np.vstack((*np.concatenate((on_floors, on_obstacles)).T, storeys))


def _is_simple(box: Box, nearby: Nearby, corners: Floats, margin: float) -> bool:
    """Whether a box with these corners in it is better baked whole than halved."""
    left, bottom, right, top = box
    load = np.sort(np.bincount(corners[2].astype(np.intp)))[-_BUSIEST_STOREYS:].sum()
    is_small = load <= _MOST_CORNERS or max(right - left, top - bottom) < 16 * margin
    return bool(is_small or _is_pile(box, nearby.obstacles, corners.shape[1]))


def _is_pile(box: Box, obstacles: Parts, corners: int) -> bool:
    """Whether so many obstacles overlap that each half would have to unite nearly all of them."""
    (left, bottom, right, top), (first, second) = obstacles.bounds.T, halves(box)
    in_both = (left <= first[2]) & (bottom <= first[3]) & (right >= second[0]) & (top >= second[1])
    sizes = shapely.get_num_coordinates(obstacles.shapes[in_both])
    shared = int(sizes[sizes <= SMALL_SHAPE].sum())
    return len(in_both) > 2 * corners or corners - shared <= _MOST_CORNERS < shared


def _bake(
    box: Box, nearby: Nearby, layout: Layout, body: Body, known: Mapping[Box, Surfaces]
) -> Tile:
    around = grown_box(box, _margin_at(box, body))
    surfaces = found = known.get(around) or surfaces_in(around, nearby, layout, body)
    if body.radius < WELD:
        cleaned = ((floor, without_slivers(surface)) for floor, surface in found.items())
        surfaces = {floor: surface for floor, surface in cleaned if not surface.is_empty}
    if not surfaces:
        return attrs.evolve(EMPTY_TILE, box=box)
    walls = walls_of(surfaces, layout, body.step_height)
    triangles, floors = [EMPTY_TILE.triangles], [EMPTY_TILE.floors]
    in_pieces, closers = len(surfaces) > 1, [Doors()]
    doors = nearby.obstacles.rows[layout.is_door[nearby.obstacles.rows]]
    beside = _walls_beside(surfaces, walls, layout, body)
    for (floor, surface), its_walls in zip(surfaces.items(), beside, strict=True):
        if len(surfaces) == 1 and not body.is_shared and _is_blocky(walls, around, body):
            shrunk = shrunk_blocks(surface, body.radius)
            walkable = simplified(polygonal(shrunk & shapely.box(*box)))
        else:
            walkable = without_slivers(_shrunk(surface, box, its_walls, layout.planes[floor], body))
        for polygon, names in cut_at_doors(walkable, layout.planes[floor], doors, layout, body):
            flat, was_cut = triangles_of(polygon)
            triangles.append(np.dstack((flat, height_on(layout.planes[floor], flat))))
            floors.append(np.full(len(flat), floor))
            closers.append(names)
            in_pieces |= was_cut or bool(names)
    cells = np.concatenate(triangles)
    loose = seams_of(cells, box, body.step_height, in_pieces=in_pieces)
    pieces, walls = tuple(map(len, floors)), walls[_meeting(walls, box)]
    on, names_of = np.concatenate(floors), tuple(closers)
    return Tile(box, cells, on, pieces, names_of, loose, walls, (around, found))


def seams_of(cells: Floats, box: Box, step: float, *, in_pieces: bool) -> Bools:
    """`Tile.seams`. Unless the cells are in pieces that may meet, only edges on the box count."""
    if in_pieces:
        return np.asarray(seams.twins_of(cells, step) == seams.NO_TWIN).reshape(-1, 3)
    return seams.on_box(seams.edges_of_triangles(cells), box, WELD).reshape(-1, 3)


def _walls_beside(surfaces: Surfaces, walls: Floats, layout: Layout, body: Body) -> list[Floats]:
    """For each surface, the walls that may be near enough to matter to it."""
    if len(surfaces) == 1:
        return [walls]
    planes, margin = layout.planes[list(surfaces)], margin_of(body)
    around = boxes.around_floors(as_shapes(list(surfaces.values())), planes)
    rise = body.storey + margin * np.abs(planes[:, :2]).sum(axis=1).max()
    met = boxes.met_by_each(boxes.grown(around, margin, rise), boxes.around_edges(walls))
    return [walls[rows] for rows in met]


def _shrunk(surface: Any, box: Box, walls: Floats, plane: Floats, body: Body) -> Any:
    """The part of a surface within the box that is a radius or more from its walls."""
    walkable = polygonal(surface & shapely.box(*box))
    if walkable.is_empty or body.radius < WELD:
        return walkable
    walls = walls[_meeting(walls, grown_box(walkable.bounds, body.radius * MOST_REACH + ON))]
    above = walls[..., 2] - height_on(plane, walls)
    start, end = seams.within(above[:, 0], above[:, 1], body.storey)
    walls = seams.between(walls, start, end)[..., :2]
    walls = walls[np.hypot(*(walls[:, 1] - walls[:, 0]).T) > ON]
    if not len(walls):
        return walkable
    # Rounding can leave a hair of the surface between a wall and its strip.
    return thick_parts(without(walkable, strips_along(walls, body)))


def _is_blocky(walls: Floats, box: Box, body: Body) -> bool:
    """Whether all walls follow the axes, and those that the box does not cut outspan the body."""
    wide, deep = np.abs(walls[:, 1, :2] - walls[:, 0, :2]).T
    if body.radius < WELD or np.minimum(wide, deep).any():
        return False
    short = walls[wide + deep <= 2 * body.radius + WELD]
    return bool((np.abs(short[..., [0, 1, 0, 1]] - box).min(axis=(1, 2)) <= ON).all())


def margin_of(body: Body) -> float:
    """How far beyond a tile a wall can be and still matter to it, and a little more."""
    return body.radius * MOST_REACH + 0.0137


def _margin_at(box: Box, body: Body) -> float:
    """How far beyond a box its surfaces go."""
    return max(margin_of(body), min(_USUAL_MARGIN, max(box[2] - box[0], box[3] - box[1]) / 24))


def reach_of(body: Body) -> float:
    """No obstacle that is farther than this from a tile has any effect on it."""
    return 2 * max(margin_of(body), _USUAL_MARGIN)


def _meeting(edges: Floats, box: Box) -> Bools:
    """Which edges' bounds meet the box."""
    (left, bottom, _), (right, top, _) = boxes.around_edges(edges).transpose(1, 2, 0)
    return np.asarray((left <= box[2]) & (bottom <= box[3]) & (right >= box[0]) & (top >= box[1]))


def grown_box(box: tuple[float, ...], by: float) -> Box:
    """A box with a margin all round."""
    left, bottom, right, top = box
    return (left - by, bottom - by, right + by, top + by)
