"""A playable scene: guards patrol, spot you, take cover and fire back.

    pip install pygame-ce && python examples/guards.py

The arrow keys or WASD move, Space throws smoke, Tab shows the debug overlay, and Esc quits.

The game lives in pixels and moves its own sprites. outwit lives in metres and only says where to
go: `FRAME` converts between the two.
"""

import itertools

import numpy as np
import pygame
import shapely

import outwit
from outwit.plugins.cover import (
    Actor,
    Floor,
    Frame,
    Lean,
    Level,
    Obstacle,
    Shot,
    Smoke,
    Squad,
    TacticalAgent,
    World,
    warm_up,
)

SIZE = (960, 640)
FRAME = Frame(scale=1 / 24, y_down=True)
WALLS = [
    (200, 110, 24, 170),
    (200, 400, 170, 24),
    (470, 220, 130, 110),
    (720, 90, 24, 150),
    (680, 450, 170, 24),
]
CRATES = [(350, 140, 48, 64), (480, 480, 72, 40), (790, 310, 44, 76), (330, 290, 40, 44)]
BEATS = [
    [(430, 70), (660, 70), (660, 380), (430, 380)],
    [(890, 560), (420, 560)],
    [(890, 70), (890, 410)],
]
PLAYER_SPEED, PATROL_SPEED, RUN_SPEED = 150, 55, 130  # pixels a second
CALM_AFTER = 12.0  # seconds
KEYS = {
    (-1, 0): (pygame.K_LEFT, pygame.K_a),
    (1, 0): (pygame.K_RIGHT, pygame.K_d),
    (0, -1): (pygame.K_UP, pygame.K_w),
    (0, 1): (pygame.K_DOWN, pygame.K_s),
}


def pixels(points):
    return FRAME.to_file(points)[..., :2].tolist()


def build_level():
    def box(x, y, width, height):
        return shapely.box(*FRAME.to_world([(x, y), (x + width, y + height)]).ravel())

    obstacles = [Obstacle(box(*rect), height=3) for rect in WALLS]
    obstacles += [Obstacle(box(*rect), height=1.3) for rect in CRATES]
    return Level([Floor(box(0, 0, *SIZE))], obstacles, frame=FRAME)


class Figure(pygame.sprite.Sprite):
    """A sprite that keeps an actor in step with itself."""

    def __init__(self, place, colour):
        super().__init__()
        self.colour, self.lean, self.crouching = colour, pygame.Vector2(), False
        self.actor = Actor(FRAME.to_world(place), fov=80, view_range=11)
        self.put(pygame.Vector2(place), pygame.Vector2(1, 0))

    def put(self, place, facing):
        self.place, self.facing = place, facing
        self.actor.position, self.actor.forward = FRAME.to_world(place), facing
        self.image = pygame.Surface((36, 36), pygame.SRCALPHA)
        pygame.draw.line(self.image, "#20242b", (18, 18), (18, 18) + facing.normalize() * 16, 4)
        pygame.draw.circle(self.image, self.colour, (18, 18), 7 if self.crouching else 10)
        self.rect = self.image.get_rect(center=place + self.lean)


class Guard(Figure):
    def __init__(self, game, beat, pipeline):
        super().__init__(beat[0], "#c8452f")
        self.game, self.beat, self.calm_at = game, itertools.cycle(beat), 0.0
        self.agent = TacticalAgent(game.world, self.actor, pipeline, moves=False)
        self.agent.threats = [game.player.actor]
        self.agent.on_command.append(self.show)

    @property
    def alarmed(self):
        return self.game.world.time < self.calm_at

    def show(self, command):
        if isinstance(command, Shot):
            line = pixels([command.origin, command.target])
            self.game.tracers.append((self.game.world.time + 0.12, line))
        elif isinstance(command, Lean):
            self.lean = pixels(command.eye) - self.place if command.side else pygame.Vector2()

    def alarm(self):
        if not self.alarmed:
            self.agent.retreat_to_hide_async()
        self.calm_at = self.game.world.time + CALM_AFTER

    def think(self):
        agent = self.agent
        if agent.can_see(self.game.player.actor):
            for guard in self.game.guards:
                guard.alarm()
        if agent.is_searching or agent.is_moving:
            return
        if not self.alarmed:
            agent.move_to(FRAME.to_world(next(self.beat)))
        elif not agent.re_evaluate_current_spot():
            agent.retreat_to_hide_async()
        elif not agent.is_acting:
            agent.perform("peek_and_shoot")

    def update(self, dt):
        self.think()
        place, look_at = self.place, self.agent.next_waypoint
        if look_at is not None:
            speed = RUN_SPEED if self.alarmed else PATROL_SPEED
            place = place.move_towards(pixels(look_at), speed * dt)
        elif self.alarmed:
            look_at = self.agent.last_known_threat_position
        facing = self.facing if look_at is None else pixels(look_at) - self.place
        self.crouching = self.agent.stance == "crouching" and not self.agent.is_threatened
        self.put(place, facing or self.facing)


