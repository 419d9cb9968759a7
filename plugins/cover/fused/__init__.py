"""Scoring a whole batch in one kernel call, for pipelines of the commonest scorers.

The Python between kernel calls takes as long as the geometry, and holds the GIL. So a built-in
scorer may have a `_formula`, which names the same rule in `ranking`. Where all of a pipeline's do,
one call finds the winners. The result is that of the ordinary pass to the last bit, and an
exhaustive run, which a test compares it with, always takes the ordinary pass.
"""
