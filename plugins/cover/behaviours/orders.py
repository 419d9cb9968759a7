"""The built-in actions of a world's trees. Each gives an order, and waits for its end."""

from __future__ import annotations

import math
from typing import Any

import attrs
import numpy as np
from attrs.validators import ge, gt, optional

from outwit import Action, Pipeline, convert
from outwit.plugins.behaviour import Status, Task, Tick
from outwit.plugins.behaviour.tasks import FAILURE, RUNNING, SUCCESS, Wait
from outwit.plugins.cover.behaviours.mind import Mind, mind_of
from outwit.plugins.cover.behaviours.targets import members_for
from outwit.plugins.cover.query.formations import Shape
from outwit.plugins.cover.tactics.agent import TacticalAgent, state_of
from outwit.plugins.cover.tactics.percepts import Member
from outwit.plugins.cover.tactics.squad import join_march

# `move_to` plans again when its subject has moved this many metres.
_REPLAN_DISTANCE = 1.0
# A route that ends this near to a goal, in metres, leads there.
_GOAL_TOLERANCE = 0.5
# A lane in a formation takes many paths to plan, so it counts as this many more orders.
_EXTRA_ORDERS_FOR_A_LANE = 3
# `move_to` has reached an actor once their bodies are this many metres apart.
_MEETING_GAP = 0.4
# For the last so many seconds of the way it looks in every frame, or it would walk into the actor.
_MEETING_TIME = 0.3

# A squad whose goal is farther than this inside a wall, in metres, goes there in no formation.
_MARCH_GOAL_REACH = 30.0

_Point = tuple[float, ...]


def _speed() -> Any:
    return attrs.field(default=None, validator=optional(gt(0)))


def _nearest(tick: Tick, subject: str) -> Member | None:
    return state_of(tick.character).percepts.nearest_of(members_for(tick, subject))


def _with_speed(mind: Mind, speed: float | None) -> None:
    if speed is not None:
        mind.set_speed(speed)


def outcome(mind: Mind) -> Status:
    """How the current task's orders stand. They fail at once if the agent is stuck."""
    setback, agent = mind.control.setback, mind.agent
    if mind.controls("route"):
        if mind.is_busy and setback != "stuck":
            return RUNNING
    elif not mind.controls("action"):
        return FAILURE  # Another node of a `parallel` has given an order since.
    elif agent.is_acting:
        return RUNNING
    return FAILURE if setback else SUCCESS


def _standing_place(agent: TacticalAgent, goal: _Point) -> _Point:
    """The goal, or if that is in a wall, the walkable point beside it: one for the whole squad."""
    leader = state_of(agent.squad.leader if agent.squad else agent)
    navigation = leader.walker.planner(leader.area_mask).navigation
    if navigation.snap(goal)[1][0]:
        return goal
    places, is_found = navigation.nearest(goal, _MARCH_GOAL_REACH, agent.world.level.headroom)
    return tuple(places[0].tolist()) if is_found[0] else goal


