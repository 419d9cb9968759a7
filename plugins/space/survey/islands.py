"""The separate areas that a body can walk in."""

from __future__ import annotations

import numpy as np
from numpy.typing import ArrayLike

from outwit.plugins.space.geometry.points import Floats
from outwit.plugins.space.geometry.shapes import Rows, cross
from outwit.plugins.space.level.level import Level
from outwit.plugins.space.navigation import MeshNavigation
from outwit.plugins.space.navigation.baking.mesh import NONE, lifted, open_cells
from outwit.plugins.space.navigation.mesh_navigation import mesh_of


class Islands:
    """A level's islands for one radius. A link joins two, whichever way it leads.

    Attributes:
        triangles: (n, 3, 2): where the body's centre can be.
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
        self._mesh, self._cells = mesh, cells
        self.middles = self.on_ground(np.arange(len(cells)), self.triangles.mean(axis=1))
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

    def on_ground(self, rows: Rows, points: Floats) -> Floats:
        """An (x, y) in each of some triangles, as an (x, y, z)."""
        return lifted(self._mesh, self._cells[rows], points[:, None])[:, 0]

    def point_on(self, island: int) -> Floats:
        """A point well within an island."""
        point: Floats = self.middles[np.argmax(self._sizes * (self.numbers == island))]
        return point
