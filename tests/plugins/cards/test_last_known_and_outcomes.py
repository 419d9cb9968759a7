"""Rules that turn on when something is looked at. Each card's examples give the right result."""

import json

import pytest

import outwit
from outwit.plugins.cards import CardPool
from outwit.plugins.cards.cardfiles.mtgjson import import_set
from outwit.plugins.cards.checking.examples import play_examples

TOOLKIT = outwit.Toolkit()
CREATURE = {"name": "It", "cost": "1", "types": ["Creature"], "power": 1, "toughness": 1}
SORCERY = {"name": "It", "cost": "1", "types": ["Sorcery"]}
GAIN_THAT_MUCH = {"key": "then", "is_player": True, "heal": True, "special": True}
GAIN_2 = {"is_player": True, "heal": True, "amount_count": 2}
WITH_LIFELINK = {"field": ["It", {"name": "Lifelink", "attached_to": "It"}]}
KILL_IT = {"play": "Doom Blade", "at": "It", "respond": True}
PING = {"activate": "It", "at": "opponent"}
MIND_ROT = {
    "active": "opponent",
    "self": {"hand": ["It"]},
    "opponent": {"hand": ["Mind Rot"]},
    "moves": [{"play": "Mind Rot", "at": "self"}],
}
SLAIN = {
    "self": {"field": ["It"], "hand": ["Doom Blade"]},
    "moves": [{"play": "Doom Blade", "at": "It"}],
}
ONLY_IF_A_GIANT = {"mana_cost": "1", "source": {"condition": True, "each": "your Giant"}} | GAIN_2


def lives(mine, theirs=20):
    return {"then": {"self": {"life": mine}, "opponent": {"life": theirs}}}


def on_own(event, **keys):
    return [{"when": event, "watch": {"self": True}, **keys, **GAIN_2}]


CASES = {
    "lifelink, killed in response": (
        CREATURE,
        [{"mana_cost": "1", "target": "any", "damage": 3}],
        {"self": WITH_LIFELINK, "opponent": {"hand": ["Doom Blade"]}, "moves": [PING, KILL_IT]}
        | lives(23, 17),
    ),
    "lifelink, sacrificed as it resolves": (
        CREATURE,
        [
            {"mana_cost": "1", "self": True, "field_to_grave": True},
            {"key": "then", "target": "any", "damage": 3},
        ],
        {"self": WITH_LIFELINK, "moves": [PING]} | lives(23, 17),
    ),
    "power, killed in response": (
        CREATURE,
        [{"mana_cost": "1", "target": "any", "damage": True, "power": True}],
        {
            "self": {"field": ["It"], "hand": ["Giant Growth"]},
            "opponent": {"hand": ["Doom Blade"]},
            "moves": [{"play": "Giant Growth", "at": "It"}, PING, KILL_IT],
        }
        | lives(20, 16),
    ),
    "prevented damage": (
        SORCERY,
        [{"target": "any", "damage": 4}, GAIN_THAT_MUCH],
        {
            "opponent": {"hand": ["Safe Passage"]},
            "moves": [{"play": "It", "at": "opponent"}, {"play": "Safe Passage", "respond": True}],
        }
        | lives(20),
    ),
    "half a life": (
        SORCERY,
        [{"is_opponent": True, "half_life": True}, GAIN_THAT_MUCH],
        {"moves": [{"play": "It"}]} | lives(30, 10),
    ),
    "an indestructible survivor": (
        SORCERY,
        [{"each": "creature", "field_to_grave": True}, GAIN_THAT_MUCH],
        {"opponent": {"field": ["Idol", "Hill Giant"]}, "moves": [{"play": "It"}]} | lives(21),
    ),
    "own discard": (CREATURE, on_own("discards"), MIND_ROT | lives(22)),
    "own discard, in the graveyard": (
        CREATURE,
        on_own("discards", in_graveyard=True),
        MIND_ROT | lives(22),
    ),
    "own death, in the graveyard": (CREATURE, on_own("dies", in_graveyard=True), SLAIN | lives(22)),
    "own casting": (CREATURE, on_own("cast"), {"moves": [{"play": "It"}]} | lives(22)),
    "activate only if": (
        CREATURE,
        [ONLY_IF_A_GIANT],
        {"self": {"field": ["It"]}, "moves": [{"activate": "It", "illegal": True}]} | lives(20),
    ),
    "once activated, it resolves": (
        CREATURE,
        [ONLY_IF_A_GIANT],
        {
            "self": {"field": ["It", "Hill Giant"]},
            "opponent": {"hand": ["Doom Blade"]},
            "moves": [{"activate": "It"}, KILL_IT | {"at": "Hill Giant"}],
        }
        | lives(22),
    ),
}


@pytest.mark.parametrize(("card", "effects", "example"), CASES.values(), ids=CASES)
def test_an_example_holds(card, effects, example):
    idol = CREATURE | {"name": "Idol", "keywords": ["indestructible"]}
    pool = CardPool(
        TOOLKIT, [{"cards": [idol, card | {"effects": effects, "examples": [example]}]}]
    )
    assert play_examples(pool, pool["It"]) == []


@pytest.mark.parametrize(
    ("wish", "land"), [("Air Elemental", "Island"), ("Shivan Dragon", "Mountain")]
)
def test_the_ai_fetches_the_land_that_its_hand_needs(wish, land):
    ai = TOOLKIT.pipeline("cards/enhanced")
    library = [
        {"name": n, "known": True} for n in ("Swamp", "Plains", "Forest", "Mountain", "Island")
    ]
    mine = {"hand": ["Borderland Ranger", wish], "lands": ["Forest"] * 4, "library": library * 2}
    table = {"cards": CardPool(TOOLKIT), "lands_played": 1, "self": mine, "opponent": {}}
    assert land in str(ai.domain.to_json(ai.run(TOOLKIT.scenario(ai, table)).best)["line"])


@pytest.mark.parametrize("level", ["LEVEL 2-4", "STATION 8+", "{1}{G}: Level 2"])
def test_an_imported_card_does_not_get_what_its_levels_give(tmp_path, level):
    text = f"Haste\n{level}\nFlying\n{{T}}: Add {{G}}."
    card = {"name": "It", "manaCost": "{1}", "types": ["Creature"], "power": "1", "toughness": "1"}
    (tmp_path / "set.json").write_text(json.dumps([card | {"text": text}]))
    found = import_set(tmp_path / "set.json")
    assert (found.tables["It"]["keywords"], found.tables["It"].get("produces")) == ("haste", None)
    assert found.texts["It"] == text.removeprefix("Haste\n")
