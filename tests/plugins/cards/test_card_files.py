import json
import re
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import outwit
from outwit.plugins.cards import CardPool
from outwit.plugins.cards.cardfiles.english import in_english
from outwit.plugins.cards.cardfiles.entries import read_card
from outwit.plugins.cards.cardfiles.rows import CardVocabulary
from outwit.plugins.cards.checking.comparing import check_card
from tests.cardtable import PORTAL, TOOLKIT, card, pool_with, position
from tests.data import DATA, needs_data

SAMPLES = Path(__file__).parents[2] / "samples"
ONE = "from_field single_target"


@needs_data
def test_the_pool_has_the_facts_of_all_200_cards_and_none_of_their_text():
    listed = json.loads((DATA / "cards/portal.json").read_text("utf-8"))
    assert len(PORTAL) == len(listed) == 200
    for entry in listed:
        facts = PORTAL[entry["name"]].facts
        assert (facts.name, facts.cost.total) == (entry["name"], entry["cmc"])
        assert str(facts.cost) == re.sub("[{}]", "", entry.get("manaCost", "0"))
        assert (facts.types, facts.subtypes) == ({*entry["types"]}, {*entry.get("subtypes", ())})
        assert (facts.power, facts.toughness) == (
            int(entry.get("power", 0)),
            int(entry.get("toughness", 0)),
        )
        text = re.sub(r"\(.*?\)", "", entry.get("text", "")).lower()
        for keyword in facts.keywords:
            text = re.sub(rf"^(, )?{keyword}", "", text, flags=re.M)
        # What keywords leave of the text needs hints and a script, and nothing else has either.
        has_rules = bool(re.search("[a-z]", re.sub("flying|vigilance", "", text)))
        assert has_rules == bool(PORTAL[entry["name"]].groups), entry["name"]


@pytest.mark.parametrize(
    ("effect", "message"),
    [
        (f"{ONE} damgae", r"effects\[0\].damgae: unknown hint 'damgae'; did you mean 'damage'"),
        (f"{ONE} damage amount_count=lots", "amount_count: expected a whole number, got 'lots'"),
        (f"{ONE} tap color_needed=Pink", "color_needed: unknown colour 'Pink'"),
        (f"{ONE} tap=maybe", "tap: expected true or false"),
        ("damage amount_count=2", "it has no target: add a base"),
        ("inherent tap", "inherent has no base"),
        ("inherent from_field opponent_cards tap", "inherent has no base: add all_targets"),
        (f"inherent {ONE} tap", "inherent has no base: add all_targets"),
        ("from_field tap", "it does not say how many"),
        (ONE, "a target but no effect"),
        (f"{ONE} damage", "it has no amount"),
        (f"{ONE} power_add=2", "it does not say how long"),
        (f"{ONE} power_add=2 amount_count=2 once", "nothing uses the amount"),
        (f"{ONE} from_land field_to_grave", "no effect moves cards from the lands"),
        (f"{ONE} grave_to_hand", "no effect moves cards from the field"),
        ("is_player is_opponent heal amount_count=1", "add one_player"),
        ("is_player tap", "is for cards"),
        (f"{ONE} half_life", "is for players"),
        ("is_player heal x_count", "needs an X"),
        ("is_player heal amount_count=1 multiplier_player", "add has_amount_multiplier"),
        ("is_player heal amount_count=1 color_needed=R", "restrictions are for cards"),
        ("key=sometimes self tap", "unknown situation key"),
        ("key=triggered self tap", "it does not say when"),
        ("key=death when_attacking self tap", "does not go with"),
        ("key=death is_player half_life", "never in play"),
        (f"unless {ONE} tap", "move it into the source"),
        (f"{ONE} general_block_limitation color_needed=R once", "use same_target"),
        ("same_target tap", "there is none"),
        ("from_field target_min=3 target_max=2 tap", "target_min is above target_max"),
    ],
)
def test_bad_hints_are_refused_naming_the_card_the_row_and_the_fix(effect, message):
    with pytest.raises(outwit.InputError, match=rf"mine.json: card 'Oops': .*{message}"):
        pool_with(card("Oops", "Sorcery", effect))


@pytest.mark.parametrize(
    ("facts", "message"),
    [
        ({"cost": "2Q"}, "cost: expected a mana cost"),
        ({"types": ["Creatur"]}, "did you mean 'Creature'"),
        ({"power": None}, "needs both 'power' and 'toughness'"),
        ({"keywords": ["banding"]}, "unknown keyword 'banding'"),
        ({"pwoer": 1}, "did you mean 'power'"),
        ({"rows": "1 CARD PLAYED TARGET TARGET IS NOBODY true"}, "row 1: unknown hint"),
        ({"rows": "1 CARD PLAYED TIME TAP true"}, "row 1: tap is of the category 'effect'"),
        ({"rows": "\n\n1 LATER TIME ONCE true"}, "row 1: unknown situation key"),
        ({"rows": "1 DEATH TARGET EFFECT TYPE TAP true"}, "group 1 of death: it has no target"),
    ],
)
def test_bad_facts_and_rows_are_refused(facts, message):
    with pytest.raises(outwit.InputError, match=f"card 'Oops': .*{message}"):
        pool_with(card("Oops", "Creature") | facts)


