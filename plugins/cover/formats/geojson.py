"""Buildings' footprints in GeoJSON (RFC 7946)."""

from __future__ import annotations

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import attrs
import numpy as np
import shapely
import shapely.geometry

from outwit.core.errors import InputError, quote
from outwit.core.files import read_document
from outwit.core.schema import reading
from outwit.plugins.cover.formats.fields import Table, inner, json_keys, tables, text
from outwit.plugins.cover.formats.importing import Importer, LabelledFormat
from outwit.plugins.cover.formats.rules import Labels
from outwit.plugins.cover.frame import Frame
from outwit.plugins.cover.level import Level
from outwit.plugins.cover.points import number, positive

_STOREY = 3.0
_FOOT = 0.3048
_TOPS = ("FeatureCollection", "Feature", "GeometryCollection", "Polygon", "MultiPolygon")


@attrs.frozen
class GeoJSON(LabelledFormat):
    """GeoJSON, in which each polygon is a building. Metres run east and north from their middle.

    Parameters:
        solid: Names or properties of lines that are walls too.
        rules: Import rules, or a file of them.
        height: That of a building with no `height` and no `building:levels`, in metres.
        margin: The metres of open ground around them all.
        projected: Whether the coordinates are metres already, not longitude and latitude.
    """

    name = "geojson"
    suffixes = (".geojson",)

    height: float = attrs.field(default=10.0, validator=positive)
    margin: float = attrs.field(default=20.0, validator=number(0))
    projected: bool = False

    @classmethod
    def claims(cls, path: Path) -> bool:
        return super().claims(path) or json_keys(path).get("type") in _TOPS

    def load(self, path: Path) -> Level:
        document, importer = read_document(path, needs_format=False), Importer(self, self.height)
        things = list(_things(document))
        points = shapely.get_coordinates([shape for _, _, shape in things])
        frame = Frame() if self.projected or not len(points) else _frame_for(points, document)
        for place, given, shape in things:
            with reading(place):
                classes = tuple(
                    str(given[key]) for key in ("type", "class", "building") if key in given
                )
                is_area = shapely.get_dimensions(shape) == 2
                labels = Labels(
                    (), classes, str(given.get("name", "")), _with_heights(given), bool(is_area)
                )
                importer.take(
                    f"{shape.geom_type} features", labels, shapely.transform(shape, frame.to_world)
                )
        extent = shapely.GeometryCollection([each.shape for each in importer.obstacles]).envelope
        return importer.level([extent.buffer(self.margin, join_style="mitre")], frame)


def _things(document: Table) -> Iterator[tuple[str, dict[str, Any], Any]]:
    kind = text(document, "type")
    if kind not in _TOPS:
        raise InputError(f"type: expected a FeatureCollection or a polygon, got {quote(kind)}")
    lone = document if kind == "Feature" else {"geometry": document}
    for row, feature in enumerate(tables(document, "features") if kind == _TOPS[0] else [lone]):
        with reading(place := f"features[{row}]"):
            given = {k.lower(): v for k, v in inner(feature, "properties").items() if v is not None}
            if geometry := inner(feature, "geometry"):
                yield from ((place, given, part) for part in _parts(geometry))


def _parts(geometry: Table) -> list[Any]:
    try:
        with np.errstate(invalid="ignore"):
            shape = shapely.force_2d(shapely.geometry.shape(dict(geometry)))
    except Exception as error:  # shapely raises many kinds for a malformed one.
        raise InputError(f"its geometry is not valid GeoJSON: {str(error)[:80]}") from error
    if not (np.abs(shapely.get_coordinates(shape)) < 1e9).all():
        raise InputError("a coordinate is not a finite number")
    return list(shape.geoms) if isinstance(shape, shapely.GeometryCollection) else [shape]


def _frame_for(points: Any, document: Table) -> Frame:
    system = str(document.get("crs") or "CRS84")
    if not re.search("CRS84|4326", system) or (np.abs(points) > (180, 90)).any():
        raise InputError(
            "its coordinates are not longitude and latitude, in that order; "
            "if they are metres, pass --option projected=true (projected=True)"
        )
    # Measured from the first point, so that a town across the 180th meridian stays together.
    points = points - np.outer(np.round((points[:, 0] - points[0, 0]) / 360), (360, 0))
    longitude, latitude = ((points.min(axis=0) + points.max(axis=0)) / 2).tolist()
    return Frame(origin=(longitude, latitude))


def _with_heights(given: dict[str, Any]) -> dict[str, Any]:
    """The properties, with OpenStreetMap's ways to give a height as our `base` and `height`."""
    base = _metres(given, "min_height") or 0.0
    top = _metres(given, "height") or _STOREY * (_metres(given, "building:levels") or 0)
    rest = {key: value for key, value in given.items() if key != "height"}
    return rest | ({"base": base} if base else {}) | ({"height": top - base} if top else {})


def _metres(given: Table, key: str) -> float | None:
    if not (said := str(given.get(key, "")).strip().lower()):
        return None
    if not (
        found := re.fullmatch(r"([0-9]{1,9}(?:\.[0-9]*)?)\s*(m|met(?:er|re)s?|ft|feet|')?", said)
    ):
        raise InputError(
            f"{key}: expected a number such as 12, '12 m' or '40 ft', got {quote(said)}"
        )
    return float(found[1]) * (_FOOT if found[2] in ("ft", "feet", "'") else 1.0)
