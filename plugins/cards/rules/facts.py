"""What is printed on a card, apart from its effects."""

from __future__ import annotations

import re
from collections.abc import Mapping

import attrs

from outwit import InputError, quote, unknown

COLORS = {"W": "white", "U": "blue", "B": "black", "R": "red", "G": "green"}
BASIC_LANDS = {"Plains": "W", "Island": "U", "Swamp": "B", "Mountain": "R", "Forest": "G"}
TYPES = ("Artifact", "Creature", "Enchantment", "Instant", "Land", "Sorcery")
SUPERTYPES = ("Basic", "Legendary")
LANDWALKS = {f"{land.lower()}walk": land for land in BASIC_LANDS}
KEYWORDS = (
    *("deathtouch", "defender", "double strike", "fear", "first strike", "flash", "flying"),
    *("haste", "hexproof", "horsemanship", "indestructible", "intimidate", "lifelink", "menace"),
    *("reach", "shroud", "trample", "vigilance", *LANDWALKS),
)
"""The keywords that both matches know. A card file can define more."""

_SYMBOL = r"[0-9]{1,2}|[WUBRGX]"


@attrs.frozen
class ManaCost:
    """A cost: its generic mana, a letter for each coloured mana, and how many times X is paid."""

    generic: int = 0
    colors: str = ""
    x: int = 0

    @classmethod
    def parse(cls, text: str) -> ManaCost:
        """Read "2WW" or "{2}{W}{W}".

        >>> ManaCost.parse("{X}{2}{R}")
        ManaCost(generic=2, colors='R', x=1)
        """
        bare = "".join(text.upper().split())
        if not re.fullmatch(rf"(\{{({_SYMBOL})\}})*|X*[0-9]{{0,2}}[WUBRG]*", bare):
            raise InputError(f"expected a mana cost such as '2WW' or 'XR', got {quote(text)}")
        symbols = re.findall(_SYMBOL, bare)
        generic = sum(int(each) for each in symbols if each.isdigit())
        return cls(generic, "".join(c * symbols.count(c) for c in COLORS), symbols.count("X"))

    @property
    def total(self) -> int:
        """How much mana it takes, with X at 0."""
        return self.generic + len(self.colors)

    def __str__(self) -> str:
        return "X" * self.x + str(self.generic or "") + self.colors or "0"


@attrs.frozen
class Facts:
    """A card's name, cost, types and size.

    Attributes:
        produces: Tapping it gives one mana, of any one of these colours. "C" is colourless.
        is_token: Whether it is a token, which exists only on the battlefield.
    """

    name: str
    cost: ManaCost = ManaCost()
    types: frozenset[str] = frozenset()
    subtypes: frozenset[str] = frozenset()
    supertypes: frozenset[str] = frozenset()
    power: int = 0
    toughness: int = 0
    keywords: frozenset[str] = frozenset()
    colors: frozenset[str] = frozenset()
    produces: str = ""
    is_token: bool = False

    @property
    def is_permanent(self) -> bool:
        """Whether it stays on the battlefield."""
        return bool(self.types) and self.types.isdisjoint(("Instant", "Sorcery"))

    def __str__(self) -> str:
        kind = " ".join([*sorted(self.supertypes), *sorted(self.types)])
        kind += f" ({' '.join(sorted(self.subtypes))})" if self.subtypes else ""
        size = f" {self.power}/{self.toughness}" if "Creature" in self.types else ""
        cost = [] if "Land" in self.types else ["token" if self.is_token else str(self.cost)]
        is_basic = "Basic" in self.supertypes
        mana = [f"taps for {' or '.join(self.produces)}"] if self.produces and not is_basic else []
        return ", ".join([*cost, kind + size, *sorted(self.keywords), *mana])


def _spelt(what: str, word: str, spellings: Mapping[str, str]) -> str:
    if (found := spellings.get(word.strip().lower())) is None:
        raise InputError(unknown(what, word, spellings.values()))
    return found


def color(word: str) -> str:
    """The letter of a colour, given its letter or its name."""
    letters = {each.lower(): each for each in COLORS}
    return _spelt("colour", word, letters | {name: each for each, name in COLORS.items()})


def card_type(word: str) -> str:
    """The standard spelling of a card type."""
    return _spelt("type", word, {each.lower(): each for each in TYPES})


def supertype(word: str) -> str:
    """The standard spelling of a supertype."""
    return _spelt("supertype", word, {each.lower(): each for each in SUPERTYPES})


def subtype(word: str) -> str:
    """The standard spelling of a subtype. Any word is accepted."""
    if not word.strip():
        raise InputError("a subtype cannot be empty")
    return word.strip().title()


def keyword(word: str) -> str:
    """The standard spelling of a keyword. A `CardVocabulary` says whether it is known."""
    name = " ".join(re.split(r"[\s_-]+", word.strip().lower()))
    return "flying" if name == "flight" else name


def mana_letters(text: str) -> str:
    """The letters of an amount of mana, such as "RRG" or "{C}{C}", in the standard order."""
    letters = re.sub(r"[{},\s]", "", text.upper())
    if not re.fullmatch("[WUBRGC]*", letters):
        raise InputError(f"expected letters of mana (W, U, B, R, G or C), got {quote(text)}")
    return "".join(sorted(letters, key="WUBRGC".index))


def size_change(text: str) -> tuple[int, int] | None:
    """The change to power and toughness that a text such as "+1/-1" names, if it names one."""
    found = re.fullmatch(r"([-+][0-9]{1,3}) ?/ ?([-+][0-9]{1,3})", text.replace("\u2212", "-"))
    return (int(found[1]), int(found[2])) if found else None


def counter_name(text: str) -> str:
    """The standard spelling of a kind of counter: "+1/+1", or a word such as "charge"."""
    if change := size_change(name := text.strip().lower()):
        return "{:+}/{:+}".format(*change)
    if not name or re.search("[0-9/]", name):
        raise InputError(f"expected a counter such as '+1/+1' or 'charge', got {quote(text)}")
    return name
