"""Lines of fire from agents to their threats, and the built-in choice of a target."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from outwit.plugins.agents.actor import CENTRE
from outwit.plugins.agents.bodies.records import Point, eye_of, head_height, put
from outwit.plugins.agents.bullets import body_entry, segment_of
from outwit.plugins.agents.perception.pairs import is_threat, pair_row
from outwit.plugins.agents.perception.records import BLANK, PairRecord, Tables, WatcherRecord
from outwit.plugins.agents.perception.store import WatcherStore
from outwit.plugins.agents.tables import NO_ROW
from outwit.plugins.space.geometry.points import Bools, Floats, Ints
from outwit.plugins.space.kernels import brief, inlined

# The built-in choice casts rays to the present target and to this many of the best other threats.
_SHORTLIST = 4
# Another threat takes over only if it is this share nearer than the target, and a metre more.
_STICKINESS = 0.25
# A threat that is out of sight counts as this many metres farther for each second of that.
_METRES_PER_SECOND_UNSEEN = 5.0
# What is added to the distance of a threat for each of: no shot at it, and no sight of it.
_RANK = 1e6
# An agent turns to fire at a threat that it does not see only if its belief is this fresh.
_FRESH = 3.0
# A shot over a friend who kneels clears that one's head by this many metres.
_OVERHEAD_CLEARANCE = 0.3
_OWN_EYES = np.empty((0, 3))

# The columns of `Aims.measures`, and those of `Aims.flags`.
DISTANCE, AGE = range(2)
IS_KNOWN, IS_VISIBLE, IS_IN_RANGE, CAN_FIRE, IS_WORTH_FACING, IS_FACED, _IS_SENSED = range(7)
# An agent fires once it faces within this angle of its shot.
AIM_TOLERANCE = math.radians(10)


class Aims(NamedTuple):
    """What some agents could do about one actor each, as far as they know where it is.

    Attributes:
        eyes: (2n, 3): each agent's eye, twice.
        points: (2n, 3): the point to fire at, which is the centre if that is open; then the head.
        measures: (n, 2): the `DISTANCE` from the eye to the head, and the `AGE` of the belief.
        flags: (n, 7): `IS_KNOWN` and the rest. `CAN_FIRE` asks for sight, range and a line of fire.
    """

    eyes: Floats
    points: Floats
    measures: Floats
    flags: Bools


def aims_at(
    store: WatcherStore, rows: Ints, targets: Ints, viewpoints: Floats | None = None
) -> Aims:
    """The aim of each watcher row at each body row, from its eye or else from a viewpoint."""
    scene, count = store.bodies.scene, len(rows)
    eyes, points = np.empty((2, 2 * count, 3))
    aims = Aims(eyes, points, np.empty((count, 2)), np.zeros((count, 7), np.bool_))
    _write_aims(
        store.tables,
        rows,
        targets,
        float(scene.time),
        _OWN_EYES if viewpoints is None else viewpoints,
        aims,
    )
    is_clear = np.empty(2 * count, np.bool_)
    for viewer, index in store.batches(rows):
        rays = index if isinstance(index, slice) else index.repeat(2)
        is_clear[rays] = scene.sight(viewer.mask).clear(eyes[rays], points[rays])
    is_open = scene.services.sight.clear(eyes, points, blocks="bullets")
    _judge_aims(store.tables, rows, targets, (is_clear, is_open), aims)
    return aims


def best_targets(store: WatcherStore, rows: Ints) -> Ints:
    """The body row that each watcher should fight, or `NO_ROW`.

    That is the nearest threat that it can fire at; or else the nearest that it sees; or else the
    nearest and freshest that it knows of. Its present target has a head start.
    """
    owners, threats = np.empty((2, len(rows) * (_SHORTLIST + 1)), np.int32)
    time, costs = float(store.bodies.scene.time), np.empty(_SHORTLIST + 1)
    count = _shortlist(store.tables, rows, time, (owners, threats), costs)
    best = np.full(len(rows), NO_ROW, np.int32)
    if count:
        owners, threats = owners[:count], threats[:count]
        aims = aims_at(store, rows[owners], threats)
        _pick(store.tables, rows, (owners, threats), aims, best)
    return best


@inlined
def knows_of(tables: Tables, watcher: WatcherRecord, threat: int) -> bool:
    """Whether a watcher knows where one of its threats is, or was."""
    return not watcher.has_senses or tables[1][pair_row(watcher, tables[1], threat)].is_known


@brief
def belief_age(tables: Tables, row: int, target: int, time: float) -> float:
    """The `AGE` of a watcher's aim at a body, which takes no rays."""
    watcher = tables[0][row]
    place = pair_row(watcher, tables[1], target)
    return _age(tables[1][place], time) if _is_sensed(tables, watcher, target, place) else 0.0


