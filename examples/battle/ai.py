"""The soldiers. soldier.toml says what they do, and when."""

import math
from pathlib import Path

import outwit
from outwit.plugins.cover import Actor, Senses, Squad, TacticalAgent, Weapon

HERE = Path(__file__).parent
RIFLE = Weapon(range=18, interval=0.5)
SQUAD_SIZE = 4
SAFE_DISTANCE = 6  # metres from a grenade


def add_squad(world, team, camp, objective):
    """Soldiers who tell each other what they see."""
    squad = Squad(spacing=2)
    for number in range(SQUAD_SIZE):
        body = Actor(
            (camp[0], camp[1] + 1.5 * number - 2),
            forward=(objective[0] - camp[0], 0),
            team=team,
            weapon=RIFLE,
            fov=140,
            view_range=22,
            turn_rate=540,
            data={"health": 1.0, "grenades": 1, "is_broken": False},
        )
        soldier = TacticalAgent(world, body, senses=Senses(), behaviour=HERE / "soldier.toml")
        soldier.subjects.update(objective=objective, camp=camp)
        body.data["name"] = f"{team} {soldier.id}"
        squad.add(soldier)


@outwit.action(domain="cover")
def throw_grenade(soldier):
    """Throw at where the target is believed to be, unless a friend or a grenade is near there."""
    place, grenades = soldier.belief(soldier.target).position[:2], soldier.world.system("grenades")
    taken = [ally.position[:2] for ally in soldier.allies]
    taken += [grenade.end for grenade in grenades.flying + grenades.landed]
    if any(math.dist(each, place) < SAFE_DISTANCE for each in taken):
        return False
    return grenades.throw(soldier.actor, place)


class Actions:
    @outwit.hookimpl
    def outwit_actions(self):
        return [throw_grenade]
