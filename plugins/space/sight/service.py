"""What components ask of line of sight, whoever answers."""

from __future__ import annotations

import functools
from abc import ABC, abstractmethod
from collections.abc import Collection, Iterator, Sequence, Set
from typing import Any

import attrs
import numpy as np
from numpy.typing import ArrayLike

from outwit import InputError, quote
from outwit.plugins.space.geometry.points import (
    Bools,
    Floats,
    Ints,
    as_floats,
    as_number,
    as_points,
    unit,
)

Names = str | Collection[str]

# How far past a surface the next ray starts, so that it does not hit the same one again.
_PAST = 1e-3


@attrs.frozen(eq=False)
class Hits:
    """Where each of n segments meets a surface.

    Attributes:
        distance: (n,) metres from its origin, or infinity where it meets none.
        normal: (n, 3) the outward normal of the surface; zero where there is none.
        obstacle: (n,) the index in `level.obstacles`; -1 for a floor, or for nothing.
    """

    distance: Floats
    normal: Floats
    obstacle: Ints

    @property
    def hit(self) -> Bools:
        """Which segments meet anything."""
        return self.distance < np.inf


class Sight(ABC):
    """Batched 3D line of sight.

    Origins and targets are (n, 3) arrays; either may be one point, which serves for all.
    `blocks` says which obstacles count, those that block any of "sight", "movement" and
    "bullets"; `layers` narrows them to some layers. Floors always count.

    A game's own service implements `clear` and `cast`. It is called on the game's thread alone,
    unless it sets `thread_safe`.
    """

    thread_safe: bool = False

    @abstractmethod
    def clear(
        self,
        origins: ArrayLike,
        targets: ArrayLike,
        *,
        blocks: Names = "sight",
        layers: Names | None = None,
    ) -> Bools:
        """Whether nothing lies between each origin and its target."""

    @abstractmethod
    def cast(
        self,
        origins: ArrayLike,
        targets: ArrayLike,
        *,
        blocks: Names = "sight",
        layers: Names | None = None,
    ) -> Hits:
        """The first thing between each origin and its target."""

    def pierce(
        self,
        origins: ArrayLike,
        targets: ArrayLike,
        *,
        blocks: Names = "sight",
        layers: Names | None = None,
    ) -> tuple[Hits, Hits]:
        """Where each segment first goes into something, and where it next comes out."""
        starts, ends = as_segments(origins, targets)
        entry = self.cast(starts, ends, blocks=blocks, layers=layers)
        along, lengths = unit(ends - starts), np.linalg.norm(ends - starts, axis=1)
        inside = np.minimum(entry.distance + _PAST, lengths)
        # An engine's ray ignores a solid that it starts in, so this finds the next one, and the
        # way back from there meets the far face of the first.
        onward = self.cast(starts + along * inside[:, None], ends, blocks=blocks, layers=layers)
        gap = np.where(onward.distance > 0, onward.distance - _PAST, np.inf)
        turn = np.minimum(inside + gap, lengths)
        back = self.cast(starts + along * turn[:, None], starts, blocks=blocks, layers=layers)
        out = entry.hit & back.hit & (back.distance > 0)
        distance = np.where(out, turn - back.distance, np.inf)
        return entry, Hits(distance, back.normal * out[:, None], np.where(out, back.obstacle, -1))

    def seen(
        self,
        eyes: ArrayLike,
        points: ArrayLike,
        heights: Sequence[float] = (0.0,),
        *,
        layers: Names | None = None,
    ) -> Bools:
        """Whether any of the eyes has a line to each point, raised by any of the heights."""
        feet, lifts = as_points(points), as_heights(heights).tolist()
        seen = np.zeros(len(feet), dtype=np.bool_)
        for eye in as_points(eyes, "eyes"):
            for height in lifts:
                if len(rows := np.flatnonzero(~seen)):
                    segments = as_segments(eye, feet[rows] + (0.0, 0.0, height))
                    seen[rows] = self.clear(*segments, layers=layers)
        return seen


def as_segments(origins: ArrayLike, targets: ArrayLike) -> tuple[Floats, Floats]:
    """Two (n, 3) arrays of the same length."""
    starts, ends = as_points(origins, "origins"), as_points(targets, "targets")
    if len(starts) == len(ends):
        return starts, ends
    if len(starts) == 1:
        return starts.repeat(len(ends), axis=0), ends
    if len(ends) == 1:
        return starts, ends.repeat(len(starts), axis=0)
    raise InputError(f"{len(starts)} origins do not pair with {len(ends)} targets")


def as_heights(heights: Any) -> Floats:
    """A list of finite numbers, as a kernel takes it. Callers share the array."""
    if type(heights) is not tuple:
        given = as_floats(
            list(heights) if isinstance(heights, Iterator | Set) else heights, "heights"
        )
        if given.ndim != 1:
            raise InputError(f"heights: expected a list of numbers, got {quote(heights)}")
        heights = given.tolist()
    try:
        return _checked_heights(*heights)
    except TypeError:
        raise InputError(f"heights: expected a list of numbers, got {quote(heights)}") from None


@functools.lru_cache(maxsize=256, typed=True)
def _checked_heights(*heights: float) -> Floats:
    return np.array([as_number(height, "heights") for height in heights])
