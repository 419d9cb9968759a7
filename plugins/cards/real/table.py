"""The real match's cards and players."""

from __future__ import annotations

from collections.abc import Callable, Generator, Mapping
from typing import TypeVar

import attrs

from outwit.plugins.cards.rules.facts import Facts
from outwit.plugins.cards.rules.mana import Mana
from outwit.plugins.cards.rules.moves import Move, Question
from outwit.plugins.cards.rules.position import (
    BOTH,
    ZONES,
    Effect,
    Piece,
    Position,
    Side,
    StackItem,
    shuffled,
)

_T = TypeVar("_T")

Dialogue = Generator[Question, Move, _T]
"""A generator that yields questions, and is sent the moves that answer them."""
CardFilter = Callable[["GameCard"], bool]


@attrs.define(eq=False)
class Player:
    """A seat's life and zones."""

    seat: int
    life: int
    drew_from_nothing: bool
    zones: dict[str, list[GameCard]] = attrs.Factory(lambda: {zone: [] for zone in ZONES})

    @property
    def id(self) -> int:
        """The player's id as a target."""
        return ~self.seat

    @property
    def permanents(self) -> list[GameCard]:
        """Their lands and creatures."""
        return self.zones["field"] + self.zones["lands"]

    @property
    def creatures(self) -> list[GameCard]:
        """Their creatures."""
        return [card for card in self.zones["field"] if card.is_a("Creature")]

    @property
    def mana(self) -> Mana:
        """Their sources of mana that can be tapped now."""
        sources = by_id([card for card in self.permanents if card.facts.produces and card.can_tap])
        return tuple((source.id, source.facts.produces) for source in sources)


@attrs.define(eq=False)
class GameCard:
    """One card. No script changes control, so its owner controls it."""

    table: Table
    id: int
    facts: Facts
    owner: Player
    zone: str
    tapped: bool
    sick: bool
    damage: int
    known: int
    met_deathtouch: bool = False

    def is_a(self, word: str) -> bool:
        """Whether it has this type, subtype or supertype."""
        return word in self.facts.types | self.facts.subtypes | self.facts.supertypes

    def is_colored(self, letters: str) -> bool:
        """Whether it has one of these colours."""
        return any(letter in self.facts.colors for letter in letters)

    def has(self, keyword: str) -> bool:
        """Whether it has the keyword now."""
        gained = self.table.effects_on(self, "ability_add")
        return keyword in self.facts.keywords or any(keyword in each.value for each in gained)

    @property
    def power(self) -> int:
        """Its power now."""
        return self._size("power", self.facts.power)

    @property
    def toughness(self) -> int:
        """Its toughness now."""
        return self._size("toughness", self.facts.toughness)

    def _size(self, what: str, printed: int) -> int:
        """The latest base that was set, or else the printed one, and all changes on top."""
        bases = self.table.effects_on(self, f"base_{what}")
        changes = sum(int(each.value) for each in self.table.effects_on(self, what))
        return (int(bases[-1].value) if bases else printed) + changes

    @property
    def is_attacking(self) -> bool:
        """Whether it is an attacker."""
        return self in self.table.attackers

    @property
    def can_tap(self) -> bool:
        """Whether it is untapped, and has haste or no summoning sickness."""
        return not self.tapped and (not self.sick or self.has("haste"))

    def can_be_targeted_by(self, player: Player) -> bool:
        """Whether shroud and hexproof let this player's spells and abilities target it."""
        if self.zone not in ("field", "lands"):
            return True
        return not (self.has("shroud") or (self.has("hexproof") and player is not self.owner))

    @property
    def piece(self) -> Piece:
        """The card as plain data."""
        name, owner = self.facts.name, self.owner.seat
        return Piece(self.id, name, owner, self.tapped, self.sick, self.damage, self.known)


