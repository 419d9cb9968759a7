"""Where compiled kernels and slow bakes are kept, and under which names."""

import hashlib
import os
from pathlib import Path

import platformdirs


def cache_folder(parent: str | None = None) -> Path:
    """`OUTWIT_CACHE_DIR`, or else `outwit` in `parent` or in the user's cache folder."""
    if chosen := os.environ.get("OUTWIT_CACHE_DIR"):
        return Path(chosen)
    if parent:
        return Path(os.path.expanduser(parent), "outwit")
    return platformdirs.user_cache_path("outwit", appauthor=False, opinion=False)


def digest(data: bytes) -> str:
    """A short name for some bytes."""
    return hashlib.sha256(data).hexdigest()[:16]
