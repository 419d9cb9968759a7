"""One agent's search for a spot, from its start to the agent's setting off."""

from __future__ import annotations

import functools
from collections.abc import Callable, Generator

import attrs

from outwit import Decision, Pipeline, Profile, emit, run_to_end
from outwit.core.saving.forms import saved, saved_part
from outwit.plugins.agents.events import event, run_events
from outwit.plugins.agents.scheduling import Again, Query, Search
from outwit.plugins.cover.query.spot import HidingSpot
from outwit.plugins.cover.tactics.conduct import Conduct
from outwit.plugins.cover.tactics.dangers import leave_hazards, meets_new_hazard
from outwit.plugins.cover.tactics.questions import Questions, SearchArea


@saved()
@attrs.frozen(eq=False)
class _Delivery:
    """Where the result of a search goes, and what was asked."""

    retreats: Retreats
    profile: Profile | None
    area: SearchArea | None
    pipeline: Pipeline | None

    def __call__(self, decision: Decision) -> HidingSpot | Again | None:
        return self.retreats.deliver(decision, self)


@saved_part("_search")
class Retreats:
    """An agent has at most one under way. If the spot is spoilt by then, it searches again.

    Attributes:
        last_decision: The one that the agent last acted on.
    """

    def __init__(self, conduct: Conduct, questions: Questions) -> None:
        self._conduct, self._questions, self._agent = conduct, questions, conduct.agent
        self.last_decision: Decision | None = None
        self._search: Search[HidingSpot] | None = None
        self._is_searching_now = False

    @property
    def is_searching(self) -> bool:
        """Whether one has begun and has not yet succeeded, failed or been cancelled."""
        return self._is_searching_now or (self._search is not None and not self._search.done)

    def now(
        self, profile: Profile | None, area: SearchArea | None, pipeline: Pipeline | None = None
    ) -> HidingSpot | None:
        """Search on this thread, and set off."""
        ask = functools.partial(self._questions.query, 1, profile, area, pipeline)
        query = self._begin(ask)
        number, self._is_searching_now = self._questions.retreats_begun, True
        try:
            emit(self._agent.on_search_started)
            while self._is_searching_now and self._questions.retreats_begun == number:
                decision = run_to_end(query.steps())
                if not self._is_spoilt(decision):
                    self._is_searching_now = False
                    return self._act_on(decision)
                query = ask()
        finally:
            self._is_searching_now = False
        return None

    def later(
        self, profile: Profile | None, area: SearchArea | None, pipeline: Pipeline | None = None
    ) -> Search[HidingSpot]:
        """Search while the game goes on, and set off when the result is delivered."""
        ask = functools.partial(self._questions.query, 1, profile, area, pipeline)
        query, scheduler = self._begin(ask), self._conduct.systems.scheduler
        owner, deliver = self._conduct.member.number, _Delivery(self, profile, area, pipeline)
        search = self._search = Search[HidingSpot](scheduler, owner, query, deliver)
        try:
            emit(self._agent.on_search_started)
        except BaseException:
            search.cancel()
            raise
        return search

    def deliver(self, decision: Decision, asked: _Delivery) -> HidingSpot | Again | None:
        """Act on the result of `later`, or ask again."""
        if self._is_spoilt(decision):
            return Again(self._questions.query(1, asked.profile, asked.area, asked.pipeline))
        self._search = None
        return self._act_on(decision)

    def cancel(self) -> None:
        """Drop the one that is under way, if any."""
        self._is_searching_now = False
        if self._search is not None:
            self._search.cancel()
            self._search = None

    def _begin(self, ask: Callable[[], Query]) -> Query:
        perception, watcher = self._conduct.systems.perception, self._conduct.member.watcher
        perception.look(watcher)
        query = ask()
        self.cancel()
        self._questions.retreats_begun += 1
        perception.mark_threats(watcher)
        return query

    def _is_spoilt(self, decision: Decision) -> bool:
        """Whether an ally, a hazard or a change of the level has spoilt the spot since then."""
        if not isinstance(spot := decision.best, HidingSpot):
            return False
        conduct, then = self._conduct, decision.context
        if meets_new_hazard(conduct, spot.position[None], then):
            return True
        return not conduct.is_free(spot) or conduct.holder.is_outdated(spot, then.level)

    def _act_on(self, decision: Decision) -> HidingSpot | None:
        conduct, spot = self._conduct, decision.best
        if not isinstance(spot, HidingSpot):
            reason = decision.reason or "the pipeline has no providers"
            events = event(self._agent.on_search_failed, reason)
            avoids_hazards = decision.context.settings.avoid_hazards
            if avoids_hazards and (leaving := leave_hazards(conduct)) is not None:
                events = leaving + events
            elif decision.action:
                command, self.last_decision = decision.perform(), decision
                events += conduct.interrupt() + conduct.start(decision.action, command)
            run_events(events)
            return None
        mask = decision.context.settings.navmesh_area_mask
        if (path := conduct.member.walker.from_here(spot.path, mask)) is None:
            emit(self._agent.on_search_failed, "the agent has moved to where it has no route")
            return None
        spot = spot if path is spot.path else attrs.evolve(spot, path=path)
        command = decision.perform() if decision.action else None
        self.last_decision = decision
        # An action that lasts decides for itself whether to walk.
        events = conduct.redirect(None if isinstance(command, Generator) else path, spot, mask)
        events += conduct.start(decision.action, command)
        is_endangered = meets_new_hazard(conduct, path.points, decision.context)
        run_events(event(self._agent.on_search_success, spot) + events)
        if is_endangered and conduct.member.walker.itinerary.path is not None:
            conduct.member.walker.plan_again()
        return spot
