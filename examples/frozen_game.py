"""A game to freeze. outwit's hook brings every plugin, preset and kernel; add only your own files.

pyinstaller examples/frozen_game.py --add-data examples/guard.toml:.
dist/frozen_game/frozen_game [PRESET ...]
"""

import json
import sys
import tempfile
from collections import Counter
from pathlib import Path

from shapely import box

import outwit
from outwit.plugins.cover import (
    Actor,
    Door,
    Floor,
    Hazard,
    Level,
    Obstacle,
    Senses,
    Squad,
    System,
    TacticalAgent,
    Weapon,
    World,
    warm_up,
)
from outwit.plugins.games import Game, GameAI

GUARD = Path(__file__).with_name("guard.toml")  # This finds it in a frozen game too.
NEAREST_THREAT = {
    "domain": "utility",
    "providers": [{"use": "option", "id": "attack", "targets": "threats"}],
    "scorers": [{"use": "value", "of": "target.distance", "range": [40, 0]}],
}


class Tally(System):
    """Counts the agents' events."""

    name = "tally"

    def __init__(self):
        self.counts = Counter()

    def agent_event(self, agent, name, *arguments):
        self.counts[name] += 1


class Nim(Game):
    name, seats = "nim", 2

    def __init__(self, rng):
        self.stones, self.winner, self.turn = 10, None, 0

    def moves(self):
        return [count for count in (1, 2, 3) if count <= self.stones]

    def play(self, move, rng):
        self.stones -= move
        self.winner, self.turn = (None, 1 - self.turn) if self.stones else (self.turn, None)

    def scores(self):
        return [seat == self.winner for seat in (0, 1)]


def play(world, seconds):
    for _ in range(20 * seconds):
        world.update(1 / 20)
    return [agent.actor.position.round(2).tolist() for agent in world.agents]


def fighter(world, place, team, behaviour):
    body = Actor(place, team=team, weapon=Weapon(range=25), data={"health": 1.0})
    return TacticalAgent(world, body, senses=Senses(), behaviour=behaviour)


def battle(toolkit):
    """A squad attacks four guards. The fight is recorded, and saved halfway."""
    walls = [Obstacle(box(x, 8, x + 0.5, 14), height=1.1) for x in (14, 34)]
    walls += [Obstacle(box(23, 0, 24, 5)), Door(box(23, 5, 24, 7), name="gate")]
    level = Level([Floor(box(0, 0, 50, 24))], walls)
    systems = [each.name for each in toolkit.offered("systems")]
    world = World(level, systems=[Tally(), *systems])
    for y in (8, 10, 12, 14):
        fighter(world, (45, y), "red", GUARD).subjects["beat"] = [(38, y), (45, y)]
    squad = Squad(fighter(world, (3, y), "blue", "cover/soldier") for y in (8, 10, 12, 14))
    for member in squad.members:
        member.subjects["objective"] = (45, 11)
    squad.leader.targeting = NEAREST_THREAT
    recording = world.record()
    play(world, 3)
    world.add(Hazard(squad.leader.actor.position, radius=3, duration=2))
    world.open_door("gate")
    world.add_obstacle(Obstacle(box(28, 16, 29, 17)))
    play(world, 2)

    loaded = World.load(json.loads(json.dumps(world.save())), level, systems=[Tally(), *systems])
    print("battle:", *(agent.doing[0] for agent in world.agents if agent.doing))
    print("its save goes on alike:", play(loaded, 2) == play(world, 2))
    print("its events:", dict(sorted(world.system("tally").counts.items())))
    with tempfile.TemporaryDirectory() as folder:
        recording.report(page := Path(folder, "battle.html"))
        print("its page:", page.read_text("utf-8")[:15])


def march(navigation):
    """A crowd shares a goal and a squad keeps a wedge, round a fire and through a dug wall."""
    rows = ["." * 30] * 2 + ["." * 14 + "#" + "." * 15] * 12 + ["." * 30] * 2
    world = World(Level.from_grid(rows, {"#": {"height": 3}}), navigation=navigation)
    agents = [TacticalAgent(world, Actor((x + 0.5, y + 0.5))) for x in (1, 3) for y in range(2, 14)]
    world.add(Hazard((20, 8), radius=2))
    for agent in agents[4:]:
        agent.move_to((26.5, 4.5))
    Squad(agents[:4]).move_to((26.5, 12.5), formation="wedge")
    play(world, 1)
    world.set_tile(14, 8, ".")
    print(f"across on {navigation or 'open'} ground:", sum(x > 15 for x, _, _ in play(world, 12)))


def main(presets):
    warm_up()
    toolkit = outwit.Toolkit()
    for plugin in toolkit.plugins:
        print(f"{plugin.package}:{plugin.name}", plugin.error or "loaded")
    battle(toolkit)
    march(None)
    march("8-way")
    print("nim: take", GameAI(simulations=1000, seed=1).choose(Nim(None)))
    for name in presets:
        pipeline = toolkit.pipeline(name)
        decision = pipeline.run(toolkit.scenario(pipeline))
        chosen = [pipeline.domain.to_text(each.candidate) for each in decision.choices]
        print(name, *chosen, decision.action and decision.action.name)


if __name__ == "__main__":
    main(sys.argv[1:] or ["cover/default", "set/hard", "memory/hard", "cards/enhanced"])
