import json
import tomllib

import pytest

import outwit
from outwit import write_atomically
from tests.toys import Counting, Tenths

BASE = """format = 1
domain = "numbers"
description = "café"

[settings]
count = 3

[[providers]]
use = "counting"
start = 2

[[scorers]]
use = "tenths"
weight = 2
offset = 1

[[fallbacks]]
id = "more"
settings = { count = 9 }
"""


@pytest.fixture
def load(toy_toolkit, tmp_path):
    (tmp_path / "shared").mkdir()
    (tmp_path / "shared/base.toml").write_text(BASE, encoding="utf-8")

    def load(content, name="mine.toml"):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return toy_toolkit.pipeline(tmp_path / name)

    return load


def best(pipeline):
    choice = pipeline.run(outwit.Context()).best
    return choice.candidate, round(choice.score, 9)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.toml", BASE),
        ("a.TOML", BASE.replace("\n", "\r\n").encode("utf-8-sig")),
        ("a é.toml", BASE.encode("utf-16")),
        ("a.json", json.dumps(tomllib.loads(BASE)).encode("utf-8-sig")),
        ("a.txt", json.dumps(tomllib.loads(BASE))),
    ],
)
def test_a_file_reads_alike_however_it_was_saved(load, name, content):
    pipeline = load(content, name)
    assert (best(pipeline), pipeline.description) == ((4, 1.0), "café")


@pytest.mark.parametrize("slash", ["/", "\\"])
def test_extends_changes_an_entry_with_the_same_id_and_appends_any_other(load, slash):
    pipeline = load(f"""format = 1
extends = 'shared{slash}base.toml'
scorers = [{{ use = "tenths", id = "again" }}, {{ use = "tenths", weight = 3 }}]
""")
    entries = [(each.id, each.weight, each.component) for each in pipeline.scorers]
    assert entries == [("tenths", 3, Tenths(offset=1)), ("again", 1, Tenths())]
    assert best(pipeline) == (4, 1.9)
    assert best(pipeline.fallbacks["more"]) == (10, 4.0)


def test_entries_and_fallbacks_can_be_switched_off(load):
    pipeline = load("""format = 1
extends = "shared/base.toml"
scorers = [{ id = "tenths", enabled = false }]
fallbacks = [{ id = "more", enabled = false }]
""")
    assert (pipeline.scorers, pipeline.fallbacks) == ((), {})


def test_a_parameter_may_be_another_component(load):
    pipeline = load("""format = 1
extends = "numbers/big"
providers = [{ use = "doubled", id = "counting", inner = { use = "counting", start = 1 } }]
""")
    assert pipeline.generate(outwit.Context()) == [2, 4, 6, 8, 10]


