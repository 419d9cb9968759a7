"""The inspector tells why, in every domain."""

import json
import math
import shlex
from pathlib import Path

import attrs
import pytest

import outwit
from outwit.plugins.lab.report.decisions import decision_data
from outwit.plugins.lab.report.maps import map_data
from outwit.plugins.lab.report.pages import build_page
from outwit.plugins.utility import Chooser
from tests.commands import command
from tests.plugins.lab.pages import MARKUP, PIPELINE, pieces, table

PEAR = {"name": "pear", "distance": 6}


def write(name, **keys):
    Path(name).write_text(json.dumps({"format": 1, **keys}))
    return name


def weigh(page, name, weight):
    page.get_by_role("spinbutton", name=f"weight of {name}", exact=True).fill(str(weight))


def marks(page):
    script = "all => all.map(m => [m.previousSibling.textContent.trim(), m.textContent])"
    return dict(page.locator("#position mark").evaluate_all(script))


def test_utility_shows_its_inputs_and_the_value_behind_a_veto(inspect):
    food = [PEAR, {"name": MARKUP, "distance": 31.5}]
    day = write("day.json", current="work", inputs={"hunger": 80, "energy": 50, "food": food})
    page = inspect(f"utility/villager {day}")
    assert {"hunger = 80", "energy = 50", f"{MARKUP}: distance = 31.5"} <= set(pieces(page))
    assert pieces(page, ".used") == ["pear: distance = 6"]
    assert table(page, "candidates")[2][4] == (
        "close makes the product 0: target.distance is 31.5; "
        "the range runs from 30 (scores 0) to 0 (scores 1)"
    )
    page.click("#candidates tr:has-text('work') >> nth=-1")
    assert table(page, "detail")[0] == ["inertia, since work is the current option", "", "+0.100"]
    assert page.locator("img").count() == 0


def test_an_option_that_gave_no_candidate_says_why(inspect):
    class Villager:
        hunger, energy, food, friends, is_night = 90, 40, (PEAR,), (), False

        @property
        def mood(self):
            raise RuntimeError("not set up")

    providers = [
        {"use": "option", "id": "chat", "targets": "friends"},
        {"use": "option", "id": "sleep", "when": {"is_night": True}},
    ]
    chooser = Chooser({"extends": "utility/villager", "providers": providers})
    assert chooser.choose(Villager()).option == "eat"
    chooser.choose(Villager(), dt=1.5)
    chooser.last_decision.report("out.html")
    page = inspect(None)
    assert dict(table(page, "idle")) == {
        "eat": "its cooldown of 5 s has 3.5 s left",
        "chat": "the input friends holds no target",
        "sleep": 'only when {"is_night": true}, and is_night is False',
    }
    assert {"eat pear", "hunger = 90", "mood = <RuntimeError>"} <= set(pieces(page))


@pytest.mark.parametrize(
    ("rates", "miss", "headline", "labels"),
    [
        ((0, 0), "skip", "It claimed the set 1 red", ["claimed"] * 3),
        ((1, 0), "skip", "It missed the set 1 red", ["missed"] * 3),
        (
            (1, 0),
            "wrong_claim",
            "It wrongly claimed",
            ["claimed", "claimed", "missed", "wrong card"],
        ),
        ((0, 1), "skip", "It made a false start", ["reached for"]),
    ],
)
def test_set_tells_what_happened_and_the_rate(inspect, rates, miss, headline, labels):
    tier = {"minDelaySec": 1, "maxDelaySec": 2, "missRate": rates[0], "falseStartRate": rates[1]}
    Path("tiers.json").write_text(json.dumps({"odd": tier}))
    settings = {"difficulty": "odd", "difficulty_file": "tiers.json", "miss": miss}
    cards = ["1 red solid oval", "2 red solid ovals", "3 red solid ovals", "1 green open oval"]
    pipeline = write("odd.json", extends="set/easy", settings=settings)
    page = inspect(f"{pipeline} {write('board.json', cards=cards)}")
    assert page.text_content("#outcome").startswith(headline)
    assert list(marks(page).values()) == labels
    assert ("100% of" in page.text_content("#why")) == any(rates)


def test_memory_marks_its_action_and_its_card_and_describes_in_full(inspect):
    page = inspect(write("best.json", domain="memory", actions=["optimal"]))
    assert marks(page) == {"a2: fox": "flips"}
    [[name, description, _]] = table(page, "actions")
    assert (name, description[-26:]) == ("optimaldrawn", "otherwise another new one.")


