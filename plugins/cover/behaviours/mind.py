"""One agent's behaviour, and who is in command of the agent: a node of its tree, or the game."""

from __future__ import annotations

import functools
import math
from collections.abc import Callable
from typing import Any

import attrs

from outwit.plugins.agents.actor import Actor
from outwit.plugins.agents.events import Attempts, run_events
from outwit.plugins.agents.sections import optional_xyz
from outwit.plugins.behaviour import Behaviour, Brain
from outwit.plugins.cover.tactics.agent import TacticalAgent, state_of
from outwit.plugins.cover.tactics.controller import OrderKind
from outwit.plugins.cover.tactics.hazard_response import leave_hazards
from outwit.plugins.space.geometry.points import Floats, number
from outwit.saving import Record

ORDERED = ("ordered",)
"""What an agent is `doing` while it obeys an order from the game."""

_MOVES = ("route", "search")
# A search or an action needs a snapshot, which takes as long as several routes.
_ORDER_WORK = {"route": 1, "search": 4, "action": 4}
_SETBACKS = frozenset(("search_failed", "spot_lost", "stuck"))
_QUIET_EVENTS = frozenset(("command", "door_reached", "heard", "search_started"))
# Noises with one tag wake an agent once in so many seconds. Otherwise it would think at every shot.
_NOISE_INTERVAL = 1.0


@attrs.define
class Control(Record):
    """Which running task controls each part of an agent. Each run of a task has a number.

    Attributes:
        owners: The number of the task that has set the "route", "action", "gaze" or "speed".
        is_overruled: Whether the agent is obeying an order from the game.
        setback: The event that has spoilt the tree's last order, if any.
        route_end: Where the agent's last route led; None if it stopped short.
        usual_speed, given_speed: The actor's own speed, and the one that a task has given it.
        woken_by_noise: The time at which each tag of noise has lately woken the agent.
    """

    owners: dict[str, int] = attrs.field(factory=dict)
    last_number: int = 0
    is_overruled: bool = False
    setback: str | None = None
    route_end: Any = attrs.field(default=None, converter=optional_xyz)
    usual_speed: float = attrs.field(default=0.0, validator=number(0))
    given_speed: float = 0.0
    woken_by_noise: dict[str, float] = attrs.field(factory=dict)


