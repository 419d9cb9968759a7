"""Battles: two teams on a real level, under fixed rules, and what their frames cost.

The teams start in groups about 50 m apart, each with the other's start as its objective. A shot is
turned by a normal error in each axis and cast with `world.cast`. It makes a noise, and whoever it
hits is told where the shooter is. The fourth hit removes an agent, friend or foe. After 120 s, or
when a side is dead, the side with more left wins. Each start is played from both ends.

A side is a function that takes its agents and its objective, and sets them up. It may return a
function for the battle to call twice a second. `chargers` is the baseline, and `behaving` makes a
side of any behaviour:

    results = play_both_ends(load_level(DATA / LEVELS[0]), behaving("mine.toml"), chargers, seed=3)
"""

import functools
import math
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import NamedTuple

import numpy as np

from benchmarks.crowds import detour_frame
from benchmarks.report import run
from benchmarks.timing import best, milliseconds
from outwit.plugins.cover import (
    Actor,
    Senses,
    Shot,
    Squad,
    TacticalAgent,
    Weapon,
    World,
    load_level,
    warm_up,
)
from outwit.plugins.cover.hide_and_seek.arena import RADIUS, Arena
from tests.data import DATA

LEVELS = (
    "tiled/tuxemon/maps/taba_town.tmx",
    "tiled/manaworld/maps/009-1.tmx",
    "movingai/da2/ht_chantry.map",
    "movingai/dao/den520d.map",
    "meshes3d/dive/level.glb",
)
TEAMS = ("red", "blue")
SIZE, APART, SECONDS, FRAME, ORDERS_INTERVAL = 12, 50.0, 120.0, 1 / 60, 0.5
BODY = {"view_range": 35, "fov": 140, "turn_rate": 540, "weapon": Weapon(range=30, interval=0.5)}
STILL_ERROR, MOVING_ERROR, LOUDNESS, HITS_TO_KILL = 1.5, 4.0, 35, 4
# A body that is slower than this, in metres a second, stands still.
STILL_SPEED = 0.1
# The metres between neighbours in a starting group, and how many pairs of places a start tries.
SPACING, TRIES = 1.2, 100


def chargers(agents, objective):
    """They fire at will. One that sees its target within range stops, and any other goes on."""
    for agent in agents:
        agent.fires_at_will = True

    def give_orders(living):
        for agent in living:
            if agent.facts["sees_target"] and agent.facts["is_target_in_range"]:
                if agent.is_moving:
                    agent.stop_and_clear()
            elif not agent.is_moving:
                agent.move_to(objective, nearest=True)

    return give_orders


def behaving(behaviour, squad_size=4):
    """The side whose agents have a behaviour, in squads of this size."""

    def side(agents, objective):
        for agent in agents:
            agent.subjects["objective"], agent.behaviour = objective, behaviour
        for first in range(0, len(agents), squad_size):
            Squad(agents[first : first + squad_size])

    return side


@functools.cache
def arena_of(level):
    return Arena.of(level)


def start_on(level, seed, size=SIZE):
    """Two groups of places, each with its middle first. The middles are nearest to 50 m apart."""
    arena, rng = arena_of(level), np.random.default_rng(seed)
    ends = [(arena.random_point(rng), arena.random_point(rng)) for _ in range(TRIES)]
    middles = min(ends, key=lambda pair: abs(math.dist(*pair) - APART))
    return [_group_at(level, middle, size) for middle in middles]


def _group_at(level, middle, size):
    """The places of a grid that are the shortest walk from its middle."""
    navigation, reach = level.navigation(RADIUS), 3 * math.isqrt(size) + 3
    steps = SPACING * np.arange(-reach, reach + 1)
    grid = middle + np.stack(np.meshgrid(steps, steps, [0.0]), axis=-1).reshape(-1, 3)
    places, is_walkable = navigation.nearest(grid, 0.0, level.headroom)
    lengths = navigation.router(middle, 2 * SPACING * reach).to(places[is_walkable]).lengths
    nearest = lengths.argsort(kind="stable")[:size]
    if len(nearest) < size or lengths[nearest[-1]] == math.inf:
        raise ValueError(f"there is no room for {size} bodies at {middle}")
    return places[is_walkable][nearest]


class Result(NamedTuple):
    """How a battle ended. `left` has the survivors of each side, in the order given."""

    left: tuple[int, int]
    seconds: float
    shots: int
    hits_on_friends: int

    @property
    def score(self):
        """For the first side: 1 for a win, 0.5 for a draw, and 0 for a loss."""
        return (1 + np.sign(self.left[0] - self.left[1])) / 2


