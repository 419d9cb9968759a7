"""The Well, a small battle: watch two sides fight over a village, or join the blue one.

    pip install pygame-ce ./examples/outwit-morale && python examples/battle

ai.py has the soldiers, game.py and grenades.py the rules, view.py the drawing, and this file the
keys.
"""

import gc
import random
from pathlib import Path

import pygame
from game import Game, village
from view import FRAME, View

import outwit
from outwit.plugins.cover import warm_up

SAVE, REPLAY = Path("the-well.json"), Path("the-well.html")


class App:
    def __init__(self):
        self.level = village()
        print("Loading. The first start compiles, and is slow.")
        warm_up(self.level)
        self.view = View(self.level)
        self.screen = pygame.display.set_mode(self.view.size, pygame.SCALED | pygame.RESIZABLE)
        pygame.display.set_caption("The Well")
        self.say(self.restart())
        gc.freeze()  # Or Python would walk all that is loaded now and then, and drop frames.

    def say(self, message):
        """Show a message in place of the keys, for three seconds."""
        self.message, self.message_frames = message, 180

    def restart(self):
        self.game = Game.new(self.level, seed=random.randrange(1_000_000))
        self.game.world.record(seconds=60)
        return "Hold the well. Enter joins the blue side."

    def save(self):
        self.game.save(SAVE)
        return f"Saved to {SAVE}"

    def load(self):
        self.game = Game.load(SAVE, self.level)
        self.game.world.record(seconds=60)
        return "Loaded"

    def report(self):
        self.game.world.recording.report(REPLAY)
        return f"Open {REPLAY} to scrub through the last minute"

    def toggle_minds(self):
        self.view.shows_minds ^= True

    def press(self, key):
        commands = {
            pygame.K_RETURN: self.game.join,
            pygame.K_TAB: self.toggle_minds,
            pygame.K_F5: self.save,
            pygame.K_F8: self.report,
            pygame.K_F9: self.load,
            pygame.K_r: self.restart,
        }
        if key in commands:
            try:
                self.say(commands[key]())
            except outwit.InputError as error:  # There is no save, or it is damaged.
                self.say(str(error))

    def frame(self):
        """Play and draw one frame. False once the player has left."""
        for event in pygame.event.get():
            if event.type == pygame.QUIT or getattr(event, "key", None) == pygame.K_ESCAPE:
                return False
            if event.type == pygame.KEYDOWN:
                self.press(event.key)
            elif event.type == pygame.MOUSEBUTTONDOWN and event.button == pygame.BUTTON_RIGHT:
                self.game.throw_grenade(FRAME.to_world(event.pos)[:2])
        if winner := self.game.winner:
            self.say(f"The {winner} side wins. R starts again.")
        else:
            self.control()
        self.view.draw(self.screen, self.game, self.message if self.message_frames > 0 else "")
        self.message_frames -= 1
        pygame.display.flip()
        return True

    def control(self):
        if pygame.mouse.get_pressed()[0]:
            self.game.fire(FRAME.to_world(pygame.mouse.get_pos())[:2])
        held, was_alive = pygame.key.get_pressed(), self.game.player
        steering = held[pygame.K_d] - held[pygame.K_a], held[pygame.K_s] - held[pygame.K_w]
        self.game.update(steering, is_crouching=held[pygame.K_LSHIFT] or held[pygame.K_RSHIFT])
        if was_alive and not self.game.player:
            self.say("You have fallen. Enter joins again.")


if __name__ == "__main__":
    pygame.display.init()
    pygame.font.init()
    app, clock = App(), pygame.Clock()
    while app.frame():
        clock.tick(60)
    pygame.quit()
