"""The places that are ruled out as spots because a hazard or an ally is there."""

from __future__ import annotations

from typing import NamedTuple

from outwit.plugins.agents.hazards import HazardField
from outwit.plugins.agents.scheduling.meter import charge
from outwit.plugins.cover.query.allies import AllySpots
from outwit.plugins.cover.query.knowledge import SquadView
from outwit.plugins.space.geometry.points import Bools, Floats


class Occupancy(NamedTuple):
    """The places where an agent of this radius may not stop. `hazards` are those that it avoids."""

    radius: float
    hazards: HazardField | None
    squad: SquadView | None
    ally_spots: AllySpots

    def filters(self, points: Floats) -> dict[str, Bools]:
        """Which points pass each test, by the name of the refusal that a failure gets."""
        filters = {}
        if self.hazards:
            charge(2 * len(points))
            filters["in a hazard"] = ~self.hazards.reaches(points, self.radius)
        if self.squad is not None:
            filters["reserved"] = self.squad.is_free(points)
        if self.ally_spots.reserved:
            filters["an ally's"] = self.ally_spots.is_free(points, self.radius)
        if self.ally_spots.taken is not None:
            filters["taken"] = self.ally_spots.taken.is_free(points)
        return filters
