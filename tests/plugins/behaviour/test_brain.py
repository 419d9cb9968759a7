import copy
import enum
import json
import math
import pickle
import subprocess
import sys
from types import SimpleNamespace

import numpy as np
import pytest

import outwit
from outwit.plugins.behaviour import Behaviour, Brain, Host, Status, Task
from tests.data import ROOT
from tests.trees import act

SAMPLE = ROOT / "tests/samples/behaviour-1.toml"


def use(label, ticks=0, ok=True, **keys):
    return {"use": "act", "id": label, "label": label, "ticks": ticks, "ok": ok, **keys}


def play(tree, *changes, dt=1, **facts):
    """What is logged in each tick, with these changes of facts before it."""
    brain, character, ticks = Brain(tree, [act]), facts, []
    for change in changes:
        character.update(change, log=character.get("log", []))
        brain.tick(character, dt)
        ticks.append(", ".join(character["log"]))
        character["log"].clear()
    return ticks


def test_a_condition_that_comes_to_hold_interrupts_and_one_that_lapses_gives_way():
    tree = {"selector": [use("flee", 9, when={"health": {"below": 0.3}}), use("work", 9)]}
    ticks = play(tree, {}, {"health": 0.2}, {}, {"health": 0.3}, health=1)
    assert ticks == ["work", "work closed, flee", "flee", "flee closed, work"]


def test_a_child_that_failed_does_not_starve_a_later_one_and_a_cooldown_retries_it():
    def ticks(**keys):
        return play({"selector": [use("a", 0, False, **keys), use("b", 9)]}, {}, {}, {})

    assert ticks() == ["a, b", "b", "b"]
    assert ticks(cooldown=2) == ["a, b", "b", "b closed, a, b"]


def test_a_fact_that_a_later_child_sets_interrupts_it():
    raising = {"sequence": [{"use": "set", "key": "alarm"}, use("work", 9)]}
    tree = {"selector": [use("run", 9, when={"alarm": True}), raising]}
    assert play(tree, {}, {}, alarm=False) == ["work", "work closed, run"]


def test_a_parallel_waits_for_all_and_stops_the_rest_when_one_fails():
    assert play({"parallel": [use("a"), use("b", 1)]}, {}, {}, {}) == ["a, b", "b", "a, b"]
    assert play({"parallel": [use("a", 9), use("b", 1, False)]}, {}, {})[1] == "a, b, a closed"
    assert play({"parallel": [use("a", 9), use("b", when={"x": 1})]}, {}, x=0) == [""]


def test_timeout_cooldown_and_repeat():
    tree = {"selector": [use("a", 9, timeout=2, cooldown=2), use("b")]}
    assert play(tree, *[{}] * 5) == ["a", "a", "a closed, b", "b", "a"]
    assert play({"sequence": [use("a", repeat=3), use("b")]}, *[{}] * 4) == ["a", "a", "a, b", "a"]
    assert play({"sequence": [use("a", repeat=True), use("b")]}, *[{}] * 4) == ["a"] * 4
    assert play({"selector": [use("a", 0, False, repeat=True), use("b")]}, {}) == ["a, b"]


def test_a_cooldown_starts_only_if_something_ran():
    tree = {"selector": [use("a", when={"x": True})], "cooldown": 9}
    assert play(tree, {}, {"x": True}, {}, x=False) == ["", "a", ""]


def test_a_wait_is_not_lengthened_by_rounding():
    brain = Brain({"use": "wait", "seconds": 5})
    assert [brain.tick({}, 0.1) for _ in range(51)] == [Status.RUNNING] * 50 + [Status.SUCCESS]


def test_doing_has_the_ids_and_the_names_of_actions():
    brain = Brain({"selector": [{"id": "fight", "sequence": [{"sequence": ["wait"]}]}]})
    assert brain.doing == ()
    brain.tick({})
    assert brain.doing == ("fight", "wait")
    brain.stop()
    assert brain.doing == ()


