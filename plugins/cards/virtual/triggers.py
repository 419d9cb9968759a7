"""Which triggered abilities an event sets off."""

from __future__ import annotations

from typing import Protocol

from outwit.plugins.cards.cardfiles.card import Ability
from outwit.plugins.cards.cardfiles.clause import Clause
from outwit.plugins.cards.rules.moves import Ids
from outwit.plugins.cards.rules.position import StackItem
from outwit.plugins.cards.virtual.layers import Board

_DEPARTURES = ("when dies", "when leaves")
_ANYTHING = Clause()


class _State(Board, Protocol):
    """The members of a `State` that triggering reads."""

    active: int
    leaving: dict[int, int]

    def hosts(self, card: int) -> Ids: ...
    def is_where_it_works(self, card: int, zone: str) -> bool: ...


class EventTriggers:
    """The abilities that wait for one event, by card."""

    def __init__(self, event: str) -> None:
        self._event = event
        self._abilities: dict[int, list[Ability]] = {}

    def add(self, card: int, ability: Ability) -> None:
        """Note that an ability of a card waits for the event."""
        self._abilities.setdefault(card, []).append(ability)

    def of_card(self, state: _State, item: StackItem) -> tuple[StackItem, ...]:
        """A copy of the item for each ability of its card that triggers."""
        triggered: tuple[StackItem, ...] = ()
        for ability in self._abilities.get(item.card, ()):
            if _conditions_hold(state, ability, item):
                triggered += (item._replace(ability=ability.name),)
        return triggered

    def of_all(
        self, state: _State, seat: int | None, about: Ids, amount: int, arriving: str
    ) -> tuple[StackItem, ...]:
        """An item for each ability of any card that triggers. See `State.announce`."""
        triggered: tuple[StackItem, ...] = ()
        size = state.traits(about[0])[:2] if self._event in _DEPARTURES else (0, 0)
        for card, abilities in self._abilities.items():
            for ability in abilities:
                if card in about[:1] and self._follows_its_card(ability, arriving):
                    controllers = [state.where[card][0]]
                else:
                    controllers = self._controllers(state, card, ability.occasion.zone)
                for controller in controllers:
                    item = StackItem(0, card, controller, "", about=about, noted=(*size, amount))
                    if self._event.startswith("when ") and seat is not None:
                        item = item._replace(player=~seat)
                        applies = _is_watching(state, ability.occasion.watch or _ANYTHING, item)
                    else:
                        applies = seat in (None, controller)
                    if applies and _conditions_hold(state, ability, item):
                        triggered += (item._replace(ability=ability.name),)
        return triggered

    def _follows_its_card(self, ability: Ability, arriving: str) -> bool:
        """Whether an ability sees the event that moves its own card, from wherever that is."""
        zone, watch = ability.occasion.zone, ability.occasion.watch
        if not (watch and watch.fixed == ["self"]):
            # Unlike a death, a discard is seen once the card has arrived.
            return self._event == "when discards" and zone == arriving
        if self._event in ("when discards", "when cast"):
            return zone in ("", "hand", arriving)
        return self._event in _DEPARTURES and zone == arriving

    def _controllers(self, state: _State, card: int, zone: str) -> list[int]:
        """The seats for which a card's triggered ability now works."""
        if state.is_where_it_works(card, zone):
            return [state.where[card][0]]
        if self._event in _DEPARTURES and card in state.leaving and not zone:
            return [state.leaving[card]]  # Cards that leave together see each other leave.
        return [~e.subject for e in state.effects if e.kind == "triggers" and e.value == card]


def _is_watching(state: _State, watch: Clause, item: StackItem) -> bool:
    if watch.players and ~item.player ^ item.controller not in watch.players:
        return False
    if not item.about:
        return True
    card, (seat, zone) = item.about[0], state.where[item.about[0]]
    if watch.fixed:
        is_meant = card == item.card if watch.fixed == ["self"] else card in state.hosts(item.card)
    else:
        is_meant = watch.self_ok or card != item.card
    return (
        is_meant
        and (not watch.zones or zone in watch.zones)
        and (not watch.sides or seat ^ item.controller in watch.sides)
        and all(test(state, card, item.card) for test in watch.tests)
    )


def _conditions_hold(state: _State, ability: Ability, item: StackItem) -> bool:
    occasion, seat = ability.occasion, item.controller
    if occasion.turns and state.active ^ seat not in occasion.turns:
        return False
    if ability.keyword and ability.keyword not in state.traits(item.card).keywords:
        return False
    return all(holds(state, seat) for holds in occasion.demands.values())
