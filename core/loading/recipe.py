"""A pipeline as data, and how a table of changes is laid over it.

Files, `extends`, fallbacks, profiles and pipelines built in code all go through `changed`.
"""

from __future__ import annotations

import inspect
import typing
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Literal

import attrs
from attrs.validators import ge

from outwit.core.errors import quote, unknown
from outwit.core.interfaces.components import KINDS, RESERVED_KEYS, Component, domains_of
from outwit.core.interfaces.curves import Curve
from outwit.core.interfaces.domain import Domain
from outwit.core.loading.catalogue import Catalogue
from outwit.core.loading.conditions import When, read_when
from outwit.core.loading.files import referenced_path
from outwit.core.loading.schema import (
    Misfit,
    at_key,
    construct,
    convert,
    convert_fields,
    fields_of,
    reading,
)

# The reserved keys that each section's entries may have, besides `use`, `id` and `enabled`.
_OPTIONS = {
    "providers": ("when",),
    "scorers": ("weight", "require", "curve", "when"),
    "actions": ("weight", "when"),
}
CHANGE_KEYS = ("replace", "combine", "settings", "selection", *_OPTIONS)

Combine = Literal["sum", "product"]
_ListName = Literal["providers", "scorers", "actions", "fallbacks"]


@attrs.frozen
class Entry:
    """A component in a pipeline, with what the pipeline says about it."""

    id: str
    component: Any
    enabled: bool = True
    weight: float = 1.0
    require: float | None = None
    curve: Curve | None = None
    when: When = ()


@attrs.frozen
class Selection:
    """How the winner is picked: drawn among the candidates within `margin` of the best total."""

    margin: float = attrs.field(default=0.0, validator=ge(0))


@attrs.frozen
class Layer:
    """A table of changes, the name that errors give it, its preset's package, and its folder."""

    table: Mapping[str, Any]
    source: str
    home: str | None = None
    folder: Path = Path()


@attrs.frozen
class Fallback:
    """Changes to try when nothing is left. Each file that names its id adds a layer."""

    id: str
    layers: tuple[Layer, ...] = ()
    enabled: bool = True


@attrs.frozen
class Recipe:
    """All that defines a pipeline. `settings` holds only the keys that were given."""

    domain: Domain
    description: str = ""
    settings: Mapping[str, Any] = attrs.field(factory=dict)
    selection: Selection = Selection()
    providers: tuple[Entry, ...] = ()
    scorers: tuple[Entry, ...] = ()
    actions: tuple[Entry, ...] = ()
    fallbacks: tuple[Fallback, ...] = ()
    combine: Combine = "sum"


def changed(recipe: Recipe, layer: Layer, catalogue: Catalogue) -> Recipe:
    """The recipe with a layer over it: an entry with a known id is changed, any other appended.

    The lists that the layer names in `replace` are emptied first.
    """
    reader = _EntryReader(catalogue, recipe.domain.name, layer.home)
    emptied: dict[str, Any] = dict.fromkeys(replaced_by(layer), ())
    recipe = attrs.evolve(recipe, **emptied)
    changes: dict[str, Any] = {}
    for key, value in layer.table.items():
        if key not in (*CHANGE_KEYS, "fallbacks"):
            raise Misfit(unknown("key", key, (*CHANGE_KEYS, "fallbacks")))
        with at_key(key):
            if key == "settings":
                given = convert_fields(recipe.domain.settings_type, value)
                for name, setting in given.items():
                    if isinstance(setting, Path):
                        given[name] = referenced_path(layer.folder, str(setting)).absolute()
                changes[key] = {**recipe.settings, **given}
                construct(recipe.domain.settings_type, changes[key])
            elif key == "selection":
                changes[key] = convert(value, Selection)
            elif key == "combine":
                changes[key] = convert(value, Combine)
            elif key == "fallbacks":
                changes[key] = _fallbacks(recipe.fallbacks, value, layer)
            elif key != "replace":
                changes[key] = reader.section(key, getattr(recipe, key), value)
    new = attrs.evolve(recipe, **changes)
    _check_provider_ids(recipe, new)
    return new


