"""Turning a file's tables into attrs classes, strictly, with errors that say where.

cattrs would by itself read `"3"` as 3, `"false"` as True and a word as a list of letters. The
hooks here refuse all that, and leave the rarer types to cattrs.
"""

from __future__ import annotations

import enum
import functools
import math
import numbers
import types
import typing
from collections import abc
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any, Literal, TypeVar, overload

import attrs
import cattrs
import numpy as np

from outwit.core.errors import InputError, quote, unknown

_T = TypeVar("_T")
_COLLECTIONS = (list, tuple, set, frozenset, abc.Sequence, abc.Set)


class Misfit(InputError):
    """Bad input at a place in a table. `at_key` adds the enclosing keys as the error propagates."""

    def __init__(self, cause: str, *keys: str | int) -> None:
        super().__init__(cause)
        self.cause = cause
        self.keys = keys

    def __str__(self) -> str:
        place = "".join(f"[{key}]" if isinstance(key, int) else f".{key}" for key in self.keys)
        return f"{place.removeprefix('.')}: {self.cause}" if place else self.cause


class _WrongKind(Misfit):
    """The value is not even of the expected kind, so another member of a union may fit."""

    def __init__(self, expected: str, value: object = None) -> None:
        super().__init__(f"expected {expected}, got {quote(value)}")
        self.expected = expected


@contextmanager
def at_key(*keys: str | int) -> Iterator[None]:
    """Turn a `ValueError` raised inside into an `InputError` that starts with these keys.

    `with at_key("walls", 3):` gives a message such as "walls[3]: needs 3 corners".
    """
    try:
        yield
    except Misfit as error:
        raise Misfit(error.cause, *keys, *error.keys) from error.__cause__
    except ValueError as error:
        raise Misfit(_message(error), *keys) from error


@contextmanager
def reading(source: object) -> Iterator[None]:
    """Put the file's name at the start of any `InputError` raised inside, unless it is there."""
    try:
        yield
    except InputError as error:
        if str(error).startswith(f"{source}: "):
            raise
        raise InputError(f"{source}: {error}") from error.__cause__


@overload
def convert(value: object, kind: type[_T]) -> _T: ...
@overload
def convert(value: object, kind: Any) -> Any: ...
def convert(value: object, kind: Any) -> Any:
    """Plain data as the given type: an attrs class, a number, a list, a union and so on.

    It is strict. An unknown key or a value of the wrong kind raises `InputError`, with its place.

    >>> convert({"gold": [1, 2]}, dict[str, tuple[float, ...]])
    {'gold': (1.0, 2.0)}
    """
    try:
        return _converter().structure(value, kind)
    except Misfit:
        raise
    except (ValueError, TypeError, KeyError, cattrs.StructureHandlerNotFoundError) as error:
        if isinstance(kind, type) and isinstance(value, kind):
            return value
        raise Misfit(f"cannot use {quote(value)}: {_message(error)}") from error


def fields_of(cls: type[Any]) -> dict[str, attrs.Attribute[Any]]:
    """The fields that the constructor of an attrs class takes, by key.

    The key is the argument's name, unless the field's metadata has a "key" that Python reserves.
    """
    attrs.resolve_types(cls)
    return {f.metadata.get("key", f.alias): f for f in attrs.fields(cls) if f.init}


def convert_fields(cls: type[Any], table: object, also: tuple[str, ...] = ()) -> dict[str, Any]:
    """Constructor arguments for `cls`. `also` holds more keys to suggest for a misspelt one."""
    if not isinstance(table, Mapping):
        raise _WrongKind("a table", table)
    fields = fields_of(cls)
    arguments: dict[str, Any] = {}
    for key, value in table.items():
        if key not in fields:
            raise Misfit(unknown("key", key, [*fields, *also]))
        with at_key(key):
            arguments[key] = convert(value, fields[key].type or Any)
    return arguments


def construct(cls: type[_T], arguments: Mapping[str, Any]) -> _T:
    """Call an attrs class, and report a missing argument or a failed validator as bad input."""
    fields = fields_of(cls)
    for key, field in fields.items():
        if field.default is attrs.NOTHING and key not in arguments:
            raise Misfit(f"missing key {key!r}")
    named = {str(fields[k].alias if k in fields else k): v for k, v in arguments.items()}
    try:
        return cls(**named)
    except Misfit:
        raise
    except (ValueError, TypeError) as error:
        raise Misfit(_message(error)) from error


def _message(error: Exception) -> str:
    # The validators of attrs pass the field and the value as further arguments.
    return str(error.args[0]) if error.args else type(error).__name__


def _float(value: object, _: object) -> float:
    if isinstance(value, bool) or not isinstance(value, numbers.Real):
        raise _WrongKind("a number", value)
    if isinstance(value, int) and value.bit_length() > 1000:
        raise Misfit("the number is too large")
    if not math.isfinite(value):
        raise Misfit(f"expected a finite number, got {value}")
    return float(value)


