"""Saving, loading and copying a world."""

import base64
import copy
import enum
import gc
import itertools
import json
import math
import os
import pickle
import re
import sys
import typing
import uuid
from collections import Counter, OrderedDict, defaultdict, deque

import attrs
import networkx as nx
import numpy as np
import pytest
import shapely
import zstandard

import outwit
from outwit.plugins.cover import (
    Actor,
    Door,
    Floor,
    Hazard,
    Landmark,
    Level,
    Link,
    Objective,
    Obstacle,
    Senses,
    Sound,
    Squad,
    System,
    TacticalAgent,
    Wait,
    World,
)
from outwit.plugins.utility import Chooser
from outwit.saving import Saveable
from tests.data import ROOT
from tests.scenes import shared_toolkit
from tests.skirmish import CALLBACKS, Skirmish, described, muster, state_of, yard

box = shapely.box
WALL = Obstacle(box(8, 4, 12, 5))


def field(*obstacles, **options):
    return Level([Floor(box(0, 0, 20, 20))], obstacles or [WALL], **options)


def reloaded(world, level=None, **options):
    text = json.dumps(world.save(), allow_nan=False)
    options = {"toolkit": shared_toolkit(), **options}
    return World.load(json.loads(text), level or world.level, **options)


def pickled(world):
    return pickle.loads(pickle.dumps(world))


each_copy = pytest.mark.parametrize("copy_of", [reloaded, pickled, copy.deepcopy])


def guard_in(world, **keys):
    guard = TacticalAgent(
        world, Actor((10, 2)), shared_toolkit().pipeline("cover/standard", **keys)
    )
    guard.threats = [Actor((10, 15))]
    return guard


def run(world, seconds):
    for _ in range(round(seconds * 10)):
        world.update(0.1)


@pytest.mark.parametrize("seed", [1, 2, 3])
def test_a_fight_goes_on_exactly_as_the_original_from_any_frame(seed):
    frames, ahead = 80, 20
    expected = Skirmish(muster(yard(), seed)).play(frames + ahead)
    game = Skirmish(muster(yard(), seed))
    stops = np.sort(np.random.default_rng(seed).choice(frames, 5, replace=False)).tolist()
    for stop, copy_of in zip(stops, [None, None, pickled, None, copy.deepcopy], strict=True):
        start = game.frame
        assert game.play(stop - start) == expected[start:stop], "saving changed the fight"
        game.leave()
        twin = copy_of(game.world) if copy_of else reloaded(game.world, yard())
        assert Skirmish(twin, stop).play(ahead) == expected[stop : stop + ahead]
        game = Skirmish(game.world, stop)


def test_a_fight_that_is_loaded_again_in_every_frame_is_the_same_fight():
    game = Skirmish(muster(level := yard(), 5))
    for frame in Skirmish(muster(yard(), 5)).play(25):
        game = Skirmish(reloaded(game.world, level), game.frame)
        assert game.play(1) == [frame]


def test_the_sample_of_format_1_loads_and_goes_on():
    save = json.loads((ROOT / "tests/samples/world-save-1.json").read_text())
    world = World.load(save, yard(), toolkit=shared_toolkit())
    assert (len(world.agents), world.data["squad"].members[0].senses.share_delay) == (5, 0.3)
    assert any(agent.is_searching for agent in world.agents)
    assert any(agent.is_acting for agent in world.agents)
    assert not set(world.level.obstacles) <= set(yard().obstacles)
    before = world.positions
    Skirmish(world, round(world.time * 10)).play(20)
    assert 1 < np.linalg.norm(world.positions - before, axis=1).max() <= 30


@each_copy
def test_a_search_goes_on_from_the_step_that_it_had_reached(copy_of):
    guard = guard_in(world := World(field(), threads=False))
    world.data["search"] = guard.retreat_to_hide_async()
    for _ in range(3):
        world.update(0.1, budget_work=40)
    twin, frames = copy_of(world), []
    guard.threats[0].position = twin.agents[0].threats[0].position = (10, 0.5)
    for each in (world, twin):
        assert each.agents[0].is_searching
        frames.append(
            next(
                n for n in range(999) if each.update(0, budget_work=10) or each.data["search"].done
            )
        )
    assert frames[0] == frames[1] > 0
    assert twin.data["search"].result == world.data["search"].result
    assert twin.data["search"].result.position[1] < 4, "it hides from where the threat was"


