"""The kernels that walk segments through the grid of prisms."""

from __future__ import annotations

import math

from outwit.plugins.space.geometry.grid import Grid, column_at, row_at, square_at
from outwit.plugins.space.geometry.points import Bools, Floats, Ints
from outwit.plugins.space.geometry.tolerances import FLUSH
from outwit.plugins.space.kernels import brief, inlined, kernel
from outwit.plugins.space.sight.prisms import (
    FLOOR,
    LOW,
    NO_FACE,
    SLOPE_X,
    SLOPE_Y,
    TOP,
    Prisms,
    Segment,
    covers,
    obstructs,
    passage,
    passes_near,
    segment_between,
    write_normal,
)

NOTHING = -1
# More eyes than this are a crowd, in which those within so many metres of a point look first.
_FEW_EYES, _NEAR = 32, 12.0


@kernel
def clear_lines(
    prisms: Prisms, active: Bools, origins: Floats, targets: Floats, out: Bools
) -> None:
    """Whether each segment is clear of the active prisms."""
    last = NOTHING
    for row in range(len(out)):
        found = _any_blocker(prisms, active, _segment(origins, targets, row), last)
        out[row], last = found == NOTHING, last if found == NOTHING else found


@brief
def sees_either(prisms: Prisms, active: Bools, points: tuple[float, ...]) -> bool:
    """Whether the first of three points, given as nine numbers, has a line to either other."""
    x, y, z = points[0], points[1], points[2]
    for at in (3, 6):
        segment = segment_between(x, y, z, points[at], points[at + 1], points[at + 2])
        if _blocker(prisms, active, segment, False) == NOTHING:
            return True
    return False


@kernel
def seen_points(
    prisms: Prisms,
    active: Bools,
    eyes: Floats,
    points: Floats,
    heights: Floats,
    out: tuple[Bools, Ints],
) -> None:
    """Whether any eye has a line to each point, at any of the heights above it.

    Neighbouring points are mostly seen by the same eye, which therefore looks first, and hidden
    from an eye by the same prism. The second of `out` has room to note that prism for each eye.
    """
    (seen, blockers), count, first = out, len(eyes), 0
    for eye in range(count):
        blockers[eye] = NOTHING
    is_crowd = count > _FEW_EYES
    for row in range(len(points)):
        x, y, z = points[row, 0], points[row, 1], points[row, 2]
        seen[row], eye = False, first - 1
        for turn in range(0 if is_crowd else count, 2 * count):
            eye = eye + 1 if eye + 1 < count else 0
            dx, dy = eyes[eye, 0] - x, eyes[eye, 1] - y
            if is_crowd and (dx * dx + dy * dy < _NEAR * _NEAR) != (turn < count):
                continue
            for height in range(len(heights)):
                top = z + heights[height]
                segment = segment_between(x, y, top, eyes[eye, 0], eyes[eye, 1], eyes[eye, 2])
                found = _any_blocker(prisms, active, segment, int(blockers[eye]))
                if found == NOTHING:
                    seen[row], first = True, eye
                    break
                blockers[eye] = found
            if seen[row]:
                break


@kernel
def first_hits(
    prisms: Prisms,
    active: Bools,
    origins: Floats,
    targets: Floats,
    hits: tuple[Floats, Floats, Ints],
) -> None:
    """Write the distance, normal and obstacle of the segments that hit anything."""
    distances, normals, obstacles = hits
    for row in range(len(distances)):
        segment = _segment(origins, targets, row)
        prism = _blocker(prisms, active, segment, True)
        if prism != NOTHING:
            enter, _, face, _ = passage(prisms, prism, segment)
            distances[row], obstacles[row] = max(enter, 0.0) * segment[6], prisms.owners[prism]
            write_normal(prisms, prism, face if distances[row] > 0 else NO_FACE, normals, row)


@kernel
def first_exits(
    prisms: Prisms,
    active: Bools,
    origins: Floats,
    targets: Floats,
    entries: Floats,
    exits: tuple[Floats, Floats, Ints],
) -> None:
    """Write where each segment that went in at `entries` leaves that run of touching prisms."""
    distances, normals, obstacles = exits
    for row in range(len(distances)):
        segment = _segment(origins, targets, row)
        if entries[row] >= segment[6]:
            continue
        reached, last = entries[row] / segment[6], NOTHING
        while reached <= 1.0:
            prism, leave = _longest_onward(prisms, active, segment, reached)
            if prism == NOTHING or (leave <= reached and last != NOTHING):
                break
            reached, last = leave, prism
        if last != NOTHING and reached <= 1.0:
            distances[row], obstacles[row] = reached * segment[6], prisms.owners[last]
            write_normal(prisms, last, passage(prisms, last, segment)[3], normals, row)


@brief
def floor_heights(prisms: Prisms, points: Floats, headroom: float, out: Floats) -> int:
    """Put each (x, y) on the lowest floor with headroom, or at z = NaN. Count those at NaN."""
    missed = 0
    for row in range(len(points)):
        x, y = points[row, 0], points[row, 1]
        floor, above = math.nan, -math.inf
        while True:
            above = _floor_above(prisms, x, y, above)
            if above == math.inf or above - floor >= headroom - FLUSH:
                break
            floor = above
        out[row, 0], out[row, 1], out[row, 2] = x, y, floor
        missed += math.isnan(floor)
    return missed


