"""Our own level format."""

from __future__ import annotations

from pathlib import Path
from typing import Literal

import attrs

from outwit import at_key, read_table, reading
from outwit.plugins.space.formats.fields import json_keys
from outwit.plugins.space.formats.loading import LevelFormat
from outwit.plugins.space.formats.tables import MarkerTables, ShapeTable
from outwit.plugins.space.geometry.frame import Frame
from outwit.plugins.space.geometry.parts import Door, Floor, Link, Obstacle
from outwit.plugins.space.level.level import Level

# Keys that tell of the other formats that use JSON.
_FOREIGN = {"jsonVersion", "tilewidth", "type", "level_hash"}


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
class _DoorTable(_ObstacleTable):
    is_open: bool = False
    opening_time: float = 0.0
    muffling: float = 5.0

    def build(self) -> Door:
        fields = attrs.asdict(super().build(), recurse=False)
        return Door(
            **fields, is_open=self.is_open, opening_time=self.opening_time, muffling=self.muffling
        )


@attrs.frozen(kw_only=True)
class LevelTable(MarkerTables):
    """A level as its file gives it. Within a scenario it need not repeat `format`."""

    format: int = 1
    floors: tuple[_FloorTable, ...]
    obstacles: tuple[_ObstacleTable, ...] = ()
    doors: tuple[_DoorTable, ...] = ()
    links: tuple[Link, ...] = ()
    step_height: float = 0.4
    headroom: float = 1.8
    y_down: bool = False

    def build(self) -> Level:
        """The level."""
        with reading("the level"):
            read_table({"format": self.format})
        floors, obstacles = [], []
        for index, floor in enumerate(self.floors):
            with at_key("floors", index):
                floors.append(floor.build())
        for key in ("obstacles", "doors"):
            for index, obstacle in enumerate(getattr(self, key)):
                with at_key(key, index):
                    obstacles.append(obstacle.build())
        return Level(
            floors,
            obstacles,
            self.links,
            markers=self.all_markers(),
            step_height=self.step_height,
            headroom=self.headroom,
            frame=Frame(y_down=self.y_down),
        )


@attrs.frozen
class OwnFormat(LevelFormat):
    """outwit's own levels, as TOML or JSON."""

    name = "outwit"
    suffixes = (".toml", ".json")

    @classmethod
    def claims(cls, path: Path) -> bool:
        keys = json_keys(path).keys()
        return super().claims(path) and ("floors" in keys or _FOREIGN.isdisjoint(keys))

    def load(self, path: Path) -> Level:
        return read_table(path, LevelTable).build()
