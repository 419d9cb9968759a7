import copy
import gc
import json
import pickle
import weakref

import pytest
import shapely

import outwit
from outwit.plugins.cover import (
    Actor,
    CoverNode,
    Door,
    Floor,
    Hazard,
    Level,
    Obstacle,
    Senses,
    Squad,
    System,
    TacticalAgent,
    Weapon,
    World,
)
from outwit.plugins.utility import Chooser
from tests.scenes import shared_toolkit
from tests.skirmish import Skirmish, muster, yard

box = shapely.box
HIDING = {
    "domain": "cover",
    "providers": ["cover_node"],
    "scorers": [{"use": "hidden", "require": 1}],
}
MEALS = {
    "utility": [
        {"id": "eat", "use": "wait", "scorers": [{"use": "value", "of": "hunger"}]},
        {"id": "work", "use": "wait", "scorers": [{"use": "constant", "value": 0.5}]},
    ]
}


def room(**options):
    """A wall hides the node at (8, 0) from (0, 0), and not from (8, 4)."""
    walls = [Obstacle(box(4, -1, 5, 1)), Door(box(15, -1, 16, 1), name="gate")]
    level = Level([Floor(box(-5, -5, 20, 5))], walls, markers=[CoverNode((8, 0))])
    world = World(level, threads=False, toolkit=shared_toolkit(), **options)
    agent = TacticalAgent(world, Actor((8, 3), speed=2), shared_toolkit().pipeline(HIDING))
    return world, agent


def play(world, seconds):
    for _ in range(round(10 * seconds)):
        world.update(0.1)


def told(recording, agent=None):
    return [(each.kind, each.text) for each in recording.events(agent)]


@pytest.mark.parametrize("seed", [0, 1, 3])
def test_a_recording_changes_nothing_in_the_game_or_in_its_save(seed, tmp_path):
    level = yard()
    plain, watched = (Skirmish(muster(level, seed)) for _ in range(2))
    restless = [
        {"use": "wait", "scorers": [{"use": "value", "of": "time", "range": [0, 4]}]},
        {"use": "patrol", "subject": "beat", "scorers": [{"use": "constant", "value": 0.5}]},
    ]
    for game in (plain, watched):
        game.world.agents[0].behaviour = {"utility": restless}
    assert watched.play(5) == plain.play(5)
    recording = watched.world.record(seconds=3)
    for _ in range(2):
        assert watched.play(35) == plain.play(35)
        assert json.dumps(watched.world.save()) == json.dumps(plain.world.save())
        recording.report(tmp_path / "fight.html")
    assert {"order", "route", "belief"} <= {each.kind for each in recording.events()}
    recording.stop()
    assert watched.play(10) == plain.play(10)
    assert [each.name for each in watched.world.systems] == [
        each.name for each in plain.world.systems
    ]


def test_orders_routes_and_doors_are_events_in_the_order_that_they_happened():
    world, agent = room()
    recording = world.record()
    agent.move_to((12, 3))
    play(world, 3)
    agent.move_to((99, 0))
    world.open_door("gate")
    recording.note(agent.actor, "hit for 25")
    assert told(recording, agent) == [
        ("order", "move_to (12.0, 3.0)"),
        ("route", "took a route of 4.0 m to (12.0, 3.0)"),
        ("route", "arrived"),
        ("order", "move_to (99.0, 0.0)"),
        ("failure", "could not move_to (99.0, 0.0)"),
        ("note", "hit for 25"),
    ]
    assert recording.events(agent)[2].time == pytest.approx(4 / 2, abs=0.11)
    assert told(recording)[-2] == ("level", "the door gate opened")
    Squad([agent]).move_to((0, 3))
    assert ("order", "squad.move_to (0.0, 3.0)") in told(recording, agent)


def test_a_decision_and_a_failed_search_explain_themselves_as_they_were():
    world, agent = room()
    agent.threats, recording = [threat := Actor((0, 0))], world.record()
    agent.retreat_to_hide()
    threat.position = (8, 4)
    agent.retreat_to_hide_async()
    play(world, 1)
    threat.position = (0, 0)
    found, failed = (each for each in recording.events() if each.kind in ("decision", "failure"))
    assert (found.kind, failed.kind) == ("decision", "failure")
    assert "chose (8.0, 0.0)" in found.text
    assert [each.raw for each in found.decision.explain().verdicts] == [{"hidden": 1}]
    assert [each.vetoed_by for each in failed.decision.explain().verdicts] == ["hidden"]