def test_rows_in_jportals_spellings_play_as_the_scripts_do():
    blade = (
        "OCCURRENCE WHEN PLAYED true; TARGET TARGET FROM FIELD true;"
        "PLAY RESTRICTION OPPONENT TURN true; PLAY RESTRICTION WHILE ATTACKER DECLARATION true;"
        "TARGET RESTRICTION COLOR(s) RESTRICTION B; TARGET RESTRICTION TYPE NEEDED Creature;"
        "TARGET RESTRICTION ATTACKER true; TARGET RESTRICTION OPPONENT CARDS true;"
        "TARGET EFFECT COUNT IS SINGLE TARGET 1; TARGET EFFECT TYPE FIELD TO GRAVE true"
    )
    counted = ("LAND true", "OPPONENT true", "COLOR R", "TYPE Land", "SUBTYPE Mountain", "FACTOR 2")
    dawn = [f"TARGET EFFECT COUNT MULTIPLYER {each}" for each in counted]
    dawn += ["TARGET EFFECT COUNT HAS AMOUNT MULTIPLYER true", "TARGET TARGET IS PLAYER true"]
    dawn += ["TARGET EFFECT TYPE HEAL true"]
    tables = (
        "No Key Type Name Value\n" + "\n".join(f"1\xa0 INSTANT {row}" for row in blade.split(";")),
        "\n".join(f"1 CARD PLAYED\xa0\xa0{row}" for row in dawn),
    )
    names = ("Assassin's Blade", "Renewing Dawn")
    pool = pool_with(*({"name": n, "rows": rows} for n, rows in zip(names, tables, strict=True)))
    for name in names:
        verdict = check_card(pool, name)
        assert (verdict.difference, verdict.uses > 5) == (None, True)


def test_the_sample_of_format_1_loads():
    pool = CardPool(TOOLKIT, [SAMPLES / "cards-1.toml"])
    assert [sentence for each in pool.added for sentence in in_english(each)] == [
        "When played: deal 3 damage to target creature or player.",
        "When it dies: unless you discard 1 land, you lose 2 life.",
        "When played: destroy target creature; then its owner gains (its power) life.",
    ]
    pipeline = TOOLKIT.pipeline("cards/enhanced")
    plan = pipeline.domain.to_json(
        pipeline.run(TOOLKIT.scenario(pipeline, SAMPLES / "cards-scenario-1.toml")).best
    )["plan"]
    assert (plan[0]["card"], plan[0]["targets"]) == ("Spark", [{"player": "opponent"}])


@pytest.mark.parametrize(
    ("scenario", "message"),
    [
        ({"own": {"field": ["Blaze"]}}, r"self.field\[0\]: Blaze cannot be in 'field'"),
        ({"phase": "mian1"}, "did you mean 'main1'"),
        ({"attackers": ["Hill Giant"]}, "there are none in main1"),
        ({"phase": "declare_blockers", "attackers": ["Muck Rats"]}, "self has no 'Muck Rats'"),
        (
            {
                "phase": "combat_damage",
                "attackers": ["Wind Drake"],
                "blocks": [["Hill Giant", "Wind Drake"]],
            }
            | {"own": {"field": ["Wind Drake"]}, "opponent": {"field": ["Hill Giant"]}},
            "Hill Giant cannot block Wind Drake",
        ),
    ],
)
def test_an_impossible_scenario_is_refused(scenario, message):
    with pytest.raises(outwit.InputError, match=message):
        position(**scenario)


def _word(hint):
    values = {
        int: "=2",
        float: "=1",
        frozenset[str]: "=" + _WORDS.get(hint.name.split("_")[0], "R"),
    }
    return hint.name + _VALUES.get(hint.name, values.get(hint.value_type, ""))


_WORDS = {"type": "Creature", "subtype": "Rat", "supertype": "Basic", "ability": "flying"}
_VALUES = {
    "when_in_timing": "=end",
    "when_player_damaged": "=any",
    "mana_cost": "=1",
    "color_change_text": "=B,R",
    "multiplier_restriction_type": "=Land",
}
_ALL = TOOLKIT.offered("hints", "cards")
_VOCABULARY = CardVocabulary(_ALL)


def _some(*categories, most=1):
    words = [_word(hint) for hint in _ALL if hint.category in categories]
    return st.lists(st.sampled_from(words), min_size=most == 1, max_size=most, unique=True)


_CLAUSES = st.tuples(
    _some("target"),
    _some("effect"),
    st.sampled_from([[], ["single_target"], ["all_targets"], ["amount_count=2"]]),
    st.sampled_from([[], ["turn_count=1"], ["amount_count=1"]]),
    _some("restriction", "count", "effect", "occurrence", "time", "target", most=2),
).map(lambda parts: " ".join(word for part in parts for word in part))


@settings(max_examples=150)
@given(
    st.sampled_from(["Sorcery", "Creature", "Enchantment"]),
    st.lists(_CLAUSES, min_size=1, max_size=2),
)
def test_any_hints_are_refused_or_else_play_without_a_crash(kind, clauses):
    try:
        made_up = read_card(card("Odd", kind, " > ".join(clauses)), _VOCABULARY, lambda name: None)
    except outwit.InputError:
        return
    assert in_english(made_up)
    assert not check_card(pool_with(card("Odd", kind, " > ".join(clauses))), "Odd", 4).has_script
