"""Compiling or loading every kernel before a game needs it."""

from __future__ import annotations

import gc
from collections.abc import Callable

import numpy as np
import shapely

from outwit import InputError, Pipeline, Toolkit, quote
from outwit.plugins.agents.actor import Actor
from outwit.plugins.agents.hazards import in_spheres
from outwit.plugins.agents.locomotion import path_following
from outwit.plugins.agents.locomotion.matching import match
from outwit.plugins.agents.locomotion.shared_searches import MIN_SHARERS
from outwit.plugins.agents.perception import Senses
from outwit.plugins.agents.weapon import Weapon
from outwit.plugins.agents.world import systems_of
from outwit.plugins.cover.query.candidates import Candidates
from outwit.plugins.cover.tactics import Squad, TacticalAgent
from outwit.plugins.cover.world import World
from outwit.plugins.space.geometry.distinct import distinct_rows
from outwit.plugins.space.geometry.frame import Frame
from outwit.plugins.space.geometry.parts import Door, Floor, Link, Obstacle
from outwit.plugins.space.geometry.tolerances import MAX_COORDINATE
from outwit.plugins.space.kernels import FEW, first_calls, share_ready
from outwit.plugins.space.level.acoustics import Acoustics
from outwit.plugins.space.level.level import Level, internals_of
from outwit.plugins.space.level.markers import Hazard
from outwit.plugins.space.navigation.searching.dijkstra import Edges, Tree

# The share of the reported progress that the kernels take. Baking the level takes the rest.
_KERNELS_SHARE = 0.95


def warm_up(
    level: Level | World | None = None,
    radius: float = 0.4,
    *,
    on_progress: Callable[[float], object] | None = None,
) -> None:
    """Do the slow first-time work at a loading screen, so that no query does it during a frame.

    This compiles the kernels, or loads them if they are already compiled. Given a level, it also
    bakes the level's sight and sound, and its navigation for a body of this radius. Given a world,
    it does that for the world's level, and bakes for each of its agents and actors too. It may run
    on any thread, but not while that world is updated.

    Args:
        on_progress: Called on the same thread with the share that is done, which rises from 0 to 1.
    """
    if not isinstance(level, Level | World | None):
        raise InputError(f"warm_up: expected a Level or a World, got {quote(level)}")
    reported = -1.0

    def report(share: float) -> None:
        nonlocal reported
        if on_progress is not None and share > reported:
            on_progress(reported := share)

    report(0.0)
    with first_calls(lambda *_: report(_KERNELS_SHARE * share_ready())):
        _use_query_kernels()
        _use_movement_kernels()
        _use_group_kernels()
        if isinstance(level, World):
            _bake_level(level.level, radius)
            _bake_for_bodies(level)
        elif level is not None:
            _bake_level(level, radius)
    # So many new objects call for a full collection, which would otherwise land in an early frame.
    gc.collect()
    report(1.0)


def _bake_level(level: Level, radius: float) -> None:
    if not level.floors:
        _use_mesh_kernels()
    if level.tile_size is not None:
        _use_grid_kernels()
    level.sight.clear((1.0, 1.0, 1.0), (8.0, 1.0, 1.0))
    # The height for a point that is off every floor comes from an index of its own.
    level.ground(np.subtract(level.bounds[:2], 1.0).clip(-MAX_COORDINATE))
    level.navigation(radius)
    Acoustics.of(level).baked()


def _bake_for_bodies(world: World) -> None:
    level, systems = world.level, systems_of(world)
    services, navigations = systems.scene.services, internals_of(level).navigations
    for agent in world.agents:
        actor, mask = agent.actor, agent.pipeline.settings.navmesh_area_mask
        closed = services.closed_areas(
            actor, systems.bodies.feet_of(actor), mask, world.surroundings
        )
        services.navigation(actor, level, closed)
    has_senses = any(agent.senses for agent in world.agents)
    # Senses follow where any body may have walked, and place its noises by its radius alone.
    for actor in systems.bodies.actors() if has_senses else ():
        navigations.get(level, actor.radius, actor.height, user=actor)
        level.navigation(actor.radius)


def use_every_kernel() -> None:
    """Call each kernel that a game can reach, so that an ahead-of-time build learns its types."""
    warm_up()
    _use_grid_kernels()
    _use_mesh_kernels()


def _use_grid_kernels() -> None:
    """Call the kernels that walk tile by tile. `warm_up` needs them only for a grid."""
    world = World(Level.from_grid(["...", ".#."], {"#": {}}), navigation="8-way", threads=False)
    agent = TacticalAgent(world, Actor((0.5, 1.5)))
    agent.threats, agent.costs = [Actor((2.5, 0.5))], {"in_view": 2}
    agent.move_to((2.5, 1.5))
    navigation = agent.context().navigation
    navigation.border((1, 1), 2.0, 1.0)
    navigation.run((0.5, 0.5), (1.0, 0.0, 0.0))