def test_a_change_of_behaviour_gives_its_condition_before_the_orders_that_it_causes():
    world, agent = room()
    agent.actor.data["health"], agent.subjects["home"] = 1, (0, 3)
    flee = {"id": "flee", "when": {"health": {"below": 0.3}}, "use": "move_to", "subject": "home"}
    agent.behaviour = {"selector": [flee, {"id": "rest", "use": "wait"}]}
    recording = world.record()
    for health in (1, 0.25, 0.5):
        agent.actor.data["health"] = health
        play(world, 0.5)
    assert [each for each in told(recording) if each[0] != "order"] == [
        ("behaviour", "rest"),
        ("behaviour", "flee, because health < 0.3 (it is 0.25)"),
        ("route", "took a route of 8.0 m to (0.0, 3.0)"),
        ("behaviour", "rest, because flee needs health < 0.3 (it is 0.5)"),
        ("route", "stopped short"),
    ]
    recording.stop()
    assert not world.system("behaviours").brain(agent).is_tracing


def test_utility_decisions_keep_the_facts_that_they_were_made_on(tmp_path):
    world, agent = room()
    agent.behaviour, recording = MEALS, world.record()
    for hunger in (0.2, 0.9):
        agent.actor.data["hunger"] = hunger
        play(world, 0.5)
    options = {
        "domain": "utility",
        "providers": [{"use": "option", "id": "eat", "targets": "food"}],
    }
    scorers = [{"use": "value", "of": "target.size"}]
    chooser = Chooser(shared_toolkit().pipeline(options, scorers=scorers))
    chooser.choose({"food": [apple := {"name": "apple", "size": 0.7}]})
    recording.note(agent, "picked a meal", decision=chooser.last_decision)
    agent.actor.data["hunger"] = apple["size"] = 0
    *meals, pick = (each.decision for each in recording.events() if each.decision)
    totals = [{v.candidate.option: v.total for v in each.explain().verdicts} for each in meals]
    assert totals == [pytest.approx({"eat": value, "work": 0.5}) for value in (0.2, 0.9)]
    assert [each.context.fact("hunger") for each in meals] == [0.2, 0.9]
    assert (pick.explain().verdicts[0].total, pick.context.inputs["food"][0]["size"]) == (0.7, 0.7)
    recording.report(tmp_path / "meals.html")


def test_targets_and_shots_at_will_are_events_and_a_pipelines_choice_explains_itself(tmp_path):
    world, _ = room()
    near, far = (Actor((x, 4), team="red", data={"name": f"raider {x}"}) for x in (3, 9))
    world.add(near, far)
    body = Actor((0, 4), team="blue", weapon=Weapon(range=30, interval=0.5))
    soldier, recording = TacticalAgent(world, body), world.record()
    soldier.fires_at_will = True
    play(world, 0.5)
    soldier.targeting = {
        "domain": "utility",
        "providers": [{"use": "option", "id": "fight", "targets": "threats"}],
        "scorers": [{"use": "value", "of": "target.distance", "range": [0, 10]}],
    }
    play(world, 0.5)
    world.remove(near, far)
    play(world, 0.2)
    events = [each for each in recording.events(soldier) if each.kind == "target"]
    assert [each.text for each in events] == [
        "targets raider 3",
        "targets raider 9",
        "has no target",
    ]
    assert [each.total for each in events[1].decision.explain().verdicts] == pytest.approx(
        [0.9, 0.3]
    )
    assert any(text.startswith("shot at (3.0, 4.0") for _, text in told(recording, soldier))
    recording.report(tmp_path / "fight.html")


def test_noises_that_are_alike_and_close_in_time_are_counted_together():
    world, agent = room()
    agent.senses, recording = Senses(hearing_error=0), world.record()
    for tag, pause in [("shot", 0.2), ("shot", 0.2), ("shot", 1), ("shot", 0), ("bottle", 0)]:
        world.noise((10, 3), tag=tag)
        play(world, pause)
    assert [text for _, text in told(recording)] == [
        "heard shot near (10.0, 3.0), and 2 more within a second",
        "heard shot near (10.0, 3.0)",
        "heard bottle near (10.0, 3.0)",
    ]


