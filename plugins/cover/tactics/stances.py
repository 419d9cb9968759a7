"""Kneeling, standing and leaning in the open, so that friends fire over and past each other."""

from __future__ import annotations

import math
from typing import Protocol

import numpy as np

from outwit.plugins.agents import aiming
from outwit.plugins.agents.bodies.records import BodyRecord, put
from outwit.plugins.agents.events import Events
from outwit.plugins.agents.locomotion import Walker
from outwit.plugins.agents.locomotion.records import WalkerRecord
from outwit.plugins.agents.perception import Watcher
from outwit.plugins.agents.perception.records import Tables
from outwit.plugins.agents.systems import Systems
from outwit.plugins.agents.tables import Records, Table
from outwit.plugins.cover.tactics.commands import UPRIGHT, Lean
from outwit.plugins.cover.tactics.targeting import ShooterRecord
from outwit.plugins.space.geometry.points import Bools, Floats, Ints
from outwit.plugins.space.kernels import brief, inlined

# The stances, in the order of preference.
_KNEELING, _STANDING, _LEFT, _RIGHT = _STANCES = range(4)
_SIDES = {_LEFT: "left", _RIGHT: "right"}
# How far an agent leans round a friend, in metres.
_LEAN_DISTANCE = 0.6
# An agent straightens up when its shot is this many seconds overdue, and so not between targets.
_PATIENCE = 0.4
# A body that is pushed along faster than this, in metres a second, cannot lean.
_STEADY_SPEED = 0.1

_Records = tuple[Tables, Records[ShooterRecord], Records[WalkerRecord]]


class Controller(Protocol):
    """What a stance needs of an agent's `TacticalController`."""

    walker: Walker
    lean: Lean

    @property
    def is_acting(self) -> bool:
        """Whether a combat action is running."""

    def obey(self, command: object) -> Events:
        """Carry out a command, and return the events that tell the game."""


class FiringStances:
    """Puts each agent that `adjusts_stance` in the first stance from which it has a shot.

    Stances change only before a frame's shots are aimed, so nobody rises or leans into one.

    Attributes:
        controllers: Each agent's controller, by the row of its watcher.
    """

    def __init__(self, systems: Systems, shooters: Table[ShooterRecord]) -> None:
        self.controllers: dict[int, Controller] = {}
        self._scene, self._store = systems.scene, systems.perception.store
        self._shooters, self._walkers = shooters, systems.locomotion.tables.walkers

    def add(self, watcher: Watcher, controller: Controller) -> None:
        """Take in a new agent."""
        self.controllers[watcher.row] = controller
        self._shooters.write(watcher.row, walker=controller.walker.row)

    def remove(self, watcher: Watcher) -> None:
        """Let go of an agent that is leaving the world."""
        self.controllers.pop(watcher.row).walker.body.kneel(False)

    def is_allowed(self, watcher: Watcher) -> bool:
        """Whether an agent adjusts its stance."""
        return bool(self._shooters.column("adjusts_stance").item(watcher.row))

    def allow(self, watcher: Watcher, is_allowed: bool) -> None:
        """Let an agent adjust its stance, or not."""
        self._shooters.write(watcher.row, adjusts_stance=is_allowed)

    def relax(self) -> Events:
        """Straighten up the agents who have set off, or have had no shot for a while."""
        rows, events = np.empty_like(self._store.rows), Events()
        count = _select_lapsed(self._records, self._store.rows, float(self._scene.time), rows)
        for row in rows[:count].tolist():
            events += self._take(row, _STANDING, UPRIGHT)
        return events

    def adjust(self, rows: Ints, targets: Ints, aims: aiming.Aims) -> Events:
        """Find stances for some agents who are looking for a shot, and have these aims now."""
        scene = self._scene
        chosen, eyes = np.empty_like(rows), np.empty((len(rows), len(_STANCES), 3))
        frame = float(scene.time), -_LEAN_DISTANCE if scene.level.frame.y_down else _LEAN_DISTANCE
        count = _select_unsettled(self._records, rows, aims, frame, (chosen, eyes))
        events, chosen, eyes = Events(), chosen[:count], eyes[:count]
        if not count:
            return events
        has_shots = self._have_shots(rows[chosen], targets[chosen], eyes).tolist()
        for index, has_shot, own_eyes in zip(chosen.tolist(), has_shots, eyes, strict=True):
            controller = self.controllers[row := rows.item(index)]
            if True not in has_shot or controller.is_acting:
                continue
            side, lean = _SIDES.get(stance := has_shot.index(True)), controller.lean
            if side != lean.side or not aims.flags[index, aiming.CAN_FIRE]:
                lean = UPRIGHT if side is None else Lean(side, own_eyes[stance].copy())
            events += self._take(row, stance, lean)
        return events

    @property
    def _records(self) -> _Records:
        return self._store.tables, self._shooters.records, self._walkers.records

    def _have_shots(self, rows: Ints, targets: Ints, eyes: Floats) -> Bools:
        """(n, 4): whether each agent has room for each stance, and a shot from there."""
        each, points = len(_STANCES), eyes.reshape(-1, 3)
        aims = aiming.aims_at(self._store, rows.repeat(each), targets.repeat(each), points)
        has_shot: Bools = aims.flags[:, aiming.CAN_FIRE].reshape(-1, each)
        if has_shot[:, _LEFT:].any():
            heads = eyes[:, _STANDING].repeat(each, axis=0)
            has_room = self._scene.services.sight.clear(heads, points, blocks="movement")
            has_shot = has_shot & has_room.reshape(-1, each)
        return has_shot

    def _take(self, row: int, stance: int, lean: Lean) -> Events:
        controller = self.controllers[row]
        served_at = -math.inf if stance == _STANDING else self._scene.time
        self._shooters.write(row, stance_served_at=served_at)
        controller.walker.body.kneel(stance == _KNEELING)
        # An action's lean is the action's own.
        is_kept = controller.is_acting or controller.lean == lean
        return Events() if is_kept else controller.obey(lean)