@inlined
def _is_sensed(tables: Tables, watcher: WatcherRecord, target: int, place: int) -> bool:
    """An agent knows where a target is that the game has set, unless that is a threat to sense."""
    return watcher.has_senses and (place != BLANK or is_threat(tables, watcher, target))


@inlined
def _age(pair: PairRecord, time: float) -> float:
    if pair.is_in_sight:
        return 0.0
    return time - pair.sighting.time if pair.is_known else math.inf


@brief
def _write_aims(
    tables: Tables, rows: Ints, targets: Ints, time: float, viewpoints: Floats, aims: Aims
) -> None:
    watchers, pairs, bodies = tables[:3]
    for index in range(len(rows)):
        watcher, target, flags = watchers[rows[index]], bodies[targets[index]], aims.flags[index]
        own, place = bodies[watcher.body], pair_row(watcher, pairs, targets[index])
        eye, head, pair = eye_of(own), eye_of(target), pairs[place]
        if len(viewpoints):
            eye = viewpoints[index, 0], viewpoints[index, 1], viewpoints[index, 2]
        feet, is_sensed = (
            (target.x, target.y, target.z),
            _is_sensed(tables, watcher, targets[index], place),
        )
        age = _age(pair, time) if is_sensed else 0.0
        flags[_IS_SENSED], flags[IS_KNOWN] = is_sensed, pair.is_known or not is_sensed
        flags[IS_VISIBLE] = is_sensed and pair.is_in_sight
        if is_sensed and not pair.is_in_sight:
            seen = pair.sighting
            feet, head = (seen.x, seen.y, seen.z), (seen.head_x, seen.head_y, seen.head_z)
        dx, dy, dz = head[0] - eye[0], head[1] - eye[1], head[2] - eye[2]
        distance = math.sqrt(dx * dx + dy * dy + dz * dz) if flags[IS_KNOWN] else math.inf
        aims.measures[index, DISTANCE], aims.measures[index, AGE] = distance, age
        flags[IS_IN_RANGE] = flags[IS_KNOWN] and (
            own.weapon_range < 0 or distance <= own.weapon_range
        )
        put(aims.eyes, 2 * index, eye)
        put(aims.eyes, 2 * index + 1, eye)
        put(aims.points, 2 * index, (feet[0], feet[1], feet[2] + CENTRE * (head[2] - feet[2])))
        put(aims.points, 2 * index + 1, head)


@brief
def _judge_aims(
    tables: Tables, rows: Ints, targets: Ints, lines: tuple[Bools, Bools], aims: Aims
) -> None:
    """Set the flags that need rays. `lines` says which are clear for sight, and for bullets."""
    is_clear, is_open = lines
    for index in range(len(rows)):
        watcher, flags = tables[0][rows[index]], aims.flags[index]
        own, was_sensed = tables[2][watcher.body], flags[IS_VISIBLE]
        _, (dx, dy, _) = segment_of(aims.eyes, aims.points, 2 * index + 1)
        is_near = flags[IS_KNOWN] and dx * dx + dy * dy <= own.view_range**2
        has_sight = is_near and (is_clear[2 * index] or is_clear[2 * index + 1])
        flags[IS_VISIBLE] = was_sensed or (has_sight and not flags[_IS_SENSED])
        for ray in range(2 * index, 2 * index + 2):
            # Senses may see through smoke or a bush, where no line is clear.
            is_aimable = is_clear[ray] if has_sight else was_sensed
            if flags[CAN_FIRE] or not (flags[IS_IN_RANGE] and is_aimable and is_open[ray]):
                continue
            flags[IS_WORTH_FACING] = aims.measures[index, AGE] <= _FRESH
            start, step = segment_of(aims.eyes, aims.points, ray)
            if flags[IS_VISIBLE] and _spares_friends(tables, watcher, targets[index], start, step):
                flags[CAN_FIRE], dx, dy = True, step[0], step[1]
                put(aims.points, 2 * index, (start[0] + dx, start[1] + dy, start[2] + step[2]))
        across, along = (
            own.forward_x * dy - own.forward_y * dx,
            own.forward_x * dx + own.forward_y * dy,
        )
        flags[IS_FACED] = abs(math.atan2(across, along + 0.0)) <= AIM_TOLERANCE


