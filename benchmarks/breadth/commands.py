"""The commands, as a user types them, with the arguments for each input by its name."""

from benchmarks.breadth.other_calls import SIZES, set_file
from benchmarks.breadth.stages import SETTINGS, Stage


def sized(small, large):
    return lambda: {"small input": small.split(), "large input": large.split()}


def on_each_level(arguments):
    """`{near}` and `{far}` stand for two places on the level."""

    def for_level(setting):
        stage = Stage(setting, 1)
        near, far = (",".join(map(str, place)) for place in (stage.near, stage.far))
        options = [f"--option={key}={value}" for key, value in setting.options]
        return [str(setting.path), *options, *arguments.format(near=near, far=far).split()]

    return lambda: {place: for_level(setting) for place, setting in SETTINGS.items()}


COMMANDS = {
    "list": sized("domains", "scorers"),
    "show": sized("set/hard", "cover/soldier"),
    "demo": lambda: {"its own level": []},
    "run": sized("set/hard", "cover/default --report decision.html"),
    "play": sized("set/hard --seed 1", "cards/enhanced --seed 1"),
    "simulate": sized("set/hard set/easy --games 20", "cover/default --games 4 --replay game.html"),
    "tune": sized(
        "memory/normal --against memory/normal --trials 3 --games 4",
        "memory/normal --against memory/normal --trials 10 --games 20",
    ),
    "new-plugin": sized("outwit-mine", "outwit-dice --kind game"),
    "cover inspect": on_each_level("--plot level.png"),
    "cover find": on_each_level("--units=metres --agent={near} --threat={far}"),
    "cover path": on_each_level("--units=metres --from={near} --to={far}"),
    "cover bake": on_each_level("-o cover.json"),
    "cards check": sized("--card Earthquake", ""),
    "cards import": lambda: {
        f"{name} input": [str(set_file(size)), "-o", "cards.toml"] for name, size in SIZES.items()
    },
}