@inlined
def _floor_above(prisms: Prisms, x: float, y: float, z: float) -> float:
    lowest, square = math.inf, square_at(prisms.grid, x, y)
    for item in range(prisms.grid.starts[square], prisms.grid.starts[square + 1]):
        prism = prisms.grid.items[item]
        if prisms.owners[prism] == FLOOR and covers(prisms, prism, x, y):
            height = prisms.bodies[prism, LOW]
            height += prisms.bodies[prism, SLOPE_X] * x + prisms.bodies[prism, SLOPE_Y] * y
            if z < height < lowest:
                lowest = height
    return lowest


@inlined
def _segment(origins: Floats, targets: Floats, row: int) -> Segment:
    x, y, z = origins[row, 0], origins[row, 1], origins[row, 2]
    return segment_between(x, y, z, targets[row, 0], targets[row, 1], targets[row, 2])


@inlined
def _entry(prisms: Prisms, prism: int, segment: Segment) -> float:
    """The fraction of the segment at which a prism blocks it, or infinity."""
    if not passes_near(prisms, prism, segment):
        return math.inf
    enter, leave, _, _ = passage(prisms, prism, segment)
    return enter if obstructs(prisms, prism, segment, enter, leave) else math.inf


@inlined
def _longest_onward(
    prisms: Prisms, active: Bools, segment: Segment, fraction: float
) -> tuple[int, float]:
    """Of the prisms that hold this point of the segment, the one that it stays in longest."""
    x, y, _, dx, dy, _, length = segment
    square = square_at(prisms.grid, x + fraction * dx, y + fraction * dy)
    longest, farthest = NOTHING, fraction - FLUSH / length
    for item in range(prisms.grid.starts[square], prisms.grid.starts[square + 1]):
        prism = prisms.grid.items[item]
        enter, leave, _, _ = passage(prisms, prism, segment)
        if active[prism] and enter <= min(leave, fraction + FLUSH / length) and leave > farthest:
            longest, farthest = prism, leave
    return longest, farthest


@inlined
def _any_blocker(prisms: Prisms, active: Bools, segment: Segment, last: int) -> int:
    """Neighbouring segments are mostly blocked by the same prism, so the last is tried first."""
    if last != NOTHING and _entry(prisms, last, segment) < math.inf:
        return last
    return _blocker(prisms, active, segment, False)


@inlined
def _blocker(prisms: Prisms, active: Bools, segment: Segment, nearest: bool) -> int:
    """An active prism that blocks the segment: any, or the nearest to its origin."""
    grid = prisms.grid
    x, y, z, dx, dy, dz, length = segment
    start, end = _within(grid, x, y, dx, dy)
    # The walk below would never end for a segment that is not finite.
    if start > end or not length < math.inf:
        return NOTHING
    column, row = column_at(grid, x + start * dx), row_at(grid, y + start * dy)
    column_step, next_column, per_column = _crossings(x - grid.left, dx, column, grid.size)
    row_step, next_row, per_row = _crossings(y - grid.bottom, dy, row, grid.size)
    lowest = min(z, z + dz)
    found, first = NOTHING, math.inf
    while 0 <= column < grid.columns and 0 <= row < grid.rows:
        square = row * grid.columns + column
        for item in range(grid.starts[square], grid.starts[square + 1]):
            prism = grid.items[item]
            if prisms.bodies[prism, TOP] < lowest:
                break
            enter = _entry(prisms, prism, segment) if active[prism] else math.inf
            if enter < first:
                if not nearest:
                    return int(prism)
                found, first = prism, enter
        if min(next_column, next_row) > min(end, first):
            break
        if next_column < next_row:
            column, next_column = column + column_step, next_column + per_column
        else:
            row, next_row = row + row_step, next_row + per_row
    return found


@inlined
def _crossings(offset: float, step: float, index: int, size: float) -> tuple[int, float, float]:
    """Along one axis: the way to go, the fraction at the next grid line, and between lines."""
    if step == 0:
        return 0, math.inf, math.inf
    if step > 0:
        return 1, ((index + 1) * size - offset) / step, size / step
    return -1, (index * size - offset) / step, -size / step


@inlined
def _within(grid: Grid, x: float, y: float, dx: float, dy: float) -> tuple[float, float]:
    """The fractions of a segment between which it is over the grid."""
    start_x, end_x = _between(x - grid.left, dx, grid.columns * grid.size)
    start_y, end_y = _between(y - grid.bottom, dy, grid.rows * grid.size)
    return max(start_x, start_y), min(end_x, end_y)


@inlined
def _between(offset: float, step: float, extent: float) -> tuple[float, float]:
    if 0 <= offset <= extent and 0 <= offset + step <= extent:
        return 0.0, 1.0
    if step == 0:
        return 1.0, 0.0
    near, far = -offset / step, (extent - offset) / step
    return max(min(near, far), 0.0), min(max(near, far), 1.0)


few_clear_lines, few_seen_points = brief(clear_lines), brief(seen_points)
