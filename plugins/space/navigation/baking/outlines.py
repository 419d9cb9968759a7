"""The edge of a baked mesh's walkable area, as arrays."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from outwit.plugins.space.geometry.points import Floats, unit
from outwit.plugins.space.geometry.shapes import Rows, cross
from outwit.plugins.space.navigation.baking.mesh import Mesh, lifted
from outwit.plugins.space.navigation.baking.seams import NO_TWIN


class Outline(NamedTuple):
    """(n, 2, 3) edges with the walkable side on their left, and the row of the one after each."""

    edges: Floats
    following: Rows

    @classmethod
    def of(cls, mesh: Mesh) -> Outline:
        """That of a mesh."""
        cells, corners = np.divmod(np.flatnonzero(mesh.twins == NO_TWIN), 3)
        nodes = mesh.corners[np.column_stack((3 * cells + corners, 3 * cells + (corners + 1) % 3))]
        leaving = np.zeros(len(mesh.points), np.intp)
        leaving[nodes[:, 0]] = np.arange(len(nodes))
        return cls(lifted(mesh, cells, mesh.points[nodes]), leaving[nodes[:, 1]])

    @property
    def directions(self) -> Floats:
        """(n, 2) unit vectors along the edges."""
        return unit(self.edges[:, 1, :2] - self.edges[:, 0, :2])

    @property
    def turns(self) -> Floats:
        """The degrees turned at each edge's end. Around the corner of an obstacle it is below 0."""
        here = self.directions
        after = here[self.following]
        return np.asarray(np.degrees(np.arctan2(cross(here, after), (here * after).sum(axis=1))))
