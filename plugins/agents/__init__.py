"""Bodies that walk and watch in a world. It knows nothing of cover.

A `World` is a facade over systems. `system.py` has their interface, and `systems.py` their order.
Each keeps its state for all agents in a table of records, which kernels step once a frame; Python
runs only for the agents to whom something happens. Each writes its own section of a save.

Users import the public names from `outwit.plugins.cover`.
"""
