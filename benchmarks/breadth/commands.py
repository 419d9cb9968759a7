"""The commands, as a user types them. They run in an empty folder."""

from benchmarks.breadth.stages import SETTINGS

SMALL, LARGE = (str(SETTINGS[f"{size} polygons"].path) for size in ("small", "large"))
MESH = str(SETTINGS["small mesh"].path)

COMMANDS = {
    "list": ["scorers"],
    "show": ["cover/default"],
    "demo": [],
    "run": ["cover/default", "--report", "decision.html"],
    "simulate": ["set/hard", "set/easy", "--games", "20"],
    "tune": ["memory/normal", "--against", "memory/normal", "--trials", "3", "--games", "4"],
    "new-plugin": ["outwit-mine"],
    "cover inspect": [LARGE, "--plot", "level.png"],
    "cover find": [SMALL, "--agent", "15,35.5", "--threat", "25,37"],
    "cover path": [SMALL, "--from", "4,6.5", "--to", "25,37"],
    "cover bake": [MESH, "-o", "cover.json"],
    "cards check": [],
}
UNTIMED = {
    "build-kernels": "the `frozen` benchmark times it",
    "play": "it waits for a person",
    "cards import": "it reads one file, and writes another",
}
