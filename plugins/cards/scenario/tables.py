"""The keys of a scenario."""

from __future__ import annotations

from typing import Any, Literal

import attrs
from attrs.validators import ge, le, optional

from outwit.plugins.cards.cardfiles.hint import MAX_NUMBER

SEATS = ("self", "opponent")
Seat = Literal["self", "opponent"]
Reference = int | str
"""A card, by the game's id or by its name; or a player, as "self" or "opponent"."""
_SIZE = optional([ge(-MAX_NUMBER), le(10**6)])


@attrs.frozen(kw_only=True)
class ScenarioCard:
    """A card, or `count` alike. One with no name is hidden.

    Attributes:
        power, toughness: What they are now, all told. Whatever counters, attachments, other cards
            and `boost` do not explain is taken to last.
        boost: A change that ends with this turn, as "+3/+3".
        keywords: Those that it has gained for good.
        owner: Whose card it is, if that is not the player who controls it.
    """

    name: str | None = None
    id: Reference | None = None
    count: int = attrs.field(default=1, validator=[ge(0), le(MAX_NUMBER)])
    known: bool = False
    tapped: bool = False
    sick: bool = False
    damage: int = attrs.field(default=0, validator=ge(0))
    power: int | None = attrs.field(default=None, validator=_SIZE)
    toughness: int | None = attrs.field(default=None, validator=_SIZE)
    boost: str | None = None
    keywords: tuple[str, ...] = ()
    counters: dict[str, int] = attrs.Factory(dict)
    attached_to: Reference | None = None
    owner: Seat | None = None


@attrs.frozen(kw_only=True)
class ScenarioItem:
    """A spell on the stack, by its `name`; or an ability of the card `source`.

    Attributes:
        ability: Which one: an activated ability's number, from 0, or a trigger's occurrence.
        mode: Which of its modes was chosen, from 1, if it has modes.
    """

    name: str | None = None
    id: Reference | None = None
    controller: Seat | None = None
    source: Reference | None = None
    ability: int | str | None = None
    targets: tuple[Reference, ...] = ()
    x: int = attrs.field(default=0, validator=[ge(0), le(MAX_NUMBER)])
    shares: tuple[int, ...] = ()
    mode: int = 0


_Cards = tuple[str | ScenarioCard, ...]


@attrs.frozen(kw_only=True)
class ScenarioPlayer:
    """One player's life and zones. An omitted library is filled with basic lands.

    Attributes:
        hand, library: The cards, or only how many there are.
        mana: The mana in the player's pool, as "RRG".
        deck: For the opponent: the names of all their cards, a bundled deck or a deck list's file.
    """

    life: int = attrs.field(default=20, validator=[ge(-(10**6)), le(10**6)])
    hand: _Cards | int = ()
    lands: _Cards = ()
    field: _Cards = ()
    library: _Cards | int | None = None
    graveyard: _Cards = ()
    exile: _Cards = ()
    mana: str = ""
    deck: tuple[str, ...] | str | None = None


@attrs.frozen(kw_only=True)
class CardScenario:
    """A position in which `self` is the AI.

    Attributes:
        cards: Further files or tables of cards; or a `CardPool`, which is then not read again.
        priority: Who is to move. With "self", the AI answers for this very moment. With "none",
            both players have passed, so the top of the stack resolves.
        stack: From the bottom up.
        blocked: Attackers that stay blocked though their blockers have gone.
    """

    cards: Any = ()
    active: Seat = "self"
    phase: str = "main1"
    priority: Literal["self", "opponent", "none"] | None = None
    lands_played: int = attrs.field(default=0, validator=ge(0))
    own: ScenarioPlayer = attrs.field(default=ScenarioPlayer(), metadata={"key": "self"})
    opponent: ScenarioPlayer = ScenarioPlayer()
    stack: tuple[ScenarioItem, ...] = ()
    attackers: tuple[Reference, ...] | None = None
    blocks: tuple[tuple[Reference, Reference], ...] | None = None
    blocked: tuple[Reference, ...] = ()
