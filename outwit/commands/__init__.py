"""What a plugin's commands need in order to print and behave as outwit's own do.

It imports nothing heavy. Raise `outwit.InputError` for one message and the exit status 2.
"""

from outwit.commands.decisions import decide, decision_options
from outwit.commands.options import (
    FILE,
    ToolkitOption,
    json_option,
    parse_options,
    plot_option,
    seed_option,
)
from outwit.commands.output import note, print_json, print_table, say

__all__ = [
    "FILE",
    "ToolkitOption",
    "decide",
    "decision_options",
    "json_option",
    "note",
    "parse_options",
    "plot_option",
    "print_json",
    "print_table",
    "say",
    "seed_option",
]