class Mood(enum.Enum):
    CALM = 1


@pytest.mark.parametrize("is_tracing", [False, True])
@pytest.mark.parametrize(
    ("when", "value", "holds"),
    [
        ({"x": {"above": 1}}, 1, False),
        ({"x": {"above": 1}}, math.inf, True),
        ({"x": {"below": 1}}, -math.inf, True),
        ({"x": {"above": 1, "below": 2}}, np.float32(1.5), True),
        ({"x": {"below": 1}}, None, False),
        ({"x": True}, np.True_, True),
        ({"x": ["a", "b"]}, "b", True),
        ({"x": "CALM"}, Mood.CALM, True),
        ({"x": {"y": 2}}, {"y": 2}, True),
        ({"time": {"above": 0.5}}, 0, True),
    ],
)
def test_facts_are_read_from_mappings_and_objects(when, value, holds, is_tracing):
    for character in ({"x": value}, SimpleNamespace(x=value)):
        brain = Brain({"use": "wait", "when": when})
        brain.is_tracing = is_tracing
        assert brain.tick(character, 1) is (Status.RUNNING if holds else Status.FAILURE)


@pytest.mark.parametrize(
    ("facts", "message"),
    [({"health": math.nan}, "NaN"), ({"health": "ok"}, "not a number"), ({"helth": 1}, "'helth'")],
)
def test_a_bad_fact_names_its_node(facts, message):
    brain = Brain({"selector": [{"id": "flee", "use": "wait", "when": {"health": {"below": 1}}}]})
    with pytest.raises(outwit.GameDataError, match=rf"selector\[0\].*flee.*{message}"):
        brain.tick(facts)


def test_an_action_that_raises_names_its_node_and_stops_the_rest():
    def trip(character):
        yield
        raise KeyError("shoe")

    brain = Brain({"id": "walk", "parallel": [use("a", 9), "trip"]}, [act, trip])
    brain.tick(character := {"log": []})
    with pytest.raises(outwit.ComponentError, match=r"parallel\[1\].*'walk/trip'.*shoe") as caught:
        brain.tick(character)
    assert isinstance(caught.value.__cause__, KeyError)
    assert (brain.doing, character["log"]) == ((), ["a", "a", "a closed"])
    assert brain.tick(character) is Status.RUNNING


def test_an_action_may_stop_its_brain_but_not_tick_it():
    def die(character):
        brain.stop()

    brain = Brain({"parallel": [use("a", 9), "die", use("b")]}, [act, die])
    assert brain.tick(character := {"log": []}) is Status.FAILURE
    assert character["log"] == ["a", "a closed"]
    brain = Brain({"use": lambda character: brain.tick(character)})
    with pytest.raises(outwit.ComponentError, match="cannot tick its own brain"):
        brain.tick({})


def test_characters_share_a_tree_and_nothing_else():
    @outwit.action()
    def walk(character, stops: list[str], subject):
        while stops:
            character.seen.append((stops.pop(), subject, (yield)))

    first = Brain({"use": "walk", "stops": ["a"], "subject": "home.x"}, [walk])
    for brain, x in ((first, 1), (Brain(first.behaviour), 2)):
        character = SimpleNamespace(seen=[], home={"x": x})
        assert [brain.tick(character, 0.5) for _ in "12"] == [Status.RUNNING, Status.SUCCESS]
        assert character.seen == [("a", x, 0.5)]


def test_a_decorated_action_can_be_performed_by_a_pipeline_that_sends_it_the_character():
    @outwit.action(domain="cover")
    def shout(agent, word="hey"):
        yield f"{agent}: {word}"

    steps = shout(word="ho").perform(None, None)
    assert [next(steps), steps.send("guard")] == [None, "guard: ho"]


