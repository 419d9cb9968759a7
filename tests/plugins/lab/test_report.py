import json
import shlex

import attrs
import pytest

import outwit
from tests.commands import command
from tests.plugins.lab.pages import MARKUP, PIPELINE, SCENARIO, pieces, table


def test_it_shows_ranks_shares_vetoes_and_timings(inspect):
    page = inspect("plain.json scene.toml")
    far, near, seen = table(page, "candidates")
    # 3 * 24/30 + 2 * (1 - 16/60), and 3 * 14/30 + 2 * (1 - 6/60).
    assert (far[3], far[5:], near[3], near[5:]) == (
        "3.867",
        ["2.40", "1.47"],
        "3.200",
        ["1.40", "1.80"],
    )
    assert seen[4] == "hidden scores 0, below the required 1"
    assert table(page, "vetoes") == [["hidden", "1"]]
    assert {"provider cover_node", "scorer distance"} <= {row[0] for row in table(page, "timings")}


def test_a_slider_ranks_again_and_its_toml_decides_alike(inspect, tmp_path):
    page = inspect("plain.json scene.toml")
    page.get_by_role("slider", name="weight of distance").fill("0.3")
    assert [row[3] for row in table(page, "candidates")] == ["1.940", "1.707", ""]
    (tmp_path / "changed.toml").write_text(page.input_value("#toml"))
    [best] = json.loads(command("run changed.toml scene.toml --json").stdout)["choices"]
    assert (best["position"], best["score"]) == ([14, 0, 0], pytest.approx(1.94))
    page.click("#reset")
    assert table(page, "candidates")[0][3] == "3.867"


def test_it_tells_of_a_tie_and_of_actions_that_all_weigh_nothing(inspect):
    page = inspect("plain.json scene.toml")
    assert "tie" not in page.text_content("#caveats")
    for slider in page.get_by_role("slider").all():
        slider.fill("0")
    assert "The best 2 tie" in page.text_content("#caveats")
    page = inspect("memory/easy")
    assert page.is_hidden("#no-odds")
    for slider in page.get_by_role("slider").all():
        slider.fill("0")
    assert page.is_visible("#no-odds")


def test_the_map_shows_a_route_on_a_click_and_pans_and_zooms(inspect):
    page = inspect("plain.json scene.toml")

    def view():
        return [float(each) for each in page.get_attribute("#map", "viewBox").split()]

    page.click('.candidate[data-row="1"]')
    assert page.text_content("#selected").endswith(
        "Rank 2. Hidden standing; cannot peek; a route of 6.0 m."
    )
    assert page.get_attribute("#route", "points") == "8,0 14,0"
    start = view()
    page.mouse.wheel(0, -100)
    page.click("#zoom-in")
    assert view()[2] == pytest.approx(start[2] / 1.2 / 1.5)
    left = view()[0]
    page.mouse.move(800, 400)
    page.mouse.down()
    page.mouse.move(700, 400)
    page.mouse.up()
    assert view()[0] > left
    page.click("#fit")
    assert view() == start


def test_each_scorer_has_a_heat_map_and_each_floor_its_candidates(inspect):
    page, maps = inspect("cover/default"), set()
    for label in ("total", "distance", "cover_depth", "none"):
        page.select_option("#heat", label=label)
        maps.add(page.inner_html("#heat-map"))
    assert len(maps) == 4
    counts = []
    for floor in ("all", "0", "1"):
        page.select_option("#floor", floor)
        counts.append(page.locator(".candidate:visible").count())
    assert counts[0] == counts[1] + counts[2] > counts[1] > counts[2] > 0


