"""How well an agent sees, hears and remembers."""

from __future__ import annotations

import math
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import attrs
import numpy as np

from outwit import Curve, InputError, Points, Toolkit, at_key, convert, quote, read_table, reading
from outwit.plugins.space.geometry.points import Floats, number, positive

CURVES = ("distance", "angle", "light", "speed")
_SECONDS = number(0, math.inf)


def _as_curve(value: Any, toolkit: Toolkit | None = None) -> Curve:
    """Convert a list of points, or a table such as a scorer's `curve` takes, to a curve."""
    if isinstance(value, Curve):
        return value
    if isinstance(value, list | tuple):
        return convert({"points": value}, Points)
    table = {"shape": value} if isinstance(value, str) else value
    if not isinstance(table, Mapping) or not isinstance(table.get("shape"), str):
        raise InputError(
            f"expected a list of points, or a table with a 'shape', got {quote(value)}"
        )
    parameters = dict(table)
    curve: Curve = convert(
        parameters, (toolkit or Toolkit()).find("curves", parameters.pop("shape"))
    )
    return curve


@attrs.frozen(kw_only=True)
class Senses:
    """An agent with senses knows only what it has seen, heard and been told.

    Its view cone and range are its actor's `fov` and `view_range`. While a threat is in view,
    awareness grows by 1 in `notice_time`, times each curve and factor that applies. At 1 the threat
    is noticed. A curve is a list of (input, factor) points, or anything that a scorer's `curve`
    may be. A factor of 0 hides the threat.

    Attributes:
        notice_time: The seconds that it takes to notice a threat when every factor is 1.
        distance: The factor by the metres to the threat.
        angle: The factor by the degrees between the threat and straight ahead.
        light: The factor by the brightness at the threat, from 0 for dark to 1 for daylight.
        speed: The factor by the threat's metres a second.
        crouching: The factor for a threat that crouches.
        half_hidden: The factor when only the threat's head, or only its centre, is in sight.
        concealment: The factor through smoke or foliage.
        close_range: The metres within which it sees into smoke, foliage and bushes all the same.
        vertical_fov: The full height of the view, in degrees.
        fade_time: The seconds in which full awareness fades to 0 once the threat is out of view.
        hearing: How far it hears, as a multiple of a noise's loudness. 0 is deaf.
        hearing_error: How far off it may place a noise, as a share of the way that the sound came.
        memory: The seconds after which it forgets a threat.
        share_delay: The seconds before its squad knows what it has seen or heard.
    """

    notice_time: float = attrs.field(default=0.3, validator=positive)
    distance: Any = ((2, 1.0), (15, 0.55), (60, 0.35))
    angle: Any = ((0, 1.0), (60, 0.6))
    light: Any = ((0, 0.55), (1, 1.0))
    speed: Any = ((0, 0.7), (3.5, 1.0))
    crouching: float = attrs.field(default=0.5, validator=number(0))
    half_hidden: float = attrs.field(default=0.6, validator=number(0))
    concealment: float = attrs.field(default=0.0, validator=number(0))
    close_range: float = attrs.field(default=1.5, validator=number(0))
    vertical_fov: float = attrs.field(default=100.0, validator=number(0, 180))
    fade_time: float = attrs.field(default=5.0, validator=_SECONDS)
    hearing: float = attrs.field(default=1.0, validator=number(0))
    hearing_error: float = attrs.field(default=0.2, validator=number(0, 1))
    memory: float = attrs.field(default=180.0, validator=_SECONDS)
    share_delay: float = attrs.field(default=1.0, validator=_SECONDS)

    def __attrs_post_init__(self) -> None:
        for name in CURVES:
            with at_key(name):
                object.__setattr__(self, name, _as_curve(getattr(self, name)))

    @classmethod
    def load(cls, path: str | os.PathLike[str], toolkit: Toolkit | None = None) -> Senses:
        """Read a TOML or JSON file of `format = 1` and any of the attributes.

        The toolkit's plugins may offer further shapes of curve.
        """
        with reading(path):
            return senses_from(read_table(Path(path)), toolkit)


def senses_from(table: Mapping[str, Any], toolkit: Toolkit | None) -> Senses:
    """Build the senses that a table from a file describes."""
    arguments = dict(table)
    for name in (name for name in CURVES if name in table):
        with at_key(name):
            arguments[name] = _as_curve(table[name], toolkit)
    return convert(arguments, Senses)


def curve_factor(senses: Senses, curve: str, inputs: Floats) -> Floats:
    """Evaluate the named curve of the senses, and clamp the results at 0."""
    factors: Floats = np.maximum(getattr(senses, curve)(inputs), 0.0)
    if not factors.sum() < math.inf:
        raise InputError(f"senses: the curve {curve!r} gave a number that is not finite")
    return factors
