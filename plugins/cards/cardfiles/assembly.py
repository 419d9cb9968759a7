"""Assembling a card's rows of hints into its abilities."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence

import attrs

from outwit import HintRow, InputError, at_key
from outwit.plugins.cards.cardfiles.card import Ability, Card, Group, Traits
from outwit.plugins.cards.cardfiles.clause import Clause, Timing
from outwit.plugins.cards.cardfiles.completeness import check_watch, complete
from outwit.plugins.cards.cardfiles.hint import GROUP_CATEGORIES
from outwit.plugins.cards.cardfiles.rows import KEYS, Row
from outwit.plugins.cards.rules.facts import Facts

_ANY_TIME = {"at any time": lambda match, seat: True}


def assemble(facts: Facts, rows: Sequence[Row], stars: frozenset[str] = frozenset()) -> Card:
    """The card that these facts and hints make. `stars` are its sizes that are printed as "*"."""
    by_group: dict[str, list[Row]] = {}
    for row in rows:
        by_group.setdefault(row.group, []).append(row)
    traits, groups, statics = printed_traits(facts), list[Group](), list[Group]()
    by_ability: dict[str, list[Group]] = {"spell": []}
    for place, its_rows in by_group.items():
        groups.append(group := _group(facts, place, its_rows, groups))
        with at_key(place):
            name = _ability_name(facts, group, by_ability)
        if name != "in_play":
            on_casting, *while_attached = _split_aura(group)
            by_ability.setdefault(name, []).append(on_casting)
            statics += while_attached
        elif is_constant(group):
            for clause in group.clauses:
                for each in clause.lasting:
                    kind = f"star_{each.kind}" if each.kind in stars else each.kind
                    traits = traits.under(kind, clause.filter if each.filters else each.value)
        else:
            statics.append(group)
    abilities = {name: _ability(facts, name, its) for name, its in by_ability.items()}
    spell = abilities.pop("spell")
    if entering := abilities.get("played"):
        # A file gives a permanent's casting restrictions with its effect on entering.
        spell.occasion.windows |= entering.occasion.windows
        spell.occasion.demands |= entering.occasion.demands
        spell.occasion.turns += entering.occasion.turns
        entering.occasion.turns, entering.occasion.demands = [], {}
    if "Instant" in facts.types or "flash" in facts.keywords:
        for each_mode in (spell, *spell.modes):
            each_mode.occasion.windows = each_mode.occasion.windows or dict(_ANY_TIME)
    activated = tuple(abilities.pop(name) for name in list(abilities) if "activated" in name)
    leaning = _host_leaning(groups)
    for clause in spell.clauses:
        if clause.is_aura:
            clause.leanings = {leaning}
    written = frozenset((*row[:3], row.given.hint.name, str(row.given.value)) for row in rows)
    parts = (spell, activated, abilities, tuple(statics), tuple(groups))
    return Card(facts, traits, *parts, host_leaning=leaning, written=written, stars=stars)


def printed_traits(facts: Facts) -> Traits:
    """A card's traits under no effect at all. A land has the colours that it produces."""
    colors = facts.colors | (set(facts.produces) - {"C"} if "Land" in facts.types else set())
    size = (facts.power, facts.toughness)
    return Traits(*size, facts.keywords, colors, subtypes=facts.subtypes, base=size)


def _split_aura(group: Group) -> list[Group]:
    """The group; and after it, as a static effect, any boost of an aura that follows a count."""
    clause = group.target
    if not (clause and clause.is_aura and not clause.duration):
        return [group]
    if "has_amount_multiplier" not in clause.hints or clause.deeds or len(clause.measures) > 1:
        return [group]
    sizes = [each for each in clause.lasting if each.kind in ("power", "toughness")]
    fixed = attrs.evolve(clause, lasting=[each for each in clause.lasting if each not in sizes])
    always = Timing(events=["in_play"])
    counted = attrs.evolve(
        clause, occasion=always, lasting=sizes, fixed=["host"], tests=[], is_targeted=False
    )
    return [attrs.evolve(group, target=fixed), Group(always, None, counted)]


def _host_leaning(groups: Sequence[Group]) -> int:
    """Whether all that an aura or an equipment does is good for its host, or all bad."""
    clauses = [clause for group in groups for clause in group.clauses]
    if not any(clause.is_aura or "attach" in clause.hints for clause in clauses):
        return 0
    leanings: set[int] = set()
    for clause in clauses:
        if clause.is_aura and clause.verdict:
            return clause.verdict
        if clause.is_aura or (clause.fixed and clause.fixed != ["self"]):
            leanings |= clause.leanings - {0}
    return sum(leanings)


