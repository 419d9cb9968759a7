"""Agents take ladders, drops and jumps in turn. Judged from positions alone."""

import json
import os

import numpy as np
import pytest

from outwit.plugins.cover import Actor, Level, Link, Squad, TacticalAgent, World
from tests.scenes import slab

SEEDS = int(os.environ.get("OUTWIT_LEVELS", "12"))
# The link's ends, the height of the far floor, and where that floor begins.
KINDS = {
    "ladder": ((10, 5, 0), (10, 5, 4), 4, 10),
    "stairs": ((8, 5, 0), (13, 5, 3), 3, 12),
    "jump": ((9.5, 5, 0), (14.5, 5, 0), 0, 14),
    "ledge": ((9.4, 5, 0), (10.6, 5, 1), 1, 10),
}


def two_floors(kind="ladder", width=10, more=()):
    start, end, z, x = KINDS[kind]
    low, high = 5 - width / 2, 5 + width / 2
    floors = [slab(-6, low, 10, high), slab(x, low, 30, high, z)]
    return Level(floors, links=[Link(start, end), *more]), z


def send(world, start, goal=None, moves=True, **body):
    agent = TacticalAgent(world, Actor(start, height=1.8, **body), moves=moves)
    assert goal is None or agent.move_to(goal)
    return agent


class Game:
    """Plays a world, moves its sprites, and keeps the deepest overlap and who was stuck."""

    def __init__(self, world, rate=30, steering="velocity"):
        self.world, self.dt, self.steering = world, 1 / rate, steering
        self.overlap, self.stuck, self.most_on_link = 0.0, set(), 0
        self.players, self.climbing = [], {}

    def play(self, seconds, until_still=True):
        for _ in range(round(seconds / self.dt)):
            self.frame()
            if until_still and not any(agent.is_moving for agent in self.world.agents):
                break
        return self

    def frame(self):
        self.world.update(self.dt)
        agents = self.world.agents
        for agent in agents:
            if not agent.moves:
                self.move_sprite(agent)
        self.stuck |= {agent.id for agent in agents if agent.is_stuck}
        self.most_on_link = max(self.most_on_link, sum(agent.is_on_link for agent in agents))
        actors = [*(agent.actor for agent in agents), *self.players]
        feet = np.array([*self.world.positions, *(each.position for each in self.players)])
        radii, heights = np.array([(each.radius, each.height) for each in actors]).T
        sideways = radii[:, None] + radii - np.linalg.norm(feet[:, None, :2] - feet[:, :2], axis=2)
        above = (feet[:, 2] + heights)[:, None] - feet[:, 2]
        depths = np.minimum(sideways, np.minimum(above, above.T))
        self.overlap = max(self.overlap, np.triu(depths, 1).max())

    def move_sprite(self, agent):
        actor, goal = agent.actor, agent.next_waypoint
        if self.steering == "animation" and agent.is_on_link:
            # The game plays half a second of animation, and then puts the actor at the waypoint.
            self.climbing[agent] = self.climbing.get(agent, 0) + self.dt
            if self.climbing[agent] >= 0.5:
                actor.position, self.climbing[agent] = goal, 0
        elif self.steering == "waypoints":
            if goal is not None and (distance := np.linalg.norm(goal - actor.position)):
                share = min(actor.speed * self.dt / distance, 1)
                actor.position = actor.position + (goal - actor.position) * share
        else:
            actor.position = actor.position + agent.desired_velocity * self.dt


def random_game(seed):
    """Agents of several sizes and speeds on both sides of one or two links, and their goals."""
    rng = np.random.default_rng(seed)
    kind = rng.choice(list(KINDS))
    start, end, z, _ = KINDS[kind]
    beside = np.array((0, rng.choice([0.5, 1.2, 3]), 0))
    more = [Link(end + beside, start + beside, one_way=True)] * (rng.random() < 0.4)
    world = World(two_floors(kind, more=more)[0], threads=False)
    sides = [
        [(x, y, height) for x in xs for y in (1.5, 3.2, 5, 6.8, 8.5)]
        for xs, height in (((-4, -2, 0, 2, 4, 6), 0), ((17, 19, 21, 23, 25, 27), z))
    ]
    sides = [list(rng.permutation(side)) for side in sides]
    is_mixed, sprites = rng.random() < 0.5, rng.choice([0, 0, 0.3, 1])
    goals = []
    for _ in range(rng.integers(4, 15)):
        side, body = rng.integers(2), {}
        if is_mixed:
            body = {"radius": rng.choice([0.25, 0.4, 0.55]), "speed": rng.uniform(1.5, 5)}
            body["acceleration"] = rng.choice([8, np.inf])
        goals.append(sides[1 - side].pop())
        send(world, sides[side].pop(), goals[-1], rng.random() >= sprites, **body)
    if rng.random() < 0.3:
        goals.append(np.add(end, (0.6, 0, 0)))
        send(world, goals[-1])
    return Game(world, rng.choice([10, 30, 60]), rng.choice(["velocity", "animation"])), goals


