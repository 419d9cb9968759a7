"""Finding a card's silent effects: those that can never happen, or that change nothing."""

from __future__ import annotations

import random
from collections.abc import Iterator

from outwit import derive_seed, unknown
from outwit.plugins.cards.cardfiles.assembly import is_constant, printed_traits
from outwit.plugins.cards.cardfiles.card import Card, Group
from outwit.plugins.cards.cardfiles.clause import Clause
from outwit.plugins.cards.cardfiles.pool import CardPool
from outwit.plugins.cards.checking.examples import play_examples
from outwit.plugins.cards.checking.trials import USE_RATES, Trials, biased_move
from outwit.plugins.cards.virtual.match import VirtualMatch
from outwit.plugins.cards.virtual.settling import watch_effects

GAMES = 300
"""How many short random games an effect gets in which to change something."""
_TURNS = 4
_MOVES = 400
_WITHOUT_COMBAT = frozenset(("flash", "hexproof", "indestructible", "shroud"))
_NAME_SUBTYPES = frozenset(
    (
        "subtype_needed",
        "subtype_restriction",
        "multiplier_restriction_subtype",
        "protection_subtype",
    )
)
_OPPOSITES = (
    *(("tap", "untap"), ("add_counter", "remove_counter"), ("heal", "lose_life")),
    *((f"{x}_add", f"{x}_sub") for x in ("power", "toughness", "ability", "color", "protection")),
)
_NEVER_RUNS = (
    "Check that its time can come, and that some card can pass all its restrictions at once"
)
_CHANGES_NOTHING = (
    "Check that it suits what it is done to, and that its amount and its time allow it"
)


def silent_effects(pool: CardPool, name: str, seed: int = 0) -> list[str]:
    """What is wrong with each silent effect of a card, and how to mend it."""
    card = pool[name]
    faults = [*_of_facts(card), *(f for g in card.groups for f in _of_group(pool, card, g))]
    return faults or list(_never_seen(pool, card, seed))


def _place(card: Card, clause: Clause) -> str:
    return clause.place.removeprefix(f"{card.name}: ")


def _of_facts(card: Card) -> Iterator[str]:
    facts = card.facts
    for keyword in sorted(facts.keywords - _WITHOUT_COMBAT - {"lifelink", "deathtouch"}):
        if not card.is_creature:
            yield f"keywords: {keyword} is for a creature; to give it to one, use ability_add"
    if "Aura" in facts.subtypes and not card.is_aura:
        yield 'it is an Aura that enchants nothing: add an effect with enchant = "creature"'
    if "Equipment" in facts.subtypes and not any("attach" in c.hints for c in card.clauses):
        yield 'it is an Equipment that is never attached: add an effect such as equip = "2"'
    only_attaches = all(
        len(clause.deeds + clause.lasting) == 1 and (clause.is_aura or "attach" in clause.hints)
        for clause in card.clauses
    )
    if only_attaches and (card.clauses or not facts.is_permanent):
        yield "it does nothing: add its effects"


def _of_group(pool: CardPool, card: Card, group: Group) -> Iterator[str]:
    if not group.clauses:
        return
    occasion, place = group.occasion, _place(card, group.clauses[-1])
    is_watcher = not card.facts.is_permanent and occasion.events != ["played"]
    is_timed = occasion.durations and occasion.durations[0][0] != "once"
    if is_timed and not is_watcher and not any(clause.lasting for clause in group.clauses):
        yield f"{place}: its effects happen once and are never undone: drop the time hint"
    for clause in filter(None, [*group.clauses, occasion.watch]):
        faults = [*_of_subtypes(pool, clause), *_of_idle_hints(clause), *_of_timing(card, clause)]
        yield from (f"{place}: {fault}" for fault in faults)
    if occasion.events == ["in_play"] and is_constant(group):
        plain = printed_traits(card.facts)
        for each in (each for clause in group.clauses for each in clause.lasting):
            is_idle = each.for_creatures and not card.is_creature
            if is_idle or plain.under(each.kind, each.value) == plain:
                fault = f"{_said(each.phrase)} changes nothing on this card"
                yield f"{place}: {fault}; for the card that it is attached to, use host"


