"""Levels that are put together from several: those of an LDtk project, or a Tiled world's maps."""

from __future__ import annotations

from typing import Any

import attrs
import numpy as np
import shapely

from outwit.plugins.space.geometry.frame import Frame
from outwit.plugins.space.geometry.points import Floats
from outwit.plugins.space.level.level import Level


@attrs.frozen
class Sublevel:
    """One of an editor's levels or maps, as it lies in our level.

    Attributes:
        name: What the editor calls it.
        origin: Where its own (0, 0) is, in metres.
        floor: Its area, in metres.
        world_position: Where the editor's world has it, in pixels. A linear world has none.
    """

    name: str
    origin: tuple[float, float]
    floor: Any
    world_position: tuple[float, float] | None

    def as_data(self, frame: Frame) -> dict[str, Any]:
        """Its name and place as plain data, with `origin` in a frame's units."""
        return {
            "name": self.name,
            "origin": (frame.to_file(self.origin).round(6) + 0.0).tolist(),
            "world_position": self.world_position and list(self.world_position),
        }


class JoinedLevel(Level):
    """A level that remembers which of an editor's levels it was made of."""

    sublevels: tuple[Sublevel, ...] = ()

    def __init__(self, sublevels: tuple[Sublevel, ...], *parts: Any, **options: Any) -> None:
        super().__init__(*parts, **options)
        self.sublevels = sublevels


def sublevels_of(level: Level) -> tuple[Sublevel, ...]:
    """The editor's levels or maps that a level was made of. Most formats have none."""
    return level.sublevels if isinstance(level, JoinedLevel) else ()


def sublevels_at(level: Level, points: Floats) -> list[Sublevel]:
    """For each point, the first sublevel that it is in, or else the nearest. There must be some."""
    sublevels = sublevels_of(level)
    tree = shapely.STRtree([each.floor for each in sublevels])
    rows, found = tree.query_nearest(np.asarray(shapely.points(points[:, :2])))
    first = np.full(len(points), len(sublevels))
    np.minimum.at(first, rows, found)
    return [sublevels[index] for index in first]
