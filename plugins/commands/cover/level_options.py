"""The options that the cover commands share: how to read the level."""

from __future__ import annotations

import functools
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import attrs
import click

import outwit
from outwit.commands import FILE, parse_options

if TYPE_CHECKING:
    from outwit.plugins.cover import Frame, Level

_OPTIONS = (
    click.argument("path", metavar="LEVEL", type=FILE),
    click.option(
        "--radius", type=float, default=0.4, show_default=True, help="The body's radius, in metres."
    ),
    click.option(
        "--solid",
        multiple=True,
        metavar="NAME",
        help="A layer, class, name or property that marks walls.",
    ),
    click.option(
        "--ignore",
        multiple=True,
        metavar="NAME",
        help="A layer, class, name or property to leave out; or an object of a mesh.",
    ),
    click.option(
        "--rules", type=FILE, metavar="FILE", help="Import rules, for Tiled, LDtk and GeoJSON."
    ),
    click.option("--tile-size", type=float, help="The side of a tile, in metres.  [default: 1]"),
    click.option("--level", metavar="NAME", help="One level of an LDtk project."),
    click.option(
        "--navmesh", type=FILE, metavar="FILE", help="For a mesh: the engine's navmesh, to walk on."
    ),
    click.option(
        "--up", type=click.Choice(["y", "z"]), help="A mesh's axis that is up.  [default: y]"
    ),
    click.option(
        "--option",
        "further",
        multiple=True,
        metavar="KEY=VALUE",
        help="Any other option of the level's format.",
    ),
)
_units_option = click.option(
    "--units",
    type=click.Choice(["metres", "file"]),
    default="metres",
    show_default=True,
    help="Of points given and printed. The file's may be pixels, degrees or y-up.",
)


@attrs.frozen
class LevelSource:
    """A level's file, and how the user asked for it to be read."""

    path: Path
    options: dict[str, Any]
    in_file_units: bool

    def load(self, toolkit: outwit.Toolkit | None = None) -> Level:
        """Read the level."""
        from outwit.plugins.cover import load_level

        if taken := sorted(self.options.keys() & {"path", "toolkit"}):
            raise outwit.InputError(f"--option: {taken[0]!r} is no option of a level's format")
        return load_level(self.path, toolkit=toolkit, **self.options)

    def frame_of(self, level: Level) -> Frame:
        """What converts between the user's points and metres."""
        from outwit.plugins.cover import Frame

        return level.frame if self.in_file_units else Frame()


def level_options(command: Callable[..., None], units: bool = True) -> Callable[..., None]:
    """Give a command LEVEL and the options for reading it, as `source`; and `radius`."""

    @functools.wraps(command)
    def with_source(path: Path, further: tuple[str, ...], units: str = "", **rest: Any) -> None:
        names = ("solid", "ignore", "rules", "tile_size", "level", "navmesh", "up")
        given = {name: value for name in names if (value := rest.pop(name)) not in (None, ())}
        command(source=LevelSource(path, parse_options(further) | given, units == "file"), **rest)

    decorated: Callable[..., None] = _units_option(with_source) if units else with_source
    for option in reversed(_OPTIONS):
        decorated = option(decorated)
    return decorated