def villager(**facts):
    """The sample's brain, and a character whose log has what it ate and where it walked."""

    def eat(character, target):
        character["log"].append(target["name"])
        while target["is_ripe"]:
            yield
        return False

    def walk(character, subject):
        character["log"].append(subject)

    usual = {"health": 1, "hunger": 0, "food": [], "home": "hut", "field": "barley", "log": []}
    return Brain(SAMPLE, [eat, walk]), usual | facts


def test_a_utility_takes_the_best_child_with_inertia_and_the_next_if_that_fails():
    brain, facts = villager(food=[{"name": "pear", "is_ripe": True}])
    doing = []
    for hunger in (40, 55, 65, 45, 35):  # Work scores 0.5, and inertia is 0.1.
        brain.tick(facts := facts | {"hunger": hunger})
        doing.append(brain.doing[1])
    assert doing == ["work", "work", "eat", "eat", "work"]
    facts["log"].clear()
    for _ in range(3):
        brain.tick(facts | {"hunger": 99, "food": [{"name": "sloe", "is_ripe": False}]})
    assert (brain.doing[1], facts["log"]) == ("work", ["sloe", "barley"])


def test_a_utility_rates_targets_and_restarts_its_child_only_for_another_one():
    def chase(character, target):
        log.append(target["id"])
        while True:
            yield

    child = {"targets": "foes", "when": {"target.hp": {"above": 0}}, "use": chase}
    near = {"use": "value", "of": "target.far", "range": [9, 0], "when": {"option": "chase"}}
    brain, log = Brain({"selector": [{"utility": [child], "scorers": [near]}, "wait"]}), []
    for first, second in ((0, 0), (1, 1), (1, 1), (0, 1), (0, 0)):
        foes = [{"id": "b", "far": 5, "hp": second}, {"id": "a", "far": 2, "hp": first}]
        brain.tick({"foes": foes})
    assert (log, brain.doing) == (["a", "b"], ("wait",))


def test_an_inner_utility_reads_the_outer_target():
    pick = {"use": lambda _, target: log.append(target), "targets": "target.fruit"}
    brain, log = Brain({"utility": [{"targets": "trees", "utility": [pick]}]}), []
    brain.tick(SimpleNamespace(trees=[{"fruit": ["plum"]}]))
    assert log == ["plum"]


def test_a_wait_with_a_spread_lasts_a_different_time_for_each_seed():
    def seconds(seed):
        brain = Brain({"use": "wait", "seconds": 1, "spread": 2}, seed=seed)
        brain.tick({})
        while brain.doing:
            brain.tick({}, 0.05)
        return brain.time

    times = sorted(map(seconds, range(60)))
    assert 1 <= times[0] < 1.3 < 2.7 < times[-1] <= 3.05
    assert sum(times) / 60 == pytest.approx(2, abs=0.25)


def test_explain_shows_the_branch_and_while_tracing_the_tests_and_the_decision():
    brain, facts = villager(health=0.8)
    brain.tick(facts)
    flee, live = brain.explain().children
    assert (flee.is_running, live.is_running) == (False, True)
    assert (flee.checks[0].holds, live.decision) == (None, None)
    brain.is_tracing = True
    brain.tick(facts, 1)
    facts["health"] = 0
    flee, live = brain.explain().children
    (check,) = flee.checks
    assert (check.condition.below, check.value, check.holds, check.time) == (0.3, 0.8, False, 1)
    assert live.decision.best.option == "work"
    assert "when health < 0.3 [no: 0.8]\n  * live: utility" in str(brain.explain())


def test_the_sample_save_goes_on_with_its_timers():
    brain, facts = villager(health=0)
    brain.from_save(json.loads((ROOT / "tests/samples/brain-save-1.json").read_text()))
    assert brain.doing == ("live", "work", "wait")
    assert brain.explain().children[0].cooldown_left == 2
    assert [brain.tick(facts, 0.25).name for _ in "12"] == ["RUNNING", "SUCCESS"]
    assert facts["log"] == []


