"""Writing values as JSON that any language's library may read and write again.

Such a library may sort keys, write 1.0 as 1 or 1 as 1.0, and round large integers. So whatever
would suffer from that is tagged:

    {"$float": "1.0"}            a float that is whole or not finite
    {"$int": "0x20000000000001"} an integer beyond 2**53
    {"$dict": [key, value, ...]} a dict, unless its keys are text and in sorted order
    {"$tuple": [...]}            a tuple; a named tuple has a "$class" too
    {"$vector": [x, y, z]}       a short array of floats
    {"$ref": 7}                  item 7 of the save's list of objects

That list has each object that has a `Kind`, as `{"$kind": name, ...its fields}` with any "$class"
and "$contents". It also has the lists and dicts that are shared, or nested deeply.
"""

from __future__ import annotations

import functools
import math
from collections import deque
from collections.abc import Iterable, Mapping
from typing import Any

import attrs
import numpy as np

from outwit.core.errors import InputError, quote
from outwit.core.saving.kinds import NAMED_TUPLE, Attributes, ClassNames, IfSaved, Kind, Record
from outwit.core.saving.pipelines import pipeline_kinds
from outwit.core.saving.standard import STANDARD_KINDS

_LARGEST_EXACT = 2**53
_LONGEST_VECTOR = 4
# Lists and dicts below this depth move to the list of objects, so that no reader runs out of stack.
_DEEPEST_INLINE = 12
# Tuples cannot move, because one must be whole before anything can refer to it.
_DEEPEST_TUPLE = 60
_AS_THEY_ARE = frozenset((type(None), bool, str))
_FLOAT = np.dtype(np.float64)
_CONTAINERS = frozenset((list, dict, Attributes))

# A list or a table of the output, and a key in it.
_Slot = tuple[Any, Any]


def pack(values: Mapping[str, Any], kinds: Iterable[Kind] = ()) -> tuple[dict[str, Any], list[Any]]:
    """Some named values as JSON data, and the list of objects that those refer to.

    What was shared stays shared, and each value keeps its type. A value that cannot be kept whole
    raises an `InputError` that says where it is.
    """
    packer, packed = _Packer(kinds), dict[str, Any]()
    for name, value in values.items():
        packer.defer(name, (packed, name), value)
    return packed, packer.finish()


class _Unsaveable(Exception):
    """Why a value cannot be saved, and the keys that lead to it from the nearest object."""

    def __init__(self, cause: str) -> None:
        self.cause, self.place = cause, ""


