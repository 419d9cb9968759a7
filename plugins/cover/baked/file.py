"""Reading and writing the JSON file of baked cover points."""

from __future__ import annotations

import contextlib
import hashlib
import json
import logging
import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import attrs
import numpy as np

from outwit import InputError, Toolkit, read_table, referenced_path, write_atomically
from outwit.plugins.cover.baked.points import BakeSettings, CoverPoint
from outwit.plugins.space.formats.fields import json_keys
from outwit.plugins.space.formats.geojson.projection import CentredFrame
from outwit.plugins.space.formats.loading import LevelFormat, load_with_options
from outwit.plugins.space.formats.sublevels import sublevels_at, sublevels_of
from outwit.plugins.space.geometry.frame import Frame, direction_to_file, direction_to_world
from outwit.plugins.space.level.level import Level, Reading, internals_of
from outwit.plugins.space.level.markers import CoverNode

_log = logging.getLogger("outwit")


@attrs.frozen(kw_only=True)
class _SublevelTable:
    name: str
    origin: tuple[float, float]
    world_position: tuple[float, float] | None = None


@attrs.frozen
class _PointTable(CoverPoint):
    level: str | None = None
    level_position: tuple[float, float, float] | None = None


@attrs.frozen(kw_only=True)
class CoverFile:
    """The contents of a baked cover file. Its points are in the level file's coordinates."""

    level: str
    level_options: Mapping[str, Any] = attrs.field(factory=dict)
    level_hash: str
    frame: CentredFrame
    settings: BakeSettings
    levels: tuple[_SublevelTable, ...] = ()
    points: tuple[_PointTable, ...]

    def nodes(self, frame: Frame | None = None) -> list[CoverNode]:
        """The points as cover nodes in metres, named by id. `frame` defaults to the file's."""
        frame = frame or self.frame
        places = frame.to_world([each.position for each in self.points]).tolist()
        normals = direction_to_world(frame, [each.normal for each in self.points]).tolist()
        return [
            CoverNode(place, normal, name=each.id)
            for each, place, normal in zip(self.points, places, normals, strict=True)
        ]


def load_cover(path: str | os.PathLike[str], level: Level | None = None) -> list[CoverNode]:
    """Read the cover nodes in a file from `outwit cover bake`, ready for `world.add`.

    If `level` is given, a file that was baked for other geometry is refused as stale.
    """
    file = read(Path(path))
    if level is not None and level_hash(level) != file.level_hash:
        raise InputError(f"{path}: it is stale, since the level has changed; bake it again")
    return file.nodes()


@attrs.frozen
class BakedCover(LevelFormat):
    """A file from `outwit cover bake`. It loads as its level, with the points as cover nodes."""

    name = "baked_cover"
    suffixes = ()

    @classmethod
    def claims(cls, path: Path) -> bool:
        return "level_hash" in json_keys(path)

    def load(self, path: Path) -> Level:
        return self._load(path, Toolkit())

    def _load(self, path: Path, toolkit: Toolkit) -> Level:
        file = read(path)
        source = referenced_path(path.parent, file.level)
        if file.level_options.get("format") == self.name or (
            os.path.isfile(source) and self.claims(source)
        ):
            raise InputError("level: it must name a level, not baked cover")
        level = load_with_options(source, toolkit, file.level_options, path.parent)
        if level_hash(level) != file.level_hash:
            _log.warning("%s is stale, since its level has changed; bake it again", path)
        level.markers += tuple(file.nodes(level.frame))
        if level.readings:
            level.readings += (Reading("baked points", "cover node", len(file.points)),)
        return level


def read(path: Path) -> CoverFile:
    """Read and check a baked cover file."""
    return read_table(path, CoverFile)


def _is_stored(field: attrs.Attribute[Any], value: object) -> bool:
    """Whether to write a frame's field. No built-in format flips its axes."""
    return field.name not in ("left_handed", "flip_y") or value is not field.default


