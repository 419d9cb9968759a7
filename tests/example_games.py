"""Importing the example games, and working their windows."""

import functools
import importlib
import runpy
import sys
import types
from unittest import mock

import pygame

from tests.data import ROOT


@functools.cache
def modules(folder):
    """A game's modules, with `__main__` as `app`.

    They import one another by bare names that the games share, so none stays in `sys.modules`.
    """
    files = {"app" if each.stem == "__main__" else each.stem: each for each in folder.glob("*.py")}
    with mock.patch("sys.path", [str(folder), str(ROOT / "examples/outwit-morale/src"), *sys.path]):
        found = {name: importlib.import_module(name) for name in files if name != "app"}
        found["app"] = types.SimpleNamespace(**runpy.run_path(files["app"]))
    for name in files:
        sys.modules.pop(name, None)
    return types.SimpleNamespace(**found)


def open_window(game, folder, monkeypatch):
    """A game's `App`, on no screen, which saves into a folder."""
    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")
    monkeypatch.setattr("gc.freeze", lambda: None)
    monkeypatch.chdir(folder)
    pygame.display.init()
    pygame.font.init()
    return game.app.App()


def press(app, *keys, button=None):
    """Play a frame in which these keys are pressed, and a button is clicked at (3, 35) m."""
    for key in keys:
        pygame.event.post(pygame.Event(pygame.KEYDOWN, key=key))
    if button:
        pygame.event.post(pygame.Event(pygame.MOUSEBUTTONDOWN, button=button, pos=(48, 560)))
    return app.frame()
