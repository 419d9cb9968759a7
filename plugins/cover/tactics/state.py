"""The parts behind one `TacticalAgent`, and what it keeps when it is removed from its world."""

from __future__ import annotations

from typing import Any

import attrs

from outwit import InputError, Pipeline
from outwit.plugins.agents.actor import Actor
from outwit.plugins.agents.events import Events
from outwit.plugins.agents.locomotion import Walker
from outwit.plugins.agents.locomotion.orders import Order
from outwit.plugins.agents.perception import Senses, Watcher
from outwit.plugins.agents.scene import Mask
from outwit.plugins.agents.sections import saveable_collection
from outwit.plugins.agents.systems import Systems
from outwit.plugins.cover.query.spot import HidingSpot
from outwit.plugins.cover.tactics.controller import CoverSystems, TacticalController
from outwit.plugins.cover.tactics.percepts import Percepts
from outwit.plugins.cover.tactics.queries import QueryBuilder, QuerySettings
from outwit.plugins.cover.tactics.retreats import Retreats
from outwit.plugins.space.navigation import Path
from outwit.saving import Record

_PARTS = ("systems", "walker", "watcher", "controller", "queries", "percepts", "retreats")


@attrs.frozen
class RemovedAgent(Record):
    """All that the game had set on an agent that has left its world."""

    actor: Actor
    settings: QuerySettings
    threats: Any = attrs.field(factory=list)
    allies: Any = attrs.field(factory=list)
    moves: bool = True
    may_open: Any = False
    senses: Senses | None = None
    history: list[Any] = attrs.field(factory=list)


class AgentState:
    """An agent's parts in its world's systems.

    A removed agent still answers questions. It has no parts until the game first asks one, and then
    gets them in systems of its own.

    Attributes:
        mind: What runs the agent's behaviour, from when it is first given one.
    """

    systems: Systems
    walker: Walker
    watcher: Watcher
    controller: TacticalController
    queries: QueryBuilder
    percepts: Percepts
    retreats: Retreats

    def __init__(self, agent: Any, world_systems: Systems) -> None:
        self.agent, self._world_systems = agent, world_systems
        self.removed: RemovedAgent | None = None
        self.mind: Any = None

    def __getattr__(self, name: str) -> Any:
        if name not in _PARTS:
            raise AttributeError(name)
        if self.removed is None:
            raise InputError("the save has an agent that is neither in the world nor removed")
        self._set_aside()
        return vars(self)[name]

    @property
    def is_present(self) -> bool:
        """Whether the agent is in its world."""
        return self.agent in self._world_systems.roster

    @property
    def area_mask(self) -> Mask:
        """The navigation areas that the agent's own pipeline allows."""
        mask: Mask = self.queries.pipeline.settings.navmesh_area_mask
        return mask

    def attach(self, systems: Systems, cover: CoverSystems) -> None:
        """Make the agent's parts, once the other systems have made theirs."""
        self.systems, self.controller = systems, TacticalController(self.agent, systems, cover)
        self.walker, self.watcher = self.controller.walker, self.controller.watcher
        self.queries = QueryBuilder(self.controller)
        self.percepts = self.queries.percepts
        self.retreats = Retreats(self.controller, self.queries)

    def detach(self) -> Events:
        """Stop the agent, and drop its parts."""
        try:
            return self.set_off(None) if self.walker.route.is_active else self.release()
        finally:
            self.removed = self.as_removed()
            for name in _PARTS:
                delattr(self, name)

    def as_removed(self) -> RemovedAgent:
        """What the agent keeps outside its world."""
        if self.removed is not None:
            return self.removed
        walker, watcher = self.walker, self.watcher
        given = self.systems.teams.given
        return RemovedAgent(
            walker.body.actor,
            self.queries.settings,
            given(self.agent, "threats"),
            given(self.agent, "allies"),
            walker.moves,
            walker.may_open,
            watcher.senses,
            list(self.controller.holder.history),
        )

    def save_removed(self) -> RemovedAgent:
        """`as_removed`, with only such collections as a save can hold."""
        kept = self.as_removed()
        lists = {
            key: saveable_collection(getattr(kept, key))
            for key in ("threats", "allies", "may_open")
        }
        return attrs.evolve(kept, settings=kept.settings.saveable(), **lists)

    def set_pipeline(self, pipeline: Pipeline) -> None:
        """Decide with this pipeline, and see under its occluder mask."""
        self.queries.pipeline = pipeline
        self.watcher.set_mask(pipeline.settings.occluder_mask)

    def load_settings(self, settings: QuerySettings) -> None:
        """Take back how the agent decides."""
        self.set_pipeline(self.queries.find(settings.pipeline, self.systems.pipelines.toolkit))
        self.queries.load(settings)

    def as_known(self, actor: Actor) -> Actor:
        """The actor for an order to track: for a threat that must be sensed, one at the belief."""
        return self.systems.perception.proxies.actor_for(self.watcher, actor)

    def set_off(
        self, path: Path | None, spot: HidingSpot | None = None, order: Order | None = None
    ) -> Events:
        """Drop any search and action, and follow a path; or with None, stop."""
        self.controller.announce("route")
        self.retreats.cancel()
        return self.controller.redirect(path, spot, self.area_mask, order)

    def release(self) -> Events:
        """Drop any search, action and spot, but leave the route to the caller."""
        self.controller.announce("route")
        self.retreats.cancel()
        return self.controller.prepare(None, self.area_mask)

    def _set_aside(self) -> None:
        kept, self.removed = self.as_removed(), None
        self._world_systems.aside().roster.add(self.agent, kept.actor)
        self.load_settings(kept.settings)
        self.controller.holder.remember(kept.history)
        for name in ("threats", "allies", "moves", "may_open", "senses"):
            setattr(self.agent, name, getattr(kept, name))
