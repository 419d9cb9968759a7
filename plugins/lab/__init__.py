"""Measuring pipelines by playing many games, in any domain that offers them."""

from outwit.plugins.lab.estimates import Estimate
from outwit.plugins.lab.results import Results, Seat
from outwit.plugins.lab.simulation import Interrupted, simulate

__all__ = ["Estimate", "Interrupted", "Results", "Seat", "simulate"]
