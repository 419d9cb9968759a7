"""Lines of fire. A line is clear if it meets no ally and nothing that stops bullets."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Literal

import numpy as np

from outwit.plugins.agents.actor import Actor, exposed_points
from outwit.plugins.space.geometry.points import Bools, Floats, unit
from outwit.plugins.space.sight import Sight
from outwit.plugins.space.sight.service import as_segments

Allies = Literal["now", "posts", "none"]

# The height of the top of a head above the eyes, and the radius of a leaning head, in metres.
_HEAD_TOP, _HEAD_RADIUS = 0.1, 0.2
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
        top = z + ally.eye_height + _HEAD_TOP
        rows.append((x, y, z, top, ally.radius))
        if places is None and (eye := exposed_points(ally)[0])[:2] != (x, y):
            rows.append((eye[0], eye[1], z, top, _HEAD_RADIUS))
    return np.array(rows).reshape(-1, 5)


def clear_shots(sight: Sight, bodies: Floats, origins: Floats, targets: Floats) -> Bools:
    """Whether a bullet gets from each of (n, 3) origins to its target."""
    clear = sight.clear(origins, targets, blocks="bullets")
    if len(bodies):
        clear &= ~_hits_cylinders(bodies, origins, targets)
    return clear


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


def _hits_cylinders(bodies: Floats, origins: Floats, targets: Floats) -> Bools:
    """Whether each of n segments passes through any of the cylinders."""
    x, y, bottom, top, radius = bodies.T[:, :, None]
    dx, dy, dz = (targets - origins).T
    to_x, to_y = x - origins[:, 0], y - origins[:, 1]
    # Seen from above, find the fractions of each segment at which it enters and leaves each circle.
    squared_length = np.maximum(dx * dx + dy * dy, 1e-18)
    closest = (to_x * dx + to_y * dy) / squared_length
    discriminant = radius * radius - (to_x - closest * dx) ** 2 - (to_y - closest * dy) ** 2
    half_chord = np.sqrt(np.maximum(discriminant, 0.0) / squared_length)
    entering, leaving = np.maximum(closest - half_chord, 0.0), np.minimum(closest + half_chord, 1.0)
    heights = origins[:, 2] + dz * np.stack((entering, leaving))
    overlaps_in_z = (heights.min(axis=0) <= top) & (heights.max(axis=0) >= bottom)
    return np.asarray(((discriminant > 0) & (entering <= leaving) & overlaps_in_z).any(axis=0))
