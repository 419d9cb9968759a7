"""A tree as plain objects and as text, with what one character is doing in it."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import Any

import attrs

from outwit import Condition, Decision, Toolkit, pairs_text, unknown, value_text, when_table
from outwit.plugins.behaviour.compiling import Branch
from outwit.plugins.behaviour.decorators import Cooldown
from outwit.plugins.behaviour.host import Host
from outwit.plugins.behaviour.parsing import Source, Spec, parse
from outwit.plugins.behaviour.run import Check, Run


@attrs.frozen
class NodeReport:
    """A node of a tree at one moment. `str` gives it and all below it, one on each line.

    Attributes:
        path: The names from the root down to it, as a save has them.
        id: What `doing` calls it; None if it has no id and is not an action.
        kind: "selector", "sequence", "parallel", "utility", "use" or "include".
        keys: Its other keys but `when`, much as its file has them.
        checks: One for each condition of its `when`. Those after one that failed are untested.
        children: The reports of the nodes below it.
        is_running: Whether it is on a running branch.
        cooldown_left: The seconds until it may start again.
        decision: The last one of a `utility`, if the brain is tracing.
        switch: Likewise, the last one that started a child. It keeps the facts as they were then.
    """

    path: str
    id: str | None
    kind: str
    keys: Mapping[str, Any]
    checks: tuple[Check, ...]
    children: tuple[NodeReport, ...]
    is_running: bool = False
    cooldown_left: float = 0.0
    decision: Decision | None = None
    switch: Decision | None = None

    def __str__(self) -> str:
        return "\n".join(self._lines(""))

    def to_json(self) -> dict[str, Any]:
        """The shape of the tree, without any character's progress."""
        when = when_table(tuple(check.condition for check in self.checks))
        children = [child.to_json() for child in self.children]
        own = {"path": self.path, "id": self.id, "kind": self.kind, "keys": dict(self.keys)}
        return own | {"when": when, "children": children}

    @property
    def label(self) -> str:
        """Its id, its kind or action, and its other keys, in one line."""
        keys = dict(self.keys)
        used = keys.pop(self.kind, None)
        what = used if self.kind == "use" else f"{self.kind} {used or ''}".rstrip()
        parts = [what if self.id in (None, used) else f"{self.id}: {what}"]
        return " ".join(parts + [f"({pairs_text(keys)})"] * bool(keys))

    def _lines(self, indent: str) -> Iterator[str]:
        parts = [self.label]
        parts += [f"when {' and '.join(map(_check_text, self.checks))}"] if self.checks else []
        parts += [f"[ready in {self.cooldown_left:g} s]"] if self.cooldown_left else []
        yield f"{indent}{'*' if self.is_running else '-'} {' '.join(parts)}"
        for child in self.children:
            yield from child._lines(indent + "  ")


def outline(source: Source, toolkit: Toolkit | None = None) -> NodeReport:
    """The tree of a file, a preset or a table. Its actions are not looked up, so it needs no game.

    >>> print(outline({"selector": [{"use": "eat", "when": {"hunger": {"above": 5}}}, "work"]}))
    - selector
      - eat when hunger > 5
      - work
    """
    return report(Branch.of(parse(source, Host(toolkit=toolkit))[1]), None)


def unknown_actions(tree: NodeReport, toolkit: Toolkit) -> list[str]:
    """A message for each action of a tree that neither a plugin nor a domain's host offers."""
    hosts = [Host, *(getattr(each, "behaviour_host", Host) for each in toolkit.offered("domains"))]
    known = {name for host in hosts for name in host.built_in}
    known |= {each.name for each in toolkit.offered("actions")}
    messages, nodes = [], [tree]
    while nodes:
        nodes += reversed((node := nodes.pop()).children)
        if node.kind == "use" and node.keys["use"].rpartition(":")[2] not in known:
            messages.append(f"{node.path}: {unknown('action', node.keys['use'], sorted(known))}")
    return messages


def report(branch: Branch, run: Run | None) -> NodeReport:
    """The report of a branch, with a character's progress if there is a run."""
    spec, trace = branch.spec, run.trace if run else None
    traced = {each.condition: each for each in trace.checks.get(branch.path, ())} if trace else {}
    cooling = (
        node.seconds_left(run) for node in branch.nodes if run and isinstance(node, Cooldown)
    )
    return NodeReport(
        branch.path,
        spec.name,
        spec.kind,
        _keys_of(spec),
        tuple(traced.get(each) or Check(each) for each in spec.when),
        tuple(report(child, run) for child in branch.children),
        run is not None and is_running(branch, run),
        next(cooling, 0.0),
        trace.decisions.get(branch.path) if trace else None,
        trace.switches.get(branch.path) if trace else None,
    )


def is_running(branch: Branch, run: Run) -> bool:
    """Whether any node that a branch was compiled to is running."""
    return not run.running.keys().isdisjoint(branch.nodes)


def _keys_of(spec: Spec) -> dict[str, Any]:
    own = {
        spec.kind: spec.used,
        "targets": spec.targets,
        "scorers": spec.scorers,
        "cooldown": spec.cooldown,
        "timeout": spec.timeout,
        "repeat": spec.repeat is None or (spec.repeat > 1 and spec.repeat),
    }
    return {**spec.parameters, **{key: value for key, value in own.items() if value}}


def condition_text(condition: Condition) -> str:
    """A condition as a comparison, such as "hunger > 5"."""
    if condition.one_of is not None:
        return f"{condition.fact} = {' or '.join(map(value_text, condition.one_of))}"
    if condition.below is None:
        return f"{condition.fact} > {condition.above:g}"
    above = "" if condition.above is None else f"{condition.above:g} < "
    return f"{above}{condition.fact} < {condition.below:g}"


def _check_text(check: Check) -> str:
    text = condition_text(check.condition)
    if check.holds is None:
        return text
    return f"{text} [{'yes' if check.holds else 'no'}: {value_text(check.value)}]"
