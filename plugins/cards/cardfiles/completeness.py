"""Working out what a clause's hints mean together, and refusing those that leave something open."""

from __future__ import annotations

from outwit import InputError
from outwit.plugins.cards.cardfiles.clause import SIZES, THEM, YOU, Clause, Timing

_HIDDEN = ("hand", "library")
_BASES = "a base such as from_field, is_player, is_opponent, self or same_target"
_ANY_NUMBER = 99
"""The upper limit on targets that stands for "any number"."""


def _require(holds: object, fault: str) -> None:
    if not holds:
        raise InputError(fault)


def check_watch(occasion: Timing) -> None:
    """Refuse a `watch` that its occurrence would ignore, or that does more than restrict."""
    watch, event = occasion.watch, occasion.events[0]
    if not event.startswith("when "):
        _require(not watch, "watch goes with the hint when, such as when = 'dies'")
    elif watch:
        acts = watch.deeds or watch.lasting or watch.gates or watch.measures or watch.choosers
        counts = watch.most or watch.every or watch.amount or watch.needed or watch.ransom
        _require(not (acts or counts), "watch takes only a base and restrictions")
        _require(watch.fixed in ([], ["self"], ["host"]), "watch takes self or host, no other card")
        has_card = event not in ("when draws", "when gains_life")
        _require(
            has_card or not (watch.tests or watch.fixed or watch.sides or watch.zones),
            f"{event.split()[1]} concerns only a player: watch is_player or is_opponent",
        )


def complete(clause: Clause, role: str, before: Clause | None) -> None:
    """Fill in the clause's derived fields, or raise an error that names the fix.

    `before` is the clause that runs before this one, in the same ability.
    """
    is_static = clause.occasion.events == ["in_play"]
    if clause.fixed == ["same"] and before and _means_the_player(clause, before):
        clause.fixed = ["same_player"]
    # A card is tapped, or given counters, only once it is on the battlefield.
    clause.deeds.sort(key=lambda effect: effect.destination not in ("field", "lands"))
    _require(len(clause.gates) < 2, f"{' and '.join(clause.gates)} exclude each other; keep one")
    _require(len(clause.choosers) < 2, "more than one hint says who chooses; keep one")
    clause.gate = next(iter(clause.gates), None)
    _require(
        role == "source" or clause.gate not in ("unless", "condition"),
        f"{clause.gate} decides whether the target happens, so move it into the source",
    )
    clause.players, clause.sides = sorted(set(clause.players)), sorted(set(clause.sides))
    if clause.many:
        clause.least = 1 if clause.least is None else clause.least
        clause.most = _ANY_NUMBER if clause.most is None else clause.most
    _require((clause.least or 0) <= (clause.most or 0), "target_min is above target_max")
    _require(clause.most != 0, "no targets are picked; ask for 1 or more")
    _resolve_base(clause)
    _resolve_taken_zone(clause)
    _resolve_choice(clause)
    _check_subjects(clause)
    _check_amount(clause)
    _check_duration(clause, is_static)
    for name in clause.hints.keys() & {"no_regeneration", "sacrifice_it"}:
        kills = clause.hints.keys() & {"field_to_grave", "land_to_grave"}
        _require(kills, f"{name} goes with field_to_grave or land_to_grave")
    _require(
        clause.ransom is None or clause.gate in (None, "may"),
        "unless_pays goes with the effect that the payment stops, not with a cost or a condition",
    )
    asks = clause.is_targeted or clause.choosers or clause.takes or clause.gate in ("may", "unless")
    _require(
        not ((asks or clause.ransom) and clause.occasion.events == ["entering"]),
        "as_it_enters leaves no choices: use when_played for a trigger",
    )


def _means_the_player(clause: Clause, before: Clause) -> bool:
    """Whether `same_target` is the player of the clause before, and not cards of that player."""
    if not before.is_on_players or (before.zones and not before.one_player):
        return False
    kinds = [each.on for each in clause.deeds] + [each.on for each in clause.lasting]
    if not kinds or any("players" not in on for on in kinds):
        return False
    if any("cards" not in on for on in kinds):
        return True
    if before.zones or any(each.destination in ("field", "lands") for each in before.deeds):
        return False
    origins = {effect.origin for effect in clause.deeds if effect.origin}
    held = {effect.destination for effect in before.deeds} if before.deeds else {before.takes}
    has_amount = clause.amount is not None or bool(clause.measures)
    return has_amount or not (before.takes and origins & held)


