"""Each hint that no bundled card uses, on a made-up card. Results are worked out from the rules."""

import json
import re
from pathlib import Path

import pytest

from outwit.plugins.cards import CardPool, IllegalMove
from outwit.plugins.cards.cardfiles.english import in_english
from outwit.plugins.cards.cardfiles.rows import CardVocabulary
from outwit.plugins.cards.rules.position import PHASES
from tests.cardtable import TOOLKIT, Game, card, pool_with
from tests.data import DATA, ROOT, needs_data

SAMPLE = ROOT / "tests/samples/cards-2.toml"
HINTS = TOOLKIT.offered("hints", "cards")
ONE = "from_field type_needed=Creature single_target"
GIANT, BEARS, DRAKE, RATS = "Hill Giant", "Grizzly Bears", "Wind Drake", "Muck Rats"
# A match halts only where someone has a choice, so each player holds an instant that is never cast.
WAIT = card("Wait", "Instant", "is_player heal amount_count=0")
ZONES = {
    "field": "field",
    "hand": "hand",
    "land": "lands",
    "library": "library",
    "grave": "graveyard",
    "exile": "exile",
}


def game(*cards, own=None, opponent=None, **rest):
    """The first card is in our hand, unless a zone is given for it."""
    own, opponent = dict(own or {}), dict(opponent or {})
    placed = any(cards[0]["name"] in own.get(zone, ()) for zone in ("field", "hand"))
    own["hand"] = [*own.get("hand", ()), "Wait", *[cards[0]["name"]] * (not placed)]
    opponent["hand"] = [*opponent.get("hand", ()), "Wait"]
    played = Game(*cards, WAIT, own=own, opponent=opponent, **rest)
    assert all(in_english(played.pool[each["name"]]) for each in cards if each["effects"])
    return played


def spell(*effects, kind="Sorcery", cost="0", **scenario):
    return game(card("It", kind, *effects, cost=cost), **scenario)


def permanent(*effects, kind="Creature", field=(), own=None, **scenario):
    own = {"field": ["It", *field]} | (own or {})
    return game(card("It", kind, *effects), own=own, **scenario)


@needs_data
def test_all_154_names_are_hints_with_help_and_a_type():
    listed = json.loads((DATA / "cards/hint_names.json").read_text())
    vocabulary = CardVocabulary(HINTS)
    found = [vocabulary.find(f"HINT {group} {name}") for group in listed for name in listed[group]]
    assert len(set(found)) == 154
    assert found == [vocabulary.find(name) for names in listed.values() for name in names]
    assert all(len(hint.__doc__) > 10 and hint.value_type for hint in HINTS)


def test_every_hint_is_on_a_bundled_card_in_the_sample_or_in_a_test():
    words = {written[3] for each in CardPool(files=[SAMPLE]) for written in each.written}
    for name in ("test_hints.py", "test_modes_and_payments.py"):
        words |= set(re.findall(r"\w+", Path(__file__).with_name(name).read_text("utf-8")))
    assert {hint.name for hint in HINTS} - words - set(MOVES) == set()


MOVES = [hint.name for hint in HINTS if re.fullmatch(f"({'|'.join(ZONES)})_to_\\w+", hint.name)]


@pytest.mark.parametrize("name", MOVES)
def test_a_move_takes_a_card_from_its_zone_to_the_other(name):
    origin, _, destination = name.split("_")
    moved, kind = ("Island", "Land") if "land" in (origin, destination) else (GIANT, "Creature")
    own = {"lands": [], "library": [], ZONES[origin]: [moved]}
    own["library"] = [*own["library"], "Lava Axe"]
    effect = f"is_player {name} type_needed={kind}"
    played = spell(effect, own=own, opponent={"lands": []}).play("It")
    assert played.zone(moved) == ZONES[destination]
    if destination == "library":
        assert played.names(0, "library") == ["Lava Axe", moved]


