"""Reading the values that `packing` wrote.

The data can name only a kind that the caller gave, and a subclass of its class that the program has
defined. It names no function, and nothing is imported.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from outwit.core.errors import InputError, quote, unknown
from outwit.core.loading.schema import at_key, convert
from outwit.core.saving.kinds import NAMED_TUPLE, ClassNames, Kind
from outwit.core.saving.pipelines import pipeline_kinds
from outwit.core.saving.standard import STANDARD_KINDS
from outwit.core.toolkit import Toolkit

_LARGEST_EXACT = 2**53
_AS_THEY_ARE = frozenset((type(None), bool, str, int))
_UNREAD = object()


def unpack(
    packed: Mapping[str, Any], objects: list[Any], toolkit: Toolkit, kinds: Iterable[Kind] = ()
) -> dict[str, Any]:
    """The values that `pack` was given. Their pipelines get the toolkit.

    Data that `pack` cannot have written raises an `InputError`.
    """
    unpacker = _Unpacker(objects, (*STANDARD_KINDS, *pipeline_kinds(toolkit), *kinds))
    try:
        values = {name: unpacker.value(node) for name, node in packed.items()}
        unpacker.finish()
    except InputError:
        raise
    except (
        ArithmeticError,
        AttributeError,
        LookupError,
        RecursionError,
        TypeError,
        ValueError,
    ) as e:
        raise InputError(f"it holds a damaged value: {type(e).__name__}: {e}") from e
    return values


class _Unpacker:
    """Objects are made when first referred to, and filled later, so that chains need no stack."""

    def __init__(self, entries: list[Any], kinds: Iterable[Kind]) -> None:
        self._entries, self._made = entries, [_UNREAD] * len(entries)
        self._kinds, self._classes = {kind.name: kind for kind in kinds}, ClassNames()
        self._empty_containers: dict[int, None] = {}
        self._empty_objects: list[tuple[Kind, Any, Any]] = []

    def value(self, node: Any, is_needed_now: bool = False) -> Any:
        """What a node stands for. Shared lists and dicts in it may be empty unless needed now."""
        if (cls := type(node)) in _AS_THEY_ARE:
            return node
        if cls is float:
            return int(node) if node.is_integer() and abs(node) <= _LARGEST_EXACT else node
        if cls is list:
            return [self.value(item, is_needed_now) for item in node]
        if cls is not dict:
            raise InputError(f"expected JSON data, got {quote(node)}")
        if "$ref" in node:
            return self._object(node["$ref"], is_needed_now)
        if (tag := min(node, default=""))[:1] != "$" and not any(key[:1] == "$" for key in node):
            return {key: self.value(node[key], is_needed_now) for key in sorted(node)}
        return self._tagged("$tuple" if tag == "$class" else tag, node, is_needed_now)

    def finish(self) -> None:
        """Fill all that is still empty. An object comes before any that first referred to it."""
        contents = []
        while self._empty_containers or self._empty_objects:
            if self._empty_containers:
                self._fill_container(self._empty_containers.popitem()[0], False)
            else:
                kind, instance, node = self._empty_objects.pop()
                contents.append((kind, instance, self.value(node)))
        for kind, instance, value in reversed(contents):
            kind.fill(instance, value)

    def _tagged(self, tag: str, node: dict[str, Any], is_needed_now: bool) -> Any:
        content = node[tag]
        if tag == "$vector":
            return np.array([each + 0.0 if type(each) is int else +each for each in content], float)
        if tag == "$float":
            return float(content)
        if tag == "$int":
            return int(content, 16)
        if tag not in ("$dict", "$tuple") or type(content) is not list:
            raise InputError(f"it holds an unknown kind of value, {quote(node)}")
        items = self.value(content, is_needed_now)
        if tag == "$dict":
            return dict(zip(items[::2], items[1::2], strict=True))
        if "$class" not in node:
            return tuple(items)
        named: Any = self._classes.find(node["$class"], NAMED_TUPLE)
        return named._make(items)

    def _object(self, number: Any, is_needed_now: bool) -> Any:
        if type(number) is not int:
            number = convert(number, int)
        if not 0 <= number < len(self._entries):
            raise InputError(f"it refers to object {number}, and has only {len(self._entries)}")
        if self._made[number] is _UNREAD:
            entry = self._entries[number]
            if type(entry) is dict and "$kind" in entry:
                self._made[number] = self._make(number, entry)
            elif type(entry) is dict and ("$ref" in entry or "$vector" in entry):
                self._made[number] = self.value(entry, is_needed_now)
            else:
                self._made[number] = [] if type(entry) is list else {}
                self._empty_containers[number] = None
        if is_needed_now and self._empty_containers.pop(number, _UNREAD) is None:
            self._fill_container(number, True)
        return self._made[number]

    def _fill_container(self, number: int, is_needed_now: bool) -> None:
        container: Any = self._made[number]
        fill = container.extend if type(container) is list else container.update
        fill(self.value(self._entries[number], is_needed_now))

    def _make(self, number: int, entry: dict[str, Any]) -> Any:
        if (kind := self._kinds.get(entry["$kind"])) is None:
            raise InputError(
                f"it holds an {unknown('kind of object', entry['$kind'], self._kinds)}"
            )
        cls = self._classes.find(entry["$class"], kind) if "$class" in entry else kind.cls
        fields = {key: self.value(node, True) for key, node in entry.items() if key[:1] != "$"}
        try:
            instance = kind.make(cls, fields)
        except (TypeError, ValueError) as error:
            with at_key("objects", number):
                raise InputError(f"{kind.name}: {error}") from error
        if "$contents" not in entry:
            kind.fill(instance, None)
        elif not _has_own_hash(cls):
            self._empty_objects.append((kind, instance, entry["$contents"]))
        else:  # It may be a dict's key, and its hash may depend on its contents.
            self._made[number] = instance
            kind.fill(instance, self.value(entry["$contents"], True))
        return instance


def _has_own_hash(cls: Any) -> bool:
    return cls.__hash__ not in (None, object.__hash__)
