"""The system that records a world."""

from __future__ import annotations

import copy
import math
import os
from collections.abc import Sequence
from typing import Any

from outwit import Decision, InputError, Reporter, Timeline, quote
from outwit.plugins.agents.actor import Actor
from outwit.plugins.agents.pipelines import Pipelines
from outwit.plugins.agents.system import System
from outwit.plugins.agents.systems import Systems
from outwit.plugins.cover.recording.export import profile_of, timeline_of
from outwit.plugins.cover.recording.log import Event
from outwit.plugins.cover.recording.minds import MindWatcher
from outwit.plugins.cover.recording.tape import Noises, Tape, Track
from outwit.plugins.cover.recording.targets import TargetWatcher
from outwit.plugins.cover.recording.wording import decision_text, level_change_text
from outwit.plugins.cover.tactics import TacticalAgent
from outwit.plugins.space.geometry.parts import Obstacle
from outwit.plugins.space.geometry.points import as_number
from outwit.plugins.space.level.level import Level
from outwit.plugins.space.level.markers import Marker

# The seconds between samples: a little under a tenth, which rounding would otherwise often miss.
_INTERVAL = 0.099
_NOISE_SECONDS = 1.0
# A decision's own event says more than these.
_UNRECORDED = frozenset(("search_started", "search_success"))


