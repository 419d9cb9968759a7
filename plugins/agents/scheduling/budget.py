"""What one frame may spend on searching and replanning."""

from __future__ import annotations

import math
import time


class Budget:
    """Seconds of real time, and a pipeline's units of work. Either may be infinite."""

    def __init__(self, seconds: float, work: float) -> None:
        self.work = work
        self._is_late = seconds <= 0
        self._started = time.perf_counter()
        self._deadline = self._started + seconds

    @property
    def elapsed(self) -> float:
        """The real seconds since the budget was started."""
        return time.perf_counter() - self._started

    @property
    def is_spent(self) -> bool:
        """Whether either has run out."""
        return self._is_late or self.work <= 0

    def spend(self, work: int) -> None:
        """Count a step that has just been done."""
        self.work -= work
        self._is_late |= self._deadline < math.inf and time.perf_counter() >= self._deadline
