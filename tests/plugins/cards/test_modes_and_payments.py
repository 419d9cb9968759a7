"""Modes, payments and base sizes, in both matches. Results are worked out from the rules."""

import json

import attrs
import pytest
from click.testing import CliRunner

import outwit
from outwit.cli import main
from outwit.plugins.cards import CardAI, CardPool, IllegalMove, Move
from outwit.plugins.cards.cardfiles.english import in_english
from outwit.plugins.cards.checking.comparing import check_card
from outwit.plugins.cards.playing.terminal import Person
from outwit.plugins.cards.portal import targets
from outwit.plugins.cards.real.script import Ability, Script
from outwit.plugins.cards.rules.facts import ManaCost
from tests.cardtable import TOOLKIT, Game, card, position

GIANT, BEARS = "Hill Giant", "Grizzly Bears"
WAIT = card("Wait", "Instant", "is_player heal amount_count=0")
MODES = [
    {"mode": 1, "target": "creature", "base_size": "0/1"},
    {"mode": 2, "target": "creature", "destroy": True, "unless_pays": "2"},
    {"mode": 3, "is_opponent": True, "lose_life": 2},
]
CHARM = card("Charm", "Instant") | {"effects": MODES}
HERALD = card("Herald", "Creature") | {"effects": MODES[:2]}


def _shrink(now):
    now.this_turn(now.cards, "base_power", 0)
    now.this_turn(now.cards, "base_toughness", 1)


def _ransom(now):
    if not (yield from now.pays(now.cards[0].owner, ManaCost(2))):
        now.destroy(now.cards)


def _drain(now):
    now.opponent.life -= 2


SCRIPTED = (Ability(_shrink, targets.CREATURE), Ability(_ransom, targets.CREATURE), Ability(_drain))


def game(*cards, own=(), opponent=()):
    """All the cards are in our hand, and each player has an instant, so that the match halts."""
    own = {"hand": [*(each["name"] for each in cards), "Wait"]} | dict(own)
    return Game(*cards, WAIT, own=own, opponent={"hand": ["Wait"]} | dict(opponent))


def cast(played, mode, *at):
    slots = (tuple(map(played.id, at)),) * bool(at)
    played.match.answer(Move("cast", played.id("Charm"), mode, slots))
    return played.settle()


@pytest.mark.parametrize(
    ("table", "script"), [(CHARM, Script(spell=SCRIPTED)), (HERALD, Script(played=SCRIPTED[:2]))]
)
def test_the_real_match_agrees_with_the_hints(table, script):
    pool = CardPool(TOOLKIT, [{"cards": [table]}])
    name = table["name"]
    pool._cards[name] = pool._cards[name.lower()] = attrs.evolve(pool[name], script=script)
    verdict = check_card(pool, name, 30)
    assert (verdict.has_script, verdict.difference) == (True, None)
    assert verdict.uses > 10


def test_only_the_chosen_mode_happens_and_only_it_needs_a_target():
    played = game(CHARM)
    assert [p.ability for p in played.match.question.plays if p.card == played.id("Charm")] == [3]
    assert cast(played, 3).life == [20, 18]
    played = cast(game(CHARM, opponent={"field": [GIANT]}), 1, GIANT)
    assert (played.size(GIANT), played.life) == ((0, 1), [20, 20])
    assert played.until(turn=played.match.turn + 1).size(GIANT) == (3, 3)


def test_a_trigger_offers_the_modes_that_have_targets():
    theirs = MODES[1] | {"target": "opponent's creature"}
    effects = [MODES[2] | {"mode": 1}, theirs, {"mode": 3, "heal": 5}, {"heal": 1, "key": "then"}]
    played = game(HERALD | {"effects": effects}).play("Herald")
    assert played.match.question.slot.options == (1, 3)
    with pytest.raises(IllegalMove):
        played.answer(x=2)
    assert played.answer(x=3).life == [26, 20]


@pytest.mark.parametrize(
    ("lands", "answer", "zone", "tapped"), [(3, 1, "field", 2), (3, 0, "graveyard", 0)]
)
def test_the_controller_of_the_target_may_pay(lands, answer, zone, tapped):
    played = cast(game(CHARM, opponent={"field": [GIANT], "lands": ["Swamp"] * lands}), 2, GIANT)
    assert (played.match.question.seat, played.match.question.prompt) == (1, "pay 2")
    played.answer(x=answer)
    assert (played.zone(GIANT), len(played.match.tapped)) == (zone, tapped)


@pytest.mark.parametrize(("x", "zone"), [(15, "field"), (3, "graveyard")])
def test_a_spell_is_countered_unless_x_is_paid(x, zone):
    leak = card("Leak", "Instant", "stack single_target stack_negate_stack_card unless_pays=X")
    lands = ["Mountain"] * (4 + 3 + x - 1)
    played = game(leak | {"cost": "X"}, own={"hand": [GIANT, "Leak", "Wait"], "lands": lands})
    played.play(GIANT, wait=True).play("Leak", GIANT, x=3)
    if zone == "field":
        played.answer(x=1)
    assert played.zone(GIANT) == zone


