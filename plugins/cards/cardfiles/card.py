"""A card, with its hints interpreted."""

from __future__ import annotations

import functools
from collections.abc import Mapping
from typing import Any, NamedTuple

import attrs

from outwit.plugins.cards.cardfiles.clause import Clause, Timing
from outwit.plugins.cards.real.script import Script
from outwit.plugins.cards.rules.facts import Facts, size_change

CHANGES = frozenset(
    ("power", "toughness", "ability_add", "ability_sub", "protection_add", "protection_sub")
) | {"color_add", "color_sub", "color_change", "color_change_text", "counter", "subtype_add"}
CHANGES |= {"base_power", "base_toughness"}
"""The kinds of effect that change a card's traits. The other kinds are rules."""
INHERITED = frozenset(("cant_block", "all_must_attack", "attack_denial", "untap_denial")) | {
    "cant_activate",
    "prevent_damage_by",
    "prevent_damage_to_creatures",
}
"""The rules that, when they are on a player, hold for each of that player's permanents."""
_BASES = {"base_power": 0, "base_toughness": 1, "star_power": 0, "star_toughness": 1}
_counter_size = functools.cache(size_change)


class Traits(NamedTuple):
    """What a card is now, after all effects.

    Attributes:
        protections: The colours and the subtypes that it has protection from.
        rules: The kind and the value of each rule on it, and of each counter.
        base: Its power and toughness before boosts and counters.
    """

    power: int
    toughness: int
    keywords: frozenset[str]
    colors: frozenset[str]
    protections: frozenset[str] = frozenset()
    rules: tuple[tuple[str, Any], ...] = ()
    subtypes: frozenset[str] = frozenset()
    base: tuple[int, int] = (0, 0)

    def under(self, kind: str, value: Any) -> Traits:
        """The traits with one more effect."""
        power, toughness, keywords, colors, protections, rules, subtypes, base = self
        if kind == "power":
            power += value
        elif kind == "toughness":
            toughness += value
        elif kind in _BASES:
            return self._with_base(kind, value)
        elif kind in ("ability_add", "ability_sub"):
            keywords = keywords | value if kind == "ability_add" else keywords - value
        elif kind in ("protection_add", "protection_sub"):
            protections = protections | value if kind == "protection_add" else protections - value
        elif kind in ("color_add", "color_sub"):
            colors = colors | value if kind == "color_add" else colors - value
        elif kind == "color_change":
            colors = value
        elif kind == "subtype_add":
            subtypes |= value
        else:
            if kind == "counter" and (change := _counter_size(value)):
                power, toughness = power + change[0], toughness + change[1]
            elif kind == "color_change_text":
                protections = frozenset(value[1] if c == value[0] else c for c in protections)
            rules = (*rules, (kind, value))
        return Traits(power, toughness, keywords, colors, protections, rules, subtypes, base)

    def _with_base(self, kind: str, value: int) -> Traits:
        """A base that is set replaces the one before. The count behind a "*" adds to the print."""
        axis, rules = _BASES[kind], self.rules
        size, base = [self.power, self.toughness], list(self.base)
        if kind.startswith("base_"):
            change, rules = value - base[axis], (*rules, (kind, value))
        else:
            change = 0 if self.has_rule(kind.replace("star_", "base_")) else value
        size[axis] += change
        base[axis] += change
        return self._replace(power=size[0], toughness=size[1], rules=rules, base=(base[0], base[1]))

    def has_rule(self, kind: str) -> bool:
        """Whether a rule of this kind is on it."""
        return bool(self.rules) and any(rule[0] == kind for rule in self.rules)

    def is_protected_from(self, other: Traits) -> bool:
        """Whether it has protection from a card with those traits."""
        mine = self.protections
        return bool(mine) and not (
            mine.isdisjoint(other.colors) and mine.isdisjoint(other.subtypes)
        )


@attrs.frozen(eq=False)
class Group:
    """One effect of a card file: its timing, and its source and target clauses."""

    occasion: Timing
    source: Clause | None
    target: Clause | None

    @property
    def clauses(self) -> list[Clause]:
        """The source, then the target."""
        return [clause for clause in (self.source, self.target) if clause]


