import itertools
import math

import numpy as np
import pytest
from PIL import Image

import outwit
from outwit.plugins.cover import Actor, Level, Squad, World
from outwit.plugins.cover.hide_and_seek.arena import Arena
from outwit.plugins.cover.hide_and_seek.episode import Episode
from outwit.plugins.cover.hide_and_seek.options import CoverOptions
from outwit.plugins.cover.plot import plot_decision, plot_replay
from tests.data import ROOT
from tests.scenes import agent_in, block, field, random_level, score, slab
from tests.stealth import Manhunt, guard_in, preset

SCENARIO = ROOT / "tests/samples/search-1.toml"


def test_discovery_is_the_chance_in_sight_less_what_an_ally_covers():
    level, threats = field(block(-1, 2, 1, 3)), [(0, 0), (40, 40)]
    places = [(0, 0), (6, 0), (0, 6), (13, 0)]
    assert score("discovery", agent_in(level, (9, 9), threats), places) == [0.5, 0.375, 0, 0]
    helped = agent_in(level, (9, 9), threats, allies=[(0, -12)])
    assert score("discovery", helped, places[:1], overlap=0.2) == [pytest.approx(0.5 * 0.4)]
    assert score("discovery", helped, places[:1], overlap=1, spacing=24) == [0.5 * 0.25]


@pytest.mark.parametrize("age", [0, 10])
def test_a_squad_goes_to_different_places(age):
    world, player = World(field()), Actor((-999, 0))
    guards = [guard_in(world, player, Actor((-20, y), view_range=15)) for y in range(3)]
    Squad(guards)
    assert guards[0].reposition("cover/search") is None
    for guard in guards:
        guard.inform(player, (0, 0), age=age)
    spots = [guard.reposition("cover/search").position for guard in guards]
    assert min(math.dist(*pair) for pair in itertools.combinations(spots, 2)) > 5


def test_a_guard_tries_each_room_and_then_the_bush():
    walls = [block(x, 4, x + 0.2, 12) for x in (8, 16, 24)]
    walls += [block(x + 1.2, 4, x + 8, 4.2) for x in (0.2, 8.2, 16.2, 24.2)]
    level = Level([slab(0, 0, 32, 12)], [*walls, block(29, 9, 32, 12, blocks={"sight"})])
    guard = guard_in(level, player := Actor((31, 11)), Actor((1, 2), view_range=15))
    guard.inform(player, (12, 2))
    while not guard.belief(player).is_visible and guard.world.time < 60:
        assert guard.is_moving or guard.reposition("cover/search")
        guard.world.update(0.1)
    assert guard.world.time < 60


def test_searching_beats_wandering():
    arena = Arena.of(random_level(np.random.default_rng(0), count=150, size=100))
    searching, wandering = (
        sum(Manhunt(arena, seed).seconds_to_find(how) for seed in range(8))
        for how in (Manhunt.search, Manhunt.wander)
    )
    assert searching < 0.7 * wandering


def test_a_scenario_gives_senses_beliefs_and_noises(toolkit, tmp_path):
    def known(*changes):
        text = SCENARIO.read_text().replace("../..", ROOT.as_posix())
        for old, new in zip(changes[::2], changes[1::2], strict=True):
            text = text.replace(old, new)
        (file := tmp_path / "scenario.toml").write_text(text)
        return toolkit.scenario(preset("cover/search"), file).threat_positions[:, :2].tolist()

    assert known() == [[18, 20]]
    assert known("age = 5", "age = 61") == []
    assert known("[45, 5]", "[12, 15]") == [[12, 15]]
    assert 0 < math.dist(known("loudness = 4", "loudness = 7")[1], (2, 10)) < 1.3
    (tmp_path / "deaf.toml").write_text("format = 1\nhearing = 0")
    assert len(known("loudness = 4", "loudness = 7", "senses = ", "senses = 'deaf.toml' #")) == 1
    for change, message in [
        (("threat = 0", "threat = 2"), r"beliefs\[0\].threat: there is no threat 2"),
        (("memory", "memmory"), "senses: unknown key 'memmory'.*'memory'"),
        (("senses =", "#"), "for an agent with senses"),
    ]:
        with pytest.raises(outwit.InputError, match=message):
            known(*change)


def test_a_plot_shows_the_view_the_belief_and_the_whereabouts(toolkit, tmp_path):
    pipeline = preset("cover/search")
    plot_decision(pipeline.run(toolkit.scenario(pipeline, SCENARIO)), tmp_path / "a.svg")
    drawing = (tmp_path / "a.svg").read_text()
    assert all(f">{label}<" in drawing for label in ("its view", "last known", "whereabouts"))


def test_seekers_that_search_count_first_and_then_find_one_who_stands_still(toolkit, tmp_path):
    idle = toolkit.pipeline(domain="cover", providers=["current_position"], scorers=["distance"])
    episode = Episode(idle, CoverOptions(seeking="search", head_start=2), seed=3)
    starts = episode.world.positions.copy()
    for _ in range(20):
        episode.step()
    assert (episode.world.positions == starts).all()
    for _ in range(250):
        episode.step()
    assert episode.is_seen.all()
    assert any(seeker.is_chasing for seeker in episode.seekers)

    short = Episode(idle, CoverOptions(seeking="search", head_start=2, seconds=0.1), seed=3)
    plot_replay(short, "", tmp_path / "a.gif")
    with Image.open(tmp_path / "a.gif") as replay:
        purples = []
        for frame in (0, replay.n_frames - 1):
            replay.seek(frame)
            red, green, blue = np.asarray(replay.convert("RGB"), int).T
            purples.append(((blue > green + 50) & (red > green + 20)).sum())
    assert purples[1] > purples[0] + 200
