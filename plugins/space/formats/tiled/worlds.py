"""Tiled's .world files, which say where each of several maps lies."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from pathlib import Path

from outwit import InputError, quote, read_table, reading, referenced_path
from outwit.plugins.space.formats.fields import Table, real, tables, text
from outwit.plugins.space.formats.tiled.grids import Pair

MAX_MAPS = 10_000


def maps_of(path: Path) -> list[tuple[str, Path, Pair]]:
    """Each map's name in the world, its file, and the top left of its picture in pixels."""
    world, places = read_table(path, needs_format=False), []
    for index, entry in enumerate(tables(world, "maps")):
        with reading(f"maps[{index}]"):
            places.append((text(entry, "fileName"), (real(entry, "x", 0), real(entry, "y", 0))))
    listed = {name for name, _ in places}
    for index, pattern in enumerate(tables(world, "patterns")):
        with reading(f"patterns[{index}]"):
            places += [each for each in _matching(pattern, path.parent) if each[0] not in listed]
    if not places:
        raise InputError("it lists no maps, and no file beside it fits a pattern")
    if len(places) > MAX_MAPS:
        raise InputError(f"it has more than the limit of {MAX_MAPS:,} maps")
    maps = [(name, referenced_path(path.parent, name), place) for name, place in places]
    for name, file, _ in maps:
        if not os.path.isfile(file):
            raise InputError(f"its map {name!r} is missing: put it at {file}")
    return maps


def _matching(pattern: Table, folder: Path) -> Iterator[tuple[str, Pair]]:
    """The files whose names give a column and a row, and where those put them."""
    source = text(pattern, "regexp")
    try:
        # Qt names a group without Python's P.
        expression = re.compile(re.sub(r"\(\?<(?=\w)", "(?P<", source))
    except (re.error, OverflowError, RecursionError) as error:
        raise InputError(f"regexp: {quote(source)} is not valid: {error}") from error
    if expression.groups != 2:
        raise InputError(f"regexp: {quote(source)} must capture two numbers, x and y")
    for name in sorted(os.listdir(folder)):
        # A loose pattern also fits a map's backups and pictures.
        if (found := expression.search(name)) and name.lower().endswith((".tmx", ".tmj", ".json")):
            with reading(name):
                x, y = (
                    real({axis: number}, axis) * real(pattern, f"multiplier{axis}", 1)
                    + real(pattern, f"offset{axis}", 0)
                    for axis, number in zip("XY", found.groups(), strict=True)
                )
            yield name, (x, y)
