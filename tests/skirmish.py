"""A seeded fight that uses every system of a world, for the tests of saving.

All that the game does in a frame follows from the seed, the frame's number and the world. So a
copy of the world, if it is whole, has the same fight from there on.
"""

import functools

import numpy as np
import shapely

import outwit
from outwit.plugins.cover import (
    Actor,
    CoverNode,
    Door,
    Floor,
    Foliage,
    Hazard,
    HidingSpot,
    Landmark,
    Level,
    Light,
    Link,
    NavigationArea,
    Noise,
    Obstacle,
    Senses,
    Smoke,
    Squad,
    Sun,
    TacticalAgent,
    Weapon,
    World,
)
from tests.scenes import shared_toolkit

box = shapely.box
STEP = 0.1
CALLBACKS = (
    *("search_started", "search_success", "search_failed", "route_changed", "arrived", "command"),
    *("door_reached", "spot_lost", "noticed", "lost", "heard"),
)
NEAREST = {
    "domain": "utility",
    "providers": [{"use": "option", "id": "attack", "targets": "threats"}],
    "scorers": [{"use": "value", "of": "target.distance", "range": [30, 0]}],
}
PANIC = outwit.Profile(settings={"search_radius": 12}, scorers=[{"use": "distance", "weight": 4}])

SENTRY = {
    "selector": [
        {"id": "hurt", "when": {"health": {"below": 0.5}}, "use": "reposition", "speed": 5},
        {
            "id": "fight",
            "when": {"time_since_seen": {"below": 1}, "mates_doing": {"fight": {"below": 1}}},
            "cooldown": 1.5,
            "timeout": 3,
            "sequence": [
                {"use": "reposition", "pipeline": "cover/fight", "replan_distance": 3},
                {"use": "suppress", "duration": 0.5},
            ],
        },
        {
            "id": "chase",
            "when": {"subjects": {"target": {"distance": {"below": 9}}}},
            "timeout": 1,
            "parallel": [
                {"use": "follow", "subject": "target", "speed": 2},
                {"use": "look_at", "subject": "target"},
            ],
        },
        {
            "id": "rounds",
            "sequence": [
                {"use": "wait", "seconds": 0.3},
                {"use": "move_to", "subject": "threats", "nearest": True, "timeout": 0.8},
                {"use": "set", "key": "has_met"},
            ],
        },
        {"use": "patrol", "subject": "beat"},
    ]
}


def yard():
    """Two halves with doors between them, crates, a platform up a ladder, mud and a bush."""
    walls = [Obstacle(box(14, y, 14.3, y + 5)) for y in (0, 7, 14)]
    doors = [
        Door(box(14, 5, 14.3, 7), name="south", opening_time=0.4),
        Door(box(14, 12, 14.3, 14), name="north", is_open=True),
    ]
    places = [(4, 5), (8, 11), (4, 16), (19, 4), (22, 10), (19, 16), (10, 3)]
    crates = [
        Obstacle(box(x, y, x + 2, y + 1), 1.1 + row % 2, name=f"crate {row}")
        for row, (x, y) in enumerate(places)
    ]
    markers = [
        NavigationArea(box(6, 7, 11, 9), "mud"),
        Foliage(box(24, 2, 26, 4)),
        Light((8, 8)),
        CoverNode((5, 4.4)),
        Landmark((25, 12), "ammo", data={"rounds": 30}),
    ]
    floors = [Floor(box(0, 0, 28, 22)), Floor(box(23, 17, 28, 22), 3)]
    ladder = Link((22.3, 19, 0), (23.6, 19, 3))
    return Level(floors, walls + doors + crates, [ladder], markers=markers)


@functools.cache
def pipelines():
    toolkit = shared_toolkit()
    own = toolkit.pipeline(
        "cover/standard",
        settings={"navmesh_area_mask": [], "candidates_per_provider": 16, "search_radius": 12},
        selection={"margin": 0.2},
        scorers=[{"use": "near", "subject": "ammo", "curve": "inverse", "when": {"health": 1}}],
        actions=["peek_and_shoot", {"use": "suppress", "duration": 1}],
        fallbacks=[{"id": "wider", "settings": {"search_radius": 25}}],
    )
    return own, toolkit.pipeline("cover/fight"), toolkit.pipeline("cover/default")


