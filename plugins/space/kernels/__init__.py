"""Compiling functions to machine code. No other package imports numba."""

from outwit.plugins.space.kernels.decorators import (
    FEW,
    brief,
    first_calls,
    inlined,
    kernel,
    share_ready,
    subroutine,
)

__all__ = ["FEW", "brief", "first_calls", "inlined", "kernel", "share_ready", "subroutine"]