@inlined
def _is_steady(body: BodyRecord) -> bool:
    return body.velocity_x**2 + body.velocity_y**2 <= _STEADY_SPEED**2


@brief
def _select_lapsed(records: _Records, rows: Ints, time: float, lapsed: Ints) -> int:
    """Write the rows of the agents who must give up a stance. Return how many."""
    (tables, shooters, walkers), count = records, 0
    for row in rows:
        shooter = shooters[row]
        if shooter.stance_served_at > -math.inf:
            body = tables[2][tables[0][row].body]
            is_late = time >= max(shooter.stance_served_at, shooter.ready_at) + _PATIENCE
            # One who kneels leans only for a combat action, which then decides its stance.
            is_upset = body.leans and (body.is_kneeling or not _is_steady(body))
            is_free = shooter.adjusts_stance and not walkers[shooter.walker].is_moving
            if is_late or is_upset or not is_free:
                lapsed[count], count = row, count + 1
    return count


@brief
def _select_unsettled(
    records: _Records,
    rows: Ints,
    aims: aiming.Aims,
    frame: tuple[float, float],
    out: tuple[Ints, Floats],
) -> int:
    """Write the indices of those who may have a better stance, and their eyes in each stance.

    One who has a shot as it kneels stays so. `frame` is the time, and the metres of a lean to the
    left. Return how many were written.
    """
    (tables, shooters, walkers), (time, lean), (chosen, eyes), count = records, frame, out, 0
    for index in range(len(rows)):
        shooter, flags = shooters[rows[index]], aims.flags[index]
        body, walker = tables[2][tables[0][rows[index]].body], walkers[shooter.walker]
        if not shooter.adjusts_stance or walker.is_moving or not walker.moves:
            continue
        is_held = shooter.stance_served_at > -math.inf
        if body.is_crouching or body.crouches_at_post or (body.leans and not is_held):
            continue
        if flags[aiming.CAN_FIRE] and body.is_kneeling:
            shooter.stance_served_at = time
        elif flags[aiming.IS_VISIBLE] and flags[aiming.IS_IN_RANGE]:
            _write_eyes(body, aims.points[2 * index], lean * _is_steady(body), eyes[count])
            chosen[count], count = index, count + 1
    return count


@inlined
def _write_eyes(body: BodyRecord, target: Floats, lean: float, eyes: Floats) -> None:
    dx, dy, z = target[0] - body.x, target[1] - body.y, body.z + body.eye_height
    scale = lean / max(math.sqrt(dx * dx + dy * dy), 1e-9)
    put(eyes, _KNEELING, (body.x, body.y, min(z, body.z + body.crouch_height)))
    put(eyes, _STANDING, (body.x, body.y, z))
    put(eyes, _LEFT, (body.x - dy * scale, body.y + dx * scale, z))
    put(eyes, _RIGHT, (body.x + dy * scale, body.y - dx * scale, z))
