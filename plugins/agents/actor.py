"""A body in the level: the agent, a threat or an ally.

A world keeps its actors' positions in a table, and moves them there without touching the actors.
An actor makes an array of its `position` or `forward` only when the game reads it. From then on
the table watches that array, in case the game edits it, until the world next moves the actor.
"""

from __future__ import annotations

import math
from collections.abc import Mapping
from typing import Any, Protocol, cast

import attrs
import numpy as np

from outwit import InputError, quote
from outwit.core.saving.forms import Fields, Form
from outwit.plugins.space.geometry.points import Floats, as_number, as_point, number, positive
from outwit.plugins.space.geometry.tolerances import MAX_RADIUS

VECTORS = ("position", "forward")
CENTRE = 0.6
"""The height of the centre of a body, as a share of its head's."""


class Home(Protocol):
    """An actor's row in the table of the world that it was last put in."""

    def newer(self, name: str) -> Floats | None:
        """The position or the forward, if the world has changed it since the actor last had it."""

    def lend(self, name: str, array: Floats) -> None:
        """The game has been given this array."""

    def change(self, name: str, value: Any) -> None:
        """The game is setting a field."""

    def evict(self) -> None:
        """Another world is taking the actor."""


def _position(value: Any) -> Floats:
    return as_point(value, "position")


def _forward(value: Any) -> Floats:
    forward = as_point(value, "forward")
    if not any(forward.tolist()):
        raise InputError("forward: expected a direction, got a vector of no length")
    return forward


def _velocity(value: Any) -> Floats | None:
    return None if value is None else np.array([*as_point(value, "velocity"), 0.0][:3])


def _mapping(_: object, field: attrs.Attribute[Any], value: object) -> None:
    if not isinstance(value, Mapping):
        raise InputError(f"{field.name}: expected a mapping, got {quote(value)}")


def _rate(_: object, field: attrs.Attribute[Any], value: object) -> None:
    if as_number(value, field.name, -math.inf, math.inf) <= 0:
        raise InputError(f"{field.name}: expected a number above 0, got {quote(value)}")


def _tell_home(actor: Actor, field: attrs.Attribute[Any], value: Any) -> Any:
    if (home := home_of(actor)) is not None:
        home.change(field.name, value)
    return value


_TRACKED: Any = [attrs.setters.convert, attrs.setters.validate, _tell_home]


@attrs.define(eq=False, slots=False)
class Actor:
    """A character's body. The game may write `position`, `forward` and the rest at any time.

    A context holds copies, whose `position`, `velocity` and `forward` are always (x, y, z), the
    last of length 1.

    Attributes:
        position: Where its feet are. An (x, y) stands on the lowest floor there.
        forward: The way that it faces, at any length.
        radius: The clearance that its paths keep, in metres.
        eye_height: Its head above its feet, standing.
        crouch_height: The same, crouching.
        fov: The full width of its view cone, in degrees.
        view_range: How far it sees.
        speed: How fast it walks, in metres a second.
        velocity: Its metres a second, if the game gives it; otherwise `World.update` tracks it.
        data: The game's own mapping, for the game's own components.
        height: The room that its paths need above the floor; by default the level's `headroom`.
        turn_rate: How fast it turns, in degrees a second; by default at once.
        acceleration: How fast it speeds up and brakes, in m/s²; by default at once.
        is_crouching: Whether the game has made it crouch, so that it is harder to see and hear.
        footsteps: The metres that its footsteps carry at full `speed`; by default they are silent.
    """

    position: Floats = attrs.field(converter=_position, on_setattr=_TRACKED)
    forward: Floats = attrs.field(default=(1.0, 0.0), converter=_forward, on_setattr=_TRACKED)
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
    velocity: Floats | None = attrs.field(default=None, kw_only=True, converter=_velocity)
    data: Any = attrs.field(factory=dict, kw_only=True, validator=_mapping)
    height: float | None = attrs.field(
        default=None,
        kw_only=True,
        validator=attrs.validators.optional(positive),
        on_setattr=_TRACKED,
    )
    turn_rate: float = attrs.field(
        default=math.inf, kw_only=True, validator=_rate, on_setattr=_TRACKED
    )
    acceleration: float = attrs.field(
        default=math.inf, kw_only=True, validator=_rate, on_setattr=_TRACKED
    )
    is_crouching: bool = attrs.field(
        default=False, kw_only=True, converter=bool, on_setattr=_TRACKED
    )
    footsteps: float = attrs.field(
        default=0.0, kw_only=True, validator=number(0), on_setattr=_TRACKED
    )

    def __attrs_post_init__(self) -> None:
        if can_have_home(self):
            state = vars(self)
            state["_unread"] = {name: state.pop(name) for name in VECTORS}

    def __getstate__(self) -> dict[str, Any]:
        return _fields_of(self) | {name: peek(self, name).copy() for name in VECTORS}


