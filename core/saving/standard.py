"""The kinds of the types that Python and numpy have besides JSON's, and of a game's `Saveable`."""

from __future__ import annotations

import base64
import enum
import math
import pathlib
import uuid
from collections import Counter, OrderedDict, defaultdict, deque
from typing import Any

import numpy as np
import zstandard

from outwit.core.errors import InputError, quote
from outwit.core.loading.schema import convert
from outwit.core.saving.kinds import Fields, Kind, Saveable

_MOST_ARRAY_BYTES = 1 << 28
_FACTORIES = {each.__name__: each for each in (int, float, str, bool, list, dict, set)}


def _only(cls: type, instance: object) -> Fields:
    """No fields. A subclass is refused, since it may have state that the kind knows nothing of."""
    if type(instance) is not cls or getattr(instance, "__dict__", None):
        raise InputError(f"JSON cannot hold {quote(instance)}")
    return {}


def _array_fields(array: Any) -> Fields:
    if type(array) is not np.ndarray or array.dtype.kind not in "biuf":
        raise InputError(f"JSON cannot hold {quote(array)}")
    if array.nbytes > _MOST_ARRAY_BYTES:
        raise InputError(f"an array may have at most {_MOST_ARRAY_BYTES} bytes")
    content = zstandard.compress(array.astype(array.dtype.newbyteorder("<")).tobytes(), 1)
    text = base64.b64encode(content).decode()
    return {"type": array.dtype.name, "shape": list(array.shape), "zstd": text}


def _array(_: type, fields: Fields) -> Any:
    dtype, shape = np.dtype(convert(fields["type"], str)), convert(fields["shape"], list[int])
    size = math.prod(shape) * dtype.itemsize
    if dtype.kind not in "biuf" or not 0 <= size <= _MOST_ARRAY_BYTES:
        raise InputError(f"expected numbers, in at most {_MOST_ARRAY_BYTES} bytes")
    try:
        reader = zstandard.ZstdDecompressor().stream_reader(base64.b64decode(fields["zstd"]))
        content = reader.read(size + 1)
    except zstandard.ZstdError as error:
        raise InputError(f"its numbers are damaged: {error}") from error
    return np.frombuffer(content, dtype.newbyteorder("<")).reshape(shape).astype(dtype.name)


def _scalar_fields(scalar: Any) -> Fields:
    if scalar.dtype.kind not in "biufU" or isinstance(value := scalar.item(), np.generic):
        raise InputError(f"JSON cannot hold {quote(scalar)}")
    return {"value": value}


def _defaultdict_fields(table: Any) -> Fields:
    factory = table.default_factory
    if factory is not None and factory not in _FACTORIES.values():
        raise InputError(f"a defaultdict's factory must be one of {', '.join(_FACTORIES)}")
    return _only(defaultdict, table) | {"factory": factory and factory.__name__}


def _mapping(name: str, cls: type, **more: Any) -> Kind:
    options = {"fields": lambda each: _only(cls, each), **more}
    return Kind(name, cls, contents=lambda each: list(each.items()), fill=_set_items, **options)


def _set_items(table: Any, items: Any) -> None:
    for key, value in items:
        table[key] = value


STANDARD_KINDS = (
    Kind(
        "object",
        Saveable,
        make=lambda cls, _: object.__new__(cls),
        contents=lambda each: (each.to_save(),),
        fill=lambda each, contents: each.from_save(*contents),
    ),
    Kind("array", np.ndarray, _array_fields, _array),
    Kind("numpy", np.generic, _scalar_fields, lambda cls, fields: cls(fields["value"])),
    Kind(
        "enum",
        enum.Enum,
        lambda each: {"bits": each.value} if isinstance(each, enum.Flag) else {"name": each.name},
        lambda cls, fields: cls(fields["bits"]) if "bits" in fields else cls[fields["name"]],
    ),
    Kind("set", set, lambda each: _only(set, each), contents=list, fill=set.update),
    Kind(
        "frozenset",
        frozenset,
        lambda each: _only(frozenset, each) | {"items": sorted(each, key=repr)},
        lambda _, fields: frozenset(fields["items"]),
    ),
    Kind(
        "deque",
        deque,
        lambda each: _only(deque, each) | {"most": each.maxlen},
        lambda _, fields: deque(maxlen=fields["most"]),
        list,
        deque.extend,
    ),
    _mapping("counter", Counter),
    _mapping("ordered dict", OrderedDict),
    _mapping(
        "defaultdict",
        defaultdict,
        fields=_defaultdict_fields,
        make=lambda _, fields: defaultdict(fields["factory"] and _FACTORIES[fields["factory"]]),
    ),
    Kind(
        "file path",
        pathlib.Path,
        lambda each: {"path": each.as_posix()},
        lambda _, fields: pathlib.Path(fields["path"]),
        class_of=lambda _: pathlib.Path,
    ),
    Kind("uuid", uuid.UUID, lambda each: {"hex": each.hex}, lambda _, of: uuid.UUID(of["hex"])),
)
