"""Reading the layers of one map."""

from __future__ import annotations

from typing import Any

import attrs
import numpy as np
import shapely
from shapely import affinity

from outwit import reading
from outwit.plugins.space.formats.fields import Table, real, tables, text, whole
from outwit.plugins.space.formats.importing.importer import Importer
from outwit.plugins.space.formats.importing.labels import Labels
from outwit.plugins.space.formats.importing.rules import Role
from outwit.plugins.space.formats.tiled import documents
from outwit.plugins.space.formats.tiled.gids import gids_of
from outwit.plugins.space.formats.tiled.grids import Grid, Pair
from outwit.plugins.space.formats.tiled.objects import local_outline, placed
from outwit.plugins.space.formats.tiled.tilesets import Tile, Tilesets
from outwit.plugins.space.geometry.points import Bools, Floats
from outwit.plugins.space.geometry.shapes import Rows

# Where in its image a tile object's position is, from 0 to 1.
_ALIGNMENTS = {
    f"{row}{column}" or "center": (x / 2, y / 2)
    for y, row in enumerate(("top", "", "bottom"))
    for x, column in enumerate(("left", "", "right"))
}


@attrs.define
class MapReader:
    """Gives the tiles and objects of a map to an importer, in metres.

    A `shift` is the sum of the offsets of a layer, its groups and its map, in the screen's pixels.
    """

    importer: Importer
    grid: Grid
    tilesets: Tilesets
    tile_size: float
    is_infinite: bool
    _drawn: list[Any] = attrs.field(factory=list, init=False)

    def read(self, document: Table, shift: Pair) -> Any:
        """Read all of a map's layers, and return its floor."""
        earlier = len(self.importer.obstacles)
        self._read_layers(document, Labels(), shift)
        for source in self.tilesets.unused():
            self.importer.note(f"unused tileset {source}", None)
        if self.is_infinite:
            walls = (each.shape for each in self.importer.obstacles[earlier:])
            return shapely.GeometryCollection([*self._drawn, *walls]).envelope
        columns, rows = (whole(document, key, least=1) for key in ("width", "height"))
        return self._in_metres(self.grid.floor(columns, rows), self.origin(shift))

    def origin(self, shift: Pair) -> Floats:
        """Where a shift puts (0, 0), in metres."""
        origin: Floats = shapely.get_coordinates(self.grid.to_ground(shapely.Point(shift)))[0]
        return origin * self.tile_size

    def _in_metres(self, ground: Any, origin: Floats | float = 0.0) -> Any:
        return shapely.transform(ground, lambda points: points * self.tile_size + origin)

    def _read_layers(self, group: Table, outer: Labels, outer_shift: Pair) -> None:
        for layer in tables(group, "layers"):
            name, kind = text(layer, "name"), text(layer, "type")
            with reading(f"layer {name!r}"):
                classes = tuple(filter(None, [text(layer, "class")]))
                properties, is_tile = documents.properties_of(layer), kind == "tilelayer"
                labels = outer.overlaid(Labels((name,), classes, "", properties, is_tile=is_tile))
                x, y = real(layer, "offsetx", 0), real(layer, "offsety", 0)
                shift = (outer_shift[0] + x, outer_shift[1] + y)
                if kind == "group":
                    self._read_layers(layer, labels, shift)
                elif kind == "tilelayer":
                    # An infinite map's empty layer has a size, but no chunks and no data.
                    is_empty = self.is_infinite and not str(layer.get("data") or "").strip()
                    is_chunked = "chunks" in layer or is_empty
                    for block in tables(layer, "chunks") if is_chunked else [layer]:
                        self._read_block(block, layer, labels, self.origin(shift))
                elif kind == "objectgroup":
                    for thing in tables(layer, "objects"):
                        with reading(f"object {thing.get('id', '')}"):
                            self._read_object(thing, labels, shift)
                else:
                    self.importer.note(f"{kind or 'layer'} {'/'.join(labels.layers)}", None)

    def _read_block(self, block: Table, layer: Table, labels: Labels, origin: Floats) -> None:
        """Read a whole layer of tiles, or one chunk of it."""
        width, height = (whole(block, key, least=0) for key in ("width", "height"))
        self.importer.reserve_cells(width * height)
        gids, source = gids_of(block, layer, width, height), f"tiles of {'/'.join(labels.layers)}"
        first = (0, 0) if block is layer else (whole(block, "x"), whole(block, "y"))
        if self.is_infinite and gids.any():
            self._drawn.append(self._in_metres(self._box_around(gids > 0, first), origin))
        whole_cells: dict[Role, tuple[Labels, list[int]]] = {}
        used, counts = np.unique(gids[gids > 0], return_counts=True)
        for gid, count in zip(used.tolist(), counts.tolist(), strict=True):
            parts = self._parts_in_a_cell(self.tilesets.tile(gid), labels)
            for role in dict.fromkeys(role for role, _, _ in parts):
                self.importer.note(source, role, count)
            kept = [(role, its, shape) for role, its, shape in parts if role]
            for role, its, shape in kept:
                if (
                    len(kept) == 1
                    and role.marker in (None, "zone", "area")
                    and self._is_cell(shape)
                ):
                    whole_cells.setdefault(role, (its, []))[1].append(gid)
                else:
                    cells = np.argwhere(gids == gid)[:, ::-1] + first
                    self.importer.add(role, its, self._copies(shape, cells, origin))
        for role, (its, listed) in whole_cells.items():
            chosen = np.isin(gids, listed)
            self.importer.reserve(self.grid.corners_in(chosen))
            areas = self.grid.area_of(chosen, first)
            self.importer.reserve(5 * len(areas))
            self.importer.add(role, its, list(self._in_metres(areas, origin)))

    def _is_cell(self, shape: Any) -> bool:
        return bool(shape.equals(self.grid.cell))

    def _box_around(self, is_drawn: Bools, first: tuple[int, int]) -> Any:
        places = self.grid.places(np.argwhere(is_drawn)[:, ::-1] + first)
        return shapely.box(*places.min(axis=0), *places.max(axis=0) + self.grid.cell.bounds[2:])

    def _parts_in_a_cell(self, tile: Tile, layer: Labels) -> list[tuple[Role | None, Labels, Any]]:
        """A tile's collision shapes, or else the whole cell, on the ground about a cell's place."""
        if tile.tileset.get("tilerendersize") == "grid":
            tile = tile.drawn_at((self.grid.width, self.grid.height))
        corner = np.add(self.grid.image_corner(tile.size), tile.offset)
        tile = tile.reshaped(lambda shape: self.grid.to_ground(affinity.translate(shape, *corner)))
        parts = []
        for own, shape in tile.colliders or [(Labels(), self.grid.cell)]:
            labels = layer.overlaid(tile.labels).overlaid(own)
            parts.append((self.importer.role(labels), labels, shape))
        return parts

    def _copies(self, shape: Any, cells: Rows, origin: Floats) -> list[Any]:
        """A shape in each of some cells, in metres."""
        corners = shapely.get_coordinates(shape)
        self.importer.reserve(len(cells) * len(corners))
        points = (corners + self.grid.places(cells)[:, None]) * self.tile_size + origin
        return list(shapely.set_coordinates(np.full(len(cells), shape), points.reshape(-1, 2)))

    def _read_object(self, instance: Table, layer: Labels, shift: Pair) -> None:
        thing, own, tile = self.tilesets.resolved(instance)
        if "text" in thing:
            self.importer.note(f"text in {'/'.join(layer.layers)}", None)
            return
        if tile:
            parts = self._parts_of_a_tile_object(thing, tile)
        else:
            parts = [(Labels(), self.grid.to_screen(local_outline(thing)))]
        at = self.grid.to_screen(shapely.Point(real(thing, "x", 0), real(thing, "y", 0)))
        for part, shape in parts:
            labels = layer.overlaid(tile.labels if tile else Labels()).overlaid(part).overlaid(own)
            # A solid object does not make a wall of its tile's sensor.
            labels = attrs.evolve(labels, is_exempt=labels.is_exempt or part.is_exempt)
            on_screen = affinity.translate(placed(shape, thing, at.coords[0]), *shift)
            in_metres = self._in_metres(self.grid.to_ground(on_screen))
            self.importer.take(f"objects of {'/'.join(layer.layers)}", labels, in_metres)

    def _parts_of_a_tile_object(self, thing: Table, tile: Tile) -> list[tuple[Labels, Any]]:
        """Its collision shapes, or else its footprint, on the screen about its position."""
        width = real(thing, "width", 0) or tile.size[0]
        height = real(thing, "height", 0) or tile.size[1]
        tile, default = tile.drawn_at((width, height)), _ALIGNMENTS[self.grid.default_alignment]
        x_share, y_share = _ALIGNMENTS.get(str(tile.tileset.get("objectalignment")), default)
        corner = (tile.offset[0] - x_share * width, tile.offset[1] - y_share * height)
        parts = tile.colliders or [(Labels(), self.grid.footprint(width, height))]
        return [(labels, affinity.translate(shape, *corner)) for labels, shape in parts]
