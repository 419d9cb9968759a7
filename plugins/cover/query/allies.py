"""The spots that an agent's allies hold."""

from __future__ import annotations

from collections.abc import Sequence

import attrs
import numpy as np

from outwit.plugins.agents.actor import Actor
from outwit.plugins.agents.locomotion.tile_stops import TakenTiles
from outwit.plugins.cover.query.geometry import nearest_distances
from outwit.plugins.space.geometry.points import Bools, Floats

# The minimum distance between the spots of allies that are not squad mates, in metres.
_MIN_SPACING = 1.0


@attrs.frozen(eq=False)
class AllySpots:
    """The spots that an agent's allies are in or are heading for.

    Attributes:
        spots: For each ally, the (x, y, z) of its spot, or None.
        reserved: The spots of the allies outside the agent's squad. A squad has its own spacing.
        taken: Where agents move tile by tile, the tiles that anyone else has, ally or not.
    """

    spots: tuple[Floats | None, ...] = ()
    reserved: tuple[Floats, ...] = ()
    taken: TakenTiles | None = None

    def is_free(self, points: Floats, radius: float) -> Bools:
        """Whether a body of this radius at each point keeps clear of the reserved spots."""
        return nearest_distances(points, np.array(self.reserved)) >= max(_MIN_SPACING, 2 * radius)

    def for_actors(self, actors: Sequence[Actor], allies: Sequence[Actor]) -> AllySpots:
        """The spots of other actors. An actor that is not among the allies has no spot."""
        spots = dict(zip(allies, self.spots, strict=False))
        return AllySpots(tuple(map(spots.get, actors)), self.reserved, self.taken)

    def posts(self, allies: Sequence[Actor]) -> list[Floats]:
        """Each ally's spot, or its position if it has no spot."""
        spots = dict(enumerate(self.spots))
        return [
            ally.position if (spot := spots.get(row)) is None else spot
            for row, ally in enumerate(allies)
        ]


NO_ALLY_SPOTS = AllySpots()
