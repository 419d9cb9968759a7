"""Scorers that can be aimed at any subject. With an empty one, each is 0.5."""

from __future__ import annotations

import math
from typing import Literal

import attrs
import numpy as np
from attrs.validators import ge, gt, le
from numpy.typing import NDArray

import outwit
from outwit.plugins.cover import Candidates, CoverContext, Subject, in_cone
from outwit.scorers.cover.base import (
    NEUTRAL,
    CoverScorer,
    Floats,
    ThreatScorer,
    angles_between,
    constant,
    flat,
)

_FEET = 0.2


@attrs.frozen
class Near(CoverScorer):
    """1 at some distance from the nearest of a subject, falling evenly to 0 nearer and farther.

    With an empty subject it is 0.5.

    Parameters:
        subject: Whom or what to be near.
        distance: The metres that score 1.
        within: It is 0 from this many metres more or less than that.
        by: Whether to measure a straight "line", or the shortest "route", which goes round walls.
    """

    name = "near"

    subject: str = "agent"
    distance: float = attrs.field(default=0.0, validator=ge(0))
    within: float = attrs.field(default=10.0, validator=gt(0))
    by: Literal["line", "route"] = "line"

    def score(self, context: CoverContext, candidates: Candidates) -> Floats:
        if not (subject := context.subject(self.subject)):
            return constant(candidates)
        if self.by == "line":
            gaps = context.distances(candidates, subject.positions)
        else:
            gaps = _walks(context, candidates, subject, self.distance + self.within)
        return np.maximum(1.0 - np.abs(gaps - self.distance) / self.within, 0.0)


def _walks(context: CoverContext, candidates: Candidates, subject: Subject, limit: float) -> Floats:
    """The shortest route from any member to each candidate; infinity beyond the limit."""
    walks, (starts, is_on_floor) = constant(candidates, math.inf), context.places_of(subject)
    for start, place, can_walk in zip(starts, subject.positions, is_on_floor, strict=True):
        # A member that is off the walkable area, as on a table, is that much farther.
        step = math.dist(start[:2], place[:2])
        lines = np.hypot(*(candidates.positions - start).T[:2]) + step
        if not len(rows := np.flatnonzero(lines < np.minimum(walks, limit))):
            continue
        if can_walk:
            routes = context.navigation.router(start, limit).to(candidates.positions[rows])
            walks[rows] = np.minimum(walks[rows], routes.lengths + step)
        else:
            walks[rows] = np.minimum(walks, context.distances(candidates, place[None]))[rows]
    return walks


@attrs.frozen
class Sees(CoverScorer):
    """1 where the agent, standing, would have a line to the head or centre of a subject, else 0.

    With an empty subject it is 0.5.

    Parameters:
        subject: Whom or what to see.
        needs: Whether it must see "any" of the subject, or "all".
        max_distance: How far it sees, in metres; by default without limit.
        through_smoke: Whether it sees through smoke and foliage.
    """

    name = "sees"

    subject: str = "target"
    needs: Literal["any", "all"] = "any"
    max_distance: float | None = attrs.field(
        default=None, validator=attrs.validators.optional(gt(0))
    )
    through_smoke: bool = False

    def score(self, context: CoverContext, candidates: Candidates) -> Floats:
        return self.score_for(context.subject(self.subject), context, candidates)

    def score_for(self, subject: Subject, context: CoverContext, candidates: Candidates) -> Floats:
        """The scores for a subject that has no name."""
        if not subject:
            return constant(candidates)
        sight = context.sight if self.through_smoke else context.sight_through_smoke
        needs_all, eyes = self.needs == "all", (context.agent.eye_height,)
        sees = np.full(len(candidates), needs_all)
        bodies = np.stack((subject.heads, subject.centres), axis=1)
        for feet, body in zip(subject.positions, bodies, strict=True):
            rows = np.flatnonzero(sees == needs_all)
            points = candidates.positions[rows]
            sees[rows] = np.linalg.norm(points - feet, axis=1) <= (self.max_distance or math.inf)
            rows = rows[sees[rows]]
            sees[rows] = sight.seen(body, candidates.positions[rows], eyes)
        return sees.astype(np.float64)