def test_a_load_restarts_a_generator_and_fits_a_changed_tree():
    def after_load(*children, **keys):
        brain = Brain({"sequence": children, **keys}, [act])
        brain.from_save(saved)
        brain.tick(character := {"log": []}, 1)
        return list(character["log"]), brain.doing

    old = Brain({"sequence": [use("a"), use("b", 1), use("c", 9)]}, [act])
    old.tick({"log": []})
    saved = old.to_save()
    assert after_load(use("a"), use("b", 1), use("c", 9)) == (["b"], ("b",))
    assert after_load(use("new"), use("a"), use("b", 1), timeout=5) == (["b"], ("b",))
    assert after_load(use("a"), use("c", 9)) == (["a", "c"], ("c",))
    assert after_load(use("a"), {"id": "b", "use": "wait"}) == ([], ("b",))


@pytest.mark.parametrize(
    "damage",
    [
        {"time": "noon"},
        {"format": 2},
        {"running": {"wait": {"use": {"action": "wait", "state": []}}}},
    ],
)
def test_a_damaged_save_is_refused_and_changes_nothing(damage):
    brain = Brain({"use": "wait"})
    brain.tick({}, 1)
    before = brain.to_save()
    with pytest.raises(outwit.InputError, match="the saved brain"):
        brain.from_save(before | damage)
    assert brain.to_save() == before


def test_a_misspelt_subject_is_refused_even_where_it_would_not_run():
    def walk(character, subject): ...

    tree = {"selector": ["wait", {"use": "walk", "subject": "hom"}]}
    message = r"selector\[1\]: unknown subject 'hom'; did you mean 'home'"
    with pytest.raises(outwit.InputError, match=message):
        Behaviour(tree, Host([walk]), subjects=["home"])
    with pytest.raises(outwit.InputError, match=message):
        Brain(tree, [walk]).tick({"home": 1})


@pytest.mark.parametrize("clone", [copy.deepcopy, lambda each: pickle.loads(pickle.dumps(each))])
def test_a_copy_goes_on_by_itself(clone):
    brain = Brain({"utility": [{"sequence": [{"use": "wait", "seconds": 2}, use("a")]}]}, [act])
    brain.tick({}, 1)
    assert clone(brain).tick(character := {"log": []}, 2) is Status.SUCCESS
    assert (character["log"], brain.doing) == (["a"], ("wait",))


def test_a_host_supplies_facts_subjects_and_actions_whose_work_outlives_a_save():
    class Walking(Task):
        def __init__(self, subject):
            self.subject = subject

        def start(self, tick):
            tick.character.orders.append(tick.subject(self.subject))

        def step(self, tick, state):
            return Status.RUNNING

        def stop(self, tick, state):
            tick.character.orders.append("halt")

        def to_save(self, tick, state):
            return True

    class Agents(Host):
        def task(self, action, parameters, **details):
            return action(**parameters)

        def facts(self, character):
            return character.data

        def subject(self, character, name):
            return character.places[name]

        def subject_names(self, character):
            return character.places

    tree = {"use": "go", "subject": "gate", "when": {"is_open": True}}
    behaviour = Behaviour(tree, Agents({"go": Walking}))
    agent = SimpleNamespace(data={"is_open": True}, places={"gate": (1, 2)}, orders=[])
    first, second = Brain(behaviour), Brain(behaviour)
    first.tick(agent)
    second.from_save(first.to_save(), agent)
    second.tick(agent)
    agent.data["is_open"] = False
    second.tick(agent)
    assert agent.orders == [(1, 2), "halt"]


def test_a_brain_loads_no_geometry():
    code = f"""
import sys
from outwit.plugins.behaviour import Brain
brain = Brain({str(SAMPLE)!r}, dict(eat=lambda _: None, walk=lambda _, subject: None))
brain.tick(dict(health=1, hunger=0, food=[], home=0, field=0))
print(*brain.doing, *sys.modules)
"""
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True)
    assert done.stdout.startswith("live work wait ")
    assert not {"numba", "shapely", "networkx"} & set(done.stdout.split())
