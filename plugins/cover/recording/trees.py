"""An agent's behaviour tree at the moment when it took up something else, and why it did."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any, NamedTuple

from outwit import Decision
from outwit.plugins.behaviour import Behaviour, Brain, NodeReport
from outwit.plugins.behaviour.explaining import condition_text
from outwit.plugins.cover.recording.wording import Words, short_name


class Test(NamedTuple):
    """A traced test of one condition of a node's `when`."""

    condition: int
    holds: bool
    value: str
    age: float


class TreeState(NamedTuple):
    """Nodes go by their places in `walk`.

    Attributes:
        tests: By node: the last tests of its conditions.
        cooldowns: By node: the seconds until it may start again.
        why: The conditions that held on the running branch, and any that ended the last.
        began: When the running branch became so. `why` is of that time.
    """

    tree: Behaviour | None
    doing: tuple[str, ...]
    running: tuple[int, ...] = ()
    tests: dict[int, list[Test]] | None = None
    cooldowns: dict[int, float] | None = None
    why: str = ""
    began: float = 0.0


NO_TREE = TreeState(None, ())


def walk(node: NodeReport, depth: int = 0) -> Iterator[tuple[NodeReport, int]]:
    """Each node in the file's order, with its depth."""
    yield node, depth
    for child in node.children:
        yield from walk(child, depth + 1)


def tree_state(
    brain: Brain, doing: tuple[str, ...], before: TreeState, words: Words
) -> tuple[TreeState, list[Decision]]:
    """The state of a brain now, and the decisions of the `utility` nodes that have switched."""
    nodes = [node for node, _ in walk(brain.explain())]
    running = tuple(row for row, node in enumerate(nodes) if node.is_running)
    tests: dict[int, list[Test]] = {}
    for row, node in enumerate(nodes):
        for number, check in enumerate(node.checks):
            if check.holds is not None and check.time is not None:
                test = Test(
                    number,
                    bool(check.holds),
                    words.value(check.value),
                    round(brain.time - check.time, 2),
                )
                tests.setdefault(row, []).append(test)
    cooldowns = {row: node.cooldown_left for row, node in enumerate(nodes) if node.cooldown_left}
    was_running = before.running if before.tree is brain.behaviour else ()
    why = " and ".join(_reasons(nodes, tests, running, was_running)) if running else ""
    switches = [node.switch for node in nodes if node.is_running and node.switch]
    return TreeState(brain.behaviour, doing, running, tests, cooldowns, why), switches


def _reasons(
    nodes: list[NodeReport],
    tests: dict[int, list[Test]],
    running: tuple[int, ...],
    was_running: tuple[int, ...],
) -> Iterator[str]:
    """What holds on the running branch, and what keeps the last one from going on."""
    for row in running:
        yield from (_reason(nodes[row], test) for test in tests.get(row, ()) if test.holds)
    for row in (row for row in was_running if row not in running):
        if failed := [test for test in tests.get(row, ()) if not test.holds]:
            yield _reason(nodes[row], failed[0])
        elif nodes[row].cooldown_left and row < running[-1]:
            yield f"{nodes[row].id or nodes[row].kind} is cooling down"


def _reason(node: NodeReport, test: Test) -> str:
    condition = node.checks[test.condition].condition
    if test.holds and condition.one_of is not None:
        return f"{condition.fact} is {test.value}"
    if test.holds:
        return f"{condition_text(condition)} (it is {test.value})"
    return f"{node.id or node.kind} needs {condition_text(condition)} (it is {test.value})"


class TreeShapes:
    """Turns states into a page's data, and lists each of their trees once."""

    def __init__(self) -> None:
        self.shapes: list[dict[str, Any]] = []
        self._numbers: dict[Behaviour, int] = {}

    def data(self, state: TreeState) -> dict[str, Any] | None:
        """A state as plain data, whose "tree" is a place in `shapes`."""
        if state.tree is None:
            return None
        if state.tree not in self._numbers:
            self._numbers[state.tree] = len(self.shapes)
            nodes = [
                [depth, node.label, [condition_text(each.condition) for each in node.checks]]
                for node, depth in walk(Brain(state.tree).explain())
            ]
            self.shapes.append({"name": short_name(state.tree.name), "nodes": nodes})
        return state._asdict() | {"tree": self._numbers[state.tree]}
