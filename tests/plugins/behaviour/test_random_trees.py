"""Seeded random trees against a plain reference, against py_trees, and across a save."""

import itertools
import json
import random

import attrs
import pytest

from outwit.plugins.behaviour import Brain, Status, Task
from tests.trees import act, peer_tree

FACTS = ("a", "b", "c", "d")


def random_tree(rng, guards=0.4, failures=0.3, kinds=("selector", "sequence"), extras=False):
    labels = itertools.count()

    def node(depth):
        if depth == 4 or (depth and rng.random() < 0.4):
            table = {"use": "act", "label": str(next(labels)), "ticks": rng.randrange(4)}
            table["ok"] = rng.random() >= failures
        else:
            kind = rng.choice(kinds)
            table = {kind: [node(depth + 1) for _ in range(rng.randint(1, 3))]}
            for child in table.get("utility", ()):
                child["scorers"] = [{"use": "value", "of": rng.choice(FACTS)}]
                child |= {"targets": rng.choice(["named", "bare"])} if rng.random() < 0.4 else {}
        if rng.random() < guards:
            table["when"] = {rng.choice(FACTS): True}
        for key, value in (("cooldown", 0.3), ("timeout", 0.4), ("repeat", 2)) * extras:
            table |= {key: value} if rng.random() < 0.15 else {}
        return table

    return node(0)


def histories(rng, ticks=40):
    facts = dict.fromkeys(FACTS, True)
    for _ in range(ticks):
        yield (facts := {name: value != (rng.random() < 0.2) for name, value in facts.items()})


def reference(node, character):
    """A node as a generator, straight from the rules in the docs."""
    body = reference_body(node, character)
    try:
        while holds(node, character):
            next(body)
            yield
    except StopIteration as end:
        return end.value
    finally:
        body.close()
    return False


def holds(node, character):
    return all(character[fact] for fact in node.get("when", ()))


def first_actions(nodes, character):
    found = set()
    for node in (node for node in nodes if holds(node, character)):
        below = node.get("selector") or node.get("sequence", [])[:1]
        found |= first_actions(below, character) if below else {node["label"]}
    return found


def reference_body(node, character):
    if "use" in node:
        return (yield from act(character, node["label"], node["ticks"], node["ok"]))
    if "sequence" in node:
        for child in node["sequence"]:
            if not (yield from reference(child, character)):
                return False
        return True
    children, row = node["selector"], 0
    while row < len(children):
        child = reference(children[row], character)
        try:
            while True:
                next(child)
                before = first_actions(children[:row], character)
                yield
                now = [first_actions([each], character) for each in children[:row]]
                if new := [n for n in range(row) if now[n] - before]:
                    row = new[0]
                    break
        except StopIteration as end:
            if end.value:
                return True
            row += 1
        finally:
            child.close()
    return False


def test_actions_run_and_are_closed_in_the_order_of_a_plain_reference():
    interruptions = 0
    for seed in range(300):
        tree = random_tree(rng := random.Random(seed))
        ours, plain = {"log": []}, {"log": []}
        brain, steps = Brain(tree, [act]), reference(tree, plain)
        for facts in histories(rng):
            ours.update(facts)
            plain.update(facts)
            try:
                next(steps)
                expected = Status.RUNNING
            except StopIteration as end:
                expected = Status.SUCCESS if end.value else Status.FAILURE
                steps = reference(tree, plain)
            assert (brain.tick(ours), ours["log"]) == (expected, plain["log"]), seed
        interruptions += sum("closed" in line for line in ours["log"])
    assert interruptions > 500


@pytest.mark.parametrize("is_reactive", [False, True])
def test_actions_run_in_the_order_of_py_trees(is_reactive):
    """With no `when`, a selector is py_trees' with memory; if only `when`s fail, without."""
    for seed in range(100):
        rng = random.Random(seed)
        if is_reactive:
            branches = [random_tree(rng, guards=0, failures=0) for _ in range(4)]
            guarded = [each | {"when": {rng.choice(FACTS): True}} for each in branches]
            tree = {"selector": [{"selector": guarded[:2]}, *guarded[2:]]}
        else:
            tree = random_tree(rng, guards=0)
        ours, theirs = {"log": []}, {"log": []}
        brain, peer = Brain(tree, [act]), peer_tree(tree, theirs, not is_reactive)
        for facts in histories(rng, 30):
            ours.update(facts)
            theirs.update(facts)
            peer.tick_once()
            assert brain.tick(ours).name == peer.status.name, seed
        assert [line for line in ours["log"] if "closed" not in line] == theirs["log"] != [], seed


@attrs.frozen
class Resumable(Task):
    label: str
    ticks: int
    ok: bool

    def start(self, tick):
        return [self.ticks]

    def step(self, tick, state):
        tick.character["log"].append(self.label)
        state[0] -= 1
        return Status.RUNNING if state[0] >= 0 else Status.SUCCESS if self.ok else Status.FAILURE

    def stop(self, tick, state):
        tick.character["log"].append(f"{self.label} closed")

    def to_save(self, tick, state):
        return state


def test_a_brain_that_is_saved_and_loaded_at_every_tick_goes_on_exactly():
    kinds = ("selector", "sequence", "parallel") * 2 + ("utility",)
    for seed in range(60):
        tree = random_tree(rng := random.Random(seed), 0.25, 0.2, kinds, extras=True)
        targets = {"named": [{"id": 1}, {"id": 2}], "bare": [{"x": 1}, {"x": 2}]}
        whole, broken = {"log": [], **targets}, {"log": [], **targets}
        brain = Brain(tree, {"act": Resumable}, seed=seed)
        data = brain.to_save()
        for facts in histories(rng, 25):
            whole.update(facts)
            broken.update(facts)
            loaded = Brain(brain.behaviour)
            loaded.from_save(json.loads(json.dumps(data)))
            assert loaded.doing == brain.doing, seed
            assert loaded.tick(broken, 0.1) is brain.tick(whole, 0.1), seed
            data = loaded.to_save()
            assert (broken, data) == (whole, brain.to_save()), seed
