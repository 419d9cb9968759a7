"""Agents that move together, and keep out of one another's spots."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import Any, cast

import numpy as np
from numpy.typing import ArrayLike

from outwit import InputError, Profile, quote
from outwit.plugins.agents.actor import Actor
from outwit.plugins.agents.events import Events, run_events
from outwit.plugins.agents.locomotion import Follow, Walker
from outwit.plugins.agents.locomotion.goal_slots import slot_spacing
from outwit.plugins.agents.locomotion.planning import Planner
from outwit.plugins.cover.query.spot import HidingSpot
from outwit.plugins.cover.tactics.agent import TacticalAgent, state_of
from outwit.plugins.cover.tactics.formations.march import March
from outwit.plugins.cover.tactics.formations.slots import Formation, offsets_of
from outwit.plugins.cover.tactics.reservations import Reservations
from outwit.plugins.cover.tactics.retreats import SpotRequest
from outwit.plugins.cover.tactics.state import AgentState
from outwit.plugins.cover.tactics.tracing import traced_order
from outwit.plugins.space.geometry.points import Floats, as_number, as_point
from outwit.saving import Kind, attributes_of, set_attributes


class Squad:
    """Agents of one world that count as allies and never share a spot, whatever their pipelines.

    A member holds a spot from the moment of choosing it. The spot is freed when the member takes
    another, stops, moves elsewhere or leaves the squad.

    Args:
        members: The agents, in the order of their formation slots.
        leader: One of the members; by default the first. If the leader leaves, the next one leads.
        spacing: The least distance between two members' spots, in metres; a body's width if
            that is more.
    """

    def __init__(
        self,
        members: Iterable[TacticalAgent] = (),
        leader: TacticalAgent | None = None,
        *,
        spacing: float = 1.0,
    ) -> None:
        self._reservations = Reservations(self, as_number(spacing, "spacing", 0.001))
        self._members: list[TacticalAgent] = []
        self.add(*members)
        if leader is not None:
            self.leader = leader

    def __repr__(self) -> str:
        return f"<Squad of {len(self._members)}>"

    @property
    def spacing(self) -> float:
        """The least distance between two members' spots, in metres."""
        return self._reservations.spacing

    @spacing.setter
    def spacing(self, metres: float) -> None:
        self._reservations.spacing = as_number(metres, "spacing", 0.001)

    @property
    def members(self) -> tuple[TacticalAgent, ...]:
        """The members in the order of their formation slots, with the leader first."""
        return tuple(self._members)

    @property
    def leader(self) -> TacticalAgent | None:
        """The member around whom the squad's formations are laid out."""
        return self._members[0] if self._members else None

    @leader.setter
    def leader(self, agent: TacticalAgent) -> None:
        self.add(agent)
        self._line_up(sorted(self._members, key=lambda member: member is not agent))

    def add(self, *agents: TacticalAgent) -> None:
        """Move agents into this squad. A newcomer gives up a spot that a member already holds."""
        for agent in agents:
            is_agent = isinstance(agent, TacticalAgent)
            is_present = is_agent and state_of(agent).is_present
            if not is_present or agent.world is not (self.leader or agent).world:
                raise InputError(f"expected an agent of the squad's world, got {quote(agent)}")
            if agent.squad is not self:
                if agent.squad is not None:
                    agent.squad.remove(agent)
                self._enlist(agent)
                if (spot := agent.current_hiding_spot) and not self.is_free(spot, agent):
                    agent.stop_and_clear()

    def remove(self, *agents: TacticalAgent) -> None:
        """Let agents go, which frees their spots."""
        for agent in agents:
            if agent in self._members:
                self._line_up([member for member in self._members if member is not agent])
                state_of(agent).controller.reservations = None
                state_of(agent).controller.formations.forget(state_of(agent).walker)
                state_of(agent).watcher.join(None)

    def is_free(self, spot: HidingSpot, agent: TacticalAgent) -> bool:
        """Whether no member but `agent` holds this spot, or one too near it."""
        return self._reservations.is_free(spot, state_of(agent).controller.holder)

    def take_cover(
        self, profile: Profile | None = None
    ) -> Mapping[TacticalAgent, HidingSpot | None]:
        """Send each member to its own spot, leader first. Returns each member's spot, or None."""
        states = list(map(state_of, self._members))
        for state in states:
            state.retreats.owed = SpotRequest(state, is_retreat=True, profile=profile)
        try:
            return {m: m.retreat_to_hide(profile) for m in self.members if m.squad is self}
        finally:
            for state in states:
                state.retreats.owed = None

    @traced_order
    def move_to(
        self, point: ArrayLike, formation: Formation | None = None
    ) -> Mapping[TacticalAgent, bool]:
        """Send the leader to a point, and each other member to a place of its own nearby.

        Returns whether each member has set off. A member with no route keeps its last order.

        Args:
            point: The leader's goal.
            formation: A shape to keep on the way, such as "line", "column" or "wedge", whose slots
                go to the members nearest them. Or the (right, ahead) metres from the leader of
                each other member, in the order of `members`.
        """
        goal, states = as_point(point, "the goal"), list(map(state_of, self._members))
        if formation is None:
            return self._gather(goal, states)
        planners = {state.walker: state.walker.planner(state.area_mask) for state in states}
        events, have_set_off = Events(), dict.fromkeys(self._members, False)
        if march := self._plan_march(goal, formation, planners):
            for state in states:
                if (joined := _join(march, state, planners[state.walker])) is not None:
                    have_set_off[state.agent] = True
                    events += joined
        run_events(events)
        return have_set_off

    @traced_order
    def follow(self, actor: Actor, distance: float = 2.0) -> None:
        """Have each member keep within `distance` metres' walk of an actor, or as near as it can.

        If the actor is a member's own, that member keeps its last order.
        """
        if not isinstance(actor, Actor):
            raise InputError(f"follow: expected an Actor, got {quote(actor)}")
        order = Follow(actor, as_number(distance, "distance", 0))
        orders, events = dict[Walker, Follow](), Events()
        states = [state_of(member) for member in self._members if member.actor is not actor]
        for state in states:
            known = state.as_known(actor)
            orders[state.walker] = order if known is actor else Follow(known, order.distance)
            events += state.release()
        if states:
            run_events(events + states[0].systems.locomotion.follow(orders))

    def _gather(self, goal: Floats, states: list[AgentState]) -> dict[TacticalAgent, bool]:
        def release(walker: Walker) -> Events:
            state = state_of(walker.agent)
            state.controller.formations.forget(walker)
            return state.release()

        if not states:
            return {}
        masks = {state.walker: state.area_mask for state in states}
        started, events = states[0].systems.locomotion.send(masks, goal, self.spacing, release)
        have_set_off = {walker.agent: walker in started for walker in masks}
        run_events(events)
        return have_set_off

    def _offsets(self, formation: Formation) -> Floats:
        radius = max((member.actor.radius for member in self._members), default=0.0)
        return offsets_of(formation, len(self._members), slot_spacing(self.spacing, radius))

    def _plan_march(
        self, goal: Floats, formation: Formation, planners: Mapping[Walker, Planner]
    ) -> March | None:
        offsets = self._offsets(formation)
        if self.leader is None:
            return None
        goal = self.leader.world.level.ground(goal)[0]
        if march := March.plan(goal, offsets, planners, by_side=isinstance(formation, str)):
            leader, *others = self._members
            state_of(leader).controller.formations.add(march)
            others.sort(key=lambda member: march.slots[state_of(member).walker])
            self._line_up([leader, *others])
        return march

    def _enlist(self, agent: TacticalAgent) -> None:
        state = state_of(agent)
        if self.leader is not None:
            state.watcher.join(state_of(self.leader).watcher)
        self._members.append(agent)
        self._reservations.holders.append(state.controller.holder)
        state.controller.reservations = self._reservations

    def _line_up(self, members: list[TacticalAgent]) -> None:
        self._members = members
        self._reservations.holders = [state_of(member).controller.holder for member in members]