class Table:
    """The cards and the players, and the basic actions on them, such as moving and drawing.

    Args:
        position: Where to start.
        facts: The facts of each card, by id.
        has_trigger: Whether the card of an id has an ability that an event triggers.
    """

    def __init__(
        self,
        position: Position,
        facts: Mapping[int, Facts],
        has_trigger: Callable[[int, str], bool],
    ) -> None:
        self._has_trigger = has_trigger
        self.players = [
            Player(seat, side.life, side.drew_from_nothing)
            for seat, side in enumerate(position.sides)
        ]
        self.cards: dict[int, GameCard] = {}
        for seat, zone, piece in position.pieces():
            player = self.players[seat]
            card = self.cards[piece.id] = GameCard(
                self, piece.id, facts[piece.id], player, zone, *piece[3:]
            )
            player.zones.get(zone, []).append(card)
        self.turn, self.active = position.turn, self.players[position.active]
        self.phase, self.begun = position.phase, position.begun
        self.priority, self.passes = self.players[position.priority], position.passes
        self.lands_played, self.extra_turns = position.lands_played, list(position.extra_turns)
        self.stack, self.triggers = list(position.stack), list(position.triggers)
        self.effects = list(position.effects)
        self.attackers = [self.cards[card] for card in position.attackers]
        self.blocked = [self.cards[card] for card in position.blocked]
        self.blocks = {self.cards[blocker]: self.cards[a] for blocker, a in position.blocks}
        self.struck = position.struck
        self.seed, self.draws = position.seed, position.draws
        self.is_over, self.winner = position.is_over, position.winner

    def snapshot(self) -> Position:
        """The table as plain data."""

        def side(player: Player) -> Side:
            zones = {
                zone: tuple(card.piece for card in (cards if zone == "library" else by_id(cards)))
                for zone, cards in player.zones.items()
            }
            return Side(life=player.life, drew_from_nothing=player.drew_from_nothing).holding(zones)

        spells = by_id([card for card in self.cards.values() if card.zone == "stack"])
        return Position(
            sides=(side(self.players[0]), side(self.players[1])),
            turn=self.turn,
            active=self.active.seat,
            phase=self.phase,
            begun=self.begun,
            priority=self.priority.seat,
            passes=self.passes,
            lands_played=self.lands_played,
            stack=tuple(self.stack),
            spells=tuple(card.piece for card in spells),
            triggers=tuple(self.triggers),
            effects=tuple(self.effects),
            attackers=ids(self.attackers),
            blocks=tuple(sorted((blocker.id, a.id) for blocker, a in self.blocks.items())),
            blocked=ids(self.blocked),
            struck=self.struck,
            extra_turns=tuple(self.extra_turns),
            seed=self.seed,
            draws=self.draws,
            is_over=self.is_over,
            winner=self.winner,
        )

    def other(self, player: Player) -> Player:
        """The player's opponent."""
        return self.players[1 - player.seat]

    @property
    def in_turn_order(self) -> list[Player]:
        """The active player, then the other."""
        return [self.active, self.other(self.active)]

    @property
    def permanents(self) -> list[GameCard]:
        """All that is on the battlefield."""
        return self.players[0].permanents + self.players[1].permanents

    def effects_on(self, subject: GameCard | Player, kind: str) -> list[Effect]:
        """The effects of a kind that hold now."""
        return [
            effect
            for effect in self.effects
            if (effect.subject, effect.kind) == (subject.id, kind) and effect.until != "next_turn"
        ]

    def put(self, card: GameCard, zone: str) -> None:
        """Move a card; in a library, to the top. "battlefield" is the field or the lands."""
        was_in_play = card.zone in ("field", "lands")
        if zone == "battlefield":
            zone = "lands" if card.is_a("Land") else "field"
        if card.zone != "stack":
            card.owner.zones[card.zone].remove(card)
        if zone != "stack":
            card.owner.zones[zone].insert(0, card)
        card.zone, card.tapped, card.damage = zone, False, 0
        card.sick = zone == "field" and card.is_a("Creature")
        if zone == "hand":
            card.known |= 1 << card.owner.seat
        elif zone != "library":
            card.known = BOTH
        self._forget(card)
        if zone in ("field", "lands"):
            self.trigger(card, "played")
        elif was_in_play and zone == "graveyard":
            self.trigger(card, "put_to_graveyard")

    def destroy(self, card: GameCard) -> None:
        """Put a permanent into the graveyard, unless it is indestructible."""
        if not card.has("indestructible"):
            self.put(card, "graveyard")

    def _forget(self, card: GameCard) -> None:
        """A card that changes zones is a new object."""
        self.effects = [effect for effect in self.effects if effect.subject != card.id]
        self.attackers = [each for each in self.attackers if each is not card]
        self.blocked = [each for each in self.blocked if each is not card]
        self.blocks = {b: a for b, a in self.blocks.items() if card not in (a, b)}
        for row, item in enumerate(self.stack):
            slots = [tuple(each * (each != card.id) for each in slot) for slot in item.targets]
            self.stack[row] = item._replace(targets=tuple(slots))

    def trigger(
        self, card: GameCard, event: str, cause: GameCard | None = None, amount: int = 0
    ) -> None:
        """Queue the card's triggered ability for this event, if it has one."""
        if self._has_trigger(card.id, event):
            about, seat = (cause.id,) if cause else (), card.owner.seat
            self.triggers.append(
                StackItem(0, card.id, seat, event, (), 0, (), about, (0, 0, amount))
            )

    def draw(self, player: Player, count: int) -> None:
        """Draw cards, one at a time."""
        for _ in range(count):
            if player.zones["library"]:
                self.put(player.zones["library"][0], "hand")
            else:
                player.drew_from_nothing = True

    def at_random(self, cards: list[GameCard]) -> list[GameCard]:
        """The cards in a random order."""
        self.draws += 1
        return [self.cards[card] for card in shuffled(ids(cards), self.seed, self.draws)]

    def shuffle(self, player: Player) -> None:
        """Shuffle a player's library."""
        player.zones["library"] = self.at_random(player.zones["library"])
        for card in player.zones["library"]:
            card.known = 0

    def deal_damage(self, source: GameCard, victim: GameCard | Player, amount: int) -> int:
        """Deal damage, and return how much was not prevented."""
        if amount <= 0:
            return 0
        if isinstance(victim, GameCard):
            victim.damage += amount
            victim.met_deathtouch |= source.has("deathtouch")
        elif source.is_attacking and self.effects_on(victim, "not_creature_damageable"):
            return 0
        else:
            victim.life -= amount
        if source.has("lifelink"):
            source.owner.life += amount
        return amount


def by_id(cards: list[GameCard]) -> list[GameCard]:
    """The cards in the order of their ids."""
    return sorted(cards, key=lambda card: card.id)


def ids(cards: list[GameCard]) -> tuple[int, ...]:
    """The cards' ids, in order."""
    return tuple(sorted(card.id for card in cards))
