"""Sight services that stand in front of another: a game's own, a layer mask, and smoke."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import attrs
import numpy as np
from numpy.typing import ArrayLike

from outwit import InputError, quote
from outwit.plugins.space.geometry.points import Bools
from outwit.plugins.space.sight.concealment import Concealment
from outwit.plugins.space.sight.service import Hits, Names, Sight, as_segments


class GameSight(Sight):
    """A game's own service. It gets two (n, 3) arrays of its own, and its answers are checked."""

    def __init__(self, service: Any) -> None:
        if not all(callable(getattr(service, name, None)) for name in ("clear", "cast")):
            raise InputError(f"sight: expected methods clear and cast, got {quote(service)}")
        self.service = service
        self.thread_safe = bool(getattr(service, "thread_safe", False))

    def clear(
        self,
        origins: ArrayLike,
        targets: ArrayLike,
        *,
        blocks: Names = "sight",
        layers: Names | None = None,
    ) -> Bools:
        starts, ends = as_segments(origins, targets)
        if not len(ends):
            return np.empty(0, dtype=np.bool_)
        clear = self.service.clear(starts.copy(), ends.copy(), blocks=blocks, layers=layers)
        return _shaped(clear, np.bool_, (len(ends),), "clear")

    def cast(
        self,
        origins: ArrayLike,
        targets: ArrayLike,
        *,
        blocks: Names = "sight",
        layers: Names | None = None,
    ) -> Hits:
        starts, ends = as_segments(origins, targets)
        if not (count := len(ends)):
            return Hits(np.empty(0), np.empty((0, 3)), np.empty(0, dtype=np.int32))
        hits = self.service.cast(starts.copy(), ends.copy(), blocks=blocks, layers=layers)
        return Hits(
            _shaped(hits.distance, np.float64, (count,), "cast's distance"),
            _shaped(hits.normal, np.float64, (count, 3), "cast's normal"),
            _shaped(hits.obstacle, np.int32, (count,), "cast's obstacle"),
        )


def _shaped(
    value: Any, dtype: type[Any], shape: tuple[int, ...], what: str
) -> np.typing.NDArray[Any]:
    array = np.array(value, dtype=dtype)
    if array.shape != shape:
        raise InputError(
            f"the game's sight service: {what} has the shape {array.shape}, not {shape}"
        )
    return array


@attrs.frozen
class MaskedSight(Sight):
    """A service for which only some layers count, unless a call names its own."""

    inner: Sight
    mask: Names

    def clear(
        self,
        origins: ArrayLike,
        targets: ArrayLike,
        *,
        blocks: Names = "sight",
        layers: Names | None = None,
    ) -> Bools:
        return self.inner.clear(origins, targets, blocks=blocks, layers=self._layers(layers))

    def cast(
        self,
        origins: ArrayLike,
        targets: ArrayLike,
        *,
        blocks: Names = "sight",
        layers: Names | None = None,
    ) -> Hits:
        return self.inner.cast(origins, targets, blocks=blocks, layers=self._layers(layers))

    def pierce(
        self,
        origins: ArrayLike,
        targets: ArrayLike,
        *,
        blocks: Names = "sight",
        layers: Names | None = None,
    ) -> tuple[Hits, Hits]:
        return self.inner.pierce(origins, targets, blocks=blocks, layers=self._layers(layers))

    def seen(
        self,
        eyes: ArrayLike,
        points: ArrayLike,
        heights: Sequence[float] = (0.0,),
        *,
        layers: Names | None = None,
    ) -> Bools:
        return self.inner.seen(eyes, points, heights, layers=self._layers(layers))

    def _layers(self, layers: Names | None) -> Names:
        return self.mask if layers is None else layers


@attrs.frozen
class HazySight(Sight):
    """A service whose lines smoke and foliage block too. They have no surface for a cast to hit."""

    inner: Sight
    concealment: Concealment

    def clear(
        self,
        origins: ArrayLike,
        targets: ArrayLike,
        *,
        blocks: Names = "sight",
        layers: Names | None = None,
    ) -> Bools:
        starts, ends = as_segments(origins, targets)
        clear = self.inner.clear(starts, ends, blocks=blocks, layers=layers)
        clear[clear] = self.concealment.clear(starts[clear], ends[clear])
        return clear

    def cast(
        self,
        origins: ArrayLike,
        targets: ArrayLike,
        *,
        blocks: Names = "sight",
        layers: Names | None = None,
    ) -> Hits:
        return self.inner.cast(origins, targets, blocks=blocks, layers=layers)


def masked(sight: Sight, mask: Names | None) -> Sight:
    """The service under a pipeline's `occluder_mask`."""
    return sight if mask is None else MaskedSight(sight, mask)


def hazy(sight: Sight, concealment: Concealment | None) -> Sight:
    """The service with a world's smoke and foliage."""
    return sight if concealment is None else HazySight(sight, concealment)
