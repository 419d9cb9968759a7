"""What a bullet strikes first: the level, or a body as it stands, crouches or leans."""

from __future__ import annotations

import math
from collections.abc import Sequence

import attrs
import numpy as np
from numpy.typing import ArrayLike

from outwit import InputError, quote
from outwit.plugins.agents.actor import CENTRE, Actor
from outwit.plugins.agents.bodies import Bodies
from outwit.plugins.agents.bodies.records import BodyRecord, Point, head_height
from outwit.plugins.agents.tables import NO_ROW, Records
from outwit.plugins.space.geometry.points import Floats, Ints
from outwit.plugins.space.kernels import brief, inlined
from outwit.plugins.space.sight import Hits
from outwit.plugins.space.sight.service import as_segments

HEAD_TOP, HEAD_RADIUS = 0.1, 0.2
"""The height of the top of a head above the eyes, and the radius of a leaning head, in metres."""

Cylinder = tuple[float, float, float, float, float]
"""An upright cylinder's x, y, bottom, top and radius."""

Ignored = Actor | Sequence[Actor | None] | None


@attrs.frozen(eq=False)
class BulletHits(Hits):
    """What each of n bullets struck first.

    Attributes:
        actor: For each bullet, the `Actor` that it struck, or None. Where it struck one, `obstacle`
            is -1 and `normal` points back along the bullet's way.
    """

    actor: list[Actor | None]


def cast_bullets(
    bodies: Bodies, origins: ArrayLike, targets: ArrayLike, ignore: Ignored
) -> BulletHits:
    """Cast segments against all that stops bullets, and against the bodies."""
    starts, ends = as_segments(origins, targets)
    ignored = _ignored_rows(bodies, ignore, len(starts))
    bodies.read()
    walls = bodies.scene.services.sight.cast(starts, ends, blocks="bullets")
    struck = np.empty(len(starts), np.int32)
    hits = walls.distance, walls.normal, walls.obstacle
    _strike_bodies(bodies.table.records, (starts, ends), ignored, hits, struck)
    actors = [None if row == NO_ROW else bodies.at(row).actor for row in struck.tolist()]
    return BulletHits(*hits, actors)


def _ignored_rows(bodies: Bodies, ignore: Ignored, count: int) -> Ints:
    actors = [ignore] * count if isinstance(ignore, Actor | None) else ignore
    is_list = isinstance(actors, Sequence) and len(actors) == count
    if not is_list or not all(isinstance(each, Actor | None) for each in actors):
        raise InputError(
            f"ignore: expected an Actor, or one for each of {count} bullets, got {quote(ignore)}"
        )
    found = (None if each is None else bodies.find(each) for each in actors)
    return np.array([NO_ROW if body is None else body.row for body in found], np.int32)


@inlined
def cylinder_entry(start: Point, step: Point, cylinder: Cylinder) -> float:
    """The fraction of a segment at which it enters a cylinder; infinity if it misses."""
    x, y, bottom, top, radius = cylinder
    to_x, to_y = x - start[0], y - start[1]
    # Seen from above, find the fractions at which the line enters and leaves the circle.
    squared_length = max(step[0] ** 2 + step[1] ** 2, 1e-18)
    closest = (to_x * step[0] + to_y * step[1]) / squared_length
    gap = radius**2 - (to_x - closest * step[0]) ** 2 - (to_y - closest * step[1]) ** 2
    if gap <= 0:
        return math.inf
    half_chord = math.sqrt(gap / squared_length)
    entering, leaving = max(closest - half_chord, 0.0), min(closest + half_chord, 1.0)
    if step[2] != 0:
        low, high = (bottom - start[2]) / step[2], (top - start[2]) / step[2]
        entering, leaving = max(entering, min(low, high)), min(leaving, max(low, high))
    elif not bottom <= start[2] <= top:
        return math.inf
    return entering if entering <= leaving else math.inf


@inlined
def body_entry(start: Point, step: Point, body: BodyRecord, height: float) -> float:
    """`cylinder_entry` for a body whose eyes are at this height, and for its head if it leans."""
    trunk = body.x, body.y, body.z, body.z + height + HEAD_TOP, body.radius
    entry = cylinder_entry(start, step, trunk)
    if body.leans:
        waist = body.z + CENTRE * (body.lean_z - body.z)
        head = body.lean_x, body.lean_y, waist, body.lean_z + HEAD_TOP, HEAD_RADIUS
        entry = min(entry, cylinder_entry(start, step, head))
    return entry


@inlined
def segment_of(starts: Floats, ends: Floats, row: int) -> tuple[Point, Point]:
    """The start of a segment, and the step to its end."""
    x, y, z = starts[row, 0], starts[row, 1], starts[row, 2]
    return (x, y, z), (ends[row, 0] - x, ends[row, 1] - y, ends[row, 2] - z)


@brief
def _strike_bodies(
    bodies: Records[BodyRecord],
    segments: tuple[Floats, Floats],
    ignored: Ints,
    hits: tuple[Floats, Floats, Ints],
    struck: Ints,
) -> None:
    """Replace each of the level's hits that a body is in front of, and write that body's row."""
    distances, normals, obstacles = hits
    for ray in range(len(struck)):
        start, step = segment_of(segments[0], segments[1], ray)
        length, struck[ray] = math.sqrt(step[0] ** 2 + step[1] ** 2 + step[2] ** 2), NO_ROW
        for row in range(len(bodies) if length else 0):
            if bodies[row].is_solid and row != ignored[ray]:
                distance = length * body_entry(start, step, bodies[row], head_height(bodies[row]))
                if distance < distances[ray]:
                    distances[ray], obstacles[ray], struck[ray] = distance, -1, row
                    for axis in range(3):
                        normals[ray, axis] = -step[axis] / length
