"""What a `Tiling` gets its tiles from."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Protocol

import attrs
import numpy as np
import shapely

from outwit.plugins.space.geometry.layout import Layout
from outwit.plugins.space.geometry.points import Floats
from outwit.plugins.space.geometry.shapes import Box
from outwit.plugins.space.navigation.baking.disk_cache import cached
from outwit.plugins.space.navigation.baking.relief import NO_RELIEF, Relief
from outwit.plugins.space.navigation.baking.stored_tiles import pack_tiles, unpack_tiles
from outwit.plugins.space.navigation.baking.surfaces import Body
from outwit.plugins.space.navigation.baking.tiles import Tile, bake_tiles

Unchanged = Callable[[Box], Sequence[Tile]]
"""Gives the tiles that fill a box, if they are baked already and nothing near them has changed."""

# A level with this many corners takes about a tenth of a second to bake.
_SLOW_CORNERS = 5000


class Baker(Protocol):
    """Bakes one level's floors for one body, around whichever obstacles a layout has."""

    @property
    def body(self) -> Body: ...

    @property
    def step(self) -> float:
        """Edges that run along each other join if they are this near in height."""

    @property
    def planes(self) -> Floats:
        """The plane of each floor that a tile's triangles may lie on."""

    @property
    def relief(self) -> Relief: ...

    def tiles(
        self, layout: Layout, unchanged: Unchanged | None, similar: Sequence[Tile]
    ) -> Iterable[Tile]:
        """Every tile of the level. `unchanged` is None if no earlier version was baked.

        `similar` are any tiles of this layout for a body that differs only in its radius.
        """


@attrs.frozen(eq=False)
class FloorBaker:
    """The baker for a level of planar floors."""

    body: Body
    planes: Floats
    relief: Relief = NO_RELIEF

    @property
    def step(self) -> float:
        return self.body.step_height

    def tiles(
        self, layout: Layout, unchanged: Unchanged | None, similar: Sequence[Tile]
    ) -> Iterable[Tile]:
        if unchanged is not None:
            return bake_tiles(layout, self.body, unchanged)
        shapes = np.concatenate((layout.floors, layout.footprints))
        if shapely.get_num_coordinates(shapes).sum() < _SLOW_CORNERS:
            return bake_tiles(layout, self.body, similar=similar)
        doors = frozenset(layout.door_names[layout.is_door])
        return cached(
            self._key(layout),
            lambda: tuple(bake_tiles(layout, self.body, similar=similar)),
            pack_tiles,
            lambda arrays: unpack_tiles(arrays, len(self.planes), doors),
        )

    def _key(self, layout: Layout) -> Iterator[object]:
        yield from (self.body, layout.planes, layout.bases, layout.tops, layout.solid)
        yield layout.door_names.tolist()
        for shapes in (layout.floors, layout.footprints):
            yield b"".join(shapely.to_wkb(shapes))
