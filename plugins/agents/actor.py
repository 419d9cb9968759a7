"""A character's body in the level: an agent, a threat or an ally.

A world keeps its actors' positions in a table, and moves them there without touching the actors. An
actor creates its `position` or `forward` array only when the game reads that attribute. The table
then watches the array for edits by the game, until the world next moves the actor.

`velocity` and `is_crouching` are what the game has given, or else what the table knows. Only what
the game has given is stored, copied and saved.
"""

from __future__ import annotations

import functools
import math
import operator
from collections.abc import Collection, Mapping
from enum import Enum
from typing import Any, ClassVar, Protocol, cast

import attrs
import numpy as np
from numpy.typing import ArrayLike

from outwit import InputError, quote
from outwit.plugins.agents.weapon import Weapon
from outwit.plugins.space.geometry.points import Floats, as_number, as_point, number, positive
from outwit.plugins.space.geometry.tolerances import MAX_RADIUS
from outwit.saving import Kind, Saveable, attributes_of

VECTORS = ("position", "forward")
_EAST = (1.0, 0.0)
CENTRE = 0.6
"""The height of a body's centre, as a fraction of the height of its head."""


class TrackingRow(Protocol):
    """What a world knows of an actor's body, wherever the actor keeps its position."""

    def measured_velocity(self) -> Floats:
        """The body's (x, y, z) metres a second over the last frame."""

    def is_crouched(self) -> bool:
        """Whether the body kneels to fire, or is in a place that it holds by crouching."""


class OwningRow(Protocol):
    """An actor's row in the body table of the world that the actor was last added to."""

    def newer_value(self, name: str) -> Floats | None:
        """The position or the forward, if the world's value is newer than the actor's."""

    def watch(self, name: str, array: Floats) -> None:
        """Watch an array that the game has just been given, in case the game edits it."""

    def set_field(self, name: str, value: Any) -> Any:
        """Take the new value of a field that the game is setting. Return what the actor keeps."""

    def disown(self) -> None:
        """Give up the actor, which is leaving this world or passing to another."""


def _as_position(value: Any) -> Floats:
    return as_point(value, "position")


def _as_forward(value: Any) -> Floats:
    if value is _EAST:
        return np.array(_EAST)
    forward = as_point(value, "forward")
    if not any(forward.tolist()):
        raise InputError("forward: expected a direction, got a vector of no length")
    return forward


def _as_velocity(value: Any) -> Floats | None:
    return None if value is None else np.array([*as_point(value, "velocity"), 0.0][:3])


def _check_mapping(_: object, field: attrs.Attribute[Any], value: object) -> None:
    if not isinstance(value, (dict, Mapping)):
        raise InputError(f"{field.name}: expected a mapping, got {quote(value)}")


def _check_rate(_: object, field: attrs.Attribute[Any], value: object) -> None:
    if as_number(value, field.name, -math.inf, math.inf) <= 0:
        raise InputError(f"{field.name}: expected a number above 0, got {quote(value)}")


def _check_team(_: object, __: object, value: str | None) -> None:
    if value is not None and not (isinstance(value, str) and value):
        raise InputError(f"team: expected a name or None, got {quote(value)}")


def _check_weapon(_: object, __: object, value: Weapon | None) -> None:
    if value is not None and not isinstance(value, Weapon):
        raise InputError(f"weapon: expected Weapon(...) or None, got {quote(value)}")


def _notify_owner(actor: Actor, field: attrs.Attribute[Any], value: Any) -> Any:
    owner = owner_of(actor)
    return value if owner is None else owner.set_field(field.name.lstrip("_"), value)


_TRACKED: Any = [attrs.setters.convert, attrs.setters.validate, _notify_owner]


