"""Path planning for one walker. When no path exists, the result is None and never an error."""

from __future__ import annotations

import math
from collections.abc import Callable, Hashable, Sequence

import attrs
import numpy as np

from outwit import InputError
from outwit.plugins.agents.actor import Actor
from outwit.plugins.agents.bodies import Bodies
from outwit.plugins.agents.costs import hazards_in
from outwit.plugins.agents.locomotion.links import with_links
from outwit.plugins.agents.locomotion.path_following import MAX_DEVIATION
from outwit.plugins.agents.locomotion.shared_searches import GoalFields
from outwit.plugins.agents.locomotion.stopping_short import safe_cut
from outwit.plugins.agents.scene import Mask, MayOpen
from outwit.plugins.agents.scheduling.meter import charge
from outwit.plugins.space.geometry.caching import cached_property
from outwit.plugins.space.geometry.parts import Obstacle
from outwit.plugins.space.geometry.points import Floats
from outwit.plugins.space.geometry.tolerances import FLUSH, WELD
from outwit.plugins.space.navigation import MeshNavigation, Navigation, Path, Router
from outwit.plugins.space.navigation.costs import NO_AREAS, CostMap, cheapest_path
from outwit.plugins.space.navigation.fields import GoalField

# Sample spacing on the walkable area's edge: the minimum, and its ratio to the search radius.
_MIN_SPACING, _SPACING_RATIO = 0.1, 0.01
# The precision, in metres, to which the nearest sample is then refined.
_PRECISION = 0.01

REPLAN_WORK = 1500
"""The cost of planning one route, in a pipeline's units of work."""
DETOUR_WORK = 3 * REPLAN_WORK
"""The cost of planning one that has to weigh costs."""
# What a search for the cheapest route adds for each metre, since it spreads wider for a long one.
_METRE_WORK = 40

Sharing = tuple[GoalFields, Callable[[], Hashable]]
"""A world's shared searches, and the key of a walker's costs, which is None if it cannot share."""