class Mind:
    """Runs an agent's brain, and undoes a task's orders when the task ends.

    Attributes:
        source: What the game gave as the agent's `behaviour`.
        is_thinking: Whether its tree is being ticked or stopped, and so gives any order.
        task: The number of the task that is being started or stepped.
        thought_at: The system's clock at the agent's last turn.
        work: What the tree's orders have cost in this turn, counted in routes.
    """

    _copied_brain: tuple[Behaviour, dict[str, Any]]

    def __init__(self, agent: TacticalAgent, wake: Callable[[Mind], None]) -> None:
        self.agent, self._state, self._wake = agent, state_of(agent), wake
        self.brain = None
        self.source: Any = None
        self.control = Control()
        self.task = self.work = 0
        self.thought_at = 0.0
        self._stepped: set[int] = set()
        self.is_thinking = False
        self._running: frozenset[str] | None = None

    def __getstate__(self) -> dict[str, Any]:
        brain, state = self.brain, vars(self).copy()
        if brain is not None:
            del state["brain"]
            state["_copied_brain"] = brain.behaviour, brain.to_save()
        return state

    @functools.cached_property
    def brain(self) -> Brain | None:
        """The agent's brain. A copy loads it at the first use, since that needs the whole agent."""
        tree, saved = self._copied_brain
        brain = Brain(tree)
        brain.from_save(saved, self.agent)
        return brain

    @property
    def doing(self) -> tuple[str, ...]:
        """The ids from the root of the tree to what is running, or `ORDERED`."""
        if self.brain is None or self.control.is_overruled:
            return ORDERED if self.brain else ()
        return self.brain.doing

    @property
    def running(self) -> frozenset[str]:
        """The ids of all the nodes that are running. Squad mates ask often, so it is cached."""
        if self._running is None or self.is_thinking:
            self._running = self.brain.running if self.brain else frozenset()
        return self._running

    @property
    def is_busy(self) -> bool:
        """Whether the agent has a route, a standing order, a search or a combat action."""
        state = self._state
        if state.walker.route.path is not None or state.walker.order is not None:
            return True
        return state.retreats.is_searching or state.controller.is_acting

    def think(self, now: float) -> int:
        """Tick the tree, unless the game's order is still under way. Return `work`."""
        brain, control = self.brain, self.control
        if brain is None or (control.is_overruled and self.is_busy):
            return 0
        dt, self.thought_at = now - self.thought_at, now
        control.is_overruled, self.is_thinking, self.work = False, True, 0
        stepped = self._stepped
        stepped.clear()
        trace = self._state.systems.trace
        trace(self.agent, "thinking")
        percepts = self._state.percepts
        try:
            percepts.note_glimpse()
            percepts.cache = {}
            brain.tick(self.agent, dt)
        finally:
            self.is_thinking, self._running, self.task, percepts.cache = False, None, 0, None
            # A save may hold the orders of a node that has since gone from the tree's file.
            if not stepped.issuperset(control.owners.values()):
                for task in sorted(set(control.owners.values()) - stepped):
                    self.release(task)
            trace(self.agent, "thought")
        return self.work

    def stop(self) -> None:
        """Interrupt the tree, and undo all its orders."""
        was_thinking, self.is_thinking = self.is_thinking, True
        with self._state.systems.scene.events.held(), Attempts() as attempt:
            if self.brain is not None:
                attempt(self.brain.stop)
            for task in sorted(set(self.control.owners.values())):
                attempt(self.release, task)
            self.is_thinking, self._running = was_thinking, None

    def hear_of(self, event: str, arguments: tuple[Any, ...]) -> None:
        """Note one of the agent's events, and think about it at once."""
        if event in _SETBACKS:
            self.control.setback = event
        elif event == "route_changed":
            self.control.route_end = arguments[0] and arguments[0].points[-1].copy()
        if event not in _QUIET_EVENTS:
            self.wake()

    def wake_for_noise(self, tag: str) -> None:
        """Wake the agent, unless a noise with this tag has lately done so."""
        times, now = self.control.woken_by_noise, self._state.systems.scene.time
        if not now - _NOISE_INTERVAL < times.get(tag, -math.inf) <= now:
            recent = {other: time for other, time in times.items() if time > now - _NOISE_INTERVAL}
            self.control.woken_by_noise = recent | {tag: now}
            self.wake()

    def actor_replaced(self, old: Actor) -> None:
        """Give the agent's old actor its own speed back, and the new one the running task's."""
        control, actor = self.control, self.agent.actor
        if "speed" in control.owners and old.speed == control.given_speed:
            old.speed = control.usual_speed
            control.usual_speed, actor.speed = actor.speed, control.given_speed

    def wake(self) -> None:
        """Have the agent think in this frame or the next, ahead of its turn."""
        if self.brain is not None:
            self._wake(self)

    # For tasks.

    def enter(self, task: int | None = None) -> int:
        """Count the orders that follow as this task's, or a new one's. Return its number."""
        if task is None:
            task = self.control.last_number = self.control.last_number + 1
        self.task, self._state.percepts.cache = task, None
        self._stepped.add(task)
        return task

    def controls(self, part: str) -> bool:
        """Whether the current task gave the last order for a part of the agent."""
        return self.control.owners.get(part) == self.task

    def set_speed(self, speed: float) -> None:
        """Give the actor a speed, until the current task ends."""
        control, actor = self.control, self.agent.actor
        if "speed" not in control.owners or actor.speed != control.given_speed:
            control.usual_speed = actor.speed
        control.owners["speed"], control.given_speed, actor.speed = self.task, speed, speed

    def has_reached(self, goal: Floats, within: float) -> bool:
        """Whether the agent's last route led to a goal."""
        end = self.control.route_end
        return end is not None and bool(((end - goal) ** 2).sum() <= within**2)

    def release(self, task: int) -> None:
        """Undo what a task has set. An agent that has reached a spot keeps it."""
        control = self.control
        if task not in control.owners.values():
            return
        parts = [part for part, owner in control.owners.items() if owner == task]
        for part in parts:
            del control.owners[part]
        controller, actor = self._state.controller, self.agent.actor
        if "speed" in parts and actor.speed == control.given_speed:  # Or the game has set it since.
            actor.speed = control.usual_speed
        if "gaze" in parts:
            controller.facing.look_at(None)
        if "route" in parts:
            self._state.retreats.cancel()
        if "route" in parts and (self.agent.is_moving or not controller.holder.is_in_cover):
            events = controller.redirect(None, None, self._state.area_mask)
            if self._state.queries.pipeline.settings.avoid_hazards:
                events += leave_hazards(controller) or []
            run_events(events)
        elif "action" in parts:
            run_events(controller.interrupt())

    # The controller's `Commander` protocol.

    def ordered(self, kind: OrderKind) -> None:
        control, parts = self.control, ("route", "action") if kind in _MOVES else (kind,)
        if self.is_thinking:
            control.owners.update(dict.fromkeys(parts, self.task))
            if kind != "gaze":
                control.setback, self.work = None, self.work + _ORDER_WORK[kind]
        elif self.brain is not None:
            if kind in ("route", "gaze"):  # The game's order is about to replace these.
                for part in parts:
                    control.owners.pop(part, None)
            if kind != "gaze":
                control.is_overruled = True
                self.wake()
                self.stop()
                self._state.systems.trace(self.agent, "thought")

    def action_ended(self) -> None:
        if not self.is_thinking:
            self.wake()

    def action_raised(self, error: Exception) -> None:
        if self.brain is not None and "action" in self.control.owners:
            self.control.setback = "error"
            error.add_note(f"In {self.brain.behaviour.name}, at the node {'/'.join(self.doing)!r}")


def mind_of(agent: TacticalAgent) -> Mind:
    """The mind of an agent that has, or has had, a behaviour."""
    mind: Mind = state_of(agent).mind
    return mind
