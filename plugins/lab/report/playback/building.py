"""Making a recording's page. Its data is compressed, and decisions are opened only on demand."""

from __future__ import annotations

import base64
import functools
import json
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import Any

import attrs

from outwit import Decision, Map, OutwitError, Timeline
from outwit.plugins.lab.report.decisions import decision_data
from outwit.plugins.lab.report.maps import level_data, overlay_data
from outwit.plugins.lab.report.pages import build_page, read_part
from outwit.plugins.lab.report.saving import toml_template

_SCRIPTS = ("recording", "cone", "stage", "card", "events", "decision", "player")
# Decisions are compressed in bundles, since they have most of their words in common.
_BUNDLE = 20
# This takes half the time of the default level, for 2% more bytes.
_ZLIB_LEVEL = 5
_LIMITS = {"most_ranked": 40, "most_vetoed": 30, "digits": 6}


def playback_page(timeline: Timeline) -> str:
    """The whole page."""
    layers = [[start, end, _layer_data(chart)] for start, end, chart in timeline.layers]
    explain = functools.partial(_explained, timeline, functools.cache(toml_template))
    decisions = timeline.decisions
    bundles = (decisions[first : first + _BUNDLE] for first in range(0, len(decisions), _BUNDLE))
    data = {
        "recording": _packed(
            {**timeline.data, "level": _layer_data(timeline.level), "layers": layers}
        ),
        "bundle": _BUNDLE,
        "decisions": [_packed(list(map(explain, each))) for each in bundles],
    }
    read = functools.partial(read_part, folder=Path(__file__).parent)
    script = "\n".join(read(f"{name}.js") for name in _SCRIPTS)
    return build_page(data, script, read("html"), read("css"))


def _layer_data(chart: Map) -> dict[str, Any]:
    return level_data(chart) | {"marks": chart.drawing.marks}


def _explained(
    timeline: Timeline, template: Callable[..., list[str | int]], decision: Decision
) -> dict[str, Any]:
    """A decision's panel and overlay; or why it has none, which must not cost the whole page."""
    # Whatever is worked out here is cached in a copy of the context, and goes with the copy.
    context = decision.context.with_settings(decision.context.settings)
    try:
        data = decision_data(
            decision.pipeline,
            attrs.evolve(decision, context=context),
            None,
            template=template,
            **_LIMITS,
        )
        chart = timeline.draw_decision(context, data.candidates)
    except OutwitError as error:
        return {"error": str(error)}
    return {"panel": data.panel, "overlay": chart and overlay_data(data, chart)}


def _packed(data: object) -> str:
    text = json.dumps(data, separators=(",", ":"), allow_nan=False)
    return base64.b64encode(zlib.compress(text.encode(), _ZLIB_LEVEL)).decode()
