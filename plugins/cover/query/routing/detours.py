"""Detours: routes that go by way of cover where the direct route is too exposed."""

from __future__ import annotations

from typing import Protocol

import numpy as np

from outwit.plugins.agents.scheduling.meter import charged
from outwit.plugins.cover.query.settings import CoverSettings
from outwit.plugins.space.geometry.points import Bools, Floats, unit
from outwit.plugins.space.geometry.tolerances import WELD
from outwit.plugins.space.navigation import Navigation, Router, Routes
from outwit.plugins.space.navigation.costs import CostMap
from outwit.plugins.space.navigation.routes import replaced, through

# Waypoints lie this many times `detour_offset` to the side of the straight line's midpoint.
_SIDE_OFFSETS = (1.0, -1.0, 2.0, -2.0)


class DetourContext(Protocol):
    """The members of a `CoverContext` that detours need."""

    @property
    def settings(self) -> CoverSettings: ...
    @property
    def start(self) -> Floats: ...
    @property
    def navigation(self) -> Navigation: ...
    @property
    def max_route(self) -> float: ...
    def in_view(self, points: Floats) -> Bools: ...
    def exposure(self, routes: Routes, spacing: float) -> Floats: ...


def with_detours(
    context: DetourContext,
    router: Router,
    targets: Floats,
    direct: Routes,
    cost_map: CostMap | None,
) -> Routes:
    """Replace each route that is too exposed by the least exposed detour via a hidden waypoint.

    A detour is rejected if it pays more than the direct route for hazards, mud and other costs.
    """
    settings = context.settings
    exposure = context.exposure(direct, settings.detour_spacing)
    rows = np.flatnonzero(exposure > settings.detour_threshold)
    if not len(rows):
        return direct
    to_targets = targets[rows] - context.start
    sideways = unit(to_targets[:, [1, 0, 2]] * (-1.0, 1.0, 0.0)) * settings.detour_offset
    turn_offsets = to_targets / 2 + sideways * np.array(_SIDE_OFFSETS)[:, None, None]
    # Rounding to a grid lets nearby candidates share a waypoint, and so one search from it.
    cell_size = settings.detour_offset / 2
    grid_cells, waypoint_of = np.unique(
        (turn_offsets / cell_size).round().reshape(-1, 3), axis=0, return_inverse=True
    )
    waypoint_of = waypoint_of.reshape(len(_SIDE_OFFSETS), len(rows))
    waypoints, _ = context.navigation.nearest(context.start + grid_cells * cell_size, cell_size)
    first_legs = router.to(waypoints)

    best = direct
    for waypoint in np.flatnonzero(first_legs.reachable & ~context.in_view(waypoints)).tolist():
        first_leg = first_legs.path(waypoint)
        assert first_leg is not None
        served = rows[(waypoint_of == waypoint).any(axis=0)]
        remaining = context.max_route - first_leg.length
        second_legs = context.navigation.router(waypoints[waypoint], remaining)
        detours = through(first_leg, charged(second_legs.to(targets[served])))
        detour_exposure = context.exposure(detours, settings.detour_spacing)
        is_better = detours.reachable & (detour_exposure < exposure[served])
        if cost_map is not None:
            allowed_extra = np.maximum(direct.costs[served] - direct.lengths[served], 0.0) + WELD
            is_better &= cost_map.costs(detours) <= detours.lengths + allowed_extra
        better = np.flatnonzero(is_better)
        exposure[served[better]] = detour_exposure[better]
        best = replaced(best, served[better], detours, better)
    return best if cost_map is None else cost_map.priced(best)