@pytest.mark.parametrize(
    ("restriction", "passing"),
    [
        ("type_restriction=Creature", ["Swamp"]),
        ("subtype_restriction=Giant,Rat,Swamp", [BEARS, DRAKE]),
        ("supertype_restriction=Basic", [BEARS, GIANT, RATS, DRAKE]),
        ("untap_needed type_needed=Creature", [BEARS, GIANT, RATS]),
        ("power_min_restriction=3", [GIANT]),
        ("toughness_min_restriction=2", [BEARS, GIANT, DRAKE]),
        ("toughness_max_restriction=1 type_needed=Creature", [RATS]),
        ("cost_min_restriction=3", [GIANT, DRAKE]),
        ("cost_max_restriction=1", [RATS, "Swamp"]),
        ("opponent_cards", [RATS, "Swamp", DRAKE]),
        ("opponent_cards player_cards type_needed=Creature", [BEARS, GIANT, RATS, DRAKE]),
        ("color_needed=black", [RATS, "Swamp"]),
    ],
)
def test_a_restriction_narrows_the_targets(restriction, passing):
    played = spell(
        f"from_field from_land single_target tap {restriction}",
        own={"field": [GIANT, BEARS], "lands": []},
        opponent={"field": [{"name": DRAKE, "tapped": True}, RATS], "lands": ["Swamp"]},
    )
    assert played.options("It") == sorted(passing)


def test_cards_from_exile_and_blockers_can_be_picked():
    counted = "condition from_exile all_targets > is_player heal amount_count=2"
    assert spell(counted, own={"exile": [RATS]}).play("It").life == [22, 20]
    assert spell(counted).play("It").life == [20, 20]
    fight = {"phase": "declare_blockers", "attackers": [GIANT], "blocks": [[RATS, GIANT]]}
    sides = {"own": {"field": [GIANT]}, "opponent": {"field": [RATS, BEARS]}}
    assert spell(f"{ONE} blocker tap", kind="Instant", **fight, **sides).options("It") == [RATS]


@pytest.mark.parametrize(("creatures", "life"), [(1, 20), (2, 25), (3, 25), (4, 20)])
def test_limits_on_the_count_decide_whether_it_happens(creatures, life):
    source = "from_field player_cards count_min_restriction=2 count_max_restriction=3"
    played = spell(f"{source} > is_player heal amount_count=5", own={"field": [RATS] * creatures})
    assert played.play("It").life == [life, 20]


@pytest.mark.parametrize(
    ("counted", "count"),
    [
        ("multiplier_restriction_field", 3),
        ("multiplier_restriction_field multiplier_restriction_untapped", 2),
        ("multiplier_restriction_grave multiplier_player", 2),
        ("multiplier_restriction_grave multiplier_factor=3", 9),
    ],
)
def test_a_multiplier_counts(counted, count):
    played = spell(
        f"is_player heal has_amount_multiplier {counted}",
        own={"field": [GIANT, {"name": RATS, "tapped": True}], "graveyard": [RATS, RATS]},
        opponent={"field": [BEARS], "graveyard": [BEARS]},
    )
    assert played.play("It").life == [20 + count, 20]


def test_an_amount_is_the_toughness_that_the_target_before_had_in_play():
    played = spell(
        f"{ONE} toughness_add=2 turn_count=1",
        "same_target field_to_exile > owner heal toughness",
        opponent={"field": ["Horned Turtle"]},
    )
    assert played.play("It", "Horned Turtle").life == [20, 26]


def test_any_number_of_targets_and_all_the_cards_of_one_player():
    sides = {"own": {"field": [GIANT]}, "opponent": {"field": [RATS, BEARS, DRAKE]}}
    played = spell("from_field multi_target tap", **sides)
    assert played.offer("It").targets[0][1:3] == (1, 4)
    played = spell("from_field all_targets one_player field_to_hand", **sides).play(
        "It", "opponent"
    )
    assert (played.names(0, "field"), played.names(1, "field")) == ([GIANT], [])


def test_the_opponent_can_be_the_one_who_chooses():
    effect = f"{ONE} inherent opponent_chooses field_to_grave"
    played = spell(effect, own={"field": [GIANT]}, opponent={"field": [RATS]}).play("It")
    assert played.match.question.seat == 1
    assert played.answer(GIANT).zone(GIANT) == "graveyard"


def test_cards_from_a_hand_are_seen_and_picked_as_it_resolves():
    effect = "from_hand opponent_cards type_restriction=Land single_target hand_to_exile"
    played = spell(effect, opponent={"hand": [GIANT, "Island"]}).play("It")
    assert {"Island", GIANT} <= {p.name for p in played.match.view(0).position.sides[1].hand}
    assert played.answer(GIANT).zone(GIANT) == "exile"
    effect = "from_library inherent library_top target_count=2 library_to_hand"
    played = spell(effect, own={"library": [GIANT, RATS, BEARS]}).play("It")
    assert played.names(0, "library") == [BEARS]


