"""Checking a span of game time."""

import math
import numbers

from outwit.core.errors import InputError, quote


def as_seconds(value: object, what: str) -> float:
    """The value as a finite time of 0 or more seconds; or an `InputError` that names `what`."""
    if not isinstance(value, float | numbers.Real) or not 0 <= float(value) < math.inf:
        raise InputError(f"{what}: expected 0 or more seconds, got {quote(value)}")
    return float(value)
