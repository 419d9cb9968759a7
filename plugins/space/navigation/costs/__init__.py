"""The cheapest routes, where some metres count for more than others.

`cost_map` and `cheapest` are the way in. `sites` puts nodes where the cost changes. If only
spheres cost, `cones` goes round them with the search for shortest paths. Otherwise `search` spreads
out over the sites and the mesh's own nodes, and `smoothing` tidies what it finds.
"""

from outwit.plugins.space.navigation.costs.cheapest import CheapestRouter, cheapest_path
from outwit.plugins.space.navigation.costs.cost_map import (
    NO_AREAS,
    NO_OUTLINES,
    Areas,
    CostMap,
    Watch,
    as_routes,
)

__all__ = [
    "NO_AREAS",
    "NO_OUTLINES",
    "Areas",
    "CheapestRouter",
    "CostMap",
    "Watch",
    "as_routes",
    "cheapest_path",
]
