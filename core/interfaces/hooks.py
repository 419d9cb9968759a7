"""The hooks that a plugin implements.

A hook only hands over objects. It is called once, when a toolkit loads, never in a decision.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol

import pluggy

if TYPE_CHECKING:
    import click

    from outwit.core.interfaces.components import Action, Hint, Provider, Scorer
    from outwit.core.interfaces.curves import Curve
    from outwit.core.interfaces.domain import Domain
    from outwit.core.interfaces.reports import Reporter

PROJECT = "outwit"

hookspec = pluggy.HookspecMarker(PROJECT)
"""The decorator that declares a hook, in the class that a domain gives as its `hooks`."""
hookimpl = pluggy.HookimplMarker(PROJECT)
"""The decorator that marks a plugin's function as a hook."""


class Bundle(Protocol):
    """An offer that stands for several others."""

    def as_plugin(self) -> object:
        """An object with hooks, whose offers count as those of the plugin that offered this."""


class Hooks(Protocol):
    """Every hook of the core. A domain may declare more, in `Domain.hooks`."""

    @hookspec
    def outwit_providers(self) -> Iterable[type[Provider]]:
        """Return provider classes."""

    @hookspec
    def outwit_scorers(self) -> Iterable[type[Scorer]]:
        """Return scorer classes."""

    @hookspec
    def outwit_actions(self) -> Iterable[type[Action]]:
        """Return action classes."""

    @hookspec
    def outwit_hints(self) -> Iterable[type[Hint]]:
        """Return hint classes."""

    @hookspec
    def outwit_curves(self) -> Iterable[type[Curve]]:
        """Return curve classes."""

    @hookspec
    def outwit_domains(self) -> Iterable[Domain | type[Domain]]:
        """Return domains."""

    @hookspec
    def outwit_games(self) -> Iterable[Bundle]:
        """Return subclasses of `outwit.plugins.games.Game`. Each brings a domain and presets."""

    @hookspec
    def outwit_pipelines(self) -> Mapping[str, Path | Mapping[str, Any]]:
        """Return presets by name (`"domain/name"`), each a pipeline file or its table."""

    @hookspec
    def outwit_behaviours(self) -> Mapping[str, Path | Mapping[str, Any]]:
        """Return behaviour trees by name (`"domain/name"`), each a file or its table."""

    @hookspec
    def outwit_reporters(self) -> Iterable[Reporter]:
        """Return reporters. The first that `Toolkit.offered` gives is used."""

    @hookspec
    def outwit_commands(self) -> Iterable[click.Command | click.Option]:
        """Return click commands, and `outwit.commands.ToolkitOption`s.

        Only the command line calls this hook, so a game never does.
        """
