"""How an editor labels a thing, and which labels say that it is solid."""

from __future__ import annotations

import fnmatch
import re
import unicodedata
from collections.abc import Mapping, Sequence
from typing import Any

import attrs

_PREFIX = "(is|has|can)?"
_COLLISION = "(collision|collider|collide|solid)s?|collidable"
_SUFFIX = "(layer|map|tiles?|objects?|enabled?)?"
_FLAG = re.compile(f"{_PREFIX}({_COLLISION}|walls?|obstacles?)")
_SOLID_WORD = re.compile(_FLAG.pattern + _SUFFIX)
_COLLISION_WORD = re.compile(f"{_PREFIX}({_COLLISION}){_SUFFIX}")
_NEGATIONS = {"no", "non", "not"}
_YES, _NO = ("true", "1", "yes"), ("false", "0", "no")


@attrs.frozen(eq=False)
class Labels:
    """How an editor labels a thing.

    Attributes:
        layers: The names of its layer, and of the groups around that.
        classes: Its class or type, and those of its tile and its layer.
        properties: Its custom ones, over those of its tile and its layer, by lower-case name.
        is_collider: Whether the format itself says that it is solid.
        is_tile: Whether it is in a layer of tiles, which may be only art.
        is_exempt: Whether the nearest property on the matter says that it is not solid.
        foreign: Properties that have one of our names, but mean something else in this file.
    """

    layers: tuple[str, ...] = ()
    classes: tuple[str, ...] = ()
    name: str = ""
    properties: Mapping[str, Any] = attrs.field(factory=dict)
    is_collider: bool = attrs.field(default=False, kw_only=True)
    is_tile: bool = attrs.field(default=False, kw_only=True)
    is_exempt: bool = attrs.field(default=False, kw_only=True)
    foreign: frozenset[str] = attrs.field(default=frozenset(), kw_only=True)

    def overlaid(self, inner: Labels) -> Labels:
        """The labels of something within this thing, as a tile is within a layer. Its own win."""
        is_exempt = self.is_exempt
        if (is_solid := solid_by_property(inner.properties)) is not None:
            is_exempt = not is_solid
        if inner.properties.get("blocks", "") != "":
            is_exempt = False
        return Labels(
            self.layers + inner.layers,
            self.classes + inner.classes,
            inner.name or self.name,
            {**self.properties, **inner.properties},
            is_collider=self.is_collider or inner.is_collider,
            is_tile=self.is_tile or inner.is_tile,
            is_exempt=is_exempt or inner.is_exempt,
        )

    @property
    def settings(self) -> dict[str, Any]:
        """The properties to read as ours. An editor saves one that was never filled in as ""."""
        return {k: v for k, v in self.properties.items() if v != "" and k not in self.foreign}

    @property
    def is_solid(self) -> bool:
        """Whether it is a wall where no rule is for it."""
        if self.is_exempt:
            return False
        if "blocks" in self.settings:
            return True
        if (is_solid := solid_by_property(self.properties)) is not None:
            return is_solid
        return self.is_collider or any(map(says_solid, self.layers + self.classes))

    @property
    def is_named_for_collisions(self) -> bool:
        """Whether a layer or class has a word like collision, which unlike wall never names art."""
        return any(_has_word(name, _COLLISION_WORD) for name in self.layers + self.classes)

    @property
    def may_be_art(self) -> bool:
        """Whether it is a tile that is solid only because its layer has a name like Walls."""
        is_marked = self.is_named_for_collisions or attrs.evolve(self, layers=()).is_solid
        return self.is_tile and self.is_solid and not is_marked


def says_solid(name: str) -> bool:
    """Whether a name has a word like collision, wall or solid, and no word like not."""
    return _has_word(name, _SOLID_WORD)


def solid_by_property(properties: Mapping[str, Any]) -> bool | None:
    """Whether properties say that a thing is solid, or that it is not. None if they say neither."""
    verdict = None
    for key, value in properties.items():
        name, text = "".join(words_of(key)), as_text(value)
        # Old maps set a flag by giving it no value, but an empty `collision_sound` is no flag.
        if (text in _YES and says_solid(key)) or (not text and _FLAG.fullmatch(name)):
            return True
        # A wall with `wall_jump = false` or `collision_layer = 0` is still a wall.
        if text in _NO and _SOLID_WORD.fullmatch(name) and not name.endswith("layer"):
            verdict = False
    return verdict


def words_of(name: str) -> list[str]:
    """The words of a name in camel case or with any separators, in lower case."""
    return re.findall(r"[^\W\d_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower())


def as_text(value: object) -> str:
    """A property's value in lower case, the same whether XML or JSON gave it."""
    return f"{value:g}" if isinstance(value, float) else str(value).lower()


def as_names(given: str | Sequence[str]) -> Sequence[str]:
    """An option that takes one name or several."""
    return [given] if isinstance(given, str) else given


def matches(pattern: str, text: str) -> bool:
    """Whether text fits a pattern with * and ?, in any letter case."""
    return fnmatch.fnmatchcase(_folded(text), _folded(pattern).replace("[", "[[]"))


def _folded(name: str) -> str:
    # An accented letter may be saved as one character or, as macOS does, as two.
    return unicodedata.normalize("NFC", name.casefold())


def _has_word(name: str, word: re.Pattern[str]) -> bool:
    words = words_of(name) + words_of(name.lower())
    return any(map(word.fullmatch, words)) and _NEGATIONS.isdisjoint(words)
