"""Tactical cover: where to hide, and how to get there.

Lengths are in metres, with x and y on the ground and z up. Angles are in degrees.
"""

from outwit.plugins.agents.actor import Actor
from outwit.plugins.agents.bullets import BulletHits
from outwit.plugins.agents.perception import Belief, Noise, Senses, Whereabouts
from outwit.plugins.agents.scheduling import Search
from outwit.plugins.agents.subjects import Subject
from outwit.plugins.agents.system import System
from outwit.plugins.agents.weapon import Weapon
from outwit.plugins.cover.baked.file import load_cover
from outwit.plugins.cover.domain import InFileUnits
from outwit.plugins.cover.level_tools import (
    bake_cover,
    build_kernels,
    check_cover,
    plot_path,
    survey_level,
)
from outwit.plugins.cover.query.candidates import Candidates
from outwit.plugins.cover.query.context import CoverContext
from outwit.plugins.cover.query.formations import formation_offset
from outwit.plugins.cover.query.geometry import in_cone, ring_points
from outwit.plugins.cover.query.spot import HidingSpot
from outwit.plugins.cover.recording import Event, Recording
from outwit.plugins.cover.scenario import checked_context
from outwit.plugins.cover.tactics import Lean, Shot, Squad, TacticalAgent, Wait, Walk
from outwit.plugins.cover.warm_up import warm_up
from outwit.plugins.cover.world import World
from outwit.plugins.space.formats.loading import LevelFormat, load_level
from outwit.plugins.space.geometry.distinct import distinct_rows
from outwit.plugins.space.geometry.frame import Frame
from outwit.plugins.space.geometry.parts import Door, Floor, Link, Obstacle
from outwit.plugins.space.level.level import Level
from outwit.plugins.space.level.markers import (
    Casualty,
    CoverNode,
    Foliage,
    Hazard,
    Landmark,
    Light,
    NavigationArea,
    Objective,
    Smoke,
    Sound,
    Sun,
    ThreatPoint,
    Zone,
)
from outwit.plugins.space.navigation import Navigation, Path, Routes
from outwit.plugins.space.sight import Hits, Sight

__all__ = [
    "Actor",
    "Belief",
    "BulletHits",
    "Candidates",
    "Casualty",
    "CoverContext",
    "CoverNode",
    "Door",
    "Event",
    "Floor",
    "Foliage",
    "Frame",
    "Hazard",
    "HidingSpot",
    "Hits",
    "InFileUnits",
    "Landmark",
    "Lean",
    "Level",
    "LevelFormat",
    "Light",
    "Link",
    "Navigation",
    "NavigationArea",
    "Noise",
    "Objective",
    "Obstacle",
    "Path",
    "Recording",
    "Routes",
    "Search",
    "Senses",
    "Shot",
    "Sight",
    "Smoke",
    "Sound",
    "Squad",
    "Subject",
    "Sun",
    "System",
    "TacticalAgent",
    "ThreatPoint",
    "Wait",
    "Walk",
    "Weapon",
    "Whereabouts",
    "World",
    "Zone",
    "bake_cover",
    "build_kernels",
    "check_cover",
    "checked_context",
    "distinct_rows",
    "formation_offset",
    "in_cone",
    "load_cover",
    "load_level",
    "plot_path",
    "ring_points",
    "survey_level",
    "warm_up",
]
