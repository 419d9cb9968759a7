"""What a combat action yields.

An action's generator yields one command at a time, and is sent the agent when it resumes. Every
command but None goes to the agent's `on_command`, so a game's own actions can yield their own.
"""

from __future__ import annotations

import attrs

from outwit.plugins.cover.query.spot import HidingSpot
from outwit.plugins.space.geometry.points import Floats, number, same_array


@attrs.frozen(unsafe_hash=False)
class Walk:
    """Take a spot's route. The action resumes when the agent arrives."""

    spot: HidingSpot


@attrs.frozen
class Wait:
    """Do nothing for some seconds of the world's clock."""

    seconds: float = attrs.field(validator=number(0))


@attrs.frozen(unsafe_hash=False)
class Lean:
    """Look out "left", "right" or "over", with the eyes at `eye`. `Lean()` goes back in."""

    side: str | None = None
    eye: Floats | None = attrs.field(default=None, eq=same_array)


UPRIGHT = Lean()


@attrs.frozen(unsafe_hash=False)
class Shot:
    """Fire from one (x, y, z) at another. The game decides what it hits."""

    origin: Floats = attrs.field(eq=same_array)
    target: Floats = attrs.field(eq=same_array)
