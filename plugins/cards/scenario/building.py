"""Building the position that a scenario describes."""

from __future__ import annotations

import itertools
from collections.abc import Iterator
from typing import NamedTuple

from outwit import InputError, at_key, quote, unknown
from outwit.plugins.cards.cardfiles.card import Ability
from outwit.plugins.cards.cardfiles.hint import MAX_NUMBER
from outwit.plugins.cards.cardfiles.pool import CardPool
from outwit.plugins.cards.rules import facts
from outwit.plugins.cards.rules.position import (
    BOTH,
    FIRST_ABILITY_ID,
    FIRST_TOKEN_ID,
    ZONES,
    Effect,
    Piece,
    Position,
    Side,
    StackItem,
    phase_named,
)
from outwit.plugins.cards.scenario.fighting import declare_combat
from outwit.plugins.cards.scenario.references import References
from outwit.plugins.cards.scenario.tables import (
    SEATS,
    CardScenario,
    Reference,
    ScenarioCard,
    ScenarioItem,
    ScenarioPlayer,
)
from outwit.plugins.cards.virtual.run import Run
from outwit.plugins.cards.virtual.settling import apply_statics
from outwit.plugins.cards.virtual.state import IN_PLAY, State

_LIBRARY = 20
_NOT_BEGUN = ("untap", "declare_attackers", "cleanup", "combat_damage")


class _Placed(NamedTuple):
    """A card of the scenario. `keys` say where it was written."""

    keys: tuple[str | int, ...]
    seat: int
    zone: str
    entry: ScenarioCard
    piece: Piece


def position_of(scenario: CardScenario, pool: CardPool) -> Position:
    """The whole position, with `self` in seat 0."""
    return Setup(scenario, pool).position


