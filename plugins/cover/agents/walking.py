"""Following a route, whether we move the actor or the game does."""

from __future__ import annotations

import math

import numpy as np

from outwit.plugins.cover.actor import Actor
from outwit.plugins.cover.navigation import Navigation, Path
from outwit.plugins.cover.points import Floats
from outwit.plugins.cover.tolerances import FLUSH

# An actor this far from its route has left it, and one this near a route's start can join it.
_STRAY = 2.0


def arrival_distance(actor: Actor) -> float:
    """How near a point an actor that the game moves must come to have reached it."""
    return max(0.1, actor.radius / 2)


def gap(position: Floats, point: Floats) -> float:
    """The distance in the ground plane; but a point on another storey is far away."""
    rise = abs(position[2] - point[2]) if len(position) == 3 else 0.0
    return math.hypot(position[0] - point[0], position[1] - point[1], max(rise - 1.0, 0.0))


def rejoined(path: Path, navigation: Navigation, start: Floats) -> Path | None:
    """A path from `start` to where this one ends, which keeps to it if it starts nearby."""
    offset = math.dist(start, path.points[0])
    if offset <= FLUSH:
        return path
    if offset > _STRAY or len(path.points) < 3 or not navigation.snap(path.points[1])[1][0]:
        return navigation.path(start, path.points[-1])
    if (lead := navigation.path(start, path.points[1])) is None:
        return None
    rest = path.length - math.dist(path.points[0, :2], path.points[1, :2])
    return Path(np.concatenate((lead.points, path.points[2:])), lead.length + rest)


class Journey:
    """An actor's progress along a path."""

    def __init__(self, path: Path, actor: Actor) -> None:
        self.path = path
        self._next = 0
        self._last = actor.position.copy()
        self.notice(actor, FLUSH, may_skip=False)

    @property
    def waypoint(self) -> Floats | None:
        """The point to head for, or None at the end."""
        return self.path.points[self._next] if self._next < len(self.path.points) else None

    def is_lost(self, actor: Actor, moves: bool) -> bool:
        """Whether the actor has been put somewhere that the rest of the path does not lead from."""
        if moves:
            return not np.array_equal(actor.position, self._last)
        points = self.path.points
        rows = range(self._next, len(points))
        near = (_gap_to(actor.position, points[max(row - 1, 0)], points[row]) for row in rows)
        return not any(each <= _STRAY + actor.radius for each in near)

    def walk(self, actor: Actor, feet: Floats, distance: float) -> None:
        """Move the actor along, and turn it to face its way."""
        while (waypoint := self.waypoint) is not None:
            step, length = waypoint - feet, math.dist(waypoint, feet)
            if distance and math.hypot(step[0], step[1]) > FLUSH:
                actor.forward = step[:2] / math.hypot(step[0], step[1])
            if length > distance:
                feet = feet + step * (distance / length)
                break
            feet, distance, self._next = waypoint, distance - length, self._next + 1
        actor.position = feet
        self._last = actor.position.copy()

    def notice(self, actor: Actor, within: float, may_skip: bool = True) -> None:
        """Tick off the waypoints that the game has moved the actor to, or past."""
        points, width = self.path.points, min(len(self._last), len(actor.position))
        before, now = self._last[:width], actor.position[:width]
        # A game's own steering may cut a corner, and still get to a later point.
        for row in range(self._next, len(points)):
            if _gap_to(points[row], before, now) <= within:
                self._next = row + 1
            elif not may_skip:
                break
        self._last = actor.position.copy()


def _gap_to(point: Floats, start: Floats, end: Floats) -> float:
    """`gap` from a point to the nearest point of a segment, in as many dimensions as both have."""
    width = min(len(point), len(start))
    point, start, step = point[:width], start[:width], (end - start)[:width]
    share = min(max(float((point - start) @ step) / max(float(step @ step), 1e-300), 0.0), 1.0)
    return gap(point, start + share * step)
