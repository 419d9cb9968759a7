"""The calls of a game with a level. Each takes a `Stage`, and is named after a public name."""

import inspect
import json

import numpy as np
import shapely

from benchmarks.breadth.stages import FOLDER
from benchmarks.town import TOOLKIT
from outwit import Profile, run_to_end
from outwit.plugins.cover import (
    Actor,
    Floor,
    Hazard,
    Level,
    Squad,
    Subject,
    TacticalAgent,
    World,
    bake_cover,
    check_cover,
    checked_context,
    distinct_rows,
    load_cover,
    load_level,
    plot_path,
    survey_level,
    warm_up,
)

WALLS = np.random.default_rng(0).random((64, 64)) < 0.1
AROUND = np.array([(5.0, 0, 0), (0, 5, 0), (-5, 0, 0), (0, -5, 0)])


def properties_of(kind):
    """The names of a class's public properties, cached or not."""
    kinds = {name: type(each).__name__.lower() for name, each in inspect.getmembers(kind)}
    return [name for name in kinds if name[0] != "_" and "property" in kinds[name]]


def read_properties(thing):
    return [getattr(thing, name) for name in properties_of(type(thing))]


def among_hazards(s):
    s.world.add(*(Hazard(place, radius=2) for place in s.points[60:240:60]))
    return s.agent.top_hiding_spots()


def recorded(s):
    recording = s.world.record()
    s.world.update(1 / 60)
    return recording


def after_a_second(s):
    recording = s.world.record()
    for _ in range(60):
        s.world.update(1 / 60)
    return recording


def loaded(s):
    return load_level(s.setting.path, toolkit=TOOLKIT, **dict(s.setting.options))


