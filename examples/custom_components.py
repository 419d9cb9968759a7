"""A game's own provider and scorer, and a profile for when things go badly.

python examples/custom_components.py
"""

import attrs
import numpy as np
import shapely

import outwit
from outwit.plugins.cover import (
    Actor,
    Candidates,
    Floor,
    Level,
    Objective,
    Obstacle,
    TacticalAgent,
    World,
    Zone,
)


@attrs.frozen
class SafeZone(outwit.Provider):
    """Random points in the zones that a designer has marked as safe."""

    name = "safe_zone"
    domain = "cover"

    def generate(self, context):
        rng, batches = context.rng(self), [np.empty((0, 2))]
        for zone in context.world.zones:
            if zone.type == "safe":
                low, high = np.reshape(zone.shape.bounds, (2, 2))
                points = rng.uniform(low, high, (context.candidate_count, 2))
                batches.append(points[shapely.contains_xy(zone.shape, points)])
        return Candidates.from_points(np.concatenate(batches))


@attrs.frozen
class AmmoProximity(outwit.Scorer):
    """Prefers a spot near an ammunition box, unless the gun is full.

    Parameters:
        max_distance: A box farther off than this, in metres, is of no use.
    """

    name = "ammo_proximity"
    domain = "cover"
    cost = outwit.Cost.LOW

    max_distance: float = 20.0

    def score(self, context, candidates):
        if context.agent.data.get("ammo", 1.0) >= 1.0:
            return np.full(len(candidates), 0.5)
        objectives = context.world.objectives
        boxes = objectives.positions[[each.type == "ammo" for each in objectives]]
        return np.clip(1 - context.distances(candidates, boxes) / self.max_distance, 0, 1)


class MyGame:
    """In a package, these would be functions of a module that an entry point names."""

    @outwit.hookimpl
    def outwit_providers(self):
        return [SafeZone]

    @outwit.hookimpl
    def outwit_scorers(self):
        return [AmmoProximity]


DESPERATE = outwit.Profile(
    settings={"search_radius": 50},
    scorers=[{"use": "distance", "weight": 4}, {"use": "path_safety", "weight": 3}],
)


def main():
    walls = [shapely.box(8, 21, 9, 40), shapely.box(8, 0, 9, 19), shapely.box(48, 34, 49, 40)]
    world = World(Level([Floor(shapely.box(0, 0, 60, 40))], map(Obstacle, walls)))
    world.add(Zone(shapely.box(20, 32, 24, 36), "safe"), Zone(shapely.box(10, 4, 14, 8), "safe"))
    world.add(Objective((12, 3), "ammo"))
    pipeline = outwit.Toolkit(plugins=[MyGame()]).pipeline(
        "cover/standard",
        providers=["safe_zone"],
        scorers=[{"use": "ammo_proximity", "weight": 1.5}],
    )
    guard = TacticalAgent(world, Actor((12, 20.5), data={"ammo": 1.0}), pipeline)
    guard.threats = [Actor((2, 20))]

    def report(mood, spot):
        print(f"{mood}: ({spot.position[0]:.1f}, {spot.position[1]:.1f}) from {spot.provider}")

    report("full gun", guard.retreat_to_hide())
    guard.actor.data["ammo"] = 0.0
    report("empty gun", guard.retreat_to_hide())
    guard.actor.data["ammo"] = 1.0
    report("nearly dead", guard.retreat_to_hide(DESPERATE))


if __name__ == "__main__":
    main()
