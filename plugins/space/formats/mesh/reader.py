"""From a mesh file to a level."""

from __future__ import annotations

import importlib.util
import logging
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Literal

import attrs
import numpy as np
from attrs.validators import optional

from outwit import InputError, quote, reading
from outwit.plugins.space.formats.importing.labels import as_names, matches
from outwit.plugins.space.formats.loading import LevelFormat
from outwit.plugins.space.formats.mesh.backdrop import backdrop_of, is_named_as_backdrop
from outwit.plugins.space.formats.mesh.gltf import read_gltf
from outwit.plugins.space.formats.mesh.obj import read_obj
from outwit.plugins.space.formats.mesh.parts import MAX_TRIANGLES, Part
from outwit.plugins.space.geometry.frame import Frame
from outwit.plugins.space.geometry.points import Floats, number, positive
from outwit.plugins.space.level.level import Level, Reading

if TYPE_CHECKING:
    from outwit.plugins.space.meshes.terrain import Terrain

_log = logging.getLogger("outwit")
# Columns wider than this, in metres, lose doorways.
_COARSE = 0.2
# Walls that are typically taller than this, in metres, are in other units.
_TALL = 50.0
# How far above or below its floors an engine's navmesh may lie, in metres.
_NAVMESH_LEEWAY = np.array([0.0, 0.0, 1.0])
_MOST_LISTED = 30
_NO_TRIANGLES = "it has no triangles: it is truncated, or no faces were exported"


@attrs.frozen(kw_only=True)
class Mesh(LevelFormat):
    """A mesh, whose walkable floors are found in its triangles. It needs the extra `mesh`.

    Parameters:
        up: The file's axis that is up.
        scale: Metres to one of the file's units.
        navmesh: A mesh file of the engine's own walkable area, to walk on as it is.
        slope: The steepest that can be walked, in degrees.
        step_height: The highest step.
        headroom: The height that a body needs.
        cell: The width of the bake's columns, in metres: 0.1, or more for a level over 200 m.
        crop: The least x and y and the greatest x and y, in metres, within which to find floors.
        ignore: Names of objects to leave out, with all that hangs from them.
        keep_backdrop: Whether what looks like a sky box or a kill plane is part of the level.
    """

    name = "mesh"
    suffixes = (".obj", ".gltf", ".glb")

    up: Literal["y", "z"] = "y"
    scale: float = attrs.field(default=1.0, validator=positive)
    navmesh: Path | None = None
    slope: float = attrs.field(default=45.0, validator=number(0, 89))
    step_height: float = attrs.field(default=0.4, validator=number(0, 100))
    headroom: float = attrs.field(default=1.8, validator=number(0.01, 1000))
    cell: float | None = attrs.field(default=None, validator=optional(number(0.001)))
    crop: tuple[float, float, float, float] | None = None
    ignore: tuple[str, ...] | str = ()
    keep_backdrop: bool = False

    def __attrs_post_init__(self) -> None:
        if self.step_height > self.headroom / 2:
            raise ValueError("'step_height' must be at most half of 'headroom'")
        if self.crop and not (self.crop[0] < self.crop[2] and self.crop[1] < self.crop[3]):
            raise ValueError("'crop' must be the least x and y, and then the greatest x and y")
        if self.crop and self.navmesh:
            raise ValueError("'crop' does not apply with 'navmesh', which gives the floors")

    def load(self, path: Path) -> Level:
        if not importlib.util.find_spec("embreex"):
            raise InputError("a mesh needs embreex: install outwit with the extra `mesh`")
        from outwit.plugins.space.meshes.level import MeshLevel
        from outwit.plugins.space.meshes.terrain import Terrain

        frame = Frame(scale=self.scale, up=self.up)
        parts, ignored = self._chosen(path, _parts_of(path))
        triangles, backdrop = self._without_backdrop(path, parts, frame)
        navmesh = None
        if self.navmesh:
            navmesh = _in_metres(_decoded(self.navmesh, _parts_of(self.navmesh)), frame)
        body = (self.slope, self.step_height, self.headroom)
        terrain = Terrain(triangles, navmesh, *body, self.cell, self.crop, backdrop)
        level = MeshLevel(terrain, frame)
        if navmesh is None:
            readings = self._bake(path, terrain)
        else:
            readings = [
                Reading("triangles", "sight", len(triangles)),
                Reading("navmesh triangles", "floor", len(navmesh)),
            ]
            middles = navmesh.mean(axis=1)
            if level.sight.clear(middles + _NAVMESH_LEEWAY, middles - _NAVMESH_LEEWAY).mean() > 0.5:
                _log.warning(
                    "%s: most of it lies on no floor of %s; export both with the same axes and "
                    "units",
                    *(self.navmesh, path),
                )
        ignored["triangles of a sky box or kill plane (see keep_backdrop)"] = len(backdrop)
        level.readings = (*readings, *(Reading(k, None, n) for k, n in ignored.items() if n))
        return level

    def _chosen(self, path: Path, parts: list[Part]) -> tuple[list[Part], Counter[str]]:
        """The parts that are read, and how many triangles each of the others has."""
        chosen, patterns, used = [], as_names(self.ignore), set()
        ignored: Counter[str] = Counter()
        for part in parts:
            names = (part.name, *part.other_names)
            fitting = {each for each in patterns if any(matches(each, name) for name in names)}
            used |= fitting
            if fitting or part.left_out:
                why = f" ({part.left_out})" if part.left_out else ""
                ignored[f"triangles of {part.name}{why}"] += part.size
            else:
                chosen.append(part)
        for pattern in (each for each in patterns if each not in used):
            listed = ", ".join(map(quote, sorted({each.name for each in parts})[:_MOST_LISTED]))
            _log.warning("%s: ignore %r fits nothing. Its objects: %s", path, pattern, listed)
        if not chosen:
            raise InputError(f"all of it is left out: {', '.join(list(ignored)[:_MOST_LISTED])}")
        return chosen, ignored

    def _without_backdrop(
        self, path: Path, parts: list[Part], frame: Frame
    ) -> tuple[Floats, Floats]:
        """The level's triangles, and those of its sky box and kill plane."""
        keeps_all = self.keep_backdrop or bool(self.navmesh)
        is_named = [not keeps_all and is_named_as_backdrop(each.name) for each in parts]
        if all(is_named):  # It is the name of the level.
            is_named = [False] * len(parts)
        pairs = zip(parts, is_named, strict=True)
        decoded = _decoded(path, [_optional(part) if named else part for part, named in pairs])
        triangles = _in_metres(decoded, frame)
        if keeps_all:
            return triangles, triangles[:0]
        is_backdrop = np.repeat(is_named, [len(each) for each in decoded])
        if is_backdrop.all():
            is_backdrop[:] = False
        is_backdrop[~is_backdrop] = backdrop_of(triangles[~is_backdrop], self.headroom)
        return triangles[~is_backdrop], triangles[is_backdrop]

    def _bake(self, path: Path, terrain: Terrain) -> list[Reading]:
        """Find the floors, after any warning, since in the wrong units that takes gigabytes."""
        for doubt in (doubts := list(self._doubts(terrain))):
            _log.warning("%s: %s", path, doubt)
        level_faces = int(terrain.is_walkable.sum())
        # A doubtful level is baked when it is first used, so that its user may stop before that.
        if not level_faces or not (doubts or terrain.has_floor()):
            raise InputError(
                "no part of it is level enough to stand on, with room above: check --up, and pass "
                "--option scale=N if its units are not metres"
            )
        floor = f"floor where there is room, in {terrain.cell:.3g} m cells"
        return [
            Reading("level triangles", floor, level_faces),
            Reading("steep triangles", "wall", len(terrain.triangles) - level_faces),
        ]

    def _doubts(self, terrain: Terrain) -> Iterator[str]:
        """Signs that the file has other units or axes than it was read with, or is too large."""
        units = "if its units are not metres, pass --option scale=N (0.01 for centimetres)"
        walls = terrain.triangles[~terrain.is_walkable]
        if self.cell is None and terrain.cell > _COARSE:
            yield (
                f"it is so large that its floors are found in {terrain.cell:.2g} m cells, which "
                f"may close doorways; {units}, or else --option 'crop=[X0, Y0, X1, Y1]' with the "
                "part to walk on, or --option cell=N"
            )
        elif len(walls) and (typical := np.median(np.ptp(walls[..., 2], axis=1))) > _TALL:
            yield f"its walls are typically {typical:.0f} m high; {units}"
        _, depth, height = np.ptp(terrain.triangles, axis=(0, 1))
        if height > 2 * depth:
            other = "z" if self.up == "y" else "y"
            yield (
                f"it is {height:.3g} m tall and {depth:.3g} m deep; "
                f"if it is on its side, pass --up {other}"
            )


