"""Shortest paths for a body of some radius.

Baking: `tiles` cuts the level up. In each tile, `surfaces` finds what can be stood on and its
walls, and `clearance` shrinks that by the radius. `tiling` keeps the tiles and joins them by their
`seams`, and `mesh` makes flat arrays of them. Doors are baked open, with the cells cut along their
`doorways`, so that `doors` can shut any of them without a bake. A level that is a mesh has another
of the `bakers`, and keeps its heights apart in a `relief`. `disk_cache` keeps slow bakes.

Searching: `locate` finds a point's cell, `search` spreads out from the start, and `trace` follows
it back.
"""

from outwit.plugins.space.navigation.mesh_navigation import MeshNavigation
from outwit.plugins.space.navigation.routes import Path, Routes
from outwit.plugins.space.navigation.service import Navigation, Router

__all__ = ["MeshNavigation", "Navigation", "Path", "Router", "Routes"]
