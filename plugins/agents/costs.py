"""Path costs: the weight of a metre in an area, in a hazard, in view, or near a threat."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from outwit import InputError, quote
from outwit.plugins.agents.hazards import HazardField
from outwit.plugins.agents.markers import Surroundings
from outwit.plugins.agents.typos import warn_of_typos
from outwit.plugins.space.geometry.points import Floats, as_number
from outwit.plugins.space.geometry.tolerances import FLUSH
from outwit.plugins.space.navigation.costs import NO_AREAS, Areas, CostMap, Watch
from outwit.plugins.space.sight import Sight

HAZARDS, IN_VIEW, NEAR_THREATS = _KINDS = ("hazards", "in_view", "near_threats")
HAZARD_COST = 100.0
"""The default cost of a metre inside a hazard."""
MIN_COST, MAX_COST = 0.01, 1e6

# The zone near a threat ends this many metres above and below its feet, short of the next storey.
_NEAR_HEIGHT = 2.5
_NO_SPHERES = np.empty((0, 6))
# Outlines are dear, so among more hazards than this, routes avoid the whole sphere of each.
_MOST_OUTLINED = 32

# A shape, the lowest and highest feet that it applies to, and its cost.
_Region = tuple[Any, float, float, float]


class KnownThreats(NamedTuple):
    """The threats as an agent knows them.

    Attributes:
        feet, eyes: The threats' positions, each (n, 3).
        reach: The distance in metres within which a point is near a threat.
        heights: The heights of the agent's head and centre while it walks.
    """

    feet: Floats
    eyes: Floats
    reach: float
    sight: Sight
    heights: tuple[float, ...]


def as_costs(value: Any) -> dict[str, float]:
    """Validate a mapping from names to costs, and return a copy."""
    if not isinstance(value, Mapping) or not all(isinstance(name, str) for name in value):
        raise InputError(f"costs: expected a mapping of names to numbers, got {quote(value)}")
    return {
        name: as_number(cost, f"costs[{name!r}]", MIN_COST, MAX_COST)
        for name, cost in value.items()
    }


def warn_of_misspellings(costs: Mapping[str, float], world: Surroundings) -> None:
    """Warn of names that look like typos. Other unknown names may be another level's areas."""
    if unknown := [name for name in costs if name not in _KINDS]:
        warn_of_typos("costs", unknown, {*_KINDS, *(area.name for area in world.areas)})


def depends_on_threats(costs: Mapping[str, float]) -> bool:
    """Whether routes depend on where the threats are."""
    return costs.get(IN_VIEW, 1) != 1 or costs.get(NEAR_THREATS, 1) != 1


def hazards_in(cost_map: CostMap | None) -> Floats:
    """(n, 4): the centre and the radius of each sphere that is about as costly as a hazard."""
    spheres = (
        _NO_SPHERES if cost_map is None else np.concatenate((cost_map.spheres, cost_map.outlined))
    )
    return spheres.compress(spheres[:, -1] >= HAZARD_COST / 2, 0)[:, :4].copy()


def cost_map_of(
    costs: Mapping[str, float],
    world: Surroundings,
    height: float,
    threats: KnownThreats | None,
    *,
    is_exact: bool = True,
) -> CostMap | None:
    """The cost map for a body of the given height, or None if every metre costs 1.

    Unless `is_exact`, the ground that a wall shields from a hazard costs too. That errs on the safe
    side, and a search for many routes takes a third as long.
    """
    spheres, outlined, regions, watch = _NO_SPHERES, _NO_SPHERES, tuple[_Region, ...](), None
    if (cost := costs.get(HAZARDS, 1)) != 1 and world.hazards:
        spheres, outlined, regions = world.hazards.cached(
            (cost, world.level, is_exact), lambda: _hazards(world, cost, is_exact)
        )
    areas = _weighted_areas(costs, world, height, regions)
    if threats is not None and len(threats.feet):
        if (cost := costs.get(NEAR_THREATS, 1)) != 1:
            sphere = [threats.reach, threats.reach / _NEAR_HEIGHT, cost]
            spheres = np.concatenate((spheres, [feet + sphere for feet in threats.feet.tolist()]))
        if (cost := costs.get(IN_VIEW, 1)) != 1:
            watch = Watch(cost, threats.sight, threats.eyes, threats.heights)
    if areas is NO_AREAS and watch is None and not len(spheres):
        return None
    return CostMap(areas, spheres, watch, outlined)


def _hazards(
    world: Surroundings, cost: float, is_exact: bool
) -> tuple[Floats, Floats, tuple[_Region, ...]]:
    """The spheres of the whole hazards, those of the ones that walls cut, and their regions."""
    field = HazardField.of(world)
    is_outlined = is_exact and len(field) <= _MOST_OUTLINED
    outlines = field.outlines() if is_outlined else [None] * len(field)
    is_whole = np.array([outline is None for outline in outlines])
    spheres = np.column_stack((field.spheres, np.full((len(field), 2), (1.0, cost))))
    regions = tuple(
        (outline, z - radius, z + radius, cost)
        for outline, (_, _, z, radius) in zip(outlines, field.spheres.tolist(), strict=True)
        if outline is not None
    )
    return spheres[is_whole], spheres[~is_whole], regions


def _weighted_areas(
    costs: Mapping[str, float], world: Surroundings, height: float, others: tuple[_Region, ...]
) -> Areas:
    named = {name: cost for name, cost in costs.items() if name not in _KINDS}
    if not (others or (named and world.areas)):
        return NO_AREAS

    def make() -> Areas:
        weighted = [
            (area.shape, area.base - height + FLUSH, area.base + area.height - FLUSH, cost)
            for area in world.areas
            if (cost := named.get(area.name)) is not None
        ]
        weighted += others
        return Areas.of(weighted) if any(each[3] != 1 for each in weighted) else NO_AREAS

    return world.areas.cached((height, others, *named.items()), make)