IN_PLAY = {
    "TacticalAgent": lambda s: s.soldier(s.far),
    "TacticalAgent, of a new size": lambda s: TacticalAgent(s.world, Actor(s.far, radius=0.39)),
    "TacticalAgent.<property>, reading each": lambda s: read_properties(s.agent),
    **{
        f"TacticalAgent.{name}, setting it": lambda s, n=name, v=value: setattr(s.agent, n, v)
        for name, value in [
            ("behaviour", "cover/soldier"),
            ("pipeline", "cover/fight"),
            ("senses", None),
            ("threats", []),
        ]
    },
    "TacticalAgent.can_see": lambda s: s.agent.can_see(s.foe),
    "TacticalAgent.belief": lambda s: s.agent.belief(s.foe).whereabouts,
    "Belief.<property>, reading each": lambda s: read_properties(s.agent.belief(s.foe)),
    "TacticalAgent.re_evaluate_current_spot": lambda s: s.agent.re_evaluate_current_spot(),
    "TacticalAgent.can_find_hiding_spot": lambda s: s.agent.can_find_hiding_spot(),
    "TacticalAgent.top_hiding_spots": lambda s: s.agent.top_hiding_spots(5),
    "TacticalAgent.top_hiding_spots, among hazards": among_hazards,
    "TacticalAgent.top_hiding_spots_async": lambda s: s.agent.top_hiding_spots_async(),
    **{
        f"TacticalAgent.query, {name}": lambda s, name=name: s.agent.query(name)
        for name in ("cover/fight", "cover/flanker", "cover/search", "cover/tactical")
    },
    "TacticalAgent.query_async": lambda s: s.agent.query_async("cover/fight"),
    "TacticalAgent.context": lambda s: s.agent.context(),
    "TacticalAgent.retreat_to_hide": lambda s: s.agent.retreat_to_hide(),
    "TacticalAgent.retreat_to_hide_in_area": lambda s: s.agent.retreat_to_hide_in_area(s.far, 10),
    "TacticalAgent.retreat_to_hide_async": lambda s: s.agent.retreat_to_hide_async(),
    "TacticalAgent.reposition": lambda s: s.agent.reposition("cover/fight"),
    "TacticalAgent.reposition_async": lambda s: s.agent.reposition_async("cover/fight"),
    "TacticalAgent.move_to_spot": lambda s: [*map(s.agent.move_to_spot, s.decision.choices[:1])],
    "TacticalAgent.move_to": lambda s: s.agent.move_to(s.far),
    "TacticalAgent.move_to, off the level": lambda s: s.agent.move_to((-9, -9, 0), nearest=True),
    "TacticalAgent.follow": lambda s: s.agent.follow(s.foe),
    "TacticalAgent.patrol": lambda s: s.agent.patrol([s.far, s.near, s.points[0]]),
    "TacticalAgent.look_at": lambda s: s.agent.look_at(s.foe),
    "TacticalAgent.perform": lambda s: s.agent.perform("peek_and_shoot"),
    "TacticalAgent.stop_and_clear": lambda s: s.agent.stop_and_clear(),
    "TacticalAgent.inform": lambda s: s.agent.inform(s.foe, s.far),
    "TacticalAgent.forget_threat_location": lambda s: s.agent.forget_threat_location(),
    "Search.wait": lambda s: s.agent.retreat_to_hide_async().wait(),
    "Squad": lambda s: Squad([s.recruit, s.soldier(s.far)]),
    "Squad.add": lambda s: s.squad.add(s.recruit),
    "Squad.remove": lambda s: s.squad.remove(s.agent),
    "Squad.take_cover": lambda s: s.squad.take_cover(),
    "Squad.move_to": lambda s: s.squad.move_to(s.far),
    "Squad.move_to, in formation": lambda s: s.squad.move_to(s.far, "wedge"),
    "Squad.follow": lambda s: s.squad.follow(s.foe),
    "World.update": lambda s: s.world.update(1 / 60),
    "World.<property>, reading each": lambda s: read_properties(s.world),
    "World.add": lambda s: s.world.add(Hazard(s.near, radius=3)),
    "World.remove": lambda s: s.world.remove(s.agent),
    "World.replace": lambda s: s.world.replace(s.smoke, radius=2),
    "World.set_relation": lambda s: s.world.set_relation("red", "blue", "friendly"),
    "World.cast": lambda s: s.world.cast(s.eye, s.eyes),
    "World.add_obstacle": lambda s: s.world.add_obstacle(s.crate),
    "World.remove_obstacle": lambda s: s.world.remove_obstacle("crate"),
    "World.move_obstacle": lambda s: s.world.move_obstacle("crate", (0.3, 0)),
    "World.set_tile": lambda s: (
        s.setting.navigation and s.world.set_tile(*map(int, s.near[:2]), "@")
    ),
    "World.clear_area": lambda s: s.world.clear_area(shapely.Point(s.near[:2]).buffer(3)),
    "World.cover_at": lambda s: s.world.cover_at(s.points, s.foes),
    "World.open_door": lambda s: s.world.open_door("door"),
    "World.shut_door": lambda s: (s.world.open_door("door"), s.world.shut_door("door")),
    "World.noise": lambda s: s.world.noise(s.near, loudness=3),
    "World.record": recorded,
    "Recording.note": lambda s: s.world.record().note(s.agent, "hid", decision=s.decision),
    "Recording.stop": lambda s: s.world.record().stop(),
    "Level.<property>, reading each": lambda s: read_properties(s.level),
    "Level.navigation": lambda s: s.level.navigation(),
    "Level.ground": lambda s: s.level.ground(s.points[:, :2]),
    "Level.obstacles_near": lambda s: s.level.obstacles_near(s.points, 5),
    "Level.changed": lambda s: s.level.changed(add=[s.crate]).navigation().snap(s.far),
    "Navigation.snap": lambda s: s.navigation.snap(s.points),
    "Navigation.nearest": lambda s: s.navigation.nearest(s.points + (3, 3, 0), 5),
    "Navigation.border": lambda s: s.navigation.border(s.near, 30, 1),
    "Navigation.run": lambda s: s.navigation.run(s.points, np.tile(AROUND, (64, 1))),
    "Navigation.router": lambda s: s.navigation.router(s.far).to(s.points),
    "Navigation.path": lambda s: s.navigation.path(s.far, s.near),
    "Navigation.place": lambda s: s.navigation.place(s.far),
    "Routes.<property>, reading each": lambda s: read_properties(s.routes),
    "Routes.at": lambda s: s.routes.at([1, 2, 4, 8]),
    "Routes.samples": lambda s: s.routes.samples(1),
    "Sight.clear": lambda s: s.level.sight.clear(s.eye, s.eyes),
    "Sight.cast": lambda s: s.level.sight.cast(s.eye, s.eyes),
    "Sight.pierce": lambda s: s.level.sight.pierce(s.eye, s.eyes),
    "Sight.seen": lambda s: s.level.sight.seen(s.eyes[:8], s.points, (1.0, 1.7)),
    "checked_context": lambda s: checked_context(s.agent),
    "CoverContext.<property>, reading each": lambda s: read_properties(s.agent.context()),
    "CoverContext.known_facts": lambda s: dict(s.context.known_facts()),
    "CoverContext.whereabouts": lambda s: s.context.whereabouts(3),
    "CoverContext.subject": lambda s: s.context.subject("allies"),
    "Subject.<property>, reading each": lambda s: read_properties(s.context.subject("allies")),
    "Subject.of_places": lambda s: Subject.of_places(s.level, s.points[:20]),
    "Subject.nearest": lambda s: s.context.subject("allies").nearest(s.points),
    "Subject.contains": lambda s: s.context.subject("allies").contains(s.points, 2, s.level),
    "CoverContext.about": lambda s: s.context.about(threats="allies"),
    "CoverContext.around": lambda s: s.context.around("threats"),
    "CoverContext.places_of": lambda s: s.context.places_of(s.context.subject("threats")),
    "CoverContext.is_vacant": lambda s: s.context.is_vacant(s.points),
    "CoverContext.in_hazard": lambda s: s.context.in_hazard(s.points),
    "CoverContext.walkable": lambda s: s.context.walkable(s.points + (3, 3, 0), 2),
    "CoverContext.within_walk": lambda s: s.context.within_walk(s.near, s.near + AROUND),
    "CoverContext.in_view": lambda s: s.context.in_view(s.points),
    "CoverContext.peeks": lambda s: s.context.peeks(s.points),
    "CoverContext.can_hit": lambda s: s.context.can_hit(s.eyes, s.eye),
    "CoverContext.firing_lines": lambda s: s.context.firing_lines(s.points),
    "CoverContext.scan": lambda s: s.context.scan(s.points, AROUND),
    "CoverContext.routes": lambda s: s.context.routes(s.candidates),
    "CoverContext.threat_route_lengths": lambda s: s.context.threat_route_lengths(
        0, s.candidates, 100
    ),
    "CoverContext.pursuit": lambda s: s.context.pursuit(np.arange(1.0, 5)),
    "CoverContext.exposure": lambda s: s.context.exposure(s.routes, 1),
    "CoverContext.clearance": lambda s: s.context.clearance(s.routes, 3),
    "distinct_rows": lambda s: distinct_rows(s.points, 2),
    "Pipeline.changed": lambda s: s.pipeline.changed(Profile(settings={"nearby": 20})),
    "Pipeline.run": lambda s: s.pipeline.run(s.context),
    "Pipeline.steps": lambda s: run_to_end(s.pipeline.steps(s.context)),
    "Pipeline.generate": lambda s: s.pipeline.generate(s.context),
    "Pipeline.evaluate": lambda s: s.pipeline.evaluate(s.context, s.candidates),
    "Pipeline.one_pass": lambda s: s.pipeline.one_pass(s.context),
    "Decision.frozen": lambda s: s.decision.frozen(),
}

