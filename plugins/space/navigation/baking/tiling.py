"""A level's baked tiles, of which a change of obstacles bakes again only those that it meets."""

from __future__ import annotations

import itertools
from collections.abc import Sequence

import attrs
import numpy as np
import shapely

from outwit.plugins.space.geometry.layout import Layout
from outwit.plugins.space.geometry.points import Bools, Floats, Ints
from outwit.plugins.space.geometry.shapes import Box, Rows, Shapes
from outwit.plugins.space.geometry.tolerances import MAX_COORDINATE, WELD
from outwit.plugins.space.navigation.baking import seams
from outwit.plugins.space.navigation.baking.bakers import Baker
from outwit.plugins.space.navigation.baking.doorways import Doors
from outwit.plugins.space.navigation.baking.relief import heights_on
from outwit.plugins.space.navigation.baking.tiles import EMPTY_TILE, Tile, reach_of


@attrs.frozen(eq=False)
class Patch:
    """A tile whose triangles are split to match its neighbours', and joined among themselves.

    Attributes:
        flat: (3 * n, 2): the corner that each edge starts at.
        twins: For each edge, the one of this patch that runs back along it, or NO_TWIN.
        rim, rim_edges: The edges with no twin that lie on the tile's box, by number and as points.
        doorways: The cells that doors can close, piece by piece, and the names of those doors.
    """

    flat: Floats
    floors: Rows
    twins: Ints
    rim: Rows
    rim_edges: Floats
    doorways: tuple[tuple[Doors, Rows], ...]


@attrs.frozen(eq=False)
class Tiling:
    """The tiles of one layout for one body, and the patch of each."""

    layout: Layout
    baker: Baker
    tiles: tuple[Tile, ...]
    patches: tuple[Patch, ...]

    @classmethod
    def of(cls, layout: Layout, baker: Baker, other: Tiling | None = None) -> Tiling:
        """Bake all of a layout. `other` is any tiling of its floors for an equally tall body."""
        similar = []
        if other is not None:
            unlike = shapely.bounds(layout.solids_unlike(other.layout)).reshape(-1, 4)
            is_changed = _meeting(_boxes(other.tiles), unlike, reach_of(other.baker.body))
            similar = list(itertools.compress(other.tiles, ~is_changed))
        tiles = tuple(baker.tiles(layout, None, similar))
        return cls(layout, baker, tiles, tuple(_patches(tiles, baker)))

    def doorways(self) -> dict[Doors, Rows]:
        """The cells that each set of doors can close, numbered through all the patches."""
        found, first = dict[Doors, list[Rows]](), 0
        for patch in self.patches:
            for doors, cells in patch.doorways:
                found.setdefault(doors, []).append(first + cells)
            first += len(patch.floors)
        return {doors: np.concatenate(cells) for doors, cells in found.items()}

    def following(self, layout: Layout, unlike: Shapes) -> Tiling:
        """The tiling of a layout that has the same floors, and differs in the `unlike` footprints.

        It is just what `of` would give, so no result depends on which versions were baked before.
        """
        changed = shapely.bounds(unlike).reshape(-1, 4)
        old_boxes, gap = _boxes(self.tiles), reach_of(self.baker.body)

        def unchanged(box: Box) -> list[Tile]:
            if _meeting(np.array([box]), changed, gap)[0]:
                return []
            within = ((old_boxes[:, :2] >= box[:2]) & (old_boxes[:, 2:] <= box[2:])).all(axis=1)
            return [self.tiles[row] for row in np.flatnonzero(within).tolist()]

        tiles = tuple(self.baker.tiles(layout, unchanged, ()))
        patches, boxes = dict(zip(self.tiles, self.patches, strict=True)), _boxes(tiles)
        stale = _meeting(boxes, _boxes([tile for tile in tiles if tile not in patches]), WELD)
        around = _meeting(boxes, boxes[stale], WELD)
        near = list(itertools.compress(tiles, around))
        fresh = _patches(near, self.baker, stale[around])
        patches.update(zip(itertools.compress(tiles, stale), fresh, strict=True))
        return Tiling(layout, self.baker, tiles, tuple(patches[tile] for tile in tiles))


def _boxes(tiles: Sequence[Tile]) -> Floats:
    return np.array([tile.box for tile in tiles]).reshape(-1, 4)


def _meeting(boxes: Floats, others: Floats, gap: float) -> Bools:
    """Which of the boxes come within the gap of any of the others."""
    near = (boxes[:, None, :2] <= others[:, 2:] + gap) & (boxes[:, None, 2:] >= others[:, :2] - gap)
    return np.asarray(np.any(near.all(axis=2), axis=1))


def _split_at_joints(tiles: Sequence[Tile], baker: Baker) -> tuple[Floats, Rows]:
    """The tiles' triangles, split to match each other, and the row that each came from."""
    triangles = np.concatenate([tile.triangles for tile in tiles])
    loose = np.flatnonzero(np.concatenate([tile.seams for tile in tiles]))
    edges, uneven = seams.edges_at(triangles, loose), len(baker.relief.boxes)
    if not uneven:
        return seams.split_at_joints(triangles, loose, edges, baker.step)
    # A long edge over uneven ground is far from the ground, so its height cannot say what it joins.
    # But across a tile's rim a floor joins only itself, so there each gets a height of its own.
    floors = np.concatenate([tile.floors for tile in tiles])
    boxes = _boxes(tiles).repeat([len(tile.floors) for tile in tiles], axis=0)[loose // 3, None]
    on_rim = (floors[loose // 3] < uneven) & seams.on_box(edges, boxes, 2 * WELD)
    storeys = floors[loose[on_rim, None] // 3]
    edges[on_rim, :, 2] = 2 * MAX_COORDINATE + (4 * baker.step + 1) * storeys
    triangles, origins = seams.split_at_joints(triangles, loose, edges, baker.step)
    floors = floors[origins, None]
    triangles[..., 2] = heights_on(baker.planes[floors], baker.relief, floors, triangles)
    return triangles, origins


def _patches(tiles: Sequence[Tile], baker: Baker, wanted: Bools | None = None) -> list[Patch]:
    """The patches of the wanted tiles, or of all, whose neighbours are all among the tiles."""
    every = [EMPTY_TILE, *tiles]
    triangles, origins = _split_at_joints(every, baker)
    firsts = np.cumsum([len(tile.floors) for tile in every])
    ends = np.searchsorted(origins, firsts)
    patches = []
    for row in range(len(tiles)) if wanted is None else np.flatnonzero(wanted).tolist():
        cells, rows = triangles[ends[row] : ends[row + 1]], origins[ends[row] : ends[row + 1]]
        tile, rows = tiles[row], rows - firsts[row]
        pieces = np.arange(len(tile.pieces)).repeat(tile.pieces)[rows]
        twins = seams.twins_of(cells, baker.step, pieces)
        doorways = tuple(
            (doors, np.flatnonzero(pieces == piece))
            for piece, doors in enumerate(tile.doors)
            if doors
        )
        free = np.flatnonzero(twins == seams.NO_TWIN)
        rim = free[seams.on_box(seams.edges_at(cells, free), tile.box, 2 * WELD)]
        flat = cells.reshape(-1, 3)[:, :2].copy()
        patches.append(
            Patch(flat, tile.floors[rows], twins, rim, seams.edges_at(cells, rim), doorways)
        )
    return patches
