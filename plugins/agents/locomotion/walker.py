"""One agent's movement: its route, its standing order, and the events that they raise."""

from __future__ import annotations

import functools
import math
from collections.abc import Callable, Hashable, Sequence
from typing import Any, Protocol

import attrs
import numpy as np

from outwit.plugins.agents.actor import Actor, peek
from outwit.plugins.agents.bodies import Body
from outwit.plugins.agents.events import Events
from outwit.plugins.agents.locomotion.orders import Order
from outwit.plugins.agents.locomotion.planning import Planner, escape_path, with_lead_in
from outwit.plugins.agents.locomotion.records import (
    FACE_BODY,
    FACE_HEADING,
    FACE_POINT,
    LINK,
    QUEUED,
)
from outwit.plugins.agents.locomotion.route import RouteProgress, RouteTables
from outwit.plugins.agents.locomotion.tile_stops import TakenTiles, TileStops, path_to_vacant
from outwit.plugins.agents.scene import Mask, MayOpen, openable
from outwit.plugins.agents.sections import optional_xyz, saveable_collection
from outwit.plugins.agents.tables import NO_ROW
from outwit.plugins.space.geometry.parts import Obstacle
from outwit.plugins.space.geometry.points import Floats
from outwit.plugins.space.geometry.tolerances import FLUSH
from outwit.plugins.space.level.level import Level
from outwit.plugins.space.navigation import MeshNavigation, Navigation, Path
from outwit.plugins.space.navigation.costs import CostMap
from outwit.plugins.space.navigation.grids import GridNavigation
from outwit.saving import Record


class Controller(Protocol):
    """The object that gives a walker its routes, and is told how they end."""

    def arrived(self) -> bool:
        """The walker has reached its route's end. Return whether to notify the game."""

    def is_short_of_goal(self, feet: Floats) -> bool:
        """Whether a game-driven actor that is near its goal must come nearer to arrive."""

    def displaced(self) -> Events:
        """The game has moved the walker while it stood at a destination."""

    def diverted(self, *, keeps_destination: bool) -> Events:
        """The walker had to step clear of an obstacle, or had to stop for lack of a route."""


class ReplanQueue:
    """The walkers whose routes `Locomotion` must replan or check in the next frame, oldest first.

    Attributes:
        to_replan: Walkers that need a new route, each with whether to rejoin the old route.
        to_check: Walkers whose routes may pass through a shut door or a closed area.
    """

    def __init__(self) -> None:
        self.to_replan: dict[Walker, bool] = {}
        self.to_check: dict[Walker, None] = {}


@attrs.frozen
class SavedWalker(Record):
    """A walker in a save. `doors` are those that its route was planned through."""

    moves: bool = True
    may_open: Any = False
    area_mask: tuple[str, ...] | None = None
    doors: list[str] | None = None
    order: Order | None = None
    destination: Any = attrs.field(default=None, converter=optional_xyz)
    is_stopping: bool = False
    is_stuck: bool = False
    slot: Any = attrs.field(default=None, converter=optional_xyz)
    faces_actor: Actor | None = None
    faces_point: Any = attrs.field(default=None, converter=optional_xyz)


_NO_DOORS = frozenset[str]()
# In a queue, `next_waypoint` is where the desired velocity leads in this many seconds.
_QUEUE_LOOK_AHEAD = 0.1


def _no_costs() -> None:
    return None


