"""Turning `Spec`s into the nodes that characters share."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Any

import attrs

from outwit import GameDataError, at_key, reading, unknown, when_table
from outwit.plugins.behaviour.decorators import Cooldown, Repeat, Timeout, When, is_about_target
from outwit.plugins.behaviour.host import Host
from outwit.plugins.behaviour.nodes import Parallel, Selector, Sequence, Use
from outwit.plugins.behaviour.parsing import Source, Spec, parse
from outwit.plugins.behaviour.run import Node
from outwit.plugins.behaviour.tasks import Set
from outwit.plugins.behaviour.utility import Utility

_COMPOSITES = {"selector": Selector, "sequence": Sequence, "parallel": Parallel}


@attrs.frozen(eq=False)
class Branch:
    """A node of the file at its place in the whole tree. `nodes` are what it was compiled to."""

    spec: Spec
    path: str
    children: tuple[Branch, ...]
    nodes: list[Node] = attrs.field(factory=list)

    @classmethod
    def of(cls, spec: Spec, path: str | None = None) -> Branch:
        """Give each node a path of names, which adding or moving other nodes does not change."""
        path = _segment(spec) if path is None else path
        seen, children = Counter[str](), []
        for child in spec.children:
            seen[name := _segment(child)] += 1
            children.append(cls.of(child, f"{path}/{name}" + f"#{seen[name]}" * (seen[name] > 1)))
        return cls(spec, path, tuple(children))

    def walk(self) -> Iterator[Branch]:
        """This and all below it, in the file's order."""
        yield self
        for child in self.children:
            yield from child.walk()


class Tree:
    """The compiled nodes of a behaviour, their names, and the subjects that they use."""

    def __init__(self, spec: Spec, host: Host) -> None:
        self.nodes: list[Node] = []
        self.subjects: dict[str, str] = {}
        self.names: dict[Node, str] = {}
        self._host, self._keys_set = host, set[str]()
        self.branch = Branch.of(spec)
        self.root = self._compile(self.branch, False)
        self.subjects = {k: v for k, v in self.subjects.items() if k not in self._keys_set}

    def _compile(self, branch: Branch, has_target: bool) -> Node:
        spec, path = branch.spec, branch.path
        has_target = has_target or spec.targets is not None
        children = tuple(self._compile(child, has_target) for child in branch.children)

        def add(cls: Any, *arguments: Any, **keywords: Any) -> Node:
            self.nodes.append(node := cls(path, len(self.nodes), *arguments, **keywords))
            branch.nodes.append(node)
            if spec.name:
                self.names[node] = spec.name
            return self.nodes[-1]

        if spec.kind == "use":
            node = add(Use, self._task(spec, has_target), spec.used, spec.place)
        elif spec.kind == "utility":
            node = add(Utility, children, spec, self._host.toolkit, has_target=has_target)
        else:
            # An `include` is a sequence of one.
            node = add(_COMPOSITES.get(spec.kind, Sequence), children)
        if spec.repeat != 1:
            node = add(Repeat, node, spec.repeat)
        if spec.timeout is not None:
            node = add(Timeout, node, spec.timeout)
        if spec.cooldown:
            node = add(Cooldown, node, spec.cooldown)
        if spec.when:
            node = add(When, node, spec.when, place=spec.place, has_target=has_target)
        return node

    def _task(self, spec: Spec, has_target: bool) -> Any:
        with reading(spec.place):
            with at_key("use"):
                action = self._host.find_action(spec.use) if isinstance(spec.use, str) else spec.use
            task = self._host.task(
                action, spec.parameters, folders=spec.folders, has_target=has_target
            )
        subject = spec.parameters.get("subject")
        if isinstance(subject, str) and not (has_target and is_about_target(subject)):
            self.subjects.setdefault(subject.partition(".")[0], spec.place)
        if isinstance(task, Set):
            self._keys_set.add(task.key)
        return task


class Behaviour:
    """A tree that has been loaded and checked. It never changes, so many brains can share it.

    Args:
        source: A TOML or JSON file, a preset's name, or a table.
        host: Gives it actions, facts and subjects. By default its actions are `wait`, `set` and
            those of plugins.
        subjects: The names that a `subject` may have, if they are known already. A brain checks
            them against its character in any case, at its first tick.

    Attributes:
        name: The preset's name, or the file's path.
        description: What its file says that it is for.
        host: Its host.
    """

    def __init__(
        self, source: Source, host: Host | None = None, *, subjects: Iterable[str] | None = None
    ) -> None:
        self.host = host or Host()
        self.name, spec = parse(source, self.host)
        self.description = spec.description
        self._tree = Tree(spec, self.host)
        if subjects is not None:
            check_subjects(self._tree, subjects)

    def __repr__(self) -> str:
        return f"<Behaviour {self.name}>"

    def to_table(self) -> dict[str, Any]:
        """The whole tree as one table that refers to no file. Its nodes have the same paths."""
        return _table_of(self._tree.branch.spec, self.host)

    def __deepcopy__(self, memo: object) -> Behaviour:
        return self

    def __getstate__(self) -> tuple[Host, str, Spec]:
        return self.host, self.name, self._tree.branch.spec

    def __setstate__(self, state: tuple[Host, str, Spec]) -> None:
        self.host, self.name, spec = state
        self.description, self._tree = spec.description, Tree(spec, self.host)


def tree_of(behaviour: Behaviour) -> Tree:
    """A behaviour's compiled nodes."""
    return behaviour._tree


def check_subjects(tree: Tree, known: Iterable[str]) -> None:
    """Refuse a subject that is not known, even in a branch that may never run."""
    names = set(known)
    for name, place in tree.subjects.items():
        if name not in names:
            raise GameDataError(f"{place}: {unknown('subject', name, names)}")


def _table_of(spec: Spec, host: Host) -> dict[str, Any]:
    children, parameters = [_table_of(each, host) for each in spec.children], spec.parameters
    body: Any = children[0] if spec.kind == "include" else children
    if spec.kind == "use":
        body, action = spec.use, host.find_action(spec.use) if type(spec.use) is str else spec.use
        parameters = host.resolved(action, parameters, spec.folders)
    own = {
        "id": spec.id,
        "when": when_table(spec.when),
        "cooldown": spec.cooldown,
        "timeout": spec.timeout,
        "repeat": spec.repeat is None or (spec.repeat > 1 and spec.repeat),
        "scorers": list(spec.scorers),
        "targets": spec.targets,
    }
    return {spec.kind: body, **parameters, **{key: value for key, value in own.items() if value}}


def _segment(spec: Spec) -> str:
    """A node's part of a path, with the characters that paths use escaped."""
    name = spec.name or spec.kind
    return name.replace("%", "%25").replace("/", "%2F").replace("#", "%23")