def replaced_by(layer: Layer) -> list[str]:
    """The lists that a layer replaces whole."""
    names = layer.table.get("replace", ())
    with at_key("replace"):
        return list(convert([names] if isinstance(names, str) else names, list[_ListName]))


def _check_provider_ids(old: Recipe, new: Recipe) -> None:
    """Refuse a new condition that names a provider that is not there: it would never hold."""
    if (fact := new.domain.provider_fact) is None:
        return
    ids = [entry.id for entry in new.providers]
    for kind in _OPTIONS:
        before = {entry.id: entry.when for entry in getattr(old, kind)}
        for entry in getattr(new, kind):
            conditions = entry.when if entry.when != before.get(entry.id) else ()
            for name in (n for each in conditions if each.fact == fact for n in each.one_of or ()):
                if name not in ids:
                    raise Misfit(f"the `when` of {entry.id!r}: {unknown(fact, name, ids)}", kind)


def fallback_recipes(recipe: Recipe, catalogue: Catalogue) -> dict[str, Recipe]:
    """The recipe that each enabled fallback makes of this one, by the fallback's id."""
    recipes = {}
    for fallback in (each for each in recipe.fallbacks if each.enabled):
        recipes[fallback.id] = attrs.evolve(recipe, fallbacks=())
        for layer in fallback.layers:
            with reading(layer.source):
                recipes[fallback.id] = changed(recipes[fallback.id], layer, catalogue)
    return recipes


def _fallbacks(old: Sequence[Fallback], value: object, layer: Layer) -> tuple[Fallback, ...]:
    fallbacks = {fallback.id: fallback for fallback in old}
    seen: set[str] = set()
    tables: list[dict[str, Any]] = convert(value, list[dict[str, Any]])
    for index, table in enumerate(tables):
        with at_key(index):
            name = _pop(table, "id", str, f"fallback {len(fallbacks) + 1}")
            _claim(name, seen)
            fallback = fallbacks.get(name, Fallback(name))
            enabled = _pop(table, "enabled", bool, fallback.enabled)
            for key in table:
                if key not in CHANGE_KEYS:
                    raise Misfit(unknown("key", key, (*CHANGE_KEYS, "id", "enabled")))
        own = Layer(table, f"{layer.source}: fallbacks[{index}]", layer.home, layer.folder)
        fallbacks[name] = Fallback(name, (*fallback.layers, own), enabled)
    return tuple(fallbacks.values())


def _pop(table: dict[str, Any], key: str, kind: Any, default: Any) -> Any:
    with at_key(key):
        return convert(table.pop(key), kind) if key in table else default


def _claim(name: str, seen: set[str]) -> None:
    if name in seen:
        raise Misfit(f"{name!r} appears twice; give one of the two another `id`")
    seen.add(name)


def _as_table(value: object) -> dict[str, Any]:
    """An entry's table. A name, a class or an instance alone stands for `{use = it}`."""
    if isinstance(value, Mapping):
        return dict(value)
    if isinstance(value, str | type | Component):
        return {"use": value}
    raise Misfit(f"expected a table with a `use` key, got {quote(value)}")


