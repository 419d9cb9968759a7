"""The cards that a toolkit knows, and the files that they come from."""

from __future__ import annotations

import copy
import os
import unicodedata
import weakref
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

import attrs

from outwit import InputError, Toolkit, quote, read_table, reading, unknown
from outwit.plugins.cards.cardfiles.assembly import assemble
from outwit.plugins.cards.cardfiles.card import Card
from outwit.plugins.cards.cardfiles.clause import Clause, Filter, Test
from outwit.plugins.cards.cardfiles.entries import read_card, read_keyword
from outwit.plugins.cards.cardfiles.hint import CardHint
from outwit.plugins.cards.cardfiles.rows import CardVocabulary
from outwit.plugins.cards.cardfiles.sets import ScriptedSet, UserSet
from outwit.plugins.cards.real.script import Script
from outwit.plugins.cards.rules.facts import Facts

Source = str | os.PathLike[str] | Mapping[str, Any]
"""A file of cards, or its table."""


@attrs.frozen(kw_only=True)
class _File:
    credit: str = ""
    keywords: tuple[dict[str, Any], ...] = ()
    tokens: tuple[dict[str, Any], ...] = ()
    cards: tuple[dict[str, Any], ...] = ()


def _name_key(name: str) -> str:
    """A key for a name that ignores case, accents, spacing and the style of apostrophe."""
    letters = unicodedata.normalize("NFKD", name.replace("\u2019", "'").casefold())
    return " ".join("".join(c for c in letters if not unicodedata.combining(c)).split())


