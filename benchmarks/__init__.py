"""Speed and memory, measured. Run a module as `python -m benchmarks.NAME`."""
