"""Reading a recipe from a preset, a file or a table, following `extends`."""

from __future__ import annotations

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import attrs

from outwit.core.errors import unknown
from outwit.core.loading.catalogue import Catalogue
from outwit.core.loading.files import read_table, referenced_path
from outwit.core.loading.recipe import CHANGE_KEYS, Layer, Recipe, changed
from outwit.core.loading.schema import Misfit, at_key, convert, reading

_HEADER_KEYS = ("domain", "extends", "description")
_KEYS = ("format", *_HEADER_KEYS, *CHANGE_KEYS, "fallbacks")
_MAX_DEPTH = 32


@attrs.frozen
class Document:
    """A pipeline's table, and an identity by which a loop of `extends` is found."""

    layer: Layer
    identity: str

    @classmethod
    def of_table(cls, table: Mapping[str, Any], source: str, home: str | None = None) -> Document:
        """A table that comes from code."""
        with reading(source):
            return cls(Layer(read_table(table), source, home), f"{home}:{source}")

    @classmethod
    def of_file(cls, path: Path, name: str | None = None, home: str | None = None) -> Document:
        """A table that comes from a file."""
        layer = Layer(read_table(path), name or str(path), home, path.parent)
        return cls(layer, os.path.realpath(path))


def find_document(
    catalogue: Catalogue, reference: str | Path, folder: Path = Path(), home: str | None = None
) -> Document:
    """The preset or the file that a reference names. A preset wins over a file with no suffix."""
    if isinstance(reference, Path):
        return Document.of_file(folder / reference)
    path = referenced_path(folder, reference)
    if not catalogue.matches("pipelines", reference, home=home) and (
        path.suffix.lower() in (".toml", ".json") or os.path.exists(path)
    ):
        return Document.of_file(path, home=home)
    offer = catalogue.find("pipelines", reference, home=home)
    if isinstance(offer.item, Path):
        return Document.of_file(offer.item, offer.name, offer.plugin.package)
    return Document.of_table(offer.item, offer.name, offer.plugin.package)


def load_recipe(catalogue: Catalogue, document: Document, children: tuple[str, ...] = ()) -> Recipe:
    """The recipe of a document. `children` identifies the documents that extend it."""
    layer = document.layer
    with reading(layer.source):
        table = dict(layer.table)
        for key in table:
            if key not in _KEYS:
                raise Misfit(unknown("key", key, _KEYS))
        header: dict[str, str] = {}
        for key in _HEADER_KEYS:
            if (value := table.pop(key, None)) is not None:
                with at_key(key):
                    header[key] = convert(
                        os.fspath(value) if isinstance(value, Path) else value, str
                    )
        base = _base(catalogue, document, header, (*children, document.identity))
        base = attrs.evolve(base, description=header.get("description", ""))
        return changed(base, attrs.evolve(layer, table=table), catalogue)


def _base(
    catalogue: Catalogue, document: Document, header: Mapping[str, str], chain: tuple[str, ...]
) -> Recipe:
    """What a document's entries are laid over: its parent, or an empty recipe of its domain."""
    home = document.layer.home
    domain = None
    if "domain" in header:
        with at_key("domain"):
            domain = catalogue.find("domains", header["domain"], home=home).item
    if "extends" not in header:
        if domain is None:
            raise Misfit("missing key 'domain'")
        return Recipe(domain)
    with at_key("extends"):
        parent = find_document(catalogue, header["extends"], document.layer.folder, home)
        if parent.identity in chain:
            raise Misfit(f"{header['extends']!r} leads back to itself")
        if len(chain) > _MAX_DEPTH:
            raise Misfit(f"more than {_MAX_DEPTH} files extend one another")
        base = load_recipe(catalogue, parent, chain)
        if domain is not None and domain.name != base.domain.name:
            raise Misfit(f"it is for the domain {base.domain.name!r}, not {domain.name!r}")
    return attrs.evolve(base, domain=domain or base.domain)