def join_march(agent: TacticalAgent, point: ArrayLike, formation: Formation) -> bool:
    """Send one member on its squad's march to a point, which is planned if there is none.

    It changes nothing for a member that is on that march, or at its place. Any other command takes
    the member out of the march, and the rest go on. An agent in no squad just moves to the point.
    Returns False if the agent has no route.
    """
    squad: Squad | None = agent.squad
    state, goal = state_of(agent), agent.world.level.ground(as_point(point, "the goal"))[0]
    if squad is None:
        route = agent.route
        return bool(route and np.array_equal(route.points[-1], goal)) or agent.move_to(goal)
    march = state.controller.formations.march_of(state.walker)
    is_current = (
        march is not None
        and np.array_equal(march.goal, goal)
        and np.array_equal(march.offsets[: len(squad.members)], squad._offsets(formation))
    )
    if march and is_current and march.has(state.walker):
        return True
    events, order = Events(), ("move_to", (goal,), {"formation": formation})
    state.systems.trace(agent, "ordered", *order)
    if not is_current:
        states = list(map(state_of, squad.members))
        planners = {each.walker: each.walker.planner(each.area_mask) for each in states}
        # Those who are on their way to this goal go on, in their new slots.
        marches = [(each, each.controller.formations.march_of(each.walker)) for each in states]
        going = [s for s, m in marches if m and np.array_equal(m.goal, goal) and m.has(s.walker)]
        march = squad._plan_march(goal, formation, planners)
        for mate in going:
            if march and mate is not state:
                events += _join(march, mate, planners[mate.walker], is_new_order=False) or []
    joined = _join(march, state, state.walker.planner(state.area_mask)) if march else None
    if joined is None:
        state.systems.trace(agent, "refused", *order)
    run_events(events + (joined or []))
    return joined is not None


def _join(
    march: March, state: AgentState, planner: Planner, *, is_new_order: bool = True
) -> Events | None:
    """Set a member off in its lane. It is None if the member has no route."""
    if (route := march.route(state.walker, planner)) is None:
        return None
    if is_new_order:
        events = state.set_off(route[0])
    else:
        events = state.controller.redirect(route[0], None, state.area_mask)
    march.join(state.walker, route[1])
    return events


def restore_members(squad: Squad, members: Iterable[TacticalAgent]) -> None:
    """Put loaded agents back in their squad, whatever spots they hold."""
    for agent in members:
        if agent.squad is not None:
            raise InputError("an agent is in two squads")
        squad._enlist(agent)


def _make_squad(cls: Any, fields: dict[str, Any]) -> Squad:
    Squad.__init__(squad := cls.__new__(cls), spacing=fields["spacing"])
    return cast("Squad", squad)


_INTERNALS = ("_reservations", "_members")
SQUAD_KIND = Kind(
    "squad",
    Squad,
    lambda squad: {"spacing": squad.spacing},
    _make_squad,
    lambda squad: attributes_of(squad, _INTERNALS) or None,
    lambda squad, attributes: set_attributes(squad, attributes, _INTERNALS),
)
