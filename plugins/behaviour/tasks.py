"""How a tree starts, steps, stops and saves an action, and the actions that need no world."""

from __future__ import annotations

import copy
import enum
import inspect
from abc import ABC, abstractmethod
from collections.abc import Callable, Generator, Mapping
from types import GeneratorType
from typing import Any, Final, Protocol

import attrs
import numpy as np
from attrs.validators import ge

from outwit import InputError, at_key, convert, derive_seed, quote, unknown

# Fifty steps of 0.1 s add up to a little under 5 s.
TIME_EPSILON = 1e-9
NODE_KEYS = ("id", "when", "cooldown", "timeout", "repeat", "enabled")


class Status(enum.Enum):
    """How a tick left an action or a tree: `RUNNING`, or ended in `SUCCESS` or `FAILURE`."""

    RUNNING = "running"
    SUCCESS = "success"
    FAILURE = "failure"


# A global is read several times as fast as a member of an enum.
RUNNING: Final = Status.RUNNING
SUCCESS: Final = Status.SUCCESS
FAILURE: Final = Status.FAILURE


class Tick(Protocol):
    """What a `Task` is told about the character whose tree is running.

    Attributes:
        character: What `Brain.tick` was given.
        time: The brain's clock, in seconds.
        dt: The seconds since the tick before.
        seed: The source of the brain's randomness.
    """

    character: Any
    time: float
    dt: float
    seed: int

    @property
    def has_target(self) -> bool:
        """Whether the running node is at or under one with `targets`."""

    def subject(self, name: str) -> Any:
        """The subject of this name. Under a node with `targets`, "target" is the chosen one."""

    def set(self, key: str, value: Any) -> None:
        """Give one of the character's facts a value."""


class Task(ABC):
    """An action with its parameters. Characters share it, so it keeps no state of its own.

    `start` returns the state of one performance, which the other methods are given.
    """

    @abstractmethod
    def start(self, tick: Tick) -> Any:
        """Return `SUCCESS` or `FAILURE` if that is all; or else a state, and `step` follows now."""

    def step(self, tick: Tick, state: Any) -> Status:
        """Go on for one tick."""
        raise NotImplementedError(f"{type(self).__name__}.start gave a state, so it needs a step()")

    def stop(self, tick: Tick, state: Any) -> None:
        """Clean up after an interruption. It is not called when `step` ends the action."""
        return

    def to_save(self, tick: Tick, state: Any) -> Any:
        """The state as plain JSON data. With None, the default, a loaded action starts again."""
        return None

    def from_save(self, tick: Tick, data: Any) -> Any:
        """The state that `to_save` gave this data for."""
        return data


@attrs.frozen
class Wait(Task):
    """Does nothing for some `seconds` and at random up to `spread` more; or until interrupted."""

    seconds: float | None = attrs.field(default=None, validator=attrs.validators.optional(ge(0)))
    spread: float = attrs.field(default=0.0, validator=ge(0))

    def __attrs_post_init__(self) -> None:
        if self.spread and self.seconds is None:
            raise ValueError("spread: it needs `seconds` too, which may be 0")

    def start(self, tick: Tick) -> float:
        if not self.spread:
            return tick.time
        return tick.time + self.spread * derive_seed(tick.seed, f"wait {tick.time}") / 2**64

    def step(self, tick: Tick, state: float) -> Status:
        is_over = self.seconds is not None and tick.time - state >= self.seconds - TIME_EPSILON
        return SUCCESS if is_over else RUNNING

    def to_save(self, tick: Tick, state: float) -> float:
        return state

    def from_save(self, tick: Tick, data: Any) -> float:
        return convert(data, float)


@attrs.frozen
class Set(Task):
    """Gives the fact `key` a `value`."""

    key: str
    value: Any = True

    def __attrs_post_init__(self) -> None:
        if not self.key or self.key.startswith("_") or "." in self.key:
            raise ValueError(f"key: expected a public name with no dots, got {quote(self.key)}")

    def start(self, tick: Tick) -> Status:
        is_mutable = isinstance(self.value, list | dict)
        tick.set(self.key, copy.deepcopy(self.value) if is_mutable else self.value)
        return SUCCESS


