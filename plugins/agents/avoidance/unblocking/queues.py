"""Shares a crowd out among gates, such as doors: a walker leaves a queue if that saves it time."""

from __future__ import annotations

import math

import numpy as np

from outwit.plugins.agents.avoidance.records import WALKING, Members, norm
from outwit.plugins.agents.avoidance.traffic import WIDE_GATE
from outwit.plugins.agents.avoidance.unblocking.detours import detour
from outwit.plugins.agents.avoidance.unblocking.view import CrowdView, distances_from
from outwit.plugins.agents.events import Events
from outwit.plugins.agents.locomotion.path_following import distance_to_segment
from outwit.plugins.agents.locomotion.planning import DETOUR_WORK
from outwit.plugins.agents.locomotion.records import Tables, length
from outwit.plugins.agents.scheduling import Budget
from outwit.plugins.agents.tables import NO_ROW
from outwit.plugins.space.geometry.points import Floats, Ints
from outwit.plugins.space.geometry.shapes import Rows
from outwit.plugins.space.kernels import brief

# Columns of `gates`, after the x, y and z of the middle: how far it reaches from there, the seconds
# between two walkers who pass it, and how many members have found it.
_REACH, _HEADWAY, _FINDERS = range(3, 6)
_MAX_GATES, _MIN_FINDERS = 32, 3
# Walkers within this many metres' walk of a gate are in its queue.
_QUEUE_LENGTH = 30.0
# In seconds: the wait at which a walker looks for another gate, and the least that it must save.
_MIN_WAIT, _MIN_GAIN = 1.5, 0.4
# The most searches at one look.
_MAX_SEARCHES = 6


