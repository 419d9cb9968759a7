"""Tactical cover: where to hide, and how to get there.

Lengths are in metres, with x and y on the ground and z up. Angles are in degrees.
"""

from outwit.plugins.cover.actor import Actor
from outwit.plugins.cover.agents import Lean, Search, Shot, Squad, TacticalAgent, Wait, Walk
from outwit.plugins.cover.candidates import Candidates
from outwit.plugins.cover.context import CoverContext
from outwit.plugins.cover.formats.baked import load_cover
from outwit.plugins.cover.formats.loading import LevelFormat, load_level
from outwit.plugins.cover.frame import Frame
from outwit.plugins.cover.level import Level
from outwit.plugins.cover.markers import (
    Casualty,
    CoverNode,
    Foliage,
    Hazard,
    Light,
    NavigationArea,
    Objective,
    Smoke,
    Sound,
    Sun,
    ThreatPoint,
    Zone,
)
from outwit.plugins.cover.navigation import Navigation, Path, Routes
from outwit.plugins.cover.parts import Door, Floor, Link, Obstacle
from outwit.plugins.cover.sight import Hits, Sight
from outwit.plugins.cover.spot import HidingSpot
from outwit.plugins.cover.warm_up import warm_up
from outwit.plugins.cover.world import World

__all__ = [
    "Actor",
    "Candidates",
    "Casualty",
    "CoverContext",
    "CoverNode",
    "Door",
    "Floor",
    "Foliage",
    "Frame",
    "Hazard",
    "HidingSpot",
    "Hits",
    "Lean",
    "Level",
    "LevelFormat",
    "Light",
    "Link",
    "Navigation",
    "NavigationArea",
    "Objective",
    "Obstacle",
    "Path",
    "Routes",
    "Search",
    "Shot",
    "Sight",
    "Smoke",
    "Sound",
    "Squad",
    "Sun",
    "TacticalAgent",
    "ThreatPoint",
    "Wait",
    "Walk",
    "World",
    "Zone",
    "load_cover",
    "load_level",
    "warm_up",
]
