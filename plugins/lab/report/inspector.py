"""The inspector: a page that shows why a decision came out as it did."""

from __future__ import annotations

from outwit import Decision, Domain, Pipeline, Reporter, Timeline, hookimpl


class Inspector(Reporter):
    """One decision's panel, with its map if the domain draws one; or a recording with many."""

    name = "inspector"

    def page(
        self, pipeline: Pipeline, decision: Decision, shown_by: Domain, command: str | None
    ) -> str:
        """Users' text is only ever data in the page, which may load and run nothing else."""
        # Every toolkit imports this module, and few write a report.
        from outwit.plugins.lab.report.decisions import decision_data
        from outwit.plugins.lab.report.maps import map_data
        from outwit.plugins.lab.report.pages import build_page, read_part

        data = decision_data(pipeline, decision, shown_by)
        chart = map_data(data)
        parts = {
            "decision": data.panel | {"command": command},
            **(chart._asdict() if chart else {}),
        }
        return build_page(parts, read_part("inspector.js"), '<div id="inspector"></div>')

    def recording_page(self, timeline: Timeline) -> str:
        from outwit.plugins.lab.report.playback import playback_page

        return playback_page(timeline)


@hookimpl
def outwit_reporters() -> list[Reporter]:
    return [Inspector()]
