"""Which bakes are shared, freed, made at the loading screen, and kept on disk."""

import gc
import os
import pickle
import weakref

import numpy as np
import pytest
import shapely

import outwit
from outwit.plugins.cover import (
    Actor,
    Door,
    Floor,
    Level,
    NavigationArea,
    Obstacle,
    Senses,
    TacticalAgent,
    World,
    load_level,
    warm_up,
)
from outwit.plugins.space.meshes import voxels
from outwit.plugins.space.navigation import MeshNavigation
from outwit.plugins.space.navigation.baking import bakers, disk_cache
from outwit.plugins.space.navigation.mesh_navigation import mesh_of
from tests.editors import block, obj, quad, save

FLOOR = Floor(shapely.box(0, 0, 20, 20))
WALL = Obstacle(shapely.box(9, 0, 10, 15), 3)
YARD = quad(0, 0, 20, 35) + quad(20, 0, 35, 35, 0, 3) + block(9, 0, 10, 15, 0, 3)


def test_nearly_equal_sizes_share_a_mesh():
    level = Level([FLOOR], [WALL])
    sizes = np.random.default_rng(0).uniform((0.385, 1.76), (0.4, 1.8), (50, 2))
    assert len({id(mesh_of(level.navigation(*size))) for size in sizes}) == 1


@pytest.mark.parametrize("radius", np.geomspace(0.011, 2.1, 25).round(4))
def test_a_shared_mesh_keeps_the_radius_and_passes_a_gap_a_tenth_wider(radius):
    gap, turn = 2.2 * radius, 997 * radius % 20 - 10
    tips = [shapely.Polygon([(0, s * gap / 2), (-2, s * 30), (2, s * 30)]) for s in (1, -1)]
    tips = [shapely.affinity.rotate(each, turn, (0, 0)) for each in tips]
    level = Level([Floor(shapely.box(-20, -20, 20, 20))], map(Obstacle, tips))
    line = shapely.LineString(level.navigation(radius).path((-10, 12), (10, 12)).points)
    assert radius - 1e-9 <= shapely.distance(line, tips).min() <= 1.095 * radius


@pytest.mark.parametrize(("height", "passes"), [(1.5, True), (1.46, True), (1.501, False)])
def test_a_shared_mesh_never_leads_under_a_beam_that_is_too_low(height, passes):
    level = Level([FLOOR], [Obstacle(shapely.box(9, 0, 10, 20), 1, base=1.5)])
    assert bool(level.navigation(0.3, height).path((1, 1), (19, 1))) == passes


def test_a_mesh_is_freed_once_nobody_has_its_size():
    world = World(level := Level([FLOOR], [WALL]), threads=False)
    agents = [TacticalAgent(world, Actor((3, 3), radius=k / 20)) for k in range(1, 13)]
    for agent in agents:
        agent.move_to((15, 3))
    networks = [weakref.ref(level.navigation(each.actor.radius).network) for each in agents]
    agents[0].actor.radius = 0.6
    agents[0].move_to((15, 4))
    for k in range(13, 23):
        level.navigation(k / 20)
    gc.collect()
    assert [each() is not None for each in networks] == [False] + [True] * 11
    assert not any(each()._spares for each in networks[1:]), "nor are their idle searches kept"


@pytest.mark.parametrize("is_mesh", [False, True])
def test_nothing_is_baked_after_warming_up_a_world(is_mesh, tmp_path, monkeypatch, toolkit):
    level = load_level(save(tmp_path / "a.obj", obj(YARD))) if is_mesh else Level([FLOOR], [WALL])
    world, player = World(level, threads=False), Actor((15, 3), radius=0.25, height=1.5)
    world.add(NavigationArea(shapely.box(2, 8, 4, 10), "mud"))
    recipe = {"domain": "cover", "extends": "cover/default", "settings": {"navmesh_area_mask": []}}
    guard = TacticalAgent(world, Actor((3, 3), radius=0.5), "cover/search", senses=Senses())
    dog = TacticalAgent(world, Actor((3, 5), radius=0.2, height=0.6), toolkit.pipeline(recipe))
    guard.threats = dog.threats = [player]
    warm_up(world)
    monkeypatch.delattr(MeshNavigation, "_join")
    world.noise(player.position, 60, player)
    world.update(0.1)
    assert guard.belief(player).position is not None
    assert guard.top_hiding_spots(1)
    assert dog.move_to((15, 5))


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.delenv("OUTWIT_BAKE_CACHE_MB")
    monkeypatch.setattr(disk_cache, "folder", lambda: tmp_path / "bakes")
    return tmp_path / "bakes"