class Planner:
    """Plans an actor's paths in the current level. Every path begins with the walker's lead-in."""

    def __init__(
        self,
        bodies: Bodies,
        actor: Actor,
        lead_in: Floats,
        may_open: MayOpen,
        mask: Mask,
        costs: Callable[[], CostMap | None],
        sharing: Sharing | None = None,
    ) -> None:
        self.bodies, scene = bodies, bodies.scene
        services = scene.services_for(may_open)
        closed = services.closed_areas(actor, lead_in[-1], mask, scene.surroundings)
        self.actor, self.doors, self._sharing = actor, services.doors, sharing
        self.navigation = services.navigation(actor, scene.level, closed)
        self._level, self._lead, self._costs = scene.level, lead_in, costs
        self._closed = closed
        self._unmasked = services.navigation(actor, scene.level) if closed else None

    def path_to(self, goal: Floats, *, nearest: bool = False) -> Path | None:
        """The cheapest path to the goal. With `nearest`, settle for the closest reachable point."""
        if self._sharing and self._sharing[0].is_popular(goal) and (field := self.field_to(goal)):
            origin = self._start() if self._unmasked else self._lead[-1]
            everyone = self.bodies.table.in_use(self.bodies.table.vector("x"))
            if origin is not None and (path := field.path_from(origin, everyone)):
                return with_lead_in(self._lead, path)
            if not nearest:
                return None
        if (start := self._start()) is None:
            return None
        try:
            path = self.navigation.path(start, goal)
        except InputError:  # The goal is in a wall or a closed area, or off the floor.
            path = None
        if path is None and nearest:
            path = _path_to_nearest(self.navigation, start, self._level.ground(goal)[0])
        return path and with_lead_in(self._lead, self._cheapest(path))

    @property
    def can_start(self) -> bool:
        """Whether the walker is where a route can begin: not in a wall, nor off the floor."""
        return self._start() is not None

    @property
    def standing_room(self) -> Navigation:
        """Where the walker can be without opening a door."""
        return self.bodies.scene.services.navigation(self.actor, self._level, self._closed)

    def field_to(self, goal: Floats) -> GoalField | None:
        """The search that walkers like this one share for a goal, if there can be one."""
        if self._sharing is None or (key := self._sharing[1]()) is None:
            return None
        return self._sharing[0].field(self.navigation, goal, key, self._costs)

    def walk_to(self, goal: Floats) -> Path | None:
        """As `path_to`, but None if the path takes a link."""
        if (path := self.path_to(goal)) and isinstance(self.navigation, MeshNavigation):
            _, legs = with_links(path.points, self.navigation.network.arrays[2])
            return None if legs.any() else path
        return path

    def path_avoiding(self, goal: Floats, spheres: Floats, weight: float) -> Path | None:
        """The cheapest path if a metre in (n, 4) spheres counts as `weight`; priced without."""
        start, own = self._start(), self.cost_map or CostMap(NO_AREAS, np.empty((0, 6)))
        if start is None or not self.navigation.snap(goal)[1][0]:
            return None
        if (shortest := self.navigation.path(start, goal)) is None:
            return None
        extra = np.column_stack((spheres, np.tile((1.0, weight), (len(spheres), 1))))
        cost_map = attrs.evolve(own, spheres=np.concatenate((own.spheres, extra)))
        path = cheapest_path(self.navigation, cost_map, shortest)
        return with_lead_in(self._lead, self.priced(Path(path.points, path.length)))

    def rejoin(self, path: Path) -> Path | None:
        """A path to the end of `path`, which reuses `path` if that starts nearby."""
        if (start := self._start()) is None:
            return None
        offset, points = math.dist(start, path.points[0]), path.points
        if offset <= FLUSH:
            return with_lead_in(self._lead, self.priced(path))
        _, walkable = self.navigation.snap(points[[min(1, len(points) - 1), -1]])
        # A walker that is nearer to the end than to the start would have to turn back.
        is_far = offset > min(MAX_DEVIATION, math.dist(start, points[-1]))
        if is_far or len(points) < 3 or not walkable.all():
            return self.path_to(points[-1]) if walkable[1] else None
        if (lead_in := self.navigation.path(start, points[1])) is None:
            return None
        lead_in = self._cheapest(lead_in)
        rest = path.length - math.dist(points[0, :2], points[1, :2])
        joined = Path(np.concatenate((lead_in.points, points[2:])), lead_in.length + rest)
        return with_lead_in(self._lead, self.priced(joined))

    def shortened(self, path: Path, metres: float) -> Path | None:
        """Cut `metres` off the path, to end on no link and in no hazard. None if all goes."""
        points = path.points
        if self.cost_map is not None:
            metres = safe_cut(np.array(points), metres, hazards_in(self.cost_map))
        along = np.concatenate(([0.0], np.linalg.norm(np.diff(points, axis=0), axis=1).cumsum()))
        if (wanted := along[-1] - metres) <= FLUSH:
            return None
        row = int(np.searchsorted(along, wanted))
        stop = [np.interp(wanted, along, axis) for axis in points.T]
        ends = np.concatenate(([stop], points[row:]))
        snapped, is_walkable = self.navigation.snap(ends)
        first = int(np.argmax(is_walkable & (np.abs(snapped - ends).max(axis=1) <= WELD)))
        kept = points[: row + first] if first else np.concatenate((points[:row], ends[:1]))
        dropped = np.diff(ends[first:], axis=0)
        length = max(path.length - float(np.hypot(*dropped[:, :2].T).sum()), 0.0)
        return self.priced(Path(kept, length))

    @cached_property
    def cost_map(self) -> CostMap | None:
        """What the walker's metres cost, or None if all cost the same."""
        return self._costs()

    def _cheapest(self, shortest: Path) -> Path:
        if (cost_map := self.cost_map) is None:
            return shortest
        path = cheapest_path(self.navigation, cost_map, shortest)
        if path.points is not shortest.points or path.cost != path.length:
            charge(REPLAN_WORK + int(_METRE_WORK * path.length))
        return path

    def priced(self, path: Path) -> Path:
        """The same path, with what it costs the walker."""
        return self.cost_map.priced_path(path) if self.cost_map else path

    def _start(self) -> Floats | None:
        """The point that paths start from, or None if the actor is where it cannot stand."""
        origin = self._lead[-1]
        try:
            return self.navigation.place(self._unmasked.place(origin) if self._unmasked else origin)
        except InputError:
            return None


