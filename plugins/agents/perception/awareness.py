"""The kernels by which agents notice, lose, report and forget their threats."""

from __future__ import annotations

import math

from outwit.plugins.agents.perception.pairs import add_pair, drop_pair, is_threat, pair_row
from outwit.plugins.agents.perception.records import (
    BLANK,
    PairRecord,
    SightingRecord,
    Tables,
    WatcherRecord,
    record_sighting,
)
from outwit.plugins.agents.tables import NO_ROW
from outwit.plugins.space.geometry.points import Floats, Ints
from outwit.plugins.space.kernels import brief, inlined

# The bits of a pair's `events`.
NOTICED, LOST = 1, 2
# Differences of time or awareness below this are rounding errors.
_EPSILON = 1e-9
# An agent with more threats than this looks once in each interval, and not in every frame.
FEW_THREATS, LOOK_INTERVAL = 16, 0.1


@inlined
def is_turn(number: int, time: float, elapsed: float, interval: float) -> bool:
    """Whether an agent's turn, which comes once in each interval, fell in the last seconds.

    Agents with consecutive numbers have their turns evenly spread over the interval.
    """
    phase = number * 0.618
    return (time / interval + phase) // 1 > ((time - elapsed) / interval + phase) // 1


@brief
def select_lookers(tables: Tables, rows: Ints, time: float, dt: float, due: Ints) -> int:
    """Write the rows of the watchers that look in this frame. Return how many."""
    count = 0
    for row in rows:
        watcher = tables[0][row]
        threats = tables[3][watcher.threats].count
        if threats > 0:
            watcher.unlooked += dt
            if threats <= FEW_THREATS or is_turn(watcher.id, time, watcher.unlooked, LOOK_INTERVAL):
                due[count], count = row, count + 1
    return count


@brief
def update(tables: Tables, rows: Ints, time: float) -> None:
    """Advance the watchers to this time, at their pairs' detection rates."""
    watchers, pairs, bodies = tables[:3]
    for row in rows:
        watcher = watchers[row]
        for index in range(watcher.end_pair - 1, watcher.first_pair - 1, -1):
            pair = pairs[index]
            was_in_sight = pair.is_in_sight
            _update_awareness(watcher, pair, watcher.unlooked)
            if pair.is_in_sight != was_in_sight:
                pair.events, watcher.has_events = LOST if was_in_sight else NOTICED, True
            if pair.is_in_sight:
                record_sighting(pair, bodies[pair.threat], time)
                pair.needs_report = watcher.has_senses
            elif time - pair.sighting.time > watcher.memory:
                if pair.is_known:
                    pair.is_known, pair.awareness = False, 0.0
                is_idle = not (pair.events or pair.is_report_pending or pair.needs_report)
                if is_idle and pair.awareness == 0 and pair.detection_rate == 0:
                    drop_pair(watcher, pairs, index)
        watcher.unlooked = 0.0


@brief
def deliver_reports(tables: Tables, rows: Ints, time: float) -> int:
    """Deliver the reports that are due. Return the row of a mate that needs room, or `NO_ROW`."""
    for row in rows:
        watcher = tables[0][row]
        for index in range(watcher.first_pair, watcher.end_pair if watcher.has_senses else 0):
            full = _report_to_squad(tables, row, tables[1][index], time - watcher.share_delay)
            if full != NO_ROW:
                return full
    return NO_ROW


@brief
def take_events(tables: Tables, rows: Ints, events: Ints) -> int:
    """Write the watcher, pair and threat rows and the bits of each event. Return how many."""
    watchers, pairs, count = tables[0], tables[1], 0
    for row in rows:
        watcher = watchers[row]
        if watcher.has_events:
            watcher.has_events = False
            for index in range(watcher.first_pair, watcher.end_pair):
                if pairs[index].events:
                    events[count, 0], events[count, 1] = row, index
                    events[count, 2], events[count, 3] = pairs[index].threat, pairs[index].events
                    pairs[index].events, count = 0, count + 1
    return count