def test_names_stay_text(inspect, tmp_path, toolkit):
    scorers = [{"use": "hidden", "id": MARKUP, "require": 1}]
    providers = [{"use": "cover_node", "id": MARKUP}]
    keys = {"description": MARKUP, "scorers": scorers, "providers": providers}
    (tmp_path / "odd.json").write_text(json.dumps(PIPELINE | keys))
    page = inspect("odd.json scene.toml")
    assert page.locator("img").count() == 0
    assert page.text_content("#description") == table(page, "candidates")[0][2] == MARKUP
    assert table(page, "vetoes") == [[MARKUP, "1"]]
    (tmp_path / "copy.toml").write_text(page.input_value("#toml"))
    assert toolkit.pipeline("copy.toml").scorers[0].id == MARKUP


@pytest.mark.parametrize("preset", ["cover/default", "set/medium", "cards/enhanced"])
def test_its_first_row_is_the_choice_in_any_domain(inspect, preset):
    [best] = json.loads(command(f"run {preset} --json").stdout)["choices"]
    page = inspect(preset)
    assert table(page, "candidates")[0][3] == f"{best['score']:.3f}"
    assert page.is_visible("#map") == (preset == "cover/default")


def test_a_pipeline_of_actions_alone_shows_their_chances(inspect, tmp_path):
    actions = [{"use": "random_card", "weight": 1}, {"use": "unknown_card", "weight": 3}]
    (tmp_path / "two.json").write_text(
        json.dumps({"format": 1, "domain": "memory", "actions": actions})
    )
    assert [row[2] for row in table(inspect("two.json"), "actions")] == ["25.0%", "75.0%"]


def test_with_no_choice_it_says_why(inspect, tmp_path):
    (tmp_path / "scene.toml").write_text(SCENARIO.replace("obstacles", "# obstacles"))
    assert "Nothing was chosen" in inspect("cover/default scene.toml", 1).text_content("#outcome")


def test_memory_shows_what_it_knows_and_its_flip(inspect):
    flip = json.loads(command("run memory/hard --json").stdout)["command"]["slot"]
    page = inspect("memory/hard")
    assert pieces(page) == ["c2: fox", "b1: owl", "a2: fox", "a1: ?", "c1: ?", "b2: ?"]
    assert page.text_content("#outcome").endswith(f": flip {flip}.")


def test_set_shows_the_board_and_outlines_the_selected_set(inspect, tmp_path):
    cards = ["1 red solid oval", "2 green open squiggles", "2 red solid ovals", "3 red solid ovals"]
    (tmp_path / "board.json").write_text(json.dumps({"format": 1, "cards": cards}))
    page = inspect("set/medium board.json")
    assert pieces(page, ".piece:not(.used)") == ["{ } { } green"]
    assert pieces(page, ".used") == ["(#) red", "(#) (#) red", "(#) (#) (#) red"]
    assert "{ } squiggle" in page.text_content("#key")


def test_cards_shows_the_table_a_key_and_the_limit_of_its_sliders(inspect):
    page = inspect("cards/enhanced")
    assert {"7 life", "12 life", "Hill Giant (3/3)", "Volcanic Hammer (1R)"} <= set(pieces(page))
    assert "Time Ebb" not in page.content()
    assert "[brackets]" in page.text_content("#key")
    page.get_by_role("slider", name="weight of board").fill("-1")
    assert "hatched" in page.text_content("#count")
    assert "a run may choose differently" in page.text_content("#caveats")


def test_after_going_back_the_sliders_the_ranking_and_the_file_agree(inspect, tmp_path):
    page = inspect("plain.json scene.toml")
    page.get_by_role("slider", name="weight of distance").fill("0.3")
    (tmp_path / "other.html").write_text("<p>Elsewhere")
    page.goto((tmp_path / "other.html").as_uri())
    page.go_back()
    assert page.get_by_role("slider", name="weight of distance").input_value() == "0.3"
    assert table(page, "leaders")[0][2] == "1.940"
    assert "weight = 0.3" in page.input_value("#toml")


