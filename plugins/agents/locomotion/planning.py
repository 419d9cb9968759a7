"""Finding one walker's paths. Where there is none the answer is None, and never an error."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence

import numpy as np

from outwit import InputError
from outwit.plugins.agents.actor import Actor
from outwit.plugins.agents.locomotion.walking import STRAY
from outwit.plugins.agents.scene import Mask, MayOpen, Scene
from outwit.plugins.space.geometry.caching import cached_property
from outwit.plugins.space.geometry.parts import Obstacle
from outwit.plugins.space.geometry.points import Floats
from outwit.plugins.space.geometry.tolerances import FLUSH, WELD
from outwit.plugins.space.navigation import Navigation, Path, Router
from outwit.plugins.space.navigation.costs import CostMap, cheapest_path

# How far apart the places are that a walker tries along the edge of the walkable area, at the
# closest; and as a share of the radius that it looks within.
_SPACING, _SPACING_SHARE = 0.1, 0.01
# How closely it then finds the nearest of them.
_FINEST = 0.01


class Planner:
    """Paths for an actor as things stand. Each begins with the lead to its footing."""

    def __init__(
        self,
        scene: Scene,
        actor: Actor,
        lead: Floats,
        may_open: MayOpen,
        mask: Mask,
        costs: Callable[[], CostMap | None],
    ) -> None:
        services = scene.services_for(may_open)
        closed = services.closed_areas(actor, lead[-1], mask, scene.surroundings)
        self.actor = actor
        self.navigation = services.navigation(actor, scene.level, closed)
        self._level, self._lead, self._costs = scene.level, lead, costs
        self._unmasked = services.navigation(actor, scene.level) if closed else None

    def path_to(self, goal: Floats, *, nearest: bool = False) -> Path | None:
        """The cheapest path to a point; or, if asked, to the nearest place that it can reach."""
        if (start := self._start()) is None:
            return None
        try:
            path = self.navigation.path(start, goal)
        except InputError:  # The goal is in a wall or a closed area, or off the floor.
            path = None
        if path is None and nearest:
            path = _towards(self.navigation, start, self._level.ground(goal)[0])
        return path and led_by(self._lead, self._cheapest(path))

    def rejoining(self, path: Path) -> Path | None:
        """A path to where this one ends, which keeps to it if it starts nearby."""
        if (start := self._start()) is None:
            return None
        offset, points = math.dist(start, path.points[0]), path.points
        if offset <= FLUSH:
            return led_by(self._lead, self._priced(path))
        _, walkable = self.navigation.snap(points[[min(1, len(points) - 1), -1]])
        if offset > STRAY or len(points) < 3 or not walkable.all():
            return self.path_to(points[-1]) if walkable[1] else None
        if (lead := self.navigation.path(start, points[1])) is None:
            return None
        lead, rest = self._cheapest(lead), path.length - math.dist(points[0, :2], points[1, :2])
        joined = Path(np.concatenate((lead.points, points[2:])), lead.length + rest)
        return led_by(self._lead, self._priced(joined))

    def is_dear(self, path: Path) -> bool:
        """Whether a path costs more than its length."""
        return self._priced(path).cost > path.length + WELD

    def short_of(self, path: Path, metres: float) -> Path | None:
        """The path less its last metres, but not ending on a link; None if that leaves nothing."""
        points = path.points
        along = np.concatenate(([0.0], np.linalg.norm(np.diff(points, axis=0), axis=1).cumsum()))
        if (wanted := along[-1] - metres) <= FLUSH:
            return None
        row = int(np.searchsorted(along, wanted))
        stop = [np.interp(wanted, along, axis) for axis in points.T]
        ends = np.concatenate(([stop], points[row:]))
        snapped, is_walkable = self.navigation.snap(ends)
        firm = int(np.argmax(is_walkable & (np.abs(snapped - ends).max(axis=1) <= WELD)))
        kept = points[: row + firm] if firm else np.concatenate((points[:row], ends[:1]))
        dropped = np.diff(ends[firm:], axis=0)
        length = max(path.length - float(np.hypot(*dropped[:, :2].T).sum()), 0.0)
        return self._priced(Path(kept, length))

    @cached_property
    def _cost_map(self) -> CostMap | None:
        return self._costs()

    def _cheapest(self, shortest: Path) -> Path:
        cost_map = self._cost_map
        return cheapest_path(self.navigation, cost_map, shortest) if cost_map else shortest

    def _priced(self, path: Path) -> Path:
        return self._cost_map.priced_path(path) if self._cost_map else path

    def _start(self) -> Floats | None:
        """None if the actor has been put where it cannot stand."""
        footing = self._lead[-1]
        try:
            return self.navigation.place(
                self._unmasked.place(footing) if self._unmasked else footing
            )
        except InputError:
            return None


def led_by(lead: Floats, path: Path) -> Path:
    """The path, after a lead that ends where it starts."""
    if len(lead) == 1:
        return path
    extra = float(np.linalg.norm(np.diff(lead, axis=0), axis=1).sum())
    return Path(np.concatenate((lead, path.points[1:])), path.length + extra, path.cost + extra)


def way_clear(
    lead: Floats, old: Navigation, new: Navigation, added: Sequence[Obstacle], radius: float
) -> Path | None:
    """The shortest way, as the level was, to where there is room now that obstacles were added."""
    if not old.snap(lead[-1])[1][0]:
        return None
    feet, corners = lead[0], np.reshape([each.shape.bounds for each in added], (-1, 2))
    widest = float(np.hypot(*(corners - feet[:2]).T).max()) * math.sqrt(2) + 2 * radius
    reach = 1.0 + 2 * radius
    while True:
        places, _ = new.border(feet, reach, max(_SPACING, reach * _SPACING_SHARE))
        routes = old.router(lead[-1], reach).to(places)
        if routes.reachable.any() and (path := routes.path(int(routes.lengths.argmin()))):
            return led_by(lead, path)
        if reach > widest:
            return None
        reach *= 2


def _towards(navigation: Navigation, start: Floats, goal: Floats) -> Path | None:
    """The path to the reachable place nearest a goal: on an edge, or under or over the goal."""
    router, farthest = navigation.router(start), math.dist(start, goal)
    stacked, is_found = navigation.nearest(np.array([goal, (*goal[:2], start[2])]), 0.0)
    best, reach = _nearest_of(np.concatenate((start[None], stacked[is_found])), router, goal), 1.0
    while True:
        spacing = max(_SPACING, reach * _SPACING_SHARE)
        edge, _ = navigation.border(goal, reach, spacing)
        best = _nearest_of(np.concatenate((best[None], edge)), router, goal)
        if reach >= min(math.dist(best, goal), farthest):
            break
        reach = min(4 * reach, math.dist(best, goal))
    while spacing > _FINEST:
        reach, spacing = spacing, max(spacing / 10, _FINEST)
        edge, _ = navigation.border(best, reach, spacing)
        best = _nearest_of(np.concatenate((best[None], edge)), router, goal)
    return router.to(best).path(0)


def _nearest_of(places: Floats, router: Router, goal: Floats) -> Floats:
    """Of places of which the first can be reached, the nearest to a goal that can."""
    gaps = np.linalg.norm(places - goal, axis=1)
    nearer = np.flatnonzero(gaps <= gaps[0])
    lengths = router.to(places[nearer]).lengths
    ranked = np.lexsort((lengths, np.where(lengths < np.inf, gaps[nearer].round(3), np.inf)))
    place: Floats = places[nearer[ranked[0]]]
    return place
