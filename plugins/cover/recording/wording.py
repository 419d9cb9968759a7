"""Agents, orders, events and decisions in words."""

from __future__ import annotations

import numbers
import reprlib
from collections.abc import Mapping, Sequence
from pathlib import PurePath
from typing import Any, NamedTuple

import numpy as np

from outwit import Decision
from outwit.plugins.agents.actor import Actor
from outwit.plugins.agents.scene import Scene
from outwit.plugins.cover.query.spot import HidingSpot
from outwit.plugins.cover.tactics import Lean, Shot, TacticalAgent, Wait, Walk
from outwit.plugins.space.geometry.parts import Door, Obstacle

_MAX_ITEMS = 6
_REPR = reprlib.Repr()
_REPR.maxother = _REPR.maxstring = 120


class Wording(NamedTuple):
    """An event's kind and text, and the points to draw for it."""

    kind: str
    text: str
    places: Sequence[Any] = ()


def given_name(who: Any) -> str | None:
    """The `name` of an agent or of its actor, as an attribute or in `data`."""
    actor = who if isinstance(who, Actor) else who.actor
    name = getattr(who, "name", None) or getattr(actor, "name", None) or actor.data.get("name")
    return None if name is None else str(name)


def short_name(name: str) -> str:
    """The name of a pipeline or a behaviour, without the folders of a file's."""
    return PurePath(name).name if name.lower().endswith((".toml", ".json")) else name


def point_text(point: Any) -> str:
    """A place to a decimetre. It leaves out a z of 0."""
    x, y, *z = point.tolist() if isinstance(point, np.ndarray) else point
    return f"({x:.1f}, {y:.1f}, {z[0]:.1f})" if any(z) else f"({x:.1f}, {y:.1f})"


class Words:
    """Puts things into words. It numbers the actors that have no name, as it meets them."""

    def __init__(self, agent_of: Mapping[Actor, TacticalAgent], scene: Scene) -> None:
        self._agent_of, self._scene = agent_of, scene
        # Each actor's number, and when it was last named.
        self._numbers: dict[Actor, tuple[int, float]] = {}
        self._last_number = 0

    def name(self, who: Any) -> str:
        """What a recording calls an agent or an actor."""
        who = self._agent_of.get(who, who)
        if (name := given_name(who)) is not None:
            return name
        if not isinstance(who, Actor):
            return f"agent {who.id}"
        if who not in self._numbers:
            self._last_number += 1
        number, _ = self._numbers.get(who, (self._last_number, 0.0))
        self._numbers[who] = number, self._scene.time
        return f"actor {number}"

    def forget_numbers(self, start: float, present: Sequence[Any]) -> None:
        """Let go of the actors that have gone, and have not been named since a time."""
        for actor in self._numbers.keys() - set(present):
            if self._numbers[actor][1] < start:
                del self._numbers[actor]

    def value(self, value: Any) -> str:
        """An argument or a fact, briefly."""
        if isinstance(value, bool | np.bool_):
            return "true" if value else "false"
        if isinstance(value, float | np.floating):
            return f"{value:.4g}"
        if isinstance(value, Actor | TacticalAgent):
            return self.name(value)
        if isinstance(value, HidingSpot):
            return point_text(value.position)
        if isinstance(value, list | tuple) or (isinstance(value, np.ndarray) and value.ndim):
            if len(value) in (2, 3) and all(isinstance(each, numbers.Real) for each in value):
                return point_text(value)
            items = [self.value(each) for each in value[:_MAX_ITEMS]]
            return f"[{', '.join(items + ['...'] * (len(value) > _MAX_ITEMS))}]"
        return _REPR.repr(value)

    def call(self, name: str, arguments: Sequence[Any], keywords: Mapping[str, Any]) -> str:
        """An order, such as "move_to (3.0, 4.0), nearest = true"."""
        named = (f"{key} = {self.value(value)}" for key, value in keywords.items())
        return f"{name} {', '.join((*map(self.value, arguments), *named))}".rstrip()

    def event(self, name: str, arguments: Sequence[Any]) -> Wording:
        """One of the events that an agent has callbacks for."""
        event: Any = (name, *arguments)
        match event:
            case "route_changed", None:
                return Wording("route", "stopped short")
            case "route_changed", path:
                text = f"took a route of {path.length:.1f} m to {point_text(path.points[-1])}"
                return Wording("route", text)
            case ("arrived",):
                return Wording("route", "arrived")
            case "door_reached", door:
                return Wording("route", f"reached the door {door.name}")
            case "search_failed", reason:
                return Wording("failure", f"found no spot: {reason}")
            case ("spot_lost",):
                return Wording("failure", "lost its spot to a hazard or a change of the level")
            case ("exposed",):
                return Wording("failure", "is flanked: a threat has a line to its spot")
            case ("stuck",):
                return Wording("stall", "is stuck: it gets no nearer, and has no other way")
            case ("exposed", *_):
                return Wording("belief", "is exposed: a threat has a line to its spot")
            case "noticed", threat:
                return Wording("belief", f"noticed {self.name(threat)}")
            case "lost", threat:
                return Wording("belief", f"lost sight of {self.name(threat)}")
            case "heard", noise:
                text = f"heard {noise.tag or 'a noise'} near {point_text(noise.position)}"
                return Wording("belief", text, (noise.position.tolist(),))
            case "command", command:
                return self._command(command)
        return Wording("state", self.call(name.replace("_", " "), arguments, {}))

    def _command(self, command: object) -> Wording:
        match command:
            case Shot():
                ends = [list(map(float, each)) for each in (command.origin, command.target)]
                return Wording("command", f"shot at {point_text(ends[1])}", ends)
            case Lean():
                return Wording("command", f"leant {command.side or 'back in'}")
            case Wait():
                return Wording("command", f"waits {command.seconds:.3g} s")
            case Walk():
                return Wording("command", f"walks to {point_text(command.spot.position)}")
        return Wording("command", self.value(command))


def decision_text(decision: Decision) -> str:
    """What a cover decision chose, or why it chose nothing."""
    by, best = short_name(decision.pipeline.name), decision.best
    if best is None and decision.reason is not None:
        return f"found no spot by {by}: {decision.reason}"
    place = f"{point_text(best.candidate.position)}, which scores {best.score:.3g}" if best else ""
    action = f"the action {decision.context.id_of(decision.action)}" if decision.action else ""
    fallback = f", with its fallback {decision.fallback!r}" if decision.fallback else ""
    return f"chose {', and '.join(filter(None, (place, action)))}, by {by}{fallback}"


def level_change_text(come: Sequence[Obstacle], gone: Sequence[Obstacle]) -> str:
    """What has become of some obstacles."""
    first = (*come, *gone)[0]
    name = first.name or "an obstacle"
    if len(come) == len(gone) == 1 and come[0].name == gone[0].name:
        if isinstance(first, Door) and first.is_open != getattr(gone[0], "is_open", None):
            return f"the door {name} {'opened' if first.is_open else 'shut'}"
        return f"{name} changed"
    if len(come) + len(gone) == 1:
        return f"{name} was {'added' if come else 'removed'}"
    return f"obstacles changed: {len(come)} added, and {len(gone)} removed"
