"""Projects of the LDtk editor, after its JSON schema (ldtk.io/json)."""

from __future__ import annotations

import logging
import os
from pathlib import Path
from typing import Any

import attrs
import numpy as np
import shapely
from numpy.typing import NDArray

from outwit import InputError, read_table, reading, referenced_path, unknown
from outwit.plugins.space.formats.fields import (
    Table,
    inner,
    json_keys,
    pair,
    real,
    tables,
    text,
    whole,
)
from outwit.plugins.space.formats.importing.importer import Importer, LabelledFormat
from outwit.plugins.space.formats.importing.labels import Labels, says_solid
from outwit.plugins.space.formats.sublevels import Sublevel
from outwit.plugins.space.geometry.cells import MAX_CELLS, rectangles_of
from outwit.plugins.space.geometry.frame import Frame
from outwit.plugins.space.geometry.points import positive
from outwit.plugins.space.level.level import Level, as_grid

_log = logging.getLogger("outwit")
# How many cells apart we set the levels of a linear world, which gives them no position.
_GAP = 2


@attrs.frozen
class LDtk(LabelledFormat):
    """LDtk projects, and their separate level files, with y down.

    Parameters:
        solid: Layers, IntGrid values, entities, tags or fields that are walls, besides the usual.
        ignore: Those that are left out, whatever else says so.
        rules: Import rules, or a file of them.
        tile_size: The side of a cell of the first IntGrid layer, in metres.
        level: The one level to read, by name or by number from 0, at its own coordinates. By
            default all that share the first one's world and depth, at their world positions.
    """

    name = "ldtk"
    suffixes = (".ldtk", ".ldtkl")

    tile_size: float = attrs.field(default=1.0, validator=positive)
    level: str | int | None = None

    @classmethod
    def claims(cls, path: Path) -> bool:
        return super().claims(path) or {"jsonVersion", "defs"} <= json_keys(path).keys()

    def load(self, path: Path) -> Level:
        project, importer = read_table(path, needs_format=False), Importer(self)
        layout, entries = self._chosen(project, importer)
        definitions = inner(project, "defs") or _definitions_beside(path)
        levels = [_with_layers(entry, path) for entry in entries]
        layers = [layer for level in levels for layer in tables(level, "layerInstances")]
        grids = [layer for layer in layers if layer.get("__type") == "IntGrid"] or layers or [{}]
        grid = whole(grids[0], "__gridSize", 16, least=1)
        scale, sublevels, next_in_row = self.tile_size / grid, [], np.zeros(2)
        row_direction = (0, 1) if "Vertical" in layout else (1, 0)
        for level in levels:
            with reading(f"level {(name := text(level, 'identifier'))!r}"):
                size = np.array([whole(level, key, least=1) for key in ("pxWid", "pxHei")])
                origin, in_world = next_in_row, None
                next_in_row = next_in_row + (size + _GAP * grid) * row_direction
                if not layout.startswith("Linear") and (len(levels) > 1 or "worldX" in level):
                    in_world = (real(level, "worldX"), real(level, "worldY"))
                    origin = np.array(in_world) if len(levels) > 1 else origin
                floor = shapely.box(*origin * scale, *(origin + size) * scale)
                sublevels.append(Sublevel(name, tuple((origin * scale).tolist()), floor, in_world))
                for layer in tables(level, "layerInstances"):
                    with reading(f"layer {text(layer, '__identifier')!r}"):
                        _read_layer(importer, definitions, layer, origin, scale)
        floors = [each.floor for each in sublevels]
        frame = Frame(scale=scale, y_down=True)
        return as_grid(importer.level(floors, frame, sublevels), self.tile_size)

    def _chosen(self, project: Table, importer: Importer) -> tuple[str, list[Table]]:
        """The world's layout, and the levels to read."""
        if "layerInstances" in project:
            # A level's own file does not name the layout, but a linear one puts it at (-1, -1).
            return "Linear" if project.get("worldX") == -1 else "Free", [project]
        worlds = [each for each in (project, *tables(project, "worlds")) if tables(each, "levels")]
        levels = [level for world in worlds for level in tables(world, "levels")]
        if not levels:
            raise InputError("it has no levels")
        names, depth = [text(level, "identifier") for level in levels], levels[0].get("worldDepth")
        chosen = [each for each in tables(worlds[0], "levels") if each.get("worldDepth") == depth]
        if (wanted := str(self.level)) in names:
            chosen = [levels[names.index(wanted)]]
        elif wanted in map(str, range(len(levels))):
            chosen = [levels[int(wanted)]]
        elif self.level is not None:
            raise InputError(unknown("level", self.level, names))
        for name, level in zip(names, levels, strict=True):
            importer.note(
                f"level {name}", "floor" if any(level is each for each in chosen) else None
            )
        world = next(w for w in worlds if any(each is chosen[0] for each in w["levels"]))
        return text(world, "worldLayout", "Linear"), chosen