class Recording(System):
    """The last so many seconds of a world. `World.record` starts one.

    It changes nothing in the game, and no save holds it. A notebook shows its page.
    """

    name = "recording"
    is_saved = False

    def __init__(self, systems: Systems, seconds: float, decisions: int) -> None:
        self._systems, self._scene = systems, systems.scene
        self._seconds = as_number(seconds, "seconds", 0, math.inf)
        if type(decisions) is not int or decisions < 0:
            raise InputError(f"decisions: expected a whole number from 0, got {quote(decisions)}")
        self._max_decisions = decisions

    def note(
        self, agent: Any, text: str, *, kind: str = "note", decision: Decision | None = None
    ) -> None:
        """Add an event of the game's own, at the world's present time.

        Args:
            agent: The agent or the actor that it is about, or None for the whole world.
            text: What happened.
            kind: What the page filters it by. A "failure" or a "stall" is one that it jumps to.
            decision: A decision of any domain, which the page then explains as it is now.
        """
        agent = self._checked(agent)
        for name, value in (("text", text), ("kind", kind)):
            if not isinstance(value, str):
                raise InputError(f"{name}: expected text, got {quote(value)}")
        if decision is not None and not (isinstance(decision, Decision) and decision.pipeline):
            raise InputError(f"decision: expected a pipeline's Decision, got {quote(decision)}")
        if self._is_running:
            self._log(agent, kind, text, decision=decision and decision.frozen())

    def events(self, agent: Any = None) -> list[Event]:
        """The events of an agent or an actor, or by default of everything, oldest first."""
        agent, events = self._checked(agent), self._trimmed().log.events
        return [copy.copy(each) for each in events if agent is None or each.agent is agent]

    def report(self, path: str | os.PathLike[str]) -> None:
        """Write the page that plays it back: one .html file that needs nothing else."""
        self._timeline().report(path, self._reporters())

    def stop(self) -> None:
        """Record no more. What has been recorded stays."""
        if self._is_running:
            self._take_sample()
            for agent, track in self._tape.tracks.items():
                track.profile = track.profile or profile_of(agent, self._tape)
            self._minds.close()
            self._systems.tracer = None
            self._systems.uninstall(self)

    def _repr_html_(self) -> str:
        return self._timeline().in_frame(self._reporters())

    # What the world calls.

    def actor_added(self, actor: Actor) -> None:
        self._tape.sampler.recast()

    def actor_removed(self, actor: Actor) -> None:
        self._tape.sampler.recast()

    def agent_added(self, agent: TacticalAgent) -> None:
        self._begin_track(agent)
        self._log(agent, "state", "joined the world")

    def agent_removed(self, agent: TacticalAgent) -> None:
        if agent in self._tape.tracks:
            self._log(agent, "state", "left the world")
            self._tape.leave(agent, self._now(), profile_of(agent, self._tape))
            self._minds.forget(agent)
            self._explained_failures.discard(agent)

    def agent_event(self, agent: TacticalAgent, name: str, *arguments: Any) -> None:
        if name in _UNRECORDED or not self._is_running:
            return
        if name == "search_failed" and agent in self._explained_failures:
            self._explained_failures.remove(agent)
            return
        if name == "heard" and self._is_heard_again(agent, arguments[0].tag):
            return
        kind, text, places = self._tape.words.event(name, arguments)
        event = self._log(agent, kind, text, places)
        if kind == "route":
            self._note_route(agent)
        elif name == "heard" and (track := self._tape.tracks.get(agent)):
            track.noises = Noises(arguments[0].tag, event, text)

    def markers_added(self, markers: Sequence[Marker]) -> None:
        now = self._now()
        self._tape.follow_markers(self._scene.surroundings, now)

    def level_changed(self, before: Level, added: Sequence[Obstacle]) -> None:
        now, tape = self._now(), self._tape
        tape.level = self._scene.level
        come, gone = tape.obstacles.update(tape.level.obstacles, now)
        if come or gone:
            self._log(None, "level", level_change_text(come, gone))

    def step(self, dt: float) -> None:
        if self._now() >= self._next_sample:
            self._take_sample()

    def _trace(self, agent: TacticalAgent, name: str, *arguments: Any) -> None:
        if (track := self._tape.tracks.get(agent)) is None or track.left_at < math.inf:
            return
        if name == "thinking":
            self._minds.before_thought(agent)
        elif name == "thought":
            now = self._now()
            self._minds.after_thought(agent, now)
        elif name == "ordered":
            self._log(agent, "order", self._tape.words.call(*arguments))
        elif name == "refused":
            self._log(agent, "failure", f"could not {self._tape.words.call(*arguments)}")
        elif (decision := arguments[0]) is not None:  # A search that a save held has none.
            has_failed = decision.best is None and decision.reason is not None
            kind, text = "failure" if has_failed else "decision", decision_text(decision)
            self._log(agent, kind, text, decision=decision)
            if has_failed and name == "decided":
                self._explained_failures.add(agent)

    # Its own work.

    @property
    def _is_running(self) -> bool:
        return self._systems.installed.get(self.name) is self

    def _start(self) -> None:
        """Begin with an empty tape, and the world as it is."""
        self._tape = Tape(self._systems, self._max_decisions)
        self._minds = MindWatcher(self._tape, self._systems.named("behaviours"))
        self._targets = TargetWatcher(self._tape, self._systems)
        self._explained_failures: set[TacticalAgent] = set()
        for agent in self._systems.roster.ids:
            self._begin_track(agent)
        self._take_sample()

    def _now(self) -> float:
        """The world's time. If the game has set that back, the recording starts again."""
        if (now := self._scene.time) < self._tape.end:
            self._minds.close()
            self._start()
        self._tape.end = now
        return now

    def _begin_track(self, agent: TacticalAgent) -> None:
        self._tape.tracks[agent], self._tape.agent_of[agent.actor] = Track(agent.actor), agent
        self._note_route(agent)
        self._minds.after_thought(agent, self._scene.time)

    def _note_route(self, agent: TacticalAgent) -> None:
        tape, route = self._tape, agent.route
        if track := tape.tracks.get(agent):
            track.routes.set(self._scene.time, route.points if route else None, tape.start)

    def _take_sample(self) -> None:
        now, tape = self._now(), self._tape
        self._next_sample = now + _INTERVAL
        tape.add_sample()
        self._targets.look(now)
        tape.follow_markers(self._scene.surroundings, now)
        tape.trim(now - self._seconds)

    def _log(
        self,
        agent: Any,
        kind: str,
        text: str,
        places: Sequence[Any] = (),
        decision: Decision | None = None,
    ) -> Event:
        event = Event(self._now(), kind, text, decision, agent, places)
        self._tape.log.add(event)
        return event

    def _is_heard_again(self, agent: TacticalAgent, tag: str) -> bool:
        """Count a noise with the last, if that was alike and recent. A battle has very many."""
        track = self._tape.tracks.get(agent)
        if track is None or (last := track.noises) is None or last.tag != tag:
            return False
        if not 0 <= self._scene.time - last.event.time < _NOISE_SECONDS:
            return False
        last.more += 1
        last.event.text = f"{last.first}, and {last.more} more within a second"
        return True

    def _trimmed(self) -> Tape:
        if self._is_running:
            start = self._now() - self._seconds
            self._tape.trim(start)
        return self._tape

    def _timeline(self) -> Timeline:
        if self._is_running:
            self._take_sample()
        return timeline_of(self._tape)

    def _reporters(self) -> list[Reporter]:
        """A game that loads few plugins can still be played back."""
        toolkits = self._systems.pipelines.toolkit, Pipelines(None).toolkit
        return [each for toolkit in toolkits for each in toolkit.offered("reporters")]

    def _checked(self, who: Any) -> Any:
        """An agent of this world, None, or an actor that is no agent's."""
        if isinstance(who, Actor):
            return self._tape.agent_of.get(who, who)
        if who is not None and not (isinstance(who, TacticalAgent) and who.world is self.world):
            raise InputError(f"expected an agent of this world, an actor or None, got {quote(who)}")
        return who


def start_recording(world: Any, systems: Systems, seconds: float, decisions: int) -> Recording:
    """Install a new recording in a world, in the place of any other."""
    recording = Recording(systems, seconds, decisions)
    if isinstance(old := systems.installed.get(Recording.name), Recording):
        old.stop()
    systems.install(world, [recording])
    recording._start()
    systems.tracer = recording._trace
    return recording
