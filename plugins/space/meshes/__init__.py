"""Levels that are triangle meshes.

`voxels` finds where a body can stand, and `insides` drops the places within a solid. `layers`
splits the rest into layers that do not overlap, whose `heights` are kept apart from their outlines,
the `sheets`. `sheet_baker` cuts those into tiles and takes obstacles out of them, and `facets` cuts
them into planes for drawing. `ground_plane` spares a wide flat ground the columns, and `navmesh`
takes an engine's own polygons instead. `rays` and `sight` use Embree. `terrain` holds it all for
`level`.
"""
