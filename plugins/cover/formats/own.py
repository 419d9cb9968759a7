"""Our own level format."""

from __future__ import annotations

from pathlib import Path
from typing import Literal

import attrs
import shapely

from outwit.core.files import FORMAT, read_document, without_format
from outwit.core.schema import Misfit, at, convert
from outwit.plugins.cover.formats.loading import LevelFormat
from outwit.plugins.cover.level import Level
from outwit.plugins.cover.parts import CoverNode, Floor, Frame, Link, Obstacle

Ring = tuple[tuple[float, ...], ...]


@attrs.frozen(kw_only=True)
class ShapeTable:
    """An area: a `box` by two opposite corners, or a `polygon`; either with `holes`."""

    box: tuple[float, float, float, float] | None = None
    polygon: Ring | None = None
    holes: tuple[Ring, ...] = ()

    def shape(self, widths: tuple[int, ...] = (2,)) -> shapely.Polygon:
        """The polygon, whose corners may have any one of these numbers of coordinates."""
        if self.box is not None and self.polygon is None:
            outline = tuple(shapely.box(*self.box).exterior.coords)
        elif self.polygon is not None and self.box is None:
            outline = self.polygon
        else:
            raise Misfit("give either `box` or `polygon`")
        width = len(outline[0]) if outline and len(outline[0]) in widths else widths[0]
        with at("polygon"):
            _check_ring(outline, width)
        for index, hole in enumerate(self.holes):
            with at("holes", index):
                _check_ring(hole, width)
        return shapely.Polygon(outline, self.holes)


def _check_ring(ring: Ring, width: int) -> None:
    if len(ring) < 3:
        raise Misfit(f"needs at least 3 corners, got {len(ring)}")
    for index, corner in enumerate(ring):
        if len(corner) != width:
            raise Misfit(f"expected [{', '.join('xyz'[:width])}], got {list(corner)}", index)


@attrs.frozen(kw_only=True)
class _FloorTable(ShapeTable):
    height: float = 0.0

    def build(self) -> Floor:
        return Floor(self.shape(widths=(2, 3)), self.height)


@attrs.frozen(kw_only=True)
class _ObstacleTable(ShapeTable):
    height: float = 3.0
    base: float = 0.0
    blocks: tuple[Literal["movement", "sight", "bullets"], ...] = ("movement", "sight", "bullets")
    layer: str = "default"
    name: str | None = None

    def build(self) -> Obstacle:
        return Obstacle(
            self.shape(),
            self.height,
            self.base,
            blocks=self.blocks,
            layer=self.layer,
            name=self.name,
        )


@attrs.frozen(kw_only=True)
class LevelTable:
    """A level as its file gives it. Within a scenario it need not repeat `format`."""

    format: int = FORMAT
    floors: tuple[_FloorTable, ...]
    obstacles: tuple[_ObstacleTable, ...] = ()
    links: tuple[Link, ...] = ()
    cover_nodes: tuple[CoverNode, ...] = ()
    step_height: float = 0.4
    headroom: float = 1.8
    y_down: bool = False

    def build(self) -> Level:
        """The level."""
        without_format({"format": self.format}, "the level")
        floors, obstacles = [], []
        for index, floor in enumerate(self.floors):
            with at("floors", index):
                floors.append(floor.build())
        for index, obstacle in enumerate(self.obstacles):
            with at("obstacles", index):
                obstacles.append(obstacle.build())
        return Level(
            floors,
            obstacles,
            self.links,
            cover_nodes=self.cover_nodes,
            step_height=self.step_height,
            headroom=self.headroom,
            frame=Frame(y_down=self.y_down),
        )


@attrs.frozen
class OwnFormat(LevelFormat):
    """outwit's own levels, as TOML or JSON."""

    name = "outwit"
    suffixes = (".toml", ".json")

    def load(self, path: Path) -> Level:
        table: LevelTable = convert(read_document(path), LevelTable)
        return table.build()
