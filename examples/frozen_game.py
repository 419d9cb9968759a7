"""A game to freeze. It needs no option: outwit's hook brings every plugin, preset and kernel.

pyinstaller examples/frozen_game.py && dist/frozen_game/frozen_game
"""

import sys

import outwit
from outwit.plugins.cover import warm_up


def main(presets):
    warm_up()
    toolkit = outwit.Toolkit()
    for plugin in toolkit.plugins:
        print(f"{plugin.package}:{plugin.name}", plugin.error or "loaded")
    for name in presets:
        pipeline = toolkit.pipeline(name)
        decision = pipeline.run(toolkit.scenario(pipeline))
        chosen = [pipeline.domain.to_text(each.candidate) for each in decision.choices]
        print(name, *chosen, decision.action and decision.action.name)


if __name__ == "__main__":
    main(sys.argv[1:] or ["cover/default", "set/hard", "memory/hard", "cards/enhanced"])
