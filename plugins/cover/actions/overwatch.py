"""The action that leans out of cover and stays out."""

from __future__ import annotations

import attrs
from attrs.validators import gt

from outwit import Action, Choice
from outwit.plugins.cover.actions.peek_and_shoot import firing_lean
from outwit.plugins.cover.query.context import CoverContext
from outwit.plugins.cover.query.spot import HidingSpot
from outwit.plugins.cover.tactics import TacticalAgent, Wait
from outwit.plugins.cover.tactics.agent import state_of
from outwit.plugins.cover.tactics.running_actions import Progress

# The seconds between checks that the agent still has a line of fire.
_CHECK_INTERVAL = 0.5


@attrs.frozen
class Overwatch(Action[CoverContext]):
    """Walks to the spot, leans out towards the target, and stays out for a time.

    It fires no shots of its own: it is for an agent that `fires_at_will`. It is available where the
    agent could fire at the target by peeking. It changes sides when the target moves, and ends
    early once no side has a line of fire.

    Parameters:
        seconds: How long it stays out.
    """

    name = "overwatch"
    domain = "cover"

    seconds: float = attrs.field(default=4.0, validator=gt(0))

    def is_available(self, context: CoverContext, choice: Choice | None) -> bool:
        return isinstance(choice, HidingSpot) and firing_lean(context, choice, "now") is not None

    def perform(self, context: CoverContext, choice: Choice | None) -> Watching:
        assert isinstance(choice, HidingSpot)
        return Watching(choice, self.seconds)


@attrs.define(eq=False)
class Watching(Progress):
    """An `overwatch` under way."""

    name = "overwatch"

    seconds_left: float
    has_just_leant: bool = False

    def step(self, agent: TacticalAgent) -> object:
        if self.spot is None or self.seconds_left <= 0:
            raise StopIteration
        is_out = state_of(agent).controller.lean.side is not None
        if self.has_just_leant or (is_out and agent.facts["can_fire"]):
            seconds, self.has_just_leant = min(_CHECK_INTERVAL, self.seconds_left), False
            self.seconds_left -= seconds
            return Wait(seconds)
        if (lean := firing_lean(agent.context(), self.spot, "now")) is None:
            raise StopIteration
        self.has_just_leant = True
        return lean
