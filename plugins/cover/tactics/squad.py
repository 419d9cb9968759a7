"""Agents that keep out of one another's spots."""

from __future__ import annotations

from collections.abc import Iterable, Mapping

from numpy.typing import ArrayLike

from outwit import InputError, Profile, quote
from outwit.core.saving.forms import saved
from outwit.plugins.agents.locomotion.gathering import places_about
from outwit.plugins.agents.world import systems_of
from outwit.plugins.cover.query.spot import HidingSpot
from outwit.plugins.cover.tactics.agent import TacticalAgent, conduct_of
from outwit.plugins.cover.tactics.reservations import Reservations
from outwit.plugins.space.geometry.points import as_number, as_point


@saved("_reservations", "_members")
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
            if not is_agent or agent not in systems_of((self.leader or agent).world).members:
                raise InputError(f"expected an agent of the squad's world, got {quote(agent)}")
            if agent.squad is not self:
                if agent.squad is not None:
                    agent.squad.remove(agent)
                if self.leader is not None:
                    conduct_of(agent).member.watcher.join(conduct_of(self.leader).member.watcher)
                self._line_up([*self._members, agent])
                conduct_of(agent).reservations = self._reservations
                if (spot := agent.current_hiding_spot) and not self.is_free(spot, agent):
                    agent.stop_and_clear()

    def remove(self, *agents: TacticalAgent) -> None:
        """Let agents go, which frees their spots."""
        for agent in agents:
            if agent in self._members:
                self._line_up([member for member in self._members if member is not agent])
                conduct_of(agent).reservations = None
                conduct_of(agent).member.watcher.join(None)

    def is_free(self, spot: HidingSpot, agent: TacticalAgent) -> bool:
        """Whether no member but `agent` holds this spot, or one too near it."""
        return self._reservations.is_free(spot, conduct_of(agent).holder)

    def take_cover(
        self, profile: Profile | None = None
    ) -> Mapping[TacticalAgent, HidingSpot | None]:
        """Send each member to a spot of its own, the leader first; None if it finds none."""
        return {m: m.retreat_to_hide(profile) for m in self.members if m.squad is self}

    def move_to(self, point: ArrayLike) -> Mapping[TacticalAgent, bool]:
        """Send the leader to a point, and each other member to a place of its own about that.

        Returns whether each has set off. One that has no route there keeps its last command.
        """
        goal, members = as_point(point, "the goal"), self.members
        planners = [
            conduct_of(each).member.walker.planner(each.pipeline.settings.navmesh_area_mask)
            for each in members
        ]
        places = places_about(goal, planners, self.spacing)
        return {
            member: place is not None and member.squad is self and member.move_to(place)
            for member, place in zip(members, places, strict=True)
        }

    def _line_up(self, members: list[TacticalAgent]) -> None:
        self._members = members
        self._reservations.holders = [conduct_of(member).holder for member in members]
