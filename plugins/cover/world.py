"""The world that users make: the agents' world, with the cover domain's systems in it."""

from __future__ import annotations

from typing import Any, cast

from outwit.plugins.agents import world
from outwit.plugins.agents.system import System
from outwit.plugins.agents.systems import Systems
from outwit.plugins.cover.behaviours import Behaviours
from outwit.plugins.cover.format_1 import migrated
from outwit.plugins.cover.recording.recorder import Recording, start_recording
from outwit.plugins.cover.tactics.system import cover_systems
from outwit.plugins.space.level.level import Level


class World(world.World):
    """A level in play, with its agents, its markers and a clock.

    Call `update` once a frame. Use a world and its agents from one thread only.

    Args:
        level: The geometry. The world starts with the level's markers.
        seed: The source of all the agents' randomness.
        navigation: "4-way" or "8-way" to walk tile by tile, on a level that is a grid; or a
            networkx graph of waypoints to walk on. By default, agents move freely.
        sight: The game's own `Sight`, to cast rays with in place of the level's.
        threads: Whether a worker thread may take the steps of asynchronous searches early.
        avoidance: Whether agents steer round one another, and round the actors that are added.
            By default they do, unless they walk on a `navigation`, which has no room to step aside.
        systems: Further systems, each a `System` or the name of one that a plugin offers.
        toolkit: Where systems and presets are found by name; by default, among all plugins.

    Attributes:
        data: The game's own things, which a save keeps.
    """

    @property
    def recording(self) -> Recording | None:
        """The recording that is under way, if any. A system can `note` its own events there."""
        return cast("Recording | None", self._systems.installed.get(Recording.name))

    def record(self, seconds: float = 60.0, *, decisions: int = 1000) -> Recording:
        """Keep the last `seconds` of the game, from now on. Any earlier recording stops.

        Only the latest `decisions` keep their snapshots, and so can still show their scores.
        """
        return start_recording(self, self._systems, seconds, decisions)

    @staticmethod
    def _domain_systems(systems: Systems) -> list[System]:
        return [*cover_systems(systems), Behaviours(systems)]

    @staticmethod
    def _migrated(data: Any, level: Level) -> Any:
        return migrated(data, level)