@pytest.mark.parametrize("preset", ["default", "fight", "flanker", "search"])
def test_searches_arrive_in_the_same_frames_with_a_worker_without_one_and_after_a_load(preset):
    def arrivals(world):
        frames = {}
        for frame in range(999):
            world.update(1 / 60)
            for agent in (each for each in world.agents if not each.is_searching):
                frames.setdefault(agent.id, (frame, described(agent.current_hiding_spot)))
            if len(frames) == len(world.agents):
                break
        assert len(frames) == len(world.agents)
        return frames

    def start(threads):
        world, threat = World(yard(), threads=threads), Actor((14, 1))
        world.add(Hazard((8, 10), radius=2))
        for x in range(2, 26, 4):
            agent = TacticalAgent(world, Actor((x, 19.5)), f"cover/{preset}", senses=Senses())
            agent.threats = [threat]
            agent.inform(threat, threat.position)
        for _ in range(8):
            world.update(0.25)
        for agent in world.agents:
            agent.reposition_async(agent.pipeline)
        world.update(1 / 60)
        return world

    expected, threaded = arrivals(start(False)), start(True)
    assert len({frame for frame, _ in expected.values()}) > 2
    twins = [reloaded(threaded), pickled(threaded)]
    assert [arrivals(each) for each in (threaded, *twins)] == [expected] * 3


@attrs.frozen
class Count(outwit.Action):
    upto: int = 3

    def perform(self, context, choice):
        for number in range(self.upto):
            yield number
            yield Wait(1)


@each_copy
def test_a_third_partys_generator_starts_again(copy_of):
    guard = guard_in(world := World(field()))
    guard.perform(Count(4))
    run(world, 1.5)
    twin, heard = copy_of(copy_of(world)), []
    for each in (world, twin):
        each.agents[0].on_command.append(heard.append)
        assert each.agents[0].is_acting
        run(each, 6)
        assert not each.agents[0].is_acting
    assert [each for each in heard if isinstance(each, int)] == [2, 3, 0, 1, 2, 3]


class Side(enum.Enum):
    LEFT, RIGHT = -1, 1


@attrs.frozen
class Taste:
    side: Side
    strength: float = 1.0


@attrs.frozen
class Leaning(outwit.Scorer):
    tastes: tuple[Taste, ...]

    def score(self, context, candidates):
        return 0.5 + self.tastes[0].side.value * (candidates.positions[:, 0] - 10) / 20


@attrs.frozen
class Steep(outwit.Curve):
    power: int

    def __call__(self, raw):
        return raw**self.power


@outwit.scorer(domain="cover")
def north(context, candidates, span=20.0):
    return candidates.positions[:, 1] / span


def test_a_pipeline_made_in_code_comes_back_with_the_games_own_components():
    scorers = [
        {"use": Leaning((Taste(Side.RIGHT),)), "id": "east", "weight": 9, "curve": Steep(3)},
        {"use": north, "span": 40},
    ]
    fallbacks = [{"id": "other", "scorers": [north(span=30)], "enabled": False}]
    guard = guard_in(world := World(field()), scorers=scorers, fallbacks=fallbacks)
    [twin] = reloaded(world).agents
    assert twin.pipeline.scorers == guard.pipeline.scorers
    assert twin.top_hiding_spots(5) == guard.top_hiding_spots(5)
    enabled = twin.pipeline.changed(outwit.Profile(fallbacks=[{"id": "other", "enabled": True}]))
    assert enabled.fallbacks["other"].scorers[-1].component == north(span=30)


def test_components_that_a_load_could_not_build_are_refused_when_saving():
    def made(value):
        return outwit.scorer(domain="cover", name="same")(
            lambda context, spots: [value] * len(spots)
        )

    @attrs.frozen
    class Calling(outwit.Scorer):
        function: object = print

        def score(self, context, candidates): ...

    first, _second = made(0), made(1)
    for scorer, message in (
        (first, "a later class has its name"),
        (Calling, r"Calling.parameters\['function'\]"),
    ):
        guard_in(world := World(field()), scorers=[scorer])
        with pytest.raises(outwit.InputError, match=message):
            world.save()


