"""Writing a file so that a failure loses nothing."""

import os
import secrets
import shutil
from pathlib import Path

from outwit.core.errors import InputError


def write_atomically(path: str | os.PathLike[str], data: bytes | str) -> None:
    """Replace a file in one step, so that a failure leaves the old one whole, and no other.

    Text is written as UTF-8. A failure, such as a full disk, raises `InputError`.
    """
    data = data.encode() if isinstance(data, str) else data
    try:
        if os.path.exists(path) and not os.path.isfile(path):
            # A pipe or a device must be written to, and never replaced.
            Path(path).write_bytes(data)
        else:
            _replace(Path(os.path.realpath(path)), data)
    except OSError as error:
        raise InputError(f"{path}: cannot be written: {error.strerror or error}") from error


def _replace(target: Path, data: bytes) -> None:
    draft = target.parent / f".outwit-{secrets.token_hex(6)}.tmp"
    try:
        with draft.open("xb") as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        if target.exists():
            shutil.copymode(target, draft)
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)
