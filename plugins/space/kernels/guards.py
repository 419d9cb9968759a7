"""A guard lets arguments through to machine code only if they have the types it was compiled for.

numba takes longer to find the types of a NamedTuple of arrays than most kernels take to run. A
guard is one condition, written out as source once for each set of types, as attrs writes
`__init__`. It looks inside a NamedTuple only when that is not the one that it was last given, and
so it keeps that last one alive.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

Call = Callable[..., Any]

_SOURCE = """
def guard({parameters}):
    global {remembered}
    if {condition}:
        return entry({parameters})
    return otherwise({parameters})
"""


def guarded(entry: Call, example: tuple[Any, ...], otherwise: Call) -> Call:
    """A function that calls `entry` if its arguments have the example's types, or else `otherwise`.

    Only arrays that are writable and in C order ever pass.
    """
    if not all(map(_can_pass, _arrays_in(example))):
        return otherwise
    writer, names = _ConditionWriter(), [f"a{place}" for place in range(len(example))]
    source = _SOURCE.format(
        parameters=", ".join(names),
        condition=" and ".join(["True", *map(writer.test, names, example)]),
        remembered=", ".join(["entry", *writer.remembered]),
    )
    scope = writer.scope | {"entry": entry, "otherwise": otherwise}
    exec(compile(source, "<kernel guard>", "exec"), scope)
    guard: Call = scope["guard"]
    return guard


class _ConditionWriter:
    """Writes tests of types as source, and collects the values that the source names.

    Attributes:
        remembered: The names in `scope` that hold the last NamedTuple to pass a test.
    """

    def __init__(self) -> None:
        self.scope: dict[str, Any] = {}
        self.remembered: list[str] = []

    def test(self, value: str, example: Any) -> str:
        """An expression that is true if the expression `value` has the example's type."""
        if isinstance(example, float):
            # numba turns any number into a float, but would cut a float down to an integer.
            return "True"
        kind = self._name(type(example))
        if isinstance(example, np.ndarray):
            dtype = self._name(example.dtype)
            return (
                f"type(x := {value}) is {kind} and (x.dtype is {dtype} or x.dtype == {dtype}) "
                f"and x.ndim == {example.ndim} and x.flags.carray"
            )
        if not isinstance(example, tuple):
            return f"type({value}) is {kind}"
        items = (self.test(f"{value}[{place}]", each) for place, each in enumerate(example))
        test = " and ".join([f"type({value}) is {kind}", f"len({value}) == {len(example)}", *items])
        if type(example) is tuple:
            return test
        self.remembered.append(last := self._name(object()))
        return f"({value} is {last} or {test} and ({last} := {value}) is not None)"

    def _name(self, value: Any) -> str:
        self.scope[name := f"v{len(self.scope)}"] = value
        return name


def _arrays_in(value: Any) -> Iterator[np.ndarray[Any, Any]]:
    if isinstance(value, np.ndarray):
        yield value
    elif isinstance(value, tuple):
        for item in value:
            yield from _arrays_in(item)


def _can_pass(array: np.ndarray[Any, Any]) -> bool:
    return type(array) is np.ndarray and array.flags.carray
