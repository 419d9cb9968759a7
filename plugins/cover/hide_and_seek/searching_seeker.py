"""The opponent in hide and seek with `seeking = "search"`: an agent with senses."""

from __future__ import annotations

import math
from collections.abc import Sequence

from outwit import Pipeline
from outwit.plugins.agents.actor import Actor
from outwit.plugins.agents.perception import Senses
from outwit.plugins.cover.hide_and_seek.options import CoverOptions
from outwit.plugins.cover.hide_and_seek.patrolling_seeker import CATCH_DISTANCE, PATROL_SPEED_FACTOR
from outwit.plugins.cover.tactics import TacticalAgent
from outwit.plugins.cover.world import World
from outwit.plugins.space.geometry.points import Floats

_SENSES = Senses(memory=math.inf)
# The longest time between a seeker's queries, in seconds.
_SEARCH_INTERVAL = 2.0


class SearchingSeeker:
    """Chases the nearest agent in sight, and otherwise goes where its pipeline says."""

    def __init__(
        self,
        world: World,
        actor: Actor,
        pipeline: Pipeline,
        hiders: Sequence[Actor],
        options: CoverOptions,
    ) -> None:
        """Start out knowing the first hider's position, and believing that all hiders are there."""
        self.agent = TacticalAgent(world, actor, pipeline, senses=_SENSES)
        self.actor, self.agent.threats = actor, hiders
        for hider in hiders:
            self.agent.inform(hider, hiders[0].position)
        self._options, self._next_search = options, 0.0
        self._target: Actor | None = None

    @property
    def is_chasing(self) -> bool:
        """Whether the seeker has an agent in sight."""
        return self._target is not None

    def open_eyes(self) -> None:
        """End the head start, and begin to see."""
        self.actor.view_range = self._options.view_range

    def step(self, dt: float, seen: list[Floats]) -> None:
        """Give the seeker's agent its orders. The agent has senses, so `seen` is not needed."""
        agent, here = self.agent, self.actor.position
        visible = [each for each in agent.threats if agent.belief(each).is_visible]
        target = min(visible, key=lambda each: math.dist(each.position, here), default=None)
        self.actor.speed = self._options.chase_speed * (1.0 if target else PATROL_SPEED_FACTOR)
        if target is not self._target:
            self._target, self._next_search = target, 0.0
            agent.look_at(target)
            if target is not None:
                agent.follow(target, CATCH_DISTANCE)
        if target is None and (agent.world.time >= self._next_search or not agent.is_moving):
            self._next_search = agent.world.time + _SEARCH_INTERVAL
            agent.reposition(agent.pipeline)
