"""Which pipelines and snapshots the fused kernel serves, and calling it."""

from __future__ import annotations

import bisect
import weakref
from collections.abc import Mapping, Sequence
from typing import Any

import attrs
import numpy as np

from outwit.core.components import Cost
from outwit.core.decision import Choice, Steps, run_to_end
from outwit.core.evaluation import ranked
from outwit.core.passes import Choices
from outwit.core.pipeline import Pipeline
from outwit.plugins.cover.candidates import Candidates
from outwit.plugins.cover.context import CoverContext, own_filters, router_of
from outwit.plugins.cover.fused import ranking
from outwit.plugins.cover.navigation import MeshNavigation
from outwit.plugins.cover.navigation.router import MeshRouter
from outwit.plugins.cover.points import Floats, Ints
from outwit.plugins.cover.sight import LevelSight

# The call cannot be paused, so it is kept to a size that takes about a millisecond.
_MOST_CANDIDATES = 512
_MOST_WANTED = 16
_ROOM = 512
_FORMULAS = {
    "unseen": ranking.UNSEEN,
    "threat_distance": ranking.THREAT_DISTANCE,
    "route_length": ranking.ROUTE_LENGTH,
    "safety": ranking.SAFETY,
    "exposed_metres": ranking.EXPOSED_METRES,
}


@attrs.frozen(eq=False)
class _Program:
    """A pipeline's scorers as the kernel takes them."""

    terms: Floats
    spacing: float
    ids: list[str]


_PROGRAMS = weakref.WeakKeyDictionary[Pipeline, _Program | None]()


def _program_of(pipeline: Pipeline) -> _Program | None:
    rows, spacings = [], set()
    for entry in pipeline.scorers:
        # A subclass that scores in its own way must not inherit its parent's formula.
        owner = next(cls for cls in type(entry.component).__mro__ if "score" in vars(cls))
        if "_formula" not in vars(owner) or entry.curve:
            return None
        formula: Mapping[str, Any] = entry.component._formula(pipeline.settings)
        if (exponent := formula.get("exponent", 1)) not in (1, 2):
            return None
        spacings |= {formula["spacing"]} if "spacing" in formula else set()
        require = -np.inf if entry.require is None else entry.require
        scale = formula.get("scale", 1.0)
        rows.append((_FORMULAS[formula["is"]], entry.weight, require, scale, exponent))
    if len(spacings) > 1 or not rows or pipeline.settings.routing != "shortest":
        return None
    ids = [entry.id for entry in pipeline.scorers]
    return _Program(np.array(rows, dtype=np.float64), float(max(spacings, default=0.0)), ids)


def can_fuse(pipeline: Pipeline, context: CoverContext, top: int | None) -> bool:
    """Whether the kernel can serve this decision."""
    if pipeline not in _PROGRAMS:
        _PROGRAMS[pipeline] = _program_of(pipeline)
    return (
        _PROGRAMS[pipeline] is not None
        and top is not None
        and top <= _MOST_WANTED
        and type(context.navigation) is MeshNavigation
        and type(context._services.sight) is LevelSight
        and context.world.concealment is None
        and bool(context.threats)
    )


def fused_pass(pipeline: Pipeline, context: CoverContext, top: int) -> Steps[Sequence[Choice]]:
    """What `Pipeline.one_pass` gives, for a decision that `can_fuse`."""
    batch, ends = yield from pipeline._generate(context)
    program = _PROGRAMS[pipeline]
    assert program is not None
    if len(batch) > _MOST_CANDIDATES or not (
        found := _rank(program, context, batch, top, pipeline)
    ):
        return (yield from pipeline._one_pass_of(context, batch, ends, top, False))
    table, windows, routed = found
    rows = (table[ranking.TOTAL] > -np.inf).nonzero()[0]
    best = ranked(rows, table[ranking.TOTAL].take(rows), context.seed, top, pipeline._margin)
    choices = Choices()
    choices.working = _Unexplained(pipeline, context, batch, ends)
    for row, total in best:
        scores = dict(zip(program.ids, table[ranking.RAW :, row].tolist(), strict=True))
        provider = pipeline.providers[bisect.bisect(ends, row)].id
        choices.append(Choice(batch[row], total, scores, provider))
    winners = [row for row, _ in best]
    router: Any = router_of(context)
    context._memo["winners"] = router.routes_of(
        batch.positions.take(winners, 0), table[ranking.LENGTH].take(winners), windows.take(winners)
    )
    yield len(batch) * (Cost.LOW + Cost.MEDIUM) + routed * 2 * Cost.HIGH
    return choices


def _rank(
    program: _Program, context: CoverContext, batch: Candidates, top: int, pipeline: Pipeline
) -> tuple[Floats, Ints, int] | None:
    """The kernel's table, each route's last window, and the work; None if a route is too long."""
    sight, router, count = context._services.sight, router_of(context), len(batch)
    assert isinstance(sight, LevelSight)
    assert isinstance(router, MeshRouter)
    assert batch._located is not None
    lines = sight.lines(context.threat_eyes, context.heights(), context.settings.occluder_mask)
    spots = (batch.positions, batch._located[1], context.threat_positions)
    aims, room = (int(top), float(pipeline._margin), program.spacing), np.empty((2 * _ROOM, 3))
    scratch = (room[:_ROOM], room[_ROOM:], np.empty(3, np.int32), np.empty(_ROOM, np.bool_))
    while True:
        table, windows = (
            np.zeros((ranking.RAW + len(program.ids), count)),
            np.empty(count, np.int32),
        )
        for accepted in own_filters(context, batch).values():
            table[ranking.HOPE] -= ~accepted
        out = (table, windows, np.zeros(count, np.bool_))
        routed = ranking.rank(router.ways, lines, spots, program.terms, aims, out, scratch)
        if routed != ranking.OVERFLOWED:
            return None if routed == ranking.NO_ROOM else (table, windows, routed)
        router.grow()


@attrs.frozen
class _Unexplained:
    """The kernel counts no vetoes, so the reason for finding nothing takes an ordinary pass."""

    pipeline: Pipeline
    context: CoverContext
    batch: Candidates
    ends: list[int]

    def why_none(self) -> str:
        steps = self.pipeline._one_pass_of(self.context, self.batch, self.ends, 1, False)
        return str(run_to_end(steps).working.why_none())
