"""Whom each agent fights: the game's choice, a utility pipeline's, or the built-in rule's."""

from __future__ import annotations

import math
from typing import Any

import attrs
import numpy as np

from outwit import InputError, Pipeline, Profile, convert, derive_seed, quote
from outwit.plugins.agents import aiming
from outwit.plugins.agents.actor import Actor
from outwit.plugins.agents.aiming import Aims, aims_at, best_targets, knows_of
from outwit.plugins.agents.bodies import Body
from outwit.plugins.agents.events import Attempts
from outwit.plugins.agents.perception import Watcher
from outwit.plugins.agents.perception.awareness import is_turn
from outwit.plugins.agents.perception.records import Tables, WatcherRecord
from outwit.plugins.agents.sections import Columns, as_columns, from_columns
from outwit.plugins.agents.system import System
from outwit.plugins.agents.systems import Systems
from outwit.plugins.agents.tables import NO_ROW, Records, Table
from outwit.plugins.space.geometry.points import Floats, Ints
from outwit.plugins.space.kernels import brief, inlined
from outwit.plugins.utility import Chooser, choose_all
from outwit.saving import Record

# An agent that has a target chooses again after this many seconds.
_INTERVAL = 0.25
# A pipeline with less inertia than the first has set none, and gets the second.
_LEAST_INERTIA, _USUAL_INERTIA = 1e-9, Profile(settings={"inertia": 0.1})
# The fields of a `ShooterRecord` that are times of the world's clock.
TIMES = ("ready_at", "tries_at", "stance_served_at")


class ShooterRecord:
    """An agent's part in targeting and firing. It has the row of the agent's watcher."""

    # The body row of the target that the game has set, or `NO_ROW`.
    ordered: int
    has_pipeline: bool
    # Whether the agent is to choose in the next frame, and whether its last choice found a target.
    is_due: bool
    had_target: bool
    fires_at_will: bool
    is_engaged: bool
    # When its weapon can fire again, and when firing at will next looks for a shot.
    ready_at: float
    tries_at: float
    # Whether its target was out of sight at that last look.
    was_blind: bool
    # Whether it may kneel or lean for a shot, and while it does, when that last gave it one.
    adjusts_stance: bool
    stance_served_at: float
    # The row of its walker.
    walker: int


@attrs.frozen
class _SavedAgent(Record):
    chosen: Actor | None = None
    ordered: Actor | None = None
    chooser: Chooser | None = None
    is_due: bool = False
    had_target: bool = False


@attrs.frozen
class _Section(Record):
    agents: Columns = attrs.field(factory=dict)


