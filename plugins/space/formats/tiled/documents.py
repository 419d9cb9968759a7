"""Tiled's files, XML or JSON, as the tables that its JSON has."""

from __future__ import annotations

import contextlib
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat

from outwit import InputError, read_table, read_text
from outwit.plugins.space.formats.fields import Table, inner, real, tables, text, whole
from outwit.plugins.space.formats.importing.labels import Labels

_LAYERS = {"layer": "tilelayer", **{tag: tag for tag in ("objectgroup", "imagelayer", "group")}}
_DEEPEST = 64


def read(path: Path, root: str) -> Table:
    """A map, a tileset or a template."""
    if not (source := read_text(path)).lstrip().startswith("<"):
        return read_table(path, needs_format=False)
    element = _parse(source.lstrip(), path)
    if element.tag != root:
        raise InputError(f"{path}: expected a Tiled <{root}>, got <{element.tag[:40]}>")
    return _table(element, 0)


def labels_of(table: Table, name: str = "") -> Labels:
    """The class and the custom properties of an object, a tile or a tileset."""
    # Tiled has called a class both `type` and `class`. In JSON, `type` also says what a table is.
    given = (text(table, "class"), text(table, "type"))
    classes = tuple(each for each in given if each not in ("", "tileset", "objectgroup"))
    return Labels((), classes, name, properties_of(table))


def properties_of(table: Table) -> dict[str, Any]:
    """Its custom properties, by lower-case name. The members of one that is a class count too."""
    if isinstance(table.get("properties"), dict):  # Before Tiled 1.2.
        return _with_members(inner(table, "properties"), 0)
    listed = tables(table, "properties")
    return _with_members({text(each, "name"): _typed(each) for each in listed}, 0)


def _with_members(properties: Table, depth: int) -> dict[str, Any]:
    own = {key.lower(): _unwrapped(value, depth + 1) for key, value in properties.items()}
    members: dict[str, Any] = {}
    for value in own.values():
        if isinstance(value, dict):
            members |= _with_members(value, depth + 1)
    return members | own


def _unwrapped(value: Any, depth: int) -> Any:
    """A value, with each item of a list as its value alone."""
    _check_depth(depth)
    if not isinstance(value, list):
        return value
    return [_unwrapped(_typed(v) if isinstance(v, dict) else v, depth + 1) for v in value]


def _typed(entry: Table) -> Any:
    """A property's value as JSON gives it. In XML all are text."""
    value, kind = entry.get("value", ""), entry.get("type")
    if isinstance(value, str) and kind == "bool":
        return value.lower() == "true"
    if isinstance(value, str) and kind in ("int", "float", "object"):
        with contextlib.suppress(InputError):
            return (real if kind == "float" else whole)(entry, "value")
    return value


def _check_depth(depth: int) -> None:
    if depth > _DEEPEST:
        raise InputError("it is nested too deeply")


def _parse(source: str, path: Path) -> Element:
    def refuse(*_: object) -> None:
        raise InputError(f"{path}: it declares XML entities, which Tiled never writes; remove them")

    builder, parser = TreeBuilder(), expat.ParserCreate("utf-8")
    parser.buffer_text, parser.EntityDeclHandler = True, refuse
    parser.StartElementHandler, parser.EndElementHandler = builder.start, builder.end
    parser.CharacterDataHandler = builder.data
    try:
        parser.Parse(source, True)
    except expat.ExpatError as error:
        cut = "; it may be truncated" * (error.lineno >= source.rstrip().count("\n") + 1)
        raise InputError(f"{path}: not valid XML: {error}{cut}") from error
    return builder.close()


def _table(element: Element, depth: int) -> dict[str, Any]:
    _check_depth(depth)
    table: dict[str, Any] = dict(element.attrib)
    for child in element:
        tag = child.tag
        if tag == "data":
            table |= _data(child)
        elif tag == "properties":
            table[tag] = [_property(each, depth + 1) for each in child]
        elif tag in ("polygon", "polyline"):
            points = (word.partition(",") for word in child.get("points", "").split())
            table[tag] = [{"x": x, "y": y} for x, _, y in points]
        elif tag in ("ellipse", "point", "capsule", "text"):
            table[tag] = True
        elif tag == "image":
            table |= {f"image{key}": child.get(key) for key in ("width", "height")}
        elif element.tag in ("template", "tile") or tag in ("tileoffset", "grid"):
            table[tag] = _table(child, depth + 1)
        elif tag in _LAYERS:
            table.setdefault("layers", []).append(_table(child, depth + 1) | {"type": _LAYERS[tag]})
        elif tag in ("tileset", "tile", "object"):
            table.setdefault(f"{tag}s", []).append(_table(child, depth + 1))
    return table


def _property(element: Element, depth: int) -> dict[str, Any]:
    """A <property>, or an <item> of one that is a list."""
    _check_depth(depth)
    value: Any = element.get("value", element.text or "")
    if element.get("type") == "list":
        value = [_property(item, depth + 1) for item in element.findall("item")]
    elif element.get("type") == "class" or len(element):
        members = (_property(each, depth + 1) for each in element.findall("properties/property"))
        value = {text(member, "name"): _typed(member) for member in members}
    return {**element.attrib, "value": value}


def _data(element: Element) -> dict[str, Any]:
    def cells(holder: Element) -> Any:
        return holder.text or "" if element.get("encoding") else [t.get("gid", 0) for t in holder]

    chunks = [{**each.attrib, "data": cells(each)} for each in element.findall("chunk")]
    return {**element.attrib, **({"chunks": chunks} if chunks else {"data": cells(element)})}
