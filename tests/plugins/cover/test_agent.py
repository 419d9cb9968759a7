import math

import numpy as np
import pytest

import outwit
from outwit.plugins.cover import (
    Actor,
    CoverNode,
    Lean,
    Link,
    Shot,
    Smoke,
    Squad,
    TacticalAgent,
    Wait,
    Walk,
    World,
)
from tests.scenes import agent_in, block, field, listen, play, ramp, slab

WALL = block(4, -2, 5, 2)


def guard(*nodes, at=(0, 4), level=None, **keys):
    """An agent in view of a threat at (-10, 0), with a choice of cover nodes."""
    world = World(level or field(WALL))
    world.add(*map(CoverNode, nodes or [(6, 0)]))
    scorers = [{"use": "hidden", "require": 1}, "reachability"]
    return agent_in(
        world, at, [(-10, 0)], **{"providers": ["cover_node"], "scorers": scorers, **keys}
    )


def test_a_retreat_from_start_to_finish():
    agent = guard()
    events = listen(agent)
    assert (agent.is_threatened, agent.is_moving, agent.has_valid_hiding_spot) == (
        True,
        False,
        False,
    )
    assert agent.can_find_hiding_spot() is True
    spot = agent.retreat_to_hide()
    assert events == [("search_started",), ("search_success", spot), ("route_changed", spot.path)]
    assert (agent.is_searching, agent.is_moving, agent.is_in_cover) == (False, True, False)
    agent.world.update(1)
    assert math.dist(agent.actor.position, (0, 4, 0)) == pytest.approx(3.5)
    assert agent.actor.forward @ (spot.path.points[1, :2] - (0, 4)) > 5
    agent.world.update(spot.path.length / 3.5 - 1.001)
    assert agent.is_moving
    agent.world.update(0.002)
    assert (agent.is_moving, agent.is_in_cover, agent.is_threatened) == (False, True, False)
    assert (events[3:], agent.actor.position.tolist()) == ([("arrived",)], [6, 0, 0])
    agent.world.update(2)
    agent.retreat_to_hide()
    assert agent.time_in_cover == pytest.approx(2)
    assert [each.tolist() for each in agent.position_history] == [[6, 0, 0]]
    assert agent.re_evaluate_current_spot()
    agent.threats[0].position = (9, 9)
    assert (agent.re_evaluate_current_spot(), agent.is_threatened) == (False, True)


def test_a_failed_search_says_why_and_changes_nothing():
    agent = guard((0, 9))
    agent.move_to((9, 9))
    events = listen(agent)
    assert agent.retreat_to_hide() is None
    assert events == [
        ("search_started",),
        ("search_failed", "every candidate was vetoed: 1 by hidden"),
    ]
    assert (agent.is_moving, agent.is_searching, agent.can_find_hiding_spot()) == (
        True,
        False,
        False,
    )


def test_a_desperate_retreat_can_be_forbidden():
    agent = agent_in(field(block(20, -1, 21, 1)), (0, 0), [(-5, 0)], pipeline="cover/standard")
    assert agent.can_find_hiding_spot()
    agent.allow_desperate_retreat = False
    assert agent.retreat_to_hide() is None


def test_a_profile_or_an_area_steers_one_retreat():
    agent = guard((6, 0), (30, 0))
    far = outwit.Profile(scorers=[{"use": "distance", "weight": 9}])
    assert agent.retreat_to_hide(far).position[0] == 30
    assert agent.retreat_to_hide_in_area((28, 0), 3).position[0] == 30
    assert agent.retreat_to_hide().position[0] == 6


def test_an_area_is_searched_even_far_beyond_the_radius_and_the_leash():
    agent = agent_in(
        field(WALL, block(80, 40, 81, 44), size=99), (0, 4), [(-10, 0)], pipeline="cover/default"
    )
    assert math.dist(agent.retreat_to_hide_in_area((78, 42), 5).position[:2], (78, 42)) <= 5