def check_target(path: Path) -> None:
    """Refuse to overwrite a file that is not baked cover, such as the level itself."""
    if path.suffix.lower() != ".json":
        raise InputError(f"{path}: baked cover is JSON, so its name must end in .json")
    keys: Mapping[str, Any] = {}
    with contextlib.suppress(InputError):
        keys = json_keys(path)
    if keys and "level_hash" not in keys:
        raise InputError(
            f"{path}: it is not baked cover, and is left as it is; choose another name"
        )


def write(
    path: Path,
    level: Level,
    points: Sequence[CoverPoint],
    settings: BakeSettings,
    source: tuple[Path, Mapping[str, Any]],
) -> None:
    """Save a level's baked points. `source` is the level's file and its loading options."""
    frame, (file, options) = level.frame, source
    if BakedCover.claims(file):
        raise InputError(f"{file}: this is baked cover; bake the level that it names")
    header: dict[str, Any] = {
        "format": 1,
        "level": _relative_path(file, path),
        "level_options": {
            k: _relative_path(v, path)
            if k in ("rules", "navmesh") and isinstance(v, str | Path)
            else v
            for k, v in options.items()
        },
        "level_hash": level_hash(level),
        "frame": attrs.asdict(frame, filter=_is_stored),
        "settings": attrs.asdict(settings),
    }
    if sublevels := sublevels_of(level):
        header["levels"] = [each.as_data(frame) for each in sublevels]
    # Keep enough digits for a tenth of a millimetre, whatever the units.
    digits = 9 if frame.origin else 4 + max(0, int(np.log10(np.max(frame.scale))))
    positions = np.array([each.position for each in points])
    places = (frame.to_file(positions).round(digits) + 0.0).tolist()
    normals = (direction_to_file(frame, [each.normal for each in points]).round(4) + 0.0).tolist()
    rows = [
        attrs.asdict(each, recurse=False) | {"position": place, "normal": normal}
        for each, place, normal in zip(points, places, normals, strict=True)
    ]
    if sublevels and points:
        owners = sublevels_at(level, positions)
        for row, position, sublevel in zip(rows, positions, owners, strict=True):
            local = frame.to_file(position - (*sublevel.origin, 0.0)).round(digits) + 0.0
            row |= {"level": sublevel.name, "level_position": local.tolist()}
    # Write one point on each line, so that a diff shows which points changed.
    lines = [
        f"  {json.dumps(key)}: {json.dumps(value, default=str)}," for key, value in header.items()
    ]
    point_lines = ",\n".join(f"    {json.dumps(row)}" for row in rows)
    text = "\n".join(["{", *lines, '  "points": [', point_lines, "  ]", "}\n"])
    write_atomically(path, text.encode())


def level_hash(level: Level) -> str:
    """A hash of the geometry to the millimetre, regardless of its order or file format."""
    frame = level.frame
    numbers = [level.step_height, level.headroom, *np.broadcast_to(frame.scale, 2), frame.y_down]
    origin = frame.centre if isinstance(frame, CentredFrame) else frame.origin or ()
    parts = [
        np.array([*numbers, frame.up == "y", *origin]) * 1e3,
        *internals_of(level).geometry.fingerprint(),
    ]
    # The offset keeps round numbers away from where rounding could go either way.
    rounded = (np.floor(each * 1e3 + 0.4137).astype("<i8").tobytes() for each in parts)
    digests = sorted(hashlib.sha256(each).digest() for each in rounded)
    return f"sha256:{hashlib.sha256(b''.join(digests)).hexdigest()}"


def _relative_path(file: str | Path, cover_file: Path) -> str:
    try:
        return Path(
            os.path.relpath(os.path.realpath(file), os.path.realpath(cover_file.parent))
        ).as_posix()
    except ValueError:  # The two files are on different drives.
        return Path(file).absolute().as_posix()