def _resolve_base(clause: Clause) -> None:
    if not (clause.zones or clause.players or clause.fixed):
        if "self_destruct" in clause.hints or (clause.gate == "condition" and clause.measures):
            clause.fixed.append("self")
        elif clause.hints.keys() & {"create_token", "add_mana"} and not clause.one_player:
            clause.players = [YOU]
        elif clause.one_player:
            clause.players = [YOU, THEM]
        else:
            what = "inherent has no base" if clause.inherent else "it has no target"
            raise InputError(f"{what}: add {_BASES}")
    _require(
        len(clause.fixed) + bool(clause.zones or clause.players) == 1,
        "self, owner and same_target each stand alone; give the rest a group of its own",
    )
    _require(
        not clause.fixed or ((clause.most or 1) == 1 and not clause.one_player),
        "self, owner and same_target leave no targets to count; use amount_count for an amount",
    )


def _resolve_taken_zone(clause: Clause) -> None:
    """Set `takes` if the clause acts on cards in a player's zone, as a draw or a discard does."""
    origins = sorted({effect.origin for effect in clause.deeds if effect.origin})
    origins = origins or ["library"] * bool(clause.searches or clause.looks)
    hidden = [zone for zone in clause.zones if zone in _HIDDEN]
    if clause.is_on_players and origins and not (clause.zones and clause.every):
        _require(len(origins) == 1, "a player's cards come from one zone in each group; split it")
        _require(
            clause.zones in ([], origins), f"the move takes from the {origins[0]}; drop from_*"
        )
        _require((clause.most or 1) == 1, "amount_count, not target_*, counts a player's cards")
        clause.takes, clause.zones = origins[0], []
    elif hidden and (not clause.every or clause.searches) and not _only_counts(clause):
        _require(len(clause.zones) == 1, "cards from a hand or a library need a group of their own")
        _require(
            clause.most or clause.amount or clause.measures or clause.every,
            _missing_count_message(clause),
        )
        clause.takes, clause.zones = hidden[0], []
        clause.players, clause.sides = clause.sides or [YOU], []
        clause.searches |= clause.takes == "library" and not (clause.on_top or clause.looks)
        clause.choosers = clause.choosers or ["you"]
        clause.up_to |= clause.least != clause.most
        clause.amount, clause.least, clause.most = clause.most or clause.amount, None, None
    zones = clause.zones or ([clause.takes] if clause.takes else [])
    for zone in zones if origins else ():
        fault = f"no effect moves cards from the {zone}; add that move, or drop that base"
        _require(zone in origins, fault)
    for origin in origins if zones else ():
        _require(origin in zones, f"an effect moves cards from the {origin}; add that base")
    _require(
        clause.takes == "library" or not (clause.searches or clause.looks),
        "choose_from_library and look_at_top need a player, and cards taken from the library",
    )


def _only_counts(clause: Clause) -> bool:
    return not (clause.deeds or clause.lasting or clause.most) and bool(
        clause.gate == "condition" or clause.needed
    )


def _missing_count_message(clause: Clause) -> str:
    if clause.inherent:
        return "inherent has no base: add all_targets, which the restrictions then narrow"
    return "it does not say how many: add single_target, target_count, multi_target or all_targets"


