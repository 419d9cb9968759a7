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
from outwit.plugins.space.navigation.costs import NO_AREAS, NO_OUTLINES, Areas, CostMap, Watch
from outwit.plugins.space.sight import Sight

HAZARDS, IN_VIEW, NEAR_THREATS = _KINDS = ("hazards", "in_view", "near_threats")
HAZARD_COST = 100.0
"""The default cost of a metre inside a hazard."""
MIN_COST, MAX_COST = 0.01, 1e6

# The zone near a threat ends this many metres above and below its feet, short of the next storey.
_NEAR_HEIGHT = 2.5
_NO_SPHERES = np.empty((0, 6))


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
    spheres = _NO_SPHERES if cost_map is None else cost_map.spheres
    return spheres.compress(spheres[:, -1] >= HAZARD_COST / 2, 0)[:, :4].copy()


def cost_map_of(
    costs: Mapping[str, float], world: Surroundings, height: float, threats: KnownThreats | None
) -> CostMap | None:
    """The cost map for a body of the given height, or None if every metre costs 1."""
    spheres, outlines, watch = _NO_SPHERES, NO_OUTLINES, None
    if (cost := costs.get(HAZARDS, 1)) != 1 and world.hazards:
        spheres, outlines = world.hazards.cached((cost, world.level), lambda: _hazards(world, cost))
    areas = _weighted_areas(costs, world, height)
    if threats is not None and len(threats.feet):
        if (cost := costs.get(NEAR_THREATS, 1)) != 1:
            sphere = [threats.reach, threats.reach / _NEAR_HEIGHT, cost]
            spheres = np.concatenate((spheres, [feet + sphere for feet in threats.feet.tolist()]))
        if (cost := costs.get(IN_VIEW, 1)) != 1:
            watch = Watch(cost, threats.sight, threats.eyes, threats.heights)
    if areas is NO_AREAS and watch is None and not len(spheres):
        return None
    return CostMap(areas, spheres, watch, outlines)


def _hazards(world: Surroundings, cost: float) -> tuple[Floats, Floats]:
    """The spheres of the hazards, first those that walls cut, and the outlines of these."""
    field = HazardField.of(world)
    spheres = np.column_stack((field.spheres, np.full((len(field), 2), (1.0, cost))))
    is_cut, outlines = field.outlines()
    return np.concatenate((spheres[is_cut], spheres[~is_cut])), outlines


def _weighted_areas(costs: Mapping[str, float], world: Surroundings, height: float) -> Areas:
    named = {name: cost for name, cost in costs.items() if name not in _KINDS}
    if not (named and world.areas):
        return NO_AREAS

    def make() -> Areas:
        weighted = [
            (area.shape, area.base - height + FLUSH, area.base + area.height - FLUSH, cost)
            for area in world.areas
            if (cost := named.get(area.name)) is not None
        ]
        return Areas.of(weighted) if any(each[3] != 1 for each in weighted) else NO_AREAS

    return world.areas.cached((height, *named.items()), make)