@attrs.define(eq=False, slots=False)
class Actor:
    """A character's body. The game may write `position`, `forward` and the rest at any time.

    A context holds copies, whose `position`, `velocity` and `forward` are always (x, y, z), the
    last of length 1.

    Attributes:
        position: Where its feet are. An (x, y) stands on the lowest floor there. It reads as
            (x, y, z) for an agent that its world moves, and otherwise as the game gave it.
        forward: The way that it faces, at any length.
        radius: The clearance that its paths keep, in metres.
        eye_height: Its head above its feet, standing.
        crouch_height: The same, crouching.
        fov: The full width of its view cone, in degrees.
        view_range: How far it sees.
        speed: How fast it walks, in metres a second.
        data: The game's own mapping, for the game's own components.
        height: The room that its paths need above the floor; by default the level's `headroom`.
        turn_rate: How fast it turns, in degrees a second; by default at once.
        acceleration: How fast it speeds up and brakes, in m/s²; by default at once.
        footsteps: The metres that its footsteps carry at full `speed`; by default they are silent.
        team: The name of its side. Agents' threats and allies follow from the teams.
        weapon: How far and how often it can fire. With None, actions fire without such limits.
        unsaved: In a subclass, the names of its attributes that a save is to leave out.
    """

    unsaved: ClassVar[Collection[str]] = ()

    position: Floats = attrs.field(converter=_as_position, on_setattr=_TRACKED)
    forward: Floats = attrs.field(default=_EAST, converter=_as_forward, on_setattr=_TRACKED)
    radius: float = attrs.field(
        default=0.4, kw_only=True, validator=number(0, MAX_RADIUS), on_setattr=_TRACKED
    )
    eye_height: float = attrs.field(
        default=1.7, kw_only=True, validator=positive, on_setattr=_TRACKED
    )
    crouch_height: float = attrs.field(
        default=0.9, kw_only=True, validator=positive, on_setattr=_TRACKED
    )
    fov: float = attrs.field(
        default=110.0, kw_only=True, validator=number(0, 360), on_setattr=_TRACKED
    )
    view_range: float = attrs.field(
        default=math.inf, kw_only=True, validator=number(0, math.inf), on_setattr=_TRACKED
    )
    speed: float = attrs.field(default=3.5, kw_only=True, validator=positive, on_setattr=_TRACKED)
    _velocity: Floats | None = attrs.field(
        default=None, kw_only=True, converter=_as_velocity, repr=False
    )
    data: Any = attrs.field(factory=dict, kw_only=True, validator=_check_mapping)
    height: float | None = attrs.field(
        default=None,
        kw_only=True,
        validator=attrs.validators.optional(positive),
        on_setattr=_TRACKED,
    )
    turn_rate: float = attrs.field(
        default=math.inf, kw_only=True, validator=_check_rate, on_setattr=_TRACKED
    )
    acceleration: float = attrs.field(
        default=math.inf, kw_only=True, validator=_check_rate, on_setattr=_TRACKED
    )
    _is_crouching: bool = attrs.field(
        default=False, kw_only=True, converter=bool, on_setattr=_TRACKED, repr=False
    )
    footsteps: float = attrs.field(
        default=0.0, kw_only=True, validator=number(0), on_setattr=_TRACKED
    )
    team: str | None = attrs.field(
        default=None, kw_only=True, validator=_check_team, on_setattr=_TRACKED
    )
    weapon: Weapon | None = attrs.field(
        default=None, kw_only=True, validator=_check_weapon, on_setattr=_TRACKED
    )

    def __attrs_post_init__(self) -> None:
        if can_be_owned(self):
            state = vars(self)
            state["_stored"] = {"position": state.pop("position"), "forward": state.pop("forward")}

    def __getstate__(self) -> dict[str, Any]:
        return _fields_of(self) | {name: peek(self, name).copy() for name in VECTORS}

    @property
    def velocity(self) -> Floats | None:
        """Its (x, y, z) metres a second, as `World.update` measures it; None outside any world.

        A velocity that the game sets takes the place of that, until the game sets None.
        """
        if self._velocity is not None or (row := tracker_of(self)) is None:
            return self._velocity
        return row.measured_velocity()

    @velocity.setter
    def velocity(self, velocity: ArrayLike | None) -> None:
        self._velocity = cast("Floats | None", velocity)

    @property
    def is_crouching(self) -> bool:
        """Whether it is harder to see and hear: set by the game, in low cover, or kneeling."""
        row = tracker_of(self)
        return self._is_crouching or (row is not None and row.is_crouched())

    @is_crouching.setter
    def is_crouching(self, is_crouching: bool) -> None:
        self._is_crouching = is_crouching