@pytest.mark.parametrize("seed", [*range(SEEDS), 23, 24, 307, 778, 1242, 3410])
def test_everyone_crosses_and_no_bodies_overlap(seed):
    game, goals = random_game(seed)
    game.play(120).play(4, until_still=False)
    assert game.overlap < 0.05
    # One who has made way may stay within a body's width of its goal.
    assert np.linalg.norm(game.world.positions - goals, axis=1).max() < 1.1
    assert not game.stuck


def crowd_of(world, count, x, z, goal_x, goal_z, **options):
    """Agents in rows of five that lead away from the link, sent to such rows on the other side."""
    away = 1.2 * np.sign(x - goal_x)
    places = [(away * (n // 5), 2.6 + 1.2 * (n % 5)) for n in range(count)]
    return [send(world, (x + dx, y, z), (goal_x - dx, y, goal_z), **options) for dx, y in places]


def test_a_lone_agent_takes_a_link_as_it_does_without_avoidance():
    tracks = []
    for avoidance in (True, False):
        world = World(two_floors()[0], avoidance=avoidance)
        send(world, (5, 3, 0), (15, 7, 4), acceleration=6)
        tracks.append([world.update(1 / 30) or world.positions for _ in range(180)])
    assert np.array(tracks[0]) == pytest.approx(np.array(tracks[1]), abs=1e-9)


def test_without_avoidance_nobody_waits():
    world = World(two_floors("jump")[0], avoidance=False)
    send(world, (7, 5, 0), (17, 5, 0), speed=2)
    send(world, (17, 5, 0), (7, 5, 0), speed=2)
    assert Game(world).play(9).world.time == pytest.approx(5, abs=0.05)


def test_a_quick_climber_follows_a_slow_one_with_its_head_at_the_others_feet():
    world = World(
        Level([slab(0, 0, 10, 9), slab(10, 0, 20, 9, 12)], [], [Link((10, 5, 0), (10, 5, 12))])
    )
    send(world, (9, 5, 0), (18, 2, 12), speed=1)
    send(world, (4, 5, 0), (18, 8, 12), speed=3)
    game = Game(world).play(9)
    assert world.positions[0, 2] - world.positions[1, 2] == pytest.approx(1.8, abs=0.05)
    assert game.play(30).overlap < 0.02
    assert not game.stuck


@pytest.mark.parametrize("kind", ["ladder", "jump"])
def test_two_crowds_change_sides(kind):
    level, z = two_floors(kind)
    world = World(level)
    crowd_of(world, 25, 6, 0, 21, z)
    crowd_of(world, 25, 17, z, 0, 0)
    game = Game(world, 15).play(120)
    assert game.overlap < 0.05
    assert (world.positions[:, 0] > 12).tolist() == [True] * 25 + [False] * 25
    assert world.time < 80


@pytest.mark.parametrize("kind", ["ladder", "jump"])
def test_those_who_are_sent_to_the_exit_gather_about_it(kind):
    level, z = two_floors(kind)
    world = World(level)
    for agent in crowd_of(world, 12, 6, 0, 21, z):
        agent.move_to(np.add(level.links[0].end, (0.5, 0, 0)))
    game = Game(world, 15).play(40)
    assert (game.overlap < 0.05, game.stuck) == (True, set())
    assert world.positions[:, 0].min() > 10


def test_an_endless_stream_starves_neither_the_other_end_nor_a_passer_by():
    world = World(two_floors("jump")[0])
    stream, game = crowd_of(world, 15, 7, 0, 20, 0), Game(world, 15)
    game.play(4)
    late = [send(world, (24, 9, 0), (0, 9, 0)), send(world, (14.5, 9.5, 0), (14.5, 0.5, 0))]
    while any(agent.is_moving for agent in late) and world.time < 40:
        game.frame()
        for agent in stream:
            if agent.actor.position[0] > 18 and not (world.positions[:, 0] < -3.5).any():
                agent.actor.position = (-5, 4, 0)
    assert world.time < 25
    assert game.overlap < 0.05


@pytest.mark.parametrize("kind", KINDS)
def test_agents_pass_on_a_link_at_the_end_of_a_corridor_that_is_one_body_wide(kind):
    start, end, z, x = KINDS[kind]
    floors = [slab(-6, 0, 4, 10), slab(4, 4.4, 10, 5.6), slab(x, 0, 30, 10, z)]
    world = World(Level(floors, links=[Link(start, end)]))
    crowd_of(world, 4, 2, 0, 25, z)
    crowd_of(world, 4, 17, z, -3, 0)
    assert Game(world).play(90).overlap < 0.05
    assert (world.positions[:, 0] > 12).tolist() == [True] * 4 + [False] * 4


@pytest.mark.parametrize("side", [1.2, 2, 3, 6])
def test_two_crowds_pass_on_ladders_with_a_small_landing_between_them(side):
    landing = slab(10, 5 - side / 2, 10 + side, 5 + side / 2, 3)
    ladders = [Link((10, 5, 0), (10, 5, 3)), Link((10 + side, 5, 3), (10 + side, 5, 6))]
    world = World(Level([slab(-6, 0, 10, 10), landing, slab(10 + side, 0, 30, 10, 6)], [], ladders))
    crowd_of(world, 5, 6, 0, 25, 6)
    crowd_of(world, 5, 19, 6, 0, 0)
    assert Game(world, 15).play(90).overlap < 0.05
    assert world.positions[:, 2].tolist() == [6] * 5 + [0] * 5


@pytest.mark.parametrize("moves", [True, False])
def test_nobody_lands_on_the_player_and_all_who_wait_say_that_they_are_stuck(moves):
    world = World(two_floors()[0])
    game, player, told = Game(world, steering="animation"), Actor((10.5, 5, 4), height=1.8), []
    world.add(player)
    game.players.append(player)
    for agent in (agents := crowd_of(world, 3, 7, 0, 20, 4, moves=moves)):
        agent.on_stuck.append(lambda: told.append(world.time))
    game.play(10)
    assert len(told) == 3
    assert min(told) > 5
    assert game.most_on_link == 0
    player.position = (12, 9, 4)
    assert game.play(30).overlap < 0.05
    assert not any(agent.is_moving or agent.is_stuck for agent in agents)


def test_a_climber_stops_for_a_player_who_steps_onto_the_exit():
    world = World(two_floors()[0])
    game, player = Game(world), Actor((12, 9, 4), height=1.8)
    world.add(player)
    game.players.append(player)
    climber = send(world, (9, 5, 0), (20, 5, 4))
    game.play(0.5)
    player.position = (10.4, 5, 4)
    game.play(6.5)
    assert (climber.is_on_link, climber.is_stuck) == (True, True)
    world.remove(game.players.pop())
    assert game.play(9).overlap < 0.02
    assert not climber.is_moving


def test_another_link_is_taken_if_the_player_stands_at_the_exit():
    world = World(two_floors(more=[Link((10, 9, 0), (10, 9, 4))])[0])
    world.add(Actor((10.4, 5, 4)))
    agent = send(world, (5, 5, 0), (20, 5, 4))
    assert not Game(world).play(15).stuck
    assert not agent.is_moving


def test_a_game_that_steers_for_itself_is_told_where_to_wait():
    world = World(two_floors("jump")[0])
    crowd_of(world, 3, 7, 0, 22, 0, moves=False)
    crowd_of(world, 3, 17, 0, 2, 0, moves=False)
    game = Game(world, steering="waypoints").play(40)
    assert game.most_on_link == 1
    assert not any(agent.is_moving for agent in world.agents)


def test_a_squad_keeps_apart_on_a_ladder_in_formation():
    world = World(two_floors()[0])
    squad = Squad([send(world, (x, y, 0)) for x in (4, 2) for y in (3, 5, 7)])
    squad.move_to((24, 5, 4), "wedge")
    game = Game(world).play(60)
    assert (game.overlap < 0.05, game.stuck) == (True, set())
    assert world.positions[:, 0].min() > 17


def meddle(world, rng):
    """Remove an agent that is on a link, or stop it, or send it back."""
    climbers = [agent for agent in world.agents if agent.is_on_link]
    if climbers and (roll := rng.random()) < 0.04:
        agent = climbers[rng.integers(len(climbers))]
        if roll < 0.005 and len(world.agents) > 1:
            world.remove(agent)
        elif roll < 0.015:
            agent.stop_and_clear()
        else:
            is_near = agent.route.points[-1, 0] > 12
            z = 0 if is_near else world.level.links[0].end[2]
            agent.move_to((rng.uniform(0, 6) + (0 if is_near else 18), rng.uniform(1, 9), z))


@pytest.mark.parametrize("seed", range(SEEDS // 2))
def test_new_orders_and_removals_on_a_link_hold_nobody_up_and_a_save_is_exact(seed):
    game, _ = random_game(seed)
    world, rng, game.steering = game.world, np.random.default_rng(seed), "velocity"
    while world.time < 3 + seed % 6:
        game.frame()
        meddle(world, rng)
    loaded = Game(World.load(json.loads(json.dumps(world.save())), world.level), 1 / game.dt)
    for each in (game, loaded):
        each.dt, rng = game.dt, np.random.default_rng(seed)
        while each.world.time < 12:
            each.frame()
            meddle(each.world, rng)
    assert loaded.world.positions.tolist() == world.positions.tolist()
    assert game.play(90).overlap < 0.05
    assert not any(agent.is_moving for agent in world.agents)