def test_it_names_its_level_and_its_command_decides_alike(inspect, tmp_path):
    rows = ["." * 12] * 2 + ["....@@......"] * 3 + ["." * 12] * 2
    (tmp_path / "yard.map").write_text("height 7\nwidth 12\nmap\n" + "\n".join(rows))
    places = "--agent 9,3 --threat 1,3 --tile-size 2 --units file"
    page = inspect(f"yard.map {places}", verb="cover find")
    assert pieces(page) == ["yard.map"]
    assert "units of the level's file" in page.text_content("#key")
    page.get_by_role("slider", name="weight of distance").fill("-4")
    with page.expect_download() as saving:
        page.click("#save")
    saving.value.save_as(saving.value.suggested_filename)
    _, *words = shlex.split(page.text_content("#command"))
    best = json.loads(command(" ".join(words) + " --json").stdout)["choices"][0]
    [_, place, total] = table(page, "leaders")[0]
    assert json.loads(f"[{place[1:-1]}]") == pytest.approx(best["position"], abs=0.01)
    assert total == f"{best['score']:.3f}"
    assert "the bundled one" in command("run pipeline.toml").stderr


def test_far_walls_are_drawn_and_a_wall_of_strips_is_one_shape(inspect, tmp_path, monkeypatch):
    strips = "".join(f"{{ box = [900, {y}, 905, {y + 1}] }}, " for y in range(5))
    scene = SCENARIO.replace("35, 9]", "999, 9]").replace("obstacles = [", "obstacles = [" + strips)
    (tmp_path / "scene.toml").write_text(scene)
    walls = inspect("plain.json scene.toml").get_attribute("#map path[fill='#3d4754']", "d")
    assert (walls.count("M"), "905,-5" in walls) == (2, True)
    monkeypatch.setattr("outwit.plugins.cover.inspector_map._MAX_VERTICES", 10)
    assert "not drawn" in inspect("plain.json scene.toml").text_content("#legend")


def test_the_headline_names_the_new_winner_and_the_ranking_is_beside_the_sliders(inspect):
    page = inspect("plain.json scene.toml")
    assert page.text_content("#outcome") == "It chose (24, 0, 0)."
    page.get_by_role("slider", name="weight of distance").fill("0.3")
    assert page.text_content("#outcome") == "With these weights, (14, 0, 0) ranks first."
    page = inspect("cover/default")
    for part in ("#weights", "#leaders", "#map"):
        box = page.locator(part).bounding_box()
        assert box["y"] + box["height"] < 720


def test_a_veto_is_put_in_words_and_no_route_comes_first(inspect, tmp_path):
    scene = SCENARIO.replace("obstacles = [", "obstacles = [{ box = [19, -9, 20, 9] }, ")
    (tmp_path / "scene.toml").write_text(scene)
    page = inspect("plain.json scene.toml")
    assert sorted(table(page, "vetoes")) == [["hidden", "1"], ["no route", "1"]]
    page.click('.candidate[data-row="1"]')
    assert "(24, 0, 0) Vetoed: the agent has no route there" in page.text_content("#selected")
    page.click('.candidate[data-row="2"]')
    assert "hidden scores 0, below the required 1. In view" in page.text_content("#selected")
    assert "no threat has a line" in page.text_content("#meaning")


def test_a_spot_tells_its_stance_and_where_it_can_peek(inspect, tmp_path):
    low = SCENARIO.replace("[4, -1, 5, 1]", "[12.5, -3, 13.5, 3], height = 1.25")
    (tmp_path / "scene.toml").write_text(low)
    keys = {"settings": {"stance": "crouching"}}
    (tmp_path / "low.json").write_text(json.dumps(PIPELINE | keys))
    page = inspect("low.json scene.toml")
    page.click("#candidates tr:has-text('(14, 0, 0)')")
    assert "Hidden crouching; can peek over;" in page.text_content("#selected")