class _LazyVector:
    """Creates a vector on the first read. An instance attribute then hides this descriptor."""

    def __init__(self, name: str) -> None:
        self._name = name

    def __get__(self, actor: Actor | None, kind: type | None = None) -> Any:
        if actor is None:
            return self
        array = vars(actor)[self._name] = peek(actor, self._name)
        if (owner := owner_of(actor)) is not None:
            owner.watch(self._name, array)
        return array


for _name in VECTORS:
    setattr(Actor, _name, _LazyVector(_name))


def can_be_owned(actor: Actor) -> bool:
    """False for a subclass that keeps its position or forward elsewhere, such as in a sprite."""
    kind: Any = type(actor)
    return kind is Actor or _has_lazy_vectors(kind)


@functools.lru_cache
def _has_lazy_vectors(kind: type) -> bool:
    return all(type(getattr(kind, name)) is _LazyVector for name in VECTORS)


def owner_of(actor: Actor) -> OwningRow | None:
    """The row that is notified of the actor's changes, if there is one."""
    return vars(actor).get("_owner")


def tracker_of(actor: Actor) -> TrackingRow | None:
    """The actor's row in the world that it was last added to, if it is still there."""
    return vars(actor).get("_tracker")


def set_tracker(actor: Actor, tracker: TrackingRow | None) -> None:
    """Give the actor the row that it reads its velocity and its stance from, or none."""
    vars(actor)["_tracker"] = tracker


def given(actor: Actor, name: str) -> Any:
    """The `velocity` or `is_crouching` that the game has set, or that its subclass supplies."""
    is_inherited = type(actor) is Actor or getattr(type(actor), name) is getattr(Actor, name)
    return getattr(actor, "_" + name if is_inherited else name)


def set_owner(actor: Actor, owner: OwningRow | None) -> None:
    """Give the actor a new owner, or none. The actor keeps its latest position and forward."""
    state = vars(actor)
    if (old := state.get("_owner")) is not None:
        state["_stored"] = {"position": peek(actor, "position"), "forward": peek(actor, "forward")}
        old.disown()
    state["_owner"] = owner
    if owner is not None:
        for name in VECTORS:
            if name in state:
                owner.watch(name, state[name])


def peek(actor: Actor, name: str) -> Floats:
    """Read the position or forward without starting a watch. Do not keep or edit the result."""
    state = vars(actor)
    owner = state.get("_owner")
    if name in state or (owner is None and "_stored" not in state):
        held: Floats = getattr(actor, name)
        return held
    newer_value = None if owner is None else owner.newer_value(name)
    vector: Floats = state["_stored"][name] if newer_value is None else newer_value
    return vector


def peek_checked(actor: Actor, name: str) -> Floats:
    """`peek`, which checks again any vector that the game holds, and so may have edited."""
    state, vector = vars(actor), peek(actor, name)
    if name in state or "_stored" not in state:
        return _as_position(vector) if name == "position" else _as_forward(vector)
    return vector


def invalidate(actor: Actor, name: str) -> None:
    """Drop the actor's cached position or forward, because the world has a newer value."""
    del vars(actor)[name]


def body_heights(actor: Actor, stance: str) -> tuple[float, float]:
    """The heights of an actor's head and centre above its feet, in the given stance."""
    head = actor.eye_height if stance == "standing" else min(actor.eye_height, actor.crouch_height)
    return head, CENTRE * head


