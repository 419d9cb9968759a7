"""Targets, rates of fire, firing at will, and what bullets strike."""

import math

import numpy as np
import pytest
from shapely import box

from outwit import InputError
from outwit.plugins.cover import (
    Actor,
    Floor,
    Lean,
    Level,
    Obstacle,
    Senses,
    Shot,
    TacticalAgent,
    Weapon,
    World,
)
from tests.scenes import play

FLOOR = Floor(box(-50, -50, 50, 50))
LOW_WALL = Obstacle(box(1, -2, 1.5, 2), height=1.1)
WEAKEST = {
    "domain": "utility",
    "providers": [{"use": "option", "id": "attack", "targets": "threats"}],
    "scorers": [{"use": "value", "of": "target.health", "range": [100, 0]}],
}
with_and_without_senses = pytest.mark.parametrize("senses", [None, Senses(notice_time=0.01)])


def soldier_among(*places, obstacles=(), senses=None, weapon=Weapon(30, 0.5), **body):  # noqa: B008
    """A red soldier at the origin, a blue actor at each place, and its (time, shot) so far."""
    world, shots = World(Level([FLOOR], obstacles), threads=False, avoidance=False), []
    actor = Actor((0, 0), team="red", weapon=weapon, **body)
    soldier = TacticalAgent(world, actor, "cover/fight", senses=senses)
    soldier.on_command.append(lambda c: isinstance(c, Shot) and shots.append((world.time, c)))
    world.add(*(enemies := [Actor(place, team="blue") for place in places]))
    return soldier, enemies, shots


class TestTargets:
    @with_and_without_senses
    def test_it_keeps_its_target_until_another_is_much_nearer(self, senses):
        soldier, (first, second), _ = soldier_among((20, 1), (21, -1), senses=senses)
        for distance, wanted in ((21, first), (16, first), (12, second), (21, second)):
            second.position = (distance, -1)
            play(soldier.world, 0.4, dt=0.1)
            assert soldier.target is wanted
            assert soldier.context().target.position[1] == wanted.position[1]

    def test_one_that_it_can_fire_at_beats_a_nearer_one_behind_a_wall(self):
        wall = Obstacle(box(2, -1, 3, 1))
        soldier, (_, in_the_open), _ = soldier_among((5, 0), (0, 25), obstacles=[wall])
        assert soldier.target is in_the_open

    def test_the_games_choice_wins_until_it_is_given_back_or_removed(self):
        soldier, (near, far), _ = soldier_among((5, 0), (20, 5))
        for give_back in (
            lambda: setattr(soldier, "target", None),
            lambda: soldier.world.remove(far),
        ):
            soldier.target = far
            play(soldier.world, 0.5, dt=0.1)
            assert (soldier.target, soldier.context().target.position[0]) == (far, 20)
            give_back()
            assert soldier.target is near

    def test_a_pipeline_chooses_and_does_not_dither(self):
        soldier, (first, second), _ = soldier_among((5, 0), (20, 5))
        first.data["health"], soldier.targeting = 50, WEAKEST
        for health, wanted in ((45, second), (55, second), (70, first)):
            second.data["health"] = health
            play(soldier.world, 0.3, dt=0.1)
            assert soldier.target is wanted

    @with_and_without_senses
    @pytest.mark.parametrize(
        ("place", "expected"),
        [((20, 0), [True, True, 20, True, True]), ((40, 0), [True, True, 40, False, False])],
    )
    def test_trees_and_pipelines_read_the_same_facts(self, senses, place, expected):
        soldier, _, _ = soldier_among(place, senses=senses)
        play(soldier.world, 0.2, dt=0.1)
        names = "has_target", "sees_target", "target_distance", "is_target_in_range", "can_fire"
        for facts in (soldier.facts, soldier.context().known_facts()):
            assert [facts[name] for name in names] == expected


