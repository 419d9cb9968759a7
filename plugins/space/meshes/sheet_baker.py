"""Baking sheets in tiles, of which an obstacle changes only those that it meets."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import accumulate, pairwise
from typing import Any, NamedTuple

import attrs
import numpy as np
import shapely

from outwit.plugins.space.geometry.layout import Layout
from outwit.plugins.space.geometry.points import Floats
from outwit.plugins.space.geometry.shapes import (
    Box,
    Rows,
    Shapes,
    as_shapes,
    edges_of,
    halves,
    polygonal,
    polygons_in,
    triangles_of,
)
from outwit.plugins.space.geometry.tolerances import FLUSH, WELD
from outwit.plugins.space.navigation.baking.bakers import Unchanged
from outwit.plugins.space.navigation.baking.clearance import strips_along
from outwit.plugins.space.navigation.baking.disk_cache import Arrays, require
from outwit.plugins.space.navigation.baking.doorways import Doors, cut_at_leaves
from outwit.plugins.space.navigation.baking.relief import Relief, heights_on
from outwit.plugins.space.navigation.baking.seams import edges_at, joints
from outwit.plugins.space.navigation.baking.slivers import thick_parts, without_slivers
from outwit.plugins.space.navigation.baking.stored_tiles import pack_tiles, unpack_tiles
from outwit.plugins.space.navigation.baking.surfaces import Body, in_the_way
from outwit.plugins.space.navigation.baking.tiles import (
    EMPTY_TILE,
    Tile,
    grown_box,
    margin_of,
    seams_of,
)

# A tile is halved while its sheets or its obstacles have more corners than this, and it is longer
# than so many metres.
_MOST_CORNERS, _MOST_OBSTACLE_CORNERS = 200, 60
_SMALLEST_TILE = 4.0
# The metres between the places at which an obstacle's height is compared with an uneven floor's.
_PROBE_SPACING = 0.25


class Sheets(NamedTuple):
    """Polygons within which a body's centre can be, and the floor that each lies on."""

    shapes: Shapes
    floors: Rows

    def within(self, box: Box) -> Sheets:
        """Their parts in a box."""
        bounds = shapely.bounds(self.shapes).reshape(-1, 4)
        meets = ((bounds[:, :2] < box[2:]) & (bounds[:, 2:] > box[:2])).all(axis=1)
        shapes, bounds = self.shapes[meets], bounds[meets]
        sticks_out = ((bounds[:, :2] < box[:2]) | (bounds[:, 2:] > box[2:])).any(axis=1)
        shapes[sticks_out] = shapely.intersection(shapes[sticks_out], shapely.box(*box))
        parts, owners = polygons_in(shapes)
        return Sheets(parts, self.floors[meets][owners])


class _Piece(NamedTuple):
    """(n, 3, 2) triangles, their floor, the doors that close them, and if they have T-joints."""

    triangles: Floats
    floor: int
    doors: Doors = Doors()
    was_cut: bool = False


