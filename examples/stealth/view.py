"""Drawing the game with pygame-ce. outwit works in metres; `level.frame` converts to pixels."""

import ai
import numpy as np
import pygame
import shapely
from game import is_low

NIGHT, INK, PLAYER, ALARM, SUSPECT = "#161c28", "#e9edf3", "#4db8ff", "#ff5a4d", "#c48bff"
LAYERS = {"Walls": "#8793a6", "Crates": "#9a7748", "Hedges": "#35684a"}
CALM, WARY, FIGHTING = "#d9e2ee", "#ffc94d", ALARM
MOODS = {"patrol": CALM, "stare": WARY, "investigate": WARY, "search": WARY, "retreat": "#7fe0a8"}
CALM_CIVILIAN = "#6f7c92"
KEYS = (
    "WASD move    Shift sneak    Click fire    Right click bottle    Space smoke    "
    "Tab minds    F5 save    F8 replay    F9 load    R restart"
)
BAR = 28  # pixels, under the map


class View:
    """With `shows_minds`, it also draws what guards are doing and where they think you are."""

    def __init__(self, level):
        self.frame, self.shows_minds = level.frame, True
        width, height = map(round, self.pixels(level.bounds[2:]))
        self.size, self.font = (width, height + BAR), pygame.font.Font(None, 20)
        self.glass = pygame.Surface(self.size, pygame.SRCALPHA)
        self._ground = None

    def pixels(self, points):
        return self.frame.to_file(np.asarray(points)[..., :2]).tolist()

    def draw(self, screen, game, message=""):
        world = game.world
        self._ground = self._ground or self._draw_ground(world)
        screen.blit(self._ground)
        self._draw_haze(screen, game)
        for door in world.level.doors.values():
            self._fill(screen, "#d9944a", door.shape, width=int(door.is_open))
        if not game.player.data["has_ledger"]:
            x, y = self.pixels(ai.places(world, "ledger")[0].position)
            pygame.draw.rect(screen, "#ffe066", (x - 5, y - 6, 10, 12), border_radius=2)
        for agent, place in zip(world.agents, self.pixels(world.positions), strict=True):
            if agent.squad is None:
                colour = "#c9b9a6" if "danger" in agent.actor.data else CALM_CIVILIAN
                pygame.draw.circle(screen, colour, place, 5)
        self._draw_effects(screen, game)
        for guard in game.guards:
            self._draw_guard(screen, guard, game.player)
        self._draw_body(screen, game.player, PLAYER, game.player.is_crouching)
        self._write(screen, message or KEYS, INK, (self.size[0] / 2, self.size[1] - BAR / 2))

    def draw_loading(self, screen, share):
        screen.fill(NIGHT)
        x, y = screen.get_rect().center
        self._write(screen, "Loading. The first start compiles, and is slow.", INK, (x, y - 20))
        pygame.draw.rect(screen, PLAYER, (x - 200, y, 400 * share, 8))

    def _draw_ground(self, world):
        """The floor, lit as the guards find it, and all that never moves."""
        level, (width, height) = world.level, self.size
        x, y = np.mgrid[1:width:2, 1:height:2]
        points = self.frame.to_world(np.column_stack((x.ravel(), y.ravel())))
        strips = np.array_split(np.insert(points, 2, 1.3, axis=1), 32)
        light = np.hstack([world.surroundings.brightness(each, level.sight) for each in strips])
        shades = (4 * np.minimum(light, 1)).round().reshape(*x.shape, 1)
        glow = (shades * (17, 14, 6) + pygame.Color(NIGHT)[:3]).astype(int)
        ground = pygame.Surface(self.size, depth=32)
        pygame.surfarray.blit_array(ground, glow.repeat(2, axis=0).repeat(2, axis=1))
        ground.fill("black", (0, height - BAR, width, BAR))
        for obstacle in level.obstacles:
            if obstacle.layer in LAYERS:
                self._fill(ground, LAYERS[obstacle.layer], obstacle.shape)
        return ground

    def _draw_haze(self, screen, game):
        """View cones, where the best informed guard thinks that the player is, and smoke."""
        glass, guards = self.glass, game.guards
        glass.fill((0, 0, 0, 0))
        for guard in guards:
            view = game.world.level.sight.view(guard.actor)
            self._fill(glass, _mood(guard) + "2c", view)
        beliefs = [guard.belief(game.player) for guard in guards]
        if self.shows_minds and beliefs:
            latest = min(beliefs, key=lambda belief: belief.age)
            for place in self.pixels(latest.whereabouts.sample(250)) if latest.age else ():
                pygame.draw.circle(glass, SUSPECT + "a0", place, 3)
        for smoke in game.world.surroundings.smoke:
            radius = smoke.radius / self.frame.scale
            pygame.draw.circle(glass, "#aab3c0b0", self.pixels(smoke.position), radius)
        screen.blit(glass)

    def _draw_effects(self, screen, game):
        now = game.world.time
        for time, *line in game.tracers:
            if now - time < 0.12:
                pygame.draw.line(screen, "#fff2b3", *self.pixels(line), 2)
        for time, place in game.ripples:
            pygame.draw.circle(screen, INK, self.pixels(place), 4 + 60 * (now - time), 1)

    def _draw_guard(self, screen, guard, player):
        self._draw_body(screen, guard.actor, _mood(guard), is_low(guard))
        (x, y), belief = self.pixels(guard.actor.position), guard.belief(player)
        if belief.position is None and belief.awareness:
            pygame.draw.rect(screen, WARY, (x - 10, y - 14, 20 * belief.awareness, 4))
        elif self.shows_minds and _doing(guard) != "patrol":
            self._write(screen, _doing(guard), _mood(guard), (x, y - 17))

    def _draw_body(self, screen, actor, colour, is_crouched):
        place, way = pygame.Vector2(self.pixels(actor.position)), pygame.Vector2(*actor.forward[:2])
        pygame.draw.line(screen, colour, place, place + 12 * way.normalize(), 3)
        pygame.draw.circle(screen, colour, place, 5 if is_crouched else 7)
        if (health := actor.data["health"]) < 1:
            pygame.draw.rect(screen, "#7fe0a8", (*place + (-10, 10), 20 * max(health, 0), 3))

    def _fill(self, surface, colour, shape, width=0):
        if shapely.get_num_interior_rings(shape):  # pygame cannot draw holes.
            shape = shapely.constrained_delaunay_triangles(shape)
        for part in shapely.get_parts(shape):
            if not part.is_empty:
                pygame.draw.polygon(surface, colour, self.pixels(part.exterior.coords), width)

    def _write(self, screen, text, colour, centre):
        label = self.font.render(text, True, colour)
        screen.blit(label, label.get_rect(center=centre).clamp(screen.get_rect()))


def _doing(guard):
    return next(iter(guard.doing), "patrol")


def _mood(guard):
    return MOODS.get(_doing(guard), FIGHTING)