def _of_subtypes(pool: CardPool, clause: Clause) -> Iterator[str]:
    for hint in sorted(clause.hints.keys() & _NAME_SUBTYPES):
        cards = [*pool, *pool.tokens, *pool.unfinished.values()]
        known = set[str]().union(*(each.facts.subtypes for each in cards))
        if known.isdisjoint(words := clause.hints[hint]):
            yield f"no card has it: {unknown('subtype', min(words), sorted(known))}"


def _of_idle_hints(clause: Clause) -> Iterator[str]:
    hints = clause.hints
    for first, second in _OPPOSITES:
        if first in hints and hints[first] == hints.get(second):
            yield f"{first} and {second} undo each other: keep one"
    zones = {clause.takes, *(z for each in clause.deeds for z in (each.origin, each.destination))}
    if clause.on_top and "library" not in zones:
        yield "library_top does nothing here: add a move to or from the library, or drop it"
    places = {*clause.zones, clause.takes} - {None}
    if clause.reveals and places and places.isdisjoint(("hand", "library")):
        yield "those cards are in view already: drop reveal"


def _of_timing(card: Card, clause: Clause) -> Iterator[str]:
    events, follows_card = clause.occasion.events, clause.duration == ("source", 0)
    if events == ["in_play"] and "replay_phase" in clause.hints:
        yield "replay_phase is used up as it works: give it an occurrence"
    if events != ["played"] or not (follows_card and clause.lasting):
        return
    if not card.facts.is_permanent:
        yield "source_death ends it as the spell resolves: use turn_count or target_death"
    elif "has_amount_multiplier" in clause.hints or (clause.every and clause.zones):
        yield (
            "the cards are counted or picked only once, as it enters. To follow the game, use "
            'key = "inherent" in place of source_death; for an aura, with the base host'
        )


def _said(phrase: str) -> str:
    text = phrase.format(who="it", amount="some", filter="some").replace("@", "")
    return f"'{text}'" if text else "it"


def _never_seen(pool: CardPool, card: Card, seed: int) -> Iterator[str]:
    """Play the card's examples, and then random games, until each effect has changed something."""
    clauses = [
        clause
        for group in card.groups
        if not (group.occasion.events == ["in_play"] and is_constant(group))
        for clause in group.clauses
        if clause.deeds or clause.lasting or clause is group.target
    ]
    wanted = {
        clause.place: {e.phrase for e in clause.deeds} | {e.phrase for e in clause.lasting} or {""}
        for clause in clauses
    }
    seen: dict[str, set[str]] = {place: set() for place in wanted}
    play_examples(pool, card, seen)
    trials = None
    for number in range(GAMES):
        if all(phrases <= seen[place] for place, phrases in wanted.items()):
            return
        trials = trials or Trials(pool, card.name, with_scripts=False)
        _play_a_game(trials, seen, random.Random(derive_seed(seed, card.name, "silence", number)))
    for clause in clauses:
        for phrase in sorted(wanted[clause.place] - seen[clause.place]):
            has_run = bool(seen[clause.place])
            fault = f"{_said(phrase)} changed nothing" if has_run else "it never happened"
            yield (
                f"{_place(card, clause)}: {fault} in {GAMES} random games. "
                f"{_CHANGES_NOTHING if has_run else _NEVER_RUNS}. "
                "If it is only rare, give the card an example that shows it"
            )
            if not has_run:
                break


def _play_a_game(trials: Trials, seen: dict[str, set[str]], rng: random.Random) -> None:
    position, use_rate = trials.position(rng), rng.choice(USE_RATES)
    match = VirtualMatch(trials.pool, position)
    watch_effects(match, seen)
    for _ in range(_MOVES):
        if match.question and match.turn < position.turn + _TURNS:
            match.answer(biased_move(match, use_rate, rng))