def test_data_comes_back_as_it_was_and_what_was_shared_still_is():
    guard = guard_in(world := World(field(markers=[Landmark((1, 1), "flag")])))
    team = {"name": "réd", "score": 2**70, "far": math.inf, 3: (1, [2.0, None]), "ref": {"list": 1}}
    guard.actor.data = guard.threats[0].data = team
    team["self"], team["health"] = team, np.float32(0.5)
    world.add(fire := Hazard((5, 5), duration=2))
    world.data = {"fire": fire, "guard": guard, "enemies": guard.threats}
    run(world, 1)
    twin = reloaded(world, level := field(markers=[Landmark((1, 1), "flag")]))
    [other] = twin.agents
    assert other.actor.data is other.threats[0].data is other.actor.data.pop("self") is not team
    assert repr(other.actor.data) == repr({k: v for k, v in team.items() if k != "self"})
    assert (twin.data["guard"], twin.data["enemies"] is other.threats) == (other, True)
    assert (twin.level, list(twin.surroundings.landmarks)) == (level, list(level.markers))
    assert list(twin.surroundings.hazards) == [twin.data["fire"]]
    run(twin, 1.1)
    assert not twin.surroundings.hazards


@pytest.mark.parametrize("value", [object(), len, b"x", box, Taste(Side.LEFT), np.array(["a"])])
def test_a_value_in_data_that_json_cannot_hold_is_refused_by_name(value):
    guard = guard_in(world := World(field()))
    guard.actor.data["kit"] = [0, {"gun": value}]
    with pytest.raises(outwit.InputError, match=r"Actor.data\['kit'\]\[1\]\['gun'\]: JSON cannot"):
        world.save()
    guard.actor.data.clear()
    world.add(Landmark((1, 1), "chest", data={"loot": value}))
    with pytest.raises(outwit.InputError, match=r"Landmark.data\['loot'\]"):
        world.save()


@pytest.mark.parametrize("is_on", [False, True])
def test_saving_and_loading_leave_the_cycle_collector_as_it_was(is_on):
    world = World(yard())
    (gc.enable if is_on else gc.disable)()
    try:
        World.load(world.save(), world.level)
        world.data["callback"] = print
        with pytest.raises(outwit.InputError):
            world.save()
        assert gc.isenabled() == is_on
    finally:
        gc.enable()


def test_an_agent_of_another_world_is_refused_by_name():
    (world := World(field())).data["boss"] = guard_in(World(field()))
    with pytest.raises(outwit.InputError, match=r"data\['boss'\]: the TacticalAgent is not in"):
        world.save()


@each_copy
def test_a_removed_agent_that_the_game_still_refers_to_comes_back_removed(copy_of):
    world = World(field(), threads=False, avoidance=True)
    boss = TacticalAgent(world, Actor((15, 15)), "cover/fight", may_open=True)
    escort = TacticalAgent(world, Actor((2, 2)))
    escort.subjects["leader"] = world.data["boss"] = boss.actor.data["mind"] = boss
    boss.subjects["escort"] = escort
    world.remove(boss)

    twin = copy_of(world)
    [follower], fallen = twin.agents, twin.data["boss"]
    assert follower.subjects["leader"] is fallen is fallen.actor.data["mind"]
    assert (fallen.world, fallen.may_open, fallen.subjects["escort"]) == (twin, True, follower)
    assert fallen.pipeline.description == boss.pipeline.description
    with pytest.raises(outwit.OutwitError, match="removed"):
        fallen.move_to((3, 3))
    for each in (world, twin):
        each.agents[0].reposition("cover/escort")
        run(each, 8)
    assert twin.positions.tolist() == world.positions.tolist()
    assert twin.positions.tolist() == [[2, 2, 0]]  # A removed leader is no subject.


@each_copy
def test_a_belief_that_the_game_keeps_stays_live(copy_of):
    guard = TacticalAgent(world := World(field()), Actor((2, 2)), senses=Senses())
    guard.threats = [thief := Actor((18, 18))]
    world.data["belief"] = guard.subjects["suspect"] = guard.belief(thief)

    twin = copy_of(world)
    [guard], belief = twin.agents, twin.data["belief"]
    guard.inform(guard.threats[0], (5, 6))
    assert belief.position.tolist() == [5, 6, 0]
    assert guard.context().subject("suspect").positions.tolist() == [[5, 6, 0]]
    twin.remove(guard)
    assert reloaded(twin).data["belief"].position is belief.position is None


