"""Candidates: the batch of places that providers propose and scorers rate."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from numbers import Integral
from typing import Any, overload

import attrs
import numpy as np
from numpy.typing import ArrayLike, NDArray

from outwit import InputError, quote
from outwit.plugins.space.geometry.points import Floats, as_points, read_only, same_array, unit
from outwit.plugins.space.geometry.shapes import Rows
from outwit.plugins.space.level.level import Level
from outwit.plugins.space.navigation import Navigation, located

_INDEX = np.dtype(np.intp)


@attrs.frozen(unsafe_hash=False)
class Candidate:
    """One place in a batch: its (x, y, z) `position`, and the `normal` of its cover."""

    position: Floats = attrs.field(eq=same_array)
    normal: Floats = attrs.field(eq=same_array)


@attrs.frozen(eq=False)
class Candidates:
    """Places to rate. Make a batch with `from_points`, and index it with a mask or with rows.

    Before scoring, the pipeline puts each place on its floor, and snaps any that lies just off the
    walkable area. Scorers get a batch whose arrays are read-only.

    Attributes:
        positions: (n, 3): where the agent's feet would be.
        normals: (n, 3): unit vectors from the cover towards each place, or zero if unknown.
    """

    positions: Floats
    normals: Floats
    _has_z: bool = attrs.field(default=True, repr=False)
    _located: located.Located | None = attrs.field(default=None, repr=False)

    @classmethod
    def from_points(cls, points: ArrayLike, normals: ArrayLike | None = None) -> Candidates:
        """A batch at these (x, y, z) points, or at (x, y) points on the lowest floor there."""
        given = as_points(points, widths=(2, 3))
        positions, directions = given.copy(), np.zeros((len(given), 3))
        if given.shape[1] == 2:
            positions = np.column_stack((given, directions[:, 0]))
        if normals is not None:
            vectors = as_points(normals, "normals", widths=(2, 3))
            if len(vectors) not in (1, len(given)):
                raise InputError(f"{len(vectors)} normals do not pair with {len(given)} points")
            directions[:, : vectors.shape[1]] = unit(vectors)
        return cls(positions, directions, given.shape[1] == 3)

    def __len__(self) -> int:
        return len(self.positions)

    def __iter__(self) -> Iterator[Candidate]:
        return (self[row] for row in range(len(self)))

    @overload
    def __getitem__(self, rows: int) -> Candidate: ...
    @overload
    def __getitem__(self, rows: slice | NDArray[Any] | list[int]) -> Candidates: ...
    def __getitem__(self, rows: Any) -> Candidate | Candidates:
        if type(rows) is int or (type(rows) is not np.ndarray and isinstance(rows, Integral)):
            return Candidate(self.positions[int(rows)].copy(), self.normals[int(rows)].copy())
        if type(rows) is not np.ndarray or rows.dtype is not _INDEX:
            rows = np.arange(len(self.positions))[rows]  # `take` is much faster than a mask.
        return Candidates(self.positions.take(rows, 0), self.normals.take(rows, 0), self._has_z)


def points_of(candidates: Candidates) -> Floats:
    """The points that a batch was made from. They are (n, 2) if no z was given."""
    positions = as_points(candidates.positions, "positions", widths=(2, 3))
    return positions if candidates._has_z else positions[:, :2]


def cells_of(candidates: Candidates, navigation: Navigation) -> located.Located | None:
    """A batch's navmesh cells; None unless it was snapped to this mesh and not edited since."""
    snapped_to = candidates._located
    return (
        snapped_to
        if snapped_to and snapped_to.describes(navigation, candidates.positions)
        else None
    )


def join_batches(batches: Sequence[Candidates], level: Level, navigation: Navigation) -> Candidates:
    """Concatenate batches, with each place put on its floor and snapped to the walkable area.

    Snapping comes before scoring, so that scorers rate the very place that the agent will reach.
    """
    for batch in batches:
        if not isinstance(batch, Candidates):
            raise InputError(f"expected Candidates.from_points(...), got {quote(batch)}")
    cells = cells_of(batches[0], navigation) if len(batches) == 1 else None
    normals = [as_points(batch.normals, "normals") for batch in batches]
    places = [cells.points] if cells else [_on_floors(batch, level) for batch in batches]
    for batch_places, batch_normals in zip(places, normals, strict=True):
        if len(batch_places) != len(batch_normals):
            raise InputError(
                f"{len(batch_normals)} normals do not pair with {len(batch_places)} points"
            )
    if cells:
        return _read_only_batch(cells.points.copy(), normals[0].copy(), cells)
    snapped, cells = located.snap(navigation, _concatenate(places))
    return _read_only_batch(snapped, _concatenate(normals), cells)


def _on_floors(batch: Candidates, level: Level) -> Floats:
    points = points_of(batch)
    return points if points.shape[1] == 3 else level.ground(points)


def take_rows(batch: Candidates, rows: Rows) -> Candidates:
    """Some rows of a batch that `join_batches` returned, with their navmesh cells."""
    snapped_to = batch._located
    cells = snapped_to and snapped_to.take(rows)
    return _read_only_batch(batch.positions.take(rows, 0), batch.normals.take(rows, 0), cells)


def _read_only_batch(
    positions: Floats, normals: Floats, cells: located.Located | None
) -> Candidates:
    """A batch whose places no scorer can move after other scorers have rated them."""
    return Candidates(read_only(positions), read_only(normals), True, cells)


def _concatenate(arrays: list[Floats]) -> Floats:
    return np.concatenate(arrays) if arrays else np.empty((0, 3))
