"""A game of hide and seek as a recording."""

from __future__ import annotations

import math

import numpy as np

from outwit.plugins.cover.hide_and_seek.episode import Episode
from outwit.plugins.cover.recording import Recording


def record_episode(episode: Episode) -> Recording:
    """Play a whole episode, with an event whenever an agent is seen, or no longer is."""
    for kind, players in (("hider", episode.agents), ("seeker", episode.seekers)):
        for number, player in enumerate(players, 1):
            player.actor.data.setdefault("name", f"{kind} {number}")
    recording = episode.world.record(math.inf)
    for _ in range(episode.frames):
        was_seen = episode.is_seen.copy()
        episode.step()
        for row in np.flatnonzero(episode.is_seen != was_seen):
            if was_seen[row]:
                recording.note(episode.agents[row], "is out of the seekers' sight")
            else:
                recording.note(episode.agents[row], "is seen by a seeker", kind="failure")
    return recording
