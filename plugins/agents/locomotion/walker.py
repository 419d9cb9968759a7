"""One agent's legs: its route, the order behind that, and the events that they call for."""

from __future__ import annotations

import functools
import math
from collections.abc import Callable, Sequence
from typing import Any, Protocol

import numpy as np

from outwit.core.saving.forms import saved_part
from outwit.plugins.agents.actor import Actor, peek
from outwit.plugins.agents.bodies import Body
from outwit.plugins.agents.events import Events, run_events
from outwit.plugins.agents.locomotion.itinerary import Itinerary, RouteTables
from outwit.plugins.agents.locomotion.orders import Order
from outwit.plugins.agents.locomotion.planning import Planner, led_by, way_clear
from outwit.plugins.agents.locomotion.records import A_BODY, A_POINT, LINK, THE_WAY
from outwit.plugins.agents.scene import Mask, MayOpen
from outwit.plugins.agents.tables import NO_ROW
from outwit.plugins.space.geometry.parts import Obstacle
from outwit.plugins.space.geometry.points import Floats
from outwit.plugins.space.geometry.tolerances import FLUSH
from outwit.plugins.space.level.level import Level
from outwit.plugins.space.navigation import MeshNavigation, Navigation, Path
from outwit.plugins.space.navigation.costs import CostMap


class Callbacks(Protocol):
    """The game's callbacks: each a list, or one that the game has put in the list's place."""

    on_route_changed: Any
    on_arrived: Any
    on_door_reached: Any


class Commander(Protocol):
    """Whoever gives a walker its routes, and has to hear what becomes of them."""

    def arrived(self) -> bool:
        """It has come to the end of its route. Return whether that is news to the game."""

    def is_short_of_goal(self, feet: Floats) -> bool:
        """Whether an actor that the game has moved near its goal must still come nearer."""

    def displaced(self) -> Events:
        """The game has moved it while it stood, with a destination."""

    def diverted(self, *, keeps_destination: bool) -> Events:
        """It has had to step out of an obstacle's way, or to stop because it has no route."""


@saved_part("to_replan", "to_check")
class Chores:
    """The walkers that `Locomotion` has to attend to in the next frame, oldest first.

    Attributes:
        to_replan: Those that need a new route, and whether that should keep to the old one.
        to_check: Those whose routes may lead through a shut door or a closed area.
    """

    def __init__(self) -> None:
        self.to_replan: dict[Walker, bool] = {}
        self.to_check: dict[Walker, None] = {}


def _no_costs() -> None:
    return None


