"""The behaviour `cover/soldier`."""

import math

from shapely import box

from outwit.plugins.cover import (
    Actor,
    Floor,
    Hazard,
    Level,
    Obstacle,
    Senses,
    Shot,
    Squad,
    TacticalAgent,
    Weapon,
    World,
)


def field(*obstacles):
    return World(Level([Floor(box(0, 0, 80, 60))], obstacles), seed=1, threads=False)


def sandbag(x, y):
    return Obstacle(box(x, y - 1, x + 0.5, y + 1), height=1.1)


def soldier(world, place, behaviour="cover/soldier", **options):
    body = Actor(place, team="red", view_range=35, fov=140, weapon=Weapon(range=30, interval=0.5))
    agent = TacticalAgent(world, body, behaviour=behaviour, **{"senses": Senses(), **options})
    agent.actor.data["shots"] = 0
    agent.on_command.append(lambda command: isinstance(command, Shot) and count_shot(body))
    return agent


def count_shot(body):
    body.data["shots"] += 1


def enemy(world, place):
    world.add(actor := Actor(place, team="blue"))
    return actor


def run(world, seconds):
    """Play on, and return the ids of all the nodes that any agent has run."""
    done = set()
    for _ in range(round(seconds * 20)):
        world.update(0.05)
        done.update(name for agent in world.agents for name in agent.doing)
    return done


def test_a_squad_advances_abreast_and_then_guards_its_objective():
    world = field()
    squad = Squad([soldier(world, (5 - 1.5 * row, 30)) for row in range(3)])
    for each in squad.members:
        each.subjects["objective"] = (40, 30)
    run(world, 10)
    xs, ys = zip(*(each.actor.position[:2] for each in squad.members), strict=True)
    assert max(xs) - min(xs) < 1 < max(ys) - min(ys)
    run(world, 10)
    for each in squad.members:
        assert each.doing == ("guard",)
        assert math.dist(each.actor.position[:2], (40, 30)) <= 6


def test_it_takes_the_nearest_cover_and_fires_from_there_at_its_weapons_rate():
    world = field(sandbag(12, 33), sandbag(12, 45))
    agent, _ = soldier(world, (10, 30)), enemy(world, (32, 32))
    run(world, 4)
    before = agent.actor.data["shots"]
    run(world, 5)
    assert agent.doing == ("fire", "lean")
    assert 11 < agent.actor.position[0] < 12
    assert abs(agent.actor.position[1] - 33) < 1.5
    assert agent.actor.data["shots"] - before >= 8


def test_it_fires_round_a_corner_at_point_blank_range():
    world = field(Obstacle(box(30, 32, 31, 45)))
    agent, quarry = soldier(world, (30.3, 31.6)), enemy(world, (32, 34))
    agent.inform(quarry, quarry.position)
    run(world, 4)
    assert agent.doing == ("fire", "lean")
    assert agent.actor.data["shots"] >= 4


def test_in_the_open_it_stands_and_fires():
    world = field(sandbag(12, 55))
    agent, _ = soldier(world, (10, 30)), enemy(world, (18, 30))
    run(world, 4)
    assert agent.actor.position[:2].tolist() == [10, 30]
    assert agent.actor.data["shots"] >= 6


def test_at_point_blank_range_it_kneels_and_fires_and_does_not_run_for_cover():
    world = field(sandbag(12, 33))
    agent, _ = soldier(world, (10, 30)), enemy(world, (16, 32))
    run(world, 3)
    assert (agent.doing, agent.stance) == (("fire", "point_blank"), "crouching")
    assert agent.actor.position[:2].tolist() == [10, 30]


def test_in_a_passage_the_second_fires_over_the_first():
    world = field(Obstacle(box(5, 28, 25, 29.5)), Obstacle(box(5, 30.5, 25, 32)))
    file, _ = [soldier(world, (x, 30)) for x in (12, 10)], enemy(world, (18, 30))
    run(world, 4)
    assert [each.stance for each in file] == ["crouching", "standing"]
    assert min(each.actor.data["shots"] for each in file) >= 6


def test_one_who_has_no_shot_past_its_friend_gets_out_of_the_targets_sight():
    world = field(Obstacle(box(10, 30.5, 25, 36)), Obstacle(box(5, 26, 25, 29.5)))
    world.add(Actor((13, 30), team="red"))
    agent, quarry = soldier(world, (10.5, 30)), enemy(world, (18, 30))
    assert "duck" in run(world, 3)
    assert agent.actor.data["shots"] == 0
    assert agent.target is quarry
    assert not agent.facts["sees_target"]


def test_nobody_dashes_through_its_mates_fire_at_a_target_within_10_m():
    world = field(Obstacle(box(5, 28, 25, 29.5)), Obstacle(box(5, 30.5, 25, 32)))
    Squad([soldier(world, (x, 30)) for x in (13, 12, 11)])
    enemy(world, (18, 30))
    assert not run(world, 3) & {"bound", "flank"}


def test_one_who_is_out_of_range_bounds_forward_while_its_mate_fires():
    world = field(sandbag(16, 34))
    rear, _ = soldier(world, (6, 34)), enemy(world, (40, 30))
    Squad([soldier(world, (20, 25)), rear])
    assert "bound" in run(world, 6)
    assert rear.doing == ("fire", "lean")
    assert rear.actor.position[0] > 10


def test_one_goes_round_the_side_while_two_fire():
    world = field(sandbag(16, 50))
    flanker, _ = soldier(world, (8, 46)), enemy(world, (38, 36))
    Squad([soldier(world, (22, 24)), soldier(world, (25, 22)), flanker])
    assert "flank" in run(world, 6)
    assert flanker.actor.data["shots"] > 0


def test_it_leaves_a_grenade_and_fights_on():
    world = field(sandbag(12, 30))
    agent, _ = soldier(world, (11, 30)), enemy(world, (32, 30))
    run(world, 2)
    world.add(Hazard((11, 30), radius=4, duration=3))
    run(world, 2.5)
    assert math.dist(agent.actor.position[:2], (11, 30)) > 4
    assert agent.doing[0] == "fire"


def test_it_hunts_an_enemy_that_it_has_lost():
    world = field(Obstacle(box(30, 32, 31, 45)))
    agent, quarry = soldier(world, (15, 38)), enemy(world, (31, 28))
    run(world, 2)
    before, quarry.position = agent.actor.data["shots"], (32, 34)
    assert "hunt" in run(world, 22)
    assert agent.actor.data["shots"] > before


def test_with_no_senses_it_closes_in_on_an_enemy_who_stays_out_of_sight():
    world = field(Obstacle(box(30, 15, 31, 45)))
    agent, _ = soldier(world, (15, 30), senses=None), enemy(world, (33, 30))
    run(world, 12)
    assert agent.actor.data["shots"] > 0


def test_a_file_extends_it_and_a_saved_fight_goes_on_the_same():
    flee = {"id": "flee", "before": "fire", "when": {"shots": {"above": 50}}, "use": "wait"}
    world = field(sandbag(12, 30))
    soldier(world, (10, 30), {"extends": "cover/soldier", "selector": [flee]})
    enemy(world, (32, 30))
    run(world, 3)
    loaded = World.load(world.save(), world.level)
    assert run(world, 2) == run(loaded, 2) == {"fire", "lean"}
    world.agents[0].actor.data["shots"] = 51
    assert "flee" in run(world, 0.5)