class Walker:
    """Moves one agent. Methods that change the route return events, which the caller must run.

    Attributes:
        destination: A place to reach and hold. The walker returns there if the game moves it.
        doors_planned: The doors that were treated as open when the route was planned.
        costs: Returns the cost map to plan with now, or None if every metre costs the same.
        tile_stops: Says where it may stop, if it moves tile by tile.
        cost_key: Returns what walkers with the same costs have in common; None if they are its own.
    """

    def __init__(self, tables: RouteTables, queue: ReplanQueue, body: Body, agent: Any) -> None:
        self.row = tables.walkers.allocate()
        self.route = RouteProgress(tables, self.row)
        self.agent = agent
        self.controller: Controller
        self.order: Order | None = None
        self.destination: Floats | None = None
        self._area_mask: Mask = None
        self.may_open: MayOpen = False
        self.costs: Callable[[], CostMap | None] = _no_costs
        self.cost_key: Callable[[], Hashable] = _no_costs
        self.doors_planned = _NO_DOORS
        self.tile_stops: TileStops | None = None
        self._bodies, self._scene = tables.bodies, tables.bodies.scene
        self._tables, self._records, self._queue = tables, tables.walkers, queue
        self._leader: Body | None = None
        self._faced: Body | None = None
        self._route_serial = 0
        # Set if the route only leads off a link or out of a wall, so its end is not an arrival.
        self._is_stopping = False
        self.body, records, feet = body, self._records, body.feet()
        records.column("body")[self.row] = body.row
        records.vector("last_x")[self.row] = records.vector("rest_x")[self.row] = feet

    # State and settings.

    @property
    def moves(self) -> bool:
        """Whether the world moves the actor. If not, the game does."""
        return bool(self._records.column("moves")[self.row])

    @moves.setter
    def moves(self, moves: bool) -> None:
        self._records.column("moves")[self.row] = bool(moves)
        self.body.set_moved_by_world(bool(moves))

    @property
    def area_mask(self) -> Mask:
        """The navigation areas that the walker's routes may enter."""
        return self._area_mask

    @area_mask.setter
    def area_mask(self, mask: Mask) -> None:
        self._tables.mask_revision += mask != self._area_mask
        self._area_mask = mask

    @property
    def is_on_link(self) -> bool:
        """Whether the walker has started a ladder, a drop or a jump, and has not landed yet."""
        return self.route.is_active and self.route.leg_kind(self.body.feet()) == LINK

    @property
    def is_stuck(self) -> bool:
        """Whether the walker has been reported stuck, and has made no progress since."""
        return bool(self._records.column("is_stuck")[self.row])

    @property
    def desired_velocity(self) -> Floats:
        """The (x, y, z) velocity at which the walker wants to move now."""
        velocity: Floats = self._records.vector("desired_x")[self.row].copy()
        return velocity

    @property
    def next_waypoint(self) -> Floats | None:
        """The point to head for. In the queue for a link, that is the place to wait at."""
        if self.route.is_active and self._records.column("link_access")[self.row] == QUEUED:
            return self.body.feet() + _QUEUE_LOOK_AHEAD * self.desired_velocity
        return self.route.waypoint

    def set_body(self, body: Body) -> None:
        """Attach the walker to a body."""
        self.body = body
        self._records.write(self.row, body=body.row)
        body.set_moved_by_world(self.moves)

    @property
    def is_stranded(self) -> bool:
        """Whether it is where no route can begin: in a wall, or off the floor."""
        return not self.planner(self.area_mask).can_start

    def hold_back(self, share: float | None) -> None:
        """Keep to the route exactly, and give up a share of the top speed. None ends both."""
        self._records.write(self.row, held_back=share or 0.0, keeps_lane=share is not None)

    def restrict(self, area_mask: Mask, may_open: MayOpen) -> None:
        """Set the allowed areas and doors. A route that breaks them is replanned next frame."""
        self.area_mask, self.may_open = area_mask, may_open
        self._queue.to_check[self] = None

    def replan_if_moving(self) -> None:
        """Queue a replan for the next frame, if the walker has a route."""
        if self.route.is_active:
            self._queue.to_replan[self] = False

    def set_destination(self, destination: Floats | None) -> None:
        """Set the destination. If the walker stands, it reports DISPLACED in the next frame."""
        self.destination = destination
        if self.tile_stops is not None:
            self.tile_stops.hold(self.row, destination)
        self._records.write(self.row, reports_displacement=destination is not None)
        if not self.route.is_active and destination is not None:
            self._records.write(self.row, last_x=math.nan)

    def look_at(self, target: Actor | Floats | None) -> None:
        """Face an actor or an (x, y, z). With None, face the direction of travel."""
        self._faced = self._swap_body(self._faced, target if isinstance(target, Actor) else None)
        if self._faced is not None:
            self._records.write(self.row, facing_mode=FACE_BODY, faced_body=self._faced.row)
        elif isinstance(target, np.ndarray):
            self._records.write(self.row, facing_mode=FACE_POINT)
            self._records.vector("faced_x")[self.row] = target
        else:
            self._records.write(self.row, facing_mode=FACE_HEADING, is_turning=False)

    def turn_to(self, direction: Floats) -> None:
        """Turn towards a direction at the actor's turn rate, as if the walker had gone that way."""
        (x, y), actor = direction[:2].tolist(), self.body.actor
        if length := math.hypot(x, y):
            is_gradual = actor.turn_rate < math.inf
            self._records.write(self.row, heading_x=x, heading_y=y, is_turning=is_gradual)
            if not is_gradual:
                actor.forward = np.array((x / length, y / length))

    @property
    def is_turned_by_game(self) -> bool:
        """Whether the actor faces away from its heading although its last turn is finished."""
        record, (x, y) = self._records.records[self.row], peek(self.body.actor, "forward")[:2]
        dx, dy = record["heading_x"], record["heading_y"]
        angle = math.atan2(x * dy - y * dx, x * dx + y * dy)
        return not record["is_turning"] and abs(angle) > FLUSH

    def close(self) -> None:
        """Release the walker's rows and the bodies that it follows or faces."""
        self.set_order(None)
        if self.tile_stops is not None:
            self.tile_stops.hold(self.row, None)
        self._swap_body(self._faced, None)
        self.route.release()
        self._queue.to_replan.pop(self, None)
        self._queue.to_check.pop(self, None)
        self._records.free(self.row)

    def save(self) -> SavedWalker:
        """What the walker is doing, except for its route."""
        mode = self._records.column("facing_mode")[self.row]
        return SavedWalker(
            self.moves,
            saveable_collection(self.may_open),
            self.area_mask,
            sorted(self.doors_planned) or None,
            self.order,
            self.destination,
            self._is_stopping,
            self.is_stuck,
            self.route.slot,
            self._faced.actor if self._faced else None,
            self._records.vector("faced_x")[self.row] if mode == FACE_POINT else None,
        )

    def load(self, saved: SavedWalker) -> None:
        """Take back what `save` gave. It raises no event."""
        openable(self._scene.level, saved.may_open)
        self.moves, self.may_open, self.area_mask = saved.moves, saved.may_open, saved.area_mask
        self.doors_planned = frozenset(saved.doors) if saved.doors else _NO_DOORS
        self._is_stopping = saved.is_stopping
        self.set_order(saved.order)
        if self.route.is_active:
            if saved.slot is not None:
                self._tables.set_slots([self], saved.slot)
            self._records.write(self.row, is_stuck=saved.is_stuck)
        if saved.destination is not None:
            self.set_destination(saved.destination)
        if saved.faces_actor is not None or saved.faces_point is not None:
            self.look_at(saved.faces_actor or saved.faces_point)

    # Planning.

    def lead_in(self, feet: Floats | None = None) -> Floats:
        """The points to walk before a new route can start: over a link, or out of a wall.

        A step from one tile to the next is finished too.
        """
        points = self.route.lead_in(self.body.feet() if feet is None else feet, self._standing_room)
        if self.tile_stops is None or len(points) > 1 or (waypoint := self.route.waypoint) is None:
            return points
        navigation = self._standing_room()
        assert isinstance(navigation, GridNavigation)
        end = navigation.end_of_step(points[0], waypoint)
        is_there = end is None or math.dist(end, points[0]) <= FLUSH
        return points if is_there else np.array([points[0], end])

    def taken_tiles(self) -> TakenTiles | None:
        """The tiles on which the walker may not stop, if it moves tile by tile."""
        if self.tile_stops is None:
            return None
        return self.tile_stops.taken(self.row, self._leader.feet() if self._leader else None)

    def planner(self, mask: Mask) -> Planner:
        """A planner for paths from the walker's position, within the areas of `mask`."""
        actor, sharing = self.body.actor, (self._tables.fields, self.cost_key)
        return Planner(
            self._bodies, actor, self.lead_in(), self.may_open, mask, self.costs, sharing
        )

    def from_here(self, path: Path, mask: Mask) -> Path | None:
        """`path` if it starts at the walker; otherwise a path from the walker to the same end."""
        if math.dist(self.body.feet(), path.points[0]) <= FLUSH:
            return path
        return self.planner(mask).rejoin(path)

    # Changes of route.

    def start_route(self, path: Path | None, order: Order | None = None) -> Events:
        """Follow a path from the walker's position, or stop. Any link is finished first."""
        self.set_order(order)
        if self.route.is_active:
            # The same order again does not free a walker that is stuck.
            is_same = self.is_stuck and path and np.allclose(path.points[-1], self._goal)
            self._records.write(self.row, has_slot=False, is_stuck=bool(is_same))
        return self._reroute(path)

    def take_detour(self, path: Path, round_about: Floats) -> Events:
        """Go to the same goal by another path, and keep to that until it has passed a place."""
        events = self._reroute(path)
        if self.route.is_active:
            self.route.mark_detour(round_about)
        return events

    def report_stuck(self) -> Events:
        """Tell the game that the walker is stuck, unless it has been told."""
        if self.is_stuck:
            return []
        self._records.write(self.row, is_stuck=True)
        return self._scene.events.post(self.agent, "stuck")

    def joined_batch(self, doors: frozenset[str]) -> Events:
        """Note a route that was begun in a batch, and planned through these doors."""
        self._note_new_route(doors)
        return self._route_changed()

    def pursue(self, path: Path | None) -> Events:
        """Take a path that was planned for the standing order, or with None stand and keep it."""
        return self._reroute(path)

    def request_replan(self) -> None:
        """Queue a replan, which happens before the walker next moves."""
        self._queue.to_replan[self] = False

    def replan(self, keep_to_route: bool) -> Events:
        """Plan a new route to the same goal. Stop if there is none."""
        planner, route = self.planner(self.area_mask), self.route
        if self.order is not None:
            self._record_leader()
            return self._reroute(self.order.route(planner))
        if route.path is None or self._is_stopping:
            return self._reroute(None)
        if route.is_near_slot:
            return self._turn_off_for_slot()
        if keep_to_route:
            path = planner.rejoin(route.remaining_path)
        else:
            path = planner.path_to(route.path.points[-1])
        events = [] if path else self.controller.diverted(keeps_destination=False)
        return events + self._reroute(path)

    def lead_in_before(self, level: Level) -> Floats:
        """The way over a link or out of a wall, as it was in an earlier version of the level."""
        return self.route.lead_in(self.body.feet(), lambda: self._navigation(level))

    def escape_obstacles(self, before: Level, added: Sequence[Obstacle]) -> Events:
        """Walk out of obstacles just added on the walker or its lead-in's end, then carry on."""
        actor, scene, route = self.body.actor, self._scene, self.route.path
        old = self._navigation(before)
        new = scene.services.navigation(actor, scene.level)
        lead_in = self.lead_in_before(before)
        if (escape := escape_path(lead_in, old, new, added, actor.radius)) is None:
            return []
        goal = self.destination if route is None or self._is_stopping else route.points[-1]
        if not self._begin(escape, lead_in, is_escape=True):
            self.route.reopen_last_leg()
        planner = self.planner(self.area_mask)
        if self.order is not None:
            next_route = self.order.route(planner)
        else:
            next_route = None if goal is None else planner.path_to(goal)
        events = self.controller.diverted(keeps_destination=next_route is not None)
        if (next_route := next_route or self._to_vacant_tile(escape.points[-1])) is not None:
            return events + self._reroute(next_route)
        return events + self._route_event("route_changed", escape)

    def arrive(self) -> Events:
        """Finish the route, whose end the walker has reached."""
        if not self.moves and self.controller.is_short_of_goal(self.body.feet()):
            self.route.reopen_last_leg()
            return []
        if self.route.slot is not None and not self._is_stopping:
            return self._turn_off_for_slot()
        was_stopping = self._is_stopping
        self._stand()
        if was_stopping:
            self.set_destination(self.destination)
            return self._route_event("route_changed", None)
        events = self.arrival_events()
        if self.order is not None and self.order.advance():
            # The next route is planned after `on_arrived`, which may give another order.
            self.request_replan()
        return events

    def arrival_events(self) -> Events:
        """Tell the controller of the arrival. Return the game's callbacks, if they are due."""
        return self._route_event("arrived") if self.controller.arrived() else []

    @property
    def _goal(self) -> Floats:
        goal: Floats = self.route.remaining_path.points[-1]
        return goal

    def _turn_off_for_slot(self) -> Events:
        """Leave a group's route for the walker's own slot, or as near to that as it can get."""
        slot = self.route.slot
        assert slot is not None
        return self.start_route(self.planner(self.area_mask).path_to(slot, nearest=True))

    def _reroute(self, path: Path | None) -> Events:
        was_moving, lead_in = self.route.is_active, self.lead_in()
        is_stopping = path is None and len(lead_in) > 1
        if is_stopping:
            path = with_lead_in(lead_in, Path(lead_in[-1:], 0.0))
        if self.tile_stops is not None and (path is not None or was_moving):
            end = lead_in[-1] if path is None else path.points[-1]
            # One that is stopped goes on if it can. Going back would undo what made it stop.
            dropped = self.route.path if is_stopping or path is None else None
            vacant = self._to_vacant_tile(end, dropped.points[-1] if dropped else None)
            is_stopping |= path is None and vacant is not None
            path = vacant or path
        self._route_serial += 1
        arrival: Events = []
        if path is None:
            self._stand()
            self.set_destination(self.destination)
        else:
            is_there = not self._begin(path, lead_in)
            self._is_stopping = is_stopping
            if is_there and self.destination is not None:
                self._stand()
                arrival = self.arrival_events()
            elif is_there:
                # Arrive in the next frame; otherwise a one-point patrol would recurse for ever.
                self.route.reopen_last_leg()
        if was_moving or self.route.is_active:
            return self._route_changed() + arrival
        return arrival

    def _to_vacant_tile(self, end: Floats, towards: Floats | None = None) -> Path | None:
        """If another has the tile at which a route would end, a route to the nearest vacant one."""
        is_own = self.destination is not None and np.array_equal(end, self.destination)
        if is_own or (taken := self.taken_tiles()) is None or taken.is_free(end[None])[0]:
            return None
        side = self.body.feet() if towards is None else towards
        return path_to_vacant(self.planner(self.area_mask), taken, end, side)

    def _begin(self, path: Path, lead_in: Floats, *, is_escape: bool = False) -> bool:
        scene, links = self._scene, None
        if scene.level.links and isinstance(navigation := self._navigation(), MeshNavigation):
            links = navigation.network.arrays[2]
        self._note_new_route(scene.services_for(self.may_open).doors)
        return self.route.begin(path, lead_in, links, is_escape=is_escape)

    def _note_new_route(self, doors: frozenset[str]) -> None:
        self._route_serial, self._is_stopping = self._route_serial + 1, False
        self.doors_planned = doors
        self._queue.to_replan.pop(self, None)
        if self.may_open or self._area_mask is not None:
            self._queue.to_check[self] = None

    def _stand(self) -> None:
        self.route.end(self.body.feet())
        self._is_stopping = False
        self._queue.to_replan.pop(self, None)

    def route_check(self) -> Callable[[], bool]:
        """A function that says whether the walker has had no other route since this call."""
        return functools.partial(self._has_route, self._route_serial)

    def set_order(self, order: Order | None) -> None:
        """Take a standing order, or with None drop it. The route stays as it is."""
        if order is not None or self.order is not None:
            self.order = order
            self._leader = self._swap_body(self._leader, order.leader if order else None)
            self._records.write(self.row, leader=self._leader.row if self._leader else NO_ROW)
            self._record_leader()

    def _record_leader(self) -> None:
        if self._leader is not None:
            self._records.vector("leader_x")[self.row] = self._leader.feet()

    def _swap_body(self, old: Body | None, actor: Actor | None) -> Body | None:
        """Hold the actor's body, and release the old body."""
        new = None if actor is None else self._bodies.hold(actor)
        if old is not None:
            self._bodies.release(old)
        return new

    def _navigation(self, level: Level | None = None) -> Navigation:
        services = self._scene.services_for(self.may_open, level)
        return services.navigation(self.body.actor, level or self._scene.level)

    def _standing_room(self) -> Navigation:
        """Where the body fits now, which is not in a shut door that it could open."""
        return self._scene.services.navigation(self.body.actor, self._scene.level)

    def _route_changed(self) -> Events:
        if not self._scene.events.is_wanted(self.agent, "route_changed"):
            return []
        return self._route_event("route_changed", self.route.path)

    def _route_event(self, name: str, *arguments: object) -> Events:
        """An event about the current route. It is skipped if an earlier callback changes that."""
        return self._scene.events.post(self.agent, name, *arguments, while_=self.route_check())

    def _has_route(self, serial: int) -> bool:
        return serial == self._route_serial
