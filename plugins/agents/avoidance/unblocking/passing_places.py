"""Lets an idle member out of a lane that another needs, and brings it back afterwards.

The idle member, the *guest*, walks to a *bay* beside the way of the other, its *host*. It has right
of way over everyone until it is there, so a host that stands between the two backs out first.
"""

from __future__ import annotations

import math

import numpy as np

from outwit.plugins.agents.avoidance.records import IDLE, WALKING
from outwit.plugins.agents.avoidance.unblocking.view import CrowdView, distances_from
from outwit.plugins.agents.events import Events
from outwit.plugins.agents.hazards import in_spheres, spheres_of
from outwit.plugins.agents.locomotion.planning import REPLAN_WORK, Planner
from outwit.plugins.agents.scheduling import Budget
from outwit.plugins.agents.tables import NO_ROW
from outwit.plugins.space.geometry.points import Floats
from outwit.plugins.space.navigation import Path

# In metres: a bay's margin from the host's way, and how far away bays are sought, in turn.
_MARGIN, _REACHES = 0.25, (3.0, 12.0, 48.0, 192.0)
# The most bays whose routes are examined at each reach.
_MAX_TRIED = 12
# A guided member aims at the first bend of its path that is at least this many metres away.
_AIM_DISTANCE = 1.0
# In seconds: the longest that a guest is held up on its way, and stays out; the time between the
# returns of one host's guests; and the pauses between tries to return, at first and at most.
_GIVE_UP_TIME, _LONGEST_STAY, _RETURN_GAP, _FIRST_PAUSE, _LONGEST_PAUSE = 6.0, 180.0, 2.5, 1.0, 8.0
# A member that has walked back this many times in vain stays where it is.
_MAX_TRIES = 4
_ACROSS = np.array([(math.cos(a), math.sin(a), 0.0) for a in np.arange(12) * math.pi / 6])


def let_out(crowd: CrowdView, row: int, budget: Budget) -> Events:
    """Send the idle member that this one presses on to a bay."""
    host, guest_row = crowd[row], int(crowd[row].cornered)
    if not crowd.is_current(guest_row) or crowd[guest_row].state != IDLE:
        return []
    guest = crowd[guest_row]
    if guest.host != NO_ROW and _distance_to_bay(crowd, guest_row) > guest.radius:
        return []
    budget.spend(4 * REPLAN_WORK)
    if (way := _way_of(crowd, row)) is None or not (path := _to_bay(crowd, guest_row, row, way)):
        return []
    rest = _rest_of(crowd, guest_row)
    guest.host, guest.due_at = row, crowd.scene.time + _LONGEST_STAY
    guest.bay_x, guest.bay_y, guest.bay_z = path.points[-1]
    guest.host_goal_x, guest.host_goal_y = way[-1, :2]
    guest.passed_at = _metres_after(way, rest) - 2 * (host.radius + guest.radius)
    _set_out(crowd, guest_row, path)
    return []


def supervise(crowd: CrowdView, budget: Budget) -> None:
    """Send guests home, guide those whose way is not straight, and retry those who gave up."""
    column = crowd.members.column
    is_out = column("host")[crowd.rows] != NO_ROW
    is_due = column("is_stranded")[crowd.rows] & (column("due_at")[crowd.rows] <= crowd.scene.time)
    rows = crowd.rows[is_out | is_due | column("is_guided")[crowd.rows]]
    released: dict[int, int] = {}
    # The guest whose place is farthest along the host's way goes home first.
    for row in rows[column("passed_at")[rows].argsort(kind="stable")].tolist():
        if not crowd.is_current(row) or (me := crowd[row]).state != IDLE:
            continue
        if (host := int(me.host)) != NO_ROW and _may_return(crowd, row):
            released[host] = released.get(host, -1) + 1
            me.host, me.waits_for = NO_ROW, _RETURN_GAP * released[host]
            _set_out(crowd, row, None)
        if me.is_stranded:
            if not budget.is_spent:
                _retry(crowd, row, budget)
        elif me.is_guided:
            budget.spend(REPLAN_WORK)
            bay = np.array((me.bay_x, me.bay_y, me.bay_z))
            goal = _rest_of(crowd, row) if me.host == NO_ROW else bay
            _guide(crowd, row, _planner(crowd, row).walk_to(goal))


def _planner(crowd: CrowdView, row: int) -> Planner:
    """A member with no route opens no door."""
    walker = crowd.walkers[row]
    lead_in, bodies = crowd.feet(row)[None], crowd.routes.bodies
    return Planner(bodies, walker.body.actor, lead_in, False, walker.area_mask, walker.costs)


def _rest_of(crowd: CrowdView, row: int) -> Floats:
    rest: Floats = crowd.routes.walkers.vector("rest_x")[crowd.walkers[row].row]
    return rest


def _distance_to_bay(crowd: CrowdView, row: int) -> float:
    me = crowd[row]
    return math.hypot(me.bay_x - me.x, me.bay_y - me.y)


def _way_of(crowd: CrowdView, row: int) -> Floats | None:
    """The points that a member has yet to walk through, on its route or back to its rest."""
    route = crowd.walkers[row].route
    path = (
        route.remaining_path if route.path else _planner(crowd, row).walk_to(_rest_of(crowd, row))
    )
    return path.points if path else None


def _metres_after(way: Floats, point: Floats) -> float:
    """The length of what is left of a way, from where it passes nearest a point."""
    legs = [way[row : row + 2] for row in range(max(len(way) - 1, 1))]
    row = int(np.argmin([distances_from(leg, point[None])[0] for leg in legs]))
    return float(np.linalg.norm(np.diff([point, *way[row + 1 :]], axis=0), axis=1).sum())


