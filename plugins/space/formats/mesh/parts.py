"""The named parts of a mesh file."""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import NamedTuple

from outwit.plugins.space.geometry.points import Floats

MAX_TRIANGLES = 5_000_000
# Godot's marks for a node that it drops, or keeps only to cull with. Blender may add a number.
_NOT_IMPORTED = re.compile(r"\$(noimp|occonly)|[-_](noimp|occonly)[\d._\s]*$", re.IGNORECASE)


class Part(NamedTuple):
    """One object of a mesh file. It is decoded on demand, so one that is left out cannot fail.

    Attributes:
        name: Its own name, or else its number.
        other_names: Those of the nodes above it, and of its mesh or groups.
        size: How many triangles the file says that it has.
        decode: Gives its (n, 3, 3) triangles, in the file's axes.
        left_out: Why the file itself says that it is no part of the level, if it does.
    """

    name: str
    other_names: tuple[str, ...]
    size: int
    decode: Callable[[], Floats]
    left_out: str | None = None


def is_not_imported(name: str) -> bool:
    """Whether a name tells Godot to leave the object out of the game."""
    return bool(_NOT_IMPORTED.search(name))
