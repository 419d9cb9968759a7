"""The built-in level formats."""

from outwit.core.hooks import hookimpl
from outwit.plugins.cover.formats.baked import BakedCover
from outwit.plugins.cover.formats.geojson import GeoJSON
from outwit.plugins.cover.formats.ldtk import LDtk
from outwit.plugins.cover.formats.loading import LevelFormat
from outwit.plugins.cover.formats.meshes import Mesh
from outwit.plugins.cover.formats.moving_ai import MovingAI
from outwit.plugins.cover.formats.own import OwnFormat
from outwit.plugins.cover.formats.tiled import Tiled


@hookimpl(optionalhook=True)
def outwit_level_formats() -> list[type[LevelFormat]]:
    return [BakedCover, GeoJSON, LDtk, Mesh, MovingAI, OwnFormat, Tiled]