def _use_mesh_kernels() -> None:
    """Call the kernels that bake a mesh level. `warm_up` needs them only for such a level."""
    from outwit.plugins.space.meshes.level import MeshLevel
    from outwit.plugins.space.meshes.terrain import Terrain

    ramp = np.array([[(0, 0, 0), (4, 0, 0), (4, 4, 1)], [(0, 0, 0), (4, 4, 1), (0, 4, 1)]], float)
    terrain = Terrain(ramp, None, 45.0, 0.4, 1.8, None, None, np.empty((0, 3, 3)))
    MeshLevel(terrain, Frame()).navigation()
    _ = terrain.facets
    # No ray is cast, since kernels are built without Embree too.
    terrain.rays.as_rays(ramp[0], ramp[1])


def _use_movement_kernels() -> None:
    """Run one frame in which a watched agent heads for a ladder, and two obstacles appear."""
    floors = [Floor(shapely.box(0, 0, 9, 9)), Floor(shapely.box(9, 0, 12, 9), 3)]
    world = World(Level(floors, links=[Link((8, 1), (10, 1))]), threads=False)
    agent = TacticalAgent(world, Actor((1, 1)))
    agent.threats = [Actor((8, 8))]
    agent.move_to((11, 1))
    # One who is at the ladder already has to wait for another to step off its exit.
    TacticalAgent(world, Actor((7, 1))).move_to((11, 5))
    TacticalAgent(world, Actor((10, 1)))
    match(np.eye(2), np.eye(2))
    in_spheres(np.eye(3), 0.4, np.eye(4))
    world.add_obstacle(Obstacle(shapely.box(4, 0, 5, 2)))
    world.add_obstacle(Door(shapely.box(6, 4, 7, 5), name="gate"))
    world.update(0.1)
    _ = agent.is_threatened
    locomotion = systems_of(world).locomotion
    path_following.walk(locomotion.tables.arrays, locomotion.rows, 0.1)  # As on waypoints.
    loop = Edges(np.array([0, 1], np.int32), np.zeros(1, np.int32), np.zeros(1))
    Tree.of(loop, loop.lengths, [(0, 0.0, 0.0)], 1.0)


def _use_group_kernels() -> None:
    """Have a squad march, gather and give chase beside a fire, in a level with a link."""
    world = World(
        Level([Floor(shapely.box(0, 0, 9, 9))], links=[Link((1, 8), (2, 8))]), threads=False
    )
    world.add(Hazard((8, 8), radius=1))
    squad = Squad(TacticalAgent(world, Actor((x + 1, 1))) for x in range(MIN_SHARERS))
    squad.move_to((4, 4), formation="column")
    world.update(0.1)
    squad.move_to((4, 4))
    squad.follow(quarry := Actor((4, 7)))
    world.agents[0].follow(quarry)
    world.update(0.3)
    locomotion = systems_of(world).locomotion
    route = (walker := locomotion.walkers[world.agents[0]]).route
    route.load(*route.save())
    path_following.is_near_slot(locomotion.tables.arrays, walker.row)


def _use_query_kernels() -> None:
    level = Level([Floor(shapely.box(0, 0, 9, 9))], [Obstacle(shapely.box(4, 0, 5, 5))])
    navigation, near, far = level.navigation(), (1.0, 1.0, 1.0), (8.0, 1.0, 1.0)
    recipe = {"providers": ["navmesh_ring"], "scorers": ["path_safety"]}
    pipeline = Toolkit().pipeline({"domain": "cover", **recipe})
    agent = TacticalAgent(World(level), Actor(near[:2]), pipeline)
    agent.threats = [Actor(far[:2])]
    context, spots = agent.context(), Candidates.from_points([far] * (FEW + 1))
    context.exposure(context.routes(spots), 1.0)
    agent.top_hiding_spots()
    agent.can_see(agent.threats[0])
    context.routes(spots).at(1.0)
    context.clearance(context.routes(spots), 1.0)
    context.peeks(spots.positions, 1.0)
    context.distances(spots, spots.positions)
    distinct_rows(spots.positions)
    navigation.border(near, 3.0, 1.0)
    navigation.run(near, far)
    for points in (spots.positions, spots.positions[:1]):
        level.sight.clear(near, points)
        level.sight.seen(near, points)
        navigation.snap(points)
    level.sight.pierce(near, far)
    agent.costs = {"in_view": 2}
    agent.move_to(far[:2])
    _use_perception_kernels(level, pipeline)
    level.sight.view(agent.actor)


def _use_perception_kernels(level: Level, pipeline: Pipeline) -> None:
    world, threat = World(level, threads=False), Actor((8, 1))
    guard = TacticalAgent(world, Actor((1, 1)), pipeline, senses=Senses())
    guard.threats = [threat]
    world.noise(threat.position, 30, threat)
    systems_of(world).perception.look_all(0.0)
    guard.context().whereabouts()
    guard.look_at(threat)
    # A soldier that sees its enemy and fires past an ally, and then loses that enemy.
    soldier = TacticalAgent(world, Actor((1, 8), team="red", weapon=Weapon()), pipeline)
    soldier.fires_at_will, enemy = True, Actor((8, 8), team="blue")
    soldier.adjusts_stance = True
    world.add(enemy, Actor((1, 6), team="red"))
    _ = soldier.facts["target_age"]
    world.update(0.1)
    soldier.context().can_hit((1, 8, 1), (8, 8, 1))
    world.cast((1, 8, 1), (8, 8, 1))
    _ = guard.belief(threat).awareness
    world.remove(enemy)
