"""Route following, for actors that the world moves and for actors that the game moves.

A `Walker` takes one agent's orders, asks a `Planner` for a path, and stores the path in the tables
through a `RouteProgress`. `Locomotion` steps all walkers with the `path_following` kernels. It
calls a walker back only when the walker arrives, leaves its route, or meets a door or an obstacle.
Walkers with one goal or quarry use `shared_searches`, and `batches` starts their routes together.
"""

from outwit.plugins.agents.locomotion.movement import Movement
from outwit.plugins.agents.locomotion.orders import Follow, Patrol
from outwit.plugins.agents.locomotion.system import Locomotion
from outwit.plugins.agents.locomotion.walker import Walker

__all__ = ["Follow", "Locomotion", "Movement", "Patrol", "Walker"]
