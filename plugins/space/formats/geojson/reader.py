"""From GeoJSON to a level."""

from __future__ import annotations

import logging
from pathlib import Path
from typing import Any

import attrs
import shapely
from attrs.validators import optional

from outwit import quote, reading
from outwit.plugins.space.formats.geojson import buildings, projection
from outwit.plugins.space.formats.geojson.features import is_geojson, read_features
from outwit.plugins.space.formats.importing.importer import Importer, LabelledFormat
from outwit.plugins.space.geometry.frame import Frame
from outwit.plugins.space.geometry.points import number, positive
from outwit.plugins.space.level.level import Level

_log = logging.getLogger("outwit")
# How far beyond the buildings a polygon of open land may widen the floor, in metres.
_LAND_REACH = 200.0


@attrs.frozen
class GeoJSON(LabelledFormat):
    """GeoJSON whose polygons are buildings. Metres run east and north from their middle.

    Parameters:
        solid: Names or properties of other features that are walls too.
        ignore: Those of features that are left out.
        rules: Import rules, or a file of them.
        height: The height of a building that gives none, in metres.
        margin: The metres of open ground around the buildings.
        projected: Whether the coordinates are metres already, not longitude and latitude.
        scale: Metres to one unit of a projected file, such as 0.3048 for feet.
        crs: The coordinate system, such as "EPSG:3857", where the file does not name it.
    """

    name = "geojson"
    suffixes = (".geojson", ".geojsonl", ".geojsons", ".geojsonseq", ".ndjson", ".jsonl")

    height: float = attrs.field(default=10.0, validator=positive)
    margin: float = attrs.field(default=20.0, validator=number(0))
    projected: bool = False
    scale: float | None = attrs.field(default=None, validator=optional(positive), kw_only=True)
    crs: str | int | None = attrs.field(default=None, kw_only=True)

    @classmethod
    def claims(cls, path: Path) -> bool:
        return super().claims(path) or (path.suffix.lower() == ".json" and is_geojson(path))

    def load(self, path: Path) -> Level:
        (features, system), importer = read_features(path), Importer(self, self.height)
        tags_buildings = any(buildings.is_tagged_as_building(each.properties) for each in features)
        labelled, site, kept = [], [], []
        unread: list[str] = []
        for feature in features:
            with reading(feature.place):
                labels, doubts = buildings.labels_of(feature)
                source = f"{feature.shape.geom_type} features"
                if importer.role(labels):
                    site.append(feature.shape)
                why = buildings.why_left_out(feature.properties, tags_buildings)
                if why and labels.is_collider:
                    labels, source = attrs.evolve(labels, is_collider=False), f"{source}, {why}"
                if importer.role(labels):
                    kept.append(feature.shape)
                    unread += [f"{feature.place}: {each}" for each in doubts]
                labelled.append((feature, source, labels))
        if unread:
            _log.warning(
                "%s: properties that cannot be read are passed over (%d); write heights as 12, "
                "'12 m' or '40 ft'. The first is %s",
                *(path, len(unread), unread[0]),
            )
        frame = self._frame(path, str(self.crs or system), site, kept)
        for feature, source, labels in labelled:
            with reading(feature.place):
                importer.take(source, labels, shapely.transform(feature.shape, frame.to_world))
        extent = shapely.GeometryCollection([each.shape for each in importer.obstacles]).envelope
        land = shapely.transform(shapely.GeometryCollection(site).envelope, frame.to_world)
        if len(site) > len(kept) and importer.obstacles and land.is_valid:
            extent = (extent | (land & extent.buffer(_LAND_REACH, join_style="mitre"))).envelope
        return importer.level([extent.buffer(self.margin, join_style="mitre")], frame)

    def _frame(self, path: Path, system: str, site: list[Any], kept: list[Any]) -> Frame:
        """The frame for the shapes that are kept. `site` also has the polygons of open land.

        Degrees are measured from the middle of the site, so that a stored position stays where it
        is when a polygon's tags change. A site that is wider than a town cannot serve for that.
        """
        points = shapely.get_coordinates(kept)
        if self.scale is not None or not len(points):
            return Frame(scale=self.scale or 1.0)
        if projection.is_mercator(system):
            return projection.mercator_frame(points, system)
        if not self.projected:
            wider = shapely.get_coordinates(site)
            points = wider if projection.is_town_sized(wider) else points
            return projection.degrees_frame(points, system)
        if projection.may_be_in_feet(system):
            _log.warning(
                "%s: the unit of %s is not known, and is read as a metre; pass --option "
                "scale=0.3048 if it is a foot, or scale=1",
                *(path, quote(system)),
            )
        return Frame()
