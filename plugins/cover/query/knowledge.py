"""What an agent knows of its threats and its squad at one moment."""

from __future__ import annotations

import itertools
import math
from collections.abc import Sequence

import attrs
import numpy as np

from outwit.plugins.agents.actor import Actor
from outwit.plugins.agents.perception import Perception, Senses, Sighting, Watcher, latest
from outwit.plugins.agents.perception.records import NO_VERTICAL_LIMIT
from outwit.plugins.agents.perception.tracking import Forecast
from outwit.plugins.agents.perception.vision import visible_actors
from outwit.plugins.cover.query.geometry import nearest_distances
from outwit.plugins.space.geometry.points import Bools, Floats
from outwit.plugins.space.sight import Sight


@attrs.frozen(eq=False)
class SquadView:
    """A snapshot of an agent's squad.

    Attributes:
        leader: A copy of the leader's actor.
        slot: The agent's place in the formation: 0 for the leader, then 1, 2, ... in order.
        reserved: (n, 3): the spots that the other members hold.
        spacing: The minimum distance from a reserved spot to another spot, in metres.
    """

    leader: Actor
    slot: int
    reserved: Floats
    spacing: float

    def is_free(self, points: Floats) -> Bools:
        """Whether each point is far enough from every reserved spot."""
        return nearest_distances(points, self.reserved) >= self.spacing


@attrs.frozen(eq=False)
class Knowledge:
    """The threats as they are, the agent's last sighting of each, and the agent's view.

    For an agent with senses, `threats` holds beliefs and never the truth: only the threats that the
    agent knows of, where it believes them to be. Each of those has a forecast.

    Attributes:
        originals: With senses, the actors that `threats` are copies of. Only compare them.
        chosen: For an agent that keeps a target, a copy of that target, or None.
    """

    threats: tuple[Actor, ...]
    sightings: tuple[Sighting | None, ...]
    eye: Floats
    viewer: Actor
    senses: Senses | None = None
    forecasts: tuple[Forecast, ...] = ()
    originals: Sequence[Actor] = ()
    chosen: tuple[Actor | None] | None = None

    @classmethod
    def believed(
        cls, perception: Perception, watcher: Watcher, eye: Floats, viewer: Actor
    ) -> Knowledge:
        """The knowledge of an agent with senses."""
        sightings = watcher.sightings(actors := watcher.threats.actors)
        beliefs = tuple(filter(None, sightings))
        forecasts = tuple(perception.forecasts(watcher, beliefs))
        threats = tuple(each.actor for each in beliefs)
        originals = list(itertools.compress(actors, sightings))
        return cls(threats, beliefs, eye, viewer, watcher.senses, forecasts, originals)

    def with_target(self, target: Actor | None) -> Knowledge:
        """The same knowledge, for an agent that has chosen this target."""
        return attrs.evolve(self, chosen=(target,))

    def with_threats(self, others: tuple[Actor, ...]) -> Knowledge:
        """The knowledge from the same eye of other threats, whose true positions are known."""
        return Knowledge(others, (None,) * len(others), self.eye, self.viewer)

    def ages(self, now: float) -> list[float]:
        """With senses, the seconds since each threat was sensed. Otherwise the list is empty."""
        beliefs = filter(None, self.sightings if self.senses else ())
        return [0.0 if each.is_in_sight else now - each.time for each in beliefs]

    def as_last_seen(self, sight: Sight) -> tuple[Actor, ...]:
        """Each threat that the agent sees or has seen, at the place where it was last seen."""
        known = zip(self.threats, self._in_sight(sight), self.sightings, strict=True)
        return tuple(
            threat if is_visible or not sighting else sighting.actor
            for threat, is_visible, sighting in known
            if is_visible or sighting
        )

    def visible(self, sight: Sight, *, may_turn: bool = False) -> tuple[Actor, ...]:
        """The threats that the agent sees. With `may_turn`, one without senses looks all round."""
        return tuple(itertools.compress(self.threats, self._in_sight(sight, may_turn=may_turn)))

    def target(
        self, sight: Sight, agent: Actor, known: Sequence[Actor], *, may_turn: bool = True
    ) -> Actor | None:
        """The threat that matters most. One that is only remembered is taken to face the agent."""
        if self.chosen is not None:
            return self._chosen_among(known, *self.chosen)
        if len(known) == 1 and not any(self.sightings):
            return known[0]
        visible = self.visible(sight, may_turn=may_turn)
        if not visible and any(self.sightings):
            last = latest([each for each in self.sightings if each], agent.position).actor
            facing = (agent.position - last.position) * (1.0, 1.0, 0.0)
            length = np.linalg.norm(facing)
            return attrs.evolve(last, forward=facing / length) if length else last
        here = agent.position.tolist()
        return min(
            visible or known,
            key=lambda threat: math.dist(threat.position.tolist(), here),
            default=None,
        )

    def _chosen_among(self, known: Sequence[Actor], target: Actor | None) -> Actor | None:
        """The chosen target. If `known` has threats as last seen, and it is not seen, likewise."""
        if target in known or target not in self.threats:
            return target
        sighting = self.sightings[self.threats.index(target)]
        return None if sighting is None else sighting.actor

    def _in_sight(self, sight: Sight, *, may_turn: bool = False) -> list[bool]:
        if self.senses is not None:
            return [each is not None and each.is_in_sight for each in self.sightings]
        viewer = self.viewer
        frustum = viewer.view_range, 360.0 if may_turn else viewer.fov, NO_VERTICAL_LIMIT
        return visible_actors(sight, self.eye, viewer.forward, frustum, self.threats)
