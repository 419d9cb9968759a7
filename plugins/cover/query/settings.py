"""The `[settings]` of a cover pipeline."""

from __future__ import annotations

import math
from collections.abc import Mapping
from typing import Literal

import attrs
from attrs.validators import optional

from outwit.plugins.agents.costs import HAZARD_COST, HAZARDS, NEAR_THREATS, as_costs
from outwit.plugins.space.geometry.points import number

MAX_SEARCH_RADIUS = 10_000
MAX_CANDIDATES_PER_PROVIDER = 100_000
_NEAR_THREAT_COST = 10.0

Stance = Literal["standing", "crouching"]


@attrs.frozen
class LevelOfDetail:
    """The `candidates_per_provider` to use if the nearest threat is `beyond` metres or more off."""

    beyond: float = attrs.field(validator=number(0))
    candidates_per_provider: int = attrs.field(validator=number(1, MAX_CANDIDATES_PER_PROVIDER))


@attrs.frozen(kw_only=True)
class CoverSettings:
    """The settings that all components of a cover pipeline share.

    Parameters:
        search_radius: How far from the agent providers look, in metres.
        candidates_per_provider: How many candidates a sampling provider aims to propose.
        path_max_distance: The longest route, in metres; by default twice the search radius. A spot
            that needs a longer route is never chosen.
        destinations: Subjects that routes may reach however far away they are: the distance to them
            is added to the longest route. By default, the subjects that providers are aimed at.
        nearby: Narrows the search to this many metres, and routes to twice that. A fallback that
            unsets it looks farther, but still within `search_radius` and `path_max_distance`.
        threat_horizon: A threat counts only if it could see or shoot into the search within this
            many seconds, at its `speed`. The most dangerous always counts. By default all do.
        max_threats: Providers and scorers hide the agent from only this many threats, the most
            dangerous first. The spot's own `hidden` still tells of the rest.
        stance: Whether a spot must hide the agent "standing", or only "crouching".
        lean_distance: How far the agent leans sideways to peek, in metres.
        levels_of_detail: Tiers of `{ beyond, candidates_per_provider }`. A tier's count is used
            when the nearest threat is at least `beyond` metres away.
        knowledge: Whether the agent knows each threat's "true_position", or only where the threat
            was "last_seen".
        occluder_mask: The only obstacle layers that block rays; by default all.
        navmesh_area_mask: The only navigation areas that the agent may enter; by default all.
            Ground that is in no area is always open.
        avoid_hazards: Whether the agent keeps its spots and routes out of hazards, and leaves a
            hazard that lands on it.
        avoid_threats: Whether routes bend round threats. It sets the default "near_threats" cost to
            10.
        costs: How many metres one metre of a route counts as. A key is the name of a navigation
            area, "hazards" (100 by default), "in_view" or "near_threats". The highest one applies.
        near_threat_distance: The cost "near_threats" applies within this many metres of a threat.
        routing: "shortest" takes the cheapest route. "detour" goes by way of cover wherever the
            cheapest route is too exposed.
        detour_threshold: A detour is tried when more than this share of a route is in view.
        detour_offset: How far to the side of the straight line a detour turns, in metres.
        detour_spacing: The greatest distance between samples of a detour's exposure, in metres.
    """

    search_radius: float = attrs.field(default=30.0, validator=number(0.01, MAX_SEARCH_RADIUS))
    candidates_per_provider: int = attrs.field(
        default=64, validator=number(1, MAX_CANDIDATES_PER_PROVIDER)
    )
    path_max_distance: float = attrs.field(validator=number(0.01))
    destinations: tuple[str, ...] = ()
    nearby: float | None = attrs.field(default=None, validator=optional(number(0.01)))
    threat_horizon: float | None = attrs.field(default=None, validator=optional(number(0)))
    max_threats: int | None = attrs.field(default=None, validator=optional(number(1)))
    stance: Stance = "standing"
    lean_distance: float = attrs.field(default=0.6, validator=number(0, MAX_SEARCH_RADIUS))
    levels_of_detail: tuple[LevelOfDetail, ...] = ()
    knowledge: Literal["true_position", "last_seen"] = "true_position"
    occluder_mask: tuple[str, ...] | None = None
    navmesh_area_mask: tuple[str, ...] | None = None
    avoid_hazards: bool = True
    avoid_threats: bool = False
    costs: dict[str, float] = attrs.field(factory=dict, converter=as_costs, hash=False)
    near_threat_distance: float = attrs.field(
        default=4.0, validator=number(0.01, MAX_SEARCH_RADIUS)
    )
    routing: Literal["shortest", "detour"] = "shortest"
    detour_threshold: float = attrs.field(default=0.3, validator=number(0, 1))
    detour_offset: float = attrs.field(default=8.0, validator=number(0.1, MAX_SEARCH_RADIUS))
    detour_spacing: float = attrs.field(default=3.0, validator=number(0.01))

    @path_max_distance.default
    def _default_max_distance(self) -> float:
        return 2 * self.search_radius

    @property
    def effective_radius(self) -> float:
        """The `search_radius`, or `nearby` if that is smaller."""
        return min(self.search_radius, self.nearby or math.inf)


def costs_in_force(settings: CoverSettings, agent_costs: Mapping[str, float]) -> dict[str, float]:
    """The costs that apply to an agent. Its own override the settings' costs of the same name."""
    return {
        HAZARDS: HAZARD_COST if settings.avoid_hazards else 1.0,
        NEAR_THREATS: _NEAR_THREAT_COST if settings.avoid_threats else 1.0,
        **settings.costs,
        **agent_costs,
    }


def longest_route(settings: CoverSettings) -> float:
    """The `path_max_distance`, or twice `nearby` if that is smaller."""
    return min(settings.path_max_distance, 2 * (settings.nearby or math.inf))
