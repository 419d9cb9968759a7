import json
import math

import numpy as np
import pytest
from PIL import Image, ImageChops

from outwit.plugins.cover import CoverNode
from outwit.plugins.cover.hide_and_seek.arena import Arena
from outwit.plugins.cover.hide_and_seek.episode import Episode
from outwit.plugins.cover.hide_and_seek.options import CoverOptions
from outwit.plugins.cover.hide_and_seek.patrolling_seeker import PatrollingSeeker
from outwit.plugins.lab import simulate
from tests.commands import command
from tests.data import DATA, needs_data
from tests.scenes import block, field, shared_toolkit

STAY = {"domain": "cover", "providers": ["current_position"]}


def staged(monkeypatch, level, agent, seeker, pipeline, **options):
    """An episode with one agent and one seeker, who faces along x, played to its end."""
    monkeypatch.setattr(CoverOptions, "arena", lambda *_: Arena.of(level))
    monkeypatch.setattr(Arena, "starts", lambda *_: np.array([[agent], [seeker]], float))
    episode = Episode(shared_toolkit().pipeline(pipeline), CoverOptions(**options), seed=1)
    episode.seekers[0].actor.forward = (1, 0)
    for _ in range(episode.frames):
        episode.step()
    return episode


def test_one_that_stands_in_the_open_is_seen_throughout_and_run_down(monkeypatch):
    episode = staged(monkeypatch, field(), (20, 0, 0), (0, 0, 0), STAY, head_start=1, seconds=4)
    assert episode.metrics() == {"time_seen": 1, "time_to_cover": 5, "distance_walked": 0}
    assert episode.seekers[0].actor.position == pytest.approx((4 * 2.5, 0, 0))


def test_one_that_runs_behind_a_wall_is_seen_until_it_is_there(monkeypatch):
    # The shadow's edge crosses x = 10 at y = 2, which is 7 m of its 9: two seconds.
    level = field(block(5, -1, 6, 1), markers=[CoverNode((10, 0))])
    hider = {"domain": "cover", "providers": ["cover_node"]}
    rules = {"head_start": 0, "seconds": 4, "chase_speed": 1e-6, "fov": 360}
    metrics = staged(monkeypatch, level, (10, 9, 0), (0, 0, 0), hider, **rules).metrics()
    assert metrics["time_seen"] == pytest.approx(2 / 4, abs=0.03)
    assert metrics["time_to_cover"] == pytest.approx(9 / 3.5, abs=0.1)
    assert metrics["distance_walked"] == pytest.approx(9)


def test_a_seeker_goes_to_where_it_lost_its_quarry_and_then_patrols_there():
    options, origin = CoverOptions(), np.zeros(3)
    seeker = PatrollingSeeker(Arena.of(field()), origin, origin, options, np.random.default_rng(0))
    seeker.step(1, [np.array([25.0, 0, 0])])
    for _ in range(9):
        seeker.step(1, [])
    assert seeker.actor.position == pytest.approx((25, 0, 0))
    places = [seeker.step(1, []) or seeker.actor.position.copy() for _ in range(100)]
    assert not seeker.is_chasing
    assert math.dist(*places[:2]) == pytest.approx(0.6 * 2.5)
    assert 4 < max(math.dist(place, (25, 0, 0)) for place in places) <= 20


def test_every_pipeline_meets_the_same_seekers(toolkit):
    players, options = [toolkit.pipeline("cover/standard")] * 2, {"seconds": 6, "agents": 2}
    results = simulate(players, 3, options=options)
    assert results.draws == 3
    assert results.player_metrics[0] == simulate(players[:1], 3, options=options).metrics


@needs_data
def test_the_default_is_seen_half_as_long_as_the_standard_on_maps_it_was_not_fitted_on():
    seen = np.zeros(2)
    for name in ("da2/ht_chantry", "dao/den520d", "sc1/Aftershock"):
        line = "simulate cover/default cover/standard --games 12 --json --option"
        printed = json.loads(command(line, f"level={DATA}/movingai/{name}.map").stdout)
        seen += [each["metrics"]["time_seen"]["mean"] for each in printed["players"]]
    assert 0 < seen[0] <= 0.5 * seen[1]


def test_a_replay_is_the_first_game_at_its_own_pace(tmp_path):
    line = "simulate cover/default --games 1 --option seconds=2 --option head_start=1 --replay"
    command(line, tmp_path / "game.gif")
    with Image.open(tmp_path / "game.gif") as gif:
        first, milliseconds = gif.convert("RGB"), 0
        for frame in range(gif.n_frames):
            gif.seek(frame)
            milliseconds += gif.info["duration"]
        assert milliseconds == 3000
        assert ImageChops.difference(first, gif.convert("RGB")).getbbox()[3] > gif.height / 4


def test_a_missing_level_is_named():
    assert (
        "nowhere.tmx"
        in command("simulate cover/default --option level=nowhere.tmx", status=2).stderr
    )
