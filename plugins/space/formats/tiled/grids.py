"""Where a map's cells lie, for each orientation.

There are three kinds of coordinates. The *screen* is the pixels that Tiled draws. *Object pixels*
are what a file gives positions in: the screen's, except in an isometric or oblique map, where they
run along the grid's axes. The *ground* is object pixels, scaled so that neighbouring cells are 1
apart.
"""

from __future__ import annotations

import math
from abc import ABC, abstractmethod
from functools import cached_property
from typing import Any

import attrs
import numpy as np
import shapely
from shapely import affinity

from outwit import InputError, unknown
from outwit.plugins.space.formats.fields import Table, real, text, whole
from outwit.plugins.space.geometry.cells import MAX_CELLS, rectangles_of
from outwit.plugins.space.geometry.points import Bools, Floats
from outwit.plugins.space.geometry.shapes import Rows, Shapes

Pair = tuple[float, float]


@attrs.frozen(slots=False)
class Grid(ABC):
    """A map's grid, whose cells are `width` by `height` pixels on the screen."""

    width: float
    height: float

    default_alignment = "bottomleft"
    is_hexagonal = False

    @property
    @abstractmethod
    def unit(self) -> Pair:
        """The object pixels in one unit of the ground, along x and along y."""

    @property
    def measures(self) -> tuple[float, ...]:
        """Lengths in pixels, which are all in proportion for two grids of one shape."""
        return self.width, self.height, *self.unit

    @abstractmethod
    def footprint(self, width: float, height: float) -> Any:
        """What a tile object with no collision shapes covers, in the pixels of its image."""

    @cached_property
    def cell(self) -> Any:
        """A cell on the ground, about its place."""
        return shapely.box(0, 0, 1, 1)

    def places(self, cells: Rows) -> Floats:
        """Where each (column, row) is on the ground."""
        return cells.astype(np.float64)

    def area_of(self, chosen: Bools, first: tuple[int, int]) -> Shapes:
        """Few polygons that cover the chosen cells of a block, whose top left cell is `first`."""
        return shapely.transform(rectangles_of(chosen, 1.0), lambda points: points + first)

    def corners_in(self, chosen: Bools) -> int:
        """How many corners `area_of` must make before it can merge them."""
        return 0

    def floor(self, columns: int, rows: int) -> Any:
        """A finite map's area on the ground."""
        return shapely.box(0, 0, columns, rows)

    def to_ground(self, shape: Any) -> Any:
        """From the screen to the ground."""
        return shapely.transform(shape, lambda points: points / self.unit)

    def to_screen(self, shape: Any) -> Any:
        """From object pixels to the screen."""
        return shape

    def image_corner(self, size: Pair) -> Pair:
        """The top left of a tile's image on the screen, from the place of its cell."""
        return 0.0, self.height - size[1]

    def origin_on_screen(self, rows: int) -> Pair:
        """How far the map's (0, 0) is from the top left of its picture."""
        return 0.0, 0.0


@attrs.frozen(slots=False)
class Orthogonal(Grid):
    """Rectangles, in rows and columns."""

    @property
    def unit(self) -> Pair:
        return self.width, self.height

    def footprint(self, width: float, height: float) -> Any:
        return shapely.box(0, 0, width, height)


@attrs.frozen(slots=False)
class Isometric(Grid):
    """Squares on the ground, which are drawn as diamonds. The screen's x is 0 at the top corner."""

    default_alignment = "bottom"

    @property
    def unit(self) -> Pair:
        return self.height, self.height

    @property
    def _matrix(self) -> Floats:
        """From the ground to the screen, for points as rows."""
        x, y = self.width / 2, self.height / 2
        return np.array([[x, y], [-x, y]])

    def footprint(self, width: float, height: float) -> Any:
        half = width * self.height / self.width / 2
        corners = [(width / 2, 0), (0, -half), (width / 2, -2 * half), (width, -half)]
        return affinity.translate(shapely.Polygon(corners), 0, height)

    def to_ground(self, shape: Any) -> Any:
        return shapely.transform(shape, lambda points: points @ np.linalg.inv(self._matrix))

    def to_screen(self, shape: Any) -> Any:
        return shapely.transform(shape, lambda points: points / self.height @ self._matrix)

    def image_corner(self, size: Pair) -> Pair:
        return -self.width / 2, self.height - size[1]

    def origin_on_screen(self, rows: int) -> Pair:
        return rows * self.width / 2, 0.0


@attrs.frozen(slots=False)
class Oblique(Grid):
    """Squares on the ground, which are drawn as parallelograms. Images are not slanted.

    Attributes:
        skew: The pixels by which each row is shifted to the right, and each column downwards.
    """

    skew: Pair

    @property
    def unit(self) -> Pair:
        return self.width, self.height

    @property
    def measures(self) -> tuple[float, ...]:
        return self.width, self.height, *self.skew

    @property
    def _matrix(self) -> Floats:
        """From the ground to the screen, for points as rows."""
        return np.array([[self.width, self.skew[1]], [self.skew[0], self.height]])

    def footprint(self, width: float, height: float) -> Any:
        return affinity.translate(self.to_screen(shapely.box(0, -height, width, 0)), 0, height)

    def to_ground(self, shape: Any) -> Any:
        return shapely.transform(shape, lambda points: points @ np.linalg.inv(self._matrix))

    def to_screen(self, shape: Any) -> Any:
        return shapely.transform(shape, lambda points: points / self.unit @ self._matrix)

    def image_corner(self, size: Pair) -> Pair:
        return self.skew[0], self.height - size[1]


