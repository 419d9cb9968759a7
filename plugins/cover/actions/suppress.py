"""The action that keeps a target's head down."""

from __future__ import annotations

import math

import attrs
import numpy as np
from attrs.validators import ge

from outwit import Action, Choice, derive_rng
from outwit.plugins.cover.query.context import CoverContext, internals_of
from outwit.plugins.cover.query.firing import body_cylinders, far_cover, spares_allies, weapon_range
from outwit.plugins.cover.query.peeking import SIDES
from outwit.plugins.cover.query.spot import HidingSpot
from outwit.plugins.cover.tactics import Lean, Shot, TacticalAgent, Wait
from outwit.plugins.cover.tactics.agent import state_of
from outwit.plugins.cover.tactics.running_actions import Progress
from outwit.plugins.space.geometry.points import Floats

# How many points about the target it draws for each shot, in search of one that it may fire at.
_DRAWS = 8


@attrs.frozen
class Suppress(Action[CoverContext]):
    """Fires around where the target was last known to be, seen or not, to keep its head down.

    With a spot, it walks there first, and leans out if that gives it a shot. A shot may strike the
    target's cover, within 5 m of the target. The agent holds its fire while a shot would strike
    anything else, a pane or an ally. It is available if a target is within its weapon's range.

    Parameters:
        duration: The seconds that it keeps firing.
        interval: The seconds between shots, or its weapon's if that is longer.
        spread: How far a shot may land from the target's head, on each axis, in metres.
    """

    name = "suppress"
    domain = "cover"

    duration: float = attrs.field(default=3.0, validator=ge(0))
    interval: float = attrs.field(default=0.2, validator=ge(0))
    spread: float = attrs.field(default=0.5, validator=ge(0))

    def is_available(self, context: CoverContext, choice: Choice | None) -> bool:
        target, agent = context.target, context.agent
        place = choice.position if isinstance(choice, HidingSpot) else agent.position
        return target is not None and math.dist(place, target.position) <= weapon_range(agent)

    def perform(self, context: CoverContext, choice: Choice | None) -> Suppressing:
        spot = choice if isinstance(choice, HidingSpot) else None
        return Suppressing(spot, self, seed=int(context.rng(self).integers(2**32)))


@attrs.define(eq=False)
class Suppressing(Progress):
    """A `suppress` under way.

    Attributes:
        seed, shots: These two decide the spread of the next shot.
        until: When it ends, once it has first faced its target.
        fired_at: The time of a shot after which it has yet to wait.
    """

    name = "suppress"

    action: Suppress
    seed: int
    shots: int = 0
    until: float | None = None
    fired_at: float | None = None

    def step(self, agent: TacticalAgent) -> object:
        now, controller = agent.world.time, state_of(agent).controller
        if self.fired_at is not None:
            wait, self.fired_at = self.fired_at + self.action.interval - now, None
            return Wait(max(wait, 0.0))
        if (seconds := controller.weapons.wait(controller.watcher)) and now < (
            self.until or math.inf
        ):
            return Wait(min(seconds, (self.until or math.inf) - now))
        context = agent.context()
        if (target := context.target) is None or (self.until is not None and now >= self.until):
            raise StopIteration
        head, eye = target.position + (0.0, 0.0, target.eye_height), controller.lean.eye
        if self.spot and (eye is None or _first_clear_shot(context, eye, head) is None):
            lean = _firing_lean(context, self.spot, head)
            if lean and lean != controller.lean:
                return lean
        if eye is None:
            eye = context.agent.position + (0.0, 0.0, context.heights(agent.stance)[0])
        is_facing = controller.facing.aim(eye, head)
        if is_facing and self.until is None:
            self.until = now + self.action.duration
        return self._fire(context, eye, head) if is_facing and self.action.duration else None

    def _fire(self, context: CoverContext, eye: Floats, head: Floats) -> Shot | Wait:
        offsets = derive_rng(self.seed, self.shots).uniform(-1, 1, (_DRAWS, 3))
        aims = np.vstack((head + offsets * self.action.spread, head))
        self.shots += 1
        if (row := _first_clear_shot(context, eye, aims)) is None:
            return Wait(self.action.interval)
        self.fired_at = context.time
        return Shot(eye, aims[row])


def _firing_lean(context: CoverContext, spot: HidingSpot, head: Floats) -> Lean | None:
    """The side with the best shot at a point, of those where there is room to lean."""
    eyes = context.firing_lines(spot.position[None], spot.stance)[0][:, 0]
    inside = spot.position + (0.0, 0.0, context.heights(spot.stance)[0])
    sides = np.flatnonzero(context.sight.clear(inside, eyes, blocks="movement"))
    row = _first_clear_shot(context, eyes[sides], head)
    return None if row is None else Lean(SIDES[sides[row]], eyes[sides[row]])


def _first_clear_shot(context: CoverContext, origins: Floats, aims: Floats) -> int | None:
    """The first shot that is clear; or else the first that is clear up to the target's cover."""
    unmasked, reach = internals_of(context).services.sight, weapon_range(context.agent)
    # Most of these shots miss the target, so an ally beyond it counts too.
    is_safe = spares_allies(unmasked, body_cylinders(context.allies), origins, aims, reach)
    if not (is_clear := is_safe & context.can_hit(origins, aims)).any():
        is_clear = is_safe & context.can_hit(origins, far_cover(unmasked, origins, aims))
    return int(is_clear.argmax()) if is_clear.any() else None
