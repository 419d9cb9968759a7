"""What the things in an editor's file become: by rules, by the usual names, by their properties."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Literal

import attrs

from outwit import InputError, read_table, unknown
from outwit.plugins.space.formats.fields import real
from outwit.plugins.space.formats.importing.labels import Labels, as_text, matches, words_of
from outwit.plugins.space.geometry.parts import BLOCKS, as_blocks

# A game's own doors are often triggers, so only `marker` or a rule makes one of ours.
_MARKER_CLASSES = ("cover_node", "zone", "hazard", "light")
_MARKERS = (*_MARKER_CLASSES, "landmark", "area", "door")
_BLOCKS_WORDS: dict[str, Any] = {"all": BLOCKS, "true": BLOCKS, "none": (), "false": ()}


@attrs.frozen(kw_only=True)
class Rule:
    """What becomes of the things that fit all of `layer`, `class`, `name`, `property` and `value`.

    Those are patterns, in any letter case, with * and ?. With no `marker`, they become obstacles.
    """

    layer: str | None = None
    class_: str | None = attrs.field(default=None, metadata={"key": "class"})
    name: str | None = None
    property: str | None = None
    value: str | bool | float | None = None
    blocks: tuple[Literal["movement", "sight", "bullets"], ...] | None = None
    height: float | None = None
    base: float | None = None
    marker: Literal["cover_node", "zone", "hazard", "light", "landmark", "area", "door"] | None = (
        None
    )
    tag: str | None = None
    ignore: bool = False

    def __attrs_post_init__(self) -> None:
        if (self.layer, self.class_, self.name, self.property, self.value) == (None,) * 5:
            raise ValueError("a rule needs one of layer, class, name, property and value")
        if self.tag is not None and self.marker not in ("landmark", "area"):
            raise ValueError('`tag` is for a rule with marker = "landmark" or "area"')

    def fits(self, labels: Labels) -> bool:
        """Whether the rule is for this thing."""
        return (
            _any_matches(self.layer, labels.layers)
            and _any_matches(self.class_, labels.classes)
            and _any_matches(self.name, [labels.name])
            and self._fits_a_property(labels.properties)
        )

    def _fits_a_property(self, properties: Mapping[str, Any]) -> bool:
        if self.property is None and self.value is None:
            return True
        values = [value for key, value in properties.items() if _any_matches(self.property, [key])]
        if self.value is None:
            # 0 counts as set, since it may be the first of several kinds.
            return any(as_text(value) not in ("false", "no") for value in values)
        values += [item for value in values if isinstance(value, list) for item in value]
        return _any_matches(as_text(self.value), [as_text(value) for value in values])


@attrs.frozen
class Role:
    """What a thing becomes: a marker, or an obstacle that blocks something."""

    marker: str | None
    blocks: frozenset[str]
    height: float
    base: float
    tag: str | None = None

    def __str__(self) -> str:
        if self.tag:
            return f"{self.marker} {self.tag!r}"
        if self.marker:
            return self.marker.replace("_", " ")
        blocks = "" if self.blocks == BLOCKS else f" to {' and '.join(sorted(self.blocks))}"
        lifted = f", from {self.base:g} m up" if self.base > 0 else ""
        return f"obstacle{blocks}, {self.height:g} m high{lifted}"


@attrs.frozen
class _RuleFile:
    rules: tuple[Rule, ...]


def rules_of(
    given: Path | Sequence[Rule], solid: Sequence[str], ignore: Sequence[str]
) -> list[tuple[str, Rule]]:
    """The rules that a format's options stand for, in order, each with what messages call it."""
    if isinstance(given, Path):
        given = read_table(given, _RuleFile).rules
    return [
        *(
            (f"ignore {name!r}", attrs.evolve(rule, ignore=True))
            for name in ignore
            for rule in _rules_for(name)
        ),
        *((f"rules[{index}]", rule) for index, rule in enumerate(given)),
        *((f"solid {name!r}", rule) for name in solid for rule in _rules_for(name)),
    ]


def _rules_for(name: str) -> list[Rule]:
    """A rule for each kind of label that a name may be."""
    key, equals, value = name.partition("=")
    by_value = Rule(property=key, value=value) if equals else Rule(value=name)
    return [Rule(layer=name), Rule(class_=name), Rule(name=name), Rule(property=name), by_value]


def role_of(labels: Labels, rule: Rule | None, default_height: float) -> Role | None:
    """What a thing becomes, given the first rule that fits it; None if it is left out."""
    try:
        return _role_of(labels, rule, default_height)
    except InputError as error:
        raise InputError(
            f"{error} (if your game means something else by it, overrule it with --rules)"
        ) from None


def _role_of(labels: Labels, rule: Rule | None, default_height: float) -> Role | None:
    marker, settings = rule.marker if rule else _marker_of(labels), labels.settings
    if (rule and rule.ignore) or not (rule or marker or labels.is_solid):
        return None
    if rule:
        overrides = {"blocks": rule.blocks, "height": rule.height, "base": rule.base}
        settings |= {key: value for key, value in overrides.items() if value is not None}
    if marker == "landmark":
        return Role(marker, frozenset(), 0.0, 0.0, (rule and rule.tag) or _tag_of(labels))
    if marker == "area":
        height, base = real(settings, "height", 1.0), real(settings, "base", 0.0)
        return Role(marker, frozenset(), height, base, (rule and rule.tag) or _tag_of(labels))
    height, base = real(settings, "height", default_height), real(settings, "base", 0.0)
    blocks = blocks_in(settings.get("blocks", "all"))
    return Role(marker, blocks, height, base) if blocks or marker else None


def blocks_in(value: object) -> frozenset[str]:
    """What the property `blocks` names, as a list or as text with any separators."""
    words = re.findall(r"\w+", str(value).lower())
    return as_blocks(each for word in words for each in _BLOCKS_WORDS.get(word, [word]))


def marker_in(value: object) -> str:
    """The kind that the property `marker` names, or "" for none."""
    if (kind := "_".join(words_of(str(value or "")))) and kind not in _MARKERS:
        raise InputError(f"marker: {unknown('kind', kind, _MARKERS)}")
    return kind


def _marker_of(labels: Labels) -> str | None:
    settings = {"_".join(words_of(key)): value for key, value in labels.settings.items()}
    kinds = ["_".join(words_of(each)) for each in labels.classes]
    kinds += [key for key, value in settings.items() if as_text(value) == "true"]
    by_class = next((kind for kind in kinds if kind in _MARKER_CLASSES), None)
    # A building may well be called a landmark, and is still a wall.
    if by_class is None and "landmark" in kinds and not labels.is_solid:
        by_class = "landmark"
    return marker_in(settings.get("marker")) or by_class


def _tag_of(labels: Labels) -> str:
    """The property `tag`; or else the first there is of its name, its class and its layer."""
    names = (labels.settings.get("tag"), labels.name, *labels.classes[::-1], *labels.layers[::-1])
    return next((str(name) for name in names if name), "landmark")


def _any_matches(pattern: str | None, texts: Sequence[str]) -> bool:
    return pattern is None or any(matches(pattern, text) for text in texts)
