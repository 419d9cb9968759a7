"""Whether a way leads through a hazard, and where a body that is in one can get out."""

from __future__ import annotations

import math

import numpy as np

from outwit.plugins.agents.hazards import HazardField, in_spheres
from outwit.plugins.agents.scheduling.meter import charge
from outwit.plugins.cover.query.geometry import ring_points
from outwit.plugins.space.geometry.points import Bools, Floats
from outwit.plugins.space.navigation import Navigation

# Exits are sampled on rings that lie these distances outside a hazard's edge, in metres.
_SAMPLES_PER_RING, _RING_MARGINS = 96, (0.05, 0.5)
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
    # Hazards may overlap, so the way out may lie at the edge of one that the body is not in.
    spheres, rings, reach = field.spheres, [], 0.0
    on_this_floor = spheres[np.abs(spheres[:, 2] - feet[2]) <= spheres[:, 3]]
    for x, y, z, sphere_radius in on_this_floor.tolist():
        edge = math.sqrt(sphere_radius**2 - (z - feet[2]) ** 2) + radius
        for margin in _RING_MARGINS:
            rings.append(ring_points((x, y, feet[2]), edge + margin, _SAMPLES_PER_RING))
        if (distance := math.hypot(x - feet[0], y - feet[1])) <= edge:
            reach = max(reach, distance + edge + 2 * _RING_MARGINS[-1])
    places, is_walkable = navigation.nearest(np.concatenate(rings), _RING_MARGINS[-1])
    along_walls, _ = navigation.border(feet, reach, _WALL_SPACING)
    places = np.concatenate((places[is_walkable], along_walls))
    charge(_PLACE_WORK * len(places))
    return np.asarray(places[~field.reaches(places, radius)])