def test_a_choice_from_within_the_margin_is_explained(inspect, tmp_path):
    (tmp_path / "loose.json").write_text(json.dumps(PIPELINE | {"selection": {"margin": 1}}))
    runs = (f"loose.json scene.toml --seed {seed}" for seed in range(20))
    page = inspect(next(each for each in runs if "(14, 0, 0)" in command(f"run {each}").stdout))
    assert page.text_content("#outcome") == "It chose (14, 0, 0), which ranks 2."
    assert "the 2 that are within the selection's margin, 1," in page.text_content("#caveats")
    assert page.text_content("#selected").startswith("(14, 0, 0)")


def test_vetoes_are_counted_in_full_and_a_cut_list_is_explained(inspect, toy_toolkit):
    @attrs.frozen
    class Many(outwit.Provider):
        numbers: object = ()

        def generate(self, context):
            return self.numbers

    class Even(outwit.Scorer):
        def score(self, context, candidates):
            return [1 - each % 2 for each in candidates]

    providers, scorers = [{"use": Many, "numbers": range(7000)}], [{"use": Even, "require": 1}]
    pipeline = toy_toolkit.pipeline(domain="numbers", providers=providers, scorers=scorers)
    pipeline.run(outwit.Context()).report("out.html")
    page = inspect(None)
    assert [count for _, count in table(page, "vetoes")] == ["3,499", "1"]  # The domain bars 13.
    page.get_by_role("slider").fill("2")
    assert "Only the best 2,000" in page.text_content("#caveats")
    assert "It cannot be saved" in page.text_content("#unsaved")


def test_the_keyboard_alone_reaches_the_sliders_the_rows_and_the_map(inspect):
    page = inspect("plain.json scene.toml")

    def press(*keys):
        for key in keys:
            page.keyboard.press(key)
        return page.locator(":focus")

    assert press("Tab", "Tab").get_attribute("aria-label") == "weight of distance"
    assert press(*["Tab"] * 6, "ArrowDown", "Enter").text_content() == "2(14, 0, 0)3.200"
    assert page.text_content("#selected").startswith("(14, 0, 0)")
    assert press(*["Tab"] * 9).get_attribute("id") == "map"
    left, _, width, _ = map(float, page.get_attribute("#map", "viewBox").split())
    moved = float(press("ArrowRight").get_attribute("viewBox").split()[0])
    assert moved == pytest.approx(left + width / 10)
    assert float(press("+").get_attribute("viewBox").split()[2]) == pytest.approx(width / 1.5)


@pytest.mark.parametrize(
    ("line", "name", "weight", "message"),
    [
        ("memory/hard", "random_card", "-5", "cannot be negative, so random_card still weighs 1."),
        (
            "plain.json scene.toml",
            "distance",
            "1e308",
            "billion in size, so distance still weighs 3",
        ),
    ],
)
def test_a_bad_weight_gets_a_message(inspect, line, name, weight, message):
    page = inspect(line)
    before, box = page.input_value("#toml"), page.get_by_role("spinbutton", name=name)
    box.fill(weight)
    assert message in page.text_content("#problem")
    assert page.input_value("#toml") == before
    box.fill("2")
    assert page.is_hidden("#problem")


MARKERS = """
zones = [{ box = [10, 2, 14, 6], type = "ambush" }, { box = [16, 2, 20, 6], type = "$a_$" }]
hazards = [{ position = [28, 5], radius = 2 }]
landmarks = [{ position = [24, 5], tag = "well" }]
"""
MARKED = SCENARIO.replace("[14, 0] }", "[14, 0], direction = [0, 5] }") + MARKERS


def test_maps_and_plots_draw_markers(inspect, tmp_path):
    (tmp_path / "scene.toml").write_text(MARKED)
    page = inspect("plain.json scene.toml --plot out.svg")
    for label in ("cover node", "ambush zone", "$a_$ zone", "hazard", "well"):
        assert label in page.text_content("#legend")
        assert f">{label}<" in (tmp_path / "out.svg").read_text()
    stroke = page.locator(".mark line")
    assert [float(stroke.get_attribute(each)) for each in ("x2", "y2")] == [0, -22]


