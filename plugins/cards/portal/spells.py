"""The scripts of Portal's instants and sorceries."""

from __future__ import annotations

import math

from outwit.plugins.cards.portal import targets as t
from outwit.plugins.cards.portal.effects import (
    Step,
    boost,
    deal_damage,
    destroy,
    draw,
    fetch,
    gain,
    in_order,
    may,
    see_hand,
    send,
    your_mountains,
)
from outwit.plugins.cards.real.resolution import Resolution
from outwit.plugins.cards.real.script import Ability, Script, Target
from outwit.plugins.cards.real.table import CardFilter, Dialogue


def _destroy_all(fits: CardFilter) -> Ability:
    return Ability(lambda now: now.destroy(now.every(fits)))


def _sweep(fits: CardFilter, amount: int | None, players_too: bool) -> Ability:
    """Damage to each creature that fits. No amount means X."""

    def do(now: Resolution) -> None:
        victims = [*now.every(fits), *(now.table.players if players_too else ())]
        now.deal_damage(victims, now.item.x if amount is None else amount)

    return Ability(do)


def _boost_yours(power: int, toughness: int, keyword: str = "") -> Ability:
    return Ability(lambda now: now.boost(now.you.creatures, power, toughness, keyword))


def _see_hand_and_draw(land: str, color: str) -> Ability:
    def count(now: Resolution) -> int:
        return sum(c.is_a(land) or c.is_colored(color) for c in now.opponent.zones["hand"])

    return Ability(in_order(see_hand, draw(count)), t.OPPONENT)


def _tutor(fits: CardFilter | None, wanted: str) -> Step:
    def do(now: Resolution) -> Dialogue[None]:
        found = yield from now.search(fits, wanted, "top")
        now.table.shuffle(now.you)
        now.put(found, "library")
        now.show(found, None if fits else now.you)

    return do


def _ancestral_memories(now: Resolution) -> Dialogue[None]:
    top = now.you.zones["library"][:7]
    now.show(top, now.you)
    now.put((yield from now.choose(now.you, top, 2, "put into your hand")), "hand")
    now.put([card for card in top if card.zone == "library"], "graveyard")


def _cruel_fate(now: Resolution) -> Dialogue[None]:
    top = now.opponent.zones["library"][:5]
    now.show(top, now.you)
    now.put((yield from now.choose(now.you, top, 1, "put into the graveyard")), "graveyard")
    yield from now.reorder(now.opponent, 4)


def _flux(now: Resolution) -> Dialogue[None]:
    counts = []
    for player in now.table.in_turn_order:
        hand = player.zones["hand"]
        cards = yield from now.choose(player, hand, len(hand), "discard", least=0)
        now.put(cards, "graveyard")
        counts.append((player, len(cards)))
    for player, count in counts:
        now.table.draw(player, count)


def _forked_lightning(now: Resolution) -> None:
    shares = dict(zip(now.item.targets[0], now.item.shares, strict=True))
    for card in now.cards:
        now.deal_damage([card], shares[card.id])


def _gift_of_estates(now: Resolution) -> Dialogue[None]:
    if len(now.opponent.zones["lands"]) > len(now.you.zones["lands"]):
        found = yield from now.search(t.a("Plains"), "Plains", "hand", 3)
        now.show(found)
        now.put(found, "hand")
        now.table.shuffle(now.you)


def _last_chance(now: Resolution) -> None:
    now.table.extra_turns.append(now.you.seat)
    now.next_turn([now.you], "lose_game")


def _mystic_denial(now: Resolution) -> None:
    now.table.stack = [item for item in now.table.stack if item.id != now.cards[0].id]
    now.put(now.cards, "graveyard")


def _path_of_peace(now: Resolution) -> None:
    now.destroy(now.cards)
    now.cards[0].owner.life += 4


def _natural_spring(now: Resolution) -> None:
    now.players[0].life += 8


def _prosperity(now: Resolution) -> None:
    for player in now.table.in_turn_order:
        now.table.draw(player, now.item.x)


def _temporary_truce(now: Resolution) -> Dialogue[None]:
    gains = []
    for player in now.table.in_turn_order:
        count = yield from now.number(player, 2, "draw how many cards")
        gains.append((player, 2 * (2 - min(count, len(player.zones["library"])))))
        now.table.draw(player, count)
    for player, life in gains:
        player.life += life


def _winds_of_change(now: Resolution) -> None:
    for player in now.table.in_turn_order:
        count = len(player.zones["hand"])
        now.put(player.zones["hand"], "library")
        now.table.shuffle(player)
        now.table.draw(player, count)


def _dread_charge(now: Resolution) -> None:
    yours = [card for card in now.you.creatures if card.is_colored("B")]
    now.this_turn(yours, "general_blocker_limitation", (("color_needed", frozenset("B")),))


