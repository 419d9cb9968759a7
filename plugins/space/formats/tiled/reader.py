"""From a Tiled map, or a world of them, to a level."""

from __future__ import annotations

import math
from pathlib import Path

import attrs

from outwit import InputError, reading
from outwit.plugins.space.formats.fields import Table, json_keys, tables, whole
from outwit.plugins.space.formats.importing.importer import Importer, LabelledFormat
from outwit.plugins.space.formats.sublevels import Sublevel
from outwit.plugins.space.formats.tiled import documents, worlds
from outwit.plugins.space.formats.tiled.grids import Grid, Staggered, grid_of
from outwit.plugins.space.formats.tiled.layers import MapReader
from outwit.plugins.space.formats.tiled.tilesets import Tilesets
from outwit.plugins.space.geometry.frame import Frame
from outwit.plugins.space.geometry.points import positive
from outwit.plugins.space.level.level import Level, as_grid


@attrs.frozen
class Tiled(LabelledFormat):
    """Maps and worlds of the Tiled editor, with y down.

    Parameters:
        solid: Layers, classes, names or properties that are walls, besides the usual ones.
        ignore: Those that are left out, whatever else says so.
        rules: Import rules, or a file of them.
        tile_size: The metres from the middle of a tile to the middle of the next.
    """

    name = "tiled"
    suffixes = (".tmx", ".tmj", ".world")

    tile_size: float = attrs.field(default=1.0, validator=positive)

    @classmethod
    def claims(cls, path: Path) -> bool:
        return super().claims(path) or {"layers", "tilewidth"} <= json_keys(path).keys()

    def load(self, path: Path) -> Level:
        if path.suffix.lower() == ".world":
            return self._load_world(path)
        document, importer = documents.read(path, "map"), Importer(self)
        grid = grid_of(document)
        tilesets = Tilesets(tables(document, "tilesets"), path.parent, grid, {})
        reader = MapReader(importer, grid, tilesets, self.tile_size, _is_infinite(document))
        level = importer.level([reader.read(document, (0.0, 0.0))], self._frame(grid))
        return self._with_tiles(level, grid)

    def _load_world(self, path: Path) -> Level:
        importer, first, sublevels = Importer(self), None, []
        files: dict[Path, Table] = {}
        for name, file, (x, y) in worlds.maps_of(path):
            with reading(file):
                document = documents.read(file, "map")
                grid = grid_of(document)
                first = first or grid
                tilesets = Tilesets(tables(document, "tilesets"), file.parent, grid, files)
                tile_size = self.tile_size * _size_ratio(grid, first)
                reader = MapReader(importer, grid, tilesets, tile_size, _is_infinite(document))
                right, down = grid.origin_on_screen(whole(document, "height", 0))
                shift = (x + right, y + down)
                floor = reader.read(document, shift)
            importer.note(f"map {name}", "floor" if floor.area else None)
            if floor.area:
                origin = tuple(reader.origin(shift).tolist())
                sublevels.append(Sublevel(name, origin, floor, (x, y)))
        assert first is not None
        level = importer.level([each.floor for each in sublevels], self._frame(first), sublevels)
        return self._with_tiles(level, first)

    def _with_tiles(self, level: Level, grid: Grid) -> Level:
        """The cells of a staggered or hexagonal map are not squares in rows and columns."""
        return level if isinstance(grid, Staggered) else as_grid(level, self.tile_size)

    def _frame(self, grid: Grid) -> Frame:
        across, down = (self.tile_size / each for each in grid.unit)
        return Frame(scale=across if across == down else (across, down), y_down=True)


def _is_infinite(document: Table) -> bool:
    return document.get("infinite") in (True, "1", "true")


def _size_ratio(grid: Grid, first: Grid) -> float:
    """How many times as large a map's tiles are as those of its world's first map."""
    ratio = grid.width / first.width
    pairs = zip(grid.measures, first.measures, strict=True)
    if type(grid) is not type(first) or not all(math.isclose(a, b * ratio) for a, b in pairs):
        raise InputError(
            "its tiles have another shape than those of the world's first map, so the two "
            "cannot share a ground; load each map by itself"
        )
    return ratio
