"""Building a level from the labelled shapes of an editor's file."""

from __future__ import annotations

import functools
import logging
import math
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import attrs
import numpy as np
import shapely

from outwit import InputError, quote
from outwit.plugins.space.formats.fields import real
from outwit.plugins.space.formats.importing.labels import Labels, as_names
from outwit.plugins.space.formats.importing.rules import Role, Rule, role_of, rules_of
from outwit.plugins.space.formats.loading import LevelFormat
from outwit.plugins.space.formats.sublevels import JoinedLevel, Sublevel
from outwit.plugins.space.geometry.cells import MAX_CELLS
from outwit.plugins.space.geometry.frame import Frame
from outwit.plugins.space.geometry.parts import Door, Floor, Obstacle
from outwit.plugins.space.geometry.shapes import as_shapes, polygonal, repaired
from outwit.plugins.space.geometry.tolerances import MAX_CORNERS
from outwit.plugins.space.level import markers
from outwit.plugins.space.level.level import Level, Reading

_log = logging.getLogger("outwit")
# Half the thickness that a line is given as a wall, in metres.
_HALF_LINE = 0.05
_MOST_LISTED = 30


@attrs.frozen
class LabelledFormat(LevelFormat):
    """A format whose things are marked as walls by their layers, classes, names or properties."""

    solid: tuple[str, ...] | str = attrs.field(default=(), kw_only=True)
    ignore: tuple[str, ...] | str = attrs.field(default=(), kw_only=True)
    rules: tuple[Rule, ...] | Path = attrs.field(default=(), kw_only=True)


