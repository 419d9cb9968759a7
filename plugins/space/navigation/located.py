"""Queries that remember which cell of the mesh each point is in, to save looking it up again.

They take any navigation. One that is not a mesh has no cells, and answers by its public methods.
"""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from outwit.plugins.space.geometry.distinct import distinct_rows
from outwit.plugins.space.geometry.points import Floats, Ints
from outwit.plugins.space.geometry.shapes import Rows
from outwit.plugins.space.navigation.mesh_navigation import (
    MeshNavigation,
)
from outwit.plugins.space.navigation.router import MeshRouter
from outwit.plugins.space.navigation.routes import Routes
from outwit.plugins.space.navigation.service import Navigation, Router

RouterFactory = Callable[[float, float], Router]
"""Starts a search, given the longest route to find and how near most targets are."""


class Located(NamedTuple):
    """Points that were snapped to a mesh, and their cells. Nobody else holds these arrays."""

    navigation: MeshNavigation
    points: Floats
    cells: Ints

    def describes(self, navigation: Navigation, points: Floats) -> bool:
        """Whether these are still the very points that were snapped, to this same mesh.

        Kernels trust a cell, and whoever was handed the points may have edited them since.
        """
        return (
            navigation is self.navigation
            and type(points) is np.ndarray
            and points.dtype == self.points.dtype
            and points.shape == self.points.shape
            and points.tobytes() == self.points.tobytes()
        )

    def take(self, rows: Rows) -> Located:
        """Some of the rows."""
        return Located(self.navigation, self.points.take(rows, 0), self.cells.take(rows))


def snap(navigation: Navigation, points: Floats) -> tuple[Floats, Located | None]:
    """The points as `Navigation.snap` gives them, and their cells."""
    if not isinstance(navigation, MeshNavigation):
        return navigation.snap(points)[0], None
    snapped, cells = navigation.locate(points)
    return snapped.copy(), Located(navigation, snapped, cells)


def distinct_nearest(
    navigation: Navigation, points: Floats, reach: float, circle: tuple[float, float, float]
) -> tuple[Floats, Located | None]:
    """What `Navigation.nearest` finds within a circle (x, y, radius), each place once."""
    if isinstance(navigation, MeshNavigation):
        nearest, cells = navigation.locate_distinct(points, reach, circle)
        return nearest.copy(), Located(navigation, nearest, cells)
    nearest, found = navigation.nearest(points, reach)
    nearest = nearest[found & (np.hypot(*(nearest[:, :2] - circle[:2]).T) <= circle[2])]
    return nearest[distinct_rows(nearest)], None


def departure(navigation: Navigation, point: Floats, what: str) -> tuple[Floats, RouterFactory]:
    """The point as `Navigation.place` gives it, and a function that starts a search there."""
    if isinstance(navigation, MeshNavigation):
        network, placed = navigation.network, navigation.place_in_cell(point, what)
        return placed[0], functools.partial(MeshRouter, network, navigation.locate, placed)
    start = navigation.place(point, what)
    return start, functools.partial(_router_from, navigation, start)


def routes_to(router: Router, located: Located) -> Routes:
    """As `Router.to`, for a search on the mesh that the points were snapped to."""
    assert isinstance(router, MeshRouter)
    return router.to_cells(located.points, located.cells)


def _router_from(navigation: Navigation, start: Floats, max_length: float, _: float) -> Router:
    return navigation.router(start, max_length)
