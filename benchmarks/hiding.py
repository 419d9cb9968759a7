"""Hide and seek: how long cover/default is seen for, beside cover/standard."""

import statistics

import outwit
from benchmarks.report import Report
from outwit.plugins.lab import simulate
from tests.data import DATA

# The default was fitted on other levels: the demo's depot, arena, den312d, Berlin_0_256, AR0011SR,
# AcrosstheCape, dragonscave and nav_test.
LEVELS = (
    "movingai/da2/ht_chantry.map",
    "movingai/dao/den520d.map",
    "movingai/dao/brc202d.map",
    "movingai/sc1/Aftershock.map",
    "tiled/tuxemon/maps/taba_town.tmx",
    "tiled/manaworld/maps/009-1.tmx",
    "ldtk/AutoLayers_1_basic.ldtk",
    "meshes3d/dive/level.glb",
)
GAMES = 100


def main():
    report, toolkit = Report(), outwit.Toolkit()
    players = [toolkit.pipeline(f"cover/{name}") for name in ("default", "standard")]
    for name, rules, target in (("", {}, 0.5), (", with no head start", {"head_start": 0}, None)):
        seen = []
        for level in LEVELS:
            results = simulate(players, GAMES, options={"level": DATA / level, **rules}, workers=2)
            ours, theirs = (each["time_seen"].mean for each in results.player_metrics)
            report.figure(f"{level.split('/', 1)[1]}: {ours:.1%} to {theirs:.1%}", ours / theirs)
            seen.append((ours, theirs))
        ours, theirs = map(statistics.mean, zip(*seen, strict=True))
        report.figure(f"all{name}: {ours:.1%} to {theirs:.1%}", ours / theirs, at_most=target)
    report.close()


if __name__ == "__main__":
    main()
