"""Draws the animations of the example games: both, or those that are named."""

import math
import os
import sys

import pygame
from PIL import Image

from tests.data import ROOT
from tests.example_games import modules
from tests.heist import new_game, run_to, wait

EVERY = 6  # frames


def getaway(game):
    """The player is noticed under a lamp, wounds a guard, and gets away behind smoke."""
    game.player.position = (46.5, 41.5, 0)
    yield from wait(0.5)
    yield from run_to(game, (50.5, 35.5))
    yield from wait(3)
    for _ in range(2):
        seen = [guard.actor.position for guard in game.guards if guard.can_see(game.player)]
        game.fire(min(seen, key=lambda place: math.dist(place, game.player.position))[:2])
        yield from wait(0.4)
    yield from wait(1.5)
    game.drop_smoke()
    yield from run_to(game, (43.5, 41.5))
    yield from run_to(game, (31, 42))
    yield from wait(5, is_crouching=True)


def stealth():
    """A game, the arguments of its `update` for each frame, and the part to show, in pixels."""
    game = new_game()
    return game, getaway(game), (20 * 16, 15 * 16, 72 * 16, 44 * 16)


def battle():
    """The same for the two sides as they meet, with no player."""
    rules = modules(ROOT / "examples/battle").game
    game = rules.Game.new(rules.village())
    for move in wait(8):
        game.update(*move)
    return game, wait(24), (10 * 16, 4 * 16, 62 * 16, 36 * 16)


SCENES = {"stealth": stealth, "battle": battle}


def film(name):
    game, moves, window = SCENES[name]()
    view = modules(ROOT / "examples" / name).view.View(game.world.level)
    screen = pygame.Surface(view.size)
    for frame, move in enumerate(moves):
        game.update(*move)
        if frame % EVERY == 0:
            view.draw(screen, game)
            picture = Image.frombytes("RGB", view.size, pygame.image.tobytes(screen, "RGB"))
            yield picture.crop(window)


def write_gif(pictures, file):
    # With one palette for all, what does not move costs nothing.
    samples = pictures[:: len(pictures) // 8]
    strip = Image.new("RGB", (samples[0].width, samples[0].height * len(samples)))
    for row, picture in enumerate(samples):
        strip.paste(picture, (0, row * picture.height))
    palette = strip.quantize(127, Image.Quantize.FASTOCTREE)
    first, *rest = (each.quantize(palette=palette, dither=Image.Dither.NONE) for each in pictures)
    first.save(
        file, save_all=True, append_images=rest, duration=1000 * EVERY // 60, loop=0, optimize=True
    )


def main():
    os.environ["SDL_VIDEODRIVER"] = "dummy"
    pygame.font.init()
    for name in sys.argv[1:] or SCENES:
        write_gif(list(film(name)), ROOT / f"docs/{name}.gif")


if __name__ == "__main__":
    main()