def test_stopping_and_moving_elsewhere_give_up_the_spot():
    agent = guard()
    for command in (agent.stop_and_clear, lambda: agent.move_to((0, 9))):
        agent.retreat_to_hide()
        command()
        assert agent.current_hiding_spot is None
    play(agent.world, 2)
    assert (agent.actor.position.tolist(), agent.is_in_cover) == ([0, 9, 0], False)


def test_move_to_an_unreachable_point_is_refused():
    agent = guard(level=field(block(4, -50, 5, 50)))
    assert (agent.move_to((9, 0)), agent.is_moving) == (False, False)


def test_move_to_spot_takes_anothers_spot_by_its_own_route():
    scout = guard()
    other = agent_in(scout.world, (6, -9))
    assert other.move_to_spot(scout.top_hiding_spots()[0])
    assert other.route.points.tolist() == [[6, -9, 0], [6, 0, 0]]


def test_it_walks_up_a_ramp_and_replans_if_the_game_moves_it():
    agent = guard(level=field(ramp(0, 10, 8, 14, 0, 3), slab(8, 10, 20, 14, 3)))
    agent.move_to((15, 12, 3))
    events = listen(agent)
    agent.actor.position = (-5, 12)
    agent.world.update((5 + math.hypot(4, 1.5)) / 3.5)
    assert agent.actor.position == pytest.approx([4, 12, 1.5])
    assert [name for name, *_ in events] == ["route_changed"]


@pytest.mark.parametrize("stride", [0.05, 0.7])
def test_with_moves_off_the_game_steers_and_arrival_is_noticed(stride):
    agent = guard()
    agent.moves, events = False, listen(agent)
    agent.retreat_to_hide()
    agent.world.update(5)
    assert agent.actor.position.tolist() == [0, 4]
    for _ in range(400):
        if (waypoint := agent.next_waypoint) is not None:
            step = waypoint[:2] - agent.actor.position
            agent.actor.position += step * min(stride / np.linalg.norm(step), 1)
        agent.world.update(0.02)
    assert agent.is_in_cover
    assert [name for name, *_ in events][2:] == ["route_changed", "arrived"]
    agent.actor.position = (9, 9)
    assert (agent.is_in_cover, agent.time_in_cover) == (False, 0)


@pytest.mark.parametrize("climbed", [0.5, 2.2, 4.5])
@pytest.mark.parametrize("stops", [False, True])
def test_an_agent_on_a_ladder_finishes_the_climb_before_its_new_route(climbed, stops):
    ladder = Link((0, 10, 0), (0, 10, 6))
    agent = guard(
        (0, 15, 6),
        at=(0, 9),
        level=field(block(-5, 10, 5, 20, 6), slab(-5, 10, 5, 20, 6), links=[ladder]),
    )
    agent.move_to((3, 12, 6))
    agent.world.update((1 + climbed) / 3.5)
    assert agent.actor.position == pytest.approx([0, 10, climbed])
    if stops:
        agent.stop_and_clear()
    assert agent.retreat_to_hide().path.length == pytest.approx(6 - climbed + 5)
    agent.world.update((6 - climbed) / 3.5)
    assert agent.actor.position == pytest.approx([0, 10, 6])
    assert agent.move_to((0, 0))


def test_a_sprite_that_strays_gets_a_new_route():
    agent = guard()
    agent.moves = False
    agent.retreat_to_hide()
    events = listen(agent)
    agent.actor.position = (6, -20)
    agent.world.update(0.02)
    assert events == [("route_changed", agent.route)]
    assert agent.next_waypoint.tolist() == [6, 0, 0]


def test_can_see_needs_the_cone_the_range_and_a_line():
    agent = guard(at=Actor((0, 0), (1, 0), fov=90, view_range=20))
    places = [(10, 9), (10, 11), (-5, 0), (6, 0), (18, 12)]
    assert [agent.can_see(Actor(place)) for place in places] == [True, False, False, False, False]
    agent.world.add(Smoke((5, 4.5)))
    assert not agent.can_see(Actor((10, 9)))


