"""The commands and options that plugins add through the hook `outwit_commands`."""

from __future__ import annotations

import contextlib
import re
import sys
from collections.abc import Mapping
from dataclasses import dataclass
from importlib import metadata
from importlib.machinery import ModuleSpec

import click

from outwit import InputError, quote
from outwit.commands import ToolkitOption, note
from outwit.core.interfaces.hooks import PROJECT
from outwit.core.loading import plugins
from outwit.core.loading.plugins import Plugin

_HOOK = "outwit_commands"
# A module has the hook only if its source names it, or imports names that it does not spell out.
_MAY_HAVE_HOOK = re.compile(rf"{_HOOK}|import\s+\*")


@dataclass(frozen=True)
class Offered:
    """What plugins offer. outwit's own come first, so that a released command keeps its name.

    Attributes:
        commands, options: Each one, after the plugin that offers it.
        failed: The plugins whose `error` says why their commands could not be loaded.
    """

    commands: list[tuple[Plugin, click.Command]]
    options: list[tuple[Plugin, click.Option]]
    failed: list[Plugin]

    def by_name(self, taken: Mapping[str, click.Command]) -> dict[str, click.Command]:
        """All commands. One whose name is taken already goes by `package:name`."""
        named = dict(taken)
        for plugin, command in self.commands:
            names = [f"{owner}:{command.name}" for owner in (plugin.package, plugin.name)]
            free = (name for name in (str(command.name), *names) if name not in named)
            named.setdefault(next(free, names[0]), command)
        return named

    def warn_of_failures(self) -> None:
        """Say on stderr which plugins' commands are missing, and why."""
        for each in self.failed:
            note(f"Warning: plugin {each.name!r} of {each.package} failed to load: {each.error}")


class LoadsPipelines(click.Command):
    """A command that also takes every `ToolkitOption` that plugins offer."""

    def get_params(self, ctx: click.Context) -> list[click.Parameter]:
        key = "outwit.options"
        if key not in ctx.meta:
            ctx.meta[key] = self._free_options(ctx)
        return [*self.params, *ctx.meta[key], *super().get_params(ctx)[len(self.params) :]]

    def _free_options(self, ctx: click.Context) -> list[click.Option]:
        own = super().get_params(ctx)
        taken, free = {name for each in own for name in (each.name, *each.opts)}, []
        for plugin, option in offered(ctx).options:
            if taken & (names := {option.name, *option.opts}):
                note(
                    f"Warning: {option.opts[0]} of {plugin.package} is left out: its name is taken."
                )
            else:
                taken |= names
                free.append(option)
        return free


def offered(ctx: click.Context) -> Offered:
    """What the installed plugins offer, loaded once for each run of the command line."""
    if (key := "outwit.offered") not in ctx.meta:
        ctx.meta[key] = _load()
    result: Offered = ctx.meta[key]
    return result


def spec_of(module: str) -> ModuleSpec | None:
    """Where a module lies. Unlike `importlib.util.find_spec`, it imports no parent package."""
    parent, folders = module.rpartition(".")[0], None
    if parent and not (folders := getattr(spec_of(parent), "submodule_search_locations", None)):
        return None
    with contextlib.suppress(Exception):  # Importing the module will then report the fault.
        return next(filter(None, (each.find_spec(module, folders) for each in sys.meta_path)), None)
    return None


def _may_have_commands(point: metadata.EntryPoint) -> bool:
    """False only if the source shows that it has none. Importing every plugin takes a second."""
    with contextlib.suppress(Exception):  # There is no source to go by.
        source = spec_of(point.module).loader.get_source(point.module)  # type: ignore[union-attr]
        return bool(point.attr or _MAY_HAVE_HOOK.search(source))
    return True


def _load() -> Offered:
    manager, calls = plugins.new_manager(), []
    found = [(plugin, point) for plugin, point in plugins.installed() if _may_have_commands(point)]
    for plugin, point in found:
        with plugins.recording_failure(plugin):
            hooks = plugins.register(manager, plugin, point.load())
            calls += [(plugin, each) for each in hooks.get(_HOOK, ())]
    calls.sort(key=lambda call: (call[0].package != PROJECT, plugins.priority_of(call[1])))
    items: list[tuple[Plugin, object]] = []
    for plugin, implementation in calls:
        with plugins.recording_failure(plugin):
            items += [
                (plugin, _checked(x)) for x in plugins.listed(_HOOK, implementation.function())
            ]
    return Offered(
        [(plugin, item) for plugin, item in items if isinstance(item, click.Command)],
        [(plugin, item) for plugin, item in items if isinstance(item, ToolkitOption)],
        [plugin for plugin, _ in found if plugin.error],
    )


def _checked(item: object) -> object:
    if not (isinstance(item, click.Command | ToolkitOption) and item.name):
        expected = "a click command with a name, or a ToolkitOption"
        raise InputError(f"{_HOOK} returned {quote(item)}, not {expected}")
    return item
