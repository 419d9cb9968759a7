"""The `[settings]` of a cover pipeline."""

from __future__ import annotations

from typing import Literal

import attrs

from outwit.plugins.cover.points import number

MAX_SEARCH_RADIUS = 10_000
MAX_CANDIDATES_PER_PROVIDER = 100_000

Stance = Literal["standing", "crouching"]


@attrs.frozen(kw_only=True)
class CoverSettings:
    """What all components of a cover pipeline share.

    Parameters:
        search_radius: How far from the agent providers look, in metres.
        candidates_per_provider: How many candidates a provider that samples aims for.
        path_max_distance: The longest route, in metres; by default twice the search radius. A spot
            that needs a longer one has no route, and is never chosen.
        stance: Whether a spot must hide the agent "standing", or only "crouching".
        lean_distance: How far the agent leans sideways to peek, in metres.
    """

    search_radius: float = attrs.field(default=30.0, validator=number(0.01, MAX_SEARCH_RADIUS))
    candidates_per_provider: int = attrs.field(
        default=64, validator=number(1, MAX_CANDIDATES_PER_PROVIDER)
    )
    path_max_distance: float = attrs.field(validator=number(0.01))
    stance: Stance = "standing"
    lean_distance: float = attrs.field(default=0.6, validator=number(0, MAX_SEARCH_RADIUS))

    @path_max_distance.default
    def _twice_the_radius(self) -> float:
        return 2 * self.search_radius
