"""The forms of a pipeline, however it was made, and of what it holds."""

from __future__ import annotations

import enum
import inspect
from collections.abc import Mapping
from typing import Any

import attrs

from outwit.core.errors import InputError
from outwit.core.interfaces.components import KINDS, Component, domains_of
from outwit.core.interfaces.context import id_of, name_of, with_id
from outwit.core.interfaces.curves import Curve
from outwit.core.interfaces.domain import Domain
from outwit.core.interfaces.hooks import PROJECT
from outwit.core.loading.conditions import Condition
from outwit.core.loading.recipe import Entry, Fallback, Layer, Recipe, Selection
from outwit.core.loading.schema import convert, fields_of
from outwit.core.running.profile import Profile
from outwit.core.saving.forms import Fields, Form, arguments_of, saved
from outwit.core.toolkit import Pipeline, Toolkit

for _class in (Recipe, Entry, Condition, Selection, Fallback, Profile):
    saved()(_class)
saved("table", "source", "home", make=Layer)(Layer)


@saved()
@attrs.frozen
class _Spelt:
    """A parameter that has a plugin's own enum or attrs class in it, as a file would give it."""

    value: Any


def pipeline_forms(toolkit: Toolkit | None = None) -> list[Form]:
    """Loading needs the toolkit that the pipelines are to have."""

    def pipeline(_: type, fields: Fields) -> Pipeline:
        assert toolkit is not None
        return Pipeline(toolkit, **fields)

    def domain(_: type, fields: Fields) -> Any:
        assert toolkit is not None
        return toolkit.find("domains", fields["name"])

    return [
        Form(Pipeline, lambda each: {"name": each.name, "recipe": each.recipe}, pipeline),
        Form(Domain, lambda each: {"name": each.name}, domain, class_of=lambda _: Domain),
        Form(Component, _take_component, _make_component, label=_label),
        Form(Curve, _parameters, _construct, label=_label),
    ]


def _label(cls: Any) -> str:
    """The public name of one of outwit's own classes. Another's may be only its `__qualname__`."""
    name = getattr(cls, "shape" if issubclass(cls, Curve) else "name", cls.__name__)
    if cls.__module__.partition(".")[0] != PROJECT:
        return f"{cls.__qualname__} {name}"
    kinds = [kind for kind, base in KINDS.items() if issubclass(cls, base)]
    # A subclass that inherits its name is not the component of that name.
    is_named = "name" in vars(cls) or "shape" in vars(cls)
    return " ".join([*domains_of(cls)[:1], *kinds, name if is_named else cls.__name__])


def _take_component(component: Component) -> Fields:
    is_renamed = id_of(component) != name_of(component)
    return _parameters(component) | ({"id": id_of(component)} if is_renamed else {})


def _make_component(cls: type, fields: Fields) -> Any:
    name = fields.pop("id", None)
    component = _construct(cls, fields)
    return component if name is None else with_id(component, name)


def _parameters(instance: object) -> Fields:
    arguments = arguments_of(instance)
    try:
        inspect.signature(type(instance)).bind(**arguments)
    except TypeError:
        name = type(instance).__name__
        raise InputError(f"cannot save {name}: make its parameters attrs fields") from None
    return {key: _Spelt(_spelt(each)) if _is_own(each) else each for key, each in arguments.items()}


def _construct(cls: type, fields: Fields) -> Any:
    for key, value in fields.items():
        if isinstance(value, _Spelt):
            kinds = {field.alias: field.type for field in fields_of(cls).values()}
            fields[key] = convert(value.value, kinds[key])
    return cls(**fields)


def _is_own(value: object) -> bool:
    """Whether it is, or holds, an enum's member or an instance of a plugin's own attrs class."""
    if isinstance(value, Mapping | list | tuple):
        return any(map(_is_own, value.values() if isinstance(value, Mapping) else value))
    is_foreign = type(value).__module__.partition(".")[0] != PROJECT
    is_record = is_foreign and attrs.has(type(value)) and not isinstance(value, Component | Curve)
    return is_record or isinstance(value, enum.Enum)


def _spelt(value: Any) -> Any:
    if not _is_own(value):
        return value
    if isinstance(value, enum.Enum):
        return value.value
    if isinstance(value, Mapping):
        return {key: _spelt(each) for key, each in value.items()}
    if isinstance(value, list | tuple):
        return [_spelt(each) for each in value]
    return {key: _spelt(getattr(value, f.name)) for key, f in fields_of(type(value)).items()}
