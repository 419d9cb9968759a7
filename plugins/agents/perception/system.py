"""The perception system, which steps all of a world's watchers."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any

import attrs
import numpy as np

from outwit import convert
from outwit.plugins.agents.actor import Actor, given, traits_of
from outwit.plugins.agents.bodies import Bodies
from outwit.plugins.agents.events import Attempts, Events
from outwit.plugins.agents.markers import Surroundings
from outwit.plugins.agents.perception import awareness
from outwit.plugins.agents.perception.beliefs_saving import SavedBeliefs, SavedWatcher
from outwit.plugins.agents.perception.exposure import Exposure
from outwit.plugins.agents.perception.hearing import Hearing, Noise, SavedHearing
from outwit.plugins.agents.perception.proxies import ThreatProxies
from outwit.plugins.agents.perception.senses import Senses
from outwit.plugins.agents.perception.tracking import Forecast, Tracking
from outwit.plugins.agents.perception.tracking_saving import SavedTracking
from outwit.plugins.agents.perception.vision import Vision, can_see
from outwit.plugins.agents.perception.watcher import (
    Sighting,
    Watcher,
    WatcherStore,
    batches_of,
)
from outwit.plugins.agents.roster import Roster
from outwit.plugins.agents.sections import Columns, as_columns, from_columns
from outwit.plugins.agents.system import System
from outwit.plugins.space.geometry.points import Floats, Ints
from outwit.plugins.space.level.markers import Marker, Sound, ThreatPoint
from outwit.saving import Kind, Record


@attrs.frozen
class _Section(Record):
    """Each of `proxies` has an agent's id, a threat, and the actor that stands in for the threat.

    `last_number` is the greatest that any agent has had as its `listener` or `squad`.
    """

    agents: Columns
    beliefs: SavedBeliefs
    last_number: int = attrs.field(validator=attrs.validators.in_(range(2**30)))
    proxies: list[tuple[int, Actor, Actor]]
    threat_points: list[tuple[Actor, ThreatPoint]]
    hearing: SavedHearing
    tracking: SavedTracking


class Perception(System):
    """Updates what each agent knows about its threats.

    Attributes:
        watchers: Each agent's watcher.
        sources: Who made each sound that is about to be added, if the game has said.
    """

    name = "perception"

    def __init__(self, bodies: Bodies, roster: Roster) -> None:
        self.watchers: dict[Any, Watcher] = {}
        self.sources: dict[Sound, Actor | None] = {}
        self._roster = roster
        self._bodies, self._scene, self._store = bodies, bodies.scene, WatcherStore(bodies)
        self.exposure, self.proxies = Exposure(self._store), ThreatProxies(self._store)
        self._hearing, self._tracking = Hearing(bodies), Tracking(self._store)
        self._threat_points: dict[Actor, ThreatPoint] = {}
        # Caches for one revision of the store. The viewers are the watchers that have threats.
        self._cached_revision = -1
        self._visions: list[Vision] = []
        self._viewers: list[Watcher] = []
        self._viewer_rows = np.empty(0, np.int32)
        self._any_viewer_has_senses = False

    @property
    def store(self) -> WatcherStore:
        """The tables of what all agents know, for a recording to read."""
        return self._store

    def agent_added(self, agent: Any) -> None:
        watcher = self.watchers[agent] = Watcher(self._store, self._roster.bodies[agent], agent)
        self._store.watchers[watcher] = None

    def agent_removed(self, agent: Any) -> None:
        watcher = self.watchers.pop(agent)
        del self._store.watchers[watcher]
        self.proxies.forget(watcher)
        watcher.close()

    def markers_added(self, markers: Sequence[Marker]) -> None:
        """Let the agents with senses hear the sounds."""
        for sound in (marker for marker in markers if isinstance(marker, Sound)):
            source = self.sources.pop(sound, None)
            self._refresh_caches()
            if self._hearing.has_listeners:
                self._store.read_lists()
                self._bodies.read()
                self._refresh_caches()
                self._scene.events.defer(self._on_heard(self._hearing.hear_sound(sound, source)))

    def step(self, dt: float) -> None:
        """Run one frame of sight, footsteps and tracking, and then the game's callbacks."""
        with Attempts() as attempt:
            # Callbacks may have changed lists or moved actors.
            attempt(self._store.read_lists)
            attempt(self._bodies.read)
            self._bodies.measure_velocities(dt)
            attempt.run(self._perceive, dt)

    def kinds(self) -> list[Kind]:
        return [Kind.of_attrs("senses", Senses), Kind.of_attrs("noise", Noise)]

    def save(self) -> _Section:
        ids = self._roster.ids
        return _Section(
            as_columns(list(map(SavedWatcher.of, self.watchers.values()))),
            SavedBeliefs.of(self._store),
            self._store.last_id,
            [(ids[watcher.agent], *actors) for watcher, *actors in self.proxies.save()],  # type: ignore[misc]
            list(self._threat_points.items()),
            self._hearing.save(),
            SavedTracking.of(self._tracking, self._scene),
        )

    def load(self, data: Any, version: int) -> None:
        section, watchers = convert(data, _Section), self.watchers.values()
        for saved, watcher in zip(
            from_columns(section.agents, SavedWatcher, len(watchers)), watchers, strict=True
        ):
            saved.restore(watcher)
        section.beliefs.restore(self._store)
        self._store.last_id, self._threat_points = section.last_number, dict(section.threat_points)
        for number, threat, proxy in section.proxies:
            self.proxies.load(self.watchers[self._roster.agent(number)], threat, proxy)
        self._hearing.load(section.hearing)
        section.tracking.restore(self._tracking, self._scene)

    def look_all(self, dt: float) -> Events:
        """Let every agent look for `dt` seconds, and deliver the squad reports that are due."""
        self._refresh_caches()
        if not self._viewers:
            return []
        for vision in self._visions:
            vision.look()
        if self._any_viewer_has_senses:  # Their exposure depends on their sightings.
            self._scene.revision += 1
        return self._update_awareness(self._viewers, self._viewer_rows, dt)

    def look(self, watcher: Watcher) -> None:
        """Let one agent look between frames, unless it has senses and so needs time to notice."""
        watcher.refresh()
        for batch in batches_of([watcher] if watcher.senses is None else []):
            Vision(self._store, batch).look()
            self._update_awareness(batch.watchers, batch.rows, 0.0)

    def can_see(self, watcher: Watcher, other: Actor) -> bool:
        """Return whether an agent sees an actor now."""
        return can_see(self._bodies, watcher, other)

    def surroundings_of(self, watcher: Watcher) -> Surroundings:
        """Return the markers that an agent knows of. With senses, its sounds are those it heard."""
        world = self._scene.surroundings
        if watcher.senses is None or not world.sounds:
            return world
        return world.with_sounds(self._hearing.sounds_heard_by(watcher))

    def inform(
        self,
        watcher: Watcher,
        pair: int,
        position: Floats,
        velocity: Sequence[float] = (0.0, 0.0, 0.0),
        *,
        age: float = 0.0,
        error: float = 0.0,
    ) -> Events:
        """Tell an agent where a threat was `age` seconds ago, unless it has newer knowledge."""
        store, time = self._store, self._scene.time - age
        record = store.pair_table.records[pair]
        was_known = bool(record.is_known)
        is_too_old = age > store.watcher_table.column("memory")[watcher.row]
        if is_too_old or record.is_in_sight or (was_known and record.sighting.time > time):
            return []
        threat = watcher.threat_at(pair)
        if not was_known:
            store.threat_copies[pair] = traits_of(threat)
        # A threat that is not moving is assumed to face the agent.
        x, y, _ = velocity if any(velocity[:2]) else watcher.body.feet() - position
        forward = (x / length, y / length, 0.0) if (length := math.hypot(x, y)) else (1.0, 0.0, 0.0)
        height = store.threat_copies[pair].eye_height
        pose = (*position, *forward, *velocity, *position + (0.0, 0.0, height))
        store.pair_table.column("sighting")[pair] = (time, *pose, height, error)
        store.pair_table.write(pair, is_known=True, needs_report=True, awareness=1.0)
        self._scene.revision += 1
        return [] if was_known else self._scene.events.post(watcher.agent, "noticed", threat)

    def forecast(self, watcher: Watcher, sighting: Sighting) -> Forecast:
        """Return where a threat may be, starting from the agent's latest sighting of it."""
        self._refresh_caches()
        return self._tracking.forecast(watcher, sighting)

    def mark_threats(self, watcher: Watcher) -> None:
        """Put the threats that an agent has just perceived on the threat map, one point each."""
        scene, threats, points = self._scene, watcher.threats.actors, self._threat_points
        for threat, sighting in zip(threats, watcher.sightings(threats), strict=True):
            if sighting is None or sighting.time != scene.time:
                continue
            if sighting.is_in_sight or watcher.senses is not None:
                if threat in points:
                    scene.remove(points[threat])
                points[threat] = ThreatPoint(sighting.position)
                scene.add(points[threat])
        self._threat_points = {threat: point for threat, point in points.items() if point in scene}

    def _perceive(self, dt: float) -> Events:
        events = self.look_all(dt)
        for footstep in self._hearing.footsteps():
            events += self._on_heard(self._hearing.hear(*footstep, "footstep"))
        self._hearing.drop_expired_sounds()
        if self._any_viewer_has_senses:
            self._tracking.step(dt)
        self.proxies.step()
        return events

    def _update_awareness(self, watchers: Sequence[Watcher], rows: Ints, dt: float) -> Events:
        """Turn detection rates into sightings. Only agents with senses get callbacks."""
        store, events, copies = self._store, Events(), dict[Actor, Actor]()
        changes = np.empty((len(store.pair_table.records), 3), np.int32)
        count = awareness.update(store.tables, rows, float(self._scene.time), dt, changes)
        for index, pair, bits in changes[:count].tolist():
            watcher, threat = watchers[index], watchers[index].threat_at(pair)
            if threat not in copies:
                copies[threat] = traits_of(threat)
            store.threat_copies[pair] = copies[threat]
            if watcher.senses is None:
                # Vision reads a velocity that the game has set only for agents with senses.
                if (velocity := given(threat, "velocity")) is not None:
                    seen = store.pair_table.records[pair].sighting
                    seen.velocity_x, seen.velocity_y, seen.velocity_z = velocity
                continue
            if bits & awareness.LOST:
                events += self._scene.events.post(watcher.agent, "lost", threat)
            if bits & awareness.NOTICED:
                events += self._scene.events.post(watcher.agent, "noticed", threat)
        return events

    def _on_heard(self, listeners: Sequence[tuple[Watcher, Noise]]) -> Events:
        events = Events()
        for watcher, noise in listeners:
            if noise.source is not None and (pair := watcher.pair_of(noise.source)) is not None:
                events += self.inform(watcher, pair, noise.position, error=noise.error)
            events += self._scene.events.post(watcher.agent, "heard", noise)
        return events

    def _refresh_caches(self) -> None:
        """Rebuild the caches if any agent's senses, threats, mask or squad have changed."""
        store = self._store
        if self._cached_revision == store.revision:
            return
        self._visions = [Vision(store, batch) for batch in store.batches()]
        self._viewers = [watcher for watcher in store.watchers if watcher.threats.bodies]
        self._viewer_rows = np.array([watcher.row for watcher in self._viewers], np.int32)
        sensing = [(each, each.senses) for each in store.watchers if each.senses is not None]
        # The pairs that each squad has for each threat, to be linked into a circular list.
        squad_pairs: dict[tuple[int, int], list[int]] = {}
        for watcher, _ in sensing:
            for pair, body in zip(watcher.pairs, watcher.threats.bodies, strict=True):
                squad_pairs.setdefault((watcher.squad_id, body.row), []).append(pair)
        pairs = [pair for ring in squad_pairs.values() for pair in ring]
        next_pairs = [pair for ring in squad_pairs.values() for pair in (*ring[1:], ring[0])]
        store.pair_table.column("next_in_squad")[pairs] = next_pairs
        squad_ids = {squad_id for squad_id, _ in squad_pairs}
        self._tracking.set_viewers([each for each in sensing if each[0].squad_id in squad_ids])
        self._hearing.set_listeners(sensing)
        self._any_viewer_has_senses, self._cached_revision = bool(pairs), store.revision
