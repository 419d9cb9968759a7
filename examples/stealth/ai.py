"""The guards and the crowd. guard.toml and civilian.toml say what they do, and when."""

import random
from pathlib import Path

import shapely

import outwit
from outwit.plugins.cover import Actor, Senses, Squad, TacticalAgent

HERE = Path(__file__).parent


def places(world, tag):
    return [each for each in world.surroundings.landmarks if each.tag == tag]


def add_guards(world):
    """A guard starts at each point of each beat. All are one squad, as if by radio."""
    senses, beats = Senses.load(HERE / "senses.toml"), {}
    squad = world.data["guards"] = Squad(spacing=2.5)
    for point in places(world, "beat"):
        beat = beats.setdefault(point.data["number"], [])
        beat.append(start := (*point.position, 0))
        body = Actor(start, fov=90, view_range=13, turn_rate=300, acceleration=10)
        squad.add(guard := TacticalAgent(world, body, may_open=True, senses=senses))
        guard.threats, guard.subjects["beat"] = [world.data["player"]], beat
        guard.behaviour = HERE / "guard.toml"
        body.data.update(name=f"guard {guard.id}", health=1.0)


def add_civilians(world, count):
    left, top, right, bottom = map(round, world.surroundings.zones[0].shape.bounds)
    grid = [(x, y) for x in range(left, right) for y in range(top, bottom)]
    points, is_free = world.level.navigation().nearest(grid, reach=0)
    keys = {"may_open": True, "senses": Senses(), "behaviour": HERE / "civilian.toml"}
    starts = random.Random(world.seed).sample(list(points[is_free]), count)
    bodies = [Actor(start, speed=0.9, acceleration=8) for start in starts]
    world.data["civilians"] = [TacticalAgent(world, body, **keys) for body in bodies]


def dice(agent):
    """Chance that follows from the state of the game, so that a save need not hold it."""
    return random.Random(f"{agent.world.seed} {agent.world.time} {agent.id}")


@outwit.action(domain="cover")
def look_round(guard):
    while True:
        x, y = guard.actor.forward[:2]
        guard.look_at(guard.actor.position[:2] + (x - y, x + y))  # 45 degrees further round
        yield


@outwit.action(domain="cover")
def stroll(civilian, metres=5):
    rng, hall = dice(civilian), civilian.world.surroundings.zones[0].shape
    x, y = (each + rng.uniform(-metres, metres) for each in civilian.actor.position[:2])
    return shapely.contains_xy(hall, x, y) and civilian.move_to((x, y), nearest=True)


@outwit.action(domain="cover")
def panic(civilian):
    """Note where the danger is, which a scream passes on, and stop listening."""
    noise, body = civilian.facts["noise"], civilian.actor
    danger = noise.source.data["danger"] if noise.tag == "scream" else noise.position.tolist()
    civilian.subjects["danger"] = body.data["danger"] = danger
    civilian.senses, body.speed = None, dice(civilian).uniform(2.6, 3.8)


@outwit.action(domain="cover")
def scream(civilian, chance=0.3):
    if dice(civilian).random() < chance:
        civilian.world.noise(civilian.actor.position, 9, civilian.actor, tag="scream")


class Actions:
    @outwit.hookimpl
    def outwit_actions(self):
        return [look_round, stroll, panic, scream]
