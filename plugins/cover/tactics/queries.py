"""Building the snapshot and the query for one agent's decision. Nothing here changes the agent."""

from __future__ import annotations

import contextlib
import functools
from collections.abc import Hashable, Sequence
from typing import Any

import attrs
import numpy as np
from numpy.typing import ArrayLike

from outwit import InputError, Pipeline, Profile, Toolkit, convert, derive_seed, quote
from outwit.plugins.agents.actor import Actor
from outwit.plugins.agents.bodies import Body
from outwit.plugins.agents.costs import as_costs, cost_map_of, depends_on_threats
from outwit.plugins.agents.pipelines import PipelineOrName
from outwit.plugins.agents.scheduling import Query
from outwit.plugins.agents.scheduling.meter import charge
from outwit.plugins.agents.sections import saveable_collection
from outwit.plugins.agents.subjects import NamedSubjects, Subject, actor_for_place, members_of
from outwit.plugins.cover.query.context import CoverContext, internals_of
from outwit.plugins.cover.query.knowledge import Knowledge
from outwit.plugins.cover.query.settings import MAX_SEARCH_RADIUS, costs_in_force
from outwit.plugins.cover.tactics.controller import TacticalController
from outwit.plugins.cover.tactics.percepts import Percepts
from outwit.plugins.space.geometry.points import Floats, as_number, as_point
from outwit.plugins.space.navigation.costs import CostMap
from outwit.saving import Record

SearchArea = tuple[ArrayLike, float]
# The units of work that a snapshot takes for each ally and threat, and a search to go through it.
_COPY_WORK = 40


@functools.lru_cache(maxsize=64)
def _never_desperate(fallbacks: tuple[str, ...]) -> Profile:
    """The profile that turns off each of these fallbacks whose id starts with "desperate"."""
    names = [name for name in fallbacks if name.startswith("desperate")]
    return Profile(fallbacks=[{"id": name, "enabled": False} for name in names])


@functools.lru_cache(maxsize=64)
def _uses_whereabouts(pipeline: Pipeline) -> bool:
    entries = (*pipeline.providers, *pipeline.scorers)
    return any(getattr(entry.component, "uses_whereabouts", False) for entry in entries) or any(
        map(_uses_whereabouts, pipeline.fallbacks.values())
    )


@attrs.frozen
class QuerySettings(Record):
    """What the game has set of how an agent decides. None stands for an empty mapping."""

    pipeline: Pipeline
    allows_desperate_retreat: bool = True
    costs: Any = None
    subjects: Any = None

    def saveable(self) -> QuerySettings:
        """The same, with only such subjects as a save can hold."""
        if not self.subjects:
            return self
        subjects = {name: saveable_collection(each) for name, each in self.subjects.items()}
        return attrs.evolve(self, subjects=subjects)