def test_a_subject_may_be_the_values_of_a_dict():
    guard = guard_in(world := World(field()))
    guard.subjects["exits"] = {"north": (1, 19)}.values()
    assert reloaded(world).agents[0].subjects["exits"] == [(1, 19)]


@attrs.define(eq=False, slots=False)
class Soldier(Actor):
    rank: str = attrs.field(default="private", kw_only=True)


@attrs.frozen(eq=False)
class Scream(Sound):
    pitch: float = 1.0


class Sentry(TacticalAgent):
    pass


class Sprite(Actor):
    position = property(lambda self: self.rect[0], lambda self, at: vars(self).update(rect=[at]))


def test_the_games_subclasses_come_back_with_their_fields():
    world = World(field())
    Sentry(world, Soldier((1, 1), rank="major")).threats = [Sprite((3, 4))]
    world.add(Scream((2, 2), 7))
    twin = reloaded(world)
    [sentry] = twin.agents
    assert (type(sentry), sentry.actor.rank, twin.surroundings.sounds[0].pitch) == (
        Sentry,
        "major",
        7,
    )
    assert (type(sentry.threats[0]), sentry.threats[0].position.tolist()) == (Actor, [3, 4])


def test_a_chooser_keeps_its_inertia_and_its_cooldowns():
    @attrs.frozen
    class Food:
        name: str
        taste: float

    chooser = Chooser(
        {
            "domain": "utility",
            "settings": {"inertia": 0.2},
            "providers": [
                {"use": "option", "id": "eat", "targets": "food"},
                {"use": "option", "id": "shout", "cooldown": 5},
            ],
            "scorers": [
                {"use": "value", "of": "target.taste", "when": {"option": "eat"}},
                {"use": "value", "id": "loud", "of": "anger", "when": {"option": "shout"}},
            ],
        }
    )
    inputs = {"anger": 1, "food": [Food("pear", 0.5), Food("plum", 0.4)]}
    assert chooser.choose(inputs, 1).option == "shout"
    assert chooser.choose(inputs, 1).target.name == "pear"
    (world := World(field())).data["mind"] = chooser
    twin, inputs["food"][1] = reloaded(world).data["mind"], Food("plum", 0.6)
    assert (twin.last_decision, twin.choose(inputs, 1).target.name) == (None, "pear")
    assert twin.choose(inputs, 5).option == "shout"


def test_a_save_made_in_a_callback_loads():
    guard, saves = guard_in(world := World(field(), threads=False)), []
    for callbacks in (guard.on_search_started, guard.on_search_success, guard.on_arrived):
        callbacks.append(lambda *_: saves.append(world.save()))
    guard.retreat_to_hide_async()
    run(world, 8)
    assert len(saves) == 3
    for save in saves:
        run(twin := World.load(save, world.level, toolkit=shared_toolkit()), 8)
        assert twin.agents[0].is_in_cover


def listen(world, log):
    """Log every event. One callback gives an order, which outdates an event that is waiting."""
    for agent in world.agents:
        for name in CALLBACKS:
            getattr(agent, f"on_{name}").append(
                lambda *given, key=(name, agent.id): log.append((*key, *map(described, given)))
            )
    world.agents[1].on_search_success.append(lambda _: world.agents[1].move_to((2, 2)))


def play_unevenly(world, frame):
    world.update((0.1, 0.05, 0.2)[frame % 3], budget_work=(None, 4000)[frame % 2])
    return [state_of(agent, 1) for agent in world.agents]


@pytest.mark.parametrize("seed", [1, 4])
def test_a_fight_goes_on_exactly_from_a_save_made_in_any_callback(seed):
    game = Skirmish(world := muster(level := yard(), seed))
    game.play(35)
    game.leave()
    world.add(Hazard((12, 8), 2, duration=1.5))
    for agent in world.agents[:3]:
        agent.retreat_to_hide_async()
    for agent in world.agents[3:]:
        agent.patrol([(25, 3), (2, 20)])
    world.move_obstacle("crate 3", (0.5, -1))
    log, saves, frames = [], [], []
    listen(world, log)
    for agent, name in itertools.product(world.agents, CALLBACKS):
        getattr(agent, f"on_{name}").append(
            lambda *_: len(frames) < 4 and saves.append((len(frames), len(log), world.save()))
        )
    for frame in range(8):
        frames.append((play_unevenly(world, frame), len(log)))
    assert len(saves) > 6
    for stop, heard, save in saves:
        listen(twin := World.load(save, level, toolkit=shared_toolkit()), own := [])
        for frame in range(stop + 1, stop + 4):
            assert play_unevenly(twin, frame) == frames[frame][0]
            assert own == log[heard : frames[frame][1]]


