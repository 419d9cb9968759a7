"""Reading a tree's files and tables into `Spec`s, following `include` and `extends`."""

from __future__ import annotations

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Literal

import attrs

from outwit import (
    Condition,
    InputError,
    at_key,
    convert,
    quote,
    read_table,
    read_when,
    reading,
    referenced_path,
    unknown,
)
from outwit.plugins.behaviour.host import Host, name_of
from outwit.plugins.behaviour.tasks import NODE_KEYS

MAX_DEPTH = 32
MAX_NODES = 5000

Source = str | os.PathLike[str] | Mapping[str, Any]

_COMPOSITES = ("selector", "sequence", "parallel", "utility")
_KINDS = (*_COMPOSITES, "use", "include")
_UTILITY_KEYS = ("scorers", "inertia", "combine")
_OPTION_KEYS = ("scorers", "targets")


@attrs.frozen(eq=False)
class Spec:
    """A node as its file describes it. A file that is included twice gives the same object.

    Attributes:
        place: Its file and keys, for messages.
        parameters: Those of its action, or the settings of a `utility`.
        folders: For each parameter, the folder of the file that gave it.
        scorers, targets: How its parent, a `utility`, rates it.
        repeat: How many times it runs; None for ever.
    """

    kind: str
    place: str = ""
    id: str | None = None
    when: tuple[Condition, ...] = ()
    cooldown: float = 0.0
    timeout: float | None = None
    repeat: int | None = 1
    scorers: tuple[Any, ...] = ()
    targets: str | None = None
    children: tuple[Spec, ...] = ()
    use: Any = None
    parameters: Mapping[str, Any] = attrs.field(factory=dict)
    folders: Mapping[str, Path] = attrs.field(factory=dict)
    description: str = ""
    size: int = attrs.field(init=False)
    height: int = attrs.field(init=False)

    @size.default
    def _count(self) -> int:
        return 1 + sum(child.size for child in self.children)

    @height.default
    def _measure(self) -> int:
        return 1 + max((child.height for child in self.children), default=0)

    @property
    def used(self) -> str | None:
        """The name of its action, or of what it includes."""
        return self.use if self.use is None or isinstance(self.use, str) else name_of(self.use)

    @property
    def name(self) -> str | None:
        """What `doing` calls it: its id, or else its action's name."""
        return self.id or (self.used if self.kind == "use" else None)


@attrs.frozen
class _Place:
    """Where a table is: its file, that file's folder, its keys, and how many nodes are above it."""

    source: str
    folder: Path
    depth: int
    keys: str = ""

    def child(self, kind: str, index: int) -> _Place:
        keys = f"{self.keys}.{kind}[{index}]".removeprefix(".")
        return _Place(self.source, self.folder, self.depth + 1, keys)

    def __str__(self) -> str:
        return f"{self.source}: {self.keys}" if self.keys else self.source


def parse(source: Source, host: Host) -> tuple[str, Spec]:
    """The name and the root of a preset, a file or a table."""
    if not isinstance(source, str | os.PathLike | Mapping):
        raise InputError(f"expected a preset's name, a path or a table, got {quote(source)}")
    name = "behaviour" if isinstance(source, Mapping) else os.fspath(source)
    return name, _Parser(host).document(source, Path(), 0)


