"""Response curves, which reshape a raw score; and the common shapes that scorers are made of."""

from __future__ import annotations

from abc import ABC, abstractmethod
from typing import ClassVar

import attrs
import numpy as np
from numpy.typing import ArrayLike, NDArray

from outwit.core.errors import InputError, quote

Floats = NDArray[np.float64]

# Covers rounding in `exp` and `pow`, which are not promised to be monotonic to the last bit.
_SLACK = 1e-12
# numpy takes these more quickly than floats.
_ZERO, _ONE = np.array(0.0), np.array(1.0)


@attrs.frozen(slots=False)
class Curve(ABC):
    """A function of a scorer's raw score, which is applied before the weight.

    A curve is a frozen attrs class, and its fields are its parameters. It must only rise, or only
    fall, between its turning points: a lazy run relies on that to bound a total.

    Attributes:
        shape: The name that a pipeline gives as the curve's `shape`.
        takes_floats: Whether it may be called with a lone float, which is quicker than an array
            of one. It must then give exactly what it gives for that array.
    """

    shape: ClassVar[str]
    takes_floats: ClassVar[bool] = False

    @abstractmethod
    def __call__(self, raw: Floats) -> Floats:
        """Return a new array, with a value for each raw score."""

    def turning_points(self) -> tuple[float, ...]:
        """The raw scores at which the curve may turn from rising to falling, or back."""
        return ()

    def span(self, low: float, high: float) -> tuple[float, float]:
        """Bounds on the curve's value for raw scores from `low` to `high`."""
        turns = [raw for raw in self.turning_points() if low < raw < high]
        with np.errstate(all="ignore"):
            values = np.asarray(self(np.array([low, high, *turns], dtype=np.float64)), np.float64)
        if np.isnan(values).any():
            return (-np.inf, np.inf)
        least, most = float(values.min()), float(values.max())
        return (least - abs(least) * _SLACK, most + abs(most) * _SLACK)


def rising(values: ArrayLike, zero_at: float, one_at: float) -> Floats:
    """A straight ramp from 0 at one value to 1 at another, and level beyond both.

    The ramp falls if `zero_at` is the greater, and is a step if the two are equal.

    >>> rising([0, 4, 20], zero_at=2, one_at=10).tolist()
    [0.0, 0.25, 1.0]
    """
    values = np.asarray(values, np.float64)
    if one_at == zero_at:
        return np.where(values >= one_at, 1.0, 0.0)
    ramp: Floats = np.minimum(np.maximum((values - zero_at) / (one_at - zero_at), _ZERO), _ONE)
    return ramp


def peaked(values: ArrayLike, best: float) -> Floats:
    """1 at the best value, which must be above 0, falling evenly to 0 at zero and at twice it.

    >>> peaked([0, 5, 10, 15, 30], best=10).tolist()
    [0.0, 0.5, 1.0, 0.5, 0.0]
    """
    if not best > 0:
        raise InputError(f"best: expected a number above 0, got {quote(best)}")
    return np.maximum(1.0 - np.abs(np.asarray(values, np.float64) - best) / best, 0.0)
