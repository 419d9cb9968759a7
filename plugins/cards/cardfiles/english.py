"""A card's hints in plain English."""

from __future__ import annotations

import re

from outwit.plugins.cards.cardfiles.card import Card, Group
from outwit.plugins.cards.cardfiles.clause import (
    SIZES,
    THEM,
    WATCHED_EVENTS,
    YOU,
    Clause,
    OneShotEffect,
    Timing,
)
from outwit.plugins.cards.rules.narration import describe_search

_WHEN = {
    "entering": "As it enters",
    "attacked": "When you are attacked",
    "blocked": "When it is blocked",
    "attacking": "When it attacks",
    "blocking": "When it blocks",
    "in_play": "While it is in play",
    "draw_card": "When you draw a card",
    "put_to_graveyard": "When it dies",
    "not_blocked": "When it attacks and is not blocked",
    "player_damaged": "When you are dealt damage",
    "combat_damaged": "When you are dealt combat damage",
}
_IN_PLAY = ("field", "lands")
_PLAYERS = {(YOU,): "you", (THEM,): "the opponent", (YOU, THEM): "each player"}
_WHOSE: dict[tuple[int, ...], str] = {(YOU,): " of yours", (THEM,): " of the opponent's"}
_PLACES = {"hand": " in hand", "library": " in the library", "graveyard": " in the graveyard"}
_PLACES |= {"exile": " in exile", "stack": " on the stack"}
_USUAL: dict[tuple[str, ...], str] = {
    ("lands",): "land",
    ("field",): "non-land permanent",
    ("stack",): "spell",
}
_FIXED = {"self": "this card", "same": "the same target", "owner": "its owner", "host": "its host"}
_FIXED |= {"controller": "its controller", "that_player": "that player"}
_FIXED |= {"same_player": "the same player"}
_PLAYER = r"you|(?:the|the same|each|target|its|that) (?:opponent|player|owner|controller)"
_CHOOSERS = {
    "you": " that you choose",
    "them": " that the opponent chooses",
    "chance": " at random",
}
_GATES = {"may": "you may {}", "cost": "as a cost, {}", "unless": "unless you {}"}

# Sentences are built from generic phrases. These rules rewrite the commonest as a player would
# say them. "@" marks a verb that must agree with its subject.
_IDIOMS = (
    (r"up to all", "any number of"),
    (r"\(that much\) cards", "that many cards"),
    (r"\(that much\)", "that much"),
    (r"put ([^;]+?) from the library of ([\w ]+?) into the hand", r"\2 @draw \1"),
    (r"put ([^;]+?) from the hand of ([\w ]+?) into the graveyard", r"\2 @discard \1"),
    (
        r"put ([^;]+?) from the (?:lands|battlefield) of ([\w ]+?) into the graveyard",
        r"\2 @sacrifice \1",
    ),
    (
        rf"give ([^;]+?) life to ({_PLAYER})",
        r"\2 @gain \1 life",
    ),
    (
        rf"take ([^;]+?) life from ({_PLAYER})",
        r"\2 @lose \1 life",
    ),
    (r"give (\S+) power to ([^;]+?) and give (\S+) toughness to them", r"give \1/\3 to \2"),
    (
        r"base power of ([^;]+?) to (\d+) and set the base toughness of them to (\d+)",
        r"base size of \1 to \2/\3",
    ),
    (r"(you may|unless you) you @", r"\1 "),
    (r"(you may|unless you) ([\w ]+?) @", r"\1 have \2 "),
    (r"you @", "you "),
    (r"@(\w+)", r"\1s"),
    (r"the (\w+) of you\b", r"your \1"),
    (r"creature or lands", "creatures and lands"),
    (r"\b1 ((?:other )?target)", r"\1"),
    (r"\b1 (\S+) counters", r"a \1 counter"),
    (r"\b1 times the mana", "the mana"),
    (r"(creates? \S+) of ", r"\1 "),
    (r"non-land non-land", "non-land"),
    (r"\b1 more lands", "1 more land"),
    (r"half cards", "half of the cards"),
    (r"the creatures of them", "their creatures"),
    (r"(next end step), for as long as it stays", r"\1"),
    (r"\btake (?:you|the opponent) and (shuffle)", r"\1"),
)


def in_english(card: Card) -> list[str]:
    """A sentence for each group of the card's hints."""
    return [_sentence(card, group) for group in card.groups]


def search_prompt(clause: Clause) -> str:
    """What a search of the library is for, and where the card that is found goes."""
    goal = next((each.destination for each in clause.deeds if each.destination), None)
    wanted = _cards(clause.adjectives, [], [], False)
    return describe_search(wanted, goal or ("top" if clause.on_top else ""))


