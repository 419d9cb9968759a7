"""An agent's facts and subjects as they are now, which a behaviour reads without a snapshot."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from typing import Any, NamedTuple

import attrs

from outwit import GameDataError, unknown
from outwit.plugins.agents import aiming
from outwit.plugins.agents.actor import Actor
from outwit.plugins.agents.perception import Noise
from outwit.plugins.agents.sections import optional_xyz
from outwit.plugins.agents.subjects import BUILT_IN, Subject, actor_for_place, members_of
from outwit.plugins.cover.query.facts import LazyMapping
from outwit.plugins.cover.tactics.controller import TacticalController
from outwit.plugins.space.geometry.points import Floats
from outwit.saving import Record

_SENSED_SUBJECTS = ("noise", "clue")
# A behaviour may ask for this subject although the game has set none.
_OBJECTIVE = "objective"
_NOBODY = Subject()


class Member(NamedTuple):
    """A member of a subject, where the agent believes it to be. A place has no `actor`."""

    position: tuple[float, ...]
    actor: Actor | None
    data: Any


@attrs.define
class Memory(Record):
    """When an agent with senses last saw a threat, heard a noise, and had a clue."""

    seen_at: float | None = None
    noise: Noise | None = None
    heard_at: float | None = None
    clue: Any = attrs.field(default=None, converter=optional_xyz)
    clue_at: float | None = None


class Percepts(Mapping[str, Any]):
    """One agent's live facts: its actor's `data`, then the systems', then the built-in ones.

    Attributes:
        cache: Unless it is None, the built-in facts read so far. A mind sets it while it only tests
            conditions, which ask for the same few facts again and again.
    """

    __eq__, __hash__ = object.__eq__, object.__hash__

    def __init__(self, controller: TacticalController, own_subjects: Callable[[], Any]) -> None:
        self.cache: dict[str, Any] | None = None
        self._memory: Memory | None = None
        self._controller, self._watcher = controller, controller.watcher
        self._systems, self._scene = controller.systems, controller.systems.scene
        self._own_subjects = own_subjects
        # For each subject that is one fixed point: that point, the level, and the member.
        self._fixed: dict[str, tuple[object, object, list[Member]]] = {}

    def __getitem__(self, name: str) -> Any:
        if name in (data := self._watcher.body.actor.data):
            return data[name]
        if name in (offered := self._systems.facts(self._controller.agent)):
            return offered[name]
        if (cache := self.cache) is None:
            return _FACTS[name](self)
        if name not in cache:
            cache[name] = _FACTS[name](self)
        return cache[name]

    def __iter__(self) -> Iterator[str]:
        return iter({**self._data(), **_FACTS})

    def __len__(self) -> int:
        return sum(1 for _ in self)

    def perceived(self) -> dict[str, Any]:
        """The facts that a snapshot cannot work out for itself."""
        return {name: fact(self) for name, fact in _PERCEIVED.items()}

    # What the agent remembers.

    @property
    def memory(self) -> Memory:
        """What the agent remembers. It takes in the latest noise only when it is read."""
        memory = self._memory = self._memory or Memory()
        if (latest := self._systems.perception.take_latest_noise(self._watcher)) is not None:
            memory.noise, memory.heard_at = latest
            memory.clue, memory.clue_at = latest[0].position, latest[1]
        return memory

    @memory.setter
    def memory(self, memory: Memory) -> None:
        self._memory = memory

    def note(self, event: str) -> None:
        """Remember one of the agent's events."""
        if event == "lost":
            self.memory.seen_at = self._scene.time

    def note_glimpse(self) -> None:
        """Keep as a clue the place of a threat that is in view, but has not been noticed."""
        if self._watcher.senses is not None and (threat := self._glimpsed()) is not None:
            self.memory.clue = self._systems.bodies.feet_of(threat).copy()
            self.memory.clue_at = self._scene.time

    # Subjects.

    @property
    def subject_names(self) -> list[str]:
        """Every name that `members` accepts."""
        world = self._scene.surroundings.subject_names
        return [
            *BUILT_IN,
            *self._own_subjects(),
            *sorted(world),
            *self._sensed_places(),
            _OBJECTIVE,
        ]

    def sensed_subjects(self) -> dict[str, Subject]:
        """The subjects `noise` and `clue`, and an empty `objective`, for a snapshot."""
        level, places = self._scene.level, self._sensed_places().items()
        return {_OBJECTIVE: _NOBODY} | {
            n: _NOBODY if p is None else Subject([actor_for_place(level, p)]) for n, p in places
        }

    def nearest(self, name: str) -> Member | None:
        """The member of a subject that is nearest to the agent, if it has any."""
        return self.nearest_of(self.members(name))

    def nearest_of(self, members: list[Member]) -> Member | None:
        """The one of these members that is nearest to the agent, if there are any."""
        if len(members) < 2:
            return members[0] if members else None
        feet = self._watcher.body.feet().tolist()
        return min(members, key=lambda each: math.dist(each.position, feet))

    def members(self, name: str) -> list[Member]:
        """The members of a subject that the agent knows of, as `CoverContext.subject` has them."""
        own, world = self._own_subjects(), self._scene.surroundings
        members = self._own_members(name, own[name]) if name in own else []
        if name in BUILT_IN:
            return members or list(filter(None, map(self._member, self._built_in(name))))
        if name in world.subject_names:
            groups = (world.landmarks, world.zones, world.areas)
            places = (place for each in groups for place in each.subjects.get(name, ()))
            return members + list(map(_place_member, places))
        if name in own or name == _OBJECTIVE:
            return members
        if name not in (sensed := self._sensed_places()):
            raise GameDataError(unknown("subject", name, self.subject_names))
        return [] if (place := sensed[name]) is None else [Member(tuple(place.tolist()), None, {})]

    def members_in(self, given: Any, what: str) -> list[Member]:
        """Those that the agent knows of among the game's actors and places."""
        return list(filter(None, map(self._member, members_of(given, what))))

    def _own_members(self, name: str, given: Any) -> list[Member]:
        fixed, level = self._fixed.get(name), self._scene.level
        if fixed is not None and fixed[0] is given and fixed[1] is level:
            return fixed[2]
        members = self.members_in(given, f"subjects[{name!r}]")
        if type(given) is tuple and all(isinstance(each, int | float) for each in given):
            self._fixed[name] = given, level, members
        return members

    def _member(self, given: Any) -> Member | None:
        if not isinstance(given, Actor):
            return _place_member(actor_for_place(self._scene.level, given))
        if given in self._systems.roster.removed:
            return None
        if self._watcher.senses is None or not self._watcher.is_threat(given):
            data = self._data() if given is self._watcher.body.actor else given.data
            return Member(tuple(self._systems.bodies.feet_of(given).tolist()), given, data)
        if (sighting := self._watcher.sighting_of(given)) is None:
            return None
        return Member(tuple(sighting.position.tolist()), given, sighting.actor.data)

    def _built_in(self, name: str) -> list[Actor]:
        watcher, squad = self._watcher, self._controller.reservations
        watcher.refresh_lists()
        mates = [each.walker.body.actor for each in squad.holders] if squad else []
        if name == "allies":
            side = dict.fromkeys((*mates, *watcher.allies.actors))
            return [each for each in side if each is not watcher.body.actor]
        if name == "target":
            return self._target()
        return {"agent": [watcher.body.actor], "leader": mates[:1]}.get(
            name, watcher.threats.actors
        )

    def _target(self) -> list[Actor]:
        target = self._controller.targeting.target_of(self._watcher)
        return [] if target is None else [target]

    def _sensed_places(self) -> dict[str, Floats | None]:
        """An agent with senses has these subjects, unless the game uses their names."""
        if self._watcher.senses is None:
            return {}
        places = self.memory.noise.position if self.memory.noise else None, self.memory.clue
        own, world = self._own_subjects(), self._scene.surroundings.subject_names
        named = zip(_SENSED_SUBJECTS, places, strict=True)
        return {name: place for name, place in named if name not in own and name not in world}

    # Facts.

    def _data(self) -> Mapping[str, Any]:
        data, offered = self._watcher.body.actor.data, self._systems.facts(self._controller.agent)
        return {**offered, **data} if offered else data

    def _subject_facts(self, name: str) -> dict[str, Any]:
        members, feet = self.members(name), self._watcher.body.feet().tolist()
        distances = [(math.dist(each.position, feet), each.data) for each in members]
        distance, data = min(distances, key=lambda each: each[0], default=(None, None))
        return {"count": len(members), "distance": distance, "data": data}

    def _is_threatened(self) -> bool:
        exposure = self._systems.perception.exposure
        return self._has_threats() and exposure.is_threatened(self._watcher)

    def _knows_threat(self) -> bool:
        if self._watcher.senses is None:
            return self._has_threats()
        return True in self._watcher.pairs["is_known"].tolist()

    def _has_threats(self) -> bool:
        self._watcher.refresh_lists()
        return bool(self._watcher.threats.actors)

    def _glimpsed(self) -> Actor | None:
        pairs = self._watcher.pairs
        rows = pairs["threat"][(pairs["detection_rate"] > 0) & ~pairs["is_known"]]
        return self._systems.bodies.at(rows.item(0)).actor if len(rows) else None

    def _sees_threat(self) -> bool:
        return True in self._watcher.pairs["is_in_sight"].tolist()

    def _time_since_seen(self) -> float:
        if self._sees_threat():
            return 0.0
        if self._watcher.senses is None:
            pairs = self._watcher.pairs
            times = pairs["sighting"]["time"][pairs["is_known"]].tolist()
            return self._since(max(times, default=None))
        return self._since(self.memory.seen_at)

    def _aim_flag(self, flag: int) -> bool:
        aim = self._controller.targeting.aim_of(self._watcher)
        return aim is not None and bool(aim.flags[0, flag])

    def _target_distance(self) -> float | None:
        place = self._controller.targeting.position_of_target(self._watcher)
        return None if place is None else math.dist(place, self._watcher.body.feet())

    def _target_speed(self) -> float | None:
        if (target := self._controller.targeting.target_of(self._watcher)) is None:
            return None
        if self._watcher.senses is None or not self._watcher.is_threat(target):
            return 0.0 if (velocity := target.velocity) is None else math.hypot(*velocity)
        sighting = self._watcher.sighting_of(target)
        return None if sighting is None else math.hypot(*sighting.velocity)

    def _since(self, time: float | None) -> float:
        return math.inf if time is None else self._scene.time - time

    def _squad(self) -> list[Percepts]:
        """Those of the squad's agents, the leader's first; or the agent's own alone."""
        squad = self._controller.reservations
        return [each.walker.agent.facts for each in squad.holders] if squad else [self]

    def _mates_doing(self) -> Counter[str]:
        minds = (each._controller.commander for each in self._squad() if each is not self)
        return Counter(sorted(name for mind in minds if mind for name in mind.running))

    def _time_since_squad_saw(self) -> float:
        return min(each._time_since_seen() for each in self._squad())


