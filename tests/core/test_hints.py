import pickle
import runpy
import shutil
from random import Random

import pytest

import outwit
from outwit.plugins.games import GameAI
from tests.data import ROOT


class Gain(outwit.Hint):
    domain, name, category, value_type = "toy", "gain_gold", "effect", int

    def interpret(self, purse, value):
        purse["gold"] += value


class Split(outwit.Hint):
    domain, name, category, value_type = "toy", "split", "effect", int

    def interpret(self, purse, value):
        purse["gold"] //= value


class Rich(outwit.Hint):
    domain, name, category, value_type = "toy", "if_rich", "condition", bool

    def interpret(self, purse, value):
        return purse["gold"] > 9


WORDS = outwit.Vocabulary([Gain, Split, Rich])


def test_rows_run_in_order_and_by_category_and_a_false_one_does_not():
    tax = [{"Gain-Gold": 10, "split": 4, "if rich": True}, {"gain_gold": 0, "if_rich": False}]
    rows = pickle.loads(pickle.dumps(WORDS.load({"Tax": tax})["Tax"]))
    assert outwit.run_hints(rows, purse := {"gold": 10}, "condition") == [True]
    assert outwit.run_hints(rows, purse) == [None, None, False, None]
    assert purse == {"gold": 5}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[Tax]\ngain_glod = 1", "Tax.gain_glod: unknown hint .* did you mean 'gain_gold'"),
        ("[[Tax]]\n[[Tax]]\nsplit = 'two'", r"Tax\[1\].split: expected a whole number"),
        ("Tax = 3", "Tax: expected a table"),
        ("[Tax]\nif_rich = 1", "Tax.if_rich: expected true or false"),
    ],
)
def test_a_bad_row_names_its_file_and_place(tmp_path, text, message):
    (path := tmp_path / "a.toml").write_text(f"format = 1\n{text}")
    with pytest.raises(outwit.InputError, match=f"a.toml: {message}"):
        WORDS.load(path)


def test_a_file_from_notepad_reads_the_same(tmp_path):
    (path := tmp_path / "a.toml").write_bytes(
        'format = 1\r\n["Épée"]\r\nsplit = 2'.encode("utf-16")
    )
    assert WORDS.load(path) == WORDS.load({"Épée": {"split": 2}})


def test_a_hint_that_raises_is_blamed_with_its_row():
    with pytest.raises(outwit.ComponentError, match=r"hint 'split'.*ZeroDivision.* at Tax.split"):
        outwit.run_hints(WORDS.rows({"split": 0}, "Tax"), {"gold": 1})


def test_a_new_card_of_the_duel_needs_no_python_and_the_ai_plays_it(tmp_path):
    script = shutil.copy(ROOT / "examples/duel.py", tmp_path)
    new = "\n[[Volley]]\ndamage = 3\n[[Volley]]\ndamage = 3\n[Blunder]\nheal = -9\n"
    (tmp_path / "duel.toml").write_text((ROOT / "examples/duel.toml").read_text() + new)
    duel = runpy.run_path(script)["Duel"](Random(1))
    duel.hands[0], duel.life, duel.shield = ["Blunder", "Spark", "Volley"], [2, 5], [0, 1]
    assert GameAI(simulations=60, seed=1).choose(duel) == "Volley"
    duel.play("Volley", Random(1))
    assert (duel.turn, duel.life) == (None, [2, 0])
