"""Measuring pipelines by playing many games, in any domain that offers them."""

from outwit.plugins.lab.simulation import Estimate, Results, simulate

__all__ = ["Estimate", "Results", "simulate"]
