"""The level: floors, obstacles, links and markers, and the services baked from them."""

from __future__ import annotations

import functools
import threading
from collections.abc import Iterable
from typing import Any, TypeVar

import numpy as np
import shapely
from numpy.typing import ArrayLike

from outwit.core.errors import InputError, quote
from outwit.plugins.cover.layout import Layout, height_on
from outwit.plugins.cover.navigation import MeshNavigation, Navigation
from outwit.plugins.cover.parts import CoverNode, Floor, Frame, Link, Obstacle
from outwit.plugins.cover.points import Floats, as_number, as_point, as_points, unit
from outwit.plugins.cover.shapes import Box
from outwit.plugins.cover.sight import LevelSight
from outwit.plugins.cover.tolerances import MAX_RADIUS

_T = TypeVar("_T")


class Level:
    """A place to hide in. It never changes, so any number of searches can read it at once.

    Shapes may overlap and cross themselves.

    Args:
        floors: Surfaces to walk on.
        obstacles: Upright solids.
        links: Ladders and drops.
        cover_nodes: Hiding spots that a designer placed.
        step_height: The greatest difference in height that a body walks over between two floors.
        headroom: The height that a body needs above a floor.
        frame: How the level's metres relate to its file.

    >>> level = Level([Floor(shapely.box(0, 0, 10, 10))], [Obstacle(shapely.box(4, 0, 5, 4))])
    >>> level.navigation(radius=0).path((1, 0), (8, 0)).length
    11.0
    >>> level.sight.clear([(1, 1, 1.7)], [(8, 1, 1.7)])
    array([False])
    """

    def __init__(
        self,
        floors: Iterable[Floor],
        obstacles: Iterable[Obstacle] = (),
        links: Iterable[Link] = (),
        *,
        cover_nodes: Iterable[CoverNode] = (),
        step_height: float = 0.4,
        headroom: float = 1.8,
        frame: Frame | None = None,
    ) -> None:
        self.floors = all_of(Floor, floors, "floors")
        self.obstacles = all_of(Obstacle, obstacles, "obstacles")
        self.links = all_of(Link, links, "links")
        self.cover_nodes = all_of(CoverNode, cover_nodes, "cover_nodes")
        self.headroom = as_number(headroom, "headroom", 0.01)
        self.step_height = as_number(step_height, "step_height", 0, self.headroom / 2)
        self.frame = frame or Frame()
        self._layout = Layout.of(self.floors, self.obstacles)
        self._navigations: dict[float, Navigation] = {}
        self._baking = threading.RLock()

    def __repr__(self) -> str:
        return f"<Level with {len(self.floors)} floors and {len(self.obstacles)} obstacles>"

    def __getstate__(self) -> dict[str, Any]:
        return {key: value for key, value in vars(self).items() if key != "_baking"}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, _baking=threading.RLock())

    @property
    def bounds(self) -> Box:
        """The least x and y, and the greatest x and y, of its floors and obstacles."""
        return self._layout.bounds

    @functools.cached_property
    def sight(self) -> LevelSight:
        """Line-of-sight queries, in 3D and in batches."""
        return LevelSight(self)

    def navigation(self, radius: float = 0.4) -> Navigation:
        """Paths for a body of this radius. The first call for each radius bakes its mesh."""
        if (navigation := self._navigations.get(radius)) is None:
            radius = as_number(radius, "radius", 0, MAX_RADIUS)
            with self._baking:
                navigation = self._navigations.get(radius) or MeshNavigation(self, radius)
                self._navigations[radius] = navigation
        return navigation

    def ground(self, points: ArrayLike) -> Floats:
        """Points as (n, 3). An (x, y) gets the z of the lowest floor there with room to stand.

        Where there is no floor, it gets the z of the nearest one. An (x, y, z) stays as it is.
        """
        try:
            given = as_points(points, widths=(2, 3))
        except InputError:
            if not isinstance(points, list | tuple):
                raise
            mixed = [as_point(point, f"points[{row}]") for row, point in enumerate(points)]
            return np.concatenate([self.ground(point) for point in mixed])
        if given.shape[1] == 3:
            return given
        grounded, missed = self.sight.floor_under(given)
        if missed:
            off = np.flatnonzero(np.isnan(grounded[:, 2]))
            spots = shapely.points(given[off])
            nearest = self._floor_tree.nearest(spots)
            lines = shapely.shortest_line(self._layout.floors[nearest], spots)
            grounded[off, 2] = height_on(
                self._layout.planes[nearest], shapely.get_coordinates(lines)[::2]
            )
        return grounded

    @functools.cached_property
    def _node_arrays(self) -> tuple[Floats, Floats]:
        directions = [(*(node.direction or (0.0, 0.0)), 0.0)[:3] for node in self.cover_nodes]
        positions = self.ground([node.position for node in self.cover_nodes])
        return positions, unit(as_points(directions))

    @functools.cached_property
    def _floor_tree(self) -> shapely.STRtree:
        return shapely.STRtree(self._layout.floors)


def all_of(kind: type[_T], items: Iterable[_T], what: str) -> tuple[_T, ...]:
    """The items as a tuple, each of which must be of this kind."""
    if not isinstance(items, Iterable):
        raise InputError(f"{what}: expected a list of {kind.__name__}, got {quote(items)}")
    listed = tuple(items)
    for index, item in enumerate(listed):
        if not isinstance(item, kind):
            raise InputError(f"{what}[{index}]: expected {kind.__name__}, got {quote(item)}")
    return listed
