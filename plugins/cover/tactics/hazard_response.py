"""What agents do when a hazard lands on them, on their spots or on their routes."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

import numpy as np

from outwit.plugins.agents.events import Events
from outwit.plugins.agents.hazards import HazardField
from outwit.plugins.agents.locomotion import Walker
from outwit.plugins.agents.markers import Group
from outwit.plugins.cover.query.hazards import exits, legs_in_spheres
from outwit.plugins.cover.tactics.controller import TacticalController
from outwit.plugins.space.geometry.points import Floats
from outwit.plugins.space.level.level import Level
from outwit.plugins.space.level.markers import Hazard
from outwit.plugins.space.navigation import Path


def dodge_hazards(controllers: Sequence[TacticalController], hazards: Sequence[Hazard]) -> Events:
    """Have each agent whose place new hazards reach give it up. Locomotion mends the routes."""
    if not controllers:
        return []
    reached = _reached(controllers, _field_of(controllers[0], hazards))
    return [event for controller in reached for event in _dodge(controller)]


def dodge_unshielded(controllers: Sequence[TacticalController], before: Level) -> Events:
    """Have each agent dodge any hazard that a change of the level has let reach its place."""
    if not controllers:
        return []
    field = HazardField.of(controllers[0].systems.scene.surroundings)
    reached = _reached(controllers, field)
    already = _reached(reached, HazardField(field.spheres, before))
    return [event for each in reached if each not in already for event in _dodge(each)]


def leave_hazards(controller: TacticalController) -> Events | None:
    """Have a standing agent give up its spot and walk out of any hazard. None if it is in none."""
    if controller.walker.route.path is not None or (path := _escape_path(controller)) is None:
        return None
    return _give_up(controller, path)


def meets_new_hazard(
    controller: TacticalController, points: Floats, known: Sequence[Hazard]
) -> bool:
    """Whether a hazard that is not among the known ones lies on the way through some points."""
    scene = controller.systems.scene
    if (now := scene.surroundings.hazards) is known:
        return False
    return _meets(controller.walker, points, _field_of(controller, set(now) - set(known)))


def _field_of(controller: TacticalController, hazards: Iterable[Hazard]) -> HazardField:
    world = controller.systems.scene.surroundings
    return HazardField.of(world, Group(hazards, world.level))


def _reached(
    controllers: Sequence[TacticalController], field: HazardField
) -> list[TacticalController]:
    """Those whose places the hazards reach."""
    places = np.array([_place(controller) for controller in controllers])
    radii = np.array([controller.walker.body.actor.radius for controller in controllers])
    is_reached = np.zeros(len(controllers), np.bool_)
    for radius in set(radii.tolist()):
        is_reached[radii == radius] = field.reaches(places[radii == radius], radius)
    return [controllers[row] for row in np.flatnonzero(is_reached).tolist()]


def _place(controller: TacticalController) -> Floats:
    """The agent's spot, or else the end of its route, or else its feet."""
    if (spot := controller.holder.spot) is not None:
        return spot.position
    path = controller.walker.route.path
    return controller.walker.body.feet() if path is None else path.points[-1]


def _dodge(controller: TacticalController) -> Events:
    walker = controller.walker
    if walker.route.path is None or not walker.order:
        return _give_up(controller, _escape_path(controller))
    walker.request_replan()
    return []


def _give_up(controller: TacticalController, escape: Path | None) -> Events:
    walker = controller.walker
    lost = controller.event("spot_lost") if controller.holder.spot else []
    return controller.redirect(escape, None, walker.area_mask, walker.order) + lost


def _meets(walker: Walker, points: Floats, field: HazardField) -> bool:
    """Whether the hazards reach one point; or may reach a way through several, walls aside."""
    radius = walker.body.actor.radius
    if len(points) == 1:
        return bool(field.reaches(points, radius)[0])
    return bool(legs_in_spheres(points[:-1], points[1:], radius, field.spheres).any())


def _escape_path(controller: TacticalController) -> Path | None:
    """The path to the nearest place outside all hazards. None if it is at one, or has no path."""
    walker, field = controller.walker, HazardField.of(controller.systems.scene.surroundings)
    feet, radius = walker.lead_in()[-1], walker.body.actor.radius
    if not field.reaches(feet[None], radius)[0]:
        return None
    planner = walker.planner(walker.area_mask)
    navigation = planner.navigation
    [start], [can_stand] = navigation.snap(feet)
    if not can_stand:
        return None
    places = exits(navigation, start, radius, field)
    lengths = navigation.router(start).to(places).lengths
    return planner.path_to(places[lengths.argmin()]) if (lengths < np.inf).any() else None
