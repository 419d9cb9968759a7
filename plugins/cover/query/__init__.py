"""A cover query: its snapshot of the world, its candidates and the spot that it returns."""