def _place_member(place: Actor) -> Member:
    return Member(tuple(place.position.tolist()), None, place.data)


_PERCEIVED: dict[str, Callable[[Percepts], Any]] = {
    "is_in_cover": lambda self: self._controller.holder.is_in_cover,
    "is_heading_for_spot": lambda self: (
        bool(self._controller.holder.spot) and not self._controller.holder.is_in_cover
    ),
    "spot_stance": lambda self: (spot := self._controller.holder.spot) and spot.stance,
    "knows_threat": Percepts._knows_threat,
    "sees_threat": Percepts._sees_threat,
    "glimpses_threat": lambda self: self._glimpsed() is not None,
    "is_weapon_ready": lambda self: not self._controller.weapons.wait(self._watcher),
    "fires_at_will": lambda self: self._controller.weapons.fires_at_will(self._watcher),
    "time_since_seen": Percepts._time_since_seen,
    "noise": lambda self: self.memory.noise,
    "time_since_heard": lambda self: self._since(self.memory.heard_at),
    "time_since_clue": lambda self: self._since(self.memory.clue_at),
    "is_leader": lambda self: self._squad()[0] is self,
    "squad_size": lambda self: len(self._squad()),
    "time_since_squad_saw": Percepts._time_since_squad_saw,
    "mates_doing": Percepts._mates_doing,
}
_FACTS: dict[str, Callable[[Percepts], Any]] = {
    "data": Percepts._data,
    "time": lambda self: self._scene.time,
    "time_in_cover": lambda self: self._controller.holder.time_in_cover,
    "has_spot": lambda self: self._controller.holder.spot is not None,
    "is_threatened": Percepts._is_threatened,
    "is_flanked": lambda self: self._controller.holder.is_flanked,
    "has_target": lambda self: bool(self._target()),
    "sees_target": lambda self: self._aim_flag(aiming.IS_VISIBLE),
    "target_speed": Percepts._target_speed,
    "target_age": lambda self: self._controller.targeting.age_of_target(self._watcher),
    "target_distance": Percepts._target_distance,
    "is_target_in_range": lambda self: self._aim_flag(aiming.IS_IN_RANGE),
    "can_fire": lambda self: self._aim_flag(aiming.CAN_FIRE),
    "subjects": lambda self: LazyMapping(self.subject_names, self._subject_facts),
    **_PERCEIVED,
}
