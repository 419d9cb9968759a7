"""Threats and allies follow from teams, and a removed actor counts for nothing."""

import json
import math

import numpy as np
import pytest
from shapely import LineString, Point, box

from outwit import InputError
from outwit.plugins.cover import Actor, Floor, Level, Senses, Squad, TacticalAgent, World
from tests.scenes import play

FIELD = Level([Floor(box(0, 0, 200, 200))])


def enlisted(world, place, team, **options):
    return TacticalAgent(world, Actor(place, team=team), **options)


def test_threats_and_allies_are_what_the_relations_say_after_any_changes():
    rng, world, teams = np.random.default_rng(0), World(FIELD), ["red", "blue", "green", None]
    actors, relations = [], {}
    for step in range(120):
        team, other, kind = *(teams[n] for n in rng.integers(4, size=2)), rng.integers(5)
        if kind < 2 or not actors:
            actors.append(Actor(rng.uniform(1, 199, 2), team=team))
            TacticalAgent(world, actors[-1]) if kind else world.add(actors[-1])
        elif kind == 2:
            actors[rng.integers(len(actors))].team = team
        elif kind == 3:
            world.remove(actors.pop(rng.integers(len(actors))))
        elif team and other:
            relation = ["friendly", "neutral", "hostile"][rng.integers(3)]
            world.set_relation(team, other, relation)
            relations[frozenset((team, other))] = relation
        for agent in world.agents:
            own, found = agent.actor, {"friendly": set(), "neutral": set(), "hostile": set()}
            for each in (each for each in actors if own.team and each.team and each is not own):
                usual = "friendly" if own.team == each.team else "hostile"
                found[relations.get(frozenset((own.team, each.team)), usual)].add(each)
            assert (set(agent.threats), set(agent.allies)) == (found["hostile"], found["friendly"])
            if step % 30 == 29:
                assert len(agent.context().threats) == len(found["hostile"])
                assert len(agent.context().allies) == len(found["friendly"])


def test_a_list_that_the_game_sets_wins_until_it_sets_none_and_a_save_keeps_that():
    world = World(FIELD)
    enlisted(world, (1, 1), "red").threats = []
    enlisted(world, (9, 1), "blue")
    world = World.load(json.loads(json.dumps(world.save())), FIELD)
    red, blue = world.agents
    world.add(spy := Actor((5, 5), team="green"))
    red.actor.team = "black"
    assert (red.threats, blue.threats) == ([], (spy, red.actor))
    red.threats = None
    assert red.threats == (blue.actor, spy)


def test_the_lists_that_an_agent_starts_with_are_its_own():
    level = Level([Floor(box(0, 0, 20, 20))])
    world, player = World(level), Actor((9, 9))
    first, second, third = (TacticalAgent(world, Actor((x, 1))) for x in (1, 3, 5))
    first.threats.append(player)
    first.on_arrived.append(print)
    world.data.update(player=player, list=second.threats)
    assert [each.is_threatened for each in world.agents] == [True, False, False]
    assert first.allies == second.on_arrived == []
    world.remove(third)
    third.threats.append(player)
    assert TacticalAgent(world, Actor((7, 1))).threats == []
    world = World.load(json.loads(json.dumps(world.save())), level)
    world.data["list"].append(world.data["player"])
    assert [each.is_threatened for each in world.agents] == [True, True, False]


def test_a_removed_actor_is_no_threat_target_or_subject_until_it_is_added_again():
    world = World(FIELD)
    guard, victim, other = (
        enlisted(world, (1, 1), None),
        enlisted(world, (5, 1), None),
        Actor((9, 1)),
    )
    guard.threats = enemies = [victim.actor, other]
    guard.target = guard.subjects["prey"] = victim.actor
    world.remove(victim)
    assert (guard.threats, guard.target, enemies) == ([other], other, [victim.actor, other])
    assert (len(guard.context().threats), len(guard.context().subject("prey"))) == (1, 0)
    guard.threats.append(third := Actor((3, 3)))
    world.add(victim.actor)
    assert guard.threats == enemies == [victim.actor, other, third]
    assert (len(guard.context().threats), len(guard.context().subject("prey"))) == (3, 1)


def test_a_belief_survives_others_coming_and_going_but_not_a_change_of_side():
    world = World(FIELD)
    guard = enlisted(world, (1, 1), "red", senses=Senses())
    first, second = enlisted(world, (5, 9), "blue"), enlisted(world, (9, 9), "blue")
    guard.inform(second.actor, (7, 7))
    world.remove(first)
    guard.inform(first.actor, (5, 9))  # Its bullet has just landed.
    newcomer = enlisted(world, (5, 9), "blue")
    assert guard.belief(second.actor).position.tolist() == [7, 7, 0]
    assert guard.belief(newcomer.actor).position is None
    second.actor.team = "red"
    second.actor.team = "blue"
    assert guard.belief(second.actor).position is None


def test_among_many_an_agent_notices_exactly_those_in_range_and_tells_its_squad():
    rng, world = np.random.default_rng(1), World(FIELD, avoidance=False)
    world.add(*(Actor(place, team="blue") for place in rng.uniform(1, 199, (300, 2))))
    senses = Senses(notice_time=0.01, share_delay=0.5)
    bodies = [Actor(at, team="red", fov=360, view_range=30) for at in rng.uniform(1, 199, (4, 2))]
    squad = Squad([TacticalAgent(world, body, senses=senses) for body in bodies])

    def known(agent):
        return {each for each in agent.threats if agent.belief(each).position is not None}

    near = [
        {each for each in agent.threats if math.dist(each.position, agent.actor.position[:2]) <= 30}
        for agent in squad.members
    ]
    play(world, 0.25, dt=0.05)
    assert list(map(known, squad.members)) == near
    play(world, 0.6, dt=0.05)
    assert list(map(known, squad.members)) == [set().union(*near)] * 4
    assert min(map(len, near)) > 5


def test_a_route_minds_a_threat_however_many_are_nearer():
    agent = TacticalAgent(World(FIELD), Actor((2, 10)))
    agent.threats = [*(Actor((1 + 0.1 * n, 22)) for n in range(60)), Actor((40, 10))]
    agent.costs = {"near_threats": 100}
    agent.move_to((58, 10))
    assert LineString(agent.route.points[:, :2]).distance(Point(40, 10)) > 3.9


def test_bad_teams_and_relations_are_refused_by_name():
    with pytest.raises(InputError, match="team: expected a name"):
        Actor((0, 0), team=1)
    with pytest.raises(InputError, match="friendly"):
        World(FIELD).set_relation("red", "blue", "frendly")
