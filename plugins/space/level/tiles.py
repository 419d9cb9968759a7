"""Levels that are grids: reading cells, and the obstacle that a kind of cell stands for."""

from __future__ import annotations

import numbers
from collections.abc import Hashable, Mapping, Sequence
from typing import Any

import attrs
import numpy as np
import shapely
from numpy.typing import ArrayLike, NDArray

from outwit import InputError, at_key, quote, unknown
from outwit.plugins.space.geometry.cells import MAX_CELLS, rectangles_of
from outwit.plugins.space.geometry.layout import Layout
from outwit.plugins.space.geometry.parts import Floor, Obstacle
from outwit.plugins.space.navigation.grids.raster import tiles_around

Cells = ArrayLike | Sequence[str]
Kinds = Mapping[Any, Mapping[str, Any]]

_KEYWORDS = [field.name for field in attrs.fields(Obstacle) if field.name != "shape"]


@attrs.frozen(eq=False)
class Tiles:
    """The square tiles of a flat level.

    Attributes:
        columns, rows: The tiles' x and y. Tile (x, y) has its least corner at (x, y) * size.
        kinds: For each value of a cell that is not floor, an obstacle of any shape.
    """

    size: float
    columns: range
    rows: range
    kinds: Mapping[Hashable, Obstacle]

    @classmethod
    def of(cls, layout: Layout, size: float, kinds: Mapping[Hashable, Obstacle]) -> Tiles:
        """The tiles that hold a layout's floors."""
        left, top, columns, rows = tiles_around(layout.floors, size)
        return cls(size, range(left, left + columns), range(top, top + rows), kinds)

    def check_size(self) -> None:
        """Refuse tiles that are too many to walk on, as those of maps that lie far apart may be."""
        if (count := len(self.columns) * len(self.rows)) > MAX_CELLS:
            raise InputError(f"the level spans {count:,} tiles; the limit is {MAX_CELLS:,}")

    def square(self, x: Any, y: Any) -> shapely.Polygon:
        """The area of one tile."""
        if not (isinstance(x, numbers.Integral) and isinstance(y, numbers.Integral)):
            raise InputError(f"expected a tile's x and y as whole numbers, got {quote((x, y))}")
        (column, row), size = (int(x), int(y)), self.size
        if column not in self.columns or row not in self.rows:
            raise InputError(
                f"the tile ({x}, {y}) is off the grid, which runs from "
                f"{self.columns[0], self.rows[0]} to {self.columns[-1], self.rows[-1]}"
            )
        return shapely.box(column * size, row * size, (column + 1) * size, (row + 1) * size)

    def kind(self, value: Any) -> Obstacle | None:
        """The obstacle for a cell's value, or for the keywords of one. None is floor."""
        if isinstance(value, Mapping):
            return _obstacle_of(value)
        if not isinstance(value, Hashable):
            raise InputError(f"expected the value of a cell, got {quote(value)}")
        is_comparable = any(isinstance(value, str) == isinstance(each, str) for each in self.kinds)
        if value and not is_comparable:
            raise InputError(
                f"the level has no kind of cell like {quote(value)}; pass 0 for floor, "
                + "".join(f"{quote(each)}, " for each in self.kinds)
                + 'or the keywords of an Obstacle, such as {"height": 3}'
            )
        return self.kinds.get(value)


def kinds_of(kinds: Kinds) -> dict[Hashable, Obstacle]:
    """Check the kinds of cell, and make an obstacle of each."""
    if not isinstance(kinds, Mapping):
        raise InputError(f'kinds: expected a table like {{1: {{"height": 3}}}}, got {quote(kinds)}')
    checked = {}
    for value, keywords in kinds.items():
        with at_key("kinds", str(value)):
            checked[value] = _obstacle_of(keywords)
    return checked


def parts_of(
    cells: Cells, kinds: Mapping[Hashable, Obstacle], size: float
) -> tuple[Floor, list[Obstacle]]:
    """The floor under some cells, and few obstacles that cover those of each kind."""
    grid, obstacles = _as_array(cells), []
    for value, kind in kinds.items():
        if grid.dtype != object and isinstance(value, str) != (grid.dtype.kind == "U"):
            sort = "text" if grid.dtype.kind == "U" else "numbers"
            raise InputError(f"kinds: no cell can be {quote(value)}, since the cells are {sort}")
        obstacles += [attrs.evolve(kind, shape=box) for box in rectangles_of(grid == value, size)]
    return Floor(shapely.box(0, 0, grid.shape[1] * size, grid.shape[0] * size)), obstacles


def _obstacle_of(keywords: Any) -> Obstacle:
    if not isinstance(keywords, Mapping):
        raise InputError(f'expected keywords such as {{"height": 3}}, got {quote(keywords)}')
    for name in (name for name in keywords if name not in _KEYWORDS):
        raise InputError(unknown("keyword", name, _KEYWORDS))
    return Obstacle(shapely.box(0, 0, 1, 1), **keywords)


def _as_array(cells: Any) -> NDArray[Any]:
    if isinstance(cells, str):
        cells = cells.strip("\r\n").splitlines()
    if isinstance(cells, Sequence):
        cells = [list(row.rstrip("\r\n")) if isinstance(row, str) else row for row in cells]
        widths = [len(row) if hasattr(row, "__len__") else 0 for row in cells]
        for y in (y for y, width in enumerate(widths) if width != widths[0]):
            raise InputError(f"cells: row {y} has {widths[y]} cells, but row 0 has {widths[0]}")
    grid = np.asarray(cells)
    if grid.ndim != 2 or not grid.size or grid.dtype.kind not in "biufUO":
        raise InputError(f"cells: expected rows of numbers or of text, got {quote(cells)}")
    if grid.size > MAX_CELLS:
        raise InputError(f"cells: there are {grid.size:,}; the limit is {MAX_CELLS:,}")
    return grid
