"""The members of an agent's subjects, as the `targets` of a `utility` node."""

from __future__ import annotations

import itertools
import math
from typing import Any

from outwit import member_names, member_of
from outwit.plugins.behaviour import Tick
from outwit.plugins.cover.tactics.agent import TacticalAgent, state_of
from outwit.plugins.cover.tactics.percepts import Member


class Target:
    """A member of a subject as the agent knows it now. Each key of its `data` is an attribute too.

    Attributes:
        id: What tells it from the others, from one tick to the next and after a load.
        actor: None for a place.
        distance: The metres to it from the agent.
    """

    def __init__(self, label: str, member: Member, distance: float) -> None:
        self.id, self.distance = label, distance
        self.position, self.actor, self.data = member.position, member.actor, dict(member.data)

    def __repr__(self) -> str:
        return f"<Target {self.id}>"

    def __getattr__(self, name: str) -> Any:
        try:
            return member_of(vars(self)["data"], name)
        except KeyError:
            raise AttributeError(name) from None

    def __dir__(self) -> list[str]:
        return [*vars(self), *member_names(self.data)]


def targets_in(agent: TacticalAgent, subject: str) -> list[Target]:
    """A target for each member of a subject that the agent knows of."""
    state, others = state_of(agent), itertools.count(1)
    roster, feet = state.systems.roster, state.walker.body.feet().tolist()

    def label(member: Member) -> str:
        if member.actor is None:
            return "at ({:.2f}, {:.2f}, {:.2f})".format(*member.position)
        agents = roster.agents_of(member.actor)
        return f"agent {roster.ids[agents[0]]}" if agents else f"actor {next(others)}"

    members = state.percepts.members(subject)
    return [Target(label(each), each, math.dist(each.position, feet)) for each in members]


def members_for(tick: Tick, subject: str) -> list[Member]:
    """The members of a node's subject. Under a node with `targets`, "target" is the chosen one."""
    percepts = state_of(tick.character).percepts
    if not tick.has_target or subject.partition(".")[0] != "target":
        return percepts.members(subject)
    if isinstance(target := tick.subject(subject), Target):
        return [Member(target.position, target.actor, target.data)]
    return percepts.members_in(target, subject)
