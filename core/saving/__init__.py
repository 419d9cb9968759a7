"""The game's values as plain JSON data, and back, without running anything that the data names.

`packing` writes values and describes the notation, and `unpacking` reads them. Anything that is not
a number, text, a list, a tuple or a dict needs a `Kind` (`kinds`). The core has kinds for Python's
and numpy's other types (`standard`) and for pipelines (`pipelines`); a domain passes its own.
"""
