"""Who sits where, and what is concluded. The figures are worked out on paper."""

import csv
import json
import math
import random
from collections import Counter

import attrs
import pytest
from click.testing import CliRunner

import outwit
from outwit.cli import main
from outwit.cli.results import write_csv
from outwit.plugins.lab import simulate
from outwit.plugins.lab.estimates import mean_of, rate_of
from outwit.plugins.lab.ratings import Meeting, ratings_of


@attrs.frozen
class Skill:
    skill: float = 0.0


def players(skills, play, seats=2):
    """Pipelines of a game in which `play(skills by seat, rng)` gives the scores."""

    class Toy(outwit.Domain):
        name, settings_type = "toy", Skill

        def simulate(self, pipelines, *, seed, options):
            scores = play([each.settings.skill for each in pipelines], random.Random(seed))
            return outwit.Outcome.of_scores(scores, {"deal": seed % 1000})

    class Plugin:
        @outwit.hookimpl
        def outwit_domains(self):
            return [Toy]

    Toy.seats = seats
    toolkit = outwit.Toolkit([Plugin()])
    return [toolkit.pipeline(domain="toy", settings={"skill": skill}) for skill in skills]


def luck(skills, rng):
    return [rng.random() for _ in skills]


def seatings(results, seats):
    return [tuple(r[f"seat_{s}_player"] for s in range(seats)) for r in results.records]


