"""Reading users' files: encodings, TOML and JSON."""

import codecs
import json
import os
import re
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Any, TypeVar, overload

from outwit.core.errors import InputError, quote
from outwit.core.loading.schema import convert, reading

_T = TypeVar("_T")
_Source = str | os.PathLike[str] | Mapping[str, Any]

FORMAT = 1
MAX_FILE_BYTES = 256 * 2**20

# UTF-32 comes first, because its little-endian mark starts with that of UTF-16.
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)


def read_bytes(path: str | os.PathLike[str]) -> bytes:
    """The content of a file. One that cannot be read, or is over 256 MB, raises `InputError`."""
    path = Path(path)
    try:
        size = path.stat().st_size
        with path.open("rb") as file:
            # A pipe reports no size, so the read has a bound as well.
            data = b"" if size > MAX_FILE_BYTES else file.read(size or MAX_FILE_BYTES + 1)
    except (OSError, ValueError) as error:
        reason = getattr(error, "strerror", None) or error
        raise InputError(f"{path}: cannot be read: {reason}") from error
    if max(size, len(data)) > MAX_FILE_BYTES:
        raise InputError(f"{path}: larger than the limit of {MAX_FILE_BYTES // 2**20} MB")
    return data


def read_text(path: str | os.PathLike[str]) -> str:
    """The text of a file in UTF-8, or in UTF-16 or -32 with a byte order mark.

    Every line ends in LF. A file that cannot be read as text raises `InputError`.
    """
    data = read_bytes(path)
    encoding = next((name for mark, name in _MARKS if data.startswith(mark)), "utf-8")
    try:
        text = data.decode(encoding)
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise InputError(
            f"{path}: line {line}: not {encoding.upper()} text; save the file as UTF-8"
        ) from error
    if "\0" in text:
        raise InputError(f"{path}: binary, or UTF-16 with no byte order mark; save it as UTF-8")
    return text.lstrip("\ufeff").replace("\r\n", "\n").replace("\r", "\n")


@overload
def read_table(path: _Source, *, needs_format: bool = True) -> dict[str, Any]: ...
@overload
def read_table(path: _Source, into: type[_T], *, needs_format: bool = True) -> _T: ...
def read_table(path: _Source, into: Any = None, *, needs_format: bool = True) -> Any:
    """The table of a TOML or JSON file that has `format = 1`, less that key.

    Args:
        path: The file's path; or its table, in which `format` may be left out.
        into: An attrs class to `convert` the table to. By default the result is a dict.
        needs_format: False lets a file leave out `format`, as another program's file does.
    """
    if isinstance(path, Mapping):
        table = _without_format(path)
        return table if into is None else convert(table, into)
    with reading(path := Path(path)):
        return read_table(_parse(path, needs_format), into)


def _parse(path: Path, needs_format: bool) -> dict[str, Any]:
    text = read_text(path)
    if not text.strip():
        raise InputError(f"{path}: the file is empty")
    is_json = path.suffix.lower().endswith("json") or text.lstrip().startswith("{")
    try:
        table = json.loads(text, object_pairs_hook=_unique) if is_json else tomllib.loads(text)
    except RecursionError:
        raise InputError(f"{path}: nested too deeply") from None
    except ValueError as error:
        where = re.search(r"line (\d+)", str(error))
        lines = text.split("\n")[int(where[1]) - 1 :] if where else []
        line = f": {quote(lines[0].strip(' '))}" if lines else ""
        kind = "JSON" if is_json else "TOML"
        is_on_last_line = bool(lines) and not "".join(lines[1:]).strip()
        cut = "; it may be truncated" if is_json and is_on_last_line else ""
        raise InputError(f"{path}: not valid {kind}: {error}{line}{cut}") from error
    if not isinstance(table, dict):
        raise InputError(f"{path}: expected a table of keys, got {quote(table)}")
    if needs_format and "format" not in table:
        line = f'"format": {FORMAT}' if is_json else f"format = {FORMAT}"
        raise InputError(f"{path}: missing key 'format'; an outwit file starts with {line}")
    return table


def _without_format(table: Mapping[str, Any]) -> dict[str, Any]:
    """The table less its `format` key, which must name a version that we read if it is there."""
    rest = dict(table)
    version = rest.pop("format", FORMAT)
    if type(version) not in (int, float) or version != FORMAT:
        newer = "; it needs a newer outwit" if type(version) is int and version > FORMAT else ""
        raise InputError(f"format: expected {FORMAT}, got {quote(version)}{newer}")
    return rest


def referenced_path(folder: Path, reference: str) -> Path:
    """The path that a file in `folder` refers to, whichever slashes its author typed."""
    return folder / reference.replace("\\", "/")


def _unique(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    table: dict[str, Any] = {}
    for key, value in pairs:
        if key in table:
            raise ValueError(f"the key {quote(key)} appears twice in one object")
        table[key] = value
    return table
