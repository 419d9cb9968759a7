"""Routes that go round by way of cover where the shortest is too exposed."""

from __future__ import annotations

from typing import Protocol

import numpy as np

from outwit.plugins.cover.query.settings import CoverSettings
from outwit.plugins.space.geometry.points import Bools, Floats, unit
from outwit.plugins.space.geometry.tolerances import WELD
from outwit.plugins.space.navigation import Navigation, Router, Routes
from outwit.plugins.space.navigation.costs import CostMap
from outwit.plugins.space.navigation.routes import replaced, through

# A detour turns this many `detour_offset`s to the side of the middle of the straight line.
_SIDESTEPS = (1.0, -1.0, 2.0, -2.0)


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
    """Each route that is too exposed, replaced by the least exposed one through a hidden point.

    A detour that pays more than the direct route for hazards, mud and the like is not taken.
    """
    settings = context.settings
    exposure = context.exposure(direct, settings.detour_spacing)
    rows = np.flatnonzero(exposure > settings.detour_threshold)
    if not len(rows):
        return direct
    ways = targets[rows] - context.start
    aside = unit(ways[:, [1, 0, 2]] * (-1.0, 1.0, 0.0)) * settings.detour_offset
    turns = ways / 2 + aside * np.array(_SIDESTEPS)[:, None, None]
    # Rounded to a lattice, nearby candidates share a turning point, and so one search from it.
    pitch = settings.detour_offset / 2
    lattice, used_by = np.unique(
        (turns / pitch).round().reshape(-1, 3), axis=0, return_inverse=True
    )
    used_by = used_by.reshape(len(_SIDESTEPS), len(rows))
    vias, _ = context.navigation.nearest(context.start + lattice * pitch, pitch)
    first_legs = router.to(vias)

    best = direct
    for via in np.flatnonzero(first_legs.reachable & ~context.in_view(vias)).tolist():
        first = first_legs.path(via)
        assert first is not None
        users = rows[(used_by == via).any(axis=0)]
        onward = context.navigation.router(vias[via], context.max_route - first.length)
        detours = through(first, onward.to(targets[users]))
        exposed = context.exposure(detours, settings.detour_spacing)
        is_better = detours.reachable & (exposed < exposure[users])
        if cost_map is not None:
            allowed = np.maximum(direct.costs[users] - direct.lengths[users], 0.0) + WELD
            is_better &= cost_map.costs(detours) <= detours.lengths + allowed
        better = np.flatnonzero(is_better)
        exposure[users[better]] = exposed[better]
        best = replaced(best, users[better], detours, better)
    return best if cost_map is None else cost_map.priced(best)
