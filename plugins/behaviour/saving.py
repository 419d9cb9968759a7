"""A character's progress as plain data, keyed by the paths of the nodes."""

from __future__ import annotations

from typing import Any

import attrs
from attrs.validators import ge

from outwit import InputError, at_key, quote, read_table
from outwit.plugins.behaviour.compiling import Tree
from outwit.plugins.behaviour.run import Run


@attrs.frozen
class _SavedRun:
    time: float = attrs.field(validator=ge(0))
    ticks: int
    seed: int
    running: dict[str, dict[str, Any]]
    memory: dict[str, dict[str, Any]]


def save(run: Run) -> dict[str, Any]:
    """The data that `restore` takes."""
    running: dict[str, dict[str, Any]] = {}
    memory: dict[str, dict[str, Any]] = {}
    for node in sorted(run.running, key=lambda node: -node.index):
        running.setdefault(node.path, {})[node.role] = node.save(run, run.running[node])
    for node in sorted(run.memory, key=lambda node: -node.index):
        memory.setdefault(node.path, {})[node.role] = node.save_memory(run.memory[node])
    clock = {"time": run.time, "ticks": run.ticks, "seed": run.seed}
    return {"format": 1, **clock, "running": running, "memory": memory}


def restore(run: Run, tree: Tree, data: Any) -> None:
    """Fill a new run with all of the data that fits this tree, which may have changed."""
    if not isinstance(data, dict):
        raise InputError(f"expected what `to_save` gave, got {quote(data)}")
    saved = read_table(data, _SavedRun)
    run.time, run.ticks, run.seed = saved.time, saved.ticks, saved.seed
    for node in tree.nodes if saved.memory else ():
        if (own := node.own(saved.memory)) is not None:
            with at_key("memory", node.path):
                if (memory := node.restore_memory(own)) is not None:
                    run.memory[node] = memory
    if tree.root.path in saved.running:
        with at_key("running"):
            tree.root.restore(run, saved.running)