def muster(level, seed, **options):
    """A squad of three with senses, two more guards, and the player."""
    world = World(level, seed=seed, **{"threads": False, "avoidance": seed % 4 != 3, **options})
    player = world.data["player"] = Actor((18, 8), footsteps=8, team="raiders")
    world.data["enemies"], world.ambient_light = [player], 0.6
    world.add(player)
    if seed % 3 == 2:  # So many that the guards take turns to look.
        world.add(*(Actor((27, 1 + 0.9 * n), team="raiders") for n in range(16)))
    for row in range(5):
        enlist(world, row)
    world.data["squad"] = Squad(world.agents[:3])
    world.agents[3].allies = [world.agents[4].actor]
    return world


def enlist(world, row):
    limits = {"turn_rate": 400, "acceleration": 10} if row % 2 else {}
    actor = Actor((9 + row % 5, 6 + row % 2 * 7), fov=200, data={"health": 1}, **limits)
    senses = Senses(notice_time=0.1, share_delay=0.3) if row % 5 < 3 else None
    agent = TacticalAgent(
        world, actor, pipelines()[row % 3], moves=row != 4, may_open=row % 2 == 0, senses=senses
    )
    agent.threats, agent.subjects["beat"] = world.data["enemies"], [(2, 2), (12, 20), (26, 6)]
    if row % 5 in (0, 2, 4):
        actor.team, actor.weapon, agent.threats = "guards", Weapon(15, 0.35), None
        agent.fires_at_will, agent.targeting = True, NEAREST if row % 5 == 2 else None
        agent.adjusts_stance = True
    agent.behaviour = SENTRY if row % 5 in (1, 2, 3) else None
    return agent


class Skirmish:
    """The game: it plays a world from a frame on, and logs all that can be seen of each frame."""

    def __init__(self, world, frame=0):
        self.world, self.frame, self._events = world, frame, []
        for agent in world.agents:
            self._listen(agent)

    def play(self, frames):
        return [self._step() for _ in range(frames)]

    def leave(self):
        """Take its callbacks off the agents."""
        for agent in self.world.agents:
            _ignore(agent)

    def _listen(self, agent):
        for name in CALLBACKS:
            getattr(agent, f"on_{name}").append(
                lambda *given, name=name: self._events.append((name, *map(described, given)))
            )

    def _step(self):
        world, rng = self.world, np.random.default_rng([self.world.seed, self.frame])
        self.frame += 1
        world.update(STEP, budget_work=1500)
        # The game acts after the update, so that a save catches what the world has yet to take in.
        angle = world.time / 2 + world.seed
        world.data["player"].position[:2] = 14 + 11.5 * np.cos(angle), 10.5 + 9.5 * np.sin(angle)
        for agent in (agent for agent in world.agents if not agent.moves):
            agent.actor.position = (
                np.append(agent.actor.position, 0)[:3] + STEP * agent.desired_velocity
            )
        if rng.random() < 0.4:
            self._order(world.agents[rng.integers(len(world.agents))], rng)
        if rng.random() < 0.15:
            self._disturb(rng)
        events, self._events = self._events, []
        return events, [state_of(agent, self.frame) for agent in world.agents]

    def _order(self, agent, rng):
        world, player, place = self.world, self.world.data["player"], anywhere(rng)
        orders = [
            lambda: agent.retreat_to_hide(),
            lambda: agent.retreat_to_hide_async(),
            lambda: agent.retreat_to_hide_async(PANIC, area=(place, 8)),
            lambda: agent.reposition_async("cover/search"),
            lambda: agent.reposition("cover/fight"),
            lambda: world.data.update(search=agent.query_async("cover/standard", 2)),
            lambda: agent.perform("suppress"),
            lambda: agent.perform("peek_and_shoot"),
            lambda: agent.move_to(place, nearest=True),
            lambda: agent.move_to((26, 20, 3)),
            lambda: agent.patrol([place, anywhere(rng)]),
            lambda: agent.follow(player),
            lambda: setattr(agent, "target", [player, None][rng.integers(2)]),
            lambda: setattr(agent, "fires_at_will", not agent.fires_at_will),
            lambda: setattr(agent.actor, "team", ["guards", "rebels", None][rng.integers(3)]),
            lambda: agent.look_at([player, place, None][rng.integers(3)]),
            lambda: world.data["squad"].move_to(place),
            lambda: world.data["squad"].move_to(place, ["line", "wedge"][rng.integers(2)]),
            lambda: world.data["squad"].follow(player),
            lambda: setattr(agent, "costs", {"mud": 4, "in_view": rng.choice([1, 3])}),
            lambda: agent.subjects.update(ammo=[place, player, box(1, 1, 3, 3)]),
            lambda: setattr(agent, "behaviour", None if agent.behaviour else SENTRY),
            lambda: agent.actor.data.update(health=rng.choice([0.2, 1]).item()),
            lambda: agent.stop_action(),
            lambda: setattr(agent.actor, "forward", rng.normal(size=2)),
        ]
        try:
            self._events.append(described(orders[rng.integers(len(orders))]()))
        except outwit.InputError as error:  # A crate has landed on the agent.
            self._events.append(str(error))

    def _disturb(self, rng):
        world, place = self.world, anywhere(rng)
        door, crate = rng.choice(["north", "south"]), f"crate {rng.integers(7)}"
        changes = [
            lambda: world.open_door(door),
            lambda: world.shut_door(door),
            lambda: world.move_obstacle(crate, rng.uniform(-1, 1, 2), 20),
            lambda: world.add_obstacle(Obstacle(box(*place, *place + 0.5))),
            lambda: world.add(Hazard(place, 2, duration=1.5)),
            lambda: world.add(Smoke(place, 2, duration=2)),
            lambda: world.noise(place, 20, world.data["player"]),
            lambda: world.remove(world.level.markers[rng.integers(3)]),
            lambda: setattr(world, "sun", Sun((1, 0, -1), 0.3)),
            lambda: world.set_relation(
                "guards", "rebels", ["friendly", "hostile"][rng.integers(2)]
            ),
            lambda: world.data["enemies"].append(Actor(place)),
            lambda: self._relieve(world.agents[rng.integers(len(world.agents))]),
        ]
        changes[rng.integers(len(changes))]()

    def _relieve(self, agent):
        self.world.remove(agent)
        _ignore(agent)
        self._listen(enlist(self.world, self.frame))