@attrs.frozen(eq=False)
class SheetBaker:
    """The `Baker` for floors that are already clear of a mesh's walls.

    Attributes:
        bare: The tiles as they are with no obstacles.
        sheets: Those of each bare tile, one for each of its pieces.
    """

    body: Body
    step: float
    planes: Floats
    relief: Relief
    bare: tuple[Tile, ...] = ()
    sheets: tuple[Sheets, ...] = ()

    def with_sheets(self, sheets: Sheets, bounds: Box) -> SheetBaker:
        """A copy that has these sheets, cut into tiles."""
        # The margin is no round number, so that no edge of a hand-made level lies on a seam.
        boxes, parts = zip(*_divided(grown_box(bounds, 1.1173), sheets), strict=True)
        bare = (self._tile(box, _pieces_of(each)) for box, each in zip(boxes, parts, strict=True))
        return attrs.evolve(self, bare=tuple(bare), sheets=parts)

    def pack(self) -> Arrays:
        """Its tiles and sheets, for the disk cache."""
        blobs = [blob for each in self.sheets for blob in shapely.to_wkb(each.shapes)]
        return {
            **pack_tiles(self.bare),
            "outlines": np.frombuffer(b"".join(blobs), np.uint8),
            "outline_ends": np.cumsum([0, *map(len, blobs)]),
            "outline_floors": np.concatenate([each.floors for each in self.sheets]),
        }

    def unpack(self, arrays: Arrays) -> SheetBaker:
        """A copy that has what `pack` gave."""
        bare, data = unpack_tiles(arrays, len(self.planes), Doors()), arrays["outlines"].tobytes()
        ends, floors = arrays["outline_ends"].tolist(), arrays["outline_floors"]
        shapes = np.asarray(shapely.from_wkb(as_shapes([data[a:b] for a, b in pairwise(ends)])))
        firsts = list(accumulate((len(tile.pieces) for tile in bare), initial=0))
        require(floors.dtype == np.intp and floors.shape == shapes.shape == (firsts[-1],))
        require(bare and ((floors >= 0) & (floors < len(self.planes))).all())
        sheets = tuple(Sheets(shapes[a:b], floors[a:b]) for a, b in pairwise(firsts))
        return attrs.evolve(self, bare=bare, sheets=sheets)

    def tiles(
        self, layout: Layout, unchanged: Unchanged | None, similar: Sequence[Tile]
    ) -> Iterator[Tile]:
        """Every tile, with the layout's solids taken out and its doorways cut."""
        rows, margin = np.flatnonzero(layout.solid | layout.is_door), margin_of(self.body)
        boxes = np.array([tile.box for tile in self.bare]) + (-margin, -margin, margin, margin)
        tiles, near = shapely.STRtree(layout.footprints[rows]).query(shapely.box(*boxes.T))
        touched = set(tiles.tolist())

        def divide(box: Box, sheets: Sheets, rows: Rows, bare: Tile | None) -> Iterator[Tile]:
            if unchanged and (kept := unchanged(box)):
                yield from kept
                return
            around = shapely.box(*grown_box(box, margin))
            rows = rows[shapely.intersects(layout.footprints[rows], around)]
            if _is_simple(box, layout.footprints[rows], _MOST_OBSTACLE_CORNERS):
                yield self._tile(box, list(self._clear_of(layout, rows, box, sheets, bare)))
            else:
                for half in halves(box):
                    yield from divide(half, sheets.within(half), rows, None)

        for number, (tile, sheets) in enumerate(zip(self.bare, self.sheets, strict=True)):
            if number in touched:
                yield from divide(tile.box, sheets, rows[np.sort(near[tiles == number])], tile)
            else:
                yield tile

    def _clear_of(
        self, layout: Layout, rows: Rows, box: Box, sheets: Sheets, bare: Tile | None
    ) -> Iterator[_Piece]:
        """The sheets less some obstacles. One that none is near keeps its bare triangles."""
        margin, footprints = margin_of(self.body), layout.footprints[rows]
        is_near = shapely.dwithin(sheets.shapes[:, None], footprints, margin)
        firsts = np.cumsum([0, *(bare.pieces if bare else ())])
        grown: dict[tuple[Any, ...], Any] = {}
        for row, (shape, floor) in enumerate(zip(sheets.shapes, sheets.floors, strict=True)):
            parts = self._in_the_way(floor, grown_box(box, margin), rows[is_near[row]], layout)
            if bare and not parts:
                triangles = bare.triangles[firsts[row] : firsts[row + 1], :, :2]
                yield _Piece(triangles, floor, was_cut=True)
                continue
            if solids := tuple(part for k, part in parts.items() if layout.door_names[k] is None):
                if solids not in grown:
                    grown[solids] = _with_clearance(solids, self.body)
                shape = thick_parts(without_slivers(polygonal(shape - grown[solids])))
            leaves = {name: part for k, part in parts.items() if (name := layout.door_names[k])}
            for polygon, doors in cut_at_leaves(shape, leaves, self.body):
                triangles, was_cut = triangles_of(polygon)
                yield _Piece(triangles, floor, doors, was_cut)

    def _in_the_way(self, floor: int, box: Box, rows: Rows, layout: Layout) -> dict[int, Any]:
        """By its row, the part of each obstacle's footprint where it stops a body on a floor."""
        if not len(rows):
            return {}
        if floor >= len(self.relief.boxes):
            obstacles = (rows, layout.footprints[rows])
            parts = in_the_way(self.planes[floor], box, obstacles, layout, self.body)
        else:
            parts = {row: self._level_with(floor, box, row, layout) for row in rows.tolist()}
        return {row: part for row, part in parts.items() if not part.is_empty}

    def _level_with(self, floor: int, box: Box, row: int, layout: Layout) -> Any:
        """The part of an obstacle that is neither under an uneven floor nor overhead."""
        footprint = layout.footprints[row]
        bounds = np.reshape(footprint.bounds, (2, 2)).clip(box[:2], box[2:])
        # The squares are the same for every tile, so the parts agree along seams.
        (left, bottom), (right, top) = np.floor(bounds / _PROBE_SPACING).astype(int).tolist()
        middles = (np.mgrid[left : right + 1, bottom : top + 1] + 0.5) * _PROBE_SPACING
        z = heights_on(self.planes[floor], self.relief, np.array(floor), middles.transpose(1, 2, 0))
        stops = (z < layout.tops[row] - FLUSH) & (z + self.body.height > layout.bases[row] + FLUSH)
        if stops.all():
            return footprint
        x, y = np.nonzero(np.diff(stops, axis=1, prepend=False, append=False))
        corners = np.array((x[::2], y[::2], x[::2] + 1, y[1::2])).T + (left, bottom, left, bottom)
        runs = shapely.union_all(shapely.box(*(corners * _PROBE_SPACING).T))
        return polygonal(footprint & shapely.simplify(runs, 0))

    def _tile(self, box: Box, pieces: Sequence[_Piece]) -> Tile:
        counts = tuple(len(piece.triangles) for piece in pieces)
        flat = np.concatenate([np.empty((0, 3, 2)), *(piece.triangles for piece in pieces)])
        floors = np.array([piece.floor for piece in pieces], np.intp).repeat(counts)
        z = heights_on(self.planes[floors, None], self.relief, floors[:, None], flat)
        cells, doors = np.dstack((flat, z)), tuple(piece.doors for piece in pieces)
        in_pieces = any(p.was_cut or p.doors or p.floor != pieces[0].floor for p in pieces)
        seams = seams_of(cells, box, self.step, in_pieces=False)
        if in_pieces:
            # Most loose edges are walls, which a change in the next tile need not look at again.
            loose = np.flatnonzero(seams_of(cells, box, self.step, in_pieces=True))
            seams.flat[loose[joints(edges_at(cells, loose), self.step)[0]]] = True
        return Tile(box, cells, floors, counts, doors, seams, EMPTY_TILE.walls)


def _divided(box: Box, sheets: Sheets) -> Iterator[tuple[Box, Sheets]]:
    if _is_simple(box, sheets.shapes, _MOST_CORNERS):
        yield box, sheets
    else:
        for half in halves(box):
            yield from _divided(half, sheets.within(half))


def _is_simple(box: Box, shapes: Shapes, most_corners: int) -> bool:
    corners = shapely.get_coordinates(shapes)
    is_within = ((corners >= box[:2]) & (corners <= box[2:])).all(axis=1)
    is_small = max(box[2] - box[0], box[3] - box[1]) <= _SMALLEST_TILE
    return bool(is_small or is_within.sum() <= most_corners)


def _pieces_of(sheets: Sheets) -> list[_Piece]:
    found = zip(map(triangles_of, sheets.shapes), sheets.floors.tolist(), strict=True)
    return [_Piece(triangles, floor, was_cut=was_cut) for (triangles, was_cut), floor in found]


def _with_clearance(solids: Sequence[Any], body: Body) -> Any:
    """The solids, and all that is within the body's radius of them."""
    whole = shapely.union_all(solids)
    if body.radius < WELD:
        return whole
    return shapely.union_all([whole, *strips_along(edges_of(whole)[::-1, ::-1], body)])
