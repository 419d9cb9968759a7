"""Small levels and situations for tests."""

import functools

import numpy as np
import shapely
from shapely import affinity

import outwit
from outwit.plugins.cover import Actor, Candidates, Floor, Level, Obstacle, TacticalAgent, World


@functools.cache
def shared_toolkit():
    return outwit.Toolkit()


def block(x0, y0, x1, y1, height=3.0, **more):
    return Obstacle(shapely.box(x0, y0, x1, y1), height, **more)


def slab(x0, y0, x1, y1, height=0.0):
    return Floor(shapely.box(x0, y0, x1, y1), height)


def ramp(x0, y0, x1, y1, low, high):
    """A floor that rises along x."""
    return Floor(shapely.Polygon([(x0, y0, low), (x1, y0, high), (x1, y1, high), (x0, y1, low)]))


def field(*parts, size=50, **more):
    """A generous floor around the origin, with these obstacles and further floors."""
    floors = [slab(-size, -size, size, size), *(p for p in parts if isinstance(p, Floor))]
    return Level(floors, [p for p in parts if isinstance(p, Obstacle)], **more)


def as_actor(actor):
    return actor if isinstance(actor, Actor) else Actor(actor)


def agent_in(place, at=(0, 0), threats=(), allies=(), pipeline=None, **keys):
    """An agent in a level or a world, with a preset, or else a pipeline of the given keys."""
    world = place if isinstance(place, World) else World(place)
    keys = keys if pipeline else {"domain": "cover", **keys}
    agent = TacticalAgent(world, as_actor(at), shared_toolkit().pipeline(pipeline, **keys))
    agent.threats = [as_actor(each) for each in threats]
    agent.allies = [as_actor(each) for each in allies]
    return agent


def component(kind, name, parameters):
    pipeline = shared_toolkit().pipeline(domain="cover", **{kind: [{"use": name, **parameters}]})
    return getattr(pipeline, kind)[0].component


def generate(name, agent, **parameters):
    """What one provider gives."""
    return component("providers", name, parameters).generate(agent.context())


def score(name, agent, points, normals=None, **parameters):
    """What one scorer gives at these points, as a list."""
    candidates = Candidates.from_points(agent.world.level.ground(points), normals)
    scores = component("scorers", name, parameters).score(agent.context(), candidates)
    return np.asarray(scores, dtype=float).tolist()


def random_shape(rng, size):
    """A turned box, a triangle, an L or a star, somewhere in a square of this size."""
    kind = rng.integers(4)
    if kind == 0:
        shape = shapely.box(0, 0, *rng.uniform(0.1, 6, 2))
    elif kind == 1:
        shape = shapely.Polygon(rng.uniform(0, 6, (3, 2)))
    elif kind == 2:
        shape = shapely.box(0, 0, 5, 4) - shapely.box(*rng.uniform(0.2, 2, 2), 6, 6)
    else:
        angles = np.linspace(0, 2 * np.pi, 9, endpoint=False)
        radii = rng.uniform(0.5, 3, 9)
        shape = shapely.Polygon(np.column_stack((np.cos(angles), np.sin(angles))) * radii[:, None])
    turned = affinity.rotate(shape, rng.uniform(0, 360))
    return affinity.translate(turned, *rng.uniform(-2, size - 2, 2))


def random_level(rng, count=14, size=30):
    """Shapes of two heights that may overlap one another and the edge of the floor."""
    obstacles = [Obstacle(random_shape(rng, size), rng.choice([1.1, 3.0])) for _ in range(count)]
    return Level([slab(0, 0, size, size)], obstacles)


def walkable_points(rng, level, radius, count):
    left, bottom, right, top = level.floors[0].shape.bounds
    points = rng.uniform((left, bottom), (right, top), (count * 30, 2))
    points, walkable = level.navigation(radius).nearest(points, 0.0)
    return points[walkable][:count]


def listen(agent):
    """A list that gains (name, *arguments) for each of the agent's events."""
    events = []
    for name in ("search_started", "search_success", "search_failed", "route_changed", "arrived"):
        getattr(agent, f"on_{name}").append(lambda *args, name=name: events.append((name, *args)))
    return events


def play(world, seconds, dt=0.05):
    for _ in range(round(seconds / dt)):
        world.update(dt)