class _Packer:
    """Each `_put` method writes a value's JSON into a slot of the output."""

    def __init__(self, kinds: Iterable[Kind]) -> None:
        every = (*STANDARD_KINDS, *pipeline_kinds(), *kinds)
        self._kinds: dict[type, Kind | None] = {kind.cls: kind for kind in every}
        self._classes = ClassNames()
        self._objects: list[Any] = []
        self._deferred: deque[tuple[str, _Slot, Any]] = deque()
        self._weak: list[tuple[_Slot, IfSaved]] = []
        # By identity: the number of each object, and the slot of each container that is inline.
        self._numbers: dict[int, int] = {}
        self._inline: dict[int, _Slot] = {}
        # An identity is unique only while its object lives.
        self._alive: list[object] = []

    def defer(self, owner: str, slot: _Slot, value: Any) -> None:
        """Write a value later, from the top of the stack. An error names the `owner`."""
        self._deferred.append((owner, slot, value))

    def finish(self) -> list[Any]:
        """Write all that was deferred, and return the list of objects."""
        while self._deferred or self._weak:
            if not self._deferred:
                slot, weak = self._weak.pop()
                is_held = id(weak.value) in self._numbers or id(weak.value) in self._inline
                self.defer("a weak reference", slot, weak.value if is_held else weak.default)
            owner, slot, value = self._deferred.popleft()
            try:
                self._put(slot, value, owner, 0)
            except _Unsaveable as error:
                raise InputError(f"cannot save {owner}{error.place}: {error.cause}") from None
        return self._objects

    def _put(self, slot: _Slot, value: Any, owner: str, depth: int) -> None:
        cls, (parent, key) = type(value), slot
        if cls in _AS_THEY_ARE:
            parent[key] = value
        elif cls is int:
            parent[key] = value if abs(value) <= _LARGEST_EXACT else {"$int": hex(value)}
        elif cls is float:
            is_plain = math.isfinite(value) and not value.is_integer()
            parent[key] = value if is_plain else {"$float": repr(value)}
        elif (number := self._numbers.get(id(value))) is not None:
            parent[key] = {"$ref": number}
        elif cls in _CONTAINERS or (cls is np.ndarray and _is_vector(value)):
            self._put_container(slot, value, owner, depth)
        elif (kind := self._kind_of(cls)) is not None:
            parent[key] = {"$ref": self._add_object(value, kind)}
        elif isinstance(value, Record):
            parent[key] = {}
            self._put_fields(parent[key], _fields_of(value), owner)
        elif isinstance(value, IfSaved):
            self._weak.append((slot, value))
        elif cls is tuple or _is_named_tuple(value):
            self._put_tuple(slot, value, owner, depth)
        else:
            raise _Unsaveable(f"JSON cannot hold {quote(value)}")

    def _put_container(self, slot: _Slot, value: Any, owner: str, depth: int) -> None:
        parent, key = slot
        if (first := self._inline.get(id(value))) is not None:
            # It is shared, so it moves from where it was first written to the list of objects.
            number = self._number(value, first[0][first[1]])
            parent[key], first[0][first[1]] = {"$ref": number}, {"$ref": number}
            return
        if depth > _DEEPEST_INLINE:
            parent[key] = {"$ref": len(self._objects)}
            self._objects.append(None)
            self.defer(owner, (self._objects, len(self._objects) - 1), value)
            return
        self._inline[id(value)] = slot
        self._alive.append(value)
        if type(value) is np.ndarray:
            parent[key] = {"$vector": value.tolist()}
        elif type(value) is list:
            parent[key] = items = list(value)
            self._put_items(items, owner, depth)
        elif _has_plain_keys(value):
            parent[key] = table = dict(value)
            self._put_items(table, owner, depth, type(value) is Attributes)
        else:
            items = [each for pair in value.items() for each in pair]
            parent[key] = {"$dict": items}
            names = [name for name in value for _ in range(2)]
            self._put_items(items, owner, depth, type(value) is Attributes, names)

    def _put_tuple(self, slot: _Slot, value: Any, owner: str, depth: int) -> None:
        if depth > _DEEPEST_TUPLE:
            raise _Unsaveable("the tuples are nested too deeply")
        slot[0][slot[1]] = node = dict[str, Any]({"$tuple": (items := list(value))})
        if type(value) is not tuple:
            node["$class"] = self._classes.name_of(type(value), NAMED_TUPLE)
        self._put_items(items, owner, depth)

    def _put_items(
        self, items: Any, owner: str, depth: int, is_dotted: bool = False, names: Any = None
    ) -> None:
        """Replace the values in a list or a table by their JSON. Errors give `names` for keys."""
        for key, item in items.items() if type(items) is dict else enumerate(items):
            if type(item) not in _AS_THEY_ARE:
                try:
                    self._put((items, key), item, owner, depth + 1)
                except _Unsaveable as error:
                    name = key if names is None else names[key]
                    error.place = (f".{name}" if is_dotted else f"[{quote(name)}]") + error.place
                    raise

    def _put_fields(self, table: dict[str, Any], fields: Mapping[str, Any], owner: str) -> None:
        """A field needs no tag to stay a float, since its reader knows its type."""
        table.update(fields)
        for key, value in fields.items():
            if type(value) not in _AS_THEY_ARE and not (type(value) is float and abs(value) < 1e15):
                try:
                    self._put((table, key), value, owner, 1)
                except _Unsaveable as error:
                    error.place = f".{key}{error.place}"
                    raise

    def _add_object(self, value: Any, kind: Kind) -> int:
        cls, entry = kind.class_of(value), dict[str, Any]({"$kind": kind.name})
        number, owner = self._number(value, entry), type(value).__name__
        if cls is not kind.cls:
            entry["$class"] = self._classes.name_of(cls, kind)
        try:
            fields = kind.fields(value)
        except InputError as error:
            raise _Unsaveable(str(error)) from None
        try:
            self._put_fields(entry, fields, owner)
        except _Unsaveable as error:
            raise InputError(f"cannot save {owner}{error.place}: {error.cause}") from None
        if (contents := kind.contents(value)) is not None:
            self.defer(owner, (entry, "$contents"), contents)
        return number

    def _number(self, value: object, entry: Any) -> int:
        number = self._numbers[id(value)] = len(self._objects)
        self._objects.append(entry)
        self._alive.append(value)
        return number

    def _kind_of(self, cls: type) -> Kind | None:
        if cls not in self._kinds:
            self._kinds[cls] = next(filter(None, map(self._kinds.get, cls.__mro__)), None)
        return self._kinds[cls]


def _is_vector(array: Any) -> bool:
    is_short = array.ndim == 1 and len(array) <= _LONGEST_VECTOR
    return is_short and array.dtype == _FLOAT and math.isfinite(sum(array.tolist()))


def _is_named_tuple(value: object) -> bool:
    has_attributes = bool(getattr(value, "__dict__", None))
    return isinstance(value, tuple) and hasattr(value, "_fields") and not has_attributes


def _has_plain_keys(table: Mapping[Any, Any]) -> bool:
    """Whether the keys are text, in sorted order, and none looks like a tag."""
    last = ""
    for key in table:
        if type(key) is not str or key < last or key[:1] == "$":
            return False
        last = key
    return True


def _fields_of(record: Any) -> dict[str, Any]:
    cls: Any = type(record)
    values = ((name, getattr(record, name), usual) for name, usual in _defaults(cls))
    return {
        name: value
        for name, value, usual in values
        if not (type(value) is type(usual) and value == usual)
    }


@functools.cache
def _defaults(cls: Any) -> list[tuple[str, Any]]:
    defaults = ((field.name, field.default) for field in attrs.fields(cls))
    return [(name, each.factory() if hasattr(each, "factory") else each) for name, each in defaults]