@pytest.mark.parametrize(
    ("change", "trait", "value"),
    [
        ("power_sub=1", "power", 1),
        ("toughness_sub=1", "toughness", 1),
        ("ability_sub=Flight", "keywords", set()),
        ("color_add=R", "colors", {"U", "R"}),
        ("color_sub=U", "colors", set()),
        ("color_change=G", "colors", {"G"}),
        ("protection_add=R,B protection_sub=B", "protections", {"R"}),
    ],
)
def test_a_change_to_a_card_holds_for_its_time(change, trait, value):
    played = spell(f"{ONE} {change} turn_count=2", own={"field": [DRAKE]})
    before = played.traits(DRAKE)
    assert getattr(played.play("It", DRAKE).until(turn=4).traits(DRAKE), trait) == value
    assert played.until(turn=5).traits(DRAKE) == before


def test_no_toughness_kills_and_x_scales_a_change():
    played = spell(f"{ONE} toughness_sub=1 x_count turn_count=1", cost="X", own={"field": [GIANT]})
    assert played.play("It", GIANT, x=3).zone(GIANT) == "graveyard"


def test_a_change_lasts_for_phases_or_for_good_or_while_its_source_stays():
    played = spell(f"{ONE} power_add=1 phase_count=2", own={"field": [RATS]}).play("It", RATS)
    assert played.until(phase="combat_begin").size(RATS) == (2, 1)
    assert played.until("attack").size(RATS) == (1, 1)
    for time in ("target_death", "once"):
        played = spell(f"{ONE} power_add=1 {time}", own={"field": [RATS]}).play("It", RATS)
        assert played.until(turn=7).size(RATS) == (2, 1)
    own = {"field": [RATS], "hand": ["Volcanic Hammer"]}
    played = spell(f"{ONE} power_add=1 source_death", kind="Creature", own=own)
    assert played.play("It").answer(RATS).until(turn=5, phase="main1").size(RATS) == (2, 1)
    assert played.play("Volcanic Hammer", "It").size(RATS) == (1, 1)


def test_protection_stops_targeting_damage_and_blocks():
    own = {"hand": ["Volcanic Hammer", "Pyroclasm"]}
    played = permanent(
        "key=inherent self protection_add=R", own=own, opponent={"field": [GIANT, RATS]}
    )
    assert "It" not in played.options("Volcanic Hammer")
    assert played.play("Pyroclasm").piece("It").damage == 0
    assert played.attack("It").until(phase="main2").life == [20, 18]
    assert played.zone(RATS) == "graveyard"
    with pytest.raises(IllegalMove, match="cannot block"):
        permanent("key=inherent self protection_add=R", opponent={"field": [GIANT, RATS]}).attack(
            "It"
        ).block((GIANT, "It"))


def test_a_colour_in_a_cards_text_can_be_changed():
    hunter = card("Hunter", "Creature", f"tap_cost {ONE} color_needed=B field_to_grave")
    it = card("It", "Sorcery", ONE)
    it["effects"][0] |= {"color_change_text": "B to R", "once": True}
    played = game(it, hunter, own={"field": ["Hunter"]}, opponent={"field": [GIANT, RATS]})
    assert played.options("Hunter") == [RATS]
    assert played.play("It", "Hunter").options("Hunter") == [GIANT]


def test_control_changes_and_comes_back():
    effect = f"{ONE} control_change untap ability_add=haste turn_count=1"
    played = spell(effect, opponent={"field": [{"name": GIANT, "tapped": True}]}).play("It", GIANT)
    assert played.attack(GIANT).until(phase="main2").life == [20, 17]
    assert played.until(turn=4).names(1, "field") == [GIANT]


