"""Pictures of a decision and of a path."""

from __future__ import annotations

from pathlib import Path as FilePath
from typing import Any

import attrs
import numpy as np
from matplotlib.collections import EllipseCollection
from matplotlib.lines import Line2D
from matplotlib.patches import Patch

from outwit import Decision, Explanation
from outwit.plugins.agents.actor import Actor
from outwit.plugins.cover.inspector_map import marker_symbols
from outwit.plugins.cover.plot.canvas import TEXT_COLOUR, WHEREABOUTS_COLOUR, Canvas, check_suffix
from outwit.plugins.cover.query.context import CoverContext
from outwit.plugins.cover.query.spot import HidingSpot
from outwit.plugins.space.geometry.points import Floats, in_words
from outwit.plugins.space.level.level import Level, internals_of
from outwit.plugins.space.navigation import Path

_THREAT_COLOUR = "#d6332b"
_IN_VIEW_COLOUR = "#f6c3ba"
_ROUTE_COLOUR = "#1565d8"
_SHADING_RESOLUTION = 640


def plot_decision(decision: Decision, file: FilePath) -> None:
    """Draw the level, what the threats see, every candidate, and the winner with its route."""
    check_suffix(file)
    context: CoverContext = decision.context
    explanation, best = decision.explain(), decision.best
    assert best is None or isinstance(best, HidingSpot)
    start = context.agent.position[None]
    reach = context.search_radius * np.array([[-1, -1], [1, 1]])
    search_box = np.clip(
        context.centre[:2] + reach, context.level.bounds[:2], context.level.bounds[2:]
    )
    shown = [start, context.threat_positions, search_box, best.path.points if best else start]
    points = np.concatenate([each[:, :2] for each in shown])
    canvas = Canvas(context.level, points, _title(best), context.agent.eye_height)

    _shade_view(canvas, context, (best.position if best else context.start)[2])
    if context.senses is not None:
        _mark_senses(canvas, context)
    canvas.symbols(marker_symbols(context))
    _mark_candidates(canvas, explanation)
    width = canvas.window[2] - canvas.window[0]
    for threat in context.threats:
        tick = np.transpose([threat.position, threat.position + threat.forward * 0.035 * width])
        canvas.axes.plot(*tick[:2], color=_THREAT_COLOUR, lw=2, zorder=8)
    disc = {"marker": "o", "markeredgecolor": "white", "markeredgewidth": 1.5, "zorder": 9}
    is_unseen = np.array([_is_out_of_sight(context, each) for each in context.threats], np.bool_)
    seen = context.threat_positions[~is_unseen]
    canvas.marks(seen, "threat", color=_THREAT_COLOUR, markersize=12, **disc)
    hollow = disc | {"color": "white", "markeredgecolor": _THREAT_COLOUR, "markeredgewidth": 2.5}
    canvas.marks(context.threat_positions[is_unseen], "last known", markersize=11, **hollow)
    allies = np.array([ally.position for ally in context.allies])
    canvas.marks(allies, "ally", color="#5fb0f0", markersize=10, **disc)
    canvas.marks(start, "agent", color=_ROUTE_COLOUR, markersize=12, **disc)
    if best:
        canvas.line(best.path.points, "route", color=_ROUTE_COLOUR, linewidth=2.2, zorder=8)
        star = {"marker": "*", "markersize": 21, "markeredgecolor": TEXT_COLOUR, "zorder": 10}
        canvas.marks(best.position[None], "best spot", color="#ffc928", **star)
    canvas.save(file)


def plot_path(level: Level, ends: Floats, path: Path | None, file: FilePath) -> None:
    """Draw the level around a start and a goal, and the path between them if there is one."""
    check_suffix(file)
    title = f"Shortest path: {path.length:.2f} m" if path else "No path"
    canvas = Canvas(level, np.concatenate((ends, path.points if path else ends)), title)
    if path:
        canvas.line(path.points, "path", color=_ROUTE_COLOUR, linewidth=2.2)
    canvas.marks(
        ends[:1], "start", color=_ROUTE_COLOUR, marker="o", markersize=11, markeredgecolor="white"
    )
    canvas.marks(
        ends[1:], "goal", color="#ffc928", marker="*", markersize=20, markeredgecolor=TEXT_COLOUR
    )
    canvas.save(file)


