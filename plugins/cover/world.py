"""The world: a level, the agents in it, and the clock."""

from __future__ import annotations

import functools
import numbers

from outwit.core.errors import InputError, quote
from outwit.core.pipeline import Pipeline
from outwit.core.toolkit import Toolkit
from outwit.plugins.cover.level import Level
from outwit.plugins.cover.points import as_number


class World:
    """What agents share.

    Args:
        level: Where they are.
        seed: The source of all their randomness.

    Attributes:
        time: The game's clock, in seconds.
    """

    def __init__(self, level: Level, *, seed: int = 0) -> None:
        if not isinstance(level, Level):
            raise InputError(f"level: expected a Level, as load_level gives, got {quote(level)}")
        if not isinstance(seed, numbers.Integral):
            raise InputError(f"seed: expected a whole number, got {quote(seed)}")
        self.level: Level = level
        self.seed: int = int(seed)
        self.time: float = 0.0
        self._agents_made: int = 0

    def update(self, dt: float) -> None:
        """Advance by `dt` seconds. Call it once a frame."""
        self.time += as_number(dt, "dt", 0)

    @functools.cached_property
    def _default_pipeline(self) -> Pipeline:
        return Toolkit().pipeline("cover/default")

    def _next_number(self) -> int:
        self._agents_made += 1
        return self._agents_made