def test_an_aura_works_while_it_stays_and_dies_with_its_host():
    own = {"field": [RATS], "hand": ["Time Ebb"]}
    played = spell(f"{ONE} aura power_add=2 ability_add=flying", kind="Enchantment", own=own)
    assert played.play("It", RATS).until(turn=5, phase="main1").size(RATS) == (3, 1)
    assert played.play("Time Ebb", RATS).zone("It") == "graveyard"
    thief = card("It", "Enchantment", f"{ONE} aura control_change")
    cure = card(
        "Cure", "Sorcery", "from_field type_needed=Enchantment single_target field_to_grave"
    )
    played = game(thief, cure, own={"hand": ["Cure"]}, opponent={"field": [GIANT]})
    assert played.play("It", GIANT).names(0, "field") == ["It", GIANT]
    assert played.play("Cure", "It").names(1, "field") == [GIANT]


def test_an_aura_on_a_player_triggers_in_a_phase():
    played = spell(
        "one_player player_aura",
        "when_in_timing=upkeep opponent_turn same_target damage amount_count=1",
        kind="Enchantment",
    )
    assert played.play("It", "opponent").until(turn=7).life == [20, 18]


def test_a_permanent_changes_others_while_in_play_and_on_a_condition():
    lord = "when_in_play from_field player_cards all_targets subtype_needed=Rat power_add=1"
    own = {"hand": ["Volcanic Hammer"]}
    played = permanent(lord, field=[RATS, GIANT], own=own, opponent={"field": ["Bog Imp"]})
    assert [played.size(name)[0] for name in (RATS, GIANT, "It", "Bog Imp")] == [2, 3, 2, 1]
    assert played.play("Volcanic Hammer", "It").size(RATS) == (1, 1)
    ape = "condition from_land player_cards subtype_needed=Forest > key=inherent self power_add=1"
    played = permanent(ape, own={"lands": [], "hand": ["Forest"]})
    assert (played.size("It"), played.play("Forest").size("It")) == ((2, 2), (3, 2))


def test_combat_triggers():
    hit = "is_opponent damage amount_count=3"
    assert permanent(f"when_not_blocked {hit}").attack("It").until(phase="main2").life == [20, 15]
    played = permanent(f"when_not_blocked {hit}", opponent={"field": [RATS]})
    assert played.attack("It").block((RATS, "It")).until(phase="main2").life == [20, 20]
    played = permanent("when_blocked same_target field_to_hand", opponent={"field": [GIANT]})
    played.attack("It").block((GIANT, "It")).until(phase="main2")
    assert (played.zone(GIANT), played.zone("It"), played.life) == ("hand", "field", [20, 20])
    played = permanent("when_attacking is_player heal amount_count=1")
    assert played.attack("It").life == [21, 20]
    attacked = {"active": "opponent", "opponent": {"field": [GIANT]}}
    played = permanent("when_blocking self toughness_add=2 turn_count=1", **attacked)
    assert played.attack(GIANT).block(("It", GIANT)).until(phase="main2").zone("It") == "field"
    played = permanent("when_attacked same_target power_sub=1 turn_count=1", **attacked)
    assert played.attack(GIANT).until(phase="main2").life == [18, 20]


def test_triggers_on_drawing_dying_entering_and_damage():
    own = {"hand": ["Touch of Brilliance", "Volcanic Hammer", "Lava Axe"]}
    played = permanent(
        "when_draw_card is_player heal amount_count=1",
        "when_put_to_graveyard is_opponent lose_life power",
        "when_player_damaged=any is_opponent lose_life special",
        own=own,
    )
    assert played.play("Touch of Brilliance").life == [22, 20]
    assert played.play("Lava Axe", "self").life == [17, 15]
    assert played.play("Volcanic Hammer", "It").life == [17, 13]
    assert spell("when_played is_player heal x_count", kind="Artifact", cost="X").play(
        "It", x=4
    ).life == [24, 20]


def test_activated_abilities_have_their_own_costs():
    played = permanent(
        "when_activated mana_cost=1R self power_add=1 turn_count=1",
        "key=activation is_player heal amount_count=1",
        "cost self_destruct > mana_cost=0 main_phase is_opponent damage power",
        own={"lands": ["Mountain", "Island", "Island", "Island"]},
    )
    assert played.play("It").size("It") == (3, 2)
    assert [play.ability for play in played.match.question.plays if play.do == "activate"] == [1]
    assert (played.play("It").life, played.zone("It")) == ([21, 17], "graveyard")


def test_a_cost_in_life_must_be_there_to_pay():
    effect = "cost is_player lose_life amount_count=4 > is_player library_to_hand"
    assert spell(effect, own={"life": 3}).offer("It") is None
    assert spell(effect, own={"life": 5}).play("It", wait=True).life == [1, 20]


