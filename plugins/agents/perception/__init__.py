"""What each agent knows about its threats.

In each frame, `vision` and `hearing` detect threats, and `awareness` turns the detections into
sightings. An agent without `senses` takes the same path, but notices at once and does not listen.
`tracking` keeps an `occupancy` map for each lost threat. `exposure` answers the reverse question:
whether a threat could see the agent.
"""

from outwit.plugins.agents.perception.belief import Belief
from outwit.plugins.agents.perception.hearing import Noise
from outwit.plugins.agents.perception.occupancy import Whereabouts
from outwit.plugins.agents.perception.senses import Senses
from outwit.plugins.agents.perception.system import Perception
from outwit.plugins.agents.perception.watcher import Sighting, Watcher, latest

__all__ = [
    "Belief",
    "Noise",
    "Perception",
    "Senses",
    "Sighting",
    "Watcher",
    "Whereabouts",
    "latest",
]
