"""What one agent is doing: the spot that it holds, the route there, and its combat action."""

from __future__ import annotations

import functools
from collections.abc import Generator, Sequence
from typing import Any, Literal, Protocol

import attrs

from outwit import Action
from outwit.plugins.agents.actor import Actor
from outwit.plugins.agents.bodies import Body
from outwit.plugins.agents.events import Events, run_events
from outwit.plugins.agents.locomotion.orders import Order
from outwit.plugins.agents.scene import Mask
from outwit.plugins.agents.systems import Systems
from outwit.plugins.cover.query.allies import NO_ALLY_SPOTS, AllySpots
from outwit.plugins.cover.query.spot import HidingSpot
from outwit.plugins.cover.tactics.commands import UPRIGHT, Lean, Shot, Walk
from outwit.plugins.cover.tactics.facing import TargetTracking
from outwit.plugins.cover.tactics.formations.system import Formations
from outwit.plugins.cover.tactics.reservations import Reservations
from outwit.plugins.cover.tactics.running_actions import RunningAction, RunningActions
from outwit.plugins.cover.tactics.spots import Spots
from outwit.plugins.cover.tactics.targeting import Targeting
from outwit.plugins.cover.tactics.weapons import Weapons
from outwit.plugins.space.geometry.points import Floats, as_point
from outwit.plugins.space.navigation import Path

OrderKind = Literal["route", "search", "action", "gaze"]


class Commander(Protocol):
    """An agent's behaviour, which must tell its own orders from the game's."""

    is_thinking: bool

    @property
    def running(self) -> frozenset[str]:
        """The ids of the nodes that are running."""

    def ordered(self, kind: OrderKind) -> None:
        """The agent is about to take an order."""

    def action_ended(self) -> None:
        """The agent's combat action is over."""

    def action_raised(self, error: Exception) -> None:
        """The agent's combat action has raised an error, which is on its way to the game."""


@attrs.frozen
class CoverSystems:
    """The systems in which a controller has parts."""

    spots: Spots
    targeting: Targeting
    tracking: TargetTracking
    weapons: Weapons
    actions: RunningActions
    formations: Formations


