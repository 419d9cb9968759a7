"""Plans the routes of many walkers at once, and starts them with little work for each."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from typing import cast

import numpy as np

from outwit.plugins.agents.events import Events
from outwit.plugins.agents.locomotion.goal_slots import assign_slots
from outwit.plugins.agents.locomotion.links import take_links
from outwit.plugins.agents.locomotion.orders import Follow
from outwit.plugins.agents.locomotion.planning import REPLAN_WORK, Planner
from outwit.plugins.agents.locomotion.records import WALK
from outwit.plugins.agents.locomotion.route import RouteTables
from outwit.plugins.agents.locomotion.shared_searches import MIN_SHARERS
from outwit.plugins.agents.locomotion.stopping_short import stop_short
from outwit.plugins.agents.locomotion.walker import Walker
from outwit.plugins.agents.scene import Mask, openable
from outwit.plugins.agents.scheduling import Budget
from outwit.plugins.space.geometry.points import Bools, Floats
from outwit.plugins.space.geometry.tolerances import WELD
from outwit.plugins.space.navigation import MeshNavigation, Routes
from outwit.plugins.space.navigation.routes import arrays_of

Release = Callable[[Walker], Events]
"""Ends whatever else a walker's agent is doing, just before the walker sets off."""

# In a pipeline's units of work: a shared search, and each route that is read from it.
_SEARCH_WORK, _ROUTE_WORK = 10 * REPLAN_WORK, REPLAN_WORK // 50
# A group up to this size has its routes planned right to its slots at once.
_SMALL_GROUP = 32
# The most searches for followers who cannot reach their quarry, each to the nearest place.
_MAX_STAND_INS = 3


def send(
    tables: RouteTables,
    masks: Mapping[Walker, Mask],
    goal: Floats,
    spacing: float,
    release: Release,
) -> tuple[set[Walker], Events]:
    """Send the first walker to a goal, and the others to slots about it. Return who has set off.

    A large group shares the routes to the goal, and each turns off for its slot when it is near.
    """
    tables.bodies.read()
    planners, batches = dict.fromkeys(masks), list[_Batch]()
    if len(masks) > _SMALL_GROUP:
        batches = list(_batches(tables, masks))
    for batch in batches:
        planners.update(dict.fromkeys(batch.walkers, batch.planner))
    shared = {each: planner or each.planner(masks[each]) for each, planner in planners.items()}
    walkers, feet = list(masks), tables.feet(list(masks))
    # The first walkers need planners of their own, since one of them is to find the goal.
    first = next((n for n, each in enumerate(walkers) if _reaches(each, masks, goal)), len(walkers))
    if first < len(walkers):
        shared[walkers[first]] = walkers[first].planner(masks[walkers[first]])
    found = assign_slots(goal, list(shared.values())[first:], feet[first:], spacing)
    slots = {w: slot for w, slot in zip(walkers[first:], found, strict=True) if slot is not None}
    started, events = set[Walker](), Events()
    for batch in batches:
        if (routes := batch.routes_to(goal)) is None:
            continue
        is_usable = batch.usable(routes) & [each in slots for each in batch.walkers]
        going = batch.take(is_usable)
        for walker in going:
            events += release(walker)
            walker.set_order(None)
        events += batch.start(routes, is_usable)
        tables.set_slots(going, np.array([slots.pop(each) for each in going]).reshape(-1, 3))
        started.update(going)
    for walker, slot in slots.items():
        if path := walker.planner(masks[walker]).path_to(slot):
            events += release(walker) + walker.start_route(path)
            started.add(walker)
    return started, events


def _reaches(walker: Walker, masks: Mapping[Walker, Mask], goal: Floats) -> bool:
    return walker.planner(masks[walker]).path_to(goal) is not None


def chase(tables: RouteTables, followers: Sequence[Walker], budget: Budget | None) -> Events:
    """Plan again for followers who have one quarry. Those who cannot share stay in the queue."""
    events, quarry = Events(), cast("Follow", followers[0].order).leader
    goal = tables.bodies.feet_of(quarry)
    for batch in _batches(tables, {each: each.area_mask for each in followers}):
        end = goal
        for _ in range(1 + _MAX_STAND_INS):
            if budget is not None:
                budget.spend(_SEARCH_WORK + _ROUTE_WORK * len(batch.walkers))
            if (routes := batch.routes_to(end)) is not None:
                events += _trail(batch, routes, goal, float(np.linalg.norm(end - goal)))
                batch = batch.part(~routes.reachable)
            if len(batch.walkers) < MIN_SHARERS:
                break
            first = batch.walkers[0]
            if not (path := first.planner(first.area_mask).path_to(goal, nearest=True)):
                break
            end = path.points[-1]
    return events


