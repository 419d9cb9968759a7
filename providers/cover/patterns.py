"""The bases of the cover providers, and the patterns of points that they share."""

from __future__ import annotations

import functools
import math
from abc import abstractmethod

import attrs
import numpy as np
from numpy.typing import ArrayLike, NDArray

import outwit
from outwit.plugins.cover import Candidates, CoverContext, distinct_rows

Floats = NDArray[np.float64]
_GROUND = np.array((1.0, 1.0, 0.0))


class CoverProvider(outwit.Provider[CoverContext, Candidates]):
    """A provider of the cover domain."""

    domain = "cover"


@attrs.frozen
class SearchingProvider(CoverProvider):
    """A provider that searches about a centre. It gives no place that a subject's body is in.

    Parameters:
        subject: Whom or what it searches around, however far off. Several share the candidates.
    """

    subject: str = attrs.field(default="agent", kw_only=True)

    def generate(self, context: CoverContext) -> Candidates:
        batches = [self.search(view) for view in self.views(context)]
        if self.subject == "agent":
            return batches[0]
        found = batches[0] if len(batches) == 1 else _joined(batches)
        bodies = [each for each in context.subject(self.subject) if each.radius]
        for radius in {each.radius for each in bodies}:
            feet = np.array([each.position for each in bodies if each.radius == radius])
            is_clear = context.distances(found, feet) >= radius + context.agent.radius
            found = found if is_clear.all() else found[is_clear]
        return found

    def views(self, context: CoverContext) -> list[CoverContext]:
        """A context for each centre."""
        return context.around(self.subject)

    @abstractmethod
    def search(self, context: CoverContext) -> Candidates:
        """The candidates within `context.search_radius` of `context.centre`."""


def _joined(batches: list[Candidates]) -> Candidates:
    none = np.empty((0, 3))
    positions = np.concatenate([none, *(each.positions for each in batches)])
    return without_duplicates(positions, np.concatenate([none, *(e.normals for e in batches)]))


def headings(angles: ArrayLike) -> Floats:
    """Level unit vectors, (..., 3), at these angles in radians."""
    vectors = np.zeros((*np.shape(angles), 3))
    vectors[..., 0], vectors[..., 1] = np.cos(angles), np.sin(angles)
    return vectors


@functools.lru_cache(maxsize=8)
def compass(count: int) -> Floats:
    """`count` level unit vectors, evenly spread around the circle from +x. They are read-only."""
    ways = headings(np.arange(count) * (math.tau / count))
    ways.flags.writeable = False
    return ways


def within_radius(context: CoverContext, points: Floats) -> NDArray[np.bool_]:
    """Which points are within the search radius, in the ground plane."""
    offsets = points - context.centre
    inside: NDArray[np.bool_] = (offsets * offsets).dot(_GROUND) <= (
        context.search_radius + 1e-9
    ) ** 2
    return inside


def walkable(
    context: CoverContext, points: Floats, reach: float = 2.0, rise: float = math.inf
) -> Floats:
    """The nearest walkable point to each of the points that has one within reach, once each."""
    nearest, found = context.navigation.nearest(points, reach, rise)
    nearest = nearest.compress(found, 0)
    return nearest.take(distinct_rows(nearest), 0)


def scattered(centre: Floats, radius: float, count: int, rng: np.random.Generator) -> Floats:
    """Random points spread evenly over a level disc."""
    angles, areas = rng.random((2, count))
    points: Floats = centre + headings(angles * math.tau) * (radius * np.sqrt(areas))[:, None]
    return points


def bearing(vector: Floats) -> float:
    """The angle of a vector in the ground plane, in radians."""
    return math.atan2(vector[1], vector[0])


def flat_units(vectors: Floats) -> Floats:
    """The vectors laid flat, at length 1; or zero where they point straight up or nowhere."""
    flat = vectors * (1.0, 1.0, 0.0)
    lengths = np.hypot(flat[..., :1], flat[..., 1:2])
    units: Floats = flat / np.where(lengths > 1e-9, lengths, np.inf)
    return units


def without_duplicates(points: Floats, normals: Floats | None = None) -> Candidates:
    """A batch with no place twice. Snapping, above all to waypoints, can merge two points."""
    return Candidates.from_points(points, normals)[distinct_rows(points)]


def at_most(count: int, candidates: Candidates) -> Candidates:
    """An even spread of the batch, if it is larger than this."""
    if len(candidates) <= count:
        return candidates
    return candidates[np.linspace(0, len(candidates) - 1, count).astype(np.intp)]


def near_and_spread(context: CoverContext, found: Candidates, apart: float) -> Candidates:
    """At most `candidate_count` of those with a route, about `apart` or more apart.

    Half are the nearest by route, and half are spread over the rest.
    """
    lengths = context.routes(found).lengths
    rows = lengths.argsort(kind="stable")[: np.count_nonzero(lengths < np.inf)]
    return found[rows.take(thinned(found.positions.take(rows, 0), context.candidate_count, apart))]


def thinned(points: Floats, count: int, apart: float) -> NDArray[np.intp]:
    """The rows of at most `count` points, about `apart` or more apart. Half are the first."""
    rows = distinct_rows(points, apart)
    return rows.take(_first_and_spread(len(rows), count)) if len(rows) > count else rows


@functools.lru_cache(maxsize=1024)
def _first_and_spread(total: int, count: int) -> NDArray[np.intp]:
    """`count` of `total` rows: half are the first, and half are spread evenly over the rest."""
    near = (count + 1) // 2
    return np.concatenate((np.arange(near), np.linspace(near, total - 1, count - near))).astype(
        np.intp
    )