def interpret(clause: Clause, rows: Iterable[HintRow]) -> None:
    """Let each hint fill in its part of the clause."""
    for row in rows:
        name, tests = row.hint.name, len(clause.tests)
        if name in clause.hints:
            with at_key(row.place):
                raise InputError(f"{name} is given twice in one group; keep one")
        row.run(clause)
        if row.value is not False:
            clause.hints[name] = row.value
        if len(clause.tests) > tests:
            clause.filter = tuple(sorted((*clause.filter, (name, row.value))))


def _group(facts: Facts, place: str, rows: Sequence[Row], earlier: Sequence[Group]) -> Group:
    whole = Clause()
    interpret(whole, [row.given for row in rows if row.given.hint.category in GROUP_CATEGORIES])
    occasion, clauses = whole.occasion, {}
    for role in ("watch", "source", "target"):
        clause = Clause(occasion, place=f"{facts.name}: {place}{'.source' * (role == 'source')}")
        own = [row.given for row in rows if row.role == role]
        interpret(clause, [each for each in own if each.hint.category not in GROUP_CATEGORIES])
        if clause.hints:
            clauses[role] = clause
    with at_key(place):
        occasion.watch = clauses.pop("watch", None)
        if rows[0].key == "then":
            _continue(occasion, earlier)
        _resolve_occurrence(facts, occasion, rows[0].key)
        check_watch(occasion)
        if len(occasion.durations) > 1:
            raise InputError("it has more than one time hint; keep one")
        if "source" in clauses and "target" not in clauses and clauses["source"].gates != ["cost"]:
            clauses = {"target": clauses["source"]}
    alike = [group for group in earlier if group.occasion.events == occasion.events]
    alike = [group for group in alike if group.occasion.mode in (0, occasion.mode)]
    before = next((group.clauses[-1] for group in reversed(alike) if group.clauses), None)
    if occasion.events == ["activated"] and (occasion.taps or occasion.mana is not None):
        before = None
    for role, clause in clauses.items():
        with at_key(place, "source") if role == "source" else at_key(place):
            complete(clause, role, before)
            before = clause
            acts = clause.deeds or clause.lasting or clause.searches or clause.shuffles
            if role == "target" and not (acts or clause.reveals):
                raise InputError("it has a target but no effect: add one, such as damage or tap")
    return Group(occasion, clauses.get("source"), clauses.get("target"))


def _continue(occasion: Timing, earlier: Sequence[Group]) -> None:
    """Give a group with the key "then" the occurrence of the group before it."""
    if not earlier:
        raise InputError('the key "then" goes on from an effect before, and there is none')
    if occasion.events or occasion.watch or occasion.taps or occasion.mana is not None:
        raise InputError('the key "then" takes its occurrence and its cost from the effect before')
    last = earlier[-1].occasion
    occasion.events, occasion.watch, occasion.zone = list(last.events), last.watch, last.zone
    occasion.turns, occasion.mode = occasion.turns or list(last.turns), occasion.mode or last.mode


def _resolve_occurrence(facts: Facts, occasion: Timing, key: str | None) -> None:
    has_cost = occasion.mana is not None or occasion.taps
    allowed = KEYS[key] if key else ()
    if not occasion.events:
        if key == "triggered" or occasion.watch:
            raise InputError("it does not say when: add an occurrence, such as when = 'dies'")
        occasion.events.append(allowed[0] if allowed else "activated" if has_cost else "played")
    if len(occasion.events) > 1:
        raise InputError("it has more than one occurrence; write a group for each")
    event = occasion.events[0]
    if allowed and event not in allowed:
        raise InputError(f"the key {key} does not go with that occurrence; use the key triggered")
    if (has_cost or occasion.limit) and event != "activated":
        raise InputError("mana_cost, tap_cost and activation_limit are for the key activation")
    if occasion.zone and (event in ("played", "entering") or occasion.taps):
        raise InputError(f"a card in the {occasion.zone} cannot enter or be tapped: drop one hint")
    if key == "instant" and not occasion.windows and "Instant" not in facts.types:
        occasion.windows |= _ANY_TIME
    if (occasion.windows and event not in ("played", "activated")) or (
        event == "in_play" and occasion.durations and occasion.durations[0][0] != "source"
    ):
        raise InputError("no one chooses when this happens, or for how long: drop that hint")


