"""Sets of cards, and the hook by which a plugin hands them over."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, Protocol

import attrs

from outwit import hookimpl, hookspec
from outwit.plugins.cards.real.script import Script


@attrs.frozen
class CardSet:
    """What `outwit_card_sets` hands over: files of cards, and deck lists named by their stems."""

    name: str
    files: Sequence[Path]
    decks: Sequence[Path] = ()

    domain = "cards"


@attrs.frozen
class ScriptedSet(CardSet):
    """A set that the real match can play too. `scripts` has its cards' scripts, by name."""

    scripts: Mapping[str, Script] = attrs.field(kw_only=True)


class CardHooks(Protocol):
    """The hooks that the cards domain adds."""

    @hookspec
    def outwit_card_sets(self) -> Iterable[CardSet]:
        """Return sets of cards."""


class UserSet(CardSet):
    """The files that the user named. Their cards replace those of any plugin."""


@attrs.frozen
class CardFiles:
    """A plugin that adds files of cards to a toolkit, as `--cards` does."""

    files: tuple[Path, ...]

    def __reduce__(self) -> tuple[Any, ...]:
        # Another process may have another working folder.
        return (CardFiles, (tuple(file.absolute() for file in self.files),))

    @hookimpl(optionalhook=True)
    def outwit_card_sets(self) -> list[CardSet]:
        return [UserSet("files", self.files)]
