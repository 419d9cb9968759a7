"""Lines of fire. A line is clear if it meets no ally and nothing that stops bullets."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Literal

import numpy as np

from outwit.plugins.agents.actor import Actor, exposed_points
from outwit.plugins.agents.bullets import HEAD_RADIUS, HEAD_TOP, cylinder_entry, segment_of
from outwit.plugins.space.geometry.points import Bools, Floats, unit
from outwit.plugins.space.kernels import brief
from outwit.plugins.space.sight import Sight
from outwit.plugins.space.sight.service import as_segments

Allies = Literal["now", "posts", "none"]

# The metres that a bullet from a weapon of no stated range is followed for.
_FARTHEST_FLIGHT = 1000.0
# An obstacle counts as the target's or the shooter's cover within these distances, in metres.
_TARGET_COVER_RANGE, _SHOOTER_COVER_RANGE = 5.0, 2.0
# How far in front of and behind a surface the test for a window pane looks, in metres.
_SURFACE_OFFSET = 0.01


def body_cylinders(allies: Sequence[Actor], places: Sequence[Floats] | None = None) -> Floats:
    """The allies as (n, 5) upright cylinders: x, y, bottom, top and radius.

    Each ally stands at its row of `places`, or by default at its own position. A crouching ally may
    stand up at any moment, so it counts at its full height.
    """
    rows = []
    for row, ally in enumerate(allies):
        x, y, z = (ally.position if places is None else places[row]).tolist()
        top = z + ally.eye_height + HEAD_TOP
        rows.append((x, y, z, top, ally.radius))
        if places is None and (eye := exposed_points(ally)[0])[:2] != (x, y):
            rows.append((eye[0], eye[1], z, top, HEAD_RADIUS))
    return np.array(rows, np.float64).reshape(-1, 5)


def weapon_range(actor: Actor) -> float:
    """How far an actor can fire, in metres. With no weapon there is no limit."""
    return math.inf if actor.weapon is None else actor.weapon.range


def clear_shots(
    sight: Sight, bodies: Floats, segments: tuple[Floats, Floats], reach: float
) -> Bools:
    """Whether a bullet that flies `reach` metres gets from each of (n, 3) origins to its target."""
    origins, targets = segments
    clear = sight.clear(origins, targets, blocks="bullets")
    if reach < math.inf:
        clear &= np.linalg.norm(targets - origins, axis=1) <= reach
    if len(bodies):
        _block_by_cylinders(bodies, origins, targets, clear)
    return clear


def spares_allies(
    sight: Sight, bodies: Floats, origins: Floats, aims: Floats, reach: float
) -> Bools:
    """Whether each bullet, flying on past its aim until something stops it, misses the bodies."""
    starts, ends = as_segments(origins, aims)
    directions, reach = unit(ends - starts), min(reach, _FARTHEST_FLIGHT)
    spares = np.ones(len(starts), np.bool_)
    if len(bodies):
        lengths = sight.cast(starts, starts + directions * reach, blocks="bullets").distance
        _block_by_cylinders(
            bodies, starts, starts + directions * lengths.clip(max=reach)[:, None], spares
        )
    return spares


def far_cover(sight: Sight, origins: Floats, targets: Floats) -> Floats:
    """The targets, with any that is behind its own cover moved to just in front of that cover.

    A window pane stops bullets but hides nothing, so it does not count as cover.
    """
    starts, ends = as_segments(origins, targets)
    directions, lengths = unit(ends - starts), np.linalg.norm(ends - starts, axis=1)
    depths = np.minimum(sight.cast(starts, ends, blocks="bullets").distance, lengths)
    before = starts + directions * (depths - _SURFACE_OFFSET)[:, None]
    behind = starts + directions * (depths + _SURFACE_OFFSET)[:, None]
    is_targets_cover = depths >= np.maximum(lengths / 2, _SHOOTER_COVER_RANGE)
    is_targets_cover &= lengths - depths <= _TARGET_COVER_RANGE
    return np.where((is_targets_cover & ~sight.clear(before, behind))[:, None], before, ends)


@brief
def _block_by_cylinders(cylinders: Floats, origins: Floats, targets: Floats, clear: Bools) -> None:
    for ray in range(len(clear)):
        start, step = segment_of(origins, targets, ray)
        for each in cylinders[: len(cylinders) if clear[ray] else 0]:
            if cylinder_entry(start, step, (each[0], each[1], each[2], each[3], each[4])) <= 1:
                clear[ray] = False
                break