def share_out(crowd: CrowdView, tick: int, budget: Budget) -> Events:
    """Look at one long queue, the next in turn, and send some who are in it another way."""
    members, tables, gates = crowd.members.records, crowd.routes.arrays, np.empty((_MAX_GATES, 6))
    gates = gates[: _find_gates(members, crowd.rows, tables, gates)]
    gates = gates[gates[:, _FINDERS] >= _MIN_FINDERS]
    arrivals = np.empty((len(gates), len(crowd.rows)))
    _find_arrivals(members, crowd.rows, tables, gates, arrivals)
    may_jam = np.flatnonzero((arrivals < np.inf).sum(axis=1) * gates[:, _HEADWAY] > _MIN_WAIT)
    jams = [
        n for n in may_jam.tolist() if _waits(arrivals[n], gates[n, _HEADWAY]).max() > _MIN_WAIT
    ]
    if budget.is_spent or not jams:
        return []
    return _Relief(crowd, gates, arrivals, jams[tick % len(jams)]).run(tick // len(jams), budget)


def _waits(arrivals: Floats, headway: float) -> Floats:
    """The seconds that each waits, if they pass in the order that they come; 0 if it never does."""
    order = np.flatnonzero(arrivals < np.inf)
    order = order[arrivals[order].argsort(kind="stable")]
    early, waits = arrivals[order] - headway * np.arange(len(order)), np.zeros(len(arrivals))
    waits[order] = np.maximum.accumulate(early) - early
    return waits


class _Relief:
    """Moves walkers from one gate's queue to the other way that the first of them finds."""

    def __init__(self, crowd: CrowdView, gates: Floats, arrivals: Floats, jam: int) -> None:
        self._crowd, self._gates, self._arrivals, self._jam = crowd, gates, arrivals, jam
        column, walkers = crowd.members.column, crowd.routes.walkers
        rows = column("walker")[crowd.rows]
        self._is_free = column("remaining")[crowd.rows] > 0
        until = walkers.column("detour_until")[rows]
        self._is_free &= (until == 0) | (column("remaining")[crowd.rows] < until)
        self._is_free &= ~walkers.column("keeps_lane")[rows]
        self._speeds = crowd.routes.bodies.table.column("speed")[column("body")[crowd.rows]]
        self._feet, self._goals = crowd.feet(crowd.rows), crowd.members.vector("goal_x")[crowd.rows]

    def run(self, turn: int, budget: Budget) -> Events:
        events, other = Events(), None
        for _ in range(_MAX_SEARCHES):
            waits = _waits(self._arrivals[self._jam], self._gates[self._jam, _HEADWAY])
            if not len(waiting := np.flatnonzero(self._is_free & (waits > _MIN_WAIT))):
                break
            if other is None:
                # The scout is a different one each time, in case some have no other way.
                index = int(waiting[waits[waiting].argsort()[-1 - turn * 7 % len(waiting) // 2]])
            else:
                extras = self._extra_seconds(other, waiting)
                gains = waits.take(waiting) - (extras + self._waits_at(other, waiting))
                if gains.max() < _MIN_GAIN:
                    break
                index = int(waiting[np.where(gains >= _MIN_GAIN, extras, np.inf).argmin()])
            budget.spend(DETOUR_WORK)
            other, taken = self._try(index, float(waits[index]), is_scout=other is None)
            events += taken
            if other is None or budget.is_spent:
                break
        return events

    def _try(self, index: int, wait: float, *, is_scout: bool) -> tuple[int | None, Events]:
        """Find a walker's other way, and return its gate. All but a scout take it if quicker."""
        row, gate, speed = int(self._crowd.rows[index]), self._gates[self._jam], self._speeds[index]
        if not self._crowd.is_current(row) or (walker := self._crowd.walkers[row]).is_on_link:
            return None, []
        ahead = walker.route.remaining_path
        path = detour(walker, gate[None, :4], 1 + 2 * wait * speed / gate[_REACH])
        if not path or distances_from(path.points, gate[None, :3])[0] < gate[_REACH] - 0.2:
            return None, []
        other, indices = self._gate_of(path.points), np.array([index])
        old_cost = walker.planner(walker.area_mask).priced(ahead).cost
        gain = wait - (path.cost - old_cost) / speed - self._waits_at(other, indices)[0]
        if is_scout:
            return other, []
        self._is_free[index] = False
        if gain < _MIN_GAIN:
            return other, []
        self._arrivals[self._jam, index] = np.inf
        self._arrivals[other, index] = self._seconds_to(other, indices)[0]
        return other, walker.take_detour(path, self._gates[other, :3])

    def _gate_of(self, points: Floats) -> int:
        """The gate that a path takes instead. One that nobody has found is taken to be as wide."""
        gates = self._gates
        is_passed = distances_from(points, gates[:, :3]) <= gates[:, _REACH]
        places = gates[is_passed, :3] if is_passed.any() else points[1:-1]
        places = places if len(places) else points[-1:]
        nearest = int(np.linalg.norm(places - gates[self._jam, :3], axis=1).argmin())
        if is_passed.any():
            return int(np.flatnonzero(is_passed)[nearest])
        self._gates = np.vstack((gates, (*places[nearest], *gates[self._jam, 3:])))
        self._arrivals = np.vstack((self._arrivals, np.full(self._arrivals.shape[1], np.inf)))
        return len(gates)

    def _seconds_to(self, gate: int, indices: Rows) -> Floats:
        metres = np.linalg.norm(self._feet[indices] - self._gates[gate, :3], axis=1)
        seconds: Floats = metres / self._speeds[indices]
        return seconds

    def _extra_seconds(self, other: int, indices: Rows) -> Floats:
        """About how much longer the walk by another gate is, judged by straight lines."""
        old, new = (
            self._seconds_to(gate, indices)
            + np.linalg.norm(self._goals[indices] - self._gates[gate, :3], axis=1)
            / self._speeds[indices]
            for gate in (self._jam, other)
        )
        extras: Floats = new - old
        return extras

    def _waits_at(self, gate: int, indices: Rows) -> Floats:
        """What it would cost each of these to join a gate's queue: the wait of the last in it."""
        arrivals, headway = self._arrivals[gate], self._gates[gate, _HEADWAY]
        is_queued = arrivals < np.inf
        passes = np.sort((arrivals + _waits(arrivals, headway))[is_queued])
        mine = self._seconds_to(gate, indices)
        before = np.sort(arrivals[is_queued]).searchsorted(mine)
        waits: Floats = np.maximum(np.append(-np.inf, passes)[before] + headway - mine, 0.0)
        return waits


@brief
def _find_gates(members: Members, rows: Ints, tables: Tables, gates: Floats) -> int:
    """List and count the narrow gates that members have measured."""
    count = 0
    for row in rows:
        me = members[row]
        if (
            me.state != WALKING
            or me.walker == NO_ROW
            or not 0 <= me.gate_width <= WIDE_GATE * me.radius
        ):
            continue
        walker = tables[0][me.walker]
        if not walker.next < walker.end:
            continue
        z = tables[1][walker.next].z
        x = me.corner_x + me.gate_x * me.gate_width / 2
        y = me.corner_y + me.gate_y * me.gate_width / 2
        speed, reach, gate = tables[2][me.body].speed, me.gate_width / 2 + me.radius, 0
        if not (speed > 0 and norm(x - me.x, y - me.y) < _QUEUE_LENGTH):
            continue
        while gate < count:
            apart = length(x - gates[gate, 0], y - gates[gate, 1], z - gates[gate, 2])
            if apart < reach + gates[gate, _REACH]:
                break
            gate += 1
        if gate == len(gates):
            continue
        if gate == count:
            gates[gate, _REACH], gates[gate, _FINDERS], count = math.inf, 0, count + 1
        gates[gate, _FINDERS] += 1
        if reach < gates[gate, _REACH]:
            gates[gate, 0], gates[gate, 1], gates[gate, 2], gates[gate, _REACH] = x, y, z, reach
            # A file passes at 2.5 radii apart, and each further width adds a quarter of one.
            files = 1 + me.gate_width / (8 * me.radius)
            gates[gate, _HEADWAY] = 2.5 * me.radius / (speed * files)
    return count


@brief
def _find_arrivals(
    members: Members, rows: Ints, tables: Tables, gates: Floats, arrivals: Floats
) -> None:
    """Write the seconds until each member's route reaches each gate, or infinity."""
    walkers, waypoints, bodies = tables
    for gate in range(len(gates)):
        middle = (gates[gate, 0], gates[gate, 1], gates[gate, 2])
        for index in range(len(rows)):
            me, arrivals[gate, index] = members[rows[index]], math.inf
            if me.state != WALKING or me.walker == NO_ROW:
                continue
            if norm(middle[0] - me.x, middle[1] - me.y) > _QUEUE_LENGTH:
                continue
            walker, start, metres = walkers[me.walker], (me.x, me.y, me.z), 0.0
            for row in range(walker.next, walker.end):
                end = (waypoints[row].x, waypoints[row].y, waypoints[row].z)
                if distance_to_segment(middle, start, end) <= gates[gate, _REACH]:
                    metres += norm(middle[0] - start[0], middle[1] - start[1])
                    arrivals[gate, index] = metres / bodies[me.body].speed
                    break
                start, metres = end, metres + norm(end[0] - start[0], end[1] - start[1])
                if metres > _QUEUE_LENGTH:
                    break
