"""Finds the off-mesh links on a path. A path is only points, and may have none at a link's ends."""

from __future__ import annotations

import math

import numpy as np

from outwit.plugins.agents.locomotion.records import LINK, WALK, length
from outwit.plugins.space.geometry.points import Bools, Floats, Ints
from outwit.plugins.space.geometry.tolerances import WELD
from outwit.plugins.space.kernels import brief, inlined
from outwit.plugins.space.navigation.baking.links import Links


def with_links(points: Floats, links: Links | None) -> tuple[Floats, Ints]:
    """Insert a point at both ends of each link. Return the points, and each one's leg kind."""
    if links is None or not len(links.cells) or len(points) < 2:
        return points, np.zeros(len(points), np.int32)  # All are WALK.
    points = np.array(points)
    metres = np.concatenate(([0.0], np.linalg.norm(np.diff(points, axis=0), axis=1).cumsum()))
    entries = np.empty(len(links.cells))
    _find_entries(points, metres, links.landings, links.lengths, entries)
    ends = np.flatnonzero(entries >= 0)
    spans = np.column_stack((entries[ends], entries[ends] + links.lengths[ends]))
    landings = links.landings[np.column_stack((ends, ends ^ 1))]
    for along, landing in zip(spans.ravel(), landings.reshape(-1, 3), strict=True):
        if np.abs(metres - along).min() > WELD:
            row = int(np.searchsorted(metres, along))
            points, metres = np.insert(points, row, landing, 0), np.insert(metres, row, along)
    is_on = ((metres > spans[:, :1] + WELD) & (metres <= spans[:, 1:] + WELD)).any(axis=0)
    return points, np.where(is_on, LINK, WALK).astype(np.int32)


def take_links(points: Floats, offsets: Ints, links: Links) -> Bools:
    """Whether each of a batch of routes takes a link."""
    takes = np.zeros(len(offsets) - 1, np.bool_)
    if len(links.cells):
        scratch = np.empty(len(points)), np.empty(len(links.cells))
        _take_links((points, offsets), links.landings, links.lengths, scratch, takes)
    return takes


@brief
def _take_links(
    routes: tuple[Floats, Ints],
    landings: Floats,
    lengths: Floats,
    scratch: tuple[Floats, Floats],
    takes: Bools,
) -> None:
    (points, offsets), (metres, entries) = routes, scratch
    for route in range(len(takes)):
        path = points[offsets[route] : offsets[route + 1]]
        for row in range(len(path)):
            one, other = path[max(row - 1, 0)], path[row]
            leg = length(other[0] - one[0], other[1] - one[1], other[2] - one[2])
            metres[row] = metres[row - 1] + leg if row else 0.0
        _find_entries(path, metres, landings, lengths, entries)
        for entry in entries:
            takes[route] |= entry >= 0


@brief
def _find_entries(
    points: Floats, metres: Floats, landings: Floats, lengths: Floats, entries: Floats
) -> None:
    """For each link end, write the distance along the path at which the path enters there, or -1.

    A path enters a link if it passes both landings in order, exactly the link's length apart.
    """
    for end in range(len(entries)):
        entries[end] = -1.0
        for leg in range(len(points) - 1):
            entry = _distance_along(points, metres, leg, landings[end])
            for later in range(leg, leg if math.isnan(entry) else len(points) - 1):
                exit_at = _distance_along(points, metres, later, landings[end ^ 1])
                if abs(exit_at - entry - lengths[end]) <= WELD:
                    entries[end] = entry


@inlined
def _distance_along(points: Floats, metres: Floats, leg: int, place: Floats) -> float:
    """The distance along the path to a place on the given leg, or NaN if it is not on that leg."""
    start, end = points[leg], points[leg + 1]
    before = length(place[0] - start[0], place[1] - start[1], place[2] - start[2])
    fraction = min(before / max(metres[leg + 1] - metres[leg], WELD), 1.0)
    for axis in range(3):
        if abs(start[axis] + fraction * (end[axis] - start[axis]) - place[axis]) > WELD:
            return math.nan
    return float(metres[leg] + before)
