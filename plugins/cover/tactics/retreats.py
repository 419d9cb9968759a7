"""One agent's search for a spot, from its start to the agent's setting off."""

from __future__ import annotations

from collections.abc import Callable, Generator, Sequence
from contextlib import AbstractContextManager
from typing import Any, Protocol, TypeVar, cast

import attrs

from outwit import Action, Decision, InputError, Pipeline, Profile, blame, run_to_end
from outwit.plugins.agents.events import run_events
from outwit.plugins.agents.scheduling import SEARCH_AGAIN, Answer, Query, Request, Search
from outwit.plugins.agents.systems import Systems
from outwit.plugins.cover.query.spot import HidingSpot
from outwit.plugins.cover.tactics.controller import TacticalController
from outwit.plugins.cover.tactics.hazard_response import leave_hazards, meets_new_hazard
from outwit.plugins.cover.tactics.queries import QueryBuilder, SearchArea
from outwit.plugins.space.level.level import Level
from outwit.plugins.space.level.markers import Hazard

_Q = TypeVar("_Q", bound=Query | None)


class Asker(Protocol):
    """The state of the agent that a request is from."""

    agent: Any
    systems: Systems
    queries: QueryBuilder
    retreats: Retreats


@attrs.frozen(eq=False)
class FoundSpots(Answer):
    """What a search found, and what its snapshot knew of the things that could spoil that.

    Attributes:
        seed: The seed of the snapshot, which the action draws from.
        decision: The decision itself, except in a world that has been loaded since.
    """

    spots: list[HidingSpot]
    action: Action | None
    reason: str | None
    level: Level
    hazards: Sequence[Hazard]
    avoids_hazards: bool
    area_mask: tuple[str, ...] | None
    seed: int
    decision: Decision | None = None


@attrs.frozen(eq=False)
class SpotRequest(Request):
    """A search for an agent's best `count` spots; by default, with the agent's own pipeline.

    Attributes:
        is_retreat: Whether the agent goes to the best spot. If not, the spots are the result.
    """

    asker: Asker
    is_retreat: bool
    count: int | None = 1
    profile: Profile | None = None
    area: SearchArea | None = None
    pipeline: Pipeline | None = None

    def query(self) -> Query:
        return self.asker.queries.query(self.count, self.profile, self.area, self.pipeline)

    def answer(self, decision: Decision) -> FoundSpots:
        then, spots = decision.context, cast("list[HidingSpot]", decision.choices)
        known = then.level, then.world.hazards
        settings = then.settings.avoid_hazards, then.settings.navmesh_area_mask
        return FoundSpots(
            spots, decision.action, decision.reason, *known, *settings, then.seed, decision
        )

    def deliver(self, answer: FoundSpots) -> Any:
        if self.is_retreat:
            return self.asker.retreats.deliver(answer, self)
        self.asker.systems.trace(self.asker.agent, "queried", answer.decision)
        return answer.spots

    def give_up(self, error: InputError) -> Any:
        self.asker.retreats.give_up(error, self)
        return None if self.is_retreat else []