def test_it_crouches_behind_low_cover_and_eye_height_can_change():
    agent = guard(level=field(block(4, -2, 5, 2, 1.2)), settings={"stance": "crouching"})
    agent.retreat_to_hide()
    play(agent.world, 5)
    assert (agent.stance, agent.is_threatened) == ("crouching", False)
    agent.stop_and_clear()
    assert agent.is_threatened
    agent.eye_height = 0.8
    assert not agent.is_threatened


def test_it_remembers_where_it_last_saw_a_threat_until_it_forgets():
    agent = guard(at=Actor((6, 0), (0, 1)), settings={"knowledge": "last_seen"})
    assert (agent.last_known_threat_position, agent.context().threats) == (None, ())
    for place in ((6, 9), (-10, 0)):
        agent.threats[0].position = place
        agent.world.update(0.1)
    assert agent.last_known_threat_position.tolist() == [6, 9, 0]
    assert agent.context().threat_positions.tolist() == [[6, 9, 0]]
    agent.forget_threat_location()
    assert (agent.last_known_threat_position, agent.context().target) == (None, None)


def test_a_retreat_marks_the_threat_map_once_for_each_threat():
    agent = guard(at=Actor((0, 4), (-1, 0)))
    for x in (-10, -12):
        agent.threats[0].position = (x, 0)
        agent.retreat_to_hide()
    assert agent.world.surroundings.threat_map.positions.tolist() == [[-12, 0, 0]]


def test_levels_of_detail_follow_the_nearest_threat():
    tiers = [
        {"beyond": 40, "candidates_per_provider": 6},
        {"beyond": 20, "candidates_per_provider": 24},
    ]
    agent = agent_in(
        field(),
        (0, 0),
        [(0, 0), (49, 0)],
        providers=["navmesh_ring"],
        settings={"levels_of_detail": tiers},
    )
    counts = []
    for x in (19, 21, 45):
        agent.threats[0].position = (x, 0)
        counts.append(len(agent.pipeline.generate(agent.context())))
    assert counts == [64, 24, 6]


def test_the_default_keeps_its_spot_on_the_way_while_the_threat_wobbles():
    agent = agent_in(
        field(block(3, 5, 5, 6), block(-5, 5, -3, 6)),
        (0, 3),
        [(0.01, -10)],
        pipeline="cover/default",
    )
    held = agent.retreat_to_hide().position
    for query in range(100):
        agent.threats[0].position = (0.01 * (-1) ** query, -10)
        assert agent.retreat_to_hide().position == pytest.approx(held)
        agent.world.update(0.03)
    assert agent.is_in_cover
    agent.threats[0].position = (held[0], 30)
    assert agent.retreat_to_hide().position != pytest.approx(held)


