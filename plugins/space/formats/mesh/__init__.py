"""Levels that are meshes: OBJ, glTF and GLB.

`obj` and `gltf` read a file as named `parts`. For glTF, `nodes` walks the scene and `buffers`
decodes the binary data. `backdrop` finds a sky box or a kill plane, and `reader` is the format.
"""

from outwit.plugins.space.formats.mesh.reader import Mesh

__all__ = ["Mesh"]