class Retreats:
    """An agent has at most one retreat under way. If its spot is spoilt first, it searches again.

    Attributes:
        last_decision: The decision that the agent last acted on.
        search: The asynchronous search that is under way, if any.
        owed: A retreat that a call in progress has yet to make, for a save made in a callback.
    """

    def __init__(self, controller: TacticalController, queries: QueryBuilder) -> None:
        self._controller, self._queries = controller, queries
        self.last_decision: Decision | None = None
        self.search: Search[HidingSpot] | None = None
        self.owed: SpotRequest | None = None
        self._in_progress: SpotRequest | None = None

    @property
    def is_searching(self) -> bool:
        """Whether a retreat has begun and has not yet succeeded, failed or been cancelled."""
        return self._in_progress is not None or (self.search is not None and not self.search.done)

    def now(self, request: SpotRequest) -> HidingSpot | None:
        """Search on this thread, and set off."""
        try:
            with self._held_events():
                query = self._begin(request.query)
                self._in_progress = self.owed = request
            run_events(self._controller.event("search_started"))
            while self._in_progress is request:
                found = request.answer(run_to_end(query.steps()))
                if not self._is_spoilt(found):
                    self.cancel()
                    return self._act_on(found, request)
                query = request.query()
        finally:
            self._in_progress = self.owed = None
        return None

    def later(self, request: SpotRequest) -> Search[HidingSpot]:
        """Search while the game goes on, and set off when the result is delivered.

        A behaviour's search takes its snapshot in its turn. An army's would otherwise all be taken
        outside the budget, and grow stale in the queue.
        """
        commander = self._controller.commander
        takes_snapshot = commander is None or not commander.is_thinking
        with self._held_events():
            search = self.submit(
                request, self._begin(request.query if takes_snapshot else lambda: None)
            )
        try:
            run_events(self._controller.event("search_started"))
        except BaseException:
            search.cancel()
            raise
        return search

    def submit(self, request: SpotRequest, query: Query | None) -> Search[HidingSpot]:
        """Hand a retreat to the scheduler. It raises no event."""
        self.search = Search(self._controller.systems.scheduler, self._queries.id, query, request)
        return self.search

    def deliver(self, found: FoundSpots, request: SpotRequest) -> Any:
        """Act on the result of `later`, or ask for another search."""
        if self._is_spoilt(found):
            return SEARCH_AGAIN
        self.search = None
        return self._act_on(found, request)

    def give_up(self, error: InputError, request: SpotRequest) -> None:
        """Fail a search whose agent the game has since put in a wall. Raise any other error."""
        if not self._controller.walker.is_stranded:
            raise error
        if request.is_retreat:
            self.search = None
            run_events(self._failure(str(error)))

    def cancel(self) -> None:
        """Drop the retreat that is under way, if any."""
        self._in_progress = self.owed = None
        if self.search is not None:
            self.search.cancel()
            self.search = None

    def _held_events(self) -> AbstractContextManager[None]:
        """Beginning interrupts a behaviour, whose callbacks must find the retreat under way."""
        return self._controller.systems.scene.events.held()

    def _begin(self, take_snapshot: Callable[[], _Q]) -> _Q:
        perception, watcher = self._controller.systems.perception, self._controller.watcher
        self._controller.announce("search")
        perception.look(watcher)
        query = take_snapshot()
        self.cancel()
        self._queries.retreats_begun += 1
        perception.mark_threats(watcher)
        return query

    def _is_spoilt(self, found: FoundSpots) -> bool:
        """Whether an ally, a hazard or a change of the level has since spoilt the spot."""
        if not found.spots:
            return False
        controller, spot = self._controller, found.spots[0]
        if found.avoids_hazards and meets_new_hazard(
            controller, spot.position[None], found.hazards
        ):
            return True
        return not controller.is_free(spot) or controller.holder.is_outdated(spot, found.level)

    def _act_on(self, found: FoundSpots, request: SpotRequest) -> HidingSpot | None:
        controller, walker = self._controller, self._controller.walker
        controller.systems.trace(controller.agent, "decided", found.decision)
        if not found.spots:
            events = []
            if found.avoids_hazards and (leaving := leave_hazards(controller)) is not None:
                events = leaving + self._failure(found.reason)
            else:
                if found.action:
                    command, self.last_decision = self._perform(found, request), found.decision
                    events = controller.interrupt() + controller.start(found.action, command)
                events = self._failure(found.reason) + events
            run_events(events)
            return None
        spot = found.spots[0]
        if (path := walker.from_here(spot.path, found.area_mask)) is None:
            run_events(self._failure("the agent has moved to where it has no route"))
            return None
        spot = spot if path is spot.path else attrs.evolve(spot, path=path)
        command, self.last_decision = self._perform(found, request), found.decision
        success = controller.event("search_success", spot)
        # An action that lasts decides for itself whether to walk.
        route = None if isinstance(command, Generator) else path
        events = controller.redirect(route, spot, found.area_mask)
        events += controller.start(found.action, command)
        if found.avoids_hazards and meets_new_hazard(controller, path.points, found.hazards):
            walker.replan_if_moving()
            events.append(walker.replan_if_moving)
        run_events(success + events)
        return spot

    def _failure(self, reason: str | None) -> Any:
        return self._controller.event("search_failed", reason or "the pipeline has no providers")

    def _perform(self, found: FoundSpots, request: SpotRequest) -> object:
        """The command of the decision's action, if it has one."""
        if found.action is None:
            return None
        if found.decision is not None:
            return found.decision.perform()
        context = attrs.evolve(request.query().context, seed=found.seed)
        try:
            return found.action.perform(context, found.spots[0] if found.spots else None)
        except Exception as error:
            raise blame(found.action, error) from error