def test_a_system_adds_its_own_events_and_needs_no_recording():
    class Morale(System):
        name = "morale"

        def agent_event(self, agent, name, *arguments):
            if name == "arrived" and (recording := self.world.recording):
                recording.note(agent, "cheers up", kind="morale")

    world, agent = room(systems=[Morale()])
    agent.move_to((9, 3))
    play(world, 1)
    recording = world.record()
    agent.move_to((10, 3))
    play(world, 1)
    assert told(recording).count(("morale", "cheers up")) == 1


def test_all_that_leaves_the_window_is_released():
    world, agent = room()
    agent.threats, recording = [Actor((0, 0))], world.record(seconds=1, decisions=2)

    def churn():
        visitor, hazard = TacticalAgent(world, Actor((2, 3))), Hazard((18, 4), 1, duration=0.2)
        world.add(hazard)
        visitor.follow(stranger := Actor((1, 3)))
        agent.retreat_to_hide()
        play(world, 0.2)
        world.remove(visitor)
        return [weakref.ref(each) for each in (visitor, stranger, agent.last_decision.context)]

    references = churn()
    for _ in range(3):
        churn()
    held = [each.decision is not None for each in recording.events() if each.kind == "decision"]
    assert held == [False, False, True, True]
    for _ in range(6):
        churn()
    gc.collect()
    assert [each() for each in references] == [None] * 3
    assert recording.events()[0].time >= world.time - 1
    sizes = []
    for _ in range(2):
        for _ in range(20):
            churn()
        gc.collect()  # The world holds removed actors weakly.
        sizes.append(len(pickle.dumps(recording._tape)))
    assert sizes[1] < 1.05 * sizes[0]


def test_it_can_start_and_stop_in_a_callback_and_a_save_made_there_needs_no_recording():
    world, agent = room()
    first, saves = world.record(), []
    agent.on_arrived += [lambda: saves.append(world.save()), world.record]
    agent.move_to((9, 3))
    play(world, 1)
    first.note(agent, "too late")
    assert told(first)[-1] == ("route", "arrived")
    assert world.recording not in (first, None)
    loaded = World.load(saves[0], world.level, toolkit=shared_toolkit())
    loaded.update(0.1)
    assert loaded.recording is None
    agent.on_arrived.clear()
    twin = copy.deepcopy(world)
    twin.agents[0].move_to((5, 3))
    assert (len(told(twin.recording)), told(world.recording)) == (2, [])
    world.data["recording"] = first
    with pytest.raises(outwit.InputError, match="'recording' is never saved"):
        world.save()


def test_setting_the_clock_back_starts_it_again():
    world, agent = room()
    recording = world.record()
    play(world, 1)
    recording.note(agent, "before")
    world.time = 0
    recording.note(agent, "after")
    assert told(recording) == [("note", "after")]


def test_bad_input_is_refused_by_name_and_the_recording_goes_on(tmp_path):
    world, agent = room()
    recording = world.record()
    for call, fault in [
        (lambda: world.record(seconds=-1), "seconds"),
        (lambda: world.record(decisions=0.5), "decisions"),
        (lambda: recording.note("guard", "hit"), "expected an agent"),
        (lambda: recording.events(room()[1]), "of this world"),
        (lambda: recording.note(agent, 25), "text"),
        (lambda: recording.note(agent, "hit", decision="flee"), "decision"),
        (lambda: recording.report(tmp_path / "fight.gif"), "must end in .html"),
    ]:
        with pytest.raises(outwit.InputError, match=fault):
            call()
    assert world.recording is recording


def test_an_empty_world_has_a_page(tmp_path):
    World(Level([Floor(box(0, 0, 5, 5))])).record().report(tmp_path / "empty.html")
    assert "<script>" in (tmp_path / "empty.html").read_text("utf-8")


def test_a_march_that_a_behaviour_joins_is_recorded_as_an_order():
    world = World(Level([Floor(box(0, 0, 20, 20))]))
    tree = {"use": "move_to", "subject": "camp", "formation": "line"}
    squad = Squad(TacticalAgent(world, Actor((2, y)), behaviour=tree) for y in (2, 4))
    recording = world.record()
    for member in squad.members:
        member.subjects["camp"] = (15, 3)
    world.update(0.1)
    [first, second] = [event for event in recording.events() if event.kind == "order"]
    assert (first.agent, second.agent) == world.agents
    assert all(part in first.text for part in ("move_to", "15", "line"))
