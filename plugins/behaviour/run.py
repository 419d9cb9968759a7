"""One character's progress through a tree, and the base of the nodes that advance it."""

from __future__ import annotations

import functools
import operator
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from typing import Any, ClassVar, Final

import attrs

from outwit import (
    Condition,
    Decision,
    GameDataError,
    InputError,
    find_fact,
    member_names,
    member_of,
    quote,
    unknown,
)
from outwit.plugins.behaviour.host import Host
from outwit.plugins.behaviour.tasks import Status

NO_TARGET: Final = object()
_INDEX: Final = operator.attrgetter("index")

Saved = Mapping[str, Mapping[str, Any]]
"""The states of nodes as plain data: by path, and then by role."""


@attrs.frozen
class Check:
    """A condition of a node's `when`, and what came of its last test.

    Attributes:
        condition: The fact's name, and the values or the range that it must have.
        value: The fact's value.
        holds: Whether that met the condition; None if no test was traced.
        time: The brain's clock at the test.
    """

    condition: Condition
    value: Any = None
    holds: bool | None = None
    time: float | None = None


@attrs.define
class Trace:
    """The last checks of each `when`, and the last decision of each `utility`, by path.

    `switches` has each `utility`'s last decision that started a child, frozen.
    """

    checks: dict[str, list[Check]] = attrs.field(factory=dict)
    decisions: dict[str, Decision] = attrs.field(factory=dict)
    switches: dict[str, Decision] = attrs.field(factory=dict)


class Run:
    """All that one character has of a tree. It is the `Tick` that tasks are given.

    Attributes:
        running: The state of each node that is running.
        memory: What nodes keep after they end: cooldowns and last choices.
        read: The quick way to a fact whose name has no dots. If it raises, ask `fact`.
        target: That of the innermost `utility` option being ticked.
        is_stopping: Whether an action has stopped the brain in the middle of this tick.
    """

    __slots__ = (
        *("character", "dt", "facts", "host", "is_stopping", "memory", "read"),
        *("running", "seed", "target", "ticks", "time", "trace"),
    )

    def __init__(self, host: Host, seed: int, trace: Trace | None = None) -> None:
        self.host, self.seed, self.trace = host, seed, trace
        self.time = self.dt = 0.0
        self.ticks, self.is_stopping = 0, False
        self.running: dict[Node, Any] = {}
        self.memory: dict[Node, Any] = {}
        self.character: Any = None
        self.facts: Any = None
        self.target: Any = NO_TARGET
        self.read: Callable[[str], Any] = _no_quick_read

    def attach(self, character: Any) -> None:
        """Read this character's facts from now on."""
        if character is None or type(character) in (str, int, float, list, tuple):
            raise InputError(f"character: expected a mapping or an object, got {quote(character)}")
        self.character, self.facts = character, self.host.facts(character)
        if self.trace is not None:
            # Only the slow way traces, so that the quick one need not ask whether to.
            self.read = _no_quick_read
        elif type(self.facts) is dict or isinstance(self.facts, Mapping):
            self.read = self.facts.__getitem__
        else:
            self.read = functools.partial(getattr, self.facts)

    def fact(self, name: str) -> Any:
        """Any fact, with dots or without. An unknown one raises `GameDataError`."""
        root = name.partition(".")[0]
        if root == "target" and self.target is not NO_TARGET:
            return find_fact({root: self.target}, name)
        try:
            value = member_of(self.facts, root)
        except KeyError:
            if root in (names := list(member_names(self.facts))):
                raise
            if root != "time":
                raise GameDataError(unknown("fact", root, [*names, "time"])) from None
            value = self.time
        return find_fact({root: value}, name)

    @property
    def has_target(self) -> bool:
        return self.target is not NO_TARGET

    def subject(self, name: str) -> Any:
        if name.partition(".")[0] == "target" and self.has_target:
            return self.fact(name)
        return self.host.subject(self.character, name)

    def set(self, key: str, value: Any) -> None:
        self.host.set(self.character, key, value)

    def stop(self, top: Node) -> None:
        """Interrupt all that runs at or below a node. An error is raised once all have stopped."""
        errors, running = [], self.running
        for node in sorted(running, key=_INDEX):
            if top.first <= node.index <= top.index:
                try:
                    node.release(self, running.pop(node))
                except Exception as error:
                    errors.append(error)
        if errors:
            raise errors[0]


class Node(ABC):
    """A compiled node. Characters share it, and each keeps its state in its own `Run`.

    A node in a file becomes several of these, with one path: its body, inside one for each of its
    `repeat`, `timeout`, `cooldown` and `when`.

    Attributes:
        role: The key of the file that it stands for, under which its state is saved.
        path: The names from the root down to it. No other node of the file has the same.
        first, index: Nodes are numbered children first, so its subtree is `first` to `index`.
    """

    role: ClassVar[str]

    def __init__(self, path: str, index: int, children: tuple[Node, ...] = ()) -> None:
        self.path, self.index, self.children = path, index, children
        self.first: int = children[0].first if children else index

    @abstractmethod
    def tick(self, run: Run) -> Status:
        """Start or go on. While the result is `RUNNING`, the node is in `run.running`."""

    @abstractmethod
    def openings(self, run: Run) -> int:
        """The actions that it could start with now: a bit for each, at the action's index."""

    @abstractmethod
    def save(self, run: Run, state: Any) -> Any:
        """Its state as plain data."""

    @abstractmethod
    def restore(self, run: Run, saved: Saved) -> None:
        """Take up its saved state and its running children's, as far as they fit this tree."""

    def release(self, run: Run, state: Any) -> None:
        """Clean up after an interruption. Its children have been stopped."""
        return

    def save_memory(self, memory: Any) -> Any:
        """What it keeps in `run.memory`, as plain data."""
        return memory

    def restore_memory(self, data: Any) -> Any:
        """The inverse of `save_memory`; None if the data no longer fits."""
        return None

    def own(self, saved: Saved) -> Any:
        """Its part of a save, or None."""
        return saved.get(self.path, {}).get(self.role)


def _no_quick_read(name: str) -> Any:
    raise KeyError(name)
