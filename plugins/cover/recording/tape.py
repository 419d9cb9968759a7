"""All that a recording holds."""

from __future__ import annotations

import math
from typing import Any

import attrs

from outwit.plugins.agents.actor import Actor
from outwit.plugins.agents.markers import Surroundings
from outwit.plugins.agents.systems import Systems
from outwit.plugins.cover.recording.history import History, Lifetimes
from outwit.plugins.cover.recording.log import Event, EventLog
from outwit.plugins.cover.recording.samples import Sampler
from outwit.plugins.cover.recording.trees import TreeState
from outwit.plugins.cover.recording.wording import Words
from outwit.plugins.space.geometry.points import Floats

# The kinds of marker that a map shows, from the bottom up.
_DRAWN = (
    *("areas", "zones", "foliage", "hazards", "smoke"),
    *("cover_nodes", "lights", "objectives", "landmarks"),
)


@attrs.define
class Noises:
    """The event of a noise, its text at first, and how many more of one tag it stands for."""

    tag: str
    event: Event
    first: str
    more: int = 0


@attrs.define
class Track:
    """One agent's routes, behaviour and targets. `profile` is set once it has left."""

    actor: Actor
    routes: History[Floats | None] = attrs.Factory(History)
    trees: History[TreeState] = attrs.Factory(History)
    targets: History[Any] = attrs.Factory(History)
    target: Actor | None = None
    noises: Noises | None = None
    left_at: float = math.inf
    profile: dict[str, Any] | None = None


class Tape:
    """The window of a world's past, from `start` to `end`."""

    def __init__(self, systems: Systems, max_decisions: int) -> None:
        scene = systems.scene
        self.start = self.end = scene.time
        self.level = scene.level
        self.log, self.sampler = EventLog(max_decisions), Sampler(systems)
        self.tracks: dict[Any, Track] = {}
        self.agent_of: dict[Actor, Any] = {}
        self.words = Words(self.agent_of, scene)
        self.obstacles = Lifetimes(scene.level.obstacles)
        self._surroundings = scene.surroundings
        self.markers = {kind: Lifetimes(getattr(self._surroundings, kind)) for kind in _DRAWN}
        self._leavers: list[Any] = []

    def add_sample(self) -> None:
        """Sample the present, in the place of any earlier sample of the same time."""
        samples, sample = self.sampler.samples, self.sampler.sample()
        if not samples or sample.cast is not samples[-1].cast:
            self.agent_of.clear()
            for agent, track in self.tracks.items():
                track.actor = track.actor if track.profile else agent.actor
                self.agent_of[track.actor] = agent
            self.words.forget_numbers(self.start, sample.cast.members)
        if samples and samples[-1].time == sample.time:
            samples.pop()
        samples.append(sample)

    def follow_markers(self, surroundings: Surroundings, time: float) -> None:
        """Note the markers that have come or gone."""
        before, self._surroundings = self._surroundings, surroundings
        for kind in _DRAWN if surroundings is not before else ():
            if (group := getattr(surroundings, kind)) is not getattr(before, kind):
                self.markers[kind].update(group, time)
                self.markers[kind].trim(self.start)

    def leave(self, agent: Any, time: float, profile: dict[str, Any]) -> None:
        """Keep an agent's track until the window has passed this time."""
        self.tracks[agent].left_at, self.tracks[agent].profile = time, profile
        self._leavers.append(agent)

    def trim(self, start: float) -> None:
        """Let go of what is from before a time. Histories are trimmed as they grow."""
        if start > self.start:
            self.start = start
            self.log.trim(start)
            self.sampler.trim(start)
            self.obstacles.trim(start)
            while self._leavers and self.tracks[self._leavers[0]].left_at < start:
                del self.tracks[self._leavers.pop(0)]