class Importer:
    """Takes a file's things, in metres, and records what became of each."""

    def __init__(self, options: LabelledFormat, default_height: float = 3.0) -> None:
        self._rules = rules_of(options.rules, as_names(options.solid), as_names(options.ignore))
        self._default_height = default_height
        self._used: set[str] = set()
        self._counts: Counter[tuple[str, str | None]] = Counter()
        self._labels: dict[str, set[str]] = {"layers": set(), "classes": set(), "properties": set()}
        self._corners = self._cells = 0
        self._art_layers: set[str] = set()
        self._collision_layers: set[str] = set()
        self.obstacles: list[Obstacle] = []
        self.markers: list[markers.Marker] = []

    def role(self, labels: Labels) -> Role | None:
        """What such a thing becomes."""
        self._labels["layers"].update(labels.layers)
        self._labels["classes"].update(labels.classes)
        self._labels["properties"].update(labels.properties)
        fitting = [(name, rule) for name, rule in self._rules if rule.fits(labels)]
        self._used.update(name for name, _ in fitting)
        role = role_of(labels, fitting[0][1] if fitting else None, self._default_height)
        if role and not role.marker:
            if labels.is_named_for_collisions:
                self._collision_layers.update(labels.layers[-1:])
            elif labels.may_be_art and not fitting:
                self._art_layers.update(labels.layers[-1:])
        return role

    def note(self, source: str, role: object, count: int = 1) -> None:
        """Record that some things were read as something, or with None that they were ignored."""
        self._counts[source, None if role is None else str(role)] += count

    def reserve(self, corners: int) -> None:
        """Refuse a level that is too large before its shapes are made."""
        self._corners += corners
        if self._corners > MAX_CORNERS:
            raise InputError(f"its shapes have more than the limit of {MAX_CORNERS:,} corners")

    def reserve_cells(self, cells: int) -> None:
        """Refuse a level that has too many tiles before they are decoded."""
        self._cells += cells
        if self._cells > MAX_CELLS:
            raise InputError(f"it has more than the limit of {MAX_CELLS:,} tiles in its layers")

    def take(self, source: str, labels: Labels, shape: Any, anchor: Any = None) -> None:
        """Read one thing. Its `anchor`, by default its middle, is where a marker goes."""
        role = self.role(labels)
        self.reserve(int(shapely.get_num_coordinates(shape)) if role else 0)
        self.note(source, role if role and self.add(role, labels, [shape], anchor) else None)

    def add(self, role: Role, labels: Labels, shapes: Sequence[Any], anchor: Any = None) -> bool:
        """Make obstacles or markers of the shapes. Return False if they are too small for any."""
        given, name = labels.properties, labels.name or None
        if role.marker in ("cover_node", "hazard", "light", "landmark"):
            present = [shape for shape in shapes if not shape.is_empty]
            self.markers += [_point_marker(role, labels, each, anchor) for each in present]
            return bool(present)
        lines = shapely.get_dimensions(flat := as_shapes(shapes)) == 1
        flat[lines] = shapely.buffer(
            flat[lines], _HALF_LINE, cap_style="square", join_style="mitre"
        )
        areas = [polygonal(each) for each in repaired(flat) if each.area > 0]
        common: dict[str, Any] = {
            "blocks": role.blocks,
            "layer": (*labels.layers[-1:], "default")[0],
        }
        for area in areas:
            if role.marker == "zone":
                kind = given.get("zone_type", given.get("type", "defensive"))
                self.markers.append(markers.Zone(area, str(kind)))
            elif role.marker == "area" and role.tag:
                self.markers.append(markers.NavigationArea(area, role.tag, role.height, role.base))
            elif role.marker == "door":
                taken = {each.name for each in self.obstacles}
                own = name if name and name not in taken else f"door {len(self.obstacles) + 1}"
                is_open = str(given.get("is_open")).lower() == "true"
                door = Door(area, role.height, role.base, name=own, is_open=is_open, **common)
                self.obstacles.append(door)
            else:
                self.obstacles.append(Obstacle(area, role.height, role.base, name=name, **common))
        return bool(areas)

    def level(
        self, floors: Sequence[Any], frame: Frame, sublevels: Sequence[Sublevel] = ()
    ) -> Level:
        """The level; or an error that says what to pass, if nothing in the file blocks anything."""
        unused = [name for name in dict(self._rules) if name not in self._used]
        if not self.obstacles:
            why = f"{' and '.join(unused)} fits nothing" if unused else "nothing is marked solid"
            raise InputError(
                f"{why}, so the level would be empty. Pass --solid NAME (solid=[...]) with "
                f"a layer, class, name or property. {self._list_labels()}"
            )
        for name in unused:
            _log.warning("%s fits nothing in the level. %s", name, self._list_labels())
        self._warn_of_art()
        build = functools.partial(JoinedLevel, tuple(sublevels)) if sublevels else Level
        level: Level = build(map(Floor, floors), self.obstacles, markers=self.markers, frame=frame)
        level.readings = tuple(Reading(*key, count) for key, count in self._counts.items())
        return level

    def _warn_of_art(self) -> None:
        """Where a map has a layer for collisions, its tiles named Walls are often only drawn."""
        if not (art := self._art_layers - self._collision_layers) or not self._collision_layers:
            return
        for name in map(quote, sorted(art)):
            _log.warning(
                "the tile layer %s is solid because of its name, as well as %s. If it is only "
                "art, pass --ignore %s (ignore=[...]); if it is solid, pass --solid %s",
                *(name, " and ".join(map(quote, sorted(self._collision_layers))), name, name),
            )

    def _list_labels(self) -> str:
        listed = {kind: sorted(filter(None, names)) for kind, names in self._labels.items()}
        return " ".join(
            f"Its {kind}: {', '.join(map(quote, names[:_MOST_LISTED]))}"
            + (", ..." if len(names) > _MOST_LISTED else ".")
            for kind, names in listed.items()
            if names
        )


def _point_marker(role: Role, labels: Labels, shape: Any, anchor: Any) -> markers.Marker:
    kind, given, name = role.marker, labels.properties, labels.name or None
    position = tuple(anchor) if anchor is not None else shape.centroid.coords[0]
    if role.tag:
        return markers.Landmark(position, role.tag, data=given)
    if kind == "hazard":
        reach = float(np.hypot(*(shapely.get_coordinates(shape) - position).T).max())
        return markers.Hazard(position, real(given, "radius", reach or 5.0))
    if kind == "light":
        return markers.Light(
            position, real(given, "intensity", 1), real(given, "range", 10), name=name
        )
    angle = math.radians(real(given, "direction", 0))
    direction = (math.cos(angle), math.sin(angle)) if "direction" in given else None
    return markers.CoverNode(position, direction, name=name)
