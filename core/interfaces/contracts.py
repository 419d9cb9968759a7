"""Holding plugins' code to its contract, with errors that name the culprit."""

from __future__ import annotations

import functools
from importlib import metadata
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from outwit.core.errors import ComponentError, GameDataError, InputError, OutwitError, quote
from outwit.core.interfaces.components import KINDS, VETO, Scorer
from outwit.core.interfaces.context import id_of
from outwit.core.interfaces.curves import Curve

# A score this far outside its bounds is rounding, and is clipped rather than refused.
_ROUNDING = 1e-9
_FLOAT = np.dtype(np.float64)


def blame(culprit: object, fault: Exception | str) -> OutwitError:
    """The error to raise when a component, curve or domain fails. It names the culprit's package.

    `fault` is the exception that the culprit raised, or words such as "returned None".
    """
    cls = type(culprit)
    kind = next((k[:-1] for k, base in KINDS.items() if isinstance(culprit, base)), "domain")
    if isinstance(fault, GameDataError):
        return InputError(f"the {kind} {id_of(culprit)!r}: {fault}")
    name = getattr(cls, "name", cls.__name__)
    if isinstance(culprit, Curve):
        kind, name = "curve", getattr(cls, "shape", name)
    what = fault if isinstance(fault, str) else f"raised {type(fault).__name__}: {fault}"
    return ComponentError(f"the {kind} {name!r} of {_package_of(cls.__module__)} {what}")


def checked_bounds(scorer: Scorer) -> tuple[float, float]:
    """A scorer's bounds, as two numbers in order."""
    try:
        low, high = map(float, scorer.bounds)
    except Exception as error:
        raise blame(scorer, f"has bounds that are not two numbers: {error}") from error
    if not low <= high:
        raise blame(scorer, f"has the bounds ({low}, {high}), which are not in order")
    return low, high


def checked_scores(
    scorer: Scorer, result: ArrayLike, count: int, bounds: tuple[float, float]
) -> tuple[NDArray[np.float64], float]:
    """A scorer's result as `count` floats, each in bounds or a veto; and the lowest of them."""
    if type(result) is np.ndarray and result.dtype is _FLOAT and result.shape == (count,):
        # `argmin` takes a third of the time of `min`, and finds a NaN too.
        lowest, highest = result.item(result.argmin()), result.item(result.argmax())
        least = lowest
        if lowest == VETO and len(others := result[result != VETO]):
            least = others.item(others.argmin())
        if (least >= bounds[0] and highest <= bounds[1]) and highest < np.inf:
            return result, lowest
    try:
        scores = np.asarray(result)
    except ValueError:
        scores = np.array(None)
    if scores.dtype.kind not in "fiub":
        raise blame(scorer, f"returned {quote(result)}, not numbers")
    if scores.shape != (count,):
        got = f"{len(scores)} scores" if scores.ndim == 1 else f"the shape {scores.shape}"
        raise blame(scorer, f"returned {got} for {count} candidates")
    scores = scores.astype(np.float64, copy=False)
    low, high = bounds
    lowest, highest = np.minimum.reduce(scores), np.maximum.reduce(scores)
    if lowest >= low and highest <= high and highest < np.inf:
        return scores, lowest
    if np.isnan(highest):
        raise blame(scorer, "returned NaN")
    vetoed = scores == VETO
    wrong = ~vetoed & ((scores < low - _ROUNDING) | (scores > high + _ROUNDING) | np.isinf(scores))
    if wrong.any():
        raise blame(
            scorer, f"returned {scores[wrong][0]:g}, outside its bounds ({low:g}, {high:g})"
        )
    scores = np.where(vetoed, VETO, np.minimum(np.maximum(scores, low), high))
    return scores, np.minimum.reduce(scores)


def checked_score(scorer: Scorer, result: Any, bounds: tuple[float, float]) -> float:
    """`checked_scores` for a batch of one. The usual result, a list of a float, needs no array."""
    is_plain = type(result) is list and len(result) == 1 and type(result[0]) is float
    if is_plain and bounds[0] < result[0] < bounds[1]:
        return result[0]  # type: ignore[no-any-return]
    return float(checked_scores(scorer, result, 1, bounds)[1])


def checked_span(curve: Curve, bounds: tuple[float, float]) -> tuple[float, float]:
    """The least and the most that a curve gives for raw scores within these bounds."""
    try:
        return curve.span(*bounds)
    except Exception as error:
        raise blame(curve, error) from error


def checked_curve(curve: Curve, raw: Any, span: tuple[float, float]) -> tuple[Any, float]:
    """A curve's value for a raw score or for each, and the lowest. None may be outside its span."""
    is_float = isinstance(raw, float)
    try:
        if is_float and curve.takes_floats and span[0] <= (value := float(curve(raw))) <= span[1]:
            return value, value
        raws = np.array([raw]) if is_float else raw
        values = np.asarray(curve(raws), np.float64)
    except Exception as error:
        raise blame(curve, error) from error
    if values.shape != raws.shape:
        raise blame(curve, f"returned the shape {values.shape} for {len(raws)} scores")
    value = np.inf
    for row in (values.argmax(), values.argmin()) if len(raws) > 1 else range(len(raws)):
        if not span[0] - _ROUNDING <= (value := values.item(row)) <= span[1] + _ROUNDING:
            why = "" if np.isnan(value) else ", beyond its values at the ends and `turning_points`"
            raise blame(curve, f"returned {value:g} for the raw score {raws[row]:g}{why}")
    return value if is_float else values, value


@functools.cache
def _package_of(module: str) -> str:
    top = module.partition(".")[0]
    for point in metadata.entry_points(group="outwit"):
        if point.dist and point.module.partition(".")[0] == top:
            return point.dist.name
    return top