@attrs.frozen
class SeenBy(ThreatScorer):
    """1 where any of a subject has a line to the agent's head or centre, and otherwise 0.

    With an empty subject it is 0.5.

    Parameters:
        subject: Who looks.
        facing: Whether the agent must be within the view cone and range of the one who looks.
        through_smoke: Whether they see through smoke and foliage.
        feet: Whether a line to the agent's feet, 0.2 m up, counts too.
    """

    name = "seen_by"

    facing: bool = False
    through_smoke: bool = False
    feet: bool = False

    def rate(self, context: CoverContext, candidates: Candidates) -> Floats:
        if not context.threats:
            return constant(candidates)
        return self.is_seen(context, candidates.positions).astype(np.float64)

    def is_seen(self, context: CoverContext, points: Floats) -> NDArray[np.bool_]:
        """Whether the context's threats see the agent at each point."""
        sight = context.sight if self.through_smoke else context.sight_through_smoke
        heights = (*context.heights(), _FEET) if self.feet else context.heights()
        if not self.facing:
            return sight.seen(context.dangerous_eyes, points, heights)
        seen = np.zeros(len(points), np.bool_)
        for threat, eye in zip(context.threats, context.threat_eyes, strict=True):
            offsets = flat(points - eye)
            in_range = np.linalg.norm(offsets, axis=1) <= threat.view_range
            rows = np.flatnonzero(in_range & in_cone(offsets, threat.forward, threat.fov))
            seen[rows] |= sight.seen(eye, points[rows], heights)
        return seen


@attrs.frozen
class Angle(CoverScorer):
    """1 at some angle from the way that the nearest of a subject faces, falling evenly to 0.

    The angle is in the ground plane, and the same on either side: 0 is straight ahead of it, 90
    beside it and 180 behind. With an empty subject, or no direction to measure from, it is 0.5.

    Parameters:
        subject: At whom or what the angle is.
        angle: The degrees that score 1.
        within: It is 0 from this many degrees more or less than that.
        towards: Another subject. The angle is then from the line to the nearest of that.
    """

    name = "angle"
    cost = outwit.Cost.LOW

    subject: str = "target"
    angle: float = attrs.field(default=0.0, validator=[ge(0), le(180)])
    within: float = attrs.field(default=180.0, validator=gt(0))
    towards: str | None = None

    def score(self, context: CoverContext, candidates: Candidates) -> Floats:
        subject = context.subject(self.subject)
        others = None if self.towards is None else context.subject(self.towards)
        if not subject or (others is not None and not others):
            return constant(candidates)
        ahead = subject.forwards
        if others:
            ahead = others.positions[others.nearest(subject.positions)] - subject.positions
        rows = subject.nearest(candidates.positions)
        ahead, outwards = flat(ahead[rows]), flat(candidates.positions - subject.positions[rows])
        errors = np.abs(angles_between(ahead, outwards) - self.angle)
        has_angle = ahead.any(axis=1) & outwards.any(axis=1)
        return np.where(has_angle, outwit.rising(errors, self.within, 0.0), NEUTRAL)


@attrs.frozen
class Above(CoverScorer):
    """0.5 level with the nearest of a subject, rising to 1 above it and falling to 0 below.

    With an empty subject it is 0.5.

    Parameters:
        subject: Whom or what to be above.
        height: How far above it scores 1, and below it 0, in metres.
    """

    name = "above"
    cost = outwit.Cost.LOW

    subject: str = "target"
    height: float = attrs.field(default=4.0, validator=gt(0))

    def score(self, context: CoverContext, candidates: Candidates) -> Floats:
        if not (subject := context.subject(self.subject)):
            return constant(candidates)
        points = candidates.positions
        rises = points[:, 2] - subject.positions[subject.nearest(points), 2]
        return outwit.rising(rises, -self.height, self.height)


@attrs.frozen
class Inside(CoverScorer):
    """1 inside any of a subject, and otherwise 0. With an empty subject it is 0.5.

    A zone, a navigation area or a polygon has its own shape, on its own storey.

    Parameters:
        subject: What to be inside, such as a type of zone.
        radius: That of the sphere about an actor or a point, in metres.
    """

    name = "inside"

    subject: str = "agent"
    radius: float = attrs.field(default=5.0, validator=ge(0))

    def score(self, context: CoverContext, candidates: Candidates) -> Floats:
        if not (subject := context.subject(self.subject)):
            return constant(candidates)
        return subject.contains(candidates.positions, self.radius, context.level).astype(np.float64)
