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
from outwit.plugins.space.geometry.points import Bools, Floats
from outwit.plugins.space.level.level import Level
from outwit.plugins.space.level.markers import Hazard
from outwit.plugins.space.navigation import Path


def dodge_hazards(controllers: Sequence[TacticalController], hazards: Sequence[Hazard]) -> Events:
    """Have each agent that new hazards affect leave them, or plan its route again."""
    events = Events()
    if controllers:
        field = _field_of(controllers[0], hazards)
        for row in np.flatnonzero(_may_meet(controllers, field.spheres)).tolist():
            events += _dodge(controllers[row], field)
    return events


def dodge_unshielded(controllers: Sequence[TacticalController], before: Level) -> Events:
    """Have each agent dodge any hazard that a change of the level has let reach its place."""
    events = Events()
    if controllers:
        field = HazardField.of(controllers[0].systems.scene.surroundings)
        shielded = HazardField(field.spheres, before)
        for row in np.flatnonzero(_may_meet(controllers, field.spheres)).tolist():
            walker, place = controllers[row].walker, _places(controllers[row])[-1:]
            if _meets(walker, place, field) and not _meets(walker, place, shielded):
                events += _dodge(controllers[row], field)
    return events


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


def _may_meet(controllers: Sequence[TacticalController], spheres: Floats) -> Bools:
    """A broad phase: tests all agents' whole routes at once, which rules most agents out."""
    places = [_places(controller) for controller in controllers]
    widest = max(controller.walker.body.actor.radius for controller in controllers)
    firsts = np.cumsum([0, *map(len, places[:-1])])
    starts = np.concatenate(places)
    ends = np.roll(starts, -1, axis=0)
    ends[firsts - 1] = starts[firsts - 1]
    return np.logical_or.reduceat(legs_in_spheres(starts, ends, widest, spheres), firsts)


def _places(controller: TacticalController) -> Floats:
    """The agent's feet, followed by its route or else its spot."""
    walker, spot = controller.walker, controller.holder.spot
    feet, path = walker.body.feet()[None], walker.route.path
    if path is not None:
        return np.concatenate((feet, path.points))
    return feet if spot is None else np.concatenate((feet, spot.position[None]))


def _dodge(controller: TacticalController, field: HazardField) -> Events:
    walker, spot = controller.walker, controller.holder.spot
    is_moving = walker.route.path is not None
    ahead = walker.route.remaining_path.points if is_moving else walker.body.feet()[None]
    goal = ahead[-1:] if spot is None else spot.position[None]
    if _meets(walker, goal, field) and not (is_moving and walker.order):
        return _give_up(controller, _escape_path(controller))
    if is_moving and _meets(walker, ahead, field):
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