def _natures_cloak(now: Resolution) -> None:
    now.boost([card for card in now.you.creatures if card.is_colored("G")], 0, 0, "forestwalk")


_CREATURE = t.a("Creature")
_DEAD_CREATURE = t.in_your_graveyard(_CREATURE)
_SPELL = Target(
    lambda table, _: [
        card.id
        for card in (table.cards[item.card] for item in table.stack if item.ability == "spell")
        if card.is_a("Creature") or card.is_a("Sorcery")
    ]
)

_SORCERIES = {
    "Alluring Scent": Ability(lambda now: now.this_turn(now.cards, "all_block_one"), t.CREATURE),
    "Ancestral Memories": Ability(_ancestral_memories),
    "Angelic Blessing": Ability(boost(3, 3, "flying"), t.CREATURE),
    "Armageddon": _destroy_all(t.a("Land")),
    "Balance of Power": Ability(
        draw(lambda now: len(now.opponent.zones["hand"]) - len(now.you.zones["hand"]))
    ),
    "Baleful Stare": _see_hand_and_draw("Mountain", "R"),
    "Bee Sting": Ability(deal_damage(2), t.ANY),
    "Blaze": Ability(deal_damage(lambda now: now.item.x), t.ANY),
    "Blinding Light": Ability(
        lambda now: now.tap(now.every(lambda c: c.is_a("Creature") and not c.is_colored("W")))
    ),
    "Boiling Seas": _destroy_all(t.a("Island")),
    "Breath of Life": Ability(send("battlefield"), _DEAD_CREATURE),
    "Burning Cloak": Ability(in_order(boost(2, 0), deal_damage(2)), t.CREATURE),
    "Cloak of Feathers": Ability(in_order(boost(0, 0, "flying"), draw(1)), t.CREATURE),
    "Cruel Bargain": Ability(in_order(draw(4), gain(lambda now: -math.ceil(now.you.life / 2)))),
    "Cruel Fate": Ability(_cruel_fate, t.OPPONENT),
    "Cruel Tutor": Ability(in_order(_tutor(None, "card"), gain(-2))),
    "Déjà Vu": Ability(send("hand"), t.in_your_graveyard(t.a("Sorcery"))),
    "Devastation": _destroy_all(lambda card: card.is_a("Creature") or card.is_a("Land")),
    "Dread Charge": Ability(_dread_charge),
    "Dry Spell": _sweep(_CREATURE, 1, True),
    "Earthquake": _sweep(t.grounded, None, True),
    "Elven Cache": Ability(send("hand"), t.in_your_graveyard(lambda card: True)),
    "Exhaustion": Ability(lambda now: now.next_turn(now.players, "untap_denial"), t.OPPONENT),
    "False Peace": Ability(lambda now: now.next_turn(now.players, "attack_denial"), t.PLAYER),
    "Final Strike": Ability(deal_damage(lambda now: now.item.noted[0]), t.OPPONENT, _CREATURE),
    "Fire Tempest": _sweep(_CREATURE, 6, True),
    "Flashfires": _destroy_all(t.a("Plains")),
    "Flux": Ability(in_order(_flux, draw(1))),
    "Forked Lightning": Ability(_forked_lightning, t.in_play(_CREATURE, 1, 3, divided=4)),
    "Fruition": Ability(gain(lambda now: len(now.every(t.a("Forest"))))),
    "Gift of Estates": Ability(_gift_of_estates),
    "Hand of Death": Ability(destroy, t.in_play(t.nonblack)),
    "Howling Fury": Ability(boost(4, 0), t.CREATURE),
    "Hurricane": _sweep(t.flier, None, True),
    "Last Chance": Ability(_last_chance),
    "Lava Axe": Ability(deal_damage(5), t.PLAYER),
    "Lava Flow": Ability(destroy, t.in_play(lambda c: c.is_a("Creature") or c.is_a("Land"))),
    "Mind Knives": Ability(lambda now: now.discard_at_random(now.opponent), t.OPPONENT),
    "Mind Rot": Ability(lambda now: now.discard(now.players[0], 2), t.PLAYER),
    "Mobilize": Ability(lambda now: now.tap(now.you.creatures, False)),
    "Monstrous Growth": Ability(boost(4, 4), t.CREATURE),
    "Natural Order": Ability(
        fetch(t.creature_of("G"), "green creature"), sacrifice=t.creature_of("G")
    ),
    "Natural Spring": Ability(_natural_spring, t.PLAYER),
    "Nature's Cloak": Ability(_natures_cloak),
    "Nature's Lore": Ability(fetch(t.a("Forest"), "Forest")),
    "Nature's Ruin": _destroy_all(t.creature_of("G")),
    "Needle Storm": _sweep(t.flier, 4, False),
    "Omen": Ability(
        in_order(lambda n: n.reorder(n.you, 3), may(lambda n: n.table.shuffle(n.you)), draw(1))
    ),
    "Path of Peace": Ability(_path_of_peace, t.CREATURE),
    "Personal Tutor": Ability(_tutor(t.a("Sorcery"), "sorcery")),
    "Prosperity": Ability(_prosperity),
    "Pyroclasm": _sweep(_CREATURE, 2, False),
    "Rain of Salt": Ability(destroy, t.in_play(t.a("Land"), 2, 2)),
    "Rain of Tears": Ability(destroy, t.LAND),
    "Raise Dead": Ability(send("hand"), _DEAD_CREATURE),
    "Renewing Dawn": Ability(
        gain(lambda now: 2 * sum(land.is_a("Mountain") for land in now.opponent.permanents))
    ),
    "Sacred Nectar": Ability(gain(4)),
    "Scorching Spear": Ability(deal_damage(1), t.ANY),
    "Sorcerous Sight": Ability(in_order(see_hand, draw(1)), t.OPPONENT),
    "Soul Shred": Ability(in_order(deal_damage(3), gain(3)), t.in_play(t.nonblack)),
    "Spitting Earth": Ability(deal_damage(your_mountains), t.CREATURE),
    "Starlight": Ability(
        gain(lambda now: 3 * sum(c.is_colored("B") for c in now.opponent.creatures))
    ),
    "Steadfastness": _boost_yours(0, 3),
    "Stone Rain": Ability(destroy, t.LAND),
    "Summer Bloom": Ability(lambda now: now.this_turn([now.you], "extra_lands", 3)),
    "Sylvan Tutor": Ability(_tutor(_CREATURE, "creature")),
    "Symbol of Unsummoning": Ability(in_order(send("hand"), draw(1)), t.CREATURE),
    "Taunt": Ability(lambda now: now.next_turn(now.players, "all_must_attack"), t.PLAYER),
    "Temporary Truce": Ability(_temporary_truce),
    "Theft of Dreams": Ability(draw(lambda now: sum(c.tapped for c in now.opponent.creatures))),
    "Tidal Surge": Ability(lambda now: now.tap(now.cards), t.in_play(t.grounded, 0, 3)),
    "Time Ebb": Ability(send("library"), t.CREATURE),
    "Touch of Brilliance": Ability(draw(2)),
    "Untamed Wilds": Ability(
        fetch(lambda card: card.is_a("Basic") and card.is_a("Land"), "basic land")
    ),
    "Valorous Charge": Ability(lambda now: now.boost(now.every(t.creature_of("W")), 2, 0)),
    "Vampiric Feast": Ability(in_order(deal_damage(4), gain(4)), t.ANY),
    "Vampiric Touch": Ability(in_order(deal_damage(2), gain(2)), t.OPPONENT),
    "Vengeance": Ability(destroy, t.TAPPED_CREATURE),
    "Virtue's Ruin": _destroy_all(t.creature_of("W")),
    "Volcanic Hammer": Ability(deal_damage(3), t.ANY),
    "Warrior's Charge": _boost_yours(1, 1),
    "Wicked Pact": Ability(in_order(destroy, gain(-5)), t.in_play(t.nonblack, 2, 2)),
    "Winds of Change": Ability(_winds_of_change),
    "Winter's Grasp": Ability(destroy, t.LAND),
    "Withering Gaze": _see_hand_and_draw("Forest", "G"),
    "Wrath of God": _destroy_all(_CREATURE),
}
_WHEN_ATTACKED = {
    "Assassin's Blade": Ability(destroy, t.in_play(lambda c: c.is_attacking and t.nonblack(c))),
    "Command of Unsummoning": Ability(send("hand"), t.in_play(lambda c: c.is_attacking, 1, 2)),
    "Deep Wood": Ability(
        lambda now: now.this_turn([now.you], "not_creature_damageable", (("attacker", True),))
    ),
    "Defiant Stand": Ability(
        in_order(boost(1, 3), lambda now: now.tap(now.cards, False)), t.CREATURE
    ),
    "Scorching Winds": _sweep(lambda card: card.is_attacking, 1, False),
    "Treetop Defense": _boost_yours(0, 0, "reach"),
}

SCRIPTS = {
    **{name: Script(spell=ability) for name, ability in _SORCERIES.items()},
    **{name: Script(spell=ability, timing="attacked") for name, ability in _WHEN_ATTACKED.items()},
    "Blessed Reversal": Script(
        spell=Ability(gain(lambda now: 3 * sum(c.is_attacking for c in now.opponent.creatures)))
    ),
    "Harsh Justice": Script(
        timing="attacked",
        combat_damaged=Ability(lambda now: now.deal_damage([now.opponent], now.item.noted[2])),
    ),
    "Mystic Denial": Script(spell=Ability(_mystic_denial, _SPELL)),
}
