"""Providers that offer what a designer has placed."""

from __future__ import annotations

import math

import attrs
import numpy as np
import shapely
from attrs.validators import ge, le

from outwit.plugins.cover import Candidates, CoverContext, Zone
from outwit.providers.cover.patterns import (
    CoverProvider,
    Floats,
    SearchingProvider,
    flat_units,
    within_radius,
    without_duplicates,
)


@attrs.frozen
class CoverNodes(SearchingProvider):
    """Every cover node that can be stood on, and is near enough to have a route.

    The search radius applies only about a subject other than the agent. A node's direction, if it
    has one, is its normal.
    """

    name = "cover_node"

    def search(self, context: CoverContext) -> Candidates:
        nodes = context.cover_nodes
        return nodes if self.subject == "agent" else nodes[within_radius(context, nodes.positions)]


@attrs.frozen
class DirectionalCoverNodes(CoverProvider):
    """The cover nodes that face away from every threat. With no threats, all of them.

    A node serves against a threat if the line from the threat to it lies within half the
    acceptance angle of its direction. One with no direction serves against none.

    Parameters:
        acceptance_angle: The full angle of that cone.
        subject: Who or what counts as the threats.
    """

    name = "directional_cover_node"

    acceptance_angle: float = attrs.field(default=120.0, validator=[ge(0), le(360)])
    subject: str = attrs.field(default="threats", kw_only=True)

    def generate(self, context: CoverContext) -> Candidates:
        context = context.about(threats=self.subject)
        nodes = context.cover_nodes
        away = flat_units(nodes.positions - context.threat_positions[:, None])
        cosines = (away * flat_units(nodes.normals)).sum(axis=2)
        serves = cosines >= math.cos(math.radians(self.acceptance_angle / 2)) - 1e-9
        return nodes[np.asarray((serves & nodes.normals.any(axis=1)).all(axis=0))]


@attrs.frozen
class TacticalZone(SearchingProvider):
    """Random walkable points in the zones of one type, as far as they are within the search radius.

    The zones share `candidates_per_provider` evenly. It gives no normals.

    Parameters:
        target_zone_type: "defensive", "overwatch", "ambush", "flank_route" or a game's own.
    """

    name = "tactical_zone"

    target_zone_type: str = "defensive"

    def search(self, context: CoverContext) -> Candidates:
        centre, rng = shapely.Point(context.centre[:2]), context.rng(self)
        zones = [
            zone
            for zone in context.world.zones
            if zone.type == self.target_zone_type
            and zone.shape.dwithin(centre, context.search_radius)
        ]
        count, disc = (
            context.candidate_count // max(len(zones), 1),
            centre.buffer(context.search_radius),
        )
        parts = [_points_in(context, zone, disc, max(count, 1), rng) for zone in zones]
        return without_duplicates(np.concatenate([np.empty((0, 3)), *parts]))


def _points_in(
    context: CoverContext, zone: Zone, disc: shapely.Geometry, count: int, rng: np.random.Generator
) -> Floats:
    """Drawing a triangle by area and then a point in it serves a thin zone as well as a fat one."""
    triangles = shapely.get_parts(shapely.constrained_delaunay_triangles(zone.shape & disc))
    if not (areas := shapely.area(triangles)).sum():
        return np.empty((0, 3))
    corners = shapely.get_coordinates(triangles).reshape(-1, 4, 2)[:, :3]
    drawn = corners[rng.choice(len(areas), count, p=areas / areas.sum())]
    points = (drawn * rng.dirichlet((1, 1, 1), count)[..., None]).sum(axis=1)
    if zone.base is not None:
        points = np.column_stack((points, np.full(count, zone.base)))
    points, found = context.navigation.nearest(points, 1.0, context.level.headroom)
    found &= shapely.intersects_xy(zone.shape, points[:, 0], points[:, 1])
    return np.asarray(points[found & within_radius(context, points)])