def test_cards_shows_the_stack_and_what_cards_do(inspect):
    scene = write(
        "stack.json",
        active="opponent",
        phase="main1",
        priority="self",
        stack=[{"name": "Lightning Bolt", "controller": "opponent", "targets": ["Hill Giant"]}],
        self={"hand": ["Giant Growth"], "lands": ["Forest"], "field": ["Hill Giant"]},
        opponent={"lands": [{"name": "Mountain", "tapped": True}]},
    )
    page = inspect(f"cards/enhanced {scene}")
    assert "Lightning Bolt (R), cast by opponent at Hill Giant" in pieces(page)
    assert all(each in page.inner_text("#notes") for each in ("deal 3 damage", "+3/+3"))
    assert page.text_content("#outcome") == "Its move: cast Giant Growth at Hill Giant."
    weigh(page, "board", -9)
    assert "Its move: pass." in page.text_content("#selected")
    assert "Its move: cast" not in page.inner_text("body")


def test_lines_of_play_read_differently_and_no_seed_is_said_to_break_their_tie(inspect):
    own = {"hand": ["Volcanic Hammer"], "lands": ["Mountain", "Mountain"]}
    theirs = {"field": ["Grizzly Bears", {"name": "Grizzly Bears", "tapped": True}]}
    page = inspect(f"cards/enhanced {write('two.json', phase='main1', self=own, opponent=theirs)}")
    lines = [row[1] for row in table(page, "candidates")]
    assert len(set(lines)) == len(lines) == 4
    bear, _ = pieces(page, ".used")
    assert lines[0].startswith(f"cast Volcanic Hammer at {bear.partition(' (')[0]}")
    assert "#" in bear
    assert "the search picks" in page.text_content("#caveats")


class Sizes(outwit.Provider):
    def generate(self, context):
        return [1, 2, 3, 4]


@attrs.frozen
class Listed(outwit.Scorer):
    """Looks its score up."""

    values: tuple[float, ...] = ()
    bounds = (-1e4, 1e4)

    def score(self, context, candidates):
        return [self.values[each - 1] for each in candidates]

    def explain(self, context, candidates):
        return [f"entry {each} {MARKUP}" for each in candidates]


def listed(toolkit, **values):
    scorers = [{"use": Listed, "id": name, "values": each} for name, each in values.items()]
    pipeline = toolkit.pipeline(domain="numbers", providers=[Sizes], scorers=scorers)
    return pipeline, pipeline.run(outwit.Context())


@pytest.mark.parametrize(
    ("huge", "widths"),
    [
        ([0, 0, 0, -999], [150, 100, 50, 150]),
        ([999, 0, 0, 0], [150, 150, 75, 0]),
        ([999] * 4, [150, 100, 50, 0]),
    ],
)
def test_a_huge_share_flattens_no_bar(inspect, toy_toolkit, huge, widths):
    listed(toy_toolkit, huge=huge, small=[3, 2, 1, 0])[1].report("out.html")
    script = "bars => bars.map(b => [...b.children].reduce((sum, i) => sum + i.offsetWidth, 0))"
    assert inspect(None).locator(".bar").evaluate_all(script) == pytest.approx(widths, abs=1)


def test_a_plugin_explains_itself_in_plain_text(inspect, toy_toolkit):
    pipeline, decision = listed(toy_toolkit, same=[5] * 4, deciding=[1, 3, 2, 0])

    class Told(type(pipeline.domain)):
        def to_position(self, context, candidates):
            return [(MARKUP, [("two", None, [0], MARKUP)])]

        def to_summary(self, decision):
            return outwit.Summary(MARKUP, MARKUP, {"two": MARKUP})

        def explain_candidate(self, context, candidate):
            return MARKUP

    decision.report("out.html", shown_by=Told())
    page = inspect(None)
    assert {page.text_content(each) for each in ("#outcome", "#why", "#notes", "mark")} == {MARKUP}
    assert page.text_content("#selected") == f"2 Rank 1. {MARKUP}"
    first = f"decidingLooks its score up.entry 2 {MARKUP}"
    assert table(page, "detail")[0] == [first, "3.000", "3.000", "+1.000"]
    assert page.locator("img").count() == 0


