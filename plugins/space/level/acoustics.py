"""How far sound has to go: round walls, over low cover, and through doors."""

from __future__ import annotations

import heapq
import math

import attrs
import numpy as np
import shapely

from outwit.plugins.space.geometry.parts import Door, Obstacle
from outwit.plugins.space.geometry.points import Floats
from outwit.plugins.space.level.level import Level, internals_of, with_obstacles
from outwit.plugins.space.navigation import Navigation

# Sound travels this many metres above the floor, and so passes over anything lower.
_EAR = 1.5
# The most metres between the places at which sound crosses a door, and how far off the leaf.
_DOOR_SPACING, _DOOR_GAP = 1.0, 0.05


class Acoustics:
    """A version of a level, less all that does not stop sound."""

    def __init__(self, level: Level, walls: Level) -> None:
        self._level, self._walls = level, walls
        self._doors = [door for door in walls.doors.values() if not door.is_open]
        self._door_shapes = shapely.STRtree([door.shape for door in self._doors])
        self._crossings: dict[int, list[tuple[Floats, float]]] = {}

    @classmethod
    def of(cls, level: Level, earlier: Acoustics | None = None) -> Acoustics:
        """That of a level. It reuses what was baked for `earlier`, or else for any version."""
        lineage = internals_of(level).lineage
        earlier = earlier or lineage.acoustics
        if earlier is not None and earlier._level is level:
            return earlier
        kept = [each for each in level.obstacles if _stops_sound(each)]
        walls = _first_walls(level) if earlier is None else earlier._walls
        lineage.acoustics = acoustics = cls(level, with_obstacles(walls, kept))
        return acoustics

    def baked(self) -> Acoustics:
        """Itself, with the work done that the first way round a wall would need."""
        self._walls.sight.clear((0.0, 0.0, 0.0), (0.0, 0.0, 1.0))
        self._navigation()
        return self

    def distances(self, source: Floats, listeners: Floats, limit: float) -> Floats:
        """The metres that sound goes from an (x, y, z) to each listener's feet, up to a limit.

        Each shut door on the way adds its `muffling`. Beyond the limit it may be infinity.
        """
        near = self._door_shapes.query(shapely.Point(source[:2]), "dwithin", limit).tolist()
        crossings = [each for row in sorted(near) for each in self._crossings_of(row)]
        sides = np.reshape([ends for ends, _ in crossings], (-1, 3))
        targets = np.concatenate((sides, listeners))
        best = np.full(len(targets), math.inf)
        # Dijkstra's search, in which sound sets out again from the far side of each door.
        queue, crossed = [(0.0, -1)], set()
        while queue:
            so_far, side = heapq.heappop(queue)
            if side in crossed:
                continue
            crossed.add(side)
            start = source if side < 0 else sides[side]
            least = so_far + np.linalg.norm(listeners - start, axis=1)
            if not ((least < best[len(sides) :]) & (least <= limit)).any():
                continue
            metres = so_far + self._in_the_open(start, targets, limit - so_far)
            for reached in np.flatnonzero((metres < best)[: len(sides)]).tolist():
                beyond = metres[reached] + crossings[reached // 2][1]
                if beyond < min(limit, best[reached ^ 1]):
                    heapq.heappush(queue, (beyond, reached ^ 1))
            best = np.minimum(best, metres)
        return best[len(sides) :]

    def _navigation(self) -> Navigation:
        internals = internals_of(self._walls)
        return internals.navigations.get(self._walls, 0.0, None, user=internals.lineage)

    def _crossings_of(self, door: int) -> list[tuple[Floats, float]]:
        if door not in self._crossings:
            self._crossings[door] = _crossings(self._doors[door])
        return self._crossings[door]

    def _in_the_open(self, start: Floats, targets: Floats, limit: float) -> Floats:
        """The straight line where that is clear, and otherwise the way round."""
        ear = (0.0, 0.0, min(_EAR, 0.9 * self._walls.headroom))
        metres: Floats = np.linalg.norm(targets - start, axis=1)
        is_clear = self._walls.sight.clear(start + ear, targets + ear, blocks="movement")
        round_about = np.flatnonzero(~is_clear & (metres <= limit))
        straight, metres[~is_clear] = metres[round_about], math.inf
        if len(round_about):
            navigation = self._navigation()
            [floor], [is_found] = navigation.snap(start)
            if not is_found:
                [floor], [is_found] = navigation.nearest(start, _EAR)
            if is_found:
                lead = math.dist(start, floor)
                routes = navigation.router(floor, limit).to(targets[round_about])
                metres[round_about] = np.maximum(lead + routes.lengths, straight)
        return metres


def _first_walls(level: Level) -> Level:
    """A level to take versions of, in which links lead both ways."""
    if not level.floors:  # A mesh has no links, and its only obstacles are the game's.
        return level
    first = tuple(filter(_stops_sound, internals_of(level).lineage.obstacles))
    is_first = level.obstacles is internals_of(level).lineage.obstacles
    if is_first and len(first) == len(level.obstacles) and not any(k.one_way for k in level.links):
        return level
    links = [attrs.evolve(link, one_way=False) for link in level.links]
    sizes = {"step_height": level.step_height, "headroom": level.headroom}
    return Level(level.floors, first, links, frame=None, markers=(), **sizes)


def _stops_sound(obstacle: Obstacle) -> bool:
    """A wall or a pane does. A crate, a bush or a fence does not."""
    is_closed = "movement" in obstacle.blocks and len(obstacle.blocks) > 1
    return is_closed and (obstacle.height >= _EAR or obstacle.base != 0)


def _crossings(door: Door) -> list[tuple[Floats, float]]:
    """Pairs of points on either side of a door, and the metres that it counts for between them."""
    corners = shapely.get_coordinates(shapely.oriented_envelope(door.shape))
    across, along = sorted(np.diff(corners[:3], axis=0), key=lambda side: math.hypot(*side))
    thickness, count = math.hypot(*across), math.ceil(math.hypot(*along) / _DOOR_SPACING)
    middles = corners[:4].mean(axis=0) + ((np.arange(count) + 0.5) / count - 0.5)[:, None] * along
    step = across * (0.5 + _DOOR_GAP / thickness)
    metres = 2 * math.hypot(*step) + door.muffling
    return [
        (np.array([(*(at - step), door.base), (*(at + step), door.base)]), metres) for at in middles
    ]
