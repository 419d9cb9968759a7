"""Scorers for the way to a spot."""

from __future__ import annotations

import math
from collections.abc import Mapping
from typing import Any

import attrs
import numpy as np
from attrs.validators import ge, gt, le, optional

import outwit
from outwit.plugins.cover import Actor, Candidates, CoverContext, Routes
from outwit.scorers.cover.base import (
    ROUTES_AT_ONCE,
    CoverScorer,
    Floats,
    ThreatScorer,
    constant,
    flat,
    units,
)

# What is left of the score of a route that takes a detour, and of an escape that is cut short.
_DISCOUNT = 0.9
# An escape shorter than this, in metres, is none.
_CORNERED = 1.0
# Two places this near, in metres, are one.
_SAME_PLACE = 0.001
# An actor that is slower than this, in metres a second, stands still.
_STILL = 0.5


@attrs.frozen
class Reachability(CoverScorer):
    """Falls from 1 for a route of no length to 0 at the longest allowed. No route is a veto."""

    name = "reachability"
    cost = outwit.Cost.HIGH
    least_batch = ROUTES_AT_ONCE

    def score(self, context: CoverContext, candidates: Candidates) -> Floats:
        # A missing route is infinitely long, which makes its score the veto.
        return 1.0 - context.routes(candidates).lengths / context.max_route


@attrs.frozen
class PathSafety(ThreatScorer):
    """(1 - exposure) ** penalty_exponent, where exposure is the share of the route in view.

    It vetoes a spot with no route, or one that is too exposed. A route of no length is as
    exposed as its point.

    Parameters:
        visibility_threshold: The greatest exposure that is allowed; 1 for no limit.
        penalty_exponent: Above 1, even a little exposure costs much.
        sample_spacing: The most metres between the points of a route that are checked.
        long_segment_threshold: Another limit on that spacing. The smaller of the two holds.
        held_spot: Whether the limit spares the spot that the agent is in or on its way to, so that
            it does not turn back on a stretch in the open.
    """

    name = "path_safety"
    cost = outwit.Cost.HIGH
    least_batch = ROUTES_AT_ONCE

    visibility_threshold: float = attrs.field(default=0.5, validator=[ge(0), le(1)])
    penalty_exponent: float = attrs.field(default=1.0, validator=gt(0))
    sample_spacing: float = attrs.field(default=3.0, validator=ge(0.01))
    long_segment_threshold: float | None = attrs.field(default=None, validator=optional(ge(0.01)))
    held_spot: bool = False

    def rate(self, context: CoverContext, candidates: Candidates) -> Floats:
        routes = context.routes(candidates)
        exposure = context.exposure(routes, self._spacing)
        scores: Floats = 1.0 - exposure
        if self.penalty_exponent != 1:
            scores **= self.penalty_exponent
        is_too_exposed = exposure > self.visibility_threshold
        if self.held_spot and context.held_spot is not None:
            is_too_exposed &= context.distances(candidates, context.held_spot[None]) > _SAME_PLACE
        scores[~routes.reachable | is_too_exposed] = outwit.VETO
        return scores

    @property
    def _spacing(self) -> float:
        return min(self.sample_spacing, self.long_segment_threshold or math.inf)


@attrs.frozen
class SmartPathSafety(ThreatScorer):
    """As `path_safety`, but a pipeline that has it detours where the shortest route is too exposed.

    It does so by implying the settings `routing = "detour"`, `detour_threshold`, `detour_offset`
    and `detour_spacing`, so every scorer rates the detour and the agent walks it. A detour scores
    0.9 of what a direct route would.

    Parameters:
        visibility_threshold: The greatest share of a route that may be in view.
        flank_offset_distance: How far to the side a detour turns, in metres; or twice as far.
        penalty_exponent: Above 1, even a little exposure costs much.
        sample_spacing: The most metres between the points of a route that are checked.
    """

    name = "smart_path_safety"
    cost = outwit.Cost.HIGH

    visibility_threshold: float = attrs.field(default=0.3, validator=[ge(0), le(1)])
    flank_offset_distance: float = attrs.field(default=8.0, validator=ge(0.1))
    penalty_exponent: float = attrs.field(default=1.0, validator=gt(0))
    sample_spacing: float = attrs.field(default=3.0, validator=ge(0.01))

    @property
    def implied_settings(self) -> Mapping[str, Any]:
        return {
            "routing": "detour",
            "detour_threshold": self.visibility_threshold,
            "detour_offset": self.flank_offset_distance,
            "detour_spacing": self.sample_spacing,
        }

    def rate(self, context: CoverContext, candidates: Candidates) -> Floats:
        plain = PathSafety(self.visibility_threshold, self.penalty_exponent, self.sample_spacing)
        discounts = np.where(context.routes(candidates).detoured, _DISCOUNT, 1.0)
        return plain.score(context, candidates) * discounts


