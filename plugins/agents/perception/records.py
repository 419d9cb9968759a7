"""The records that perception's kernels work on: one per agent, and one per (agent, threat)."""

from __future__ import annotations

from outwit.plugins.agents.bodies.records import BodyRecord, eye_of
from outwit.plugins.agents.tables import Records
from outwit.plugins.space.kernels import inlined

# The `vertical_fov` of an agent without senses, whose view is unlimited upwards and downwards.
NO_VERTICAL_LIMIT = 360.0


class WatcherRecord:
    """An agent's body row, its range of pair rows, and the `Senses` values that kernels read."""

    body: int
    first_pair: int
    end_pair: int
    has_senses: bool
    vertical_fov: float
    fade_time: float
    memory: float
    share_delay: float


class SightingRecord:
    """A threat's pose at one moment. The position may be wrong by up to `error` metres."""

    time: float
    x: float
    y: float
    z: float
    forward_x: float
    forward_y: float
    forward_z: float
    velocity_x: float
    velocity_y: float
    velocity_z: float
    # The head may be lowered or leaning out. `eye_height` is the height when standing.
    head_x: float
    head_y: float
    head_z: float
    eye_height: float
    error: float


class PairRecord:
    """What one agent knows about one threat. `threat` is the row of the threat's body."""

    threat: int
    sighting: SightingRecord
    is_known: bool
    is_in_sight: bool
    awareness: float
    # The awareness gained per second. It is 0 while the threat is out of view.
    detection_rate: float
    # Whether the agent made `sighting` itself and has not yet reported it to its squad.
    needs_report: bool
    is_report_pending: bool
    report: SightingRecord
    # The pairs that one squad has for one threat form a circular linked list.
    next_in_squad: int
    # What happened to the pair during the current update, as bits. It is 0 between updates.
    events: int


Tables = tuple[Records[WatcherRecord], Records[PairRecord], Records[BodyRecord]]


@inlined
def record_sighting(pair: PairRecord, threat: BodyRecord, time: float) -> None:
    """Store the threat's current pose as the pair's latest sighting."""
    sighting, pair.is_known = pair.sighting, True
    sighting.time, sighting.eye_height, sighting.error = time, threat.eye_height, 0.0
    sighting.x, sighting.y, sighting.z = threat.x, threat.y, threat.z
    sighting.head_x, sighting.head_y, sighting.head_z = eye_of(threat)
    sighting.forward_x, sighting.forward_y = threat.forward_x, threat.forward_y
    sighting.velocity_x, sighting.velocity_y = threat.velocity_x, threat.velocity_y
    sighting.forward_z, sighting.velocity_z = threat.forward_z, threat.velocity_z
