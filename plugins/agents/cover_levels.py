"""How well places hide a body: not at all, if it crouches, or even standing."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from outwit import InputError, at_key, quote
from outwit.plugins.agents.actor import Actor, body_heights, peek
from outwit.plugins.space.geometry.points import Ints
from outwit.plugins.space.level.level import Level
from outwit.plugins.space.sight import Sight


def cover_levels(
    level: Level, sight: Sight, points: ArrayLike, threats: Any, actor: Actor | None
) -> Ints:
    """See `World.cover_at`."""
    if not isinstance(actor, Actor | None):
        raise InputError(f"actor: expected an Actor or None, got {quote(actor)}")
    default, feet = Actor((0, 0)), level.ground(points)
    given: list[Any] = list(threats) if isinstance(threats, Iterable) else [threats]
    with at_key("threats"):
        eyes = level.ground([peek(t, "position") if isinstance(t, Actor) else t for t in given])
    # The two numbers of a single point stand for one threat.
    eyes[:, 2] += [(t if isinstance(t, Actor) else default).eye_height for t in given[: len(eyes)]]
    levels = np.full(len(feet), 2, np.int32)
    seen = np.flatnonzero(sight.seen(eyes, feet, body_heights(actor or default, "standing")))
    levels[seen] = ~sight.seen(eyes, feet[seen], body_heights(actor or default, "crouching"))
    return levels