class Sprites(System):
    name = "sprites"

    def step(self, dt):
        for agent in (agent for agent in self.world.agents if not agent.moves):
            agent.actor.position = agent.actor.position[:2] + agent.desired_velocity[:2] * dt


@pytest.mark.parametrize("moves", [True, False])
def test_walkers_that_reach_doors_and_goals_together_go_on_exactly_from_each_callback(moves):
    doors = [Door(box(8, y, 8.2, y + 5), name=str(y), opening_time=y / 50) for y in (0, 5, 10, 15)]
    world, saves, track = World(field(*doors), systems=[Sprites()]), [], []

    def step(world):
        world.update(0.1)
        return world.positions.tolist()

    for y in (2, 7, 12, 17):
        agent = TacticalAgent(world, Actor((6, y)), moves=moves, may_open=True)
        agent.patrol([(10, y), (6, y)])
        for callbacks in (agent.on_door_reached, agent.on_arrived):
            callbacks.append(lambda *_: saves.append((len(track), world.save())))
    while len(track) < 30:
        track.append(step(world))
    assert len(saves) >= 8
    for stop, save in saves[:8]:
        twin = World.load(save, world.level, systems=[Sprites()])
        assert [step(twin) for _ in range(8)] == track[stop + 1 : stop + 9]


def test_a_copy_keeps_callbacks_and_the_games_references():
    guard, arrivals = guard_in(world := World(field())), []
    guard.on_route_changed.append(arrivals.append)
    twin, other, heard = pickled((world, guard, arrivals))
    other.move_to((1, 1))
    assert (twin.agents, len(heard), arrivals, guard.is_moving) == ((other,), 1, [], False)


@pytest.mark.parametrize(
    "other",
    [
        field(Obstacle(box(8, 4, 12, 5.01))),
        field(attrs.evolve(WALL, name="wall")),
        field(Door(WALL.shape, name="wall")),
        field(WALL, WALL),
        field(markers=[Landmark((1, 1), "flag")]),
        field(headroom=2),
        Level([Floor(box(0, 0, 20, 20))], [WALL], [Link((1, 1), (9, 9))]),
    ],
)
def test_a_save_for_another_level_is_refused(other):
    with pytest.raises(outwit.InputError, match="another level"):
        World.load(World(field()).save(), other, toolkit=shared_toolkit())


def test_any_version_of_the_level_serves_to_load_with():
    door = Door(box(1, 1, 2, 2), name="door")
    world = World(field(door, WALL, Obstacle(box(3, 3, 4, 4), name="crate", layer="props")))
    TacticalAgent(world, Actor((9, 9)), may_open=world.level.doors.keys())
    before = world.save()
    world.open_door("door")
    world.remove_obstacle("crate")
    world.add_obstacle(Obstacle(box(15, 15, 25, 16)))
    earlier = World.load(before, world.level).level
    assert (len(earlier.obstacles), earlier.doors, earlier.bounds[2]) == (3, {"door": door}, 20)
    later = reloaded(world, earlier).level
    assert (later.obstacles, later.bounds[2]) == (world.level.obstacles, 25)


def test_the_games_own_sight_and_waypoints_are_passed_again():
    level, graph = field(), nx.path_graph([(10, 2), (2, 2), (2, 18)])
    services = {"navigation": graph, "sight": level.sight}
    guard = guard_in(world := World(level, threads=False, **services))
    guard.move_to((2, 18))
    guard.top_hiding_spots_async()
    for name in services:
        with pytest.raises(outwit.InputError, match=f"as `{name}`, its world had the game's own"):
            reloaded(world, **(services | {name: None}))
    run(twin := reloaded(world, **services), 8)
    assert twin.positions.tolist() == [[2, 18, 0]]


