"""Providers that offer what a designer has placed."""

from __future__ import annotations

import attrs

from outwit.plugins.cover import Candidates, CoverContext
from outwit.providers.cover.patterns import CoverProvider


@attrs.frozen
class CoverNodes(CoverProvider):
    """Every cover node that can be stood on, and is near enough to have a route.

    The search radius does not apply. A node's direction, if it has one, is its normal.
    """

    name = "cover_node"

    def generate(self, context: CoverContext) -> Candidates:
        return context.cover_nodes