@attrs.frozen(eq=False, slots=False)
class Ability:
    """The groups that resolve together.

    Attributes:
        name: As in `StackItem.ability`.
        keyword: The keyword that gives it, if a card file defined one.
        modes: If one of several modes is chosen, the ability as it is in each.
    """

    name: str
    groups: tuple[Group, ...]
    occasion: Timing
    keyword: str = ""
    modes: tuple[Ability, ...] = ()

    @functools.cached_property
    def by_mode(self) -> Mapping[int, Ability]:
        """Each mode by its number, from 1; or, if it has none, the ability itself under 0."""
        return dict(enumerate(self.modes, start=1)) or {0: self}

    @functools.cached_property
    def clauses(self) -> list[Clause]:
        """Every clause, in the order that they run."""
        return [clause for group in self.groups for clause in group.clauses]

    @functools.cached_property
    def targeted(self) -> list[Clause]:
        """The clause of each slot of targets."""
        return [clause for clause in self.clauses if clause.is_targeted]

    @functools.cached_property
    def costs(self) -> list[Clause]:
        """The clauses that are costs."""
        return [clause for clause in self.clauses if clause.gate == "cost"]

    @functools.cached_property
    def requirement(self) -> Clause | None:
        """The condition that an activated ability opens with: "activate only if".

        One that depends on a target, on X or on what was paid can only be tested as it resolves.
        """
        first = next((clause for clause in self.clauses if clause.gate != "cost"), None)
        if "activated" not in self.name or not first or first.gate != "condition":
            return None
        later = {"x_count", "special", *(("power", "toughness") if self.costs else ())}
        is_chosen = first.is_targeted or not {"self", "host"}.issuperset(first.fixed)
        return None if is_chosen or later & first.hints.keys() else first

    @functools.cached_property
    def hints(self) -> frozenset[str]:
        """The name of every hint in a source or a target role."""
        return frozenset(name for clause in self.clauses for name in clause.hints)

    @functools.cached_property
    def gives_mana(self) -> bool:
        """Whether it is a mana ability, which resolves at once and not from the stack."""
        return "activated" in self.name and "add_mana" in self.hints and not self.targeted


@attrs.frozen(eq=False)
class Card:
    """A kind of card.

    Attributes:
        traits: Its traits under its own unconditional effects, and no others.
        spell: What casting it does and needs. A permanent's effect on entering is a trigger.
        triggers: Its triggered abilities, by name. That is the occurrence, and any number.
        statics: What it does to others, or on a condition, while in play.
        script: Its script for the real match, if it has one.
        host_leaning: 1 if it is good for the card that it is attached to, and -1 if it is bad.
        examples: The tables of its examples, as its file has them.
        stars: Which of "power" and "toughness" are printed as "*".
        written: Its hints as plain data, by which a reprint is recognised.
    """

    facts: Facts
    traits: Traits
    spell: Ability
    activated: tuple[Ability, ...] = ()
    triggers: Mapping[str, Ability] = attrs.field(factory=dict)
    statics: tuple[Group, ...] = ()
    groups: tuple[Group, ...] = ()
    script: Script | None = None
    host_leaning: int = 0
    examples: tuple[Mapping[str, Any], ...] = ()
    written: frozenset[object] = frozenset()
    stars: frozenset[str] = attrs.field(default=frozenset(), kw_only=True)
    is_aura: bool = attrs.field(init=False)
    is_creature: bool = attrs.field(init=False)
    is_land: bool = attrs.field(init=False)

    def __attrs_post_init__(self) -> None:
        object.__setattr__(self, "is_aura", any(each.is_aura for each in self.spell.clauses))
        object.__setattr__(self, "is_creature", "Creature" in self.facts.types)
        object.__setattr__(self, "is_land", "Land" in self.facts.types)

    @property
    def name(self) -> str:
        """Its name."""
        return self.facts.name

    @property
    def abilities(self) -> tuple[Ability, ...]:
        """Its spell, its activated abilities and its triggered ones."""
        return (self.spell, *self.activated, *self.triggers.values())

    @property
    def clauses(self) -> list[Clause]:
        """The clauses of all its effects, as they were written."""
        return [clause for group in self.groups for clause in group.clauses]

    def ability(self, name: str) -> Ability:
        """The ability that an item on the stack names; an empty one if the hints lack it."""
        for ability in self.abilities:
            if ability.name == name:
                return ability
        return Ability(name, (), Timing())


UNKNOWN = Card(Facts("?"), Traits(0, 0, frozenset(), frozenset()), Ability("spell", (), Timing()))
"""The placeholder for a card that a player has not seen. It cannot be played."""
