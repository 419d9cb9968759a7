"""What a level was read as, and how a body of some radius can get about on it."""

from __future__ import annotations

import functools
from collections import Counter
from typing import Any

import attrs
import numpy as np
import shapely

from outwit.plugins.space.formats.sublevels import sublevels_of
from outwit.plugins.space.geometry.frame import Frame
from outwit.plugins.space.geometry.points import Floats
from outwit.plugins.space.geometry.shapes import Rows
from outwit.plugins.space.level.level import Level, Reading, internals_of
from outwit.plugins.space.survey.gaps import gaps_of
from outwit.plugins.space.survey.islands import Islands
from outwit.plugins.space.survey.ledges import Ledge, ledges_of


@attrs.frozen(slots=False)
class Survey:
    """The figures of a level for one body."""

    level: Level
    radius: float

    @functools.cached_property
    def _islands(self) -> Islands:
        return Islands(self.level, self.radius)

    @property
    def triangles(self) -> Floats:
        """(n, 3, 2): where the body's centre can be."""
        return self._islands.triangles

    @property
    def islands(self) -> Rows:
        """For each triangle, its island, from 0."""
        return self._islands.numbers

    @property
    def island_areas(self) -> Floats:
        """In square metres, seen from above."""
        return self._islands.areas

    @functools.cached_property
    def gaps(self) -> tuple[Floats, Floats]:
        """The middle and the width of each passage that is too narrow for the body."""
        return gaps_of(self.level, self.radius)

    @functools.cached_property
    def ledges(self) -> list[Ledge]:
        """Those that are a little too high to step onto, and separate two large islands."""
        return ledges_of(self._islands)

    def figures(self, frame: Frame) -> dict[str, Any]:
        """All of it as data, with places and areas in a frame's units. Degrees have no area."""
        level, (middles, widths) = self.level, self.gaps
        square = float(np.prod(np.broadcast_to(frame.scale, 2)))
        corners, digits = frame.to_file(np.reshape(level.bounds, (2, 2))), 7 if frame.origin else 3
        readings = level.readings or _contents(level)

        def place(point: Floats) -> Any:
            return (frame.to_file(point).round(digits) + 0.0).tolist()

        return {
            "read": [{"source": s, "count": n, "read_as": kind} for s, kind, n in readings if kind],
            "ignored": [{"source": s, "count": n} for s, kind, n in readings if not kind],
            "bounds": [*corners.min(axis=0).tolist(), *corners.max(axis=0).tolist()],
            "obstacle_area": shapely.union_all(internals_of(level).geometry.layout.footprints).area
            / square,
            "walkable_area": float(self.island_areas.sum()) / square,
            "radius": self.radius,
            "islands": len(self.island_areas),
            "gaps": [
                {"position": place(middle), "width": round(width, 3)}
                for middle, width in zip(middles, widths.tolist(), strict=True)
            ],
            "ledges": [
                {"position": place(position), "height": round(height, 3), "step_height": step}
                for position, height, step in self.ledges
            ],
            "levels": [each.as_data(frame) for each in sublevels_of(level)],
        }


def _contents(level: Level) -> list[Reading]:
    """Readings for a level whose format records none."""
    return [
        Reading(key, kind, count)
        for key in ("floors", "obstacles", "links", "markers")
        for kind, count in Counter(type(each).__name__ for each in getattr(level, key)).items()
    ]
