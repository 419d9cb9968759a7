"""outwit decides for game characters.

Providers generate candidates, scorers rate them, the best is selected, and an action says what
to do. Start from `Toolkit`.
"""

import importlib
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from outwit.core.components import VETO, Action, Cost, Hint, Provider, Scorer
    from outwit.core.context import Context
    from outwit.core.decision import Choice, Decision, Explanation
    from outwit.core.domain import Domain
    from outwit.core.errors import ComponentError, InputError, OutwitError
    from outwit.core.games import Outcome, Terminal
    from outwit.core.hooks import hookimpl, hookspec
    from outwit.core.pipeline import Pipeline
    from outwit.core.profile import Profile
    from outwit.core.toolkit import Toolkit
else:

    def __getattr__(name: str) -> object:
        # Importing on first use spares `outwit --help` the wait for numpy.
        if name not in _HOMES:
            raise AttributeError(f"module 'outwit' has no attribute {name!r}")
        globals()[name] = getattr(importlib.import_module(f"outwit.core.{_HOMES[name]}"), name)
        return globals()[name]

    def __dir__() -> list[str]:
        return [*__all__, "__version__"]


_HOMES = {
    **dict.fromkeys(("VETO", "Action", "Cost", "Hint", "Provider", "Scorer"), "components"),
    **dict.fromkeys(("Choice", "Decision", "Explanation"), "decision"),
    **dict.fromkeys(("ComponentError", "InputError", "OutwitError"), "errors"),
    **dict.fromkeys(("Outcome", "Terminal"), "games"),
    **dict.fromkeys(("hookimpl", "hookspec"), "hooks"),
    **{name: name.lower() for name in ("Context", "Domain", "Pipeline", "Profile", "Toolkit")},
}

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
    "Outcome",
    "OutwitError",
    "Pipeline",
    "Profile",
    "Provider",
    "Scorer",
    "Terminal",
    "Toolkit",
    "hookimpl",
    "hookspec",
]
