"""The trees that a world has loaded, and how a save holds one."""

from __future__ import annotations

import functools
import os
import warnings
from collections import deque
from collections.abc import Mapping
from typing import Any

import attrs

from outwit import InputError
from outwit.plugins.agents.pipelines import Pipelines
from outwit.plugins.behaviour import Behaviour
from outwit.plugins.cover.behaviours.host import AgentHost
from outwit.saving import Record

_TABLES_CACHED = 32


@attrs.frozen
class SavedTree(Record):
    """A preset's name or a path, if the tree had one; and a copy of the tree and its pipelines."""

    table: dict[str, Any]
    name: str | None = None


class Trees:
    """Loads each preset, file or table once, for all the agents that are given it."""

    def __init__(self, pipelines: Pipelines) -> None:
        self._pipelines = pipelines
        self._by_name: dict[str, Behaviour] = {}
        self._by_table: deque[tuple[Any, Behaviour]] = deque(maxlen=_TABLES_CACHED)

    @functools.cached_property
    def _host(self) -> AgentHost:
        return AgentHost(self._pipelines.toolkit)

    def find(self, source: Any) -> Behaviour:
        """The tree of a preset's name, a path or a table."""
        if isinstance(source, str | os.PathLike):
            if (name := os.fspath(source)) not in self._by_name:
                self._by_name[name] = Behaviour(source, self._host)
            return self._by_name[name]
        tree = next((tree for table, tree in self._by_table if table == source), None)
        if tree is None:
            tree = Behaviour(source, self._host)
            self._by_table.appendleft((_copy_of(source), tree))
        return tree

    def load(self, saved: SavedTree) -> Behaviour:
        """The tree as its file is now; or else, with a warning, as it was saved."""
        if saved.name is None:
            return self.find(saved.table)
        try:
            return self.find(saved.name)
        except InputError as error:
            tree = self._by_name[saved.name] = Behaviour(saved.table, self._host)
            tree.name = saved.name
            warnings.warn(f"{error}; the save's copy of that behaviour is used", stacklevel=2)
            return tree


def saved_tree(source: Any, tree: Behaviour) -> SavedTree:
    """What a save holds of a tree that came from this source."""
    return SavedTree(tree.to_table(), None if isinstance(source, Mapping) else os.fspath(source))


def _copy_of(value: Any) -> Any:
    """A copy of tables and lists that shares all else, such as pipelines and functions."""
    if isinstance(value, Mapping):
        return {key: _copy_of(each) for key, each in value.items()}
    return list(map(_copy_of, value)) if isinstance(value, list) else value
