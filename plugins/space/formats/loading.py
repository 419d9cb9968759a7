"""Loading a level with whichever plugin knows its format."""

from __future__ import annotations

import os
from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, ClassVar, Protocol

import attrs

from outwit import InputError, Toolkit, convert, hookspec, reading, referenced_path
from outwit.plugins.space.level.level import Level, internals_of


@attrs.frozen
class LevelFormat(ABC):
    """A reader of one kind of level file: a frozen attrs class whose fields are its options.

    A plugin offers it through the hook `outwit_level_formats`.

    Attributes:
        name: What the option `format` calls it.
        suffixes: The endings of its files, in lower case, with the dot.
    """

    name: ClassVar[str]
    suffixes: ClassVar[tuple[str, ...]]

    @classmethod
    def claims(cls, path: Path) -> bool:
        """Whether the file is of this format. Override it where formats share a suffix."""
        return path.suffix.lower() in cls.suffixes

    @abstractmethod
    def load(self, path: Path) -> Level:
        """Read the file. For a bad one, raise `outwit.InputError` with the place and the cause."""

    def _load(self, path: Path, toolkit: Toolkit) -> Level:
        """A format whose file names another level overrides this, to load it with the toolkit."""
        return self.load(path)


class LevelHooks(Protocol):
    """The hook that the cover domain adds."""

    @hookspec
    def outwit_level_formats(self) -> Iterable[type[LevelFormat]]:
        """Return level formats."""


def load_level(
    path: str | os.PathLike[str], *, toolkit: Toolkit | None = None, **options: Any
) -> Level:
    """Read a level file.

    Args:
        path: A level of ours, of Tiled or LDtk, GeoJSON, a mesh, a Moving AI grid or baked cover.
        toolkit: Whose format plugins to use; by default all that are installed.
        **options: `format`, a format's name, where the file's suffix does not tell; and that
            format's own options, such as `solid` and `tile_size` for Tiled.
    """
    return load_with_options(Path(path), toolkit or Toolkit(), options)


def load_with_options(
    path: Path, toolkit: Toolkit, options: Mapping[str, Any], folder: Path | None = None
) -> Level:
    """`load_level`, with options as a table. Paths among them are relative to `folder`."""
    with reading(path):
        options = dict(options)
        if (name := options.pop("format", None)) is not None:
            cls = toolkit.find("level_formats", convert(name, str))
        else:
            cls = _format_of(path, toolkit)
        try:
            reader: LevelFormat = convert(options, cls)
        except InputError as error:
            raise InputError(f"options of the format {cls.name!r}: {error}") from None
        files = {
            k: v for k, v in attrs.asdict(reader, recurse=False).items() if isinstance(v, Path)
        }
        if folder is not None and files:
            reader = attrs.evolve(
                reader, **{k: referenced_path(folder, str(v)) for k, v in files.items()}
            )
        level = reader._load(path, toolkit)
        internals_of(level).lineage.file_name = path.name
        return level


def _format_of(path: Path, toolkit: Toolkit) -> type[LevelFormat]:
    if not os.path.exists(path):
        raise InputError("cannot be read: No such file or directory")
    formats: list[type[LevelFormat]] = toolkit.offered("level_formats")
    for cls in formats:
        if cls.claims(path):
            return cls
    known = ", ".join(sorted({suffix for cls in formats for suffix in cls.suffixes})) or "none"
    absent = ", ".join(repr(each.name) for each in toolkit.plugins if each.error or each.disabled)
    missing = f" (these plugins are disabled or failed to load: {absent})" if absent else ""
    if path.suffix.lower() == ".json" and any(".json" in cls.suffixes for cls in formats):
        raise InputError("it is not a level: a tileset, perhaps? Give the map that uses it")
    raise InputError(
        f"no level format reads {path.suffix or 'such'} files; known: {known}{missing}"
    )
