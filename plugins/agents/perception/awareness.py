"""The kernels by which agents notice, lose, report and forget their threats."""

from __future__ import annotations

from outwit.plugins.agents.perception.records import (
    PairRecord,
    Tables,
    WatcherRecord,
    record_sighting,
)
from outwit.plugins.agents.tables import Records
from outwit.plugins.space.geometry.points import Ints
from outwit.plugins.space.kernels import brief, inlined

# The bits of a pair's `events`.
NOTICED, LOST = 1, 2
# Differences of time or awareness below this are rounding errors.
_EPSILON = 1e-9


@brief
def update(tables: Tables, rows: Ints, time: float, dt: float, events: Ints) -> int:
    """Advance the watchers in `rows` by `dt` seconds, at their pairs' detection rates.

    For each pair with an event, write the index in `rows`, the pair's row and the event bits to
    `events`, in the order of `rows` and then of each watcher's threats. Return how many.
    """
    (watchers, pairs, bodies), count = tables, 0
    for row in rows:
        watcher = watchers[row]
        for index in range(watcher.first_pair, watcher.end_pair):
            pair = pairs[index]
            was_in_sight = pair.is_in_sight
            _update_awareness(watcher, pair, dt)
            if pair.is_in_sight:
                record_sighting(pair, bodies[pair.threat], time)
                pair.needs_report = watcher.has_senses
            elif pair.is_known and time - pair.sighting.time > watcher.memory:
                pair.is_known, pair.awareness = False, 0.0
            if pair.is_in_sight != was_in_sight:
                pair.events = LOST if was_in_sight else NOTICED
    for row in rows:
        if watchers[row].has_senses:
            for index in range(watchers[row].first_pair, watchers[row].end_pair):
                _report_to_squad(pairs, index, time - watchers[row].share_delay)
    for owner in range(len(rows)):
        for index in range(watchers[rows[owner]].first_pair, watchers[rows[owner]].end_pair):
            if pairs[index].events:
                events[count, 0], events[count, 1] = owner, index
                events[count, 2], pairs[index].events = pairs[index].events, 0
                count += 1
    return count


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
def _report_to_squad(pairs: Records[PairRecord], index: int, due: float) -> None:
    """Deliver a pair's pending report to the squad, if the sighting was made by the time `due`.

    One report is pending at a time. The first and last sightings of a period in view arrive after
    exactly the share delay. Of the sightings between them, one arrives per delay.
    """
    pair = pairs[index]
    for _ in range(2):
        if pair.needs_report and not pair.is_report_pending:
            pair.report, pair.is_report_pending, pair.needs_report = pair.sighting, True, False
        if not pair.is_report_pending or pair.report.time > due + _EPSILON:
            return
        pair.is_report_pending, other = False, pair.next_in_squad
        while other != index:
            mate, report = pairs[other], pair.report
            # If several agents heard one noise, the nearest has the smallest error.
            is_more_exact = mate.is_known and report.error < mate.sighting.error
            is_newer = report.time > mate.sighting.time
            if is_newer or (is_more_exact and report.time == mate.sighting.time):
                if not mate.is_known:
                    mate.events |= NOTICED
                mate.sighting, mate.is_known, mate.needs_report = report, True, False
                mate.awareness = 1.0
            other = mate.next_in_squad
