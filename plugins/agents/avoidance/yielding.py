"""Right of way: decides which member yields, and passes requests along a chain of blockers."""

from __future__ import annotations

import math

from outwit.plugins.agents.avoidance.crowded_goals import same_goal
from outwit.plugins.agents.avoidance.records import (
    FIXED,
    IDLE,
    WALKING,
    MemberRecord,
    Members,
    unit,
)
from outwit.plugins.agents.avoidance.traffic import are_opposed, is_ahead_of
from outwit.plugins.agents.tables import NO_ROW
from outwit.plugins.space.kernels import inlined

# In seconds: how long a request lasts; an idle member then stays aside; a member queues before it
# asks those ahead to yield; it asks without progress before it defers; and it then defers.
_YIELD_TIME, _ASIDE_TIME, _QUEUE_TIME, _REQUEST_TIME, _DEFER_TIME = 0.25, 0.8, 3.0, 2.0, 2.0
# A member has made progress once it is this many metres nearer its goal.
_MIN_PROGRESS = 0.1
# Free metres below which a member asks for way, and keeps asking a member that is yielding.
_BLOCKED_GAP, _FOLLOW_GAP = 0.6, 1.5
# In a queue: the free metres below which the member in front asks for room, those below which the
# request is forwarded, and the seconds that the request lasts.
_CROWDED_GAP, _TOUCH_GAP, _MAKE_ROOM_TIME = 0.15, 0.05, 0.1
# A member that wins right of way keeps it for this many seconds, so that it gets all the way past.
_PRIORITY_TIME = 1.0
# The fraction of a substep that is added back to a request's time when it is forwarded.
_REFUND = 0.75
# The priority gap between leading, walking and deferring members; the penalty for each deferral;
# and the rank of an idle member that is returning to its rest position.
_RANK_GAP, _DEFERRAL_PENALTY, _IDLE_RANK = 1e6, 1e3, 1e7


@inlined
def update_priority(me: MemberRecord, remaining: float, dt: float) -> None:
    """Update the member's timers and rank, given the metres that it has left to go."""
    me.stalled_for += dt
    me.defers_for, me.priority_for = max(me.defers_for - dt, 0.0), max(me.priority_for - dt, 0.0)
    if me.yields_for > 0 or remaining < me.best_distance - _MIN_PROGRESS:
        me.best_distance, me.stalled_for, me.requested_for = remaining, 0.0, 0.0
    me.deferrals += me.requested_for > _REQUEST_TIME
    if me.requested_for > _REQUEST_TIME or (me.defers_for > 0 and me.yields_for > 0):
        me.defers_for, me.requested_for, me.priority_for = _DEFER_TIME, 0.0, 0.0
    if me.host != NO_ROW and remaining > me.radius:
        me.rank = remaining - 2 * _RANK_GAP
    elif me.state != WALKING:
        me.rank = _IDLE_RANK - remaining if remaining > 4 * me.radius else math.inf
    elif me.defers_for > 0:
        # If every member has deferred, the penalty gives each a turn to try again.
        me.rank = remaining + _RANK_GAP + _DEFERRAL_PENALTY * me.deferrals
    else:
        me.rank = remaining - _RANK_GAP if me.priority_for > 0 else remaining


@inlined
def request_yield(members: Members, my_row: int, free: float, is_slowed: bool, dt: float) -> None:
    """Make the member's blocker give way, if the member is blocked and has right of way."""
    me = members[my_row]
    other = members[me.blocker]
    origin = me.yield_origin if me.yields_for > 0 else my_row
    yields_to_me = other.yields_for > 0 and other.yield_origin == origin
    is_pressing = yields_to_me or (other.state == IDLE and me.stalled_for > _ASIDE_TIME)
    is_blocked = (is_slowed and free < _BLOCKED_GAP) or (is_pressing and free < _FOLLOW_GAP)
    if other.state == FIXED or not is_blocked:
        return
    if me.yields_for > 0:
        _forward_request(members, my_row, free, dt)
    elif me.state == other.state == WALKING and not _is_decided_by_rank(members, my_row):
        if is_ahead_of(me, other) and free < _CROWDED_GAP and other.yields_for <= 0:
            give_way(other, me, my_row, my_row)
            other.yields_for = _MAKE_ROOM_TIME
    elif me.rank < math.inf and _outranks(members, my_row, _rival(me, other, yields_to_me)):
        me.requested_for += dt
        if other.state >= WALKING and me.defers_for <= 0:
            me.priority_for = _PRIORITY_TIME
        give_way(other, me, my_row, my_row)
        other.priority_for = 0.0


@inlined
def _rival(me: MemberRecord, other: MemberRecord, yields_to_me: bool) -> int:
    """The member whose priority the blocker carries. A deferring member lends no priority."""
    if other.yields_for <= 0 or (yields_to_me and me.defers_for > 0):
        return me.blocker
    return other.yield_origin


@inlined
def _forward_request(members: Members, my_row: int, free: float, dt: float) -> None:
    """Make the blocker of a yielding member yield too, unless the blocker has a higher priority."""
    me = members[my_row]
    other, origin = members[me.blocker], me.yield_origin
    if me.blocker == origin or me.blocker == me.yields_to:
        return
    asker = members[origin]
    is_queue = me.state == asker.state == WALKING and asker.priority_for <= 0
    if is_queue and asker.defers_for <= 0 and other.state == WALKING and free > _TOUCH_GAP:
        return
    rival = other.yield_origin if other.yields_for > 0 else me.blocker
    is_bystander = other.yields_for <= 0 and other.priority_for <= 0 and asker.priority_for > 0
    if is_bystander or _outranks(members, origin, rival):
        seconds = other.yields_for
        give_way(other, me, my_row, origin)
        # Forwarded requests decay; otherwise a ring of members could sustain one for ever.
        other.yields_for = max(seconds, me.yields_for + _REFUND * dt)


@inlined
def _outranks(members: Members, one: int, other: int) -> bool:
    return (members[one].rank, one) <= (members[other].rank, other)


@inlined
def _is_decided_by_rank(members: Members, my_row: int) -> bool:
    """Whether rank decides between a member and its blocker. In a queue, position decides."""
    me = members[my_row]
    other = members[me.blocker]
    if are_opposed(me, other) or (me.priority_for > 0 and other.yields_for > 0):
        return True
    if same_goal(me, other):
        return False
    if max(me.defers_for, other.defers_for) > 0:
        return True
    # A blocker that is trying to make room, but cannot, never counts as stalled.
    is_cornered = other.yields_for > 0 and other.yields_to == my_row
    patience = _QUEUE_TIME / 4 if other.blocker == my_row and not is_cornered else _QUEUE_TIME
    return me.stalled_for > patience and (is_cornered or other.stalled_for > patience)


@inlined
def give_way(me: MemberRecord, other: MemberRecord, other_row: int, origin: int) -> None:
    """Make `me` step out of the path of `other`: to the nearer side, and a little ahead."""
    x, y = me.x - other.x, me.y - other.y
    side = -1.0 if other.pref_x * y - other.pref_y * x < -1e-3 else 1.0
    away_x, away_y = unit(x, y)
    me.yield_x, me.yield_y = unit(away_x - side * other.pref_y, away_y + side * other.pref_x)
    me.yields_for, me.waits_for, me.is_awake = _YIELD_TIME, max(me.waits_for, _ASIDE_TIME), True
    me.yields_to, me.yield_origin = other_row, origin
