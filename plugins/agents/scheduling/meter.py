"""Counting a query's work, so that a budget gives the same frames on every machine.

A unit is about one ray. Charge only for what a query does for itself, and only by its inputs and
results: the count must not depend on what a cache held, or on which thread came first.
"""

from __future__ import annotations

import contextlib
import contextvars
from collections.abc import Iterator, Sequence
from typing import TypeVar

import attrs
from numpy.typing import ArrayLike

from outwit import Steps
from outwit.plugins.space.geometry.points import Bools, as_points
from outwit.plugins.space.navigation import Routes
from outwit.plugins.space.sight import Hits, Sight
from outwit.plugins.space.sight.service import Names

_T = TypeVar("_T")
# The Python around one provider or scorer, and around one call of a kernel.
_STEP_WORK, _CALL_WORK = 200, 150
# A path search: for each target, and for each metre to the farthest.
_ROUTE_WORK, _METRE_WORK = 2, 20

_charges = contextvars.ContextVar[list[int] | None]("charges", default=None)


def charge(work: int) -> None:
    """Add one call of a kernel, and its work, to the step that is under way."""
    if (charges := _charges.get()) is not None:
        charges.append(_CALL_WORK + work)


@contextlib.contextmanager
def counting(work: int) -> Iterator[list[int]]:
    """A list that starts with some work, and gets all that is charged within the block."""
    token = _charges.set(charges := [work])
    try:
        yield charges
    finally:
        _charges.reset(token)


def metered(steps: Steps[_T]) -> Steps[_T]:
    """The same steps, each with all that was charged during it. The last yields its work too."""
    while True:
        with counting(_STEP_WORK) as charges:
            try:
                charges.append(int(next(steps)))
            except StopIteration as end:
                result: _T = end.value
                break
        yield sum(charges)
    yield sum(charges)
    return result


def charged(routes: Routes, times: int = 1) -> Routes:
    """Charge for a search that found these routes. It grows with the ground that they cover."""
    if _charges.get() is not None:
        farthest = routes.lengths.max(initial=0.0, where=routes.reachable)
        charge(times * (_ROUTE_WORK * len(routes) + int(_METRE_WORK * farthest)))
    return routes


@attrs.frozen
class MeteredSight(Sight):
    """A service that charges for its rays."""

    inner: Sight

    def clear(
        self,
        origins: ArrayLike,
        targets: ArrayLike,
        *,
        blocks: Names = "sight",
        layers: Names | None = None,
    ) -> Bools:
        is_clear = self.inner.clear(origins, targets, blocks=blocks, layers=layers)
        charge(len(is_clear))
        return is_clear

    def cast(
        self,
        origins: ArrayLike,
        targets: ArrayLike,
        *,
        blocks: Names = "sight",
        layers: Names | None = None,
    ) -> Hits:
        hits = self.inner.cast(origins, targets, blocks=blocks, layers=layers)
        charge(2 * len(hits.distance))
        return hits

    def pierce(
        self,
        origins: ArrayLike,
        targets: ArrayLike,
        *,
        blocks: Names = "sight",
        layers: Names | None = None,
    ) -> tuple[Hits, Hits]:
        entries, exits = self.inner.pierce(origins, targets, blocks=blocks, layers=layers)
        charge(4 * len(entries.distance))
        return entries, exits

    def seen(
        self,
        eyes: ArrayLike,
        points: ArrayLike,
        heights: Sequence[float] = (0.0,),
        *,
        layers: Names | None = None,
    ) -> Bools:
        if _charges.get() is None:
            return self.inner.seen(eyes, points, heights, layers=layers)
        eyes = as_points(eyes, "eyes")
        is_seen = self.inner.seen(eyes, points, heights, layers=layers)
        # The first eye that sees a point spares the others.
        charge((len(eyes) + 1) // 2 * len(is_seen))
        return is_seen
