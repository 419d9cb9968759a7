"""outwit decides for game characters.

Providers generate candidates, scorers rate them, the best is selected, and an action says what
to do. Start from `Toolkit`.
"""

from outwit.core.components import VETO, Action, Cost, Hint, Provider, Scorer
from outwit.core.context import Context
from outwit.core.decision import Choice, Decision, Explanation
from outwit.core.domain import Domain
from outwit.core.errors import ComponentError, InputError, OutwitError
from outwit.core.hooks import hookimpl, hookspec
from outwit.core.pipeline import Pipeline
from outwit.core.profile import Profile
from outwit.core.toolkit import Toolkit

__version__ = "0.1.0"

__all__ = [
    "VETO",
    "Action",
    "Choice",
    "ComponentError",
    "Context",
    "Cost",
    "Decision",
    "Domain",
    "Explanation",
    "Hint",
    "InputError",
    "OutwitError",
    "Pipeline",
    "Profile",
    "Provider",
    "Scorer",
    "Toolkit",
    "hookimpl",
    "hookspec",
]
