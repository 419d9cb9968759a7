"""Searches that share a frame's budget."""

import gc
import itertools
import math
import threading
import weakref

import numpy as np
import pytest
import shapely

import outwit
from outwit.plugins.agents.perception.tracking import Track
from outwit.plugins.agents.scheduling import budget as budgeting
from outwit.plugins.agents.scheduling.job import Job
from outwit.plugins.agents.scheduling.request import Query
from outwit.plugins.cover import Actor, Floor, Hazard, Level, Obstacle, Senses, TacticalAgent, World
from tests.scenes import shared_toolkit

LEVEL = Level(
    [Floor(shapely.box(0, 0, 50, 50))],
    [Obstacle(shapely.box(x, 20, x + 3, 21)) for x in (5, 20, 35)],
)


def crowd(count, pipeline=None, **options):
    pipeline = pipeline or shared_toolkit().pipeline("cover/standard", providers=["navmesh_ring"])
    world, threat = World(LEVEL, seed=3, **options), Actor((25, 45))
    agents = [TacticalAgent(world, Actor((3 + 2 * each, 25)), pipeline) for each in range(count)]
    for agent in agents:
        agent.threats = [threat]
    return world, agents


def frames_taken(world, searches, **budget):
    taken = {}
    for frame in range(1, 5000):
        world.update(0.0, **budget)
        taken |= {row: frame for row, s in enumerate(searches) if s.done and row not in taken}
        if len(taken) == len(searches):
            break
    return [taken[row] for row in range(len(searches))]


def test_a_budget_of_work_is_repeatable_and_changes_no_result():
    runs = []
    for budget in (500, 500, 2000):
        world, agents = crowd(8, threads=False)
        expected = [agent.top_hiding_spots(1) for agent in agents]
        searches = [agent.top_hiding_spots_async(1) for agent in agents]
        runs.append(frames_taken(world, searches, budget_work=budget))
        assert [search.result for search in searches] == expected
    assert runs[0] == runs[1] == sorted(runs[0])
    assert runs[0][0] > 1
    assert max(runs[0]) / max(runs[2]) == pytest.approx(4, rel=0.25)


def test_neither_a_huge_search_nor_many_of_one_agent_hold_the_others_up(toolkit):
    world, (greedy, huge, modest) = crowd(3, threads=False)
    scorers = [{"use": "visibility", "id": f"look {each}"} for each in range(80)]
    settings = {"candidates_per_provider": 3000}
    huge.pipeline = toolkit.pipeline(
        domain="cover", providers=["navmesh_ring"], scorers=scorers, settings=settings
    )
    searches = [greedy.top_hiding_spots_async() for _ in range(40)]
    searches += [huge.top_hiding_spots_async(3000), modest.top_hiding_spots_async()]
    *_, last_greedy, last_huge, first_modest = frames_taken(world, searches, budget_work=5000)
    assert 4 * first_modest < min(last_greedy, last_huge)


def test_a_budget_of_time_stops_at_the_first_step_past_it(monkeypatch):
    world, agents = crowd(3, threads=False)
    clock, steps = itertools.count(), []
    searches = [agent.retreat_to_hide_async() for agent in agents]
    plain = Job.step
    monkeypatch.setattr(Job, "step", lambda s: steps.append(1) or plain(s))
    monkeypatch.setattr(
        budgeting, "time", type("Clock", (), {"perf_counter": lambda: next(clock) / 1000})
    )
    world.update(0.01, budget_ms=0)
    world.update(0.01, budget_ms=3.5)
    assert len(steps) == 4
    world.update(0.01, budget_work=math.inf)
    assert all(search.result for search in searches)


def test_after_a_budgeted_frame_searches_run_on_the_games_thread(toolkit):
    threads = set()

    class Where(outwit.Scorer):
        domain = "cover"

        def score(self, context, candidates):
            threads.add(threading.current_thread())
            return np.zeros(len(candidates))

    world, [agent] = crowd(1, toolkit.pipeline("cover/default", scorers=[Where]))
    world.update(0.01, budget_ms=4)
    search = agent.retreat_to_hide_async()
    world.update(0.01, budget_work=1)
    assert agent.is_searching
    assert search.wait() is agent.current_hiding_spot
    assert threads == {threading.current_thread()}


