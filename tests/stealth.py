"""Guards and players for the tests of perception."""

import functools
import math

import numpy as np

from outwit.plugins.cover import Actor, Senses, Squad, TacticalAgent, World
from tests.scenes import as_actor, play, shared_toolkit


@functools.cache
def preset(name):
    return shared_toolkit().pipeline(name)


def guard_in(place, player, at=(0, 0), pipeline="cover/default", **senses):
    """A guard in a level or a world. At a point, it faces +x."""
    world = place if isinstance(place, World) else World(place, threads=False)
    guard = TacticalAgent(world, as_actor(at), preset(pipeline), senses=Senses(**senses))
    guard.threats = [player]
    return guard


def heard_and_seen(guard):
    """A list that gains the name of each of a guard's events of perception."""
    events = []
    for name in ("noticed", "lost", "heard"):
        getattr(guard, f"on_{name}").append(lambda _, name=name: events.append(name))
    return events


def blind(at):
    return Actor(at, view_range=0)


class Manhunt:
    """Three guards who see 15 m watch a player run 25 to 40 m, to a place that they cannot see.

    They set off when it gets there. It hides there, or keeps running between such places.
    """

    STEP, LIMIT = 0.1, 120.0

    def __init__(self, arena, seed, keeps_moving=False):
        self.arena, self.rng, self.keeps_moving = arena, np.random.default_rng(seed), keeps_moving
        while not self._stage(seed):
            pass

    def _stage(self, seed):
        arena, rng, self.world = self.arena, self.rng, World(self.arena.level, seed=seed)
        start = arena.random_point(rng)
        post = arena.random_point_near(rng, start, 6, 12)
        self.runner = TacticalAgent(self.world, Actor(start), preset("cover/default"))
        self.player, self.guards = self.runner.actor, []
        for _ in range(3):
            at = arena.random_point_near(rng, post, 0.8, 3)
            actor = Actor(at, start - at + (1e-6, 0, 0), view_range=15)
            self.guards.append(guard_in(self.world, self.player, actor, "cover/search"))
        Squad(self.guards)
        if not self._is_in_sight():
            return False
        play(self.world, 4, self.STEP)
        if any(guard.belief(self.player).position is None for guard in self.guards):
            return False
        self._run()
        if not self.runner.is_moving or self.runner.route.length < 25:
            return False
        while self.runner.is_moving:
            self.world.update(self.STEP)
        return not self._is_in_sight()

    def _is_in_sight(self):
        return any(guard.can_see(self.player) for guard in self.guards)

    def _run(self):
        self.runner.move_to(self.arena.random_point_near(self.rng, self.player.position, 25, 40))

    def search(self, guard, is_first):
        guard.reposition(guard.pipeline)

    def wander(self, guard, is_first):
        """To the last known position, and then to random places within 35 m of that."""
        centre = guard.belief(self.player).position
        while not is_first:
            offset = self.rng.uniform(-35, 35, 3) * (1, 1, 0.1)
            [point], [is_found] = self.arena.level.navigation().nearest(centre + offset, 0.0)
            if is_found and math.hypot(*offset[:2]) <= 35 and guard.move_to(point):
                return
        guard.move_to(centre, nearest=True)

    def seconds_to_find(self, policy):
        """`policy` is `Manhunt.search` or `Manhunt.wander`. A guard is given it when it stands."""
        for frame in range(round(self.LIMIT / self.STEP)):
            if self.keeps_moving and not self.runner.is_moving:
                self._run()
            for guard in self.guards:
                if not guard.is_moving:
                    policy(self, guard, frame == 0)
            self.world.update(self.STEP)
            if any(guard.belief(self.player).is_visible for guard in self.guards):
                return (frame + 1) * self.STEP
        return self.LIMIT
