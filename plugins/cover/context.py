"""The snapshot that cover components read, and the questions that several of them share."""

from __future__ import annotations

import functools
from collections.abc import Sequence
from typing import Any

import attrs
import numpy as np
from numpy.typing import ArrayLike

from outwit.core.context import Context
from outwit.plugins.cover.actor import Actor
from outwit.plugins.cover.candidates import Candidates, as_given
from outwit.plugins.cover.level import Level
from outwit.plugins.cover.navigation import Navigation, Routes
from outwit.plugins.cover.points import Bools, Floats
from outwit.plugins.cover.settings import CoverSettings, Stance
from outwit.plugins.cover.sight import Sight

# The height of the centre of a body, as a share of its head's.
_CENTRE = 0.6


@attrs.frozen(kw_only=True, eq=False, slots=False)
class CoverContext(Context):
    """One agent's view of the world at one moment. `TacticalAgent.context()` makes one.

    Attributes:
        agent: A copy of the actor who decides.
        threats: Copies of those that it hides from.
        allies: Copies of those on its side.
        start: The walkable (x, y, z) that its routes start from.
        level: The level.
        sight: Line of sight.
        navigation: Paths for the agent's radius.
    """

    settings: CoverSettings
    agent: Actor
    threats: tuple[Actor, ...]
    allies: tuple[Actor, ...]
    start: Floats
    level: Level
    sight: Sight
    navigation: Navigation
    _memo: dict[str, Any] = attrs.field(init=False, factory=dict, repr=False)

    def __getstate__(self) -> dict[str, Any]:
        return {**attrs.asdict(self, recurse=False), "_memo": {}}

    def __setstate__(self, state: dict[str, Any]) -> None:
        for name, value in state.items():
            object.__setattr__(self, name, value)

    @functools.cached_property
    def threat_positions(self) -> Floats:
        """(threats, 3): their feet."""
        return np.array([threat.position for threat in self.threats]).reshape(-1, 3)

    @functools.cached_property
    def threat_eyes(self) -> Floats:
        """(threats, 3): their eyes."""
        eyes = self.threat_positions.copy()
        eyes[:, 2] += [threat.eye_height for threat in self.threats]
        return eyes

    @functools.cached_property
    def target(self) -> Actor | None:
        """The threat that matters most, which is the nearest; None if there are no threats."""
        if not self.threats:
            return None
        offsets = self.threat_positions - self.agent.position
        return self.threats[int(np.add.reduce(offsets * offsets, axis=1).argmin())]

    @functools.cached_property
    def cover_nodes(self) -> Candidates:
        """The walkable cover nodes within `path_max_distance`, their directions as normals."""
        positions, directions = self.level._node_arrays
        offsets = positions - self.start
        near = np.hypot(offsets[:, 0], offsets[:, 1]) <= self.settings.path_max_distance
        positions, walkable = self.navigation.snap(positions[near])
        return Candidates(positions[walkable], directions[near][walkable])

    def heights(self, stance: Stance | None = None) -> tuple[float, float]:
        """The agent's head and centre above its feet, by default in the pipeline's stance."""
        head = self.agent.eye_height
        if (stance or self.settings.stance) == "crouching":
            head = min(head, self.agent.crouch_height)
        return head, _CENTRE * head

    def in_view(self, points: ArrayLike, heights: Sequence[float] | None = None) -> Bools:
        """Whether any threat has a line to the agent at each point, whichever way it faces.

        The lines go to `heights` above each (x, y, z); by default the head and the centre.
        """
        return self.sight.seen(self.threat_eyes, points, heights or self.heights())

    def threat_distances(self, candidates: Candidates) -> Floats:
        """The metres from each candidate to its nearest threat; infinity if there is none."""
        offsets = self.threat_positions[:, :, None] - candidates.positions.T
        squares = np.add.reduce(offsets * offsets, axis=1)
        nearest: Floats = np.sqrt(np.minimum.reduce(squares, axis=0, initial=np.inf))
        return nearest

    def routes(self, candidates: Candidates) -> Routes:
        """The way to each candidate, if it has one within `path_max_distance`.

        All calls share one search from the agent.
        """
        memo = self._memo
        last = memo.get("routes")
        if last is None or last[0] is not candidates:
            if "router" not in memo:
                memo["router"] = self.navigation.router(self.start, self.settings.path_max_distance)
            last = memo["routes"] = (candidates, memo["router"].to(as_given(candidates)))
        routes: Routes = last[1]
        return routes

    def exposure(self, routes: Routes, spacing: float) -> Floats:
        """The share of each route's length that is in view, sampled at most `spacing` apart.

        A route of no length is as exposed as its point, and a missing one is 0.
        """
        samples, counts = routes.samples(spacing)
        owners = np.arange(len(counts)).repeat(counts)
        seen = np.bincount(owners, self.in_view(samples), minlength=len(counts))
        return seen / np.maximum(counts, 1)


def release(context: CoverContext) -> None:
    """Let go of the search, whose memory is the size of the level, once a decision is made."""
    context._memo.clear()
