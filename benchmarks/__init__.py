"""Speed and memory, measured. `python -m benchmarks` runs them all; see docs/performance.md."""

import os

# A bake that is timed must be a bake, and not a read from the disk.
os.environ["OUTWIT_BAKE_CACHE_MB"] = "0"
