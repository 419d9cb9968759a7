"""Tilesets, templates, and what a gid means."""

from __future__ import annotations

import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

import attrs
import shapely
from shapely import affinity

from outwit import InputError, reading, referenced_path
from outwit.plugins.space.formats.fields import Table, inner, real, tables, text, whole
from outwit.plugins.space.formats.importing.labels import Labels
from outwit.plugins.space.formats.tiled import documents
from outwit.plugins.space.formats.tiled.grids import Grid, Isometric, Orthogonal, Pair
from outwit.plugins.space.formats.tiled.objects import local_outline, placed

# The bits of a gid. In a hexagonal map, the diagonal flip is a turn by 60 degrees.
_FLIP_X, _FLIP_Y, _FLIP_DIAGONAL, _TURN_120 = 1 << 31, 1 << 30, 1 << 29, 1 << 28
_ID = _TURN_120 - 1
# The start of a path into Tiled's own resources, such as its tiles for automapping.
_BUILT_IN = (":/", "qrc:")


@attrs.frozen
class Tile:
    """A tile as a gid shows it, flipped and turned.

    Attributes:
        colliders: Each collision shape's own labels, and the shape in the pixels of the image.
    """

    tileset: Table
    size: Pair
    offset: Pair
    labels: Labels
    colliders: list[tuple[Labels, Any]]

    def drawn_at(self, size: Pair) -> Tile:
        """The tile stretched over a box, or fitted into its middle if its tileset says so."""
        own = [each or wanted or 1 for each, wanted in zip(self.size, size, strict=True)]
        x, y = size[0] / own[0], size[1] / own[1]
        if self.tileset.get("fillmode") == "preserve-aspect-fit":
            x = y = min(x, y)
        matrix = [x, 0, 0, y, (size[0] - own[0] * x) / 2, (size[1] - own[1] * y) / 2]
        scaled = self.reshaped(lambda shape: affinity.affine_transform(shape, matrix))
        return attrs.evolve(scaled, size=size, offset=(self.offset[0] * x, self.offset[1] * y))

    def reshaped(self, change: Callable[[Any], Any]) -> Tile:
        """The tile with a change made to each collision shape."""
        colliders = [(labels, change(shape)) for labels, shape in self.colliders]
        return attrs.evolve(self, colliders=colliders)