def _int(value: object, _: object) -> int:
    if isinstance(value, float) and value.is_integer():
        return int(value)
    if isinstance(value, bool) or not isinstance(value, numbers.Integral):
        raise _WrongKind("a whole number", value)
    return int(value)


def _bool(value: object, _: object) -> bool:
    if not isinstance(value, bool | np.bool_):
        raise _WrongKind("true or false", value)
    return bool(value)


def _exactly(kind: type, expected: str) -> Callable[[object, object], object]:
    def check(value: object, _: object) -> object:
        if not isinstance(value, kind):
            raise _WrongKind(expected, value)
        return value

    return check


def _one_of(value: object, options: Mapping[Any, object]) -> object:
    for option, result in options.items():
        if value is result or (type(option) is type(value) and option == value):
            return result
    raise Misfit(unknown("value", value, map(str, options)))


def _union(value: object, kind: Any) -> object:
    members = [member for member in typing.get_args(kind) if member is not types.NoneType]
    if value is None and types.NoneType in typing.get_args(kind):
        return None
    errors: list[Misfit] = []
    for member in members:
        try:
            return convert(value, member)
        except Misfit as error:
            errors.append(error)
    expected = []
    for failure in errors:
        if not isinstance(failure, _WrongKind):
            raise failure
        expected.append(failure.expected)
    raise _WrongKind(" or ".join(dict.fromkeys(expected)), value)


def _collection(value: Any, kind: Any) -> object:
    if not isinstance(value, list | tuple | set | frozenset | np.ndarray):
        raise _WrongKind("a list", value)
    origin, members = typing.get_origin(kind) or kind, typing.get_args(kind) or (Any, ...)
    if origin is list and _are_all(value, members[0]):
        return list(value)
    if origin is not tuple or members[-1] is ...:
        members = members[:1] * len(value)
    elif len(members) != len(value):
        raise _WrongKind(f"a list of {len(members)}", value)
    items: list[object] = []
    try:
        for item, member in zip(value, members, strict=True):
            items.append(convert(item, member))
    except Misfit as error:
        raise Misfit(error.cause, len(items), *error.keys) from error.__cause__
    return {abc.Sequence: tuple, abc.Set: frozenset}.get(origin, origin)(items)


def _are_all(items: Any, kind: Any) -> bool:
    """Whether a long list needs no conversion, which takes far less time to tell than to do."""
    is_union = typing.get_origin(kind) in (typing.Union, types.UnionType)
    wanted, found = typing.get_args(kind) if is_union else (kind,), set(map(type, items))
    if float in found and kind is not Any:
        is_finite = math.isfinite(sum(each for each in items if type(each) is float))
        return is_finite and found <= set(wanted)
    # A boolean is no whole number here, although `bool` is a subclass of `int`.
    bases = tuple(each for each in wanted if isinstance(each, type) and each not in (int, Any))
    return kind is Any or all(each in wanted or issubclass(each, bases) for each in found)


def _mapping(value: object, kind: Any) -> object:
    if not isinstance(value, Mapping):
        raise _WrongKind("a table", value)
    key_type, value_type = typing.get_args(kind) or (Any, Any)
    table: dict[object, object] = {}
    for key, item in value.items():
        with at_key(str(key)):
            table[convert(key, key_type)] = convert(item, value_type)
    return table


def _is_attrs(kind: Any) -> bool:
    cls = typing.get_origin(kind) or kind
    return isinstance(cls, type) and attrs.has(cls)


def _instance(value: object, kind: Any) -> object:
    cls = typing.get_origin(kind) or kind
    return value if isinstance(value, cls) else construct(cls, convert_fields(cls, value))


@functools.cache
def _converter() -> cattrs.Converter:
    def among(*origins: object) -> Callable[[Any], bool]:
        return lambda kind: (typing.get_origin(kind) or kind) in origins

    converter = cattrs.Converter(detailed_validation=False)
    register = converter.register_structure_hook_func
    converter.register_structure_hook(float, _float)
    converter.register_structure_hook(int, _int)
    converter.register_structure_hook(bool, _bool)
    converter.register_structure_hook(str, _exactly(str, "text"))
    for base in (enum.Enum, enum.IntEnum, enum.StrEnum):
        converter.register_structure_hook(
            base, lambda value, kind: _one_of(value, {each.value: each for each in kind})
        )
    register(
        among(Literal),
        lambda value, kind: _one_of(value, {each: each for each in typing.get_args(kind)}),
    )
    register(among(typing.Union, types.UnionType), _union)
    register(among(*_COLLECTIONS), _collection)
    register(among(dict, abc.Mapping), _mapping)
    register(among(np.ndarray), lambda value, _: np.array(convert(value, list[float])))
    register(_is_attrs, _instance)
    return converter
