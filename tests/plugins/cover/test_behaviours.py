import copy
import itertools
import json
import math
import pickle

import pytest
import shapely

import outwit
from outwit.plugins.cover import (
    Actor,
    Floor,
    Hazard,
    Landmark,
    Lean,
    Level,
    Obstacle,
    Senses,
    Shot,
    Squad,
    System,
    TacticalAgent,
    Wait,
    World,
)
from tests.data import ROOT
from tests.scenes import play
from tests.test_docs import blocks

LEVEL = Level(
    [Floor(shapely.box(0, 0, 40, 20))],
    [Obstacle(shapely.box(12, 8, 13, 12), 1.2), Obstacle(shapely.box(30, 14, 34, 18))],
    markers=[Landmark((3, 18), "well")],
)
ROUNDS = {"id": "rounds", "use": "patrol", "subject": "beat"}
FIGHT = [{"use": "reposition", "pipeline": "cover/fight"}, {"use": "peek_and_shoot", "rounds": 1}]
GUARD = {
    "selector": [
        {"id": "home", "when": {"health": {"below": 0.3}}, "use": "move_to", "subject": "well"},
        {"id": "fight", "when": {"knows_threat": True}, "sequence": FIGHT},
        ROUNDS,
    ]
}


@outwit.action(domain="cover")
def count(agent):
    agent.actor.data["thoughts"] = agent.actor.data.get("thoughts", 0) + 1


@outwit.action(domain="cover")
def fetch(agent, subject="well"):
    return agent.move_to(subject.positions[0])


@outwit.action(domain="cover")
def volley(agent, seconds=1.0):
    try:
        yield Lean("over", agent.actor.position + (0, 0, 2))
        yield Wait(seconds)
        yield Shot(agent.actor.position, agent.actor.position + (0, 5, 0))
    finally:
        agent.actor.data["is_closed"] = True


@outwit.action(domain="cover")
def jam(agent):
    raise ValueError("jammed")


@outwit.action(domain="cover")
def desert(agent):
    agent.world.remove(agent)


@outwit.action(domain="cover")
def retire(agent):
    agent.behaviour = {"id": "retired", "use": "move_to", "subject": "well"}


@outwit.action(domain="cover")
def forgive(agent):
    agent.threats = []


class Plugin:
    @outwit.hookimpl
    def outwit_actions(self):
        return [count, fetch, volley, jam, desert, retire, forgive]


TOOLKIT = outwit.Toolkit([Plugin()])


def new_world(**options):
    return World(LEVEL, threads=False, toolkit=TOOLKIT, **options)


def guard_with(behaviour, at=(3, 3), world=None, **keys):
    body = Actor(at, speed=2, data={"health": 1.0})
    guard = TacticalAgent(world or new_world(), body, behaviour=behaviour, **keys)
    guard.subjects["beat"] = [(9, 3), (3, 3)]
    return guard


def then_done(*nodes):
    """A tree whose `doing` tells how its nodes ended."""
    done = {"sequence": [*nodes, {"id": "succeeded", "use": "wait"}]}
    return {"selector": [done, {"id": "failed", "use": "wait"}]}


def place(agent):
    return agent.actor.position[:2].tolist()


def reloaded(world):
    return World.load(json.loads(json.dumps(world.save())), LEVEL, toolkit=TOOLKIT)


def test_a_guard_patrols_fights_from_cover_and_goes_home_when_hurt():
    guard, commands = guard_with(GUARD), []
    guard.on_command.append(commands.append)
    assert (guard.behaviour, guard.doing) == (GUARD, ())
    play(guard.world, 2.2, 0.1)
    assert guard.doing == ("rounds",)
    assert place(guard) == pytest.approx([3 + 2 * 2, 3], abs=0.5)
    guard.threats = [Actor((25, 10))]
    while not any(isinstance(each, Shot) for each in commands) and guard.world.time < 20:
        guard.world.update(0.1)
    assert guard.doing == ("fight", "peek_and_shoot")
    assert guard.is_in_cover
    guard.actor.data["health"] = 0.1
    play(guard.world, 0.4, 0.1)
    assert (guard.doing, guard.is_acting, commands[-1]) == (("home",), False, Lean())
    guard.behaviour = None
    assert (guard.doing, guard.is_moving) == ((), False)