def test_a_base_size_keeps_earlier_boosts_and_replaces_a_star():
    grow = card("Grow", "Instant") | {"effects": [{"target": "creature", "boost": "+2/+2"}]}
    played = game(CHARM, grow, opponent={"field": [GIANT]}).play("Grow", GIANT)
    assert cast(played, 1, GIANT).size(GIANT) == (2, 3)
    count = {"key": "inherent", "self": True, "boost": "+1/+1", "per": "your Swamp"}
    for size, before, after in (("*", (3, 3), (0, 1)), (1, (4, 4), (3, 4))):
        shade = card("Shade", "Creature", power=size, toughness=size) | {"effects": [count]}
        played = game(CHARM, shade, own={"hand": ["Charm", "Wait"], "field": ["Shade"]})
        assert played.size("Shade") == before
        assert cast(played, 1, "Shade").size("Shade") == after


@pytest.mark.parametrize(
    ("opponent", "mode"), [({"life": 2, "field": [GIANT]}, 3), ({"field": [GIANT], "lands": []}, 2)]
)
def test_the_ai_picks_the_mode_that_suits(opponent, mode):
    sorcery = CHARM | {"types": ["Sorcery"]}
    played = game(sorcery, own={"hand": ["Charm"]}, opponent=opponent | {"hand": []})
    line = CardAI(TOOLKIT.pipeline("cards/enhanced"), played.pool).decide(played.match.view(0))
    casts = [move for _, _, move in line.best.candidate.own_steps() if move.do == "cast"]
    assert [move.ability for move in casts] == [mode]


def test_a_spell_on_a_scenarios_stack_has_its_mode_and_the_ai_pays_for_a_creature():
    stack = [{"name": "Charm", "controller": "opponent", "mode": 2, "targets": [GIANT]}]
    played = Game(CHARM, WAIT, own={"field": [GIANT]}, stack=stack, active="opponent").settle()
    ai = CardAI(TOOLKIT.pipeline("cards/enhanced"), played.pool)
    assert ai.choose(played.match.view(0)) == Move("amount", x=1)
    with pytest.raises(outwit.InputError, match="Charm has the modes 1 to 3"):
        position(played.pool, stack=[{"name": "Charm", "controller": "self"}])


def test_in_english():
    said = in_english(CardPool(TOOLKIT, [{"cards": [CHARM]}])["Charm"])
    wanted = "When played, in mode 2: destroy target creature, unless its controller pays 2."
    assert said[1] == wanted
    assert "set the base size of target creature to 0/1, for this turn" in said[0]


@pytest.mark.parametrize(
    ("effects", "message"),
    [
        (MODES[:1], "two or more modes"),
        (MODES[::2], "numbered from 1"),
        ([MODES[0] | {"mana_cost": "1"}], "write one for each"),
        ([{"is_opponent": True, "lose_life": 2, "unless_pays": "X"}], "needs an X"),
        ([{"target": "creature", "base_size": "+1/+1"}], "expected a size"),
    ],
)
def test_what_is_refused(effects, message):
    with pytest.raises(outwit.InputError, match=message):
        CardPool(TOOLKIT, [{"cards": [HERALD | {"effects": effects}]}])


@pytest.mark.parametrize("real", [False, True])
def test_a_search_lists_each_card_once_and_says_what_it_is_for(real):
    class Typist:
        def __init__(self):
            self.shown = []

        def show(self, *spans):
            self.shown.append("".join(s if isinstance(s, str) else s[0] for s in spans))

        def ask(self, prompt, timeout=None):
            self.shown.append(prompt)
            return "1 1", 0.0

    own = {"hand": ["Gift of Estates"], "lands": ["Plains"] * 2, "library": ["Plains", BEARS] * 4}
    played = Game(real=real, own=own).play("Gift of Estates")
    move = Person(played.pool, typist := Typist()).choose(played.match.view(0))
    assert len(set(move.cards)) == 2
    assert typist.shown[-2] == "  1  Plains x4"
    assert "search the library for any Plains" in typist.shown[-1]
    assert "to put into the hand" in typist.shown[-1]


def test_one_bad_file_or_example_does_not_stop_the_check(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    cards = [card("Odd", "Creature", examples=[{"mvoes": []}]), card("Fine", "Creature")]
    (tmp_path / "good.json").write_text(json.dumps({"format": 1, "cards": cards}))
    (tmp_path / "bad.toml").write_text("format = 1\n[[cards]\n")
    line = "cards check bad.toml absent.toml good.json --positions 1 --json"
    result = CliRunner().invoke(main, line.split(), catch_exceptions=False)
    assert result.exit_code == 2
    assert [row["name"] for row in json.loads(result.stdout)["cards"]] == ["Fine"]
    lines = zip(("bad.toml", "absent.toml", "'Odd'"), result.stderr.splitlines(), strict=True)
    assert all(word in line for word, line in lines)
