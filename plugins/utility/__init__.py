"""Utility AI: choosing what to do, and to whom, from a game's own data."""

from outwit.plugins.utility.candidates import Candidate, UtilityChoice
from outwit.plugins.utility.chooser import Chooser, choose_all
from outwit.plugins.utility.context import UtilityContext
from outwit.plugins.utility.crowd import UtilityCrowd

__all__ = ["Candidate", "Chooser", "UtilityChoice", "UtilityContext", "UtilityCrowd", "choose_all"]