BETWEEN_PLAY = {
    "load_level": loaded,
    "Level": lambda s: Level([Floor(shapely.box(*s.level.bounds))], s.level.obstacles),
    "Navigation.<property>, reading each": lambda s: read_properties(s.navigation),
    "World": lambda s: World(s.level),
    "Level.from_grid": lambda s: Level.from_grid(WALLS, {True: {"height": 3}}).navigation(),
    "warm_up": lambda s: warm_up(loaded(s)),
    "World.save": lambda s: json.dumps(s.world.save()),
    "World.load, with a save": lambda s: World.load(s.world.save(), s.first_level),
    "Pipeline.verdicts": lambda s: s.pipeline.verdicts(s.context, s.candidates),
    "Pipeline.report_page": lambda s: s.pipeline.report_page(s.decision),
    "Decision.explain": lambda s: s.decision.explain(),
    "Decision.report": lambda s: s.decision.report(FOLDER / "decision.html"),
    "Recording.events, with a second of play": lambda s: after_a_second(s).events(),
    "Recording.report": lambda s: recorded(s).report(FOLDER / "recording.html"),
    "bake_cover": lambda s: bake_cover(
        s.setting.path, FOLDER / "cover.json", dict(s.setting.options)
    ),
    "check_cover": lambda s: check_cover(s.setting.path, s.cover_file),
    "load_cover": lambda s: load_cover(s.cover_file),
    "survey_level": lambda s: survey_level(s.level),
    "plot_path": lambda s: plot_path(s.level, s.near, s.far, FOLDER / "path.png"),
}
