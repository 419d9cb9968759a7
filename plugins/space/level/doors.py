"""The doors of one version of a level."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from outwit import InputError
from outwit.plugins.space.geometry.parts import Door, Obstacle
from outwit.plugins.space.navigation.baking.doorways import Doors


class DoorIndex(NamedTuple):
    """A level's doors, by name.

    Attributes:
        rows: Each door's row among the level's obstacles.
        shut: The names of the doors that block movement.
    """

    by_name: Mapping[str, Door]
    rows: Mapping[str | None, int]
    shut: Doors

    @classmethod
    def of(cls, obstacles: Sequence[Obstacle]) -> DoorIndex:
        """Index the doors among some obstacles. No door may share its name."""
        doors = {row: each for row, each in enumerate(obstacles) if isinstance(each, Door)}
        by_name = {str(door.name): door for door in doors.values()}
        if doors:
            counts = Counter(each.name for each in obstacles)
            for name in (name for name in by_name if counts[name] > 1):
                raise InputError(f"the door {name!r} shares its name; give each its own")
        return cls(by_name, {door.name: row for row, door in doors.items()}, _shut(doors.values()))

    def only_swing(self, replacements: Sequence[Obstacle]) -> bool:
        """Whether each replacement is a different one of these doors, at most opened or shut."""
        for new in replacements:
            old = self.by_name.get(str(new.name)) if isinstance(new, Door) else None
            if old is None or old.shape is not new.shape or _traits(old) != _traits(new):
                return False
        return len({each.name for each in replacements}) == len(replacements)

    def swung(self, doors: Sequence[Door]) -> DoorIndex:
        """A copy in which these doors replace the ones of the same names."""
        by_name = {**self.by_name, **{str(door.name): door for door in doors}}
        shut = self.shut.difference(door.name for door in doors) | _shut(doors)
        return DoorIndex(by_name, self.rows, shut)


def _traits(door: Obstacle) -> tuple[object, ...]:
    return door.base, door.height, door.blocks, door.layer


def _shut(doors: Iterable[Door]) -> Doors:
    return frozenset(str(door.name) for door in doors if door.is_solid)
