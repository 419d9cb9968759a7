"""Who is in a world: its agents, and the actors that the game has added."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import attrs

from outwit import InputError, convert, quote
from outwit.plugins.agents.actor import Actor
from outwit.plugins.agents.bodies import Bodies, Body
from outwit.plugins.agents.sections import Columns, as_columns, from_columns, lookup
from outwit.plugins.agents.system import System
from outwit.saving import Record


class Agent:
    """The base of a domain's agents, as far as a world knows them."""

    world: Any


@attrs.frozen
class _SavedAgent(Record):
    id: int
    agent: Agent
    actor: Actor


@attrs.frozen
class _Section(Record):
    last_id: int
    agents: Columns = attrs.field(factory=dict)
    actors: list[Actor] = attrs.field(factory=list)


class Roster(System):
    """Gives each agent its id and its body.

    Attributes:
        ids: Each agent's id, oldest agent first. No id is used twice.
        bodies: Each agent's body.
        actors: The bodies of the actors that the game has added.
    """

    name = "agents"

    def __init__(self, table: Bodies, tell_built_ins: Callable[[str, Any], None]) -> None:
        self.ids: dict[Any, int] = {}
        self.bodies: dict[Any, Body] = {}
        self.actors: dict[Actor, Body] = {}
        self._table, self._tell_built_ins = table, tell_built_ins
        self._by_id: dict[int, Any] = {}
        self._leaving: set[object] = set()
        self._last_id = 0

    def add(self, agent: Any, actor: Actor, number: int | None = None) -> None:
        """Take in an agent under the next id, and have the built-in systems make its parts."""
        self.bodies[agent] = self._table.hold(actor)
        number = self._last_id + 1 if number is None else number
        self.ids[agent], self._by_id[number] = number, agent
        self._last_id = max(self._last_id, number)
        self._tell_built_ins("agent_added", agent)

    def __contains__(self, agent: object) -> bool:
        return agent in self.ids and agent not in self._leaving

    def begin_removal(self, agent: Any) -> bool:
        """Count an agent as gone while the systems let it go. False if it is gone already."""
        is_here = agent in self
        self._leaving |= {agent} if is_here else set()
        return is_here

    def replace_actor(self, agent: Any, actor: Actor) -> Body:
        """Give an agent another actor, and return its body."""
        old, self.bodies[agent] = self.bodies[agent], self._table.hold(actor)
        self._table.release(old)
        self._table.size_revision += 1
        return self.bodies[agent]

    def agent(self, number: int) -> Any:
        """The agent that a save refers to by id."""
        return lookup(self._by_id, number)

    def agent_removed(self, agent: Any) -> None:
        self._leaving.discard(agent)
        del self._by_id[self.ids.pop(agent)]
        self._table.release(self.bodies.pop(agent))

    def actor_added(self, actor: Actor) -> None:
        self.actors[actor] = self._table.hold(actor)

    def actor_removed(self, actor: Actor) -> None:
        self._table.release(self.actors.pop(actor))

    def save(self) -> _Section:
        agents = [_SavedAgent(n, agent, self.bodies[agent].actor) for agent, n in self.ids.items()]
        return _Section(self._last_id, as_columns(agents), list(self.actors))

    def load(self, data: Any, version: int) -> None:
        section = convert(data, _Section)
        for each in from_columns(section.agents, _SavedAgent):
            if each.agent in self.ids or not self._last_id < each.id <= section.last_id:
                raise InputError(f"the agent with the id {quote(each.id)} is out of place")
            self.add(each.agent, each.actor, each.id)
        self._last_id = max(section.last_id, 0)
        for actor in dict.fromkeys(section.actors):
            self._tell_built_ins("actor_added", actor)