def _sentence(card: Card, group: Group) -> str:
    # A later group of an ability is played at the same times as the first.
    ability = next((each for each in card.abilities if _has(each.groups, group)), None)
    shared = ability.occasion if ability and ability.name not in ("spell", "played") else None
    occasion, parts = group.occasion, [_clause(card, clause) for clause in group.clauses]
    if ability and group.source and group.source is ability.requirement:
        parts[0] = f"activate only {parts[0]}"
    glue = ", " if group.source and group.source.gate in ("unless", "condition") else "; then "
    text = glue.join(parts) + _duration(card, group)
    turns = set((shared or occasion).turns)
    limits = [" or ".join(occasion.windows), *(shared or occasion).demands]
    limits += [("on your turn", "on the opponent's turn")[min(turns)]] if len(turns) == 1 else []
    limits += [f"while it is in your {occasion.zone}"] * bool(occasion.zone)
    limits += [f"at most {occasion.limit} a turn"] * bool(occasion.limit)
    is_later = shared and ability and ability.groups[0] is not group and not occasion.mode
    opening = ", ".join(filter(None, [_opening(card, occasion), *limits]))
    bias = f" (The search adds {occasion.bias:g} for it.)" if occasion.bias else ""
    opening = "Then" if is_later else opening
    opening += f", in mode {occasion.mode}" * bool(occasion.mode)
    sentence = f"{opening}{': ' if text else ''}{text}.{bias}"
    for pattern, idiom in _IDIOMS:
        sentence = re.sub(pattern, idiom, sentence)
    return sentence


def _has(groups: tuple[Group, ...], group: Group) -> bool:
    return any(each is group for each in groups)


def _opening(card: Card, occasion: Timing) -> str:
    event = occasion.events[0]
    if event == "played":
        enters = card.facts.is_permanent and not card.is_aura
        return "When it enters" if enters else "When played"
    if event == "activated":
        costs = [f"pay {occasion.mana}"] * (occasion.mana is not None) + ["tap it"] * occasion.taps
        text = " and ".join(costs)
        return text[:1].upper() + text[1:] or "When activated"
    if event.startswith("when "):
        return "Whenever " + _watched(event.split()[1], occasion.watch or Clause())
    if event == "in_play" and (occasion.zone or not card.facts.is_permanent):
        return "Always"
    return _WHEN.get(event) or f"As the phase {event.split()[-1]} begins"


def _watched(event: str, watch: Clause) -> str:
    names = {YOU: "you", THEM: "the opponent"}
    player = names.get(watch.players[0], "a player") if len(watch.players) == 1 else "a player"
    cards = _cards(watch.adjectives, watch.zones, sorted(set(watch.sides)), False)
    is_any = watch.self_ok or event in ("cast", "discards")
    card = ("any " if is_any else "another ") + cards.removesuffix(_PLACES["stack"])
    if watch.fixed:
        card = _FIXED[watch.fixed[0]] + f", being a {cards}," * bool(watch.tests)
    text = WATCHED_EVENTS[event].format(card=card, player=player)
    is_unsaid = "{player}" not in WATCHED_EVENTS[event] and player != "a player"
    return text + f" under the control of {player}" * is_unsaid


def _duration(card: Card, group: Group) -> str:
    occasion = group.occasion
    lasting = [each for clause in group.clauses for each in clause.lasting]
    if not lasting and (card.facts.is_permanent or occasion.events == ["played"]):
        return ""
    unit, count = next(iter(occasion.durations), ("", 0))
    if count:
        return f", for this {unit[:-1]}" if count == 1 else f", for {count} {unit}"
    is_attached = occasion.events == ["in_play"] or any(each.is_aura for each in group.clauses)
    if unit == "once" or not (unit or is_attached):
        unit = next((each.until for each in lasting if each.until), None) or unit
    words = {"gone": ", for as long as it stays", "source": ", while this card stays"}
    words |= {"next_turn": ", in that player's next turn", "turns": ", for this turn"}
    return words.get(unit, ", once" * bool(unit))


def _phrase(clause: Clause, effect: OneShotEffect) -> str:
    """An effect's phrase. Going from play to a graveyard is being destroyed, or sacrificed."""
    is_death = effect.origin in ("field", "lands") and effect.destination == "graveyard"
    if is_death and not clause.takes:
        return "sacrifice {who}" if clause.is_sacrifice else "destroy {who}"
    is_elsewhere = clause.fixed and not clause.takes and effect.origin in ("hand", "graveyard")
    return effect.phrase + f" from the {effect.origin}" * bool(is_elsewhere)


