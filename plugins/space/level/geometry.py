"""The shapes of one version of a level, and the indexes that are built over them."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from typing import ClassVar, Protocol, Self

import numpy as np
import shapely

from outwit.plugins.space.geometry.caching import cached_property
from outwit.plugins.space.geometry.layout import Layout, height_on
from outwit.plugins.space.geometry.parts import Door, Floor, Obstacle
from outwit.plugins.space.geometry.points import Floats
from outwit.plugins.space.geometry.shapes import Pieces, Shapes
from outwit.plugins.space.navigation import Navigation
from outwit.plugins.space.sight import LevelSight
from outwit.plugins.space.sight.prisms import Prisms, build_prisms


class LevelQueries(Protocol):
    """The queries of a `Level` that can find the floor under a point."""

    @property
    def sight(self) -> LevelSight: ...
    def navigation(self) -> Navigation: ...


class LevelGeometry:
    """A level's floors and obstacles. Each index is built when it is first needed.

    Attributes:
        layout: The floors and obstacles as arrays.
    """

    _pieces: Pieces | None = None
    # The members that stay valid after any change of obstacles, and after a door opens or shuts.
    _kept_on_change: ClassVar[tuple[str, ...]] = (
        "floors",
        "flat_height",
        "surfaces",
        "_floor_tree",
        "_pieces",
    )
    _kept_on_swing = ("prisms", "obstacle_tree")

    def __init__(
        self, floors: tuple[Floor, ...], obstacles: tuple[Obstacle, ...], layout: Layout
    ) -> None:
        self.floors, self.obstacles, self.layout = floors, obstacles, layout

    @property
    def wall_margin(self) -> float:
        """How far the walkable area stays from the walls even at radius 0, in metres."""
        return 0.0

    @cached_property
    def prisms(self) -> tuple[Prisms, Floats]:
        """The obstacles and floors as convex prisms. The next version reuses their pieces."""
        shapes = np.concatenate((self.layout.footprints, self.layout.floors))
        self._pieces = Pieces.of(shapes, self._pieces)
        return build_prisms(self.layout, self._pieces)

    @cached_property
    def flat_height(self) -> float | None:
        """The z of the floors if they are all flat and at one height, and otherwise None."""
        planes = self.layout.planes
        is_flat = len(planes) and (planes == (0.0, 0.0, planes[0, 2])).all()
        return planes.item(2) if is_flat else None

    @cached_property
    def surfaces(self) -> tuple[Shapes, Floats]:
        """The floors as polygons, and the plane of each."""
        return self.layout.floors, self.layout.planes

    @cached_property
    def obstacle_tree(self) -> shapely.STRtree:
        """A spatial index of the obstacles' footprints."""
        return shapely.STRtree(self.layout.footprints)

    @cached_property
    def _floor_tree(self) -> shapely.STRtree:
        return shapely.STRtree(self.surfaces[0])

    def floor_under(self, level: LevelQueries, points: Floats) -> tuple[Floats, int]:
        """Each (x, y) with its floor's z, or NaN if it has no floor; and how many have none."""
        return level.sight.floor_under(points)

    def nearest_floor_heights(self, points: Floats) -> Floats:
        """For each (x, y), the z of the nearest point of any floor."""
        spots = shapely.points(points)
        nearest = self._floor_tree.nearest(spots)
        floors, planes = self.surfaces
        lines = shapely.shortest_line(floors[nearest], spots)
        return height_on(planes[nearest], shapely.get_coordinates(lines)[::2])

    def fingerprint(self) -> Iterator[Floats]:
        """The numbers to hash in order to tell this geometry from another, an array per part."""
        for floor in self.floors:
            shape = shapely.normalize(shapely.force_3d(floor.shape))
            yield shapely.get_coordinates(shape, include_z=True) + (0.0, 0.0, floor.height)
        for each in self.obstacles:
            traits = (each.base, each.height, "movement" in each.blocking, "sight" in each.blocking)
            yield np.append(shapely.get_coordinates(shapely.normalize(each.shape)), traits)

    def changed(self, kept: Sequence[int], added: Sequence[Obstacle]) -> Self:
        """A copy that has only these rows of the obstacles, followed by the added ones."""
        obstacles = (*map(self.obstacles.__getitem__, kept), *added)
        layout = self.layout.changed(np.array(kept, dtype=np.intp), added)
        return self._copy(obstacles, layout, self._kept_on_change)

    def swung(self, doors: Mapping[int, Door]) -> Self:
        """A copy in which the doors at these rows have opened or shut."""
        obstacles = list(self.obstacles)
        for row, door in doors.items():
            obstacles[row] = door
        kept = self._kept_on_change + self._kept_on_swing
        return self._copy(tuple(obstacles), self.layout.swung(doors), kept)

    def _copy(self, obstacles: tuple[Obstacle, ...], layout: Layout, kept: Sequence[str]) -> Self:
        copy, members = object.__new__(type(self)), vars(self)
        vars(copy).update({name: members[name] for name in kept if name in members})
        copy.obstacles, copy.layout = obstacles, layout
        return copy
