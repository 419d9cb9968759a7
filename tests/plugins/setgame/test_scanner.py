import json
from collections import Counter

import numpy as np
import pytest

import outwit
from outwit.plugins.lab import simulate
from outwit.plugins.setgame import Board, Deck, RubberBand, Scanner, Session, context, find_sets

TIERS = {
    "Easy": (4, 8, 0.2, 0.1),
    "Medium": (2, 4, 0.1, 0.05),
    "Hard": (0.8, 2, 0.02, 0.02),
    "Expert": (0.3, 0.8, 0, 0.01),
}
KEYS = ("minDelaySec", "maxDelaySec", "missRate", "falseStartRate")
# The first three are a set that shares three features; the first and the last two share none.
CARDS = ["1RSD", "2RSD", "3RSD", "2GHV", "3POW"]


@pytest.fixture
def own(toolkit, tmp_path):
    """A pipeline file beside a file of these tiers."""

    def own(miss="skip", **tiers):
        table = {name: dict(zip(KEYS, values, strict=True)) for name, values in tiers.items()}
        (tmp_path / "tiers.json").write_text(json.dumps(table), encoding="utf-8-sig")
        settings = f'settings = {{ difficulty_file = "tiers.json", miss = "{miss}" }}'
        (tmp_path / "mine.toml").write_text(f'format = 1\nextends = "set/medium"\n{settings}')
        return toolkit.pipeline(tmp_path / "mine.toml")

    return own


def scanning(pipeline, cards=CARDS, difficulty=None, **options):
    scanner, found = Scanner(pipeline, tuple, **options), []
    scanner.start_scan(cards, difficulty, found.append)
    return scanner, found


@pytest.mark.parametrize("tier", TIERS)
def test_delays_misses_and_false_starts_match_the_tier(toolkit, tier):
    scanner, events, delays = Scanner(toolkit.pipeline("set/medium"), tuple), Counter(), []
    scanner.on_miss.append(lambda _: events.update(["miss"]))
    scanner.on_false_start.append(lambda _: events.update(["false start"]))
    for _ in range(4000):
        if scanner.state != "scanning":
            scanner.start_scan(CARDS, tier, lambda _: None)
        delays.append(scanner.time_left)
        scanner.tick(scanner.time_left)
    least, most, miss, false_start = TIERS[tier]
    quartiles = np.quantile(delays, [0, 0.25, 0.5, 0.75, 1])
    assert quartiles == pytest.approx(np.linspace(least, most, 5), abs=0.03 * (most - least))
    for count, trials, rate in (
        (events["false start"], 4000, false_start),
        (events["miss"], 4000 - events["false start"], miss),
    ):
        assert abs(count - trials * rate) <= 3.5 * (trials * rate * (1 - rate)) ** 0.5


def test_only_the_given_time_counts_and_the_states_follow(own):
    scanner, states = Scanner(own(Medium=(2, 2, 0, 0)), tuple), []
    scanner.tick(99)
    scanner.start_scan(CARDS, None, lambda _: states.append(scanner.state))
    for dt in (1.5, 0, 0.5, 0):
        scanner.tick(dt)
        states.append(scanner.state)
    assert states == ["scanning", "scanning", "found", "completed", "idle"]


def test_after_cancel_nothing_is_called(own):
    scanner, found = scanning(own(Medium=(2, 2, 0, 0)))
    scanner.cancel()
    scanner.cancel()
    scanner.tick(100)
    assert (scanner.state, found) == ("idle", [])


@pytest.mark.parametrize(("auto_restart", "state"), [(False, "idle"), (True, "scanning")])
def test_a_miss_claims_nothing(own, auto_restart, state):
    scanner, found = scanning(own(Medium=(1, 1, 1, 0)), auto_restart=auto_restart)
    scanner.tick(1)
    assert (scanner.state, found) == (state, [])


def test_a_false_start_is_an_event_and_then_a_new_timer(own):
    (scanner, found), reached = scanning(own(Medium=(3, 3, 0, 1))), []
    scanner.on_false_start.append(reached.append)
    scanner.tick(9)
    assert (scanner.state, scanner.time_left, found) == ("scanning", 3, [])
    assert reached[0] in CARDS


def test_a_set_that_has_left_the_board_is_not_claimed(own):
    board = list(CARDS)
    scanner, found = scanning(own(Medium=(1, 1, 0, 0)), board)
    board.remove("1RSD")
    scanner.tick(1)
    assert (scanner.state, found) == ("idle", [])


def test_with_no_set_it_goes_idle(toolkit):
    scanner, found = scanning(toolkit.pipeline("set/easy"), CARDS[1:], auto_restart=True)
    scanner.tick(100)
    assert (scanner.state, found) == ("idle", [])


def test_a_callback_may_start_the_next_scan_or_cancel(own):
    scanner = Scanner(own(Medium=(1, 1, 0, 0)), tuple)
    scanner.start_scan(
        CARDS, None, lambda _: scanner.start_scan(CARDS, None, lambda _: scanner.cancel())
    )
    scanner.tick(1)
    assert (scanner.state, scanner.time_left) == ("scanning", 1)
    scanner.tick(1)
    assert scanner.state == "idle"