def _title(best: HidingSpot | None) -> str:
    if best is None:
        return "No spot was found"
    state = f"hidden {best.stance}" if best.hidden else "in view"
    where = in_words(best.position.round(1))
    return f"Best spot {where}: {state}, {best.path.length:.1f} m away, score {best.score:.2f}"


def _shade_view(canvas: Canvas, context: CoverContext, z: float) -> None:
    """Shade where the agent would be in view. Of stacked floors, the one nearest z is used."""
    (left, bottom, right, top), radius = canvas.window, context.agent.radius
    pixel = max(right - left, top - bottom) / _SHADING_RESOLUTION
    x, y = np.meshgrid(np.arange(left, right + pixel, pixel), np.arange(bottom, top + pixel, pixel))
    points = np.column_stack((x.ravel(), y.ravel(), np.full(x.size, z)))
    navigation = context.level.navigation(radius, context.agent.height)
    standing, on_floor = navigation.nearest(points, 1.45 * radius)
    floors, _ = internals_of(context.level).geometry.floor_under(context.level, points[:, :2])
    on_floor &= ~np.isnan(floors[:, 2])
    points[:, 2] = standing[:, 2]
    seen = np.zeros(len(points))
    seen[on_floor] = context.in_view(points[on_floor])
    if seen.any():
        mask = seen.reshape(x.shape)
        canvas.axes.contourf(x, y, mask, [0.5, 1.5], colors=[_IN_VIEW_COLOUR], zorder=2)
        canvas.legend[f"in view ({context.settings.stance})"] = Patch(color=_IN_VIEW_COLOUR)


def _is_out_of_sight(context: CoverContext, threat: Actor) -> bool:
    return context.senses is not None and threat not in context.threats_in_sight


def _mark_senses(canvas: Canvas, context: CoverContext) -> None:
    """Draw the agent's view, and where the threats may be: the likelier, the darker."""
    if not (view := context.level.sight.view(context.agent)).is_empty:
        fill, edge = _ROUTE_COLOUR + "30", _ROUTE_COLOUR + "88"
        canvas.fill(view, "its view", facecolor=fill, edgecolor=edge, zorder=3)
    if len(context.threats_in_line) < len(context.threats):
        points, probabilities = attrs.astuple(context.whereabouts(), recurse=False)
        # The size is in metres, so the discs of neighbouring places never overlap.
        discs = EllipseCollection(
            0.9, 0.9, 0, units="xy", offsets=points[:, :2], offset_transform=canvas.axes.transData
        )
        opacities = 0.7 * np.minimum(probabilities / np.quantile(probabilities, 0.98), 1.0)
        discs.set(facecolor=WHEREABOUTS_COLOUR, alpha=opacities, linewidth=0, zorder=3)
        canvas.axes.add_collection(discs, autolim=False)
        canvas.legend["whereabouts"] = Patch(color=WHEREABOUTS_COLOUR, alpha=0.5)


def _mark_candidates(canvas: Canvas, explanation: Explanation) -> None:
    vetoed = [each.candidate.position for each in explanation.verdicts if each.total is None]
    canvas.marks(np.array(vetoed), "vetoed", marker="x", markersize=5, color="#6b7480")
    rated = [each for each in reversed(explanation.verdicts) if each.total is not None]
    if not rated:
        return
    x, y, _ = np.transpose([each.candidate.position for each in rated])
    totals = np.array([each.total for each in rated])
    style: dict[str, Any] = {"s": 46, "edgecolors": TEXT_COLOUR, "linewidths": 0.5, "zorder": 7}
    dots = canvas.axes.scatter(x, y, c=totals, cmap="viridis", **style)
    canvas.figure.colorbar(dots, label="score", shrink=0.7, pad=0.015)
    canvas.legend["candidate"] = Line2D(
        [], [], ls="none", marker="o", color="#2a9d8f", mec=TEXT_COLOUR
    )
