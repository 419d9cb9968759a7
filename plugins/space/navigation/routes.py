"""A path, and a batch of paths from one start."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

import attrs
import numpy as np
from numpy.typing import ArrayLike

from outwit import InputError, quote
from outwit.plugins.space.geometry.caching import cached_property
from outwit.plugins.space.geometry.grid import firsts_of
from outwit.plugins.space.geometry.points import (
    Bools,
    Floats,
    Ints,
    as_floats,
    as_number,
    as_points,
    read_only,
    same_array,
)
from outwit.plugins.space.geometry.shapes import Rows
from outwit.plugins.space.geometry.tolerances import MAX_SAMPLES
from outwit.plugins.space.navigation.searching import trace


@attrs.frozen(unsafe_hash=False)
class Path:
    """A way from one point to another.

    Attributes:
        points: (n, 3), with a point wherever it turns or its slope changes.
        length: Metres in the ground plane, plus the full length of any links.
        cost: The length, with each metre counted as the costs of the agent that found it say.
    """

    points: Floats = attrs.field(eq=same_array)
    length: float
    cost: float = attrs.field(default=attrs.Factory(lambda path: path.length, takes_self=True))


class Traced(NamedTuple):
    """`Routes.points` and `Routes.offsets`, known to fit each other and held by nobody else."""

    points: Floats
    offsets: Ints


class Routes:
    """Paths from one start to many targets. The points are worked out when first asked for.

    Its arrays are read-only, since every scorer reads the same ones.

    Attributes:
        lengths: (n,) metres, or infinity where there is no route.
    """

    def __init__(self, lengths: Floats, traced: Callable[[], tuple[Floats, Ints]]) -> None:
        self.lengths = read_only(lengths)
        self._count, self._trace = len(lengths), traced

    def __len__(self) -> int:
        return self._count

    @cached_property
    def reachable(self) -> Bools:
        """Which targets have a route."""
        return read_only(self.lengths < np.inf)

    @cached_property
    def costs(self) -> Floats:
        """(n,): the `cost` of each, or infinity. With no costs in play, they are the lengths."""
        return self.lengths

    @cached_property
    def detoured(self) -> Bools:
        """Whether each goes round by way of cover instead of being the shortest."""
        return np.zeros(len(self.lengths), dtype=np.bool_)

    @cached_property
    def points(self) -> Floats:
        """(m, 3): all the routes end to end. Route i is `points[offsets[i] : offsets[i + 1]]`."""
        return read_only(self._traced.points.copy())

    @cached_property
    def offsets(self) -> Ints:
        """(n + 1,): where each route starts in `points`. One that is missing has no points."""
        return read_only(self._traced.offsets.copy())

    def path(self, row: int) -> Path | None:
        """The route to one target, or None if there is none."""
        row = range(self._count)[row]
        if (length := float(self.lengths[row])) == np.inf:
            return None
        points, offsets = self._traced
        return Path(points[offsets[row] : offsets[row + 1]].copy(), length, float(self.costs[row]))

    def at(self, metres: ArrayLike) -> Floats:
        """(n, k, 3): the points so far along each route, for k lengths or (n, k) of them.

        They stop at its ends, and are 0 for a missing route.
        """
        given, count = as_floats(metres, "metres"), self._count
        if given.shape[:-1] not in ((), (1,), (count,)) or np.count_nonzero(given != given):
            raise InputError(
                f"metres: expected k numbers or ({count}, k) of them, got {quote(metres)}"
            )
        wanted = np.empty((count, given.shape[-1] if given.ndim else 1))
        wanted[:] = given
        found = np.zeros((*wanted.shape, 3))
        trace.points_at(*self._traced, wanted, found)
        return found

    def samples(self, spacing: float) -> tuple[Floats, Ints]:
        """The middles of equal stretches, at most `spacing` long, of each route.

        Returns all the (m, 3) points in order, and how many each route has: one if it has no
        length, and none if it is missing.
        """
        points, offsets = self._traced
        spacing = as_number(spacing, "spacing", 1e-3)
        lengths, counts = np.empty(self._count), np.empty(self._count, np.int32)
        total = trace.count_samples(points, offsets, spacing, lengths, counts)
        if total > MAX_SAMPLES:
            raise InputError(f"a spacing of {spacing:g} needs more than {MAX_SAMPLES:,} samples")
        samples = np.empty((total, 3))
        trace.sample_routes(points, offsets, lengths, counts, samples)
        return samples, counts

    @cached_property
    def _traced(self) -> Traced:
        given = self._trace()
        if isinstance(given, Traced):
            return given
        points, offsets = as_points(given[0]).copy(), np.array(given[1])
        if not (
            offsets.shape == (self._count + 1,)
            and offsets.dtype.kind in "iu"
            and 0 <= offsets[0] <= offsets[-1] <= len(points)
            and (offsets[:-1] <= offsets[1:]).all()
        ):
            raise InputError(
                f"offsets: expected {self._count + 1} whole numbers that rise from 0 to at most "
                f"{len(points)}, got {quote(given[1])}"
            )
        return Traced(points, offsets.astype(np.int32))


def arrays_of(routes: Routes) -> Traced:
    """The points and the offsets, for a kernel to read."""
    return routes._traced


def through(first: Path, onward: Routes) -> Routes:
    """Detours: one path, and then each of the routes that start where it ends."""
    lead = first.points[:-1]
    starts = np.column_stack((np.zeros(len(onward), np.int32), onward.offsets[:-1] + len(lead)))
    counts = np.column_stack((onward.reachable * len(lead), np.diff(onward.offsets)))
    points = _gathered(np.concatenate((lead, onward.points)), starts.ravel(), counts.ravel())
    routes = Routes(onward.lengths + first.length, lambda: (points, firsts_of(counts.sum(axis=1))))
    routes.detoured[:] = True
    return routes


def replaced(routes: Routes, rows: Rows, others: Routes, their_rows: Rows) -> Routes:
    """The routes, with those at some rows taken from another batch."""
    lengths, starts = routes.lengths.copy(), routes.offsets[:-1].copy()
    counts = np.diff(routes.offsets)
    lengths[rows], counts[rows] = others.lengths[their_rows], np.diff(others.offsets)[their_rows]
    starts[rows] = others.offsets[their_rows] + len(routes.points)
    points = _gathered(np.concatenate((routes.points, others.points)), starts, counts)
    result = Routes(lengths, lambda: (points, firsts_of(counts)))
    result.detoured[:], result.detoured[rows] = routes.detoured, others.detoured[their_rows]
    return result


def _gathered(points: Floats, starts: Ints, counts: Ints) -> Floats:
    """Runs of the points, laid end to end."""
    firsts = firsts_of(counts)
    return points.take(np.arange(firsts[-1]) + np.repeat(starts - firsts[:-1], counts), axis=0)