def test_the_guard_of_the_docs_is_15_lines_and_fights_and_then_hunts():
    path = ROOT / "examples/guard.toml"
    assert blocks(ROOT / "docs/behaviours.md", "toml")[0] == path.read_text()
    assert len(path.read_text().splitlines()) <= 15
    guard, thief, seen = guard_with(path, (6, 10), senses=Senses()), Actor((20, 12)), []
    guard.threats = [thief]
    for frame in range(200):
        thief.position = (20, 12) if frame < 80 else (35, 16)
        guard.world.update(0.1)
        seen += [guard.doing] * bool(guard.doing)
    assert {("fight", "reposition"), ("fight", "peek_and_shoot"), ("hunt",)} <= set(seen)


def test_each_agent_thinks_four_times_a_second_and_no_frame_has_many():
    world = new_world()
    crowd = [guard_with({"use": "count"}, (1 + n % 30, 1 + n // 30), world) for n in range(150)]
    play(world, 1, 1 / 60)
    totals = []
    for _ in range(61):
        world.update(1 / 60)
        totals.append([each.actor.data["thoughts"] for each in crowd])
    assert {after - before for before, after in zip(totals[0], totals[-1], strict=True)} == {4}
    assert max(sum(b) - sum(a) for a, b in itertools.pairwise(totals)) <= 11


def test_agents_that_were_made_together_do_not_think_together():
    world = new_world()
    crowd = [guard_with({"use": "count"}, (1 + n % 30, 1 + n // 30), world) for n in range(150)]
    play(world, 1, 1 / 60)
    totals = []
    for _ in range(16):
        world.update(1 / 60)
        totals.append(sum(each.actor.data["thoughts"] for each in crowd[:12]))
    assert totals[-1] - totals[0] == 12
    assert max(b - a for a, b in itertools.pairwise(totals)) <= 2


def test_a_crowd_that_all_needs_routes_sets_off_a_few_at_a_time():
    world, moving = new_world(), [0]
    for n in range(60):
        guard_with({"use": "move_to", "subject": "well"}, (5 + n % 30, 1 + n // 30), world)
    for _ in range(20):
        world.update(1 / 60)
        moving.append(sum(each.is_moving for each in world.agents))
    assert moving[-1] == 60
    assert max(b - a for a, b in itertools.pairwise(moving)) <= 6


def test_an_event_makes_it_think_before_its_turn():
    alarm = {"id": "look", "when": {"noise": {"tag": "bottle"}}, "use": "look_at"}
    guard = guard_with({"selector": [alarm | {"subject": "noise"}, "wait"]}, senses=Senses())
    guard.world.system("behaviours").interval = 100
    play(guard.world, 0.3, 0.1)
    guard.world.noise((3, 9), tag="bottle")
    guard.world.update(0.01)
    assert guard.doing == ("look",)
    guard.world.update(0.01)
    assert guard.actor.forward[1] > 0.9


def test_a_crowd_answers_one_noise_over_a_few_frames():
    world, totals = new_world(), []
    crowd = [guard_with({"use": count}, (1 + n, 1), world, senses=Senses()) for n in range(24)]
    world.system("behaviours").interval = 100
    play(world, 0.1, 1 / 60)
    world.noise((12, 2), 50)
    for _ in range(7):
        world.update(1 / 60)
        totals.append(sum(each.actor.data["thoughts"] - 1 for each in crowd))
    assert totals == [4, 8, 12, 16, 20, 24, 24]


def test_a_search_that_waits_for_its_turn_hides_from_where_the_threat_is_by_then():
    guard, threat = guard_with({"use": "reposition"}, (32, 12)), Actor((39, 16))
    guard.threats = [threat]
    guard.world.update(0.01, budget_work=0)
    assert guard.is_searching
    threat.position = (25, 16)
    while guard.is_searching:
        guard.world.update(0.01)
    assert guard.current_hiding_spot.position[0] > 34


def test_an_action_does_not_walk_the_route_to_its_spot_again():
    guard = guard_with(None, (12.2, 7.4))
    guard.threats = [Actor((3, 10))]
    guard.subjects["corner"] = (13.5, 8.6)
    corner = {"use": "at", "subject": "corner"}
    guard.reposition(outwit.Toolkit().pipeline(domain="cover", providers=[corner]))
    assert len(guard.route.points) > 2
    play(guard.world, 1, 0.1)
    assert guard.perform("move")
    for _ in range(5):
        guard.world.update(0.1)
        assert place(guard) == pytest.approx([13.5, 8.6], abs=0.01)


def test_looking_at_one_thing_is_one_order():
    guard = guard_with({"use": "look_at", "subject": "thief"})
    guard.subjects["thief"] = Actor((3, 9))
    recording = guard.world.record()
    play(guard.world, 1, 0.1)
    guard.subjects["thief"] = (20, 2)
    play(guard.world, 1, 0.1)
    assert [each.kind for each in recording.events(guard)].count("order") == 2


def test_noises_with_one_tag_wake_it_once_a_second():
    guard = guard_with({"use": count}, senses=Senses())
    world, data = guard.world, guard.actor.data
    world.system("behaviours").interval = 100
    world.update(0.01)

    def thoughts_after(tag):
        data["thoughts"] = 0
        world.noise((3, 9), tag=tag)
        world.update(0.01)
        return data["thoughts"]

    assert [thoughts_after(tag) for tag in ("shot", "shot", "scream", "shot")] == [1, 0, 1, 0]
    world.update(1)
    assert thoughts_after("shot") == 1


def test_the_games_order_wins_until_it_is_carried_out():
    guard = guard_with(ROUNDS | {"speed": 5})
    play(guard.world, 0.5, 0.1)
    assert guard.actor.speed == 5
    guard.move_to((3, 9))
    assert (guard.doing, guard.actor.speed) == (("ordered",), 2)
    arrivals = []
    guard.on_arrived.append(lambda: arrivals.append((place(guard), guard.doing)))
    play(guard.world, 4, 0.1)
    assert arrivals[0] == (pytest.approx([3, 9], abs=0.1), ("ordered",))
    assert guard.doing == ("rounds",)
    guard.follow(Actor((3, 15)))
    play(guard.world, 10, 0.1)
    assert guard.doing == ("ordered",)
    guard.stop_and_clear()
    guard.world.update(0.1)
    assert guard.doing == ("rounds",)


def test_an_order_in_a_callback_is_the_games_and_a_save_there_goes_on_alike():
    guard, saves = guard_with({"use": "move_to", "subject": "well"}), []

    def overrule(_):
        guard.on_route_changed.clear()
        guard.move_to((20, 3))
        saves.append(reloaded(guard.world))

    guard.on_route_changed.append(overrule)
    guard.world.update(0.1)
    for world in (guard.world, saves[0]):
        play(world, 1, 0.1)
        assert world.agents[0].doing == ("ordered",)
        assert place(world.agents[0]) == pytest.approx([5, 3])


def test_the_games_look_at_wins_over_the_trees():
    guard = guard_with({"use": "look_at", "subject": "well"})
    play(guard.world, 0.5, 0.1)
    guard.look_at((0, 3))
    play(guard.world, 1, 0.1)
    assert guard.actor.forward[:2] == pytest.approx((-1, 0))
    guard.look_at(None)
    play(guard.world, 1, 0.1)
    assert guard.actor.forward[:2] == pytest.approx((0, 1))


@pytest.mark.parametrize(
    ("goal", "keys", "result"),
    [
        ((9, 3), {}, "succeeded"),
        ([(39, 19), (9, 3)], {}, "succeeded"),
        ((32, 16), {}, "failed"),
        ((32, 16), {"nearest": True}, "succeeded"),
        (None, {}, "failed"),
    ],
)
def test_move_to_ends_as_its_walk_does(goal, keys, result):
    guard = guard_with(then_done({"use": "move_to", "subject": "goal", "speed": 20, **keys}))
    guard.subjects["goal"] = goal
    play(guard.world, 2.5, 0.1)
    assert (guard.doing, guard.actor.speed) == ((result,), 2)


def test_move_to_goes_after_a_subject_that_moves_and_fails_if_a_hazard_turns_it_aside():
    guard, cart = guard_with(then_done({"use": "move_to", "subject": "cart"})), Actor((9, 3))
    guard.subjects["cart"] = cart
    play(guard.world, 1, 0.1)
    cart.position = (5, 9)
    play(guard.world, 0.5, 0.1)
    assert guard.route.points[-1].tolist() == [5, 9, 0]
    guard.world.add(Hazard((5, 6), 4))
    play(guard.world, 3, 0.1)
    assert guard.doing == ("failed",)


def test_a_squad_keeps_its_formation_on_the_way_to_a_goal_in_a_wall():
    tree = {"use": "move_to", "subject": "goal", "formation": "column", "nearest": True}
    world = new_world()
    guards = [guard_with(then_done(tree), (16, 15 + 2 * n), world) for n in range(2)]
    for guard in guards:
        guard.subjects["goal"] = (31.5, 16)
    Squad(guards, spacing=3)
    play(world, 8, 0.1)
    assert [each.doing for each in guards] == [("succeeded",)] * 2
    assert place(guards[0]) == pytest.approx([29.6, 16], abs=0.1)
    assert math.dist(*map(place, guards)) == pytest.approx(3, abs=0.1)


def test_a_squad_walks_in_formation_on_its_own_trees_and_a_latecomer_joins():
    tree, world = then_done({"use": "move_to", "subject": "goal", "formation": "line"}), new_world()
    guards = [guard_with(tree, (16, 3 + 2 * n), world) for n in range(3)]
    for guard in guards:
        guard.subjects["goal"] = (26, 5)
    squad, seen = Squad(guards[:2], spacing=2), set()
    guards[2].behaviour = None
    for frame in range(100):
        if frame == 10:
            squad.add(guards[2])
            guards[2].behaviour = tree
        world.update(0.1)
        seen |= {guard.doing for guard in guards[:2]}
    assert seen == {("move_to",), ("succeeded",)}
    places = sorted(map(place, guards), key=lambda each: each[1])
    assert places[1] == pytest.approx([26, 5], abs=0.1)
    assert [math.dist(*pair) for pair in itertools.pairwise(places)] == pytest.approx([2, 2], 0.1)
    assert guards[2].doing == ("succeeded",)


def test_follow_keeps_up_and_fails_once_its_subject_is_empty():
    guard = guard_with(then_done({"use": "follow", "subject": "vip", "distance": 3}))
    guard.subjects["vip"] = Actor((10, 3))
    play(guard.world, 4, 0.1)
    assert (guard.doing, place(guard)) == (("follow",), pytest.approx([7, 3], abs=0.1))
    guard.subjects["vip"] = None
    play(guard.world, 0.3, 0.1)
    assert guard.doing == ("failed",)


def test_stop_action_keeps_the_spot():
    guard = guard_with(None, (9, 10))
    guard.threats = [Actor((25, 10))]
    spot = guard.reposition("cover/fight")
    play(guard.world, 3, 0.1)
    assert guard.perform("suppress")
    guard.stop_action()
    assert (guard.is_acting, guard.is_in_cover, guard.current_hiding_spot) == (False, True, spot)


def test_a_function_lasts_as_long_as_its_order_and_is_saved_with_it():
    guard = guard_with(then_done("fetch"), (3, 14))
    play(guard.world, 1, 0.1)
    [loaded] = reloaded(guard.world).agents
    assert loaded.doing == ("fetch",)
    play(loaded.world, 1.3, 0.1)
    assert (loaded.doing, place(loaded)) == (("succeeded",), pytest.approx([3, 18], abs=0.01))


def test_a_generators_commands_are_obeyed_and_it_is_closed_when_interrupted():
    guard, log = guard_with(then_done("volley")), []
    guard.on_command.append(lambda command: log.append((type(command), guard.world.time)))
    play(guard.world, 2, 0.05)
    assert [kind for kind, _ in log] == [Lean, Wait, Shot, Lean]
    assert 1 <= log[2][1] - log[1][1] <= 1.15
    assert (guard.doing, guard.is_acting) == (("succeeded",), False)
    other = guard_with({"use": "volley", "seconds": 9, "when": {"health": 1}})
    play(other.world, 1, 0.05)
    [loaded] = reloaded(other.world).agents
    for each in (other, loaded):
        play(each.world, 1, 0.05)
        assert (each.doing, each.is_acting) == (("volley",), True)
        each.actor.data["health"] = 0
        play(each.world, 0.3, 0.05)
        assert (each.actor.data["is_closed"], each.is_acting) == (True, False)


def test_an_action_that_raises_names_its_node_and_the_others_have_their_frame():
    broken = guard_with({"parallel": [ROUNDS, {"id": "gun", "use": "jam"}]})
    other = guard_with(ROUNDS, (5, 5), broken.world)
    with pytest.raises(outwit.ComponentError, match="'parallel/gun' raised ValueError: jammed"):
        broken.world.update(0.1)
    assert (broken.is_moving, other.is_moving) == (False, True)


def test_an_action_may_remove_its_agent_or_change_its_behaviour():
    gone = guard_with({"parallel": [ROUNDS, "desert", "jam"]})
    retired = guard_with({"parallel": [ROUNDS, "retire", "jam"]}, (3, 14), gone.world)
    play(gone.world, 1, 0.1)
    assert (gone.world.agents, gone.doing, gone.behaviour) == ((retired,), (), None)
    assert (retired.doing, retired.route.points[-1].tolist()) == (("retired",), [3, 18, 0])
    with pytest.raises(outwit.OutwitError, match="removed"):
        gone.behaviour = ROUNDS


@pytest.mark.parametrize(
    ("tree", "message"),
    [
        ({"use": "move_too"}, "did you mean 'move_to'"),
        ({"use": "move_to"}, "subject"),
        ({"use": "patrol", "subject": "beat", "sped": 1}, "did you mean 'speed'"),
        ({"use": "suppress", "durration": 1}, "did you mean 'duration'"),
        ({"use": "reposition", "pipeline": "cover/fihgt"}, "did you mean 'cover/fight'"),
        ({"use": "reposition", "pipeline": "utility/villager"}, "cover domain"),
        (3, "expected a preset's name, a path or a table"),
    ],
)
def test_a_faulty_tree_is_refused_and_changes_nothing(tree, message):
    guard = guard_with(ROUNDS)
    with pytest.raises(outwit.InputError, match=message):
        guard.behaviour = tree
    with pytest.raises(outwit.InputError, match=message):
        guard_with(tree, world=guard.world)
    assert (guard.behaviour, guard.world.agents) == (ROUNDS, (guard,))


def test_a_misspelt_subject_or_fact_is_refused_at_the_first_turn():
    for tree, meant in (
        ({"selector": ["wait", ROUNDS | {"subject": "baet"}]}, "beat"),
        ({"use": "wait", "when": {"sees_treat": True}}, "sees_threat"),
    ):
        with pytest.raises(outwit.GameDataError, match=f"did you mean '{meant}'"):
            guard_with(tree).world.update(0.1)


class Hunger(System):
    name = "hunger"

    def facts(self, agent):
        return {"hunger": 7}


@pytest.mark.parametrize(
    ("change", "before", "after"),
    [
        ({"use": "forgive"}, {"has_target": True}, {"has_target": False}),
        ({"use": "set", "key": "health", "value": 0}, {"data.health": 1}, {"data.health": 0}),
    ],
)
def test_a_condition_sees_what_the_node_before_it_changed(change, before, after):
    world, check = new_world(systems=[Hunger()]), {"id": "check", "when": after, "use": "wait"}
    tree = {"selector": [{"sequence": [{**change, "when": before}, check]}, {"use": count}]}
    guard = guard_with(None, world=world)
    guard.threats = [Actor((9, 3))]
    world.update(0.1)
    guard.behaviour = tree
    play(world, 0.1, 0.1)
    assert "thoughts" not in guard.actor.data
    assert guard.doing[-1] == "check"


def test_a_tree_and_a_pipeline_read_the_same_facts():
    world, player = new_world(systems=[Hunger()]), Actor((9, 3), data={"armour": 2})
    senses = Senses(notice_time=1, share_delay=0)
    guard = guard_with({"use": "wait"}, world=world, senses=senses)
    both = {"parallel": [{"id": "rest", "use": "wait"}, {"id": "nap", "use": "wait"}]}
    mate = guard_with(both, (20, 19), world, senses=senses)
    guard.threats = mate.threats = [player]
    Squad([guard, mate])

    def facts(agent, *names):
        for name in agent.facts.keys() - {"subjects"}:
            assert agent.context().fact(name) == agent.facts[name], name
        for name, live in agent.facts["subjects"].items():
            assert agent.context().known_facts()["subjects"][name] == live, name
        return [agent.context().fact(name) for name in names]

    play(world, 0.5, 0.1)
    names = ("glimpses_threat", "knows_threat", "sees_threat", "time_since_seen")
    assert facts(guard, *names) == [True, False, False, math.inf]
    assert facts(guard, "subjects.clue.distance", "subjects.target.count") == [6, 0]
    play(world, 5, 0.1)
    assert facts(guard, *names, "subjects.target.data.armour") == [False, True, True, 0, 2]
    assert facts(mate, *names, "time_since_squad_saw") == [False, True, False, math.inf, 0]
    squad = ("is_leader", "squad_size", "mates_doing.nap", "mates_doing.wait", "hunger")
    assert facts(guard, *squad) == [True, 2, 1, 0, 7]
    player.position = (1, 3)
    play(world, 2, 0.1)
    assert facts(guard, "time_since_seen", "subjects.target.distance") == pytest.approx([1.9, 6])


@pytest.fixture
def files(tmp_path):
    texts = {
        "well": 'domain = "cover"\nproviders = [{use = "at", subject = "well"}]',
        "go": 'id = "go"\nuse = "reposition"\npipeline = "well.toml"',
        "guard": 'sequence = [{use = "patrol", subject = "beat", speed = 4}]',
        "errand": 'sequence = [{use = "wait", seconds = 2}, {include = "go.toml"}]',
    }
    for name, text in texts.items():
        (tmp_path / f"{name}.toml").write_text(f"format = 1\n{text}")
    return tmp_path


def test_a_save_goes_on_with_its_own_copy_of_files_that_are_gone(files):
    guard = guard_with(files / "errand.toml")
    play(guard.world, 1, 0.1)
    save = json.dumps(guard.world.save())
    for path in files.iterdir():
        path.unlink()
    with pytest.warns(UserWarning, match=r"errand\.toml.*the save's copy"):
        [loaded] = World.load(json.loads(save), LEVEL).agents
    for each in (guard, loaded):
        play(each.world, 3, 0.1)
    assert loaded.doing == ("go",)
    assert place(loaded) == place(guard) != [3, 3]


def test_the_orders_of_a_node_that_has_left_the_file_are_undone(files):
    guard = guard_with(files / "guard.toml")
    play(guard.world, 1, 0.1)
    (files / "guard.toml").write_text('format = 1\nsequence = ["wait"]')
    [loaded] = reloaded(guard.world).agents
    assert (loaded.is_moving, loaded.actor.speed) == (True, 4)
    play(loaded.world, 0.3, 0.1)
    assert (loaded.doing, loaded.is_moving, loaded.actor.speed) == (("wait",), False, 2)


@pytest.mark.parametrize("clone", [copy.deepcopy, lambda each: pickle.loads(pickle.dumps(each))])
def test_a_copy_of_a_world_goes_on_alike(clone):
    guard = guard_with(GUARD, world=World(LEVEL, threads=False))
    guard.threats = [Actor((25, 10))]
    play(guard.world, 1, 0.1)
    twin = clone(guard)
    for each in (guard, twin):
        play(each.world, 6, 0.1)
    assert (place(twin), twin.doing) == (place(guard), guard.doing)
    assert twin.is_in_cover


@pytest.mark.parametrize("clone", [copy.deepcopy, lambda each: pickle.loads(pickle.dumps(each))])
def test_a_copy_takes_an_order_before_it_has_thought(clone):
    guard = guard_with({"use": "move_to", "subject": "well", "speed": 1})
    guard.world.update(0.1)
    ordered, removed = clone(clone(guard)), clone(guard)
    assert ordered.move_to((20, 3))
    removed.world.remove(removed)
    removed.world.update(0.1)
    assert (ordered.doing, ordered.actor.speed, removed.actor.speed) == (("ordered",), 2, 2)


def test_a_utility_walks_to_the_target_that_it_chose_among_a_subject_or_data():
    plenty = [{"use": "value", "of": "target.gold", "range": [0, 10]}]
    loot = {"use": "move_to", "subject": "target", "scorers": plenty}
    world = World(LEVEL)
    world.add(
        Landmark((6, 2), "chest", data={"gold": 1}), Landmark((20, 2), "chest", data={"gold": 9})
    )
    thief = TacticalAgent(
        world, Actor((2, 2)), behaviour={"utility": [loot | {"targets": "chest"}]}
    )
    rich, poor = Actor((20, 18)), Actor((8, 18))
    rich.gold, poor.gold = 9, 1
    body = Actor((5, 18), data={"marks": [poor, rich]})
    robber = TacticalAgent(world, body, behaviour={"utility": [loot | {"targets": "marks"}]})
    robber.threats = [poor]
    play(world, 0.3, 0.1)
    assert [each.route.points[-1, :2].tolist() for each in (thief, robber)] == [[20, 2], [20, 18]]


def test_a_utility_chases_the_weakest_known_threat_and_keeps_to_it_after_a_load():
    weak = [{"use": "value", "of": "target.health", "range": [1, 0]}]
    tree = {
        "utility": [{"use": "follow", "subject": "target", "targets": "threats", "scorers": weak}]
    }
    world = World(LEVEL)
    wolf = TacticalAgent(world, Actor((8, 3), team="wolves"), senses=Senses(), behaviour=tree)
    for x, health in [(10, 0.9), (25, 0.5), (1, 0.1)]:  # The last is behind the wolf.
        sheep = TacticalAgent(world, Actor((x, 2), team="sheep", data={"health": health}))
        if x > 1:
            wolf.inform(sheep.actor, sheep.actor.position)
    recording = world.record()
    play(world, 1, 0.1)
    loaded = reloaded(world)
    for each in (world, loaded):
        play(each, 1, 0.1)
    assert place(loaded.agents[0]) == place(wolf)
    assert wolf.actor.position[0] == pytest.approx(8 + 2 * 3.5, abs=0.6)
    assert [event.kind for event in recording.events(wolf)].count("order") == 1
    [choice] = [event.decision for event in recording.events(wolf) if event.decision]
    assert "agent 3" in str(choice.explain())


@pytest.mark.parametrize("action", ["reposition", "suppress", {"use": fetch}])
def test_a_node_fails_while_the_agent_is_off_the_floor(action):
    guard = guard_with({"selector": [action, {"id": "lost", "use": "wait"}]})
    guard.threats, guard.actor.position = [Actor((25, 10))], (-5, 5)
    play(guard.world, 0.3, 0.1)
    assert guard.doing == ("lost",)


def test_agents_that_walk_to_another_stop_beside_it_and_do_not_herd_it():
    world, tree = World(LEVEL), {"use": "move_to", "subject": "cart"}
    cart = TacticalAgent(world, Actor((8, 4)))
    escorts = [TacticalAgent(world, Actor((2.5, 2.5 + y)), behaviour=tree) for y in range(4)]
    for escort in escorts:
        escort.subjects["cart"] = cart
    play(world, 8, 0.05)
    assert math.dist(cart.actor.position[:2], (8, 4)) < 0.5
    assert all(math.dist(each.actor.position, cart.actor.position) <= 1.2 for each in escorts)
    assert not any(each.is_moving for each in escorts)


@pytest.mark.parametrize("order", ["retreat_to_hide", "retreat_to_hide_async", "perform"])
def test_a_callback_may_remove_an_agent_whose_tree_an_order_is_interrupting(order):
    guard = guard_with({"use": "move_to", "subject": "well"})
    world, guard.threats = guard.world, [Actor((25, 10))]
    world.update(0.1)
    guard.on_route_changed.append(lambda _: world.remove(guard))
    getattr(guard, order)(*["suppress"] * (order == "perform"))
    stood = place(guard)
    play(world, 0.5, 0.1)
    assert (world.agents, place(guard)) == ((), stood)
    assert (guard.is_moving, guard.is_searching, guard.is_acting) == (False, False, False)


def test_a_nodes_speed_passes_to_a_new_actor_and_each_gets_its_own_back():
    guard = guard_with({"use": "move_to", "subject": "well", "speed": 1})
    guard.world.update(0.1)
    on_foot, guard.actor = guard.actor, Actor((3, 3), speed=6)
    assert (on_foot.speed, guard.actor.speed) == (2, 1)
    guard.behaviour = None
    assert guard.actor.speed == 6
