"""The body that an order tracks in a threat's place is at the belief, and is no real body."""

import pytest
import shapely

from outwit.plugins.cover import Actor, Floor, Level, Senses, TacticalAgent, Weapon, World
from tests.scenes import play

LEVEL = Level([Floor(shapely.box(0, 0, 40, 40))])


@pytest.fixture
def guard():
    """It has been told to face a threat to its north, which is beyond its sight and its rifle."""
    world = World(LEVEL, threads=False)
    body = Actor((20, 20), view_range=8, team="blue", weapon=Weapon(range=8, interval=0.5))
    guard = TacticalAgent(world, body, senses=Senses())
    world.add(far := world.data.setdefault("far", Actor((2, 2), team="red")))
    guard.inform(far, (20, 35))
    guard.look_at(far)
    play(world, 0.3, 0.1)
    return guard


def struck_at_the_belief(world):
    return world.cast((10, 35, 1), (30, 35, 1)).actor[0]


def test_it_still_tracks_its_belief_after_turning_to_fire_at_another(guard):
    world, guard.fires_at_will = guard.world, True
    world.add(near := Actor((24, 24), team="red"))
    play(world, 2, 0.1)
    assert guard.actor.forward[:2] == pytest.approx([0.707, 0.707], abs=0.01)
    world.remove(near)
    play(world, 1, 0.1)
    assert struck_at_the_belief(world) is None
    guard.inform(world.data["far"], (5, 20))
    play(world, 0.5, 0.1)
    assert guard.actor.forward[:2] == pytest.approx([-1, 0], abs=0.01)


def test_a_dead_threat_leaves_no_body_in_a_save(guard):
    guard.world.remove(guard.world.data["far"])
    play(guard.world, 0.2, 0.1)
    assert struck_at_the_belief(World.load(guard.world.save(), LEVEL)) is None
