"""Rates of fire, and firing at will."""

from __future__ import annotations

import functools
import itertools
import math
import operator
from typing import Any

import attrs
import numpy as np

from outwit import convert
from outwit.plugins.agents import aiming
from outwit.plugins.agents.events import Attempts, Events
from outwit.plugins.agents.perception import Watcher
from outwit.plugins.agents.perception.pairs import pair_row
from outwit.plugins.agents.perception.records import Tables
from outwit.plugins.agents.sections import LARGEST, Columns, as_columns, from_columns
from outwit.plugins.agents.system import System
from outwit.plugins.agents.systems import Systems
from outwit.plugins.agents.tables import NO_ROW, Records
from outwit.plugins.agents.weapon import Weapon
from outwit.plugins.cover.tactics.commands import Shot
from outwit.plugins.cover.tactics.facing import TargetTracking
from outwit.plugins.cover.tactics.stances import FiringStances
from outwit.plugins.cover.tactics.targeting import TIMES, ShooterRecord, Targeting
from outwit.plugins.space.geometry.points import Floats, Ints, number
from outwit.plugins.space.kernels import brief
from outwit.saving import Record

# An agent that has no shot looks for one again after this many seconds. One whose senses have
# lost its target can wait longer, since it also looks as soon as the target comes into sight.
_RETRY_INTERVAL, _BLIND_RETRY_INTERVAL = 0.1, 0.2
_TIME_EPSILON = 1e-9
# What an agent that has no weapon fires at will with.
_ANY_WEAPON = Weapon()
_TIME = attrs.validators.optional(number(-LARGEST, LARGEST))


@attrs.frozen
class _SavedAgent(Record):
    fires_at_will: bool = False
    adjusts_stance: bool = False
    was_blind: bool = False
    ready_at: float | None = attrs.field(default=None, validator=_TIME)
    tries_at: float | None = attrs.field(default=None, validator=_TIME)
    stance_served_at: float | None = attrs.field(default=None, validator=_TIME)


@attrs.frozen
class _Section(Record):
    """`kneeling` has the ids of the agents who kneel."""

    agents: Columns = attrs.field(factory=dict)
    kneeling: list[int] = attrs.field(factory=list)


