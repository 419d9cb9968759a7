"""The kinds of a pipeline, however it was made, and of the components and curves in it.

A pipeline is saved as the tables of a file that extends nothing, with each component itself as its
`use`. So a later change to a preset does not reach it, and it is checked as a file is.
"""

from __future__ import annotations

import inspect
from collections.abc import Mapping
from typing import Any

import attrs

from outwit.core.errors import InputError
from outwit.core.interfaces.components import KINDS, Component, domains_of
from outwit.core.interfaces.context import id_of, name_of, with_id
from outwit.core.interfaces.curves import Curve
from outwit.core.interfaces.hooks import PROJECT
from outwit.core.loading.conditions import when_table
from outwit.core.loading.recipe import Entry, Layer, Recipe, changed
from outwit.core.loading.schema import at_key, convert, fields_of
from outwit.core.running.profile import Profile, layer_of
from outwit.core.saving.kinds import ClassNames, Fields, Kind, Record
from outwit.core.toolkit import Pipeline, Toolkit


@attrs.frozen
class _SavedLayer(Record):
    """A table of changes, what errors call it, and the package that its names are first from."""

    table: dict[str, Any]
    source: str = "pipeline"
    home: str | None = None


@attrs.frozen
class _SavedPipeline(Record):
    name: str
    domain: str
    layers: list[_SavedLayer]
    description: str = ""


def pipeline_kinds(toolkit: Toolkit | None = None) -> list[Kind]:
    """Loading needs the toolkit that the pipelines are to have."""

    def make_pipeline(_: type, fields: Fields) -> Pipeline:
        assert toolkit is not None
        saved = convert(fields, _SavedPipeline)
        recipe = Recipe(toolkit.find("domains", saved.domain), saved.description)
        for each in saved.layers:
            recipe = changed(recipe, Layer(each.table, each.source, each.home), toolkit.catalogue)
        return Pipeline(toolkit, saved.name, recipe)

    return [
        Kind("pipeline", Pipeline, _pipeline_fields, make_pipeline),
        Kind("profile", Profile, _profile_fields, lambda _, fields: convert(fields, Profile)),
        _COMPONENT,
        attrs.evolve(_COMPONENT, name="curve", cls=Curve),
        Kind("class", type, _class_fields, _find_class, class_of=lambda _: type),
    ]


def _pipeline_fields(pipeline: Pipeline) -> Fields:
    recipe = pipeline.recipe
    table = {
        "combine": recipe.combine,
        "selection": {"margin": recipe.selection.margin},
        "settings": _as_tables(recipe.settings),
    }
    for kind in ("providers", "scorers", "actions"):
        table[kind] = [_entry_table(entry) for entry in getattr(recipe, kind)]
    layers = [_SavedLayer(table)]
    for fallback in recipe.fallbacks:
        for each in fallback.layers:
            changes = {"id": fallback.id, "enabled": fallback.enabled, **_as_tables(each.table)}
            source = each.source.rpartition(": fallbacks[")[0]
            layers.append(_SavedLayer({"fallbacks": [changes]}, source, each.home))
    saved = _SavedPipeline(pipeline.name, recipe.domain.name, layers, recipe.description)
    return attrs.asdict(saved, recurse=False)


def _entry_table(entry: Entry) -> dict[str, Any]:
    usual, table = Entry(entry.id, None), {"id": entry.id, "use": entry.component}
    for key in ("enabled", "weight", "require", "curve", "when"):
        if (value := getattr(entry, key)) != getattr(usual, key):
            table[key] = when_table(value) if key == "when" else value
    return table


def _profile_fields(profile: Profile) -> Fields:
    return dict(_as_tables(layer_of(profile).table))


def _label(cls: Any) -> str:
    """The public name of one of outwit's own classes. Another's may be only its `__qualname__`."""
    # `issubclass` would search every subclass of an abstract class, for each of a hundred classes.
    name = getattr(cls, "shape" if Curve in cls.__mro__ else "name", cls.__name__)
    if cls.__module__.partition(".")[0] != PROJECT:
        return f"{cls.__qualname__} {name}"
    kinds = [kind for kind, base in KINDS.items() if base in cls.__mro__]
    # A subclass that inherits its name is not the component of that name.
    is_named = "name" in vars(cls) or "shape" in vars(cls)
    return " ".join([*domains_of(cls)[:1], *kinds, name if is_named else cls.__name__])


def _component_fields(component: Any) -> Fields:
    cls, parameters, tables = type(component), Fields(), Fields()
    for key, field in fields_of(cls).items():
        value = getattr(component, field.name)
        if not _holds_records(value):
            parameters[key] = value
        elif convert(tables.setdefault(key, _as_tables(value)), field.type or Any) != value:
            raise InputError(f"the type of {cls.__name__}.{key} must name the class that it holds")
    try:
        inspect.signature(cls).bind(**{f.alias: None for f in fields_of(cls).values()})
    except TypeError:
        raise InputError(f"the parameters of {cls.__name__} must be attrs fields") from None
    entry_id = id_of(component) if id_of(component) != name_of(component) else None
    fields = {"parameters": parameters, "tables": tables, "id": entry_id}
    return {key: value for key, value in fields.items() if value}


def _make_component(cls: Any, fields: Fields) -> Any:
    own, tables = fields_of(cls), fields.get("tables", {})
    is_ours = cls.__module__.partition(".")[0] == PROJECT
    arguments = {}
    for key, value in {**fields.get("parameters", {}), **tables}.items():
        with at_key(key):
            # A game's own component may have been made with values that its types do not allow.
            is_checked = key in tables or (is_ours and not isinstance(value, float))
            arguments[own[key].alias] = (
                convert(value, own[key].type or Any) if is_checked else value
            )
    component = cls(**arguments)
    return with_id(component, convert(fields["id"], str)) if "id" in fields else component


def _class_fields(cls: type) -> Fields:
    """A component's class may stand for an entry, in a fallback or a profile."""
    if not issubclass(cls, Component):
        raise InputError(f"JSON cannot hold {cls!r}")
    return {"name": ClassNames().name_of(cls, _COMPONENT)}


def _find_class(_: type, fields: Fields) -> type:
    return ClassNames().find(fields["name"], _COMPONENT)


def _is_record(value: object) -> bool:
    return attrs.has(type(value)) and not isinstance(value, Component | Curve)


def _holds_records(value: object) -> bool:
    if isinstance(value, Mapping | list | tuple):
        return any(map(_holds_records, value.values() if isinstance(value, Mapping) else value))
    return _is_record(value)


def _as_tables(value: Any) -> Any:
    """A value with each attrs instance in it written as a file would write that."""
    if _is_record(value):
        fields = fields_of(type(value)).items()
        return {key: _as_tables(getattr(value, field.name)) for key, field in fields}
    if isinstance(value, Mapping):
        return {key: _as_tables(each) for key, each in value.items()}
    return list(map(_as_tables, value)) if isinstance(value, list | tuple) else value


_COMPONENT = Kind("component", Component, _component_fields, _make_component, label=_label)