class Game:
    def __init__(self):
        level = build_level()
        warm_up(level)
        self.world, self.tracers, self.overlay = World(level, seed=1), [], True
        self.player = Figure((70, 330), "#1f6fd6")
        pipeline = outwit.Toolkit().pipeline(
            "cover/default",
            settings={"search_radius": 14},
            scorers=[{"use": "ambush", "optimal_ambush_distance": 10}, "squad_separation"],
        )
        self.guards = [Guard(self, beat, pipeline) for beat in BEATS]
        Squad(guard.agent for guard in self.guards)
        self.sprites = pygame.sprite.Group(self.player, *self.guards)
        self.font = pygame.font.Font(None, 20)

    def update(self, dt, steering):
        if steering:
            wanted = self.player.place + steering.normalize() * PLAYER_SPEED * dt
            (place,), (walkable,) = self.world.level.navigation().snap(FRAME.to_world(wanted))
            self.player.put(
                pygame.Vector2(pixels(place)) if walkable else self.player.place, steering
            )
        self.sprites.update(dt)
        self.world.update(dt)
        self.tracers = [tracer for tracer in self.tracers if tracer[0] > self.world.time]

    def draw(self, screen):
        screen.fill("#f4f1ea")
        glass = pygame.Surface(SIZE, pygame.SRCALPHA)
        for guard in self.guards:
            for part in shapely.get_parts(self.world.level.sight.view(guard.actor)):
                if not part.is_empty:
                    colour = "#e0503a50" if guard.alarmed else "#e8c33a60"
                    pygame.draw.polygon(glass, colour, pixels(part.exterior.coords))
        for smoke in self.world.surroundings.smoke:
            pygame.draw.circle(
                glass, "#8d96a3b0", pixels(smoke.position), smoke.radius / FRAME.scale
            )
        screen.blit(glass)
        for rects, colour in ((WALLS, "#3d4754"), (CRATES, "#b08d57")):
            for rect in rects:
                pygame.draw.rect(screen, colour, rect)
        for _, line in self.tracers:
            pygame.draw.aaline(screen, "#20242b", *line)
        self.sprites.draw(screen)
        if self.overlay:
            for guard in self.guards:
                self.draw_overlay(screen, guard)
        self.write(screen, "Arrows: move    Space: smoke    Tab: overlay    Esc: quit", (10, 620))

    def draw_overlay(self, screen, guard):
        agent = guard.agent
        if agent.route and len(agent.route.points) > 1:
            pygame.draw.aalines(screen, "#2a9d8f", False, pixels(agent.route.points))
        state = "searching" if agent.is_searching else "patrolling"
        if spot := agent.current_hiding_spot:
            pygame.draw.circle(screen, "#2a9d8f", pixels(spot.position), 14, 2)
            state = f"in cover {agent.time_in_cover:.0f} s" if agent.is_in_cover else "running"
            state += f", score {spot.score:.2f}"
        if (seen_at := agent.last_known_threat_position) is not None and guard.alarmed:
            pygame.draw.circle(screen, "#c8452f", pixels(seen_at), 15, 1)
        self.write(screen, state, guard.place + (-30, -32))

    def write(self, screen, text, place):
        label = self.font.render(text, True, "#20242b", "#ffffff")
        screen.blit(label, label.get_rect(topleft=place).clamp(screen.get_rect()))


def main():
    pygame.init()
    screen, clock, game = pygame.display.set_mode(SIZE), pygame.Clock(), Game()
    pygame.display.set_caption("outwit: guards")
    while True:
        for event in pygame.event.get():
            key = event.key if event.type == pygame.KEYDOWN else None
            if event.type == pygame.QUIT or key == pygame.K_ESCAPE:
                return pygame.quit()
            if key == pygame.K_SPACE:
                game.world.add(Smoke(game.player.actor.position, radius=3, duration=6))
            game.overlay ^= key == pygame.K_TAB
        held = pygame.key.get_pressed()
        ways = [way for way, keys in KEYS.items() if any(held[key] for key in keys)]
        game.update(
            min(clock.tick(60) / 1000, 0.1), pygame.Vector2(*np.sum([(0, 0), *ways], axis=0))
        )
        game.draw(screen)
        pygame.display.flip()


if __name__ == "__main__":
    main()
