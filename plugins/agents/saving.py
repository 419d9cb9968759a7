"""A save as a whole: its envelope, and a section for each system."""

from __future__ import annotations

import contextlib
import gc
from collections import deque
from collections.abc import Iterator, Mapping
from typing import Any

import attrs
from attrs.validators import optional

from outwit import InputError, at_key, convert, quote, unknown
from outwit.plugins.agents.level_saving import digest_of
from outwit.plugins.agents.sections import LARGEST
from outwit.plugins.agents.system import System
from outwit.plugins.agents.systems import Systems
from outwit.plugins.space.geometry.points import number
from outwit.saving import Kind, attributes_of, pack, set_attributes, unpack

FORMAT = 2

_WORLD_INTERNALS = ("_scene", "_systems")


@attrs.frozen
class _Options:
    threads: bool
    avoidance: bool
    navigation: str | None = None


@attrs.frozen
class _Section:
    version: int
    data: Any = None


@attrs.frozen
class _Frame:
    """The frame that a save was made in, with the budget that the game gave it.

    Attributes:
        stepping: The system that was in the middle of its step.
        remaining: The systems that had yet to step.
    """

    dt: float = attrs.field(validator=number(0))
    remaining: list[str]
    stepping: str | None = None
    seconds: float | None = attrs.field(default=None, validator=optional(number(0)))
    work: float | None = attrs.field(default=None, validator=optional(number(0)))


@attrs.frozen
class Envelope:
    """A save whose outer tables have been checked.

    Attributes:
        level: A digest of the level that the world started with.
        services: Whether `navigation` and `sight` were the game's own.
        world: Refers to the world, whose contents are its `data` and any further attributes.
    """

    format: int
    level: str
    options: _Options
    services: dict[str, bool]
    world: Any
    systems: dict[str, _Section]
    objects: list[Any]
    frame: _Frame | None = None


@contextlib.contextmanager
def _collector_paused() -> Iterator[None]:
    """Saving and loading make many objects, and no garbage that needs the cycle collector.

    Left on, it would walk all of the program's objects, which takes longer than the load itself.
    """
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()


@_collector_paused()
def save_world(world: Any, systems: Systems) -> dict[str, Any]:
    """A world as JSON data."""
    installed = {name: each for name, each in systems.installed.items() if each.is_saved}
    avoids = systems.crowd is not None and systems.crowd.avoids
    values = {f"the system {name!r}": system.save() for name, system in installed.items()}
    packed, objects = pack({"World": world, **values}, _kinds(world, systems))
    options: dict[str, Any] = {"threads": systems.scheduler.is_threaded, "avoidance": avoids}
    if (tile_steps := systems.scene.services.tile_steps) is not None:
        options["navigation"] = tile_steps
    save = {
        "format": FORMAT,
        "level": digest_of(systems.scene.level),
        "options": options,
        "services": _services_of(systems),
        "world": packed["World"],
        "systems": {
            name: {"version": system.version, "data": packed[f"the system {name!r}"]}
            for name, system in installed.items()
        },
        "objects": objects,
    }
    if (stepping := systems.stepping) is not None or systems.remaining:
        remaining = [each.name for each in systems.remaining if each.is_saved]
        seconds, work = (limit and min(limit, LARGEST) for limit in systems.limits)
        name = stepping.name if stepping and stepping.name in installed else None
        frame = _Frame(systems.dt, remaining, name, seconds, work)
        save["frame"] = attrs.asdict(frame, filter=lambda _, value: value is not None)
    return save


def read_envelope(save: object) -> Envelope:
    """Check the outer tables of a save."""
    if not isinstance(save, Mapping) or "format" not in save:
        raise InputError(f"expected the table that `save` returned, got {quote(save)}")
    if (version := save["format"]) != FORMAT:
        is_newer = isinstance(version, int | float) and version > FORMAT
        newer = "; it needs a newer outwit" if is_newer else ""
        raise InputError(f"format: expected {FORMAT}, got {quote(version)}{newer}")
    return convert(save, Envelope)


