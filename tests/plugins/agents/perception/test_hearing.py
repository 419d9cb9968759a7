import math

import numpy as np
import pytest
import shapely

from outwit.plugins.cover import Actor, Candidates, Door, Level, Link, Sound, World
from tests.scenes import agent_in, block, field, play, slab
from tests.stealth import blind, guard_in, heard_and_seen


def hears(level, loudness, at=(0, 0), source=(8, 0), **senses):
    player = Actor(source)
    guard = guard_in(level, player, blind(at), **senses)
    guard.world.noise(source, loudness=loudness, source=player)
    return guard.belief(player).position is not None


def wall_with_door(x, name, **door):
    leaf = Door(shapely.box(x, -0.5, x + 0.1, 0.5), name=name, **door)
    return block(x, -50, x + 0.1, -0.5), leaf, block(x, 0.5, x + 0.1, 50)


@pytest.mark.parametrize(
    ("parts", "metres"),
    [
        ((), 8),
        ((block(3, -4, 5, 4),), 5 + 2 + 5),
        ((block(3, -4, 5, 4), block(1, -9, 1.5, 9, height=1)), 12),
        ((block(3, -50, 5, 50, blocks={"movement"}),), 8),
        ((block(3, -50, 5, 50, blocks={"sight"}),), 8),
        (wall_with_door(4, "a", is_open=True), 8),
        (wall_with_door(4, "a"), 8 + 5),
        ((*wall_with_door(2, "a"), *wall_with_door(6, "b", muffling=1)), 8 + 5 + 1),
        ((Door(shapely.box(3, -4, 5, 4), name="a"),), 12),
    ],
    ids=["open", "wall", "and crate", "fence", "hedge", "open door", "shut", "two", "round a door"],
)
def test_how_far_sound_has_to_go(parts, metres):
    assert hears(field(*parts), metres + 0.05)
    assert not hears(field(*parts), metres - 0.05)


def test_sound_comes_from_another_storey_only_by_a_way_between_them():
    floors = [slab(-9, -9, 9, 9), slab(-9, -9, 9, 9, 3)]
    assert not hears(Level(floors), 100, (0, 0, 3), (0, 0, 0))
    drop = Level(floors, links=[Link((4, 0, 3), (4, 0, 0), one_way=True)])
    assert hears(drop, 11.1, (0, 0, 3), (0, 0, 0))
    assert not hears(drop, 10.9, (0, 0, 3), (0, 0, 0))


def test_sound_follows_changes_of_the_level():
    world = World(field(*wall_with_door(4, "a")))
    assert not hears(world, 9)
    world.open_door("a")
    assert hears(world, 9)
    world.add_obstacle(block(3, -4, 5, 4, name="van"))
    assert not hears(world, 9)
    world.remove_obstacle("van")
    assert hears(world, 9)


def test_keen_and_deaf_ears():
    assert hears(field(), 5, hearing=2)
    assert not hears(field(), 500, hearing=0)


def test_the_position_is_rough_seeded_and_on_the_right_side_of_a_wall():
    def guesses(seed):
        world, player = World(field(block(10.5, -4, 10.6, 4)), seed=seed), Actor((10, 0))
        guards = [guard_in(world, player, blind((0, 0))) for _ in range(20)]
        world.noise(player.position, 15, player)
        return np.array([guard.belief(player).position for guard in guards])

    errors = np.linalg.norm(guesses(1) - (10, 0, 0), axis=1)
    assert 0.5 < errors.min() < errors.max() <= 2
    assert guesses(1)[:, 0].max() < 10.5
    assert (guesses(1) == guesses(1)).all()
    assert (guesses(1) != guesses(2)).any()


def test_a_noise_with_no_source_is_heard_and_betrays_nobody():
    guard = guard_in(field(), player := Actor((-5, 0)))
    deaf, noises = agent_in(guard.world), []
    guard.on_heard.append(noises.append)
    deaf.on_heard.append(noises.append)
    guard.world.noise((0, 10))
    [noise] = noises
    assert math.dist(noise.position, (0, 10, 0)) <= noise.error == pytest.approx(2)
    assert guard.belief(player).position is None


@pytest.mark.parametrize(
    ("body", "pace", "is_heard"),
    [
        ({}, 3.5, False),
        ({"footsteps": 8}, 3.5, True),
        ({"footsteps": 8}, 1.5, False),
        ({"footsteps": 8}, 0, False),
        ({"footsteps": 8, "is_crouching": True}, 3.5, False),
    ],
)
def test_footsteps_behind_a_guards_back(body, pace, is_heard):
    guard = guard_in(field(), player := Actor((-5, -2), **body))
    events = heard_and_seen(guard)
    for _ in range(10):
        player.position += (0, 0.1 * pace)
        play(guard.world, 0.1, 0.1)
    assert events[:3] == ["noticed", "heard", "heard"] * is_heard


def test_a_tag_tells_a_shot_from_a_footstep():
    guard, tags = guard_in(field(), player := Actor((-3, 0), footsteps=9, velocity=(3.5, 0))), []
    guard.on_heard.append(lambda noise: tags.append(noise.tag))
    guard.world.noise((5, 0), 9)
    guard.world.noise(player.position, 9, player, tag="shot")
    guard.world.update(0.4)
    assert tags == ["", "shot", "footstep"]


def test_a_noise_is_a_sound_for_five_seconds_and_carries_as_far_as_its_loudness():
    agent = agent_in(field(), providers=["cover_node"], scorers=["audio_stimulus"])
    for place, loudness in (((15, 0), 20), ((-10, 0), 9), ((1, 1), 0)):
        agent.world.noise(place, loudness)
    assert agent.world.surroundings.sounds.positions.tolist() == [[15, 0, 0], [-10, 0, 0]]
    spots = Candidates.from_points([(15, 0, 0), (-10, 0, 0)])
    scores = agent.pipeline.scorers[0].component.score(agent.context(), spots)
    assert scores == pytest.approx([1, 1 - 25 / 30])
    agent.world.update(5)
    assert not agent.world.surroundings.sounds


def test_an_agent_with_senses_knows_of_only_the_sounds_that_it_heard_and_only_roughly():
    guard, noises = guard_in(field(block(-6, -50, -5, 50)), Actor((40, 40))), []
    guard.on_heard.append(noises.append)
    guard.world.add(bell := Sound((20, 0), tag="bell"), Sound((-8, 0)), Sound((9, 0), loudness=8))
    [noise], [sound] = noises, guard.context().world.sounds
    assert (noise.tag, sound.position) == ("bell", tuple(noise.position))
    assert 1 < math.dist(sound.position, (20, 0, 0)) <= 4
    twin = World.load(guard.world.save(), guard.world.level)
    assert [each.position for each in twin.agents[0].context().world.sounds] == [sound.position]
    guard.world.remove(bell)
    assert not guard.context().world.sounds
