import pytest
from shapely import box

from outwit.plugins.cover import Floor, Level, Obstacle, load_level, survey_level
from outwit.plugins.space.survey import Survey
from tests.editors import block, obj, quad, save


def terraces(*heights):
    return [Floor(box(8 * k, 0, 8 * k + 8, 6), z) for k, z in enumerate(heights)]


def found(level):
    ledges = Survey(level, 0.4).ledges
    return [(round(each.position[0]), round(each.height, 2), each.step_height) for each in ledges]


def test_each_ledge_is_given_once_with_a_step_that_joins_it():
    level = Level(terraces(0, 0.55, 0.98, 1.28, 3))
    assert found(level) == [(16, 0.43, 0.45), (8, 0.55, 0.6)]


@pytest.mark.parametrize(
    "level",
    [
        Level(terraces(0, 0.7)),
        Level(terraces(0, 0.45), [Obstacle(box(7.9, 0, 8.1, 6))]),
        Level([*terraces(0), Floor(box(8, 0, 10, 2), 0.45)]),
        Level([*terraces(0, 0.45), Floor(box(4, 6, 12, 9), 0.2)]),
    ],
    ids=["too high", "walled off", "small", "joined elsewhere"],
)
def test_a_ledge_that_does_not_matter_is_not_given(level):
    assert found(level) == []


def test_a_mesh_has_ledges_and_so_do_stairs_that_are_too_steep(tmp_path):
    stage = quad(0, 0, 16, 6) + block(8, 0, 16, 6, 0, 0.44) + block(3, 0, 4, 1, 0, 0.44)
    assert found(load_level(save(tmp_path / "a.obj", obj(stage)))) == [(8, 0.44, 0.45)]
    assert found(load_level(save(tmp_path / "a.obj", obj(stage)), step_height=0.45)) == []
    stairs = quad(0, 0, 16, 6) + block(7.5, 0, 16, 6, 0, 0.45) + block(8, 0, 16, 6, 0.45, 0.93)
    assert found(load_level(save(tmp_path / "a.obj", obj(stairs)))) == [(8, 0.48, 0.5)]


TWO_ROOMS = quad(0, 0, 4, 4) + quad(4, 1.8, 7, 2.2) + quad(7, 0, 11, 4)


def test_no_radius_closes_a_gap_in_an_engines_navmesh(tmp_path):
    navmesh = save(tmp_path / "nav.obj", obj(TWO_ROOMS))
    level = load_level(save(tmp_path / "a.obj", obj(quad(0, 0, 11, 4))), navmesh=navmesh)
    figures = survey_level(level)
    assert (figures["gaps"], figures["islands"], figures["uses_navmesh"]) == ([], 1, True)


@pytest.mark.parametrize(
    ("faces", "expected"),
    [(TWO_ROOMS, True), (quad(0, 0, 4, 4), False), (TWO_ROOMS + block(1, 1, 2, 2, 0, 2), False)],
    ids=["navmesh", "bare ground", "walls"],
)
def test_floors_with_holes_and_no_walls_look_like_a_navmesh(tmp_path, faces, expected):
    level = load_level(save(tmp_path / "a.obj", obj(faces)))
    assert survey_level(level)["looks_like_navmesh"] == expected
