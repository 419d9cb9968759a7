"""Following whom each agent fights, for a tape."""

from __future__ import annotations

import numpy as np

from outwit.plugins.agents.systems import Systems
from outwit.plugins.agents.tables import NO_ROW
from outwit.plugins.cover.recording.log import Event
from outwit.plugins.cover.recording.tape import Tape
from outwit.plugins.cover.tactics.targeting import Targeting


class TargetWatcher:
    """Reads the targets from the tables, since asking an agent for one could make it choose."""

    def __init__(self, tape: Tape, systems: Systems) -> None:
        self._tape, self._bodies = tape, systems.bodies
        self._store, self._targeting = systems.perception.store, systems.find(Targeting)
        self._revision = -1
        self._targets = np.empty(0, np.int64)

    def look(self, now: float) -> None:
        """Note each agent whose target is not the one that its track has."""
        rows, tape = self._store.rows, self._tape
        ordered = self._targeting.table.column("ordered")[rows]
        targets = np.where(
            ordered == NO_ROW, self._store.watcher_table.column("target")[rows], ordered
        )
        # After a change of who is in the world, a row may be another's.
        is_comparable = self._revision == self._store.revision
        changed = rows[targets != self._targets] if is_comparable else rows
        new = targets[targets != self._targets] if is_comparable else targets
        self._revision, self._targets = self._store.revision, targets
        for row, body in zip(changed.tolist(), new.tolist(), strict=True):
            watcher = self._store.watchers[row]
            target = None if body == NO_ROW else self._bodies.at(body).actor
            if (track := tape.tracks.get(watcher.agent)) and target is not track.target:
                track.target = target
                track.targets.set(now, target and tape.agent_of.get(target, target), tape.start)
                chooser = (
                    None
                    if self._targeting.ordered(watcher)
                    else self._targeting.choosers.get(watcher)
                )
                decision = chooser.last_decision if chooser else None
                text = "has no target" if target is None else f"targets {tape.words.name(target)}"
                tape.log.add(
                    Event(now, "target", text, decision and decision.frozen(), watcher.agent)
                )
