"""A tape as the plain data and the maps that its page takes."""

from __future__ import annotations

import functools
import math
from collections.abc import Iterator
from typing import Any

import numpy as np
import shapely

from outwit import Map, Timeline
from outwit.plugins.agents.actor import Actor
from outwit.plugins.cover.inspector_map import Storeys, draw_level, draw_symbols, overlay_of
from outwit.plugins.cover.recording.columns import belief_changes, pose_columns
from outwit.plugins.cover.recording.history import Lifetime
from outwit.plugins.cover.recording.tape import Tape
from outwit.plugins.cover.recording.trees import TreeShapes
from outwit.plugins.cover.recording.wording import short_name
from outwit.plugins.space.level import plan
from outwit.plugins.space.level.level import internals_of

_USUAL_EYE_HEIGHT = 1.7
# The metres round all that bodies have visited, within which a huge level is drawn.
_MARGIN = 50.0
_OPAQUE = ("tall cover", "shut door", "blocks sight only", "smoke", "foliage")


def profile_of(who: Any, tape: Tape) -> dict[str, Any]:
    """The name, the group and the view of an agent or an actor."""
    actor = who if isinstance(who, Actor) else who.actor
    return {
        "name": tape.words.name(who),
        "group": _group_of(who, actor),
        "fov": float(actor.fov),
        "range": float(actor.view_range) if actor.view_range < math.inf else None,
        "has_senses": who is not actor and who.senses is not None,
    }


def _group_of(who: Any, actor: Actor) -> str:
    """What sets a body's colour: its team, or else its behaviour or its pipeline."""
    if (team := getattr(actor, "team", None)) is not None:
        return f"team {team}"
    if who is actor:
        return "moved by the game"
    brain = who.world.system("behaviours").brain(who)
    return short_name(brain.behaviour.name if brain else who.pipeline.name)


def timeline_of(tape: Tape) -> Timeline:
    """All that the page shows. Bodies go by their places in the list "bodies"."""
    level, samples, events = tape.level, list(tape.sampler.samples), list(tape.log.events)
    casts = {id(each.cast): each.cast for each in samples}.values()
    everyone = [*tape.tracks, *(who for cast in casts for who in cast.members)]
    everyone += [each.agent for each in events if each.agent is not None]
    places = {who: place for place, who in enumerate(dict.fromkeys(everyone))}
    feet = np.concatenate([each.poses[:3] for each in samples], axis=1).T
    storeys = Storeys(feet[:, 2].astype(float) if len(feet) else np.zeros(1), level.headroom)
    flip = np.array([1.0, 1.0 if level.frame.y_down else -1.0])
    new_map = functools.partial(Map, y_down=level.frame.y_down, storeys=storeys.heights)

    def flat(points: Any) -> list[float]:
        return [] if points is None else _flat(points, flip)

    shapes, bodies = TreeShapes(), []
    poses, beliefs = (
        pose_columns(samples, places, flip, storeys),
        belief_changes(samples, places, flip),
    )
    for who, place in places.items():
        track = tape.tracks.get(who)
        body = (track and track.profile) or profile_of(who, tape)
        body = body | {
            "poses": poses[place],
            "beliefs": beliefs[place],
        }
        body |= {"routes": [], "trees": [], "targets": []}
        if track is not None:
            track.routes.trim(tape.start)
            track.trees.trim(tape.start)
            track.targets.trim(tape.start)
            body["targets"] = [
                [_ms(time), places.get(each)] for time, each in track.targets.changes
            ]
            body["routes"] = [[_ms(time), flat(route)] for time, route in track.routes.changes]
            body["trees"] = [[_ms(time), shapes.data(each)] for time, each in track.trees.changes]
        bodies.append(body)

    decisions = [each.decision for each in events if each.decision is not None]
    numbers = iter(range(len(decisions)))
    kinds = {kind: row for row, kind in enumerate(dict.fromkeys(each.kind for each in events))}
    rows = [
        [
            *(_ms(each.time), places.get(each.agent), kinds[each.kind], each.text),
            next(numbers) if each.decision is not None else None,
            flat([place[:2] for place in each.places] or None),
        ]
        for each in events
    ]
    chart = new_map()
    passing = [each for each in tape.obstacles.all if not _is_constant(each, tape)]
    visited = shapely.box(*feet[:, :2].min(0), *feet[:, :2].max(0)) if len(feet) else None
    window = shapely.box(*level.bounds) if visited is None else visited.buffer(_MARGIN).envelope
    skipped = {id(each.thing) for each in passing}
    markers = [each for kind in tape.markers.values() for each in kind.all if each.end > tape.start]
    constant = [each.thing for each in markers if _is_constant(each, tape)]
    signs = plan.signs_for(constant, level.ground)
    draw_level(chart, level, _USUAL_EYE_HEIGHT, window, storeys, signs, skipped)
    changing = [each for each in markers if not _is_constant(each, tape)]
    layers = []
    for lifetime, symbols in _symbols(passing, changing, tape):
        draw_symbols(layer := new_map(), symbols, storeys)
        end = _ms(lifetime.end) if lifetime.end < math.inf else None
        layers.append((_ms(max(lifetime.start, tape.start)), end, layer))
    data = {
        "title": internals_of(level).lineage.file_name,
        "start": _ms(tape.start),
        "end": _ms(tape.end),
        "y_sign": flip.item(1),
        "opaque": _OPAQUE,
        "times": [_ms(each.time) for each in samples],
        "bodies": bodies,
        "trees": shapes.shapes,
        "kinds": list(kinds),
        "events": rows,
    }
    return Timeline(data, chart, layers, decisions, functools.partial(overlay_of, storeys))


def _symbols(
    obstacles: list[Lifetime], markers: list[Lifetime], tape: Tape
) -> Iterator[tuple[Lifetime, list[plan.Area | plan.Mark]]]:
    for each in obstacles:
        obstacle, headroom = each.thing, tape.level.headroom
        base = obstacle.base
        if kind := plan.kind_of(obstacle, base + headroom, base + _USUAL_EYE_HEIGHT):
            yield each, [plan.area_of(obstacle, kind, obstacle.shape, headroom)]
    for each in markers:
        yield each, list(plan.signs_for([each.thing], tape.level.ground))


def _is_constant(lifetime: Lifetime, tape: Tape) -> bool:
    return lifetime.start <= tape.start and lifetime.end == math.inf


def _flat(points: Any, flip: Any) -> list[float]:
    flat: list[float] = (np.asarray(points)[:, :2] * flip).round(2).ravel().tolist()
    return flat


def _ms(seconds: float) -> float:
    return round(seconds, 3)