@pytest.mark.parametrize(
    ("window", "phases"),
    [
        ("instant_blocker_declared", "declare_blockers"),
        ("instant_blocker_declared_final", "declare_blockers combat_damage combat_end"),
        (
            "instant_attacker_declared_final",
            "declare_attackers declare_blockers combat_damage combat_end",
        ),
        ("main_phase", "main1 main2"),
        ("opponent_more_cards", ""),
        ("instant_card_played", ""),
        (
            "instant_any",
            " ".join(PHASES[3:11]),
        ),
    ],
)
def test_a_play_restriction_opens_in_its_phases(window, phases):
    played = spell(f"{window} is_player heal amount_count=1", own={"field": [RATS]})
    open_in = []
    for phase in PHASES[3:11]:
        played.attack(RATS) if phase == "declare_attackers" else played.until(phase=phase)
        open_in += [phase] * bool(played.offer("It"))
    assert open_in == phases.split()


def test_restrictions_on_the_stack_and_the_hands():
    effect = "instant_card_played is_player heal amount_count=1"
    assert spell(effect, own={"hand": [RATS]}).play(RATS, wait=True).offer("It")
    effect = "opponent_more_cards is_player heal amount_count=1"
    assert spell(effect, opponent={"hand": [RATS, RATS]}).offer("It")


def test_abilities_are_countered_and_damage_to_players_is_prevented():
    own = {"field": ["Capricious Sorcerer"], "hand": ["Lava Axe"]}
    played = spell("stack single_target stack_negate_ability", kind="Instant", own=own)
    assert played.play("Lava Axe", "opponent", wait=True).offer("It") is None
    played.play("Capricious Sorcerer", "opponent", wait=True)
    assert played.play("It", played.match.stack[-1].id).life == [20, 15]
    played = spell("stack single_target stack_negate_player_damage", kind="Instant", own=own)
    assert played.play("Lava Axe", "self", wait=True).play("It", "Lava Axe").life == [20, 20]
    played = spell("is_player stack_negate_player_damage", own={"hand": ["Dry Spell"]})
    assert played.play("It").play("Dry Spell").life == [20, 19]


def test_a_creature_that_creatures_cannot_damage_is_still_hurt_by_spells():
    own, opponent = {"hand": ["Pyroclasm"]}, {"field": [GIANT]}
    played = permanent("key=inherent self not_creature_damageable", own=own, opponent=opponent)
    assert played.attack("It").block((GIANT, "It")).until(phase="main2").zone("It") == "field"
    assert played.play("Pyroclasm").zone("It") == "graveyard"


def test_a_lone_attacker_cannot_be_blocked():
    def blockable(*attackers):
        effect = "key=inherent self not_blockable_if_single_attacker"
        played = permanent(effect, field=[RATS], opponent={"field": [GIANT]}).attack(*attackers)
        return played.until("block").match.position.turn == 3

    assert (blockable("It"), blockable("It", RATS)) == (False, True)


def test_a_phase_is_played_again():
    effects = ("is_player replay_phase", "from_field player_cards all_targets untap")
    played = spell(*effects, own={"field": [GIANT]}).attack(GIANT).until(phase="main2").play("It")
    assert played.attack(GIANT).until(turn=4).life == [20, 14]


def test_horsemanship_is_blocked_by_its_like_alone():
    rider, other = (card(name, "Creature", keywords=["horsemanship"]) for name in ("It", "Other"))
    played = game(rider, other, own={"field": ["It"]}, opponent={"field": [DRAKE, "Other"]})
    assert played.attack("It").until("block").match.question.able == (
        (played.id("Other"), (played.id("It"),)),
    )


def test_good_and_bad_and_playability_steer_the_search_and_change_no_rule():
    effect = f"{ONE} color_change=U once"
    pool = pool_with(
        *(card(h, "Sorcery", f"{effect} {h}") for h in ("general_buf", "general_debuf"))
    )
    assert [pool[h].spell.clauses[0].leaning for h in ("general_buf", "general_debuf")] == [1, -1]
    played = spell("is_player heal amount_count=1 playability=-2.5").play("It")
    assert (played.match.bias, played.life) == ((-2.5, 0), [21, 20])