def test_code_may_give_names_classes_and_instances(toy_toolkit):
    scorers = [{"use": Tenths, "weight": 2, "offset": 1}]
    keys = {"providers": [Counting(start=2)], "scorers": scorers, "settings": {"count": 3}}
    assert best(toy_toolkit.pipeline(domain="numbers", **keys)) == (4, 1.0)
    assert best(toy_toolkit.pipeline("numbers/big", **keys)) == (4, 1.0)


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("scorrers = []", "unknown key 'scorrers'; did you mean 'scorers'?"),
        (
            'scorers = [{ use = "tenth" }]',
            "scorers[0].use: unknown scorer 'tenth'; did you mean 'tenths'?",
        ),
        ('scorers = [{ use = "wins" }]', "scorers[0].use: unknown scorer 'wins'; known: tenths"),
        (
            'scorers = [{ use = "tenths", wieght = 1 }]',
            "scorers[0]: unknown key 'wieght'; did you mean 'weight'?",
        ),
        (
            'scorers = [{ use = "tenths", weight = nan }]',
            "scorers[0].weight: expected a finite number, got nan",
        ),
        (
            'scorers = [{ use = "tenths", weight = "2" }]',
            "scorers[0].weight: expected a number, got '2'",
        ),
        (
            'scorers = [{ use = "tenths", offset = true }]',
            "scorers[0].offset: expected a number, got True",
        ),
        (
            'scorers = [{ use = "tenths", enabled = "false" }]',
            "scorers[0].enabled: expected true or false",
        ),
        ('scorers = [{ use = "tenths", when = "x" }]', "scorers[0].when: expected a table"),
        (
            'scorers = [{ use = "tenths", curve = "bel" }]',
            "scorers[0].curve: unknown shape 'bel'; did you mean 'bell'?",
        ),
        (
            'scorers = [{ use = "tenths", curve = { shape = "points", points = [[1, 0]] } }]',
            "scorers[0].curve.points: expected two or more",
        ),
        ('scorers = ["tenths", "tenths"]', "scorers[1]: 'tenths' appears twice"),
        ('scorers = [{ id = "tenth", weight = 1 }]', "unknown id 'tenth'; did you mean 'tenths'?"),
        ("scorers = [{ weight = 1 }]", "scorers[0]: missing key 'use'"),
        ('[scorers]\nuse = "tenths"', "scorers: expected a list"),
        (
            'providers = [{ use = "counting", start = -1 }]',
            "providers[0]: 'start' must be >= 0: -1",
        ),
        ('providers = [{ use = "counting", weight = 1 }]', "has no meaning for providers"),
        ("settings = { count = 2.5 }", "settings.count: expected a whole number, got 2.5"),
        ("selection = { margin = -1 }", "selection: 'margin' must be >= 0"),
        ('fallbacks = [{ scorers = ["x"] }]', "fallbacks[0]: scorers[0].use: unknown scorer 'x'"),
        ('domain = "cat"', "extends: it is for the domain 'numbers', not 'cat'"),
        ("settings = ", "not valid TOML: Invalid value (at line 3, column 12)"),
    ],
)
def test_a_mistake_is_refused_by_file_place_and_cause(load, tmp_path, body, message):
    with pytest.raises(outwit.InputError) as error:
        load(f'format = 1\nextends = "numbers/big"\n{body}\n')
    assert str(error.value).startswith(f"{tmp_path / 'mine.toml'}: ")
    assert message in str(error.value)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "the file is empty"),
        ('domain = "cat"', "missing key 'format'"),
        ("format = 2", "expected 1, got 2; it needs a newer outwit"),
        ("format = true", "expected 1, got True"),
        ("format = 1", "missing key 'domain'"),
        ('format = 1\nextends = "mine.toml"', "leads back to itself"),
        ('format = 1\nextends = "gone.toml"', "gone.toml: cannot be read"),
        ('format = 1\nextends = "cat/dya"', "did you mean 'cat/day'"),
        ('{"format": 1, "domain": "cat", "domain": "nim"}', "'domain' appears twice"),
        ('{"a": ' + "[" * 100_000, "nested too deeply"),
        ("format = 1\n# café".encode("cp1252"), "line 2: not UTF-8"),
        ("format = 1".encode("utf-16-le"), "UTF-16 with no byte order mark"),
        (
            'format = 1\ndomain = "cat"\nactions = [{ use = "nap", weight = 0 }]',
            "weights are all zero",
        ),
        (
            'format = 1\ndomain = "cat"\nactions = [{ use = "nap", weight = -1 }]',
            "cannot be negative",
        ),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_bad_file_is_refused(load, content, message):
    with pytest.raises(outwit.InputError, match=rf"mine\.toml: .*{message}"):
        load(content)


def test_a_failed_write_leaves_the_old_file_whole(tmp_path, monkeypatch):
    path = tmp_path / "out.txt"
    write_atomically(path, b"old")

    def full_disk(_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr("os.fsync", full_disk)
    with pytest.raises(outwit.InputError, match="cannot be written: No space left"):
        write_atomically(path, b"new")
    assert [(each.name, each.read_bytes()) for each in tmp_path.iterdir()] == [("out.txt", b"old")]