class Battle:
    """One battle, which `step` advances by a frame.

    Attributes:
        teams: The living agents of each side.
        deaths: How many have died so far.
    """

    def __init__(self, level, sides, groups, seed=0, **options):
        """`options` are further keywords of the `World`."""
        self.world = World(level, seed=seed, **options)
        self.teams, self.deaths = [], 0
        self._rng, self._frame = np.random.default_rng([seed, 1]), 0
        self._agents, self._hits, self._fired = {}, Counter(), []
        self._shots = self._hits_on_friends = 0
        objectives = [tuple(group[0].tolist()) for group in groups[::-1]]
        for team, group, objective in zip(TEAMS, groups, objectives, strict=True):
            ahead = (objective - group[0]) * (1, 1, 0)
            self.teams.append([self._enlist(Actor(at, ahead, team=team, **BODY)) for at in group])
        self._orders = [
            side(list(agents), objective)
            for side, agents, objective in zip(sides, self.teams, objectives, strict=True)
        ]

    @property
    def is_over(self):
        return not all(self.teams) or self._frame >= round(SECONDS / FRAME)

    def play(self):
        while not self.is_over:
            self.step()
        left = tuple(map(len, self.teams))
        return Result(left, self._frame * FRAME, self._shots, self._hits_on_friends)

    def step(self):
        """Give the orders that are due, update the world, and resolve the frame's shots."""
        period = round(ORDERS_INTERVAL / FRAME)
        for give_orders, agents in zip(self._orders, self.teams, strict=True):
            if give_orders is not None:
                give_orders([each for each in agents if (each.id + self._frame) % period == 0])
        self._frame += 1
        self.world.update(FRAME)
        if self._fired:
            fired, self._fired = self._fired, []
            self._resolve(*zip(*fired, strict=True))

    def _enlist(self, actor):
        agent = self._agents[actor] = TacticalAgent(self.world, actor, senses=Senses())
        agent.on_command.append(
            lambda command: isinstance(command, Shot) and self._fired.append((actor, command))
        )
        return agent

    def _resolve(self, shooters, shots):
        """The shots of one frame are fired at once, so all count even if a shooter dies of one."""
        origins = np.array([shot.origin for shot in shots])
        ends = origins + BODY["weapon"].range * self._directions(shooters, shots)
        struck = self.world.cast(origins, ends, ignore=shooters).actor
        self._shots += len(shots)
        for shooter in shooters:
            self.world.noise(shooter.position, LOUDNESS, shooter, tag="shot")
        for shooter, victim in zip(shooters, struck, strict=True):
            if victim in self._agents:
                self._hit(self._agents[victim], shooter)

    def _directions(self, shooters, shots):
        dx, dy, dz = np.array([shot.target - shot.origin for shot in shots]).T
        speeds = np.array([math.hypot(*each.velocity) for each in shooters])
        errors = np.radians(np.where(speeds < STILL_SPEED, STILL_ERROR, MOVING_ERROR))
        aims = np.arctan2(dy, dx), np.arctan2(dz, np.hypot(dx, dy))
        yaw, pitch = self._rng.normal(aims, errors)
        return np.transpose(
            (np.cos(yaw) * np.cos(pitch), np.sin(yaw) * np.cos(pitch), np.sin(pitch))
        )

    def _hit(self, agent, shooter):
        self._hits[agent] += 1
        self._hits_on_friends += shooter.team == agent.actor.team
        if self._hits[agent] == HITS_TO_KILL:
            self.teams[TEAMS.index(agent.actor.team)].remove(agent)
            del self._agents[agent.actor]
            self.world.remove(agent)
            self.deaths += 1
        elif shooter.team != agent.actor.team:
            agent.inform(shooter, shooter.position)


def play_both_ends(level, first, second, seed, size=SIZE):
    """The two results of one start. Searches get no threads, so that a seed fixes the result."""
    groups = start_on(level, seed, size)
    return [
        Battle(level, (first, second), ends, seed, threads=False).play()
        for ends in (groups, groups[::-1])
    ]


def frame_times(level, side, size, seed, seconds=30):
    """The CPU milliseconds of each frame of a battle, rules included, and which had a death."""
    battle, times, deaths = Battle(level, (side, side), start_on(level, seed, size), seed), [], [0]
    # The first noise bakes the level for sound, as a game would have it do at a loading screen.
    battle.world.noise(battle.teams[0][0].actor.position, 0)
    while not battle.is_over and len(times) < seconds / FRAME:
        times.append(milliseconds(battle.step))
        deaths.append(battle.deaths)
    return np.array(times), np.diff(deaths) > 0


