"""The page that plays a recording back. It shows decisions with the inspector's own parts."""

from outwit.plugins.lab.report.playback.building import playback_page

__all__ = ["playback_page"]
