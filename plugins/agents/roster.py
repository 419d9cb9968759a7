"""Who is in a world: its agents, and the actors that the game has added."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any
from weakref import WeakSet

import attrs

from outwit import InputError, convert, quote
from outwit.plugins.agents.actor import ACTOR_KIND, Actor
from outwit.plugins.agents.bodies import Bodies, Body
from outwit.plugins.agents.sections import Columns, as_columns, from_columns, lookup
from outwit.plugins.agents.system import System
from outwit.plugins.agents.weapon import Weapon
from outwit.saving import Kind, Record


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


class _WeakActors(WeakSet[Actor]):
    """A weak set that can be pickled."""

    def __reduce__(self) -> Any:
        return type(self), (list(self),)


class Roster(System):
    """Gives each agent its id and its body.

    Attributes:
        ids: Each agent's id, oldest agent first. No id is used twice.
        bodies: Each agent's body.
        actors: The bodies of the actors that the game has added.
        removed: The actors that the game has removed. They count for nothing until added again.
        on_entered, on_left: Callbacks that take an actor that has joined the world, or left it.
    """

    name = "agents"

    def __init__(self, table: Bodies, tell_built_ins: Callable[[str, Any], None]) -> None:
        self.ids: dict[Any, int] = {}
        self.bodies: dict[Any, Body] = {}
        self.actors: dict[Actor, Body] = {}
        self.removed: WeakSet[Actor] = _WeakActors()
        self.on_entered: list[Callable[[Actor], None]] = []
        self.on_left: list[Callable[[Actor], None]] = []
        # The agents whose body each actor is. None stands for the game's having added the actor.
        self._users: dict[Actor, list[Any]] = {}
        self._table, self._tell_built_ins = table, tell_built_ins
        self._by_id: dict[int, Any] = {}
        self._leaving: set[object] = set()
        self._last_id = 0

    def add(self, agent: Any, actor: Actor, number: int | None = None) -> None:
        """Take in an agent under the next id, or a later one. The systems make its parts."""
        self.bodies[agent] = self._table.hold(actor)
        number = self._last_id + 1 if number is None else number
        self.ids[agent], self._by_id[number] = number, agent
        self._last_id = number
        self._enter(actor, agent)
        self._tell_built_ins("agent_added", agent)

    def __contains__(self, agent: object) -> bool:
        return agent in self.ids and agent not in self._leaving

    def begin_removal(self, agent: Any) -> bool:
        """Count an agent as gone while the systems let it go. False if it is gone already."""
        if is_here := agent in self:
            self._leaving.add(agent)
        return is_here

    def replace_actor(self, agent: Any, actor: Actor) -> Body:
        """Give an agent another actor, and return its body."""
        old, self.bodies[agent] = self.bodies[agent], self._table.hold(actor)
        self._enter(actor, agent)
        self._leave(old.actor, agent)
        self._table.release(old)
        self._table.size_revision += 1
        return self.bodies[agent]

    def has_actor(self, actor: Actor) -> bool:
        """Whether an actor is an agent's, or has been added."""
        return actor in self._users

    def agents_of(self, actor: Actor) -> Sequence[Any]:
        """The agents whose body an actor is."""
        return [agent for agent in self._users.get(actor, ()) if agent is not None]

    def retire(self, actor: Actor) -> None:
        """End the part of an actor that is neither an agent's nor added."""
        self.removed.add(actor)
        self._set_solid(actor, False)
        for callback in self.on_left:
            callback(actor)

    def agent(self, number: int) -> Any:
        """The agent that a save refers to by id."""
        return lookup(self._by_id, number)

    def agent_removed(self, agent: Any) -> None:
        self._leaving.discard(agent)
        del self._by_id[self.ids.pop(agent)]
        self._leave(self.bodies[agent].actor, agent)
        self._table.release(self.bodies.pop(agent))

    def actor_added(self, actor: Actor) -> None:
        self.actors[actor] = self._table.hold(actor)
        self._enter(actor, None)

    def actor_removed(self, actor: Actor) -> None:
        self._leave(actor, None)
        self._table.release(self.actors.pop(actor))

    def kinds(self) -> list[Kind]:
        def contents(actor: Actor) -> dict[str, Any]:
            attributes: dict[str, Any] = ACTOR_KIND.contents(actor)
            return attributes | {"(removed)": True} if actor in self.removed else attributes

        def fill(actor: Actor, attributes: dict[str, Any]) -> None:
            if attributes.pop("(removed)", False):
                self.removed.add(actor)
            ACTOR_KIND.fill(actor, attributes)

        actor = attrs.evolve(ACTOR_KIND, contents=contents, fill=fill)
        return [actor, Kind.of_attrs("weapon", Weapon)]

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
        for actor in self.removed:
            self._set_solid(actor, False)

    def _enter(self, actor: Actor, agent: Any) -> None:
        users = self._users.setdefault(actor, [])
        users.append(agent)
        if len(users) == 1:
            self._set_solid(actor, True)
            self.removed.discard(actor)
            for callback in self.on_entered:
                callback(actor)

    def _leave(self, actor: Actor, agent: Any) -> None:
        self._users[actor].remove(agent)
        if not self._users[actor]:
            del self._users[actor]
            self.retire(actor)

    def _set_solid(self, actor: Actor, is_solid: bool) -> None:
        if (body := self._table.find(actor)) is not None:
            self._table.table.column("is_solid")[body.row] = is_solid
            self._table.scene.revision += 1
