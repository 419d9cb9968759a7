"""The systems that the cover domain adds to a world, and the one that owns the agents' tactics."""

from __future__ import annotations

import contextlib
from collections.abc import Sequence
from typing import Any

import attrs

from outwit import InputError, Pipeline, Profile, convert
from outwit.plugins.agents.perception.belief import belief_kind
from outwit.plugins.agents.scheduling import Search
from outwit.plugins.agents.sections import Columns, as_columns, from_columns
from outwit.plugins.agents.system import System
from outwit.plugins.agents.systems import Systems
from outwit.plugins.agents.world import World, systems_of
from outwit.plugins.cover.tactics.agent import CALLBACKS, TacticalAgent, state_of, unfilled_agent
from outwit.plugins.cover.tactics.commands import UPRIGHT, Lean
from outwit.plugins.cover.tactics.controller import CoverSystems, TacticalController
from outwit.plugins.cover.tactics.facing import TargetTracking
from outwit.plugins.cover.tactics.formations.system import Formations
from outwit.plugins.cover.tactics.hazard_response import dodge_hazards, dodge_unshielded
from outwit.plugins.cover.tactics.percepts import Memory
from outwit.plugins.cover.tactics.queries import QuerySettings
from outwit.plugins.cover.tactics.retreats import FoundSpots, SpotRequest
from outwit.plugins.cover.tactics.running_actions import RunningActions
from outwit.plugins.cover.tactics.spots import Spots
from outwit.plugins.cover.tactics.squad import SQUAD_KIND, Squad, restore_members
from outwit.plugins.cover.tactics.state import AgentState, RemovedAgent
from outwit.plugins.cover.tactics.targeting import Targeting
from outwit.plugins.cover.tactics.weapons import Weapons
from outwit.plugins.space.geometry.parts import Obstacle
from outwit.plugins.space.geometry.points import as_point
from outwit.plugins.space.level.level import Level
from outwit.plugins.space.level.markers import Hazard, Marker
from outwit.saving import Kind, Record, attributes_of, set_attributes


def cover_systems(systems: Systems) -> list[System]:
    """In the order that they make an agent's parts."""
    spots, targeting = Spots(systems), Targeting(systems)
    tracking = TargetTracking(systems, targeting)
    weapons = Weapons(systems, targeting, tracking)
    actions, formations = RunningActions(systems), Formations(systems)
    cover = CoverSystems(spots, targeting, tracking, weapons, actions, formations)
    return [spots, targeting, tracking, weapons, actions, Tactics(systems, cover), formations]


@attrs.frozen
class _SavedAgent(Record):
    """`restarts` is a retreat that starts again after loading."""

    retreats_begun: int = 0
    lean: Lean | None = None
    search: Any = None
    restarts: SpotRequest | None = None
    memory: Memory | None = None


@attrs.frozen
class _SavedSquad(Record):
    """`members` are ids, the leader's first."""

    squad: Squad
    members: list[int]


@attrs.frozen
class _Section(Record):
    settings: Columns = attrs.field(factory=dict)
    agents: Columns = attrs.field(factory=dict)
    squads: list[_SavedSquad] = attrs.field(factory=list)


@attrs.frozen
class _SavedRequest(Record):
    agent: TacticalAgent
    is_retreat: bool
    count: int | None = None
    profile: Profile | None = None
    area: tuple[Any, Any] | None = None
    pipeline: Pipeline | None = None


