"""Scorers for whether threats can see a spot."""

from __future__ import annotations

from typing import ClassVar

import attrs
import numpy as np
from attrs.validators import ge, le

from outwit.plugins.cover import Candidates, CoverContext
from outwit.scorers.cover.base import (
    NEUTRAL,
    Floats,
    ThreatScorer,
    angles_between,
    raised,
)
from outwit.scorers.cover.general import SeenBy


class Unseen(ThreatScorer):
    """The opposite of a `seen_by`, which is 1 when there is nobody to look."""

    _opposite: ClassVar[SeenBy]

    def rate(self, context: CoverContext, candidates: Candidates) -> Floats:
        return (~self._opposite.is_seen(context, candidates.positions)).astype(np.float64)


@attrs.frozen
class Hidden(Unseen):
    """1 where no threat has a line to the agent's head or centre, and otherwise 0.

    Smoke and foliage hide too, and which way a threat faces does not matter. Give it
    `require = 1` to choose hidden spots alone.
    """

    name = "hidden"
    _opposite = SeenBy()


@attrs.frozen
class Protection(ThreatScorer):
    """The share of the danger that has no line to the agent's head; 1 with no threats.

    It weighs each threat by how dangerous it is, and so rates cover that is less than perfect. It
    minds every threat, whatever the settings `threat_horizon` and `max_threats` say.
    """

    name = "protection"

    def rate(self, context: CoverContext, candidates: Candidates) -> Floats:
        eyes, heads = context.threat_eyes, raised(candidates.positions, context.heights()[0])
        lines = eyes.repeat(len(heads), axis=0), np.tile(heads, (len(eyes), 1))
        is_seen = context.sight_through_smoke.clear(*lines).reshape(len(eyes), len(heads))
        scores: Floats = np.maximum(1.0 - context.dangers @ is_seen, 0.0)
        return scores


@attrs.frozen
class Visibility(Unseen):
    """1 where the level's geometry hides the agent's head and centre from every threat, else 0.

    It takes no notice of smoke and foliage, which are for `volumetric_cover`.
    """

    name = "visibility"
    _opposite = SeenBy(through_smoke=True)


@attrs.frozen
class PartialVisibility(Unseen):
    """As `visibility`, but the agent's feet, 0.2 m up, must be hidden as well."""

    name = "partial_visibility"
    _opposite = SeenBy(through_smoke=True, feet=True)


@attrs.frozen
class VolumetricCover(ThreatScorer):
    """1 where only smoke or foliage hides the agent, 0.5 where the level does, and 0 in view."""

    name = "volumetric_cover"

    def rate(self, context: CoverContext, candidates: Candidates) -> Floats:
        points = candidates.positions
        in_the_open = context.sight.seen(context.dangerous_eyes, points, context.heights())
        return np.where(in_the_open, np.where(context.in_view(points), 0.0, 1.0), NEUTRAL)


@attrs.frozen
class FieldOfView(Unseen):
    """0 where a threat has the agent within its view cone and range, and in sight; otherwise 1."""

    name = "fov"
    _opposite = SeenBy(facing=True)


@attrs.frozen
class Gaze(ThreatScorer):
    """Less than 1 where a threat is looking straight at the agent's head, walls or no walls.

    Parameters:
        gaze_cone_angle: How near the way that it faces counts as straight at.
        penalty_strength: What such a spot loses.
    """

    name = "gaze"

    gaze_cone_angle: float = attrs.field(default=15.0, validator=[ge(0), le(180)])
    penalty_strength: float = attrs.field(default=1.0, validator=[ge(0), le(1)])

    def rate(self, context: CoverContext, candidates: Candidates) -> Floats:
        offsets = raised(candidates.positions, context.heights()[0]) - context.threat_eyes[:, None]
        gazes = np.array([threat.forward for threat in context.threats]).reshape(-1, 1, 3)
        watched = (angles_between(offsets, gazes) < self.gaze_cone_angle).any(axis=0)
        return np.where(watched, 1.0 - self.penalty_strength, 1.0)