@inlined
def _spares_friends(
    tables: Tables, watcher: WatcherRecord, target: int, start: Point, step: Point
) -> bool:
    """Whether only threats are on a shot's way.

    One who crouches may stand up within the frame, so it counts at its full height. One who kneels
    gets up only before a frame's shots are aimed.
    """
    bodies = tables[2]
    reached = min(body_entry(start, step, bodies[target], head_height(bodies[target])), 1.0)
    for row in range(len(bodies)):
        body = bodies[row]
        if body.is_solid and row != watcher.body and row != target:
            height = body.eye_height
            if body.is_kneeling:
                height = min(height, body.crouch_height + _OVERHEAD_CLEARANCE)
            is_on_the_way = body_entry(start, step, body, height) <= reached
            if is_on_the_way and not is_threat(tables, watcher, row):
                return False
    return True


@brief
def _shortlist(
    tables: Tables, rows: Ints, time: float, out: tuple[Ints, Ints], costs: Floats
) -> int:
    """Write each watcher's target and most promising threats, and its index. Return how many."""
    (watchers, pairs, bodies, lists, members), (owners, threats), count = tables, out, 0
    for index in range(len(rows)):
        watcher, size = watchers[rows[index]], 0
        own, listed = bodies[watcher.body], lists[watcher.threats]
        total = watcher.end_pair - watcher.first_pair if watcher.has_senses else listed.count
        for each in range(total):
            if watcher.has_senses:
                pair = pairs[watcher.first_pair + each]
                if not pair.is_known:
                    continue
                threat, seen = pair.threat, pair.sighting
                x, y, z, age = seen.x, seen.y, seen.z, time - seen.time
            else:
                threat = members[listed.first + each].body
                pair = pairs[pair_row(watcher, pairs, threat)]
                x, y, z, age = bodies[threat].x, bodies[threat].y, bodies[threat].z, 0.0
            cost = math.sqrt((x - own.x) ** 2 + (y - own.y) ** 2 + (z - own.z) ** 2)
            if threat == watcher.target:
                cost = -1.0
            elif not pair.is_in_sight:
                cost += _RANK + _METRES_PER_SECOND_UNSEEN * age
            size = _insert(threats[count:], costs, size, threat, cost)
        for each in range(size):
            owners[count + each] = index
        count += size
    return count


@inlined
def _insert(threats: Ints, costs: Floats, size: int, threat: int, cost: float) -> int:
    """Put a threat in its place among the cheapest, and return their number."""
    if size == len(costs) and cost >= costs[size - 1]:
        return size
    slot = min(size, len(costs) - 1)
    while slot > 0 and costs[slot - 1] > cost:
        threats[slot], costs[slot] = threats[slot - 1], costs[slot - 1]
        slot -= 1
    threats[slot], costs[slot] = threat, cost
    return min(size + 1, len(costs))


@brief
def _pick(tables: Tables, rows: Ints, shortlist: tuple[Ints, Ints], aims: Aims, best: Ints) -> None:
    (owners, threats), least = shortlist, math.inf
    for index in range(len(owners)):
        owner, flags, measures = owners[index], aims.flags[index], aims.measures[index]
        cost = measures[DISTANCE] + _METRES_PER_SECOND_UNSEEN * measures[AGE]
        if threats[index] == tables[0][rows[owner]].target:
            cost = cost * (1 - _STICKINESS) - 1.0
        cost += _RANK * ((not flags[CAN_FIRE]) + (not flags[IS_VISIBLE]))
        if best[owner] == NO_ROW or cost < least:
            best[owner], least = threats[index], cost