def test_sets_are_found_once_a_scan_and_not_each_tick(own, monkeypatch):
    calls, real = [], context.set_rows
    monkeypatch.setattr(context, "set_rows", lambda *given: calls.append(1) or real(*given))
    scanner, found = scanning(own(Medium=(1, 1, 0, 0)))
    for _ in range(99):
        scanner.tick(1 / 60)
    assert (len(calls), len(found)) == (1, 1)


@pytest.mark.parametrize(("tiers", "delays"), [({"Medium": (7, 7, 0, 0)}, (7, 7)), ({}, (2, 4))])
def test_a_missing_tier_is_medium_with_a_warning(own, caplog, tiers, delays):
    scanner, _ = scanning(own(Easy=(9, 9, 0, 0), **tiers), difficulty="Hard")
    assert delays[0] <= scanner.time_left <= delays[1]
    assert "tiers.json: Medium is used for the unknown tier 'hard'" in caplog.text


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ((-1, 2, 0, 0), "Easy.minDelaySec: expected a delay of 0 or more, got -1"),
        ((1, 2, 1.5, 0), "Easy.missRate: expected a rate from 0 to 1, got 1.5"),
        ((3, 2, 0, 0), "Easy: minDelaySec, 3, is above maxDelaySec, 2"),
        ((1, 2, 0, "5%"), "Easy.falseStartRate: expected a number"),
    ],
)
def test_a_bad_tier_is_refused_by_name(own, values, message):
    with pytest.raises(outwit.InputError, match=f"tiers.json: {message}"):
        own(Easy=values)


class Obscurity(outwit.Scorer):
    def score(self, context, candidates):
        return [found.shared == 0 for found in candidates]


@pytest.mark.parametrize(
    ("scorers", "plain_share"), [([], 0.5), (["salience"], 1), ([Obscurity], 0)]
)
def test_scorers_change_what_it_claims(toolkit, scorers, plain_share):
    pipeline, claims = toolkit.pipeline("set/expert", scorers=scorers), []
    for seed in range(300):
        scanner, found = scanning(pipeline, seed=seed)
        scanner.tick(1)
        claims += found
    assert claims.count(("1RSD", "2RSD", "3RSD")) / len(claims) == pytest.approx(
        plain_share, abs=0.09
    )


def test_rubber_banding_never_makes_it_harder():
    easy, expert = RubberBand("Easy"), RubberBand("Expert")
    assert {easy.difficulty(lead) for lead in range(-3, 5)} == {"easy"}
    assert [expert.difficulty(lead) for lead in (-2, 2, 4, 2, 1, 2)] == [
        "expert",
        "medium",
        "easy",
        "easy",
        "medium",
        "medium",
    ]


@pytest.mark.parametrize("pair", [("medium", "easy"), ("hard", "medium"), ("expert", "hard")])
def test_each_tier_beats_the_one_below(toolkit, pair):
    assert (
        simulate([toolkit.pipeline(f"set/{name}") for name in pair], 30).win_rate(0).ci95[0] > 0.5
    )


class TestSession:
    def test_it_cancels_before_a_change_and_scans_only_a_stable_board(self, own, monkeypatch):
        session = Session([None, own(Medium=(2, 2, 0, 0))], deal_time=1)
        scanner, states, take = session.scanners[1], [], Board.take
        monkeypatch.setattr(
            Board, "take", lambda *given: states.append(scanner.state) or take(*given)
        )
        session.update(1.9)
        assert session.claim(0, find_sets(session.board.cards)[0])
        session.update(0.9)
        assert (states, session.state, scanner.state) == (["idle"], "dealing", "idle")
        with pytest.raises(outwit.OutwitError, match="while the game is dealing"):
            session.claim(0, session.board.cards[:3])
        session.update(2.05)
        assert session.scores == [1, 0]
        session.update(0.1)
        assert session.scores == [1, 1]

    def test_a_wrong_claim_costs_a_point_and_a_miss_is_followed_by_a_new_scan(self, own):
        session = Session([own("wrong_claim", Medium=(1, 1, 1, 0))], time_limit=5.5)
        before = list(session.board.cards)
        session.update(99)
        assert (session.scores, session.state, session.time, session.board.cards) == (
            [-5],
            "over",
            5.5,
            before,
        )

    def test_practice_waits_for_the_person(self):
        session = Session([None], deck=Deck(3))
        session.update(1e6)
        while session.state == "playing":
            session.claim(0, find_sets(session.board.cards)[0])
        assert 3 * session.scores[0] + len(session.board.cards) == 81

    def test_the_frame_rate_changes_nothing(self, toolkit):
        def scores(dt):
            session = Session([toolkit.pipeline("set/hard")] * 2, seed=5)
            while session.state != "over":
                session.update(dt)
            return session.scores, round(session.time, 6)

        assert scores(1 / 60) == scores(1000)

    def test_opponents_with_the_same_fixed_delay_share_the_sets(self, own):
        results = simulate([own(Medium=(1, 1, 0, 0))] * 2, 1)
        session = Session([own(Medium=(0, 0, 0, 0))] * 2)
        session.update(0)
        assert min(session.scores) > 4
        assert results.metrics["seconds"].mean == (81 - results.metrics["cards_left"].mean) / 3

    def test_a_rubber_band_slows_the_leader(self, toolkit):
        session = Session([None, toolkit.pipeline("set/expert")], rubber_band=True)
        while session.scores[1] < 3:
            session.update(0.01)
        assert session.scanners[1].time_left > 3.9