class TacticalController:
    """Owns an agent's spot, route and action, which change together.

    Each method that changes them returns the events for the caller to run.

    Attributes:
        reservations: Those of the agent's squad, if it has one.
        lean: The last `Lean` that the agent obeyed.
    """

    def __init__(self, agent: Any, systems: Systems, cover: CoverSystems) -> None:
        self.agent, self.systems = agent, systems
        self.holder, self.facing = cover.spots.holders[agent], cover.tracking.facings[agent]
        self.walker, self.watcher = self.holder.walker, self.holder.watcher
        self.formations, self.targeting = cover.formations, cover.targeting
        self.weapons, self._actions = cover.weapons, cover.actions.by_agent
        self.reservations: Reservations | None = None
        self.commander: Commander | None = None
        self.lean = UPRIGHT
        cover.actions.resumers[agent] = self._resume
        cover.weapons.stances.add(self.watcher, self)
        self.walker.controller, self.holder.on_lost = self, self._lose_spot

    @property
    def is_acting(self) -> bool:
        """Whether a combat action is running."""
        return self.agent in self._actions

    def event(self, name: str, *arguments: object) -> Events:
        """The event that calls the agent's `on_<name>` callbacks."""
        return self.systems.scene.events.post(self.agent, name, *arguments)

    def announce(self, kind: OrderKind) -> None:
        """Tell the agent's behaviour, if it has one, of an order that is about to be given."""
        if self.commander is not None:
            self.commander.ordered(kind)

    def is_free(self, spot: HidingSpot) -> bool:
        """Whether no squad mate or other ally holds a spot."""
        if self.reservations is not None and not self.reservations.is_free(spot, self.holder):
            return False
        self.watcher.refresh_lists()
        held = self.ally_spots(self.watcher.allies.bodies)
        if held.taken is not None and not held.taken.is_free(spot.position[None])[0]:
            return False
        radius = self.walker.body.actor.radius
        return not held.reserved or bool(held.is_free(spot.position[None], radius)[0])

    def ally_spots(self, allies: Sequence[Body]) -> AllySpots:
        """The spots that the agents with these bodies hold."""
        taken = self.walker.taken_tiles()
        if not allies:
            return NO_ALLY_SPOTS if taken is None else AllySpots(taken=taken)
        holders = list(map(self.systems.find(Spots).holder_of, allies))
        spots = [holder.spot.position if holder and holder.spot else None for holder in holders]
        squad = set(self.reservations.holders) if self.reservations else {self.holder}
        others = zip(holders, spots, strict=True)
        reserved = [spot for holder, spot in others if spot is not None and holder not in squad]
        return AllySpots(tuple(spots), tuple(reserved), taken)

    def set_actor(self, actor: Actor) -> None:
        """Give the agent another body."""
        self.walker.body.kneel(False)
        body = self.systems.roster.replace_actor(self.agent, actor)
        self.walker.set_body(body)
        self.watcher.set_body(body)
        self.systems.teams.update(self.agent)
        self.systems.find(Spots).update(self.holder)

    def redirect(
        self, path: Path | None, spot: HidingSpot | None, mask: Mask, order: Order | None = None
    ) -> Events:
        """End any action, hold this spot, and follow this path within these areas."""
        return self.prepare(spot, mask) + self.walker.start_route(path, order)

    def prepare(self, spot: HidingSpot | None, mask: Mask) -> Events:
        """All of `redirect` but the route."""
        events = self.interrupt()
        self.formations.leave(self.walker)
        self.holder.hold(spot)
        self.walker.area_mask = mask
        return events

    def interrupt(self) -> Events:
        """End any action, stop aiming, and lean back in."""
        running = self._actions.pop(self.agent, None)
        events = [] if self.lean.side is None else self.obey(UPRIGHT)
        self.facing.stop_aiming()
        if running and self.commander is not None:
            self.commander.action_ended()
        return [running.interrupt, *events] if running else events

    def perform(self, action: Action, command: object) -> Events:
        """Take an order for an action, in place of any other. The action returned `command`."""
        with self.systems.scene.events.held():
            self.announce("action")
            return self.interrupt() + self.start(action, command)

    def start(self, action: Action | None, command: object) -> Events:
        """Obey what an action returned: one command, or a generator of them."""
        if action is None or not isinstance(command, Generator):
            self._aim_for(command)
            return [*self.obey(command), self.facing.stop_aiming]
        running = self._actions[self.agent] = RunningAction(action, command, self.walker)
        return [functools.partial(self._resume, running)]

    def set_lean(self, lean: Lean) -> None:
        """Lean out, or back in. It raises no event."""
        eye = None if lean.eye is None else as_point(lean.eye, "eye")
        self.walker.body.lean(None if eye is None else self.systems.scene.level.ground(eye)[0])
        self.lean = lean

    # The walker's `Controller` protocol.

    def arrived(self) -> bool:
        is_new = self.holder.arrive()
        if is_new:
            self.facing.face_target()
        return is_new

    def is_short_of_goal(self, feet: Floats) -> bool:
        return self.holder.is_short_of_spot(feet)

    def displaced(self) -> Events:
        if not self.holder.has_arrived:
            return self.walker.arrival_events() if self.holder.is_at_spot else []
        if self.holder.is_in_cover:
            return []
        self.holder.leave()
        return self.interrupt()

    def diverted(self, *, keeps_destination: bool) -> Events:
        events = self.interrupt()
        self.holder.hold(self.holder.spot if keeps_destination else None)
        return events

    def _lose_spot(self) -> Events:
        return self.redirect(None, None, self.walker.area_mask) + self.event("spot_lost")

    def _aim_for(self, command: object) -> bool:
        """Start turning for a shot. Return whether the command can be obeyed now."""
        if not isinstance(command, Shot):
            return True
        origin, target = as_point(command.origin, "origin"), as_point(command.target, "target")
        is_facing = self.facing.faces(origin, target) or self.facing.aim(origin, target)
        return is_facing and not self.weapons.wait(self.watcher)

    def _resume(self, running: RunningAction) -> None:
        """Obey the next command of an action, unless the action has been ended."""
        if running is not self._actions.get(self.agent):
            return
        try:
            command = running.next_command(self.systems.scene.time)
        except Exception as error:
            if self.commander is not None:
                self.commander.action_raised(error)
            raise
        finally:
            if running.is_over and running is self._actions.get(self.agent):
                run_events(self.interrupt())
        if running is not self._actions.get(self.agent):
            return
        if self._aim_for(command):
            run_events(self.obey(command))
        else:
            assert isinstance(command, Shot)
            running.deferred_command = command

    def obey(self, command: object) -> Events:
        """Carry out a command, and return the events that tell the game."""
        events, walker = Events(), self.walker
        if isinstance(command, Lean):
            self.set_lean(command)
        elif isinstance(command, Shot):
            self.weapons.fired(self.watcher)
        elif isinstance(command, Walk):
            spot, mask = command.spot, walker.area_mask
            if (path := walker.from_here(spot.path, mask) if self.is_free(spot) else None) is None:
                return self.redirect(None, None, mask)
            self.formations.leave(walker)
            self.holder.hold(spot)
            self.facing.stop_aiming()
            events = walker.start_route(path)
        return events if command is None else self.event("command", command) + events