def _resolve_choice(clause: Clause) -> None:
    """Decide whether the subjects are targets, are picked on resolving, or need no choice."""
    clause.every |= _only_counts(clause)
    if clause.zones and not clause.every:
        _require(clause.most, _missing_count_message(clause))
        _require(
            not clause.inherent or clause.choosers or clause.gate, _missing_count_message(clause)
        )
        if clause.gate in ("cost", "unless"):
            clause.choosers, clause.sides = clause.choosers or ["you"], clause.sides or [YOU]
        _require(
            not (clause.choosers and clause.players), "only cards can be picked as it resolves"
        )
        clause.is_targeted = not clause.choosers
        clause.least = 0 if clause.up_to else clause.least
    elif clause.zones:
        _require(not clause.most, "all_targets leaves none to pick; drop it or the count")
        clause.is_targeted = clause.one_player
        clause.players = clause.players or [YOU, THEM] * clause.one_player
    elif clause.players:
        clause.is_targeted = bool(clause.one_player or clause.most) and not clause.inherent
        all_meant = "all_players" in clause.hints or clause.every or "from_hand" in clause.hints
        _require(
            len(clause.players) == 1 or clause.is_targeted or all_meant,
            "it names both players: add one_player to target one, or all_players",
        )
    if clause.is_targeted and (clause.one_player or not clause.most):
        clause.least = clause.most = 1
    _require(not (clause.is_targeted and clause.gate == "cost"), "a cost has no targets")
    _require(clause.is_targeted or not clause.divided, "divided needs targets: add multi_target")
    picks = clause.takes or (clause.zones and not clause.every)
    _require(picks or not (clause.choosers or clause.up_to), "there are no cards to choose among")
    if clause.gate == "cost":
        asks = clause.up_to or clause.searches or clause.looks or clause.choosers == ["them"]
        _require(not asks, "a cost is a fixed number of cards that its payer picks")


def _check_subjects(clause: Clause) -> None:
    cards = bool(clause.zones or clause.takes or clause.fixed == ["self"])
    players = clause.is_on_players and not clause.takes
    players &= not (clause.zones and clause.one_player)
    parts = [(d.on, d.phrase) for d in clause.deeds] + [(e.on, e.phrase) for e in clause.lasting]
    for on, phrase in parts:
        effect = repr(phrase.format(who="it", amount="some", filter="some"))
        _require(
            "cards" in on or not cards, f"{effect} is for players: use is_player or is_opponent"
        )
        _require("players" in on or not players, f"{effect} is for cards: use from_field or self")
    filters = any(each.filters for each in clause.lasting) and not clause.zones
    limits = [each.kind for each in clause.lasting if each.kind.endswith("limitation")]
    for kind in limits:
        fault = f"{kind} takes the restrictions as its filter: pick the cards in the source, "
        _require(filters, fault + "and use same_target")
        _require(clause.tests, f"{kind} has no filter: add a restriction such as color_needed")
    _require(
        cards
        or filters
        or clause.fixed in (["same"], ["host"])
        or not (clause.tests or clause.sides),
        "restrictions are for cards, and it picks only players: add a base such as from_field",
    )
    if filters:
        clause.tests = []
    else:
        clause.filter = ()


def _check_amount(clause: Clause) -> None:
    given = clause.amount is not None or clause.measures
    wanted = any(effect.takes_amount for effect in clause.deeds)
    _require(
        given or clause.counts_one or not wanted,
        "it has no amount: add amount_count, x_count or a multiplier",
    )
    scaled = any(each.kind in SIZES for each in clause.lasting)
    used = wanted or clause.takes or clause.gate == "condition" or (scaled and clause.measures)
    _require(
        used or not (given or clause.factor != 1),
        "nothing uses the amount: target_count counts targets, and power_add has its own value",
    )
    tally = clause.tally
    counts = {"has_amount_multiplier", "opponent_more_dif"} & clause.hints.keys()
    _require(
        clause.takes or "half_count" not in clause.hints,
        "half_count needs a player, and a move that takes that player's cards",
    )
    _require(
        counts or not (tally.zones or tally.sides or tally.tests),
        "it describes a multiplier, but has none: add has_amount_multiplier",
    )
    fixed_or_x = clause.measures.keys() <= {"X"} and not (clause.measures and clause.amount)
    _require(fixed_or_x or not clause.divided, "only amount_count or x_count can be divided")


def _check_duration(clause: Clause, is_static: bool) -> None:
    if is_static:
        instant = clause.deeds or clause.searches or clause.shuffles or clause.reveals
        _require(not instant, "when_in_play is for effects that last: give this one an occurrence")
        chosen = clause.is_targeted or clause.choosers or clause.gate not in (None, "condition")
        _require(
            not (chosen or clause.ransom),
            "when_in_play leaves no choices: use all_targets, or play it as an aura",
        )
        for name in ("control_change", "prevent_next", "sacrifice_at_end"):
            _require(name not in clause.hints, f"{name} needs an occurrence")
    elif not clause.duration and not clause.is_aura:
        _require(
            all(each.until for each in clause.lasting),
            "it does not say how long: add turn_count = 1, target_death or source_death; "
            'or, if it always holds, key = "inherent"',
        )
