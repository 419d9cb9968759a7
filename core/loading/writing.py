"""A pipeline as the table of a file that stands alone, with nothing that it extends."""

from __future__ import annotations

import enum
import json
import os
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any

import attrs
import tomli_w

from outwit.core.errors import InputError, quote
from outwit.core.interfaces.components import KINDS, Component
from outwit.core.interfaces.context import name_of
from outwit.core.interfaces.curves import Curve
from outwit.core.loading.catalogue import Catalogue
from outwit.core.loading.conditions import when_table
from outwit.core.loading.files import FORMAT
from outwit.core.loading.recipe import Entry, Recipe, fallback_recipes, replaced_by
from outwit.core.loading.schema import fields_of

Table = dict[str, Any]


def recipe_table(recipe: Recipe, catalogue: Catalogue, folder: Path | None) -> Table:
    """All that differs from the defaults. Paths are relative to `folder`, or else absolute."""
    writer = _Writer(catalogue, recipe.domain.name, folder)
    table: Table = {"format": FORMAT, "domain": recipe.domain.name}
    table |= {"description": recipe.description} if recipe.description else {}
    table |= writer.changes(Recipe(recipe.domain), recipe)
    replaced = {
        each.id: {kind for layer in each.layers for kind in replaced_by(layer)}
        for each in recipe.fallbacks
    }
    fallbacks = [
        {"id": name, **writer.changes(recipe, each, replaced[name])}
        for name, each in fallback_recipes(recipe, catalogue).items()
    ]
    return table | ({"fallbacks": fallbacks} if fallbacks else {})


def as_text(table: Table, suffix: str = ".toml") -> str:
    """A table as JSON, or for any other suffix as TOML."""
    if suffix.lower() == ".json":
        return json.dumps(table, indent=2) + "\n"
    try:
        return tomli_w.dumps(table)
    except TypeError as error:
        raise InputError(f"the pipeline has a value that only JSON can hold: {error}") from error


@attrs.frozen
class _Writer:
    catalogue: Catalogue
    domain: str
    folder: Path | None

    def changes(self, old: Recipe, new: Recipe, replaced: Collection[str] = ()) -> Table:
        """The table of changes that turns `old` into `new`, with the `replaced` lists in full."""
        settings = {
            k: self._plain(v)
            for k, v in new.settings.items()
            if k not in old.settings or old.settings[k] != v
        }
        table: Table = {"replace": sorted(replaced)} if replaced else {}
        table |= {"combine": new.combine} if new.combine != old.combine else {}
        table |= {"settings": settings} if settings else {}
        if new.selection != old.selection:
            table["selection"] = attrs.asdict(new.selection)
        for kind in ("providers", "scorers", "actions"):
            before = {entry.id: entry for entry in getattr(old, kind) if kind not in replaced}
            changed = [e for e in getattr(new, kind) if e != before.get(e.id)]
            if changed:
                table[kind] = [self._entry(kind, before.get(e.id), e) for e in changed]
        return table

    def _entry(self, kind: str, old: Entry | None, new: Entry) -> Table:
        table: Table = {"id": new.id}
        if old and type(old.component) is type(new.component):
            table |= self._fields(new.component, old.component)
        else:
            table = self._plain(new.component)
            table |= {} if new.id == name_of(new.component) else {"id": new.id}
        usual = old or Entry(new.id, None)
        keys = [k for k in ("enabled", "weight", "require") if getattr(new, k) != getattr(usual, k)]
        if kind != "providers" and not old:
            keys.append("weight")
        table |= {key: getattr(new, key) for key in keys}
        if new.curve != usual.curve:
            table["curve"] = new.curve and self._plain(new.curve)
        if new.when != usual.when:
            table["when"] = when_table(new.when)
        return table

    def _fields(self, instance: Any, old: Any = None) -> Table:
        """The fields that differ from those of `old`, or else from their defaults."""
        return {
            key: self._plain(value)
            for key, field in fields_of(type(instance)).items()
            if not _is_same(
                value := getattr(instance, field.name), getattr(old, field.name, field.default)
            )
        }

    def _plain(self, value: Any) -> Any:
        if isinstance(value, Component):
            kind = next(kind for kind, base in KINDS.items() if isinstance(value, base))
            use = self._reference(kind, name_of(value), type(value), self.domain)
            return {"use": use, **self._fields(value)}
        if isinstance(value, Curve):
            shape = getattr(value, "shape", type(value).__name__)
            return {"shape": self._reference("curves", shape, type(value)), **self._fields(value)}
        if isinstance(value, Path):
            try:
                value = Path(os.path.relpath(value, self.folder)) if self.folder else value
            except ValueError:  # On Windows, no relative path leads to another drive.
                value = value.absolute()
            return value.as_posix()
        if isinstance(value, enum.Enum):
            return value.value
        if attrs.has(type(value)):
            return self._fields(value)
        if isinstance(value, Mapping):
            return {key: self._plain(each) for key, each in value.items()}
        if isinstance(value, list | tuple | set | frozenset):
            return [
                self._plain(each)
                for each in (value if isinstance(value, list | tuple) else sorted(value))
            ]
        if value is None or isinstance(value, str | int | float):
            return value
        if hasattr(value, "tolist"):
            return value.tolist()
        raise InputError(f"{quote(value)} cannot be written to a file")

    def _reference(self, kind: str, name: str, cls: type, domain: str | None = None) -> str:
        """A class's bare name, or `package:name` if the bare one would mean another class."""
        meant = [each.item for each in self.catalogue.matches(kind, name, domain)]
        package = next((o.plugin.package for o in self.catalogue.offers if o.item is cls), None)
        return name if meant == [cls] or package is None else f"{package}:{name}"


def _is_same(value: Any, usual: Any) -> bool:
    return not hasattr(value, "shape") and bool(value == usual)
