"""How a save holds levels and what is in them.

A save holds none of the level that the game loads. It refers to that level's obstacles and markers
by their index, and holds only those that came later.
"""

from __future__ import annotations

import hashlib
import json
from collections.abc import Iterable, Sequence
from typing import Any

import attrs
import numpy as np
import shapely

from outwit import InputError, convert, quote
from outwit.plugins.agents.sections import checked_array, checked_indices
from outwit.plugins.space.geometry.parts import Door, Obstacle
from outwit.plugins.space.geometry.tolerances import FLUSH, MAX_EXTENT
from outwit.plugins.space.level import markers
from outwit.plugins.space.level.level import Level, internals_of, with_obstacles
from outwit.plugins.space.navigation import Path
from outwit.saving import Kind, Record

_MARKERS = {
    "casualty": markers.Casualty,
    "cover node": markers.CoverNode,
    "foliage": markers.Foliage,
    "hazard": markers.Hazard,
    "landmark": markers.Landmark,
    "light": markers.Light,
    "navigation area": markers.NavigationArea,
    "objective": markers.Objective,
    "smoke": markers.Smoke,
    "sound": markers.Sound,
    "threat point": markers.ThreatPoint,
    "zone": markers.Zone,
}
_OBSTACLES = {"obstacle": Obstacle, "door": Door}
LEVEL_PARTS = _MARKERS | _OBSTACLES
"""The classes of the things in a level, by the names of their kinds."""


@attrs.frozen
class _SavedLevel(Record):
    """A version of the world's level. The last three fields depend on the versions before it.

    Attributes:
        obstacles: Indices into the first version's obstacles, followed by the `added` ones.
    """

    obstacles: Any
    added: list[Obstacle]
    closes_links: Any
    bounds: tuple[float, float, float, float]
    layers: list[str]


@attrs.frozen
class _SavedPath(Record):
    points: Any
    length: float
    cost: float


def level_kinds(level: Level) -> list[Kind]:
    """The kinds for a world that is in any version of this level."""
    first = internals_of(level).lineage.obstacles
    return [
        Kind(
            "level",
            Level,
            lambda each: _level_fields(each, level),
            lambda _, fields: _make_level(fields, level),
            class_of=lambda _: Level,
        ),
        *_indexed(_OBSTACLES, first),
        *_indexed(_MARKERS, level.markers),
        Kind.of_attrs("sun", markers.Sun),
        Kind("path", Path, lambda each: attrs.asdict(each, recurse=False), _make_path),
        Kind(
            "shape",
            shapely.Geometry,
            lambda shape: {"wkb": shapely.to_wkb(shape, hex=True, byte_order=1)},
            _make_shape,
            class_of=lambda _: shapely.Geometry,
        ),
    ]


def digest_of(level: Level) -> str:
    """Tells a level's first version from any other level, and is the same on every machine."""
    lineage = internals_of(level).lineage
    if lineage.digest is None:
        first, numbers, words = with_obstacles(level, lineage.obstacles), list[Any](), list[Any]()
        numbers += [
            (first.step_height, first.headroom),
            *internals_of(first).geometry.fingerprint(),
        ]
        names = {cls: name for name, cls in LEVEL_PARTS.items()}
        for part in (*first.obstacles, *first.links, *first.markers):
            base = next((cls for cls in type(part).__mro__ if cls in names), type(part))
            words.append(names.get(base))
            for field in attrs.fields(base):
                value = getattr(part, field.name)
                if isinstance(value, shapely.Geometry):
                    is_known = isinstance(part, Obstacle)
                    numbers += (
                        [] if is_known else [shapely.get_coordinates(shapely.normalize(value))]
                    )
                elif (
                    isinstance(value, tuple | int | float | np.number) and np.isfinite(value).all()
                ):
                    numbers.append(value)
                elif field.name != "data" and value is not None:
                    words.append(sorted(value) if isinstance(value, frozenset) else str(value))
        lineage.digest = millimetre_digest(words, numbers)
    return lineage.digest


