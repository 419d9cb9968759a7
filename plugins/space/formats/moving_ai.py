"""Grids in the format of the Moving AI Lab's pathfinding benchmarks."""

from __future__ import annotations

import re
from pathlib import Path

import attrs
import numpy as np
import shapely
from numpy.typing import NDArray

from outwit import InputError, quote, read_text
from outwit.plugins.space.formats.loading import LevelFormat
from outwit.plugins.space.geometry.cells import MAX_CELLS, rectangles_of
from outwit.plugins.space.geometry.frame import Frame
from outwit.plugins.space.geometry.parts import BLOCKS, Floor, Obstacle
from outwit.plugins.space.geometry.points import positive
from outwit.plugins.space.level.level import Level, Reading, as_grid

_WALL_HEIGHT = 10.0
_OPEN = ".GS"
_LAYERS = (("walls", "@O", BLOCKS), ("trees", "T", BLOCKS), ("water", "W", frozenset({"movement"})))
_TERRAIN = _OPEN + "".join(letters for _, letters, _ in _LAYERS)
_STRANGER = re.compile(f"[^{_TERRAIN}]")


@attrs.frozen
class MovingAI(LevelFormat):
    """Moving AI grids, with y down.

    Trees (T) and cells out of bounds (@, O) are walls 10 m tall, water (W) blocks movement
    alone, and ground (., G) and swamp (S) are open.

    Parameters:
        tile_size: The side of a cell, in metres.
    """

    name = "moving_ai"
    suffixes = (".map",)

    tile_size: float = attrs.field(default=1.0, validator=positive)

    def load(self, path: Path) -> Level:
        lines = [line.rstrip() for line in read_text(path).rstrip().split("\n")]
        width, height, first = _header(lines)
        cells = _cells(lines, first, width, height)
        obstacles = [
            Obstacle(box, _WALL_HEIGHT, blocks=blocks, layer=layer)
            for layer, letters, blocks in _LAYERS
            for box in rectangles_of(np.isin(cells, list(letters.encode())), self.tile_size)
        ]
        floor = Floor(shapely.box(0, 0, width * self.tile_size, height * self.tile_size))
        level = Level([floor], obstacles, frame=Frame(scale=self.tile_size, y_down=True))
        level.readings = tuple(
            Reading(f"cells {letter}", meaning, count)
            for letters, meaning in ((_OPEN, "floor"), *((each[1], each[0]) for each in _LAYERS))
            for letter in letters
            if (count := int((cells == ord(letter)).sum()))
        )
        kinds = {
            letter: {"height": _WALL_HEIGHT, "blocks": blocks, "layer": layer}
            for layer, letters, blocks in _LAYERS
            for letter in letters
        }
        return as_grid(level, self.tile_size, kinds)


def _header(lines: list[str]) -> tuple[int, int, int]:
    """The width, the height, and the index of the first line of cells."""
    sizes: dict[str, int] = {}
    for number, line in enumerate(lines, start=1):
        words = line.lower().split()
        if words == ["map"]:
            break
        if len(words) == 2 and words[0] in ("width", "height") and words[0] not in sizes:
            if not re.fullmatch("[0-9]{1,12}", words[1]) or not int(words[1]):
                raise InputError(
                    f"line {number}: {words[0]} must be 1 or more, got {quote(words[1])}"
                )
            sizes[words[0]] = int(words[1])
        elif words and words[0] != "type":
            raise InputError(
                f"line {number}: expected a Moving AI header (type, height, width, map), "
                f"got {quote(line)}"
            )
    else:
        raise InputError(f"line {len(lines)}: the file ends before the line 'map'; it is truncated")
    for needed in ("height", "width"):
        if needed not in sizes:
            raise InputError(f"line {number}: the header gives no {needed}")
    if sizes["width"] * sizes["height"] > MAX_CELLS:
        raise InputError(
            f"header: {sizes['width']} x {sizes['height']} is over the limit, {MAX_CELLS:,} cells"
        )
    return sizes["width"], sizes["height"], number


def _cells(lines: list[str], first: int, width: int, height: int) -> NDArray[np.uint8]:
    rows = lines[first:]
    for number, row in enumerate(rows[:height], start=first + 1):
        if stranger := _STRANGER.search(row):
            raise InputError(
                f"line {number}, column {stranger.start() + 1}: unknown terrain "
                f"{quote(stranger.group())}; known: {' '.join(_TERRAIN)}"
            )
        if len(row) != width:
            cut = "; the file is truncated" if number == len(lines) and len(row) < width else ""
            raise InputError(
                f"line {number}: the row has {len(row)} cells, but the width is {width}{cut}"
            )
    if len(rows) < height:
        raise InputError(
            f"line {len(lines)}: the file ends after {len(rows)} of {height} rows; it is truncated"
        )
    if len(rows) > height:
        raise InputError(
            f"line {first + height + 1}: there are more rows than the height, {height}"
        )
    return np.frombuffer("".join(rows).encode(), dtype=np.uint8).reshape(height, width)