class QueryBuilder:
    """Holds how an agent decides, and takes its snapshots.

    Attributes:
        retreats_begun: With the world's seed and the agent's id, this seeds the next search.
        costs: The agent's own costs, which the game may edit.
    """

    pipeline: Pipeline

    def __init__(self, controller: TacticalController) -> None:
        self.id = controller.systems.roster.ids[controller.agent]
        self.allows_desperate_retreat = True
        self.retreats_begun = 0
        self.costs: dict[str, float] = {}
        self.subjects = NamedSubjects()
        self._controller, self._scene = controller, controller.systems.scene
        self.percepts = Percepts(controller, self._own_subjects)
        controller.walker.costs, controller.walker.cost_key = self._cost_map, self._cost_key

    @property
    def settings(self) -> QuerySettings:
        """All that the game has set here."""
        own = self.costs or None, self.subjects.data or None
        return QuerySettings(self.pipeline, bool(self.allows_desperate_retreat), *own)

    def load(self, settings: QuerySettings) -> None:
        """Take back the settings, except for the pipeline."""
        self.allows_desperate_retreat = settings.allows_desperate_retreat
        if settings.costs is not None:
            as_costs(settings.costs)
            self.costs = settings.costs
        if settings.subjects is not None:
            self.subjects.update(convert(settings.subjects, dict[str, Any]))

    def find(self, pipeline: PipelineOrName, toolkit: Toolkit | None = None) -> Pipeline:
        """A pipeline. A name is looked up in the toolkit of the agent's own pipeline."""
        pipelines = self._controller.systems.pipelines
        return pipelines.find(pipeline, "cover", toolkit or self.pipeline.toolkit)

    def query(
        self,
        count: int | None,
        profile: Profile | None,
        area: SearchArea | None,
        pipeline: Pipeline | None = None,
    ) -> Query:
        """The query for the best spots on a new snapshot, by default with the agent's pipeline."""
        pipeline = pipeline or self.pipeline
        if profile is not None:
            pipeline = pipeline.changed(profile)
        if not self.allows_desperate_retreat:
            pipeline = pipeline.changed(_never_desperate(tuple(pipeline.fallbacks)))
        context = self.context(area, pipeline)
        if context.senses is not None and _uses_whereabouts(pipeline):
            return Query(pipeline, context, count, self._prepare_whereabouts)
        return Query(pipeline, context, count)

    def context(
        self, area: SearchArea | None = None, pipeline: Pipeline | None = None
    ) -> CoverContext:
        """A snapshot of the world as the agent knows it."""
        controller, scene, systems = self._controller, self._scene, self._controller.systems
        walker, watcher, holder = controller.walker, controller.watcher, controller.holder
        squad = controller.reservations
        watcher.refresh_lists()
        mates = [each.walker.body for each in squad.holders] if squad else []
        side = list(dict.fromkeys((walker.body, *mates, *watcher.allies.bodies)))
        copies, eyes = systems.bodies.snapshots(
            side + ([] if watcher.senses else watcher.threats.bodies)
        )
        agent, threats = copies[0], tuple(copies[len(side) :])
        if facts := systems.facts(controller.agent):
            vars(agent)["data"] = facts | agent.data
        if watcher.senses is None:
            knowledge = Knowledge(threats, watcher.sightings(threats), eyes[0], agent)
        else:
            knowledge = Knowledge.believed(systems.perception, watcher, eyes[0], agent)
        charge(_COPY_WORK * (len(side) + len(knowledge.threats)))
        named = self._named([*side, *watcher.threats.bodies], copies) if self.subjects else {}
        if controller.targeting.is_fighter(watcher):
            chosen = controller.targeting.target_of(watcher)
            knowledge = knowledge.with_target(chosen and self._as_known(chosen, knowledge))
        return CoverContext(
            seed=derive_seed(scene.seed, self.id, self.retreats_begun),
            time=scene.time,
            settings=(pipeline or self.pipeline).settings,
            agent=agent,
            allies=tuple(copies[1 : len(side)]),
            world=systems.perception.surroundings_of(watcher),
            squad=squad.view(holder, copies[side.index(mates[0])]) if squad else None,
            held_spot=holder.spot.position.copy() if holder.spot else None,
            time_in_cover=holder.time_in_cover,
            position_history=np.array(holder.history) if holder.history else np.empty((0, 3)),
            area=None if area is None else self._circle(area),
            knowledge=knowledge,
            named=self.percepts.sensed_subjects() | named,
            perceived=self.percepts.perceived(),
            services=scene.services_for(walker.may_open),
            ally_spots=controller.ally_spots(side[1:]),
            costs=as_costs(self.costs) if self.costs else {},
            footing=walker.lead_in(agent.position)[-1],
        )

    def _prepare_whereabouts(self) -> int:
        perception, watcher = self._controller.systems.perception, self._controller.watcher
        work = (each.prepare() for each in perception.forecasts(watcher, watcher.beliefs()))
        return next(filter(None, work), 0)

    def _own_subjects(self) -> dict[str, Any]:
        return self.subjects.data

    def _as_known(self, actor: Actor, knowledge: Knowledge) -> Actor | None:
        """An actor's copy among the known threats; or if it is no threat, a copy of it as it is."""
        watcher = self._controller.watcher
        if not watcher.is_threat(actor):
            return self._controller.systems.bodies.copy_of(actor)
        originals = watcher.threats.actors if watcher.senses is None else knowledge.originals
        return knowledge.threats[originals.index(actor)] if actor in originals else None

    def _cost_key(self) -> Hashable:
        """The same for all agents with the same cost map. None if that depends on its threats."""
        settings = self.pipeline.settings
        if not (self.costs or settings.costs or settings.avoid_threats):
            return bool(settings.avoid_hazards)
        costs = costs_in_force(settings, as_costs(self.costs))
        is_own = depends_on_threats(costs) and self._controller.watcher.threats.source
        return None if is_own else tuple(costs.items())

    def _cost_map(self) -> CostMap | None:
        """The cost map for an order's route. It takes a snapshot only if the threats matter."""
        world, controller = self._scene.surroundings, self._controller
        costs = costs_in_force(self.pipeline.settings, self.costs and as_costs(self.costs))
        if depends_on_threats(costs) and controller.watcher.threats.source:
            with contextlib.suppress(InputError):  # The agent is where it cannot stand.
                context = self.context()
                return internals_of(context).routing.cost_map(context)
        return cost_map_of(
            costs, world, controller.walker.body.actor.height or world.level.headroom, None
        )

    def _named(self, bodies: Sequence[Body], copies: Sequence[Actor]) -> dict[str, Subject]:
        """The agent's own subjects as it knows them, reusing the snapshots of these bodies."""
        table, level = self._controller.systems.bodies, self._scene.level
        copied = {body.actor: copy for body, copy in zip(bodies, copies, strict=False)}
        watcher = self._controller.watcher

        def copy_of(member: object) -> Actor | None:
            if not isinstance(member, Actor):
                return actor_for_place(level, member)
            if member in self._controller.systems.roster.removed:
                return None
            if watcher.senses is not None and watcher.is_threat(member):
                sighting = watcher.sighting_of(member)
                return None if sighting is None else sighting.actor
            return copied.get(member) or table.copy_of(member)

        return {
            name: Subject(filter(None, map(copy_of, members_of(given, f"subjects[{name!r}]"))))
            for name, given in self.subjects.data.items()
        }

    def _circle(self, area: SearchArea) -> tuple[Floats, float]:
        if not isinstance(area, Sequence) or len(area) != 2:
            raise InputError(f"area: expected (centre, radius), got {quote(area)}")
        centre = self._scene.level.ground(as_point(area[0], "the area's centre"))[0]
        return centre, as_number(area[1], "the area's radius", 0.01, MAX_SEARCH_RADIUS)
