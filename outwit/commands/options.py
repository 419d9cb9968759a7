"""Options that commands share, and those that plugins add to outwit's commands."""

from __future__ import annotations

import tomllib
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import click

import outwit
from outwit import InputError

FILE = click.Path(path_type=Path, readable=False)
"""The click type of a file's path. Whatever reads or writes the file reports any fault."""
json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
"""The decorator that adds `--json` to a command, as the argument `as_json`."""
seed_option = click.option(
    "--seed", type=int, default=0, show_default=True, help="For all randomness."
)
"""The decorator that adds `--seed`, which is 0 by default."""
plot_option = click.option(
    "--plot", type=FILE, metavar="FILE", help="Draw it as .png, .svg or .pdf."
)
"""The decorator that adds `--plot FILE`."""

# The key, in a click context's `meta`, of each toolkit option that was given, with its value.
_GIVEN = "outwit.toolkit_options"


class ToolkitOption(click.Option):
    """An option for `run`, `play`, `simulate` and `tune`, whose value adds to their toolkit.

    Args:
        flag: Its name, such as "--cards".
        plugin: Makes a plugin from the option's value, if the option is given. The plugin must
            pickle, to reach any workers.
        domain: The only domain that the option may be used with, if there is one.
        settings: Any other arguments of `click.Option`.
    """

    def __init__(
        self,
        flag: str,
        *,
        plugin: Callable[[Any], object],
        domain: str | None = None,
        **settings: Any,
    ) -> None:
        def remember(ctx: click.Context, _: click.Parameter, value: Any) -> None:
            if not (value is None or value is False or value == ()):
                ctx.meta.setdefault(_GIVEN, []).append((flag, domain, lambda: plugin(value)))

        super().__init__([flag], expose_value=False, callback=remember, **settings)


def load_pipelines(names: Sequence[str]) -> list[outwit.Pipeline]:
    """The pipelines, from a toolkit with the plugins of the running command's toolkit options."""
    given = click.get_current_context().meta.get(_GIVEN, [])
    toolkit = outwit.Toolkit([make_plugin() for _, _, make_plugin in given])
    pipelines = [toolkit.pipeline(name) for name in names]
    for flag, domain, _ in given:
        if domain not in (None, used := pipelines[0].domain.name):
            raise InputError(f"{flag} is for the {domain} domain, not {used!r}")
    return pipelines


def parse_options(options: Sequence[str]) -> dict[str, Any]:
    """A table from `--option KEY=VALUE` arguments. A value is read as TOML, or else as text."""
    table: dict[str, Any] = {}
    for option in options:
        key, equals, text = (part.strip() for part in option.partition("="))
        if not equals or key in table:
            raise InputError(f"--option: expected KEY=VALUE, with each key once, got {option!r}")
        try:
            table[key] = tomllib.loads(f"value = {text}")["value"]
        except tomllib.TOMLDecodeError:
            table[key] = text
    return table
