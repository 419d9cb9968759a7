"""Providers that place an agent by where its allies are. Neither gives normals."""

from __future__ import annotations

import math
from typing import Literal

import attrs
import numpy as np
from attrs.validators import ge, gt, le

import outwit
from outwit.plugins.cover import Candidates, CoverContext, formation_offset
from outwit.providers.cover.patterns import (
    CoverProvider,
    bearing,
    flat_units,
    headings,
    scattered,
    walkable,
)

_PINCER_ARC = math.radians(60)


@attrs.frozen
class PincerFormation(CoverProvider):
    """Points on a 60 degree arc around the target, on the side away from the allies.

    Where the allies are already all round, it takes the widest gap between them. With no target
    or no allies it gives nothing.

    Parameters:
        engagement_distance: How far from the target the arc is, in metres.
        subject: Who or what counts as the target. Of several, it is the nearest in sight.
    """

    name = "pincer_formation"

    engagement_distance: float = attrs.field(default=10.0, validator=gt(0))
    subject: str = attrs.field(default="target", kw_only=True)

    def generate(self, context: CoverContext) -> Candidates:
        context = context.about(target=self.subject)
        if (target := context.target) is None or not context.allies:
            return Candidates.from_points([])
        towards = flat_units(context.ally_positions - target.position)
        empty = bearing(-towards.sum(axis=0))
        if math.hypot(*towards.sum(axis=0)) < 1e-6:
            taken = np.sort(np.arctan2(towards[:, 1], towards[:, 0]))
            gaps = np.diff(taken, append=taken[0] + math.tau)
            empty = (taken + gaps / 2)[gaps.argmax()]
        count = context.candidate_count
        angles = empty + _PINCER_ARC * ((np.arange(count) + 0.5) / count - 0.5)
        points = target.position + headings(angles) * self.engagement_distance
        return Candidates.from_points(walkable(context, points))


@attrs.frozen
class SquadFormation(CoverProvider):
    """The agent's slot in a formation on its squad's leader, and points around it.

    Odd slots are on the leader's left. A wedge trails back from the leader, a vee opens ahead, a
    line is abreast, a column or file is behind, and a diamond has the leader at its point. Every
    point is a straight walk from the leader, so none lies beyond a wall.

    Parameters:
        shape: The formation.
        spacing: The metres between neighbours.
        wedge_angle: The angle between the two arms of a wedge or a vee.
        use_body_orientation: Whether it turns with the way that the leader faces, or else with
            the way that it moves.
        jitter: How far from the slot the other points may be, in metres.
        fallback_provider: What serves the leader, and an agent that has none; by default nothing.
        subject: Whom the formation is on. Of several, it is the first.
    """

    name = "squad_formation"

    shape: Literal["wedge", "line", "column", "file", "diamond", "vee"] = "wedge"
    spacing: float = attrs.field(default=3.0, validator=gt(0))
    wedge_angle: float = attrs.field(default=90.0, validator=[ge(0), le(180)])
    use_body_orientation: bool = True
    jitter: float = attrs.field(default=2.0, validator=ge(0))
    fallback_provider: outwit.Provider | None = None
    subject: str = attrs.field(default="leader", kw_only=True)

    def generate(self, context: CoverContext) -> Candidates:
        leaders, number = context.subject(self.subject), context.squad.slot if context.squad else 0
        if not leaders or leaders[0] is context.agent:
            fallback = self.fallback_provider
            return fallback.generate(context) if fallback else Candidates.from_points([])
        leader, is_outsider = (
            leaders[0],
            not context.squad or leaders[0] is not context.squad.leader,
        )
        moving = leader.velocity is not None and math.hypot(*leader.velocity[:2]) > 0.01
        way = leader.velocity if moving and not self.use_body_orientation else None
        angle = bearing(leader.forward if way is None else way)
        right, ahead = formation_offset(self.shape, number + is_outsider, self.wedge_angle)
        left = right if context.level.frame.y_down else -right
        slot = leader.position + self.spacing * (
            ahead * headings(angle) + left * headings(angle + math.pi / 2)
        )
        around = scattered(slot, self.jitter, context.candidate_count - 1, context.rng(self))
        places = context.within_walk(leader.position, np.concatenate(([slot], around)))
        return Candidates.from_points(walkable(context, places))
