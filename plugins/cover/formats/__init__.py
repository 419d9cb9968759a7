"""The built-in level formats: our own, and Moving AI grids."""

from outwit.core.hooks import hookimpl
from outwit.plugins.cover.formats.loading import LevelFormat
from outwit.plugins.cover.formats.moving_ai import MovingAI
from outwit.plugins.cover.formats.own import OwnFormat


@hookimpl(optionalhook=True)
def outwit_level_formats() -> list[type[LevelFormat]]:
    return [MovingAI, OwnFormat]
