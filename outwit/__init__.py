"""outwit decides for game characters.

Providers generate candidates, scorers rate them, the best is selected, and an action says what
to do. Start from `Toolkit`.
"""

import importlib
import os
from typing import TYPE_CHECKING

# In a checkout, `core`, `plugins` and the other subpackages lie beside this folder, not in it.
_PARENT = os.path.dirname(__path__[0])
if not os.path.isdir(f"{__path__[0]}/core") and os.path.isfile(f"{_PARENT}/setup.py"):
    __path__.append(_PARENT)

if TYPE_CHECKING:
    from outwit.core.atomic import write_atomically
    from outwit.core.errors import (
        ComponentError,
        GameDataError,
        InputError,
        OutwitError,
        quote,
        unknown,
    )
    from outwit.core.interfaces.choice import Choice
    from outwit.core.interfaces.clock import as_seconds
    from outwit.core.interfaces.components import (
        VETO,
        Action,
        Cost,
        FactScorer,
        Hint,
        Provider,
        Scorer,
    )
    from outwit.core.interfaces.context import Context
    from outwit.core.interfaces.contracts import blame
    from outwit.core.interfaces.crowd import Crowd
    from outwit.core.interfaces.curves import Curve, peaked, rising
    from outwit.core.interfaces.decision import Decision, Explanation, Steps, Verdict, run_to_end
    from outwit.core.interfaces.domain import Domain
    from outwit.core.interfaces.facts import PerCandidate, find_fact, member_names, member_of
    from outwit.core.interfaces.functions import action, provider, scorer
    from outwit.core.interfaces.games import Outcome, Screen, Span, Terminal, emit
    from outwit.core.interfaces.hooks import hookimpl, hookspec
    from outwit.core.interfaces.maps import Map, PositionRows, Summary
    from outwit.core.interfaces.randomness import (
        derive_rng,
        derive_seed,
        derive_uniform,
        seed_or_new,
    )
    from outwit.core.interfaces.reports import Reporter, Timeline
    from outwit.core.loading.catalogue import Catalogue
    from outwit.core.loading.conditions import Condition, read_when, when_table
    from outwit.core.loading.files import (
        read_bytes,
        read_table,
        read_text,
        referenced_path,
    )
    from outwit.core.loading.hints import HintRow, Vocabulary, run_hints
    from outwit.core.loading.schema import at_key, convert, reading
    from outwit.core.loading.shapes import Points
    from outwit.core.loading.text import pairs_text, value_text
    from outwit.core.running.profile import Profile
    from outwit.core.toolkit import Pipeline, Toolkit
else:

    def __getattr__(name: str) -> object:
        # Importing on first use spares `outwit --help` the wait for numpy.
        if name not in _HOMES:
            raise AttributeError(f"module 'outwit' has no attribute {name!r}")
        globals()[name] = getattr(importlib.import_module(f"outwit.core.{_HOMES[name]}"), name)
        return globals()[name]

    def __dir__() -> list[str]:
        return [*__all__, "__version__"]


_MODULES = {
    "atomic": "write_atomically",
    "errors": "ComponentError GameDataError InputError OutwitError quote unknown",
    "interfaces.choice": "Choice",
    "interfaces.clock": "as_seconds",
    "interfaces.components": "VETO Action Cost FactScorer Hint Provider Scorer",
    "interfaces.context": "Context",
    "interfaces.contracts": "blame",
    "interfaces.crowd": "Crowd",
    "interfaces.curves": "Curve peaked rising",
    "interfaces.decision": "Decision Explanation Steps Verdict run_to_end",
    "interfaces.domain": "Domain",
    "interfaces.facts": "PerCandidate find_fact member_names member_of",
    "interfaces.functions": "action provider scorer",
    "interfaces.games": "Outcome Screen Span Terminal emit",
    "interfaces.hooks": "hookimpl hookspec",
    "interfaces.maps": "Map PositionRows Summary",
    "interfaces.randomness": "derive_rng derive_seed derive_uniform seed_or_new",
    "interfaces.reports": "Reporter Timeline",
    "loading.catalogue": "Catalogue",
    "loading.conditions": "Condition read_when when_table",
    "loading.files": "read_bytes read_table read_text referenced_path",
    "loading.hints": "HintRow Vocabulary run_hints",
    "loading.schema": "at_key convert reading",
    "loading.shapes": "Points",
    "loading.text": "pairs_text value_text",
    "running.profile": "Profile",
    "toolkit": "Pipeline Toolkit",
}
_HOMES = {name: module for module, names in _MODULES.items() for name in names.split()}

__version__ = "0.3.0"

__all__ = [
    "VETO",
    "Action",
    "Catalogue",
    "Choice",
    "ComponentError",
    "Condition",
    "Context",
    "Cost",
    "Crowd",
    "Curve",
    "Decision",
    "Domain",
    "Explanation",
    "FactScorer",
    "GameDataError",
    "Hint",
    "HintRow",
    "InputError",
    "Map",
    "Outcome",
    "OutwitError",
    "PerCandidate",
    "Pipeline",
    "Points",
    "PositionRows",
    "Profile",
    "Provider",
    "Reporter",
    "Scorer",
    "Screen",
    "Span",
    "Steps",
    "Summary",
    "Terminal",
    "Timeline",
    "Toolkit",
    "Verdict",
    "Vocabulary",
    "action",
    "as_seconds",
    "at_key",
    "blame",
    "convert",
    "derive_rng",
    "derive_seed",
    "derive_uniform",
    "emit",
    "find_fact",
    "hookimpl",
    "hookspec",
    "member_names",
    "member_of",
    "pairs_text",
    "peaked",
    "provider",
    "quote",
    "read_bytes",
    "read_table",
    "read_text",
    "read_when",
    "reading",
    "referenced_path",
    "rising",
    "run_hints",
    "run_to_end",
    "scorer",
    "seed_or_new",
    "unknown",
    "value_text",
    "when_table",
    "write_atomically",
]
