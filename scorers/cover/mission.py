"""Scorers that draw an agent to objectives and to noises."""

from __future__ import annotations

import attrs
import numpy as np
from attrs.validators import ge, gt

import outwit
from outwit.plugins.cover import Candidates, CoverContext, Subject
from outwit.scorers.cover.base import CoverScorer, Floats, constant
from outwit.scorers.cover.general import Sees


@attrs.frozen
class ObjectiveProximity(CoverScorer):
    """1 near the nearest objective of one type, falling to 0 far from it; 0.5 if there is none.

    Parameters:
        target_type: The type, such as "defend" or "attack".
        optimal_distance: Up to this many metres it is 1.
        max_distance: From this many it is 0.
    """

    name = "objective_proximity"
    cost = outwit.Cost.LOW

    target_type: str = "defend"
    optimal_distance: float = attrs.field(default=5.0, validator=ge(0))
    max_distance: float = 30.0

    def __attrs_post_init__(self) -> None:
        if not self.max_distance > self.optimal_distance:
            raise ValueError("'max_distance' must be > 'optimal_distance'")

    def score(self, context: CoverContext, candidates: Candidates) -> Floats:
        objectives = context.world.objectives
        places = objectives.positions[[each.type == self.target_type for each in objectives]]
        if not len(places):
            return constant(candidates)
        return outwit.rising(
            context.distances(candidates, places), self.max_distance, self.optimal_distance
        )


@attrs.frozen
class ZoneControl(CoverScorer):
    """1 where the agent, standing, sees an objective within range, else 0; 0.5 if there is none.

    An objective at an (x, y) is looked at a metre above the floor.

    Parameters:
        target_objective_id: The objective's id; by default it is the first objective.
        max_control_distance: The range, in metres.
    """

    name = "zone_control"

    target_objective_id: int | str | None = None
    max_control_distance: float = attrs.field(default=40.0, validator=gt(0))

    def score(self, context: CoverContext, candidates: Candidates) -> Floats:
        wanted = [e for e in context.world.objectives if self.target_objective_id in (None, e.id)]
        sees = Sees(max_distance=self.max_control_distance, through_smoke=True)
        return sees.score_for(Subject.of_places(context.level, wanted[:1]), context, candidates)


@attrs.frozen
class AudioStimulus(CoverScorer):
    """Falls from 1 at the nearest sound that the agent can hear to 0 a hearing range from it.

    A sound, or a `world.noise`, lasts 5 seconds unless it is given a duration, and carries no
    farther than its loudness. With none to hear it is 0.

    Parameters:
        hearing_range: How far from the agent a sound may be, in metres.
    """

    name = "audio_stimulus"
    cost = outwit.Cost.LOW

    hearing_range: float = attrs.field(default=30.0, validator=gt(0))

    def score(self, context: CoverContext, candidates: Candidates) -> Floats:
        sounds = context.world.sounds
        reach = [np.inf if sound.loudness is None else sound.loudness for sound in sounds[:]]
        distances = np.linalg.norm(sounds.positions - context.agent.position, axis=1)
        heard = sounds.positions[distances <= np.minimum(reach, self.hearing_range)]
        return outwit.rising(context.distances(candidates, heard), self.hearing_range, 0.0)