class CardPool:
    """Every installed card, and those of further files, which replace any of the same name.

    In place of a file's path, `files` may have the file's table. A name is found whatever its case
    and accents. Tokens are found by name too, but are not among the cards that the pool lists.

    >>> str(CardPool()["hill giant"].facts)
    '3R, Creature (Giant) 3/3'

    Attributes:
        added: The cards of `files`.
        decks: The file of each bundled deck, by name.
        sets: The names of the cards of each installed set.
        keywords: Each keyword that a file defined, as a card with the abilities that it gives.
        unfinished: The cards that are marked `needs_hints`, which cannot be played.
    """

    def __init__(self, toolkit: Toolkit | None = None, files: Iterable[Source] = ()) -> None:
        if isinstance(files, str | os.PathLike | Mapping):
            raise InputError("expected a list of files or tables of cards; put it in a list")
        toolkit = toolkit or Toolkit()
        self._cards: dict[str, Card] = {}
        self._filters: dict[Filter, list[Test]] = {}
        self._scripts: dict[str, Script] = {}
        self.decks: dict[str, Path] = {}
        self.sets: dict[str, list[str]] = {}
        self.keywords: dict[str, Card] = {}
        self.unfinished: dict[str, Card] = {}
        # The installed sets are read once for each toolkit.
        if toolkit not in _INSTALLED:
            self._install(toolkit)
            _INSTALLED[toolkit] = copy.copy(self)
        vars(self).update({key: copy.copy(part) for key, part in vars(_INSTALLED[toolkit]).items()})
        self.added = [card for source in files for card in self._load(source, {})]

    def _install(self, toolkit: Toolkit) -> None:
        hints = toolkit.offered("hints", "cards")
        if strays := [hint.name for hint in hints if not issubclass(hint, CardHint)]:
            raise InputError(f"the hint {strays[0]!r} of the cards domain must be a CardHint")
        self._vocabulary, self.added = CardVocabulary(hints), list[Card]()
        sets = reversed(toolkit.offered("card_sets"))
        for card_set in sorted(sets, key=lambda each: isinstance(each, UserSet)):
            self.decks |= {Path(path).stem: Path(path) for path in card_set.decks}
            scripts = card_set.scripts if isinstance(card_set, ScriptedSet) else {}
            for path in card_set.files:
                cards = self._load(path, scripts)
                self._scripts |= {card.name: card.script for card in cards if card.script}
                names = [card.name for card in cards if not card.facts.is_token]
                self.sets.setdefault(card_set.name, []).extend(names)

    def __getitem__(self, name: str) -> Card:
        if (card := self._cards.get(name) or self.get(name)) is None:
            if _name_key(name) in map(_name_key, self.unfinished):
                raise InputError(f"{quote(name)} is marked needs_hints: write its effects first")
            raise InputError(unknown("card", name, {each.name for each in self._cards.values()}))
        return card

    def get(self, name: str) -> Card | None:
        """The card of this name, or None where `pool[name]` would raise."""
        return self._cards.get(_name_key(name))

    def __iter__(self) -> Iterator[Card]:
        cards = {card for card in self._cards.values() if not card.facts.is_token}
        return iter(sorted(cards, key=lambda card: card.name))

    def __len__(self) -> int:
        return sum(1 for _ in self)

    @property
    def tokens(self) -> list[Card]:
        """The tokens, by name."""
        tokens = {card for card in self._cards.values() if card.facts.is_token}
        return sorted(tokens, key=lambda card: card.name)

    def script_for(self, name: str) -> Script | None:
        """The script of this name, even if a file has since given the card other hints."""
        return self._scripts.get(self[name].name) or self[name].script

    def with_file(self, source: Source) -> CardPool:
        """A copy of the pool with one more file. If the file is refused, this pool is unharmed."""
        wider = copy.copy(self)
        vars(wider).update({key: copy.copy(part) for key, part in vars(self).items()})
        wider.added += wider._load(source, {})
        return wider

    def including(self, *plain: Facts) -> CardPool:
        """A copy of the pool with more cards, which have these facts and no effects."""
        cards = {each.name: attrs.evolve(assemble(each, []), script=Script()) for each in plain}
        wider = copy.copy(self)
        wider._cards = cards | self._cards
        return wider

    def tests_of(self, restrictions: Filter) -> list[Test]:
        """The tests of a filter that an effect carries as data."""
        if restrictions not in self._filters:
            clause = Clause()
            for name, value in restrictions:
                self._vocabulary.find(name).interpret(clause, value)
                clause.hints[name] = value
            self._filters[restrictions] = clause.tests
        return self._filters[restrictions]

    def _load(self, source: Source, scripts: Mapping[str, Script]) -> list[Card]:
        cards: dict[str, Card] = {}
        with reading("the table of cards" if isinstance(source, Mapping) else Path(source)):
            document = _read(source)
            for index, table in enumerate(document.keywords):
                with reading(_title("keyword", index, table)):
                    keyword = read_keyword(table, self._vocabulary)
                self.keywords[keyword.name] = keyword
                self._vocabulary.keywords |= {keyword.name}
            for kind, tables in (("token", document.tokens), ("card", document.cards)):
                for index, table in enumerate(tables):
                    with reading(_title(kind, index, table)):
                        card = read_card(table, self._vocabulary, self.get, kind == "token")
                        if _name_key(card.name) in cards:
                            raise InputError("it is in the file twice; rename or remove one")
                    if not table.get("needs_hints"):
                        cards[_name_key(card.name)] = self._with_script(card, scripts)
                    elif not self.get(card.name):
                        self.unfinished[card.name] = card
            self._cards |= cards | {card.name: card for card in cards.values()}
            for card in [*cards.values(), *self.keywords.values()]:
                self.unfinished.pop(card.name, None)
                with reading(f"card {quote(card.name)}"):
                    self._check_tokens(card)
        return list(cards.values())

    def _with_script(self, card: Card, scripts: Mapping[str, Script]) -> Card:
        """The card with its script. A reprint keeps the script and the examples that it had."""
        script, examples = scripts.get(card.name), card.examples
        known = self.get(card.name)
        if known and (known.facts, known.written) == (card.facts, card.written):
            script, examples = script or known.script, examples or known.examples
        needs_hints = card.groups or card.facts.is_token
        is_plain = not needs_hints and card.facts.keywords.isdisjoint(self.keywords)
        return attrs.evolve(
            card, script=script or (Script() if is_plain else None), examples=examples
        )

    def _check_tokens(self, card: Card) -> None:
        for name in filter(None, (clause.hints.get("create_token") for clause in card.clauses)):
            tokens = [each.name for each in self.tokens]
            if _name_key(name) not in map(_name_key, tokens):
                raise InputError(unknown("token", name, tokens) + "; define it under [[tokens]]")


def _read(source: Source) -> _File:
    if isinstance(source, Mapping):
        with reading("the table of cards"):
            document = read_table(source, _File)
    else:
        document = read_table(source, _File)
    return document


def _title(kind: str, index: int, table: Mapping[str, Any]) -> str:
    return f"{kind} {quote(table['name'])}" if table.get("name") else f"{kind}s[{index}]"


_INSTALLED = weakref.WeakKeyDictionary[Toolkit, CardPool]()


def pool_of(toolkit: Toolkit) -> CardPool:
    """The toolkit's cards, read once."""
    if toolkit not in _INSTALLED:
        CardPool(toolkit)
    return _INSTALLED[toolkit]
