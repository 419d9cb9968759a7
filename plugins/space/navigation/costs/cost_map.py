"""What each metre costs one agent at one moment, and what a route costs in all."""

from __future__ import annotations

import functools
import itertools
from collections.abc import Iterable
from typing import Any, NamedTuple

import attrs
import numpy as np
import shapely

from outwit.plugins.space.geometry.caching import cached_property
from outwit.plugins.space.geometry.grid import Grid, build_grid
from outwit.plugins.space.geometry.points import Bools, Floats, read_only
from outwit.plugins.space.geometry.shapes import as_shapes, convex_pieces, edges_of
from outwit.plugins.space.navigation.routes import Path, Routes, Traced, arrays_of
from outwit.plugins.space.navigation.weights.field import (
    HIGH_WEIGHT,
    OUTLINE_WAYS,
    PIECES,
    RADIUS,
    SPHERE_WEIGHT,
    Field,
    route_surcharges,
    view_surcharges,
)
from outwit.plugins.space.navigation.weights.view import NO_VIEW, View
from outwit.plugins.space.sight import Sight

# A route's exposure is priced from samples this many metres apart; farther if it is very long.
_SAMPLE_SPACING, _MOST_SAMPLES = 0.25, 4000


class Areas(NamedTuple):
    """Polygons with weights.

    Attributes:
        triangles, grid: As in a `Field`.
        boundaries: (n, 6): the x and y of an edge's two ends, with the cheaper side on its left,
            and the heights between which it applies.
        least: The lowest of the weights and 1.
    """

    triangles: Floats
    grid: Grid
    boundaries: Floats
    least: float

    @classmethod
    def of(cls, areas: Iterable[tuple[Any, float, float, float]]) -> Areas:
        """Each is a valid shape, the lowest and highest feet that it applies to, and a weight."""
        alike: dict[tuple[float, ...], list[Any]] = {}
        for shape, *traits in areas:
            alike.setdefault(tuple(traits), []).append(shape)
        triangles, boundaries = [np.empty((0, 9))], [np.empty((0, 6))]
        for (low, high, weight), shapes in alike.items():
            whole = shapely.simplify(shapely.union_all(shapes), 0.0)
            corners, edges = _triangles(whole).reshape(-1, 6), edges_of(whole)
            edges = (edges[:, ::-1] if weight > 1 else edges).reshape(-1, 4)
            triangles.append(np.hstack((corners, np.full((len(corners), 3), (low, high, weight)))))
            boundaries.append(np.hstack((edges, np.full((len(edges), 2), (low, high)))))
        rows = np.concatenate(triangles)
        firsts = np.arange(0, 3 * len(rows) + 1, 3, dtype=np.int32)
        grid = build_grid(rows[:, :6].reshape(-1, 2), firsts, 1)
        return cls(rows, grid, np.concatenate(boundaries), float(rows[:, 8].min(initial=1.0)))


def _triangles(shape: Any) -> Floats:
    corners, counts, _ = convex_pieces(as_shapes([shape]))
    firsts = (np.cumsum(counts) - counts).repeat(counts - 2)
    seconds = np.arange(len(firsts)) + 2 * np.arange(len(counts)).repeat(counts - 2) + 1
    fans: Floats = corners[np.column_stack((firsts, seconds, seconds + 1))]
    return fans


_NO_GRID = build_grid(np.empty((0, 2)), np.zeros(1, np.int32), 1)
NO_AREAS = Areas(np.empty((0, 9)), _NO_GRID, np.empty((0, 6)), 1.0)
NO_OUTLINES = np.empty((0, *OUTLINE_WAYS.shape))


@attrs.frozen(eq=False)
class Watch:
    """The weight of a metre where any of some eyes has a line to a body, at any of some heights."""

    weight: float
    sight: Sight
    eyes: Floats
    heights: tuple[float, ...]

    def sees(self, feet: Floats) -> Bools:
        """Whether a body is in view at each of (n, 3) points."""
        return self.sight.seen(self.eyes, feet, self.heights)


@attrs.frozen(eq=False)
class CostMap:
    """The weights that one agent's routes are found by.

    Attributes:
        spheres: As in a `Field`, in any order.
        outlines: As in a `Field`, for the first so many spheres.
    """

    areas: Areas
    spheres: Floats
    watch: Watch | None = None
    outlines: Floats = NO_OUTLINES

    @property
    def has_only_costly_spheres(self) -> bool:
        """Whether nothing else costs, and routes go round each sphere if they can."""
        if len(self.areas.triangles) or self.watch is not None:
            return False
        return min(self.spheres[:, SPHERE_WEIGHT].tolist(), default=0.0) >= HIGH_WEIGHT

    def field(self, view: View = NO_VIEW, margin: float = 0.0) -> Field:
        """What the kernels take, for one thread to use, with the spheres grown by a margin."""
        order = self.spheres[:, 0].argsort(kind="stable")
        areas, spheres, outlines = self.areas, self.spheres.take(order, 0), self.outlines
        spheres[:, RADIUS] += margin
        view_weight = self.watch.weight if self.watch else 1.0
        least = min(areas.least, view_weight, *spheres[:, SPHERE_WEIGHT].tolist())
        spans = np.empty((2 * len(spheres) + PIECES * len(outlines) + len(areas.triangles), 4))
        widest = max(spheres[:, RADIUS].tolist(), default=0.0)
        return Field(
            least,
            spheres,
            widest,
            margin,
            outlines,
            order,
            areas.triangles,
            areas.grid,
            view_weight,
            view,
            spans,
        )

    def costs(self, routes: Routes) -> Floats:
        """The weighted length of each route, or infinity where there is none."""
        weights, extras = self.field(), np.empty(len(routes))
        route_surcharges(weights, *arrays_of(routes), extras)
        if self.watch is not None:
            lengths = np.where(routes.reachable, routes.lengths, 0.0)
            samples, counts = routes.samples(
                max(_SAMPLE_SPACING, lengths.max(initial=0.0) / _MOST_SAMPLES)
            )
            seen = np.flatnonzero(self.watch.sees(samples))
            rates = np.empty(len(seen))
            view_surcharges(weights, samples[seen], rates)
            totals = np.bincount(counts.cumsum().searchsorted(seen, "right"), rates, len(routes))
            extras += totals * lengths / np.maximum(counts, 1)
        costs: Floats = routes.lengths + extras
        return costs

    def priced(self, routes: Routes) -> Routes:
        """The same routes, with their costs."""
        return _PricedRoutes(routes, self)

    def priced_path(self, path: Path) -> Path:
        """The same path, with its cost."""
        return attrs.evolve(path, cost=float(self.costs(as_routes(path))[0]))


def as_routes(*paths: Path) -> Routes:
    """A batch of one or more paths."""
    offsets = np.array([0, *itertools.accumulate(len(path.points) for path in paths)], np.int32)
    traced = Traced(np.concatenate([path.points for path in paths]), offsets)
    return Routes(np.array([path.length for path in paths]), lambda: traced)


class _PricedRoutes(Routes):
    """Routes whose costs a cost map works out when they are first read."""

    def __init__(self, routes: Routes, cost_map: CostMap) -> None:
        super().__init__(routes.lengths, functools.partial(arrays_of, routes))
        self.detoured, self._cost_map = routes.detoured, cost_map

    @cached_property
    def costs(self) -> Floats:
        return read_only(self._cost_map.costs(self))