def _definitions_beside(path: Path) -> Table:
    """The definitions of a separate level file, whose folder is named for its project."""
    folder = Path(os.path.abspath(path)).parent
    for suffix in (".ldtk", ".LDTK", ".json", ".JSON"):
        if os.path.isfile(project := Path(f"{folder}{suffix}")):
            return inner(read_table(project, needs_format=False), "defs")
    _log.warning(
        "%s: its values and tiles have no names without its project, %s.ldtk", path, folder
    )
    return {}


def _with_layers(level: Table, project: Path) -> Table:
    """A level of a project, from its separate file if it has one."""
    if level.get("layerInstances") is not None:
        return level
    path = referenced_path(project.parent, reference := text(level, "externalRelPath"))
    if not os.path.isfile(path):
        raise InputError(f"its level file {reference!r} is missing: put it at {path}")
    return read_table(path, needs_format=False)


def _definition(definitions: Table, kind: str, name: str) -> Table:
    return next((each for each in tables(definitions, kind) if each.get("identifier") == name), {})


def _read_layer(
    importer: Importer, definitions: Table, layer: Table, origin: Any, scale: float
) -> None:
    name, kind = text(layer, "__identifier"), text(layer, "__type")
    offset = [real(layer, f"__pxTotalOffset{a}", real(layer, f"pxOffset{a}", 0)) for a in "XY"]
    corner = (origin + offset) * scale
    if kind == "Entities":
        for entity in tables(layer, "entityInstances"):
            _read_entity(importer, definitions, entity, name, corner, scale)
    elif kind == "IntGrid":
        _read_cells(importer, _definition(definitions, "layers", name), layer, corner, scale)
    else:
        _read_tiles(importer, definitions, layer, corner, scale)


def _read_cells(importer: Importer, model: Table, layer: Table, corner: Any, scale: float) -> None:
    groups = {
        whole(each, "uid"): text(each, "identifier")
        for each in tables(model, "intGridValuesGroups")
    }
    names = {
        whole(each, "value", row + 1): tuple(
            filter(None, (text(each, "identifier"), groups.get(whole(each, "groupUid", 0))))
        )
        for row, each in enumerate(tables(model, "intGridValues"))
    }
    name, values = text(layer, "__identifier"), _values_of(layer)
    size = whole(layer, "__gridSize", least=1) * scale
    # Where a layer of collisions names its walls, its ladders and its water are not walls.
    walls = {value for value, its_names in names.items() if any(map(says_solid, its_names))}
    for value, count in zip(
        *(a.tolist() for a in np.unique(values[values != 0], return_counts=True)), strict=True
    ):
        its_names = names.get(value, ())
        properties = {"solid": False} if walls and its_names and value not in walls else {}
        labels = Labels((name,), (*its_names, str(value)), "", properties)
        importer.note(f"cells of {name}: {labels.classes[0]}", role := importer.role(labels), count)
        if role:
            boxes = rectangles_of(values == value, size)
            importer.reserve(5 * len(boxes))
            importer.add(role, labels, list(shapely.transform(boxes, lambda p: p + corner)))


