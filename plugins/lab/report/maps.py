"""A domain's map as plain data, with the level apart from what one decision adds to it."""

from __future__ import annotations

from typing import Any, NamedTuple

from outwit import Map, blame, quote
from outwit.plugins.lab.report.decisions import DecisionData
from outwit.plugins.lab.report.entries import ask
from outwit.plugins.lab.report.scores import score_rows


class MapData(NamedTuple):
    """What a page's `MapView.drawLevel` takes, and what its `DecisionOverlay` takes."""

    level: dict[str, Any]
    overlay: dict[str, Any]


def map_data(data: DecisionData) -> MapData | None:
    """The map of a decision, if its domain draws one."""
    domain = data.pipeline.domain
    chart = ask(domain, domain.to_map, data.context, data.candidates)
    if chart is None:
        return None
    if not isinstance(chart, Map):
        raise blame(domain, f"returned {quote(chart)} from to_map, not an outwit.Map")
    return MapData(level_data(chart), overlay_data(data, chart))


def level_data(chart: Map) -> dict[str, Any]:
    """What a page's `MapView.drawLevel` takes."""
    return {"storeys": chart.drawing.storeys, "shapes": chart.drawing.shapes}


def overlay_data(data: DecisionData, chart: Map) -> dict[str, Any]:
    """What a page's `DecisionOverlay` takes."""
    pipeline, drawing, count = data.pipeline, chart.drawing, len(data.candidates)
    if len(drawing.candidates) != count:
        raise blame(pipeline.domain, f"marked {len(drawing.candidates)} of {count} candidates")
    has_heat = drawing.heat_batch is not None
    verdicts = pipeline.verdicts(data.context, drawing.heat_batch) if has_heat else []
    return {
        "view": drawing.view,
        "actors": drawing.actors,
        "marks": drawing.marks,
        "candidates": drawing.candidates,
        "squares": drawing.squares,
        "heat": score_rows(pipeline, verdicts, 4),
    }