class TestFiring:
    @with_and_without_senses
    def test_it_fires_on_the_move_at_its_rate_once_in_range(self, senses):
        soldier, [enemy], shots = soldier_among((35, 10), senses=senses, turn_rate=360)
        soldier.fires_at_will = True
        soldier.move_to((30, 0))
        play(soldier.world, 5, dt=0.05)
        times, fired = zip(*shots, strict=True)
        # It is 30 m off after 35 - sqrt(800) metres, which take 1.92 s.
        assert 1.92 <= times[0] <= 2.2
        assert np.diff(times) == pytest.approx([0.5] * (len(times) - 1))
        assert soldier.is_moving
        rays = [shot.origin for shot in fired], [shot.target for shot in fired]
        assert soldier.world.cast(*rays, ignore=soldier.actor).actor[-1] is enemy

    def test_it_turns_on_one_that_it_is_told_of_and_away_again_when_that_is_dead(self):
        soldier, [enemy], shots = soldier_among((-10, 0), senses=Senses(), turn_rate=180)
        soldier.fires_at_will = True
        soldier.look_at((9, 0))
        soldier.inform(enemy, enemy.position)
        play(soldier.world, 1.2, dt=0.05)
        assert [time >= 170 / 180 for time, _ in shots] == [True]
        soldier.world.remove(enemy)
        play(soldier.world, 1.2, dt=0.05)
        assert (len(shots), soldier.actor.forward[0]) == (1, pytest.approx(1))

    @pytest.mark.parametrize("team", ["red", None])
    def test_it_holds_its_fire_while_a_friend_or_a_bystander_is_in_the_way(self, team):
        soldier, _, shots = soldier_among((20, 0))
        soldier.world.add(other := Actor((10, 0.3), team=team))
        soldier.fires_at_will = True
        play(soldier.world, 1, dt=0.1)
        assert not shots
        other.position = (10, 0.5)
        play(soldier.world, 0.2, dt=0.1)
        assert len(shots) == 1

    def test_it_fires_in_the_frame_that_its_target_comes_into_sight(self):
        wall, senses = Obstacle(box(4, -1, 5, 1)), Senses(notice_time=0.001)
        soldier, [enemy], shots = soldier_among((10, 0), obstacles=[wall], senses=senses)
        soldier.fires_at_will = True
        soldier.inform(enemy, enemy.position)
        soldier.world.update(0.02)
        enemy.position = (3, 0)
        for _ in range(20):
            soldier.world.update(0.02)
            assert bool(shots) == soldier.facts["sees_target"]
        assert shots

    @pytest.mark.parametrize("action", ["peek_and_shoot", "suppress"])
    def test_actions_keep_to_the_weapons_rate_and_range(self, action):
        soldier, [enemy], shots = soldier_among((20, 0), obstacles=[LOW_WALL], weapon=Weapon(30, 1))
        soldier.retreat_to_hide()
        assert soldier.perform(action)
        play(soldier.world, 5, dt=0.1)
        assert len(shots) > 1
        assert np.diff([time for time, _ in shots]).min() >= 1 - 1e-6
        enemy.position = (40, 0)
        assert not soldier.perform(action)

    def test_suppressing_fire_spares_an_ally_behind_the_target(self):
        soldier, _, shots = soldier_among((20, 0), weapon=Weapon(30, 0))
        soldier.world.add(ally := Actor((23, 0.7), team="red"))
        soldier.perform("suppress")
        play(soldier.world, 3, dt=0.1)
        origins, aims = np.transpose([(s.origin, s.target) for _, s in shots], (1, 0, 2))
        assert len(shots) > 5
        assert (
            ally not in soldier.world.cast(origins, 2 * aims - origins, ignore=soldier.actor).actor
        )


