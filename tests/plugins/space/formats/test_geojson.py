import json
import math

import numpy as np
import pytest
import shapely
from shapely import box

import outwit
from tests.editors import geojson, in_pixels


# A degree's published lengths on WGS 84, east and north.
@pytest.mark.parametrize(
    ("latitude", "east", "north"), [(0, 111_320, 110_574), (60, 55_800, 111_412)]
)
def test_degrees_become_metres(load, latitude, east, north):
    corners = (10, latitude - 0.0005, 10.001, latitude + 0.0005)
    level = load(geojson((box(*corners), {})), "a.geojson")
    assert level.obstacles[0].shape.area == pytest.approx(east * north / 1e6, rel=1e-4)
    assert in_pixels(level).bounds == pytest.approx(corners, abs=1e-9)


@pytest.mark.parametrize(
    ("given", "base", "height"),
    [
        ({}, 0, 10),
        ({"height": "12.5 m"}, 0, 12.5),
        ({"HEIGHT": "10 ft"}, 0, 3.048),
        ({"building:levels": 2, "height": None}, 0, 6),
        ({"height": 9, "min_height": 4}, 4, 5),
    ],
)
def test_a_buildings_height_is_as_openstreetmap_gives_it(load, given, base, height):
    [building] = load(geojson((box(0, 0, 1e-4, 1e-4), given)), "a.json").obstacles
    assert (building.base, building.height) == (base, pytest.approx(height))


def test_a_town_across_the_date_line_stays_together(load):
    sides = (box(179.999, 0, 180, 0.001), {}), (box(-180, 0, -179.999, 0.001), {})
    left, _, right, _ = load(geojson(*sides), "a.geojson", margin=0).bounds
    assert right - left == pytest.approx(222.64, abs=0.01)


def test_metres_are_not_taken_for_degrees(load):
    town = geojson((box(500, 500, 510, 520), {}), (shapely.Point(0, 0), {}))
    with pytest.raises(outwit.InputError, match="projected=true"):
        load(town, "a.geojson")
    assert [o.shape.area for o in load(town, "a.geojson", projected=True).obstacles] == [200]


def test_a_far_feature_that_is_left_out_does_not_skew_the_town(load):
    house, road = box(10, 60, 10.001, 60.001), shapely.LineString([(10, 60), (14, 60)])
    [building] = load(geojson((house, {}), (road, {"height": "low"})), "a.geojson").obstacles
    assert building.shape.bounds == pytest.approx((-27.9, -55.7, 27.9, 55.7), abs=0.01)


@pytest.mark.parametrize(
    ("given", "height", "warns"),
    [
        ({"height": "12,5"}, 12.5, False),
        ({"height": "10'6\""}, 3.2004, False),
        ({"height": "tall", "building:levels": 2}, 6, True),
        ({"building:levels": "2;3"}, 10, True),
        ({"height": 3, "min_height": 5}, 3, True),
    ],
)
def test_one_odd_height_does_not_refuse_a_town(load, caplog, given, height, warns):
    [building] = load(geojson((box(0, 0, 1e-4, 1e-4), given)), "a.geojson").obstacles
    assert (building.base, building.height) == (0, pytest.approx(height))
    assert ("features[0]" in caplog.text) == warns


def test_degrees_and_metres_are_told_apart(load):
    nad83 = {"crs": {"type": "name", "properties": {"name": "urn:ogc:def:crs:EPSG::4269"}}}
    [building] = load(geojson((box(0, 0, 1e-3, 1e-3), {})) | nad83, "a.geojson").obstacles
    assert building.shape.area == pytest.approx(111.320 * 110.574, rel=1e-4)
    with pytest.raises(outwit.InputError, match="projected=true"):
        load(geojson((box(0, 0, 10, 10), {})), "a.geojson")


def town(*tags):
    """A row of plots of about 11 m, each with these tags."""
    return geojson(*((box(k * 3e-4, 0, k * 3e-4 + 1e-4, 1e-4), t) for k, t in enumerate(tags)))


HOUSE = {"building": "house"}


@pytest.mark.parametrize(
    ("tags", "span"),
    [
        ({"building": "yes", "building:levels": "5", "building:min_level": "1"}, (3, 15)),
        ({"building:part": "yes", "building:levels": 1, "building:min_level": 2}, (6, 9)),
        ({"building": "bridge"}, (3, 6)),
        ({"building": "roof"}, (3, 3.3)),
        ({"building": "carport", "height": "2.6"}, (2.3, 2.6)),
        ({"building": "roof", "height": 6, "min_height": 5}, (5, 6)),
        ({"num_floors": 4}, (0, 12)),
        ({"num_floors": 4, "min_floor": 1, "is_underground": False}, (3, 12)),
        ({"render_height": 8, "render_min_height": 2}, (2, 8)),
        ({"building": "yes", "layer": "-1"}, (0, 10)),
        ({"amenity": "parking", "solid": True}, (0, 10)),
        ({}, (0, 10)),
        ({"building": "yes", "location": "underground"}, None),
        ({"building": "yes", "building:levels": 0, "building:levels:underground": 2}, None),
        ({"num_floors": 2, "is_underground": True}, None),
        ({"building": "no"}, None),
        ({"leisure": "park", "building": None}, None),
        ({"natural": "wood", "height": 20}, None),
        ({"amenity": "school", "barrier": "wall"}, None),
    ],
)
def test_tags_say_whether_a_polygon_is_a_building_and_what_heights_it_spans(load, tags, span):
    others = load(town(HOUSE, tags), "a.geojson").obstacles[1:]
    assert [(o.base, o.base + o.height) for o in others] == [pytest.approx(span)] * bool(span)


