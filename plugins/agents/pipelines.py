"""The pipelines that a world's agents ask for by name."""

from __future__ import annotations

import functools
import os

from outwit import InputError, Pipeline, Toolkit, quote

PipelineOrName = Pipeline | str | os.PathLike[str]


class Pipelines:
    """A world's toolkit, and a cache of the presets and files that have been loaded."""

    def __init__(self, toolkit: Toolkit | None) -> None:
        if not isinstance(toolkit, Toolkit | None):
            raise InputError(f"toolkit: expected a Toolkit, got {quote(toolkit)}")
        self._given = toolkit
        self._loaded: dict[tuple[Toolkit, PipelineOrName], Pipeline] = {}

    @functools.cached_property
    def toolkit(self) -> Toolkit:
        """The world's toolkit. By default, plugins are loaded only when something needs them."""
        return self._given or _installed_plugins()

    def find(self, wanted: PipelineOrName, domain: str, toolkit: Toolkit | None = None) -> Pipeline:
        """A pipeline of a domain: the given one, or a preset or a file."""
        if isinstance(wanted, (str, os.PathLike)):
            if (key := (toolkit or self.toolkit, wanted)) not in self._loaded:
                self._loaded[key] = key[0].pipeline(wanted)
            wanted = self._loaded[key]
        if not isinstance(wanted, Pipeline) or wanted.domain.name != domain:
            raise InputError(f"pipeline: expected one of the {domain} domain, got {quote(wanted)}")
        return wanted


@functools.cache
def _installed_plugins() -> Toolkit:
    """Worlds share one, since finding the plugins takes longer than loading a small game."""
    return Toolkit()
