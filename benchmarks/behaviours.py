"""A tick of a behaviour tree, beside the same tree in py_trees; and trees in a world."""

import functools
import random
from collections import deque

from py_trees.behaviour import Behaviour as PeerBehaviour
from py_trees.common import Status
from py_trees.composites import Selector, Sequence

from benchmarks.crowds import detour_frame, frame_times, populated, scene_called, set_off, step
from benchmarks.report import run
from benchmarks.timing import best, mean_time, peak_bytes
from outwit.plugins.behaviour import Behaviour, Brain, Host
from tests.trees import act, peer_tree

FACTS = ("is_hurt", "sees_enemy", "hears_noise", "is_hungry", "is_tired")
GUARD = {
    "selector": [
        {"id": "flee", "when": {"health": {"below": 0.3}}, "use": "reposition"},
        {
            "id": "fight",
            "when": {"is_threatened": True},
            "sequence": [{"use": "reposition", "pipeline": "cover/fight"}, "peek_and_shoot"],
        },
        {"id": "go", "sequence": [{"use": "move_to", "subject": "goal"}, "wait"]},
    ]
}
CALM = dict.fromkeys(FACTS, False)


class PeerFunction(PeerBehaviour):
    def __init__(self, function, character):
        super().__init__(function.__name__)
        self.function, self.character = function, character

    def update(self):
        return Status.SUCCESS if self.function(self.character) else Status.FAILURE


def tree_of(ticks):
    """20 nodes: a selector of five guarded sequences of two actions, and one of three."""

    def sequence(count):
        return {"sequence": [{"use": "act", "label": "a", "ticks": ticks}] * count}

    return {"selector": [*(sequence(2) | {"when": {fact: True}} for fact in FACTS), sequence(3)]}


def character():
    return CALM | {"log": deque(maxlen=1)}


def beside_peer(ticks, changes):
    """The microseconds of our tick and of py_trees', with these changes of facts before each."""
    ours, theirs = character(), character()
    brain, peer = Brain(tree_of(ticks), {"act": act}), peer_tree(tree_of(ticks), theirs)

    def tick(facts):
        ours.update(facts)
        brain.tick(ours, 0.1)

    def peer_tick(facts):
        theirs.update(facts)
        peer.tick_once()

    return [1e3 * each for each in best(mean_time(tick, changes), mean_time(peer_tick, changes))]


def ticking(report):
    rng, still = random.Random(0), [{}] * 2000
    changing = [{fact: rng.random() < 0.15 for fact in FACTS} for _ in still]
    for name, ticks, changes in (
        ("A tick of 20 nodes with nothing changed, to py_trees'", 50, still),
        ("With facts that change at every tick", 50, changing),
        ("With actions that end at once", 0, still),
    ):
        report.ratio(name, *beside_peer(ticks, changes), "µs", at_most=0.1)


def visiting_all(report):
    """Each test and each action is a leaf with a function, and every node runs in every tick."""

    def test(character):
        return character["is_hurt"]

    def work(character):
        return True

    def leaf(function):
        return PeerFunction(function, facts)

    facts, ticks = character(), range(2000)
    branch = {"sequence": ["work", "test"]}
    brain = Brain({"selector": [*[branch] * 6, "work"]}, [test, work])
    branches = [Sequence("branch", True, [leaf(work), leaf(test)]) for _ in range(6)]
    peer = Selector("root", False, [*branches, leaf(work)])
    times = best(
        mean_time(lambda _: brain.tick(facts, 0.1), ticks),
        mean_time(lambda _: peer.tick_once(), ticks),
    )
    name = "With all 20 nodes run, and 13 functions called"
    report.ratio(name, *(1e3 * each for each in times), "µs", at_most=0.1)


def crowd(report):
    behaviour, people = Behaviour(tree_of(50), Host([act])), [character() for _ in range(1000)]
    pairs = []

    def start():
        pairs.extend((Brain(behaviour), each) for each in people)
        for brain, each in pairs:
            brain.tick(each, 0.1)

    size = peak_bytes(start) / len(people)
    (each,) = best(mean_time(lambda pair: pair[0].tick(pair[1], 0.1), pairs))
    report.figure("A tick of each of 1,000 brains", each * len(pairs), "ms")
    report.figure("The memory of one brain", size, "bytes")


def choosing(report):
    needs = {"hunger": 0.2, "thirst": 0.7, "boredom": 0.4}
    children = [{"id": n, "use": "wait", "scorers": [{"use": "value", "of": n}]} for n in needs]
    brain = Brain({"utility": children})
    (each,) = best(mean_time(lambda facts: brain.tick(facts, 0.1), [needs] * 200))
    report.figure("A tick of a utility node with 3 children", 1e3 * each, "µs")


def in_a_world(report):
    """The walkers of `streets` go to the same goals, on the game's orders and on a guard's tree."""
    scene = scene_called("streets")

    def walking(behaviour):
        world = populated(scene)
        if behaviour is None:
            set_off(world, scene)
        for agent, goal in zip(world.agents, scene.goals.tolist(), strict=True):
            agent.actor.data["health"], agent.subjects["goal"] = 1.0, tuple(goal)
            agent.behaviour = behaviour
        # Trees set their agents off a few in each frame. Both crowds are timed once all walk.
        while world.time < 4:
            step(world)
        assert behaviour is None or all(agent.doing for agent in world.agents)
        return frame_times(functools.partial(step, world))[0]

    ordered, thinking, theirs = best(
        lambda: walking(None), lambda: walking(GUARD), detour_frame, rounds=3
    )
    name = "What behaviours add to a frame of 1,000 walkers, to DetourCrowd"
    report.ratio(name, thinking - ordered, theirs, at_most=0.5)


if __name__ == "__main__":
    run([ticking, visiting_all, crowd, choosing, in_a_world])
