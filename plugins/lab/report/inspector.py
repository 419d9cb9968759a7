"""The inspector: a page that shows why a decision came out as it did."""

from __future__ import annotations

import base64
import hashlib
import json
import string
from pathlib import Path

from outwit import Decision, Domain, Pipeline, Reporter, hookimpl


class Inspector(Reporter):
    """Puts a decision's facts, the style and the scripts into one page."""

    name = "inspector"

    def page(
        self, pipeline: Pipeline, decision: Decision, shown_by: Domain, command: str | None
    ) -> str:
        """Users' text is only ever data in the page, which may load and run nothing else."""
        # Every toolkit imports this module, and few write a report.
        from outwit.plugins.lab.report.facts import facts_of

        facts = facts_of(pipeline, decision, shown_by) | {"command": command}
        page, style, *scripts = (
            Path(__file__).with_name(f"page.{ending}").read_text("utf-8")
            for ending in ("html", "css", "map.js", "scores.js", "weights.js", "js")
        )
        script = "\n".join(scripts)
        data = json.dumps(facts, separators=(",", ":"), allow_nan=False)
        return string.Template(page).substitute(
            style=style,
            script=script,
            digest=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
            facts=data.replace("<", "\\u003c"),
            saved="pipeline.toml",
        )


@hookimpl
def outwit_reporters() -> list[Reporter]:
    return [Inspector()]
