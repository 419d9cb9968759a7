"""`Belief`: the game's live view of what an agent knows about one threat."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any, Protocol

import numpy as np

from outwit import convert
from outwit.plugins.agents.actor import Actor
from outwit.plugins.agents.perception.occupancy import NOWHERE, Whereabouts
from outwit.plugins.agents.perception.system import Perception
from outwit.plugins.agents.perception.watcher import Watcher
from outwit.plugins.space.geometry.points import Floats
from outwit.saving import Kind


class Believer(Protocol):
    """The parts of an agent. They are replaced when the agent is removed from its world."""

    agent: Any
    systems: Any
    watcher: Watcher


class Belief:
    """What an agent with senses knows about one threat. The values follow the world's updates."""

    def __init__(self, believer: Believer, threat: Actor) -> None:
        self._believer, self._threat = believer, threat

    def __repr__(self) -> str:
        place = None if self.position is None else tuple(self.position.round(2).tolist())
        return f"<Belief: awareness {self.awareness:.2f}, position {place}, age {self.age:.1f}>"

    @property
    def awareness(self) -> float:
        """From 0 to 1, at which the threat is noticed. It fades while the threat is out of view."""
        return self._watcher.pair_value(self._threat, "awareness")

    @property
    def is_visible(self) -> bool:
        """Whether the threat is in view, noticed or not."""
        return self._watcher.pair_value(self._threat, "detection_rate") > 0

    @property
    def position(self) -> Floats | None:
        """The threat's last known (x, y, z), or None while the agent does not know of it."""
        sighting = self._watcher.sighting_of(self._threat)
        return None if sighting is None else sighting.position

    @property
    def heading(self) -> Floats | None:
        """The unit vector along which the threat was moving, or facing if it stood still."""
        if (sighting := self._watcher.sighting_of(self._threat)) is None:
            return None
        speed = math.hypot(*sighting.velocity)
        return sighting.velocity / speed if speed else sighting.forward

    @property
    def age(self) -> float:
        """The seconds since the threat was at `position`, or infinity if that is None."""
        sighting = self._watcher.sighting_of(self._threat)
        return math.inf if sighting is None else self._watcher.now - sighting.time

    @property
    def whereabouts(self) -> Whereabouts:
        """Where the threat may be now."""
        if (sighting := self._watcher.sighting_of(self._threat)) is None:
            return NOWHERE
        if self._watcher.pair_value(self._threat, "is_in_sight"):
            return Whereabouts(sighting.position[None], np.ones(1))
        perception: Perception = self._believer.systems.perception
        return perception.forecasts(self._watcher, [sighting])[0].whereabouts()

    @property
    def _watcher(self) -> Watcher:
        return self._believer.watcher


def belief_kind(believer_of: Callable[[Any], Believer]) -> Kind:
    """How a save holds a belief, given how to find the parts of an agent."""
    return Kind(
        "belief",
        Belief,
        lambda belief: {"agent": belief._believer.agent, "threat": belief._threat},
        lambda _, fields: Belief(believer_of(fields["agent"]), convert(fields["threat"], Actor)),
    )
