"""The features of a GeoJSON file, which is one document or a sequence of them (RFC 8142)."""

from __future__ import annotations

import contextlib
import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import shapely
import shapely.geometry

from outwit import InputError, quote, read_table, read_text, reading
from outwit.plugins.space.formats.fields import Table, inner, tables, text

_ROOTS = ("FeatureCollection", "Feature", "GeometryCollection", "Polygon", "MultiPolygon")
# Unlike JSON's white space, Python's includes the record separator that RFC 8142 uses.
_SPACE = re.compile(r"\s*")


class Feature(NamedTuple):
    """A shape, its properties by lower-case name, and what messages call it."""

    place: str
    properties: dict[str, Any]
    shape: Any


def is_geojson(path: Path) -> bool:
    """Whether a .json file starts with a GeoJSON document."""
    with contextlib.suppress(ValueError, RecursionError):
        first = json.JSONDecoder().raw_decode(read_text(path).lstrip())[0]
        return isinstance(first, dict) and first.get("type") in _ROOTS
    return False


def read_features(path: Path) -> tuple[list[Feature], str]:
    """The features, and the name of the coordinate system if the file gives one."""
    documents = _documents(path)
    if len(documents) == 1 and (kind := text(documents[0], "type")) not in _ROOTS:
        raise InputError(f"type: expected a FeatureCollection or a polygon, got {quote(kind)}")
    features = []
    for row, table in enumerate(each for document in documents for each in _listed(document)):
        with reading(place := f"features[{row}]"):
            given = inner(table, "properties")
            properties = {key.lower(): value for key, value in given.items() if value is not None}
            if geometry := inner(table, "geometry"):
                features += [Feature(place, properties, part) for part in _parts(geometry)]
    system = documents[0].get("crs") or ""
    if isinstance(system, dict) and isinstance(system.get("properties"), dict):
        system = system["properties"].get("name") or system["properties"]
    return features, str(system)


def _documents(path: Path) -> list[Table]:
    source, decoder = read_text(path).strip(), json.JSONDecoder()
    documents: list[Any] = []
    position = 0
    while position < len(source):
        try:
            document, end = decoder.raw_decode(source, position)
        except (ValueError, RecursionError) as error:
            if documents:
                raise InputError(f"not valid JSON, or truncated: {error}") from error
            break
        documents.append(document)
        position = end + len(_SPACE.match(source, end)[0])  # type: ignore[index]
    if not documents:  # This says what is wrong with the file, as for any other JSON.
        return [read_table(path, needs_format=False)]
    return tables({"the file": documents}, "the file")


def _listed(document: Table) -> Iterator[Table]:
    if (kind := text(document, "type")) == "FeatureCollection":
        yield from tables(document, "features")
    else:
        yield document if kind == "Feature" else {"geometry": document}


def _parts(geometry: Table) -> list[Any]:
    """A geometry's shape, or each shape of a collection, however deep."""
    shapes, stack = [], [geometry]
    while stack:
        if (each := stack.pop()).get("type") == "GeometryCollection":
            stack += reversed(tables(each, "geometries"))
        else:
            shapes.append(_shape(each))
    return shapes


def _shape(geometry: Table) -> Any:
    try:
        flat = {"type": geometry["type"], "coordinates": _in_plan(geometry["coordinates"] or [])}
        with np.errstate(invalid="ignore"):
            shape = shapely.geometry.shape(flat)
    except Exception as error:  # shapely raises many kinds for a malformed one.
        raise InputError(f"its geometry is not valid GeoJSON: {str(error)[:80]}") from error
    if not (np.abs(shapely.get_coordinates(shape)) < 1e9).all():
        raise InputError("a coordinate is not a finite number")
    return shape


def _in_plan(coordinates: list[Any]) -> list[Any]:
    """Nested coordinates, with each position cut to its first two numbers, and nothing empty."""
    if coordinates and not isinstance(coordinates[0], list):
        return coordinates[:2]
    return [inside for each in coordinates if (inside := _in_plan(each))]
