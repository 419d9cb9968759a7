"""What the world knows of a body can be read from its actor."""

import copy

import attrs
import pytest
from shapely import box

from outwit.plugins.cover import Actor, Floor, Level, Obstacle, TacticalAgent, World

LEVEL = Level([Floor(box(0, 0, 40, 40), 2)], [Obstacle(box(10, 10, 14, 11), 1.2, base=2)])


class Sprite(Actor):
    position = property(lambda self: self.place, lambda self, at: setattr(self, "place", at))


def run(world, seconds):
    for _ in range(round(seconds * 20)):
        world.update(0.05)


@pytest.mark.parametrize("kind", [Actor, Sprite])
def test_velocity_is_measured_unless_the_game_gives_one(kind):
    world, actor = World(LEVEL), kind((5, 5))
    assert actor.velocity is None
    agent = TacticalAgent(world, actor)
    agent.move_to((30, 5))
    run(world, 1)
    assert actor.velocity == pytest.approx((3.5, 0, 0))
    actor.velocity = (0, 1)
    run(world, 0.1)
    assert actor.velocity.tolist() == [0, 1, 0]
    actor.velocity = None
    agent.stop_and_clear()
    run(world, 0.1)
    assert actor.velocity.tolist() == [0, 0, 0]
    world.remove(agent)
    assert actor.velocity is None


def test_a_measured_velocity_is_not_kept_by_a_copy_or_a_save():
    world = World(LEVEL)
    agent = TacticalAgent(world, Actor((5, 5)))
    agent.move_to((10, 5))
    run(world, 1)
    assert agent.actor.velocity.any()
    assert copy.copy(agent.actor).velocity is attrs.evolve(agent.actor).velocity is None
    loaded = World.load(world.save(), LEVEL)
    assert loaded.agents[0].actor.velocity == pytest.approx((3.5, 0, 0))
    run(loaded, 2)
    assert not loaded.agents[0].actor.velocity.any()


def test_an_agent_crouches_in_low_cover_and_stands_up_to_leave():
    world = World(LEVEL)
    agent = TacticalAgent(world, Actor((12, 7)))
    agent.threats = [Actor((12, 30))]
    assert not agent.actor.is_crouching
    assert agent.retreat_to_hide().stance == "crouching"
    run(world, 3)
    for each in (agent, World.load(world.save(), LEVEL).agents[0]):
        assert each.actor.is_crouching
        assert each.context().agent.is_crouching
        each.move_to((30, 5))
        assert not each.actor.is_crouching


def test_vectors_keep_their_lengths():
    world = World(LEVEL)
    walker = TacticalAgent(world, Actor((5, 5), (0, 1, 0)))
    sprite = TacticalAgent(world, Actor((5, 8)), moves=False)
    assert walker.actor.position.tolist() == [5, 5, 2]
    walker.actor.position = (6, 5)
    assert walker.actor.position.tolist() == [6, 5, 2]
    walker.move_to((9, 5))
    sprite.move_to((9, 8))
    run(world, 2)
    assert walker.actor.position == pytest.approx((9, 5, 2))
    assert walker.actor.forward == pytest.approx((1, 0, 0), abs=1e-6)
    assert sprite.actor.position.tolist() == [5, 8]