def millimetre_digest(words: Sequence[Any], numbers: Iterable[Any]) -> str:
    """A digest of some JSON data, and of arrays of numbers that are rounded to thousandths."""
    flat = np.concatenate([np.ravel(each) for each in numbers]).astype(np.float64)
    # The offset keeps round numbers away from where rounding could go either way.
    rounded = np.floor(flat * 1e3 + 0.4137).astype("<i8")
    return hashlib.sha256(json.dumps(words).encode() + rounded.tobytes()).hexdigest()


def _indexed(classes: dict[str, Any], own: Sequence[Any]) -> Iterable[Kind]:
    """The kinds of some attrs classes, of which the level's own instances stay the level's."""
    indices = {id(each): index for index, each in enumerate(own)}

    def indexed(kind: Kind) -> Kind:
        def fields(each: Any) -> dict[str, Any]:
            return {"of_level": indices[id(each)]} if id(each) in indices else kind.fields(each)

        def make(cls: type, fields: dict[str, Any]) -> Any:
            if "of_level" not in fields:
                return kind.make(cls, fields)
            index = convert(fields["of_level"], int)
            if not (0 <= index < len(own) and isinstance(own[index], kind.cls)):
                raise InputError(f"the level has none at the index {index}")
            return own[index]

        return attrs.evolve(kind, fields=fields, make=make)

    return (indexed(Kind.of_attrs(name, cls)) for name, cls in classes.items())


def _level_fields(version: Level, level: Level) -> dict[str, Any]:
    internals = internals_of(version)
    if internals.lineage is not internals_of(level).lineage:
        raise InputError(f"{version} is not this world's")
    first, layout = internals.lineage.obstacles, internals.geometry.layout
    indices = {id(each): index for index, each in enumerate(first)}
    added = [each for each in version.obstacles if id(each) not in indices]
    indices |= {id(each): index for index, each in enumerate(added, len(first))}
    rows = np.array([indices[id(each)] for each in version.obstacles], np.int32)
    saved = _SavedLevel(rows, added, layout.closes_links, layout.bounds, sorted(layout.layers))
    return attrs.asdict(saved, recurse=False)


def _make_level(fields: dict[str, Any], level: Level) -> Level:
    saved = convert(fields, _SavedLevel)
    every = [*internals_of(level).lineage.obstacles, *saved.added]
    rows = checked_indices(saved.obstacles, "obstacles", None, len(every)).tolist()
    closes_links = checked_array(saved.closes_links, "closes_links", [len(rows)]).astype(np.bool_)
    past = {"closes_links": closes_links, "bounds": saved.bounds, "layers": frozenset(saved.layers)}
    version = with_obstacles(level, [every[row] for row in rows], **past)
    layout, bounds = internals_of(version).geometry.layout, np.reshape(saved.bounds, (2, 2))
    # A level that is only a mesh has neither.
    needed = shapely.bounds(np.concatenate((layout.floors, layout.footprints)))
    is_around = not (
        (bounds[0] > needed[:, :2] + FLUSH) | (bounds[1] < needed[:, 2:] - FLUSH)
    ).any()
    if not is_around or np.ptp(bounds, axis=0).max() > MAX_EXTENT:
        raise InputError(f"bounds: {quote(saved.bounds)} is not the box around the level")
    if not layout.layers >= {each.layer for each in version.obstacles}:
        raise InputError("layers: an obstacle's layer is missing")
    return version


def _make_path(_: type, fields: dict[str, Any]) -> Path:
    saved = convert(fields, _SavedPath)
    if not len(points := checked_array(saved.points, "points", [None, 3])):
        raise InputError("points: a path needs at least one")
    return Path(points, saved.length, saved.cost)


def _make_shape(_: type, fields: dict[str, Any]) -> Any:
    try:
        with np.errstate(all="ignore"):
            return shapely.from_wkb(convert(fields["wkb"], str))
    except shapely.errors.ShapelyError as error:
        raise InputError(str(error)) from error
