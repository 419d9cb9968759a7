"""Draws the animation of the example game, from a scripted player."""

import math
import os

import pygame
from PIL import Image

from tests.data import ROOT
from tests.heist import market, module, new_game, run_to, wait

FILE = ROOT / "docs/stealth.gif"
WINDOW = (20 * 16, 15 * 16, 72 * 16, 44 * 16)  # pixels
EVERY = 6  # frames


def scene(game):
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


def main():
    os.environ["SDL_VIDEODRIVER"] = "dummy"
    pygame.font.init()
    game, view, pictures = new_game(), module("view").View(market()), []
    screen = pygame.Surface(view.size)
    for frame, move in enumerate(scene(game)):
        game.update(*move)
        if frame % EVERY == 0:
            view.draw(screen, game)
            picture = Image.frombytes("RGB", view.size, pygame.image.tobytes(screen, "RGB"))
            pictures.append(picture.crop(WINDOW))
    # With one palette for all, what does not move costs nothing.
    samples = pictures[:: len(pictures) // 8]
    strip = Image.new("RGB", (samples[0].width, samples[0].height * len(samples)))
    for row, picture in enumerate(samples):
        strip.paste(picture, (0, row * picture.height))
    palette = strip.quantize(127, Image.Quantize.FASTOCTREE)
    first, *rest = (each.quantize(palette=palette, dither=Image.Dither.NONE) for each in pictures)
    first.save(
        FILE, save_all=True, append_images=rest, duration=1000 * EVERY // 60, loop=0, optimize=True
    )


if __name__ == "__main__":
    main()