class Targeting(System):
    """Keeps a target for each agent that has a weapon, a pipeline for targets, or fires at will.

    Attributes:
        choosers: The chooser of each agent that has a pipeline for targets.
    """

    name = "targeting"
    is_optional_in_saves = True

    def __init__(self, systems: Systems) -> None:
        self.table = Table(ShooterRecord, ordered=NO_ROW, **dict.fromkeys(TIMES, -math.inf))
        self.choosers: dict[Watcher, Chooser] = {}
        self._systems, self._store = systems, systems.perception.store
        self._ordered: dict[Watcher, Body] = {}
        self._rows_allocated = 0
        # A behaviour asks several things of one aim in a row.
        self._last_aim: tuple[object, Aims | None] = None, None
        systems.roster.on_left.append(self._actor_left)

    def agent_added(self, agent: Any) -> None:
        row = self._systems.perception.watchers[agent].row
        while self._rows_allocated <= row:
            self._rows_allocated = self.table.allocate() + 1
        self.table.reset(row)

    def agent_removed(self, agent: Any) -> None:
        watcher = self._systems.perception.watchers[agent]
        self.choosers.pop(watcher, None)
        if watcher in self._ordered:
            self.order(watcher, None)

    def order(self, watcher: Watcher, target: Actor | None) -> None:
        """Set an agent's target. None, or an actor that has been removed, gives the choice back."""
        if not isinstance(target, Actor | None) or target is watcher.body.actor:
            raise InputError(f"target: expected another Actor or None, got {quote(target)}")
        old, bodies = self._ordered.pop(watcher, None), self._systems.bodies
        if target is not None and target not in self._systems.roster.removed:
            self._ordered[watcher] = bodies.hold(target)
        if (new := self._ordered.get(watcher)) is not old:
            row = NO_ROW if new is None else new.row
            self.table.write(watcher.row, ordered=row, is_due=True, tries_at=-math.inf)
        if old is not None:
            bodies.release(old)

    def ordered(self, watcher: Watcher) -> Actor | None:
        """The target that the game has set, if any."""
        return self._ordered[watcher].actor if watcher in self._ordered else None

    def set_pipeline(self, watcher: Watcher, pipeline: Pipeline | None) -> None:
        """Have an agent choose with a utility pipeline, or with None by the built-in rule."""
        self.choosers.pop(watcher, None)
        if pipeline is not None:
            if pipeline.settings.inertia < _LEAST_INERTIA:
                pipeline = pipeline.changed(_USUAL_INERTIA)
            seed = derive_seed(self._systems.scene.seed, "targeting", watcher.id)
            self.choosers[watcher] = Chooser(pipeline, seed=seed)
        self.table.write(watcher.row, has_pipeline=pipeline is not None, is_due=True)

    def is_fighter(self, watcher: Watcher) -> bool:
        """Whether the agent keeps a target from frame to frame."""
        has_orders = watcher in self._ordered or watcher in self.choosers
        fires_at_will = self.table.column("fires_at_will").item(watcher.row)
        return has_orders or fires_at_will or watcher.body.actor.weapon is not None

    def target_of(self, watcher: Watcher) -> Actor | None:
        """An agent's target. If it is yet to choose, this is what it would choose now."""
        if watcher in self._ordered:
            return self._ordered[watcher].actor
        watcher.refresh_lists()
        store, row = self._store, watcher.row
        chosen = store.watcher_table.column("target").item(row)
        if watcher.threats.actors and _must_choose(store.tables, self.table.records, row):
            watcher.refresh()
            if (chooser := self.choosers.get(watcher)) is None:
                chosen = best_targets(store, np.array([row], np.int32)).item()
            else:
                chosen = _row_of(
                    chooser.pipeline.run(chooser.context(self._inputs([watcher])[0])).best
                )
        return None if chosen == NO_ROW else store.bodies.at(chosen).actor

    def aim_of(self, watcher: Watcher) -> Aims | None:
        """An agent's aim at its target, if it has one."""
        if (body := self._body_of_target(watcher)) is None:
            return None
        watcher.body.refresh()
        body.refresh()
        scene = self._systems.scene
        if (key := (watcher.row, body.row, scene.time, scene.revision)) != self._last_aim[0]:
            self._last_aim = key, aims_at(self._store, *np.array([key[:1], key[1:2]], np.int32))
        return self._last_aim[1]

    def age_of_target(self, watcher: Watcher) -> float:
        """The seconds since an agent sensed its target; infinity if it has none."""
        if (body := self._body_of_target(watcher)) is None:
            return math.inf
        time = float(self._systems.scene.time)
        return aiming.belief_age(self._store.tables, watcher.row, body.row, time)

    def position_of_target(self, watcher: Watcher) -> Floats | None:
        """Where an agent believes its target to be."""
        if (target := self.target_of(watcher)) is None:
            return None
        if watcher.senses is None or not watcher.is_threat(target):
            return self._systems.bodies.feet_of(target)
        return watcher.sighted_position(target)

    def step(self, dt: float) -> None:
        """Let the agents choose whose turn it is, or who have lost their targets."""
        store, time = self._store, float(self._systems.scene.time)
        due = np.empty_like(store.rows)
        due = due[: _select(store.tables, self.table.records, store.rows, (time, float(dt)), due)]
        if not len(due):
            return
        has_pipeline = self.table.column("has_pipeline")[due]
        if len(plain := due[~has_pipeline]):
            self._adopt(plain, best_targets(store, plain))
        if len(plain) < len(due):
            with Attempts() as attempt:
                if attempt(self._choose, rows := due[has_pipeline]) is None:
                    # One agent's bad data must not keep the others from choosing.
                    for index in range(len(rows) if len(rows) > 1 else 0):
                        attempt(self._choose, rows[index : index + 1])

    def save(self) -> _Section:
        store, column, rows = self._store, self.table.column, self._store.rows
        columns = store.watcher_table.column("target"), column("is_due"), column("had_target")
        values = zip(store.watchers.values(), *(c[rows].tolist() for c in columns), strict=True)
        return _Section(as_columns([self._saved(*each) for each in values]))

    def load(self, data: Any, version: int) -> None:
        watchers = self._store.watchers.values()
        agents = from_columns(convert(data, _Section).agents, _SavedAgent, len(watchers))
        for watcher, saved in zip(watchers, agents, strict=True):
            self.order(watcher, saved.ordered)
            if saved.chooser is not None:
                self.choosers[watcher] = saved.chooser
            if saved.chosen in watcher.threats.members:
                chosen = watcher.threats.members[saved.chosen].row
                self._store.watcher_table.write(watcher.row, target=chosen)
            flags = {"is_due": saved.is_due, "had_target": saved.had_target}
            self.table.write(watcher.row, has_pipeline=saved.chooser is not None, **flags)

    def _body_of_target(self, watcher: Watcher) -> Body | None:
        if (target := self.target_of(watcher)) is None:
            return None
        return self._ordered.get(watcher) or watcher.threats.members[target]

    def _saved(self, watcher: Watcher, target: int, is_due: bool, had_target: bool) -> _SavedAgent:
        chosen = None if target == NO_ROW else self._store.bodies.at(target).actor
        ordered, chooser = self.ordered(watcher), self.choosers.get(watcher)
        return _SavedAgent(chosen, ordered, chooser, is_due, had_target)

    def _actor_left(self, actor: Actor) -> None:
        for watcher in [each for each, body in self._ordered.items() if body.actor is actor]:
            self.order(watcher, None)

    def _adopt(self, rows: Ints, targets: Ints) -> None:
        _adopt(self._store.tables, self.table.records, rows, targets)

    def _choose(self, rows: Ints) -> bool:
        watchers = [self._store.watchers[row] for row in rows.tolist()]
        choosers = [self.choosers[each] for each in watchers]
        for chooser in choosers:
            chooser.time = self._systems.scene.time
        choices = choose_all(choosers, self._inputs(watchers))
        self._adopt(rows, np.array(list(map(_row_of, choices)), np.int32))
        return True

    def _inputs(self, watchers: list[Watcher]) -> list[dict[str, Any]]:
        """For each agent, its `data` and `threats`: the facts of each threat that it knows of."""
        store = self._store
        known = [
            each.threats.body_rows
            if each.senses is None
            else each.pairs["threat"][each.pairs["is_known"]]
            for each in watchers
        ]
        rows = np.repeat(np.array([each.row for each in watchers], np.int32), list(map(len, known)))
        bodies = np.concatenate(known, dtype=np.int32)
        aims = aims_at(store, rows, bodies)
        threats: dict[int, list[dict[str, Any]]] = {each.row: [] for each in watchers}
        columns = rows, bodies, aims.measures, aims.flags
        for row, body, (distance, age), flags in zip(*(c.tolist() for c in columns), strict=True):
            watcher, is_visible = store.watchers[row], flags[aiming.IS_VISIBLE]
            is_current = is_visible or watcher.senses is None
            actor = store.bodies.at(body).actor if is_current else watcher.threat_copies[body]
            facts = {"id": body, "data": actor.data, "team": actor.team, "weapon": actor.weapon}
            facts |= {"distance": distance, "age": age, "is_visible": is_visible}
            facts |= {"is_in_range": flags[aiming.IS_IN_RANGE], "can_fire": flags[aiming.CAN_FIRE]}
            threats[row].append({**actor.data, **facts})
        data = (each.body.actor.data for each in watchers)
        return [
            {**d, "data": d, "threats": own} for d, own in zip(data, threats.values(), strict=True)
        ]


