"""Baked tiles as a few flat arrays, for the disk cache."""

from __future__ import annotations

import itertools
import json
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from outwit.plugins.space.geometry.tolerances import MAX_COORDINATE
from outwit.plugins.space.navigation.baking.disk_cache import Arrays, require
from outwit.plugins.space.navigation.baking.tiles import EMPTY_TILE, Tile

_FIELDS = ("triangles", "floors", "seams", "walls")


def pack_tiles(tiles: Sequence[Tile]) -> Arrays:
    """The tiles' arrays end to end, and an index in JSON."""
    index = [(t.box, t.pieces, [sorted(each) for each in t.doors], len(t.walls)) for t in tiles]
    every = (EMPTY_TILE, *tiles)
    joined = {name: np.concatenate([getattr(tile, name) for tile in every]) for name in _FIELDS}
    return {**joined, "index": np.frombuffer(json.dumps(index).encode(), np.uint8)}


def unpack_tiles(arrays: Arrays, floors: int, doors: frozenset[str]) -> tuple[Tile, ...]:
    """The inverse of `pack_tiles`, for a level with so many floors and these doors."""
    index = json.loads(arrays["index"].tobytes())
    cells, walls = [sum(each[1]) for each in index], [each[3] for each in index]
    columns = [_split(arrays, name, walls if name == "walls" else cells) for name in _FIELDS]
    require(((arrays["floors"] >= 0) & (arrays["floors"] < floors)).all())
    require(all((np.abs(arrays[k]) < 100 * MAX_COORDINATE).all() for k in ("triangles", "walls")))
    tiles = []
    for (box, pieces, names, _), triangles, on, seams, edges in zip(index, *columns, strict=True):
        left, bottom, right, top = map(float, box)
        closers = tuple(map(frozenset[str], names))
        require(len(closers) == len(pieces) and min(pieces, default=0) >= 0)
        require(all(each <= doors for each in closers))
        box = (left, bottom, right, top)
        tiles.append(Tile(box, triangles, on, tuple(pieces), closers, seams, edges))
    return tuple(tiles)


def _split(arrays: Arrays, name: str, counts: list[int]) -> list[NDArray[Any]]:
    whole, model = arrays[name], getattr(EMPTY_TILE, name)
    require((whole.dtype, whole.shape) == (model.dtype, (sum(counts), *model.shape[1:])))
    return [whole[a:b] for a, b in itertools.pairwise(itertools.accumulate(counts, initial=0))]
