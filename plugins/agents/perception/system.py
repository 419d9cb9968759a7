"""The perception system, which steps all of a world's watchers."""

from __future__ import annotations

from collections.abc import Callable, Collection, Sequence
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
from outwit.plugins.agents.perception.hearing import Heard, Hearing, Noise, SavedHearing
from outwit.plugins.agents.perception.proxies import ThreatProxies
from outwit.plugins.agents.perception.senses import Senses
from outwit.plugins.agents.perception.store import WatcherStore
from outwit.plugins.agents.perception.tracking import Forecast, Tracking
from outwit.plugins.agents.perception.tracking_saving import SavedTracking
from outwit.plugins.agents.perception.vision import Vision, can_see
from outwit.plugins.agents.perception.watcher import Sighting, Watcher
from outwit.plugins.agents.roster import Roster
from outwit.plugins.agents.sections import Columns, as_columns, from_columns
from outwit.plugins.agents.system import System
from outwit.plugins.agents.tables import NO_ROW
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
        on_noise: Called with all who have heard a noise, and its tag. For a system that needs no
            more, this is much less work than an event for each of them.
    """

    name = "perception"
    version = 2

    def __init__(self, bodies: Bodies, roster: Roster) -> None:
        self.watchers: dict[Any, Watcher] = {}
        self.sources: dict[Sound, Actor | None] = {}
        self.on_noise: list[Callable[[Sequence[Watcher], str], None]] = []
        self._roster = roster
        self._bodies, self._scene = bodies, bodies.scene
        self.store = store = WatcherStore(bodies, roster.removed)
        self.exposure, self.proxies = Exposure(store), ThreatProxies(store)
        self._vision, self._hearing, self._tracking = Vision(store), Hearing(store), Tracking(store)
        self._threat_points: dict[Actor, ThreatPoint] = {}
        # By watcher row, the latest noise that has not been taken, with its source, tag and time.
        self._latest_noises: dict[int, tuple[Heard, Actor | None, str, float]] = {}
        # Caches for one revision of the store. The viewers are the watchers that have threats.
        self._cached_revision = -1
        self._viewer_rows = np.empty(0, np.int32)
        self._any_viewer_has_senses = False
        roster.on_entered.append(store.lists.recount)
        roster.on_left.append(store.lists.recount)

    def agent_added(self, agent: Any) -> None:
        self.watchers[agent] = Watcher(self.store, self._roster.bodies[agent], agent)

    def agent_removed(self, agent: Any) -> None:
        watcher = self.watchers.pop(agent)
        self.proxies.forget(watcher)
        self._latest_noises.pop(watcher.row, None)
        watcher.close()

    def markers_added(self, markers: Sequence[Marker]) -> None:
        """Let the agents with senses hear the sounds."""
        for sound in (marker for marker in markers if isinstance(marker, Sound)):
            source = self.sources.pop(sound, None)
            self._refresh_caches()
            if self._hearing.has_listeners:
                self.store.read_lists()
                self._bodies.read()
                self._refresh_caches()
                heard = self._hearing.hear_sound(sound, source)
                self._scene.events.defer(self._on_heard(heard, source, sound.tag))

    def step(self, dt: float) -> None:
        """Run one frame of sight, footsteps and tracking, and then the game's callbacks."""
        with Attempts() as attempt:
            # Callbacks may have changed lists or moved actors.
            attempt(self.store.read_lists)
            attempt(self._bodies.read)
            self._bodies.measure_velocities(dt)
            attempt.run(self._perceive, dt)

    def kinds(self) -> list[Kind]:
        return [Kind.of_attrs("senses", Senses), Kind.of_attrs("noise", Noise)]

    def save(self) -> _Section:
        ids = self._roster.ids
        return _Section(
            as_columns([SavedWatcher.of(each, self.store) for each in self.watchers.values()]),
            SavedBeliefs.of(self.store),
            self.store.last_id,
            [(ids[watcher.agent], *actors) for watcher, *actors in self.proxies.save()],  # type: ignore[misc]
            list(self._threat_points.items()),
            self._hearing.save(),
            SavedTracking.of(self._tracking, self._scene),
        )

    def load(self, data: Any, version: int) -> None:
        section, watchers = convert(data, _Section), self.watchers.values()
        agents = from_columns(section.agents, SavedWatcher, len(watchers))
        for saved, watcher in zip(agents, watchers, strict=True):
            saved.restore(watcher, self.store)
        section.beliefs.restore(self.store, agents)
        self.store.last_id, self._threat_points = section.last_number, dict(section.threat_points)
        for number, threat, proxy in section.proxies:
            self.proxies.load(self.watchers[self._roster.agent(number)], threat, proxy)
        self._hearing.load(section.hearing)
        section.tracking.restore(self._tracking, self._scene)

    def look_all(self, dt: float) -> Events:
        """Let the agents whose turn it is look, and deliver the squad reports that are due."""
        self._refresh_caches()
        if not len(rows := self._viewer_rows):
            return []
        due, time = np.empty_like(rows), float(self._scene.time)
        count = awareness.select_lookers(self.store.tables, rows, time, float(dt), due)
        if self._any_viewer_has_senses:  # Their exposure depends on their sightings.
            self._scene.revision += 1
        return self._look(due[:count], rows) if count else []

    def look(self, watcher: Watcher) -> None:
        """Let one agent look between frames, unless it has senses and so needs time to notice."""
        watcher.refresh()
        if watcher.senses is None and watcher.threats.actors:
            self._look(rows := np.array([watcher.row], np.int32), rows)

    def can_see(self, watcher: Watcher, other: Actor) -> bool:
        """Return whether an agent sees an actor now."""
        return can_see(self._bodies, watcher, other)

    def take_latest_noise(self, watcher: Watcher) -> tuple[Noise, float] | None:
        """Return the last noise that an agent has heard since the last call, and its time."""
        if (latest := self._latest_noises.pop(watcher.row, None)) is None:
            return None
        heard, source, tag, time = latest
        return heard.noise(heard.rows.tolist().index(watcher.row), source, tag), time

    def surroundings_of(self, watcher: Watcher) -> Surroundings:
        """Return the markers that an agent knows of. With senses, its sounds are those it heard."""
        world = self._scene.surroundings
        if watcher.senses is None or not world.sounds:
            return world
        return world.with_sounds(self._hearing.sounds_heard_by(watcher))

    def inform(
        self,
        watcher: Watcher,
        threat: Actor,
        position: Floats,
        velocity: Sequence[float],
        age: float,
    ) -> Events:
        """Tell an agent where a threat was `age` seconds ago, unless it has newer knowledge."""
        if age > self.store.watcher_table.column("memory")[watcher.row]:
            return []
        heard = Heard(np.array([watcher.row], np.int32), position[None], np.zeros(1))
        is_new = self._inform(heard, threat, velocity, age)
        return self._scene.events.post(watcher.agent, "noticed", threat) if is_new else []

    def forecasts(self, watcher: Watcher, sightings: Sequence[Sighting]) -> list[Forecast]:
        """Return where some threats may be, starting from the agent's latest sightings of them."""
        self._refresh_caches()
        return self._tracking.forecasts(watcher, sightings)

    def mark_threats(self, watcher: Watcher) -> None:
        """Put the threats that an agent has just perceived on the threat map, one point each."""
        scene, threats, points = self._scene, watcher.threats.actors, self._threat_points
        for threat, sighting in zip(threats, watcher.sightings(threats), strict=True):
            if sighting is None or not (sighting.time == scene.time or sighting.is_in_sight):
                continue
            if sighting.is_in_sight or watcher.senses is not None:
                if threat in points:
                    scene.remove(points[threat])
                points[threat] = ThreatPoint(sighting.position)
                scene.add(points[threat])
        self._threat_points = {threat: point for threat, point in points.items() if point in scene}

    def _perceive(self, dt: float) -> Events:
        events = self.look_all(dt)
        for position, loudness, source in self._hearing.footsteps():
            events += self._on_heard(
                self._hearing.hear(position, loudness, source), source, "footstep"
            )
        self._hearing.drop_expired_sounds()
        if self._any_viewer_has_senses:
            self._tracking.step(dt)
        self.proxies.step()
        return events

    def _look(self, rows: Ints, affected: Ints) -> Events:
        """Let some watchers look. Their reports may bring events to any of the `affected`."""
        store, time = self.store, float(self._scene.time)
        self._vision.look(rows)
        awareness.update(store.tables, rows, time)
        while (full := awareness.deliver_reports(store.tables, rows, time)) != NO_ROW:
            store.grow(full)
        changes = np.empty((len(store.pair_table.records), 4), np.int32)
        count = awareness.take_events(store.tables, affected, changes)
        return self._on_changes(changes[:count]) if count else []

    def _on_changes(self, changes: Ints) -> Events:
        """Copy the threats that were noticed or lost. Only agents with senses get callbacks."""
        store, queue, events, copies = self.store, self._scene.events, Events(), dict[int, Actor]()

        def order(change: list[int]) -> tuple[int, int]:
            watcher = store.watchers[change[0]]
            return watcher.id, watcher.threats.ranks[change[2]]

        for row, pair, body, bits in sorted(changes.tolist(), key=order):
            watcher, threat = store.watchers[row], self._bodies.at(body).actor
            if body not in copies:
                copies[body] = traits_of(threat)
            watcher.threat_copies[body] = copies[body]
            if watcher.senses is None:
                # Vision reads a velocity that the game has set only for agents with senses.
                if (velocity := given(threat, "velocity")) is not None:
                    seen = store.pair_table.records[pair].sighting
                    seen.velocity_x, seen.velocity_y, seen.velocity_z = velocity
                continue
            if bits & awareness.LOST and queue.is_wanted(watcher.agent, "lost"):
                events += queue.post(watcher.agent, "lost", threat)
            if bits & awareness.NOTICED and queue.is_wanted(watcher.agent, "noticed"):
                events += queue.post(watcher.agent, "noticed", threat)
        return events

    def _on_heard(self, heard: Heard, source: Actor | None, tag: str) -> Events:
        if not len(heard.rows):
            return []
        queue, events = self._scene.events, Events()
        rows = heard.rows.tolist()
        self._latest_noises.update(dict.fromkeys(rows, (heard, source, tag, self._scene.time)))
        watchers: list[Watcher] = list(map(self.store.watchers.__getitem__, rows))
        noticing: Collection[int] = ()
        if source is not None and any(is_foe := [source in w.threats.members for w in watchers]):
            foes = np.array(is_foe).nonzero()[0]
            told = Heard(heard.rows[foes], heard.positions[foes], heard.errors[foes])
            noticing = self._inform(told, source)
        for tell in self.on_noise:
            tell(watchers, tag)
        for index, watcher in enumerate(watchers):
            if watcher.row in noticing and queue.is_wanted(watcher.agent, "noticed"):
                events += queue.post(watcher.agent, "noticed", source)
            if queue.is_wanted(watcher.agent, "heard"):
                events += queue.post(watcher.agent, "heard", heard.noise(index, source, tag))
        return events

    def _inform(
        self, heard: Heard, threat: Actor, velocity: Sequence[float] = (0, 0, 0), age: float = 0.0
    ) -> set[int]:
        """Tell watchers where one of their threats is. Return the rows of those it is news to."""
        store, rows = self.store, heard.rows
        body = store.watchers[rows.item(0)].threats.members[threat].row
        found = store.add_pairs(rows, np.full(len(rows), body, np.int32))
        news, is_new = np.empty((len(rows), 8)), np.empty_like(rows)
        news[:, :3], news[:, 7] = heard.positions, heard.errors
        news[:, 3:7] = *velocity, threat.eye_height
        awareness.inform(store.tables, rows, found, news, float(self._scene.time - age), is_new)
        self._scene.revision += 1
        if noticing := set(rows[is_new > 0].tolist()):
            copy = traits_of(threat)
            for row in noticing:
                store.watchers[row].threat_copies[body] = copy
        return noticing

    def _refresh_caches(self) -> None:
        """Rebuild the caches if any agent's senses, threats, mask or squad have changed."""
        store = self.store
        if self._cached_revision == store.revision:
            return
        column, rows = store.watcher_table.column, store.rows
        self._viewer_rows = rows[store.threat_counts(rows) > 0]
        self._any_viewer_has_senses = bool(column("has_senses")[self._viewer_rows].any())
        sensing = rows[column("has_senses")[rows]]
        # Link each member of a squad to the next, and the last to the first.
        ordered = sensing[column("squad_id")[sensing].argsort(kind="stable")]
        squads, following = column("squad_id")[ordered], np.arange(1, len(ordered) + 1)
        is_last = squads.searchsorted(squads, "right") == following
        following[is_last] = squads.searchsorted(squads[is_last])
        column("next_in_squad")[ordered] = ordered[following]
        self._tracking.set_viewers(sensing)
        self._hearing.set_listeners(sensing)
        self._cached_revision = store.revision