@attrs.frozen
class MoveTo(Task):
    """Walks to the nearest member of a subject, and changes course if that moves.

    With a `formation`, the agent walks in its slot among the squad mates who have the same goal.
    Its state is where the member was, and the end of the route.
    """

    subject: str
    nearest: bool = False
    formation: Shape | tuple[tuple[float, float], ...] | None = None
    speed: float | None = _speed()

    def start(self, tick: Tick) -> Any:
        state: list[_Point] = []
        if (member := _nearest(tick, self.subject)) is None:
            return FAILURE
        if self._has_met(tick, member):
            return SUCCESS
        return state if self._set_off(mind_of(tick.character), member, state) else FAILURE

    def step(self, tick: Tick, state: list[_Point]) -> Status:
        mind = mind_of(tick.character)
        if (member := _nearest(tick, self.subject)) is None or not mind.controls("route"):
            return FAILURE
        if self._has_met(tick, member):
            return SUCCESS
        if math.dist(member.position, state[0]) > _REPLAN_DISTANCE:
            return RUNNING if self._set_off(mind, member, state) else FAILURE
        if (status := outcome(mind)) is not SUCCESS:
            return status
        controller = state_of(mind.agent).controller
        march = controller.formations.march_of(controller.walker) if self.formation else None
        if march is not None and march.has(controller.walker):
            return SUCCESS
        return SUCCESS if mind.has_reached(np.array(state[1]), _GOAL_TOLERANCE) else FAILURE

    def to_save(self, tick: Tick, state: list[_Point]) -> Any:
        return list(map(list, state))

    def from_save(self, tick: Tick, data: Any) -> list[_Point]:
        return list(convert(data, tuple[tuple[float, float, float], tuple[float, float, float]]))

    def _has_met(self, tick: Tick, member: Member) -> bool:
        """Whether the agent is beside an actor. Going on would only make that one step aside."""
        if member.actor is None:
            return False
        parts, own = state_of(tick.character), tick.character.actor
        reach = own.radius + member.actor.radius + _MEETING_GAP
        if (gap := math.dist(member.position, parts.walker.body.feet()) - reach) > 0:
            if gap < own.speed * _MEETING_TIME:
                mind_of(tick.character).wake()
            return False
        path = parts.walker.planner(parts.area_mask).path_to(np.array(member.position))
        return path is not None and path.length <= reach

    def _set_off(self, mind: Mind, member: Member, state: list[_Point]) -> bool:
        _with_speed(mind, self.speed)
        agent, goal = mind.agent, member.position
        march_goal = _standing_place(agent, goal) if self.formation and self.nearest else goal
        if self.formation and join_march(agent, march_goal, self.formation):
            if mind.controls("route"):
                mind.work += _EXTRA_ORDERS_FOR_A_LANE
            else:  # The agent was on this march already.
                mind.ordered("route")
        elif (self.formation and not self.nearest) or not agent.move_to(goal, nearest=self.nearest):
            mind.work += 1  # A search that finds no route is the dearest of all.
            return False
        end = np.array(agent.route.points[-1] if agent.route else goal)
        mind.control.route_end = end
        state[:] = member.position, tuple(end.tolist())
        return True


@attrs.frozen
class Follow(Task):
    """Keeps within `distance` of a subject's nearest actor, for as long as that is a member."""

    subject: str
    distance: float = attrs.field(default=2.0, validator=ge(0))
    speed: float | None = _speed()

    def start(self, tick: Tick) -> Any:
        member, mind = _nearest(tick, self.subject), mind_of(tick.character)
        if member is None or member.actor in (None, mind.agent.actor):
            return FAILURE
        assert member.actor is not None
        _with_speed(mind, self.speed)
        mind.agent.follow(member.actor, self.distance)
        return True

    def step(self, tick: Tick, state: object) -> Status:
        parts = state_of(tick.character)
        if not mind_of(tick.character).controls("route"):
            return FAILURE
        followed = parts.walker.order and parts.walker.order.leader
        members = (each.actor for each in members_for(tick, self.subject) if each.actor)
        if any(parts.as_known(actor) is followed for actor in members):
            return RUNNING
        return FAILURE if self.start(tick) is FAILURE else RUNNING

    def to_save(self, tick: Tick, state: object) -> bool:
        return True


@attrs.frozen
class Patrol(Task):
    """Goes round a subject's members in their order, from the nearest, until it is interrupted."""

    subject: str
    speed: float | None = _speed()

    def start(self, tick: Tick) -> Any:
        mind, parts = mind_of(tick.character), state_of(tick.character)
        points = [each.position for each in members_for(tick, self.subject)]
        feet = parts.walker.body.feet().tolist()
        first = min(range(len(points)), key=lambda row: math.dist(points[row], feet), default=0)
        _with_speed(mind, self.speed)
        return mind.agent.patrol(points[first:] + points[:first]) or FAILURE

    def step(self, tick: Tick, state: object) -> Status:
        is_ordered = state_of(tick.character).walker.order is not None
        return RUNNING if is_ordered and mind_of(tick.character).controls("route") else FAILURE

    def to_save(self, tick: Tick, state: object) -> bool:
        return True


