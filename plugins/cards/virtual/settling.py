"""What the rules do before anyone gets priority: static effects, deaths and losses."""

from __future__ import annotations

from outwit.plugins.cards.rules.moves import Ids, Question, Slot
from outwit.plugins.cards.rules.position import Effect, StackItem
from outwit.plugins.cards.virtual.run import Run
from outwit.plugins.cards.virtual.state import State


def settle(match: State) -> bool:
    """Apply the state-based rules once, but for the legend rule. True if they changed nothing."""
    match.leaving = {}
    if match.triggers:
        _finish_entering(match)
    if match.roster.statics:
        apply_statics(match)
    if min(match.life) <= 0 or True in match.drew_from_nothing:
        lose(match, [match.life[seat] <= 0 or match.drew_from_nothing[seat] for seat in (0, 1)])
        if match.is_over:
            return True
        match.drew_from_nothing = (False, False)
    at_risk = match.creatures(0) + match.creatures(1)
    if not (match.effects or match.layers.granted):
        at_risk = [c for c in at_risk if c in match.damage or match.cards[c].traits.toughness <= 0]
    dying = [
        (card, match.traits(card).toughness > 0)
        for card in at_risk
        if card in match.doomed or match.toughness_left(card) <= 0
    ]
    dying = [each for each in dying if not (each[1] and _is_indestructible(match, each[0]))]
    match.doomed = frozenset()
    loose = [c for c in match.roster.attachments if match.is_in_play(c) and _is_loose(match, c)]
    for card, is_destroyed in dying:
        if is_destroyed:
            match.destroy(card)
        else:
            match.move(card, "graveyard")
    for card in filter(match.is_in_play, loose):
        if match.cards[card].is_aura:
            match.move(card, "graveyard")
        else:
            detach(match, card)
    return not (dying or loose)


def _is_indestructible(match: State, card: int) -> bool:
    return "indestructible" in match.traits(card).keywords


def _finish_entering(match: State) -> None:
    """Do what cards do as they enter. That does not use the stack."""
    for item in [each for each in match.triggers if each.ability.endswith("entering")]:
        match.triggers = tuple(each for each in match.triggers if each is not item)
        Run(match, item).resolve(match.ability(item))


def _is_loose(match: State, card: int) -> bool:
    """Whether an aura has no host that it may be on, or an equipment has one that it may not."""
    kind, hosts = match.cards[card], match.hosts(card)
    tests = [test for clause in kind.spell.clauses if clause.is_aura for test in clause.tests]
    has_legal_host = any(
        host < 0
        or (
            not match.traits(host).is_protected_from(match.traits(card))
            and all(test(match, host, card) for test in tests)
        )
        for host in hosts
    )
    return not has_legal_host and (kind.is_aura or bool(hosts))


def detach(match: State, card: int) -> None:
    """Take an equipment off its host."""
    match.set_effects(tuple(e for e in match.effects if (e.kind, e.count) != ("equipment", card)))


def lose(match: State, losers: list[bool]) -> None:
    """End the game if a seat that is marked in `losers` can lose."""
    losers = [lost and not match.rules_on(~seat, "cant_lose") for seat, lost in enumerate(losers)]
    if any(losers):
        match.is_over, match.winner = True, None if all(losers) else losers.index(False)


def rival_legends(match: State) -> Ids:
    """Legendary permanents that have one name and one controller, the active player's first."""
    alike: dict[tuple[bool, str], list[int]] = {}
    for card in filter(match.is_in_play, match.roster.legends):
        key = (match.where[card][0] != match.active, match.cards[card].name)
        alike.setdefault(key, []).append(card)
    return next((tuple(alike[key]) for key in sorted(alike) if len(alike[key]) > 1), ())


def keep_one_legend(match: State) -> None:
    """Apply the legend rule: their controller keeps one of the rivals."""
    rivals = rival_legends(match)
    asked = Question("choose", match.where[rivals[0]][0], slot=Slot(rivals), prompt="keep")
    kept = match.ask(asked._replace(leaning=1)).cards
    for card in rivals:
        if card not in kept:
            match.move(card, "graveyard")


def watch_effects(match: State, seen: dict[str, set[str]]) -> None:
    """From now on, note in `seen` which effects change something, as `State.witnessed` says."""
    match.witnessed = seen
    apply_statics(match)


def apply_statics(match: State) -> None:
    """Work out the effects of static abilities.

    Those of the cards see the state without any of them. Those that a keyword gives see the
    cards' own, so that a card can grant the keyword.
    """
    statics = [e for e in match.roster.statics if match.is_where_it_works(e[0], e[1].occasion.zone)]
    if not (statics or match.layers.granted):
        return
    granted: list[Effect] = []
    for of_keywords in (False, True) if match.pool.keywords else (False,):
        match.layers.grant(tuple(granted))
        for card, group, keyword in statics:
            seat, turns = match.where[card][0], group.occasion.turns
            if bool(keyword) != of_keywords or (turns and match.active ^ seat not in turns):
                continue
            if keyword and keyword not in match.traits(card).keywords:
                continue
            if not all(holds(match, seat) for holds in group.occasion.demands.values()):
                continue
            run = Run(match, StackItem(0, card, seat, "in_play"))
            for clause in group.clauses:
                run.clause, subjects = clause, run.subjects(clause)
                if not run.holds(clause, subjects):
                    break
                stars = match.cards[card].stars if clause.fixed == ["self"] and not keyword else ()
                granted += [
                    Effect(f"star_{kind}" if kind in stars else kind, subject, value, "source", 0)
                    for kind, subject, value, _, _ in run.effects_of(clause, subjects)
                ]
                run.previous = tuple(subjects)
    match.layers.grant(tuple(granted))
