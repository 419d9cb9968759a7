"""The limits of what an actor fires with."""

from __future__ import annotations

import math

import attrs

from outwit.plugins.space.geometry.points import number


@attrs.frozen
class Weapon:
    """How far and how often an actor can fire. Damage, accuracy and ammunition are the game's.

    Attributes:
        range: The most metres from the shooter's eye to what it fires at.
        interval: The fewest seconds between two shots.
    """

    range: float = attrs.field(default=math.inf, validator=number(0, math.inf))
    interval: float = attrs.field(default=0.5, validator=number(0))
