"""Agents that keep out of one another's spots."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import Any, cast

from numpy.typing import ArrayLike

from outwit import InputError, Profile, quote
from outwit.plugins.agents.events import Events, run_events
from outwit.plugins.agents.locomotion.goal_slots import assign_slots
from outwit.plugins.cover.query.spot import HidingSpot
from outwit.plugins.cover.tactics.agent import TacticalAgent, state_of
from outwit.plugins.cover.tactics.reservations import Reservations
from outwit.plugins.cover.tactics.retreats import SpotRequest
from outwit.plugins.cover.tactics.tracing import traced_order
from outwit.plugins.space.geometry.points import as_number, as_point
from outwit.saving import Kind, attributes_of, set_attributes


class Squad:
    """Agents of one world that count as allies and never share a spot, whatever their pipelines.

    A member holds its spot from when it is chosen until the member takes another, stops, moves
    elsewhere or leaves.

    Args:
        members: The agents, in the order of their formation slots.
        leader: One of them; by default the first, as it is when the leader leaves.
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
        """The members by formation slot, so the leader first."""
        return tuple(self._members)

    @property
    def leader(self) -> TacticalAgent | None:
        """The member that formations form on."""
        return self._members[0] if self._members else None

    @leader.setter
    def leader(self, agent: TacticalAgent) -> None:
        self.add(agent)
        self._line_up(sorted(self._members, key=lambda member: member is not agent))

    def add(self, *agents: TacticalAgent) -> None:
        """Take agents in, out of any other squad. One whose spot a member holds gives it up."""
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
                state_of(agent).watcher.join(None)

    def is_free(self, spot: HidingSpot, agent: TacticalAgent) -> bool:
        """Whether no member but `agent` holds this spot, or one too near it."""
        return self._reservations.is_free(spot, state_of(agent).controller.holder)

    def take_cover(
        self, profile: Profile | None = None
    ) -> Mapping[TacticalAgent, HidingSpot | None]:
        """Send each member to a spot of its own, the leader first; None if it finds none."""
        states = list(map(state_of, self._members))
        for state in states:
            state.retreats.owed = SpotRequest(state, is_retreat=True, profile=profile)
        try:
            return {m: m.retreat_to_hide(profile) for m in self.members if m.squad is self}
        finally:
            for state in states:
                state.retreats.owed = None

    @traced_order
    def move_to(self, point: ArrayLike) -> Mapping[TacticalAgent, bool]:
        """Send the leader to a point, and each other member to a place of its own about that.

        Returns whether each has set off. One that has no route there keeps its last command.
        """
        goal, states = as_point(point, "the goal"), list(map(state_of, self._members))
        planners = [state.walker.planner(state.area_mask) for state in states]
        places, events, have_set_off = assign_slots(goal, planners, self.spacing), Events(), {}
        for state, planner, place in zip(states, planners, places, strict=True):
            path = None if place is None else planner.path_to(place)
            have_set_off[state.agent] = path is not None
            events += state.set_off(path) if path else []
        run_events(events)
        return have_set_off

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