def _clause(card: Card, clause: Clause) -> str:
    who = _who(clause, is_other=_leaves_itself_out(card, clause))
    restrictions = _cards(clause.adjectives, [], [], True, "creature")
    if clause.fixed and clause.tests and not clause.takes:
        who += f" ({_cards(clause.adjectives, [], [], False)} only)"
    if clause.gate == "condition":
        if clause.measures:
            return f"if {_amount(clause)} is above 0"
        if not clause.needed:
            return f"if there is {who.replace('all ', 'any of the ', 1)}"
        return f"if the number of {who.removeprefix('all ')} is {_span(clause.needed)}"
    phrases = [_phrase(clause, each) for each in clause.deeds]
    # A count multiplies only changes of size, so those come last, beside it.
    lasting = sorted(clause.lasting, key=lambda e: bool(clause.measures) and e.kind in SIZES)
    phrases += [each.phrase for each in lasting]
    if clause.reveals:
        phrases.append("reveal {who}" if clause.takes or clause.zones else "see the hand of {who}")
    if clause.searches and not clause.deeds:
        phrases.append("put {who} on top after the shuffle")
    said = [
        phrase.format(who="them" if row else who, amount=_amount(clause), filter=restrictions)
        for row, phrase in enumerate(dict.fromkeys(phrases))
    ]
    text = " and ".join(said) or f"take {who}"
    to_library = any(each.destination == "library" for each in clause.deeds)
    payer = "that player" if clause.is_on_players and not clause.zones else "its controller"
    endings = (
        (clause.measures and clause.lasting, f", times {_amount(clause)}"),
        (clause.divided, ", divided as you choose"),
        (to_library and not clause.shuffles, ", on top" if clause.on_top else ", at the bottom"),
        ("no_regeneration" in clause.hints, ", with no regeneration"),
        (clause.shuffles, " and shuffle the library"),
        (clause.ransom, f", unless {payer} @pay {clause.ransom}"),
    )
    text += "".join(ending for applies, ending in endings if applies)
    text += f", if {_span(clause.needed)} fit" if clause.needed else ""
    return _GATES.get(clause.gate or "", "{}").format(text)


def _span(needed: tuple[int, float]) -> str:
    text = "{:g} to {:g}".format(*needed).replace("to inf", "or more")
    return str(needed[0]) if needed[0] == needed[1] else text


def _leaves_itself_out(card: Card, clause: Clause) -> bool:
    """Whether the card is of a kind that the clause picks, and is passed over all the same."""
    zone = "lands" if card.is_land else "field"
    is_there = (
        card.facts.is_permanent and not clause.is_aura and zone in (*clause.zones, clause.takes)
    )
    types = clause.hints.get("type_needed", card.facts.types)
    fits = bool(types & card.facts.types) and clause.sides != [THEM]
    return is_there and fits and not clause.self_ok


def _who(clause: Clause, is_other: bool) -> str:
    if clause.fixed and not clause.takes:
        return _FIXED[clause.fixed[0]]
    players = _PLAYERS.get(tuple(clause.players), _FIXED[clause.fixed[0]] if clause.fixed else "")
    if clause.is_targeted and players:
        players = "target " + ("player" if len(clause.players) == 2 else players.split()[-1])
    chooser = _CHOOSERS[clause.choosers[0]] if clause.choosers else ""
    other = " other" * is_other
    if clause.takes:
        count = "all" if clause.every else _amount(clause)
        cards = _cards(
            clause.adjectives, [clause.takes] * (clause.takes in _IN_PLAY), [], count != "1"
        )
        place = {"field": "battlefield", "lands": "lands"}.get(clause.takes, clause.takes)
        place = f"top {clause.looks} of the {place}" if clause.looks else place
        how = "found in" if clause.searches else "from"
        count = "up to " * clause.up_to + count
        return f"{count}{other} {cards}{chooser} {how} the {place} of {players}"
    if not clause.zones:
        return players
    cards = _cards(
        clause.adjectives, clause.zones, clause.sides, clause.most != 1 or clause.one_player
    )
    if clause.every:
        return f"all{other} {cards}" + (
            players and f" {'of' if clause.one_player else 'and'} {players}"
        )
    count = str(clause.least) if clause.least == clause.most else f"{clause.least} to {clause.most}"
    count = count.replace("to 99", "or more") + other + " target" * clause.is_targeted
    return f"{count} {cards}{chooser}" + (players and f" or {players.removeprefix('target ')}")


def _cards(
    adjectives: list[str], zones: list[str], sides: list[int], plural: bool, noun: str = "card"
) -> str:
    nouns = sorted(each[1:] for each in adjectives if each.startswith("="))
    after = [each for each in adjectives if each.startswith(("with", "of "))]
    before = [each for each in adjectives if not each.startswith(("=", "with", "of "))]
    name = " ".join(nouns) or _USUAL.get(tuple(zones), "permanent" if "field" in zones else noun)
    name += "s" * (plural and not name.endswith("s"))
    place = " or".join(_PLACES[zone] for zone in zones if zone in _PLACES)
    return " ".join([*before, name, *after]) + _WHOSE.get(tuple(sides), "") + place


def _amount(clause: Clause) -> str:
    tally = clause.tally
    cards = _cards(tally.adjectives, tally.zones, tally.sides, True)
    factors = [phrase.format(cards=cards) for phrase in clause.measures]
    number = clause.factor * (1 if clause.amount is None else clause.amount)
    text = " times ".join([str(number)] * (number != 1 or not factors) + factors)
    return f"({text})" if " " in text else text
