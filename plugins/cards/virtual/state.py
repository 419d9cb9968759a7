"""The virtual match's state, and the few ways in which it changes. It is cheap to copy."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import Self

import attrs

from outwit.plugins.cards.cardfiles.card import UNKNOWN, Ability, Card, Traits
from outwit.plugins.cards.cardfiles.clause import Filter
from outwit.plugins.cards.cardfiles.pool import CardPool
from outwit.plugins.cards.rules.moves import Ids, Move, Question
from outwit.plugins.cards.rules.position import (
    BOTH,
    FIRST_TOKEN_ID,
    PHASES,
    ZONES,
    Effect,
    LastKnown,
    Piece,
    Position,
    Side,
    StackItem,
    shuffled,
)
from outwit.plugins.cards.virtual import prevention
from outwit.plugins.cards.virtual.layers import EffectLayers
from outwit.plugins.cards.virtual.roster import Roster

IN_PLAY = ("field", "lands")
ATTACHMENTS = ("aura", "player_aura", "equipment")
"""The kinds of effect that say that the card `count` is attached to their subject."""
_PLAIN_FIELDS = tuple(
    field.name for field in attrs.fields(Position) if field.name not in ("sides", "spells", "gone")
)
# A card in one of these is in no player's list. A token that has left play is "gone".
_UNLISTED = ("stack", "gone")
_DAMAGE_KEYWORDS = frozenset(("deathtouch", "lifelink"))
_ANY_DAMAGE = ("player_damaged", "when damages_player")
_PLAYER_DAMAGE = (_ANY_DAMAGE, (*_ANY_DAMAGE, "combat_damaged", "when combat_damages_player"))


class Unanswered(Exception):
    """Stops a step at a question. The step runs again, from its start, with the answer."""


class State:
    """A position that is quick to read and change. It has `Position`'s fields, except the cards.

    Attributes:
        cards: The `Card` of each id.
        zones: For each seat, the ids in each zone.
        where: The seat and the zone of each id.
        viewer: The seat whose knowledge this is. A card that it draws unseen is `UNKNOWN`.
        bias: For each seat, the playability of all that it has played here.
        mana: For each seat, the mana in its pool.
        layers: The effects of static abilities, and the traits that cards have under all effects.
        doomed: The creatures that deathtouch has damaged since deaths were last checked.
        leaving: The controller of each permanent that has left play since then.
        paused: For a step that awaits an answer: the state before it, the step and the answers.
        answers: What `ask` returns, in order, before it raises `Unanswered`.
        witnessed: For each clause that is being checked, by its place, the phrases of its effects
            that have changed something.
    """

    turn: int
    active: int
    phase: str
    begun: bool
    priority: int
    passes: int
    lands_played: int
    stack: tuple[StackItem, ...]
    triggers: tuple[StackItem, ...]
    effects: tuple[Effect, ...]
    attackers: Ids
    blocks: tuple[tuple[int, int], ...]
    blocked: Ids
    struck: Ids
    tokens: int
    extra_turns: Ids
    seed: int
    draws: int
    is_over: bool
    winner: int | None

    def __init__(self, pool: CardPool, position: Position, viewer: int | None = None) -> None:
        self.pool, self.viewer = pool, viewer
        for name in _PLAIN_FIELDS:
            setattr(self, name, getattr(position, name))
        placed = [*position.pieces(), *((piece.owner, "gone", piece) for piece in position.gone)]
        pieces = [piece for _, _, piece in placed]
        self.cards: dict[int, Card] = {p.id: pool[p.name] if p.name else UNKNOWN for p in pieces}
        self.owners = {piece.id: piece.owner for piece in pieces}
        self.where = {piece.id: (seat, zone) for seat, zone, piece in placed}
        self.zones: list[dict[str, Ids]] = [
            {zone: tuple(piece.id for piece in getattr(side, zone)) for zone in ZONES}
            for side in position.sides
        ]
        self.life = [side.life for side in position.sides]
        self.drew_from_nothing = tuple(side.drew_from_nothing for side in position.sides)
        self.mana = tuple(side.mana for side in position.sides)
        self.tapped = frozenset(piece.id for piece in pieces if piece.tapped)
        self.sick = frozenset(piece.id for piece in pieces if piece.sick)
        self.damage = {piece.id: piece.damage for piece in pieces if piece.damage}
        self.known = {piece.id: piece.known for piece in pieces if piece.known}
        self.bias = (0.0, 0.0)
        self.layers = EffectLayers((), {})
        self.question: Question | None = None
        self.answers: Iterator[Move] = iter(())
        self.doomed: frozenset[int] = frozenset()
        self.leaving: dict[int, int] = {}
        self.horizon: tuple[int, int, str] | None = None
        self.has_halted = self.always_asks = False
        self.paused: tuple[State, Callable[[State], None], tuple[Move, ...]] | None = None
        self.witnessed: dict[str, set[str]] = {}
        self.update_roster()

    def update_roster(self) -> None:
        """Index the cards' abilities, at the start and whenever a card with some is added."""
        given = (word for e in self.effects if e.kind == "ability_add" for word in e.value)
        self.roster = Roster(self.cards, self.pool.keywords, given)

    def copy(self) -> Self:
        """An independent copy."""
        duplicate = object.__new__(type(self))
        duplicate.__dict__ = self.__dict__.copy()
        duplicate.zones = [self.zones[0].copy(), self.zones[1].copy()]
        duplicate.where, duplicate.life = self.where.copy(), self.life.copy()
        duplicate.damage, duplicate.known = self.damage.copy(), self.known.copy()
        duplicate.layers = EffectLayers(self.layers.granted, self.layers.cache.copy())
        return duplicate

    @property
    def position(self) -> Position:
        """The state as plain data."""

        def pieces(cards: Ids | list[int]) -> tuple[Piece, ...]:
            return tuple(
                Piece(
                    card,
                    None if self.cards[card] is UNKNOWN else self.cards[card].name,
                    self.owners[card],
                    card in self.tapped,
                    card in self.sick,
                    self.damage.get(card, 0),
                    self.known.get(card, 0),
                )
                for card in cards
            )

        first, second = (
            Side(
                life=self.life[seat],
                drew_from_nothing=self.drew_from_nothing[seat],
                mana=self.mana[seat],
                **{z: pieces(c if z == "library" else sorted(c)) for z, c in zones.items()},
            )
            for seat, zones in enumerate(self.zones)
        )
        spells = pieces(sorted(card for card, at in self.where.items() if at[1] == "stack"))
        plain = {name: getattr(self, name) for name in _PLAIN_FIELDS}
        named = {card for item in self.stack + self.triggers for card in (item.card, *item.about)}
        gone = pieces(sorted(c for c in named if c in self.where and self.where[c][1] == "gone"))
        return Position(sides=(first, second), spells=spells, gone=gone, **plain)

    @property
    def phase_number(self) -> int:
        """The phase's place among the twelve, from 0."""
        return PHASES.index(self.phase)

    def controller(self, subject: int) -> int:
        """The seat of a player, or that of whoever controls or holds a card or an ability."""
        if subject < 0:
            return ~subject
        if subject in self.where:
            return self.where[subject][0]
        return next(item.controller for item in self.stack if item.id == subject)

    def is_in_play(self, card: int) -> bool:
        """Whether it is on the battlefield."""
        return card in self.where and self.where[card][1] in IN_PLAY

    def creatures(self, seat: int) -> list[int]:
        """The seat's creatures in play."""
        cards = self.cards
        return [card for card in self.zones[seat]["field"] if cards[card].is_creature]

    def is_where_it_works(self, card: int, zone: str) -> bool:
        """Whether a card is in the zone that an ability of it needs; for "", in play."""
        return self.where[card][1] == zone if zone else self.where[card][1] in IN_PLAY

    def hosts(self, card: int) -> Ids:
        """The card or the player that an aura or an equipment is attached to, if any."""
        return tuple([e.subject for e in self.effects if e.count == card and e.kind in ATTACHMENTS])

    def counters(self, card: int, kind: str) -> int:
        """How many counters of a kind a card has."""
        return self.traits(card).rules.count(("counter", kind))

    def ability(self, item: StackItem) -> Ability:
        """The ability that an item on the stack stands for."""
        keyword = self.pool.keywords.get(item.ability.rpartition(": ")[0])
        ability = (keyword or self.cards[item.card]).ability(item.ability)
        return ability.modes[item.mode - 1] if item.mode and ability.modes else ability

    def traits(self, card: int) -> Traits:
        """A card's current traits, with all effects."""
        if not (self.effects or self.layers.granted):
            return self.cards[card].traits
        if (traits := self.layers.cache.get(card)) is None:
            traits = self.layers.cache[card] = self.layers.apply(self, card, self.effects)
        return traits

    def lasting_traits(self, card: int) -> Traits:
        """A card's traits without its temporary effects."""
        if not (self.effects or self.layers.granted):
            return self.cards[card].traits
        lasting = [effect for effect in self.effects if effect.until in ("gone", "source")]
        return self.layers.apply(self, card, lasting)

    def toughness_left(self, card: int) -> int:
        """How much more damage kills a creature."""
        return self.traits(card).toughness - self.damage.get(card, 0)

    def rules_on(self, subject: int, kind: str) -> list[Effect]:
        """The effects of one kind that now hold for a player or a card."""
        return [
            effect
            for effect in (*self.layers.granted, *self.effects)
            if effect.kind == kind and effect.subject == subject and effect.until != "next_turn"
        ]

    def color_words(self, source: int, colors: frozenset[str]) -> frozenset[str]:
        """The colours that a card's text names, after any change to that text."""
        for effect in self.rules_on(source, "color_change_text") if self.effects else ():
            old, new = effect.value
            colors = frozenset(new if each == old else each for each in colors)
        return colors

    def passes_filter(self, restrictions: Filter, card: int, source: int) -> bool:
        """Whether a card passes the restrictions that an effect carries."""
        return all(test(self, card, source) for test in self.pool.tests_of(restrictions))

    def is_attack_coming(self, seat: int) -> bool:
        """Whether the seat has yet to declare this turn's attackers."""
        return self.active == seat and self.phase in PHASES[:5]

    def set_effects(self, effects: tuple[Effect, ...]) -> None:
        """Replace the continuous effects. A permanent whose change of control ends goes back."""
        ended = [e for e in self.effects if e.kind == "control_change" and e not in effects]
        self.effects, self.layers.cache = effects, {}
        for effect in ended:
            if self.is_in_play(card := effect.subject):
                others = self.rules_on(card, "control_change")
                self.give_control(card, others[-1].value if others else self.owners[card])

    def end_effect(self, effect: Effect) -> None:
        """End one effect, even if others are just like it."""
        row = self.effects.index(effect)
        self.set_effects(self.effects[:row] + self.effects[row + 1 :])

    def give_control(self, card: int, seat: int) -> None:
        """Put a permanent on a seat's side."""
        holder, zone = self.where[card]
        if holder != seat:
            self._place(card, seat, zone)
            self._leave_combat(card)
            self.sick |= {card}
            self.layers.cache = {}

    def move(
        self, card: int, zone: str, on_top: bool = True, controller: int | None = None
    ) -> None:
        """Move a card to its owner's zone, as a new object, or into play for a `controller`.

        In play, a land goes with the lands. A token that leaves play is gone.
        """
        kind, (seat, origin) = self.cards[card], self.where[card]
        if origin == "gone" or (zone in IN_PLAY and not kind.facts.is_permanent):
            return
        holder = self.owners[card]
        if zone in IN_PLAY:
            zone = "lands" if kind.is_land else "field"
            holder = holder if controller is None else controller
        elif origin in IN_PLAY:
            if self.roster.triggers:
                self._announce_leaving(card, zone)
            if self.stack or self.triggers:
                self._note_last_known(card)
        elif (origin, zone) == ("hand", "graveyard"):
            self.announce("when discards", seat, (card,), arriving=zone)
        self._place(card, holder, "gone" if kind.facts.is_token else zone, on_top)
        if zone == "hand":
            self.known[card] = self.known.get(card, 0) | 1 << self.owners[card]
        elif zone != "library":
            self.known[card] = BOTH
        if origin in IN_PLAY:
            self.tapped -= {card}
            self.sick -= {card}
            self.damage.pop(card, None)
            self._leave_combat(card)
        if self.effects and not (origin == "stack" and zone in IN_PLAY):
            self.set_effects(tuple(e for e in self.effects if not _ends_with(e, card)))
        if self.stack:
            self._forget(card)
        if zone in IN_PLAY:
            self._announce_entering(card)

    def _announce_entering(self, card: int) -> None:
        if self.cards[card].is_creature:
            self.sick |= {card}
        self.trigger(card, "entering")
        self.trigger(card, "played")
        self.announce("when enters", self.where[card][0], (card,))

    def _announce_leaving(self, card: int, destination: str) -> None:
        """Trigger what watches a card that is about to leave play, while its traits still hold."""
        seat, size = self.where[card][0], self.traits(card)[:2]
        if destination == "graveyard":
            dying = self.cards[card].triggers.get("put_to_graveyard")
            is_measured = dying and not dying.hints.isdisjoint(("power", "toughness"))
            about, noted = ((card,), (*size, 0)) if is_measured else ((), (0, 0, 0))
            self.trigger(card, "put_to_graveyard", about, noted)
            self.announce("when dies", seat, (card,), arriving=destination)
        self.announce("when leaves", seat, (card,), arriving=destination)
        self.leaving = {**self.leaving, card: seat}

    def _note_last_known(self, card: int) -> None:
        """Let the waiting abilities of a card that is about to leave play remember its traits."""
        now, printed = self.traits(card), self.cards[card].traits
        if now is printed:
            return

        def noted(item: StackItem) -> StackItem:
            if item.card != card or item.last_known:
                return item
            hints, known = self.ability(item).hints, LastKnown()
            is_noted = card in item.about[:1] and any(item.noted[:2])
            if hints & {"power", "toughness"} and now[:2] != printed[:2] and not is_noted:
                known = known._replace(size=(now.power, now.toughness))
            if "damage" in hints and (now.keywords ^ printed.keywords) & _DAMAGE_KEYWORDS:
                known = known._replace(keywords=now.keywords)
            return item if known == LastKnown() else item._replace(last_known=known)

        self.stack, self.triggers = tuple(map(noted, self.stack)), tuple(map(noted, self.triggers))

    def create_token(self, name: str, seat: int) -> int:
        """Put a new token onto the battlefield, and return its id."""
        kind, card = self.pool[name], FIRST_TOKEN_ID + self.tokens
        self.tokens += 1
        self.cards, self.owners = {**self.cards, card: kind}, {**self.owners, card: seat}
        self.where[card], self.known[card] = (seat, "gone"), BOTH
        self._place(card, seat, "lands" if kind.is_land else "field")
        if kind.groups or kind.facts.produces or kind.facts.supertypes or self.pool.keywords:
            self.update_roster()
        self._announce_entering(card)
        return card

    def destroy(self, card: int, can_regenerate: bool = True) -> None:
        """Put a permanent into the graveyard, unless it is indestructible or regenerates."""
        traits = self.traits(card)
        if "indestructible" in traits.keywords:
            return
        if not (can_regenerate and traits.has_rule("regenerate")):
            self.move(card, "graveyard")
            return
        for shield in self.rules_on(card, "regenerate")[:1]:
            if shield in self.effects:
                self.end_effect(shield)
        self.tapped |= {card}
        self.damage.pop(card, None)
        self._leave_combat(card)

    def counter(self, target: int) -> None:
        """Remove a spell or an ability from the stack, unless it cannot be countered."""
        if target in self.where and (
            self.where[target][1] != "stack" or self.traits(target).has_rule("cant_be_countered")
        ):
            return
        self.stack = tuple(item for item in self.stack if item.id != target)
        self._forget(target)
        if target in self.where:
            self.move(target, "graveyard")

    def gain_life(self, seat: int, amount: int) -> None:
        """Let a player gain life."""
        if amount > 0:
            self.life[seat] += amount
            self.announce("when gains_life", seat, (), amount)

    def draw(self, seat: int, count: int) -> int:
        """Draw cards, and return how many there were. To draw from an empty library loses."""
        top = self.look(seat, count, seat)
        if len(top) < count:
            failed = self.drew_from_nothing
            self.drew_from_nothing = (failed[0] or seat == 0, failed[1] or seat == 1)
        for card in top:
            self.move(card, "hand")
            self.announce("draw_card", seat)
            self.announce("when draws", seat)
        return len(top)

    def look(self, seat: int, count: int, looker: int) -> Ids:
        """The top cards of a library, which `looker` now knows."""
        top = self.zones[seat]["library"][:count]
        for card in top:
            known = self.known.get(card, 0)
            unseen = self.viewer is not None and not known >> self.viewer & 1
            if unseen and self.cards[card] is not UNKNOWN:
                self.cards = {**self.cards, card: UNKNOWN}
            self.known[card] = known | 1 << looker
        return top

    def in_random_order(self, cards: Ids) -> list[int]:
        """The cards, shuffled by the match's seed."""
        self.draws += 1
        return shuffled(cards, self.seed, self.draws)

    def shuffle(self, seat: int) -> None:
        """Shuffle a library, after which no one knows its order."""
        library = self.zones[seat]["library"]
        # A viewer cannot tell one unseen card from another, so their order need not change.
        if self.viewer is None:
            self.zones[seat]["library"] = tuple(self.in_random_order(library))
        for card in library:
            self.known.pop(card, None)

    def deal_damage(
        self,
        source: int,
        subject: int,
        amount: int,
        in_combat: bool = False,
        *,
        keywords: frozenset[str] | None = None,
        seat: int | None = None,
    ) -> int:
        """Let a card deal damage to a creature or a player, and return what was not prevented.

        For a source that has left play, `keywords` and `seat` are its last known ones.
        """
        if subject > 0 and not (self.is_in_play(subject) and self.cards[subject].is_creature):
            return 0
        if amount > 0:
            amount = prevention.unprevented(self, source, subject, amount, in_combat)
        if amount <= 0:
            return 0
        keywords = self.traits(source).keywords if keywords is None else keywords
        if subject < 0:
            self.life[~subject] -= amount
            for event in _PLAYER_DAMAGE[in_combat] if self.roster.triggers else ():
                self.announce(event, ~subject, (source,), amount)
        else:
            self.damage[subject] = self.damage.get(subject, 0) + amount
            self.announce("when damaged", self.where[subject][0], (subject,), amount)
            if "deathtouch" in keywords:
                self.doomed |= {subject}
        if "lifelink" in keywords:
            self.gain_life(self.where[source][0] if seat is None else seat, amount)
        return amount

    def is_shielded(self, source: int, subject: int, in_combat: bool = False) -> bool:
        """Whether all damage from the source to the subject would be prevented."""
        return prevention.is_shielded(self, source, subject, in_combat)

    def trigger(
        self,
        card: int,
        event: str,
        about: Ids = (),
        noted: tuple[int, int, int] = (0, 0, 0),
        seat: int | None = None,
    ) -> None:
        """Let a card's abilities trigger, if it has any for the event."""
        if event in self.roster.triggers:
            seat = self.where[card][0] if seat is None else seat
            item = StackItem(0, card, seat, "", about=about, noted=noted)
            self.triggers += self.roster.triggers[event].of_card(self, item)

    def announce(
        self, event: str, seat: int | None, about: Ids = (), amount: int = 0, *, arriving: str = ""
    ) -> None:
        """Trigger the abilities that wait for an event, which concerns a seat and any cards.

        An ability of the hint `when` says in its `watch` which of those it is for. Any other
        triggers for its controller's seat, or if `seat` is None. `arriving` is the zone that the
        event is about to put its card in.
        """
        if event in self.roster.triggers:
            self.triggers += self.roster.triggers[event].of_all(self, seat, about, amount, arriving)

    def ask(self, question: Question) -> Move:
        """The answer to a question in the middle of a step."""
        if (answer := next(self.answers, None)) is None:
            self.question = question
            raise Unanswered
        return answer

    def _place(self, card: int, seat: int, zone: str, on_top: bool = True) -> None:
        holder, origin = self.where[card]
        if origin not in _UNLISTED:
            cards = self.zones[holder][origin]
            row = cards.index(card)
            self.zones[holder][origin] = cards[:row] + cards[row + 1 :]
        if zone not in _UNLISTED:
            cards = self.zones[seat][zone]
            in_front = zone == "library" and on_top
            self.zones[seat][zone] = (card, *cards) if in_front else (*cards, card)
        self.where[card] = (seat, zone)
        self.layers.cache.pop(card, None)

    def _leave_combat(self, card: int) -> None:
        if self.attackers:
            self.attackers = tuple(each for each in self.attackers if each != card)
            self.blocked = tuple(each for each in self.blocked if each != card)
            self.blocks = tuple(pair for pair in self.blocks if card not in pair)

    def _forget(self, gone: int) -> None:
        def without(item: StackItem) -> StackItem:
            slots = tuple(tuple(0 if t == gone else t for t in slot) for slot in item.targets)
            return item._replace(targets=slots)

        self.stack = tuple(without(item) if item.targets else item for item in self.stack)


def _ends_with(effect: Effect, card: int) -> bool:
    return effect.subject == card or (effect.until == "source" and effect.count == card)
