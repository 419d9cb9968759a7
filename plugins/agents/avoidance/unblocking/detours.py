"""Finds a walker that is held up another way, or tells the game that it is stuck."""

from __future__ import annotations

import numpy as np

from outwit.plugins.agents.avoidance.progress import LONGEST_WAIT, STUCK_TIME
from outwit.plugins.agents.avoidance.records import CROSSING, WALKING
from outwit.plugins.agents.avoidance.unblocking.view import CrowdView, distances_from
from outwit.plugins.agents.costs import hazards_in
from outwit.plugins.agents.events import Events
from outwit.plugins.agents.locomotion import Walker
from outwit.plugins.agents.locomotion.planning import DETOUR_WORK
from outwit.plugins.agents.scheduling import Budget
from outwit.plugins.agents.tables import NO_ROW
from outwit.plugins.space.geometry.points import Floats
from outwit.plugins.space.navigation import Path

# What a metre through a standing body counts as, and how many of the nearest bodies count.
_BODY_WEIGHT, _MAX_BODIES = 1000.0, 24
# A route that overlaps a body by no more than this many metres passes it.
_GRAZE = 0.02
# A body holds a walker up if it is on the route, and no more than this many metres away.
_NEAR = 12.0
# After so many detours to one goal, a walker takes no more until the game has been told.
_MAX_DETOURS = 6
# A queue is those whose waypoints are within so many metres. It moves if one of them has made
# progress within so many seconds.
_SAME_GATE, _GETTING_ON = 3.0, 0.5


def go_round(crowd: CrowdView, row: int, budget: Budget) -> Events:
    """Give a walker a route round the bodies that stand on its own. With none, it may be stuck."""
    walker, me = crowd.walkers[row], crowd[row]
    if walker.route.path is None:
        return []
    if walker.is_on_link:
        is_blocked = me.link_phase == CROSSING and me.blocker != NO_ROW
        return walker.report_stuck() if is_blocked and me.held_for >= STUCK_TIME else []
    is_overdue, ahead = me.held_for >= STUCK_TIME, walker.route.remaining_path.points
    rows = crowd.standing(but=row, idle=is_overdue, stuck=is_overdue)
    distances = np.linalg.norm(crowd.feet(rows) - ahead[0], axis=1)
    nearest = distances.argsort(kind="stable")[:_MAX_BODIES]
    places, distances = crowd.feet(rows[nearest]), distances[nearest]
    reaches = crowd.members.column("radius")[rows[nearest]] + me.radius
    # A body on the goal is no obstacle, since the walker arrives beside it.
    reaches *= np.linalg.norm(places - ahead[-1], axis=1) >= reaches - _GRAZE
    clearances = np.minimum(reaches, distances) - _GRAZE
    is_in_way = (distances_from(ahead, places) < clearances) & (distances < _NEAR)
    if is_in_way.any() and me.detours < _MAX_DETOURS:
        budget.spend(DETOUR_WORK)
        bodies = np.column_stack((places, reaches - _GRAZE))[reaches > 0]
        path = detour(walker, bodies, _BODY_WEIGHT)
        if path and (distances_from(path.points, places) >= clearances).all():
            me.detours, me.held_for, me.looked_at = me.detours + 1, 0.0, 0.0
            return walker.take_detour(path, places[is_in_way][0])
    if not is_overdue or (not is_in_way.any() and _is_in_moving_queue(crowd, row)):
        return []
    me.detours = 0
    return walker.report_stuck()


def _is_in_moving_queue(crowd: CrowdView, row: int) -> bool:
    """Whether others who head for the same waypoint are getting on, so that its turn will come."""
    me, column, rows = crowd[row], crowd.members.column, crowd.rows
    apart = np.hypot(column("corner_x")[rows] - me.corner_x, column("corner_y")[rows] - me.corner_y)
    gets_on = (column("state")[rows] == WALKING) & (column("held_for")[rows] < _GETTING_ON)
    return bool(me.held_for < LONGEST_WAIT and (gets_on & (apart < _SAME_GATE)).any())


def detour(walker: Walker, spheres: Floats, weight: float) -> Path | None:
    """A route to the walker's goal that pays extra in (n, 4) spheres, and enters no new hazard."""
    planner, ahead = walker.planner(walker.area_mask), walker.route.remaining_path.points
    path = planner.path_avoiding(ahead[-1], spheres, weight)
    if path is not None and len(hazards := hazards_in(planner.cost_map)):
        old, new = (distances_from(each, hazards[:, :3]) for each in (ahead, path.points))
        if (new < np.minimum(old, hazards[:, 3]) - _GRAZE).any():
            return None
    return path
