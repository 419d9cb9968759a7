"""The real game, which plays cards by their scripts. It reads no hint."""
