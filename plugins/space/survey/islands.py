"""The separate areas that a body can walk in."""

from __future__ import annotations

import numpy as np
from numpy.typing import ArrayLike

from outwit.plugins.space.geometry.layout import height_on
from outwit.plugins.space.geometry.points import Floats
from outwit.plugins.space.geometry.shapes import Rows, cross
from outwit.plugins.space.level.level import Level
from outwit.plugins.space.navigation import MeshNavigation
from outwit.plugins.space.navigation.baking.mesh import NONE, open_cells
from outwit.plugins.space.navigation.mesh_navigation import mesh_of


class Islands:
    """A level's islands for one radius. A link joins two, whichever way it leads.

    Attributes:
        triangles: (n, 3, 2): where the body's centre can be.
        planes: The (a, b, c) of each triangle.
        middles: (n, 3): the middle of each triangle.
        numbers: For each triangle, its island, from 0.
        areas: Of each island, in square metres, seen from above.
    """

    def __init__(self, level: Level, radius: float) -> None:
        navigation = level.navigation(radius)
        assert isinstance(navigation, MeshNavigation)
        self.level, self.radius, self.navigation = level, radius, navigation
        mesh, islands = mesh_of(navigation), navigation.network.islands
        cells = open_cells(mesh)
        self.triangles: Floats = mesh.points[mesh.corners.reshape(-1, 3)[cells]]
        self.planes: Floats = mesh.planes[cells]
        middles = self.triangles.mean(axis=1)
        self.middles = np.column_stack((middles, height_on(self.planes, middles)))
        self.numbers: Rows = np.unique(islands[cells], return_inverse=True)[1]
        # The last is for a point that is in no cell.
        self._by_cell = np.full(len(islands) + 1, NONE)
        self._by_cell[cells] = self.numbers
        a, b, c = self.triangles.transpose(1, 0, 2)
        self._sizes = cross(b - a, c - a) / 2
        self.areas: Floats = np.bincount(self.numbers, self._sizes).astype(np.float64)

    def at(self, points: ArrayLike) -> Rows:
        """The island that each point is on, or NONE."""
        return np.asarray(self._by_cell[self.navigation.locate(points)[1]])

    def point_on(self, island: int) -> Floats:
        """A point well within an island."""
        point: Floats = self.middles[np.argmax(self._sizes * (self.numbers == island))]
        return point
