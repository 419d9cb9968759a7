"""The curve shapes that every toolkit has, even one that leaves out outwit's own plugins."""

from __future__ import annotations

import itertools

import attrs
import numpy as np
from attrs.validators import gt

from outwit.core.interfaces.curves import Curve, Floats
from outwit.core.interfaces.hooks import hookimpl
from outwit.core.loading.schema import Misfit


@attrs.frozen
class Linear(Curve):
    """slope * raw + intercept.

    Parameters:
        slope: How much it rises for each unit of raw score.
        intercept: Its value at a raw score of 0.
    """

    shape = "linear"
    takes_floats = True
    slope: float = 1.0
    intercept: float = 0.0

    def __call__(self, raw: Floats) -> Floats:
        return self.slope * raw + self.intercept


@attrs.frozen
class Inverse(Curve):
    """1 - raw."""

    shape = "inverse"
    takes_floats = True

    def __call__(self, raw: Floats) -> Floats:
        return 1.0 - raw


@attrs.frozen
class Power(Curve):
    """raw ** exponent, keeping the sign of raw.

    Parameters:
        exponent: Above 1 it starts slowly, and below 1 steeply.
    """

    shape = "power"
    takes_floats = True
    exponent: float = attrs.field(default=2.0, validator=gt(0))

    def __call__(self, raw: Floats) -> Floats:
        return np.copysign(np.power(abs(raw), self.exponent), raw)


@attrs.frozen
class Logistic(Curve):
    """1 / (1 + exp(-steepness * (raw - midpoint))).

    Parameters:
        steepness: How sharply it rises. A negative value makes it fall.
        midpoint: The raw score at which it is 0.5.
    """

    shape = "logistic"
    takes_floats = True
    steepness: float = 10.0
    midpoint: float = 0.5

    def __call__(self, raw: Floats) -> Floats:
        # The same function, in a form that cannot overflow.
        return 0.5 + 0.5 * np.tanh(0.5 * self.steepness * (raw - self.midpoint))


@attrs.frozen
class Bell(Curve):
    """exp(-((raw - midpoint) / width) ** 2 / 2).

    Parameters:
        midpoint: The raw score at which it is 1.
        width: The standard deviation.
    """

    shape = "bell"
    midpoint: float = 0.5
    width: float = attrs.field(default=0.2, validator=gt(0))

    def __call__(self, raw: Floats) -> Floats:
        return np.exp(-0.5 * ((raw - self.midpoint) / self.width) ** 2)

    def turning_points(self) -> tuple[float, ...]:
        return (self.midpoint,)


@attrs.frozen
class Points(Curve):
    """Straight lines through (raw, value) pairs, level before the first and after the last.

    Parameters:
        points: Two or more [raw, value] pairs, in rising order of raw.
    """

    shape = "points"
    points: tuple[tuple[float, float], ...]

    def __attrs_post_init__(self) -> None:
        steps = list(itertools.pairwise(self.turning_points()))
        if not steps or any(before >= after for before, after in steps):
            raise Misfit("expected two or more [x, value] pairs, in order of rising x", "points")

    def __call__(self, raw: Floats) -> Floats:
        return np.interp(raw, self.turning_points(), [value for _, value in self.points])

    def turning_points(self) -> tuple[float, ...]:
        return tuple(raw for raw, _ in self.points)


@hookimpl
def outwit_curves() -> list[type[Curve]]:
    return [Linear, Inverse, Power, Logistic, Bell, Points]