class FunctionTask(Task):
    """A function of the character, or a generator, which takes one step a tick.

    An argument called `subject` is given the subject that the node names. One called `target` is
    given the chosen target, under a node with `targets`.
    """

    def __init__(
        self, function: Callable[..., Any], parameters: Mapping[str, Any], has_target: bool
    ) -> None:
        if inspect.iscoroutinefunction(function) or inspect.isasyncgenfunction(function):
            raise InputError("an action cannot be `async`; write a generator")
        declared, takes_any = _parameters_of(function)
        self.function = function
        self.arguments: dict[str, Any] = {}
        self.subjects: dict[str, str] = {}
        for key, value in parameters.items():
            if key not in declared and not takes_any:
                raise InputError(unknown("parameter", key, [*declared, *NODE_KEYS]))
            with at_key(key):
                if key == "subject":
                    self.subjects[key] = convert(value, str)
                else:
                    self.arguments[key] = convert(value, _type_of(declared.get(key)))
        if "subject" in declared and isinstance(default := declared["subject"].default, str):
            self.subjects.setdefault("subject", default)
        if has_target and "target" in declared and "target" not in parameters:
            self.subjects["target"] = "target"
        for key, each in declared.items():
            if each.default is each.empty and key not in (*self.arguments, *self.subjects):
                raise InputError(f"missing parameter {key!r}")
        self._mutable = [k for k, value in self.arguments.items() if isinstance(value, list | dict)]

    def start(self, tick: Tick) -> Any:
        arguments = self._arguments_for(tick) if self.subjects or self._mutable else self.arguments
        result = self.function(tick.character, **arguments)
        if type(result) is not GeneratorType:
            if result is None or result is True:
                return SUCCESS
            if not isinstance(result, Generator):
                return status_of(result)
        try:
            next(result)
        except StopIteration as end:
            return status_of(end.value)
        return _Started(result)

    def step(self, tick: Tick, state: _Started) -> Status:
        if state.has_stepped:
            state.has_stepped = False
            return RUNNING
        try:
            state.generator.send(tick.dt)
        except StopIteration as end:
            return status_of(end.value)
        return RUNNING

    def stop(self, tick: Tick, state: _Started) -> None:
        state.generator.close()

    def call(self, tick: Tick) -> Any:
        """The function's result, for a task that steps generators in its own way."""
        return self.function(tick.character, **self._arguments_for(tick))

    def _arguments_for(self, tick: Tick) -> dict[str, Any]:
        arguments = dict(self.arguments)
        for key, name in self.subjects.items():
            arguments[key] = tick.subject(name)
        # Characters share the tree, so one must not use up a list that the next will need.
        for key in self._mutable:
            arguments[key] = copy.deepcopy(arguments[key])
        return arguments


@attrs.define
class _Started:
    """A running generator. `has_stepped` holds until the tick that started it is over."""

    generator: Generator[Any, float, Any]
    has_stepped: bool = True


def status_of(result: object) -> Status:
    """What a function's or a generator's result means."""
    if result is RUNNING:
        raise TypeError("a function cannot return RUNNING; write a generator")
    return FAILURE if result is False or result is np.False_ or result is FAILURE else SUCCESS


def _parameters_of(function: Callable[..., Any]) -> tuple[dict[str, inspect.Parameter], bool]:
    """A function's named arguments after the character, and whether it takes any others."""
    try:
        signature = inspect.signature(function, eval_str=True)
    except NameError:  # An annotation names something that is imported for type checkers only.
        signature = inspect.signature(function)
    every = list(signature.parameters.values())
    if not every or every[0].kind > every[0].VAR_POSITIONAL:
        raise InputError("the action's function must first take the character")
    named = {p.name: p for p in every[1:] if p.kind in (p.POSITIONAL_OR_KEYWORD, p.KEYWORD_ONLY)}
    return named, every[-1].kind is every[-1].VAR_KEYWORD


def _type_of(parameter: inspect.Parameter | None) -> Any:
    """Its annotation; or else a number or a boolean, if its default is one."""
    if parameter is None:
        return Any
    if parameter.annotation is not parameter.empty and not isinstance(parameter.annotation, str):
        return parameter.annotation
    return {bool: bool, int: int | float, float: float}.get(type(parameter.default), Any)