@_collector_paused()
def load_world(save: Envelope, world: Any, systems: Systems) -> None:
    """Give a new, empty world the state in a save."""
    _check_setting(save, systems)
    packed = {"": save.world} | {name: each.data for name, each in save.systems.items()}
    values = unpack(packed, save.objects, systems.pipelines.toolkit, _kinds(world, systems))
    if values[""] is not world:
        raise InputError(f"world: expected a reference to the world, got {quote(save.world)}")
    games_own = {system.name for system in systems.games_own}
    for name, system in systems.installed.items():
        if name in games_own:
            _introduce_all(system, systems)
        if name in save.systems:
            with _blamed_on_section(name):
                system.load(values[name], save.systems[name].version)
        elif name not in games_own and not system.is_optional_in_saves:
            raise InputError(f"systems: it lacks the section {name!r}")
    if (frame := save.frame) is not None:
        systems.dt, systems.limits = frame.dt, (frame.seconds, frame.work)
        systems.stepping = None if frame.stepping is None else systems.named(frame.stepping)
        systems.remaining = deque(map(systems.named, frame.remaining))


def _introduce_all(system: System, systems: Systems) -> None:
    """Tell a system of everyone. Saved `data` wins over any starting values that it sets there."""
    roster = systems.roster
    actors = (*roster.actors, *(body.actor for body in roster.bodies.values()))
    saved = [(actor.data, dict(actor.data)) for actor in actors]
    for actor in list(roster.actors):
        system.actor_added(actor)
    for agent in list(roster.ids):
        systems.introduce(system, agent)
    for actor, (data, values) in zip(actors, saved, strict=True):
        if any(actor.data.get(key) is not value for key, value in values.items()):
            data.update({**actor.data, **values})
            actor.data = data


def _check_setting(save: Envelope, systems: Systems) -> None:
    """Refuse a save whose level, services or systems the game has not supplied again."""
    if save.level != digest_of(systems.scene.level):
        raise InputError("it was made on another level, or before the level's file was changed")
    if (had := save.options.navigation) != systems.scene.services.tile_steps:
        raise InputError(f"its world had navigation={had!r}; leave `navigation` out")
    for name, is_given in _services_of(systems).items():
        if save.services.get(name, False) != is_given:
            fault = "none, so pass none" if is_given else "the game's own, so pass that again"
            raise InputError(f"as `{name}`, its world had {fault}")
    for name, section in save.systems.items():
        if name not in systems.installed:
            raise InputError(f"it needs the system {quote(name)}; pass that in `systems`")
        if section.version > (known := systems.installed[name].version):
            raise InputError(
                f"it has version {section.version} of the system {name!r}, which is now {known}"
            )


@contextlib.contextmanager
def _blamed_on_section(name: str) -> Iterator[None]:
    with at_key("systems", name):
        try:
            yield
        except (ArithmeticError, AttributeError, LookupError, TypeError) as error:
            raise InputError(f"it cannot be read: {type(error).__name__}: {error}") from error


def _services_of(systems: Systems) -> dict[str, bool]:
    scene = systems.scene
    return {"navigation": scene.services.waypoints is not None, "sight": scene.has_game_sight}


def _kinds(world: Any, systems: Systems) -> list[Kind]:
    def world_fields(other: object) -> dict[str, Any]:
        if other is not world:
            raise InputError("it is another world")
        return {}

    def system_fields(system: System) -> dict[str, Any]:
        if not system.is_saved:
            raise InputError(f"the system {system.name!r} is never saved; keep it elsewhere")
        if systems.installed.get(system.name) is not system:
            raise InputError(f"the {unknown('system', system.name, systems.installed)}")
        return {"name": system.name}

    return [
        Kind(
            "world",
            type(world),
            world_fields,
            lambda *_: world,
            lambda _: attributes_of(world, _WORLD_INTERNALS),
            lambda _, attributes: set_attributes(world, attributes, _WORLD_INTERNALS),
        ),
        Kind(
            "system",
            System,
            system_fields,
            lambda _, fields: systems.named(fields["name"]),
            class_of=lambda _: System,
        ),
        *(kind for system in systems.installed.values() for kind in system.kinds()),
    ]
