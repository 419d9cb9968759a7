"""A recording's page, in Chromium."""

import itertools
import math
import re

import pytest
import shapely
from playwright.sync_api import expect

from outwit.plugins.cover import Actor, Door, Floor, Level, Obstacle, Senses, TacticalAgent, World
from tests.commands import command
from tests.heist import new_game, wait
from tests.plugins.lab.pages import MARKUP

box = shapely.box


def part(page, name):
    return page.locator(f"[data-part={name}]")


def opened(inspect, recording=None):
    if recording:
        recording.report("out.html")
    page = inspect(None)
    page.wait_for_selector("[data-ready]")
    return page


def points(page, selector):
    """In the world's coordinates, whose y is the page's turned over."""
    pairs = page.locator(selector).get_attribute("points").split()
    return [(float(x), -float(y)) for x, y in (pair.split(",") for pair in pairs)]


def test_a_guards_odd_move_leads_to_the_condition_and_the_scores_behind_it(inspect):
    game = new_game(civilians=0)
    game.world.remove(*(each for n, each in enumerate(game.guards) if n not in (3, 4)))
    game.player.position, guard, recording = (22, 37, 0), game.guards[0], game.world.record()
    for number, move in enumerate(wait(4)):
        if number in (120, 150):
            game.fire(guard.actor.position[:2])
        game.update(*move)
    assert "was hit, and has 50% health" in [each.text for each in recording.events(guard)]
    spot = guard.last_decision.best
    page = opened(inspect, recording)

    # Why has the guard that was firing run off?
    part(page, "time").fill("3.9")
    body = page.locator(".body", has_text="guard 4").bounding_box()
    page.mouse.click(body["x"] + body["width"] / 2, body["y"] + body["height"] / 2)
    expect(part(page, "doing")).to_contain_text(re.compile(r"retreat.*health < 0.6 \(it is 0.5\)"))
    expect(page.locator(".tree .running .green", has_text="health < 0.6 [0.5]")).to_be_in_viewport()
    expect(part(page, "beliefs")).to_contain_text("player")

    # And why to that spot?
    part(page, "why").click()
    expect(part(page, "context")).to_contain_text("health < 0.6")
    expect(part(page, "leaders").locator("tr").first).to_contain_text(f"{spot.score:.3f}")
    script = "rows => rows.map(r => [r.querySelector('summary').innerText, r.cells[1].innerText])"
    shown = dict(part(page, "detail").locator("tbody tr").evaluate_all(script))
    assert {name: float(shown[name]) for name in spot.scores} == pytest.approx(
        dict(spot.scores), abs=6e-4
    )
    expect(part(page, "vetoes")).to_contain_text("hidden")
    page.keyboard.press("Escape")
    expect(part(page, "doing")).to_be_visible()


@pytest.fixture
def patrol():
    """A guard walks east at 1 m/s. A door ahead opens after 1 s, on a thief who then vanishes."""
    walls = [Obstacle(box(10, -5, 11, -1)), Obstacle(box(10, 1, 11, 5))]
    door = Door(box(10, -1, 11, 1), name=MARKUP)
    world = World(Level([Floor(box(0, -5, 20, 5))], [*walls, door]), threads=False)
    body = Actor((2, 0), speed=1, fov=20, view_range=15, data={"name": MARKUP})
    guard = TacticalAgent(world, body, senses=Senses(notice_time=0.01))
    guard.threats, recording = [thief := Actor((13, 0))], world.record()
    guard.move_to((8, 0))
    for frame in range(30):
        if frame == 10:
            world.open_door(MARKUP)
        elif frame == 20:
            thief.position = (13, 4)
        elif frame in (5, 25):
            recording.note(guard, MARKUP, kind="stall")
        world.update(0.1)
    return recording


def test_it_shows_places_views_and_beliefs_as_they_were_and_works_by_keyboard(inspect, patrol):
    page = opened(inspect, patrol)
    clock, press = part(page, "clock"), page.keyboard.press
    part(page, "agent").press("ArrowDown")
    part(page, "agent").press("Tab")
    for key, time in zip("nnnp.,,", (0.5, 2.5, 0.5, 2.5, 2.6, 2.5, 2.4), strict=True):
        press(key)
        expect(clock).to_have_text(f"{time} of 3.0 s")
    expect(part(page, "beliefs")).to_have_text(
        "Believes that actor 1 was at (13.0, 0.0) 0.4 s ago."
    )
    assert points(page, ".route") == [(2, 0), (8, 0)]
    for time, reach, belief in [(0.5, 10, "Knows of no threat."), (1.5, 18.5, "Sees actor 1.")]:
        part(page, "time").fill(str(time))
        expect(part(page, "beliefs")).to_have_text(belief)
        eye, *rim = points(page, ".cone")
        assert eye == pytest.approx((2 + time, 0), abs=0.01)
        assert max(x for x, _ in rim) == pytest.approx(reach, abs=0.01)
        assert math.degrees(math.atan2(rim[0][1], rim[0][0] - eye[0])) == pytest.approx(10)

    for kind in ("order", "route", "belief"):
        page.get_by_label(re.compile(f"^{kind} \\d")).press(" ")
    expect(page.locator(".event .text")).to_have_text([MARKUP] * 2)
    part(page, "events").press("End")
    expect(part(page, "event")).to_have_text(f"2.5 s, {MARKUP}: {MARKUP}")
    press(" ")
    expect(clock).to_have_text("3.0 of 3.0 s")
    expect(part(page, "play")).to_have_text("Play")
    assert (page.title(), page.locator("img").count()) == ("Recording - outwit", 0)


def test_a_threat_that_is_forgotten_leaves_the_beliefs(inspect):
    world = World(Level([Floor(shapely.box(0, -5, 20, 5))]), threads=False)
    guard = TacticalAgent(world, Actor((2, 0), (1, 0), fov=20), senses=Senses(memory=1))
    guard.threats = [thief := Actor((10, 4))]
    recording = world.record()
    guard.inform(thief, (10, 3))
    for _ in range(20):
        world.update(0.1)
    page = opened(inspect, recording)
    part(page, "agent").press("ArrowDown")
    for time, belief in [(0.5, "actor 1 was at (10.0, 3.0)"), (1.5, "Knows of no threat.")]:
        part(page, "time").fill(str(time))
        expect(part(page, "beliefs")).to_contain_text(belief)


def test_it_plays_in_a_notebooks_frame(browser, patrol):
    page = browser.new_page(viewport={"width": 900, "height": 760})
    page.set_content(patrol._repr_html_())
    frame = page.frame_locator("iframe")
    frame.get_by_role("button", name="Next").click()
    expect(part(frame, "clock")).to_have_text("0.5 of 3.0 s")
    page.close()


def test_simulate_writes_the_replay_of_hide_and_seek(inspect):
    options = "--option seconds=1 --option head_start=1 --option agents=2"
    command(f"simulate cover/standard --games 1 {options} --replay out.html")
    page = opened(inspect)
    names = [f"{kind} {n}" for kind, n in itertools.product(("hider", "seeker"), (1, 2))]
    expect(part(page, "agent").locator("option")).to_have_text(["everyone", *names])
    part(page, "events").press("Home")
    part(page, "events").press("Enter")
    expect(part(page, "outcome")).to_contain_text("It chose")
