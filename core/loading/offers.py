"""Calling plugins' hooks, and checking the objects that they offer."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

import attrs
import pluggy

from outwit.core.errors import InputError, quote, unknown
from outwit.core.interfaces.components import KINDS, RESERVED_KEYS, domains_of
from outwit.core.interfaces.curves import Curve
from outwit.core.interfaces.domain import Domain
from outwit.core.interfaces.hooks import PROJECT
from outwit.core.interfaces.reports import Reporter
from outwit.core.loading import shapes
from outwit.core.loading.plugins import (
    HOOK_PREFIX,
    Plugin,
    installed,
    listed,
    new_manager,
    normalise,
    priority_of,
    recording_failure,
    register,
)

_Source = tuple[Plugin, Callable[[], object]]
_Call = tuple[Plugin, str, pluggy.HookImpl]


@attrs.frozen
class Offer:
    """An object that a plugin handed over.

    `kind` is the hook's name less its prefix. `priority` is -1 for `tryfirst` and 1 for `trylast`.
    """

    kind: str
    name: str
    domain: str | None
    item: Any
    plugin: Plugin
    priority: int = 0


def discover(
    extra: Sequence[object], disable: Sequence[str], builtins: Sequence[str] | None
) -> tuple[list[Plugin], list[Offer]]:
    """Load the installed plugins, in sorted order, and then `extra`."""
    sources: list[_Source] = [(plugin, point.load) for plugin, point in installed()]
    if builtins is not None:
        sources = _with_builtins(sources, builtins)
    sources += map(_passed, extra)
    plugins = [plugin for plugin, _ in sources]
    _mark_disabled(plugins, disable)
    manager, calls = new_manager(), list[_Call]()
    for plugin, load in (*sources, (Plugin("curves", PROJECT), lambda: shapes)):
        if not plugin.disabled:
            with recording_failure(plugin):
                hooks = register(manager, plugin, load())
                calls += [(plugin, hook, each) for hook in hooks for each in hooks[hook]]
    # Domains come first, because they declare the hooks that other plugins may implement.
    calls.sort(key=lambda call: (call[1] != "outwit_domains", priority_of(call[2])))
    offers: list[Offer] = []
    for plugin, hook, implementation in calls:
        if not plugin.error:
            with recording_failure(plugin):
                offers += _call(manager, plugin, hook, implementation)
    return plugins, [offer for offer in offers if not offer.plugin.error]


def _with_builtins(sources: list[_Source], names: Sequence[str]) -> list[_Source]:
    """All third parties' plugins, and those of outwit's own that have these names."""
    ours = [plugin.name for plugin, _ in sources if plugin.package == PROJECT]
    for name in names:
        if name not in ours:
            raise InputError(f"builtins: {unknown('plugin', name, ours)}")
    return [each for each in sources if each[0].package != PROJECT or each[0].name in names]


def _passed(plugin: object) -> _Source:
    if isinstance(plugin, str):
        raise InputError(f"plugins: expected a module or an object, got {quote(plugin)}")
    name = getattr(plugin, "__name__", type(plugin).__name__)
    return Plugin(name, normalise(name.partition(".")[0])), lambda: plugin


def _mark_disabled(plugins: list[Plugin], disable: Sequence[str]) -> None:
    for name in disable:
        matches = [
            plugin
            for plugin in plugins
            if name in (plugin.name, f"{plugin.package}:{plugin.name}")
            or normalise(name) == plugin.package
        ]
        if not matches:
            raise InputError(f"disable: {unknown('plugin', name, (p.name for p in plugins))}")
        for plugin in matches:
            plugin.disabled = True


def _call(
    manager: pluggy.PluginManager, plugin: Plugin, hook: str, implementation: pluggy.HookImpl
) -> list[Offer]:
    """What one implementation of a hook offers."""
    declared = {name: caller.spec for name, caller in vars(manager.hook).items() if caller.spec}
    if hook not in declared and not implementation.optionalhook:
        raise InputError(unknown("hook", hook, declared))
    if hook not in declared or hook == "outwit_commands":
        return []
    kind, result = hook.removeprefix(HOOK_PREFIX), implementation.function()
    if kind in ("pipelines", "behaviours"):
        if not isinstance(result, Mapping):
            raise InputError(f"{hook} returned {quote(result)}, not a mapping of names to presets")
        found = [_preset(name, source) for name, source in result.items()]
    elif kind == "games":
        bundles = listed(hook, result)
        return [offer for each in bundles for offer in _unbundled(manager, plugin, hook, each)]
    elif kind == "domains":
        found = [_domain(manager, item) for item in listed(hook, result)]
    else:
        found = [each for item in listed(hook, result) for each in _named(kind, item)]
    return [Offer(kind, *each, plugin, priority_of(implementation)) for each in found]


def _unbundled(manager: pluggy.PluginManager, plugin: Plugin, hook: str, item: Any) -> list[Offer]:
    """What a `Bundle` stands for."""
    if not inspect.isclass(item) or not hasattr(item, "as_plugin"):
        raise InputError(f"{hook} returned {quote(item)}, not a subclass of Game")
    hooks = register(manager, Plugin(plugin.name, plugin.package), item.as_plugin())
    calls = [(name, each) for name in hooks for each in hooks[name]]
    return [offer for name, each in calls for offer in _call(manager, plugin, name, each)]


# The next three describe an offer as its name, domain and item.


def _preset(name: object, source: object) -> tuple[str, str | None, Any]:
    if not isinstance(name, str) or "/" not in name:
        raise InputError(f"the preset {quote(name)} must be named 'domain/name'")
    if not isinstance(source, str | Path | Mapping):
        raise InputError(f"the preset {name!r} must be a path or a table, not {quote(source)}")
    return name, name.partition("/")[0], Path(source) if isinstance(source, str) else source


def _domain(manager: pluggy.PluginManager, item: Any) -> tuple[str, str | None, Any]:
    domain = item() if inspect.isclass(item) else item
    if not isinstance(domain, Domain) or not getattr(domain, "name", None):
        raise InputError(f"outwit_domains returned {quote(item)}, not a Domain with a name")
    declared = (caller.spec.namespace for caller in vars(manager.hook).values() if caller.spec)
    if domain.hooks is not None and domain.hooks not in declared:
        manager.add_hookspecs(domain.hooks)
    return domain.name, domain.name, domain


def _named(kind: str, item: Any) -> list[tuple[str, str | None, Any]]:
    if kind == "curves":
        _check_class(kind, item, Curve, needs=("shape",), reserved=("shape",))
        return [(item.shape, None, item)]
    if kind == "reporters" and not isinstance(item, Reporter):
        raise InputError(f"outwit_reporters returned {quote(item)}, not a Reporter instance")
    if kind in KINDS:
        _check_class(kind, item, KINDS[kind], needs=("name", "domain"), reserved=RESERVED_KEYS)
    name = getattr(item, "name", type(item).__name__)
    return [(name, domain, item) for domain in domains_of(item) or (None,)]


def _check_class(
    kind: str, item: Any, base: Any, needs: Sequence[str], reserved: Sequence[str]
) -> None:
    if base not in getattr(item, "__mro__", ()):
        raise InputError(
            f"outwit_{kind} returned {quote(item)}, not a subclass of outwit.{base.__name__}"
        )
    for needed in needs:
        has_domains = needed == "domain" and domains_of(item)
        if not has_domains and not isinstance(getattr(item, needed, None), str):
            raise InputError(f'{item.__name__} needs a class attribute {needed} = "..."')
    if inspect.isabstract(item):
        raise InputError(f"{item.__name__} lacks {', '.join(sorted(item.__abstractmethods__))}()")
    annotations = inspect.get_annotations(item).values()
    if "__attrs_attrs__" not in vars(item) and any("ClassVar" not in str(a) for a in annotations):
        raise InputError(f"{item.__name__} has parameters, so it needs @attrs.frozen")
    for field in attrs.fields(item):
        if field.alias in reserved:
            raise InputError(f"{item.__name__}: {field.alias!r} is a reserved key, not a parameter")