class _Parser:
    def __init__(self, host: Host) -> None:
        self._host = host
        self._open: list[object] = []
        self._parsed: dict[object, Spec] = {}
        self._tables_read = 0

    def document(self, reference: Source, folder: Path, depth: int) -> Spec:
        name, source = self._find(reference, folder)
        identity = os.path.realpath(source) if isinstance(source, Path) else id(source)
        if identity in self._open:
            raise InputError(f"{quote(name)} includes or extends itself")
        if len(self._open) >= MAX_DEPTH:
            raise InputError(f"more than {MAX_DEPTH} files include or extend one another")
        if identity not in self._parsed:
            self._open.append(identity)
            place = _Place(name, source.parent if isinstance(source, Path) else folder, depth)
            with reading(source if isinstance(source, Path) else name):
                self._parsed[identity] = self._root(read_table(source), place)
            self._open.pop()
        return self._parsed[identity]

    def _find(self, reference: Any, folder: Path) -> tuple[str, Path | Mapping[str, Any]]:
        """A preset wins over a file with no suffix."""
        if isinstance(reference, Mapping):
            return "behaviour", reference
        if isinstance(reference, os.PathLike):
            return str(folder / reference), folder / reference
        path = referenced_path(folder, convert(reference, str))
        if path.suffix.lower() not in (".toml", ".json"):
            try:
                return reference, self._host.toolkit.find("behaviours", reference)
            except InputError:
                if not os.path.exists(path):
                    raise
        return str(path), path

    def _root(self, table: dict[str, Any], place: _Place) -> Spec:
        with at_key("description"):
            description: str = convert(table.pop("description", ""), str)
        base = None
        if "extends" in table:
            with at_key("extends"):
                base = self.document(table.pop("extends"), place.folder, place.depth)
        if not _is_enabled(table):
            raise InputError("enabled: the root cannot be disabled")
        return attrs.evolve(self._node(table, place, base, False), description=description)

    def _node(
        self, table: dict[str, Any], place: _Place, base: Spec | None, is_option: bool
    ) -> Spec:
        """The node of a table, which may be a list of changes to `base`."""
        self._tables_read += 1
        _check_limits(self._tables_read, place.depth + 1)
        own_keys = (*NODE_KEYS, *(_OPTION_KEYS if is_option else ()))
        kind = _kind_of(table, base, (*own_keys, *(() if place.keys else ("extends",))))
        changes: dict[str, Any] = {"place": str(place)}
        for key in [key for key in table if key in own_keys]:
            with at_key(key):
                changes[key] = _value(key, table.pop(key))
        base = base or Spec(kind)
        if kind != base.kind or (kind == "use" and table.get("use", base.use) != base.use):
            base = attrs.evolve(base, kind=kind, children=(), use=None, parameters={})
        body = table.pop(kind, None)
        if kind != "use":
            allowed = _UTILITY_KEYS if kind == "utility" else ()
            for key in (key for key in table if key not in allowed):
                raise InputError(unknown("key", key, (*own_keys, *allowed)))
            for key in table:
                with at_key(key):
                    table[key] = _value(key, table[key])
        if body is not None:
            with at_key(kind):
                changes |= self._body(kind, body, place, base)
        changes["parameters"] = {**base.parameters, **table}
        changes["folders"] = {**base.folders, **dict.fromkeys(table, place.folder)}
        spec = attrs.evolve(base, **changes)
        if spec.use is None and not spec.children:
            raise InputError(f"{kind}: {'expected a name' if kind == 'use' else 'has no nodes'}")
        _check_limits(spec.size, place.depth + spec.height)
        return spec

    def _body(self, kind: str, body: Any, place: _Place, base: Spec) -> dict[str, Any]:
        if kind == "use":
            return {"use": body if callable(body) else convert(body, str)}
        if kind == "include":
            root = self.document(body, place.folder, place.depth + 1)
            return {"children": (root,), "use": None if isinstance(body, Mapping) else str(body)}
        if not isinstance(body, list | tuple):
            raise InputError(f"expected a list of nodes, got {quote(body)}")
        children, ids = list(base.children), set[str]()
        inherited = {child.name: child for child in reversed(children) if child.name}
        for index, item in enumerate(body):
            with at_key(index):
                table = _as_table(item)
                with at_key("id"):
                    name = _value("id", table["id"]) if "id" in table else None
                if name in ids:
                    raise InputError(f"{quote(name)} appears twice; give one another `id`")
                ids.update([name] if name else [])
                if name and inherited and name not in inherited and not table.keys() & set(_KINDS):
                    raise InputError(f"it changes an {unknown('id', name, inherited)}")
                old = inherited.get(name or "")
                row = children.index(old) if old else len(children)
                del children[row : row + 1]
                if "before" in table and base.children:
                    row = _row_of(table.pop("before"), children)
                if _is_enabled(table):
                    at = place.child(kind, index)
                    children.insert(row, self._node(table, at, old, kind == "utility"))
        return {"children": tuple(children)}


def _as_table(item: object) -> dict[str, Any]:
    """A node's table. An action alone stands for `{use = it}`."""
    if isinstance(item, str) or callable(item):
        return {"use": item}
    return convert(item, dict[str, Any])


def _kind_of(table: Mapping[str, Any], base: Spec | None, other_keys: tuple[str, ...]) -> str:
    kinds = [key for key in table if key in _KINDS]
    if len(kinds) > 1:
        raise InputError(f"a node cannot have both {kinds[0]!r} and {kinds[1]!r}")
    if kinds or base:
        return kinds[0] if kinds or not base else base.kind
    for key in (key for key in table if key not in other_keys and key not in _UTILITY_KEYS):
        if "did you mean" in (message := unknown("node", key, (*_KINDS, *other_keys))):
            raise InputError(message)
    raise InputError(f"a node needs one of {', '.join(_KINDS)}; it has {quote(list(table))}")


def _is_enabled(table: dict[str, Any]) -> bool:
    with at_key("enabled"):
        return convert(table.pop("enabled", True), bool)


def _row_of(name: object, children: list[Spec]) -> int:
    names = [child.name for child in children]
    if name is None or name not in names:
        raise InputError(f"before: {unknown('id', name, filter(None, names))}")
    return names.index(str(name))


def _value(key: str, value: Any) -> Any:
    """The checked value of any key but an action's parameter."""
    if key == "when":
        return read_when(value)
    if key == "scorers":
        return convert(value, tuple[Any, ...])
    if key == "combine":
        return convert(value, Literal["sum", "product"])
    if key in ("id", "targets"):
        if not convert(value, str):
            raise InputError("expected a name, got ''")
        return value
    if key == "repeat":
        count: int = convert(value, bool | int)
        if isinstance(count, bool):
            return None if count else 1
        if count < 1:
            raise InputError(f"expected true, or a count of 1 or more, got {count}")
        return count
    number: float = convert(value, float)
    if number < 0 or (key == "timeout" and not number):
        raise InputError(f"expected {'over 0' if key == 'timeout' else '0 or more'}, got {value}")
    return number


def _check_limits(size: int, depth: int) -> None:
    if depth > MAX_DEPTH:
        raise InputError(f"the tree is deeper than the limit of {MAX_DEPTH} nodes")
    if size > MAX_NODES:
        raise InputError(f"the tree has more than the limit of {MAX_NODES} nodes")