@pytest.fixture
def launch(tmp_path, toolkit, folder):
    """Load a mesh, and give a path round its wall and a crate, and up its ramp."""

    def launch(faces=YARD, **options):
        level = load_level(save(tmp_path / "a.obj", obj(faces)), toolkit=toolkit, **options)
        crate = Obstacle(shapely.box(14, 11, 16, 14))
        return level.changed([crate]).navigation().path((3, 3), (30, 3))

    return launch


def test_a_second_launch_reads_what_the_first_baked(launch, monkeypatch):
    first = launch()
    assert launch(YARD + block(9, 15, 10, 25, 0, 3)).length > first.length + 10
    assert launch(cell=0.09) != first
    monkeypatch.delattr(voxels, "footing_of")
    monkeypatch.delattr(pickle, "loads")
    assert launch() == first


def test_a_large_level_is_kept_with_its_doors(folder, monkeypatch):
    def paths(base):
        level = Level([FLOOR], [WALL, Door(shapely.box(9, 15, 10, 20), base=base, name="d")])
        world = World(level)
        world.open_door("d")
        return [each.navigation().path((3, 3), (15, 3)) for each in (level, world.level)]

    monkeypatch.setattr(bakers, "_SLOW_CORNERS", 0)
    first = paths(0)
    assert [bool(each) for each in first + paths(2)] == [False, True, True, True]
    monkeypatch.delattr(bakers, "bake_tiles")
    assert paths(0) == first


def changed(name, change):
    def damage(file):
        with np.load(file) as entry:
            arrays = dict(entry)
        if name in arrays:
            np.savez(file, **arrays | {name: change(arrays[name])})

    return damage


def flip_a_bit(file):
    data = bytearray(file.read_bytes())
    data[len(data) // 3] ^= 64
    file.write_bytes(data)


@pytest.mark.parametrize(
    "damage",
    [
        flip_a_bit,
        lambda file: file.write_bytes(file.read_bytes()[:-99]),
        changed("blocks", lambda blocks: blocks + 10**8),
        changed("boxes", lambda boxes: boxes * 99),
        changed("floors", lambda floors: floors + 99),
        changed("triangles", lambda triangles: triangles * np.nan),
        changed("heights", lambda heights: heights.astype(object)),
    ],
)
def test_a_damaged_entry_costs_a_bake_and_is_replaced(launch, folder, damage, monkeypatch):
    first = launch()
    for file in folder.iterdir():
        damage(file)
    assert launch() == first
    monkeypatch.delattr(voxels, "footing_of")
    assert launch() == first


def test_a_folder_that_cannot_be_written_costs_a_bake(launch, folder):
    folder.write_text("a file")
    assert launch()


def test_the_entries_that_were_used_last_are_kept_within_the_limit(folder, monkeypatch):
    def get(key):
        def bake():
            baked.append(key)
            return {"data": np.zeros(40_000)}

        disk_cache.cached([key], bake, dict, dict)
        for file in folder.iterdir():  # A file system's clock may be too coarse to order them.
            os.utime(file, (file.stat().st_mtime - 10,) * 2)

    baked = []
    monkeypatch.setenv("OUTWIT_BAKE_CACHE_MB", "1")
    for key in "abcadacb":
        get(key)
    assert "".join(baked) == "abcdb"
    assert sum(file.stat().st_size for file in folder.iterdir()) <= 1e6
    monkeypatch.setenv("OUTWIT_BAKE_CACHE_MB", "lots")
    with pytest.raises(outwit.InputError, match="OUTWIT_BAKE_CACHE_MB"):
        get("a")


def test_warm_up_refuses_what_is_neither_a_level_nor_a_world():
    with pytest.raises(outwit.InputError, match=r"expected a Level or a World, got 'town\.tmx'"):
        warm_up("town.tmx")
