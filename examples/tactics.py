"""A turn-based game on python-tcod. To play: `pip install tcod && python examples/tactics.py`.

Click a lit tile to move, a soldier to shoot, or a wall beside you to dig it. Space ends the turn.
The brighter a tile is, the better it hides you.
"""

import numpy as np
import tcod

import outwit
from outwit.plugins.cover import Actor, Level, TacticalAgent, World

MAP = """
########################
#......................#
#..oo.....##.......o...#
#.........##.......o...#
#..............##......#
#....#...o.....##......#
#....#...o..........oo.#
#....#.......o.........#
#............o...#.....#
#..oo....###.....#.....#
#......................#
########################
"""
KINDS = {"#": {"height": 3}, "o": {"height": 1.3}}
ACTION_POINTS, SHOT_COST = 6, 3
# A shot's chance to hit, and a tile's colour, for no cover, low cover and full cover.
CHANCES = (0.9, 0.4, 0.0)
COLOURS = np.array([(90, 40, 40), (120, 110, 40), (70, 150, 80)])


class Game:
    """The rules. The world has the walls and the bodies, and chooses the soldiers' moves."""

    def __init__(self, seed=0):
        self.cells = np.array([list(row) for row in MAP.split()])
        self.middles = np.dstack(np.indices(self.cells.shape)[::-1]) + 0.5
        self.world = World(Level.from_grid(self.cells, KINDS), navigation="4-way", seed=seed)
        self.rng, self.points, self.message = np.random.default_rng(seed), ACTION_POINTS, ""
        self.player = TacticalAgent(self.world, Actor((2.5, 6.5), data={"health": 5}))
        settings = {"path_max_distance": ACTION_POINTS - SHOT_COST}
        fight = outwit.Toolkit().pipeline("cover/fight", settings=settings)
        for y in (1, 5, 10):
            soldier = TacticalAgent(self.world, Actor((21.5, y + 0.5), data={"health": 2}), fight)
            soldier.threats = [self.player.actor]

    @property
    def soldiers(self):
        return [agent for agent in self.world.agents if agent is not self.player]

    @property
    def is_over(self):
        return not self.soldiers or self.player.actor.data["health"] <= 0

    def steps(self):
        """[y, x]: the steps to each tile, or infinity beyond the player's action points."""
        router = self.player.context().navigation.router(self.player.actor.position, self.points)
        return router.to(self.middles.reshape(-1, 2)).lengths.reshape(self.cells.shape)

    def cover(self):
        """[y, x]: how well each tile hides the player."""
        threats = [soldier.actor for soldier in self.soldiers]
        return self.world.cover_at(self.middles.reshape(-1, 2), threats).reshape(self.cells.shape)

    def click(self, x, y):
        """Shoot, dig or move, if the player has the action points."""
        there = [soldier for soldier in self.soldiers if tile_of(soldier) == (x, y)]
        is_beside = np.abs(np.subtract(tile_of(self.player), (x, y))).sum() == 1
        if there and self.points >= SHOT_COST:
            self.points -= SHOT_COST
            self.message = "You hit." if self.shoot(self.player, there[0]) else "You miss."
        elif self.cells[y, x] in KINDS and is_beside and self.points >= 2:
            self.points -= 2
            self.cells[y, x] = "."
            self.world.set_tile(x, y, ".")
        elif not there and (steps := self.steps()[y, x]) <= self.points:
            self.points -= int(steps)
            self.player.move_to((x + 0.5, y + 0.5))
            self.walk()

    def end_turn(self):
        """Each soldier takes cover that it can fire from, if there is any in range, and fires."""
        for soldier in self.soldiers:
            soldier.reposition(soldier.pipeline)
        self.walk()
        hits = sum(self.shoot(soldier, self.player) for soldier in self.soldiers)
        self.points, self.message = ACTION_POINTS, f"Hits on you: {hits}."

    def walk(self):
        while any(agent.is_moving for agent in self.world.agents):
            self.world.update(0.25)

    def shoot(self, shooter, target):
        """A soldier at a corner leans out, and so sees more than from the middle of its tile."""
        spot, place = shooter.current_hiding_spot, target.actor.position
        leans = (spot.peek_left_position, spot.peek_right_position) if spot else ()
        origins = [shooter.actor.position, *(each for each in leans if each is not None)]
        is_hit = self.rng.random() < CHANCES[self.world.cover_at(place, origins)[0]]
        target.actor.data["health"] -= is_hit
        if target.actor.data["health"] <= 0 and target is not self.player:
            self.world.remove(target)
        return is_hit

    def draw(self, console):
        console.clear()
        board, in_range = console.rgb[: len(self.cells)], self.steps() < np.inf
        board["ch"], board["fg"] = self.cells.view(np.int32), (170, 170, 170)
        board["bg"][in_range] = COLOURS[self.cover()[in_range]]
        for soldier in self.soldiers:
            console.print(*tile_of(soldier), "S", fg=(255, 90, 70))
        console.print(*tile_of(self.player), "@", fg=(255, 255, 255))
        health, ending = (
            self.player.actor.data["health"],
            "You lose." if self.soldiers else "You win.",
        )
        console.print(0, len(self.cells), f"Health {max(health, 0)}  Points {self.points}")
        console.print(0, len(self.cells) + 1, ending if self.is_over else self.message)


def tile_of(agent):
    return int(agent.actor.position[0]), int(agent.actor.position[1])


def main():
    game = Game()
    rows, columns = game.cells.shape
    console = tcod.console.Console(columns, rows + 2)
    with tcod.context.new(width=32 * console.width, height=32 * console.height) as context:
        while True:
            game.draw(console)
            context.present(console)
            for event in map(context.convert_event, tcod.event.wait()):
                if isinstance(event, tcod.event.Quit):
                    return
                if game.is_over:
                    continue
                if isinstance(event, tcod.event.MouseButtonDown):
                    x, y = map(int, event.position)
                    if 0 <= x < columns and 0 <= y < rows:
                        game.click(x, y)
                elif isinstance(event, tcod.event.KeyDown) and event.sym == tcod.event.KeySym.SPACE:
                    game.end_turn()


if __name__ == "__main__":
    main()