def frame_rows(report, side, name, seconds=30):
    level = load_level(DATA / LEVELS[0])
    warm_up(level)
    [unit] = best(detour_frame, rounds=3)
    times = np.concatenate([frame_times(level, side, 24, seed, seconds)[0] for seed in range(3)])
    report.ratio(
        f"2 x 24 {name}: 99% of frames, to DetourCrowd", np.quantile(times, 0.99), unit, at_most=2
    )
    report.ratio(f"2 x 24 {name}: the worst frame, to DetourCrowd", times.max(), unit, at_most=6)
    times, has_death = frame_times(level, side, 200, 0, seconds)
    report.ratio(f"2 x 200 {name}: the mean frame, to DetourCrowd", times.mean(), unit, at_most=4)
    # Frames get cheaper as agents die, so each is compared with the last plain frame before it.
    plain = np.maximum.accumulate(np.where(has_death, 0, np.arange(len(times))))[has_death]
    pair = times[has_death].mean(), times[plain].mean()
    report.ratio(f"2 x 200 {name}: a frame with a death, to a plain one", *pair, at_most=2)


def frames(report):
    frame_rows(report, chargers, "chargers")


def soldier_frames(report):
    """Soldiers advance at a walk, so 30 s would often end before the fight."""
    frame_rows(report, behaving("cover/soldier"), "soldiers", seconds=SECONDS)


class Observer:
    """A side with a behaviour, which notes how its agents fight.

    Attributes:
        is_silent: Twice a second, for each that sees its target within 10 m: whether it has gone
            2 s without firing.
        routes: The metres of each route to a spot, apart from those of a hunt and of no length.
    """

    def __init__(self, behaviour):
        self.is_silent, self.routes = [], []
        self._set_up, self._fired_at = behaving(behaviour), {}

    def __call__(self, agents, objective):
        self._set_up(agents, objective)
        for agent in agents:
            agent.on_command.append(functools.partial(self._note_command, agent))
            agent.on_search_success.append(functools.partial(self._note_spot, agent))
        return self._sample

    def _note_command(self, agent, command):
        if isinstance(command, Shot):
            self._fired_at[agent] = agent.world.time

    def _note_spot(self, agent, spot):
        if spot.path.length > 0.01 and spot.provider != "whereabouts":
            self.routes.append(spot.path.length)

    def _sample(self, agents):
        for agent in agents:
            if agent.facts["sees_target"] and agent.facts["target_distance"] <= 10:
                self.is_silent.append(agent.world.time - self._fired_at.get(agent, -math.inf) >= 2)


def soldiers_on(path, starts):
    """Of `cover/soldier` against chargers: which games it won, its silences and its routes."""
    level, side = load_level(DATA / path), Observer("cover/soldier")
    results = [
        each for seed in range(starts) for each in play_both_ends(level, side, chargers, seed)
    ]
    return [each.score == 1 for each in results], side.is_silent, side.routes


def soldiers(report):
    """`cover/soldier` against chargers. It was tuned on other levels, such as arena and den312d."""
    starts = report.sample(20)
    with ProcessPoolExecutor(2) as pool:
        found = list(pool.map(soldiers_on, LEVELS, [starts] * len(LEVELS)))
    for path, (wins, _, _) in zip(LEVELS, found, strict=True):
        report.note(f"{Path(path).name}: soldiers win {sum(wins)} of {len(wins)}")
    wins, is_silent, routes = map(np.concatenate, zip(*found, strict=True))
    figures = (
        ("Soldiers' wins against chargers", wins, {"at_least": report.if_full(80)}),
        ("Within 10 m of a target in sight, and 2 s without firing", is_silent, {"at_most": 10}),
        ("Routes to cover that are over 15 m", routes > 15, {"at_most": 5}),
    )
    for name, outcomes, target in figures:
        report.figure(f"{name} (of {len(outcomes)})", 100 * outcomes.mean(), "%", **target)


def baseline(report):
    """Chargers against chargers, who should win half of the games."""
    results = []
    for path in LEVELS:
        level, seeds = load_level(DATA / path), range(report.sample(20))
        own = [each for seed in seeds for each in play_both_ends(level, chargers, chargers, seed)]
        seconds, score = np.mean([(each.seconds, each.score) for each in own], axis=0)
        report.note(f"{Path(path).name}: red scores {score:.0%}, in {seconds:.0f} s a game")
        results += own
    report.figure(
        "Chargers' score against chargers", 100 * np.mean([r.score for r in results]), "%"
    )
    friendly = sum(r.hits_on_friends for r in results) / sum(r.shots for r in results)
    report.figure("Chargers' shots that hit a friend", 100 * friendly, "%")


if __name__ == "__main__":
    run([frames, soldier_frames, soldiers, baseline])