class Tactics(System):
    """How each agent decides, its retreat and its squad. It has agents dodge new hazards."""

    name = "tactics"
    before = "perception"

    def __init__(self, systems: Systems, cover: CoverSystems) -> None:
        self._systems, self._cover = systems, cover
        self._states: dict[TacticalAgent, AgentState] = {}

    def agent_added(self, agent: TacticalAgent) -> None:
        state = self._states[agent] = state_of(agent)
        state.attach(self._systems, self._cover)

    def agent_removed(self, agent: TacticalAgent) -> None:
        if agent.squad is not None:
            agent.squad.remove(agent)
        self._systems.scene.events.defer(self._states.pop(agent).detach())

    def wants_event(self, agent: TacticalAgent, name: str) -> bool:
        return name == "lost"

    def agent_event(self, agent: TacticalAgent, name: str, *arguments: Any) -> None:
        if state := self._states.get(agent):
            state.percepts.note(name)

    def markers_added(self, markers: Sequence[Marker]) -> None:
        if self._states and (hazards := [each for each in markers if isinstance(each, Hazard)]):
            self._systems.scene.events.defer(dodge_hazards(self._wary(), hazards))

    def level_changed(self, before: Level, added: Sequence[Obstacle]) -> None:
        if self._systems.scene.surroundings.hazards:
            self._systems.scene.events.defer(dodge_unshielded(self._wary(), before))

    def _wary(self) -> list[TacticalController]:
        states = self._states.values()
        return [each.controller for each in states if each.queries.pipeline.settings.avoid_hazards]

    def kinds(self) -> list[Kind]:
        found = Kind.of_attrs("found spots", FoundSpots)
        return [
            _agent_kind(self.world),
            SQUAD_KIND,
            belief_kind(lambda agent: state_of(convert(agent, TacticalAgent))),
            Kind("spot request", SpotRequest, _request_fields, _make_request),
            attrs.evolve(found, fields=lambda each: found.fields(_without_snapshot(each))),
        ]

    def save(self) -> _Section:
        states, ids = self._states.values(), self._systems.roster.ids
        squads = dict.fromkeys(filter(None, (each.controller.reservations for each in states)))
        return _Section(
            as_columns([each.queries.settings.saveable() for each in states]),
            as_columns(list(map(_saved_agent, states))),
            [_SavedSquad(each.squad, [ids[m] for m in each.squad.members]) for each in squads],
        )

    def load(self, data: Any, version: int) -> None:
        section, states = convert(data, _Section), self._states.values()
        agents = from_columns(section.agents, _SavedAgent, len(states))
        settings = from_columns(section.settings, QuerySettings, len(states))
        for squad in section.squads:
            restore_members(squad.squad, list(map(self._systems.roster.agent, squad.members)))
        for state, saved, own in zip(states, agents, settings, strict=True):
            state.load_settings(own)
            state.queries.retreats_begun = saved.retreats_begun
            if saved.memory is not None:
                state.percepts.memory = saved.memory
            state.retreats.search = saved.search and convert(saved.search, Search)
            if saved.lean is not None:
                state.controller.set_lean(saved.lean)
            if not state.controller.is_acting:  # It was saved in the callback of a single shot.
                state.controller.facing.stop_aiming()
        for state, saved in zip(states, agents, strict=True):
            if saved.restarts is not None:
                state.retreats.cancel()
                with contextlib.suppress(InputError):  # The actor is where it cannot stand.
                    state.retreats.submit(saved.restarts, saved.restarts.query())


def _agent_kind(world: World) -> Kind:
    """How a save holds an agent. The systems' sections hold the rest of one that is present."""
    known, present = frozenset(("world", "_state", *CALLBACKS)), systems_of(world).roster.ids

    def fields(agent: TacticalAgent) -> dict[str, Any]:
        if agent.world is not world:
            raise InputError(f"the {type(agent).__name__} is not in this world")
        return {}

    def contents(agent: TacticalAgent) -> dict[str, Any]:
        attributes = attributes_of(agent, known)
        if agent not in present:
            attributes["(removed)"] = state_of(agent).save_removed()
        return attributes

    def fill(agent: TacticalAgent, attributes: dict[str, Any]) -> None:
        if "(removed)" in attributes:
            state_of(agent).removed = convert(attributes.pop("(removed)"), RemovedAgent)
        set_attributes(agent, attributes, known)

    return Kind(
        "agent", TacticalAgent, fields, lambda cls, _: unfilled_agent(cls, world), contents, fill
    )


def _saved_agent(state: AgentState) -> _SavedAgent:
    lean, retreats = state.controller.lean, state.retreats
    leaning = None if lean is UPRIGHT else lean
    memory = state.percepts.memory
    kept = None if memory.seen_at is None and memory.clue_at is None else memory
    return _SavedAgent(state.queries.retreats_begun, leaning, retreats.search, retreats.owed, kept)


def _request_fields(request: SpotRequest) -> dict[str, Any]:
    fields = attrs.asdict(request, recurse=False)
    area = request.area and (as_point(request.area[0]), request.area[1])
    return {"agent": fields.pop("asker").agent, **fields, "area": area}


def _make_request(_: type, fields: dict[str, Any]) -> SpotRequest:
    saved = attrs.asdict(convert(fields, _SavedRequest), recurse=False)
    return SpotRequest(state_of(saved.pop("agent")), **saved)


def _without_snapshot(found: FoundSpots) -> FoundSpots:
    return attrs.evolve(found, spots=list(found.spots), hazards=list(found.hazards), decision=None)