class _Unread:
    """A vector that the game has not read yet. Once it has, an instance attribute hides this."""

    def __init__(self, name: str) -> None:
        self._name = name

    def __get__(self, actor: Actor | None, owner: type | None = None) -> Any:
        if actor is None:
            return self
        array = vars(actor)[self._name] = peek(actor, self._name)
        if (home := home_of(actor)) is not None:
            home.lend(self._name, array)
        return array


for _name in VECTORS:
    setattr(Actor, _name, _Unread(_name))


def can_have_home(actor: Actor) -> bool:
    """False for a subclass that keeps its position or forward elsewhere, such as in a sprite."""
    kind = type(actor)
    return all(type(getattr(kind, name)) is _Unread for name in VECTORS)


def home_of(actor: Actor) -> Home | None:
    """The row that hears of the actor's changes."""
    return vars(actor).get("_home")


def set_home(actor: Actor, home: Home | None) -> None:
    """Move the actor to another row, or to none. It takes its latest position with it."""
    state = vars(actor)
    if (old := home_of(actor)) is not None:
        state["_unread"] = {name: peek(actor, name) for name in VECTORS}
        old.evict()
    state["_home"] = home
    for name in VECTORS:
        if home is not None and name in state:
            home.lend(name, state[name])


def peek(actor: Actor, name: str) -> Floats:
    """The position or the forward, for a reader that will neither keep nor edit it."""
    state = vars(actor)
    home = state.get("_home")
    if name in state or (home is None and not can_have_home(actor)):
        return cast("Floats", getattr(actor, name))
    newer = None if home is None else home.newer(name)
    return cast("Floats", state["_unread"][name]) if newer is None else newer


def recall(actor: Actor, name: str) -> None:
    """Forget an array that the game was given, because the world has a newer value."""
    del vars(actor)[name]


def body_heights(actor: Actor, stance: str) -> tuple[float, float]:
    """An actor's head and centre above its feet."""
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
    """A copy for a context, with these vectors. A velocity that the game gave beats `tracked`."""
    # The values were checked when they were set, and a query has no time to check them again.
    copy = object.__new__(Actor)
    vars(copy).update(
        _fields_of(actor),
        position=position,
        forward=forward,
        velocity=tracked if actor.velocity is None else actor.velocity.copy(),
        data=dict(actor.data),
        _eye=eye,
    )
    return copy


def traits_of(actor: Actor) -> Actor:
    """A copy that keeps nothing of where the actor is or goes, to make later snapshots from."""
    copy = object.__new__(Actor)
    vars(copy).update(_fields_of(actor), velocity=None, data=dict(actor.data))
    vars(copy).update(position=np.zeros(3), forward=np.array((1.0, 0.0, 0.0)))
    return copy


def _fields_of(actor: Actor) -> dict[str, Any]:
    fields = vars(actor).copy()
    fields.pop("_home", None)
    fields.pop("_unread", None)
    return fields


def _take(actor: Actor) -> Fields:
    """Its fields, and what a snapshot has besides. Reading them here lends no array."""
    names = [field.name for field in attrs.fields(_saved_class(actor)) if field.name not in VECTORS]
    return (
        {name: peek(actor, name).copy() for name in VECTORS}
        | {name: getattr(actor, name) for name in names}
        | {name: vars(actor)[f"_{name}"] for name in _OF_SNAPSHOTS if f"_{name}" in vars(actor)}
    )


def _fill(actor: Actor, fields: Fields) -> None:
    """The constructor would refuse a snapshot of a place, which faces no way."""
    for name in (name for name in _OF_SNAPSHOTS if name in fields):
        vars(actor)[f"_{name}"] = fields.pop(name)
    for field in attrs.fields(type(actor)):
        value = fields.pop(field.name) if field.name in fields else field.default
        if value is attrs.NOTHING or isinstance(value, attrs.Factory):  # type: ignore[arg-type]
            raise InputError(f"an actor has no {field.name!r}")
        object.__setattr__(actor, field.name, value)
    for name in fields:
        raise InputError(f"{type(actor).__name__} has no saved field {name!r}")


def _saved_class(actor: Actor) -> type[Actor]:
    """One that keeps its position elsewhere could not be loaded without that place."""
    return type(actor) if can_have_home(actor) else Actor


_OF_SNAPSHOTS = ("eye", "region")
ACTOR_FORM = Form(Actor, _take, fill=_fill, class_of=_saved_class)
