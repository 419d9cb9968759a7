"""The scripts of Portal's creatures. One with keywords alone needs none."""

from __future__ import annotations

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
from outwit.plugins.cards.real.script import Ability, Script
from outwit.plugins.cards.real.table import Dialogue


def _boost_when_attacking(power: int, toughness: int) -> Script:
    def do(now: Resolution) -> None:
        now.boost(now.every(lambda card: card is now.card), power, toughness)

    return Script(attacking=Ability(do))


def _comes_back(zone: str) -> Step:
    return lambda now: now.put([now.card] if now.card.zone == "graveyard" else [], zone)


def _sacrifice_itself(now: Resolution) -> None:
    now.put(now.every(lambda card: card is now.card), "graveyard")


def _unless_you_give(zone: str, kind: str, count: int = 1) -> Ability:
    def do(now: Resolution) -> Dialogue[None]:
        able = [card for card in now.you.zones[zone] if card.is_a(kind) and card is not now.card]
        if len(able) >= count and (yield from now.number(now.you, 1, "pay the price")):
            prompt = "discard" if zone == "hand" else "sacrifice"
            now.put((yield from now.choose(now.you, able, count, prompt)), "graveyard")
        else:
            _sacrifice_itself(now)

    return Ability(do)


def _pillaging_horde(now: Resolution) -> Dialogue[None]:
    if now.you.zones["hand"] and (yield from now.number(now.you, 1, "discard at random")):
        now.discard_at_random(now.you)
    else:
        _sacrifice_itself(now)


def _thundermare(now: Resolution) -> None:
    now.tap(now.every(lambda card: card.is_a("Creature") and card is not now.card))


_CANNOT_BLOCK = Script(can_block=lambda attacker: False)
_BLOCKS_ONLY_FLIERS = Script(can_block=t.flier)

SCRIPTS = {
    "Alabaster Dragon": Script(
        put_to_graveyard=Ability(in_order(_comes_back("library"), lambda n: n.table.shuffle(n.you)))
    ),
    "Capricious Sorcerer": Script(tap_ability=Ability(deal_damage(1), t.ANY)),
    "Charging Bandits": _boost_when_attacking(2, 0),
    "Charging Paladin": _boost_when_attacking(0, 3),
    "Charging Rhino": Script(one_blocker=True),
    "Cloud Dragon": _BLOCKS_ONLY_FLIERS,
    "Cloud Pirates": _BLOCKS_ONLY_FLIERS,
    "Cloud Spirit": _BLOCKS_ONLY_FLIERS,
    "Craven Giant": _CANNOT_BLOCK,
    "Craven Knight": _CANNOT_BLOCK,
    "Deep-Sea Serpent": Script(needs_to_attack=t.a("Island")),
    "Dread Reaper": Script(played=Ability(gain(-5))),
    "Ebon Dragon": Script(
        played=Ability(may(lambda now: now.discard(now.opponent, 1)), t.OPPONENT)
    ),
    "Endless Cockroaches": Script(put_to_graveyard=Ability(_comes_back("hand"))),
    "Fire Dragon": Script(played=Ability(deal_damage(your_mountains), t.CREATURE)),
    "Fire Imp": Script(played=Ability(deal_damage(2), t.CREATURE)),
    "Fire Snake": Script(put_to_graveyard=Ability(destroy, t.LAND)),
    "Fleet-Footed Monk": Script(blocked_by=lambda blocker: blocker.power < 2),
    "Gravedigger": Script(played=Ability(may(send("hand")), t.in_your_graveyard(t.a("Creature")))),
    "Hulking Cyclops": _CANNOT_BLOCK,
    "Hulking Goblin": _CANNOT_BLOCK,
    "Ingenious Thief": Script(played=Ability(see_hand, t.PLAYER)),
    "Jungle Lion": _CANNOT_BLOCK,
    "King's Assassin": Script(tap_ability=Ability(destroy, t.TAPPED_CREATURE)),
    "Man-o'-War": Script(played=Ability(send("hand"), t.CREATURE)),
    "Mercenary Knight": Script(played=_unless_you_give("hand", "Creature")),
    "Noxious Toad": Script(put_to_graveyard=Ability(lambda now: now.discard(now.opponent, 1))),
    "Owl Familiar": Script(played=Ability(in_order(draw(1), lambda now: now.discard(now.you, 1)))),
    "Phantom Warrior": Script(blocked_by=lambda blocker: False),
    "Pillaging Horde": Script(played=Ability(_pillaging_horde)),
    "Plant Elemental": Script(played=_unless_you_give("lands", "Forest")),
    "Primeval Force": Script(played=_unless_you_give("lands", "Forest", 3)),
    "Sacred Knight": Script(blocked_by=lambda blocker: not blocker.is_colored("BR")),
    "Seasoned Marshal": Script(attacking=Ability(may(lambda now: now.tap(now.cards)), t.CREATURE)),
    "Serpent Assassin": Script(played=Ability(may(destroy), t.in_play(t.nonblack))),
    "Serpent Warrior": Script(played=Ability(gain(-3))),
    "Spiritual Guardian": Script(played=Ability(gain(4))),
    "Stalking Tiger": Script(one_blocker=True),
    "Stern Marshal": Script(tap_ability=Ability(boost(2, 2), t.CREATURE)),
    "Thing from the Deep": Script(attacking=_unless_you_give("lands", "Island")),
    "Thundering Wurm": Script(played=_unless_you_give("hand", "Land")),
    "Thundermare": Script(played=Ability(_thundermare)),
    "Undying Beast": Script(put_to_graveyard=Ability(_comes_back("library"))),
    "Venerable Monk": Script(played=Ability(gain(2))),
    "Wood Elves": Script(played=Ability(fetch(t.a("Forest"), "Forest"))),
}
