"""The default opponent in hide and seek, which knows only what it has seen."""

from __future__ import annotations

import math

import numpy as np

from outwit.plugins.agents.actor import Actor
from outwit.plugins.cover.hide_and_seek.arena import RADIUS, Arena
from outwit.plugins.cover.hide_and_seek.options import CoverOptions
from outwit.plugins.space.geometry.points import Floats
from outwit.plugins.space.sight.cone import is_in_cone

PATROL_SPEED_FACTOR = 0.6
# The range of the route from a seeker's last sighting to its next patrol point, in metres.
_MIN_PATROL_ROUTE, _MAX_PATROL_ROUTE = 4.0, 20.0
# A seeker stops this many metres short of its target, and replans when the target moves this far.
CATCH_DISTANCE = 1.0


def blind_actor(start: Floats, options: CoverOptions, rng: np.random.Generator) -> Actor:
    """A seeker's actor during the head start: facing a random direction, with a view range of 0."""
    angle = rng.uniform(0, math.tau)
    forward = math.cos(angle), math.sin(angle)
    return Actor(start, forward, fov=options.fov, view_range=0, speed=options.chase_speed)


def is_in_view_cone(seeker: Actor, feet: Floats) -> bool:
    """Whether a position is within a seeker's view cone and range."""
    (dx, dy, _), (ahead_x, ahead_y) = feet - seeker.position, seeker.forward
    is_ahead = is_in_cone(dx, dy, ahead_x, ahead_y, seeker.fov)
    return bool(is_ahead) and math.hypot(dx, dy) <= seeker.view_range


class PatrollingSeeker:
    """Chases the nearest agent in sight, then goes to the last sighting and patrols around it."""

    def __init__(
        self,
        arena: Arena,
        start: Floats,
        patrol_centre: Floats,
        options: CoverOptions,
        rng: np.random.Generator,
    ) -> None:
        """Stand blind at `start`, ready to patrol around `patrol_centre`."""
        self.actor = blind_actor(start, options, rng)
        self.is_chasing = False
        self._arena, self._rng, self._centre = arena, rng, patrol_centre
        self._view_range = options.view_range
        self._route: list[Floats] = []

    def open_eyes(self) -> None:
        """End the head start, and begin to see."""
        self.actor.view_range = self._view_range

    def step(self, dt: float, seen: list[Floats]) -> None:
        """Move for one frame, given the positions of the agents in sight."""
        here = self.actor.position
        if seen:
            target = min(seen, key=lambda feet: math.dist(feet, here))
            if not self.is_chasing or math.dist(target, self._centre) > CATCH_DISTANCE:
                self.is_chasing, self._centre = True, target
                self._plan_route(target)
            if math.dist(target, here) <= CATCH_DISTANCE or not self._route:
                return
        elif not self._route:
            self.is_chasing = False
            self._plan_route(
                self._arena.random_point_near(
                    self._rng, self._centre, _MIN_PATROL_ROUTE, _MAX_PATROL_ROUTE
                )
            )
        self._walk(dt * self.actor.speed * (1.0 if self.is_chasing else PATROL_SPEED_FACTOR))

    def _plan_route(self, goal: Floats) -> None:
        navigation = self._arena.level.navigation(RADIUS)
        # The seeker or the goal may be partway up a ladder, where no route starts or ends.
        ends, walkable = navigation.snap([self.actor.position, goal])
        if walkable.all() and (path := navigation.path(*ends)):
            self._route = list(path.points[:0:-1])
        if not walkable[1]:
            self._centre = ends[0] if walkable[0] else self._route[0]

    def _walk(self, metres: float) -> None:
        while self._route and metres > 0:
            step = self._route[-1] - self.actor.position
            if step[:2].any():
                self.actor.forward = step[:2]
            if (length := math.hypot(*step)) <= metres:
                self.actor.position = self._route.pop()
            else:
                self.actor.position = self.actor.position + step * metres / length
            metres -= length