class Weapons(System):
    """Keeps each agent to its rate of fire, and has those that fire at will turn and shoot."""

    name = "weapons"
    is_optional_in_saves = True

    def __init__(self, systems: Systems, targeting: Targeting, tracking: TargetTracking) -> None:
        self._scene, self._store = systems.scene, systems.perception.store
        self._table, self._facings = targeting.table, tracking.facings
        self._roster, self._watchers = systems.roster, systems.perception.watchers
        self.stances = FiringStances(systems, self._table)
        systems.on_rewound.append(self._rewind)

    def agent_removed(self, agent: Any) -> None:
        self.stances.remove(self._watchers[agent])

    def fires_at_will(self, watcher: Watcher) -> bool:
        """Whether an agent fires at its target whenever it can."""
        return bool(self._table.column("fires_at_will").item(watcher.row))

    def set_fires_at_will(self, watcher: Watcher, fires: bool) -> None:
        """Start or stop firing at will."""
        self._table.write(watcher.row, fires_at_will=fires)
        if not fires:
            self._table.write(watcher.row, is_engaged=False)
            self._facings[watcher.agent].engage(None)

    def wait(self, watcher: Watcher) -> float:
        """The seconds until an agent's weapon can fire."""
        seconds: float = self._table.column("ready_at").item(watcher.row) - self._scene.time
        return seconds if seconds > _TIME_EPSILON else 0.0

    def fired(self, watcher: Watcher, default: Weapon | None = None) -> None:
        """Start the wait for an agent's next shot."""
        if (weapon := watcher.body.actor.weapon or default) is not None:
            ready_at = self._scene.time + weapon.interval
            self._table.write(watcher.row, ready_at=ready_at, tries_at=ready_at)

    def step(self, dt: float) -> None:
        """Decide all the frame's shots, and only then tell the game of them."""
        store, time, events = self._store, float(self._scene.time), self.stances.relax()
        rows, targets = np.empty((2, len(store.rows)), np.int32)
        if count := _select(store.tables, self._table.records, store.rows, time, (rows, targets)):
            events += self._fire(rows[:count], targets[:count])
        if not events:
            return
        with Attempts() as attempt:
            for event in events:
                attempt(event)

    def save(self) -> _Section:
        names = attrs.fields_dict(_SavedAgent)
        columns = (self._table.column(name)[self._store.rows].tolist() for name in names)
        agents = list(itertools.starmap(functools.cache(_saved_agent), zip(*columns, strict=True)))
        kneeling = [n for a, n in self._roster.ids.items() if self._watchers[a].body.is_kneeling]
        return _Section(as_columns(agents), kneeling)

    def load(self, data: Any, version: int) -> None:
        section, rows, column = convert(data, _Section), self._store.rows, self._table.column
        agents = from_columns(section.agents, _SavedAgent, len(rows))
        for name in attrs.fields_dict(_SavedAgent):
            values = map(operator.attrgetter(name), agents)
            column(name)[rows] = [-math.inf if each is None else each for each in values]
        column("is_engaged")[rows] = [each.engaged is not None for each in self._facings.values()]
        for agent in map(self._roster.agent, section.kneeling):
            self._watchers[agent].body.kneel(True)

    def _rewind(self, seconds: float) -> None:
        for name in TIMES:
            self._table.column(name)[:] -= seconds

    def _fire(self, rows: Ints, targets: Ints) -> Events:
        """Have these agents take their stances and aim. Return the events of leans and shots."""
        store, scene = self._store, self._scene
        aims, revision = aiming.aims_at(store, rows, targets), scene.revision
        events = self.stances.adjust(rows, targets, aims)
        if scene.revision != revision:
            aims = aiming.aims_at(store, rows, targets)
        columns = rows.tolist(), targets.tolist(), aims.flags.tolist()
        for index, (row, target, flags) in enumerate(zip(*columns, strict=True)):
            watcher, eye, point = store.watchers[row], aims.eyes[2 * index], aims.points[2 * index]
            if self._takes_aim(watcher, target, flags, eye, point):
                self.fired(watcher, _ANY_WEAPON)
                events += scene.events.post(
                    watcher.agent, "command", Shot(eye.copy(), point.copy())
                )
        return events

    def _takes_aim(
        self, watcher: Watcher, target: int, flags: list[bool], eye: Floats, point: Floats
    ) -> bool:
        """Turn an agent to its target, or let it turn away. Return whether it fires now."""
        facing, faced = self._facings[watcher.agent], None
        if flags[aiming.IS_WORTH_FACING] and target != watcher.body.row:
            # A body turns about its feet, but one that leans out fires from beside them.
            lean = (eye - watcher.body.feet()) * (1.0, 1.0, 0.0)
            is_tracked = flags[aiming.IS_VISIBLE] and not lean.any()
            faced = self._store.bodies.at(target).actor if is_tracked else point - lean
        facing.engage(faced)
        has_shot = faced is not None and flags[aiming.CAN_FIRE] and not facing.is_aiming
        is_blind = watcher.senses is not None and not flags[aiming.IS_VISIBLE]
        retry = _BLIND_RETRY_INTERVAL if is_blind else _RETRY_INTERVAL
        wait = self.wait(watcher) if has_shot else retry
        tries_at = self._scene.time + wait
        self._table.write(
            watcher.row, is_engaged=faced is not None, was_blind=is_blind, tries_at=tries_at
        )
        return has_shot and not wait and (flags[aiming.IS_FACED] or not facing.walker.moves)


def _saved_agent(*values: Any) -> _SavedAgent:
    fields: list[Any] = [None if value == -math.inf else value for value in values]
    return _SavedAgent(*fields)


@brief
def _select(
    tables: Tables,
    shooters: Records[ShooterRecord],
    rows: Ints,
    time: float,
    out: tuple[Ints, Ints],
) -> int:
    """Write the agents that look for a shot now, and their targets. Return how many.

    One that is still turned to a target that it has lost is written with its own body.
    """
    count = 0
    for row in rows:
        watcher, shooter = tables[0][row], shooters[row]
        target = watcher.target if shooter.ordered == NO_ROW else shooter.ordered
        is_time = time >= shooter.tries_at - _TIME_EPSILON
        if shooter.was_blind and target != NO_ROW:
            is_time |= tables[1][pair_row(watcher, tables[1], target)].is_in_sight
        if shooter.fires_at_will and (shooter.is_engaged if target == NO_ROW else is_time):
            out[0][count], out[1][count] = row, watcher.body if target == NO_ROW else target
            count += 1
    return count