def test_another_json_library_may_sort_the_keys_and_drop_the_zeros():
    guard = guard_in(world := World(field()))
    guard.retreat_to_hide()
    text = json.dumps(world.save(), sort_keys=True)
    save = json.loads(text, parse_float=lambda s: int(float(s)) if s.endswith(".0") else float(s))
    run(twin := World.load(save, world.level), 5)
    run(world, 5)
    assert twin.positions.tolist() == world.positions.tolist()


def edited(save, old, new):
    text = json.dumps(save)
    assert old in text
    return json.loads(text.replace(old, new, 1))


def test_a_save_that_is_not_whole_is_refused_and_imports_nothing():
    guard_in(world := World(field()), scorers=[north])
    save = world.save()
    for data, message in (
        (json.dumps(save), "expected the table that `save` returned"),
        ({}, "expected the table"),
        (save | {"format": 3}, "needs a newer outwit"),
        (save | {"objects": save["objects"][:-1]}, "refers to object"),
        (save | {"systems": {}}, "lacks the section 'scene'"),
        (edited(save, '"$kind": "actor"', '"$kind": "Popen"'), "unknown kind of object 'Popen'"),
        (edited(save, f"{__name__}:north", "this:north"), "needs the class 'this:north"),
        (edited(save, '"last_id"', '"find"'), "systems.agents: unknown key 'find'"),
        (edited(save, '"float64"', '"O"'), "expected numbers"),
    ):
        with pytest.raises(outwit.InputError, match=message):
            World.load(data, world.level, toolkit=shared_toolkit())
    assert "this" not in sys.modules


def test_the_sample_of_format_2_loads_and_goes_on():
    save = json.loads((ROOT / "tests/samples/world-save-2.json").read_text())
    world = World.load(save, yard(), toolkit=shared_toolkit())
    assert (len(world.agents), world.data["squad"].members[0].senses.share_delay) == (5, 0.3)
    before = world.positions
    Skirmish(world, round(world.time * 10)).play(20)
    assert 1 < np.linalg.norm(world.positions - before, axis=1).max() <= 30


def test_a_save_holds_no_private_name():
    game = Skirmish(muster(yard(), 2))
    game.play(40)
    assert not re.findall(r'"_\w+"|"outwit\.', json.dumps(game.world.save()))


def without_exact(node):
    if isinstance(node, dict):
        return {key: without_exact(each) for key, each in node.items() if key != "exact"}
    return list(map(without_exact, node)) if isinstance(node, list) else node


def test_a_release_may_drop_all_that_is_only_for_an_exact_continuation():
    game = Skirmish(muster(yard(), 1))
    game.play(45)
    world, twin = game.world, World.load(without_exact(game.world.save()), yard())
    for name in ("is_moving", "is_acting", "is_searching", "time_in_cover", "id"):
        assert [getattr(a, name) for a in twin.agents] == [getattr(a, name) for a in world.agents]
    assert twin.positions.tolist() == world.positions.tolist()
    Skirmish(twin, game.frame).play(20)


def slots_in(node):
    for key, each in enumerate(node) if isinstance(node, list) else node.items():
        yield node, key
        if isinstance(each, list | dict):
            yield from slots_in(each)


def damage(save, rng):
    """Change, delete or copy one value anywhere in a save, or one number in one of its arrays."""
    slots = list(slots_in(save))
    arrays = [node for node, key in slots if key == "zstd" and math.prod(node["shape"])]
    junk = [0, 1, -1, 2, 7, 10**6, -(10**9), 1e12, 1e300, 0.5, None, True, "", "x", [], {}]
    if rng.random() < 0.35:
        node = arrays[rng.integers(len(arrays))]
        array = np.frombuffer(zstandard.decompress(base64.b64decode(node["zstd"])), node["type"])
        array, extremes = array.copy(), [0, 1, -1, 3, 100, 1e6, -1e9, 1e12, math.nan, math.inf]
        with np.errstate(all="ignore"):
            array[rng.integers(len(array))] = np.array(rng.choice(extremes)).astype(array.dtype)
        node["zstd"] = base64.b64encode(zstandard.compress(array.tobytes())).decode()
        return
    # Most of a save's values are in its pipelines, which have tests of their own.
    slots = slots if rng.random() < 0.5 else list(slots_in(save["systems"]))
    (node, key), (other, its_key) = (slots[rng.integers(len(slots))] for _ in range(2))
    match rng.integers(4):
        case 0:
            del node[key]
        case 1:
            node[key] = copy.deepcopy(other[its_key])
        case _:
            node[key] = junk[rng.integers(len(junk))]


