"""The values that a save can hold, and how a game or a domain adds more."""

from outwit.core.saving.kinds import IfSaved, Kind, Record, Saveable, attributes_of, set_attributes
from outwit.core.saving.packing import pack
from outwit.core.saving.unpacking import unpack

__all__ = [
    "IfSaved",
    "Kind",
    "Record",
    "Saveable",
    "attributes_of",
    "pack",
    "set_attributes",
    "unpack",
]
