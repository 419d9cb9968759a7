import asyncio
import threading

import numpy as np
import pytest

import outwit
from outwit.plugins.cover import Hits, Sight, World
from tests.scenes import agent_in, block, field, listen, random_level, walkable_points


class Gate(outwit.Scorer):
    """Holds a search up until the test lets it go, and notes its thread."""

    def __init__(self, fails=False):
        vars(self).update(
            entered=threading.Event(), go=threading.Event(), threads=set(), fails=fails
        )

    def score(self, context, candidates):
        self.threads.add(threading.get_ident())
        self.entered.set()
        assert self.go.wait(20)
        if self.fails:
            raise RuntimeError("no good")
        return np.zeros(len(candidates))


def held_up(gate, world=None):
    place = world or field(block(4, -2, 5, 2))
    return agent_in(place, (0, 4), [(-10, 0)], pipeline="cover/default", scorers=[gate])


def until_done(agent):
    while agent.is_searching:
        agent.world.update(0)


@pytest.mark.parametrize("preset", ["default", "flanker", "coward", "hunter", "tactical"])
def test_synchronous_and_asynchronous_searches_agree(preset):
    rng = np.random.default_rng(8)
    level = random_level(rng, count=25)
    at, *threats = walkable_points(rng, level, 0.4, 3)
    now, later = (agent_in(level, at, threats, pipeline=f"cover/{preset}") for _ in range(2))
    for _ in range(3):
        best = now.top_hiding_spots(3)
        assert later.top_hiding_spots_async(3).wait() == best
        assert now.retreat_to_hide() == later.retreat_to_hide_async().wait() == best[0]


def test_it_runs_on_a_worker_over_a_snapshot_and_delivers_in_update():
    gate, threads = Gate(), []
    agent = held_up(gate)
    agent.on_search_success.append(lambda _: threads.append(threading.get_ident()))
    search = agent.retreat_to_hide_async()
    assert gate.entered.wait(20)
    agent.world.update(0.1, budget_work=0)
    agent.threats[0].position, agent.actor.position = (30, 0), (0, 5)
    assert (agent.is_searching, search.done, threads) == (True, False, [])
    gate.go.set()
    until_done(agent)
    assert threads == [threading.get_ident()]
    assert threading.get_ident() not in gate.threads
    assert search.result.position[0] > 5
    assert agent.route.points[0].tolist() == [0, 5, 0]


@pytest.mark.parametrize("how", ["cancel_search", "stop_and_clear", "remove", "supersede"])
def test_a_cancelled_or_superseded_search_delivers_nothing(how):
    gate = Gate()
    agent = held_up(gate)
    first = agent.retreat_to_hide_async()
    assert gate.entered.wait(20)
    events = listen(agent)
    commands = {
        "remove": lambda: agent.world.remove(agent),
        "supersede": agent.retreat_to_hide_async,
    }
    (commands.get(how) or getattr(agent, how))()
    gate.go.set()
    agent.world.update(0)
    until_done(agent)
    assert (first.cancelled, first.wait()) == (True, None)
    expected = ["search_started", "search_success", "route_changed"] if how == "supersede" else []
    assert [name for name, *_ in events] == expected


def test_it_can_be_awaited_and_a_cancelled_task_cancels_it():
    gate = Gate()
    agent = held_up(gate)

    async def game():
        with pytest.raises(TimeoutError):
            await asyncio.wait_for(agent.retreat_to_hide_async(), 0.02)
        assert not agent.is_searching
        gate.go.set()
        return await asyncio.gather(agent.top_hiding_spots_async(2), agent.retreat_to_hide_async())

    best, spot = asyncio.run(game())
    assert (len(best), spot) == (2, agent.current_hiding_spot)
    assert spot.hidden


@pytest.mark.parametrize("how", ["now", "update", "wait"])
def test_a_scorer_that_raises_reaches_the_caller_and_leaves_the_agent_usable(how, toolkit):
    gate = Gate(fails=True)
    gate.go.set()
    agent = held_up(gate)
    calls = {
        "now": agent.retreat_to_hide,
        "update": lambda: (agent.retreat_to_hide_async(), until_done(agent)),
        "wait": lambda: agent.retreat_to_hide_async().wait(),
    }
    with pytest.raises(outwit.ComponentError, match="no good"):
        calls[how]()
    assert not agent.is_searching
    agent.pipeline = toolkit.pipeline("cover/default")
    assert agent.retreat_to_hide_async().wait().hidden


class Curtain(Sight):
    """An engine in which a slab from x = 4 to 5, of any height, is all that blocks sight."""

    def __init__(self):
        self.threads = set()

    def clear(self, origins, targets, *, blocks="sight", layers=None):
        return ~self.cast(origins, targets).hit

    def cast(self, origins, targets, *, blocks="sight", layers=None):
        self.threads.add(threading.get_ident())
        start, end = origins[:, 0], targets[:, 0]
        east, west = (start < 4) & (end >= 4), (start > 5) & (end <= 5)
        share = np.where(east, 4 - start, 5 - start) / np.where(east | west, end - start, 1)
        distance = np.where(east | west, share * np.linalg.norm(targets - origins, axis=1), np.inf)
        return Hits(distance, np.outer(west * 1.0 - east, (1, 0, 0)), np.full(len(start), -1))


@pytest.mark.parametrize("thread_safe", [False, True])
def test_a_games_own_sight_runs_on_its_thread_unless_declared_safe(thread_safe):
    sight = Curtain()
    sight.thread_safe = thread_safe
    agent = agent_in(World(field(), sight=sight), (0, 0), [(-10, 0)], pipeline="cover/standard")
    agent.retreat_to_hide_async()
    agent.world._systems.scheduler.wait()
    until_done(agent)
    assert agent.current_hiding_spot.position[0] == pytest.approx(5.6)
    assert (sight.threads == {threading.get_ident()}) != thread_safe


def test_a_games_own_sight_is_checked():
    sight = Curtain()
    sight.clear = lambda *_, **__: [True]
    agent = agent_in(World(field(), sight=sight), (0, 0), [(10, 0)])
    with pytest.raises(
        outwit.InputError, match=r"sight service: clear has the shape \(1,\), not \(2,\)"
    ):
        agent.world.update(0.1)
