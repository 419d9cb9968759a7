"""The built-in cover providers."""

import outwit
from outwit.providers.cover.blind_spot import BlindSpot
from outwit.providers.cover.markers import CoverNodes
from outwit.providers.cover.obstacles import BehindObstacle
from outwit.providers.cover.sampling import CurrentPosition, NavmeshRing


@outwit.hookimpl
def outwit_providers() -> list[type[outwit.Provider]]:
    return [BehindObstacle, BlindSpot, CoverNodes, CurrentPosition, NavmeshRing]