class Setup:
    """A scenario as a position, with `self` in seat 0.

    Attributes:
        position: The whole position.
        references: The game's ids for its cards.
    """

    def __init__(self, scenario: CardScenario, pool: CardPool) -> None:
        self._scenario, self._pool = scenario, pool
        self._placed = _numbered(list(self._cards()))
        given = {each.piece.id: each.entry.id for each in self._placed}
        for row, item in enumerate(scenario.stack):
            given[FIRST_ABILITY_ID + row] = None if item.name else item.id
        self.references = References({k: v for k, v in given.items() if v is not None})
        self._state = state = State(pool, self._bare_position())
        in_play = [each for each in self._placed if each.zone in IN_PLAY]
        for step in (self._attach, self._mark, self._resize):
            for each in in_play:
                with at_key(*each.keys):
                    step(each.piece.id, each.entry)
            apply_statics(state)
        for seat, name in enumerate(SEATS):
            if state.life[seat] < 1 and not state.rules_on(~seat, "cant_lose"):
                raise InputError(f"{name}.life: it must be 1 or more, or the game is over")
        declare_combat(scenario, state, self.references)
        for row, item in enumerate(scenario.stack):
            with at_key("stack", row):
                self._push(row, item)
        self._give_priority()
        self.position = state.position

    def _cards(self) -> Iterator[_Placed]:
        for seat, player in enumerate((self._scenario.own, self._scenario.opponent)):
            for zone in ZONES:
                for row, entry in enumerate(self._entries(player, zone, seat)):
                    with at_key(*(keys := (SEATS[seat], zone, row))):
                        piece = self._piece(entry, seat, zone)
                    yield from [_Placed(keys, seat, zone, entry, piece)] * entry.count
        for row, item in enumerate(self._scenario.stack):
            with at_key("stack", row):
                if (item.name is None) == (item.source is None):
                    raise InputError("give a spell's 'name', or else an ability's 'source'")
                if item.name is not None:
                    if item.controller is None:
                        raise InputError("missing key 'controller': self or opponent")
                    seat, entry = (
                        SEATS.index(item.controller),
                        ScenarioCard(name=item.name, id=item.id),
                    )
                    piece = self._piece(entry, seat, "stack")
                    yield _Placed(("stack", row), seat, "stack", entry, piece)

    def _entries(self, player: ScenarioPlayer, zone: str, seat: int) -> list[ScenarioCard]:
        given = getattr(player, zone)
        if isinstance(given, int):
            with at_key(SEATS[seat], zone):
                return [ScenarioCard(count=given)]
        if given is None:
            lands = {(e.name or "").lower() for e in self._entries(player, "lands", seat)}
            basics = [name for name in facts.BASIC_LANDS if name.lower() in lands]
            given = ((basics or list(facts.BASIC_LANDS)) * _LIBRARY)[:_LIBRARY]
        return [ScenarioCard(name=each) if isinstance(each, str) else each for each in given]

    def _piece(self, entry: ScenarioCard, seat: int, zone: str) -> Piece:
        plain = ScenarioCard(name=entry.name, id=entry.id, count=entry.count, known=entry.known)
        if zone not in IN_PLAY and entry != plain:
            raise InputError("only a card in play can be tapped, sick, damaged or changed")
        if entry.id is not None and entry.count > 1:
            raise InputError("an id is for one card: drop 'count'")
        if entry.name is None:
            if zone not in ("hand", "library") or entry.known:
                raise InputError("missing key 'name'; only a hand or a library has hidden cards")
            return Piece(0, None, seat, known=0)
        card = self._pool[entry.name]
        if zone in IN_PLAY:
            is_misplaced = not card.facts.is_permanent or card.is_land != (zone == "lands")
        else:
            is_misplaced = card.facts.is_token or (card.is_land and zone == "stack")
        if is_misplaced:
            raise InputError(f"{card.name} cannot be in {zone!r}: it is {card.facts}")
        known = BOTH if entry.known else {"hand": 1 << seat, "library": 0}.get(zone, BOTH)
        owner = SEATS.index(entry.owner) if entry.owner else seat
        return Piece(0, card.name, owner, entry.tapped, entry.sick, entry.damage, known)

    def _bare_position(self) -> Position:
        def pieces(zone: str, seats: tuple[int, ...]) -> list[Piece]:
            return [each.piece for each in self._placed if each.zone == zone and each.seat in seats]

        scenario, sides = self._scenario, []
        for seat, player in enumerate((scenario.own, scenario.opponent)):
            with at_key(SEATS[seat], "mana"):
                side = Side(life=player.life, mana=facts.mana_letters(player.mana))
            sides.append(side.holding({zone: pieces(zone, (seat,)) for zone in ZONES}))
        with at_key("phase"):
            phase = phase_named(scenario.phase)
        return Position(
            sides=(sides[0], sides[1]),
            spells=tuple(pieces("stack", (0, 1))),
            turn=3,
            active=SEATS.index(scenario.active),
            phase=phase,
            begun=phase not in _NOT_BEGUN,
            lands_played=scenario.lands_played,
        )

    def _find(self, reference: Reference, among: list[int], what: str) -> int:
        return self.references.find(self._state, reference, among, what)

    def _add(self, *effects: Effect) -> None:
        self._state.set_effects(self._state.effects + effects)

    def _attach(self, card: int, entry: ScenarioCard) -> None:
        state, kind = self._state, self._state.cards[card]
        if entry.attached_to is None:
            if kind.is_aura:
                raise InputError(f"{kind.name} is an aura, so it needs the key 'attached_to'")
            return
        if card not in state.roster.attachments:
            raise InputError(f"attached_to: {kind.name} is neither an aura nor an equipment")
        on_player = "player_aura" in kind.spell.hints
        others = [each for each in sorted(state.cards) if state.is_in_play(each) and each != card]
        with at_key("attached_to"):
            what = "a player" if on_player else "another card in play"
            host = self._find(entry.attached_to, [~0, ~1] if on_player else others, what)
        if not kind.is_aura:
            self._add(Effect("equipment", host, True, "source", card))
        run = Run(state, StackItem(0, card, state.where[card][0], "spell"))
        for clause in kind.spell.clauses:
            if clause.is_aura or clause.fixed == ["same"]:
                run.clause = clause
                self._add(*(e for e in run.effects_of(clause, [host]) if e.until == "source"))
        if "control_change" in kind.spell.hints:
            if state.where[host][0] != run.controller:
                raise InputError(f"{kind.name} gives control: list its host in the same 'field'")
            if not next(each.entry.owner for each in self._placed if each.piece.id == host):
                state.owners[host] = 1 - run.controller

    def _mark(self, card: int, entry: ScenarioCard) -> None:
        for name, count in entry.counters.items():
            with at_key("counters", name):
                if not 0 <= count <= MAX_NUMBER:
                    raise InputError(f"expected 0 to {MAX_NUMBER}, got {count}")
                self._add(*[Effect("counter", card, facts.counter_name(name), "gone", 0)] * count)
        if gained := frozenset(map(facts.keyword, entry.keywords)):
            for word in gained.difference(known := [*facts.KEYWORDS, *self._pool.keywords]):
                raise InputError(f"keywords: {unknown('keyword', word, known)}")
            self._add(Effect("ability_add", card, gained, "gone", 0))
            self._state.update_roster()
        if entry.boost is not None:
            if not (change := facts.size_change(entry.boost)):
                raise InputError(f'boost: expected such as "+3/+3", got {quote(entry.boost)}')
            self._add(Effect("power", card, change[0]), Effect("toughness", card, change[1]))

    def _resize(self, card: int, entry: ScenarioCard) -> None:
        for what, size in (("power", entry.power), ("toughness", entry.toughness)):
            if size is not None and not self._state.cards[card].is_creature:
                raise InputError(f"{what}: {entry.name} is not a creature")
            if size is not None and (change := size - getattr(self._state.traits(card), what)):
                self._add(Effect(what, card, change, "gone", 0))

    def _push(self, row: int, entry: ScenarioItem) -> None:
        state = self._state
        visible = [card for card, (_, zone) in sorted(state.where.items()) if zone != "library"]
        visible.sort(key=lambda card: not state.is_in_play(card))
        if entry.source is None:
            name = card = next(e.piece.id for e in self._placed if e.keys == ("stack", row))
            ability = state.cards[card].spell
        else:
            with at_key("source"):
                name, card = FIRST_ABILITY_ID + row, self._find(entry.source, visible, "a card")
            ability = self._ability(card, entry.ability)
        seat = SEATS.index(entry.controller) if entry.controller else state.where[card][0]
        item = StackItem(name, card, seat, ability.name, x=entry.x, shares=entry.shares)
        is_trigger = ability in state.cards[card].triggers.values()
        if entry.mode in ability.by_mode:
            item, ability = item._replace(mode=entry.mode), ability.by_mode[entry.mode]
        elif entry.mode or entry.targets or not is_trigger:
            modes = f"the modes 1 to {len(ability.modes)}" if ability.modes else "no modes"
            raise InputError(f"mode: {state.cards[card].name} has {modes}")
        if is_trigger and (ability.modes or ability.targeted) and not entry.targets:
            state.triggers += (item._replace(id=0),)
            return
        run, left, slots = Run(state, item), list(entry.targets), []
        for clause in ability.targeted:
            chosen, left = left[: clause.most], left[clause.most :]
            if len(chosen) < (clause.least or 0):
                raise InputError(f"targets: {state.cards[card].name} needs more")
            among = [*run.options(clause), ~0, ~1, *visible]
            with at_key("targets"):
                slots.append(tuple(self._target(each, among) for each in chosen))
            if clause.divided and len(entry.shares) != len(chosen):
                raise InputError("shares: give the damage for each target")
        if left:
            raise InputError(f"targets: {state.cards[card].name} does not take so many")
        state.stack += (item._replace(targets=tuple(slots)),)

    def _target(self, reference: Reference, among: list[int]) -> int:
        if reference == "gone":
            return 0
        return self._find(
            reference, among, 'a card or a player; for one that has left, write "gone"'
        )

    def _ability(self, card: int, which: int | str | None) -> Ability:
        kind = self._state.cards[card]
        named: dict[int | str | None, Ability] = {**dict(enumerate(kind.activated))}
        named |= {name: ability for name, ability in kind.triggers.items() if name != "entering"}
        if which is None and len(named) == 1:
            return next(iter(named.values()))
        if which not in named:
            raise InputError(f"ability: those of {kind.name} are {list(named)}")
        return named[which]

    def _give_priority(self) -> None:
        state, named = self._state, self._scenario.priority
        usual = 0 if state.stack else state.active
        state.priority = SEATS.index(named) if named in SEATS else usual
        first = state.stack[-1].controller if state.stack else state.active
        state.passes = 2 if named == "none" else int(state.priority != first)
        if (state.stack or state.triggers) and not state.begun:
            raise InputError(f"stack: it is empty as {state.phase} begins")


def _numbered(placed: list[_Placed]) -> list[_Placed]:
    """The cards with ids. One of the game's own is kept, if it is among the numbers that we use."""
    taken: set[Reference] = set()
    for each in placed:
        if (given := each.entry.id) is not None:
            with at_key(*each.keys, "id"):
                if given in taken:
                    raise InputError(f"two cards have the id {quote(given)}")
                if given in SEATS or (isinstance(given, int) and given < 0):
                    raise InputError(f"{quote(given)} stands for a player; use another")
            taken.add(given)
    free = (number for number in itertools.count(1) if number not in taken)
    # Hidden cards are numbered last and by name, so that an id tells nothing of their places.
    order = sorted(
        range(len(placed)),
        key=lambda row: () if (p := placed[row].piece).known & 1 else (p.owner, p.name or ""),
    )
    numbered = list(placed)
    for row in order:
        given = placed[row].entry.id
        number = given if isinstance(given, int) and 0 < given < FIRST_TOKEN_ID else next(free)
        numbered[row] = placed[row]._replace(piece=placed[row].piece._replace(id=number))
    return numbered