def test_a_decision_and_a_level_show_themselves_in_a_notebook(inspect, tmp_path, toolkit):
    (tmp_path / "scene.toml").write_text(MARKED.replace('"$a_$"', '"<b>&"'))
    pipeline = toolkit.pipeline("plain.json")
    decision = pipeline.run(toolkit.scenario(pipeline, "scene.toml"))
    cells = decision.context.level._repr_svg_() + decision._repr_html_()
    (tmp_path / "out.html").write_text(f"<meta charset=utf-8>{cells}", "utf-8")
    page = inspect(None)
    assert {"tall cover", "<b>& zone", "40 x 18 m"} <= set(pieces(page, "text"))
    frame = page.frame_locator("iframe")
    frame.get_by_role("slider", name="weight of distance").fill("0.3")
    assert "(14, 0, 0) ranks first" in frame.locator("#outcome").text_content()


def mapped_domain(drawing):
    return f"""
    from tests.toys import Counting, Numbers, Tenths

    class Mapped(Numbers):
        def to_map(self, context, candidates):
            chart = outwit.Map()
            {drawing}
            return chart

    @outwit.hookimpl
    def outwit_domains():
        return [Mapped]

    @outwit.hookimpl
    def outwit_pipelines():
        parts = dict(domain="numbers", providers=[Counting], scorers=[Tenths])
        return {{"numbers/mapped": parts}}
    """


def test_a_plugins_domain_draws_its_own_map(inspect, install):
    drawing = (
        f"chart.area({MARKUP!r}, [[(0, 0), (9, 0), (9, 2)]], '#112233');"
        "chart.actor('cat', (1, 1), '#445566', facing=(0, 1));"
        "chart.heat([0, 10], at=[(0, 0), (1, 0)], side=1);"
        "[chart.candidate((n, 1), route=[(0, 0), (n, 1)], note=f'{n} off') for n in candidates]"
    )
    install("mods", mapped=mapped_domain(drawing))
    page = inspect("numbers/mapped")
    assert page.text_content("#legend").startswith(f"cat{MARKUP}vetoed")
    assert page.text_content("#selected") == "4 Rank 1. 4 off"
    assert page.get_attribute("#route", "points") == "0,0 4,-1"
    assert page.locator("#map path[fill='#112233']").bounding_box()["width"] > 200
    assert (page.locator(".candidate").count(), page.locator("#heat-map path").count()) == (5, 2)


@pytest.mark.parametrize(
    ("drawing", "fault"),
    [("pass", "marked 0 of 5 candidates"), ("chart = 3", "not an outwit.Map"), ("1 / 0", "raised")],
)
def test_a_faulty_map_is_blamed_on_its_domain(install, tmp_path, drawing, fault):
    install("mods", mapped=mapped_domain(drawing))
    said = command("run numbers/mapped --report", tmp_path / "out.html", status=2).stderr
    assert said.startswith("Error: the domain 'numbers' of mods")
    assert fault in said


def test_a_product_with_conditions_and_inertia_is_ranked_as_the_run_ranks_it(inspect, tmp_path):
    inputs = "inputs = { hunger = 100, energy = 45, food = [{ name = 'pear', distance = 22.5 }] }"
    (tmp_path / "day.toml").write_text(f"format = 1\ncurrent = 'work'\n{inputs}")
    page = inspect("utility/villager day.toml")

    def totals():
        return [(row[1], row[3]) for row in table(page, "candidates")]

    assert totals() == [("work", "0.550"), ("eat pear", "0.500")]
    # The fourth root of 1 x 1 x 1 x 0.25.
    page.locator("input[type=number][aria-label='weight of hungry']").fill("3")
    assert totals() == [("eat pear", "0.707"), ("work", "0.550")]
