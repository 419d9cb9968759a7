"""Printing a benchmark's figures beside their targets."""

import os
import platform
import sys


class Report:
    def __init__(self):
        self.missed = False
        print(f"{platform.machine()}, {os.cpu_count()} cores, Python {platform.python_version()}")

    def figure(self, name, value, unit="", at_most=None, at_least=None):
        target = ""
        if at_most is not None or at_least is not None:
            met = value <= at_most if at_least is None else value >= at_least
            bound = f"<= {at_most:g}" if at_least is None else f">= {at_least:g}"
            target = f"  target {bound}: {'met' if met else 'MISSED'}"
            self.missed |= not met
        print(f"{name:<58}{value:>10.3f} {unit:<3}{target}", flush=True)

    def close(self):
        sys.exit(int(self.missed))