def run(line, status=0):
    result = CliRunner().invoke(main, ["simulate", *line.split()], catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result


def test_each_deal_is_played_from_every_seat_so_that_pure_luck_cancels():
    results = simulate(players([0, 0, 0], luck, seats=3), 30)
    assert (results.wins, results.ratings) == ((10, 10, 10), ())
    assert seatings(results, 3)[3:6] == [(0, 1, 2), (1, 2, 0), (2, 0, 1)]
    assert [record["deal"] for record in results.records[:4]] == [0, 0, 0, 1]
    assert set(Counter(record["deal_metric"] for record in results.records).values()) == {3}


def test_a_win_of_several_is_shared_and_a_tie_of_all_is_a_draw():
    results = simulate(players([1, 1, 0], lambda skills, _: skills, seats=3), 6)
    assert (results.wins, results.shared_wins, results.draws) == ((6, 6, 0), (6, 6, 0), 0)
    assert [seat.wins for seat in results.seats] == [4, 4, 4]
    results = simulate(players([1, 1, 1], lambda skills, _: skills, seats=3), 6)
    assert (results.wins, results.draws, results.records[0]["winner"]) == ((0, 0, 0), 6, None)


def test_a_round_robin_seats_every_pair_both_ways_and_rates_a_clean_sweep():
    entrants = players([0, 2, 1], lambda skills, _: skills)
    results = simulate(entrants, 12)
    assert Counter(seatings(results, 2)) == {
        (a, b): 2 for a in range(3) for b in range(3) if a != b
    }
    assert (results.played, results.wins) == ((8, 8, 8), (0, 8, 4))
    assert results.win_rate(2).mean == 0.5
    low, high, middle = (each.mean for each in results.ratings)
    assert (low, middle) == pytest.approx((-high, 0), abs=1e-6)
    assert 200 < high < 1000
    with pytest.raises(outwit.InputError, match="takes at least 6, not 5"):
        simulate(entrants, 5)


def test_partners_change_in_a_round_robin():
    results = simulate(players([0] * 5, luck, seats=4), 400)
    assert len({frozenset(table[::2]) for table in seatings(results, 4)}) == 10


def test_ratings_are_the_odds_on_the_elo_scale():
    # With the drawn game that is added, 74.5 of 99 becomes 75 of 100: odds of three to one.
    points = [1.0] * 74 + [0.5] + [0.0] * 24
    first, second = ratings_of([Meeting(n, 0, 1, p) for n, p in enumerate(points)], 2)
    assert first.mean == pytest.approx(200 * math.log10(3)) == pytest.approx(-second.mean)
    half = 1.96 * 200 / math.log(10) / math.sqrt(100 * 0.75 * 0.25)
    assert first.ci95[1] - first.mean == pytest.approx(half, rel=1e-3)


@pytest.mark.parametrize("repeats", [1, 3])
def test_the_intervals_of_ratings_hold_the_truth_even_if_a_deals_games_are_alike(repeats):
    truth, rng, hits = (-150, 0, 150), random.Random(1), 0
    for _ in range(200):
        meetings = []
        for deal, (a, b) in enumerate([(0, 1), (0, 2), (1, 2)] * 40):
            won = rng.random() < 1 / (1 + 10 ** ((truth[b] - truth[a]) / 400))
            meetings += [Meeting(deal, a, b, won)] * repeats
        found = ratings_of(meetings, 3)
        hits += sum(r.ci95[0] < t < r.ci95[1] for r, t in zip(found, truth, strict=True))
    assert 0.92 < hits / 600 < 0.98


def test_a_game_that_only_repeats_its_deal_does_not_narrow_an_interval():
    # Student's for 1 to 10 is 5.5 +- 2.2622 * sqrt(55 / 60); and Wilson's for 2 of 10.
    for repeats in (1, 2):
        numbers = [[n] * repeats for n in range(1, 11)]
        assert mean_of(numbers).ci95 == pytest.approx([3.3341, 7.6659], abs=1e-3)
        wins = [[n < 2] * repeats for n in range(10)]
        assert rate_of(wins).ci95 == pytest.approx([0.0567, 0.5098], abs=1e-4)


def test_a_real_deck_beats_forty_mountains_whoever_plays_it(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "=hills.txt").write_text("40 Mountain\n")
    decks = "--option deck=red --option other_deck==hills.txt"
    found = json.loads(
        run(f"cards/allround cards/allround --games 8 {decks} --json --csv g.csv").stdout
    )
    assert [(s["name"], s["wins"]) for s in found["seats"]] == [("red", 8), ("=hills.txt", 0)]
    assert [player["wins"] for player in found["players"]] == [4, 4]
    rows = list(csv.DictReader((tmp_path / "g.csv").read_text("utf-8-sig").splitlines()))
    assert {(row["seat_1_name"], row["seat_0_won"]) for row in rows} == {("'=hills.txt", "True")}
    # Each deck has the first turn in some deals.
    assert {row["starter_won"] for row in rows} == {"0.0", "1.0"}


def test_a_round_robin_is_the_same_on_two_workers(toolkit):
    entrants = [toolkit.pipeline(f"cards/{name}") for name in ("allround", "random", "random")]
    results = simulate(entrants, 6)
    assert results == simulate(entrants, 6, workers=2)
    assert (results.played, len(results.ratings)) == ((4, 4, 4), 3)


def test_a_game_for_any_number_seats_them_all_and_rates_them():
    line = "memory/easy memory/hard memory/perfect --games 9 --option pairs=5"
    found = json.loads(run(f"{line} --json").stdout)
    assert len(found["seats"]) == 3
    assert all(each["games"] == 9 and each["rating"]["ci95"] for each in found["players"])
    assert "rating" in run(line).stdout


def test_text_stays_text_in_a_spreadsheet(tmp_path):
    texts = ["=1+1", " @a", "-b", "+c", "1-2", "\t=d", 'é,"f";=g', "h\n=i"]
    write_csv(path := tmp_path / "a.csv", [{"=key": text, "n": -1.5} for text in texts])
    header, *rows = csv.reader(path.read_text("utf-8-sig").splitlines())
    assert (header, {row[1] for row in rows}) == (["'=key", "n"], {"-1.5"})
    wanted = ["'=1+1", "' @a", "'-b", "'+c", "'1-2", "'\\t=d", 'é,"f";=g', "h\\n=i"]
    assert [row[0] for row in rows] == wanted


def test_a_csv_file_is_checked_before_any_game(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert "must end in .csv" in run("--csv mine.toml memory/easy", status=2).stderr
    assert "no such folder" in run("memory/easy --games 99999999 --csv a/b.csv", status=2).stderr