@pytest.mark.parametrize("seed", range(int(os.environ.get("OUTWIT_FUZZ", "2"))))
def test_an_edited_save_loads_and_runs_or_is_refused(seed):
    game, rng = Skirmish(muster(level := yard(), seed)), np.random.default_rng(seed)
    game.play(50)
    text, outcomes = json.dumps(game.world.save()), set()
    for _ in range(120):
        damage(save := json.loads(text), rng)
        try:
            world = World.load(save, level, toolkit=shared_toolkit())
            run(world, 0.5)
            for agent in world.agents:
                agent.senses and agent.context().whereabouts()
            world.save()
            outcomes.add("ran")
        except outwit.InputError:
            outcomes.add("refused")
    assert outcomes == {"ran", "refused"}


class Mood(enum.IntEnum):
    CALM = 1


class Kit(typing.NamedTuple):
    rounds: int
    spare: list


class Rifle(Saveable):
    unsaved = ("sprite",)

    def __init__(self, owner):
        self.owner, self.sprite = owner, object()


def as_javascript(text):
    """Whole floats lose their point, and keys are sorted."""
    data = json.loads(text, parse_float=lambda s: int(n) if (n := float(s)) % 1 == 0 else n)
    return json.loads(json.dumps(data, sort_keys=True))


def as_godot(text):
    """Every number is a float."""
    return json.loads(text, parse_int=float)


@pytest.mark.parametrize("read", [json.loads, as_javascript, as_godot])
def test_values_keep_their_types_and_order_through_any_json_library(read):
    values = [1, 1.0, -0.0, 2**53 + 1, 1e300, math.nan, {"b": 1, "a": 2, "10": 3, "$ref": 4}]
    values += [Mood.CALM, Side.LEFT, Kit(3, [2.0]), {Mood.CALM: {1}}, frozenset("a"), ((), [])]
    values += [Counter(b=2, a=1), defaultdict(list, k=[1]), OrderedDict(z=1), deque([1], 3)]
    values += [np.arange(6).reshape(2, 3), np.array([1.0, 2.5]), np.float32(2), np.bool_(True)]
    values += [uuid.UUID(int=7), "\ud800é"]
    (world := World(field(), seed=2**60 + 1)).data["values"] = values
    twin = World.load(read(json.dumps(world.save(), allow_nan=False)), world.level)
    assert (repr(twin.data["values"]), twin.seed) == (repr(values), world.seed)


@pytest.mark.parametrize("read", [as_javascript, as_godot])
def test_a_fight_goes_on_exactly_through_any_json_library(read):
    game = Skirmish(muster(yard(), 2))
    game.play(30)
    twin = World.load(read(json.dumps(game.world.save())), yard(), toolkit=shared_toolkit())
    assert Skirmish(twin, 30).play(10) == game.play(10)


def test_chains_of_references_may_be_of_any_length():
    world, actors, nested = World(field()), [Actor((1, 1)) for _ in range(3000)], []
    for actor, ahead in itertools.pairwise(actors):
        actor.data["ahead"], nested = Rifle(ahead), [nested]
    world.data = {"first": actors[0], "nested": nested}
    data, count = reloaded(world).data, 0
    actor, nested = data["first"], data["nested"]
    while nested:
        actor, nested, count = actor.data["ahead"].owner, nested[0], count + 1
    assert (count, actor.data) == (2999, {})


def test_attributes_that_the_game_has_added_come_back_or_are_refused_by_name():
    world = World(field())
    sentry = Sentry(world, Soldier((1, 1)))
    squad = world.data["squad"] = Squad([sentry])
    world.score, sentry.mood, sentry.actor.health, squad.motto = 3, Mood.CALM, 7, "on!"
    sentry.actor.rifle = Rifle(sentry)
    twin = reloaded(world)
    [other] = twin.agents
    assert (twin.score, other.mood, other.actor.health, other.squad.motto) == (3, 1, 7, "on!")
    assert vars(other.actor.rifle) == {"owner": other}
    sentry.image = object()
    with pytest.raises(outwit.InputError, match=r"Sentry\.image: JSON cannot hold"):
        world.save()
    sentry.unsaved = ("image", "unsaved")
    assert not hasattr(reloaded(world).agents[0], "image")


