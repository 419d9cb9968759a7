"""Cards, and which three of them make a set."""

from __future__ import annotations

import functools
import itertools
from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import Any, TypeVar

import attrs

from outwit import InputError, quote, unknown

_C = TypeVar("_C")
Features = Callable[[Any], Iterable[Hashable]]

VALUES: dict[str, tuple[Any, ...]] = {
    "number": (1, 2, 3),
    "colour": ("red", "green", "purple"),
    "shading": ("solid", "striped", "open"),
    "shape": ("diamond", "oval", "squiggle"),
}
_MAX_FEATURES = 6


@attrs.frozen
class Card:
    """One of the 81 cards.

    >>> Card.parse("2 red striped ovals")
    Card(number=2, colour='red', shading='striped', shape='oval')
    """

    number: int
    colour: str
    shading: str
    shape: str
    _code: int = attrs.field(init=False, repr=False, eq=False)

    @_code.default
    def _in_base_three(self) -> int:
        code = 0
        for name, values in VALUES.items():
            if (value := getattr(self, name)) not in values:
                raise InputError(unknown(name, value, map(str, values)))
            code = 3 * code + values.index(value)
        return code

    @classmethod
    def parse(cls, text: str) -> Card:
        """Read a card from the text that `str(card)` gives."""
        words = text.lower().split()
        if len(words) != 4 or words[0] not in ("1", "2", "3"):
            raise InputError(f"expected a card such as '2 red striped ovals', got {quote(text)}")
        return cls(int(words[0]), words[1], words[2], words[3].removesuffix("s"))

    def __str__(self) -> str:
        return f"{self.number} {self.colour} {self.shading} {self.shape}{'s' * (self.number > 1)}"


ALL_CARDS = tuple(itertools.starmap(Card, itertools.product(*VALUES.values())))


def is_set(cards: Iterable[Any], features: Features | None = None) -> bool:
    """Whether these are three cards that, in each feature, are all alike or all different."""
    listed = list(cards)
    return len(listed) == 3 and bool(find_sets(listed, features))


def find_sets(cards: Iterable[_C], features: Features | None = None) -> list[tuple[_C, _C, _C]]:
    """Every set among the cards, each in the given order. A duplicate card is refused.

    Args:
        cards: `Card`s, or a game's own objects if `features` is given.
        features: Gives a card's features, each of which has up to three hashable values.
    """
    listed = list(cards)
    rows = set_rows(*encode(listed, features))
    return [(listed[one], listed[two], listed[three]) for one, two, three in rows]


def encode(cards: Sequence[Any], features: Features | None) -> tuple[list[int], int]:
    """Each card as a number with a digit in base 3 for each feature; and how many digits."""
    if features is not None:
        codes, width = _encode_own([tuple(features(card)) for card in cards])
    else:
        try:
            codes, width = [card._code for card in cards], len(VALUES)
        except AttributeError:
            raise InputError("these are not outwit's cards, so give `features`") from None
    if len(set(codes)) != len(codes):
        twice = next(card for row, card in enumerate(cards) if codes[row] in codes[:row])
        raise InputError(f"duplicate card: {twice}")
    return codes, width


def set_rows(codes: Sequence[int], width: int) -> list[tuple[int, int, int]]:
    """The indices of each set, ascending. One card completes any pair, so only pairs are tried."""
    row_of = [-1] * 3**width
    for row, code in enumerate(codes):
        row_of[code] = row
    found = []
    for one, code in enumerate(codes):
        thirds = _thirds(code, width)
        for two in range(one + 1, len(codes) - 1):
            if (three := row_of[thirds[codes[two]]]) > two:
                found.append((one, two, three))
    return found


def differing_features(one: int, other: int, width: int) -> int:
    """In how many features two encoded cards differ."""
    return sum(one // 3**digit % 3 != other // 3**digit % 3 for digit in range(width))


@functools.cache
def _thirds(code: int, width: int) -> list[int]:
    """For each other card, the one that makes a set: each digit's three values sum to 0 mod 3."""
    places = [3**digit for digit in range(width)]
    return [sum(-(code // p + other // p) % 3 * p for p in places) for other in range(3**width)]


def _encode_own(rows: list[tuple[Hashable, ...]]) -> tuple[list[int], int]:
    widths = {len(row) for row in rows} or {1}
    if len(widths) != 1 or not 1 <= max(widths) <= _MAX_FEATURES:
        raise InputError(
            f"features: every card needs the same number, up to {_MAX_FEATURES}; got {widths}"
        )
    codes = [0] * len(rows)
    for feature, column in enumerate(zip(*rows, strict=True)):
        values = list(dict.fromkeys(column))
        if len(values) > 3:
            raise InputError(f"features[{feature}]: more than three values: {quote(values)}")
        codes = [3 * code + values.index(value) for code, value in zip(codes, column, strict=True)]
    return codes, max(widths)