def _to_bay(crowd: CrowdView, row: int, host_row: int, way: Floats) -> Path | None:
    """The path to the nearest place by a wall where the host can pass, and the guest return."""
    planner, feet, radius = _planner(crowd, row), crowd.feet(row), crowd[row].radius
    navigation, width = planner.navigation, radius + crowd[host_row].radius
    if not navigation.snap(feet)[1][0]:
        return None
    has_bay = crowd.rows[(crowd.members.column("host")[crowd.rows] != NO_ROW) & (crowd.rows != row)]
    standing = crowd.feet(crowd.standing(but=row, idle=True))
    taken = np.concatenate((standing, crowd.members.vector("bay_x")[has_bay]))
    whole = crowd.walkers[host_row].route.path
    router, hazards = navigation.router(feet), spheres_of(crowd.scene.surroundings.hazards)
    for reach in _REACHES:
        bays, normals = navigation.border(feet, reach, max(radius / 2, reach / 100))
        is_free = navigation.run(bays, normals * width) >= 0.99 * width
        for line in (way, whole.points) if whole else (way,):
            is_free &= distances_from(line, bays) >= width + _MARGIN
        bays = bays[is_free & ~in_spheres(bays, radius, hazards)]
        near = taken[np.linalg.norm(taken - feet, axis=1) < reach + width]
        lengths, tried = router.to(bays).lengths, 0
        for index in lengths.argsort(kind="stable")[: (lengths <= 1.5 * reach).sum()].tolist():
            if (np.linalg.norm(near - bays[index], axis=1) < 2 * radius + _MARGIN).any():
                continue
            path, tried = planner.walk_to(bays[index]), tried + 1
            # A bay beyond the host's goal would shut the guest in.
            blocks = min(width, math.dist(feet, way[-1])) - 0.05
            if path and distances_from(path.points, way[-1:])[0] >= blocks:
                return path
            if tried == _MAX_TRIED:
                break
    return None


def _may_return(crowd: CrowdView, row: int) -> bool:
    """Whether the host has gone by for good, or the guest has waited or tried long enough."""
    me = crowd[row]
    host, walker = crowd[int(me.host)], crowd.walkers.get(int(me.host))
    if walker is None or me.stalled_for > _GIVE_UP_TIME or crowd.scene.time >= me.due_at:
        return True
    if host.state != WALKING:
        is_back = math.dist(crowd.feet(int(me.host)), _rest_of(crowd, int(me.host))) < host.radius
        return walker.route.path is None and bool(is_back or host.is_stranded)
    shift = math.hypot(host.goal_x - me.host_goal_x, host.goal_y - me.host_goal_y)
    if host.remaining > me.passed_at and shift < 4 * host.radius:
        return False
    # A host that is still in the lane may yet have to back out for another guest.
    navigation, feet = _planner(crowd, int(me.host)).navigation, crowd.feet(int(me.host))
    runs = navigation.run(np.tile(feet, (len(_ACROSS), 1)), _ACROSS * 2 * me.radius)
    return bool(runs.reshape(2, -1).sum(axis=0).min() >= 2 * me.radius - 1e-6)


def _retry(crowd: CrowdView, row: int, budget: Budget) -> None:
    """Send a stranded member back to its rest position, if nothing that will not move is there."""
    me, rest = crowd[row], _rest_of(crowd, row)
    budget.spend(REPLAN_WORK)
    me.due_at = crowd.scene.time + min(_FIRST_PAUSE * 2**me.tries, _LONGEST_PAUSE)
    fixed = crowd.standing(but=row, idle=False)
    bodies = np.column_stack((crowd.feet(fixed), crowd.members.column("radius")[fixed] + me.radius))
    path = _planner(crowd, row).walk_to(rest)
    if path is None or (np.linalg.norm(bodies[:, :3] - rest, axis=1) < bodies[:, 3]).any():
        return
    is_blocked = (distances_from(path.points, bodies[:, :3]) < bodies[:, 3] / 2).any()
    is_futile = path.length < 2 * me.radius or _is_claimed(crowd, row)
    if me.tries < _MAX_TRIES - is_blocked and not is_futile:
        me.tries += 1
        _set_out(crowd, row, path)
    elif is_futile or not is_blocked:
        rest[:], me.is_stranded, me.tries = crowd.feet(row), False, 0


def _is_claimed(crowd: CrowdView, row: int) -> bool:
    """Whether another has come to rest for good on a member's rest position."""
    column, others = crowd.members.column, crowd.standing(but=row, idle=True)
    others = others[column("state")[others] == IDLE]
    rests = crowd.routes.walkers.vector("rest_x")[column("walker")[others]]
    gaps = np.linalg.norm(rests - _rest_of(crowd, row), axis=1) - column("radius")[others]
    return bool((gaps < crowd[row].radius).any())


def _set_out(crowd: CrowdView, row: int, path: Path | None) -> None:
    me = crowd[row]
    me.is_awake, me.is_stranded, me.is_settling = True, False, False
    me.best_distance, me.stalled_for, me.blocked_for = math.inf, 0.0, 0.0
    _guide(crowd, row, path)
    me.is_guided = True


def _guide(crowd: CrowdView, row: int, path: Path | None) -> None:
    """Aim a member along a path. With none, it heads straight for its place."""
    me = crowd[row]
    me.aim_left = 0.0
    if path is not None:
        along = np.linalg.norm(np.diff(path.points, axis=0), axis=1).cumsum()
        if (index := int(along.searchsorted(_AIM_DISTANCE))) < len(along) - 1:
            me.aim_x, me.aim_y = path.points[index + 1, :2]
            me.aim_left = along[-1] - along[index]
        me.is_guided = path.length > me.radius
