"""Grenades, as a system: the world steps it, and a save holds it."""

import math
from typing import NamedTuple

import shapely

from outwit.plugins.cover import Hazard, System

RANGE, BLAST, CRATER = 16.0, 4.0, 1.6  # metres
FLIGHT, FUSE = 0.8, 1.8  # seconds from the throw


class Grenade(NamedTuple):
    start: tuple
    end: tuple
    thrown_at: float


class Grenades(System):
    """A grenade flies over everything, is a hazard once it has landed, and blows a hole in walls.

    Attributes:
        on_blast: Callbacks, which take the (x, y) of a blast while the walls still stand.
    """

    name, unsaved = "grenades", ("on_blast",)

    def __init__(self):
        self.flying, self.landed, self.on_blast = [], [], []

    def throw(self, thrower, point):
        """Throw at an (x, y), or as near to that as an arm can. False if there is none left."""
        if not thrower.data["grenades"]:
            return False
        thrower.data["grenades"] -= 1
        start = tuple(thrower.position[:2].tolist())
        end = shapely.LineString([start, point]).interpolate(RANGE).coords[0]
        self.flying.append(Grenade(start, end, self.world.time))
        return True

    def step(self, dt):
        world = self.world
        while self.flying and world.time >= self.flying[0].thrown_at + FLIGHT:
            self.landed.append(grenade := self.flying.pop(0))
            world.add(Hazard((*grenade.end, 0), radius=BLAST, duration=FUSE - FLIGHT))
        while self.landed and world.time >= self.landed[0].thrown_at + FUSE:
            place = self.landed.pop(0).end
            for callback in self.on_blast:
                callback(place)
            world.clear_area(shapely.Point(place).buffer(CRATER, quad_segs=2))


def damage(level, place, body):
    """The health that a blast takes from a body: all of it nearby, and none behind a wall."""
    nearness = 1 - math.dist(place, body.position[:2]) / BLAST
    if nearness <= 0:
        return 0
    is_open = level.sight.clear((*place, 1.5), (*body.position[:2], 1.0), blocks="bullets")[0]
    return 2 * nearness * bool(is_open)
