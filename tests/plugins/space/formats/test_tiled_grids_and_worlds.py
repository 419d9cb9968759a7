import math

import pytest
import shapely
from shapely import Polygon, box

import outwit
from outwit.plugins.space.formats.sublevels import sublevels_of
from tests.editors import in_pixels, is_same, objects, save, tiles, tmx

POINTY = {"orientation": "hexagonal", "tilewidth": 28, "tileheight": 32, "hexsidelength": 16}
FLAT = POINTY | {"tilewidth": 32, "tileheight": 28, "staggeraxis": "x"}
DIAMONDS = {"orientation": "staggered", "tilewidth": 64, "tileheight": 32}
OUTLINES = [
    [(14, 0), (28, 8), (28, 24), (14, 32), (0, 24), (0, 8)],
    [(8, 0), (24, 0), (32, 14), (24, 28), (8, 28), (0, 14)],
    [(32, 0), (64, 16), (32, 32), (0, 16)],
]


def cell(outline, x, y):
    return Polygon([(a + x, b + y) for a, b in OUTLINES[outline]])


@pytest.mark.parametrize(
    ("keys", "expected"),
    [
        (POINTY, cell(0, 70, 24)),
        (POINTY | {"staggerindex": "even"}, cell(0, 56, 24)),
        (FLAT, cell(1, 48, 28)),
        (FLAT | {"staggerindex": "even"}, cell(1, 48, 42)),
        (DIAMONDS, cell(2, 160, 16)),
        (DIAMONDS | {"staggeraxis": "x", "staggerindex": "even"}, cell(2, 64, 48)),
    ],
)
def test_a_staggered_cell_lies_where_the_editor_draws_it(load, keys, expected):
    level = load(tmx(tiles([[0, 0, 0], [0, 0, 2]], "Walls"), **keys), tile_size=2)
    assert is_same(in_pixels(level), expected)
    area = 4 if keys["orientation"] == "staggered" else 2 * math.sqrt(3)
    assert level.obstacles[0].shape.area == pytest.approx(area)
    assert level.floors[0].shape.area == pytest.approx(100 * area)


def test_a_chunk_is_staggered_by_its_place_in_the_whole_map(load):
    chunk = '<chunk x="-2" y="-3" width="1" height="2">2,2</chunk>'
    layer = f'<layer name="Walls"><data encoding="csv">{chunk}</data></layer>'
    level = load(tmx(layer, infinite=1, **POINTY))
    assert is_same(in_pixels(level), cell(0, -42, -72) | cell(0, -56, -48))


def test_no_body_slips_past_the_end_of_a_row_of_hexagons(load):
    level = load(tmx(tiles([[0] * 3, [2] * 3, [0] * 3], "Walls"), **POINTY, width=3, height=3))
    assert level.navigation(0.1).path((0.5, 0.5), (2.5, 0.5))
    assert level.navigation(0.1).path((0.5, 0.5), (0.5, 2.3)) is None


def test_objects_on_a_staggered_map_are_in_the_screens_pixels(load):
    things = objects('<object x="10" y="20" width="30" height="8"/>')
    assert is_same(in_pixels(load(tmx(things, **DIAMONDS))), box(10, 20, 40, 28))


@pytest.mark.parametrize(
    ("flags", "degrees"), [(0x0, 0), (0x2, 60), (0x1, 120), (0x8, 180), (0xA, 240), (0x5, 120)]
)
def test_a_hexagonal_tile_turns_in_sixths(load, flags, degrees):
    its = """<tileset firstgid="1" tilewidth="28" tileheight="32"><tile id="0"><objectgroup>
      <object x="23" y="15" width="2" height="2"/></objectgroup></tile></tileset>"""
    middle = in_pixels(load(tmx(tiles([[flags << 28 | 1]]), its, **POINTY))).centroid
    angle = math.radians(degrees)
    expected = (14 + 10 * math.cos(angle), 16 + 10 * math.sin(angle))
    assert (middle.x, middle.y) == pytest.approx(expected)


def test_collision_shapes_follow_a_tilesets_isometric_grid(load):
    its = """<tileset firstgid="1" tilewidth="32" tileheight="48">
      <grid orientation="isometric" width="32" height="16"/><tile id="0"><objectgroup>
      <object x="8" y="0" width="8" height="4"/></objectgroup></tile></tileset>"""
    level = load(tmx(tiles([[0, 0, 1]]), its, orientation="isometric", tilewidth=32))
    assert is_same(level.obstacles[0].shape, box(2.5, 0, 3, 0.25))


def test_an_unknown_orientation_is_refused_by_name(load):
    with pytest.raises(outwit.InputError, match="orientation 'spiral'"):
        load(tmx(tiles([[2]], "Walls"), orientation="spiral"))


def room(**keys):
    return tmx(tiles([[0, 0], [0, 2]], "Walls"), **{"width": 4, "height": 4} | keys)


