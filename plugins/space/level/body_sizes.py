"""Which size of body a mesh is baked for, and which sizes are still in use."""

from __future__ import annotations

import itertools
import math
import weakref
from typing import Any

from outwit.plugins.space.navigation.baking.clearance import SHARED_RANGE
from outwit.plugins.space.navigation.baking.surfaces import Body

# Sizes that people type are whole numbers of these parts of a metre, and get meshes of their own.
_PER_METRE = 20
# How many sizes keep their meshes although nobody has them any longer.
_MAX_UNUSED = 8


def shared_body(radius: float, height: float, step_height: float, headroom: float) -> Body:
    """The body whose mesh serves one of this size: at least as large, and at most 5.5% larger.

    It depends on the size alone, so no path depends on which other bodies there are.
    """
    taller = _rounded_up(height)
    return Body(
        radius=_rounded_up(radius),
        step_height=step_height,
        height=min(taller, headroom) if height <= headroom else taller,
        is_shared=_next_round(radius) != radius,
    )


def _next_round(size: float) -> float:
    """The least multiple of 5 cm that is no smaller. One that only rounding has missed is kept."""
    rounded = math.ceil(size * _PER_METRE - 1e-9) / _PER_METRE
    return size if abs(rounded - size) < 1e-9 else rounded


def _rounded_up(size: float) -> float:
    """The next multiple of 5 cm; or, where that is too far, the next power of `SHARED_RANGE`."""
    if (rounded := _next_round(size)) <= size * SHARED_RANGE:
        return rounded
    # Counting down from the multiple leaves no sliver of sizes with a mesh to themselves.
    steps = math.floor(math.log(rounded / size, SHARED_RANGE))
    return max(rounded / SHARED_RANGE**steps, size)


class SizesInUse:
    """The sizes of body that all the versions of one level keep meshes for.

    Those are the size of each living user, and the few that were last asked for besides.
    """

    def __init__(self) -> None:
        self._users = weakref.WeakKeyDictionary[object, Body]()
        self._last_used: dict[Body, int] = {}
        self._clock = itertools.count()

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), ()

    def note(self, body: Body, user: object | None) -> None:
        """Record that a size was asked for, by a user who no longer needs any other."""
        self._last_used[body] = next(self._clock)
        if user is not None:
            self._users[user] = body

    def keep(self, bodies: set[Body]) -> set[Body]:
        """Which of these sizes to keep. It forgets all the others."""
        if len(bodies) <= _MAX_UNUSED:
            return bodies
        users = (ref() for ref in self._users.keyrefs())
        used = bodies & {self._users.get(user) for user in users if user is not None}
        unused = sorted(bodies - used, key=lambda body: self._last_used.get(body, -1))
        for body in unused[:-_MAX_UNUSED]:
            self._last_used.pop(body, None)
        return bodies.difference(unused[:-_MAX_UNUSED])
