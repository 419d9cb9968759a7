"""A level: its geometry and markers, with the navigation and sight that are baked from them.

`Level` is the public face of one version's `geometry`, `doors` and `navigation_cache`.
"""