@pytest.mark.parametrize("event", ["search_started", "search_success", "route_changed", "arrived"])
def test_a_callback_that_raises_reaches_the_caller_and_leaves_the_agents_usable(event):
    agent = guard()
    other = agent_in(agent.world, (9, 9))
    other.move_to((9, 20))
    getattr(agent, f"on_{event}").append(lambda *_: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        agent.retreat_to_hide() and agent.world.update(9)
    assert not agent.is_searching
    assert event != "arrived" or not other.is_moving
    getattr(agent, f"on_{event}").clear()
    agent.retreat_to_hide()
    agent.world.update(9)
    assert agent.is_in_cover


def test_a_callback_may_give_the_next_command():
    agent = guard()
    agent.on_search_started.append(agent.cancel_search)
    assert (agent.retreat_to_hide(), agent.has_valid_hiding_spot) == (None, False)
    stops = [(0, 9), (0, 4)]
    agent.on_arrived.append(lambda: stops and agent.move_to(stops.pop(0)))
    agent.move_to((0, 5))
    play(agent.world, 9)
    assert (stops, agent.actor.position.tolist()) == ([], [0, 4, 0])


def test_events_about_a_route_that_a_callback_has_replaced_are_dropped():
    agent = guard()
    agent.on_search_success.append(lambda _: agent.move_to((0, 9)))
    events = listen(agent)
    agent.retreat_to_hide()
    assert [each for each in events if each[0] == "route_changed"] == [
        ("route_changed", agent.route)
    ]


def test_a_patrol_of_one_point_arrives_once_a_frame():
    agent = guard()
    events = listen(agent)
    agent.on_arrived.append(lambda: agent.move_to((0, 4)))
    agent.move_to((0, 4))
    play(agent.world, 3, dt=1)
    assert events.count(("arrived",)) == 3


def test_a_sprite_has_not_arrived_while_the_last_step_would_hide_it():
    # The edge of the wall's shadow is at y = 3 there.
    agent = guard((11, 2.95), at=(11, 6))
    agent.moves = False
    agent.retreat_to_hide()
    for y, arrived in ((3.1, False), (2.99, True)):
        agent.actor.position = (11, y)
        agent.world.update(0.1)
        assert (agent.is_in_cover, agent.is_threatened) == (arrived, not arrived)


def test_a_sprite_below_its_goal_has_not_arrived():
    agent = guard(level=field(slab(-5, 0, 5, 9, 4), links=[Link((0, -1, 0), (0, 1, 4))]))
    agent.moves = False
    agent.move_to((0, 4, 4))
    agent.world.update(0.1)
    assert agent.next_waypoint.tolist() == [0, -1, 0]


def test_being_moved_out_of_cover_ends_the_action_and_restarts_the_clock():
    agent = guard((5.5, 1.9), actions=["peek_and_shoot"])
    agent.retreat_to_hide()
    play(agent.world, 3)
    assert agent.is_acting
    for place in ((20, 20), (5.5, 1.9)):
        agent.actor.position = place
        play(agent.world, 2, dt=1)
        assert not agent.is_acting
    assert agent.time_in_cover == pytest.approx(1)


def test_a_pipeline_of_actions_alone_acts_where_the_agent_stands():
    agent, told = agent_in(field(), threats=[(9, 0)], actions=["suppress"]), []
    agent.on_command.append(told.append)
    assert agent.retreat_to_hide() is None
    agent.world.update(0.1)
    assert told[0].origin.tolist() == [0, 0, 1.7]


class TestSquads:
    def squad(self, count=3):
        first = guard((6, 0.8), (6, -0.8))
        rest = [
            TacticalAgent(first.world, Actor((0, 5 + n)), first.pipeline) for n in range(count - 1)
        ]
        for agent in rest:
            agent.threats = first.threats
        return Squad([first, *rest])

    def test_three_members_and_two_spots(self):
        squad = self.squad()
        (first, one), (_, other), (third, none) = squad.take_cover().items()
        assert (one.position[1], other.position[1], none) == (0.8, -0.8, None)
        assert not third.move_to_spot(one)
        first.world.remove(first)
        assert third.retreat_to_hide().position[1] == 0.8
        assert (len(squad.members), squad.leader) == (2, squad.members[0])
        with pytest.raises(outwit.OutwitError, match="removed"):
            first.retreat_to_hide()

    def test_members_that_search_at_once_search_again_on_a_conflict(self):
        members = self.squad().members
        logs = [listen(member) for member in members]
        searches = [member.retreat_to_hide_async() for member in members]
        spots = [search.wait() for search in searches]
        assert [spot and spot.position[1] for spot in spots] == [0.8, -0.8, None]
        assert [name for name, *_ in logs[1]] == [
            "search_started",
            "search_success",
            "route_changed",
        ]
        assert logs[2][1] == ("search_failed", "every candidate was vetoed: 2 by reserved")

    def test_members_are_allies_and_a_newcomer_gives_up_a_held_spot(self):
        squad = self.squad(2)
        leader, mate = squad.members
        assert leader.context().ally_positions.tolist() == [[0, 5, 0]]
        squad.remove(mate)
        assert leader.retreat_to_hide().position[1] == mate.retreat_to_hide().position[1]
        squad.add(mate)
        assert (leader.has_valid_hiding_spot, mate.has_valid_hiding_spot) == (True, False)


class TestActions:
    def commands(self, agent):
        told = []
        agent.on_command.append(told.append)
        return told

    def test_peek_and_shoot_walks_leans_fires_and_leans_back(self):
        agent = guard((5.5, 1.9), actions=[{"use": "peek_and_shoot", "rounds": 2, "shots": 1}])
        told = self.commands(agent)
        agent.retreat_to_hide()
        assert agent.is_moving
        while not any(isinstance(each, Lean) for each in told):
            agent.world.update(0.05)
        assert (agent.is_in_cover, agent.is_threatened) == (True, True)
        assert agent.time_in_cover == pytest.approx(1.5)
        play(agent.world, 9)
        assert [type(each) for each in told] == [Walk, *[Wait, Lean, Wait, Shot, Lean] * 2]
        assert (told[2].side, told[5]) == ("right", Lean())
        assert told[4].origin == pytest.approx(
            [5.5 - 0.6 * 1.9 / 15.616, 1.9 + 0.6 * 15.5 / 15.616, 1.7], abs=1e-3
        )
        assert told[4].target.tolist() == [-10, 0, 1.7]
        assert (agent.is_acting, agent.is_threatened) == (False, False)

    def test_with_nothing_to_peek_from_the_agent_just_walks(self):
        agent = guard(actions=["peek_and_shoot"])
        agent.retreat_to_hide()
        assert (agent.is_moving, agent.is_acting, agent.perform("peek_and_shoot")) == (
            True,
            False,
            False,
        )

    def test_suppress_fires_at_where_the_target_was_until_interrupted(self):
        agent = guard((5.5, 1.9), at=Actor((0, 4), (-1, 0)), actions=["move"])
        agent.retreat_to_hide()
        agent.world.update(0.01)
        agent.threats[0].position = (3, 0)
        agent.threats[0].eye_height, agent.actor.position = 1.7, (5.5, 1.9)
        play(agent.world, 1)
        told = self.commands(agent)
        assert agent.perform("suppress")
        play(agent.world, 1.05, dt=0.01)
        aims = np.array([each.target for each in told if isinstance(each, Shot)])
        assert len(aims) == 6
        assert 0 < np.abs(aims - (-10, 0, 1.7)).max() <= 0.5
        agent.stop_and_clear()
        assert told[-1] == Lean()
        play(agent.world, 1)
        assert told[-1] == Lean()

    def test_a_games_own_action_is_stepped_each_frame_and_closed_by_an_interruption(self):
        log = []

        class Reload(outwit.Action):
            def perform(self, context, choice):
                try:
                    for frame in range(99):
                        yield f"frame {frame}"
                finally:
                    log.append("closed")

        agent = guard(actions=[Reload])
        agent.on_command.append(log.append)
        agent.retreat_to_hide()
        play(agent.world, 0.1, dt=0.05)
        agent.move_to((0, 9))
        assert log == ["frame 0", "frame 1", "frame 2", "closed"]

    def test_an_action_that_raises_is_named_and_ends(self):
        class Jam(outwit.Action):
            def perform(self, context, choice):
                yield Lean("over", np.array([0.0, 4, 2]))
                raise RuntimeError("jammed")

        agent = guard()
        told = self.commands(agent)
        agent.perform(Jam())
        with pytest.raises(
            outwit.ComponentError, match="action 'Jam' of tests raised RuntimeError"
        ):
            agent.world.update(0.1)
        assert (agent.is_acting, told[-1]) == (False, Lean())
        assert agent.retreat_to_hide()
