"""Where a threat is, while nobody perceives it, changes nothing that an agent with senses does."""

import numpy as np
import pytest
import shapely

from outwit.plugins.cover import Actor, Door, Senses, Shot, Squad, TacticalAgent, World
from tests.scenes import random_level, shared_toolkit, walkable_points
from tests.stealth import preset

TOOLKIT = shared_toolkit()
PRESETS = ["default", "search", "fight", "tactical", "flanker", "hunter", "marksman", "coward"]
EVERYTHING = TOOLKIT.pipeline(
    domain="cover",
    settings={"candidates_per_provider": 8, "search_radius": 12},
    providers=TOOLKIT.offered("providers", "cover"),
    scorers=[each for each in TOOLKIT.offered("scorers", "cover") if each.name != "value"],
)


def command(guard, threat, rng, points):
    """Give one of the commands that could make use of the truth."""
    match rng.integers(8):
        case 0:
            guard.follow(threat)
        case 1:
            guard.look_at(threat if rng.random() < 0.5 else None)
        case 2:
            guard.perform(str(rng.choice(["suppress", "peek_and_shoot"])))
        case 3:
            guard.move_to(rng.choice(points))
        case _:
            guard.reposition(preset(f"cover/{rng.choice(PRESETS)}"))


def answers(guard):
    context = guard.context()
    candidates = EVERYTHING.generate(context)
    scores = [entry.component.score(context, candidates) for entry in EVERYTHING.scorers]
    suspects = context.subject("suspects").positions
    return [np.asarray(each).tolist() for each in (candidates.positions, suspects, *scores)]


def game(seed, secret, senses):
    """All that two guards do. `secret` seeds where the threats go while they are out of range."""
    rng, secrets = np.random.default_rng(seed), np.random.default_rng(secret)
    level = random_level(rng, count=30, size=50)
    world, points = World(level, seed=seed, threads=False), walkable_points(rng, level, 0.4, 300)
    world.add_obstacle(Door(shapely.box(20, 20, 30, 20.2), name="gate", is_open=True))
    player, lurker = (Actor((-99, 0, 0), footsteps=6) for _ in range(2))
    guards, log = [], []
    for at in points[:2]:
        guards.append(guard := TacticalAgent(world, Actor(at, view_range=10), senses=senses))
        guard.threats = guard.subjects["suspects"] = [player, lurker]
        guard.on_command.append(lambda c: isinstance(c, Shot) and log.append(c.target.tolist()))
    Squad(guards)

    def hide(actor):
        gaps = np.linalg.norm(points[:, None] - world.positions, axis=2).min(axis=1)
        actor.position = secrets.choice(points[gaps > 12])
        actor.forward = secrets.normal(size=2)

    for frame in range(60):
        hide(lurker)
        world.noise(lurker.position, 10, lurker)  # The guards are too far off to hear this.
        if frame % 30 < 6:  # The player is in the open, as it is in every run.
            ahead = guards[0].actor.position + 3 * world.forwards[0]
            player.position = level.navigation().nearest(ahead, 5)[0][0]
            player.forward, player.velocity = (1, 0), (1, 0)
            world.noise(player.position, 8, player)
        else:
            hide(player)
            player.velocity = secrets.normal(size=2)
        world.update(0.2)
        if frame % 20 == 10:
            (world.shut_door if frame == 10 else world.open_door)("gate")
            log.append(answers(guards[0]))
        for guard in guards:
            if rng.random() < 0.25:
                command(guard, (player, lurker)[rng.integers(2)], rng, points)
            log.append((guard.is_threatened, guard.re_evaluate_current_spot(), guard.is_acting))
        log.append((world.positions.tolist(), world.forwards.tolist()))
    return log


@pytest.mark.parametrize("seed", range(4))
def test_moving_a_threat_that_is_not_perceived_changes_no_decision(seed):
    assert game(seed, 1, Senses()) == game(seed, 2, Senses())


def test_the_same_games_do_differ_for_agents_with_no_senses():
    assert game(0, 1, None) != game(0, 2, None)
