"""Which polygons are buildings, and how high, by the tags of OpenStreetMap and Overture."""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import Any

import shapely

from outwit import InputError, quote
from outwit.plugins.space.formats.fields import Table, real
from outwit.plugins.space.formats.geojson.features import Feature
from outwit.plugins.space.formats.importing.labels import Labels, as_text
from outwit.plugins.space.formats.importing.rules import blocks_in, marker_in

# In metres.
_STOREY, _ROOF_THICKNESS, _FOOT = 3.0, 0.3, 0.3048
# Of each group of keys, the first that can be read counts.
_TOP = ("height", "building:height", "render_height")
_BASE = ("min_height", "building:min_height", "render_min_height")
_STOREYS = ("building:levels", "num_floors")
_SKIPPED_STOREYS = ("building:min_level", "min_floor")
_SIZES = (*_TOP, *_BASE, *_STOREYS, *_SKIPPED_STOREYS)
_BUILDING = ("building", "building:part")
_LAND = ("landuse", "landcover", "leisure", "natural", "boundary", "place", "highway", "waterway")
_ROOFS = ("roof", "carport", "canopy")
_NO = ("no", "false")
# A comma before three digits may separate the thousands, so it is not read.
_LENGTH = re.compile(
    r"(?P<amount>[0-9]{1,9}(\.[0-9]*|,[0-9]{1,2})?)\s*"
    r"(m|met(er|re)s?|(?P<feet>ft|feet|'(\s*(?P<inches>[0-9]{1,2})\")?))?"
)
# Our properties whose names public data uses for other things, as in `marker=post`.
_READERS: dict[str, Callable[[Any], object]] = {
    "marker": marker_in,
    "blocks": blocks_in,
    "base": lambda value: real({"base": value}, "base"),
}


def is_tagged_as_building(tags: Table) -> bool:
    """Whether the tags say outright that it is a building."""
    by_key = any(_tag(tags, key) not in ("", *_NO) for key in _BUILDING)
    return by_key or _tag(tags, "type") in ("building", "building_part")


def why_left_out(tags: Table, file_tags_buildings: bool) -> str | None:
    """Why a polygon is no obstacle, or None if it is one."""
    if _tag(tags, "location") == "underground" or _tag(tags, "is_underground") in ("true", "1"):
        return "underground"
    if _tag(tags, "building:levels") == "0" and _tag(tags, "building:levels:underground"):
        return "underground"
    if is_tagged_as_building(tags):
        return None
    if _tag(tags, "building") in _NO:
        return "not buildings"
    # A polygon that was added by hand has no tags, or only a height.
    is_sized = any(_tag(tags, key) for key in _SIZES) and not any(_tag(tags, k) for k in _LAND)
    is_barrier = _tag(tags, "barrier") in ("wall", "city_wall") and not any(
        _tag(tags, key) for key in (*_LAND, "amenity")
    )
    is_land = file_tags_buildings and tags and not (is_sized or is_barrier)
    return "not buildings" if is_land else None


def labels_of(feature: Feature) -> tuple[Labels, list[str]]:
    """Labels with the feature's heights as our `base` and `height`; and the tags that were unread.

    Every polygon is marked as solid here. `why_left_out` has the exceptions.
    """
    tags = feature.properties
    base, top, unread = _heights(tags)
    properties = {key: value for key, value in tags.items() if key != "height"}
    properties |= ({"base": base} if base else {}) | ({"height": top - base} if top else {})
    labels = Labels(
        classes=tuple(str(tags[key]) for key in ("type", "class", "building") if key in tags),
        name=str(tags.get("name", "")),
        properties=properties,
        is_collider=bool(shapely.get_dimensions(feature.shape) == 2),
        foreign=frozenset(key for key in _READERS if _is_foreign(properties, key)),
    )
    unread += sorted(labels.foreign) if labels.is_solid else []
    return labels, [f"{key} = {quote(tags[key])}" for key in unread]


def _heights(tags: Table) -> tuple[float, float, list[str]]:
    """The underside and the top, each 0 if it is not given; and the keys that make no sense."""
    sizes = {key: _metres(tags[key]) for key in _SIZES if _tag(tags, key)}
    unread = [key for key, size in sizes.items() if size is None]

    def first(keys: tuple[str, ...]) -> float:
        return next(filter(None, map(sizes.get, keys)), 0.0)

    storeys, skipped = first(_STOREYS), first(_SKIPPED_STOREYS)
    # The count should include the storeys that are skipped, but many mappers leave those out.
    storeys += skipped if 0 < storeys <= skipped else 0
    base, top = first(_BASE) or _STOREY * skipped, first(_TOP) or _STOREY * storeys
    if 0 < top <= base:
        base = 0.0
        unread += [key for key in (*_BASE, *_SKIPPED_STOREYS) if sizes.get(key)]
    kinds = {_tag(tags, key) for key in (*_BUILDING, "class", "type")}
    if base or "base" in tags:
        return base, top, unread
    if not kinds.isdisjoint(_ROOFS):
        top = top or _STOREY + _ROOF_THICKNESS
        base = max(top - _ROOF_THICKNESS, 0.0)
    elif _tag(tags, "building") == "bridge":
        base, top = _STOREY, top if top > _STOREY else _STOREY + (top or _STOREY)
    return base, top, unread


def _is_foreign(properties: Table, key: str) -> bool:
    try:
        if properties.get(key, "") != "":
            _READERS[key](properties[key])
    except InputError:
        return True
    return False


def _tag(tags: Table, key: str) -> str:
    return as_text(tags.get(key, "")).strip()


def _metres(value: object) -> float | None:
    if not (found := _LENGTH.fullmatch(str(value).strip().lower())):
        return None
    amount = float(found["amount"].replace(",", ".")) + int(found["inches"] or 0) / 12
    return amount * (_FOOT if found["feet"] else 1.0)
