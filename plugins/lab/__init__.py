"""Measuring pipelines by playing many games, in any domain that offers them."""

from outwit.plugins.lab.results import Estimate, Results
from outwit.plugins.lab.simulation import Interrupted, simulate

__all__ = ["Estimate", "Interrupted", "Results", "simulate"]
