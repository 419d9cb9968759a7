"""One game of hide and seek."""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np

from outwit import Outcome, Pipeline, derive_rng
from outwit.plugins.agents.actor import Actor, body_heights
from outwit.plugins.agents.world import World, systems_of
from outwit.plugins.cover.hide_and_seek.options import CoverOptions
from outwit.plugins.cover.hide_and_seek.searcher import Searcher
from outwit.plugins.cover.hide_and_seek.seeker import Seeker, counting, has_in_cone
from outwit.plugins.cover.tactics import Squad, TacticalAgent
from outwit.plugins.cover.tactics.agent import conduct_of

FRAME = 0.1
# The frames between an agent's searches: while all is well, and when its spot has failed it.
_USUAL_WAIT, _LEAST_WAIT = 10, 3


class Episode:
    """Agents that hide by one pipeline, from seekers whose start follows from the seed alone.

    Attributes:
        is_seen: For each agent, whether a seeker saw it in the last frame.
    """

    def __init__(self, pipeline: Pipeline, options: CoverOptions, seed: int) -> None:
        arena = options.arena(pipeline.toolkit)
        hiding, seeking = arena.starts(derive_rng(seed, "starts"), options.agents, options.seekers)
        self.world = World(arena.level, seed=seed, threads=False)
        self.agents = [TacticalAgent(self.world, Actor(start), pipeline) for start in hiding]
        starts = [(at, derive_rng(seed, "seeker", number)) for number, at in enumerate(seeking)]
        self.seekers: Sequence[Seeker | Searcher]
        if options.seeking == "patrol":
            self.seekers = [Seeker(arena, at, hiding[0], options, rng) for at, rng in starts]
        else:
            hiders, search = (
                [a.actor for a in self.agents],
                pipeline.toolkit.pipeline("cover/search"),
            )
            bodies = [counting(at, options, rng) for at, rng in starts]
            searchers = [Searcher(self.world, each, search, hiders, options) for each in bodies]
            self.seekers = searchers
            Squad(each.agent for each in searchers)
        for agent in self.agents:
            agent.threats = [seeker.actor for seeker in self.seekers]
        if len(self.agents) > 1:
            Squad(self.agents)
        self._counting = round(options.head_start / FRAME)
        self.frames, self.frame = self._counting + round(options.seconds / FRAME), 0
        self.is_seen = np.zeros(len(hiding), np.bool_)
        self._searched = [-_USUAL_WAIT] * len(hiding)
        self._seen, self._walked = 0, 0.0
        self._to_cover = np.full(len(hiding), self.frames)

    def step(self) -> None:
        """Play one frame."""
        for seeker in self.seekers if self.frame == self._counting else ():
            seeker.open_eyes()
        for row, agent in enumerate(self.agents):
            waited = self.frame - self._searched[row]
            if waited >= _USUAL_WAIT or (waited >= _LEAST_WAIT and _needs_a_spot(agent)):
                self._searched[row] = self.frame
                agent.retreat_to_hide()
        before = [agent.actor.position.copy() for agent in self.agents]
        self.world.update(FRAME)
        self.frame += 1
        self.is_seen[:] = False
        for seeker in self.seekers if self.frame > self._counting else ():
            rows = [row for row, agent in enumerate(self.agents) if _sees(seeker, agent)]
            self.is_seen[rows] = True
            seeker.step(FRAME, [self.agents[row].actor.position.copy() for row in rows])
        self._seen += int(self.is_seen.sum())
        for row, agent in enumerate(self.agents):
            self._walked += math.dist(before[row], agent.actor.position)
            if self.frame < self._to_cover[row] and agent.is_in_cover and not agent.is_threatened:
                self._to_cover[row] = self.frame

    def metrics(self) -> dict[str, float]:
        """Means over the agents, so far. One that never finds cover has taken the whole game."""
        return {
            "time_seen": self._seen / len(self.agents) / max(self.frame - self._counting, 1),
            "time_to_cover": float(self._to_cover.mean()) * FRAME,
            "distance_walked": self._walked / len(self.agents),
        }


def hide_and_seek(pipelines: Sequence[Pipeline], options: CoverOptions, seed: int) -> Outcome:
    """Each pipeline plays the same start by itself, and the least seen wins."""
    each = []
    for pipeline in pipelines:
        episode = Episode(pipeline, options, seed)
        for _ in range(episode.frames):
            episode.step()
        each.append(episode.metrics())
    means = {name: math.fsum(one[name] for one in each) / len(each) for name in each[0]}
    winner = Outcome.of_scores([-one["time_seen"] for one in each], means).winner
    return Outcome(winner, means, each if len(each) > 1 else ())


def _needs_a_spot(agent: TacticalAgent) -> bool:
    return not agent.re_evaluate_current_spot() or (not agent.is_moving and agent.is_threatened)


def _sees(seeker: Seeker | Searcher, agent: TacticalAgent) -> bool:
    if not has_in_cone(seeker.actor, feet := agent.actor.position):
        return False
    eye = seeker.actor.position + (0.0, 0.0, seeker.actor.eye_height)
    # The pipeline's own mask of occluders has no say in what a seeker sees.
    sight, lean = systems_of(agent.world).scene.sight(), conduct_of(agent).lean.eye
    if lean is not None and sight.seen(eye, lean)[0]:
        return True
    return bool(sight.seen(eye, feet, body_heights(agent.actor, agent.stance))[0])
