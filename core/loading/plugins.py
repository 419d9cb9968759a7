"""Finding plugins and registering their hooks. It imports little, for `outwit --help`."""

from __future__ import annotations

import functools
import inspect
import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from importlib import metadata
from typing import Any

import pluggy

from outwit.core.errors import InputError, quote
from outwit.core.interfaces.hooks import PROJECT, Hooks

HOOK_PREFIX = f"{PROJECT}_"


@dataclass
class Plugin:
    """A plugin that was found, and whether it was loaded.

    Attributes:
        name: The name of its entry point, or of the object that was passed in.
        package: The distribution that it came from.
        summary: The first line of its docstring.
        disabled: Whether it was left out on request.
        error: Why it failed to load, if it did. Nothing of such a plugin is used.
    """

    name: str
    package: str
    summary: str = ""
    disabled: bool = False
    error: str | None = None


def installed() -> list[tuple[Plugin, metadata.EntryPoint]]:
    """Every entry point of the group `outwit`, sorted by package and name. None is imported."""
    # Reading a package's name parses all of its metadata, so that is done once for each package.
    name_of = functools.cache(lambda package: normalise(package.name))
    found = [
        (Plugin(point.name, name_of(point.dist) if point.dist else point.module), point)
        for point in metadata.entry_points(group=PROJECT)
    ]
    return sorted(found, key=lambda each: (each[0].package, each[0].name))


def new_manager() -> pluggy.PluginManager:
    """A manager that knows the core's hooks, and no plugin yet."""
    manager = pluggy.PluginManager(PROJECT)
    manager.add_hookspecs(Hooks)
    return manager


@contextmanager
def recording_failure(plugin: Plugin) -> Iterator[None]:
    """Keep any exception as the plugin's `error`, so that a broken plugin harms no other."""
    try:
        yield
    except InputError as error:
        plugin.error = str(error)
    except (Exception, SystemExit) as error:
        plugin.error = f"{type(error).__name__}: {error}"


def register(
    manager: pluggy.PluginManager, plugin: Plugin, namespace: object
) -> dict[str, list[pluggy.HookImpl]]:
    """Register a module, an object or a class, and return its implementations of each hook."""
    if inspect.isclass(namespace):
        namespace = namespace()
    plugin.summary = summary_of(namespace)
    for name in dir(namespace):
        marks = manager.parse_hookimpl_opts(namespace, name)
        if marks or (name.startswith(HOOK_PREFIX) and inspect.isroutine(getattr(namespace, name))):
            _check_hook(name, getattr(namespace, name), marks)
    # pluggy refuses a name that it has met, and two packages may well use the same one.
    manager.register(namespace, name=f"{plugin.name}#{len(manager.list_name_plugin())}")
    hooks = {
        caller.name: [each for each in caller.get_hookimpls() if each.plugin is namespace]
        for caller in manager.get_hookcallers(namespace) or ()
    }
    if not hooks:
        raise InputError("it implements no hook")
    return hooks


def priority_of(implementation: pluggy.HookImpl) -> int:
    """A key that sorts `tryfirst` before unmarked hooks, and `trylast` after them."""
    return 1 if implementation.trylast else -1 if implementation.tryfirst else 0


def listed(hook: str, result: object) -> list[Any]:
    """A hook's result, which must be a list or the like."""
    if not isinstance(result, Iterable) or isinstance(result, str | Mapping):
        raise InputError(f"{hook} returned {quote(result)}, not a list")
    return list(result)


def normalise(package: str) -> str:
    """A distribution's name as packaging tools compare it."""
    return re.sub(r"[-_.]+", "-", package).lower()


def summary_of(item: object) -> str:
    """The first paragraph of an object's own docstring, on one line."""
    return " ".join(inspect.cleandoc(item.__doc__ or "").split("\n\n")[0].split())


def _check_hook(hook: str, function: Any, marks: Mapping[str, object] | None) -> None:
    if marks is None:
        raise InputError(f"{hook} lacks the decorator @outwit.hookimpl")
    for mark in ("wrapper", "hookwrapper"):
        if marks.get(mark):
            raise InputError(
                f"{hook} is marked {mark}=True, which outwit does not support: it calls each "
                "plugin's hook separately, so there is no combined result to wrap"
            )
    # Left to pluggy, this mistake would be blamed on the domain that declares the hook.
    for each in inspect.signature(function).parameters.values():
        if each.default is each.empty and each.kind not in (each.VAR_POSITIONAL, each.VAR_KEYWORD):
            raise InputError(f"{hook} takes the argument {each.name!r}, but a hook is given none")
