"""Line of sight."""

from outwit.plugins.cover.sight.level_sight import LevelSight
from outwit.plugins.cover.sight.service import Hits, Sight

__all__ = ["Hits", "LevelSight", "Sight"]