@attrs.frozen
class _EntryReader:
    catalogue: Catalogue
    domain: str
    home: str | None

    def section(self, kind: str, old: Sequence[Entry], value: object) -> tuple[Entry, ...]:
        entries = {entry.id: entry for entry in old}
        seen: set[str] = set()
        items: list[Any] = convert(value, list[Any])
        for index, item in enumerate(items):
            with at_key(index):
                entry = self._entry(kind, _as_table(item), entries)
                _claim(entry.id, seen)
            entries[entry.id] = entry
        return tuple(entries.values())

    def _entry(self, kind: str, table: dict[str, Any], entries: Mapping[str, Entry]) -> Entry:
        use = self._resolve(kind, table.pop("use")) if "use" in table else None
        cls = type(use) if isinstance(use, Component) else use
        name = _pop(table, "id", str, cls and getattr(cls, "name", cls.__name__))
        if name is None:
            raise Misfit(f"missing key 'use'; the entry has only {quote(list(table))}")
        old = entries.get(name)
        if old and (use is None or use is type(old.component)):
            use = old.component
        if use is None:
            raise Misfit(f"no `use` is given, and it changes an {unknown('id', name, entries)}")
        options = self._options(kind, table)
        component = self._component(use, table, ("use", "id", "enabled", *_OPTIONS[kind]))
        return attrs.evolve(old or Entry(name, component), component=component, **options)

    def _options(self, kind: str, table: dict[str, Any]) -> dict[str, Any]:
        options: dict[str, Any] = {}
        for key in [key for key in table if key in RESERVED_KEYS]:
            if key not in ("enabled", *_OPTIONS[kind]):
                raise Misfit(f"the key {key!r} is reserved, and has no meaning for {kind}")
            if key == "curve":
                with at_key(key):
                    options[key] = None if (curve := table.pop(key)) is None else self._curve(curve)
            elif key == "when":
                with at_key(key):
                    options[key] = () if (when := table.pop(key)) is None else read_when(when)
            else:
                kinds = {"enabled": bool, "weight": float, "require": float | None}
                options[key] = _pop(table, key, kinds[key], None)
        if kind == "actions" and options.get("weight", 0) < 0:
            raise Misfit(f"an action's weight cannot be negative: {options['weight']}", "weight")
        return options

    def _curve(self, value: object) -> Curve:
        """A curve from its shape's name, from a table with a `shape`, or from an instance."""
        if isinstance(value, Curve):
            return value
        table = {"shape": value} if isinstance(value, str) else value
        if not isinstance(table, Mapping) or not isinstance(table.get("shape"), str):
            raise Misfit(f"expected a table with a 'shape', got {quote(value)}")
        parameters = dict(table)
        shape = self.catalogue.find("curves", parameters.pop("shape"), home=self.home).item
        curve: Curve = convert(parameters, shape)
        return curve

    def _resolve(self, kind: str, use: object) -> Any:
        with at_key("use"):
            if isinstance(use, str):
                return self.catalogue.find(kind, use, self.domain, self.home).item
            if not issubclass(use if inspect.isclass(use) else type(use), KINDS[kind]):
                raise Misfit(f"expected the name of a {kind[:-1]}, or one itself, got {quote(use)}")
            if self.domain not in (domains := domains_of(use) or (self.domain,)):
                names = " or ".join(map(repr, domains))
                raise Misfit(f"{quote(use)} is for the domain {names}, not {self.domain!r}")
            return use

    def _component(self, use: Any, table: dict[str, Any], also: tuple[str, ...]) -> Component:
        """An instance of the class `use`, or the instance `use` with these parameters changed."""
        if isinstance(use, Component) and not table:
            return use
        cls = type(use) if isinstance(use, Component) else use
        fields = fields_of(cls)
        if "subject" in table and "subject" not in fields:
            raise Misfit(f"{getattr(cls, 'name', cls.__name__)!r} takes no subject")
        for key, field in fields.items():
            if table.get(key) is not None and (kind := _component_kind(field.type)):
                with at_key(key):
                    table[key] = self._nested(kind, table[key])
        kept = {} if use is cls else {key: getattr(use, f.name) for key, f in fields.items()}
        return construct(cls, kept | convert_fields(cls, table, also))

    def _nested(self, kind: str, value: object) -> object:
        if isinstance(value, list | tuple):
            nested = []
            for index, item in enumerate(value):
                with at_key(index):
                    nested.append(self._nested(kind, item))
            return nested
        table = _as_table(value)
        if "use" not in table:
            raise Misfit("missing key 'use'")
        return self._component(self._resolve(kind, table.pop("use")), table, ("use",))


def _component_kind(annotation: Any) -> str | None:
    """The kind of component that a field holds, alone, optionally or in a list."""
    cls = typing.get_origin(annotation) or annotation
    for kind, base in KINDS.items():
        if inspect.isclass(cls) and issubclass(cls, base):
            return kind
    return next(filter(None, map(_component_kind, typing.get_args(annotation))), None)
