import copy
import math
import pickle

import numpy as np
import pytest

from outwit.plugins.cover import Actor, Senses, Squad, World
from tests.scenes import agent_in, block, field, play
from tests.stealth import blind, guard_in, heard_and_seen

WALL = block(5, 2, 6, 20)
AT_ONCE = {"notice_time": 1e-6}


def pair_of_guards(**senses):
    """A lookout who sees the player at once, and a blind mate."""
    world, player = World(field(WALL)), Actor((10, 0))
    lookout = guard_in(world, player, **AT_ONCE, **senses)
    return player, lookout, guard_in(world, player, blind((-20, 0)))


def test_a_squad_learns_the_first_and_the_last_sighting_after_the_delay():
    player, lookout, mate = pair_of_guards(share_delay=2)
    stranger, belief = guard_in(mate.world, player, blind((-20, 2))), mate.belief(player)
    Squad([lookout, mate])
    events, news = heard_and_seen(mate), {}
    for frame in range(1, 80):
        player.position = (10, frame / 10)  # It is last in sight at y = 3.3.
        mate.world.update(0.1)
        if belief.position is not None:
            news.setdefault(round(belief.position[1], 1), (frame, round(belief.age, 1)))
    assert news == {0.1: (21, 2), 2.1: (41, 2), 3.3: (53, 2)}
    assert (events, belief.is_visible) == (["noticed"], False)
    assert stranger.belief(player).position is None


def test_a_mates_whereabouts_tell_nothing_before_the_report_arrives():
    player, lookout, mate = pair_of_guards(share_delay=2)
    Squad([lookout, mate])
    mate.inform(player, (-40, -40), age=1)
    play(mate.world, 1.5)
    assert mate.belief(player).whereabouts.points.max(axis=0)[0] < -25


def test_one_who_has_left_the_squad_is_told_nothing():
    player, lookout, mate = pair_of_guards()
    Squad([lookout, mate]).remove(lookout)
    play(mate.world, 3)
    assert mate.belief(player).position is None


def test_what_is_forgotten_on_command_stays_forgotten():
    player, lookout, mate = pair_of_guards()
    Squad([lookout, mate])
    play(mate.world, 1.5)
    player.position = (10, 9)
    play(mate.world, 0.1)
    mate.forget_threat_location()
    play(mate.world, 3)
    assert mate.belief(player).position is None


def test_beliefs_survive_changes_to_the_list_of_threats_and_to_the_senses():
    player, guard, _ = pair_of_guards()
    belief = guard.belief(player)
    play(guard.world, 0.1)
    player.position, player.data["health"] = (10, 9), 1
    play(guard.world, 0.1)
    player.data["health"] = 0
    guard.threats[:0] = [Actor((-9, y)) for y in range(20)]
    guard.senses = Senses(hearing=2)
    play(guard.world, 0.1)
    assert belief.position.tolist() == [10, 0, 0]
    assert [threat.data for threat in guard.context().threats] == [{"health": 1}]
    guard.threats = []
    assert (belief.position, belief.awareness) == (None, 0)


def test_it_is_threatened_by_what_it_believes():
    player = Actor((-10, 0))
    guard = guard_in(field(WALL), player)
    play(guard.world, 1)
    assert not guard.is_threatened
    assert not guard.perform("suppress")
    player.position = (10, 9)
    guard.inform(player, (-10, 0))
    assert guard.is_threatened


def test_it_follows_and_faces_a_threat_only_to_where_it_believes_it_is():
    player = Actor((-10, -10))
    guard = guard_in(field(), player, blind((0, 0)))
    guard.follow(player, distance=1)
    guard.look_at(player)
    play(guard.world, 1)
    assert (*guard.actor.position[:2], *guard.actor.forward[:2]) == (0, 0, 1, 0)
    guard.inform(player, (0, 8))
    play(guard.world, 4)
    assert (*guard.actor.position[:2], *guard.actor.forward[:2]) == pytest.approx((0, 7, 0, 1))


def test_a_callback_may_raise_or_remove_an_agent():
    player, first, _ = pair_of_guards()
    second = guard_in(first.world, player, (0, 1), **AT_ONCE)
    events = heard_and_seen(second)
    first.on_noticed += [lambda _: first.world.remove(first), lambda _: 1 / 0]
    with pytest.raises(ZeroDivisionError):
        first.world.update(0.1)
    play(first.world, 1)
    assert events == ["noticed"]
    assert first.context().threats == ()


def test_an_agent_with_no_senses_beside_one_with_them_still_knows_all():
    guard = guard_in(field(), player := Actor((-10, 0)))
    other = agent_in(guard.world, threats=[player])
    play(guard.world, 1)
    assert other.context().threat_positions.tolist() == [[-10, 0, 0]]
    assert guard.last_known_threat_position is None


@pytest.mark.parametrize("clone", [copy.deepcopy, lambda each: pickle.loads(pickle.dumps(each))])
def test_a_copy_of_a_world_in_the_middle_of_a_search_goes_on_alike(clone):
    player, lookout, mate = pair_of_guards()
    Squad([lookout, mate])
    play(mate.world, 0.5)
    player.position = (10, 9)
    play(mate.world, 0.5)
    assert lookout.reposition("cover/search")

    def later(world):
        play(world, 2)
        agent = world.agents[1]
        world.noise((-15, 0), 9, agent.threats[0])
        play(world, 1)
        return agent.belief(agent.threats[0]).whereabouts.chances, world.positions

    for ours, theirs in zip(later(clone(mate.world)), later(mate.world), strict=True):
        assert np.array_equal(ours, theirs)
    assert math.dist(lookout.actor.position, (0, 0, 0)) > 1


def test_a_squad_that_heard_one_noise_agrees_with_its_nearest_member():
    world, player = World(field()), Actor((-5, 0))
    near, far = (guard_in(world, player, (x, 0)) for x in (0, 10))
    Squad([near, far])
    world.noise(player.position, 20, player)
    guess = near.belief(player).position.tolist()
    assert far.belief(player).position.tolist() != guess
    play(world, 1.1, 0.1)
    assert [each.belief(player).position.tolist() for each in (near, far)] == [guess] * 2


def test_the_callbacks_of_a_frame_come_oldest_agent_first_and_then_in_the_order_of_its_threats():
    world, threats, calls = World(field()), [Actor((10, y)) for y in range(3)], []
    guards = [guard_in(world, threats[0], (0, y), **AT_ONCE) for y in range(3)]
    for guard in reversed(guards):  # The youngest gets the first rows of the pair table.
        guard.threats = threats[::-1]
        guard.on_noticed.append(lambda threat, guard=guard: calls.append((guard, threat)))
    world.update(0.1)
    assert calls == [(guard, threat) for guard in guards for threat in threats[::-1]]
