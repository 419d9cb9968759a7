"""A game's own systems, and the order in which a world calls them."""

import json

import pytest
import shapely

import outwit
from outwit.plugins.cover import Actor, Floor, Hazard, Level, Obstacle, System, TacticalAgent, World

LEVEL = Level([Floor(shapely.box(0, 0, 20, 20))], [Obstacle(shapely.box(8, 8, 12, 9))])


class Hunger(System):
    name, version = "hunger", 2

    def __init__(self):
        self.of = {}

    def agent_added(self, agent):
        self.of[agent] = 0.0

    def agent_removed(self, agent):
        del self.of[agent]

    def step(self, dt):
        self.of = {agent: value + dt for agent, value in self.of.items()}

    def facts(self, agent):
        return {"hunger": self.of[agent]}


class Log(System):
    name = "log"

    def __init__(self):
        self.calls = []

    def agent_added(self, agent):
        self.calls.append(("added", agent.id, agent.moves, agent.pipeline.name))

    def agent_removed(self, agent):
        self.calls.append(("removed", agent.id, agent.is_moving))

    def agent_event(self, agent, name, *arguments):
        self.calls.append((name, agent.id))

    def actor_added(self, actor):
        self.calls.append("actor")

    def markers_added(self, markers):
        self.calls.append(len(markers))

    def level_changed(self, before, added):
        self.calls.append((len(before.obstacles), len(added)))


def test_a_system_hears_of_agents_events_and_changes():
    world = World(LEVEL, systems=[log := Log()])
    first, second = (TacticalAgent(world, Actor((x, 2)), moves=x < 3) for x in (2, 5))
    first.move_to((2, 3))
    world.update(1)
    world.add(Actor((1, 1)), Hazard((18, 18), 1))
    world.add_obstacle(Obstacle(shapely.box(15, 1, 16, 2)))
    second.move_to((5, 5))
    world.remove(second, second)
    assert world.system("log") is log
    assert log.calls == [
        ("added", 1, True, "cover/default"),
        ("added", 2, False, "cover/default"),
        *(("route_changed", 1), ("arrived", 1), "actor", 1, (1, 1), ("route_changed", 2)),
        ("removed", 2, True),
    ]


def test_systems_step_in_the_stated_order():
    class Early(System):
        name, before = "early", "movement"

        def step(self, dt):
            self.seen = self.world.positions[0, 0]

    world = World(LEVEL, avoidance=True, systems=[Hunger(), early := Early()])
    assert [each.name for each in world.systems] == [
        *("scene", "bodies", "agents", "spots", "routes", "searches", "avoidance", "early"),
        *(
            "movement",
            "facing",
            "actions",
            "tactics",
            "formations",
            "perception",
            "teams",
            "targeting",
            "weapons",
            "behaviours",
            "events",
            "hunger",
        ),
    ]
    TacticalAgent(world, Actor((2, 2))).move_to((9, 2))
    world.update(1)
    assert (early.seen, world.positions[0, 0]) == (2, pytest.approx(5.5))


def test_pipelines_read_a_systems_facts_and_data_beats_them():
    world = World(LEVEL, systems=[Hunger()])
    agent = TacticalAgent(world, Actor((2, 2)))
    world.update(3)
    assert (agent.context().fact("hunger"), agent.actor.data) == (3, {})
    agent.actor.data["hunger"] = 1
    assert agent.context().fact("hunger") == 1


def test_a_system_with_no_save_method_keeps_its_attributes():
    world = World(LEVEL, systems=[Hunger()])
    first, _ = (TacticalAgent(world, Actor((x, 2))) for x in (2, 5))
    world.update(2)
    world.remove(first)
    TacticalAgent(world, Actor((9, 2)))
    twin = World.load(json.loads(json.dumps(world.save())), LEVEL, systems=[Hunger()])
    assert {agent.id: value for agent, value in twin.system("hunger").of.items()} == {2: 2, 3: 0}
    assert TacticalAgent(twin, Actor((1, 1))).id == 4


def test_a_save_needs_its_systems_and_gives_each_the_version_that_it_saved():
    class Newer(Hunger):
        version = 3

        def load(self, data, version):
            self.loaded = version

    class Older(Hunger):
        version = 1

    save = World(LEVEL, systems=[Hunger()]).save()
    assert World.load(save, LEVEL, systems=[Newer(), Log()]).system("hunger").loaded == 2
    with pytest.raises(outwit.InputError, match="needs the system 'hunger'"):
        World.load(save, LEVEL)
    with pytest.raises(outwit.InputError, match="version 2 of the system 'hunger'"):
        World.load(save, LEVEL, systems=[Older()])


def test_a_system_that_raises_leaves_the_others_their_frame():
    class Broken(System):
        name, before = "broken", "scene"

        def step(self, dt):
            raise KeyError("oops")

    world = World(LEVEL, systems=[Broken()])
    with pytest.raises(KeyError, match="oops"):
        world.update(1)
    assert world.time == 1


def test_a_plugin_offers_a_system_by_name():
    class Plugin:
        @outwit.hookimpl
        def outwit_systems(self):
            return [Hunger]

    toolkit = outwit.Toolkit([Plugin()])
    assert type(World(LEVEL, systems=["hunger"], toolkit=toolkit).system("hunger")) is Hunger
    with pytest.raises(outwit.InputError, match="unknown system 'hungre'; did you mean 'hunger'"):
        World(LEVEL, systems=["hungre"], toolkit=toolkit)


def system(**members):
    return type("Mine", (System,), members)()


@pytest.mark.parametrize(
    ("systems", "message"),
    [
        ("hunger", "expected a list"),
        ([Hunger], r"expected a System\(\) or its name"),
        ([system()], "Mine needs name"),
        ([system(name="scene")], "two are called 'scene'"),
        ([system(name="mine", before="movment")], "did you mean 'movement'"),
        ([system(name="a", before="b"), system(name="b", before="a")], "a cycle"),
        ([system(name="mine", world=1)], "in another world"),
    ],
)
def test_a_wrong_system_is_refused(systems, message):
    with pytest.raises(outwit.InputError, match=message):
        World(LEVEL, systems=systems)


def test_a_system_is_asked_for_facts_only_about_agents_that_it_knows():
    class Reader(System):
        name = "reader"

        def agent_added(self, agent):
            seen.append(agent.facts.get("hunger", "none") if "time" in list(agent.facts) else None)

        agent_removed = agent_added

    @outwit.action(domain="cover")
    def starve(agent):
        seen.append(agent.facts["hunger"])
        agent.world.remove(agent)

    seen, world = [], World(LEVEL, systems=[Reader(), Hunger()])
    tree = {"sequence": [{"use": starve}, {"use": "wait", "when": {"hunger": 0}}]}
    TacticalAgent(world, Actor((2, 2)), behaviour=tree)
    world.update(0.1)
    assert (seen, world.agents) == (["none", 0.0, "none"], ())


def test_saved_data_wins_over_a_systems_starting_values():
    class Health(System):
        name = "health"

        def actor_added(self, actor):
            actor.data |= {"health": 100, "armour": 5}

        def agent_added(self, agent):
            self.actor_added(agent.actor)

    world = World(LEVEL, systems=[Health()])
    world.data["actors"] = actors = [TacticalAgent(world, Actor((2, 2))).actor, Actor((5, 5))]
    world.add(actors[1])
    for actor in actors:
        actor.data = {"health": 3}
    loaded = World.load(json.loads(json.dumps(world.save())), LEVEL, systems=[Health()])
    assert [actor.data for actor in loaded.data["actors"]] == [{"health": 3, "armour": 5}] * 2
