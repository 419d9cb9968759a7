"""The rules: steal the ledger, and get out by any gate. Nothing here draws or reads keys."""

import functools
import itertools
import json
import math

import ai
import numpy as np
import shapely

import outwit
from outwit.plugins.cover import Actor, Lean, Shot, Smoke, World

RUN, SNEAK = 4.2, 1.8  # metres a second
REACH, THROW, RANGE = 1.5, 12.0, 30.0  # metres
GUARDS_DAMAGE, PLAYERS_DAMAGE = 0.03, 0.25
RELOAD, SMOKE_BOMBS = 0.3, 3  # seconds between the player's shots; bombs in all
TOOLKIT = outwit.Toolkit([ai.Actions()])


class Game:
    """A world, and what the player can do in it.

    Attributes:
        tracers, ripples: The last second's shots and bottles, each with its time, for drawing.
    """

    def __init__(self, world):
        self.world, self.player, self.tracers, self.ripples = world, world.data["player"], [], []
        exits = shapely.MultiPoint([each.position for each in ai.places(world, "exit")])
        self._gates = exits.buffer(REACH, quad_segs=2)
        shapely.prepare(self._gates)
        for guard in self.guards:
            guard.on_command.append(functools.partial(self._obey, guard))

    @classmethod
    def new(cls, level, civilians=200, seed=0):
        world = World(level, seed=seed, threads=False, toolkit=TOOLKIT)
        start = ai.places(world, "start")[0].position
        data = {"health": 1.0, "has_ledger": False, "bombs": SMOKE_BOMBS, "fired_at": -RELOAD}
        data["name"] = "player"
        world.data["player"] = Actor((*start, 0), speed=RUN, footsteps=5, data=data)
        world.add(world.data["player"])
        ai.add_guards(world)
        ai.add_civilians(world, civilians)
        return cls(world)

    @classmethod
    def load(cls, path, level):
        return cls(World.load(json.loads(outwit.read_text(path)), level, toolkit=TOOLKIT))

    def save(self, path):
        outwit.write_atomically(path, json.dumps(self.world.save()).encode())

    @property
    def guards(self):
        return self.world.data["guards"].members

    @property
    def outcome(self):
        """None while the game goes on, and then "won" or "lost"."""
        if self.player.data["health"] <= 0:
            return "lost"
        return "won" if self.player.data["has_ledger"] and self._is_at("exit") else None

    def update(self, steering=(0, 0), is_crouching=False):
        """A sixtieth of a second, in which the player moves in a direction."""
        self.player.is_crouching = is_crouching
        if any(steering):
            self._walk(np.divide(steering, math.hypot(*steering)), SNEAK if is_crouching else RUN)
        self.world.update(1 / 60)
        self._let_civilians_out()
        for effects in (self.tracers, self.ripples):
            effects[:] = [each for each in effects if each[0] > self.world.time - 1]

    def fire(self, point):
        """The player shoots towards an (x, y). A guard that is hit knows where that came from."""
        player, guards = self.player, {guard.actor: guard for guard in self.guards}
        if self.world.time < player.data["fired_at"] + RELOAD:
            return
        player.data["fired_at"] = self.world.time
        targets = {body: is_low(guard) for body, guard in guards.items()}
        if body := self._shoot(player, (*player.position[:2], 1.4), (*point, 1.4), targets):
            body.data["health"] -= PLAYERS_DAMAGE
            if recording := self.world.recording:
                recording.note(body, f"was hit, and has {body.data['health']:.0%} health")
            guards[body].inform(player, player.position)
            if body.data["health"] <= 0:
                self.world.remove(guards[body])

    def throw_bottle(self, point):
        """It breaks at an (x, y), or as near to that as the player can throw."""
        start = (*self.player.position[:2], 2.0)
        end = self._flight(start, (*point, 2.0), min(math.dist(start[:2], point), THROW))[:2]
        self.ripples.append((self.world.time, end))
        self.world.noise(end, 10, tag="bottle")

    def drop_smoke(self):
        if self.player.data["bombs"]:
            self.player.data["bombs"] -= 1
            self.world.add(Smoke(self.player.position, radius=3, duration=8))

    def _walk(self, direction, speed):
        player, here = self.player, shapely.Point(self.player.position)
        for name, door in self.world.level.doors.items():
            if not door.is_open and door.shape.dwithin(here, 0.5):
                self.world.open_door(name)
        wanted = player.position[:2] + direction * speed / 60
        [place], [can_stand] = self.world.level.navigation().snap(wanted)
        if can_stand:
            player.position, player.forward = place, direction
        player.data["has_ledger"] |= self._is_at("ledger")

    def _let_civilians_out(self):
        world = self.world
        is_at_gate = shapely.contains_xy(self._gates, world.positions[:, :2])
        for agent in itertools.compress(world.agents, is_at_gate):
            if agent in world.data["civilians"]:
                world.data["civilians"].remove(agent)
                world.remove(agent)

    def _is_at(self, tag):
        here = self.player.position[:2]
        return any(math.dist(each.position, here) < REACH for each in ai.places(self.world, tag))

    def _obey(self, guard, command):
        """Carry out what a guard's combat action asks for."""
        if isinstance(command, Lean):
            guard.actor.data["is_leaning"] = command.side is not None
        elif isinstance(command, Shot):
            targets = {self.player: self.player.is_crouching}
            if self._shoot(guard.actor, command.origin, command.target, targets):
                self.player.data["health"] -= GUARDS_DAMAGE

    def _shoot(self, shooter, origin, aim, targets):
        """Fire, and return the first body that is hit. `targets` tells which of them are low."""
        line = shapely.LineString([origin, self._flight(origin, aim, RANGE)])
        hits = []
        for body, is_crouched in targets.items():
            head = (*body.position[:2], body.crouch_height if is_crouched else body.eye_height)
            is_on_line = line.dwithin(shapely.Point(head), 0.3)
            if is_on_line and self.world.level.sight.clear(origin, head, blocks="bullets")[0]:
                hits.append(body)
        first = min(hits, key=lambda body: math.dist(body.position[:2], origin[:2]), default=None)
        end = line.coords[1] if first is None else first.position
        self.tracers.append((self.world.time, origin[:2], end[:2]))
        self.world.noise(shooter.position, 25, shooter, tag="shot")
        return first

    def _flight(self, origin, aim, metres):
        """Where a thing that flies straight for so many metres ends up."""
        way = np.subtract(aim, origin)
        way /= np.linalg.norm(way) or 1
        hits = self.world.level.sight.cast(origin, origin + way * metres, blocks="bullets")
        return origin + way * np.clip(hits.distance[0] - 0.1, 0, metres)


def is_low(guard):
    """Whether a guard is down behind its cover."""
    return guard.stance == "crouching" and not guard.actor.data.get("is_leaning")
