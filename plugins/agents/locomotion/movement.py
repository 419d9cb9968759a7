"""The system that moves and turns all walkers in each frame."""

from __future__ import annotations

from collections.abc import Callable
from typing import Protocol

import numpy as np

from outwit.plugins.agents.events import Attempts
from outwit.plugins.agents.locomotion import path_following
from outwit.plugins.agents.locomotion.system import Locomotion
from outwit.plugins.agents.system import System


class Steering(Protocol):
    """Moves the walkers through a frame, in place of `path_following.walk`."""

    def move(self, dt: float) -> None:
        """Move the walkers or set their desired velocities, and set their events."""


class Movement(System):
    """Walks the routes, and handles the arrivals and the doors that this leads to."""

    name = "movement"

    def __init__(
        self, routes: Locomotion, steering: Steering | None, open_door: Callable[[str], object]
    ) -> None:
        self._routes, self._steering, self._open_door = routes, steering, open_door

    def step(self, dt: float) -> None:
        routes, tables = self._routes, self._routes.tables
        with Attempts() as attempt:
            attempt(tables.bodies.read)  # Callbacks may have moved actors.
            routes.check_routes()
            if self._steering is None:
                path_following.walk(tables.arrays, routes.rows, dt)
            else:
                self._steering.move(dt)
            event_rows = np.empty(len(routes.rows), np.int32)
            count = path_following.turn(tables.arrays, routes.rows, dt, event_rows)
            tables.bodies.write_back()
            routes.dispatch_events(event_rows[:count], attempt)
            self._open_doors(attempt)

    def resume(self, dt: float) -> None:
        with Attempts() as attempt:
            self._routes.dispatch_remaining(attempt)
            self._open_doors(attempt)

    def save(self) -> None:
        """The routes and the bodies hold all of its state."""

    def _open_doors(self, attempt: Attempts) -> None:
        while (door := self._routes.take_opened_door()) is not None:
            attempt(self._open_door, door)
