"""Scorers for whether a spot will still hide the agent once the threats have moved."""

from __future__ import annotations

import functools
import math
from collections.abc import Iterable

import attrs
import numpy as np
from attrs.validators import ge, gt, le

import outwit
from outwit.plugins.cover import Candidates, CoverContext, in_cone
from outwit.scorers.cover.base import (
    ROUTES_AT_ONCE,
    Floats,
    ThreatScorer,
    constant,
    raised,
)

# A threat may turn this many degrees further than it now sees.
_GLANCE = 10.0
# A running threat stops this far short of the edge of the walkable area, in metres.
_SHORT = 0.01
# Columns of `_views`.
_FOV, _RANGE = 2, 3


@attrs.frozen
class StaysHidden(ThreatScorer):
    """The share of the next seconds that the agent spends unseen, on its way and then in the spot.

    Each threat is taken to go on closing in as fast as it is; or, if it is closing in and sees the
    agent, to run to where that now stands. No route is a veto; with no threats it is 1.

    Parameters:
        seconds: How far ahead to look.
        moments: At how many times within them.
        unwatched: What it counts for to be in the open outside the view cone of a threat that
            has not seen it, from 0 to 1.
    """

    name = "stays_hidden"
    cost = outwit.Cost.HIGH
    least_batch = ROUTES_AT_ONCE

    seconds: float = attrs.field(default=4.0, validator=gt(0))
    moments: int = attrs.field(default=6, validator=[ge(1), le(100)])
    unwatched: float = attrs.field(default=0.3, validator=[ge(0), le(1)])

    def rate(self, context: CoverContext, candidates: Candidates) -> Floats:
        routes, agent = context.routes(candidates), context.agent
        times = _times(self.seconds, self.moments)
        heads = routes.at(metres := times * agent.speed)
        has_arrived = metres >= routes.lengths[:, None]
        heads[..., 2] += np.where(has_arrived, context.heights()[0], agent.eye_height)
        eyes, is_watching = context.pursuit(times)
        # From here on, there is a row for each threat, candidate and time.
        starts = eyes.repeat(len(heads), axis=0).reshape(-1, 3)
        ends = heads[None].repeat(len(eyes), axis=0).reshape(-1, 3)
        rows = context.sight_through_smoke.clear(starts, ends).nonzero()[0]
        threats, moments = np.divmod(rows, len(heads) * self.moments)
        offsets = (ends - starts).take(rows, 0)
        views = _views(context, is_watching).take(threats, 0)
        counts = np.where(in_cone(offsets, views, views[:, _FOV]), 1.0, self.unwatched)
        counts *= np.hypot(offsets[:, 0], offsets[:, 1]) <= views[:, _RANGE]
        seen = np.zeros(len(heads) * self.moments)
        np.maximum.at(seen, moments, counts)
        scores = 1.0 - seen.reshape(-1, self.moments).sum(axis=1) / self.moments
        return np.where(routes.reachable, scores, outwit.VETO)


@functools.lru_cache(maxsize=32)
def _times(seconds: float, moments: int) -> Floats:
    """The middles of equal parts of the seconds."""
    return (np.arange(moments) + 0.5) * seconds / moments


def _views(context: CoverContext, is_watching: Iterable[bool]) -> Floats:
    """Each threat's facing (x, y), field of view and range. A watcher turns with the agent."""
    rows = []
    for threat, watches in zip(context.threats, is_watching, strict=True):
        angle = math.atan2(threat.forward[1], threat.forward[0])
        fov = 360.0 if watches else threat.fov + 2 * _GLANCE
        rows.append((math.cos(angle), math.sin(angle), fov, threat.view_range))
    return np.array(rows).reshape(-1, 4)


@attrs.frozen
class CoverDepth(ThreatScorer):
    """Of the places that the threats could run straight to, the share that do not see the spot.

    So a shallow notch scores little, and the far side of a house much. With no threats it is 1.

    Parameters:
        reach: How far they run, in metres, unless a wall stops them.
        directions: How many ways each of them tries.
    """

    name = "cover_depth"

    reach: float = attrs.field(default=15.0, validator=gt(0))
    directions: int = attrs.field(default=6, validator=[ge(1), le(360)])

    def rate(self, context: CoverContext, candidates: Candidates) -> Floats:
        if not context.threats:
            return constant(candidates, 1.0)
        ways = _ways(self.directions, len(context.threats))
        runs = context.navigation.run(
            context.threat_positions.repeat(self.directions, 0), ways * self.reach
        )
        eyes = (
            context.threat_eyes.repeat(self.directions, 0)
            + ways * np.maximum(runs - _SHORT, 0)[:, None]
        )
        heads = raised(candidates.positions, context.agent.eye_height).repeat(len(eyes), 0)
        clear = context.sight_through_smoke.clear(
            heads, eyes[None].repeat(len(candidates), 0).reshape(-1, 3)
        )
        return np.asarray(1.0 - clear.reshape(-1, len(eyes)).sum(axis=1) / len(eyes))


@functools.lru_cache(maxsize=32)
def _ways(directions: int, threats: int) -> Floats:
    """Level unit vectors all round, once for each threat."""
    angles = np.arange(directions) * math.tau / directions
    return np.tile(np.column_stack((np.cos(angles), np.sin(angles), 0 * angles)), (threats, 1))
