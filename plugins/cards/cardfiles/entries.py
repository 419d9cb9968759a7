"""One card's table in a card file: its keys, and the checks on its facts."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any, Literal

import attrs

from outwit import InputError, at_key, convert
from outwit.plugins.cards.cardfiles.assembly import assemble
from outwit.plugins.cards.cardfiles.card import Card
from outwit.plugins.cards.cardfiles.hint import MAX_NUMBER
from outwit.plugins.cards.cardfiles.rows import CardVocabulary, rows_of_effects, rows_of_lines
from outwit.plugins.cards.rules import facts as printed
from outwit.plugins.cards.rules.facts import Facts, ManaCost

_Size = int | Literal["*"] | None
_Tables = tuple[dict[str, Any], ...]


def _check_size(_: object, field: attrs.Attribute[_Size], size: _Size) -> None:
    if isinstance(size, int) and not 0 <= size <= MAX_NUMBER:
        raise InputError(f"{field.name}: expected 0 to {MAX_NUMBER}, got {size}")


@attrs.frozen(kw_only=True)
class _Entry:
    name: str
    types: tuple[str, ...] | str | None = None
    cost: str | int | None = None
    subtypes: tuple[str, ...] | str = ()
    supertypes: tuple[str, ...] | str = ()
    colors: tuple[str, ...] | str | None = None
    power: _Size = attrs.field(default=None, validator=_check_size)
    toughness: _Size = attrs.field(default=None, validator=_check_size)
    keywords: tuple[str, ...] | str = ()
    produces: str | None = None
    effects: _Tables = ()
    rows: str | tuple[tuple[Any, Any, Any, Any, Any], ...] = ""
    examples: _Tables = ()
    needs_hints: bool = False


@attrs.frozen(kw_only=True)
class _Keyword:
    name: str
    effects: _Tables


def read_card(
    table: Mapping[str, Any],
    vocabulary: CardVocabulary,
    find: Callable[[str], Card | None],
    is_token: bool = False,
) -> Card:
    """The card that a table describes. `find` gives the card of that name which it replaces.

    A table with no facts keeps those of the card that it replaces. If it has examples and no
    hints, it keeps the hints too.
    """
    entry: _Entry = convert(table, _Entry)
    if entry.effects and entry.rows:
        raise InputError("it has both 'effects' and 'rows'; keep one")
    if entry.needs_hints and (entry.effects or entry.rows):
        raise InputError("it has hints now: remove needs_hints once they say all that it does")
    known = find(entry.name)
    has_no_facts = attrs.evolve(entry, effects=(), rows="", examples=()) == _Entry(name=entry.name)
    if known and has_no_facts and entry.examples and not (entry.effects or entry.rows):
        return attrs.evolve(known, examples=entry.examples)
    facts = known.facts if known and has_no_facts else _facts(entry, known, vocabulary, is_token)
    rows = rows_of_effects(entry.effects, vocabulary) + rows_of_lines(entry.rows, vocabulary)
    stars = frozenset(what for what in ("power", "toughness") if getattr(entry, what) == "*")
    stars = known.stars if known and has_no_facts else stars
    card = attrs.evolve(assemble(facts, rows, stars), examples=entry.examples)
    if "*" in (entry.power, entry.toughness) and not (card.groups or entry.needs_hints):
        raise InputError('a size of "*" counts as 0, so it needs an effect that raises it')
    return card


def read_keyword(table: Mapping[str, Any], vocabulary: CardVocabulary) -> Card:
    """A keyword, as a card whose triggers and static effects are those that it gives."""
    entry: _Keyword = convert(table, _Keyword)
    name = printed.keyword(entry.name)
    if name in printed.KEYWORDS or not name:
        raise InputError("name: it is empty, or that of a keyword that is built in")
    facts = Facts(name, types=frozenset(["Creature"]))
    card = assemble(facts, rows_of_effects(entry.effects, vocabulary))
    if card.activated or card.spell.groups or not card.groups:
        raise InputError('its effects must be triggers, or have key = "inherent"')
    triggers = [
        attrs.evolve(each, name=f"{name}: {each.name}", keyword=name)
        for each in card.triggers.values()
    ]
    statics = tuple(group for group in card.groups if group.occasion.events == ["in_play"])
    return attrs.evolve(card, triggers={each.name: each for each in triggers}, statics=statics)


def _facts(entry: _Entry, known: Card | None, vocabulary: CardVocabulary, is_token: bool) -> Facts:
    def words(key: str, spelling: Any) -> frozenset[str]:
        given = getattr(entry, key) or ()
        with at_key(key):
            return frozenset(map(spelling, given.split(",") if isinstance(given, str) else given))

    types, subtypes = words("types", printed.card_type), words("subtypes", printed.subtype)
    if not entry.name.strip():
        raise InputError("name: it is empty")
    if not types:
        raise InputError("missing key 'types', such as [\"Creature\"]")
    if len(types) > 1 and types & {"Instant", "Sorcery", "Land"}:
        raise InputError("types: an instant, a sorcery or a land has no other type")
    is_permanent = types.isdisjoint(("Instant", "Sorcery"))
    if is_token and (entry.cost is not None or not is_permanent):
        raise InputError("a token is a permanent with no 'cost'; give its 'colors'")
    if (entry.cost is None) != ("Land" in types or is_token):
        raise InputError("a land has no 'cost', and any other card needs one, such as \"2R\"")
    if [entry.power is None, entry.toughness is None] != ["Creature" not in types] * 2:
        raise InputError("a creature, and no other card, needs both 'power' and 'toughness'")
    with at_key("cost"):
        cost = ManaCost.parse(str(entry.cost or ""))
    basic = "".join(printed.BASIC_LANDS.get(each, "") for each in subtypes if "Land" in types)
    with at_key("produces"):
        given = basic if entry.produces is None else entry.produces
        produces = printed.mana_letters("WUBRG" if given.lower() == "any" else given or basic)
        if len(set(produces)) < len(produces):
            raise InputError("it lists the colours of one mana; for more, use the hint add_mana")
        if produces and not is_permanent:
            raise InputError("only a permanent is tapped for mana; use the hint add_mana")
        if "Land" in types and not (produces or entry.effects or entry.rows or entry.needs_hints):
            raise InputError("a land with no effects must give one of W, U, B, R, G or C")
    return Facts(
        name=known.name if known else entry.name.strip(),
        cost=cost,
        types=types,
        subtypes=subtypes,
        supertypes=words("supertypes", printed.supertype),
        power=entry.power if isinstance(entry.power, int) else 0,
        toughness=entry.toughness if isinstance(entry.toughness, int) else 0,
        keywords=words("keywords", vocabulary.keyword),
        colors=frozenset(cost.colors) if entry.colors is None else words("colors", printed.color),
        produces=produces,
        is_token=is_token,
    )