class Tilesets:
    """The tilesets of a map or a template. One is read only when a tile of it is used."""

    def __init__(
        self, entries: list[Table], folder: Path, grid: Grid, files: dict[Path, Table]
    ) -> None:
        """`files` holds those that have been read already, for a world's maps to share."""
        self._folder, self._grid, self._files = folder, grid, files
        self._entries = {whole(each, "firstgid", least=1): each for each in reversed(entries)}
        self._opened: dict[int, tuple[Table, dict[int, Table]]] = {}

    def unused(self) -> list[str]:
        """The files of those from which no tile has been asked for."""
        entries = (each for first, each in self._entries.items() if first not in self._opened)
        return [text(each, "source") for each in entries if "source" in each]

    def tile(self, gid: int) -> Tile:
        """The tile of a gid."""
        first = max((each for each in self._entries if each <= gid & _ID), default=None)
        if first is None:
            raise InputError(f"the gid {gid & _ID} is in none of the tilesets")
        if first not in self._opened:
            self._opened[first] = self._open(self._entries[first])
        tileset, tiles = self._opened[first]
        table, offset = tiles.get((gid & _ID) - first, {}), inner(tileset, "tileoffset")
        width, height = (
            real(table, key, real(table, f"image{key}", real(tileset, f"tile{key}", 0)))
            for key in ("width", "height")
        )
        labels = Labels(properties={"gid": str(gid & _ID)})
        labels = labels.overlaid(documents.labels_of(tileset)).overlaid(documents.labels_of(table))
        shift = (real(offset, "x", 0), real(offset, "y", 0))
        colliders = _colliders(inner(table, "objectgroup"), inner(tileset, "grid"), height)
        tile = Tile(tileset, (width, height), shift, labels, colliders)
        return _flipped(tile, gid, self._grid.is_hexagonal)

    def resolved(self, instance: Table) -> tuple[Table, Labels, Tile | None]:
        """An object laid over its template; its own labels, likewise; and its tile."""
        thing, inherited, tilesets = instance, Labels(), self
        if instance.get("template"):
            template, path = self._read(instance, "template", "template")
            model = inner(template, "object")
            thing = {**model, **instance, "properties": instance.get("properties")}
            inherited = Labels(properties=documents.properties_of(model))
            if "gid" not in instance and "tileset" in template:
                entries = [inner(template, "tileset")]
                tilesets = Tilesets(entries, path.parent, self._grid, self._files)
        labels = inherited.overlaid(documents.labels_of(thing, text(thing, "name")))
        gid = whole(thing, "gid", 0, least=0)
        return thing, labels, tilesets.tile(gid) if gid else None

    def _open(self, entry: Table) -> tuple[Table, dict[int, Table]]:
        """A tileset, and its tiles by id."""
        if (source := text(entry, "source")).startswith(_BUILT_IN):
            return {}, {}
        tileset = self._read(entry, "source", "tileset")[0] if "source" in entry else entry
        with reading(f"tileset {source or text(entry, 'name')!r}"):
            listed, old = tileset.get("tiles"), inner(tileset, "tileproperties")
            if isinstance(listed, dict) or (old and not listed):  # Before Tiled 1.2.
                by_id = listed or {}
                listed = [
                    {**inner(by_id, key), "id": key, "properties": old.get(key)}
                    for key in {**by_id, **old}
                ]
            return tileset, {whole(each, "id"): each for each in tables({"tiles": listed}, "tiles")}

    def _read(self, table: Table, key: str, kind: str) -> tuple[Table, Path]:
        path = referenced_path(self._folder, text(table, key))
        if path not in self._files:
            if not os.path.isfile(path):
                raise InputError(f"its {kind} {text(table, key)!r} is missing: put it at {path}")
            self._files[path] = documents.read(path, kind)
        return self._files[path], path


def _colliders(group: Table, tileset_grid: Table, image_height: float) -> list[tuple[Labels, Any]]:
    """A tile's collision shapes that are more than a point."""
    grid: Grid = Orthogonal(1, 1)
    origin = (0.0, 0.0)
    if tileset_grid.get("orientation") == "isometric":
        # They are drawn on one isometric cell, at the bottom left of the image.
        grid = Isometric(*(whole(tileset_grid, key, least=1) for key in ("width", "height")))
        origin = (grid.width / 2, image_height - grid.height)
    found, shared = [], Labels(is_collider=True).overlaid(documents.labels_of(group))
    for thing in tables(group, "objects"):
        at = grid.to_screen(shapely.Point(real(thing, "x", 0), real(thing, "y", 0)))
        outline = grid.to_screen(local_outline(thing))
        if (shape := placed(outline, thing, (at.x + origin[0], at.y + origin[1]))).length:
            found.append((shared.overlaid(documents.labels_of(thing, text(thing, "name"))), shape))
    return found


def _flipped(tile: Tile, gid: int, is_hexagonal: bool) -> Tile:
    """The tile as a gid's flags show it: flipped diagonally, then along x and y, then turned."""
    if gid & _FLIP_DIAGONAL and not is_hexagonal:
        tile = tile.reshaped(lambda shape: affinity.affine_transform(shape, [0, 1, 1, 0, 0, 0]))
        tile = attrs.evolve(tile, size=tile.size[::-1])
    middle = (tile.size[0] / 2, tile.size[1] / 2)
    x, y = -1 if gid & _FLIP_X else 1, -1 if gid & _FLIP_Y else 1
    tile = tile.reshaped(lambda shape: affinity.scale(shape, x, y, origin=middle))
    if is_hexagonal:
        angle = (60 if gid & _FLIP_DIAGONAL else 0) + (120 if gid & _TURN_120 else 0)
        tile = tile.reshaped(lambda shape: affinity.rotate(shape, angle, middle))
    return tile
