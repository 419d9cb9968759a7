"""Baked cover: points that are computed ahead of time, without knowing the threats."""
