"""The body record that kernels read, and the rules for eye position and stance."""

from __future__ import annotations

import math

from outwit.plugins.agents.tables import Records
from outwit.plugins.space.geometry.points import Floats, Ints
from outwit.plugins.space.kernels import brief, inlined

# Height differences up to this many metres are ignored: a game may give the z of an actor's middle.
_STOREY_TOLERANCE = 1.0
# Indices into each pose that `read_poses` writes.
FEET, FORWARD, VELOCITY, EYE = range(4)

Point = tuple[float, float, float]


class BodyRecord:
    """An actor's fields, with the position snapped to the floor and the forward normalised."""

    x: float
    y: float
    z: float
    forward_x: float
    forward_y: float
    forward_z: float
    velocity_x: float
    velocity_y: float
    velocity_z: float
    # The position when the velocity was last measured.
    previous_x: float
    previous_y: float
    previous_z: float
    radius: float
    height: float
    eye_height: float
    crouch_height: float
    view_range: float
    fov: float
    footsteps: float
    speed: float
    turn_rate: float
    acceleration: float
    # Negative for a body with no weapon.
    weapon_range: float
    # The eye position while `leans` is set.
    lean_x: float
    lean_y: float
    lean_z: float
    # The post: a place that the body has reached and is holding. Valid while `has_post` is set.
    post_x: float
    post_y: float
    post_z: float
    leans: bool
    # Whether bullets strike it. They pass through a free row, a proxy and a removed actor.
    is_solid: bool
    is_crouching: bool
    is_kneeling: bool
    has_post: bool
    crouches_at_post: bool
    # Set when a kernel changes the position or the forward, until the actor gets the new value.
    position_dirty: bool
    forward_dirty: bool


@inlined
def arrival_distance(radius: float) -> float:
    """The distance in metres within which a game-driven actor has reached a point."""
    return max(0.1, radius / 2)


@inlined
def ground_distance(dx: float, dy: float, dz: float) -> float:
    """The horizontal length of an offset, plus any height that suggests another storey."""
    rise = max(abs(dz) - _STOREY_TOLERANCE, 0.0)
    return math.sqrt(dx * dx + dy * dy + rise * rise)


@inlined
def is_still_near(dx: float, dy: float, dz: float, radius: float) -> bool:
    """Whether a body at this offset from a place that it reached still counts as being there."""
    return ground_distance(dx, dy, dz) <= 3 * arrival_distance(radius)


@inlined
def is_at_post(body: BodyRecord) -> bool:
    """Whether the body has a post and is standing there."""
    dx, dy, dz = body.x - body.post_x, body.y - body.post_y, body.z - body.post_z
    return body.has_post and is_still_near(dx, dy, dz, body.radius)


@inlined
def head_height(body: BodyRecord) -> float:
    """The height of the head above the feet, in the body's current stance."""
    if body.is_crouching or body.is_kneeling or (body.crouches_at_post and is_at_post(body)):
        return min(body.eye_height, body.crouch_height)
    return body.eye_height


@inlined
def eye_of(body: BodyRecord) -> Point:
    """The point that the body looks from."""
    if body.leans:
        return body.lean_x, body.lean_y, body.lean_z
    return body.x, body.y, body.z + head_height(body)


@inlined
def put(rows: Floats, row: int, point: Point) -> None:
    """Write a point into an (n, 3) array."""
    rows[row, 0], rows[row, 1], rows[row, 2] = point


@brief
def read_poses(bodies: Records[BodyRecord], rows: Ints, poses: Floats) -> None:
    """Fill `poses`, (n, 4, 3), with the feet, forward, velocity and eye of each body in `rows`."""
    for index in range(len(rows)):
        body, pose = bodies[rows[index]], poses[index]
        put(pose, FEET, (body.x, body.y, body.z))
        put(pose, FORWARD, (body.forward_x, body.forward_y, body.forward_z))
        put(pose, VELOCITY, (body.velocity_x, body.velocity_y, body.velocity_z))
        put(pose, EYE, eye_of(body))


@brief
def read_pose(bodies: Records[BodyRecord], row: int) -> tuple[Point, Point, Point]:
    """The feet, forward and eye of one body."""
    body = bodies[row]
    return (body.x, body.y, body.z), (body.forward_x, body.forward_y, body.forward_z), eye_of(body)


@brief
def measure_velocities(bodies: Records[BodyRecord], dt: float) -> None:
    """Work out each body's velocity from how far it has moved since the last call."""
    per_second = 1 / dt
    for row in range(len(bodies)):
        body = bodies[row]
        body.velocity_x = (body.x - body.previous_x) * per_second
        body.velocity_y = (body.y - body.previous_y) * per_second
        body.velocity_z = (body.z - body.previous_z) * per_second
        body.previous_x, body.previous_y, body.previous_z = body.x, body.y, body.z