def _ignore(agent):
    for name in CALLBACKS:
        getattr(agent, f"on_{name}").clear()


def anywhere(rng):
    return rng.uniform((1, 1), (27, 21))


def state_of(agent, frame):
    """Whereabouts are asked for only now and then, since asking starts a map."""
    world = agent.world
    state = [
        world.positions[world.agents.index(agent)].tolist(),
        world.forwards[world.agents.index(agent)].tolist(),
        agent.desired_velocity.tolist(),
        *(agent.is_searching, agent.is_acting, agent.is_threatened, agent.stance),
        *(agent.doing, agent.actor.speed, agent.facts["time_since_clue"]),
        *(agent.time_in_cover, len(agent.position_history), len(world.surroundings.threat_map)),
        described(agent.current_hiding_spot),
        *(len(agent.threats), len(agent.allies), agent.facts["target_distance"]),
        described(getattr(world.data.get("search"), "result", None)),
    ]
    if agent.senses is not None:
        belief = agent.belief(world.data["player"])
        state += [belief.awareness, belief.age, described(belief.position)]
        state += [belief.whereabouts.chances.tobytes()] if frame % 10 == 0 else []
    return state


def described(value):
    """Something that compares equal for a thing and its copy, to the last digit."""
    if isinstance(value, list | tuple | dict):
        return [described(each) for each in (value.values() if type(value) is dict else value)]
    if isinstance(value, HidingSpot):
        return value.position.tolist(), value.score, value.path.points.tolist()
    if isinstance(value, Noise):
        return value.position.tolist(), value.error
    if isinstance(value, np.ndarray):
        return value.tolist()
    if value is None or isinstance(value, str | float | int):
        return value
    names = ("points", "origin", "target", "seconds", "side", "eye", "name")
    return type(value).__name__, [described(getattr(value, name, None)) for name in names]
