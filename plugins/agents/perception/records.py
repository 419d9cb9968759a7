"""The records that perception's kernels work on: agents, their lists, and what they know."""

from __future__ import annotations

from outwit.plugins.agents.bodies.records import BodyRecord, eye_of
from outwit.plugins.agents.tables import Records
from outwit.plugins.space.kernels import inlined

# The `vertical_fov` of an agent without senses, whose view is unlimited upwards and downwards.
NO_VERTICAL_LIMIT = 360.0


BLANK = 0
"""The row of the pair that stands for every threat which a watcher has not seen or heard of."""


class WatcherRecord:
    """An agent's rows in the other tables, and the `Senses` values that kernels read."""

    id: int
    body: int
    threats: int
    allies: int
    first_pair: int
    end_pair: int
    capacity: int
    kind: int
    # The body row of the threat that the agent has chosen to fight, or `NO_ROW`.
    target: int
    squad_id: int
    # The members of a squad that have senses form a circular linked list.
    next_in_squad: int
    # The seconds since the agent last looked.
    unlooked: float
    has_events: bool
    has_senses: bool
    vertical_fov: float
    fade_time: float
    memory: float
    share_delay: float
    notice_time: float
    crouching: float
    half_hidden: float
    close_range: float
    concealment: float
    hearing: float
    hearing_error: float


class ListRecord:
    """A list's rows in the table of members, and the look for which its spatial hash was built."""

    first: int
    count: int
    indexed_in: int


class MemberRecord:
    """A member of a list, and its square. Its row also heads one bucket of the list's hash."""

    body: int
    column: int
    row: int
    next_in_bucket: int
    bucket_head: int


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
    is_known: bool
    is_in_sight: bool
    awareness: float
    # The awareness gained per second. It is 0 while the threat is out of view.
    detection_rate: float
    # Whether the agent made `sighting` itself and has not yet reported it to its squad.
    needs_report: bool
    is_report_pending: bool
    # What happened to the pair during the current update, as bits. It is 0 between updates.
    events: int
    sighting: SightingRecord
    report: SightingRecord


Tables = tuple[
    Records[WatcherRecord],
    Records[PairRecord],
    Records[BodyRecord],
    Records[ListRecord],
    Records[MemberRecord],
]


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