def with_lead_in(lead_in: Floats, path: Path) -> Path:
    """Prefix a path with a lead-in that ends where the path starts."""
    if len(lead_in) == 1:
        return path
    extra = float(np.linalg.norm(np.diff(lead_in, axis=0), axis=1).sum())
    return Path(np.concatenate((lead_in, path.points[1:])), path.length + extra, path.cost + extra)


def escape_path(
    lead_in: Floats, old: Navigation, new: Navigation, added: Sequence[Obstacle], radius: float
) -> Path | None:
    """The shortest path in the old level to a point that is clear of the added obstacles."""
    if not old.snap(lead_in[-1])[1][0]:
        return None
    feet, corners = lead_in[0], np.reshape([each.shape.bounds for each in added], (-1, 2))
    widest = float(np.hypot(*(corners - feet[:2]).T).max()) * math.sqrt(2) + 2 * radius
    reach = 1.0 + 2 * radius
    while True:
        places, _ = new.border(feet, reach, max(_MIN_SPACING, reach * _SPACING_RATIO))
        routes = old.router(lead_in[-1], reach).to(places)
        if routes.reachable.any():
            # Where an obstacle has moved, a route stops short of a place that it used to cover.
            gaps = np.hypot(*(old.snap(places)[0] - places)[:, :2].T)
            row = int((lengths := routes.lengths + gaps).argmin())
            path = routes.path(row)
            assert path is not None
            if gaps[row] > FLUSH:
                path = Path(np.vstack((path.points, places[row])), float(lengths[row]))
            return with_lead_in(lead_in, path)
        if reach > widest:
            return None
        reach *= 2


def _path_to_nearest(navigation: Navigation, start: Floats, goal: Floats) -> Path | None:
    """The path to the reachable point nearest the goal: on an edge, or above or below the goal."""
    router, farthest = navigation.router(start), math.dist(start, goal)
    stacked, is_found = navigation.nearest(np.array([goal, (*goal[:2], start[2])]), 0.0)
    best = _nearest_reachable(np.concatenate((start[None], stacked[is_found])), router, goal)
    reach = 1.0
    while True:
        spacing = max(_MIN_SPACING, reach * _SPACING_RATIO)
        edge, _ = navigation.border(goal, reach, spacing)
        best = _nearest_reachable(np.concatenate((best[None], edge)), router, goal)
        if reach >= min(math.dist(best, goal), farthest):
            break
        reach = min(4 * reach, math.dist(best, goal))
    while spacing > _PRECISION:
        reach, spacing = spacing, max(spacing / 10, _PRECISION)
        edge, _ = navigation.border(best, reach, spacing)
        best = _nearest_reachable(np.concatenate((best[None], edge)), router, goal)
    return router.to(best).path(0)


def _nearest_reachable(places: Floats, router: Router, goal: Floats) -> Floats:
    """The reachable place that is nearest the goal. The first of `places` must be reachable."""
    gaps = np.linalg.norm(places - goal, axis=1)
    nearer = np.flatnonzero(gaps <= gaps[0])
    lengths = router.to(places[nearer]).lengths
    ranked = np.lexsort((lengths, np.where(lengths < np.inf, gaps[nearer].round(3), np.inf)))
    place: Floats = places[nearer[ranked[0]]]
    return place
