"""Local avoidance for crowds: agents steer round one another, and give way.

Members move one at a time (`substep`), so each sees the new positions of those before it:

1. `preferred_velocity` and `waypoints` pick a velocity along the route, or to the rest position.
   A walker with nobody near skips the other steps, and keeps exactly to its route.
2. `lanes` spreads a stream out at a corner. `traffic` keeps the member right of an oncoming stream,
   and merges streams before a narrow gate.
3. `collision_avoidance` picks the nearby direction that makes most progress before a collision.
4. `integration` clips the step against other bodies, `hazards` and the navigation mesh. So bodies
   never come to overlap, nobody is pushed, and a crowd at rest is perfectly still.
5. `yielding` lets a blocked member ask its blocker to give way. The member with less far to go
   wins, and passes its priority to those who must move for it, which clears a passage that is one
   body wide. This is priority inheritance, as in PIBT (Okumura and others, 2019).
6. `progress` notices those whom none of this gets on, and `unblocking` searches for them.

Before each substep, `links` has members take ladders, drops and jumps in turn.
"""

from outwit.plugins.agents.avoidance.system import Crowd

__all__ = ["Crowd"]
