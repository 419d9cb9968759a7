"""The strips along walls that a body's centre must keep out of.

A strip is exactly one radius wide. Around a corner it follows tangents to the circle of that
radius, so it never cuts inside the circle, and never reaches beyond `MOST_REACH` radii. No
buffer of shapely's does both, except at right angles.
"""

from __future__ import annotations

import math
from typing import Any

import numpy as np
import shapely

from outwit.plugins.space.geometry.points import Floats
from outwit.plugins.space.geometry.shapes import Rows, Shapes, as_shapes, convex_pieces, repaired
from outwit.plugins.space.geometry.tolerances import FLUSH, WELD
from outwit.plugins.space.kernels import inlined, kernel
from outwit.plugins.space.navigation.baking.surfaces import Body

_MOST_TURN = math.radians(48)
MOST_REACH = 1 / math.cos(_MOST_TURN / 2)
_MOST_SHARED_TURN = math.radians(31)
SHARED_RANGE = MOST_REACH * math.cos(_MOST_SHARED_TURN / 2)
"""A shared body may be this many times as wide as one that it stands in for: about 1.055."""
# Two walls that meet at fewer radians than this run back along each other.
_DOUBLING_BACK = 1e-3
# Those of a half turn, and two at each end of the wall.
_MOST_CORNERS_PER_WALL = math.ceil(math.pi / _MOST_SHARED_TURN) + 4
_NONE = -1


def shrunk_blocks(surface: Any, radius: float) -> Any:
    """A right-angled surface less its strips, five times faster than by `strips_along`.

    Cutting a mitre off at one radius gives the same two tangent corners. Its walls must be
    longer than two radii, or GEOS's offset curve turns inside out.
    """
    return surface.buffer(-radius, join_style="mitre", mitre_limit=1.0)


def strips_along(walls: Floats, body: Body) -> Shapes:
    """Polygons that cover all within the body's radius of the left side of (n, 2, 2) walls."""
    walls = walls.copy()
    after = _successors(walls[:, 0], walls[:, 1])
    walls[after[after != _NONE], 0] = walls[after != _NONE, 1]
    corners, firsts = _outlines(walls, after, body)
    strips = np.concatenate(([0], (firsts[1:] != firsts[:-1]).cumsum()))
    return repaired(np.asarray(shapely.polygons(shapely.linearrings(corners, indices=strips))))


def with_strips(shapes: Shapes, body: Body) -> Shapes:
    """Each shape and the strips round it. Convex pieces overlap once grown, and leave no hairs."""
    if body.radius < WELD:
        return shapes
    points, counts, owners = convex_pieces(shapes)
    # Walls go clockwise round a piece, so each leads from a corner to the one before it.
    after, ends = np.arange(len(points)) - 1, counts.cumsum()
    after[ends - counts] = ends - 1
    corners, firsts = _outlines(np.stack((points, points[after]), axis=1), after, body)
    lines = shapely.linestrings(corners, indices=ends.searchsorted(firsts, "right"))
    hulls = shapely.convex_hull(np.asarray(lines))
    own = (hulls[owners == row] for row in range(len(shapes)))
    return as_shapes([each[0] if len(each) == 1 else shapely.union_all(each) for each in own])


def _outlines(walls: Floats, after: Rows, body: Body) -> tuple[Floats, Rows]:
    """The corners of the strips, and for each corner the first wall of its strip."""
    sizes = (float(body.radius), _MOST_SHARED_TURN if body.is_shared else _MOST_TURN)
    most = _MOST_CORNERS_PER_WALL * len(walls)
    corners, firsts = np.empty((most, 2)), np.empty(most, np.intp)
    count = _draw_strips(walls, after, sizes, corners, firsts)
    return corners[:count], firsts[:count]


@kernel
def _draw_strips(
    walls: Floats, after: Rows, sizes: tuple[float, float], corners: Floats, firsts: Rows
) -> int:
    """Write what `_outlines` returns, and count the corners. `sizes`: the radius, the most turn.

    One strip serves a run of walls that all turn outwards, by less than a half turn in all.
    """
    (radius, most_turn), count, drawn, first, turned = sizes, 0, 0, 0, 0.0
    for wall in range(len(walls)):
        (dx, dy), x, y = _heading(walls, wall), walls[wall, 1, 0], walls[wall, 1, 1]
        if wall == first:
            count = _put(
                corners, count, walls[wall, 0, 0] - radius * dy, walls[wall, 0, 1] + radius * dx
            )
        turn, last_x, last_y = _turn_after(walls, wall, after[wall])
        # The corners of a polygon that is drawn around the circle.
        steps = math.ceil(turn / most_turn) if turn > 1e-12 else 0
        for step in range(steps):
            half = turn / steps / 2
            aside, ahead = math.cos((2 * step + 1) * half), math.sin((2 * step + 1) * half)
            out_x, out_y = (
                (ahead * dx - aside * dy) / math.cos(half),
                (ahead * dy + aside * dx) / math.cos(half),
            )
            count = _put(corners, count, x + radius * out_x, y + radius * out_y)
        turned += turn
        if after[wall] != wall + 1 or turn < 0 or turned >= math.pi - 1e-6:
            count = _put(corners, count, x - radius * last_y, y + radius * last_x)
            for back in range(wall, first - 1, -1):
                count = _put(corners, count, walls[back, 1, 0], walls[back, 1, 1])
            count = _put(corners, count, walls[first, 0, 0], walls[first, 0, 1])
            for corner in range(drawn, count):
                firsts[corner] = first
            drawn, first, turned = count, wall + 1, 0.0
    return count


@inlined
def _turn_after(walls: Floats, wall: int, following: int) -> tuple[float, float, float]:
    """The radians turned to the right at a wall's end, and the heading that its strip ends with.

    At a loose end the strip goes all the way round. So it does where a wall doubles back, as at
    the tip of a ledge: that turn's sign is rounding.
    """
    dx, dy = _heading(walls, wall)
    if following != _NONE:
        next_x, next_y = _heading(walls, following)
        turn = math.atan2(next_x * dy - next_y * dx, next_x * dx + next_y * dy)
        if turn > _DOUBLING_BACK - math.pi:
            return (turn, next_x, next_y) if turn >= 0 else (turn, dx, dy)
    return math.pi, -dx, -dy


@inlined
def _heading(walls: Floats, wall: int) -> tuple[float, float]:
    dx, dy = walls[wall, 1, 0] - walls[wall, 0, 0], walls[wall, 1, 1] - walls[wall, 0, 1]
    length = max(math.sqrt(dx * dx + dy * dy), 1e-200)
    return dx / length, dy / length


@inlined
def _put(corners: Floats, count: int, x: float, y: float) -> int:
    corners[count, 0], corners[count, 1] = x, y
    return count + 1


def _successors(starts: Floats, ends: Floats) -> Rows:
    """The wall that starts where each one ends, if just those two meet there."""
    rounded = np.round(np.concatenate((starts, ends)) / FLUSH)
    _, place = np.unique(rounded[:, 0] + 1j * rounded[:, 1], return_inverse=True)
    leaving, arriving = place[: len(starts)], place[len(starts) :]
    places = int(place.max()) + 1
    simple = (np.bincount(leaving, minlength=places) == 1) & (
        np.bincount(arriving, minlength=places) == 1
    )
    wall_from = np.full(places, _NONE)
    wall_from[leaving] = np.arange(len(starts))
    return np.where(simple[arriving], wall_from[arriving], _NONE)