def world(*places):
    return {"type": "world", "maps": [{"fileName": n, "x": x, "y": y} for n, x, y in places]}


def test_a_worlds_maps_join_where_they_touch(load, tmp_path):
    save(tmp_path / "maps/a.tmx", room())
    save(tmp_path / "b.tmx", room(tilewidth=8, tileheight=8))
    save(tmp_path / "empty.tmx", tmx(""))
    places = [("maps\\a.tmx", -64, 16), ("b.tmx", 0, 48), ("empty.tmx", 32, 0)]
    level = load(world(*places), "all.world")
    assert is_same(in_pixels(level), box(-48, 32, -32, 48) | box(8, 56, 16, 64))
    assert level.navigation(0.2).path((-3, 4.5), (9, 4.5)).length == pytest.approx(12)
    assert [each.origin for each in sublevels_of(level)] == [(-4, 1), (0, 3), (2, 0)]


def test_a_pattern_places_maps_by_their_names(load, tmp_path):
    for name in ("m-00-01.tmx", "m-02-00.tmx", "m-02-00.tmx.bak", "other.tmx"):
        save(tmp_path / name, room())
    pattern = {"regexp": r"m-(\d+)-(\d+)\.tmx", "multiplierX": 64, "multiplierY": 80, "offsetX": -9}
    level = load({"patterns": [pattern]}, "all.world")
    assert is_same(in_pixels(level), box(7, 96, 23, 112) | box(135, 16, 151, 32))


def test_isometric_maps_are_placed_by_the_corners_of_their_pictures(load, tmp_path):
    save(tmp_path / "a.tmx", room(orientation="isometric", tilewidth=32))
    save(tmp_path / "b.tmx", room(orientation="isometric", tilewidth=32, height=2))
    # Four tiles along x is (64, 32) on the screen, and b's picture starts 32 nearer to its top.
    level = load(world(("a.tmx", -64, 0), ("b.tmx", 32, 32)), "all.world")
    floors = shapely.union_all([each.shape for each in level.floors])
    assert is_same(floors, box(0, 0, 4, 4) | box(4, 0, 8, 2))


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (world(), "lists no maps"),
        (world(("gone.tmx", 0, 0)), "'gone.tmx' is missing"),
        (world(("a.tmx", 0, 0), ("hexagons.tmx", 64, 0)), "hexagons.tmx: .*another shape"),
        (world(("all.world", 0, 0)), "missing key"),
        ({"patterns": [{"regexp": "(a"}]}, "not valid"),
        ({"patterns": [{"regexp": "(a)"}]}, "two numbers"),
        ({"patterns": [{"regexp": r"(a)\.(t)"}]}, "a.tmx: X: expected a finite number"),
    ],
)
def test_a_bad_world_is_refused_with_the_cause(load, tmp_path, content, cause):
    save(tmp_path / "a.tmx", room())
    save(tmp_path / "hexagons.tmx", room(**POINTY))
    with pytest.raises(outwit.InputError, match=cause):
        load(content, "all.world")


SLANTED = {"orientation": "oblique", "tilewidth": 16, "tileheight": 16, "skewx": 8, "skewy": -4}


def test_an_oblique_maps_cells_and_objects_are_squares_on_the_ground(load):
    things = objects('<object x="64" y="32" width="16" height="48"/>')
    level = load(tmx(tiles([[0, 0], [0, 2]], "Walls") + things, **SLANTED))
    assert is_same(in_pixels(level), box(16, 16, 32, 32) | box(64, 32, 80, 80))
    assert level.floors[0].shape.equals(box(0, 0, 10, 10))


def test_an_oblique_layers_offset_is_on_the_screen(load):
    # One row down is 8 pixels to the right and 16 down.
    layer = objects('<object width="16" height="16"/>').replace(
        "<objectgroup", '<objectgroup offsetx="8" offsety="16"'
    )
    assert is_same(in_pixels(load(tmx(layer, **SLANTED))), box(0, 16, 16, 32))


def test_an_oblique_tiles_image_stands_upright_on_its_cells_bottom_left_corner(load):
    shape = '<objectgroup><object x="0" y="8" width="16" height="8"/></objectgroup>'
    tileset = f'<tileset firstgid="1" tilewidth="16" tileheight="16"><tile id="0">{shape}</tile>'
    level = load(tmx(tiles([[1]]), tileset + "</tileset>", **SLANTED | {"skewy": 0}))
    assert is_same(in_pixels(level), Polygon([(0, 16), (16, 16), (20, 8), (4, 8)]))


def test_a_skew_that_leaves_no_area_is_refused(load):
    with pytest.raises(outwit.InputError, match="skewx and skewy"):
        load(tmx(tiles([[2]], "Walls"), **SLANTED | {"skewx": 16, "skewy": 16}))
