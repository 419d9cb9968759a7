"""Routes from tile to tile, on a level that is a grid.

`raster` works out from the level's shapes which tiles and steps are open to a body, and
`locate` finds a point's tile. `search` spreads out over the tiles, `jumps` heads for one goal, and
`router` turns a search into routes. `grid_navigation` is the way in, and `cache` carries rasters
from one version of a level to the next.
"""

from outwit.plugins.space.navigation.grids.cache import GridCache
from outwit.plugins.space.navigation.grids.grid_navigation import GridNavigation

__all__ = ["GridCache", "GridNavigation"]