def _ability_name(facts: Facts, group: Group, earlier: Mapping[str, Sequence[Group]]) -> str:
    occasion, event = group.occasion, group.occasion.events[0]
    has_cost = any(clause.gate == "cost" for clause in group.clauses)
    is_aura = any(clause.is_aura for clause in group.clauses)
    limits_play = occasion.windows or occasion.turns or occasion.demands or occasion.bias
    if not (group.clauses or limits_play or occasion.taps or occasion.mana):
        raise InputError("it has no effect: add one, and whom it affects")
    if is_aura and (event != "played" or not facts.is_permanent or facts.types & {"Land"}):
        raise InputError("an aura is an enchantment's effect when played")
    if occasion.mode and event == "activated":
        raise InputError("an activated ability has no modes: write one for each, with its cost")
    is_casting = event == "played" and facts.is_permanent and (is_aura or has_cost)
    if occasion.mode and (event in ("in_play", "entering") or is_casting):
        raise InputError("mode is for an instant, a sorcery or a trigger")
    if event == "played":
        only_cost = all(clause.gate == "cost" for clause in group.clauses)
        if not facts.is_permanent or is_aura or only_cost:
            return "spell"
    if event == "activated" and not occasion.zone:
        occasion.zone = _zone_left(group)
    if event == "activated" and (facts.is_permanent or occasion.zone):
        count = sum("activated" in name for name in earlier)
        if has_cost or occasion.taps or occasion.mana is not None:
            return f"activated {count}"
        if not count:
            raise InputError('it has no cost: add tap_cost, mana_cost ("0" is free) or cost')
        return f"activated {count - 1}"
    if has_cost:
        raise InputError("a trigger has no cost: use may or unless, or a group of its own")
    watches = event in ("attacked", "draw_card") or event.endswith("damaged") or " " in event
    is_anywhere = facts.is_permanent or occasion.zone or _is_uncounterable(group)
    if not (is_anywhere or (watches and occasion.durations)):
        raise InputError(
            "an instant or a sorcery is never in play: use when_played, "
            "or a trigger on its player with a time hint that says how long it watches"
        )
    if event == "in_play":
        return event
    names = [event, *(f"{event} {number}" for number in range(2, len(earlier) + 2))]
    return next(
        name
        for name in names
        if name not in earlier or _is_one_trigger(earlier[name][0].occasion, occasion)
    )


def _is_uncounterable(group: Group) -> bool:
    return any("cant_be_countered" in clause.hints for clause in group.clauses)


def _zone_left(group: Group) -> str:
    """The zone in which an ability works, if it moves its own card out of a graveyard or hand."""
    moves = [e for clause in group.clauses if clause.fixed == ["self"] for e in clause.deeds]
    return next((e.origin for e in moves[:1] if e.origin in ("graveyard", "hand")), None) or ""


def _is_one_trigger(first: Timing, later: Timing) -> bool:
    """Whether two groups with one occurrence are parts of one ability."""
    watched = [each.watch and each.watch.hints for each in (first, later)]
    on_other_turns = first.turns and later.turns and set(first.turns) != set(later.turns)
    return watched[0] == watched[1] and first.zone == later.zone and not on_other_turns


def is_constant(group: Group) -> bool:
    """Whether the group always makes the same change, and only to the card itself."""
    plain = all(
        c.fixed == ["self"] and not (c.measures or c.tests or c.gate) for c in group.clauses
    )
    return plain and not (group.occasion.turns or group.occasion.demands or group.occasion.zone)


def _ability(facts: Facts, name: str, groups: Sequence[Group]) -> Ability:
    """The groups as one ability. Each of its modes has its own groups, and those with no mode."""
    numbers = sorted({group.occasion.mode for group in groups} - {0})
    if not numbers:
        return _joined(facts, name, groups)
    if len(numbers) < 2 or numbers[-1] != len(numbers):
        raise InputError(f"an ability has two or more modes, numbered from 1, not {numbers}")
    modes = tuple(
        _joined(facts, name, [group for group in groups if group.occasion.mode in (0, number)])
        for number in numbers
    )
    return Ability(name, tuple(groups), _timing(name, groups), modes=modes)


def _timing(name: str, groups: Sequence[Group]) -> Timing:
    """The timing of an ability, which can be played only when all its groups can."""
    occasion = attrs.evolve(groups[0].occasion) if groups else Timing()
    occasion.windows = {k: v for g in groups for k, v in g.occasion.windows.items()}
    occasion.demands = {k: v for g in groups for k, v in g.occasion.demands.items()}
    occasion.turns = sorted({turn for group in groups for turn in group.occasion.turns})
    occasion.bias = sum(group.occasion.bias for group in groups)
    if "activated" in name and not occasion.windows:
        occasion.windows |= _ANY_TIME
    return occasion


def _joined(facts: Facts, name: str, groups: Sequence[Group]) -> Ability:
    ability = Ability(name, tuple(groups), _timing(name, groups))
    cost = facts.cost if name in ("spell", "played", "entering") else ability.occasion.mana
    if any(each.ransom and each.ransom.x for each in ability.clauses) and not (cost and cost.x):
        raise InputError("an X in unless_pays needs an X in the cost that is paid for it")
    if "x_count" in ability.hints and not (cost and cost.x):
        raise InputError("x_count needs an X in the cost that is paid for it")
    if sum(clause.divided for clause in ability.clauses) > 1:
        raise InputError("only one effect of an ability can be divided")
    first = next(iter(ability.clauses), None)
    if first and name == "spell" and (first.fixed == ["same"] or "special" in first.hints):
        raise InputError("same_target and special refer to an effect before, and there is none")
    return ability