@attrs.frozen
class ExposedDistance(ThreatScorer):
    """The metres of the route that are in view, so give it a negative weight. No route is a veto.

    Parameters:
        sample_spacing: The most metres between the points of a route that are checked.
    """

    name = "exposed_distance"
    cost = outwit.Cost.HIGH
    least_batch = ROUTES_AT_ONCE
    bounds = (0.0, math.inf)

    sample_spacing: float = attrs.field(default=3.0, validator=ge(0.01))

    def rate(self, context: CoverContext, candidates: Candidates) -> Floats:
        routes = context.routes(candidates)
        lengths = np.where(routes.reachable, routes.lengths, 0.0)
        metres = context.exposure(routes, self.sample_spacing) * lengths
        return np.where(routes.reachable, metres, outwit.VETO)


@attrs.frozen
class ReachFirst(ThreatScorer):
    """1 where the agent arrives before any threat could, each at its own speed; otherwise 0.

    Parameters:
        margin: The seconds that it must be ahead by.
    """

    name = "reach_first"
    cost = outwit.Cost.HIGH

    margin: float = attrs.field(default=0.0, validator=ge(0))

    def rate(self, context: CoverContext, candidates: Candidates) -> Floats:
        seconds = context.routes(candidates).lengths / context.agent.speed + self.margin
        longest, is_first = context.max_route / context.agent.speed + self.margin, seconds < np.inf
        for number, threat in enumerate(context.threats):
            # Only a threat that would be first by the straight line needs its route found.
            gaps = np.hypot(*(candidates.positions - threat.position).T[:2])
            rows = np.flatnonzero(is_first & (gaps <= seconds * threat.speed + 1.0))
            lengths = context.threat_route_lengths(number, candidates[rows], longest * threat.speed)
            is_first[rows] = seconds[rows] < lengths / threat.speed
        return is_first.astype(np.float64)


@attrs.frozen
class ThreatClearance(ThreatScorer):
    """1 where the route keeps its distance from every threat, and less the closer it passes one.

    A threat that is already nearer than that only must not be approached, and one whose
    `view_range` is less than that does not count. No route is a veto.

    Parameters:
        distance: The distance to keep, in metres.
        veto_if_still: Whether to veto a route that passes too near a threat that stands still. One
            that is moving may be gone by then, so it only lowers the score.
    """

    name = "threat_clearance"
    cost = outwit.Cost.HIGH
    least_batch = ROUTES_AT_ONCE

    distance: float = attrs.field(default=4.0, validator=gt(0))
    veto_if_still: bool = False

    def rate(self, context: CoverContext, candidates: Candidates) -> Floats:
        routes = context.routes(candidates)
        threats = [each for each in context.threats if each.view_range >= self.distance]
        barring = [each for each in threats if self.veto_if_still and _is_still(each)]
        scores, passes = np.ones(len(routes)), routes.reachable
        if barring:
            passes = passes & (self._clearance(context, routes, barring) == 1)
        if len(barring) < len(threats):
            scores = self._clearance(context, routes, threats)
        return np.where(passes, scores, outwit.VETO)

    def _clearance(self, context: CoverContext, routes: Routes, threats: list[Actor]) -> Floats:
        return context.clearance(routes, self.distance, np.array([t.position for t in threats]))


def _is_still(actor: Actor) -> bool:
    return actor.velocity is None or math.hypot(*actor.velocity.tolist()) < _STILL


@attrs.frozen
class EscapeRoute(ThreatScorer):
    """How far the agent could run straight on from a spot, away from the middle of the threats.

    It is 1 for the whole distance, up to 0.9 for a part of it, and 0 for less than a metre. With
    no threats it is 1.

    Parameters:
        min_escape_distance: The whole distance, in metres.
        escape_cone_angle: The full angle of the directions that count as away; the best serves.
    """

    name = "escape_route"

    min_escape_distance: float = attrs.field(default=8.0, validator=gt(0))
    escape_cone_angle: float = attrs.field(default=0.0, validator=[ge(0), le(360)])

    def rate(self, context: CoverContext, candidates: Candidates) -> Floats:
        if not context.threats:
            return constant(candidates, 1.0)
        away = units(flat(candidates.positions - context.threat_positions.mean(axis=0)))
        sweep = np.linspace(-0.5, 0.5, 2 * math.ceil(self.escape_cone_angle / 60) + 1)
        turns = math.radians(self.escape_cone_angle) * sweep[:, None, None]
        steps = away * np.cos(turns) + away[:, [1, 0, 2]] * (-1.0, 1.0, 0.0) * np.sin(turns)
        starts, whole = np.tile(candidates.positions, (len(turns), 1)), self.min_escape_distance
        runs = context.navigation.run(starts, steps.reshape(-1, 3) * whole)
        best = runs.reshape(len(turns), -1).max(axis=0)
        partly = np.where(best < _CORNERED, 0.0, _DISCOUNT * best / whole)
        return np.where(best >= whole - 1e-6, 1.0, partly)
