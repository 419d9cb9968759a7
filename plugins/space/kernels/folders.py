"""Where compiled kernels are kept, and under which names."""

import hashlib
import os
import sys
from pathlib import Path


def cache_folder(parent: str | None = None) -> Path:
    """`OUTWIT_CACHE_DIR`, or else `outwit` in `parent` or in the user's cache folder."""
    if chosen := os.environ.get("OUTWIT_CACHE_DIR"):
        return Path(chosen)
    if sys.platform == "win32":
        usual = os.environ.get("LOCALAPPDATA") or "~/AppData/Local"
    elif sys.platform == "darwin":
        usual = "~/Library/Caches"
    else:
        usual = os.environ.get("XDG_CACHE_HOME") or "~/.cache"
    return Path(os.path.expanduser(parent or usual), "outwit")


def digest(data: bytes) -> str:
    """A short name for some bytes."""
    return hashlib.sha256(data).hexdigest()[:16]