@pytest.mark.parametrize(
    ("keys", "weights", "seed"),
    [
        ({"extends": "utility/villager"}, {"close": 0}, 0),
        *[
            ({"extends": "utility/villager", "selection": {"margin": 0.4}}, {"hungry": 2}, n)
            for n in (4, 5)
        ],
        ({"extends": "cover/default"}, {"reachability": 0}, 5),
    ],
)
def test_the_headlines_winner_is_the_one_that_its_command_gives(inspect, keys, weights, seed):
    page = inspect(f"{write('mine.json', **keys)} --seed {seed}")
    for name, weight in weights.items():
        weigh(page, name, weight)
    Path("pipeline.toml").write_text(page.input_value("#toml"))
    headline = page.text_content("#outcome")
    command(" ".join(shlex.split(page.text_content("#command"))[1:]) + " --report out.html")
    winner = inspect(None).text_content("#selected b")
    assert f"weights, {winner} ranks first" in headline or f"draws {winner}, which" in headline


def test_a_weight_of_0_lifts_a_products_veto_but_not_a_requirement(inspect):
    day = write("day.json", inputs={"hunger": 80, "energy": 50, "food": [PEAR | {"distance": 40}]})
    for scorers, winner in (([], "eat pear"), ([{"id": "close", "require": 0.1}], "work")):
        page = inspect(f"{write('mine.json', extends='utility/villager', scorers=scorers)} {day}")
        weigh(page, "close", 0)
        assert page.text_content("#outcome") == f"With these weights, {winner} ranks first."


@pytest.mark.parametrize("patients", [[[70, 20]], [[70, 20], [40, 8]]])
def test_the_heat_map_lies_where_the_providers_searched(toolkit, patients):
    keys = {"providers": [{"use": "ring", "subject": "patient"}], "settings": {"search_radius": 6}}
    pipeline = toolkit.pipeline(PIPELINE | keys | {"scorers": ["distance"]})
    scene = {
        "level": {"floors": [{"box": [0, 0, 90, 40]}]},
        "agent": {"position": [5, 20]},
        "threats": [{"position": [80, 35]}],
        "subjects": {"patient": patients},
    }
    decision = pipeline.run(toolkit.scenario(pipeline, scene))
    squares = map_data(decision_data(pipeline, decision)).overlay["squares"]
    near = [sum(math.dist((x, -y), at) <= 6.01 for x, y in squares["at"]) for at in patients]
    assert sum(near) == len(squares["at"])
    areas = [count * squares["side"] ** 2 for count in near]
    assert areas == pytest.approx([math.pi * 36] * len(patients), rel=0.03)


def test_the_keyboard_selects_a_low_row_reads_a_meaning_and_clears(inspect):
    page = inspect("cover/default")
    winner = page.text_content("#selected")
    page.locator("#candidates tbody tr").first.focus()
    for key in ("End", "Enter"):
        page.keyboard.press(key)
    assert "Vetoed" in page.text_content("#selected")
    for part in ("#selected", "#detail tbody tr >> nth=0", "#candidates .selected"):
        box = page.locator(part).bounding_box()
        assert 0 < box["y"] < 720 - box["height"]
    page.focus("#clear")
    for key in ("Tab", "Enter"):
        page.keyboard.press(key)
    vetoer, meaning = page.inner_text("#detail details[open]").split("\n\n")
    assert f"Vetoed: {vetoer} " in page.text_content("#selected")
    assert meaning in page.text_content("#meaning")
    page.keyboard.press("Escape")
    assert page.text_content("#selected") == winner


def test_one_page_holds_several_panels_and_swaps_decisions_on_one_map(inspect, toolkit):
    pipeline = toolkit.pipeline("plain.json")
    cover = decision_data(pipeline, pipeline.run(toolkit.scenario(pipeline, "scene.toml")))
    villager = toolkit.pipeline("utility/villager")
    meal = decision_data(villager, villager.run(toolkit.scenario(villager)))
    script = """
        const [cover, meal, [level, overlay]] = pageData();
        const [a, b, c] = document.querySelectorAll("body > div");
        const map = new MapView(c, ["ground", "obstacles", ...DecisionOverlay.LAYERS]);
        map.drawLevel(level);
        new DecisionOverlay(map, overlay, new DecisionPanel(a, cover)).remove();
        new DecisionPanel(a, meal);
        map.fit(new DecisionOverlay(map, overlay, new DecisionPanel(b, cover)).extent);
    """
    data = [cover.panel, meal.panel, map_data(cover)]
    Path("out.html").write_text(build_page(data, script, "<div></div>" * 3), "utf-8")
    page = inspect(None)
    weigh(page, "distance", 0.3)
    assert page.locator("h1").all_text_contents() == [
        "It chose eat bread.",
        "With these weights, (14, 0, 0) ranks first.",
    ]
    assert page.locator(".candidate").count() == 3
    assert page.get_attribute(".route", "points") == "8,0 14,0"