def _read_tiles(
    importer: Importer, definitions: Table, layer: Table, corner: Any, scale: float
) -> None:
    """Tiles, whose classes are the enum values that their tileset tags them with."""
    name, uid = text(layer, "__identifier"), layer.get("__tilesetDefUid")
    tileset = next((each for each in tables(definitions, "tilesets") if each.get("uid") == uid), {})
    tags: dict[str, tuple[str, ...]] = {}
    for tag in tables(tileset, "enumTags"):
        for number in map(str, ids if isinstance(ids := tag.get("tileIds"), list) else ()):
            tags[number] = (*tags.get(number, ()), text(tag, "enumValueId"))
    places: dict[tuple[str, ...], list[tuple[float, float]]] = {}
    for tile in tables(layer, "gridTiles") + tables(layer, "autoLayerTiles"):
        places.setdefault(tags.get(str(tile.get("t")), ()), []).append(pair(tile, "px"))
    # An auto-layer is art that follows an IntGrid, such as the tops or the shadows of its walls.
    properties = {"solid": False} if layer.get("__type") == "AutoLayer" else {}
    for classes, listed in places.items():
        labels = Labels((name,), classes, "", properties, is_tile=True)
        importer.note(f"tiles of {name}", role := importer.role(labels), len(listed))
        if role:
            pixels, size = np.unique(listed, axis=0), whole(layer, "__gridSize", least=1)
            starts, ends = pixels * scale + corner, (pixels + size) * scale + corner
            importer.reserve(5 * len(starts))
            importer.add(role, labels, list(shapely.box(*starts.T, *ends.T)))


def _values_of(layer: Table) -> NDArray[np.int64]:
    width, height = (whole(layer, key, least=0) for key in ("__cWid", "__cHei"))
    if width * height > MAX_CELLS:
        raise InputError(f"it has more than the limit of {MAX_CELLS:,} cells")
    if "intGridCsv" in layer:
        listed = layer["intGridCsv"]
        if not isinstance(listed, list) or not all(
            type(v) is int and abs(v) < 2**31 for v in listed
        ):
            raise InputError("intGridCsv: expected a list of whole numbers")
        if len(listed) != width * height:
            raise InputError(f"it has {len(listed)} cells, not {width} x {height}")
        return np.array(listed, dtype=np.int64).reshape(height, width)
    # Before version 0.8 only the cells that are set were listed, with values from 0.
    values = np.zeros(width * height, dtype=np.int64)
    for cell in tables(layer, "intGrid"):
        if (place := whole(cell, "coordId", least=0)) >= len(values):
            raise InputError(f"coordId: {place} is outside the layer")
        values[place] = whole(cell, "v", least=0) + 1
    return values.reshape(height, width)


def _read_entity(
    importer: Importer, definitions: Table, entity: Table, layer: str, corner: Any, scale: float
) -> None:
    kind = text(entity, "__identifier")
    model = _definition(definitions, "entities", kind)
    with reading(f"entity {kind!r}"):
        size = (
            np.array([real(entity, key, real(model, key, 0)) for key in ("width", "height")])
            * scale
        )
        pivot = pair(entity, "__pivot", (real(model, "pivotX", 0), real(model, "pivotY", 0)))
        at = np.multiply(pair(entity, "px"), scale) + corner
        fields = {
            text(f, "__identifier").lower(): f.get("__value")
            for f in tables(entity, "fieldInstances")
        }
        fields = {key: value for key, value in fields.items() if value is not None}
        tags = entity["__tags"] if isinstance(entity.get("__tags"), list) else []
        labels = Labels((layer,), (kind, *map(str, tags)), str(fields.get("name", "")), fields)
        footprint = shapely.box(*(at - size * pivot), *(at + size - size * pivot))
        importer.take(f"entities of {layer}: {kind}", labels, footprint, at.tolist())
