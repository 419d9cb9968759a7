"""Whether a way leads through a hazard, and where a body that is in one can get out."""

from __future__ import annotations

import numpy as np

from outwit.plugins.agents.hazards import HazardField, in_spheres
from outwit.plugins.agents.scheduling.meter import charge
from outwit.plugins.space.geometry.points import Bools, Floats
from outwit.plugins.space.geometry.shapes import Rows
from outwit.plugins.space.navigation import Navigation

# Exits are sampled on rings that lie these distances outside a hazard's edge, in metres.
_RING_MARGINS = (0.05, 0.5)
_ANGLES = np.linspace(0.0, 2 * np.pi, 96, endpoint=False)
_RING = np.column_stack((np.cos(_ANGLES), np.sin(_ANGLES), 0 * _ANGLES))
# Exits are also sampled along walls, this many metres apart, to find those in narrow passages.
_WALL_SPACING = 0.25
# The units of work that it takes to find a place and test it.
_PLACE_WORK = 6


def legs_in_spheres(starts: Floats, ends: Floats, radius: float, spheres: Floats) -> Bools:
    """Whether a body of this radius enters any sphere between each start and its end."""
    legs, enters = ends - starts, np.zeros(len(starts), np.bool_)
    squared_lengths = np.maximum((legs * legs).sum(axis=1), 1e-18)
    for sphere in spheres:
        fractions = ((sphere[:3] - starts) * legs).sum(axis=1) / squared_lengths
        closest = starts + legs * fractions.clip(0.0, 1.0)[:, None]
        enters |= in_spheres(closest, radius, sphere[None])
    return enters


def exits(navigation: Navigation, feet: Floats, radius: float, field: HazardField) -> Floats:
    """Walkable places just clear of the hazards. There are none unless one reaches the body."""
    if not field.reaches(feet[None], radius)[0]:
        return np.empty((0, 3))
    spheres, outermost = field.spheres, _RING_MARGINS[-1]
    spheres = spheres[np.abs(spheres[:, 2] - feet[2]) <= spheres[:, 3]]
    edges = np.sqrt(spheres[:, 3] ** 2 - (spheres[:, 2] - feet[2]) ** 2) + radius
    distances = np.hypot(*(spheres[:, :2] - feet[:2]).T)
    is_in = distances <= edges
    reach = (distances + edges + 2 * outermost).max(where=is_in, initial=0.0)
    # Hazards may overlap, so the way out may lie at the edge of one that the body is not in.
    rows = _joined_to(is_in, spheres[:, :2], edges + outermost)
    centres = np.column_stack((spheres[rows, :2], np.full(len(rows), feet[2])))
    radii = edges[rows, None] + _RING_MARGINS
    rings = centres[:, None, None] + radii[..., None, None] * _RING
    places, is_walkable = navigation.nearest(rings.reshape(-1, 3), outermost)
    along_walls, _ = navigation.border(feet, reach, _WALL_SPACING)
    places = np.concatenate((places[is_walkable], along_walls))
    charge(_PLACE_WORK * len(places))
    return np.asarray(places[~field.reaches(places, radius)])


def _joined_to(is_first: Bools, centres: Floats, radii: Floats) -> Rows:
    """The rows of some circles, and of all that a chain of overlaps joins to them."""
    is_joined, pending = is_first.copy(), np.flatnonzero(is_first).tolist()
    while pending and not is_joined.all():
        row = pending.pop()
        is_new = ~is_joined & (np.hypot(*(centres - centres[row]).T) <= radii + radii[row])
        is_joined |= is_new
        pending += np.flatnonzero(is_new).tolist()
    return np.flatnonzero(is_joined)