def test_the_data_of_a_levels_landmark_comes_back():
    world = World(field(markers=[Landmark((1, 1), "ammo", data={"rounds": 30})]))
    world.surroundings.landmarks[0].data["rounds"] = 4
    twin = reloaded(world, field(markers=[Landmark((1, 1), "ammo", data={"rounds": 30})]))
    assert twin.surroundings.landmarks[0].data == {"rounds": 4}


@pytest.mark.parametrize("edit", [{"radius": 9}, {"position": (3, 3)}, {"duration": 5}])
def test_a_level_whose_markers_were_edited_is_refused(edit):
    hazard = Hazard((15, 15), 2)
    save = World(field(markers=[hazard])).save()
    with pytest.raises(outwit.InputError, match="another level"):
        World.load(save, field(markers=[attrs.evolve(hazard, **edit)]))


@pytest.mark.parametrize("avoidance", [False, True])
def test_a_save_in_one_arrival_keeps_every_patrol_and_the_other_arrivals(avoidance):
    world, saves, arrivals = World(field(), threads=False, avoidance=avoidance), [], []
    for y in (10, 15):
        TacticalAgent(world, Actor((2, y))).patrol([(9, y), (2, y)])
    world.agents[0].on_arrived.append(lambda: saves.append(world.save()))
    while not saves:
        world.update(0.1)
    twin = World.load(saves[0], world.level)
    for agent in twin.agents:
        agent.on_arrived.append(lambda agent=agent: arrivals.append(agent.id))
    for each in (world, twin):
        run(each, 1)
    assert (arrivals, twin.time) == ([2], world.time)
    assert twin.positions.tolist() == world.positions.tolist()


def test_a_save_in_the_first_retreat_of_a_squad_keeps_the_others():
    world, saves = World(field(), threads=False), []
    squad = Squad(TacticalAgent(world, Actor((x, 12)), "cover/standard") for x in (8, 12))
    for agent in squad.members:
        agent.threats = [Actor((10, 19))]
    squad.leader.on_search_started.append(lambda: saves.append(world.save()))
    squad.take_cover()
    run(twin := World.load(saves[0], world.level), 10)
    assert [agent.is_in_cover for agent in twin.agents] == [True, True]


def test_a_chooser_keeps_the_identity_of_a_target_that_is_saved():
    rules = {
        "domain": "utility",
        "settings": {"inertia": 0.2},
        "providers": [{"use": "option", "id": "eat", "targets": "food"}],
        "scorers": [{"use": "value", "of": "target.distance", "range": [30, 0]}],
    }
    world = World(field())
    world.data = {
        "mind": Chooser(rules),
        "food": [{"name": "fig", "distance": d} for d in (10, 11)],
    }
    world.data["mind"].choose(world.data)
    data = reloaded(world).data
    data["food"][1]["distance"] = 9
    assert data["mind"].choose(data).target is data["food"][0]


def test_a_walker_that_waits_for_a_new_route_is_saved():
    world = World(field(), threads=False)
    for y in (10, 15):
        TacticalAgent(world, Actor((2, y))).move_to((18, y))
    for agent in world.agents:
        agent.actor.position = agent.actor.position + (1, 1, 0)
    world.update(0.1, budget_work=0)
    run(twin := reloaded(world), 6)
    assert twin.positions[:, :2].tolist() == [[18, 10], [18, 15]]


def test_a_walker_that_is_opening_a_door_goes_on_exactly():
    door = Door(box(7, 4, 8, 5), name="door", opening_time=1)
    world = World(field(Obstacle(box(7, 0, 8, 4)), Obstacle(box(7, 5, 8, 20)), door))
    TacticalAgent(world, Actor((5.5, 4.5)), may_open=True).move_to((12, 2))
    run(world, 0.5)
    twin = reloaded(world)
    for _ in range(15):
        world.update(0.1)
        twin.update(0.1)
        assert twin.positions.tolist() == world.positions.tolist()
    assert world.positions[0, 0] > 8


def test_a_marker_that_a_load_would_refuse_is_refused_when_saving():
    (world := World(field())).add(Objective((1, 1), id=1.5))
    with pytest.raises(outwit.InputError, match="id: expected a whole number or text"):
        world.save()
