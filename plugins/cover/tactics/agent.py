"""The character that a game talks to: a facade over the systems that do its work."""

from __future__ import annotations

import os
from collections.abc import Callable, Collection, Iterable, Mapping, MutableMapping, Sequence
from typing import Any, ClassVar, cast

import attrs
from numpy.typing import ArrayLike

from outwit import (
    Action,
    Decision,
    InputError,
    OutwitError,
    Pipeline,
    Profile,
    blame,
    quote,
)
from outwit.plugins.agents.actor import Actor, peek
from outwit.plugins.agents.costs import as_costs, warn_of_misspellings
from outwit.plugins.agents.events import Callbacks, run_events
from outwit.plugins.agents.locomotion import Follow, Patrol
from outwit.plugins.agents.locomotion.orders import Order
from outwit.plugins.agents.perception import Belief, Noise, Senses, Watcher, latest
from outwit.plugins.agents.pipelines import PipelineOrName
from outwit.plugins.agents.roster import Agent
from outwit.plugins.agents.scene import MayOpen, openable
from outwit.plugins.agents.scheduling import Search
from outwit.plugins.agents.subjects import NamedSubjects
from outwit.plugins.agents.typos import warn_of_typos
from outwit.plugins.agents.world import World, systems_of
from outwit.plugins.cover.query.context import CoverContext
from outwit.plugins.cover.query.settings import Stance
from outwit.plugins.cover.query.spot import HidingSpot
from outwit.plugins.cover.tactics.queries import SearchArea
from outwit.plugins.cover.tactics.retreats import SpotRequest
from outwit.plugins.cover.tactics.state import AgentState
from outwit.plugins.cover.tactics.tracing import traced_order
from outwit.plugins.space.geometry.parts import Door
from outwit.plugins.space.geometry.points import Floats, as_number, as_point
from outwit.plugins.space.navigation import Path

_EVENTS = (
    *("search_started", "search_success", "search_failed", "route_changed", "arrived", "command"),
    *("door_reached", "stuck", "spot_lost", "exposed", "noticed", "lost", "heard"),
)
BehaviourSource = str | os.PathLike[str] | Mapping[str, Any]
CALLBACKS = tuple(f"on_{name}" for name in _EVENTS)


