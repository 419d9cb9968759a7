"""Teams and their relations, from which each agent's threats and allies follow."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any, Literal, get_args

import attrs

from outwit import InputError, convert, quote, unknown
from outwit.plugins.agents.actor import Actor
from outwit.plugins.agents.bodies import Bodies
from outwit.plugins.agents.perception import Perception
from outwit.plugins.agents.roster import Roster
from outwit.plugins.agents.system import System
from outwit.plugins.space.level.level import all_of
from outwit.saving import Record

Relation = Literal["friendly", "neutral", "hostile"]
ListName = Literal["threats", "allies"]

_LISTS: dict[ListName, Relation] = {"threats": "hostile", "allies": "friendly"}


@attrs.frozen
class _Section(Record):
    """`members` are in the order that they joined.

    Attributes:
        lists: For each team, the very lists that its agents have as their threats and allies.
        given: The ids of the agents whose threats, and whose allies, the game has set.
    """

    members: list[tuple[Actor, str]] = attrs.field(factory=list)
    relations: list[tuple[str, str, Relation]] = attrs.field(factory=list)
    lists: dict[str, tuple[Any, Any]] = attrs.field(factory=dict)
    given: tuple[list[int], list[int]] = ([], [])


class Teams(System):
    """Keeps one list of threats and one of allies for each team, which its agents share."""

    name = "teams"
    is_optional_in_saves = True

    def __init__(self, bodies: Bodies, roster: Roster, perception: Perception) -> None:
        self._roster, self._perception = roster, perception
        self._members: dict[Actor, str] = {}
        self._relations: dict[tuple[str, str], Relation] = {}
        self._lists: dict[str, dict[ListName, list[Actor]]] = {}
        self._given: dict[ListName, set[Any]] = {name: set() for name in _LISTS}
        bodies.on_team = self._team_set
        roster.on_entered.append(self._entered)
        roster.on_left.append(self._left)

    def relation(self, team: str | None, other: str | None) -> Relation:
        """How two teams stand to each other. An actor with no team is neutral to all."""
        if team is None or other is None:
            return "neutral"
        usual: Relation = "friendly" if team == other else "hostile"
        return self._relations.get((min(team, other), max(team, other)), usual)

    def set_relation(self, team: str, other: str, relation: Relation) -> None:
        """Set how two teams stand to each other, both ways."""
        for name in (team, other):
            if not isinstance(name, str) or not name:
                raise InputError(f"expected the name of a team, got {quote(name)}")
        if relation not in get_args(Relation):
            raise InputError(unknown("relation", str(relation), get_args(Relation)))
        self._relations[min(team, other), max(team, other)] = relation
        for each in (each for each in (team, other) if each in self._lists):
            for name, actors in self._lists[each].items():
                actors[:] = self._related(each, name)
        self._perception.store.read_lists()

    def actors(self, agent: Any, name: ListName) -> Sequence[Actor]:
        """An agent's threats or allies, as the game sees them."""
        watcher = self._perception.watchers[agent]
        watcher.body.refresh()
        actors = watcher.own_list(name)
        if self._is_teams(actors.source, name):
            return tuple(each for each in actors.source if each is not watcher.body.actor)
        return self._perception.store.lists.as_given(actors)

    def give(self, agent: Any, name: ListName, actors: Iterable[Actor] | None) -> None:
        """Set an agent's threats or allies. With None they follow from the teams again."""
        if actors is None:
            self._given[name].discard(agent)
            self._share(agent, name)
        else:
            getattr(self._perception.watchers[agent], f"set_{name}")(actors)
            self._given[name].add(agent)

    def given(self, agent: Any, name: ListName) -> Sequence[Actor]:
        """The list that the game has given an agent; an empty one if the agent has its team's."""
        actors = getattr(self._perception.watchers[agent], name)
        is_blank = actors is self._perception.store.lists.blank
        return [] if is_blank or self._is_teams(actors.source, name) else actors.source

    def update(self, agent: Any) -> None:
        """Give an agent its team's lists, except where the game has set or filled its own."""
        for name, given in self._given.items():
            if agent not in given and not self.given(agent, name):
                self._share(agent, name)

    def agent_added(self, agent: Any) -> None:
        if self._roster.bodies[agent].actor.team is not None:
            self.update(agent)

    def agent_removed(self, agent: Any) -> None:
        for given in self._given.values():
            given.discard(agent)

    def save(self) -> _Section:
        threats, allies = (
            sorted(map(self._roster.ids.__getitem__, each)) for each in self._given.values()
        )
        return _Section(
            list(self._members.items()),
            [(*teams, relation) for teams, relation in self._relations.items()],
            {team: (each["threats"], each["allies"]) for team, each in self._lists.items()},
            (threats, allies),
        )

    def load(self, data: Any, version: int) -> None:
        section = convert(data, _Section)
        if Counter(section.members) != Counter(self._members.items()):
            raise InputError("members: they are not the world's actors that have a team")
        self._members = dict(section.members)
        self._relations = {(min(a, b), max(a, b)): each for a, b, each in section.relations}
        self._lists = {t: dict(zip(_LISTS, each, strict=True)) for t, each in section.lists.items()}
        for team, lists in self._lists.items():
            for name, actors in lists.items():
                if type(actors) is not list or list(all_of(Actor, actors, name)) != self._related(
                    team, name
                ):
                    raise InputError(f"lists: the {name} of {quote(team)} do not fit the teams")
        for name, ids in zip(_LISTS, section.given, strict=True):
            self._given[name] = set(map(self._roster.agent, ids))

    def _entered(self, actor: Actor) -> None:
        self._move(actor, actor.team)

    def _left(self, actor: Actor) -> None:
        self._move(actor, None)

    def _team_set(self, actor: Actor, team: str | None) -> None:
        if team != self._members.get(actor) and self._roster.has_actor(actor):
            self._move(actor, team)
            for agent in self._roster.agents_of(actor):
                self.update(agent)
            self._perception.store.read_lists()

    def _move(self, actor: Actor, team: str | None) -> None:
        """Take an actor out of its team, and put it last in another."""
        if (old := self._members.pop(actor, None)) is None and team is None:
            return
        if team is not None:
            self._members[actor] = team
        for each, lists in self._lists.items():
            for name, actors in lists.items():
                if self.relation(each, old) == _LISTS[name]:
                    actors.remove(actor)
                if self.relation(each, team) == _LISTS[name]:
                    actors.append(actor)

    def _share(self, agent: Any, name: ListName) -> None:
        watcher = self._perception.watchers[agent]
        if (team := self._members.get(watcher.body.actor)) is not None and team not in self._lists:
            self._lists[team] = {each: self._related(team, each) for each in _LISTS}
        getattr(watcher, f"set_{name}")([] if team is None else self._lists[team][name])

    def _related(self, team: str, name: ListName) -> list[Actor]:
        members, wanted = self._members.items(), _LISTS[name]
        return [actor for actor, other in members if self.relation(team, other) == wanted]

    def _is_teams(self, actors: Sequence[Actor], name: ListName) -> bool:
        return any(actors is lists[name] for lists in self._lists.values())
