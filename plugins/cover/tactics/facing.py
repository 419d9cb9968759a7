"""Which way an agent faces.

In order of priority: along its aim; at a target that it fires at will on; where the game has told
it to look; in cover, at its target; and otherwise the way that it walks.
"""

from __future__ import annotations

import itertools
import math
from typing import Any

import attrs
import numpy as np

from outwit import convert
from outwit.plugins.agents.actor import Actor, peek
from outwit.plugins.agents.aiming import AIM_TOLERANCE
from outwit.plugins.agents.bodies import Bodies, Body
from outwit.plugins.agents.events import Attempts
from outwit.plugins.agents.sections import Columns, as_columns, as_xyz, from_columns
from outwit.plugins.agents.system import System
from outwit.plugins.agents.systems import Systems
from outwit.plugins.cover.tactics.spots import SpotHolder, Spots
from outwit.plugins.cover.tactics.targeting import Targeting
from outwit.plugins.space.geometry.points import Floats
from outwit.saving import Record

# An agent in cover turns to its target again after this many seconds.
_TRACKING_INTERVAL = 0.2
_MAX_TRACKED_PER_FRAME = 4


@attrs.frozen
class _SavedFacing(Record):
    looks_at: Any = None
    is_aiming: bool = False
    faces_target: bool = False
    engaged: Any = None


@attrs.frozen
class _Section(Record):
    """`tracking` has the id of each agent that is to turn to its target again, and when."""

    agents: Columns = attrs.field(factory=dict)
    tracking: list[tuple[int, float]] = attrs.field(factory=list)


class Facing:
    """One agent's facing.

    Attributes:
        looks_at: The actor or the (x, y, z) that the game has told the agent to face, if any.
        engaged: The actor or the (x, y, z) that firing at will has turned it to, if any.
        is_aiming: Whether an action that is still running has turned the agent.
        faces_target: Whether the agent's last turn was to its target.
    """

    def __init__(self, tracking: TargetTracking, holder: SpotHolder, bodies: Bodies) -> None:
        self._bodies = bodies
        self._looked_at: Body | None = None
        self.looks_at: Actor | Floats | None = None
        self.engaged: Actor | Floats | None = None
        self.is_aiming = self.faces_target = False
        self.walker, self._holder, self._tracking = holder.walker, holder, tracking

    def remember(self, target: Actor | Floats | None) -> None:
        """Set `looks_at`, and hold its body, so that a proxy lasts while the agent aims."""
        old, self.looks_at = self._looked_at, target
        self._looked_at = self._bodies.hold(target) if isinstance(target, Actor) else None
        if old is not None:
            self._bodies.release(old)

    def look_at(self, target: Actor | Floats | None) -> None:
        """Face an actor or a point whenever the agent is not aiming."""
        self.remember(target)
        if not self.is_aiming:
            self.walker.look_at(target if self.engaged is None else self.engaged)
            self.faces_target = False
            self._tracking.schedule(self)

    def engage(self, target: Actor | Floats | None) -> None:
        """Face what the agent fires at will on, or with None go back to what it faced before."""
        if target is not self.engaged:
            self.engaged = target
            self.look_at(self.looks_at)

    def faces(self, origin: Floats, target: Floats) -> bool:
        """Whether the agent faces along a shot, in the ground plane."""
        x, y = peek(self.walker.body.actor, "forward")[:2].tolist()
        dx, dy = target[0] - origin[0], target[1] - origin[1]
        return abs(math.atan2(x * dy - y * dx, x * dx + y * dy + 0.0)) <= AIM_TOLERANCE

    def aim(self, origin: Floats, target: Floats) -> bool:
        """Turn along a shot until `stop_aiming`. Return whether the agent faces that way now."""
        direction = np.array((target[0] - origin[0], target[1] - origin[1], 0.0))
        self.is_aiming = True
        self.walker.look_at(self.walker.body.feet() + direction)
        self.walker.turn_to(direction)
        return self.faces(origin, target)

    def stop_aiming(self) -> None:
        """Go back to what the agent faced before."""
        if self.is_aiming:
            self.is_aiming = False
            self.look_at(self.looks_at)

    def face_target(self) -> None:
        """In cover, turn to the target and keep tracking it, unless the game moves the actor."""
        walker = self.walker
        if (
            self.is_aiming
            or self.looks_at is not None
            or self.engaged is not None
            or not walker.moves
        ):
            return
        if self._holder.is_in_cover and walker.route.path is None:
            if (target := self._target_position()) is not None:
                walker.turn_to(target - walker.body.feet())
            self.faces_target = target is not None
            self._tracking.schedule(self)

    def track_target(self) -> None:
        """Face the target again, unless the game has turned the actor another way since."""
        if not (self.faces_target and self.walker.is_turned_by_game):
            self.face_target()

    def _target_position(self) -> Floats | None:
        watcher, targeting = self._holder.watcher, self._tracking.targeting
        if targeting.is_fighter(watcher):
            return targeting.position_of_target(watcher)
        target = self.walker.agent.context().target if len(watcher.threats.source) else None
        return None if target is None else target.position


class TargetTracking(System):
    """Keeps the agents in cover facing their targets. They take turns, so a crowd costs no more.

    Attributes:
        facings: Each agent's facing.
    """

    name = "facing"
    before = "perception"

    def __init__(self, systems: Systems, targeting: Targeting) -> None:
        self.targeting = targeting
        self.facings: dict[Any, Facing] = {}
        self._systems = systems
        self._due: dict[Facing, float] = {}

    def agent_added(self, agent: Any) -> None:
        holder = self._systems.find(Spots).holders[agent]
        self.facings[agent] = Facing(self, holder, self._systems.bodies)

    def agent_removed(self, agent: Any) -> None:
        self._due.pop(facing := self.facings.pop(agent), None)
        facing.remember(None)

    def schedule(self, facing: Facing) -> None:
        """Put an agent at the back of the queue."""
        self._due.pop(facing, None)
        self._due[facing] = self._systems.scene.time + _TRACKING_INTERVAL

    def step(self, dt: float) -> None:
        """Turn the first few agents that are due."""
        if self._due:
            with Attempts() as attempt:
                for facing, due in list(
                    itertools.islice(self._due.items(), _MAX_TRACKED_PER_FRAME)
                ):
                    if due <= self._systems.scene.time:
                        del self._due[facing]
                        attempt(facing.track_target)

    def save(self) -> _Section:
        ids = self._systems.roster.ids
        agents = [
            _SavedFacing(f.looks_at, f.is_aiming, f.faces_target, f.engaged)
            for f in self.facings.values()
        ]
        return _Section(
            as_columns(agents), [(ids[f.walker.agent], at) for f, at in self._due.items()]
        )

    def load(self, data: Any, version: int) -> None:
        section = convert(data, _Section)
        agents = from_columns(section.agents, _SavedFacing, len(self.facings))
        for facing, saved in zip(self.facings.values(), agents, strict=True):
            looks_at, facing.engaged = (
                each if isinstance(each, Actor | None) else as_xyz(each)
                for each in (saved.looks_at, saved.engaged)
            )
            facing.remember(looks_at)
            facing.is_aiming, facing.faces_target = saved.is_aiming, saved.faces_target
        self._due = {self.facings[self._systems.roster.agent(n)]: at for n, at in section.tracking}
