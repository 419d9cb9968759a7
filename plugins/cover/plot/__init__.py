"""Pictures of levels, paths and decisions. They need the extra `plot`."""

import importlib.util

from outwit import InputError

if importlib.util.find_spec("matplotlib") is None:
    raise InputError("a picture needs matplotlib: run `pip install matplotlib`")

from outwit.plugins.cover.plot.decisions import plot_decision, plot_path
from outwit.plugins.cover.plot.replay import plot_replay
from outwit.plugins.cover.plot.surveys import plot_cover, plot_survey

__all__ = ["plot_cover", "plot_decision", "plot_path", "plot_replay", "plot_survey"]