@saved_part(
    "row",
    "body",
    "itinerary",
    "order",
    "destination",
    "_area_mask",
    "may_open",
    "doors_planned",
    "_leader",
    "_faced",
    "_routes_given",
    "_is_stopping",
)
class Walker:
    """Each method that changes its route returns the events for the caller to run.

    Attributes:
        destination: A place that it is to reach and keep, to which it goes back if it is moved.
        doors_planned: The doors that its route was planned through.
        costs: Gives the weights that its routes are found by now, if there are any.
    """

    def __init__(self, tables: RouteTables, chores: Chores, body: Body, game: Callbacks) -> None:
        self.row = tables.walkers.allocate()
        self.itinerary = Itinerary(tables, self.row)
        self.game = game
        self.commander: Commander
        self.order: Order | None = None
        self.destination: Floats | None = None
        self._area_mask: Mask = None
        self.may_open: MayOpen = False
        self.costs: Callable[[], CostMap | None] = _no_costs
        self.doors_planned: frozenset[str] = frozenset()
        self._bodies, self._scene = tables.bodies, tables.bodies.scene
        self._tables, self._records, self._chores = tables, tables.walkers, chores
        self._leader: Body | None = None
        self._faced: Body | None = None
        self._routes_given = 0
        # Its route only leads off a link or out of a wall, so to reach the end is no arrival.
        self._is_stopping = False
        self._records.write(self.row, leader=NO_ROW)
        self.embody(body)
        self.itinerary.end(body.feet())

    # What it is.

    @property
    def moves(self) -> bool:
        """Whether the world moves its actor."""
        return bool(self._records.column("moves")[self.row])

    @moves.setter
    def moves(self, moves: bool) -> None:
        self._records.write(self.row, moves=bool(moves))

    @property
    def area_mask(self) -> Mask:
        """The navigation areas that its route may enter."""
        return self._area_mask

    @area_mask.setter
    def area_mask(self, mask: Mask) -> None:
        self._tables.remasked += mask != self._area_mask
        self._area_mask = mask

    @property
    def is_on_link(self) -> bool:
        """Whether it has set out on a ladder, a drop or a jump, and not yet landed."""
        return self.itinerary.path is not None and self.itinerary.leg(self.body.feet()) == LINK

    @property
    def desired_velocity(self) -> Floats:
        """The (x, y, z) velocity that it wants now."""
        velocity: Floats = self._records.vector("desired_x")[self.row].copy()
        return velocity

    def embody(self, body: Body) -> None:
        """Walk with this body."""
        self.body = body
        self._records.write(self.row, body=body.row)

    def restrict(self, area_mask: Mask, may_open: MayOpen) -> None:
        """Set where it may go. A route that this forbids is planned again in the next frame."""
        self.area_mask, self.may_open = area_mask, may_open
        self._chores.to_check[self] = None

    def reconsider(self) -> None:
        """Have any route that it is on planned again in the next frame."""
        if self.itinerary.path is not None:
            self._chores.to_replan[self] = False

    def keep(self, destination: Floats | None) -> None:
        """Set its destination. In the next frame its commander hears where it stands."""
        self.destination = destination
        self._records.write(self.row, reports_displacement=destination is not None)
        if self.itinerary.path is None and destination is not None:
            self._records.write(self.row, last_x=math.nan)

    def look_at(self, target: Actor | Floats | None) -> None:
        """Face an actor, an (x, y, z), or else the way that it walks."""
        self._faced = self._swap(self._faced, target if isinstance(target, Actor) else None)
        if self._faced is not None:
            self._records.write(self.row, faces=A_BODY, faced_body=self._faced.row)
        elif isinstance(target, np.ndarray):
            self._records.write(self.row, faces=A_POINT)
            self._records.vector("faced_x")[self.row] = target
        else:
            self._records.write(self.row, faces=THE_WAY, is_turning=False)

    def turn_to(self, direction: Floats) -> None:
        """Turn as if it had last walked this way; with no turn rate, at once."""
        (x, y), actor = direction[:2].tolist(), self.body.actor
        if length := math.hypot(x, y):
            is_gradual = actor.turn_rate < math.inf
            self._records.write(self.row, heading_x=x, heading_y=y, is_turning=is_gradual)
            if not is_gradual:
                actor.forward = np.array((x / length, y / length))

    @property
    def is_turned_by_game(self) -> bool:
        """Whether it has finished its last turn, and yet faces another way."""
        record, (x, y) = self._records.records[self.row], peek(self.body.actor, "forward")[:2]
        dx, dy = record["heading_x"], record["heading_y"]
        angle = math.atan2(x * dy - y * dx, x * dx + y * dy)
        return not record["is_turning"] and abs(angle) > FLUSH

    def close(self) -> None:
        """Give back its rows."""
        self._take_order(None)
        self.look_at(None)
        self._stand()
        self._chores.to_check.pop(self, None)
        self._records.free(self.row)

    # Planning.

    def lead(self, feet: Floats | None = None) -> Floats:
        """The points from its feet to where new routes start: past a link, or out of a wall."""
        return self.itinerary.lead(self.body.feet() if feet is None else feet, self._navigation)

    def planner(self, mask: Mask) -> Planner:
        """Its paths from here, keeping to these areas."""
        return Planner(self._scene, self.body.actor, self.lead(), self.may_open, mask, self.costs)

    def from_here(self, path: Path, mask: Mask) -> Path | None:
        """The path, or one that leads from where the walker is now to its end."""
        if math.dist(self.body.feet(), path.points[0]) <= FLUSH:
            return path
        return self.planner(mask).rejoining(path)

    # Changes of route.

    def set_off(self, path: Path | None, order: Order | None = None) -> Events:
        """Follow a path that starts where it is, or stop. Either way, it first finishes a link."""
        self._take_order(order)
        return self._reroute(path)

    def plan_again(self) -> None:
        """Find a new route to where it is going, before it next moves."""
        self._chores.to_replan[self] = False

    def replan(self, keep_to_route: bool) -> Events:
        """Find a new route to where it was going, or stop."""
        planner, itinerary = self.planner(self.area_mask), self.itinerary
        if self.order is not None:
            self._note_leader()
            return self._reroute(self.order.route(planner))
        if itinerary.path is None or self._is_stopping:
            return self._reroute(None)
        if keep_to_route:
            path = planner.rejoining(itinerary.rest)
        else:
            path = planner.path_to(itinerary.path.points[-1])
        events = [] if path else self.commander.diverted(keeps_destination=False)
        return events + self._reroute(path)

    def step_clear(self, before: Level, added: Sequence[Obstacle]) -> Events:
        """Walk out of obstacles that have just landed on it, and then go on as before."""
        actor, scene, route = self.body.actor, self._scene, self.itinerary.path
        old = scene.services_for(self.may_open, before).navigation(actor, before)
        new = scene.services.navigation(actor, scene.level)
        lead = self.itinerary.lead(self.body.feet(), lambda: old)
        if (escape := way_clear(lead, old, new, added, actor.radius)) is None:
            return []
        goal = self.destination if route is None or self._is_stopping else route.points[-1]
        self._begin(escape, lead, is_escape=True)
        planner = self.planner(self.area_mask)
        if self.order is not None:
            onward = self.order.route(planner)
        else:
            onward = None if goal is None else planner.path_to(goal)
        events = self.commander.diverted(keeps_destination=onward is not None)
        if onward is not None:
            return events + self._reroute(onward)
        return events + self._news(self.game.on_route_changed, escape)

    def arrive(self) -> Events:
        """End its route, at the end."""
        if not self.moves and self.commander.is_short_of_goal(self.body.feet()):
            self.itinerary.reopen()
            return []
        was_stopping = self._is_stopping
        self._stand()
        if was_stopping:
            self.keep(self.destination)
            return self._news(self.game.on_route_changed, None)
        events = self.arrival_news()
        if self.order is not None:
            events += self._news(functools.partial(self._go_on, self.order))
        return events

    def arrival_news(self) -> Events:
        """Tell its commander that it has arrived, and the game if that is news."""
        return self._news(self.game.on_arrived) if self.commander.arrived() else []

    def _reroute(self, path: Path | None) -> Events:
        was_moving, lead = self.itinerary.path is not None, self.lead()
        is_stopping = path is None and len(lead) > 1
        if is_stopping:
            path = led_by(lead, Path(lead[-1:], 0.0))
        self._routes_given += 1
        arrival: Events = []
        if path is None:
            self._stand()
            self.keep(self.destination)
        else:
            self._begin(path, lead)
            self._is_stopping = is_stopping
            if self.itinerary.waypoint is None and self.destination is not None:
                self._stand()
                arrival = self.arrival_news()
            elif self.itinerary.waypoint is None:
                # It arrives in the next frame, or a patrol of one point would call itself for ever.
                self.itinerary.reopen()
        if was_moving or self.itinerary.path is not None:
            return self._news(self.game.on_route_changed, self.itinerary.path) + arrival
        return arrival

    def _begin(self, path: Path, lead: Floats, *, is_escape: bool = False) -> None:
        scene, links = self._scene, None
        if scene.level.links and isinstance(navigation := self._navigation(), MeshNavigation):
            links = navigation.network.arrays[2]
        self.itinerary.begin(path, lead, links, is_escape=is_escape)
        self._routes_given, self._is_stopping = self._routes_given + 1, False
        self.doors_planned = scene.services_for(self.may_open).doors
        self._chores.to_replan.pop(self, None)
        if self.may_open or self.area_mask is not None:
            self._chores.to_check[self] = None
        self._aim(lead[0])

    def _aim(self, feet: Floats) -> None:
        """Point its desired velocity along a new route, keeping what speed it has that way."""
        if (waypoint := self.itinerary.waypoint) is None:
            return
        actor, velocities = self.body.actor, self._records.vector("desired_x")
        way = (waypoint - feet) / max(math.dist(waypoint, feet), FLUSH)
        pace = min(max(float(np.dot(velocities[self.row], way)), 0.0), actor.speed)
        self._records.write(self.row, pace=pace)
        if not velocities[self.row].any() and actor.acceleration == math.inf:
            velocities[self.row] = way * actor.speed

    def _stand(self) -> None:
        self.itinerary.end(self.body.feet())
        self._is_stopping = False
        self._chores.to_replan.pop(self, None)

    def _go_on(self, order: Order) -> None:
        if order is self.order and (path := order.onward(self.planner(self.area_mask))):
            run_events(self._reroute(path))

    def _take_order(self, order: Order | None) -> None:
        if order is not None or self.order is not None:
            self.order, self._leader = (
                order,
                self._swap(self._leader, order.leader if order else None),
            )
            self._records.write(self.row, leader=self._leader.row if self._leader else NO_ROW)
            self._note_leader()

    def _note_leader(self) -> None:
        if self._leader is not None:
            self._records.vector("leader_x")[self.row] = self._leader.feet()

    def _swap(self, old: Body | None, actor: Actor | None) -> Body | None:
        """Hold an actor's body in place of another."""
        new = None if actor is None else self._bodies.hold(actor)
        if old is not None:
            self._bodies.release(old)
        return new

    def _navigation(self) -> Navigation:
        services = self._scene.services_for(self.may_open)
        return services.navigation(self.body.actor, self._scene.level)

    def _news(self, callbacks: Any, *arguments: object) -> Events:
        """An event about the route, which is dropped once a callback has given another route."""
        return [
            functools.partial(self._if_current, self._routes_given, callback, *arguments)
            for callback in ((callbacks,) if callable(callbacks) else callbacks)
        ]

    def _if_current(self, number: int, callback: Callable[..., object], *arguments: object) -> None:
        if number == self._routes_given:
            callback(*arguments)
