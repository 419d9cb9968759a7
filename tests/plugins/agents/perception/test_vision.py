import math

import numpy as np
import pytest
import shapely

import outwit
from outwit.plugins.cover import Actor, Foliage, Light, Senses, Smoke, World
from tests.data import ROOT
from tests.scenes import agent_in, block, field, play, slab
from tests.stealth import guard_in, heard_and_seen

FLAT = [(0, 1), (1, 1)]
EVEN = {"notice_time": 1, "distance": FLAT, "angle": FLAT, "light": FLAT, "speed": FLAT}


def awareness(player, *markers, level=None, at=(0, 0), **senses):
    """After a tenth of a second."""
    guard = guard_in(level or field(), player, at, **senses)
    guard.world.add(*markers)
    guard.world.update(0.1)
    return guard.belief(player).awareness


def test_awareness_grows_by_the_product_of_the_curves():
    player = Actor((8, 6), velocity=(0, 2))
    curves = {
        "distance": [(0, 1), (20, 0)],  # 10 m: 0.5
        "angle": {"shape": "linear", "slope": -0.01, "intercept": 1},  # 36.87 degrees
        "light": [(0, 0.2), (1, 1)],  # 0.5 from a lamp 5 m off with a range of 10: 0.6
        "speed": [(0, 0), (8, 1)],  # 2 m/s: 0.25
    }
    grown = awareness(player, Light((8, 6, 6.02), range=10), notice_time=0.5, **curves)
    assert grown == pytest.approx(0.1 / 0.5 * 0.5 * 0.631301 * 0.6 * 0.25)


def test_by_default_near_central_lit_standing_and_moving_each_count():
    usual = awareness(Actor((10, 0)))
    assert awareness(Actor((5, 0))) > usual > awareness(Actor((25, 0)))
    assert awareness(Actor((8, 6))) < usual
    assert awareness(Actor((10, 0)), Light((10, 1))) > usual
    assert awareness(Actor((10, 0), is_crouching=True)) < usual
    assert awareness(Actor((10, 0), velocity=(0, 3))) > usual


@pytest.mark.parametrize("dt", [1 / 60, 0.25])
def test_a_still_threat_far_off_in_the_dark_at_the_cones_edge_is_noticed_within_four_seconds(dt):
    player = Actor((90 * math.cos(0.95) - 45, 90 * math.sin(0.95) - 45))
    guard = guard_in(field(), player, (-45, -45))
    play(guard.world, 1, dt)
    belief = guard.belief(player)
    assert (belief.is_visible, belief.position, guard.context().threats) == (True, None, ())
    play(guard.world, 3, dt)
    assert belief.position[:2] == pytest.approx(player.position)


@pytest.mark.parametrize(
    ("player", "markers"),
    [
        (Actor((-3, 0)), []),
        (Actor((16, 0)), []),
        (Actor((10, 0)), [Smoke((5, 0), 3)]),
        (Actor((10, 0)), [Foliage(shapely.box(9, -1, 11, 1))]),
        (Actor((3, 0, 8)), []),
        (Actor((10, 5), is_crouching=True), []),
    ],
    ids=["behind", "out of range", "smoke", "foliage", "high above", "crouching behind a crate"],
)
def test_what_is_not_seen(player, markers):
    level = field(slab(2.9, -1, 4, 1, 8), block(8.5, 3, 9, 6, height=1.2))
    assert awareness(player, *markers, level=level, at=Actor((0, 0), view_range=15)) == 0


def test_the_factors_for_half_a_body_a_crouch_and_smoke():
    crate = field(block(8.5, -1, 9, 1, height=1.2))
    assert awareness(Actor((10, 0)), level=crate, half_hidden=0.3, **EVEN) == pytest.approx(0.03)
    low = Actor((10, 0), is_crouching=True)
    assert awareness(low, crouching=0.4, **EVEN) == pytest.approx(0.04)
    smoke = Smoke((5, 0), 3)
    assert awareness(Actor((10, 0)), smoke, concealment=0.2, **EVEN) == pytest.approx(0.02)


def test_at_arms_length_it_sees_into_a_bush_or_smoke_but_not_through_a_wall():
    bush, wall = block(0.5, -1, 3, 1, blocks={"sight"}), block(0.5, -1, 0.6, 1)
    assert awareness(Actor((1.4, 0)), Smoke((1, 0)), level=field(bush), **EVEN) == pytest.approx(
        0.1
    )
    assert awareness(Actor((1.6, 0)), level=field(bush)) == 0
    assert awareness(Actor((1.4, 0)), level=field(wall)) == 0


def test_a_guard_that_looks_up_or_has_a_tall_view_sees_a_ledge():
    ledge = field(slab(2.9, -1, 4, 1, 8))
    assert awareness(Actor((3, 0, 8)), level=ledge, at=Actor((0, 0), (1, 0, 1))) > 0
    assert awareness(Actor((3, 0, 8)), level=ledge, vertical_fov=180) > 0


