"""The link between trees and one kind of character."""

from __future__ import annotations

import functools
import inspect
from collections.abc import Iterable, Mapping, MutableMapping
from pathlib import Path
from types import MappingProxyType
from typing import Any, ClassVar

import attrs

from outwit import (
    Action,
    InputError,
    Toolkit,
    convert,
    find_fact,
    member_names,
    member_of,
    quote,
    unknown,
)
from outwit.plugins.behaviour.tasks import NODE_KEYS, FunctionTask, Set, Task, Wait


class Host:
    """Gives trees the actions, facts and subjects of one kind of character.

    This one serves a game's own mappings and objects. A world subclasses it for its agents. All
    characters share the host, so its methods are told which one is meant.

    Args:
        actions: By name: functions, generator functions, and attrs classes that extend `Task`.
        toolkit: Where presets, scorers and plugins' actions come from. By default it has third
            parties' plugins and the utility domain, and is loaded only if a tree needs it.

    Attributes:
        domain: The domain whose actions a tree may `use`.
        built_in: The actions that need no plugin, by name.
    """

    domain: ClassVar[str] = "behaviour"
    built_in: ClassVar[Mapping[str, Any]] = MappingProxyType({"wait": Wait, "set": Set})

    def __init__(
        self,
        actions: Mapping[str, Any] | Iterable[Any] = (),
        toolkit: Toolkit | None = None,
    ) -> None:
        named = actions if isinstance(actions, Mapping) else {name_of(a): a for a in actions}
        self._actions = {**self.built_in, **named}
        self._toolkit = toolkit

    @property
    def toolkit(self) -> Toolkit:
        """The toolkit that it was given, or the default one."""
        return self._toolkit or _default_toolkit()

    def find_action(self, name: str) -> Any:
        """What `use` means by a name: one of its `actions`, or else a plugin's."""
        if name in self._actions:
            return self._actions[name]
        offered = [each.name for each in self.toolkit.offered("actions", self.domain)]
        is_whole = not any(plugin.error for plugin in self.toolkit.plugins)
        try:
            return self.toolkit.find("actions", name, self.domain)
        except InputError:
            if name.rpartition(":")[2] in offered:
                raise
        hint = "" if is_whole else " (a plugin failed to load: see `outwit list plugins`)"
        raise InputError(unknown("action", name, [*self._actions, *offered]) + hint)

    def task(
        self,
        action: Any,
        parameters: Mapping[str, Any],
        *,
        folders: Mapping[str, Path],
        has_target: bool,
    ) -> Task:
        """Check a node's parameters, and bind them to its action. It is called once, on loading.

        Args:
            action: What `find_action` gave, or what a table in code has as its `use`.
            parameters: The node's other keys.
            folders: For each parameter, the folder of the file that gave it, in case it is a path.
            has_target: Whether the node is under one with `targets`.
        """
        if inspect.isclass(action) and issubclass(action, Task):
            keys = [str(each.alias) for each in getattr(action, "__attrs_attrs__", ())]
            for key in parameters:
                if key not in keys:
                    raise InputError(unknown("parameter", key, [*keys, *NODE_KEYS]))
            task_type: type[Task] = action
            return convert(parameters, task_type) if attrs.has(action) else task_type()
        is_component = inspect.isclass(action) and issubclass(action, Action)
        function = getattr(action, "function", None) if is_component else action
        if not callable(function):
            raise InputError(f"expected a function or a Task class to use, got {quote(action)}")
        return FunctionTask(function, parameters, has_target)

    def resolved(
        self, action: Any, parameters: Mapping[str, Any], folders: Mapping[str, Path]
    ) -> Mapping[str, Any]:
        """A node's parameters, with any file that they name replaced by what it holds."""
        return parameters

    def facts(self, character: Any) -> Any:
        """A mapping or an object that has the character's facts. It is kept, so it must be live."""
        return character

    def set(self, character: Any, key: str, value: Any) -> None:
        """Give one of the character's facts a value."""
        if isinstance(character, MutableMapping):
            character[key] = value
        else:
            setattr(character, key, value)

    def subject(self, character: Any, name: str) -> Any:
        """The character's subject of this name, which is by default its fact."""
        root = name.partition(".")[0]
        return find_fact({root: member_of(self.facts(character), root)}, name)

    def targets(self, character: Any, name: str) -> list[Any] | None:
        """What a node's `targets` names. With None, the default, it is the fact of that name."""
        return None

    def subject_names(self, character: Any) -> Iterable[str]:
        """The names that `subject` knows for this character."""
        return member_names(self.facts(character))


def name_of(action: Any) -> str:
    """The name of an action that is given in code."""
    return str(getattr(action, "name", None) or getattr(action, "__name__", type(action).__name__))


@functools.cache
def _default_toolkit() -> Toolkit:
    return Toolkit(builtins=["utility", "utility_providers", "general_scorers"])
