"""The action that leans out of cover to fire."""

from __future__ import annotations

import math
from typing import Literal

import attrs
import numpy as np
from attrs.validators import ge

from outwit import Action, Choice
from outwit.plugins.agents.actor import exposed_points
from outwit.plugins.cover.query.context import CoverContext
from outwit.plugins.cover.query.firing import Allies
from outwit.plugins.cover.query.peeking import SIDES
from outwit.plugins.cover.query.spot import HidingSpot
from outwit.plugins.cover.tactics import Lean, Shot, TacticalAgent, Wait
from outwit.plugins.cover.tactics.agent import state_of
from outwit.plugins.cover.tactics.running_actions import Progress
from outwit.plugins.space.geometry.points import Floats


@attrs.frozen
class PeekAndShoot(Action[CoverContext]):
    """Walks to the spot, and then, round after round, waits, leans out, fires and leans back.

    It is available where the agent could fire at the target by peeking, and ends early once it no
    longer could. It fires only at a threat that it sees and has a line of fire to. While allies are
    in the way on every side, it sits the round out.

    Parameters:
        rounds: How many times it leans out.
        shots: How many shots it fires each time.
        hide_time: The seconds in cover before each round.
        aim_time: The seconds before each shot, or longer if it has yet to turn or to reload.
    """

    name = "peek_and_shoot"
    domain = "cover"

    rounds: int = attrs.field(default=3, validator=ge(1))
    shots: int = attrs.field(default=2, validator=ge(0))
    hide_time: float = attrs.field(default=1.5, validator=ge(0))
    aim_time: float = attrs.field(default=0.3, validator=ge(0))

    def is_available(self, context: CoverContext, choice: Choice | None) -> bool:
        return isinstance(choice, HidingSpot) and firing_lean(context, choice, "none") is not None

    def perform(self, context: CoverContext, choice: Choice | None) -> Peeking:
        assert isinstance(choice, HidingSpot)
        return Peeking(choice, self, rounds_left=self.rounds)


@attrs.define(eq=False)
class Peeking(Progress):
    """A `peek_and_shoot` under way. `next` is what it does when it is resumed."""

    name = "peek_and_shoot"

    action: PeekAndShoot
    rounds_left: int
    shots_left: int = 0
    next: Literal["hide", "lean", "aim", "fire"] = "hide"

    def step(self, agent: TacticalAgent) -> object:
        steps = {"hide": self._hide, "lean": self._lean, "aim": self._aim, "fire": self._fire}
        return steps[self.next](agent)

    def _hide(self, agent: TacticalAgent) -> object:
        if not self.rounds_left:
            raise StopIteration
        self.rounds_left, self.next = self.rounds_left - 1, "lean"
        return Wait(self.action.hide_time)

    def _lean(self, agent: TacticalAgent) -> object:
        if self.spot is None:
            raise StopIteration
        context = agent.context()
        if lean := firing_lean(context, self.spot, "now"):
            self.shots_left, self.next = self.action.shots, "aim"
            return lean
        if not self.action.is_available(context, self.spot):
            raise StopIteration
        return self._hide(agent)

    def _aim(self, agent: TacticalAgent) -> object:
        if not self.shots_left:
            self.next = "hide"
            return Lean()
        if shot := _shot(agent):
            state_of(agent).controller.facing.aim(shot.origin, shot.target)
        self.shots_left, self.next = self.shots_left - 1, "fire"
        return Wait(self.action.aim_time)

    def _fire(self, agent: TacticalAgent) -> object:
        controller = state_of(agent).controller
        if seconds := controller.weapons.wait(controller.watcher):
            return Wait(seconds)
        if (shot := _shot(agent)) is None:
            return self._aim(agent)
        if not controller.facing.aim(shot.origin, shot.target):
            return None
        self.next = "aim"
        return shot


def firing_lean(context: CoverContext, spot: HidingSpot, allies: Allies) -> Lean | None:
    """The first of left, right and over from which the agent can fire at the target, if any."""
    eyes, works = context.firing_lines(spot.position[None], spot.stance, allies=allies)
    sides = zip(SIDES, eyes[:, 0], works[:, 0], strict=True)
    return next((Lean(side, eye) for side, eye, can_fire in sides if can_fire), None)


def _shot(agent: TacticalAgent) -> Shot | None:
    """A shot from the agent's lean, at the head or else the centre of its target.

    If it has no shot at that, it takes the nearest open threat, unless the game has set its target.
    """
    context, eye = agent.context(), state_of(agent).controller.lean.eye
    if eye is None:
        return None
    threats = sorted(context.threats_in_line, key=lambda each: math.dist(each.position, eye))
    controller = state_of(agent).controller
    if controller.targeting.is_fighter(controller.watcher):
        first = [context.target] if context.target and context.sees_target else []
        threats = first if controller.targeting.ordered(controller.watcher) else first + threats
    points: Floats = np.reshape([exposed_points(threat) for threat in threats], (-1, 3))
    points = points[context.sight_through_smoke.clear(eye, points) & context.can_hit(eye, points)]
    return Shot(eye, points[0]) if len(points) else None