@attrs.frozen
class LookAt(Wait):
    """Faces a subject's nearest member for some `seconds`, or until it is interrupted."""

    subject: str = attrs.field(kw_only=True)

    def step(self, tick: Tick, state: float) -> Status:
        if (member := _nearest(tick, self.subject)) is None:
            return FAILURE
        agent, mind = tick.character, mind_of(tick.character)
        parts = state_of(agent)
        faced = parts.controller.facing.looks_at
        if isinstance(faced, np.ndarray):
            is_faced = member.actor is None and np.array_equal(faced, member.position)
        else:
            is_faced = member.actor is not None and faced is parts.as_known(member.actor)
        if is_faced and mind.controls("gaze"):
            return super().step(tick, state)
        # What the game has told the agent to face comes first.
        if "gaze" in mind.control.owners or faced is None:
            agent.look_at(member.actor or member.position)
        return super().step(tick, state)


@attrs.frozen
class Reposition(Task):
    """Searches with a pipeline, goes to the best spot, and does the pipeline's action there.

    With a `replan_distance`, it searches again whenever its target has moved that far. Its state
    holds where the target was at the last search.
    """

    pipeline: Any = None
    replan_distance: float | None = attrs.field(default=None, validator=optional(gt(0)))
    speed: float | None = _speed()

    def start(self, tick: Tick) -> list[float]:
        pipeline: Pipeline = self.pipeline or tick.character.pipeline
        _with_speed(mind_of(tick.character), self.speed)
        tick.character.reposition_async(pipeline)
        target = self._watched(tick)
        return list(target.position) if target else []

    def step(self, tick: Tick, state: list[float]) -> Status:
        agent = tick.character
        if (status := outcome(mind_of(agent))) is not RUNNING:
            return status if agent.has_valid_hiding_spot else FAILURE
        target = self._watched(tick)
        if target and not agent.is_searching:
            moved = math.dist(target.position, state) if len(state) == 3 else math.inf
            if moved > (self.replan_distance or math.inf):
                state[:] = self.start(tick)
        return RUNNING

    def to_save(self, tick: Tick, state: list[float]) -> list[float]:
        return list(state)

    def from_save(self, tick: Tick, data: Any) -> list[float]:
        return convert(data, list[float])

    def _watched(self, tick: Tick) -> Member | None:
        """The target that the pipeline has, if its moves matter."""
        return state_of(tick.character).percepts.nearest("target") if self.replan_distance else None


@attrs.frozen
class Perform(Task):
    """Does a combat action at the agent's spot. It fails if the action is not available."""

    action: Action

    def start(self, tick: Tick) -> Any:
        return tick.character.perform(self.action) or FAILURE

    def step(self, tick: Tick, state: object) -> Status:
        return outcome(mind_of(tick.character))

    def to_save(self, tick: Tick, state: object) -> bool:
        return True


@attrs.frozen
class FireAtWill(Task):
    """Sets the agent's `fires_at_will` to a `value`, and its `adjusts_stance` if that is given.

    The agent keeps both after the node has ended.
    """

    value: bool = True
    adjusts_stance: bool | None = None

    def start(self, tick: Tick) -> Status:
        tick.character.fires_at_will = self.value
        if self.adjusts_stance is not None:
            tick.character.adjusts_stance = self.adjusts_stance
        return SUCCESS

    def step(self, tick: Tick, state: object) -> Status:
        return SUCCESS


BUILT_IN = {
    "fire_at_will": FireAtWill,
    "move_to": MoveTo,
    "follow": Follow,
    "patrol": Patrol,
    "look_at": LookAt,
    "reposition": Reposition,
}
