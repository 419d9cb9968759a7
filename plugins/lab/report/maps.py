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


def map_data(data: DecisionData, *, heat: bool = True) -> MapData | None:
    """The map of a decision, if its domain draws one. The heat map is most of an overlay's size."""
    pipeline, domain, count = data.pipeline, data.pipeline.domain, len(data.candidates)
    chart = ask(domain, domain.to_map, data.context, data.candidates)
    if chart is None:
        return None
    if not isinstance(chart, Map):
        raise blame(domain, f"returned {quote(chart)} from to_map, not an outwit.Map")
    drawing = chart.drawing
    if len(drawing.candidates) != count:
        raise blame(domain, f"marked {len(drawing.candidates)} of {count} candidates")
    has_heat = heat and drawing.heat_batch is not None
    verdicts = pipeline.verdicts(data.context, drawing.heat_batch) if has_heat else []
    overlay = {
        "view": drawing.view,
        "actors": drawing.actors,
        "marks": drawing.marks,
        "candidates": drawing.candidates,
        "squares": drawing.squares if has_heat else Map().drawing.squares,
        "heat": score_rows(pipeline, verdicts, 4),
    }
    return MapData({"storeys": drawing.storeys, "shapes": drawing.shapes}, overlay)
