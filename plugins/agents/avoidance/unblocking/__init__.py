"""Gets members moving again where steering cannot, because that takes a search.

`detours` goes round bodies that will not move, `queues` shares a crowd out among gates, and
`passing_places` lets idle members out of a walker's way and brings them back. All of their state
is in the members' records.
"""

from __future__ import annotations

import math

import numpy as np

from outwit.plugins.agents.avoidance.records import DETOUR, NO_REQUEST
from outwit.plugins.agents.avoidance.unblocking import detours, passing_places, queues
from outwit.plugins.agents.avoidance.unblocking.view import CrowdView
from outwit.plugins.agents.events import Attempts
from outwit.plugins.agents.scene import Scene
from outwit.plugins.agents.scheduling import Budget

__all__ = ["CrowdView", "is_tick", "unblock"]

# The seconds between looks at the queues, and at those who make way.
_INTERVAL = 0.25
# The most requests that are answered for each second of a frame. The rest wait their turn.
_REQUESTS_PER_SECOND = 120


def is_tick(scene: Scene, dt: float) -> bool:
    """Whether this frame is one in which there is work to do even if nobody has asked."""
    return math.floor(scene.time / _INTERVAL) != math.floor((scene.time - dt) / _INTERVAL)


def unblock(crowd: CrowdView, dt: float, budget: Budget, attempt: Attempts) -> None:
    """Answer the members' requests: at least one, and more while the budget lasts."""
    requests, most = crowd.members.column("request"), math.ceil(dt * _REQUESTS_PER_SECOND)
    if requests.any():
        rows = crowd.rows[requests[crowd.rows] != NO_REQUEST]
        rows = rows[np.argsort(-crowd.members.column("held_for")[rows], kind="stable")]
        for row in rows[:most].tolist():
            request, requests[row] = requests[row], NO_REQUEST
            if crowd.is_current(row):
                answer = detours.go_round if request == DETOUR else passing_places.let_out
                crowd.defer(attempt(answer, crowd, row, budget))
            if budget.is_spent:
                break
    if crowd.avoids and is_tick(crowd.scene, dt):
        tick = math.floor(crowd.scene.time / _INTERVAL)
        attempt(passing_places.supervise, crowd, budget)
        crowd.defer(attempt(queues.share_out, crowd, tick, budget))
