"""The action that only walks."""

from __future__ import annotations

import attrs

from outwit import Action, Choice
from outwit.plugins.cover.query.context import CoverContext
from outwit.plugins.cover.query.spot import HidingSpot
from outwit.plugins.cover.tactics import TacticalAgent
from outwit.plugins.cover.tactics.running_actions import Progress


@attrs.frozen
class Move(Action[CoverContext]):
    """Walks the scored route to the spot, as an agent does when its pipeline has no actions."""

    name = "move"
    domain = "cover"

    def is_available(self, context: CoverContext, choice: Choice | None) -> bool:
        return isinstance(choice, HidingSpot)

    def perform(self, context: CoverContext, choice: Choice | None) -> Moving:
        assert isinstance(choice, HidingSpot)
        return Moving(choice)


@attrs.define(eq=False)
class Moving(Progress):
    """A `move` under way."""

    name = "move"

    def step(self, agent: TacticalAgent) -> object:
        raise StopIteration