def test_a_cancelled_search_delivers_nothing_and_a_chain_of_them_does_not_hang():
    world, (quitter, restless) = crowd(2, threads=False)
    cancelled, found = quitter.retreat_to_hide_async(), []
    restless.on_search_success += [found.append, lambda _: restless.retreat_to_hide_async()]
    restless.retreat_to_hide_async()
    world.update(0.01, budget_work=1)
    cancelled.cancel()
    for _ in range(3):
        world.update(0.01, budget_work=math.inf)
    assert (len(found), quitter.current_hiding_spot) == (3, None)
    with pytest.raises(outwit.InputError, match="budget_ms"):
        world.update(0.01, budget_ms=-1)


def test_by_default_a_frame_does_a_bounded_share_in_proportion_to_its_length():
    last = {}
    for dt in (0, 1 / 60, 1 / 15):
        world, agents = crowd(20)
        searches = [agent.top_hiding_spots_async(1) for agent in agents for _ in range(3)]
        last[dt] = next(
            n for n in range(1, 999) if world.update(dt) or all(s.done for s in searches)
        )
    assert last[0] == last[1 / 60] > 15
    assert last[1 / 60] / last[1 / 15] == pytest.approx(4, rel=0.2)


def test_a_lone_search_gets_no_more_of_a_frame_for_the_idle_agents_about_it():
    def frames(idle):
        world, [agent] = crowd(1, shared_toolkit().pipeline("cover/tactical"), threads=False)
        agent.threats = [Actor((4 * n, 45)) for n in range(1, 12)]
        for n in range(idle):
            TacticalAgent(world, Actor((1 + n % 40, 1 + n // 40)))
        return frames_taken(world, [agent.top_hiding_spots_async()])[0]

    assert frames(200) == frames(0) > 1


def test_routes_round_hazards_and_rays_to_more_threats_cost_more():
    frames = []
    for hazards, threats in ((0, 1), (3, 1), (0, 12)):
        world, [agent] = crowd(1)
        world.add(*(Hazard((6 + 4 * n, 28), radius=2) for n in range(hazards)))
        agent.threats = [Actor((25 + n, 45)) for n in range(threats)]
        frames += frames_taken(world, [agent.top_hiding_spots_async(1)], budget_work=100)
    assert frames[0] < min(frames[1:])


def test_a_search_from_inside_a_hazard_costs_more_than_one_from_beside_it():
    frames = []
    for centre in ((3, 31), (3, 26)):
        world, [agent] = crowd(1, "cover/fight", threads=False)
        world.add(Hazard(centre, radius=4))
        frames += frames_taken(world, [agent.top_hiding_spots_async(1)], budget_work=100)
    assert frames[1] > 1.5 * frames[0]


@pytest.mark.parametrize("ending", ["wait", "cancel"])
@pytest.mark.parametrize("threads", [False, True])
def test_a_search_is_freed_without_the_garbage_collector(threads, ending, monkeypatch):
    world, [agent] = crowd(1, threads=threads)
    contexts, steps = [], Query.steps
    monkeypatch.setattr(
        Query, "steps", lambda q: contexts.append(weakref.ref(q.context)) or steps(q)
    )
    gc.disable()
    try:
        search = agent.top_hiding_spots_async()
        world.system("searches").wait()
        world.update(0, budget_work=1)
        getattr(search, ending)()
        del search
        world.update(0.1)
        world.update(0.1)
        assert [each() for each in contexts] == [None]
    finally:
        gc.enable()


def test_a_long_lost_threat_is_tracked_a_little_in_each_frame(monkeypatch):
    world, threat = World(LEVEL, threads=False), Actor((500, 500))
    guard = TacticalAgent(world, Actor((5, 5), view_range=8), senses=Senses())
    guard.threats = [threat]
    guard.inform(threat, (40, 40))
    for _ in range(60):
        world.update(0.25)
    per_frame, advance = [0], Track.advance

    def counted(*arguments):
        per_frame[-1] += 1
        return advance(*arguments)

    monkeypatch.setattr(Track, "advance", counted)
    search = guard.reposition_async("cover/search")
    while not search.done:
        per_frame.append(0)
        world.update(1 / 60)
    assert search.result is not None
    assert sum(per_frame) >= 59
    assert max(per_frame) <= 12
