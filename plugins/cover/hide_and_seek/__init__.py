"""Hide and seek: the game by which `outwit simulate` measures a cover pipeline.

`episode` plays one game, in the `arena` that the `options` name. The opponents are the same for
every pipeline: each is a `patrolling_seeker` or a `searching_seeker`.
"""
