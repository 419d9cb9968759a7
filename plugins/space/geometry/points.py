"""Checking the points and numbers that users pass, at the edge of the kernels."""

from __future__ import annotations

import math
import numbers
from typing import Any, TypeVar

import attrs
import numpy as np
from numpy.typing import ArrayLike, NDArray

from outwit import InputError, quote

# Not written with `NDArray`, which the file reader cannot recognise in every version of numpy.
Floats = np.ndarray[tuple[Any, ...], np.dtype[np.float64]]
Bools = NDArray[np.bool_]
Ints = NDArray[np.int32]
_Array = TypeVar("_Array", bound=NDArray[Any])

same_array = attrs.cmp_using(eq=np.array_equal)

# Far beyond any level, yet small enough that no square of it overflows.
_MAX_VALUE = 1e12
_MAX_SQUARE = _MAX_VALUE**2
_FLOAT = np.dtype(np.float64)
# `vdot` without numpy's dispatch on array types, which takes longer than the sum itself.
_vdot = getattr(np.vdot, "__wrapped__", np.vdot)
# For more numbers than this BLAS wakes its threads, which takes milliseconds on a busy machine.
_MOST_FOR_VDOT = 8192


def as_point(value: Any, what: str = "point") -> Floats:
    """A copy of (x, y) or (x, y, z) as an array."""
    try:
        point = np.array(value if isinstance(value, np.ndarray) else tuple(value))
    except (TypeError, ValueError):
        point = np.empty(0)
    if point.shape not in ((2,), (3,)) or point.dtype.kind not in "fiu" or _is_masked(value):
        raise InputError(f"{what}: expected (x, y) or (x, y, z), got {quote(value)}")
    if not math.hypot(*point.tolist()) <= _MAX_VALUE:
        raise InputError(f"{what}: expected finite coordinates, got {tuple(point.tolist())}")
    return point.astype(np.float64, copy=False)


def as_points(values: ArrayLike, what: str = "points", widths: tuple[int, ...] = (3,)) -> Floats:
    """Points as a kernel takes them: a finite, writable, C-ordered (n, width) array of floats.

    A single point counts as a batch of one. The result may be the array that was given.
    """
    if type(values) is np.ndarray and values.dtype is _FLOAT and values.size <= _MOST_FOR_VDOT:
        rows = values[None] if values.ndim == 1 else values
        # The sum of squares is the quickest check, and it bounds every coordinate.
        if rows.ndim == 2 and rows.shape[1] in widths and _vdot(rows, rows) <= _MAX_SQUARE:
            return rows if rows.flags.carray else rows.copy()
    points = as_floats(values, what, "points")
    if points.ndim == 1:
        points = points.reshape(1, -1) if points.size else points.reshape(0, widths[-1])
    if points.ndim != 2 or points.shape[1] not in widths:
        shapes = " or ".join(f"(n, {width})" for width in widths)
        raise InputError(f"{what}: expected the shape {shapes}, got {np.shape(values)}")
    if not np.abs(points).max(initial=0.0) <= _MAX_VALUE:
        row = int(np.argmin((np.abs(points) <= _MAX_VALUE).all(axis=1)))
        got = tuple(points[row].tolist())
        raise InputError(f"{what}[{row}]: expected finite coordinates, got {got}")
    return points if points.flags.carray else points.copy()


def as_floats(values: ArrayLike, what: str, of: str = "numbers") -> Floats:
    """Real numbers of any type as a C-ordered array of floats. Text or a masked item is refused."""
    try:
        given = np.asarray(values)
        if given.dtype.kind in "fiubO" and not _is_masked(values):
            return np.asarray(given, dtype=np.float64, order="C")
    except (TypeError, ValueError, OverflowError):
        pass
    raise InputError(f"{what}: expected an array of {of}, got {quote(values)}")


def _is_masked(values: Any) -> bool:
    return hasattr(values, "mask") and bool(np.ma.is_masked(values))


def read_only(array: _Array) -> _Array:
    """A view, to hand out, of an array that is ours. Neither can be written to from then on."""
    array.setflags(write=False)
    return array.view()


def as_number(value: Any, what: str, least: float = -_MAX_VALUE, most: float = _MAX_VALUE) -> float:
    """A number from `least` to `most`, which NaN is not."""
    is_number = type(value) is float or isinstance(value, numbers.Real)
    if not (is_number and least <= value <= most):
        bounded = (least > -_MAX_VALUE, most < _MAX_VALUE)
        wanted = {
            (True, True): f"a number from {least:g} to {most:g}",
            (True, False): f"a number of {least:g} or more",
        }.get(bounded, "a finite number")
        raise InputError(f"{what}: expected {wanted}, got {quote(value)}")
    return float(value)


def number(least: float = -_MAX_VALUE, most: float = _MAX_VALUE) -> Any:
    """An attrs validator for `as_number`."""
    return lambda _, field, value: as_number(value, field.name, least, most)


def positive(_: object, field: attrs.Attribute[Any], value: Any) -> None:
    """An attrs validator for a finite number above zero."""
    if as_number(value, field.name) <= 0:
        raise InputError(f"{field.name}: expected a number above 0, got {quote(value)}")


def unit(vectors: Floats) -> Floats:
    """Each vector at length 1, or zero where it has no length."""
    lengths = np.sqrt(np.add.reduce(vectors * vectors, axis=-1, keepdims=True))
    result: Floats = vectors / np.where(lengths > 1e-12, lengths, np.inf)
    return result


def in_words(point: ArrayLike) -> str:
    """A point as a message gives it."""
    values = np.asarray(point, dtype=np.float64).round(3) + 0.0
    return "(" + ", ".join(f"{value:.11g}" for value in values) + ")"
