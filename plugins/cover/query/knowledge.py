"""The parts of a snapshot that a pipeline's settings choose from."""

from __future__ import annotations

import math
from collections.abc import Sequence

import attrs
import numpy as np

from outwit.core.saving.forms import saved
from outwit.plugins.agents.actor import Actor
from outwit.plugins.agents.perception import Senses, Sighting, Watcher, in_sight, latest
from outwit.plugins.agents.perception.noticing import Noticing
from outwit.plugins.agents.perception.trails import Forecast
from outwit.plugins.space.geometry.points import Bools, Floats
from outwit.plugins.space.sight import Sight


@saved()
@attrs.frozen(eq=False)
class SquadView:
    """An agent's squad at one moment.

    Attributes:
        leader: A copy of the leader's actor.
        slot: The agent's place in the formation: 0 for the leader, then 1, 2, ... in order.
        reserved: (n, 3): the spots that the other members hold.
        spacing: How near to one of those another spot may be.
    """

    leader: Actor
    slot: int
    reserved: Floats
    spacing: float

    def is_free(self, points: Floats) -> Bools:
        """Which points no other member holds."""
        gaps = np.linalg.norm(points[:, None] - self.reserved, axis=2)
        return np.asarray((gaps >= self.spacing).all(axis=1))


@saved()
@attrs.frozen(eq=False)
class Knowledge:
    """The threats as they are, the agent's last sighting of each, and where it looks from.

    For an agent with senses it holds no truth: only the threats that it knows of, as it believes
    them to be, with a forecast for each.
    """

    threats: tuple[Actor, ...]
    sightings: tuple[Sighting | None, ...]
    eye: Floats
    view_range: float
    senses: Senses | None = None
    forecasts: tuple[Forecast, ...] = ()

    @classmethod
    def believed(cls, noticing: Noticing, watcher: Watcher, eye: Floats) -> Knowledge:
        """That of an agent with senses."""
        beliefs = tuple(watcher.beliefs())
        forecasts = tuple(noticing.forecast(watcher, each) for each in beliefs)
        threats = tuple(each.actor for each in beliefs)
        return cls(threats, beliefs, eye, watcher.body.actor.view_range, watcher.senses, forecasts)

    def of(self, others: tuple[Actor, ...]) -> Knowledge:
        """That of other threats, known just as they are."""
        return Knowledge(others, (None,) * len(others), self.eye, self.view_range)

    def as_last_seen(self, sight: Sight) -> tuple[Actor, ...]:
        """Each threat that it sees or has seen, where that was."""
        known = zip(self.threats, self._in_sight(sight), self.sightings, strict=True)
        return tuple(
            threat if now or not then else then.actor for threat, now, then in known if now or then
        )

    def visible(self, sight: Sight) -> tuple[Actor, ...]:
        """The threats that it has a line to now."""
        return tuple(t for t, seen in zip(self.threats, self._in_sight(sight), strict=True) if seen)

    def target(self, sight: Sight, agent: Actor, known: Sequence[Actor]) -> Actor | None:
        """The threat that matters most. One that is only remembered is taken to face the agent."""
        if len(known) == 1 and not any(self.sightings):
            return known[0]
        visible = self.visible(sight)
        if not visible and any(self.sightings):
            last = latest([each for each in self.sightings if each], agent.position).actor
            facing = (agent.position - last.position) * (1.0, 1.0, 0.0)
            length = np.linalg.norm(facing)
            return attrs.evolve(last, forward=facing / length) if length else last
        here = agent.position.tolist()
        return min(
            visible or known, key=lambda t: math.dist(t.position.tolist(), here), default=None
        )

    def _in_sight(self, sight: Sight) -> list[bool]:
        if self.senses is not None:
            return [each is not None and each.is_in_sight for each in self.sightings]
        return in_sight(sight, self.eye, self.view_range, self.threats)
