"""Scorers that need nothing of a domain but its facts."""

from __future__ import annotations

from typing import Any, ClassVar

import attrs

import outwit


@attrs.frozen
class Value(outwit.FactScorer):
    """Any fact that is a number: 0 at the start of `range`, rising evenly to 1 at its end.

    It is level beyond both ends. True counts as 1 and false as 0. A fact that is None scores 0.5.

    Parameters:
        of: The fact's name. Dots lead into tables and objects, as in `target.health`.
        range: The values that score 0 and 1. If the first is the greater, the score falls.
    """

    name = "value"
    domain = ("cover", "utility")
    example_parameters: ClassVar = {"of": "time"}

    of: str
    range: tuple[float, float] = (0.0, 1.0)

    def __attrs_post_init__(self) -> None:
        if self.range[0] == self.range[1]:
            raise ValueError("the two ends of 'range' must differ")

    def explain(self, context: outwit.Context, candidates: Any) -> list[str]:
        scale = f"the range runs from {self.range[0]:g} (scores 0) to {self.range[1]:g} (scores 1)"
        return [f"{each}; {scale}" for each in super().explain(context, candidates) or ()]

    def rate(self, values: Any) -> Any:
        start, end = self.range
        if isinstance(values, float):
            ramp = (values - start) / (end - start)
            return 0.0 if ramp <= 0 else 1.0 if ramp > 1 else ramp
        return outwit.rising(values, start, end)


@attrs.frozen
class Constant(outwit.FactScorer):
    """The same score for every candidate: for example, the bar that an idle option sets.

    Parameters:
        value: The score.
    """

    name = "constant"
    domain = "utility"
    of = None

    value: float = 0.5

    @property
    def bounds(self) -> tuple[float, float]:
        return (self.value, self.value)

    def rate(self, values: Any) -> Any:
        return values * 0 + self.value


@outwit.hookimpl
def outwit_scorers() -> list[type[outwit.Scorer]]:
    return [Value, Constant]
