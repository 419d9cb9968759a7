"""The rules: hold the well for longer than the other side. Nothing here draws or reads keys."""

import functools
import json
import math

import ai
import grenades
import numpy as np
from outwit_morale import Morale

import outwit
from outwit.plugins.cover import Actor, Casualty, Level, Shot, World

ROWS = (ai.HERE / "village.txt").read_text().split()
KINDS = {
    "#": {"height": 3, "layer": "walls"},
    "o": {"height": 1.2, "layer": "sandbags"},
    "c": {"height": 1.2, "layer": "crates"},
}
CAMPS = {
    team: [(x + 0.5, y + 0.5) for y, row in enumerate(ROWS) for x, c in enumerate(row) if c == mark]
    for team, mark in (("blue", "B"), ("red", "R"))
}
WELL, WELL_RADIUS, SECONDS_TO_WIN = (len(ROWS[0]) / 2, len(ROWS) / 2), 7, 45
SECONDS_BETWEEN_WAVES, HITS_TO_BREAK_A_CRATE = 15, 6
BULLET_DAMAGE, HIT_SHOCK = 0.15, 0.08
STILL_SPREAD, MOVING_SPREAD = math.radians(1.5), math.radians(4)
TOOLKIT = outwit.Toolkit([ai.Actions()])


def village():
    return Level.from_grid(ROWS, KINDS)


