"""What happened between two positions, in words."""

from __future__ import annotations

from collections.abc import Iterator

from outwit import Span
from outwit.plugins.cards.cardfiles.pool import CardPool
from outwit.plugins.cards.rules.moves import Ids
from outwit.plugins.cards.rules.position import Piece, Position

_WHOSE = ("Your", "The opponent's")
_IN_PLAY = ("field", "lands")
_FATES = {
    "graveyard": "goes to the graveyard",
    "exile": "is exiled",
    "hand": "returns to its owner's hand",
    "library": "goes into its owner's library",
}


def events(pool: CardPool, before: Position, after: Position, chosen: Ids = ()) -> list[Span]:
    """A sentence for each change that seat 0 should hear of. Hidden cards are not named.

    Args:
        chosen: The cards that the move in between picked, which were therefore not drawn.
    """
    return [
        *_life(before, after),
        *_permanents(pool, before, after),
        *_discards(before, after, chosen),
        *_draws(before, after, chosen),
    ]


def _player(seat: int, verb: str) -> str:
    return f"The opponent {verb}s" if seat else f"You {verb}"


def _life(before: Position, after: Position) -> Iterator[Span]:
    for seat, (was, now) in enumerate(zip(before.sides, after.sides, strict=True)):
        if change := now.life - was.life:
            who = _player(seat, "gain" if change > 0 else "lose")
            is_good_news = (change > 0) == (seat == 0)
            yield f"{who} {abs(change)} life, to {now.life}.", "green" if is_good_news else "red"


def _permanents(pool: CardPool, before: Position, after: Position) -> Iterator[Span]:
    places = {piece.id: (zone, piece) for _, zone, piece in after.pieces()}
    for seat, zone, was in before.pieces():
        if zone not in _IN_PLAY:
            continue
        # A token that has left play is nowhere.
        new_zone, now = places.get(was.id, ("", was))
        subject = f"{_WHOSE[seat]} {was.name}"
        if new_zone == "graveyard" and pool[was.name or ""].is_creature:
            yield f"{subject} dies.", "green" if seat else "red"
        elif new_zone not in _IN_PLAY:
            yield f"{subject} {_FATES.get(new_zone, 'leaves play')}."
        elif now.damage > was.damage:
            yield f"{subject} takes {now.damage - was.damage} damage."
    were_in_play = {piece.id for _, zone, piece in before.pieces() if zone in _IN_PLAY}
    for seat, side in enumerate(after.sides):
        for piece in side.field:
            if piece.id not in were_in_play:
                yield f"{_WHOSE[seat]} {piece.name} comes into play."


def _discards(before: Position, after: Position, chosen: Ids) -> Iterator[Span]:
    for seat in (0, 1):
        lost = _moved(before.sides[seat].hand, after.sides[seat].graveyard)
        if unasked := [piece for piece in lost if piece.id not in chosen]:
            yield f"{_player(seat, 'discard')} {_listed(unasked)}."


def _draws(before: Position, after: Position, chosen: Ids) -> Iterator[Span]:
    for seat in (after.active ^ 1, after.active):
        taken = _moved(before.sides[seat].library, after.sides[seat].hand)
        if drawn := [piece for piece in taken if piece.id not in chosen]:
            yield f"{_player(seat, 'draw')} {_listed(drawn)}."
        if after.sides[seat].drew_from_nothing > before.sides[seat].drew_from_nothing:
            yield f"{_player(seat, 'fail')} to draw: the library is empty."


def _moved(source: tuple[Piece, ...], destination: tuple[Piece, ...]) -> list[Piece]:
    ids = {piece.id for piece in source}
    return [piece for piece in destination if piece.id in ids]


def _listed(pieces: list[Piece]) -> str:
    names = [piece.name or "" for piece in pieces if piece.known & 1]
    if hidden := len(pieces) - len(names):
        names.append("a card" if hidden == 1 else f"{hidden} cards")
    return ", ".join(names)
