"""Putting one agent's situation to its pipeline. Nothing here changes the agent."""

from __future__ import annotations

import contextlib
import functools
import os
from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from outwit import InputError, Pipeline, Profile, Toolkit, derive_seed, quote
from outwit.core.saving.forms import saved_part
from outwit.plugins.agents.actor import Actor
from outwit.plugins.agents.bodies import Body
from outwit.plugins.agents.costs import as_costs, cost_map_of, minds_threats
from outwit.plugins.agents.scheduling import Query
from outwit.plugins.agents.subjects import NamedSubjects, Subject, members_of, stand_in
from outwit.plugins.agents.world import World
from outwit.plugins.cover.query.context import CoverContext, internals_of
from outwit.plugins.cover.query.knowledge import Knowledge
from outwit.plugins.cover.query.settings import MAX_SEARCH_RADIUS, costs_in_force
from outwit.plugins.cover.tactics.conduct import Conduct
from outwit.plugins.space.geometry.points import Floats, as_number, as_point
from outwit.plugins.space.navigation.costs import CostMap

SearchArea = tuple[ArrayLike, float]
PipelineOrName = Pipeline | str | os.PathLike[str]


@functools.lru_cache(maxsize=64)
def _never_desperate(fallbacks: tuple[str, ...]) -> Profile:
    """The profile that turns off each of these fallbacks whose id starts with "desperate"."""
    names = [name for name in fallbacks if name.startswith("desperate")]
    return Profile(fallbacks=[{"id": name, "enabled": False} for name in names])


class Pipelines:
    """The pipelines that a world's agents ask for by name. Each is loaded once."""

    def __init__(self, _: object) -> None:
        self._loaded: dict[tuple[Toolkit | None, PipelineOrName], Pipeline] = {}

    def find(self, wanted: PipelineOrName, toolkit: Toolkit | None = None) -> Pipeline:
        """A pipeline of the cover domain: the given one, or a preset or a file."""
        if isinstance(wanted, str | os.PathLike):
            if (toolkit, wanted) not in self._loaded:
                self._loaded[toolkit, wanted] = (toolkit or Toolkit()).pipeline(wanted)
            wanted = self._loaded[toolkit, wanted]
        if not isinstance(wanted, Pipeline) or wanted.domain.name != "cover":
            raise InputError(f"pipeline: expected one of the cover domain, got {quote(wanted)}")
        return wanted


@saved_part("pipeline", "allows_desperate_retreat", "retreats_begun", "costs", "subjects")
class Questions:
    """How an agent decides.

    Attributes:
        retreats_begun: With the world's seed and the agent's number, this seeds the next search.
        costs: The agent's own, which the game may edit.
    """

    def __init__(self, world: World, conduct: Conduct, pipeline: Pipeline) -> None:
        self.pipeline = pipeline
        self.allows_desperate_retreat = True
        self.retreats_begun = 0
        self.costs: dict[str, float] = {}
        self.subjects = NamedSubjects()
        self._world, self._conduct = world, conduct
        conduct.member.walker.costs = self._cost_map

    def find(self, pipeline: PipelineOrName) -> Pipeline:
        """A pipeline; one that is named is loaded with the toolkit of the agent's own."""
        return self._conduct.systems.shared(Pipelines).find(pipeline, self.pipeline.toolkit)

    def query(
        self,
        count: int | None,
        profile: Profile | None,
        area: SearchArea | None,
        pipeline: Pipeline | None = None,
    ) -> Query:
        """The question of the best spots, by default its own pipeline's, on a new snapshot."""
        pipeline = pipeline or self.pipeline
        if profile is not None:
            pipeline = pipeline.changed(profile)
        if not self.allows_desperate_retreat:
            pipeline = pipeline.changed(_never_desperate(tuple(pipeline.fallbacks)))
        return Query(pipeline, self.context(area, pipeline), count)

    def context(
        self, area: SearchArea | None = None, pipeline: Pipeline | None = None
    ) -> CoverContext:
        """A snapshot of the world as the agent knows it."""
        conduct = self._conduct
        systems, member, holder = conduct.systems, conduct.member, conduct.holder
        scene, walker, watcher, squad = (
            systems.scene,
            member.walker,
            member.watcher,
            conduct.reservations,
        )
        watcher.refresh_lists()
        mates = [each.member.walker.body for each in squad.holders] if squad else []
        side = list(dict.fromkeys((walker.body, *mates, *watcher.allies.bodies)))
        copies, eyes = systems.bodies.snapshots(
            side + ([] if watcher.senses else watcher.threats.bodies)
        )
        agent, threats = copies[0], tuple(copies[len(side) :])
        if watcher.senses is None:
            knowledge = Knowledge(threats, watcher.sightings(threats), eyes[0], agent.view_range)
        else:
            knowledge = Knowledge.believed(systems.perception.noticing, watcher, eyes[0])
        return CoverContext(
            seed=derive_seed(self._world.seed, member.number, self.retreats_begun),
            time=scene.time,
            settings=(pipeline or self.pipeline).settings,
            agent=agent,
            allies=tuple(copies[1 : len(side)]),
            world=scene.surroundings,
            squad=squad.view(holder, copies[side.index(mates[0])]) if squad else None,
            held_spot=holder.spot.position.copy() if holder.spot else None,
            time_in_cover=holder.time_in_cover,
            position_history=np.array(holder.history) if holder.history else np.empty((0, 3)),
            area=None if area is None else self._circle(area),
            knowledge=knowledge,
            named=self._named([*side, *watcher.threats.bodies], copies) if self.subjects else {},
            services=scene.services_for(walker.may_open),
            ally_spots=conduct.ally_spots(side[1:]),
            costs=as_costs(self.costs) if self.costs else {},
            footing=walker.lead(agent.position)[-1],
        )

    def _cost_map(self) -> CostMap | None:
        """The weights for a route that is no query's. It takes a snapshot only if it must."""
        world, member = self._world.surroundings, self._conduct.member
        costs = costs_in_force(self.pipeline.settings, self.costs and as_costs(self.costs))
        if minds_threats(costs) and member.watcher.threats.given:
            with contextlib.suppress(InputError):  # The agent is where it cannot stand.
                context = self.context()
                return internals_of(context).routing.cost_map(context)
        return cost_map_of(
            costs, world, member.walker.body.actor.height or world.level.headroom, None
        )

    def _named(self, bodies: Sequence[Body], copies: Sequence[Actor]) -> dict[str, Subject]:
        """Its own subjects as it knows them, given copies that have been made of some bodies."""
        table, level = self._conduct.systems.bodies, self._world.level
        copied = {body.actor: copy for body, copy in zip(bodies, copies, strict=False)}
        watcher = self._conduct.member.watcher

        def copy_of(member: object) -> Actor | None:
            if not isinstance(member, Actor):
                return stand_in(level, member)
            if watcher.senses is not None and watcher.pair_of(member) is not None:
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
        centre = self._world.level.ground(as_point(area[0], "the area's centre"))[0]
        return centre, as_number(area[1], "the area's radius", 0.01, MAX_SEARCH_RADIUS)