def test_open_land_is_floor_and_keeps_the_origin_where_it_was(load):
    site = geojson((box(0, 0, 1e-4, 1e-4), HOUSE), (box(0, 0, 1e-3, 1e-3), {"landuse": "grass"}))
    level = load(site, "a.geojson", margin=0)
    assert level.frame.origin == (5e-4, 5e-4)
    assert level.bounds == pytest.approx((-55.66, -55.29, 55.66, 55.29), abs=0.01)
    assert ("Polygon features, not buildings", None, 1) in level.readings
    assert len(load(site, "a.geojson", solid="landuse").obstacles) == 2


def test_a_countrys_border_does_not_refuse_a_town(load):
    site = geojson((box(0, 0, 1e-4, 1e-4), HOUSE), (box(-3, -3, 5, 5), {"boundary": "national"}))
    assert load(site, "a.geojson").obstacles[0].shape.area == pytest.approx(123.09, abs=0.01)


def test_our_properties_may_mean_something_else_in_public_data(load, caplog):
    post = (shapely.Point(2e-4, 0), {"marker": "aerial"})
    node = (shapely.Point(3e-4, 0), {"marker": "cover_node"})
    level = load(geojson((box(0, 0, 1e-4, 1e-4), HOUSE), post, node), "a.geojson")
    assert (len(level.obstacles), len(level.markers), caplog.text) == (1, 1, "")
    [building] = load(town({"base": "concrete", "blocks": "A and B"}), "a.geojson").obstacles
    assert (building.base, len(building.blocks)) == (0, 3)
    assert "base = 'concrete'" in caplog.text


def web_mercator(points):
    longitude, latitude = np.radians(points).T
    return 6378137 * np.column_stack((longitude, np.log(np.tan(math.pi / 4 + latitude / 2))))


def world_mercator(points):
    e, sine = 0.0818191908426, np.sin(np.radians(points[:, 1]))
    return web_mercator(points) - np.outer(6378137 * e * np.arctanh(e * sine), (0, 1))


@pytest.mark.parametrize(
    ("project", "named", "options"),
    [
        (web_mercator, "urn:ogc:def:crs:EPSG::3857", {}),
        (web_mercator, "EPSG:900913", {"projected": True}),
        (web_mercator, None, {"crs": 3857}),
        (world_mercator, "EPSG:3395", {}),
    ],
)
@pytest.mark.parametrize(
    ("latitude", "east", "north"), [(0, 111_320, 110_574), (-60, 55_800, 111_412)]
)
def test_mercators_stretching_is_undone(load, project, named, options, latitude, east, north):
    house = shapely.transform(box(170, latitude - 5e-4, 170.001, latitude + 5e-4), project)
    system = {"crs": {"type": "name", "properties": {"name": named}}} if named else {}
    level = load(geojson((house, {})) | system, "a.geojson", margin=0, **options)
    assert np.multiply(level.bounds[2:], 2000) == pytest.approx((east, north), rel=1e-4)
    assert in_pixels(level).bounds == pytest.approx(house.bounds, abs=1e-6)


def test_a_projection_that_may_be_in_feet_gets_a_warning(load, caplog):
    def plot(code):
        return geojson((box(0, 0, 100, 100), {})) | {"crs": {"properties": {"name": code}}}

    load(plot("EPSG:32631"), "a.geojson", projected=True)
    feet = load(plot("EPSG:2263"), "a.geojson", scale=0.3048)
    assert (feet.obstacles[0].shape.bounds[2], caplog.text) == (pytest.approx(30.48), "")
    load(plot("EPSG:2263"), "a.geojson", projected=True)
    assert "scale=0.3048" in caplog.text


@pytest.mark.parametrize("name", ["a.geojson", "a.geojsonl", "a.geojsons", "a.json"])
@pytest.mark.parametrize(("before", "indent"), [("", None), ("\x1e", 1)])
def test_a_sequence_of_features_is_read_as_their_collection(load, name, before, indent):
    whole = town(HOUSE, HOUSE | {"height": 4})
    lines = "".join(f"{before}{json.dumps(f, indent=indent)}\r\n\n" for f in whole["features"])
    assert load(lines, name).obstacles == load(whole, "b.geojson").obstacles
    with pytest.raises(outwit.InputError, match="truncated"):
        load(lines[:-9], name)


@pytest.mark.parametrize("extra", [[5], [5, 7, 9], [None], ["top"]])
def test_only_the_first_two_numbers_of_a_position_count(load, extra):
    ring = [[0, 0], [4, 0, *extra], [4, 3], [0, 3, 1], [0, 0, *extra]]
    nested = {"type": "MultiPolygon", "coordinates": [[], [ring]]}
    for _ in range(2):
        nested = {"type": "GeometryCollection", "geometries": [nested]}
    level = load(nested, "a.geojson", projected=True)
    assert [each.shape.area for each in level.obstacles] == [12]