def _parts_of(path: Path) -> list[Part]:
    with reading(path):
        if path.suffix.lower() in (".tres", ".res", ".asset", ".bin", ".navmesh", ".fbx"):
            raise InputError(f"{path.suffix} files cannot be read; export it as OBJ, glTF or GLB")
        parts = read_obj(path) if path.suffix.lower() == ".obj" else read_gltf(path)
        if not parts:
            raise InputError(_NO_TRIANGLES)
    return parts


def _decoded(path: Path, parts: list[Part]) -> list[Floats]:
    """The triangles of each part."""
    with reading(path):
        if sum(each.size for each in parts) > MAX_TRIANGLES:
            raise InputError(f"it has more than the limit of {MAX_TRIANGLES:,} triangles")
        decoded = [_triangles_of(each) for each in parts]
        if not any(map(len, decoded)):
            raise InputError(_NO_TRIANGLES)
    return decoded


def _triangles_of(part: Part) -> Floats:
    with reading(f"object {quote(part.name)}"):
        if not (np.abs(triangles := part.decode()) < 1e12).all():
            raise InputError("a corner is not a finite point")
    return triangles


def _optional(part: Part) -> Part:
    """A part that has no triangles if it cannot be decoded."""

    def decode() -> Floats:
        try:
            return _triangles_of(part)
        except InputError:
            return np.empty((0, 3, 3))

    if part.size > MAX_TRIANGLES:
        return part._replace(size=0, decode=lambda: np.empty((0, 3, 3)))
    return part._replace(decode=decode)


def _in_metres(decoded: list[Floats], frame: Frame) -> Floats:
    return np.ascontiguousarray(frame.to_world(np.concatenate(decoded)))