@brief
def inform(
    tables: Tables, rows: Ints, found: Ints, news: Floats, time: float, is_new: Ints
) -> None:
    """Give the pairs `found` a sighting of this time, unless they have a newer one.

    A row of `news` has a position, a velocity, the threat's eye height and an error. `is_new` gets
    1 where the threat was not known.
    """
    watchers, pairs, bodies = tables[:3]
    for index in range(len(rows)):
        pair, own, is_new[index] = pairs[found[index]], bodies[watchers[rows[index]].body], 0
        if pair.is_in_sight or (pair.is_known and pair.sighting.time > time):
            continue
        seen, told = pair.sighting, news[index]
        if not pair.is_known:
            seen.eye_height, is_new[index] = told[6], 1
        seen.time, seen.error, seen.x, seen.y, seen.z = time, told[7], told[0], told[1], told[2]
        seen.velocity_x, seen.velocity_y, seen.velocity_z = told[3], told[4], told[5]
        seen.head_x, seen.head_y, seen.head_z = seen.x, seen.y, seen.z + seen.eye_height
        # A threat that is not moving is assumed to face the agent.
        x, y = (told[3], told[4]) if told[3] or told[4] else (own.x - seen.x, own.y - seen.y)
        length = math.sqrt(x * x + y * y)
        seen.forward_x, seen.forward_y = (x / length, y / length) if length else (1.0, 0.0)
        seen.forward_z, pair.is_known, pair.needs_report, pair.awareness = 0.0, True, True, 1.0


@inlined
def _update_awareness(watcher: WatcherRecord, pair: PairRecord, dt: float) -> None:
    if pair.detection_rate > 0:
        # An agent that knows of a threat is looking out for it, and needs only a glimpse.
        is_instant = pair.is_known or not watcher.has_senses
        pair.awareness += 1.0 if is_instant else pair.detection_rate * dt
    elif dt > 0:
        pair.awareness = max(pair.awareness - dt / watcher.fade_time, 0.0)
    pair.is_in_sight = pair.detection_rate > 0 and pair.awareness >= 1 - _EPSILON
    if pair.is_in_sight:
        pair.awareness = 1.0


@inlined
def _report_to_squad(tables: Tables, row: int, pair: PairRecord, due: float) -> int:
    """Deliver a pair's pending report to the squad, if the sighting was made by the time `due`.

    One report is pending at a time. The first and last sightings of a period in view arrive after
    exactly the share delay. Of the sightings between them, one arrives per delay. Return what
    `deliver_reports` does; delivering a report again does no harm.
    """
    watchers, pairs = tables[:2]
    for _ in range(2):
        if pair.needs_report and not pair.is_report_pending:
            pair.report, pair.is_report_pending, pair.needs_report = pair.sighting, True, False
        if not pair.is_report_pending or pair.report.time > due + _EPSILON:
            break
        other = watchers[row].next_in_squad
        while other != row:
            mate = watchers[other]
            place = pair_row(mate, pairs, pair.threat)
            shares_list = mate.threats == watchers[row].threats
            if place == BLANK and (shares_list or is_threat(tables, mate, pair.threat)):
                place = add_pair(mate, pairs, pair.threat)
            if place == NO_ROW:
                return other
            if place != BLANK:
                _receive(mate, pairs[place], pair.report)
            other = mate.next_in_squad
        pair.is_report_pending = False
    return NO_ROW


@inlined
def _receive(watcher: WatcherRecord, pair: PairRecord, news: SightingRecord) -> None:
    # If several agents heard one noise, the nearest has the smallest error.
    is_more_exact = pair.is_known and news.error < pair.sighting.error
    if news.time > pair.sighting.time or (is_more_exact and news.time == pair.sighting.time):
        if not pair.is_known:
            pair.events, watcher.has_events = pair.events | NOTICED, True
        pair.sighting, pair.is_known, pair.needs_report = news, True, False
        pair.awareness = 1.0
