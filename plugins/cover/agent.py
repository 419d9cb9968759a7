"""The character that a game talks to."""

from __future__ import annotations

from collections.abc import Sequence
from typing import cast

import numpy as np

from outwit.core.chance import derive_seed
from outwit.core.errors import InputError, quote
from outwit.core.pipeline import Pipeline
from outwit.core.profile import Profile
from outwit.plugins.cover.actor import Actor, snapshot
from outwit.plugins.cover.context import CoverContext
from outwit.plugins.cover.level import all_of
from outwit.plugins.cover.spot import HidingSpot
from outwit.plugins.cover.world import World


class TacticalAgent:
    """An actor that looks for cover.

    Args:
        world: The world that it is in.
        actor: Its body.
        pipeline: How it decides; by default `cover/default`.

    Attributes:
        threats: The actors that it hides from.
        allies: The actors on its side.
    """

    def __init__(self, world: World, actor: Actor, pipeline: Pipeline | None = None) -> None:
        pipeline = pipeline or world._default_pipeline
        if not isinstance(actor, Actor):
            raise InputError(f"actor: expected an Actor, got {quote(actor)}")
        if not isinstance(pipeline, Pipeline) or pipeline.domain.name != "cover":
            raise InputError(f"pipeline: expected one of the cover domain, got {quote(pipeline)}")
        self.world, self.actor, self.pipeline = world, actor, pipeline
        self.threats: Sequence[Actor] = []
        self.allies: Sequence[Actor] = []
        self._number = world._next_number()
        self._searches = 0

    def context(self) -> CoverContext:
        """A snapshot of the world as the agent knows it, for `Pipeline.run`."""
        level, threats = self.world.level, all_of(Actor, self.threats, "threats")
        actors = (self.actor, *threats, *all_of(Actor, self.allies, "allies"))
        positions = np.array(level.ground([actor.position for actor in actors]))
        agent, *others = map(snapshot, actors, positions)
        navigation = level.navigation(agent.radius)
        return CoverContext(
            seed=derive_seed(self.world.seed, self._number, self._searches),
            time=self.world.time,
            settings=self.pipeline.settings,
            agent=agent,
            threats=tuple(others[: len(threats)]),
            allies=tuple(others[len(threats) :]),
            start=navigation.place(self.actor.position, "the agent at"),
            level=level,
            sight=level.sight,
            navigation=navigation,
        )

    def top_hiding_spots(
        self, count: int = 1, *, profile: Profile | None = None, exhaustive: bool = False
    ) -> list[HidingSpot]:
        """The best spots, best first; fewer than `count` if there are no more.

        This only asks: it changes nothing in the game, so asking again gives the same answer.
        """
        decision = self.pipeline.run(self.context(), count, exhaustive, profile=profile)
        return cast("list[HidingSpot]", decision.choices)
