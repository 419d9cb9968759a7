"""The effects that several of Portal's scripts share."""

from __future__ import annotations

from collections.abc import Callable

from outwit.plugins.cards.real.resolution import Resolution
from outwit.plugins.cards.real.table import CardFilter, Dialogue

Step = Callable[[Resolution], Dialogue[object] | None]
Count = int | Callable[[Resolution], int]


def _number(count: Count, now: Resolution) -> int:
    return count if isinstance(count, int) else count(now)


def in_order(*steps: Step) -> Step:
    """One step after another."""

    def do(now: Resolution) -> Dialogue[None]:
        for step in steps:
            yield from step(now) or ()

    return do


def may(step: Step) -> Step:
    """A step that you may decline."""

    def do(now: Resolution) -> Dialogue[None]:
        if (yield from now.number(now.you, 1, "use its effect")):
            yield from step(now) or ()

    return do


def send(zone: str) -> Step:
    """Move the targets."""
    return lambda now: now.put(now.cards, zone)


def deal_damage(amount: Count) -> Step:
    """Deal damage to the targets."""
    return lambda now: now.deal_damage(now.targets, _number(amount, now))


def boost(power: int, toughness: int, keyword: str = "") -> Step:
    """Change the targets for the turn."""
    return lambda now: now.boost(now.cards, power, toughness, keyword)


def gain(amount: Count) -> Step:
    """Change your life."""

    def do(now: Resolution) -> None:
        now.you.life += _number(amount, now)

    return do


def draw(count: Count) -> Step:
    """Draw cards."""
    return lambda now: now.table.draw(now.you, _number(count, now))


def fetch(fits: CardFilter, wanted: str) -> Step:
    """Search your library for a card, put it onto the battlefield, and shuffle."""

    def do(now: Resolution) -> Dialogue[None]:
        now.put((yield from now.search(fits, wanted, "field")), "battlefield")
        now.table.shuffle(now.you)

    return do


def see_hand(now: Resolution) -> None:
    """Look at the target player's hand."""
    now.show(now.players[0].zones["hand"], now.you)


def your_mountains(now: Resolution) -> int:
    """How many Mountains you control."""
    return sum(land.is_a("Mountain") for land in now.you.zones["lands"])


def destroy(now: Resolution) -> None:
    """Destroy the targets."""
    now.destroy(now.cards)