def test_guards_with_different_senses_are_each_rated_by_their_own():
    world, player = World(field()), Actor((10, 0))
    shares = (0.2, 0.7, 0.2)
    guards = [guard_in(world, player, **EVEN | {"light": [(0, s), (1, s)]}) for s in shares]
    world.update(0.1)
    assert [g.belief(player).awareness for g in guards] == pytest.approx([0.02, 0.07, 0.02])


def test_a_glimpse_fades_and_leaves_no_belief():
    player = Actor((10, 0))
    guard = guard_in(field(), player, fade_time=2, **EVEN)
    events = heard_and_seen(guard)
    play(guard.world, 0.8)
    player.position = (-10, 0)
    play(guard.world, 1)
    assert guard.belief(player).awareness == pytest.approx(0.3)
    assert (guard.belief(player).position, guard.belief(player).age, events) == (None, math.inf, [])


def test_a_belief_keeps_the_last_position_and_heading_until_it_is_forgotten():
    player = Actor((10, 0))
    guard = guard_in(field(block(5, 2, 6, 20)), player, memory=10)
    events, belief = heard_and_seen(guard), guard.belief(player)
    play(guard.world, 2)
    for y in np.arange(0.25, 8, 0.5):  # The wall's corner at (6, 2) hides all beyond y = 3.33.
        player.position = (10, y)
        guard.world.update(0.1)
    assert (belief.position.tolist(), belief.heading.tolist()) == ([10, 3.25, 0], [0, 1, 0])
    assert (belief.age, belief.is_visible) == (pytest.approx(0.9), False)
    assert guard.context().threat_positions.tolist() == [[10, 3.25, 0]]
    assert guard.context().threats_in_sight == ()
    play(guard.world, 6)
    player.position = (10, 0)
    guard.world.update(0.01)
    assert events == ["noticed", "lost", "noticed"]
    player.position = (10, 8)
    play(guard.world, 10.1)
    assert (belief.position, guard.context().target, guard.is_threatened) == (None, None, False)


def test_senses_are_read_from_a_file(tmp_path):
    senses = Senses.load(ROOT / "tests/samples/senses-1.toml")
    assert senses == Senses(
        notice_time=0.5,
        memory=60,
        light=[(0, 0), (0.4, 1)],
        distance={"shape": "logistic", "midpoint": 12, "steepness": -0.4},
    )
    (file := tmp_path / "bad.toml").write_text("format = 1\nlight = { shape = 'logistc' }")
    with pytest.raises(outwit.InputError, match=r"bad.toml: light: .*'logistic'"):
        Senses.load(file)


@pytest.mark.parametrize(
    ("wrong", "message"),
    [
        (lambda: Senses(notice_time=0), "notice_time: expected a number above 0"),
        (lambda: Senses(angle=[(1, 1), (0, 0)]), "angle.points: expected two or more"),
        (lambda: Senses(speed=3), "speed: expected a list of points"),
        (lambda: agent_in(field()).belief(Actor((1, 1))), "no senses"),
        (lambda: setattr(agent_in(field()), "senses", True), "senses: expected Senses"),
        (lambda: guard_in(field(), Actor((1, 1))).inform(Actor((1, 1)), (0, 0)), "not one of"),
        (lambda: World(field()).noise((0, 0), -1), "loudness: expected a number of 0 or more"),
    ],
)
def test_bad_input_is_named(wrong, message):
    with pytest.raises(outwit.InputError, match=message):
        wrong()


@pytest.mark.parametrize("senses", [None, Senses(notice_time=1e-6, concealment=0.5, close_range=4)])
def test_all_that_an_agent_is_said_to_see_agrees_with_can_see(senses):
    rng, answers = np.random.default_rng(0), set()
    bush = block(-3, -3, -2, 3, blocks={"sight"})
    world = World(
        field(block(3, -2, 4, 2), bush, slab(-2, 3, 2, 6, 6), markers=[Smoke((0, -4), 2)])
    )
    agent = agent_in(world, Actor((0, 0), view_range=8), threats=[threat := Actor((0, 0))])
    agent.senses, events = senses, heard_and_seen(agent)
    for turn in range(200):
        threat.position = (*rng.uniform(-8, 8, 2), 0) if turn % 5 else (0, rng.uniform(3, 6), 6)
        agent.actor.forward = rng.normal(size=2)
        agent.forget_threat_location()
        world.update(0.1)
        answers.add(sees := agent.can_see(threat))
        assert (agent.last_known_threat_position is not None) == sees
        assert bool(agent.context().threats_in_sight) == sees
    assert (answers, bool(events)) == ({True, False}, senses is not None)


def test_without_senses_it_knows_of_a_threat_behind_it_and_does_not_see_it():
    agent = agent_in(
        field(block(4, -2, 5, 2)), Actor((0, 0), (1, 0)), [(-10, 0)], pipeline="cover/default"
    )
    context = agent.context()
    assert (context.threats_in_sight, context.threats_in_line) == ((), context.threats)
    assert agent.retreat_to_hide().position[0] > 5
    assert not agent.world.surroundings.threat_map
