"""What can be played in the virtual match, and paying for it."""

from __future__ import annotations

from outwit.plugins.cards.cardfiles.card import UNKNOWN, Ability
from outwit.plugins.cards.rules.facts import ManaCost
from outwit.plugins.cards.rules.mana import Mana, can_pay, choose_lands
from outwit.plugins.cards.rules.moves import Move, Play, Slot, X
from outwit.plugins.cards.rules.position import FIRST_ABILITY_ID, Effect, StackItem
from outwit.plugins.cards.virtual.combat import is_ready
from outwit.plugins.cards.virtual.paying import mana_of, spend
from outwit.plugins.cards.virtual.run import Run
from outwit.plugins.cards.virtual.state import State

_FREE = ManaCost()


def in_main_phase(match: State, seat: int) -> bool:
    """Whether the seat could play a sorcery."""
    return match.active == seat and match.phase in ("main1", "main2") and not match.stack


def legal_plays(match: State, seat: int, instant_speed: list[int]) -> tuple[Play, ...]:
    """All that the seat can play. `instant_speed` has its instants and activated abilities."""
    is_main = in_main_phase(match, seat)
    if not (is_main or instant_speed):
        return ()
    mana, hand = mana_of(match, seat), match.zones[seat]["hand"]
    colors = [each for _, each in mana]
    can_cast = not match.rules_on(~seat, "cant_cast")
    plays: list[Play | None] = []
    for card in sorted({*hand, *instant_speed} if is_main else set(instant_speed)):
        kind = match.cards[card]
        if card in hand and kind.is_land:
            if is_main and match.lands_played <= _extra_lands(match, seat):
                plays.append(Play("land", card))
        elif card in hand and can_cast and kind is not UNKNOWN:
            cost = kind.facts.cost
            if (is_main or kind.spell.occasion.windows) and can_pay(cost, colors):
                for mode, spell in kind.spell.by_mode.items():
                    if is_main or spell.occasion.windows:
                        plays.append(_offer(match, spell, Play("cast", card, mode, cost, mana)))
        if kind.activated and not match.traits(card).has_rule("cant_activate"):
            plays += _activations(match, card, mana)
    return tuple(filter(None, plays))


def _extra_lands(match: State, seat: int) -> int:
    return sum(effect.value for effect in match.rules_on(~seat, "extra_lands"))


def _activations(match: State, card: int, mana: Mana) -> list[Play | None]:
    plays = []
    for index, ability in enumerate(match.cards[card].activated):
        occasion = ability.occasion
        cost, taps = occasion.mana or _FREE, occasion.taps
        if not match.is_where_it_works(card, occasion.zone) or (taps and not is_ready(match, card)):
            continue
        if (
            occasion.limit
            and match.effects.count(Effect("activated", card, index)) >= occasion.limit
        ):
            continue
        usable = tuple(each for each in mana if each[0] != card) if taps else mana
        if can_pay(cost, [colors for _, colors in usable]):
            plays.append(_offer(match, ability, Play("activate", card, index, cost, usable)))
    return plays


def _offer(match: State, ability: Ability, play: Play) -> Play | None:
    """The play with its choices, if the time is right and it has targets and can be paid."""
    seat, occasion = match.where[play.card][0], ability.occasion
    if occasion.turns and match.active ^ seat not in occasion.turns:
        return None
    if occasion.windows and not any(is_open(match, seat) for is_open in occasion.windows.values()):
        return None
    if occasion.demands and not all(holds(match, seat) for holds in occasion.demands.values()):
        return None
    if not (ability.targeted or ability.costs or ability.requirement):
        return play
    run = Run(match, StackItem(0, play.card, seat, ability.name))
    if required := ability.requirement:
        run.clause = required
        if not run.holds(required, run.subjects(required)):
            return None
    targets = target_slots(run, ability)
    if targets is None or not all(map(run.can_pay, ability.costs)):
        return None
    prices = (run.price(clause) for clause in ability.costs if clause.choosers != ["chance"])
    return play._replace(targets=targets, costs=tuple(filter(None, prices)))


def target_slots(run: Run, ability: Ability) -> tuple[Slot, ...] | None:
    """A slot for each targeted clause, or None if one has too few options."""
    slots = []
    for clause in ability.targeted:
        options = run.options(clause)
        least, most = clause.least or 0, min(clause.most or 0, len(options))
        total = (X if clause.measures else (clause.amount or 0) * clause.factor) * clause.divided
        if total > 0:
            most = min(most, total)
        if least > most:
            return None
        slots.append(Slot(options, least, most, total))
    return tuple(slots)


def new_ability_id(match: State) -> int:
    """An id that nothing on the stack has."""
    return max([FIRST_ABILITY_ID, *(item.id + 1 for item in match.stack)])


def announce_targets(match: State, item: StackItem) -> None:
    """Trigger what watches the permanents that a spell or an ability targets."""
    for card in filter(match.is_in_play, dict.fromkeys(sum(item.targets, ()))):
        match.announce("when targeted", item.controller, (card,))


def make_play(match: State, seat: int, play: Play, move: Move) -> None:
    """Play a land; or pay for a spell or an ability, and put it on the stack."""
    if play.do == "land":
        match.lands_played += 1
        match.move(play.card, "lands")
        return
    card = match.cards[play.card]
    mode = play.ability if play.do == "cast" else 0
    ability = card.spell.by_mode[mode] if play.do == "cast" else card.activated[play.ability]
    sources = move.lands or choose_lands(play.cost, move.x, play.mana, (), match.creatures(seat))
    spend(match, seat, sources)
    if play.do == "cast":
        match.move(play.card, "stack")
    elif ability.occasion.taps:
        match.tapped |= {play.card}
    if ability.occasion.limit:
        match.set_effects((*match.effects, Effect("activated", play.card, play.ability)))
    paid = tuple(each for chosen in move.costs for each in chosen)
    if not paid and any(clause.fixed == ["self"] for clause in ability.costs):
        paid = (play.card,)
    noted = (*match.traits(paid[0])[:2], len(paid)) if paid else (0, 0, 0)
    name = play.card if play.do == "cast" else new_ability_id(match)
    item = StackItem(
        name,
        play.card,
        seat,
        ability.name,
        move.targets,
        move.x,
        move.shares,
        paid,
        noted,
        mode=mode,
    )
    match.stack += (item,)
    if play.do == "cast":
        match.announce("when cast", seat, (play.card,))
    announce_targets(match, item)
    if ability.costs:
        run, picks = Run(match, item), iter(move.costs)
        for clause in ability.costs:
            is_chosen = run.price(clause) and clause.choosers != ["chance"]
            run.perform(clause, run.subjects(clause), next(picks) if is_chosen else None)