class TacticalAgent(Agent):
    """The AI of one actor, which takes orders, finds routes and cover, and fights.

    Args:
        world: The agent's world, until `world.remove(agent)`.
        actor: The agent's body.
        pipeline: What chooses the agent's spots: a pipeline, a preset's name or a file. The default
            is `cover/default`.
        moves: Whether `world.update` moves the actor. If not, the game moves the actor, at
            `desired_velocity` or towards `next_waypoint`, and `world.update` notices.
        allow_desperate_retreat: Whether a search may use fallbacks whose ids begin "desperate".
        may_open: The names of the doors that the agent may open, or True for all.
        senses: With senses, the agent knows only what it has seen, heard and been told.
        behaviour: The tree that gives the agent its orders: a preset's name, a file or a table.

    Attributes:
        id: A whole number that no other agent of this world has had. A save keeps the id.
        unsaved: In a subclass, the names of the attributes that a save is to leave out.
        on_search_started: Callbacks for when a retreat begins.
        on_search_success: Callbacks that take the spot that a retreat found.
        on_search_failed: Callbacks that take the reason why a retreat found no spot.
        on_route_changed: Callbacks that take the new path, or None if the agent stopped short.
        on_arrived: Callbacks for when the agent reaches the end of a route.
        on_command: Callbacks that take each command of a combat action, such as a `Shot`.
        on_door_reached: Callbacks that take the shut door that the agent is about to open.
        on_stuck: Callbacks for when `is_stuck` becomes true.
        on_spot_lost: Callbacks for when a hazard or a change of the level has spoilt the spot.
        on_exposed: Callbacks for when a threat has got a line to the spot that the agent holds.
        on_noticed: Callbacks that take a threat that the agent has learnt of, or sees again.
        on_lost: Callbacks that take a threat that the agent has lost sight of.
        on_heard: Callbacks that take each `Noise` that the agent hears.
    """

    unsaved: ClassVar[Collection[str]] = ()
    world: World
    id: int
    on_search_started: list[Callable[[], object]]
    on_search_success: list[Callable[[HidingSpot], object]]
    on_search_failed: list[Callable[[str], object]]
    on_route_changed: list[Callable[[Path | None], object]]
    on_arrived: list[Callable[[], object]]
    on_command: list[Callable[[Any], object]]
    on_door_reached: list[Callable[[Door], object]]
    on_stuck: list[Callable[[], object]]
    on_spot_lost: list[Callable[[], object]]
    on_exposed: list[Callable[[], object]]
    on_noticed: list[Callable[[Actor], object]]
    on_lost: list[Callable[[Actor], object]]
    on_heard: list[Callable[[Noise], object]]

    def __init__(
        self,
        world: World,
        actor: Actor,
        pipeline: PipelineOrName | None = None,
        *,
        moves: bool = True,
        allow_desperate_retreat: bool = True,
        may_open: MayOpen = False,
        senses: Senses | None = None,
        behaviour: BehaviourSource | None = None,
    ) -> None:
        systems = systems_of(world)
        pipeline = systems.pipelines.find(pipeline or "cover/default", "cover")
        if may_open is not False:
            openable(world.level, may_open)
        _check_senses(senses)
        if behaviour is not None:
            world.system("behaviours").find(behaviour)
        if pipeline.settings.costs:
            warn_of_misspellings(pipeline.settings.costs, world.surroundings)
        self.world, self._state = world, (state := AgentState(self, systems))
        systems.roster.add(self, _checked_actor(actor, "actor"))
        vars(self).setdefault("id", systems.roster.ids[self])  # A subclass may have its own.
        state.set_pipeline(pipeline)
        self.moves = moves
        self.allow_desperate_retreat = allow_desperate_retreat
        if may_open is not False:
            self.may_open = may_open
        if senses is not None:
            self.senses = senses
        if behaviour is not None:
            world.system("behaviours").assign(self, behaviour)
        systems.introduce_to_game(self)

    def __repr__(self) -> str:
        x, y = peek(self.actor, "position").tolist()[:2]
        return f"<{type(self).__name__} at ({x:.1f}, {y:.1f})>"

    # What the game sets.

    @property
    def actor(self) -> Actor:
        """The agent's body."""
        return self._state.walker.body.actor

    @actor.setter
    def actor(self, actor: Actor) -> None:
        old = self.actor
        self._state.controller.set_actor(_checked_actor(actor, "actor"))
        if self._state.mind is not None:
            self._state.mind.actor_replaced(old)

    @property
    def pipeline(self) -> Pipeline:
        """The pipeline that chooses the agent's spots. A new one applies from the next search."""
        return self._state.queries.pipeline

    @pipeline.setter
    def pipeline(self, pipeline: PipelineOrName) -> None:
        if (pipeline := self._state.queries.find(pipeline)) is not self.pipeline:
            warn_of_misspellings(pipeline.settings.costs, self.world.surroundings)
        self._state.set_pipeline(pipeline)
        if self.current_hiding_spot is None:
            self._state.walker.restrict(self._state.area_mask, self.may_open)

    @property
    def behaviour(self) -> BehaviourSource | None:
        """The tree that gives the agent its orders. Replacing the tree cancels those orders."""
        return self._state.mind.source if self._state.mind else None

    @behaviour.setter
    def behaviour(self, behaviour: BehaviourSource | None) -> None:
        if behaviour is not None:
            self._check_present()
        self.world.system("behaviours").assign(self, behaviour)

    @property
    def threats(self) -> Sequence[Actor]:
        """The actors that the agent hides from and fights; by default, those of hostile teams.

        The game may set a list of its own, and change that list later. None restores the default.
        """
        return self._state.systems.teams.actors(self, "threats")

    @threats.setter
    def threats(self, threats: Sequence[Actor] | None) -> None:
        self._state.systems.teams.give(self, "threats", threats)

    @property
    def allies(self) -> Sequence[Actor]:
        """The agent's friends besides its squad; by default, friendly teams. Set like `threats`."""
        return self._state.systems.teams.actors(self, "allies")

    @allies.setter
    def allies(self, allies: Sequence[Actor] | None) -> None:
        self._state.systems.teams.give(self, "allies", allies)

    @property
    def target(self) -> Actor | None:
        """The actor that the agent fights, or None. Set one, or set None to let the agent pick."""
        return self._state.controller.targeting.target_of(self._state.watcher)

    @target.setter
    def target(self, target: Actor | None) -> None:
        self._state.controller.targeting.order(self._state.watcher, target)

    @property
    def targeting(self) -> Pipeline | None:
        """The utility pipeline that chooses the agent's target, or None for the built-in rule."""
        chooser = self._state.controller.targeting.choosers.get(self._state.watcher)
        return None if chooser is None else chooser.pipeline

    @targeting.setter
    def targeting(self, pipeline: PipelineOrName | Mapping[str, Any] | None) -> None:
        state, toolkit = self._state, self.pipeline.toolkit
        if isinstance(pipeline, Mapping):
            pipeline = toolkit.pipeline(pipeline)
        found = (
            None if pipeline is None else state.systems.pipelines.find(pipeline, "utility", toolkit)
        )
        state.controller.targeting.set_pipeline(state.watcher, found)

    @property
    def fires_at_will(self) -> bool:
        """Whether the agent fires whenever it has a line of fire to its target, walking or not."""
        return self._state.controller.weapons.fires_at_will(self._state.watcher)

    @fires_at_will.setter
    def fires_at_will(self, fires: bool) -> None:
        self._state.controller.weapons.set_fires_at_will(self._state.watcher, bool(fires))

    @property
    def adjusts_stance(self) -> bool:
        """Whether it kneels, stands or leans for a shot, while it is still and fires at will."""
        return self._state.controller.weapons.stances.is_allowed(self._state.watcher)

    @adjusts_stance.setter
    def adjusts_stance(self, adjusts: bool) -> None:
        self._state.controller.weapons.stances.allow(self._state.watcher, bool(adjusts))

    @property
    def senses(self) -> Senses | None:
        """How the agent sees, hears and remembers. With None, it knows where every threat is."""
        return self._state.watcher.senses

    @senses.setter
    def senses(self, senses: Senses | None) -> None:
        _check_senses(senses)
        self._state.watcher.set_senses(senses)

    @property
    def subjects(self) -> MutableMapping[str, Any]:
        """The actors and places that the agent's pipelines and behaviour can refer to, by name."""
        return self._state.queries.subjects

    @subjects.setter
    def subjects(self, subjects: Mapping[str, Any]) -> None:
        if not isinstance(subjects, Mapping):
            raise InputError(f"subjects: expected a mapping of names, got {quote(subjects)}")
        self._state.queries.subjects = NamedSubjects(subjects)

    @property
    def moves(self) -> bool:
        """Whether `world.update` moves the agent's actor."""
        return self._state.walker.moves

    @moves.setter
    def moves(self, moves: bool) -> None:
        self._state.walker.moves = moves

    @property
    def may_open(self) -> MayOpen:
        """The names of the doors that the agent may open, or True for all."""
        return self._state.walker.may_open

    @may_open.setter
    def may_open(self, doors: MayOpen) -> None:
        openable(self.world.level, doors)
        if not isinstance(doors, bool) and self._state.is_present:
            before = () if isinstance(self.may_open, bool) else self.may_open
            new = (name for name in doors if name not in before)
            warn_of_typos("may_open", new, self.world.level.doors)
        self._state.walker.restrict(self._state.walker.area_mask, doors)

    @property
    def costs(self) -> dict[str, float]:
        """What a metre of route costs in each kind of place. These override the pipeline's `costs`.

        A key is the name of a `NavigationArea`, "hazards", "in_view" or "near_threats". Assigning
        new costs replans the current route; an edit in place applies from the next route.
        """
        return self._state.queries.costs

    @costs.setter
    def costs(self, costs: Mapping[str, float]) -> None:
        before, self._state.queries.costs = self.costs, as_costs(costs)
        if self.costs != before:
            warn_of_misspellings(self.costs, self.world.surroundings)
            self._state.walker.replan_if_moving()

    @property
    def allow_desperate_retreat(self) -> bool:
        """Whether a search may use the fallbacks whose ids start with "desperate"."""
        return self._state.queries.allows_desperate_retreat

    @allow_desperate_retreat.setter
    def allow_desperate_retreat(self, allowed: bool) -> None:
        self._state.queries.allows_desperate_retreat = allowed

    @property
    def eye_height(self) -> float:
        """The actor's eye height, which may be set here too."""
        return self.actor.eye_height

    @eye_height.setter
    def eye_height(self, height: float) -> None:
        self.actor.eye_height = height

    # Its state.

    @property
    def squad(self) -> Any:
        """The agent's `Squad`, or None."""
        reservations = self._state.controller.reservations
        return reservations and reservations.squad

    @property
    def doing(self) -> tuple[str, ...]:
        """The ids of the behaviour's running nodes, root first; ("ordered",) on a game's order."""
        return self._state.mind.doing if self._state.mind else ()

    @property
    def facts(self) -> Mapping[str, Any]:
        """A live view of the facts that a behaviour's `when` can test."""
        return self._state.percepts

    @property
    def is_searching(self) -> bool:
        """Whether a retreat has begun and has not yet succeeded, failed or been cancelled."""
        return self._state.retreats.is_searching

    @property
    def is_moving(self) -> bool:
        """Whether the agent has an unfinished route."""
        return self._state.walker.route.is_active

    @property
    def is_stuck(self) -> bool:
        """Whether the agent has got no nearer its goal for some seconds, and has no other way.

        The agent keeps its route, and goes on when the way is free.
        """
        return self._state.walker.is_stuck

    @property
    def is_on_link(self) -> bool:
        """Whether the agent is on a ladder, a drop or a jump. New orders wait until it is off."""
        return self._state.walker.is_on_link

    @property
    def is_acting(self) -> bool:
        """Whether a combat action is under way."""
        return self._state.controller.is_acting

    @property
    def is_threatened(self) -> bool:
        """Whether a threat has line of sight to the agent, ignoring view cones."""
        return self._state.systems.perception.exposure.is_threatened(self._state.watcher)

    @property
    def is_in_cover(self) -> bool:
        """Whether the agent has reached its spot and is still there, hidden or not."""
        return self._state.controller.holder.is_in_cover

    @property
    def has_valid_hiding_spot(self) -> bool:
        """Whether the agent has a spot, reached or not."""
        return self._state.controller.holder.spot is not None

    @property
    def current_hiding_spot(self) -> HidingSpot | None:
        """The spot that the agent is in, or on its way to."""
        return self._state.controller.holder.spot

    @property
    def time_in_cover(self) -> float:
        """The seconds since the agent reached its spot, or 0 out of cover."""
        return self._state.controller.holder.time_in_cover

    @property
    def stance(self) -> Stance:
        """The agent's stance: "crouching" in a spot that needs it or kneeling, else "standing"."""
        controller = self._state.controller
        return "crouching" if controller.walker.body.is_kneeling else controller.holder.stance

    @property
    def position_history(self) -> tuple[Floats, ...]:
        """The last five spots that the agent reached, oldest first."""
        return self._state.controller.holder.history

    @property
    def last_known_threat_position(self) -> Floats | None:
        """Where the agent last saw a threat, as of the last update or retreat."""
        sightings = list(
            filter(None, self._state.watcher.sightings(self._state.watcher.threats.actors))
        )
        return latest(sightings, self._state.walker.body.feet()).position if sightings else None

    @property
    def last_decision(self) -> Decision | None:
        """The decision that the agent last acted on. Its `explain()` says why that spot won."""
        return self._state.retreats.last_decision

    @property
    def route(self) -> Path | None:
        """The path that the agent is following."""
        return self._state.walker.route.path

    @property
    def next_waypoint(self) -> Floats | None:
        """The (x, y, z) to move towards, while the agent has a route."""
        return self._state.walker.next_waypoint

    @property
    def desired_velocity(self) -> Floats:
        """The velocity at which the game should move the actor, in m/s, avoidance included."""
        return self._state.walker.desired_velocity

    # Questions. None of them changes anything.

    def can_see(self, actor: Actor) -> bool:
        """Whether an actor's head or centre is in the agent's view cone, range and sight."""
        return self._state.systems.perception.can_see(
            self._state.watcher, _checked_actor(actor, "can_see")
        )

    def belief(self, threat: Actor) -> Belief:
        """What the agent believes about one of its threats. The agent must have senses."""
        self._sensing()
        return Belief(self._state, _checked_actor(threat, "belief"))

    def re_evaluate_current_spot(self) -> bool:
        """Whether the agent's spot still hides it from every threat. This costs a few rays."""
        if (spot := self.current_hiding_spot) is None:
            return False
        context = self.context()
        return not context.in_view(spot.position, context.heights(spot.stance))[0]

    def can_find_hiding_spot(self, profile: Profile | None = None) -> bool:
        """Whether a retreat would succeed now."""
        return bool(self.top_hiding_spots(profile=profile))

    def top_hiding_spots(
        self,
        count: int = 1,
        *,
        profile: Profile | None = None,
        area: SearchArea | None = None,
        exhaustive: bool = False,
    ) -> list[HidingSpot]:
        """The best spots, best first. The first is what `retreat_to_hide` would choose now.

        Args:
            count: How many at most.
            profile: Changes to the pipeline for this search.
            area: The centre and the radius of a circle to search in, and keep within.
            exhaustive: Run every scorer on every candidate. The result is the same.
        """
        query = self._state.queries.query(count, profile, area)
        return self._spots_of(query.pipeline.run(query.context, count, exhaustive))

    def top_hiding_spots_async(
        self, count: int = 1, *, profile: Profile | None = None, area: SearchArea | None = None
    ) -> Search[list[HidingSpot]]:
        """`top_hiding_spots` while the game goes on, over a snapshot that is taken now."""
        return self.query_async(self.pipeline, count, profile=profile, area=area)

    def query(
        self,
        pipeline: PipelineOrName,
        top: int | None = 1,
        *,
        profile: Profile | None = None,
        area: SearchArea | None = None,
    ) -> list[HidingSpot]:
        """The best `top` spots, best first (None for all), by any pipeline, preset or file."""
        query = self._state.queries.query(top, profile, area, self._state.queries.find(pipeline))
        return self._spots_of(query.pipeline.run(query.context, top))

    def query_async(
        self,
        pipeline: PipelineOrName,
        top: int | None = 1,
        *,
        profile: Profile | None = None,
        area: SearchArea | None = None,
    ) -> Search[list[HidingSpot]]:
        """`query` while the game goes on, over a snapshot that is taken now."""
        state = self._state
        request = SpotRequest(state, False, top, profile, area, state.queries.find(pipeline))
        return Search(state.systems.scheduler, state.queries.id, request.query(), request)

    def context(self, area: SearchArea | None = None) -> CoverContext:
        """A snapshot of the world as the agent knows it, for `Pipeline.run`."""
        return self._state.queries.context(area)

    # Commands. Each takes the place of the last.

    def retreat_to_hide(
        self, profile: Profile | None = None, *, area: SearchArea | None = None
    ) -> HidingSpot | None:
        """Search now, and set off for the best spot. If there is none, the last order stands."""
        return self._state.retreats.now(self._retreat(profile, area))

    def retreat_to_hide_in_area(
        self, centre: ArrayLike, radius: float, profile: Profile | None = None
    ) -> HidingSpot | None:
        """`retreat_to_hide`, to a spot within a circle."""
        return self.retreat_to_hide(profile, area=(centre, radius))

    def retreat_to_hide_async(
        self, profile: Profile | None = None, *, area: SearchArea | None = None
    ) -> Search[HidingSpot]:
        """`retreat_to_hide` while the game goes on. This replaces any search in flight."""
        return self._state.retreats.later(self._retreat(profile, area))

    def reposition(
        self,
        pipeline: PipelineOrName,
        *,
        profile: Profile | None = None,
        area: SearchArea | None = None,
    ) -> HidingSpot | None:
        """As `retreat_to_hide`, by any pipeline, preset or file. `self.pipeline` is unchanged."""
        return self._state.retreats.now(
            self._retreat(profile, area, self._state.queries.find(pipeline))
        )

    def reposition_async(
        self,
        pipeline: PipelineOrName,
        *,
        profile: Profile | None = None,
        area: SearchArea | None = None,
    ) -> Search[HidingSpot]:
        """`reposition` while the game goes on. This replaces any search in flight."""
        return self._state.retreats.later(
            self._retreat(profile, area, self._state.queries.find(pipeline))
        )

    @traced_order
    def move_to_spot(self, spot: HidingSpot) -> bool:
        """Set off for a spot, whoever found it. False if there is no route, or an ally has it."""
        if not isinstance(spot, HidingSpot):
            raise InputError(f"expected a HidingSpot, got {quote(spot)}; move_to takes a point")
        self._check_present()
        is_free = self._state.controller.is_free(spot)
        if path := is_free and self._state.walker.from_here(spot.path, self._state.area_mask):
            self._set_off(path, spot=attrs.evolve(spot, path=path))
        return bool(path)

    @traced_order
    def move_to(self, point: ArrayLike, *, nearest: bool = False) -> bool:
        """Give up any spot and set off for a point. False, and no change, if there is no route.

        With `nearest`, the agent goes as near as it can to a point that is out of reach.
        """
        self._check_present()
        goal = as_point(point, "the goal")
        if path := self._state.walker.planner(self._state.area_mask).path_to(goal, nearest=nearest):
            self._set_off(path)
        return path is not None

    @traced_order
    def follow(self, actor: Actor, distance: float = 2.0) -> None:
        """Keep within `distance` metres' walk of an actor, or as near as the agent can get."""
        self._check_present()
        leader = self._state.as_known(_checked_actor(actor, "follow"))
        order = Follow(leader, as_number(distance, "distance", 0))
        self._set_off(order.route(self._state.walker.planner(self._state.area_mask)), order=order)

    @traced_order
    def patrol(self, points: Iterable[ArrayLike]) -> bool:
        """Go round the points for ever, skipping any out of reach. False if all of them are."""
        self._check_present()
        order = Patrol(points)
        if path := order.route(self._state.walker.planner(self._state.area_mask)):
            self._set_off(path, order=order)
        return path is not None

    @traced_order
    def look_at(self, target: Actor | ArrayLike | None) -> None:
        """Face an actor or a point, except to aim. With None, face the way ahead or the target."""
        if target is not None and not isinstance(target, Actor):
            target = self.world.level.ground(as_point(target, "look_at"))[0]
        self._state.controller.announce("gaze")
        self._state.controller.facing.look_at(
            self._state.as_known(target) if isinstance(target, Actor) else target
        )

    @traced_order
    def perform(self, action: Action | str) -> bool:
        """Start a combat action, or one by name, at the agent's spot. False if unavailable."""
        self._check_present()
        if isinstance(action, str):
            action = self.pipeline.action(action)
        if not isinstance(action, Action):
            raise InputError(f"expected an action or its name, got {quote(action)}")
        context, spot = self.context(), self.current_hiding_spot
        if not action.is_available(context, spot):
            return False
        try:
            command = action.perform(context, spot)
        except Exception as error:
            raise blame(action, error) from error
        run_events(self._state.controller.perform(action, command))
        return True

    @traced_order
    def stop_action(self) -> None:
        """End any combat action. The agent keeps its spot, and its route there."""
        run_events(self._state.controller.interrupt())

    def cancel_search(self) -> None:
        """Drop the search in flight, if there is one. The agent keeps moving."""
        self._state.retreats.cancel()

    @traced_order
    def stop_and_clear(self) -> None:
        """Drop the agent's search, action, route and spot."""
        self._set_off(None)

    def inform(
        self, threat: Actor, position: ArrayLike, *, velocity: ArrayLike = (0, 0), age: float = 0.0
    ) -> None:
        """Tell the agent where a threat was `age` seconds ago, as an alarm or a hit would."""
        watcher, place = self._sensing(), self.world.level.ground(as_point(position, "position"))[0]
        if _checked_actor(threat, "inform") in self._state.systems.roster.removed:
            return  # A bullet may outlive whoever fired it.
        if not watcher.is_threat(threat):
            raise InputError("inform: the actor is not one of the agent's threats")
        motion, age = [*as_point(velocity, "velocity"), 0.0][:3], as_number(age, "age", 0)
        run_events(self._state.systems.perception.inform(watcher, threat, place, motion, age))

    def forget_threat_location(self) -> None:
        """Forget where each threat was last seen."""
        self._state.watcher.forget()

    def _retreat(
        self, profile: Profile | None, area: SearchArea | None, pipeline: Pipeline | None = None
    ) -> SpotRequest:
        self._check_present()
        return SpotRequest(self._state, True, 1, profile, area, pipeline)

    def _spots_of(self, decision: Decision) -> list[HidingSpot]:
        self._state.systems.trace(self, "queried", decision)
        return cast("list[HidingSpot]", decision.choices)

    def _sensing(self) -> Watcher:
        if self.senses is None:
            raise InputError("the agent has no senses; make it with senses=Senses()")
        return self._state.watcher

    def _set_off(
        self, path: Path | None, *, spot: HidingSpot | None = None, order: Order | None = None
    ) -> None:
        run_events(self._state.set_off(path, spot, order))

    def _check_present(self) -> None:
        if not self._state.is_present:
            raise OutwitError("the agent has been removed from its world")


for _name in CALLBACKS:
    setattr(TacticalAgent, _name, Callbacks(_name))


def unfilled_agent(cls: type[TacticalAgent], world: World) -> TacticalAgent:
    """An agent that a save is about to fill. It has no parts, and `__init__` is not called."""
    agent = object.__new__(cls)
    agent.world, agent._state = world, AgentState(agent, systems_of(world))
    return agent


def state_of(agent: TacticalAgent) -> AgentState:
    """The parts behind an agent, for the rest of the domain."""
    return agent._state


def _check_senses(senses: Senses | None) -> None:
    if senses is not None and not isinstance(senses, Senses):
        raise InputError(f"senses: expected Senses(...) or None, got {quote(senses)}")


def _checked_actor(actor: Actor, what: str) -> Actor:
    if not isinstance(actor, Actor):
        raise InputError(f"{what}: expected an Actor, got {quote(actor)}")
    return actor