@attrs.frozen(slots=False)
class Staggered(Grid):
    """Hexagons or diamonds, of which every other row or column is shifted by half a cell.

    Attributes:
        axis: 1 if the rows are shifted, to the right; 0 if the columns are, downwards.
        shifted: 1 if the odd ones are shifted, and 0 if the even ones are.
        side: The pixels that a hexagon's two straight sides run along `axis`. A diamond has 0.
    """

    axis: int
    shifted: int
    side: int
    is_hexagonal: bool

    @cached_property
    def _tip(self) -> Rows:
        """How far a cell's slanted sides reach along x and y. Tiled rounds it down to a pixel."""
        return (np.array([self.width, self.height], dtype=np.intp) - self._sides) // 2

    @cached_property
    def _sides(self) -> Rows:
        return np.array([0, self.side] if self.axis else [self.side, 0])

    @cached_property
    def _pitch(self) -> Rows:
        """The pixels from one column to the next, and from one row to the next."""
        return self._tip * ((2, 1) if self.axis else (1, 2)) + self._sides

    @cached_property
    def _outline(self) -> Any:
        (x, y), (right, bottom) = self._tip, 2 * self._tip + self._sides
        corners = [(x, 0), (right - x, 0), (right, y), (right, bottom - y)]
        corners += [(right - a, bottom - b) for a, b in corners]
        return shapely.MultiPoint(corners).convex_hull

    @property
    def unit(self) -> Pair:
        # The pitch of regular hexagons that are 1 apart, or of unit squares that stand on a corner.
        within, between = (1.0, math.sqrt(0.75)) if self.side else (math.sqrt(2), math.sqrt(0.5))
        x, y = (self._pitch / ((within, between) if self.axis else (between, within))).tolist()
        return x, y

    def footprint(self, width: float, height: float) -> Any:
        _, _, right, bottom = self._outline.bounds
        at_origin = affinity.scale(self._outline, width / right, width / right, origin=(0, 0))
        return affinity.translate(at_origin, 0, height - bottom * width / right)

    @cached_property
    def cell(self) -> Any:
        return self.to_ground(self._outline)

    def places(self, cells: Rows) -> Floats:
        places: Floats = self._in_pixels(cells) / self.unit
        return places

    def area_of(self, chosen: Bools, first: tuple[int, int]) -> Shapes:
        merged = self._union(np.argwhere(chosen)[:, ::-1] + first)
        return shapely.get_parts(self.to_ground(merged))

    def corners_in(self, chosen: Bools) -> int:
        return int(chosen.sum()) * len(self._outline.exterior.coords)

    def floor(self, columns: int, rows: int) -> Any:
        # The cells themselves: in the box around them, a body could slip past the end of a wall.
        if columns * rows > MAX_CELLS:
            raise InputError(f"the map has more than the limit of {MAX_CELLS:,} tiles")
        is_border = np.ones((rows, columns), dtype=np.bool_)
        is_border[2:-2, 2:-2] = False
        border = shapely.get_parts(self._union(np.argwhere(is_border)[:, ::-1]))
        return self.to_ground(shapely.union_all([shapely.Polygon(p.exterior) for p in border]))

    def image_corner(self, size: Pair) -> Pair:
        return 0.0, self._outline.bounds[3] - size[1]

    def _in_pixels(self, cells: Rows) -> Floats:
        places, across = (cells * self._pitch).astype(np.float64), 1 - self.axis
        places[cells[:, self.axis] % 2 == self.shifted, across] += self._tip[across]
        return places

    def _union(self, cells: Rows) -> Any:
        """The cells' area on the screen, where their corners are whole numbers and meet exactly."""
        corners = shapely.get_coordinates(self._outline) + self._in_pixels(cells)[:, None]
        return shapely.simplify(shapely.union_all(shapely.polygons(corners)), 0)


def grid_of(document: Table) -> Grid:
    """The grid of a map."""
    known = ("orthogonal", "isometric", "oblique", "staggered", "hexagonal")
    orientation = _one_of(document, "orientation", known)
    if orientation in known[:3]:
        width, height = (whole(document, key, least=1) for key in ("tilewidth", "tileheight"))
        if orientation != "oblique":
            return (Isometric if orientation == "isometric" else Orthogonal)(width, height)
        skew = real(document, "skewx", 0), real(document, "skewy", 0)
        if math.isclose(skew[0] * skew[1], width * height):
            raise InputError("skewx and skewy flatten every tile to a line")
        return Oblique(width, height, skew)
    width, height = (whole(document, key, least=2) for key in ("tilewidth", "tileheight"))
    axis = int(_one_of(document, "staggeraxis", ("y", "x")) == "y")
    shifted = int(_one_of(document, "staggerindex", ("odd", "even")) == "odd")
    is_hexagonal = orientation == "hexagonal"
    side = whole(document, "hexsidelength", 0, least=0) if is_hexagonal else 0
    if side > (width, height)[axis]:
        raise InputError(f"hexsidelength: {side} is more than a tile's {(width, height)[axis]}")
    return Staggered(width, height, axis, shifted, side, is_hexagonal)


def _one_of(document: Table, key: str, known: tuple[str, ...]) -> str:
    """A value among those known, of which the first is the default."""
    if (value := text(document, key, known[0])) not in known:
        raise InputError(unknown(key, value, known))
    return value