class TestStances:
    """Eyes are 1.7 m up, or 0.9 m on one knee. The target's centre is at 1.02 m."""

    def fight(self, *, obstacles=(), friends=(), mates=()):
        soldier, [enemy], shots = soldier_among((10, 0), obstacles=obstacles)
        world, weapon = soldier.world, soldier.actor.weapon
        world.add(*(Actor(place, team="red") for place in friends))
        for place in mates:
            TacticalAgent(world, Actor(place, team="red", weapon=weapon))
        for agent in world.agents:
            agent.fires_at_will = agent.adjusts_stance = True
        play(world, 1.2, dt=0.05)
        return soldier, enemy, [shot for _, shot in shots]

    def test_it_kneels_unless_that_would_lose_the_shot(self):
        for obstacles, stance, height in (((), "crouching", 0.9), ([LOW_WALL], "standing", 1.7)):
            soldier, _, shots = self.fight(obstacles=obstacles)
            assert (soldier.stance, soldier.actor.is_crouching) == (stance, height < 1)
            assert [shot.origin.tolist() for shot in shots] == [[0, 0, height]] * 3

    def test_it_stays_down_between_shots(self):
        soldier, _, _ = self.fight()
        for _ in range(20):
            soldier.world.update(0.05)
            assert soldier.stance == "crouching"

    # A shot must be 1.3 m up over the mate. At x = 2, that from a standing eye to the centre is.
    # At x = 7, that from a kneeling eye to the head is too.
    @pytest.mark.parametrize(("x", "eye", "aim"), [(2, 1.7, 1.02), (7, 0.9, 1.7)])
    def test_it_fires_over_a_mate_who_kneels_with_room_to_spare(self, x, eye, aim):
        soldier, enemy, shots = self.fight(mates=[(x, 0)])
        assert soldier.world.agents[1].stance == "crouching"
        origin, target = shots[-1].origin, shots[-1].target
        assert (origin.tolist(), target.tolist()) == ([0, 0, eye], pytest.approx([10, 0, aim]))
        assert soldier.world.cast(origin, target, ignore=soldier.actor).actor == [enemy]

    # From 0.6 m aside, the line passes 0.48 m from a friend at x = 2, and 0.3 m from one at x = 5.
    @pytest.mark.parametrize(
        ("x", "walls", "side"), [(2, [], 0.6), (2, [box(-1, 0.45, 0.1, 0.5)], -0.6), (5, [], None)]
    )
    def test_it_leans_round_a_friend_where_there_is_room(self, x, walls, side):
        _, _, shots = self.fight(friends=[(x, 0)], obstacles=list(map(Obstacle, walls)))
        origins = [shot.origin.tolist() for shot in shots]
        assert origins == ([] if side is None else [pytest.approx([0, side, 1.7])] * 3)

    def test_it_straightens_up_when_it_sets_off_is_told_to_or_has_no_more_shots(self):
        for order in (lambda s: s.move_to((0, 5)), lambda s: setattr(s, "adjusts_stance", False)):
            soldier, _, _ = self.fight()
            order(soldier)
            soldier.world.update(0.05)
            assert soldier.stance == "standing"
        soldier, enemy, _ = self.fight(friends=[(2, 0)])
        soldier.on_command.append((commands := []).append)
        soldier.world.remove(enemy)
        play(soldier.world, 1, dt=0.05)
        assert commands == [Lean()]

    def test_nobody_gets_up_into_a_shot(self):
        """The mate has a shot again only if it stands, in the very frame that the soldier fires."""
        soldier, enemy, _ = self.fight(mates=[(2, 0)])
        world, struck = soldier.world, []
        soldier.on_command.append(
            lambda c: isinstance(c, Shot) and struck.append((c.origin, c.target))
        )
        world.add_obstacle(Obstacle(box(4, -2, 4.5, 2), height=1.3))
        for _ in range(20):
            before = len(struck)
            world.update(0.05)
            for ray in struck[before:]:
                assert world.cast(*ray, ignore=soldier.actor).actor == [enemy]
        assert struck
        assert world.agents[1].stance == "standing"

    def test_stances_are_saved(self):
        soldier, _, _ = self.fight(mates=[(2, 0), (-2, 0)])
        world = soldier.world
        loaded = World.load(world.save(), world.level)
        assert [each.stance for each in loaded.agents] == ["standing", "crouching", "standing"]
        for _ in range(3):
            assert loaded.save() == world.save()
            play(world, 0.3, dt=0.05)
            play(loaded, 0.3, dt=0.05)


class TestCast:
    def test_a_bullet_stops_at_the_first_body_or_wall(self):
        wall = Obstacle(box(15, -9, 16, 9))
        soldier, (near, _), _ = soldier_among((10, 0), (20, 5), obstacles=[wall])
        ends = [(30, 0, 1.5), (20, 5, 1.5), (-30, 0, 1.5)]
        hits = soldier.world.cast((0, 0, 1.5), ends, ignore=soldier.actor)
        assert (hits.actor, hits.obstacle.tolist()) == ([near, None, None], [-1, 0, -1])
        assert hits.distance == pytest.approx([9.6, math.hypot(15, 3.75), math.inf])
        near.is_crouching = True
        hits = soldier.world.cast([(1, 0, 1.5), (10, 0, 3)], [(14, 0, 1.5), (10, 0, 0.1)])
        assert (hits.actor, hits.distance[1]) == ([None, near], pytest.approx(2))
        soldier.world.remove(near)
        assert soldier.world.cast((1, 0, 0.5), (14, 0, 0.5)).actor == [None]

    def test_it_strikes_a_head_only_while_that_leans_out(self):
        soldier, _, shots = soldier_among((20, 0), obstacles=[Obstacle(box(1, -2, 1.5, 2))])
        struck = []
        soldier.on_command.append(
            lambda c: (
                isinstance(c, Shot)
                and struck.extend(
                    soldier.world.cast(c.target, c.origin, ignore=soldier.target).actor
                )
            )
        )
        soldier.retreat_to_hide()
        soldier.perform("peek_and_shoot")
        play(soldier.world, 12, dt=0.1)
        assert struck == [soldier.actor] * 6
        _, last = shots[-1]
        assert soldier.world.cast(last.target, last.origin, ignore=soldier.target).actor == [None]

    def test_the_wrong_number_of_actors_to_ignore_is_refused(self):
        soldier, enemies, _ = soldier_among((10, 0), (20, 5))
        with pytest.raises(InputError, match="one for each of 1 bullets"):
            soldier.world.cast((0, 0, 1), (1, 1, 1), ignore=enemies)


def test_a_weapon_keeps_its_rate_when_the_clock_is_set_back():
    soldier, _, shots = soldier_among((10, 0))
    soldier.fires_at_will, soldier.world.time = True, 100
    play(soldier.world, 0.3, 0.1)
    soldier.world.time = 0
    play(soldier.world, 1, 0.1)
    assert [time for time, _ in shots] == pytest.approx([100.1, 0.3, 0.8])