def exposed_points(copy: Actor) -> tuple[tuple[float, ...], tuple[float, ...]]:
    """The head and the centre of a snapshot's actor, which may be crouching or leaning out."""
    (x, y, z), eye = copy.position.tolist(), vars(copy).get("_eye")
    head = (x, y, z + copy.eye_height) if eye is None else tuple(eye.tolist())
    return head, (x, y, z + CENTRE * (head[2] - z))


def snapshot(
    actor: Actor, position: Floats, forward: Floats, tracked: Floats, eye: Floats | None = None
) -> Actor:
    """A copy of the actor with these vectors. A velocity set by the game overrides `tracked`."""
    # The values were checked when they were set, and a query has no time to check them again.
    copy, velocity = object.__new__(Actor), given(actor, "velocity")
    object.__setattr__(copy, "__dict__", fields := _fields_of(actor))
    fields["position"], fields["forward"], fields["_eye"] = position, forward, eye
    fields["_velocity"] = tracked if velocity is None else velocity.copy()
    fields["_is_crouching"], fields["data"] = actor.is_crouching, dict(actor.data)
    return copy


def traits_of(actor: Actor) -> Actor:
    """A copy without the actor's position, forward and velocity, as a template for snapshots."""
    copy = object.__new__(Actor)
    fields = {key: each for key, each in _fields_of(actor).items() if key not in actor.unsaved}
    vars(copy).update(fields, _velocity=None, data=dict(actor.data), _eye=None)
    vars(copy).update(position=np.zeros(3), forward=np.array((1.0, 0.0, 0.0)))
    return copy


def _fields_of(actor: Actor) -> dict[str, Any]:
    fields = vars(actor).copy()
    fields.pop("_owner", None)
    fields.pop("_tracker", None)
    fields.pop("_stored", None)
    return fields


# Where an actor keeps what is not its own state.
_INTERNAL = ("_owner", "_tracker", "_stored", "_eye", "_region")
_FIELDS = [field for field in attrs.fields(Actor) if field.name not in (*VECTORS, "data")]
_KEYS, _DEFAULTS = [str(field.alias) for field in _FIELDS], [field.default for field in _FIELDS]
_values_of = operator.attrgetter(*(field.name for field in _FIELDS))
_KNOWN = frozenset((*_INTERNAL, *VECTORS, *(field.name for field in _FIELDS)))
_PLAIN_MODULES = ("builtins", "collections", "numpy", "outwit")


def _saved_fields(actor: Actor) -> dict[str, Any]:
    """The actor's fields. Reading the vectors here starts no watch."""
    fields: dict[str, Any] = {name: peek_checked(actor, name) for name in VECTORS}
    for key, value, default in zip(_KEYS, _values_of(actor), _DEFAULTS, strict=True):
        if value is not default:
            fields[key] = value
    return fields


def _saved_attributes(actor: Actor) -> dict[str, Any]:
    """The actor's `data`, and whatever the game has added.

    An actor that keeps its position in a sprite is loaded as a plain `Actor`, and a snapshot is
    one already. Neither keeps such an object of the game's.
    """
    attributes = attributes_of(actor, _KNOWN)
    if len(attributes) > 1 and ("_eye" in vars(actor) or not can_be_owned(actor)):
        for name, value in list(attributes.items()):
            is_plain = type(value).__module__.partition(".")[0] in _PLAIN_MODULES
            if name != "data" and not (is_plain or isinstance(value, Actor | Saveable | Enum)):
                del attributes[name]
    return attributes


ACTOR_KIND = attrs.evolve(
    Kind.of_attrs("actor", Actor),
    fields=_saved_fields,
    contents=_saved_attributes,
    class_of=lambda actor: type(actor) if can_be_owned(actor) else Actor,
)
