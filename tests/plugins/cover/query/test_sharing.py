"""Runs that share a context, a router or a level agree with a run alone."""

import itertools
import multiprocessing
import os
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from outwit.plugins.cover import Actor, Level
from outwit.plugins.space.kernels import decorators, kernel
from outwit.plugins.space.navigation import router as routers
from outwit.plugins.space.navigation.baking import doors
from outwit.plugins.space.navigation.searching import search
from tests.scenes import agent_in, block, field, random_level, shared_toolkit, walkable_points

LEVEL = random_level(np.random.default_rng(0), count=120, size=80)
RECIPES = [
    ["visibility", "path_safety", "reachability"],
    ["stays_hidden", {"use": "reachability", "weight": -1}],
    ["reach_first", "distance"],
]


@pytest.fixture(scope="module")
def points():
    return walkable_points(np.random.default_rng(1), LEVEL, 0.4, 60)


@pytest.fixture(scope="module")
def pipelines():
    keys = {"domain": "cover", "providers": ["navmesh_ring"]}
    return [shared_toolkit().pipeline(scorers=scorers, **keys) for scorers in RECIPES]


def context_at(points, row, pipelines):
    agent = agent_in(LEVEL, points[row], [Actor(points[row + 1], velocity=(2, 0))])
    agent.pipeline = pipelines[0]
    return agent.context()


@pytest.fixture
def eager_threads():
    usual = sys.getswitchinterval()
    sys.setswitchinterval(1e-6)
    with ThreadPoolExecutor(4) as pool:
        yield pool
    sys.setswitchinterval(usual)


def test_runs_that_take_turns_on_a_context_agree_with_a_run_alone(points, pipelines):
    for row in range(10):
        expected = [each.run(context_at(points, row, pipelines)).best for each in pipelines]
        context = context_at(points, row, pipelines)
        runs, found = dict(enumerate(each.steps(context) for each in pipelines)), {}
        while len(found) < len(runs):
            for number in runs.keys() - found.keys():
                try:
                    next(runs[number])
                except StopIteration as end:
                    found[number] = end.value.best
        assert [found[number] for number in runs] == expected


def test_threads_that_share_a_context_agree_with_a_run_alone(points, pipelines, eager_threads):
    for row in range(30):
        expected = [each.run(context_at(points, row, pipelines)).best for each in pipelines]
        shared = itertools.repeat(context_at(points, row, pipelines))
        found = eager_threads.map(lambda each, context: each.run(context), pipelines * 2, shared)
        assert [decision.best for decision in found] == expected * 2


def test_a_winner_has_the_same_route_whether_it_is_kept_from_scoring_or_found_again(
    points, pipelines
):
    for row, pipeline in itertools.product(range(30), pipelines):
        context = context_at(points, row, pipelines)
        assert pipeline.run(context, top=2).best == pipeline.run(context).best


def test_a_point_that_was_snapped_stays_where_it_is():
    navigation, anywhere = LEVEL.navigation(), np.random.default_rng(2).uniform(0, 80, (2000, 2))
    snapped = navigation.nearest(anywhere, 10.0)[0]
    assert np.count_nonzero((snapped[:, :2] != anywhere).any(axis=1)) > 100
    assert navigation.snap(snapped)[0].tolist() == snapped.tolist()


def test_threads_share_a_router_that_keeps_outgrowing_its_memory(
    points, monkeypatch, eager_threads
):
    expected = LEVEL.navigation().router(points[0]).to(points)
    monkeypatch.setattr(routers, "_FIRST_CAPACITY", 8)
    router = Level(LEVEL.floors, LEVEL.obstacles).navigation().router(points[0])
    found = list(eager_threads.map(router.to, points))
    assert [each.path(0) for each in found] == [expected.path(n) for n in range(len(points))]


def test_a_search_that_was_interrupted_is_not_carried_on(points, monkeypatch):
    def interrupted(network, frontier, *_):
        frontier.counts[:] = 0
        raise KeyboardInterrupt

    expected = LEVEL.navigation().router(points[0]).to(points)
    router = LEVEL.navigation().router(points[0])
    earlier = router.to(points[1])
    with monkeypatch.context() as patch:
        patch.setattr(search, "resolve", interrupted)
        with pytest.raises(KeyboardInterrupt):
            router.to(points)
    assert router.to(points).lengths.tolist() == expected.lengths.tolist()
    assert earlier.path(0) == expected.path(1)


def ends_in_a_child(work):
    child = multiprocessing.get_context("fork").Process(target=work)
    child.start()
    child.join(60)
    child.kill()
    return child.exitcode == 0


forking = pytest.mark.skipif(not hasattr(os, "fork"), reason="this system cannot fork")


@forking
@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
@pytest.mark.parametrize("stage", ["baking", "searching"])
def test_a_child_that_is_forked_while_another_thread_works_can_do_that_work(stage, monkeypatch):
    level, parent = field(block(4, -3, 5, 3)), os.getpid()
    router = level.navigation(0).router((0, 0))
    is_inside, may_go_on = threading.Event(), threading.Event()
    owner, name = (doors, "islands_of") if stage == "baking" else (search, "resolve")
    usual = getattr(owner, name)

    def held_up(*arguments):
        if os.getpid() == parent:
            is_inside.set()
            may_go_on.wait()
        return usual(*arguments)

    def work():
        level.navigation(0.3)
        assert router.to([(9, 0)]).lengths.tolist() == [11.0]

    monkeypatch.setattr(owner, name, held_up)
    (thread := threading.Thread(target=work)).start()
    try:
        assert is_inside.wait(60)
        assert ends_in_a_child(work)
    finally:
        may_go_on.set()
        thread.join()


@kernel
def doubled(number):
    return 2 * number


@forking
@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_a_child_that_is_forked_while_another_thread_compiles_can_compile():
    is_inside = threading.Event()

    def compile_slowly():
        with decorators._compiling:
            is_inside.set()
            threading.Event().wait(0.3)

    def work():
        assert doubled(2) == 4

    threading.Thread(target=compile_slowly).start()
    assert is_inside.wait(60)
    assert ends_in_a_child(work)
