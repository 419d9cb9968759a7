"""Notices members that get no nearer their goals, and has them ask `unblocking` for help."""

from __future__ import annotations

from outwit.plugins.agents.avoidance.crowded_goals import same_goal
from outwit.plugins.agents.avoidance.records import (
    CROSSING,
    DETOUR,
    FIXED,
    IDLE,
    LET_OUT,
    WALKING,
    MemberRecord,
    Members,
    Motion,
    norm,
)
from outwit.plugins.agents.bodies.records import BodyRecord
from outwit.plugins.agents.locomotion.records import WalkerRecord
from outwit.plugins.agents.tables import NO_ROW
from outwit.plugins.space.kernels import inlined
from outwit.plugins.space.navigation.baking.mesh import Mesh
from outwit.plugins.space.navigation.searching.surface import cast

STUCK_TIME = 5.0
"""A walker that has been held up for this many seconds, and has no other way, is stuck."""
LONGEST_WAIT = 40.0
"""In a queue that moves, a walker waits this many seconds before it is stuck."""

# Seconds of being held up until a walker looks for another way: when a body that will not move is
# in its way, and otherwise. Later looks are at most the third figure apart.
_FIRST_LOOK, _SECOND_LOOK, _LONGEST_PAUSE = 0.6, STUCK_TIME / 2, 8.0
# The most seconds that a walker waits without a look, behind others who share its goal.
_QUEUE_PATIENCE = 20.0
# A walker has made progress once it is this many seconds' walk nearer than it has ever been.
_PROGRESS_TIME = 0.08
# Time that is spent backing out or circling counts as this share of being held up.
_MOVING_SHARE = 0.15
# Seconds of pressing on an idle member until it is let out: where there is no room to pass, and
# where there is. Last, the pause before asking again.
_LANE_PATIENCE, _OPEN_PATIENCE, _LET_OUT_PAUSE = 0.15, 2.0, 1.5
# A member presses on one that is less than this many metres ahead.
_PRESSING_GAP = 0.8


@inlined
def restart_progress(me: MemberRecord, walker: WalkerRecord) -> None:
    """Forget any hold-up."""
    me.held_for, me.looked_at, me.detours, walker.is_stuck = 0.0, 0.0, 0, False


@inlined
def track_progress(
    members: Members, me: MemberRecord, walker: WalkerRecord, body: BodyRecord, dt: float
) -> None:
    """Count the frame as progress or as a hold-up, by the metres in `me.remaining`."""
    is_waiting = walker.held_back > 0.5 or (walker.wait_at > 0 and me.state == FIXED)
    is_waiting = is_waiting and me.link_phase != CROSSING
    if is_waiting or me.remaining < me.least_remaining - _PROGRESS_TIME * body.speed:
        me.least_remaining, me.held_for, me.looked_at = me.remaining, 0.0, 0.0
        walker.is_stuck = False
        return
    is_moving = walker.moves and norm(me.velocity_x, me.velocity_y) > body.speed / 3
    share = _MOVING_SHARE if is_moving else 1.0
    me.held_for += dt * (STUCK_TIME / LONGEST_WAIT if me.queue_moves_for > 0 else share)
    if me.looked_at >= _SECOND_LOOK:
        due = me.looked_at + min(me.looked_at, _LONGEST_PAUSE)
    elif me.looked_at == 0 and me.blocker != NO_ROW and members[me.blocker].state == FIXED:
        due = _FIRST_LOOK
    else:
        due = _SECOND_LOOK
    if me.held_for >= due and not _is_queueing(members, me):
        me.looked_at, me.request = max(due, me.held_for - _FIRST_LOOK), DETOUR


@inlined
def _is_queueing(members: Members, me: MemberRecord) -> bool:
    """Whether the member waits behind one with the same goal, which is not held up for good."""
    if me.blocker == NO_ROW or me.held_for > _QUEUE_PATIENCE:
        return False
    other = members[me.blocker]
    return same_goal(me, other) and other.state != FIXED and other.looked_at < STUCK_TIME


@inlined
def press_on_idle(
    mesh: Mesh, members: Members, me: MemberRecord, pref: Motion, free: float, dt: float
) -> None:
    """Ask for an idle blocker to be let out, if stepping aside will not do."""
    other = members[me.blocker]
    if other.state != IDLE or free > _PRESSING_GAP or me.host != NO_ROW or same_goal(me, other):
        return
    me.pressing_for += dt
    if me.pressing_for < _LANE_PATIENCE:
        return
    x, y, here = -2 * other.radius * pref.y, 2 * other.radius * pref.x, (me.cell, me.x, me.y)
    is_narrow = cast(mesh, here, x, y)[0] + cast(mesh, here, -x, -y)[0] < 1
    is_stalled = me.state == WALKING and me.stalled_for > _OPEN_PATIENCE
    if is_narrow or is_stalled:
        me.request, me.cornered, me.pressing_for = LET_OUT, me.blocker, -_LET_OUT_PAUSE
