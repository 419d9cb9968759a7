"""The gids of a tile layer, in any encoding."""

from __future__ import annotations

import base64
import zlib

import numpy as np
from numpy.typing import NDArray

from outwit import InputError, unknown
from outwit.plugins.space.formats.fields import Table, text


def gids_of(block: Table, layer: Table, width: int, height: int) -> NDArray[np.uint32]:
    """The (height, width) gids of a layer, or of one of its chunks."""
    data, encoding, count = block.get("data"), text(layer, "encoding", "csv"), width * height
    if encoding not in ("csv", "base64"):
        raise InputError(unknown("encoding", encoding, ("csv", "base64")))
    try:
        if isinstance(data, str) and encoding == "base64":
            packed = base64.b64decode("".join(data.split()), validate=True)
            raw = _inflated(packed, text(layer, "compression"), 4 * count)
            gids = np.frombuffer(raw[: len(raw) // 4 * 4], "<u4")
        else:
            words = data.replace(",", " ").split() if isinstance(data, str) else data
            gids = np.array(words, dtype=np.uint32)
    except InputError:
        raise
    except (ValueError, TypeError, OverflowError, zlib.error) as error:
        raise InputError(f"its data is damaged: {str(error)[:80]}") from error
    if gids.shape != (count,):
        cut = "; it may be truncated" * (gids.size < count)
        raise InputError(f"it has {gids.size} tiles, not {width} x {height}{cut}")
    return gids.reshape(height, width)


def _inflated(packed: bytes, compression: str, size: int) -> bytes:
    """The data, of which no more is ever unpacked than the layer has room for."""
    if compression in ("zlib", "gzip"):
        raw = zlib.decompressobj(zlib.MAX_WBITS | 32).decompress(packed, size + 1)
    elif compression == "zstd":
        import zstandard

        try:
            reader = zstandard.ZstdDecompressor().stream_reader(packed, read_across_frames=True)
            raw = reader.read(size + 1)
        except zstandard.ZstdError as error:
            raise ValueError(error) from error
    elif compression:
        raise InputError(unknown("compression", compression, ("zlib", "gzip", "zstd")))
    else:
        return packed
    if len(raw) > size:
        raise InputError(f"its data inflates past the {size:,} bytes that its size allows")
    return raw