def _trail(batch: _Batch, routes: Routes, quarry: Floats, gap: float) -> Events:
    """Start followers on routes that end `gap` from their quarry, each as far as it needs to go."""
    distances = np.array([cast("Follow", each.order).distance for each in batch.walkers])
    cuts, is_usable = np.maximum(distances - gap, 0.0), batch.usable(routes)
    shorter = stop_short(routes, cuts, batch.planner.cost_map)
    events = batch.start(shorter, is_usable & shorter.reachable)
    for index in np.flatnonzero(routes.reachable & ~(is_usable & shorter.reachable)).tolist():
        path = None if is_usable[index] else routes.path(index)
        events += batch.walkers[index].pursue(path and batch.planner.shortened(path, cuts[index]))
    batch.tables.walkers.vector("leader_x")[batch.rows[routes.reachable]] = quarry
    return events


class _Batch:
    """Walkers who stand on one mesh, and have the same costs."""

    def __init__(self, tables: RouteTables, walkers: Sequence[Walker], planner: Planner) -> None:
        self.tables, self.walkers, self.planner = tables, walkers, planner
        self.rows = np.array([walker.row for walker in walkers], np.int32)

    def take(self, chosen: Bools) -> list[Walker]:
        return [self.walkers[index] for index in np.flatnonzero(chosen).tolist()]

    def part(self, chosen: Bools) -> _Batch:
        return _Batch(self.tables, self.take(chosen), self.planner)

    def routes_to(self, goal: Floats) -> Routes | None:
        field = self.planner.field_to(goal)
        return None if field is None else field.routes_from(self.tables.feet_at(self.rows))

    def usable(self, routes: Routes) -> Bools:
        """Which routes can be started in a batch. One that takes a link needs more waypoints."""
        points, offsets = arrays_of(routes)
        links = cast("MeshNavigation", self.planner.navigation).network.arrays[2]
        is_usable: Bools = (np.diff(offsets) > 1) & ~take_links(points, offsets, links)
        return is_usable

    def start(self, routes: Routes, chosen: Bools) -> Events:
        indices, events = np.flatnonzero(chosen).astype(np.int32), Events()
        walkers, counts = self.take(chosen), np.diff(arrays_of(routes).offsets)[indices].tolist()
        firsts = [
            walker.route.reserve(routes, index, count)
            for walker, index, count in zip(walkers, indices.tolist(), counts, strict=True)
        ]
        self.tables.begin_routes(self.rows[indices], np.array(firsts, np.int32), routes, indices)
        for walker in walkers:
            events += walker.joined_batch(self.planner.doors)
        return events


def _batches(tables: RouteTables, masks: Mapping[Walker, Mask]) -> Iterator[_Batch]:
    """Groups that are large enough to share a search. They leave out any walker on a link."""
    scene, walkers, alike = tables.bodies.scene, list(masks), dict[Hashable, list[Walker]]()
    column, rows = tables.walkers.column, np.array([walker.row for walker in walkers])
    legs = tables.waypoints.column("leg")[np.minimum(column("next")[rows], column("end")[rows] - 1)]
    is_on_foot = (legs == WALK) | ~column("is_moving")[rows]
    for walker, walks in zip(walkers, is_on_foot.tolist(), strict=True):
        if walks and (costs := walker.cost_key()) is not None:
            actor, doors = walker.body.actor, walker.may_open
            key = actor.radius, actor.height, masks[walker], costs
            alike.setdefault((*key, openable(scene.level, doors)) if doors else key, []).append(
                walker
            )
    for group in alike.values():
        if len(group) < MIN_SHARERS or not scene.services.is_on_floors:
            continue
        if (mask := masks[group[0]]) is not None:
            # One who is in a closed area may leave it, so it has a mesh of its own.
            closed = [area for area in scene.surroundings.areas if area.name not in mask]
            services, feet = scene.services_for(group[0].may_open), tables.feet(group)
            navigation = services.navigation(group[0].body.actor, scene.level, closed)
            is_outside = navigation.nearest(feet, WELD, scene.level.step_height)[1].tolist()
            group = [w for w, keeps in zip(group, is_outside, strict=True) if keeps]
        if group:
            yield _Batch(tables, group, group[0].planner(mask))
