"""Providers that sample the walkable area, whether or not there is cover."""

from __future__ import annotations

from typing import Literal

import attrs
from attrs.validators import ge, le

from outwit.plugins.cover import Candidates, CoverContext
from outwit.providers.cover.general import Ring
from outwit.providers.cover.patterns import CoverProvider, thinned, within_radius

# The metres between the places that `current_position` offers round a hazard.
_APART = 0.5


@attrs.frozen
class CurrentPosition(CoverProvider):
    """Where the agent stands, so that staying put competes with moving.

    If that is in a hazard, it offers places just outside the hazard instead.

    Parameters:
        held_spot: Whether to offer the spot that the agent is in or on its way to as well.
    """

    name = "current_position"

    held_spot: bool = False

    def generate(self, context: CoverContext) -> Candidates:
        here = [context.start]
        if context.world.hazards and len(exits := context.exits):
            exits = exits[within_radius(context, exits)]
            here = list(exits[thinned(exits, context.candidate_count, _APART)])
        if self.held_spot and context.held_spot is not None:
            here.insert(0, context.held_spot)
        return Candidates.from_points(here)


@attrs.frozen
class NavmeshRing(Ring):
    """`ring` with three evenly spaced rings and some jitter, the outermost at the search radius.

    The rings share `candidates_per_provider` evenly. It gives no normals.
    """

    name = "navmesh_ring"

    rings: int = attrs.field(default=3, validator=[ge(1), le(1000)])
    jitter: float = attrs.field(default=0.5, validator=ge(0))
    snap_distance: float = attrs.field(default=2.0, validator=ge(0))
    spacing: Literal["even", "growing"] = attrs.field(default="even", kw_only=True)
