"""What is installed, as plain data: the facts behind `outwit list` and `outwit show`."""

from __future__ import annotations

import inspect
import re
from typing import Any

import attrs

from outwit import Catalogue, Hint, InputError, OutwitError, Scorer, Toolkit, read_table, unknown
from outwit.core.interfaces.components import Component
from outwit.core.interfaces.context import name_of
from outwit.core.loading.conditions import when_table
from outwit.core.loading.offers import Offer
from outwit.core.loading.plugins import summary_of
from outwit.core.loading.recipe import Entry
from outwit.core.loading.schema import construct, fields_of

_PARAMETER = re.compile(r"^    (\w+): ", re.MULTILINE)


def listing(toolkit: Toolkit, kind: str, domain: str | None = None) -> list[dict[str, Any]]:
    """A row for each plugin, or for each offer of one kind."""
    catalogue = toolkit.catalogue
    if domain is not None and not any(offer.domain == domain for offer in catalogue.offers):
        catalogue.find("domains", domain)
    if kind != "plugins":
        return [_row(toolkit, offer) for offer in catalogue.of_kind(kind, domain)]
    rows = []
    for plugin in catalogue.plugins:
        domains = {o.domain for o in catalogue.offers if o.plugin is plugin and o.domain}
        if domain is None or domain in domains:
            row = {"name": plugin.name, "domain": ", ".join(sorted(domains)) or None}
            rows.append(row | {"plugin": plugin.name} | vars(plugin))
    return rows


def descriptions(toolkit: Toolkit, name: str, domain: str | None = None) -> list[dict[str, Any]]:
    """The documentation of each thing, of any kind, that a name means."""
    catalogue = toolkit.catalogue
    places = dict.fromkeys(
        (o.kind, o.domain) for o in catalogue.offers if domain in (None, o.domain)
    )
    offers = [offer for kind, place in places for offer in catalogue.matches(kind, name, place)]
    if not offers:
        known = (offer.name for offer in catalogue.offers if domain in (None, offer.domain))
        raise InputError(unknown("name", name, known) + catalogue.missing_plugins())
    return [_row(toolkit, offer) | _details(toolkit, offer) for offer in offers]


def documentation_of(cls: type[Any]) -> dict[str, Any]:
    """A class's docstring, and its fields with help from its own or a base's "Parameters:"."""
    helps: dict[str, str] = {}
    for each in reversed(cls.__mro__):
        text, _, section = inspect.cleandoc(each.__doc__ or "").partition("\nParameters:\n")
        parts = [" ".join(part.split()) for part in _PARAMETER.split(section)[1:]]
        helps.update(zip(parts[::2], parts[1::2], strict=True))
    parameters = [
        {"name": name, "type": _type_name(field.type), "help": helps.get(name, "")}
        | _default_of(field)
        for name, field in (fields_of(cls) if attrs.has(cls) else {}).items()
    ]
    return {"doc": text.strip(), "parameters": parameters}


def _row(toolkit: Toolkit, offer: Offer) -> dict[str, Any]:
    summary = summary_of(offer.item)
    try:
        if offer.kind == "pipelines":
            summary = toolkit.pipeline(_qualified(offer)).description
        elif offer.kind == "behaviours":
            summary = str(read_table(offer.item).get("description", ""))
    except OutwitError as error:
        summary = f"cannot be loaded: {error}"
    return {
        "name": offer.name,
        "domain": offer.domain,
        "plugin": offer.plugin.name,
        "package": offer.plugin.package,
        "summary": summary,
        "shadowed_by": _shadowed_by(toolkit.catalogue, offer),
    }


def _shadowed_by(catalogue: Catalogue, offer: Offer) -> list[str]:
    """The other packages whose offers the same bare name would find."""
    meant = catalogue.matches(offer.kind, offer.name, offer.domain)
    return [other.plugin.package for other in meant if other is not offer]


def _qualified(offer: Offer) -> str:
    return f"{offer.plugin.package}:{offer.name}"


def _details(toolkit: Toolkit, offer: Offer) -> dict[str, Any]:
    details: dict[str, Any] = {"kind": offer.kind.removesuffix("s")}
    if offer.kind == "pipelines":
        pipeline = toolkit.pipeline(_qualified(offer))
        details |= {
            "doc": pipeline.description,
            "combine": pipeline.combine,
            "settings": attrs.asdict(pipeline.settings, filter=lambda field, _: field.init),
        }
        for section in ("providers", "scorers", "actions"):
            details[section] = [_entry(section, entry) for entry in getattr(pipeline, section)]
        fallbacks = [each for each in pipeline.recipe.fallbacks if each.enabled]
        changes = {each.id: [layer.table for layer in each.layers] for each in fallbacks}
        return details | {"fallbacks": changes}
    if offer.kind == "behaviours":
        return details | {"doc": _row(toolkit, offer)["summary"]}
    if offer.kind == "domains":
        settings = documentation_of(offer.item.settings_type)["parameters"]
        return details | {
            "doc": inspect.cleandoc(offer.item.__doc__ or ""),
            "parameters": settings,
            "options": documentation_of(offer.item.options_type)["parameters"],
        }
    cls = offer.item if inspect.isclass(offer.item) else type(offer.item)
    if issubclass(cls, Scorer):
        details |= {
            "cost": getattr(cls.cost, "name", str(cls.cost)).lower(),
            "bounds": _bounds(cls),
        }
    if issubclass(cls, Hint):
        details |= {"category": cls.category, "value": _type_name(cls.value_type)}
    return details | documentation_of(cls)


def _entry(section: str, entry: Entry) -> dict[str, Any]:
    row: dict[str, Any] = {"id": entry.id, "use": name_of(entry.component)}
    if section != "providers":
        row["weight"] = entry.weight
    if entry.require is not None:
        row["require"] = entry.require
    if entry.curve is not None:
        row["curve"] = {"shape": entry.curve.shape, **_values(entry.curve)}
    if entry.when:
        row["when"] = when_table(entry.when)
    return row | {"parameters": _values(entry.component)}


def _values(instance: Any) -> dict[str, Any]:
    return {
        name: _plain(getattr(instance, field.name))
        for name, field in fields_of(type(instance)).items()
    }


def _plain(value: object) -> object:
    return {"use": name_of(value), **_values(value)} if isinstance(value, Component) else value


def _bounds(cls: type[Scorer]) -> tuple[float, float] | None:
    try:
        return construct(cls, {}).bounds
    except InputError:
        return None


def _default_of(field: attrs.Attribute[Any]) -> dict[str, Any]:
    default: Any = field.default
    if default is attrs.NOTHING:
        return {"required": True, "default": None}
    if hasattr(default, "factory"):
        default = None if default.takes_self else default.factory()
    return {"required": False, "default": _plain(default)}


def _type_name(kind: object) -> str:
    name = kind.__name__ if type(kind) is type else str(kind).replace("<class '", "").rstrip("'>")
    return re.sub(r"\b(?:\w+\.)+(?=\w)", "", name)