def _row_of(choice: Any) -> int:
    """The body row of the threat that a pipeline chose."""
    if choice is None or choice.target is None:
        return NO_ROW
    if not (isinstance(choice.target, dict) and "can_fire" in choice.target):
        raise InputError(
            f'targeting: an option\'s targets must be "threats", got {quote(choice.target)}'
        )
    return int(choice.target["id"])


@inlined
def _keeps_target(tables: Tables, watcher: WatcherRecord, shooter: ShooterRecord) -> bool:
    is_armed = tables[2][watcher.body].weapon_range >= 0
    return is_armed or shooter.fires_at_will or shooter.has_pipeline


@inlined
def _is_stale(tables: Tables, watcher: WatcherRecord, shooter: ShooterRecord) -> bool:
    """Whether an agent cannot wait for its turn to choose."""
    if shooter.is_due:
        return True
    if watcher.target != NO_ROW:
        return not knows_of(tables, watcher, watcher.target)
    if shooter.had_target or shooter.has_pipeline:
        return shooter.had_target
    for pair in range(watcher.first_pair, watcher.end_pair):
        if tables[1][pair].is_known:
            return True
    return not watcher.has_senses and tables[3][watcher.threats].count > 0


@brief
def _must_choose(tables: Tables, shooters: Records[ShooterRecord], row: int) -> bool:
    watcher, shooter = tables[0][row], shooters[row]
    return not _keeps_target(tables, watcher, shooter) or _is_stale(tables, watcher, shooter)


@brief
def _select(
    tables: Tables,
    shooters: Records[ShooterRecord],
    rows: Ints,
    frame: tuple[float, float],
    due: Ints,
) -> int:
    """Write the rows of the agents that choose in the frame (time, dt). Return how many."""
    count = 0
    for row in rows:
        watcher, shooter = tables[0][row], shooters[row]
        if shooter.ordered == NO_ROW and _keeps_target(tables, watcher, shooter):
            has_choice = watcher.target != NO_ROW or shooter.has_pipeline
            is_time = has_choice and is_turn(watcher.id, frame[0], frame[1], _INTERVAL)
            if is_time or _is_stale(tables, watcher, shooter):
                due[count], count = row, count + 1
    return count


@brief
def _adopt(tables: Tables, shooters: Records[ShooterRecord], rows: Ints, targets: Ints) -> None:
    for index in range(len(rows)):
        watcher, shooter = tables[0][rows[index]], shooters[rows[index]]
        if watcher.target != targets[index]:
            watcher.target, shooter.tries_at = targets[index], -math.inf
        shooter.is_due, shooter.had_target = False, targets[index] != NO_ROW
