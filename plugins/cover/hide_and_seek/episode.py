"""One game of hide and seek."""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np

from outwit import Outcome, Pipeline, derive_rng
from outwit.plugins.agents.actor import Actor, body_heights
from outwit.plugins.agents.world import systems_of
from outwit.plugins.cover.hide_and_seek.options import CoverOptions
from outwit.plugins.cover.hide_and_seek.patrolling_seeker import (
    PatrollingSeeker,
    blind_actor,
    is_in_view_cone,
)
from outwit.plugins.cover.hide_and_seek.searching_seeker import SearchingSeeker
from outwit.plugins.cover.tactics import Squad, TacticalAgent
from outwit.plugins.cover.tactics.agent import state_of
from outwit.plugins.cover.world import World

FRAME_TIME = 0.1
# The frames between an agent's queries: normally, and when its spot no longer hides it.
_QUERY_INTERVAL, _MIN_INTERVAL = 10, 3


class Episode:
    """A game in which agents hide by one pipeline. The seed alone sets the starting points.

    Attributes:
        is_seen: For each agent, whether a seeker saw that agent in the last frame.
    """

    def __init__(self, pipeline: Pipeline, options: CoverOptions, seed: int) -> None:
        arena = options.arena(pipeline.toolkit)
        starts_rng = derive_rng(seed, "starts")
        hider_starts, seeker_starts = arena.starts(starts_rng, options.agents, options.seekers)
        self.world = World(arena.level, seed=seed, threads=False)
        self.agents = [TacticalAgent(self.world, Actor(start), pipeline) for start in hider_starts]
        starts = [(at, derive_rng(seed, "seeker", row)) for row, at in enumerate(seeker_starts)]
        self.seekers: Sequence[PatrollingSeeker | SearchingSeeker]
        if options.seeking == "patrol":
            centre = hider_starts[0]
            self.seekers = [PatrollingSeeker(arena, at, centre, options, rng) for at, rng in starts]
        else:
            hiders = [agent.actor for agent in self.agents]
            search = pipeline.toolkit.pipeline("cover/search")
            actors = [blind_actor(at, options, rng) for at, rng in starts]
            seekers = [SearchingSeeker(self.world, a, search, hiders, options) for a in actors]
            self.seekers = seekers
            Squad(seeker.agent for seeker in seekers)
        for agent in self.agents:
            agent.threats = [seeker.actor for seeker in self.seekers]
        if len(self.agents) > 1:
            Squad(self.agents)
        self._head_start_frames = round(options.head_start / FRAME_TIME)
        self.frames, self.frame = self._head_start_frames + round(options.seconds / FRAME_TIME), 0
        self.is_seen = np.zeros(len(hider_starts), np.bool_)
        self._last_query_frame = [-_QUERY_INTERVAL] * len(hider_starts)
        self._frames_seen, self._distance_walked = 0, 0.0
        self._frames_to_cover = np.full(len(hider_starts), self.frames)

    def step(self) -> None:
        """Play one frame."""
        for seeker in self.seekers if self.frame == self._head_start_frames else ():
            seeker.open_eyes()
        for row, agent in enumerate(self.agents):
            waited = self.frame - self._last_query_frame[row]
            if waited >= _QUERY_INTERVAL or (waited >= _MIN_INTERVAL and _needs_a_spot(agent)):
                self._last_query_frame[row] = self.frame
                agent.retreat_to_hide()
        before = [agent.actor.position.copy() for agent in self.agents]
        self.world.update(FRAME_TIME)
        self.frame += 1
        self.is_seen[:] = False
        for seeker in self.seekers if self.frame > self._head_start_frames else ():
            rows = [row for row, agent in enumerate(self.agents) if _sees(seeker, agent)]
            self.is_seen[rows] = True
            seeker.step(FRAME_TIME, [self.agents[row].actor.position.copy() for row in rows])
        self._frames_seen += int(self.is_seen.sum())
        for row, agent in enumerate(self.agents):
            self._distance_walked += math.dist(before[row], agent.actor.position)
            is_first_time = self.frame < self._frames_to_cover[row]
            if is_first_time and agent.is_in_cover and not agent.is_threatened:
                self._frames_to_cover[row] = self.frame

    def metrics(self) -> dict[str, float]:
        """Means over the agents so far. An agent that finds no cover counts the whole game."""
        frames_sought = max(self.frame - self._head_start_frames, 1)
        return {
            "time_seen": self._frames_seen / len(self.agents) / frames_sought,
            "time_to_cover": float(self._frames_to_cover.mean()) * FRAME_TIME,
            "distance_walked": self._distance_walked / len(self.agents),
        }


def hide_and_seek(pipelines: Sequence[Pipeline], options: CoverOptions, seed: int) -> Outcome:
    """Play one game for each pipeline from the same start. The least seen pipeline wins."""
    results = []
    for pipeline in pipelines:
        episode = Episode(pipeline, options, seed)
        for _ in range(episode.frames):
            episode.step()
        results.append(episode.metrics())
    means = {name: math.fsum(each[name] for each in results) / len(results) for name in results[0]}
    won = Outcome.of_scores([-result["time_seen"] for result in results], means)
    return Outcome(won.winner, means, results if len(results) > 1 else (), shared_by=won.shared_by)


def _needs_a_spot(agent: TacticalAgent) -> bool:
    return not agent.re_evaluate_current_spot() or (not agent.is_moving and agent.is_threatened)


def _sees(seeker: PatrollingSeeker | SearchingSeeker, agent: TacticalAgent) -> bool:
    if not is_in_view_cone(seeker.actor, feet := agent.actor.position):
        return False
    eye = seeker.actor.position + (0.0, 0.0, seeker.actor.eye_height)
    # The pipeline's `occluder_mask` does not apply to what a seeker sees.
    sight, lean = systems_of(agent.world).scene.sight(), state_of(agent).controller.lean.eye
    if lean is not None and sight.seen(eye, lean)[0]:
        return True
    return bool(sight.seen(eye, feet, body_heights(agent.actor, agent.stance))[0])
