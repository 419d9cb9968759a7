"""Drawing the battle with pygame-ce."""

import math

import grenades
import pygame
import shapely
from game import SECONDS_TO_WIN, WELL, WELL_RADIUS

from outwit.plugins.cover import Frame

SCALE, BAR = 16, 48  # pixels: to a metre, and under the map
FRAME = Frame(scale=1 / SCALE)
GRASS, INK, FIRE, SOOT, BROKEN = "#27332b", "#eef0e8", "#ffb347", "#171d19", "#ffe066"
TEAMS = {"blue": "#5cb3ff", "red": "#ff6b5e"}
LAYERS = {"walls": "#9aa0a6", "sandbags": "#b3a579", "crates": "#8f6238"}
KEYS = (
    "Enter join    WASD move    Shift crouch    Click fire    Right click grenade    "
    "Tab minds    F5 save    F8 replay    F9 load    R restart"
)


def pixels(point):
    return pygame.Vector2(*FRAME.to_file(point)[:2])


class View:
    """With `shows_minds`, it also writes what each soldier is doing."""

    def __init__(self, level):
        width, height = pixels(level.bounds[2:])
        self.size, self.shows_minds = (round(width), round(height) + BAR), True
        self._font = pygame.font.Font(None, 18)
        self._ground, self._level = pygame.Surface(self.size, depth=32), None
        radius = grenades.BLAST * SCALE
        self._blast = pygame.Surface((2 * radius, 2 * radius), pygame.SRCALPHA)
        pygame.draw.circle(self._blast, FIRE, (radius, radius), radius)

    def draw(self, screen, game, message=""):
        world = game.world
        if world.level is not self._level:  # Each change of the walls makes a new level.
            self._draw_ground(world.level)
        screen.blit(self._ground)
        ring = TEAMS.get(game.holder, "#66756a")
        pygame.draw.circle(screen, ring, pixels(WELL), WELL_RADIUS * SCALE, 2)
        for casualty in world.surroundings.casualties:
            self._write(screen, "x", "#7d8a80", pixels(casualty.position))
        for time, team, start, end in game.tracers:
            if world.time - time < 0.1:
                pygame.draw.line(screen, TEAMS[team], pixels(start), pixels(end))
        self._draw_grenades(screen, game)
        for body in game.bodies:
            self._draw_body(screen, body, INK if body is game.player else TEAMS[body.team])
        if self.shows_minds:
            self._draw_minds(screen, game)
        self._draw_bar(screen, game, message or KEYS)

    def _draw_ground(self, level):
        self._level = level
        self._ground.fill(GRASS)
        for obstacle in level.obstacles:
            # pygame cannot draw holes.
            for part in shapely.get_parts(shapely.constrained_delaunay_triangles(obstacle.shape)):
                corners = FRAME.to_file(part.exterior.coords)[:, :2].tolist()
                pygame.draw.polygon(self._ground, LAYERS[obstacle.layer], corners)

    def _draw_body(self, screen, body, colour):
        place, way = pixels(body.position), pygame.Vector2(*body.forward[:2]).normalize()
        pygame.draw.line(screen, colour, place, place + 12 * way, 2)
        pygame.draw.circle(screen, colour, place, 6, width=2 * body.is_crouching)
        if body.data["health"] < 1:
            pygame.draw.rect(screen, "#8be0a0", (place + (-8, 9), (16 * body.data["health"], 2)))

    def _draw_minds(self, screen, game):
        """A label is left out if it would cover a body or another label."""
        taken = [pygame.Rect(pixels(each.position) - (5, 5), (10, 10)) for each in game.bodies]
        for soldier in game.world.agents:
            body, doing = soldier.actor, next(iter(soldier.doing), "advance")
            colour = BROKEN if body.data["is_broken"] else TEAMS[body.team]
            label = self._font.render(doing.replace("_", " "), True, colour, SOOT)
            place = label.get_rect(center=pixels(body.position) - (0, 15))
            if doing != "advance" and place.collidelist(taken) < 0:
                taken.append(screen.blit(label, place))

    def _draw_grenades(self, screen, game):
        now, system = game.world.time, game.world.system("grenades")
        for start, end, thrown_at in system.flying:
            share = min((now - thrown_at) / grenades.FLIGHT, 1)
            place = pixels(start).lerp(pixels(end), share) - (0, 40 * math.sin(math.pi * share))
            pygame.draw.circle(screen, FIRE, place, 4)
        for grenade in system.landed:
            pygame.draw.circle(screen, FIRE, pixels(grenade.end), 4)
            pygame.draw.circle(screen, FIRE, pixels(grenade.end), grenades.BLAST * SCALE, 1)
        for time, place in game.blasts:
            self._blast.set_alpha(round(200 * (1 - 2 * (now - time))))
            screen.blit(self._blast, self._blast.get_rect(center=pixels(place)))

    def _draw_bar(self, screen, game, text):
        """Each team's time at the well grows from its own side to the middle."""
        width, top = self.size[0], self.size[1] - BAR
        screen.fill(SOOT, (0, top, width, BAR))
        blue, red = (width / 2 * game.held[team] / SECONDS_TO_WIN for team in TEAMS)
        screen.fill(TEAMS["blue"], (0, top + 4, blue, 10))
        screen.fill(TEAMS["red"], (width - red, top + 4, red, 10))
        screen.fill(INK, (width / 2 - 1, top, 2, 18))
        if game.player:
            text += f"    Grenades: {game.player.data['grenades']}"
        self._write(screen, text, INK, (width / 2, top + 34))

    def _write(self, screen, text, colour, centre):
        label = self._font.render(text, True, colour)
        screen.blit(label, label.get_rect(center=centre))