class Game:
    """A battle, in which the player is one of the blue side.

    Attributes:
        held: The seconds for which each team has held the well.
        tracers, blasts: The last half second's, each with its time, for drawing.
    """

    def __init__(self, world):
        self.world, self.held, self.tracers, self.blasts = world, world.data["held"], [], []
        world.system("grenades").on_blast.append(self._explode)
        self._arm(world.agents)

    @classmethod
    def new(cls, level, seed=0):
        systems = [Morale(), grenades.Grenades()]
        world = World(level, seed=seed, threads=False, toolkit=TOOLKIT, systems=systems)
        world.data.update(held={"blue": 0.0, "red": 0.0}, player=None, waves=0, crate_hits={})
        for team, camps in CAMPS.items():
            for camp in camps:
                ai.add_squad(world, team, camp, WELL)
        return cls(world)

    @classmethod
    def load(cls, path, level):
        save, systems = json.loads(outwit.read_text(path)), [Morale(), grenades.Grenades()]
        return cls(World.load(save, level, toolkit=TOOLKIT, systems=systems))

    def save(self, path):
        outwit.write_atomically(path, json.dumps(self.world.save()).encode())

    @property
    def player(self):
        """The player's actor, or None while the player only watches."""
        return self.world.data["player"]

    @property
    def bodies(self):
        return [agent.actor for agent in self.world.agents] + [self.player] * bool(self.player)

    @property
    def holder(self):
        """The team with more bodies at the well, or None."""
        near = [
            each.team for each in self.bodies if math.dist(each.position[:2], WELL) < WELL_RADIUS
        ]
        lead = near.count("blue") - near.count("red")
        return None if lead == 0 else "blue" if lead > 0 else "red"

    @property
    def winner(self):
        return next((team for team in self.held if self.held[team] >= SECONDS_TO_WIN), None)

    def update(self, steering=(0, 0), is_crouching=False):
        """A sixtieth of a second, in which the player moves in a direction."""
        if self.player:
            self._walk(steering, is_crouching)
        self.world.update(1 / 60)
        if holder := self.holder:
            self.held[holder] += 1 / 60
        if self.world.time // SECONDS_BETWEEN_WAVES > self.world.data["waves"]:
            self._reinforce()
        for effects in (self.tracers, self.blasts):
            effects[:] = [each for each in effects if each[0] > self.world.time - 0.5]

    def join(self):
        """Put the player in the blue camp, if the player is not in the battle."""
        if not self.player:
            x, y = CAMPS["blue"][1]
            data = {"name": "player", "health": 1.0, "grenades": 3, "ready_at": 0.0}
            player = Actor((x + 2, y, 0), team="blue", weapon=ai.RIFLE, speed=4.2, data=data)
            self.world.data["player"] = player
            self.world.add(player)

    def fire(self, point):
        """The player shoots towards an (x, y). Crouching, that is too low to clear sandbags."""
        player = self.player
        if player and self.world.time >= player.data["ready_at"]:
            player.data["ready_at"] = self.world.time + player.weapon.interval / 2
            muzzle = (*player.position[:2], 0.8 if player.is_crouching else 1.5)
            self._shoot(player, muzzle, self._aim(muzzle, point))
            if (way := np.subtract(point, muzzle[:2])).any():
                player.forward = way

    def throw_grenade(self, point):
        if self.player:
            self.world.system("grenades").throw(self.player, point)

    def _aim(self, muzzle, point):
        """A shot is level, unless it is at one who crouches in the open and it would fly over."""
        low = (*point, 0.6)
        near = (each for each in self.bodies if math.dist(each.position[:2], point) < 1.5)
        is_open = self.world.level.sight.clear(muzzle, low, blocks="bullets")[0]
        return low if is_open and any(each.is_crouching for each in near) else (*point, muzzle[2])

    def _walk(self, steering, is_crouching):
        player = self.player
        player.is_crouching = is_crouching
        if length := math.hypot(*steering):
            step = np.divide(steering, length) * player.speed / (120 if is_crouching else 60)
            places, can_stand = self.world.level.navigation().snap(player.position[:2] + step)
            if can_stand[0]:
                player.position = places[0]
            if self.world.time >= player.data["ready_at"] + 0.1:  # Or it faces its shots.
                player.forward = step

    def _reinforce(self):
        """Each side gets a new squad for each squad's worth that it has lost."""
        world = self.world
        world.data["waves"] += 1
        before = len(world.agents)
        for team, camps in CAMPS.items():
            left = sum(agent.actor.team == team for agent in world.agents)
            for number in range(math.ceil(left / ai.SQUAD_SIZE), len(camps)):
                ai.add_squad(world, team, camps[(world.data["waves"] + number) % len(camps)], WELL)
        self._arm(world.agents[before:])

    def _arm(self, soldiers):
        for soldier in soldiers:
            soldier.on_command.append(functools.partial(self._obey, soldier.actor))

    def _obey(self, body, command):
        if isinstance(command, Shot):
            self._shoot(body, command.origin, command.target)

    def _shoot(self, shooter, origin, aim):
        world, way = self.world, np.subtract(aim, origin)
        # Chance follows from the state of the game, so that a save need not hold it.
        rng = outwit.derive_rng(world.seed, round(60 * world.time), shooter.data["name"])
        is_moving = shooter.velocity is not None and np.linalg.norm(shooter.velocity) > 0.1
        way /= np.linalg.norm(way) or 1
        way += rng.normal(0, MOVING_SPREAD if is_moving else STILL_SPREAD, 3)
        way /= np.linalg.norm(way)
        hits = world.cast(origin, origin + way * shooter.weapon.range, ignore=shooter)
        end = origin + way * min(hits.distance[0] + 0.01, shooter.weapon.range)
        self.tracers.append((world.time, shooter.team, origin[:2], end[:2]))
        world.noise(shooter.position, 25, shooter, tag="shot")
        if hits.actor[0]:
            self._hurt(hits.actor[0], BULLET_DAMAGE, shooter)
        elif hits.obstacle[0] >= 0 and world.level.obstacles[hits.obstacle[0]].layer == "crates":
            self._splinter(int(end[0]), int(end[1]))

    def _splinter(self, *tile):
        hits = self.world.data["crate_hits"]
        hits[tile] = hits.get(tile, 0) + 1
        if hits[tile] == HITS_TO_BREAK_A_CRATE:
            self.world.set_tile(*tile, ".")

    def _explode(self, place):
        self.blasts.append((self.world.time, place))
        for body in self.bodies:
            if damage := grenades.damage(self.world.level, place, body):
                self._hurt(body, damage)

    def _hurt(self, body, damage, shooter=None):
        world = self.world
        soldier = next((agent for agent in world.agents if agent.actor is body), None)
        body.data["health"] = round(body.data["health"] - damage, 2)
        if recording := world.recording:
            recording.note(body, f"was hit by {shooter.data['name'] if shooter else 'a blast'}")
        if body.data["health"] <= 0:
            world.remove(soldier or body)
            world.add(Casualty(body.position))
            if body is self.player:
                world.data["player"] = None
        elif soldier:
            world.system("morale").shake(soldier, HIT_SHOCK)
            if shooter and shooter.team != body.team:
                soldier.inform(shooter, shooter.position)
