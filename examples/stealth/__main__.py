"""Night Market, a small stealth game: steal the ledger, and get out by any gate.

    pip install pygame-ce && python examples/stealth

ai.py has the characters, game.py the rules, view.py the drawing, and this file the keys.
"""

import gc
from pathlib import Path

import ai
import pygame
from game import Game
from view import View

import outwit
from outwit.plugins.cover import load_level, warm_up

SAVE, REPLAY = Path("night-market.json"), Path("night-market.html")
OUTCOMES = {"won": "You got away with it!", "lost": "They got you."}


def steering(held):
    right, left = held[pygame.K_d] or held[pygame.K_RIGHT], held[pygame.K_a] or held[pygame.K_LEFT]
    down, up = held[pygame.K_s] or held[pygame.K_DOWN], held[pygame.K_w] or held[pygame.K_UP]
    return right - left, down - up


class App:
    def __init__(self):
        self.level = load_level(ai.HERE / "market.tmx")
        self.view = View(self.level)
        self.screen = pygame.display.set_mode(self.view.size, pygame.SCALED | pygame.RESIZABLE)
        pygame.display.set_caption("Night Market")
        warm_up(self.level, on_progress=self.show_progress)
        self.is_running = True
        self.play(Game.new(self.level))
        self.tell("Steal the yellow ledger, and get out by any gate.")
        gc.freeze()  # Or Python would walk all that is loaded now and then, and drop frames.

    def play(self, game):
        self.game = game
        game.world.record(seconds=60)

    def show_progress(self, share):
        pygame.event.pump()
        self.view.draw_loading(self.screen, share)
        pygame.display.flip()

    def tell(self, message):
        self.message, self.message_until = message, pygame.time.get_ticks() + 3000

    def frame(self):
        for event in pygame.event.get():
            if event.type == pygame.QUIT:
                self.is_running = False
            elif event.type == pygame.KEYDOWN:
                self.press(event.key)
            elif event.type == pygame.MOUSEBUTTONDOWN and not self.game.outcome:
                self.click(event.button, self.level.frame.to_world(event.pos))
        if self.game.outcome:
            self.tell(f"{OUTCOMES[self.game.outcome]} R starts again, and F9 loads.")
        else:
            is_sneaking = pygame.key.get_mods() & pygame.KMOD_SHIFT
            self.game.update(steering(pygame.key.get_pressed()), is_sneaking)
        is_shown = pygame.time.get_ticks() < self.message_until
        self.view.draw(self.screen, self.game, self.message if is_shown else "")
        pygame.display.flip()

    def click(self, button, point):
        if button == pygame.BUTTON_LEFT:
            self.game.fire(point)
        elif button == pygame.BUTTON_RIGHT:
            self.game.throw_bottle(point)

    def press(self, key):
        try:
            match key:
                case pygame.K_SPACE:
                    self.game.drop_smoke()
                case pygame.K_TAB:
                    self.view.shows_minds ^= True
                case pygame.K_F5:
                    self.game.save(SAVE)
                    self.tell(f"Saved to {SAVE}")
                case pygame.K_F8:
                    self.game.world.recording.report(REPLAY)
                    self.tell(f"Open {REPLAY} to scrub through the last minute")
                case pygame.K_F9:
                    self.play(Game.load(SAVE, self.level))
                    self.tell("Loaded")
                case pygame.K_r:
                    self.play(Game.new(self.level))
                    self.tell("")
                case pygame.K_ESCAPE:
                    self.is_running = False
        except outwit.InputError as error:  # There is no save, or it is damaged.
            self.tell(str(error))


def main():
    pygame.display.init()
    pygame.font.init()
    app, clock = App(), pygame.Clock()
    while app.is_running:
        app.frame()
        clock.tick(60)
    pygame.quit()


if __name__ == "__main__":
    main()
