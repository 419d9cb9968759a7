"""Squads that walk in formation.

`slots` says who stands where, at the start and at the goal. `lanes` lays a lane for each slot
beside the leader's path, which merge where that is narrow. A `march` has each member walk its lane
as one ordinary route, and holds back those who are ahead. `system` steps and saves the marches.
"""
