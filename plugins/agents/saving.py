"""Saving a world. `outwit.core.saving` does the work; this adds what depends on the level.

A save holds none of the level that the game loads. It refers to that level's obstacles and markers
by number, and holds only those that came later.
"""

from __future__ import annotations

import hashlib
import json
from collections.abc import Callable
from typing import Any

import attrs
import numpy as np
import shapely

from outwit import InputError, Toolkit, quote
from outwit.core.saving.envelope import opened, sealed
from outwit.core.saving.forms import Fields, Form, Forms, arguments_of
from outwit.core.saving.pipelines import pipeline_forms
from outwit.core.saving.reader import read
from outwit.core.saving.writer import write
from outwit.plugins.agents.actor import ACTOR_FORM
from outwit.plugins.agents.scene import Services
from outwit.plugins.agents.systems import Systems
from outwit.plugins.space.geometry.parts import Obstacle
from outwit.plugins.space.level.level import (
    Level,
    internals_of,
    with_obstacles,
)
from outwit.plugins.space.level.markers import Located, Marker, Region
from outwit.plugins.space.navigation.waypoints import WaypointNavigation
from outwit.plugins.space.sight.adapters import GameSight

# In the numbers of a version's obstacles: the next of those that the first version did not have.
_ADDED = -1
# The fields of a layout that depend on the versions before it.
_PAST = ("bounds", "layers", "closes_links")


@attrs.frozen
class _Removed:
    """What a save holds of an agent that has left the world, and that the game still refers to."""

    number: int
    kept: Fields


def save_world(world: Any, systems: Systems) -> dict[str, Any]:
    """A world and its agents as JSON data."""
    scene = systems.scene
    forms = Forms(
        [
            *_level_forms(scene.level, scene.services),
            *pipeline_forms(),
            Form(_Removed, arguments_of),
        ]
    )
    removed: list[str] = []

    def stand_in(agent: Any) -> _Removed | None:
        form = forms.of(type(agent))
        if form is None or not form.kept or agent.world is not world:
            return None
        removed.append(forms.name_of(type(agent), form))
        return _Removed(len(removed) - 1, {name: getattr(agent, name) for name in form.kept})

    objects = write([world, *systems.members], forms, stand_in)
    return sealed(
        {
            "level": _digest(scene.level),
            "options": {
                "threads": systems.scheduler.is_threaded,
                "avoidance": systems.crowd is not None,
            },
            "services": _services_of(scene.services),
            "agents": len(systems.members),
            "removed": removed,
            "objects": objects,
        }
    )


def load_world(save: object, start: Callable[..., tuple[Any, Systems]], toolkit: object) -> Any:
    """The world of a save. `start` makes a new one, given the save's options."""
    if not isinstance(toolkit, Toolkit):
        raise InputError(f"toolkit: expected a Toolkit, got {quote(toolkit)}")
    with opened(save) as content:
        world, systems = start(**content["options"])
        scene, entries = systems.scene, content["objects"]
        if content["level"] != _digest(scene.level):
            raise InputError("it was made on another level, or before the level's file was changed")
        for name, is_given in _services_of(scene.services).items():
            if content["services"][name] != is_given:
                fault = "none, so pass none" if is_given else "the game's own, so pass that again"
                raise InputError(f"as `{name}`, its world had {fault}")
        kept: dict[Any, Fields] = {}

        def blank(name: str) -> Any:
            make = forms.named(name).make
            assert make is not None
            return make(forms.class_named(name), {"world": world, "toolkit": toolkit})

        def find_removed(_: type, fields: Fields) -> Any:
            kept[agent := removed[fields["number"]]] = fields["kept"]
            return agent

        own = [*pipeline_forms(toolkit), Form(_Removed, arguments_of, find_removed)]
        forms = Forms([*_level_forms(scene.level, scene.services), *own])
        kinds = content.get("removed", ())
        removed = [blank(kind) for kind in kinds]
        world.remove(*removed)
        agents = [blank(entry["class"]) for entry in entries[1 : 1 + content["agents"]]]
        read(entries, [world, *agents], forms)
        for agent, kind in zip(removed, kinds, strict=True):
            for name in forms.named(kind).kept:
                setattr(agent, name, kept[agent][name])
    return world


def _services_of(services: Services) -> dict[str, bool]:
    """Which of them are the game's own."""
    is_game_sight = isinstance(services.sight, GameSight)
    return {"navigation": services.waypoints is not None, "sight": is_game_sight}


def _level_forms(level: Level, services: Services) -> list[Form]:
    """`level` is any version of the one that the world started with."""
    first = internals_of(level).lineage.obstacles
    numbers = {id(each): row for row, each in enumerate(first)}

    def take_version(version: Level) -> Fields:
        if internals_of(version).lineage is not internals_of(level).lineage:
            raise InputError(f"cannot save {version}, which is not this world's")
        return {
            "obstacles": np.array([numbers.get(id(o), _ADDED) for o in version.obstacles], "i4"),
            "added": tuple(each for each in version.obstacles if id(each) not in numbers),
        } | {name: getattr(internals_of(version).geometry.layout, name) for name in _PAST}

    def make_version(_: type, fields: Fields) -> Level:
        added, rows = iter(fields["added"]), fields["obstacles"].tolist()
        obstacles = [next(added) if row == _ADDED else first[row] for row in rows]
        return with_obstacles(level, obstacles, **{name: fields[name] for name in _PAST})

    return [
        ACTOR_FORM,
        Form(Level, take_version, make_version, class_of=lambda _: Level),
        _numbered(Obstacle, first),
        _numbered(Marker, level.markers),
        Form(GameSight, lambda _: {}, lambda *_: services.sight),
        Form(WaypointNavigation, lambda _: {}, lambda *_: services.waypoints),
        Form(
            shapely.Geometry,
            lambda shape: {"wkb": shapely.to_wkb(shape, hex=True, byte_order=1)},
            lambda _, fields: shapely.from_wkb(fields["wkb"]),
            class_of=lambda _: shapely.Geometry,
        ),
    ]


def _numbered(cls: type, own: tuple[Any, ...]) -> Form:
    """The form of an attrs class, of which the level's own instances stay the level's."""
    rows = {id(each): row for row, each in enumerate(own)}
    return Form(
        cls,
        lambda each: {"of_level": rows[id(each)]} if id(each) in rows else arguments_of(each),
        lambda kind, fields: own[fields["of_level"]] if "of_level" in fields else kind(**fields),
    )


def _digest(level: Level) -> str:
    """That of a level's first version, to a millimetre, so that it is the same on any machine."""
    lineage = internals_of(level).lineage
    if lineage.digest is None:
        first = with_obstacles(level, lineage.obstacles)
        parts: list[Any] = [
            (first.step_height, first.headroom),
            *internals_of(first).geometry.fingerprint(),
            *((*link.start, *link.end, link.one_way) for link in first.links),
            *(each.position for each in first.markers if isinstance(each, Located)),
            *(each.shape.bounds for each in first.markers if isinstance(each, Region)),
        ]
        names = [(type(each).__name__, each.name, each.layer) for each in first.obstacles]
        names += [(type(each).__name__, None, "") for each in first.markers]
        digest = hashlib.sha256(json.dumps(names).encode())
        for each in parts:
            # The offset keeps round numbers away from where rounding could go either way.
            digest.update(np.floor(np.multiply(each, 1e3) + 0.4137).astype("<i8").tobytes())
        lineage.digest = digest.hexdigest()
    return lineage.digest
