"""A cover scenario: the input of `outwit run`."""

from __future__ import annotations

import logging
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import attrs
import numpy as np

from outwit import InputError, Pipeline, Toolkit, at_key, convert, referenced_path
from outwit.plugins.agents.actor import Actor
from outwit.plugins.agents.perception.senses import Senses, senses_from
from outwit.plugins.agents.world import systems_of
from outwit.plugins.cover.query.context import CoverContext
from outwit.plugins.cover.tactics import TacticalAgent
from outwit.plugins.cover.world import World
from outwit.plugins.space.formats.loading import load_with_options
from outwit.plugins.space.formats.own import LevelTable
from outwit.plugins.space.formats.tables import MarkerTables
from outwit.plugins.space.geometry.points import Floats, in_words
from outwit.plugins.space.level.level import Level
from outwit.plugins.space.level.markers import Sun

_log = logging.getLogger("outwit")
# An agent with senses is taken to have watched the scenario for this many seconds.
_OBSERVATION_TIME = 60.0


@attrs.frozen(kw_only=True)
class _BeliefTable:
    position: Floats
    threat: int = 0
    velocity: Floats = attrs.field(factory=lambda: np.zeros(2))
    age: float = 0.0


@attrs.frozen(kw_only=True)
class _NoiseTable:
    position: Floats
    loudness: float = 15.0
    threat: int | None = None


@attrs.frozen(kw_only=True)
class Scenario(MarkerTables):
    """A level, given as a path or inline, and the actors and markers in that level."""

    level: str | LevelTable
    level_options: Mapping[str, Any] = attrs.field(factory=dict)
    agent: Actor
    threats: tuple[Actor, ...] = ()
    allies: tuple[Actor, ...] = ()
    subjects: Mapping[str, Any] = attrs.field(factory=dict)
    ambient_light: float = 0.0
    sun: Sun | None = None
    senses: str | Mapping[str, Any] | None = None
    beliefs: tuple[_BeliefTable, ...] = ()
    noises: tuple[_NoiseTable, ...] = ()

    def context(self, pipeline: Pipeline, seed: int, folder: Path) -> CoverContext:
        """Build the scenario's world, and return the agent's snapshot of that world."""
        with at_key("level"):
            world = World(self._load_level(pipeline, folder), seed=seed)
        world.add(*self.all_markers())
        world.ambient_light, world.sun = self.ambient_light, self.sun
        agent = TacticalAgent(world, self.agent, pipeline)
        agent.threats, agent.allies = self.threats, self.allies
        for name, given in self.subjects.items():
            with at_key("subjects", name):
                members = _subject_members(given)
            agent.subjects[name] = members
        if self.senses is not None:
            with at_key("senses"):
                agent.senses = _load_senses(self.senses, pipeline.toolkit, folder)
            self._perceive(agent)
        elif self.beliefs or self.noises:
            raise InputError("beliefs and noises are for an agent with senses; add `senses = {}`")
        return checked_context(agent)

    def _perceive(self, agent: TacticalAgent) -> None:
        """Have the agent notice what is in its view, hear the noises, and hold the beliefs."""
        systems_of(agent.world).perception.look_all(_OBSERVATION_TIME)
        agent.world.add(*agent.world.surroundings.sounds)  # They were added before the agent.
        for row, noise in enumerate(self.noises):
            with at_key("noises", row):
                source = None if noise.threat is None else self._threat_at(noise.threat)
                agent.world.noise(noise.position, noise.loudness, source)
        for row, each in enumerate(self.beliefs):
            with at_key("beliefs", row):
                threat = self._threat_at(each.threat)
                agent.inform(threat, each.position, velocity=each.velocity, age=each.age)

    def _threat_at(self, number: int) -> Actor:
        if not 0 <= number < len(self.threats):
            count = len(self.threats)
            with at_key("threat"):
                raise InputError(
                    f"there is no threat {number}; they are numbered from 0, and there are {count}"
                )
        return self.threats[number]

    def _load_level(self, pipeline: Pipeline, folder: Path) -> Level:
        if isinstance(self.level, str):
            return load_with_options(
                referenced_path(folder, self.level), pipeline.toolkit, self.level_options, folder
            )
        if self.level_options:
            raise InputError("level_options apply to a level file, not to a level in place")
        return self.level.build()


def _subject_members(given: Any) -> Any:
    """Convert a subject as a file gives it: a point, an actor's table, or a list of those."""
    if isinstance(given, Mapping):
        return convert(given, Actor)
    return [_subject_members(each) for each in given] if isinstance(given, list) else given


def _load_senses(given: str | Mapping[str, Any], toolkit: Toolkit, folder: Path) -> Senses:
    if isinstance(given, str):
        return Senses.load(referenced_path(folder, given), toolkit)
    return senses_from(given, toolkit)


def checked_context(agent: TacticalAgent) -> CoverContext:
    """The agent's snapshot. It logs a warning for any threat whose position looks mistyped."""
    context = agent.context()
    eyes, (left, bottom, right, top) = context.threat_eyes, context.level.bounds
    for (x, y, _), sees in zip(eyes, context.sight.clear(eyes, eyes), strict=True):
        if not sees:
            _log.warning(
                "the threat at %s is inside an obstacle, and sees nothing", in_words((x, y))
            )
        elif not (left <= x <= right and bottom <= y <= top):
            _log.warning("the threat at %s is outside the level", in_words((x, y)))
    return context
